// The fields of a call: their controls, and the members of JSON that their texts give.

import {Refusal} from "../core/api.js";
import {h, uniqueId} from "../core/dom.js";
import {shape} from "../core/format.js";
import {isName, tensorsFrom} from "../core/names.js";
import {button, field, input, select} from "../widgets/controls.js";
import {
  isScalar,
  readIntegers,
  readJson,
  readName,
  readNumbers,
  readOperand,
  readOperands,
  readText,
  textOf,
} from "./literals.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {(text: string) => import("./literals.js").Literal} read
 * @property {string} [label] by default, the name
 * @property {boolean} [required]
 * @property {string} [help]
 * @property {string[]} [choices]
 */

/** @typedef {Record<string, string | undefined>} Texts what is typed in each field */

/**
 * @typedef {object} Scope
 * @property {string[]} [earlier] the outputs of the steps before this one
 * @property {ProblemDocument} [problem] what the service said of these fields
 */

/** @type {(op: Op) => Field[]} */
export const operandsOf = (op) =>
  op.operands.map(({name, required, list}) =>
    list ? {name, required, read: readOperands, help: "A list of operands."} : {name, required, read: readOperand},
  );

/** @type {(op: Op) => Field[]} */
export const optionsOf = (op) =>
  op.options.map(({name, required, description, schema}) => ({name, required, help: description, ...kindOf(schema)}));

/** @type {(schema: Schema) => Pick<Field, "read" | "choices">} */
function kindOf(schema) {
  if (schema.type === "boolean") return {read: readJson, choices: ["true", "false"]};
  if (schema.type === "string") return {read: readText, choices: schema.enum};
  const {type} = schema.oneOf?.[0] ?? schema.items ?? schema;
  const read = type === "integer" ? readIntegers : type === "number" ? readNumbers : readJson;
  return {read: schema.type === "array" ? (text) => asList(read(text)) : read};
}

/** @type {(literal: import("./literals.js").Literal) => import("./literals.js").Literal} */
const asList = (literal) => (literal.json && !literal.json.startsWith("[") ? {json: `[${literal.json}]`} : literal);

/**
 * The fields that choose how an op runs.
 *
 * @type {(op: Op) => Field[]}
 */
export const tuningOf = (op) =>
  [
    {name: "kernel", read: readText, choices: op.kernels},
    {name: "block", read: readIntegers, help: "Threads a block."},
  ].filter(({name}) => !op.options.some((option) => option.name === name));

/** @type {(op: Op) => Field[]} */
export const fieldsOf = (op) => [...operandsOf(op), ...optionsOf(op), ...tuningOf(op)];

/** @type {(name: string, label?: string) => Field} */
export const storeField = (name, label) => ({name, label, read: readName, help: "Keeps it as a stored tensor."});

/** @type {(op: Op) => Texts} */
export const exampleOf = (op) =>
  Object.fromEntries(Object.entries(op.example).map(([name, value]) => [name, textOf(value)]));

/** @type {(texts: Texts, name: string) => string} */
export const typed = (texts, name) => (Object.hasOwn(texts, name) && texts[name]?.trim()) || "";

/**
 * A faulty field gives its text as it is. That is for show, since its form can't be sent.
 *
 * @type {(fields: Field[], texts: Texts) => Member[]}
 */
export const membersOf = (fields, texts) =>
  fields
    .filter(({name}) => typed(texts, name))
    .map(({name, read}) => [name, read(typed(texts, name)).json ?? typed(texts, name)]);

/**
 * The members, for work that no form has checked. It throws for a field that is faulty, or is required and empty.
 *
 * @type {(fields: Field[], texts: Texts, step?: string) => Member[]}
 */
export function requireMembers(fields, texts, step) {
  for (const {name, label = name, read, required} of fields) {
    const text = typed(texts, name);
    const fault = text && read(text).fault;
    const detail = fault ? `The ${label} can't be read. ${fault}` : !text && required && `Fill in the ${label}.`;
    if (detail) throw new Refusal({title: "Nothing was run", detail, step, field: name});
  }
  return membersOf(fields, texts);
}

/** @type {(fields: Field[], texts: Texts) => boolean} */
export const hasFault = (fields, texts) =>
  fields.some(({name, read}) => typed(texts, name) && read(typed(texts, name)).fault);

/**
 * The operands that are typed as a number, and could be the name of a stored tensor too.
 *
 * @type {(fields: Field[], texts: Texts, step?: string) => {step?: string, field: string, text: string}[]}
 */
export const numberLikeNames = (fields, texts, step) =>
  fields
    .filter(({name, read}) => read === readOperand || (read === readOperands && !typed(texts, name).startsWith("[")))
    .flatMap(({name, read}) =>
      (read === readOperand ? [typed(texts, name)] : typed(texts, name).split(",")).map((text) => ({
        step,
        field: name,
        text: text.trim(),
      })),
    )
    .filter(({text}) => isScalar(text) && isName(text));

/** @type {(fields: Field[], texts: Texts, scope?: Scope) => Child} */
export const controlsFor = (fields, texts, scope = {}) => fields.map((spec) => controlFor(spec, texts, scope));

/** @type {(spec: Field, texts: Texts, scope: Scope) => VNode} */
function controlFor({name, label = name, read, required, help, choices}, texts, {earlier = [], problem}) {
  const text = typed(texts, name);
  const notes = {help, fault: text ? read(text).fault : undefined};
  const refusal = problem?.field === name ? problem.detail : undefined;
  if (choices) return field(label, select(texts, name, ["", ...choices]), {...notes, refusal});
  if (read !== readOperand) return field(label, input(texts, name, {required}), {...notes, refusal});

  const {names, meaning, choice} = lookUp(texts, name, earlier);
  const list = uniqueId();
  const control = input(texts, name, {required, list, placeholder: required ? null : "optional"});
  return h(
    "div",
    {class: "stack tight"},
    field(label, control, {...notes, help: [help, meaning].filter(Boolean).join(" ") || undefined, refusal}),
    choice,
    h("datalist", {id: list}, ...names.map((value) => h("option", {value}))),
  );
}

/**
 * Says what an operand's text names, and which names it could be the start of.
 *
 * @type {(texts: Texts, name: string, earlier: string[]) => {names: string[], meaning?: string, choice?: Child}}
 */
function lookUp(texts, name, earlier) {
  const text = typed(texts, name);
  if (text && !isName(text)) return {names: []};
  if (earlier.includes(text)) return {names: earlier, meaning: "The output of an earlier step."};
  const {data, isCurrent} = tensorsFrom(text);
  const stored = data?.tensors ?? [];
  const names = [...earlier, ...stored.map((tensor) => (isScalar(tensor.name) ? `"${tensor.name}"` : tensor.name))];
  if (!text || !isCurrent) return {names};
  if (stored[0]?.name !== text) return {names, meaning: isScalar(text) ? undefined : "Nothing has this name."};
  if (!isScalar(text)) return {names, meaning: `A stored tensor: ${stored[0].dtype}, ${shape(stored[0].shape)}.`};
  // No name starts with a plus, or holds a bracket.
  const asValue = /^\d/.test(text) ? `+${text}` : `{"dtype": "bool", "data": ${text}}`;
  const choice = h(
    "div",
    {class: "row"},
    button(`Use the tensor ${text}`, () => (texts[name] = `"${text}"`)),
    button(`Use the number ${text}`, () => (texts[name] = asValue)),
  );
  return {names, meaning: `${text} is a number, and also the name of a stored tensor.`, choice};
}
