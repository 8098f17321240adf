// The lab's experiments, each with its plot and finding.

import {json} from "../api.js";
import {command, curlLine} from "../curl.js";
import {fill, h} from "../dom.js";
import {number} from "../format.js";
import {hintedPlot} from "../plots.js";
import {attempt, latestOnly} from "../tasks.js";
import {
  badge,
  busy,
  button,
  card,
  empty,
  field,
  form,
  heading,
  input,
  select,
  submitButton,
  table,
} from "../widgets.js";

/**
 * Each experiment's latest result, kept while others are open.
 *
 * @type {Map<string, ExperimentResult>}
 */
const results = new Map();

/** @type {(...visit: Parameters<View>) => Promise<void>} */
export async function lab(page, signal, chosen) {
  page.append(heading("Lab", "Why a kernel is fast or slow. Each variant's result is checked, and then it is timed."));
  /** @type {{experiments: Experiment[]}} */
  const {experiments} = await json("v1/experiments", {signal});
  const bench = h("div", {class: "stack"});
  const nextSignal = latestOnly(signal);
  const buttons = experiments.map((experiment) => {
    const entry = button(experiment.name, () => {
      history.replaceState(null, "", `#/lab/${experiment.name}`);
      open(experiment);
    });
    if (!experiment.devices.length) entry.append(h("small", {}, "unavailable"));
    return entry;
  });

  /** @param {Experiment} experiment */
  function open(experiment) {
    buttons.forEach((entry, index) => (entry.ariaCurrent = experiments[index] === experiment ? "true" : null));
    nextSignal();
    fill(bench, experiment.devices.length ? runnable(experiment, nextSignal) : unavailable(experiment));
  }
  open(experiments.find(({name}) => name === chosen) ?? experiments[0]);
  page.append(
    h("div", {class: "sided"}, h("div", {class: "menu", role: "group", "aria-label": "Experiments"}, buttons), bench),
  );
}

/** @type {(experiment: Experiment) => Child} */
function unavailable({name, summary, unavailable: reasons}) {
  const lines = Object.entries(reasons).map(([device, reason]) => h("p", {}, `${device}: ${reason}`));
  return card(name, h("p", {class: "muted"}, summary), empty("No device here can run it", lines));
}

/** @type {(experiment: Experiment, nextSignal: () => AbortSignal) => Child} */
function runnable(experiment, nextSignal) {
  const {name, summary, parameters, devices} = experiment;
  const path = `v1/experiments/${name}`;
  const last = results.get(name);
  const outcome = h("div", {class: "stack", "aria-live": "polite"});
  const controls = parameters.map((parameter) => parameterControl(parameter, last?.parameters[parameter.name]));
  const device = select("device", devices, last?.device);

  async function run() {
    const members = [...controls, device].map((control) => [
      control.name,
      control.type === "number" ? Number(control.value) : control.value,
    ]);
    const signal = nextSignal();
    fill(outcome, card(null, busy("Checking and timing each variant…")));
    await attempt(outcome, async () => {
      const result = await json(path, {method: "POST", body: JSON.stringify(Object.fromEntries(members)), signal});
      results.set(name, result);
      fill(outcome, report(experiment, result, signal));
    });
  }

  fill(
    outcome,
    last
      ? report(experiment, last, nextSignal())
      : card(null, empty("Not run yet", "Press Run to measure it on this machine.")),
  );
  const fields = controls.map((control, index) => field(control.name, control, parameters[index].description));
  const settings = h("div", {class: "fields narrow"}, fields, field("device", device));
  const start = h("div", {class: "row"}, submitButton("Run"));
  return [card(name, h("p", {class: "muted"}, summary), form(run, settings, start)), outcome];
}

/** @type {(parameter: ExperimentParameter, last?: Value) => HTMLInputElement | HTMLSelectElement} */
function parameterControl({name, choices, minimum, maximum, default: usual}, last) {
  const value = String(last ?? usual);
  return choices
    ? select(name, choices, value)
    : input(name, value, {type: "number", min: minimum, max: maximum, required: true});
}

/** @type {(experiment: Experiment, result: ExperimentResult, signal: AbortSignal) => Child} */
function report({name, plot}, {device, parameters, rows, skipped, finding}, signal) {
  // What is plotted comes first, since a GPU's rows are wider than the page.
  const columns = [...new Set(["variant", plot.x, plot.y, ...rows.flatMap(Object.keys)])];
  const heads = columns.map((column) => (rows.some((row) => typeof row[column] === "number") ? `#${column}` : column));
  return [
    card(
      ["Finding", h("code", {class: "muted"}, device)],
      h("p", {class: "finding"}, finding),
      hintedPlot(plot, rows, signal),
    ),
    card(
      "Measurements",
      table(
        heads,
        rows.map((row) => columns.map((column) => cell(column, row[column]))),
      ),
      [...Map.groupBy(skipped, ({reason}) => reason)].map(([reason, alike]) =>
        h("small", {}, `Not run: ${alike.map(({variant}) => variant).join(", ")}. Reason: ${reason}`),
      ),
      command(curlLine(`v1/experiments/${name}`, JSON.stringify({...parameters, device}))),
    ),
  ];
}

/** @type {(column: string, value?: Value) => Child} */
function cell(column, value) {
  if (column === "verified") return value ? badge("yes", "succeeded") : badge("no", "failed");
  return typeof value === "number" ? number(value) : String(value ?? "–");
}
