// Puts an ONNX model as a program.

import {json, Refusal, requireReadable, upload} from "../../core/api.js";
import {h, onceDrawn, redraw} from "../../core/dom.js";
import {explainRace, faultOfName, nameFor} from "../../core/names.js";
import {choose} from "../../core/route.js";
import {remembered} from "../../core/session.js";
import {Task} from "../../core/task.js";
import {button, field, form, guardedButton, input, select, submitButton} from "../../widgets/controls.js";
import {card, muted, notice, row} from "../../widgets/layout.js";
import {failureOf} from "../../widgets/problems.js";
import {ask} from "../../widgets/question.js";

const emptyForm = () => ({
  modelName: "",
  /** The name that the model's file gave. */
  suggested: "",
  /** The chosen files, which outlast their inputs when another view is opened. */
  files: /** @type {Record<string, File[]>} */ ({model: [], tokenizer: [], data: []}),
  options: {precision: ""},
  textOptions: {pooling: "", normalize: "", maxTokens: "", truncate: ""},
});

const state = remembered(() => ({...emptyForm(), sentShare: 0, task: new Task()}));

export const modelTask = () => state().task;

/** @param {File} file */
export function takeModel(file) {
  take("model", [file]);
  onceDrawn("[name=modelName]", (name) => name.focus());
}

/** @type {(part: string, files: File[]) => void} */
function take(part, files) {
  const draft = state();
  draft.files[part] = files;
  if (part !== "model") return;
  const suggested = nameFor(files[0]?.name ?? "");
  if (!draft.modelName || draft.modelName === draft.suggested) draft.modelName = suggested;
  draft.suggested = suggested;
}

export function modelCard() {
  const draft = state();
  const {files, options, textOptions, task} = draft;
  return card(
    "Put a model",
    form(
      send,
      h(
        "div",
        {class: "fields"},
        field("Model's name", input(draft, "modelName", {required: true}), {
          fault: faultOfName(draft.modelName.trim()),
        }),
        picker("ONNX file", "model", "Such as model.onnx.", {required: !files.model.length}),
        picker("Tokenizer", "tokenizer", "With a tokenizer.json, it embeds text."),
        picker("External data", "data", "Its files of weights, if it has any.", {multiple: true}),
        field("precision", select(options, "precision", ["", "tf32", "float16", "bfloat16"], "the model's own")),
        files.tokenizer.length > 0 && [
          field("pooling", select(textOptions, "pooling", ["", "cls"], "mean")),
          field("normalize", select(textOptions, "normalize", ["", "false"], "true")),
          field("maxTokens", input(textOptions, "maxTokens", {placeholder: "the model's limit"})),
          field("truncate", select(textOptions, "truncate", ["", "true"], "false")),
        ],
      ),
      row(submitButton("Put the model", task.running), task.running && progress(draft.sentShare, task)),
    ),
    task.stopped && notice("The upload was stopped."),
    failureOf(task),
  );
}

/** @type {(label: string, part: string, help: string, attributes?: Attributes) => VNode} */
function picker(label, part, help, attributes) {
  const {files} = state();
  const names = files[part].map(({name}) => name).join(", ");
  const control = h("input", {type: "file", onChange: ({target}) => take(part, [...target.files]), ...attributes});
  const chosen = [names, " ", button("Remove", () => take(part, []), {"aria-label": `Remove ${names}`})];
  const emptied = (/** @type {Element | null} */ parent) => {
    const element = parent?.querySelector("input");
    if (element && !names) element.value = "";
  };
  return h("div", {ref: emptied}, field(label, control, {help: names ? chosen : help}));
}

/** @type {(sentShare: number, task: Task<unknown>) => Child} */
const progress = (sentShare, task) => [
  h("progress", {value: sentShare, "aria-label": "Upload"}),
  sentShare < 1 ? guardedButton("Stop", () => task.stop()) : muted("Checking the model…"),
];

function send() {
  const draft = state();
  const {files, options, textOptions, task} = draft;
  const name = draft.modelName.trim();
  const path = `v1/programs/${name}`;
  const query = {...options, ...(files.tokenizer.length > 0 && textOptions)};
  const body = new FormData();
  Object.entries(files).forEach(([part, chosen]) => chosen.forEach((file) => body.append(part, file)));
  task.run(async (signal) => {
    draft.sentShare = 0;
    const condition = await askForNewVersion(name, path, signal);
    if (!condition) return;
    await Promise.all(Object.values(files).flat().map(requireReadable));
    /** @param {number} share */
    function progressed(share) {
      draft.sentShare = share;
      redraw();
    }
    await upload(path, {query, body}, condition, progressed, signal).catch(explainRace(name));
    // The next model must not be sent with this one's tokenizer or weights.
    Object.assign(draft, emptyForm());
    if (draft === state()) choose("programs", name);
  });
}

/**
 * Asks before a name's callers get another program. It gives the condition of the put, or nothing if the answer is no.
 *
 * @type {(name: string, path: string, signal: AbortSignal) => Promise<Record<string, string> | undefined>}
 */
async function askForNewVersion(name, path, signal) {
  /** @type {Program | undefined} */
  const newest = await json(path, {signal}).catch((error) => {
    if (!(error instanceof Refusal) || error.problem.status !== 404) throw error;
  });
  if (!newest) return {"If-None-Match": "*"};
  const detail = `Calls that name no version then run this model, and not version ${newest.version}.`;
  const agreed = await ask({title: `Put a new version of ${name}?`, detail, verb: "Put it"});
  return agreed ? {"If-Match": `"${newest.version}"`} : undefined;
}
