// Turns the form into jobs, and sends them.

import {requireMembers, typed} from "../../calls/fields.js";
import {LAUNCH} from "../../calls/launch.js";
import {objectOf, readIntegers, readJson, readText, textOf} from "../../calls/literals.js";
import {refuseAmbiguity} from "../../calls/runner.js";
import {json} from "../../core/api.js";
import {argumentOf, isOutput, numberLikeArguments} from "./arguments.js";

/** @import {Field} from "../../calls/fields.js" */
/** @import {Form, Parameter} from "./draft.js" */

/**
 * @typedef {object} JobParts
 * @property {Member[]} inputs
 * @property {string[]} steps
 * @property {string[]} outputs
 */

export const JOBS = "v1/jobs";
/** The id of the launch's step. */
export const STEP = "my-kernel";
const DEFAULT_BLOCK = "256";

/** @type {Record<"code" | "geometry" | "run", Field[]>} */
export const FIELDS = {
  code: [
    {name: "entry", read: readText, help: "If there are several kernels, or a template. {x} is the block's width."},
    {name: "defines", read: readJson, help: 'Macros, as {"TILE": 16}. {x} works here too.'},
  ],
  geometry: [
    {name: "threads", read: readIntegers, help: "In all, along x, y and z. The grid covers them."},
    {name: "grid", read: readIntegers, help: "Blocks, in place of threads."},
    {name: "block", read: readIntegers, help: `Threads a block; ${DEFAULT_BLOCK} by default.`},
    {name: "cluster", read: readIntegers, help: "Blocks a cluster."},
    {name: "sharedBytes", read: readIntegers, help: "Dynamic shared memory."},
  ],
  run: [
    {name: "repeats", read: readIntegers, help: "Times this many launches, unless check is set."},
    {name: "check", read: readText, choices: ["memcheck", "racecheck"], help: "Runs it in the sanitizer."},
  ],
};

/** @type {Field} */
export const ARCHITECTURE = {name: "architecture", read: readText, help: "For Compile alone, as sm_90."};

/**
 * The launch's texts, with the block's extents in place of {x}, {y} and {z}. A checked launch is not repeated.
 *
 * @type {(form: Form) => import("../../calls/fields.js").Texts}
 */
export function launchTexts({launch}) {
  const extents = (typed(launch, "block") || DEFAULT_BLOCK).match(/\d+(?:,0\d\d)?/g) ?? [];
  const filled = (/** @type {string} */ name) =>
    typed(launch, name).replace(/\{([xyz])\}/g, (_, axis) => extents["xyz".indexOf(axis)]?.replace(",", "") ?? "1");
  const repeats = typed(launch, "check") ? "" : launch.repeats;
  return {...launch, repeats, entry: filled("entry"), defines: filled("defines"), sharedBytes: filled("sharedBytes")};
}

/** @type {(form: Form, fields: Field[], ...more: Member[]) => string} */
const launchStep = (form, fields, ...more) =>
  objectOf([
    ["id", JSON.stringify(STEP)],
    ["op", JSON.stringify(LAUNCH)],
    ["source", JSON.stringify(form.source)],
    ...requireMembers([...FIELDS.code, ...fields, ARCHITECTURE], launchTexts(form), STEP),
    ...more,
  ]);

/**
 * The job that only compiles, as a dry run.
 *
 * @type {(form: Form) => JobParts}
 */
export const compileJob = (form) => ({inputs: [], steps: [launchStep(form, [])], outputs: []});

/** @type {(form: Form, parameters: Parameter[]) => import("./arguments.js").Argument[]} */
export const argumentsOf = (form, parameters) => parameters.map((parameter, at) => argumentOf(form, parameter, at));

/**
 * The job that makes the arguments, and does nothing with them.
 *
 * @type {(form: Form, parameters: Parameter[]) => JobParts}
 */
export function argumentsJob(form, parameters) {
  const all = argumentsOf(form, parameters);
  return {inputs: all.flatMap(({inputs = []}) => inputs), steps: all.flatMap(({steps = []}) => steps), outputs: []};
}

/** @type {(form: Form, parameters: Parameter[]) => JobParts} */
export function launchJob(form, parameters) {
  const {inputs, steps} = argumentsJob(form, parameters);
  const list = argumentsOf(form, parameters).map(({json}) => json);
  return {
    inputs,
    steps: [...steps, launchStep(form, [...FIELDS.geometry, ...FIELDS.run], ["arguments", `[${list.join(", ")}]`])],
    outputs: parameters.filter((parameter) => isOutput(form, parameter)).map(({name}) => `${STEP}.${name}`),
  };
}

/**
 * The job with further steps, and other outputs.
 *
 * @type {(job: JobParts, steps: (object | string)[], outputs: string[]) => JobParts}
 */
export const extended = (job, steps, outputs) => ({...job, steps: [...job.steps, ...steps.map(textOf)], outputs});

/** @type {(form: Form, changes: import("../../calls/fields.js").Texts) => Form} */
export const changed = (form, changes) => ({...form, launch: {...form.launch, ...changes}});

/** @type {(form: Form, job: JobParts, ...options: Member[]) => string} */
export function bodyOf(form, {inputs, steps, outputs}, ...options) {
  const device = typed(form.launch, "device");
  /** @type {Member[]} */
  const members = [
    ["inputs", inputs.length ? objectOf(inputs) : ""],
    ["steps", `[\n    ${steps.join(",\n    ")}]`],
    ["outputs", JSON.stringify(outputs)],
    ["device", device && JSON.stringify(device)],
  ];
  return objectOf([...members.filter(([, json]) => json), ...options]);
}

/** @type {(form: Form, job: JobParts, signal: AbortSignal) => Promise<Job>} */
export const run = (form, job, signal) => json(JOBS, {method: "POST", body: bodyOf(form, job), signal});

/**
 * A dry run. It names a binary format, since the outputs that it describes may be too large for JSON.
 *
 * @type {typeof run}
 */
export const plan = (form, job, signal) =>
  json(JOBS, {method: "POST", body: bodyOf(form, job, ["dryRun", "true"], ["format", '"safetensors"']), signal});

/** @type {(form: Form, parameters: Parameter[], signal: AbortSignal) => Promise<void>} */
export const requireClearNames = (form, parameters, signal) =>
  refuseAmbiguity({numberLikeNames: numberLikeArguments(form, parameters)}, signal);

/** @type {(job: Job) => KernelRun} */
export const launchIn = (job) => /** @type {KernelRun} */ (job.kernels?.find(({name}) => name === LAUNCH));
