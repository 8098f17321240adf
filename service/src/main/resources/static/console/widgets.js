// The components that the views share.

import {h} from "./dom.js";

/** @type {(title: string, lead: Child, ...tools: Child[]) => HTMLElement} */
export const heading = (title, lead, ...tools) =>
  h("div", {class: "heading"}, h("div", {}, h("h1", {}, title), h("p", {class: "muted"}, lead)), tools);

/** @type {(title: Child, ...body: Child[]) => HTMLElement} */
export const card = (title, ...body) => h("section", {class: "card"}, title && h("h2", {}, title), body);

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = text) => h("span", {class: "badge", "data-tone": tone}, text);

/** @type {(title: string, ...advice: Child[]) => HTMLElement} */
export const empty = (title, ...advice) =>
  h("div", {class: "empty"}, h("strong", {}, title), h("div", {class: "muted"}, advice));

/** @type {(text: string) => HTMLElement} */
export const busy = (text) =>
  h("div", {class: "empty", role: "status"}, h("progress"), h("span", {class: "muted"}, text));

/** @type {(text: string, onclick: () => unknown, attributes?: Record<string, unknown>) => HTMLButtonElement} */
export const button = (text, onclick, attributes = {}) => h("button", {type: "button", onclick, ...attributes}, text);

/** @type {(name: string, choices: string[], chosen?: string) => HTMLSelectElement} */
export const select = (name, choices, chosen) =>
  h(
    "select",
    {name},
    choices.map((choice) => h("option", {value: choice, selected: choice === chosen}, choice || "not set")),
  );

/** @type {(name: string, value?: string, attributes?: Record<string, unknown>) => HTMLInputElement} */
export const input = (name, value = "", attributes = {}) =>
  h("input", {name, value, autocomplete: "off", spellcheck: "false", ...attributes});

let fields = 0;

/** @type {(label: string, control: HTMLElement, help?: string) => HTMLElement} */
export function field(label, control, help) {
  control.id = `field-${++fields}`;
  const helpId = `${control.id}-help`;
  if (help) control.setAttribute("aria-describedby", helpId);
  return h(
    "div",
    {class: "field"},
    h("label", {for: control.id}, label),
    control,
    help && h("small", {id: helpId}, help),
  );
}

/** @type {(submit: () => unknown, ...children: Child[]) => HTMLFormElement} */
export function form(submit, ...children) {
  const element = h("form", {}, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/** @type {(text: string) => HTMLButtonElement} */
export const submitButton = (text) => h("button", {class: "primary"}, text);

/**
 * @param {string[]} columns a name that starts with # heads numbers
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const align = columns.map((name) => ({class: name.startsWith("#") && "number"}));
  const head = columns.map((name, column) => h("th", {scope: "col", ...align[column]}, name.replace(/^#/, "")));
  const body = rows.map((cells) => cells.map((cell, column) => h("td", align[column], cell)));
  return h(
    "div",
    {class: "scroll"},
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, head)),
      h(
        "tbody",
        {},
        body.map((cells) => h("tr", {}, cells)),
      ),
    ),
  );
}

/** @type {(text: string, series: number) => HTMLElement} */
export const swatch = (text, series) => h("span", {class: "swatch", style: {"--colour": seriesColour(series)}}, text);

/** @type {(series: number) => string} */
export const seriesColour = (series) => `var(--series-${series % 8})`;

/**
 * Buttons that walk a list which the service gives a page at a time.
 *
 * @param {string[]} cursors those that led to this page, which the buttons change
 * @param {string | undefined} next
 * @param {() => unknown} turned
 */
export function pager(cursors, next, turned) {
  if (!cursors.length && !next) return null;
  const back = () => {
    cursors.pop();
    turned();
  };
  const on = () => {
    if (next && cursors.at(-1) !== next) cursors.push(next);
    turned();
  };
  return h(
    "div",
    {class: "row end"},
    cursors.length > 0 && button("Previous page", back, {"data-focus": "previous"}),
    next && button("Next page", on, {"data-focus": "next"}),
  );
}
