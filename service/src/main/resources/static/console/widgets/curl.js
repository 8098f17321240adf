// Builds the curl command that makes the same call as the console.

import {h, redraw} from "../core/dom.js";
import {urlOf} from "../core/root.js";
import {currentKey} from "../core/session.js";

/** @type {(word: string) => string} */
const quoted = (word) => (/^[\w:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

let lastCopy = {line: "", outcome: ""};

/**
 * For a POSIX shell. The key is named and not shown, so the line is safe to pass on.
 *
 * @type {(path: string, body: string, headers?: Record<string, string>, method?: string) => VNode}
 */
export function curlCommand(path, body, headers = {}, method) {
  const line = [
    `curl ${method ? `-X ${method} ` : ""}${quoted(urlOf(path))}`,
    ...(currentKey() ? ['-H "Authorization: Bearer $WARPLINE_KEY"'] : []),
    ...Object.entries(headers).map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`),
    `-d ${quoted(body)}`,
  ].join(" \\\n  ");
  return h(
    "div",
    {class: "command"},
    h("pre", {}, line),
    h(
      "button",
      {type: "button", onClick: (event) => copy(line, event.target.previousSibling)},
      lastCopy.line === line ? lastCopy.outcome : "Copy",
    ),
  );
}

/** @type {(line: string, shown: Node) => Promise<void>} */
async function copy(line, shown) {
  getSelection()?.selectAllChildren(shown);
  try {
    await navigator.clipboard.writeText(line);
    lastCopy = {line, outcome: "Copied"};
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP.
    lastCopy = {line, outcome: "Selected"};
  }
  redraw();
}
