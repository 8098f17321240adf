// Draws the time that a job spent in each phase, as one stacked bar.

import {h} from "../core/dom.js";
import {duration} from "../core/format.js";
import {seriesColour, swatch} from "../widgets/layout.js";

/** Each phase's colour, in the order in which a job passes them. */
const SERIES = {decode: 3, queue: 7, compile: 2, upload: 1, compute: 0, download: 4};

/** @typedef {(phase: string) => number | undefined} Milliseconds */

/** @type {(ms: Milliseconds) => VNode} */
export function phaseBar(ms) {
  const parts = Object.entries(SERIES)
    .map(([phase, series]) => ({series, ms: ms(phase) ?? 0, text: `${phase} ${duration(ms(phase) ?? 0)}`}))
    .filter((part) => part.ms > 0);
  const total = parts.reduce((sum, part) => sum + part.ms, 0);
  return h(
    "div",
    {class: "phases", role: "img", "aria-label": parts.map(({text}) => text).join(", ") || "no phase has a time"},
    parts.map((part) =>
      h("span", {
        title: part.text,
        style: {flexGrow: (100 * part.ms) / total, background: seriesColour(part.series)},
      }),
    ),
  );
}

/** @type {(ms?: Milliseconds) => VNode} */
export const phaseLegend = (ms) =>
  h(
    "div",
    {class: "legend"},
    Object.entries(SERIES).map(([phase, series]) =>
      swatch(ms ? `${phase} ${duration(ms(phase) ?? 0)}` : phase, series),
    ),
  );
