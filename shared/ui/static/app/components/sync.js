// The state of a source's syncs, for repositories and libraries alike.

import { html } from "../html.js";
import { send } from "../api.js";
import { count, duration, number, relative, short } from "../format.js";
import { useAction } from "../resource.js";
import { Icon } from "./icons.js";
import { Badge, Rows } from "./layout.js";
import { canWrite } from "./shell.js";
import { Loaded, Notice } from "./states.js";
import { toast } from "./toasts.js";

const SEVERITY_TONES = { error: "danger", warning: "warning", info: "" };
const CODE_STAGES = ["Parse code", "Analyse commits"];

/** @type {Record<string, string>} */
const RUN_TONES = { complete: "success", degraded: "warning", failed: "danger", running: "info" };

/** @type {Record<string, string>} */
const UNFINISHED = {
  queued: "Waiting for its turn",
  running: "In progress",
  superseded: "A later sync took over its work",
};

/**
 * A sync that is already under way, or one too many this hour, is only worth a note.
 * @param {string} route of a repository or a library
 */
export async function requestSync(route) {
  try {
    await send("POST", `${route}/sync`);
    toast("Sync queued.");
  } catch (error) {
    const { status, message } = /** @type {import("../api.js").Problem} */ (error);
    toast(message, status === 409 || status === 429 ? "info" : "danger");
  }
}

/** @param {{route: string, onQueued: () => void}} props */
export function SyncButton({ route, onQueued }) {
  const action = useAction(() => requestSync(route).then(onQueued));
  return (
    canWrite() &&
    html`<button class="button" type="button" aria-busy=${action.busy} onClick=${action.run}>
      <${Icon} name="sync" />Sync now
    </button>`
  );
}

/** @param {{source: Synced}} props */
export function SyncBadge({ source }) {
  const last = source.last_sync;
  if (source.quarantined) return html`<${Badge} tone="danger dot">Not public<//>`;
  if (source.sync_status === "running") return html`<${Badge} tone="info dot live">Syncing<//>`;
  if (source.sync_status === "queued") return html`<${Badge} tone="info dot live">Queued<//>`;
  if (!last) return html`<${Badge} tone="dot">Never synced<//>`;
  if (last.state === "failed") return html`<${Badge} tone="danger dot">Sync failed<//>`;
  if (last.run?.status === "degraded") return html`<${Badge} tone="warning dot">Degraded<//>`;
  return html`<${Badge} tone="success dot">Synced<//>`;
}

/** @param {{source: Synced}} props */
export function Freshness({ source }) {
  const finished = source.last_sync?.finished_at;
  const next = source.sync_status === "idle" && source.next_sync_at;
  return html`
    ${finished && html`<span>Checked ${relative(finished)}</span>`}
    ${next && html`<span>Next ${relative(next)}</span>`}
  `;
}

/** @param {{source: Synced}} props */
export function SyncTrouble({ source }) {
  if (source.quarantined) {
    return html`<${Notice} tone="danger">
      The host shows no public repository at this URL. It may be mistyped, deleted or private, and
      nothing of it is shown until a sync finds it.
    <//>`;
  }
  const error = source.sync_status === "idle" && source.last_sync?.error;
  return error && html`<${Notice} tone="danger">The last sync failed: ${error}<//>`;
}

/** @typedef {{name: string, share: number, note: string}} Stage */

/** @param {{sync: Sync, docsOnly?: boolean}} props */
export function Stages({ sync, docsOnly }) {
  const stages = stagesOf(sync).filter(({ name }) => !(docsOnly && CODE_STAGES.includes(name)));
  return html`
    <ol class="stages">
      ${stages.map(
        ({ name, share, note }) => html`
          <li class=${share === 1 ? "done" : ""}>
            <strong>${name}${share === 1 && html`<${Icon} name="check" />`}</strong>
            <progress value=${share} aria-label=${name} />
            <small>${note}</small>
          </li>
        `,
      )}
    </ol>
  `;
}

/**
 * @param {Sync} sync
 * @returns {Stage[]}
 */
function stagesOf({ state, progress, run }) {
  const names = ["Fetch", "Parse code", "Ingest docs", "Link graph", "Analyse commits"];
  const waiting = { share: 0, note: state === "failed" ? "Did not run" : "Waiting" };
  const done = (note = "Done") => ({ share: 1, note });
  /** @type {(processed: number, expected: number, noun: string) => Omit<Stage, "name">} */
  const counted = (processed, expected, noun) =>
    processed < expected
      ? { share: processed / expected, note: `${number(processed)} of ${count(expected, noun)}` }
      : done(expected ? count(expected, noun) : "Nothing new");

  let steps = [{ ...waiting, ...(state === "running" && { note: "Fetching" }) }];
  if (run) {
    const docs = run.docs.added + run.docs.updated + run.docs.moved;
    steps = [
      done(short(run.commit_sha)),
      counted(run.files_parsed, run.files_parsed, "file"),
      counted(docs, docs, "file"),
      done(run.status === "unchanged" ? "Nothing new" : "Done"),
      counted(run.commits_analyzed, run.commits_analyzed, "commit"),
    ];
  } else if (progress) {
    steps = [
      done(),
      counted(progress.processed_code_files, progress.expected_code_files, "file"),
      counted(progress.processed_docs_files, progress.expected_docs_files, "file"),
      progress.graph_ready ? done("Ready for queries") : waiting,
      counted(progress.processed_commits, progress.expected_commits, "commit"),
    ];
  }
  return names.map((name, index) => ({ name, ...(steps[index] ?? waiting) }));
}

/** @param {{diagnostics: Diagnostic[]}} props */
export function Diagnostics({ diagnostics }) {
  return html`
    <${Rows} items=${diagnostics} first=${6} empty="Every file was read without trouble.">
      ${(/** @type {Diagnostic} */ { severity, file_path: file, line, message }) => html`
        <div class="finding">
          <${Badge} tone=${SEVERITY_TONES[severity]}>${severity}<//>
          <div>
            ${file && html`<code>${file}${line && `:${line}`}</code>`}
            <p>${message}</p>
          </div>
        </div>
      `}
    <//>
  `;
}

/** @param {{runs: import("../resource.js").Resource<Sync[]>}} props */
export function RunHistory({ runs }) {
  return html`
    <${Loaded} resource=${runs}>
      ${(/** @type {Sync[]} */ all) => html`
        <${Rows} items=${all} first=${6} empty="Nothing has run yet.">
          ${(/** @type {Sync} */ sync) => html`<${RunRow} sync=${sync} />`}
        <//>
      `}
    <//>
  `;
}

/** @param {{sync: Sync}} props */
function RunRow({ sync }) {
  const { run, started_at: start, finished_at: end } = sync;
  const status = run?.status ?? sync.state;

  return html`
    <div class="finding run">
      <${Badge} tone=${RUN_TONES[status]}>${status}<//>
      <div>
        <span>${sync.error ?? (run ? describe(run) : UNFINISHED[sync.state])}</span>
        <p class="facts">
          <span>${relative(sync.requested_at)}</span>
          ${start && end && html`<span>${duration(start, end)}</span>`}
          ${run && html`<code>${short(run.commit_sha)}</code>`}
        </p>
        ${
          run &&
          run.diagnostics.length > 0 &&
          html`<details>
            <summary>${count(run.diagnostics.length, "diagnostic")}</summary>
            <${Diagnostics} diagnostics=${run.diagnostics} />
          </details>`
        }
      </div>
    </div>
  `;
}

/** @param {Run} run */
function describe(run) {
  const docs = Object.entries(run.docs).filter(
    ([outcome, total]) => total && outcome !== "unchanged",
  );
  const parts = [
    run.files_parsed && `${count(run.files_parsed, "file")} parsed`,
    run.commits_analyzed && `${count(run.commits_analyzed, "commit")} analysed`,
    ...docs.map(([outcome, total]) => `${count(total, "document")} ${outcome}`),
  ];
  return parts.filter(Boolean).join(", ") || "Nothing new";
}
