// The parts that views are laid out with.

import {h} from "../core/dom.js";

/** @type {(title: Child, ...body: Child[]) => VNode} */
export const card = (title, ...body) => h("section", {class: "card"}, title && h("h2", {}, title), body);

/** @type {(...children: Child[]) => VNode} */
export const row = (...children) => h("div", {class: "row"}, ...children);

/** @type {(...children: Child[]) => VNode} */
export const stack = (...children) => h("div", {class: "stack"}, ...children);

/** @type {(...children: Child[]) => VNode} */
export const muted = (...children) => h("span", {class: "muted"}, ...children);

/** @type {(text: string, tone?: string) => VNode} */
export const badge = (text, tone = text) => h("span", {class: "badge", "data-tone": tone}, text);

/** @type {(title: string, ...advice: Child[]) => VNode} */
export const empty = (title, ...advice) =>
  h("div", {class: "empty"}, h("strong", {}, title), h("div", {class: "muted"}, advice));

/** @type {(text: string, ...actions: Child[]) => VNode} */
export const busy = (text, ...actions) =>
  h("div", {class: "busy", role: "status"}, h("progress"), muted(text), actions);

/** @type {(...text: Child[]) => VNode} */
export const notice = (...text) => h("p", {class: "notice", role: "status"}, text);

/**
 * Greys what is no longer known to be so.
 *
 * @type {(isStale: boolean, ...children: Child[]) => VNode}
 */
export const staleIf = (isStale, ...children) => h("div", {class: isStale ? "stack stale" : "stack"}, ...children);

/**
 * A long text that a program wrote, under a title that folds it. An empty one is left out.
 *
 * @type {(title: string, text?: string, isOpen?: boolean) => Child}
 */
export const transcript = (title, text, isOpen = true) =>
  text &&
  h(
    "details",
    {key: title, class: "transcript", open: isOpen || undefined},
    h("summary", {}, title),
    h("pre", {tabIndex: 0, role: "group", "aria-label": title}, text),
  );

/** @typedef {{title: string, numeric?: boolean, minor?: boolean}} Column a minor one is left out on a phone */

/**
 * @param {(string | Column)[]} heads
 * @param {Child[][]} rows
 * @param {string[]} [keys] keep each row's elements, and so the focus, with the row as the rows shift
 */
export function table(heads, rows, keys) {
  const columns = heads.map((head) => (typeof head === "string" ? {title: head} : head));
  const classes = columns.map(({numeric, minor}) => [numeric && "number", minor && "minor"].filter(Boolean).join(" "));
  const head = columns.map(({title}, column) => h("th", {scope: "col", class: classes[column]}, title));
  const body = rows.map((cells, index) =>
    h("tr", {key: keys?.[index]}, ...cells.map((cell, column) => h("td", {class: classes[column]}, cell))),
  );
  return h("div", {class: "scroll"}, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/** @type {(title: string) => Column} */
export const numeric = (title) => ({title, numeric: true});

/** @type {(head: string | Column) => Column} */
export const minor = (head) => ({...(typeof head === "string" ? {title: head} : head), minor: true});

/** @type {(text: string, series: number) => VNode} */
export const swatch = (text, series) => h("span", {class: "swatch", style: {"--colour": seriesColour(series)}}, text);

/** @type {(series: number) => string} */
export const seriesColour = (series) => `var(--series-${series % 8})`;
