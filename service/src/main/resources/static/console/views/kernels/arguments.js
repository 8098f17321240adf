// A kernel's arguments: a group of fields for each parameter, and the part of a job that they give.

import {controlsFor, numberLikeNames, requireMembers, typed} from "../../calls/fields.js";
import {isScalar, objectOf, readIntegers, readOperand, readText} from "../../calls/literals.js";
import {h} from "../../core/dom.js";
import {entryOf} from "../../core/session.js";
import {checkbox, field, select} from "../../widgets/controls.js";

/** @import {Field, Texts} from "../../calls/fields.js" */
/** @import {Form, Parameter} from "./draft.js" */

/**
 * @typedef {object} Argument
 * @property {string} name
 * @property {string} json its entry in the launch's `arguments`
 * @property {string} [operand] what it is before the launch, as another step would name it
 * @property {string[]} [steps] generate that
 * @property {Member[]} [inputs] hold that
 */

const GIVEN = "typed or stored";
const CONTENTS = ["random", "zeros", "ones", GIVEN];
const DTYPES = "float32 float64 float16 bfloat16 int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool".split(" ");

/** @type {Field} */
const SHAPE = {name: "shape", read: readIntegers};
/** @type {Field} */
const TENSOR = {name: "tensor", read: readOperand};
/** @type {Field} */
const DTYPE = {name: "dtype", read: readText, choices: DTYPES};
/** @type {Field} */
const NUMBER = {name: "number", read: (text) => (isScalar(text) ? {json: text} : {fault: "Write a number, as 1024."})};

/**
 * A pointer to const starts as an input, and any other as an output. What was typed is kept by name, so it stays with
 * its parameter when the source changes.
 *
 * @type {(form: Form, parameter: Parameter) => Texts}
 */
export function textsOf(form, parameter) {
  const texts = entryOf(form.arguments, parameter.name, () => /** @type {Texts} */ ({}));
  if (parameter.pointer) {
    texts.contents ??= parameter.const ? "random" : "zeros";
    texts.output ??= parameter.const ? "" : "true";
    texts.shape ??= "1024";
  }
  return texts;
}

/** @type {(form: Form, parameter: Parameter) => boolean} */
export const isOutput = (form, parameter) => parameter.pointer && !parameter.const && !!textsOf(form, parameter).output;

/** @type {(form: Form, parameter: Parameter) => boolean} */
export const isInput = (form, parameter) =>
  parameter.pointer && !(isOutput(form, parameter) && textsOf(form, parameter).contents === "zeros");

/** No C++ name holds a hyphen, and few stored tensors' names start so. */
const idOf = (/** @type {Parameter} */ {name}) => `arg-${name}`;

/** @type {(parameter: Parameter, texts: Texts) => Field[]} */
const fieldsOf = ({pointer, dtype}, {contents}) =>
  pointer ? [contents === GIVEN ? TENSOR : SHAPE, ...(dtype ? [] : [DTYPE])] : [NUMBER];

/** @type {(form: Form, parameter: Parameter, problem?: ProblemDocument) => VNode} */
export function argumentControls(form, parameter, problem) {
  const texts = textsOf(form, parameter);
  const {name, type, pointer} = parameter;
  const scope = {problem: problem?.step === idOf(parameter) ? problem : undefined};
  return h(
    "fieldset",
    {key: name, class: pointer ? "argument pointer" : "argument", "aria-label": `Argument ${name}`},
    h(
      "div",
      {class: "row apart"},
      h("code", {class: "wrap"}, h("span", {class: "muted"}, type), " ", h("strong", {}, name)),
      pointer &&
        !parameter.const &&
        checkbox("output", isOutput(form, parameter), (checked) => (texts.output = checked ? "true" : "")),
    ),
    h(
      "div",
      {class: "fields pairs"},
      pointer && field("starts as", select(texts, "contents", CONTENTS)),
      controlsFor(fieldsOf(parameter, texts), texts, scope),
    ),
  );
}

/** @type {(form: Form, parameters: Parameter[]) => ReturnType<typeof numberLikeNames>} */
export const numberLikeArguments = (form, parameters) =>
  parameters.flatMap((it) => numberLikeNames(fieldsOf(it, textsOf(form, it)), textsOf(form, it), idOf(it)));

/**
 * Throws if a field is empty or faulty. Random values have a fixed seed, so that every job gets the same ones.
 *
 * @type {(form: Form, parameter: Parameter, seed: number) => Argument}
 */
export function argumentOf(form, parameter, seed) {
  const {name} = parameter;
  const id = idOf(parameter);
  const texts = textsOf(form, parameter);
  const fields = fieldsOf(parameter, texts).map((spec) => ({
    ...spec,
    label: `${spec.name} of ${name}`,
    required: true,
  }));
  const [[, given]] = requireMembers(fields, texts, id);
  if (!parameter.pointer) return {name, json: given, operand: given};

  const dtype = parameter.dtype ?? typed(texts, "dtype");
  const output = (/** @type {Member} */ start) => objectOf([["output", JSON.stringify(name)], start]);
  if (!isInput(form, parameter) && parameter.dtype) return {name, json: output(["shape", given])};

  const isStored = texts.contents === GIVEN && given.startsWith('"');
  const operand = isStored ? given : JSON.stringify(id);
  const argument = {name, operand, json: isOutput(form, parameter) ? output(["from", operand]) : operand};
  if (isStored) return argument;
  if (texts.contents !== GIVEN) {
    const members = [["id", operand], ...generator(texts.contents, dtype, seed), ["shape", given]];
    return {...argument, steps: [objectOf(/** @type {Member[]} */ (members))]};
  }
  return {...argument, inputs: [[id, given.startsWith("{") ? given : `{"dtype": "${dtype}", "data": ${given}}`]]};
}

/** @type {(contents: string | undefined, dtype: string, seed: number) => Member[]} */
function generator(contents, dtype, seed) {
  let step;
  if (contents !== "random") step = {op: "full", value: contents === "ones" ? 1 : 0};
  else if (dtype.includes("float")) step = {op: "random_uniform", seed};
  else step = {op: "random_integers", seed, high: dtype === "bool" ? 2 : 10};
  return Object.entries({...step, dtype}).map(([name, value]) => [name, JSON.stringify(value)]);
}
