// Reads and writes the URL's fragment, which names a view and what is chosen in it, as in #/playground/matmul.

import {redraw} from "./dom.js";

export function currentRoute() {
  const [view, ...choice] = location.hash.replace(/^#\/?/, "").split("/");
  return {view, choice: choice.join("/")};
}

/** @type {(view: string, choice?: string) => string} */
export const linkTo = (view, choice) => (choice ? `#/${view}/${choice}` : `#/${view}`);

/**
 * Changes what is chosen in a view, unless the user has gone to another. It adds nothing to the history.
 *
 * @type {(view: string, choice?: string) => void}
 */
export function choose(view, choice) {
  if (currentRoute().view === view) history.replaceState(null, "", linkTo(view, choice));
  redraw();
}
