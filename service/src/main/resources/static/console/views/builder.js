// Builds a job of several steps, in which each step can use the outputs of those before it.

import {
  controlsFor,
  exampleOf,
  fieldsOf,
  hasFault,
  membersOf,
  numberLikeNames,
  storeField,
  typed,
} from "../calls/fields.js";
import {catalogue, opFinder, opSelect} from "../calls/finder.js";
import {LAUNCH, launchNotice} from "../calls/launch.js";
import {objectOf} from "../calls/literals.js";
import {Runner} from "../calls/runner.js";
import {h, onceDrawn, redraw} from "../core/dom.js";
import {remembered} from "../core/session.js";
import {button, checkbox, field, guardedButton, input} from "../widgets/controls.js";
import {card, empty, row} from "../widgets/layout.js";
import {loaded} from "../widgets/problems.js";
import {ask} from "../widgets/question.js";

/** @import {Texts} from "../calls/fields.js" */

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {Op} op
 * @property {Texts} texts
 * @property {Texts} stores the name that each of its outputs is stored under
 * @property {boolean} [returned] until the user says, only the last step is, unless it is stored
 * @property {boolean} [expanded] whether its optional fields are shown
 */

const state = remembered(() => ({
  search: "",
  picked: "",
  steps: /** @type {Step[]} */ ([]),
  runner: new Runner(),
}));

/** @type {View} */
export const builder = {
  title: "Builder",
  lead: "Chain ops into one job. Values stay on the device between its steps.",
  tasks: () => [state().runner.task],
  draw: () => loaded(catalogue(), ({ops}) => bench(ops)),
};

/** @param {Op[]} ops */
function bench(ops) {
  const job = state();
  const {steps, runner} = job;
  const call = callOf(steps);
  const picked = ops.find(({name}) => name === job.picked) ?? ops[0];
  const list = h(
    "div",
    {class: "with-button"},
    field(
      "Op",
      opSelect(ops, picked.name, (name) => (job.picked = name)),
    ),
    guardedButton("Add", () => add(picked), {"aria-disabled": picked.name === LAUNCH}),
  );
  const editor = runner.form(
    call,
    steps.map((step) => stepCard(step, steps, runner.problemWith(call))),
    card("Add a step", opFinder(ops, job, add, list), picked.name === LAUNCH && launchNotice()),
    steps.length > 0 && card(null, runner.buttons(), h("div", {class: "fields ruled"}, runner.optionControls(call))),
  );
  const none = card(null, empty("The job has no steps", "Add an op, and then another that takes its output."));
  return h("div", {class: "split even"}, editor, steps.length ? runner.outcome(call) : none);
}

/** @type {(step: Step) => string[]} */
const outputsOf = ({id, op}) => (op.outputs.length > 1 ? op.outputs.map((output) => `${id}.${output}`) : [id]);

/** @type {(step: Step) => {value: string, name: string}[]} */
const storesOf = (step) =>
  outputsOf(step)
    .map((value, index) => ({value, name: typed(step.stores, step.op.outputs[index])}))
    .filter(({name}) => name);

/** @type {(step: Step, steps: Step[]) => boolean} */
const isReturned = (step, steps) => step.returned ?? (step === steps.at(-1) && !storesOf(step).length);

/** @type {(steps: Step[]) => import("../calls/runner.js").Call} */
function callOf(steps) {
  const documents = steps.map(({id, op, texts}) =>
    objectOf([["id", JSON.stringify(id)], ["op", JSON.stringify(op.name)], ...membersOf(fieldsOf(op), texts)]),
  );
  return {
    path: "v1/jobs",
    members: [
      ["steps", `[\n    ${documents.join(",\n    ")}]`],
      ["outputs", JSON.stringify(steps.filter((step) => isReturned(step, steps)).flatMap(outputsOf))],
    ],
    stores: steps.flatMap(storesOf),
    numberLikeNames: steps.flatMap(({id, op, texts}) => numberLikeNames(fieldsOf(op), texts, id)),
  };
}

/**
 * A new step starts as its op's example, but takes the output of the step before it.
 *
 * @param {Op} op
 */
function add(op) {
  if (op.name === LAUNCH) {
    state().picked = LAUNCH;
    return;
  }
  const {steps} = state();
  let id = op.name;
  for (let count = 2; steps.some((step) => step.id === id); count++) id = `${op.name}${count}`;
  const texts = exampleOf(op);
  const last = steps.at(-1);
  if (last && op.operands.length) texts[op.operands[0].name] = outputsOf(last)[0];
  steps.push({id, op, texts, stores: {}});
  onceDrawn(".step:last-of-type .inputs input", (first) => first.focus());
}

/** @type {(step: Step, steps: Step[], problem?: ProblemDocument) => VNode} */
function stepCard(step, steps, problem) {
  const {op, texts, stores} = step;
  const place = steps.indexOf(step);
  const scope = {
    earlier: steps.slice(0, place).flatMap(outputsOf),
    problem: problem?.step === step.id ? problem : undefined,
  };
  const isMain = (/** @type {{name: string, required?: boolean}} */ {name, required}) => required || name in op.example;
  const optional = fieldsOf(op).filter((spec) => !isMain(spec));
  const storing = op.outputs.map((output) => storeField(output, op.outputs.length > 1 ? `store ${output}` : "store"));
  // A field at fault must be in sight.
  if (
    hasFault(optional, texts) ||
    hasFault(storing, stores) ||
    optional.some(({name}) => name === scope.problem?.field)
  ) {
    step.expanded = true;
  }
  const move = (/** @type {number} */ to) => () => steps[to] && steps.splice(to, 0, ...steps.splice(place, 1));
  const setFields = [...membersOf(optional, texts).map(([name]) => name), ...(storesOf(step).length ? ["store"] : [])];
  return h(
    "fieldset",
    {key: step, class: "card step", "aria-label": `Step ${place + 1}`},
    h(
      "div",
      {class: "row apart"},
      h("h2", {}, `${place + 1}. ${op.name}`),
      row(
        button("Up", move(place - 1), {"aria-disabled": place === 0}),
        button("Down", move(place + 1), {"aria-disabled": step === steps.at(-1)}),
        guardedButton("Remove", () => remove(step, steps)),
      ),
    ),
    h("small", {}, op.summary),
    h(
      "div",
      {class: "fields inputs"},
      controlsFor(fieldsOf(op).filter(isMain), texts, scope),
      field("id", idInput(step, steps), {help: "Later steps use it as an operand.", fault: faultOfId(step, steps)}),
    ),
    h(
      "details",
      {open: !!step.expanded, onToggle: (event) => (step.expanded = event.target.open)},
      h("summary", {}, setFields.length ? `More fields, with ${setFields.join(", ")} set` : "More fields"),
      h("div", {class: "fields"}, controlsFor(optional, texts, scope), controlsFor(storing, stores)),
    ),
    checkbox("Show its output", isReturned(step, steps), (checked) => (step.returned = checked)),
  );
}

/**
 * When the user has finished a new id, the operands that used the old one follow.
 *
 * @type {(step: Step & {usedAs?: string[]}, steps: Step[]) => VNode}
 */
const idInput = (step, steps) =>
  input(step, "id", {
    required: true,
    onFocus: () => (step.usedAs ??= outputsOf(step)),
    onChange() {
      if (!step.id || faultOfId(step, steps)) return;
      for (const {op, texts} of steps.slice(steps.indexOf(step) + 1)) {
        for (const {name} of op.operands) {
          texts[name] = outputsOf(step)[step.usedAs?.indexOf(typed(texts, name)) ?? -1] ?? texts[name];
        }
      }
      step.usedAs = outputsOf(step);
    },
  });

/** @type {(step: Step, steps: Step[]) => string | undefined} */
function faultOfId(step, steps) {
  if (!/^([A-Za-z_][\w-]*)?$/.test(step.id)) return "An id starts with a letter, and holds letters, digits, _ and -.";
  return steps.some((other) => other !== step && other.id === step.id) ? "Another step has this id." : undefined;
}

/** @type {(step: Step, steps: Step[]) => Promise<void>} */
async function remove(step, steps) {
  const detail = `What you typed for this ${step.op.name} will be lost.`;
  if (await ask({title: `Remove the step ${step.id}?`, detail, verb: "Remove"})) steps.splice(steps.indexOf(step), 1);
  redraw();
}
