// A form for each op of the catalogue, and the curl line that makes the same call.

import {
  controlsFor,
  exampleOf,
  fieldsOf,
  membersOf,
  numberLikeNames,
  operandsOf,
  optionsOf,
  storeField,
  tuningOf,
  typed,
} from "../calls/fields.js";
import {catalogue, opFinder, opSelect} from "../calls/finder.js";
import {LAUNCH, launchNotice} from "../calls/launch.js";
import {Runner} from "../calls/runner.js";
import {h, onceDrawn} from "../core/dom.js";
import {choose} from "../core/route.js";
import {entryOf, remembered} from "../core/session.js";
import {field} from "../widgets/controls.js";
import {card} from "../widgets/layout.js";
import {loaded, unknownLink} from "../widgets/problems.js";

/** @typedef {{texts: import("../calls/fields.js").Texts, runner: Runner}} Draft */

/** Each op keeps its form and its result while another is open. */
const state = remembered(() => ({search: "", drafts: /** @type {Map<string, Draft>} */ (new Map())}));

/** @type {View} */
export const playground = {
  title: "Playground",
  lead: "Try any op. An operand is JSON, or the name of a stored tensor.",
  tasks: () => [...state().drafts.values()].map(({runner}) => runner.task),
  draw: (chosen) => loaded(catalogue(), ({ops}) => bench(ops, chosen)),
};

/** @type {(ops: Op[], chosen: string) => Child} */
function bench(ops, chosen) {
  const linked = ops.find(({name}) => name === chosen);
  const op = linked ?? ops[0];
  const list = opSelect(ops, op.name, (name) => choose("playground", name));
  const finder = opFinder(ops, state(), open, field("Op", list));
  if (op.name === LAUNCH) return [null, h("div", {class: "split even"}, card(null, finder, launchNotice()))];

  const {texts, runner} = entryOf(state().drafts, op.name, () => ({texts: exampleOf(op), runner: new Runner()}));
  const call = {
    path: `v1/ops/${op.name}`,
    members: membersOf(fieldsOf(op), texts),
    stores: typed(texts, "store") ? [{name: typed(texts, "store")}] : [],
    numberLikeNames: numberLikeNames(fieldsOf(op), texts),
  };
  const scope = {problem: runner.problemWith(call)};
  const editor = runner.form(
    call,
    h("p", {class: "muted"}, op.summary),
    controlsFor(operandsOf(op), texts, scope),
    runner.buttons(),
    op.options.length > 0 && h("div", {class: "fields ruled"}, controlsFor(optionsOf(op), texts, scope)),
    h(
      "div",
      {class: "fields ruled"},
      runner.optionControls(call),
      controlsFor(tuningOf(op), texts, scope),
      op.outputs.length === 1 && controlsFor([storeField("store")], texts, scope),
    ),
  );
  return [
    chosen && !linked && unknownLink("op", chosen),
    h(
      "div",
      {class: "split even"},
      card(null, finder, h("div", {key: op.name, class: "editor"}, editor)),
      runner.outcome(call),
    ),
  ];
}

/** @param {Op} op */
function open({name}) {
  choose("playground", name);
  onceDrawn(".editor input", (first) => first.focus());
}
