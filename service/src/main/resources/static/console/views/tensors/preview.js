// Shows a window of a stored tensor's rows. They are read from disk, so looking moves nothing to a device.

import {downloadButtons} from "../../calls/result.js";
import {withQuery} from "../../core/api.js";
import {h} from "../../core/dom.js";
import {bytes, dotted, number, product, shape, time} from "../../core/format.js";
import {live} from "../../core/live.js";
import {tensorPath} from "../../core/names.js";
import {entryOf, remembered} from "../../core/session.js";
import {heatMap, VECTOR_COLUMNS} from "../../figures/heatmap.js";
import {form, input} from "../../widgets/controls.js";
import {empty, muted, row} from "../../widgets/layout.js";
import {loaded} from "../../widgets/problems.js";

const MAX_NAMES = 24;
const MAX_ROWS = 128;
const MAX_ELEMENTS = 2 ** 18;

/**
 * For each tensor, the row that its window starts at, and the one that is being typed.
 *
 * @type {() => Map<string, {first: number, typed: string}>}
 */
const windows = remembered(() => new Map());

/** @param {TensorInfo} tensor */
export function preview(tensor) {
  const {name, dtype, expiresAt} = tensor;
  const facts = dotted(dtype, shape(tensor.shape), bytes(tensor.bytes), expiresAt && `expires ${time(expiresAt)}`);
  return [
    h("h2", {}, h("span", {class: "wrap"}, name), h("small", {}, facts)),
    tensor.columns && columnNames(tensor.columns),
    rowsOf(tensor),
    row(downloadButtons(tensorPath(name), name, tensor)),
  ];
}

/** @param {string[]} names */
function columnNames(names) {
  const more = names.length > MAX_NAMES && `, and ${number(names.length - MAX_NAMES)} more`;
  return h("p", {class: "wrap"}, muted("Columns: "), names.slice(0, MAX_NAMES).join(", "), more);
}

/** @param {TensorInfo} tensor */
function rowsOf({name, shape: extents, bytes: size, version, columns}) {
  const [rows = 1, ...rest] = extents;
  const span = rest.length ? Math.min(MAX_ROWS, Math.floor(MAX_ELEMENTS / product(rest))) : VECTOR_COLUMNS ** 2;
  if (size === 0) return empty("It has no elements");
  if (span === 0) return empty("Too wide to preview", `One row has more than ${number(MAX_ELEMENTS)} elements.`);

  const window = entryOf(windows(), name, () => ({first: 0, typed: "0"}));
  const firstRow = rows > span ? Math.min(window.first, rows - 1) : 0;
  const path = withQuery(tensorPath(name), {rows: extents.length ? `${firstRow}:${firstRow + span}` : undefined});
  const values = live(path, {everyMs: Infinity, version, slot: `rows of ${name} from ${firstRow}`});
  const start = input(window, "typed", {type: "number", min: 0, max: rows - 1, required: true});
  return [
    loaded(values, (tensor) => product(tensor.shape) > 0 && heatMap({tensor, firstRow, columns})),
    rows > span &&
      form(
        () => (window.first = Number(window.typed)),
        row(
          h("label", {class: "row"}, "From row", start),
          h("button", {}, "Show"),
          h(
            "small",
            {},
            `Rows ${number(firstRow)} to ${number(Math.min(rows, firstRow + span) - 1)} of ${number(rows)}`,
          ),
        ),
      ),
  ];
}
