// The state of the Kernels view, and the steps that all its work starts with.

import {typed} from "../../calls/fields.js";
import {Refusal, requireReadable, text} from "../../core/api.js";
import {onceDrawn, redraw, reveal} from "../../core/dom.js";
import {bytes} from "../../core/format.js";
import {currentRoute} from "../../core/route.js";
import {Task} from "../../core/task.js";
import {guardedButton} from "../../widgets/controls.js";
import {Editor, loadEditor} from "../../widgets/editor.js";
import {busy, notice, staleIf} from "../../widgets/layout.js";
import {failureOf} from "../../widgets/problems.js";
import {ask} from "../../widgets/question.js";
import {textsOf} from "./arguments.js";
import {EXAMPLES} from "./examples.js";
import {changed, compileJob, launchIn, plan, requireClearNames} from "./job.js";
import {marksIn, parameterNames} from "./source.js";

/** @import {Texts} from "../../calls/fields.js" */

/** @typedef {KernelParameter & {name: string}} Parameter */

/**
 * All that the user types. Work takes a copy, so that typing meanwhile does not change it.
 *
 * @typedef {object} Form
 * @property {string} source
 * @property {Texts} launch
 * @property {Map<string, Texts>} arguments by the parameters' names
 * @property {{sizes: string, compares: boolean}} sweep
 * @property {{op: string, texts: Texts, settings: Texts}} reference
 */

const MAX_FILE_BYTES = 1 << 20;

/** @param {File} file */
async function textOfFile(file) {
  if (file.size > MAX_FILE_BYTES) {
    const detail = `${file.name} is above ${bytes(MAX_FILE_BYTES)}. Keep only the kernel and what it calls.`;
    throw new Refusal({title: "Nothing was opened", detail});
  }
  await requireReadable(file);
  return file.text();
}

/** @type {(source: string, example: import("./examples.js").Example) => Form} */
const formOf = (source, {launch, arguments: given = {}, sizes = "32, 64, 128, 256, 512, 1024", op}) => ({
  source,
  launch: {...launch},
  arguments: new Map(Object.entries(given).map(([name, texts]) => [name, {...texts}])),
  sweep: {sizes, compares: !!op},
  reference: {op: op ?? "add", texts: {}, settings: {}},
});

export class Draft {
  form = formOf("", {launch: {}});
  /**
   * The example that the source started as.
   *
   * @type {{name: string, source: string} | undefined}
   */
  example;
  /** @type {Editor | undefined} */
  editor;
  /**
   * Those of the last source that compiled.
   *
   * @type {Parameter[] | undefined}
   */
  parameters;

  /** @type {Task<void>} */
  opening = new Task();
  /** @type {Trial<import("./result.js").Outcome>} */
  result = new Trial(this, "result", () => []);
  /** @type {Trial<import("./sweep.js").Sweep>} */
  sweep = new Trial(this, "sweep", ({sweep, reference}) => [sweep, sweep.compares && reference]);
  /** @type {Trial<import("./comparison.js").Comparison>} */
  comparison = new Trial(this, "comparison", ({reference}) => reference);

  constructor() {
    addEventListener("beforeunload", (event) => this.isEdited && event.preventDefault());
  }

  get trials() {
    return [this.result, this.sweep, this.comparison];
  }

  /** One thing runs at a time, so that none disturbs another's times. */
  get isBusy() {
    return [this.opening, ...this.trials].some(({running}) => running);
  }

  get isEdited() {
    return this.form.source !== this.example?.source && this.form.source.trim() !== "";
  }

  /** What the service said of the fields as they now are. */
  get problem() {
    return this.trials.find((trial) => trial.problem && !trial.isOutdated)?.problem;
  }

  /**
   * Puts an example or a file in the editor, after a question if the user's own source is there.
   *
   * @param {string} name an example's, or the file's
   * @param {File} [file]
   * @returns whether it did
   */
  async open(name, file) {
    let isOpen = false;
    await this.opening.run(async (signal) => {
      const reading = file ? textOfFile(file) : text(`console/examples/${name}.cu`, {signal});
      const [source] = await Promise.all([reading, loadEditor()]);
      const detail = "What is in the editor will be lost, and so will its arguments.";
      if (this.isEdited && !(await ask({title: `Replace your source with ${name}?`, detail, verb: "Replace"}))) return;
      const {architecture, device} = this.form.launch;
      this.form = changed(formOf(source, file ? {launch: {}} : EXAMPLES[name]), {architecture, device});
      this.parameters = undefined;
      this.trials.forEach((trial) => trial.clear());
      this.editor ??= new Editor({label: "Source", changed: (edited) => (this.form.source = edited)});
      this.editor.replace(source);
      this.example = file ? undefined : {name, source: this.form.source};
      isOpen = true;
    });
    return isOpen;
  }

  /**
   * Compiles the source, marks its warnings, and gives the form its parameters.
   *
   * @type {(form: Form, signal: AbortSignal) => Promise<{job: Job, parameters: Parameter[]}>}
   */
  async compile(form, signal) {
    const job = await plan(form, compileJob(form), signal);
    const {entry = "", parameters: types = [], log} = launchIn(job);
    const names = parameterNames(form.source, entry, types.length);
    const parameters = (this.parameters = types.map((type, at) => ({...type, name: names[at]})));
    this.mark(form, log);
    redraw();
    return {job, parameters};
  }

  /**
   * Compiles for the device that will run it, and gives the parameters.
   *
   * @type {(form: Form, signal: AbortSignal) => Promise<Parameter[]>}
   */
  async prepare(form, signal) {
    const {parameters} = await this.compile(form, signal);
    if (!typed(form.launch, "threads") && !typed(form.launch, "grid")) {
      throw new Refusal({title: "Nothing was run", detail: "Fill in threads or grid.", field: "threads"});
    }
    await requireClearNames(form, parameters, signal);
    return parameters;
  }

  /**
   * Marks the lines that these texts name, unless the source has changed since it was sent.
   *
   * @type {(form: Form, ...texts: (string | undefined)[]) => void}
   */
  mark(form, ...texts) {
    this.editor?.mark(form.source === this.form.source ? marksIn(...texts) : []);
  }
}

/**
 * Work on the kernel, which knows the form that its outcome answers.
 *
 * @template Value
 * @extends {Task<Value>}
 */
class Trial extends Task {
  /** @type {Form | undefined} */
  #sent;
  #draft;
  #name;
  #ownFields;

  /**
   * @param {Draft} draft
   * @param {string} name the class of its card
   * @param {(form: Form) => unknown} ownFields what it depends on, beside the source, the launch and the arguments
   */
  constructor(draft, name, ownFields) {
    super();
    this.#draft = draft;
    this.#name = name;
    this.#ownFields = ownFields;
  }

  get isOutdated() {
    const {form, parameters = []} = this.#draft;
    /** @param {Form} it */
    const inputsOf = (it) =>
      JSON.stringify([it.source, it.launch, parameters.map((each) => textsOf(it, each)), this.#ownFields(it)]);
    return !this.#sent || inputsOf(this.#sent) !== inputsOf(form);
  }

  /**
   * @param {(form: Form, signal: AbortSignal) => Promise<Value>} work
   * @param {boolean} [isAsked] whether the user started it, and so should be taken to its outcome
   */
  async start(work, isAsked = true) {
    const draft = this.#draft;
    if (draft.isBusy) return;
    const form = (this.#sent = structuredClone(draft.form));
    await this.run((signal) => work(form, signal));
    if (this.problem) draft.mark(form, ...textsIn(this.problem));
    if (isAsked && currentRoute().view === "kernels") onceDrawn("main", (main) => this.#show(main));
  }

  /**
   * Goes to the line or the field at fault, or else to the outcome.
   *
   * @param {HTMLElement} main
   */
  #show(main) {
    const line = this.problem && !this.isOutdated && marksIn(...textsIn(this.problem)).find(isError)?.line;
    if (line) return this.#draft.editor?.goTo(line);
    const faulty = this.problem && main.querySelector("[aria-invalid]");
    if (faulty instanceof HTMLElement) faulty.focus({preventScroll: true});
    reveal(faulty?.parentElement ?? main.querySelector(`.${this.#name}`));
  }

  /** @type {(doing: string, draw: (value: Value) => Child) => Child} */
  outcome(doing, draw) {
    if (this.running) {
      const stop = guardedButton("Stop", () => this.stop());
      return busy(doing, stop);
    }
    if (this.stopped) return notice("It was stopped.");
    if (!this.problem && !this.value) return null;
    return [
      this.isOutdated && notice("The source or the form has changed since this ran."),
      staleIf(this.isOutdated, failureOf(this, {ref: null}), this.value && draw(this.value)),
    ];
  }
}

/** @type {(problem: ProblemDocument) => (string | undefined)[]} */
const textsIn = ({detail, log}) => [detail, log];

/** @type {(mark: import("../../widgets/editor.js").Mark) => boolean} */
const isError = ({severity}) => severity === "error";
