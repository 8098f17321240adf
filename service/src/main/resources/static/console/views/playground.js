// A form for each op of the catalogue, and the curl line that makes the same call.

import {json} from "../api.js";
import {command, curlLine} from "../curl.js";
import {fill, h} from "../dom.js";
import {jobResult} from "../result.js";
import {attempt, latestOnly} from "../tasks.js";
import {busy, card, empty, field, form, heading, input, select, submitButton} from "../widgets.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/** @type {(...visit: Parameters<View>) => Promise<void>} */
export async function playground(page, signal, chosen) {
  page.append(heading("Playground", "Try any op. An operand is JSON, or the name of a stored tensor."));
  /** @type {{ops: Op[]}} */
  const {ops} = await json("v1/ops", {signal});
  const [editor, curl, result] = [h("div"), h("div"), h("div", {class: "stack", "aria-live": "polite"})];
  const nextSignal = latestOnly(signal);
  const picker = h(
    "select",
    {},
    [...Map.groupBy(ops, (op) => op.family)].map(([label, family]) =>
      h(
        "optgroup",
        {label},
        family.map(({name}) => h("option", {selected: name === chosen}, name)),
      ),
    ),
  );

  function open() {
    const op = ops.find(({name}) => name === picker.value) ?? ops[0];
    nextSignal();
    fill(editor, opForm(op, curl, result, nextSignal));
    fill(result, empty("Nothing has run yet", "The form holds an example. Press Run, or Enter in any field."));
  }
  picker.addEventListener("change", () => {
    history.replaceState(null, "", `#/playground/${picker.value}`);
    open();
  });
  open();
  const answer = h("div", {class: "stack"}, card("The same call with curl", curl), card("Result", result));
  page.append(h("div", {class: "split even"}, card(null, field("Op", picker), editor), answer));
}

/** An operand such as 0,5 may be a list or a fraction, so the form refuses it. */
const NO_DECIMAL_COMMA = String.raw`(?!\s*[+\-]?\d+,\d+\s*$).*`;

/** @type {(op: Op, curl: Element, result: Element, nextSignal: () => AbortSignal) => HTMLElement} */
function opForm(op, curl, result, nextSignal) {
  const path = `v1/ops/${op.name}`;
  const operands = op.operands.map(({name, required, list}) =>
    field(
      name,
      input(name, exampleText(op.example[name]), {
        required,
        placeholder: required ? null : "optional",
        pattern: NO_DECIMAL_COMMA,
        title: "Write a fraction with a point, as 0.5, and a list in brackets, as [0,5].",
      }),
      list ? "A list of operands." : undefined,
    ),
  );
  const options = op.options.map((option) => field(option.name, optionControl(option, op), option.description));
  const placement = [
    field("device", select("device", ["", ...Object.keys(op.kernelsByDevice)])),
    field("kernel", select("kernel", ["", ...op.kernels])),
    !op.options.some(({name}) => name === "block") && field("block", input("block", "", {placeholder: "threads"})),
    field("store", input("store", "", {placeholder: "a name", "data-kind": "string"})),
  ];
  const background = h("input", {type: "checkbox"});
  const dryRun = h("input", {type: "checkbox", name: "dryRun", value: "true"});
  const element = form(
    run,
    h("p", {class: "muted"}, op.summary),
    operands,
    h(
      "div",
      {class: "row"},
      submitButton("Run"),
      h("label", {class: "row"}, background, "In the background"),
      h("label", {class: "row"}, dryRun, "Dry run"),
    ),
    options.length > 0 && h("div", {class: "fields ruled"}, options),
    h("div", {class: "fields ruled"}, placement),
  );

  /** @type {() => {body: string, headers: Record<string, string>}} */
  function call() {
    const controls = /** @type {Control[]} */ ([
      ...element.querySelectorAll("[name]:not([type=checkbox]), [name]:checked"),
    ]);
    const members = controls
      .filter(({value}) => value.trim())
      .map((control) => `${JSON.stringify(control.name)}: ${asJson(control)}`);
    return {body: `{${members.join(", ")}}`, headers: background.checked ? {Prefer: "respond-async"} : {}};
  }

  function showCurl() {
    const {body, headers} = call();
    fill(curl, command(curlLine(path, body, headers)));
  }

  async function run() {
    fill(result, busy("Running…"));
    await attempt(result, async () => {
      const job = await json(path, {method: "POST", ...call(), signal: nextSignal()});
      fill(result, jobResult(job), job.progress && h("a", {href: `#/jobs/${job.id}`}, "Follow it under Jobs"));
    });
    // In a narrow window, the whole form lies between the button and the result.
    result.scrollIntoView({block: "nearest"});
  }

  element.addEventListener("input", showCurl);
  showCurl();
  return element;
}

/** @type {(option: OpOption, op: Op) => Control} */
function optionControl({name, required, schema}, op) {
  const example = exampleText(op.example[name]);
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  if (choices) return select(name, required ? choices : ["", ...choices], example);
  return input(name, example, {required, "data-kind": schema.type});
}

/** @type {(value: unknown) => string} */
const exampleText = (value) =>
  typeof value === "string" ? value : (JSON.stringify(value)?.replace(/[,:]/g, "$& ") ?? "");

/**
 * JSON goes as it was typed, so that no digit is rounded on the way, and the service reports any fault in it. Numbers
 * with commas between them are a list, and any other word is a name.
 *
 * @type {(control: Control) => string}
 */
function asJson(control) {
  const text = control.value.trim();
  const literal = /^(-?\d+(\.\d+)?(e[+-]?\d+)?|true|false)$/i;
  if (control.dataset.kind === "string") return JSON.stringify(text);
  if (/^[[{"]/.test(text) || literal.test(text)) return text;
  if (/^[+-]?\d*\.?\d*$/.test(text) && Number.isFinite(Number(text))) {
    const number = Number(text);
    return text.includes(".") && Number.isInteger(number) ? number.toFixed(1) : String(number); // 2. stays a float
  }
  return text.includes(",") && text.split(",").every((item) => literal.test(item.trim()))
    ? `[${text}]`
    : JSON.stringify(text);
}
