// Draws the page with Preact. The whole page is a function of the state, and is drawn again after every event and
// every reply, so no part of it can fall behind. A string always becomes text, and is never parsed as markup.

import * as preact from "../../webjars/preact/10.26.4/dist/preact.module.js";

export const {cloneElement, Component} = preact;

/** @type {(tag: string | import("preact").ComponentType<any>, attributes?: Attributes, ...children: Child[]) => VNode} */
export const h = /** @type {any} */ (preact.h);

let draw = () => {};
let scheduled = false;
let ids = 0;
/** @type {(() => void)[]} */
const waiting = [];

/** @type {(page: () => Child, parent: Element, drawn: () => void) => void} */
export function mount(page, parent, drawn) {
  draw = () => {
    scheduled = false;
    ids = 0;
    preact.render(page(), parent);
    drawn();
    waiting.splice(0).forEach((action) => action());
  };
  redraw();
}

/** Draws the page before the browser handles another event. Handlers of elements need not call it. */
export function redraw() {
  if (!scheduled) queueMicrotask(() => draw());
  scheduled = true;
}

preact.options.event = (event) => {
  redraw();
  return event;
};

/**
 * Runs `action` on the first element that matches, once the page shows the present state.
 *
 * @type {(selector: string, action: (element: HTMLElement) => void) => void}
 */
export function onceDrawn(selector, action) {
  waiting.push(() => {
    const element = document.querySelector(selector);
    if (element instanceof HTMLElement) action(element);
  });
  redraw();
}

/** An id that no other element of this drawing has. */
export const uniqueId = () => `id-${++ids}`;

/**
 * As an element's `ref`, scrolls it into sight when it appears.
 *
 * @type {(element: Element | null) => void}
 */
export function reveal(element) {
  element?.scrollIntoView({block: "nearest"});
}

/**
 * Keeps what `compute` gives for each object, for work that is too slow to repeat in every drawing.
 *
 * @template {object} From
 * @template To
 * @param {(from: From) => To} compute
 * @returns {(from: From) => To}
 */
export function memoized(compute) {
  const known = new WeakMap();
  return (from) => {
    if (!known.has(from)) known.set(from, compute(from));
    return known.get(from);
  };
}
