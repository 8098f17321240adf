// Shows the result of a job: its outputs, phases and kernels.

import {download} from "../core/api.js";
import {h, memoized} from "../core/dom.js";
import {bytes, dotted, duration, number, product, shape} from "../core/format.js";
import {linkTo} from "../core/route.js";
import {entryOf, remembered} from "../core/session.js";
import {Task} from "../core/task.js";
import {elementsOf, heatMap} from "../figures/heatmap.js";
import {phaseBar, phaseLegend} from "../figures/phases.js";
import {guardedButton} from "../widgets/controls.js";
import {badge, minor, muted, notice, numeric, row, table} from "../widgets/layout.js";
import {failureOf, problemBox} from "../widgets/problems.js";
import {LAUNCH, launchReport} from "./launch.js";

const MAX_PRINTED = {rows: 16, columns: 12};
const MAX_LISTED = 50;
/** A longer list of kernels, such as a model's, starts folded. */
const MAX_UNFOLDED = 10;

/** @type {(job: Job) => boolean} */
export const isOpen = ({status}) => status === "queued" || status === "running";

/**
 * How long a background job waited for its turn, and how long it has run.
 *
 * @type {(job: Job) => {queuedMs: number, ranMs?: number}}
 */
export function timesOf({createdAt, startedAt, finishedAt}) {
  const between = (/** @type {string} */ from, /** @type {string | undefined} */ to) =>
    Math.max(0, (to ? Date.parse(to) : Date.now()) - Date.parse(from));
  return {
    queuedMs: createdAt ? between(createdAt, startedAt ?? finishedAt) : 0,
    ranMs: startedAt ? between(startedAt, finishedAt) : undefined,
  };
}

/** @type {(progress: Progress) => VNode} */
export const progressBar = ({done, total, loop}) =>
  h(
    "span",
    {class: "progress"},
    h("span", {class: "row"}, h("progress", {max: total, value: done, "aria-label": "Steps"}), `${done}/${total}`),
    loop &&
      h(
        "small",
        {class: "wrap"},
        `${loop.step}: round ${number(loop.iterations)} of ${number(loop.maxIterations)} at most`,
      ),
  );

/** @type {(job: Job) => Child} */
export function jobResult(job) {
  const {timings, kernels = [], stored = {}, seeds = {}, warnings = []} = job;
  const problem = job.error ?? job.waitingFor;
  // The timings of a background job begin when it leaves the background queue.
  const {queuedMs} = timesOf(job);
  const ms = (/** @type {string} */ phase) => (timings?.[`${phase}Ms`] ?? 0) + (phase === "queue" ? queuedMs : 0);
  const total = timings && duration(timings.totalMs + queuedMs);
  return [
    row(
      badge(job.status),
      muted(dotted(job.device, total, job.peakBytes && `needs ${bytes(job.peakBytes)}`)),
      isOpen(job) && job.progress && progressBar(job.progress),
    ),
    problem && problemBox(problem),
    job.blockedBy?.map((id) => h("p", {class: "wrap"}, "It waits for ", h("a", {href: linkTo("jobs", id)}, id))),
    warnings.map(({step, detail}) => notice(`Warning${step ? ` in step ${step}` : ""}: ${detail}`)),
    Object.entries(job.outputs ?? {}).map(([name, tensor]) => outputFigure(name, tensor)),
    Object.keys(stored).map((name) => h("p", {}, "Stored as ", h("a", {href: linkTo("tensors", name)}, name))),
    Object.entries(seeds).map(([step, seed]) => h("small", {}, `${step} drew with the seed ${seed}.`)),
    timings && h("div", {class: "stack tight"}, h("h3", {}, "Phases"), phaseBar(ms), phaseLegend(ms)),
    kernels.length > 0 && kernelTable(kernels),
    kernels
      .filter(({name}) => name === LAUNCH)
      .slice(0, MAX_LISTED)
      .map(launchReport),
  ];
}

/** @type {(kernels: KernelRun[]) => Child} */
function kernelTable(kernels) {
  const rows = kernels
    .slice(0, MAX_LISTED)
    .map((kernel) => [
      h("code", {}, kernel.entry ?? kernel.name),
      h("span", {class: "wrap"}, kernel.steps.join(", ")),
      kernel.grid ? shape(kernel.grid) : "–",
      kernel.block ? shape(kernel.block) : "–",
      kernel.ms === undefined ? "–" : duration(kernel.ms),
    ]);
  const list = [
    table(["Kernel", "Steps", minor("Grid"), minor("Block"), numeric("Time")], rows),
    kernels.length > MAX_LISTED && h("small", {}, `The first ${MAX_LISTED} of ${number(kernels.length)} kernels.`),
  ];
  if (kernels.length <= MAX_UNFOLDED) return list;
  return h("details", {}, h("summary", {}, `${number(kernels.length)} kernels`), list);
}

/** @type {() => Map<string, Task<void>>} */
const downloads = remembered(() => new Map());

/**
 * Buttons that save a tensor as .npy, or as safetensors for the type that .npy lacks, and as CSV if that can hold it.
 *
 * @type {(path: string, name: string, tensor: Tensor) => Child}
 */
export function downloadButtons(path, name, tensor) {
  const task = entryOf(downloads(), path, () => new Task());
  const fitsCsv = tensor.shape.length <= 2 && !tensor.dtype.startsWith("complex");
  const formats = [tensor.dtype === "bfloat16" ? "safetensors" : "npy", ...(fitsCsv ? ["csv"] : [])];
  const save = (/** @type {string} */ format) =>
    task.run(() => download(`${path}?format=${format}`, `${name}.${format}`));
  return [
    formats.map((format) => guardedButton(`Download .${format}`, () => save(format), {"aria-disabled": task.running})),
    failureOf(task),
  ];
}

/** @type {(name: string, tensor: Tensor) => VNode} */
export const outputFigure = (name, tensor) =>
  h(
    "div",
    {key: name, class: "stack tight"},
    row(h("h3", {class: "wrap"}, name), muted(`${tensor.dtype}, ${shape(tensor.shape)}`)),
    (tensor.data ?? tensor.real) !== undefined && product(tensor.shape) > 0 && (printed(tensor) ?? heatMap({tensor})),
    tensor.href && row(downloadButtons(tensor.href, name, tensor)),
  );

/** A tensor's values in figures, if there are few. */
const printed = memoized((/** @type {Tensor} */ tensor) => {
  const columns = tensor.shape.at(-1) ?? 1;
  if (columns > MAX_PRINTED.columns || product(tensor.shape) > MAX_PRINTED.rows * columns) return undefined;
  const cells = elementsOf(tensor).values.map((value) => h("span", {}, String(value)));
  return h("div", {class: "scroll"}, h("div", {class: "values", style: {"--columns": columns}}, cells));
});
