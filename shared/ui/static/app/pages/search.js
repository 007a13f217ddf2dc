// Ranked search, in one repository or in everything.

import { useEffect, useState } from "../../vendor/preact.js";
import { html } from "../html.js";
import { get, getAll, path } from "../api.js";
import { Kind } from "../components/code.js";
import { SearchBox, Select } from "../components/forms.js";
import { Badge, Card, Rows } from "../components/layout.js";
import { PageHeading, useTitle } from "../components/shell.js";
import { Empty, Loaded } from "../components/states.js";
import { isProse, place } from "../format.js";
import { useResource, versionOf } from "../resource.js";
import { libraryLink, nodeLink, route, setQuery, slugOf } from "../router.js";

const MAX_HITS = 100;
const TYPING_PAUSE = 150;
const PROSE = "document,section";
const CODE_KINDS = [
  ["function,method", "Functions and methods"],
  ["struct,class,enum,interface,type", "Types"],
  ["field", "Fields"],
  ["const,var", "Constants and variables"],
  ["package,module,file", "Packages and files"],
];
const KINDS = [["", "Everything"], ...CODE_KINDS, [PROSE, "Docs"]];
const LANGUAGES = [
  ["", "Any language"],
  ...Object.entries({
    c: "C",
    cpp: "C++",
    csharp: "C#",
    go: "Go",
    java: "Java",
    javascript: "JavaScript",
    kotlin: "Kotlin",
    php: "PHP",
    protobuf: "Protobuf",
    python: "Python",
    ruby: "Ruby",
    rust: "Rust",
    scala: "Scala",
    sql: "SQL",
    svelte: "Svelte",
    swift: "Swift",
    typescript: "TypeScript",
    vue: "Vue",
  }),
];

/** @param {{repo?: Repository}} props */
export function SearchPage({ repo }) {
  const { q = "", kind, language, path: directory = "" } = route.use().query;
  const names = useResource(async () => (repo ? [] : getAll("/repos")), []);
  useTitle(q ? `${q} · Search` : "Search");

  return html`
    ${!repo && html`<${PageHeading} title="Search" detail="Symbols, comments, source and docs in every repository and library." />`}
    <div class="toolbar">
      <${SearchBox}
        label="A name, or what it does"
        value=${q}
        onValue=${(/** @type {string} */ q) => setQuery({ q })}
      />
      <${Select}
        label="Kind"
        value=${kind}
        options=${KINDS}
        onValue=${(/** @type {string} */ kind) => setQuery({ kind })}
      />
      <${Select}
        label="Language"
        value=${language}
        options=${LANGUAGES}
        onValue=${(/** @type {string} */ language) => setQuery({ language })}
      />
      <input
        aria-label="Within a path"
        placeholder="Within a path"
        value=${directory}
        onInput=${(/** @type {import("../components/forms.js").Edit} */ event) => setQuery({ path: event.currentTarget.value })}
      />
    </div>
    ${
      q.trim()
        ? html`<${Results}
            scope=${repo ? path`/repos/${repo.id}` : ""}
            version=${repo && versionOf(repo)}
            repos=${names.data}
          />`
        : html`<${Empty} title="Find code and docs">
            Type an identifier such as <code>BindJSON</code>, or plain words such as
            <code>retry failed request</code>.
          <//>`
    }
  `;
}

/**
 * A library's documents come first, and open in the library.
 * @param {{library: Library, documents: DocumentEntry[], version: unknown}} props
 */
export function LibraryResults({ library, documents, version }) {
  const shared = { scope: path`/libraries/${library.id}`, version };
  const hasCode = library.source && !library.source.docs_only;
  const ids = new Map(documents.map(({ file, doc_id: id }) => [file, id]));

  return html`
    <${Results}
      ...${shared}
      kinds=${PROSE}
      ids=${ids}
      empty=${hasCode && html`<p class="muted">No document matches.</p>`}
    />
    ${hasCode && html`<${Results} ...${shared} kinds=${CODE_KINDS.map(([kinds]) => kinds).join()} title="In the code" empty=${html`<p class="muted">No code matches.</p>`} />`}
  `;
}

/**
 * @param {object} props
 * @param {string} props.scope the route that is searched
 * @param {unknown} [props.version]
 * @param {string} [props.kinds] in place of those in the URL
 * @param {string} [props.title]
 * @param {Children} [props.empty]
 * @param {Repository[]} [props.repos] to name the origin of each hit
 * @param {Map<string, string>} [props.ids] of a library's documents, by file
 */
function Results({ scope, version, kinds, title = "Results", empty, repos = [], ids }) {
  const { query } = route.use();
  const [{ q, kind, language, path: directory }, setSettled] = useState(query);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(query), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [query]);

  const terms = { q, kind: kinds ?? kind, language, path: directory?.trim(), limit: MAX_HITS };
  const results = useResource(() => get(`${scope}/search`, terms), [scope, terms], { version });

  return html`
    <${Loaded} resource=${results}>
      ${(/** @type {Page<Hit>} */ { items, total }) =>
        items.length === 0
          ? empty || html`<${Empty} title="No results">Try fewer words, or take a filter off.<//>`
          : html`<${Card}
              title=${title}
              total=${total}
              aside=${total > items.length && html`<small>The best ${items.length} are listed</small>`}
            >
              <${Rows} items=${items} first=${25}>
                ${(/** @type {Hit} */ hit) => html`<${Result} hit=${hit} doc=${hit.doc_id ?? ids?.get(hit.symbol.file ?? "")} origin=${repos.find(({ id }) => id === hit.repo)?.name} />`}
              <//>
            <//>`}
    <//>
  `;
}

/** @param {{hit: Hit, doc?: string, origin?: string}} props `doc` opens it in its library */
function Result({ hit, doc, origin }) {
  const { symbol, heading_path: headings = [] } = hit;
  const href =
    hit.repo && !doc
      ? nodeLink(hit.repo, symbol)
      : libraryLink(hit.library_id ?? "", doc, {
          section: slugOf(symbol.id, symbol.file ?? ""),
        });

  return html`
    <div class="symbol-row">
      <${Kind} kind=${symbol.kind} />
      <a class=${isProse(symbol) ? "heading" : "name"} href=${href}
        >${headings.join(" › ") || symbol.name}</a
      >
      ${origin && html`<${Badge}>${origin}<//>`} ${symbol.test && html`<${Badge}>test<//>`}
      <span class="place">${place(symbol, hit.line)}</span>
    </div>
    <p class="snippet ${isProse(symbol) ? "" : "of-code"}">${marked(hit)}</p>
  `;
}

/**
 * The server counts in bytes of UTF-8.
 * @param {Hit} hit
 */
function marked({ snippet, highlights }) {
  const bytes = new TextEncoder().encode(snippet);
  const cuts = [0, ...highlights.flat(), bytes.length];
  return cuts.slice(1).map((end, index) => {
    const text = new TextDecoder().decode(bytes.subarray(cuts[index], end));
    return index % 2 ? html`<mark>${text}</mark>` : text;
  });
}
