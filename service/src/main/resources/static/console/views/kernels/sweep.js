// Times the kernel with each of several block sizes, and plots the times.

import {controlsFor, requireMembers, typed} from "../../calls/fields.js";
import {percent} from "../../calls/launch.js";
import {Refusal} from "../../core/api.js";
import {h} from "../../core/dom.js";
import {duration, number, product, shape} from "../../core/format.js";
import {hintedPlot} from "../../figures/plots.js";
import {checkbox, form, submitButton} from "../../widgets/controls.js";
import {badge, card, minor, numeric, row, table} from "../../widgets/layout.js";
import {verdictBadge} from "./comparison.js";
import {changed, extended, launchIn, launchJob, run, STEP} from "./job.js";
import {launchAndCompare, outputNames, timeReference} from "./reference.js";

/** @import {Draft} from "./draft.js" */

/**
 * @typedef {object} Measurement
 * @property {number[]} block
 * @property {KernelRun} [kernel]
 * @property {import("./reference.js").Verdict} [verdict]
 * @property {ProblemDocument} [problem]
 */

/** @typedef {{measurements: Measurement[], reference?: {op: string, ms: number}}} Sweep */

const MAX_SIZES = 16;
const DEFAULT_REPEATS = "10";

/** @type {import("../../calls/fields.js").Field} */
const SIZES = {name: "sizes", label: "block sizes", required: true, help: "As 64, 128 or 8x8, 16x16.", read: readSizes};

/** @type {(text: string) => import("../../calls/literals.js").Literal} */
function readSizes(text) {
  const sizes = text.split(",").map((size) => size.trim().split(/\s*[x×]\s*/));
  if (!sizes.every((size) => size.length <= 3 && size.every((extent) => /^[1-9]\d{0,3}$/.test(extent)))) {
    return {fault: "Write sizes with commas between them, as 64, 128 or 8x8, 16x16."};
  }
  if (sizes.length > MAX_SIZES) return {fault: `A sweep has ${MAX_SIZES} sizes at most.`};
  return {json: JSON.stringify(sizes.map((size) => size.map(Number)))};
}

/** @type {(draft: Draft, ops: Op[]) => Promise<void>} */
const sweep = (draft, ops) =>
  draft.sweep.start(async (given, signal) => {
    if (!typed(given.launch, "threads")) {
      const detail = "A sweep needs threads in place of grid, so that each block size gets the grid that covers them.";
      throw new Refusal({title: "Nothing was run", detail, step: STEP, field: "threads"});
    }
    const repeats = typed(given.launch, "repeats") || DEFAULT_REPEATS;
    const form = changed(given, {architecture: "", check: "", repeats});
    const parameters = await draft.prepare(form, signal);
    const compares = form.sweep.compares && outputNames(form, parameters).length > 0;
    const reference = compares ? await timeReference(form, parameters, ops, signal) : undefined;
    const [[, sizes]] = requireMembers([SIZES], {sizes: form.sweep.sizes});

    /** @type {Measurement[]} */
    const measurements = [];
    for (const block of JSON.parse(sizes)) {
      const sized = changed(form, {block: block.join(", ")});
      const job = extended(launchJob(sized, parameters), [], []);
      const measuring = compares
        ? launchAndCompare(sized, parameters, ops, signal)
        : run(sized, job, signal).then((reply) => ({kernel: launchIn(reply)}));
      measurements.push({block, ...(await measuring.catch(ofOneSize))});
    }
    const [{problem}] = measurements;
    if (problem && measurements.every((it) => it.problem?.detail === problem.detail)) throw new Refusal(problem);
    return {measurements, reference};
  });

/**
 * A size that the card refuses, or with which the kernel fails, does not end the sweep.
 *
 * @type {(error: unknown) => {problem: ProblemDocument}}
 */
function ofOneSize(error) {
  if (error instanceof Refusal && error.problem.status === 422) return {problem: error.problem};
  throw error;
}

/** @type {(draft: Draft, ops: Op[]) => VNode} */
export function sweepCard(draft, ops) {
  const {sweep: settings, reference} = draft.form;
  const editor = form(
    () => sweep(draft, ops),
    controlsFor([SIZES], /** @type {any} */ (settings)),
    row(
      submitButton("Sweep", draft.isBusy),
      outputNames(draft.form, draft.parameters ?? []).length > 0 &&
        checkbox(`Compare each with ${reference.op}`, settings.compares, (checked) => (settings.compares = checked)),
    ),
  );
  const outcome = draft.sweep.outcome("Timing each size…", report);
  return card("Sweep block sizes", editor, h("div", {class: "stack sweep", "aria-live": "polite"}, outcome));
}

/** @param {Sweep} sweep */
function report({measurements, reference}) {
  // A wrong result's time means nothing.
  const timed = measurements.flatMap(({block, kernel, verdict}) =>
    kernel?.ms === undefined || verdict?.wrong ? [] : [{block, ms: kernel.ms}],
  );
  const [best] = timed.toSorted((a, b) => a.ms - b.ms);
  const rows = measurements.map(({block, kernel, verdict}) => [
    shape(block),
    kernel?.ms === undefined ? "–" : duration(kernel.ms),
    kernel?.occupancy === undefined ? "–" : percent(kernel.occupancy),
    kernel?.registers === undefined ? "–" : number(kernel.registers),
    verdict ? verdictBadge(verdict) : kernel ? badge("unchecked") : badge("failed"),
  ]);
  return [
    h(
      "p",
      {class: "finding"},
      best ? `A block of ${shape(best.block)} is fastest, at ${duration(best.ms)}.` : "No size gave a right result.",
      reference && ` The built-in ${reference.op} takes ${duration(reference.ms)}.`,
    ),
    plot(timed, reference),
    table(["Block", numeric("Time"), numeric("Occupancy"), minor(numeric("Registers")), "Result"], rows),
    measurements.map(
      ({block, problem}) => problem && h("small", {class: "wrap"}, `${shape(block)}: ${problem.detail}`),
    ),
  ];
}

/**
 * Blocks of one size but several shapes would share a point of a line, so they get bars.
 *
 * @type {(timed: {block: number[], ms: number}[], reference: Sweep["reference"]) => Child}
 */
function plot(timed, reference) {
  const hint = {x: "threads", y: "ms", xLabel: "threads a block", yLabel: "Milliseconds", logX: true, logY: false};
  const rows = timed.map(({block, ms}) => ({threads: product(block), block: shape(block), ms, kernel: "yours"}));
  if (rows.length < 2 || new Set(rows.map(({threads}) => threads)).size < rows.length) {
    return hintedPlot({...hint, kind: "bar", x: "block"}, rows);
  }
  const level = reference ? rows.map((row) => ({...row, ms: reference.ms, kernel: reference.op})) : [];
  return hintedPlot({...hint, kind: "line", series: "kernel"}, [...rows, ...level]);
}
