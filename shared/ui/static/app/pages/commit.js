// The analysis of one commit, or of a range.

import { html } from "../html.js";
import { get, path } from "../api.js";
import { Breaks, Changes, StaleDocs, Tests } from "../components/analysis.js";
import { RiskBadge } from "../components/badges.js";
import { Sentence } from "../components/code.js";
import { CommitHash } from "../components/commits.js";
import { Blindspots, Findings, Modules, Owners } from "../components/findings.js";
import { Impact } from "../components/impact.js";
import { Card, Figures, Rows } from "../components/layout.js";
import { useTitle } from "../components/shell.js";
import { Loaded, Notice } from "../components/states.js";
import { day, number, short } from "../format.js";
import { useSynced } from "../resource.js";
import { repoLink } from "../router.js";

/**
 * @param {string} repo
 * @param {string} revision
 * @returns {Promise<{analysis: Analysis, commit?: Analysis["commit"]}>}
 */
async function load(repo, revision) {
  const route = path`/repos/${repo}`;
  const extras = { churn: true, uses_elsewhere: true };
  if (revision.includes("..")) {
    return { analysis: await get(`${route}/diff`, { range: revision, ...extras }) };
  }

  const analysis = await get(`${route}/show`, { rev: revision, ...extras });
  return { analysis, commit: analysis.commit };
}

/** @param {{repo: Repository, revision: string}} props */
export function CommitPage({ repo, revision }) {
  const resource = useSynced(repo, () => load(repo.id, revision), [revision]);
  const title = resource.data?.commit?.subject || revision;
  useTitle(title);

  return html`
    <${Loaded} resource=${resource}>
      ${(/** @type {Awaited<ReturnType<typeof load>>} */ { analysis, commit }) => {
        const shared = {
          repo: repo.id,
          analysis,
          at: analysis.commit_sha === repo.commit_sha ? undefined : analysis.commit_sha,
        };
        const { parent_sha: parent, stale_docs: stale } = analysis;
        return html`
          <header class="subject">
            <h2>${title}</h2>
            <p class="facts">
              <code>${short(analysis.commit_sha)}</code>
              ${commit && html`<bdi>${commit.author}</bdi><span>${day(commit.date)}</span>`}
              ${parent && html`<span>against <${CommitHash} repo=${repo.id} revision=${parent} /></span>`}
              ${
                !commit &&
                html`<a href=${repoLink(repo.id, "history", { range: revision })}>Its commits</a>
                  <a href=${repoLink(repo.id, "releases", { range: revision })}>Release notes</a>`
              }
            </p>
            <p class="lead">${analysis.summary}</p>
          </header>
          ${analysis.incomplete_reasons.map((reason) => html`<${Notice} tone="warning"><${Sentence} text="Incomplete: ${reason}" /><//>`)}
          <${Figures} figures=${figures(analysis)} />
          <div class="columns">
            <div class="stack">
              ${analysis.breaking.length > 0 && html`<${Breaks} ...${shared} />`}
              <${Findings} title="Broken uses" findings=${analysis.broken_uses} />
              <${Findings} title="Notices" findings=${analysis.notices} />
              <${Blindspots} analysis=${analysis} />
              <${Impact} ...${shared} />
              <${Changes} ...${shared} />
            </div>
            <div class="stack">
              <${Risk} risk=${analysis.risk} />
              ${stale.length > 0 && html`<${StaleDocs} repo=${repo.id} findings=${stale} at=${shared.at} />`}
              <${Tests} ...${shared} />
              <${Modules} modules=${analysis.modules} />
              <${Owners} owners=${analysis.owners} />
            </div>
          </div>
        `;
      }}
    <//>
  `;
}

/** @param {Analysis} analysis */
function figures(analysis) {
  const { breaking, changes, impacted_total, tests, stale_docs, unjudged, unanalysed } = analysis;
  const semver = analysis.shallow_boundary ? "unknown" : analysis.semver;
  const toneIfAny = (/** @type {unknown[]} */ list, /** @type {string} */ tone) =>
    list.length ? tone : "";
  /** A zero would say that there is none. @type {(total: number, blindspots: unknown[]) => string} */
  const known = (total, blindspots) =>
    total === 0 && blindspots.length ? "unknown" : number(total);
  return [
    {
      label: "Version bump",
      value: semver,
      tone: semver === "unknown" ? "warning" : toneIfAny(breaking, "danger"),
    },
    {
      label: "Breaking changes",
      value: known(breaking.length, unjudged),
      tone: toneIfAny(breaking, "danger"),
    },
    { label: "Changed symbols", value: number(changes.length) },
    { label: "Dependents", value: known(impacted_total, unanalysed) },
    { label: "Tests to run", value: known(tests.length, unanalysed) },
    {
      label: "Stale docs",
      value: number(stale_docs.length),
      tone: toneIfAny(stale_docs, "warning"),
    },
  ];
}

/** @param {{risk: Analysis["risk"]}} props */
function Risk({ risk }) {
  return html`
    <${Card} title="Risk" aside=${html`<${RiskBadge} level=${risk.level} />`}>
      <${Rows} items=${risk.reasons} empty="Nothing here raises the risk.">
        ${(/** @type {string} */ reason) => html`<p class="reason"><${Sentence} text=${reason} /></p>`}
      <//>
    <//>
  `;
}
