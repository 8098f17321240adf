// Asks for the caller's key, and keeps it for as long as the tab is open.

import {fill, h} from "./dom.js";
import {ROOT} from "./root.js";
import {button, field, form, input, submitButton} from "./widgets.js";

// Two services under one host must not be sent each other's keys.
const STORED_AS = `warpline.key ${ROOT.pathname}`;

/** Gets a `change` event when the key is set or forgotten. */
export const keyEvents = new EventTarget();

export const currentKey = () => sessionStorage.getItem(STORED_AS);

const dialog = h("dialog", {"aria-label": "Key"});
let askedAlready = false;

/** Asks once for each key that is refused, so that polling does not reopen a dialog that was closed. */
export function keyWasRefused() {
  if (!askedAlready) askForKey(currentKey() ? "That key was not accepted." : "This service needs a key.");
}

/** @param {string} [reason] */
export function askForKey(reason = "Use a key") {
  askedAlready = true;
  const key = input("key", "", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    title: "A key is ASCII, with no spaces in it.",
  });
  fill(
    dialog,
    form(
      () => use(key.value.trim()),
      h("h2", {}, reason),
      field("Key", key, "It is sent as a bearer token, and kept in this tab alone."),
      h(
        "div",
        {class: "row end"},
        currentKey() !== null && button("Forget the key", () => use(null)),
        button("Cancel", () => dialog.close()),
        submitButton("Use this key"),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {string | null} key */
function use(key) {
  if (key === null) sessionStorage.removeItem(STORED_AS);
  else sessionStorage.setItem(STORED_AS, key);
  askedAlready = false;
  dialog.close();
  dialog.remove();
  keyEvents.dispatchEvent(new Event("change"));
}
