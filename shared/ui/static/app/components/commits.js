// A commit, in a list or in a sentence.

import { html } from "../html.js";
import { count, day, short } from "../format.js";
import { commitLink } from "../router.js";
import { ChangeBadge, RiskBadge } from "./badges.js";
import { Icon } from "./icons.js";
import { Badge } from "./layout.js";

/** @param {{repo: string, commit: LogEntry, tags?: string[], brief?: boolean}} props */
export function CommitRow({ repo, commit, tags = [], brief }) {
  const { breaking, risk, stale_docs: stale } = commit;
  const tone = breaking ? "danger" : ["high", "medium"].includes(risk) ? "warning" : "";

  return html`
    <div class="commit ${tone}">
      <div class="text">
        <a href=${commitLink(repo, commit.commit_sha)}>${commit.subject || "(no message)"}</a>
        ${!brief && html`<p>${commit.summary}</p>`}
        <p class="facts">
          <code>${short(commit.commit_sha)}</code>
          <bdi>${commit.author}</bdi>
          <time datetime=${commit.date}>${day(commit.date)}</time>
        </p>
      </div>
      <div class="marks">
        ${tags.map((tag) => html`<${Badge} tone="success"><${Icon} name="tag" />${tag}<//>`)}
        ${commit.change && html`<${ChangeBadge} change=${commit.change} />`}
        ${!brief && breaking > 0 && html`<${Badge} tone="danger">${count(breaking, "break")}<//>`}
        ${!brief && stale > 0 && html`<${Badge} tone="info">${count(stale, "stale doc")}<//>`}
        ${!brief && risk !== "low" && html`<${RiskBadge} level=${risk}>${risk} risk<//>`}
        ${!brief && !commit.complete && html`<${Badge}>incomplete<//>`}
      </div>
    </div>
  `;
}

/** @param {{repo: string, revision: string}} props */
export function CommitHash({ repo, revision }) {
  return html`<a href=${commitLink(repo, revision)}><code>${short(revision)}</code></a>`;
}
