// Builds the curl command that makes the same call as the console.

import {h} from "./dom.js";
import {currentKey} from "./key.js";
import {urlOf} from "./root.js";
import {button} from "./widgets.js";

/** @type {(word: string) => string} */
const quoted = (word) => (/^[\w:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/**
 * For a POSIX shell. The key is named and not shown, so the line is safe to pass on.
 *
 * @type {(path: string, body: string, headers?: Record<string, string>) => string}
 */
export function curlLine(path, body, headers = {}) {
  return [
    `curl ${quoted(urlOf(path))}`,
    ...(currentKey() ? ['-H "Authorization: Bearer $WARPLINE_KEY"'] : []),
    ...Object.entries(headers).map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`),
    `-d ${quoted(body)}`,
  ].join(" \\\n  ");
}

/** @type {(line: string) => HTMLElement} */
export function command(line) {
  const text = h("pre", {}, line);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(line);
      copy.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP.
      copy.textContent = "Selected";
    }
  });
  return h("div", {class: "command"}, text, copy);
}
