// A repository's documents, and what is stale in them.

import { html } from "../html.js";
import { get, getAll, getWhole, path } from "../api.js";
import { StaleDocs } from "../components/analysis.js";
import { DocumentList, RenderedDocument, findDocument } from "../components/document.js";
import { Icon } from "../components/icons.js";
import { Badge } from "../components/layout.js";
import { AsItWas } from "../components/revisions.js";
import { useTitle } from "../components/shell.js";
import { Loaded } from "../components/states.js";
import { useSynced } from "../resource.js";
import { documentLink, repoLink, route } from "../router.js";

/**
 * @param {Repository} repo
 * @returns {import("../resource.js").Resource<Page<StaleDoc> | undefined>}
 */
function useStaleDocs(repo) {
  const address = path`/repos/${repo.id}/docs/stale`;
  return useSynced(repo, async () => (repo.docs_only ? undefined : getWhole(address)));
}

/** @param {{repo: Repository}} props */
export function DocsPage({ repo }) {
  const documents = useSynced(repo, () => getAll(path`/repos/${repo.id}/docs`));
  const stale = useStaleDocs(repo);
  useTitle(`Docs of ${repo.name}`);

  return html`
    <div class="columns">
      <${Loaded} resource=${documents}>
        ${(/** @type {DocumentEntry[]} */ all) => html`
          <${DocumentList}
            documents=${all}
            link=${(/** @type {DocumentEntry} */ entry) => documentLink(repo.id, entry.file)}
            empty="This repository has no Markdown, or the filter leaves it all out."
          />
        `}
      <//>
      ${
        !repo.docs_only &&
        html`<${Loaded} resource=${stale}>
          ${(/** @type {Page<StaleDoc>} */ { items, notes }) => html`<${StaleDocs} repo=${repo.id} findings=${items} notes=${notes} />`}
        <//>`
      }
    </div>
  `;
}

/** @param {{repo: Repository, file: string}} props */
export function DocumentPage({ repo, file }) {
  const { at, line } = route.use().query;
  const scope = path`/repos/${repo.id}`;
  const resource = useSynced(
    repo,
    () =>
      Promise.all([get(`${scope}/document`, { file, at, line }), getAll(`${scope}/docs`, { at })]),
    [at, line],
  );
  const stale = useStaleDocs(repo).data?.items.filter((finding) => finding.file === file) ?? [];
  useTitle(resource.data?.[0].title ?? file);

  return html`
    <p class="facts">
      <a href=${repoLink(repo.id, "docs")}>All documents</a>
      <code>${file}</code>
      <${Badge}><${Icon} name="lock" />Synced, read-only<//>
    </p>
    ${at && html`<div class="pinned"><${AsItWas} repo=${repo.id} at=${at} /></div>`}
    ${!at && !line && stale.length > 0 && html`<${StaleDocs} repo=${repo.id} findings=${stale} />`}
    <${Loaded} resource=${resource}>
      ${(/** @type {[LibraryDocument, DocumentEntry[]]} */ [shown, documents]) => {
        /** @type {import("../components/document.js").FileLink} */
        const link = (target, section) => {
          const found = findDocument(documents, target);
          return found && documentLink(repo.id, found.file, { section, at });
        };
        return html`
          ${!shown.html.includes("<h1") && html`<header class="subject"><h2>${shown.title}</h2></header>`}
          <${RenderedDocument} markup=${shown.html} file=${shown.file} link=${link} />
        `;
      }}
    <//>
  `;
}
