// Draws a tensor's values as a heat map.

import {Component, h, memoized} from "../core/dom.js";
import {product, range} from "../core/format.js";
import {cellCursor} from "./cursor.js";

/** No more cells than this lie along a side, so that each gets a pixel on a phone. */
const MAX_SIDE = 256;
const MAX_CELL_PIXELS = 36;
const MIN_COLUMN_PIXELS = 12;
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
const flatten = (data) => /** @type {Value[]} */ ([data].flat(Infinity));

/**
 * Each element as it is written, and the number that it is coloured by. That of a complex element is its magnitude.
 *
 * @type {(tensor: Tensor) => {values: Value[], numbers: number[]}}
 */
export function elementsOf({data, real, imag}) {
  if (real === undefined) {
    const values = flatten(data);
    return {values, numbers: values.map(Number)};
  }
  const [xs, ys] = [flatten(real), flatten(imag)];
  return {
    values: xs.map((x, at) => `${x}${Number(ys[at]) < 0 ? "" : "+"}${ys[at]}j`),
    numbers: xs.map((x, at) => Math.hypot(Number(x), Number(ys[at]))),
  };
}

/**
 * Lays a tensor out in cells, with the axes after the first side by side. Where a cell stands for many elements it
 * shows the one that is furthest from their tensor's mean, so that no NaN and no outlier is hidden.
 */
const cellsOf = memoized((/** @type {Tensor} */ tensor) => {
  const {shape} = tensor;
  const {values, numbers} = elementsOf(tensor);
  const finite = numbers.filter(Number.isFinite);
  const mean = finite.reduce((sum, value) => sum + value / finite.length, 0);
  const distance = (/** @type {number} */ offset) =>
    Number.isFinite(numbers[offset]) ? Math.abs(numbers[offset] / 2 - mean / 2) : Infinity;

  const columns = shape.length > 1 ? product(shape.slice(1)) : Math.min(values.length, VECTOR_COLUMNS);
  const rows = Math.ceil(values.length / columns);
  const [across, down] = [Math.ceil(columns / MAX_SIDE), Math.ceil(rows / MAX_SIDE)];
  const [width, height] = [Math.ceil(columns / across), Math.ceil(rows / down)];
  /** @type {number[]} */
  const offsets = [];
  for (let offset = 0; offset < values.length; offset++) {
    const cell = Math.floor(offset / columns / down) * width + Math.floor((offset % columns) / across);
    if (offsets[cell] === undefined || distance(offset) > distance(offsets[cell])) offsets[cell] = offset;
  }

  const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  const image = new ImageData(width, height);
  offsets.forEach((offset, cell) => image.data.set([...colourOf(numbers[offset], low, high), 255], 4 * cell));
  const paint = (/** @type {HTMLCanvasElement | null} */ canvas) => canvas?.getContext("2d")?.putImageData(image, 0, 0);
  const allFinite = finite.length === values.length;
  return {values, offsets, width, height, pooled: across * down, low, high, allFinite, paint};
});

/** @type {(value: number, low: number, high: number) => number[]} */
function colourOf(value, low, high) {
  if (!Number.isFinite(value)) return NOT_FINITE;
  // Halved, since the span of two finite doubles may not be finite.
  const share = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) || 0 : 0.5;
  const position = share * (RAMP.length - 1);
  const below = Math.min(RAMP.length - 2, Math.floor(position));
  return RAMP[below].map((channel, index) => channel + (RAMP[below + 1][index] - channel) * (position - below));
}

/** @type {(channels: number[]) => string} */
const rgb = (channels) => `rgb(${channels})`;

/**
 * @typedef {object} Props
 * @property {Tensor} tensor with at least one element
 * @property {number} [firstRow] where it starts in the tensor that it was cut from
 * @property {string[]} [columns] the names of a table's columns
 */

/** @type {(props: Props) => VNode} */
export const heatMap = (props) => h(HeatMap, props);

/** @extends {Component<Props>} */
class HeatMap extends Component {
  /** @type {{at?: number}} */
  cursor = {};

  render() {
    const {offsets, width, height, pooled, low, high, allFinite, paint} = cellsOf(this.props.tensor);
    const {at = offsets.length} = this.cursor;
    const isPointed = at < offsets.length;
    const cellPixels = Math.min(MAX_CELL_PIXELS, MAX_HEIGHT_PIXELS / height);
    const size = {maxWidth: `${width * Math.max(cellPixels, MIN_COLUMN_PIXELS)}px`, height: `${height * cellPixels}px`};
    const marker = {
      width: `${100 / width}%`,
      height: `${100 / height}%`,
      translate: `${100 * (at % width)}% ${100 * Math.floor(at / width)}%`,
    };
    /** @param {PointerEvent & {target: Element}} event */
    const point = ({offsetX, offsetY, target}) => {
      const column = Math.max(0, Math.min(width - 1, Math.floor((offsetX / target.clientWidth) * width)));
      const cell = Math.floor((offsetY / target.clientHeight) * height) * width + column;
      if (cell >= 0 && cell < offsets.length) this.cursor.at = cell;
    };
    const [lowText, highText] = range(low, high);
    const ramp = h("span", {class: "ramp", style: {background: `linear-gradient(to right, ${RAMP.map(rgb)})`}});
    return h(
      "figure",
      {class: "heat"},
      h("output", {}, isPointed ? this.readout(offsets[at]) : "Point at a cell, or use the arrow keys."),
      h(
        "div",
        {class: "map", "aria-label": "Heat map", style: size, ...cellCursor(this.cursor, offsets.length, width)},
        h("canvas", {width, height, ref: paint, onPointerMove: point, onPointerDown: point}),
        isPointed && h("span", {style: marker}),
      ),
      h(
        "figcaption",
        {class: "legend"},
        low <= high && h("span", {class: "row"}, lowText, ramp, highText),
        this.props.tensor.real !== undefined && h("span", {}, "Colours show magnitudes."),
        !allFinite && h("span", {class: "swatch", style: {"--colour": rgb(NOT_FINITE)}}, "NaN or infinite"),
        pooled > 1 && h("span", {}, `A cell shows the most extreme of ${pooled} elements.`),
      ),
    );
  }

  /** @param {number} offset */
  readout(offset) {
    const {tensor, firstRow = 0, columns} = this.props;
    const index = tensor.shape.map(
      (extent, axis) => (Math.floor(offset / product(tensor.shape.slice(axis + 1))) % extent) + (axis ? 0 : firstRow),
    );
    const column = columns?.[index[1]];
    return `[${index.join(", ")}] = ${cellsOf(tensor).values[offset]}${column ? ` (${column})` : ""}`;
  }
}
