// Asks for the caller's key. A new key replaces the one in use only after the service has accepted it.

import {bearer, json, Refusal} from "../core/api.js";
import {h, redraw} from "../core/dom.js";
import {currentKey, useKey} from "../core/session.js";
import {Task} from "../core/task.js";
import {button, field, form, input, submitButton} from "./controls.js";
import {Modal} from "./question.js";

/** @typedef {{reason: string, key: string, check: Task<void>}} Prompt */

/** @type {Prompt | undefined} */
let prompt;
/** @type {string | null | undefined} */
let lastRefused;

/** @param {string} [reason] */
export function askForKey(reason = "Use a key") {
  prompt ??= {reason, key: "", check: new Task()};
  redraw();
}

/** Asks once for each key that is refused, so that a prompt that was closed stays closed. */
export function keyWasRefused() {
  if (lastRefused === currentKey()) return;
  lastRefused = currentKey();
  askForKey(lastRefused ? "The service no longer takes your key" : "This service needs a key");
}

export function keyDialog() {
  if (!prompt) return null;
  const asking = prompt;
  const dismiss = () => (prompt = undefined);
  const fault = /^[!-~]*$/.test(asking.key.trim()) ? undefined : "A key is ASCII, with no spaces in it.";
  const help = "It is sent as a bearer token, and kept in this tab alone.";
  return h(
    Modal,
    {label: "Key", dismiss},
    form(
      () => asking.check.run(() => tryKey(asking)),
      h("h2", {}, asking.reason),
      field("Key", input(asking, "key", {type: "password", required: true}), {help, fault}),
      asking.check.problem && h("p", {class: "fault", role: "alert"}, asking.check.problem.detail),
      h(
        "div",
        {class: "row end"},
        currentKey() !== null && button("Forget the key", () => adopt(null)),
        button("Cancel", dismiss),
        submitButton("Use this key", asking.check.running),
      ),
    ),
  );
}

/** @param {Prompt} asking */
async function tryKey(asking) {
  const key = asking.key.trim();
  /** @type {Caller | undefined} */
  const caller = await json("v1/caller", {headers: bearer(key)}).catch((error) => {
    if (!(error instanceof Refusal) || error.problem.status !== 401) throw error;
  });
  if (!caller?.hasKey) {
    asking.key = "";
    throw new Refusal({detail: `That key was not accepted.${currentKey() ? " The one in use is kept." : ""}`});
  }
  if (prompt === asking) adopt(key);
}

/** @param {string | null} key */
function adopt(key) {
  useKey(key);
  prompt = lastRefused = undefined;
}
