// Choosing a commit or a range, and telling which one a page shows.

import { useId, useState } from "../../vendor/preact.js";
import { html } from "../html.js";
import { getAll, path } from "../api.js";
import { useSynced } from "../resource.js";
import { withQuery } from "../router.js";
import { CommitHash } from "./commits.js";
import { Notice } from "./states.js";

/**
 * @param {Repository} repo
 * @returns {import("../resource.js").Resource<Tag[]>}
 */
export function useTags(repo) {
  return useSynced(repo, () => getAll(path`/repos/${repo.id}/tags`));
}

/**
 * @param {{label: string, action: string, placeholder: string, tags?: Tag[], onValue: (revision: string) => void}} props
 */
export function RevisionForm({ label, action, placeholder, tags = [], onValue }) {
  const [typed, setTyped] = useState("");
  const list = useId();

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    onValue(typed.replace(/\s+/g, ""));
  }
  return html`
    <form class="joined" onSubmit=${submit}>
      <input
        required
        list=${tags.length > 0 ? list : undefined}
        aria-label=${label}
        placeholder=${placeholder}
        value=${typed}
        onInput=${(/** @type {import("./forms.js").Edit} */ event) => setTyped(event.currentTarget.value)}
      />
      <datalist id=${list}>${tags.map(({ name }) => html`<option value=${name} />`)}</datalist>
      <button class="button" type="submit">${action}</button>
    </form>
  `;
}

/** @param {{repo: string, at?: string}} props */
export function AsItWas({ repo, at }) {
  if (!at) return null;
  const commit = html`<${CommitHash} repo=${repo} revision=${at} />`;
  return html`<${Notice}>
    As it was at ${commit}. <a href=${withQuery({ at: null, line: null })}>See the latest</a>
  <//>`;
}
