// The form that runs a program.

import {controlsFor, membersOf, numberLikeNames, storeField, typed} from "../../calls/fields.js";
import {objectOf, readJson, readOperand, readText, textOf} from "../../calls/literals.js";
import {Runner} from "../../calls/runner.js";
import {h} from "../../core/dom.js";
import {product} from "../../core/format.js";
import {entryOf, remembered} from "../../core/session.js";
import {patternText} from "./source.js";

/** @import {Texts} from "../../calls/fields.js" */

const EXAMPLE_EXTENT = 2;
const MAX_EXAMPLE_ELEMENTS = 256;

/** @type {() => {texts: Texts, stores: Texts, runner: Runner}} */
const newDraft = () => ({texts: {}, stores: {}, runner: new Runner()});

/**
 * Each program keeps its form and its result while another is open, and from version to version.
 *
 * @type {() => Map<string, ReturnType<typeof newDraft>>}
 */
const drafts = remembered(() => new Map());

export const callTasks = () => [...drafts().values()].map(({runner}) => runner.task);

/**
 * @param {Program} program
 * @param {string} path names the version, so that what runs is what is shown
 * @param {ProgramSource} [source] says what the program stores by itself, so it can't be run until this has come
 */
export function callForm({name, parameters, outputs}, path, source) {
  const {texts, stores, runner} = entryOf(drafts(), name, newDraft);
  const fields = Object.entries(parameters).map(([name, pattern]) => {
    if (pattern.dtype === "string") {
      return {name, required: true, read: readTexts, help: 'A text, or several, as in ["one", "two"].'};
    }
    if (!Object.hasOwn(texts, name) && !pattern.optional) texts[name] = exampleOf(pattern);
    const advice = exampleOf(pattern) ? "" : " That is too much to type: upload it under Tensors, and give its name.";
    return {name, required: !pattern.optional, read: readOperand, help: `${patternText(pattern)}.${advice}`};
  });
  const values = Object.keys(outputs);
  const call = {
    path,
    // Under inputs, a parameter may have an option's name.
    members: /** @type {Member[]} */ (fields.length ? [["inputs", objectOf(membersOf(fields, texts))]] : []),
    stores: values
      .map((value) => ({value: values.length > 1 ? value : undefined, name: typed(stores, value)}))
      .filter(({name}) => name),
    ownStores: Object.values(source?.store ?? {}).map((clause) => (typeof clause === "string" ? clause : clause.name)),
    numberLikeNames: numberLikeNames(fields, texts),
  };
  const storing = values.map((value) => storeField(value, values.length > 1 ? `store ${value}` : "store"));
  const editor = runner.form(
    call,
    h("h3", {}, "Run it"),
    controlsFor(fields, texts, {problem: runner.problemWith(call)}),
    runner.buttons(!source),
    h("div", {class: "fields ruled"}, runner.optionControls(call), controlsFor(storing, stores)),
  );
  return [h("div", {class: "editor"}, editor), runner.outcome(call)];
}

/** @type {(text: string) => import("../../calls/literals.js").Literal} */
const readTexts = (text) => (/^\[\s*"/.test(text) ? readJson(text) : readText(text));

/**
 * Ones in the parameter's shape, or nothing where those would be too many to read.
 *
 * @type {(pattern: TensorPattern) => string}
 */
function exampleOf({dtype, shape}) {
  const extents = shape.map((extent) => (typeof extent === "number" ? extent : EXAMPLE_EXTENT));
  if (product(extents) > MAX_EXAMPLE_ELEMENTS) return "";
  /** @type {unknown} */
  const one = dtype === "bool" ? true : 1;
  return textOf(extents.reduceRight((inner, extent) => Array(extent).fill(inner), one));
}
