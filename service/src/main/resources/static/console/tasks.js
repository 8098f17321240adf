// Runs a view's calls, and shows what went wrong in place.

import {Refusal} from "./api.js";
import {fill, h, refill} from "./dom.js";
import {askForKey} from "./key.js";
import {button} from "./widgets.js";

const POLL_MS = 1000;

/** @type {(problem: ProblemDocument, ...actions: Child[]) => HTMLElement} */
export function problemBox({title, status, code, detail, step, field}, ...actions) {
  const where = [status, code, step && `step ${step}`, field && `field ${field}`].filter(Boolean).join(" · ");
  return h(
    "div",
    {class: "problem", role: "alert"},
    h("div", {}, h("strong", {}, title ?? "Error"), h("small", {}, where), h("p", {}, detail)),
    (status === 401 || status === 403) && button("Enter a key", () => askForKey()),
    actions,
  );
}

/**
 * Gives nothing for a call that was abandoned. An error that is no refusal is the console's own fault, so it is logged.
 *
 * @type {(error: unknown) => ProblemDocument | null}
 */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  if (error instanceof DOMException && error.name === "AbortError") return null;
  reportError(error);
  return {title: "The console failed", detail: String(error)};
}

/**
 * Runs `action`, and puts its problem in `place`, if it has one.
 *
 * @type {(place: Element, action: () => Promise<unknown>) => Promise<void>}
 */
export async function attempt(place, action) {
  try {
    await action();
  } catch (error) {
    const problem = problemOf(error);
    if (problem) fill(place, problemBox(problem));
  }
}

/**
 * Returns a factory of abort signals. Each aborts the call before it, so a slow answer never replaces a later one.
 *
 * @type {(leaving: AbortSignal) => () => AbortSignal}
 */
export function latestOnly(leaving) {
  let latest = new AbortController();
  return () => {
    latest.abort();
    latest = new AbortController();
    return AbortSignal.any([leaving, latest.signal]);
  };
}

/**
 * Runs `refresh` each second while the tab is visible. While it fails, `place` says why.
 *
 * @param {Element} place
 * @param {AbortSignal} leaving
 * @param {(signal: AbortSignal) => Promise<void>} refresh
 * @returns {() => Promise<void>} refreshes at once
 */
export function poll(place, leaving, refresh) {
  const nextSignal = latestOnly(leaving);
  let timer = 0;
  async function run() {
    clearTimeout(timer);
    const signal = nextSignal();
    /** @type {ProblemDocument | null} */
    const problem = document.hidden ? null : await refresh(signal).then(() => null, problemOf);
    if (signal.aborted) return;
    refill(place, problem, () => problem && problemBox(problem));
    // A key that was refused stays refused, and a new one reopens the view.
    if (problem?.status !== 401) timer = setTimeout(run, POLL_MS);
  }
  leaving.addEventListener("abort", () => clearTimeout(timer));
  run();
  return run;
}
