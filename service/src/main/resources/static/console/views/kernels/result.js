// Compiles or runs the kernel, and shows its report and outputs.

import {launchReport} from "../../calls/launch.js";
import {outputFigure} from "../../calls/result.js";
import {Refusal} from "../../core/api.js";
import {h} from "../../core/dom.js";
import {product, shape} from "../../core/format.js";
import {curlCommand} from "../../widgets/curl.js";
import {badge, card, empty, muted, notice, row} from "../../widgets/layout.js";
import {bodyOf, changed, extended, JOBS, launchIn, launchJob, plan, run, STEP} from "./job.js";

/** @import {Draft} from "./draft.js" */

/**
 * @typedef {object} Outcome
 * @property {Job} job
 * @property {KernelRun} kernel
 * @property {[string, Tensor][]} outputs by their titles
 * @property {string} [body] makes the same call, with whole outputs
 * @property {string} [remark]
 */

/** An output with more elements than this is cut on the device, and only its corner is fetched. */
const MAX_WHOLE = 65_536;
const CORNER = {side: 128, length: 4096};

/**
 * Compiles the source, and checks the arguments too once they are filled in.
 *
 * @type {(draft: Draft, isAsked?: boolean) => Promise<void>}
 */
export const compile = (draft, isAsked) =>
  draft.result.start(async (given, signal) => {
    const form = changed(given, {check: "", repeats: ""});
    const {job: compiled, parameters} = await draft.compile(form, signal);
    let parts;
    try {
      parts = launchJob(form, parameters);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const remark = `It compiles, but its arguments were not checked. ${error.message}`;
      return {job: compiled, kernel: {...launchIn(compiled), grid: undefined, block: undefined}, outputs: [], remark};
    }
    const job = await plan(form, parts, signal);
    const outputs = Object.entries(job.outputs ?? {}).map(([id, tensor]) => titled(id, tensor));
    return {job, kernel: launchIn(job), outputs, body: bodyOf(form, parts, ["dryRun", "true"])};
  }, isAsked);

/** @param {Draft} draft */
export const launch = (draft) =>
  draft.result.start(async (given, signal) => {
    const form = changed(given, {architecture: ""});
    const parts = launchJob(form, await draft.prepare(form, signal));
    // Only a dry run gives the PTX, and the shapes that say what to cut.
    const planned = await plan(form, parts, signal);
    const corners = Object.entries(planned.outputs ?? {}).map(([id, tensor]) => cornerOf(id, tensor.shape));
    const steps = corners.flatMap((corner) => corner.steps);
    const shown = corners.map(({id}) => id);
    const job = await run(form, extended(parts, steps, shown), signal);
    return {
      job,
      kernel: {...launchIn(job), ptx: launchIn(planned).ptx},
      outputs: corners.map(({id, title}) => titled(title, /** @type {Tensor} */ (job.outputs?.[id]))),
      body: bodyOf(form, parts),
    };
  });

/** @type {(title: string, tensor: Tensor) => [string, Tensor]} */
const titled = (title, tensor) => [title.replace(`${STEP}.`, ""), tensor];

/** @type {(output: string, extents: number[]) => {id: string, title: string, steps: object[]}} */
function cornerOf(output, extents) {
  if (product(extents) <= MAX_WHOLE) return {id: output, title: output, steps: []};
  const rank = extents.length;
  const stops = extents.map((extent, axis) =>
    Math.min(extent, rank === 1 ? CORNER.length : axis >= rank - 2 ? CORNER.side : 1),
  );
  const idAfter = (/** @type {number} */ axis) => (axis < 0 ? output : `${output.replace(".", "-")}-${axis}`);
  return {
    id: idAfter(rank - 1),
    title: `${output}[${stops.map((stop) => `:${stop}`).join(", ")}], of ${shape(extents)}`,
    steps: stops.map((stop, axis) => ({id: idAfter(axis), op: "slice", x: idAfter(axis - 1), axis, stop})),
  };
}

/** @type {(draft: Draft, mayRun: boolean) => VNode} */
export function resultCard({result}, mayRun) {
  const none = empty("Nothing has run yet", `Press ${mayRun ? "Run" : "Compile"}, or Ctrl+Enter in the editor.`);
  const outcome = result.outcome(mayRun ? "Compiling and running…" : "Compiling…", report);
  return h("div", {class: "result", "aria-live": "polite"}, card("Result", outcome ?? none));
}

/** @param {Outcome} outcome */
const report = ({job, kernel, outputs, body, remark}) => [
  job.status === "planned"
    ? row(badge("compiled", "succeeded"), muted(`for ${kernel.architecture}. It has not run.`))
    : row(badge(job.status), muted(job.device)),
  remark && notice(remark),
  launchReport(kernel),
  outputs.map(([title, tensor]) => outputFigure(title, tensor)),
  body && h("details", {}, h("summary", {}, "The same call with curl"), curlCommand(JOBS, body)),
];
