// Puts an ONNX model as a program.

import {json, Refusal, requireReadable, upload} from "../../core/api.js";
import {h, redraw} from "../../core/dom.js";
import {explainRace, faultOfName} from "../../core/names.js";
import {choose} from "../../core/route.js";
import {remembered} from "../../core/session.js";
import {Task} from "../../core/task.js";
import {field, form, guardedButton, input, select, submitButton} from "../../widgets/controls.js";
import {card, muted, notice, row} from "../../widgets/layout.js";
import {failureOf} from "../../widgets/problems.js";
import {ask} from "../../widgets/question.js";

const state = remembered(() => ({
  modelName: "",
  /** The chosen files, which outlast their inputs when another view is opened. */
  files: /** @type {Record<string, File[]>} */ ({model: [], tokenizer: [], data: []}),
  options: {precision: ""},
  textOptions: {pooling: "", normalize: "", maxTokens: "", truncate: ""},
  sentShare: 0,
  task: new Task(),
}));

export const modelTask = () => state().task;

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
  const control = h("input", {type: "file", onChange: ({target}) => (files[part] = [...target.files]), ...attributes});
  return field(label, control, {help: files[part].map(({name}) => name).join(", ") || help});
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
