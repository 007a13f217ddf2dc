// Line icons, drawn on a grid of 24.

import { html } from "../html.js";

const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4m0 3v.1",
  book: "M12 6c-2-1.5-5-2-9-2v14c4 0 7 .5 9 2 2-1.5 5-2 9-2V4c-4 0-7 .5-9 2v14",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6m-6 4h6",
  leave: "M10 4H5v16h5m5-12 4 4-4 4m4-4H9",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  pencil: "m4 20 1-4L16 5l3 3L8 19zM14 7l3 3",
  plus: "M12 5v14M5 12h14",
  repository: "M5 18.5V5a2 2 0 0 1 2-2h12v13H7.5a2.5 2.5 0 0 0 0 5H19v-5M9 7h6",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 0 0-14 0m12 5 4.5 4.5",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M13 4.5h4v5h-4zM7 14.5h4v5H7z",
  sync: "M20 11A8 8 0 0 0 5.5 7.5M4 13a8 8 0 0 0 14.5 3.5M5 3v5h5m9 13v-5h-5",
  tag: "M3 4h9l9 9-8 8-10-9zM8 8.5v.1",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
};

/** @param {{name: keyof typeof PATHS}} props */
export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d=${PATHS[name]} />
  </svg>`;
}
