// The parts of an analysis that list symbols: breaks, changes, tests and stale docs.

import { html } from "../html.js";
import { count, number, place } from "../format.js";
import { documentLink, slugOf } from "../router.js";
import { ChangeBadge } from "./badges.js";
import { BeforeAfter, Commands, Sentence, SymbolRow } from "./code.js";
import { CommitHash } from "./commits.js";
import { Badge, Card, Notes, Rows } from "./layout.js";

/** @typedef {{repo: string, analysis: Analysis, at?: string}} Props `at` is the analysed commit, unless it is the latest */

/** @param {Props} props */
export function Breaks({ repo, analysis, at }) {
  /** @param {Break[]} breaks of one symbol */
  function describe(breaks) {
    const [found] = breaks;
    const foreign = analysis.uses_elsewhere?.filter((use) => use.broken === found.symbol.id) ?? [];
    const behind = found.users.filter((user) => !user.updated).length;
    return html`
      <div class="break">
        <${SymbolRow} repo=${repo} node=${found.symbol} at=${analysis.parent_sha}
          >${found.accepted && html`<${Badge} tone="info">accepted<//>`}<//
        >
        ${breaks.map(({ reason }) => html`<p><${Sentence} text=${reason} /></p>`)}
        <${BeforeAfter} before=${found.old} after=${found.new} language=${found.symbol.language} />
        ${
          found.users.length > 0 &&
          html`<details>
            <summary>
              ${count(found.users.length, "user")} here, ${behind ? `${number(behind)} not` : "all"}
              updated
            </summary>
            <${Rows} items=${found.users}>
              ${(/** @type {Break["users"][0]} */ user) => html`
                <${SymbolRow}
                  repo=${repo}
                  node=${user.symbol}
                  at=${user.updated ? analysis.parent_sha : at}
                >
                  ${!user.updated && html`<${Badge} tone="warning">not updated<//>`}
                <//>
              `}
            <//>
          </details>`
        }
        ${
          foreign.length > 0 &&
          html`<details>
            <summary>${count(foreign.length, "use")} in other repositories</summary>
            <${Rows} items=${foreign}>
              ${(/** @type {typeof foreign[0]} */ use) => html`
                <p class="facts">
                  <span>${use.repo_id}</span><code>${use.symbol.name}</code
                  ><span>${place(use.symbol)}</span>
                </p>
              `}
            <//>
          </details>`
        }
      </div>
    `;
  }

  return html`
    <${Card} title="Breaking changes" total=${analysis.breaking.length}>
      <${Rows} items=${byShape(analysis.breaking)} first=${3}>${describe}<//>
    <//>
  `;
}

/**
 * One edit can break several rules, and is shown once.
 * @param {Break[]} breaks
 */
function byShape(breaks) {
  const shape = (/** @type {Break} */ found) =>
    JSON.stringify([found.symbol.id, found.symbol.name, found.old, found.new, found.accepted]);
  return [...Map.groupBy(breaks, shape).values()];
}

/** @param {Props} props */
export function Changes({ repo, analysis, at }) {
  const churn = new Map(analysis.churn?.map(({ id, commits }) => [id, commits]));
  const untested = new Set(analysis.untested.map(({ id }) => id));

  /** @param {SymbolChange} props */
  function describe({ symbol, change, from, old_signature: old = from?.signature }) {
    const commits = churn.get(symbol.id) ?? 0;
    const isReshaped = old !== undefined && old !== symbol.signature;
    return html`
      <${SymbolRow}
        repo=${repo}
        node=${symbol}
        at=${change === "removed" ? analysis.parent_sha : at}
      >
        <${ChangeBadge} change=${change} />
        ${untested.has(symbol.id) && html`<${Badge} tone="warning">untested<//>`}
        ${commits > 1 && html`<small title="Changed by ${commits} commits in all">${commits}×</small>`}
      <//>
      ${isReshaped && html`<${BeforeAfter} before=${old} after=${symbol.signature} language=${symbol.language} />`}
      ${from && !isReshaped && html`<small>Was ${from.name} in ${from.file ?? from.directory}</small>`}
    `;
  }

  return html`
    <${Card} title="Changes" total=${analysis.changes.length}>
      <${Rows} items=${analysis.changes} first=${15} empty="No declaration changed.">${describe}<//>
    <//>
  `;
}

/** @param {{repo: string, analysis: Pick<Analysis, "tests" | "test_commands" | "tagged_test_commands">, at?: string, notes?: string[]}} props */
export function Tests({ repo, analysis, at, notes }) {
  const { tests, test_commands: commands, tagged_test_commands: tagged = [] } = analysis;
  return html`
    <${Card} title="Tests to run" total=${tests.length}>
      ${commands.length > 0 && html`<${Commands} lines=${commands} />`}
      ${tagged.map(
        ({ tags, command }) =>
          html`<p class="card-note">Behind ${tags.join(", ")}:</p>
            <${Commands} lines=${[command]} />`,
      )}
      <${Rows}
        items=${tests}
        first=${5}
        empty=${commands.length ? "Whole packages or files are selected." : "No test is known to reach this."}
      >
        ${(/** @type {GraphNode} */ test) => html`<${SymbolRow} repo=${repo} node=${test} at=${at} />`}
      <//>
      <${Notes} notes=${notes} />
    <//>
  `;
}

/** @param {{repo: string, findings: StaleDoc[], at?: string, notes?: string[]}} props */
export function StaleDocs({ repo, findings, at, notes }) {
  return html`
    <${Card} title="Stale docs" total=${findings.length}>
      <${Rows} items=${findings} first=${6} empty="No mention or link is known to be stale.">
        ${(/** @type {StaleDoc} */ { file, line, section, reason, commit_sha: commit }) => html`
          <p class="facts">
            <a href=${documentLink(repo, file, { section: slugOf(section, file), line, at })}
              ><code>${file}:${line}</code></a
            >
            ${commit && html`<span>since <${CommitHash} repo=${repo} revision=${commit} /></span>`}
          </p>
          <p><${Sentence} text=${reason} /></p>
        `}
      <//>
      <${Notes} notes=${notes} />
    <//>
  `;
}
