// An editor of CUDA C++, which CodeMirror draws. Its files are fetched when the first editor is opened.
// This is version 5, since version 6 needs a bundler or an import map, and styles that the page's policy refuses.

import {Refusal} from "../core/api.js";
import {Component, h, redraw} from "../core/dom.js";
import {urlOf} from "../core/root.js";

const LIBRARY = "webjars/codemirror/5.65.21";
const CUDA_WORDS = {
  keywords:
    "__global__ __device__ __host__ __shared__ __constant__ __restrict__ __forceinline__ __launch_bounds__ __cluster_dims__",
  builtin: "threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncwarp",
};

/** @typedef {{line: number, severity: "error" | "warning", message: string}} Mark the first line is 1 */

/** @type {Promise<unknown> | undefined} */
let loading;

/** Fetches the editor's files, once. An editor can be drawn when this has ended. */
export const loadEditor = () =>
  (loading ??= Promise.all([loadScripts(), loadStyles()]).catch(() => {
    // A browser does not ask again for a module that failed to load.
    throw new Refusal({title: "No editor", detail: "The editor's files could not be fetched. Reload the page."});
  }));

async function loadScripts() {
  const load = (/** @type {string} */ file) => import(urlOf(`${LIBRARY}/${file}`));
  await load("lib/codemirror.js");
  await Promise.all(["mode/clike/clike.js", "addon/edit/matchbrackets.js"].map(load));
}

const loadStyles = () =>
  new Promise((onload, onerror) => {
    const href = urlOf(`${LIBRARY}/lib/codemirror.css`);
    document.head.append(Object.assign(document.createElement("link"), {rel: "stylesheet", href, onload, onerror}));
  });

function cudaMode() {
  const mode = {...CodeMirror.resolveMode("text/x-c++src")};
  for (const [kind, words] of Object.entries(CUDA_WORDS)) {
    mode[kind] = {...mode[kind], ...Object.fromEntries(words.split(" ").map((word) => [word, true]))};
  }
  return mode;
}

/** A text that is being edited. It belongs to a view's state, so its cursor, marks and undo history outlive the view. */
export class Editor {
  #host = document.createElement("div");
  #mirror;
  /** @type {CodeMirror.LineWidget[]} */
  #notes = [];

  /**
   * Tab leaves the editor, as it leaves any other field, and Ctrl+Enter sends the form around it.
   *
   * @param {{label: string, changed: (text: string) => void}} options
   */
  constructor({label, changed}) {
    const submit = () => this.#host.closest("form")?.requestSubmit();
    this.#mirror = CodeMirror(this.#host, {
      mode: cudaMode(),
      theme: "warpline",
      screenReaderLabel: label,
      lineNumbers: true,
      lineWrapping: true,
      matchBrackets: true,
      indentUnit: 4,
      dragDrop: false,
      extraKeys: {Tab: false, "Shift-Tab": false, "Ctrl-Enter": submit, "Cmd-Enter": submit},
    });
    this.#mirror.on("changes", () => {
      changed(this.#mirror.getValue());
      redraw();
    });
  }

  /** @param {string} text */
  replace(text) {
    this.mark([]);
    this.#mirror.setValue(text);
    this.#mirror.clearHistory();
  }

  /**
   * Shows each message under its line, in place of the last ones. They move with their lines as the text is edited.
   *
   * @param {Mark[]} marks
   */
  mark(marks) {
    const mirror = this.#mirror;
    mirror.operation(() => {
      for (const note of this.#notes) {
        mirror.removeLineClass(note.line, "wrap");
        note.clear();
      }
      this.#notes = marks
        .filter(({line}) => line >= 1 && line <= mirror.lineCount())
        .map(({line, severity, message}) => {
          const note = Object.assign(document.createElement("div"), {className: "mark", textContent: message});
          mirror.addLineClass(line - 1, "wrap", `has-${severity}`);
          return mirror.addLineWidget(line - 1, note);
        });
    });
  }

  /** @param {number} line */
  goTo(line) {
    this.#mirror.focus();
    this.#mirror.setCursor(line - 1, 0);
    this.#mirror.scrollIntoView(null, 80);
  }

  draw() {
    return h(Host, {key: this, element: this.#host, shown: () => this.#mirror.refresh()});
  }
}

/**
 * Holds an element that Preact does not draw.
 *
 * @extends {Component<{element: Element, shown: () => void}>}
 */
class Host extends Component {
  componentDidMount() {
    /** @type {Element} */ (this.base).append(this.props.element);
    this.props.shown();
  }

  render() {
    return h("div", {class: "code"});
  }
}
