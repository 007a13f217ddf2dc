// The panel that changes a library. Its source is fixed, so it is only shown.

import { useState } from "../../vendor/preact.js";
import { html } from "../html.js";
import { get, getAll, path, send } from "../api.js";
import { ChangeBadge } from "../components/badges.js";
import { Field, FormError, Switch } from "../components/forms.js";
import { Card, Panel, Rows, Tabs } from "../components/layout.js";
import { caller, canWrite } from "../components/shell.js";
import { Diagnostics, RunHistory } from "../components/sync.js";
import { toast } from "../components/toasts.js";
import { number } from "../format.js";
import { useAction, useSynced } from "../resource.js";
import { navigate, setQuery, withQuery } from "../router.js";
import { FilterFields } from "./library-create.js";

/** @typedef {import("./library-create.js").Globs} Globs */
/** @typedef {{library: Library, onSaved: () => void}} Props */

const GLOB_FIELDS = /** @type {const} */ (["include_globs", "exclude_globs"]);

const TABS = [
  { name: "general", label: "General", View: General },
  { name: "filter", label: "Filter", View: Filter },
  { name: "runs", label: "Run history", View: Runs },
];

/** @param {Props & {tab: string}} props */
export function EditPanel({ library, tab, onSaved }) {
  const offered = library.source ? TABS : TABS.slice(0, 1);
  const shown = offered.find(({ name }) => name === tab) ?? offered[0];
  const tabs = offered.map(({ name, label }) => ({
    label,
    href: withQuery({ edit: name }),
    current: name === shown.name,
  }));

  // Every tab stays mounted, so that looking at another loses nothing that was typed.
  return html`
    <${Panel} title="Library settings" onClose=${() => setQuery({ edit: null })}>
      <${Tabs} label="Settings" tabs=${tabs} />
      ${offered.map(({ name, View }) => html`<div hidden=${name !== shown.name}><${View} library=${library} onSaved=${onSaved} /></div>`)}
    <//>
  `;
}

/** @param {Props} props */
function General({ library, onSaved }) {
  const route = path`/libraries/${library.id}`;
  const { source } = library;
  const [token, setToken] = useState("");
  // Only what was edited here is sent, so that a colleague's change to another field stands.
  const [edits, setEdits] = useState(/** @type {Partial<Library>} */ ({}));
  const { name, review_pull_requests: reviews } = { ...library, ...edits };
  const canReview = library.review_pull_requests || caller.get()?.github_installation;

  const save = useAction(async () => {
    await send("PATCH", route, {
      ...edits,
      source: token.trim() ? { token: token.trim() } : undefined,
    });
    setToken("");
    setEdits((now) => (now === edits ? {} : now));
    toast("Saved.");
    onSaved();
  });
  const remove = useAction(async () => {
    if (!confirm(`Delete “${library.name}” and all its documents? This cannot be undone.`)) return;
    await send("DELETE", route);
    toast("Library deleted.");
    navigate("#/libraries");
  });

  return html`
    <form class="form" onSubmit=${save.run}>
      <${Field}
        label="Name"
        required
        maxlength="200"
        readonly=${!canWrite()}
        value=${name}
        onValue=${(/** @type {string} */ name) => setEdits({ ...edits, name })}
      />
      ${
        source &&
        html`<${Field}
          label="Source (${source.kind}${source.docs_only ? ", docs only" : ""})"
          readonly
          value=${source.url}
          hint="The source is fixed. To follow another repository, create another library."
        />`
      }
      ${
        source?.has_token &&
        canWrite() &&
        html`<${Field}
          label="New access token"
          type="password"
          autocomplete="off"
          hint="Leave it empty to keep the stored one."
          value=${token}
          onValue=${setToken}
        />`
      }
      ${
        source &&
        !source.docs_only &&
        Boolean(canReview) &&
        html`<${Switch}
          label="Review pull requests"
          checked=${reviews}
          disabled=${!canWrite()}
          onValue=${(/** @type {boolean} */ on) => setEdits({ ...edits, review_pull_requests: on })}
        />`
      }
      <${FormError} error=${save.error ?? remove.error} />
      ${
        canWrite() &&
        html`<footer>
          <button class="button danger" type="button" onClick=${remove.run}>Delete library</button>
          <button class="button primary" aria-busy=${save.busy}>Save</button>
        </footer>`
      }
    </form>
  `;
}

/** @param {Props} props */
function Filter({ library, onSaved }) {
  const route = path`/libraries/${library.id}`;
  const [edit, setEdit] = useState(/** @type {{base: Library, typed: Globs} | null} */ (null));
  const [tried, setTried] = useState(/** @type {{edit?: unknown, result?: DryRun}} */ ({}));
  const globs = edit?.typed ?? {
    include_globs: library.include_globs.join("\n"),
    exclude_globs: library.exclude_globs.join("\n"),
  };

  /** The lines that were added and removed here, applied to the filter as it is stored now. */
  async function merged() {
    /** @type {Library} */
    const stored = await get(route);
    const fields = GLOB_FIELDS.map((field) => {
      const base = (edit?.base ?? library)[field];
      const typed = globs[field].split("\n").map((line) => line.trim());
      const kept = stored[field].filter((glob) => typed.includes(glob) || !base.includes(glob));
      const added = typed.filter((glob) => glob && !base.includes(glob));
      return [field, [...new Set([...kept, ...added])]];
    });
    return Object.fromEntries(fields);
  }

  const preview = useAction(async () =>
    setTried({ edit, result: await send("POST", `${route}/dry-run`, await merged()) }),
  );
  const save = useAction(async () => {
    await send("PATCH", route, await merged());
    setEdit((now) => (now === edit ? null : now));
    setTried({});
    toast("Filter saved.");
    onSaved();
  });

  return html`
    <form class="form" onSubmit=${save.run}>
      <${FilterFields}
        globs=${globs}
        onChange=${(/** @type {Globs} */ typed) => setEdit({ base: edit?.base ?? library, typed })}
      />
      <${FormError} error=${save.error ?? preview.error} />
      <footer>
        <button class="button" type="button" aria-busy=${preview.busy} onClick=${preview.run}>
          Preview
        </button>
        ${canWrite() && html`<button class="button primary" aria-busy=${save.busy}>Save filter</button>`}
      </footer>
      ${tried.result && tried.edit === edit && html`<${Preview} result=${tried.result} />`}
    </form>
  `;
}

/** @param {{result: DryRun}} props */
function Preview({ result }) {
  const counts = Object.entries(result.counts).map(
    ([outcome, total]) => `${number(total)} ${outcome}`,
  );
  const quietness = (/** @type {DryRun["files"][0]} */ { outcome }) =>
    ["unchanged", "excluded"].indexOf(outcome);
  const files = result.files.toSorted((left, right) => quietness(left) - quietness(right));

  return html`
    <${Card} title="Preview" aside=${html`<small>${counts.join(", ")}</small>`}>
      <${Rows} items=${files} first=${30} empty="The repository has no Markdown.">
        ${(/** @type {DryRun["files"][0]} */ { file, outcome, old_file: old }) => html`
          <div class="finding">
            <${ChangeBadge} change=${outcome} /><code>${old && `${old} → `}${file}</code>
          </div>
        `}
      <//>
      ${result.diagnostics.length > 0 && html`<${Diagnostics} diagnostics=${result.diagnostics} />`}
    <//>
  `;
}

/** @param {Props} props */
function Runs({ library }) {
  const runs = useSynced(library, () => getAll(path`/libraries/${library.id}/runs`));
  return html`<${RunHistory} runs=${runs} />`;
}
