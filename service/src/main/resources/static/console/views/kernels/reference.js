// The built-in op that a kernel is held to: its fields, its time, and the steps that compare the two results.
// The comparing is done on the device, so no output is fetched.

import {controlsFor, optionsOf, requireMembers, typed} from "../../calls/fields.js";
import {opSelect} from "../../calls/finder.js";
import {isScalar, objectOf, readOperand} from "../../calls/literals.js";
import {Refusal} from "../../core/api.js";
import {h} from "../../core/dom.js";
import {product, shape} from "../../core/format.js";
import {field, select} from "../../widgets/controls.js";
import {isInput, isOutput} from "./arguments.js";
import {argumentsJob, argumentsOf, extended, launchIn, launchJob, plan, run, STEP} from "./job.js";

/** @import {Field} from "../../calls/fields.js" */
/** @import {Form, Parameter} from "./draft.js" */

/**
 * @typedef {object} Verdict
 * @property {string} output
 * @property {number[]} shape
 * @property {number} tolerance
 * @property {number} wrong how many elements differ
 * @property {Value} largest difference
 * @property {{at: number, got: Value, expected: Value}} first that differs, if any does
 */

const ID = "built-in";
export const TIMED_CALLS = 5;

/**
 * These leave room for a long sum that is added in another order. Integers must be equal.
 *
 * @type {Record<string, number>}
 */
const TOLERANCES = {float64: 1e-10, float32: 1e-4, float16: 1e-2, bfloat16: 5e-2};

/** @type {Field} */
const TOLERANCE = {
  name: "tolerance",
  help: "Relative. By default it suits the type.",
  read: (text) =>
    isScalar(text) && Number(text) >= 0 && Number(text) < 1 ? {json: text} : {fault: "Write a fraction, as 1e-4."},
};

/** @type {(ops: Op[]) => Op[]} */
const comparable = (ops) =>
  ops.filter(({outputs, operands}) => outputs.length === 1 && operands.length && !operands.some(({list}) => list));

/** @type {(form: Form, ops: Op[]) => Op} */
const opOf = (form, ops) => ops.find(({name}) => name === form.reference.op) ?? ops[0];

/** @type {(form: Form, parameters: Parameter[]) => string[]} */
export const outputNames = (form, parameters) => parameters.filter((it) => isOutput(form, it)).map(({name}) => name);

/**
 * The op's required operands are the kernel's inputs in order, unless the user names others.
 *
 * @type {(form: Form, parameters: Parameter[], op: Op) => (Field & {fallback?: string})[]}
 */
function operandFields(form, parameters, op) {
  const inputs = parameters.filter((it) => isInput(form, it)).map(({name}) => name);
  return op.operands.map(({name, required}, at) => {
    const fallback = required ? inputs[at] : undefined;
    const help = `An argument's name, or a value.${fallback ? ` By default, ${fallback}.` : ""}`;
    return {name, fallback, help, read: (text) => readOperand(text)};
  });
}

/** @type {(form: Form, parameters: Parameter[], ops: Op[], problem?: ProblemDocument) => VNode} */
export function referenceControls(form, parameters, ops, problem) {
  const {reference} = form;
  const op = opOf(form, ops);
  const outputs = outputNames(form, parameters);
  const scope = {problem: problem?.step === ID ? problem : undefined};
  const list = opSelect(comparable(ops), op.name, (name) => Object.assign(reference, {op: name, texts: {}}));
  const options = optionsOf(op).map((option) => ({...option, required: false}));
  const fields = [...operandFields(form, parameters, op), ...options];
  const required = new Set([...op.operands, ...op.options].filter((it) => it.required).map(({name}) => name));
  const controls = (/** @type {boolean} */ areRequired) =>
    controlsFor(
      fields.filter(({name}) => required.has(name) === areRequired),
      reference.texts,
      scope,
    );
  return h(
    "div",
    {class: "stack tight"},
    h(
      "div",
      {class: "fields pairs"},
      field("Op", list, {help: op.summary}),
      outputs.length > 1 &&
        field("compared with", select(reference.settings, "output", ["", ...outputs.slice(1)], outputs[0])),
      controls(true),
    ),
    h(
      "details",
      {},
      h("summary", {}, "More fields"),
      h("div", {class: "fields pairs"}, controls(false), controlsFor([TOLERANCE], reference.settings)),
    ),
  );
}

/** @type {(form: Form, parameters: Parameter[], op: Op) => string} */
function stepOf(form, parameters, op) {
  const operands = operandFields(form, parameters, op);
  const texts = {...form.reference.texts};
  operands.forEach(({name, fallback}) => (texts[name] = typed(texts, name) || fallback));
  const named = new Map(argumentsOf(form, parameters).map(({name, operand}) => [JSON.stringify(name), operand]));
  /** @type {Member[]} */
  const given = requireMembers(operands, texts, ID).map(([name, json]) => [name, named.get(json) ?? json]);
  const options = requireMembers(optionsOf(op), texts, ID);
  return objectOf([["id", `"${ID}"`], ["op", JSON.stringify(op.name)], ...given, ...options]);
}

/**
 * Launches the kernel, and compares an output with the op's result.
 *
 * @type {(form: Form, parameters: Parameter[], ops: Op[], signal: AbortSignal) => Promise<{kernel: KernelRun, verdict: Verdict}>}
 */
export async function launchAndCompare(form, parameters, ops, signal) {
  const op = opOf(form, ops);
  const names = outputNames(form, parameters);
  const output = names.find((name) => name === form.reference.settings.output) ?? names[0];
  if (!output) throw new Refusal({title: "Nothing to compare", detail: "Tick “output” on one of the arguments."});
  const own = `${STEP}.${output}`;
  const both = extended(launchJob(form, parameters), [stepOf(form, parameters, op)], [own, ID]);

  const {[own]: got, [ID]: expected} = (await plan(form, both, signal)).outputs ?? {};
  if (product(got.shape) !== product(expected.shape)) {
    const detail = `${output} is ${shape(got.shape)}, but ${op.name} gives ${shape(expected.shape)}. Change one of them.`;
    throw new Refusal({title: "The sizes differ", detail});
  }
  const [setting] = requireMembers([TOLERANCE], form.reference.settings);
  const tolerance = setting ? Number(setting[1]) : (TOLERANCES[got.dtype] ?? 0);
  const figures = ["cmp-count", "cmp-largest", "cmp-first", "cmp-first-got", "cmp-first-expected"];
  const job = await run(form, extended(both, comparingSteps(own, tolerance), figures), signal);
  const [wrong, largest, at, value, wanted] = figures.map((id) => /** @type {Value} */ (job.outputs?.[id].data));
  const first = {at: Number(at), got: value, expected: wanted};
  return {kernel: launchIn(job), verdict: {output, shape: got.shape, tolerance, wrong: Number(wrong), largest, first}};
}

/**
 * An element is right if it equals the op's, if both are NaN, or if it is off by no more than the tolerance times the
 * sum of its own expected size and the mean one. Any other NaN or infinity is wrong.
 *
 * @type {(own: string, tolerance: number) => object[]}
 */
function comparingSteps(own, tolerance) {
  /** @type {object[]} */
  const steps = [];
  /** @type {(op: string, fields: object, name?: string | number) => string} */
  function step(op, fields, name = steps.length) {
    steps.push({id: `cmp-${name}`, op, ...fields});
    return `cmp-${name}`;
  }
  const [got, expected] = [own, ID].map((x) => step("reshape", {x, shape: [-1]}));
  const [a, b] = [got, expected].map((x) => step("astype", {x, dtype: "float64"}));
  const bothNan = step("logical_and", {a: step("isnan", {x: a}), b: step("isnan", {x: b})});
  let right = step("logical_or", {a: step("equal", {a: got, b: expected}), b: bothNan});
  const error = step("where", {condition: right, a: 0, b: step("abs", {x: step("subtract", {a, b})})});
  if (tolerance > 0) {
    const size = step("where", {condition: step("isfinite", {x: b}), a: step("abs", {x: b}), b: 0});
    const bound = step("scale", {x: step("add", {a: size, b: step("mean", {x: size})}), alpha: tolerance});
    right = step("less_equal", {a: error, b: bound});
  }
  const wrong = step("logical_not", {x: right});
  step("sum", {x: wrong}, "count");
  step("max", {x: error}, "largest");
  const indices = step("argmax", {x: wrong}, "first");
  step("take", {x: got, indices}, "first-got");
  step("take", {x: expected, indices}, "first-expected");
  return steps;
}

/**
 * The op's median time on the device, in jobs of its own.
 *
 * @type {(form: Form, parameters: Parameter[], ops: Op[], signal: AbortSignal) => Promise<{op: string, ms: number}>}
 */
export async function timeReference(form, parameters, ops, signal) {
  const op = opOf(form, ops);
  const made = argumentsJob(form, parameters);
  const generated = argumentsOf(form, parameters).flatMap(({steps, operand}) =>
    steps ? JSON.parse(`${operand}`) : [],
  );
  // Taking an element puts a tensor in memory, so the op neither fuses with its inputs' generators nor is left out.
  const firstOf = (/** @type {string} */ x) => [
    {id: `${x}-flat`, op: "reshape", x, shape: [-1]},
    {id: `${x}-first`, op: "slice", x: `${x}-flat`, stop: 1},
  ];
  const steps = [...generated.flatMap(firstOf), stepOf(form, parameters, op), ...firstOf(ID)];
  const job = extended(made, steps, [`${ID}-first`]);
  const times = [];
  while (times.length < TIMED_CALLS) {
    const {kernels = []} = await run(form, job, signal);
    times.push(kernels.filter(({steps}) => steps.includes(ID)).reduce((sum, {ms = 0}) => sum + ms, 0));
  }
  return {op: op.name, ms: times.sort((a, b) => a - b)[TIMED_CALLS >> 1]};
}
