// The lab's experiments, each with its plot and finding.

import {json} from "../core/api.js";
import {h, reveal} from "../core/dom.js";
import {number} from "../core/format.js";
import {live} from "../core/live.js";
import {linkTo} from "../core/route.js";
import {entryOf, remembered} from "../core/session.js";
import {Task} from "../core/task.js";
import {hintedPlot} from "../figures/plots.js";
import {field, form, guardedButton, input, select, submitButton} from "../widgets/controls.js";
import {curlCommand} from "../widgets/curl.js";
import {badge, busy, card, empty, notice, row, staleIf, table} from "../widgets/layout.js";
import {failureOf, loaded, unknownLink} from "../widgets/problems.js";

/** @typedef {{texts: Record<string, string>, task: Task<{sent: string, result: ExperimentResult}>}} Draft */

/**
 * Each experiment keeps its form and its result while another is open.
 *
 * @type {() => Map<string, Draft>}
 */
const drafts = remembered(() => new Map());

/** @type {View} */
export const lab = {
  title: "Lab",
  lead: "Why a kernel is fast or slow. Each variant's result is checked, and then it is timed.",
  tasks: () => [...drafts().values()].map(({task}) => task),
  draw: (chosen) => loaded(live("v1/experiments", {everyMs: Infinity}), ({experiments}) => bench(experiments, chosen)),
};

/** @type {(experiments: Experiment[], chosen: string) => Child} */
function bench(experiments, chosen) {
  const linked = experiments.find(({name}) => name === chosen);
  const open = linked ?? experiments.find(({devices}) => devices.length) ?? experiments[0];
  const links = experiments.map(({name, devices}) =>
    h(
      "a",
      {href: linkTo("lab", name), "aria-current": name === open.name ? "true" : null},
      name,
      !devices.length && h("small", {}, "unavailable"),
      drafts().get(name)?.task.running && h("small", {}, "running"),
    ),
  );
  return [
    chosen && !linked && unknownLink("experiment", chosen),
    h(
      "div",
      {class: "sided"},
      h("div", {class: "menu", role: "group", "aria-label": "Experiments"}, links),
      h("div", {key: open.name, class: "stack"}, open.devices.length ? runnable(open) : unavailable(open)),
    ),
  ];
}

/** @type {(experiment: Experiment) => Child} */
function unavailable({name, summary, unavailable: reasons}) {
  const lines = Object.entries(reasons).map(([device, reason]) => h("p", {}, `${device}: ${reason}`));
  return card(name, h("p", {class: "muted"}, summary), empty("No device here can run it", lines));
}

/** @type {(experiment: Experiment) => Child} */
function runnable(experiment) {
  const {name, summary, parameters, devices} = experiment;
  const {texts, task} = entryOf(drafts(), name, () => ({
    texts: Object.fromEntries([["device", devices[0]], ...parameters.map((it) => [it.name, String(it.default)])]),
    task: new Task(),
  }));
  const values = parameters.map(({name, choices}) => [name, choices ? texts[name] : Number(texts[name])]);
  const sent = JSON.stringify({...Object.fromEntries(values), device: texts.device});
  const run = () =>
    task.run(async (signal) => ({sent, result: await json(pathOf(name), {method: "POST", body: sent, signal})}));

  const fields = parameters.map(({name, description, choices, minimum: min, maximum: max}) => {
    const control = choices
      ? select(texts, name, choices)
      : input(texts, name, {type: "number", min, max, required: true});
    return field(name, control, {help: description});
  });
  const settings = h("div", {class: "fields narrow"}, fields, field("device", select(texts, "device", devices)));
  return [
    card(name, h("p", {class: "muted"}, summary), form(run, settings, row(submitButton("Run", task.running)))),
    h("div", {class: "stack", "aria-live": "polite"}, outcome(experiment, task, sent)),
  ];
}

/** @type {(name: string) => string} */
const pathOf = (name) => `v1/experiments/${name}`;

/** @type {(experiment: Experiment, task: Draft["task"], body: string) => Child} */
function outcome(experiment, task, body) {
  if (task.running) {
    const stop = guardedButton("Stop waiting", () => task.stop());
    return h("div", {ref: reveal}, card(null, busy("Checking and timing each variant…", stop)));
  }
  if (!task.value)
    return failureOf(task) ?? card(null, empty("Not run yet", "Press Run to measure it on this machine."));
  const isOutdated = task.value.sent !== body;
  return [
    isOutdated && notice("The form has changed since this ran. Run it again for the present result."),
    staleIf(isOutdated, report(experiment, task.value.result)),
  ];
}

/** @type {(experiment: Experiment, result: ExperimentResult) => Child} */
function report({name, plot}, {device, parameters, rows, skipped, finding}) {
  // What is plotted comes first, since a GPU's rows are wider than the page.
  const columns = [...new Set(["variant", plot.x, plot.y, ...rows.flatMap(Object.keys)])];
  const heads = columns.map((title) => ({title, numeric: rows.some((row) => typeof row[title] === "number")}));
  return [
    card(["Finding", h("code", {class: "muted"}, device)], h("p", {class: "finding"}, finding), hintedPlot(plot, rows)),
    card(
      "Measurements",
      table(
        heads,
        rows.map((row) => columns.map((column) => cell(column, row[column]))),
      ),
      [...Map.groupBy(skipped, ({reason}) => reason)].map(([reason, alike]) =>
        h("small", {}, `Not run: ${alike.map(({variant}) => variant).join(", ")}. Reason: ${reason}`),
      ),
      curlCommand(pathOf(name), JSON.stringify({...parameters, device})),
    ),
  ];
}

/** @type {(column: string, value?: Value) => Child} */
function cell(column, value) {
  if (column === "verified") return value ? badge("yes", "succeeded") : badge("no", "failed");
  return typeof value === "number" ? number(value) : String(value ?? "–");
}
