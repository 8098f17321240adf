// Draws a tensor's values as a heat map.

import {cellCursor} from "./cursor.js";
import {h} from "./dom.js";
import {number, product} from "./format.js";

const MAX_COLUMNS = 256;
const MAX_CELL_PIXELS = 36;
const MIN_COLUMN_PIXELS = 12;
const MIN_HEIGHT_PIXELS = 120;
const MAX_HEIGHT_PIXELS = 420;
/** A vector is wrapped into rows of this length. */
export const VECTOR_COLUMNS = 64;

/** Five points along the viridis colour map, whose lightness rises evenly. */
const RAMP = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];
const NOT_FINITE = [255, 61, 113];

/** @type {(data: unknown) => Value[]} */
export const flatten = (data) => /** @type {Value[]} */ ([data].flat(8));

/**
 * Axes after the first lie side by side. Of many columns, evenly spaced ones are drawn.
 *
 * @param {Tensor} tensor with at least one element
 * @param {number} [firstRow] where it starts in the tensor that it was cut from
 */
export function heatMap({shape, data}, firstRow = 0) {
  const values = flatten(data);
  const rowLength = shape.length > 1 ? product(shape.slice(1)) : Math.min(values.length, VECTOR_COLUMNS);
  const stride = Math.ceil(rowLength / MAX_COLUMNS);
  const width = Math.ceil(rowLength / stride);
  const height = Math.ceil(values.length / rowLength);
  const offsetOf = (/** @type {number} */ cell) => Math.floor(cell / width) * rowLength + (cell % width) * stride;
  const cells = Array.from({length: Math.min(width * height, values.length)}, (_, cell) =>
    Number(values[offsetOf(cell)]),
  );
  const finite = cells.filter(Number.isFinite);
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const high = finite.reduce((a, b) => Math.max(a, b), -Infinity);

  const canvas = h("canvas", {width, height});
  const image = new ImageData(width, height);
  // Halved, since the span of two finite doubles may not be finite.
  const share = (/** @type {number} */ value) => (high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) || 0 : 0.5);
  cells.forEach((value, cell) =>
    image.data.set([...(Number.isFinite(value) ? colour(share(value)) : NOT_FINITE), 255], 4 * cell),
  );
  canvas.getContext("2d")?.putImageData(image, 0, 0);

  const marker = h("span", {hidden: true, style: {width: `${100 / width}%`, height: `${100 / height}%`}});
  const readout = h("output", {}, "Point at a cell, or use the arrow keys.");
  const cellPixels = Math.min(MAX_CELL_PIXELS, MAX_HEIGHT_PIXELS / height);
  const size = {
    "max-width": `${width * Math.max(cellPixels, MIN_COLUMN_PIXELS)}px`,
    "max-height": `${height * cellPixels}px`,
    "min-height": `${Math.min(height * cellPixels, MIN_HEIGHT_PIXELS)}px`,
    "aspect-ratio": `${width} / ${height}`,
  };
  const map = h("div", {class: "map", role: "application", "aria-label": "Heat map", style: size}, canvas, marker);
  const moveTo = cellCursor(map, cells.length, width, (cell) => {
    marker.hidden = false;
    marker.style.translate = `${100 * (cell % width)}% ${100 * Math.floor(cell / width)}%`;
    readout.value = `[${indexOf(offsetOf(cell), shape, firstRow).join(", ")}] = ${values[offsetOf(cell)]}`;
  });
  canvas.addEventListener("pointermove", ({offsetX, offsetY}) => {
    const column = Math.min(width - 1, Math.floor((offsetX / canvas.clientWidth) * width));
    moveTo(Math.floor((offsetY / canvas.clientHeight) * height) * width + column);
  });

  const ramp = h("span", {class: "ramp", style: {background: `linear-gradient(to right, ${RAMP.map(rgb)})`}});
  const legend = h(
    "figcaption",
    {class: "legend"},
    finite.length > 0 && h("span", {class: "row"}, number(low), ramp, number(high)),
    finite.length < cells.length &&
      h("span", {class: "swatch", style: {"--colour": rgb(NOT_FINITE)}}, "NaN or infinite"),
    stride > 1 && h("span", {}, `one column in ${stride}`),
    readout,
  );
  return h("figure", {class: "heat"}, map, legend);
}

/** @type {(channels: number[]) => string} */
const rgb = (channels) => `rgb(${channels})`;

/** @type {(share: number) => number[]} */
function colour(share) {
  const position = share * (RAMP.length - 1);
  const below = Math.min(RAMP.length - 2, Math.floor(position));
  return RAMP[below].map((channel, index) => channel + (RAMP[below + 1][index] - channel) * (position - below));
}

/** @type {(offset: number, shape: number[], firstRow: number) => number[]} */
const indexOf = (offset, shape, firstRow) =>
  shape.map((extent, axis) => (Math.floor(offset / product(shape.slice(axis + 1))) % extent) + (axis ? 0 : firstRow));
