// Compares the kernel with a built-in op, for its result and its time.

import {h} from "../../core/dom.js";
import {counted, duration, number, product} from "../../core/format.js";
import {hintedPlot} from "../../figures/plots.js";
import {form, submitButton} from "../../widgets/controls.js";
import {badge, card, muted, row} from "../../widgets/layout.js";
import {changed} from "./job.js";
import {launchAndCompare, outputNames, referenceControls, TIMED_CALLS, timeReference} from "./reference.js";

/** @import {Draft} from "./draft.js" */
/** @import {Verdict} from "./reference.js" */

/** @typedef {{kernel: KernelRun, verdict: Verdict, reference: {op: string, ms: number}}} Comparison */

/** @type {PlotHint} */
const PLOT = {kind: "bar", x: "name", y: "ms", xLabel: "kernel", yLabel: "Milliseconds", logX: false, logY: false};

/** @type {(draft: Draft, ops: Op[]) => Promise<void>} */
const compare = (draft, ops) =>
  draft.comparison.start(async (given, signal) => {
    // The sanitizer would slow the kernel, and not the op.
    const form = changed(given, {architecture: "", check: ""});
    const parameters = await draft.prepare(form, signal);
    const launched = await launchAndCompare(form, parameters, ops, signal);
    return {...launched, reference: await timeReference(form, parameters, ops, signal)};
  });

/** @type {(draft: Draft, ops: Op[]) => VNode} */
export function comparisonCard(draft, ops) {
  const {parameters = [], comparison} = draft;
  const editor = outputNames(draft.form, parameters).length
    ? form(
        () => compare(draft, ops),
        referenceControls(draft.form, parameters, ops, draft.problem),
        row(submitButton("Compare", draft.isBusy)),
      )
    : muted("This needs a kernel with an output.");
  const outcome = h(
    "div",
    {class: "stack comparison", "aria-live": "polite"},
    comparison.outcome("Comparing…", report),
  );
  return card("Compare with a built-in op", editor, outcome);
}

/** @param {Comparison} comparison */
function report({kernel: {entry = "", ms = 0, minMs}, verdict, reference}) {
  const {output, shape, tolerance, wrong, largest, first} = verdict;
  const place = shape.map((extent, axis) => Math.floor(first.at / product(shape.slice(axis + 1))) % extent);
  const finding = wrong
    ? `${output} differs from the result of ${reference.op} in ${number(wrong)} of ${counted(product(shape), "element")}. ` +
      `The first is ${output}[${place.join(", ")}], which is ${first.got} and should be ${first.expected}.`
    : `${output} matches the result of ${reference.op}, in ${counted(product(shape), "element")}.`;
  const rule = tolerance ? `the relative tolerance is ${tolerance}` : "none is allowed";
  const speed =
    ms > reference.ms ? `${number(ms / reference.ms)} times as long` : `${number(reference.ms / ms)} times as fast`;
  const ratio = ms > 0 && reference.ms > 0 && `: ${speed}`;
  return [
    row(verdictBadge(verdict)),
    h("p", {class: "finding wrap"}, finding, ` The largest difference is ${number(Number(largest))}, and ${rule}.`),
    h("p", {class: "wrap"}, `${entry} takes ${duration(ms)} against ${duration(reference.ms)}`, ratio, "."),
    hintedPlot(PLOT, [
      {name: "yours", ms},
      {name: reference.op, ms: reference.ms},
    ]),
    h(
      "small",
      {},
      `Both are times on the device. The op's is the median of ${TIMED_CALLS} calls, and yours `,
      minMs === undefined ? "is of one launch: set repeats for a steadier figure." : "is the median of its repeats.",
    ),
  ];
}

/** @type {(verdict: Verdict) => VNode} */
export const verdictBadge = ({wrong}) => (wrong ? badge("differs", "failed") : badge("matches", "succeeded"));
