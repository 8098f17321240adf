// Shows what a program takes and gives, and its steps.

import {textOf} from "../../calls/literals.js";
import {h, memoized} from "../../core/dom.js";
import {counted} from "../../core/format.js";
import {linkTo} from "../../core/route.js";
import {muted} from "../../widgets/layout.js";

const MAX_VALUE_LENGTH = 80;

/** @type {(pattern: TensorPattern) => string} */
export const patternText = ({dtype, shape}) => `${dtype} [${shape.map((extent) => extent ?? "?").join(", ")}]`;

/** @type {(program: Program) => VNode} */
export const signature = ({parameters, outputs}) =>
  h("div", {class: "fields"}, patterns("Takes", parameters), patterns("Gives", outputs));

/** @type {(title: string, byName: Record<string, TensorPattern>) => VNode} */
function patterns(title, byName) {
  const lines = Object.entries(byName).map(([name, pattern]) => h("li", {}, name, " ", muted(patternText(pattern))));
  return section(title, h("ul", {class: "listing"}, lines.length ? lines : h("li", {}, muted("nothing"))));
}

/** @type {(title: string, body: Child) => VNode} */
const section = (title, body) => h("div", {class: "stack tight"}, h("h3", {}, title), body);

/** A program's constants, its steps, and what it stores. */
export const sourceOf = memoized((/** @type {ProgramSource} */ {inputs = {}, steps, store = {}}) => {
  const assignments = (/** @type {string} */ title, /** @type {object} */ values, /** @type {string} */ sign) => {
    const lines = Object.entries(values).map(([name, value]) => h("li", {}, `${name} ${sign} ${brief(value)}`));
    return lines.length > 0 && section(title, h("ul", {class: "listing"}, lines));
  };
  return [
    assignments("Constants", inputs, "="),
    section(counted(steps.length, "step"), h("div", {class: "steps", tabIndex: 0}, stepList(steps))),
    assignments("Stores at each call", store, "as"),
  ];
});

/** @type {(steps: StepDocument[]) => VNode} */
const stepList = (steps) => h("ol", {class: "listing"}, steps.map(stepLine));

/**
 * A step as an assignment. The body of a loop is indented under it.
 *
 * @type {(step: StepDocument) => VNode}
 */
function stepLine({id, op, program, steps, ...fields}) {
  const link = program ? linkTo("programs", program) : linkTo("playground", op);
  const callee = steps ? op : h("a", {href: link}, program ?? op);
  const given = Object.entries(fields).map(([name, value]) => `${name}: ${brief(value)}`);
  return h("li", {}, h("strong", {}, id), " = ", callee, `(${given.join(", ")})`, steps && stepList(steps));
}

/** @type {(value: unknown) => string} */
function brief(value) {
  const text = textOf(value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}
