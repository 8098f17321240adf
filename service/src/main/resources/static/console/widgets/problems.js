// Shows what went wrong, and marks what is no longer known to be current.

import {hasAnsweredSince} from "../core/api.js";
import {h, reveal} from "../core/dom.js";
import {dotted, time} from "../core/format.js";
import {live} from "../core/live.js";
import {button} from "./controls.js";
import {askForKey} from "./key.js";
import {busy, notice, staleIf, transcript} from "./layout.js";

/** @import {Resource} from "../core/live.js" */

/**
 * Whose key this is. It is asked for in every view, so it also tells whether the service answers.
 *
 * @type {() => Resource<Caller>}
 */
export const liveCaller = () => live("v1/caller");

/** @type {(problem: ProblemDocument, attributes?: Attributes, ...actions: Child[]) => VNode} */
export function problemBox({title, status, code, detail, step, field, log, printed}, attributes, ...actions) {
  const where = dotted(status, code, step && step !== "result" && `step ${step}`, field && `field ${field}`);
  return h(
    "div",
    {class: "problem", role: "alert", ...attributes},
    h("div", {}, h("strong", {}, title ?? "Error"), h("small", {}, where), h("p", {}, detail)),
    (status === 401 || status === 403) && button("Enter a key", () => askForKey()),
    actions,
    transcript(code === "compile_failed" ? "Compiler's log" : "Log", log),
    transcript("Printed", printed),
  );
}

/**
 * The problem of a task, if it has one. It scrolls into sight unless `attributes` give another `ref`.
 *
 * @type {(task: {problem?: ProblemDocument, clear: () => void}, attributes?: Attributes) => Child}
 */
export function failureOf(task, attributes) {
  const {problem} = task;
  if (!problem) return null;
  const dismiss = button("Dismiss", () => task.clear());
  if (problem.outageAt && hasAnsweredSince(problem.outageAt)) {
    const text = `The service is back. It gave no answer at ${time(problem.outageAt)}, so that call may not have run.`;
    return notice(text, dismiss);
  }
  return problemBox(problem, {key: problem, ref: reveal, ...attributes}, dismiss);
}

/**
 * Draws a resource's data, or why there is none. Data that could not be renewed is greyed, and says how old it is.
 *
 * @type {<Data>(resource: Resource<Data>, draw: (data: Data) => Child) => Child}
 */
export function loaded(resource, draw) {
  const {data, problem, overdue, receivedAt} = resource;
  if (data === undefined) return problem ? problemBox(problem) : busy("Loading…");
  // In an outage, one notice speaks for the whole page.
  const explain = liveCaller().isCurrent;
  return [
    explain && problem && problemBox(problem),
    explain && (problem || overdue) && notice(`This is as it was at ${time(receivedAt)}. No newer answer has come.`),
    staleIf(!resource.isCurrent, draw(data)),
  ];
}

/** Says that the service has stopped answering. It floats over the page, so that it is always in sight. */
export function outageNotice() {
  const {data, problem, overdue, receivedAt} = liveCaller();
  return (
    data &&
    (problem || overdue) &&
    h(
      "p",
      {class: "outage", role: "status"},
      h("strong", {}, problem?.detail ?? "The service is not answering."),
      ` What you see is as it was at ${time(receivedAt)}.`,
    )
  );
}

/** @type {(kind: string, name: string, ...advice: Child[]) => VNode} */
export const unknownLink = (kind, name, ...advice) =>
  problemBox(
    {title: `No such ${kind}`, detail: `The link names the ${kind} “${name}”, and there is none.`},
    {},
    advice,
  );
