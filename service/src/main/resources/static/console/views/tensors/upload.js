// Stores a file as a tensor.

import {ANY_FILE, requireReadable, upload} from "../../core/api.js";
import {h, redraw} from "../../core/dom.js";
import {bytes, number, time} from "../../core/format.js";
import {explainRace, faultOfName, nameFor, tensorPath, tensorsFrom} from "../../core/names.js";
import {choose, currentRoute, linkTo} from "../../core/route.js";
import {remembered} from "../../core/session.js";
import {Task} from "../../core/task.js";
import {field, form, guardedButton, input, submitButton} from "../../widgets/controls.js";
import {card, muted, notice, row} from "../../widgets/layout.js";
import {failureOf} from "../../widgets/problems.js";
import {askToReplace} from "../../widgets/question.js";
import {isTable, TableDraft} from "./table.js";

/**
 * @typedef {object} Transfer
 * @property {File} file
 * @property {string} name
 * @property {number} sentBytes
 * @property {number} [replacedVersion]
 */

const state = remembered(() => ({
  file: /** @type {File | undefined} */ (undefined),
  name: "",
  /** The name that was made from the file's. One that the user typed is never changed. */
  suggested: "",
  member: "",
  table: /** @type {TableDraft | undefined} */ (undefined),
  /** How many files were dropped with it. */
  passedOver: 0,
  transfer: /** @type {Transfer | undefined} */ (undefined),
  task: /** @type {Task<TensorInfo>} */ (new Task()),
}));

export const uploadTask = () => state().task;

/**
 * Takes a file that is dropped anywhere on the page, which the browser would otherwise leave to show the file.
 *
 * @param {Map<string, View>} views may claim it by its name
 */
export function takeDrops(views) {
  // A field that shows itself as a file's input takes its own drops.
  const holdsFiles = (/** @type {DragEvent} */ event) =>
    event.dataTransfer?.types.includes("Files") &&
    !(event.target instanceof Element && event.target.matches('.field input[type="file"]'));
  addEventListener("dragover", (event) => holdsFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    const files = event.dataTransfer?.files;
    const fileName = files?.[0]?.name.toLowerCase();
    const [name = "tensors", view] = [...views].find(([, {drops}]) => drops && fileName?.endsWith(drops.suffix)) ?? [];
    // Unlike a followed link, this leaves the focus for the view to place.
    if (currentRoute().view !== name) history.pushState(null, "", linkTo(name));
    scrollTo(0, 0);
    if (files && view) view.drops?.take(files[0]);
    else take(files);
    redraw();
  });
}

/** @param {FileList} [files] */
function take(files) {
  if (!files?.length) return;
  const file = files[0];
  const draft = state();
  const suggested = nameFor(file.name);
  if (!draft.name || draft.name === draft.suggested) draft.name = suggested;
  draft.table?.listing.stop();
  const table = isTable(file) ? new TableDraft(file) : undefined;
  Object.assign(draft, {file, suggested, member: "", table, passedOver: files.length - 1});
  if (!draft.task.running) draft.task.clear();
  redraw();
}

export function uploadCard() {
  const draft = state();
  const {file, table, passedOver, task} = draft;
  const name = draft.name.trim();
  const submit = submitButton("Upload", task.running || table?.listing.running || !!table?.fault);
  const needsName = file && !name ? `Type a name for ${file.name}, in A to Z, digits, and _ . -` : undefined;
  return card(
    null,
    form(
      send,
      h(
        "div",
        {class: "fields"},
        filePicker(file),
        field("Name", input(draft, "name", {required: true}), {
          help: "Letters, digits, and _ . -",
          fault: needsName ?? faultOfName(name),
        }),
        /\.(npz|safetensors)$/i.test(file?.name ?? "") &&
          field("Member", input(draft, "member"), {help: "Which one, if it holds several tensors"}),
        !table && h("div", {class: "row beside"}, submit),
      ),
      file &&
        passedOver > 0 &&
        notice(`Files go one at a time. This is the first of the ${number(passedOver + 1)} dropped.`),
      table && [table.controls(task), row(submit, table.fault && h("span", {class: "fault"}, table.fault))],
    ),
    draft.transfer && outcome(draft.transfer, task),
    failureOf(task),
  );
}

/**
 * The input is hidden under its label, since it can't show a file that was dropped, or chosen before a change of view.
 *
 * @param {File} [file]
 */
const filePicker = (file) =>
  h(
    "label",
    {class: "drop"},
    h("input", {
      type: "file",
      "aria-label": "File",
      required: !file,
      onChange({target}) {
        take(target.files);
        target.value = "";
      },
    }),
    h("strong", {class: "wrap"}, file?.name ?? "Drop a file here, or choose one"),
    h("small", {}, file ? bytes(file.size) : "CSV, Parquet, Arrow, .npy, .npz, safetensors or JSON"),
  );

function send() {
  const draft = state();
  const {file, table, task} = draft;
  if (!file || task.running) return;
  const name = draft.name.trim();
  const content = table?.request() ?? {query: {member: draft.member.trim()}, body: file, headers: ANY_FILE};
  task.clear();
  draft.transfer = undefined;
  task.run(async (signal) => {
    const replaced = await askToReplace([name], signal);
    if (!replaced) return;
    await requireReadable(file);
    const transfer = (draft.transfer = {file, name, sentBytes: 0, replacedVersion: replaced.get(name)});
    /** @type {Record<string, string>} */
    const condition = replaced.has(name) ? {"If-Match": `"${replaced.get(name)}"`} : {"If-None-Match": "*"};
    /** @param {number} sentShare */
    function progressed(sentShare) {
      transfer.sentBytes = Math.floor(sentShare * transfer.file.size);
      redraw();
    }
    progressed(0);
    const stored = await upload(tensorPath(name), content, condition, progressed, signal).catch(explainRace(name));
    if (draft.file === file) Object.assign(draft, {file: undefined, table: undefined, name: "", member: ""});
    if (draft === state()) choose("tensors", name);
    return stored;
  });
}

/** @type {(transfer: Transfer, task: Task<TensorInfo>) => Child} */
function outcome({file, name, sentBytes, replacedVersion}, task) {
  if (task.running) {
    // Once the service has every byte, it stores them whether or not the browser stays.
    const isSent = sentBytes >= file.size;
    return row(
      h("progress", {max: file.size, value: sentBytes, class: "wide", "aria-label": "Upload"}),
      muted(isSent ? `Writing ${name} to disk…` : `${name}: ${bytes(sentBytes)} of ${bytes(file.size)}`),
      !isSent && guardedButton("Stop", () => task.stop()),
    );
  }
  if (task.value) {
    const link = h("a", {href: linkTo("tensors", name)}, name);
    return h(
      "p",
      {class: "wrap", role: "status"},
      `Stored ${file.name} as `,
      link,
      ` at ${time(task.value.updatedAt)}.`,
    );
  }
  if (!task.stopped) return null;
  // The last bytes may have left just before the stop, so the service is asked what came of it.
  const found = tensorsFrom(name).data?.tensors.find((tensor) => tensor.name === name);
  return found && found.version !== replacedVersion
    ? notice(`You stopped the upload, but ${name} was written at ${time(found.updatedAt)}.`)
    : notice("The upload was stopped.");
}
