// A directed graph, drawn from left to right, whose nodes are links.

import { Graph as Layout, layout } from "../../vendor/dagre.js";
import { html, useId, useMemo, useState } from "../../vendor/preact.js";

const NODE_HEIGHT = 26;
const CHARACTER_WIDTH = 7.25;
const MAX_LABEL = 32;
/** A graph shrinks to fit down to this scale, and scrolls beyond it. */
const MIN_SCALE = 0.72;

/** @typedef {{id: string, label: string, title: string, href: string, tone?: string}} Vertex */
/** @typedef {{from: string, to: string, dashed?: boolean}} Arrow */
/** @typedef {{x: number, y: number}} Point */

/** @param {{label: string, vertices: Vertex[], arrows: Arrow[], legend?: string[][]}} props */
export function Graph({ label, vertices, arrows, legend = [] }) {
  const marker = useId();
  const [active, setActive] = useState("");
  const drawing = useMemo(() => arrange(vertices, arrows), [JSON.stringify([vertices, arrows])]);
  const { width, height } = drawing;

  return html`
    <div class="graph">
      <svg
        role="group"
        aria-label=${label}
        viewBox="0 0 ${width} ${height}"
        style=${{ maxWidth: `${width}px`, minWidth: `${width * MIN_SCALE}px` }}
      >
        <marker
          id=${marker}
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="6"
          markerHeight="6"
          orient="auto"
        >
          <path d="M0 0 8 4 0 8z" />
        </marker>
        ${drawing.arrows.map(({ from, to, dashed, points }) => {
          const emphasis = active && (active === from || active === to ? "lit" : "dim");
          return html`<path
            class="arrow ${dashed ? "dashed" : ""} ${emphasis}"
            d=${curve(points)}
            marker-end="url(#${marker})"
          />`;
        })}
        ${drawing.vertices.map(
          (vertex) => html`
            <a
              class="vertex ${vertex.tone ?? ""}"
              href=${vertex.href}
              onPointerEnter=${() => setActive(vertex.id)}
              onPointerLeave=${() => setActive("")}
              onFocus=${() => setActive(vertex.id)}
              onBlur=${() => setActive("")}
            >
              <title>${vertex.title}</title>
              <rect
                x=${vertex.x - vertex.width / 2}
                y=${vertex.y - NODE_HEIGHT / 2}
                width=${vertex.width}
                height=${NODE_HEIGHT}
                rx="6"
              />
              <text x=${vertex.x} y=${vertex.y}>${vertex.text}</text>
            </a>
          `,
        )}
      </svg>
    </div>
    ${legend.length > 0 && html`<${Legend} entries=${legend} />`}
  `;
}

/** @param {{entries: string[][]}} props each a tone and its meaning */
export function Legend({ entries }) {
  return html`
    <ul class="legend">
      ${entries.map(([tone, meaning]) => html`<li><i class=${tone} />${meaning}</li>`)}
    </ul>
  `;
}

/**
 * @param {Vertex[]} vertices
 * @param {Arrow[]} arrows those with an end that is no vertex are left out
 */
function arrange(vertices, arrows) {
  const graph = new Layout();
  graph.setGraph({ rankdir: "LR", nodesep: 8, edgesep: 6, ranksep: 56, marginx: 16, marginy: 16 });

  // The layout keeps names as keys of plain objects, where `__proto__` is no ordinary one.
  const names = new Map(vertices.map(({ id }, index) => [id, String(index)]));
  const boxes = vertices.map((vertex) => {
    const text = shorten(vertex.label);
    const width = text.length * CHARACTER_WIDTH + 20;
    const box = { ...vertex, text, width, height: NODE_HEIGHT, x: 0, y: 0 };
    graph.setNode(names.get(vertex.id) ?? "", box);
    return box;
  });

  const routes = arrows.flatMap((arrow) => {
    const [from, to] = [names.get(arrow.from), names.get(arrow.to)];
    if (!from || !to || from === to || graph.hasEdge(from, to)) return [];
    const route = { points: /** @type {Point[]} */ ([]) };
    graph.setEdge(from, to, route);
    return [{ arrow, route, start: boxes[Number(from)], end: boxes[Number(to)] }];
  });
  layout(graph);

  const drawn = routes.map(({ arrow, route, start, end }) => {
    const side = Math.sign(end.x - start.x) / 2;
    const first = { x: start.x + side * start.width, y: start.y };
    const last = { x: end.x - side * end.width, y: end.y };
    // The layout bends every arrow between ranks; only those that pass a rank need it.
    const bends = route.points.length > 3 ? route.points.slice(2, -2) : [];
    return { ...arrow, points: [first, ...bends, last] };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, vertices: boxes, arrows: drawn };
}

/** @param {string} label */
function shorten(label) {
  const characters = [...label];
  return characters.length > MAX_LABEL ? `…${characters.slice(1 - MAX_LABEL).join("")}` : label;
}

/** @param {Point[]} points */
function curve(points) {
  const segments = points.slice(1).map((end, index) => {
    const start = points[index];
    const middle = (start.x + end.x) / 2;
    return `C${middle} ${start.y} ${middle} ${end.y} ${end.x} ${end.y}`;
  });
  return `M${points[0].x} ${points[0].y}${segments.join("")}`;
}
