// What a repository holds, and the state of its pipeline.

import { html } from "../html.js";
import { get, getAll, path, send } from "../api.js";
import { Highlighted, SymbolRow } from "../components/code.js";
import { CommitRow } from "../components/commits.js";
import { FormError } from "../components/forms.js";
import { Badge, Card, Figures, Rows } from "../components/layout.js";
import { canWrite, useTitle } from "../components/shell.js";
import { Loaded } from "../components/states.js";
import { Diagnostics, Freshness, RunHistory, Stages } from "../components/sync.js";
import { toast } from "../components/toasts.js";
import { count, number, relative } from "../format.js";
import { useAction, useResource, versionOf } from "../resource.js";
import { repoLink } from "../router.js";

/** @param {{repo: Repository}} props */
export function OverviewPage({ repo }) {
  const route = path`/repos/${repo.id}`;
  const version = versionOf(repo);
  const runs = useResource(() => getAll(`${route}/runs`), [], { version });
  const hasCode = repo.commit_sha && !repo.docs_only;
  const overview = useResource(async () => hasCode && get(`${route}/overview`), [], {
    version: repo.commit_sha,
  });
  useTitle(repo.name);

  const facts = html`<p class="facts"><span>${repo.url}</span><${Freshness} source=${repo} /></p>`;
  return html`
    ${hasCode && html`<${Totals} overview=${overview.data} />`}
    ${
      repo.last_sync &&
      html`<${Card} title="Pipeline" aside=${facts}
        ><${Stages} sync=${repo.last_sync} docsOnly=${repo.docs_only}
      /><//>`
    }
    <div class="columns">
      ${hasCode && html`<div class="stack"><${RecentCommits} repo=${repo} version=${version} /></div>`}
      <div class="stack">
        <${Card} title="Syncs">
          <${RunHistory} runs=${runs} />
        <//>
        ${
          repo.commit_sha &&
          !repo.quarantined &&
          html`<${SnapshotDiagnostics} route=${route} version=${version} />`
        }
        ${!repo.quarantined && html`<${DeadLetters} route=${route} version=${version} />`}
        ${hasCode && html`<${MostUsed} repo=${repo} resource=${overview} />`}
      </div>
    </div>
  `;
}

/** @param {{overview?: Overview}} props */
function Totals({ overview }) {
  const figure = (/** @type {string} */ label, /** @type {string[]} */ ...kinds) => {
    /** @type {Record<string, number | undefined>} */
    const totals = { ...overview?.nodes, ...overview?.edges, package: overview?.packages.length };
    const total = kinds.reduce((sum, kind) => sum + (totals[kind] ?? 0), 0);
    return { label, value: overview ? number(total) : "–" };
  };

  return html`<${Figures}
    figures=${[
      figure("Packages", "package"),
      figure("Source files", "file"),
      figure("Functions and methods", "function", "method"),
      figure("Types", "struct", "class", "enum", "interface", "type"),
      figure("Calls", "calls"),
      figure("Documents", "document"),
    ]}
  />`;
}

/** @param {{repo: Repository, resource: import("../resource.js").Resource<Overview>}} props */
function MostUsed({ repo, resource }) {
  return html`
    <${Card} title="Most used">
      <${Loaded} resource=${resource}>
        ${(/** @type {Overview} */ overview) => html`
          <${Rows}
            items=${overview.most_used}
            first=${10}
            empty="No declaration is known to use another."
          >
            ${(/** @type {GraphNode} */ node) => html`<${SymbolRow} repo=${repo.id} node=${node} />`}
          <//>
        `}
      <//>
    <//>
  `;
}

/** @param {{repo: Repository, version: string}} props */
function RecentCommits({ repo, version }) {
  const log = useResource(() => get(path`/repos/${repo.id}/log`, { limit: 8 }), [], { version });
  return html`
    <${Card}
      title="Recent commits"
      aside=${html`<a href=${repoLink(repo.id, "history")}>All history</a>`}
    >
      <${Loaded} resource=${log}>
        ${(/** @type {Page<LogEntry>} */ page) => html`
          <${Rows} items=${page.items} empty="No commit has been analysed yet.">
            ${(/** @type {LogEntry} */ commit) => html`<${CommitRow} repo=${repo.id} commit=${commit} />`}
          <//>
        `}
      <//>
    <//>
  `;
}

/** @param {{route: string, version: string}} props */
function SnapshotDiagnostics({ route, version }) {
  const status = useResource(() => get(`${route}/status`), [], { version });
  return html`
    <${Card} title="Diagnostics" total=${status.data?.diagnostics.length}>
      <${Loaded} resource=${status}>
        ${(/** @type {{diagnostics: Diagnostic[]}} */ { diagnostics }) => html`
          <${Diagnostics} diagnostics=${diagnostics} />
        `}
      <//>
    <//>
  `;
}

/** @param {{route: string, version: string}} props */
function DeadLetters({ route, version }) {
  const letters = useResource(() => getAll(`${route}/dead-letters`), [], { version });
  const redrive = useAction(async () => {
    const { redriven } = await send("POST", `${route}/dead-letters/redrive`);
    toast(`${count(redriven, "message")} queued again.`);
    letters.reload();
  });

  const total = letters.data?.length;
  const retry =
    Boolean(total) &&
    canWrite() &&
    html`<button class="button" type="button" onClick=${redrive.run}>Redrive</button>`;
  return html`
    <${Card} title="Dead letters" total=${total} aside=${retry}>
      <${FormError} error=${redrive.error} />
      <${Loaded} resource=${letters}>
        ${(/** @type {DeadLetter[]} */ all) => html`
          <${Rows} items=${all} first=${5} empty="No message has run out of tries.">
            ${(/** @type {DeadLetter} */ letter) => html`
              <div class="finding">
                <${Badge} tone="danger">${letter.stage}<//>
                <div>
                  ${letter.reason}
                  <details>
                    <summary>Gave up ${relative(letter.failed_at)}, on try ${letter.tries}</summary>
                    <pre><${Highlighted} language="json" code=${JSON.stringify(letter.payload, null, 2)} /></pre>
                  </details>
                </div>
              </div>
            `}
          <//>
        `}
      <//>
    <//>
  `;
}
