// Shows the result of a job: its outputs, phases and kernels.

import {download} from "./api.js";
import {h} from "./dom.js";
import {bytes, duration, product, shape} from "./format.js";
import {flatten, heatMap} from "./heatmap.js";
import {phaseBar, phaseLegend} from "./phases.js";
import {attempt, problemBox} from "./tasks.js";
import {badge, button, table} from "./widgets.js";

const MAX_PRINTED = {rows: 16, columns: 12};
const MAX_DRAWN_ROWS = 4096;

/** @type {(job: Job) => Child} */
export function jobResult(job) {
  const {timings, kernels, stored} = job;
  const problem = job.error ?? job.waitingFor;
  const ms = (/** @type {string} */ phase) => timings?.[`${phase}Ms`];
  const facts = [job.device, timings && duration(timings.totalMs), job.peakBytes && `needs ${bytes(job.peakBytes)}`];
  return [
    h("div", {class: "row"}, badge(job.status), h("span", {class: "muted"}, facts.filter(Boolean).join(" · "))),
    problem && problemBox(problem),
    Object.entries(job.outputs ?? {}).map(([name, tensor]) => output(name, tensor)),
    Object.keys(stored ?? {}).map((name) => h("p", {}, "Stored as ", h("a", {href: `#/tensors/${name}`}, name))),
    timings && h("div", {class: "stack tight"}, h("h3", {}, "Phases"), phaseBar(ms), phaseLegend(ms)),
    !!kernels?.length &&
      table(
        ["Kernel", "Steps", "Grid", "Block", "#Time"],
        kernels.map((kernel) => [
          h("code", {}, kernel.name),
          kernel.steps.join(", "),
          kernel.grid ? shape(kernel.grid) : "–",
          kernel.block ? shape(kernel.block) : "–",
          kernel.ms === undefined ? "–" : duration(kernel.ms),
        ]),
      ),
  ];
}

/**
 * A button that saves a tensor as .npy, or as safetensors for the type that .npy lacks.
 *
 * @type {(path: string, name: string, dtype: string, problems: Element) => HTMLElement}
 */
export function downloadButton(path, name, dtype, problems) {
  const format = dtype === "bfloat16" ? "safetensors" : "npy";
  return button(`Download .${format}`, () =>
    attempt(problems, () => download(`${path}?format=${format}`, `${name}.${format}`)),
  );
}

/** @type {(name: string, tensor: Tensor) => HTMLElement} */
function output(name, tensor) {
  const problems = h("div");
  return h(
    "div",
    {class: "stack tight"},
    h(
      "div",
      {class: "row"},
      h("h3", {}, name),
      h("span", {class: "muted"}, `${tensor.dtype}, ${shape(tensor.shape)}`),
      tensor.href && downloadButton(tensor.href, name, tensor.dtype, problems),
    ),
    problems,
    tensor.data !== undefined && product(tensor.shape) > 0 && values(tensor),
  );
}

/** @type {(tensor: Tensor) => HTMLElement} */
function values(tensor) {
  const all = flatten(tensor.data);
  const columns = tensor.shape.at(-1) ?? 1;
  if (columns <= MAX_PRINTED.columns && all.length <= MAX_PRINTED.rows * columns) {
    const cells = all.map((value) => h("span", {}, String(value)));
    return h("div", {class: "scroll"}, h("div", {class: "values", style: {"--columns": columns}}, cells));
  }
  const [rows, ...rest] = tensor.shape;
  if (rows <= MAX_DRAWN_ROWS) return heatMap(tensor);
  const first = heatMap({
    ...tensor,
    shape: [MAX_DRAWN_ROWS, ...rest],
    data: all.slice(0, MAX_DRAWN_ROWS * product(rest)),
  });
  return h("div", {}, first, h("small", {}, `Rows 0 to ${MAX_DRAWN_ROWS - 1} are drawn.`));
}
