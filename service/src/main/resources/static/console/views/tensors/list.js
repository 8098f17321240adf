// Stored tensors: searching, listing and deleting them.

import {json} from "../../core/api.js";
import {h} from "../../core/dom.js";
import {bytes, shape, time} from "../../core/format.js";
import {describeTensor, explainRace, tensorPath} from "../../core/names.js";
import {choose, currentRoute} from "../../core/route.js";
import {remembered} from "../../core/session.js";
import {Task} from "../../core/task.js";
import {checkbox, guardedButton} from "../../widgets/controls.js";
import {badge, card, empty, minor, numeric, table} from "../../widgets/layout.js";
import {Listing} from "../../widgets/listing.js";
import {failureOf} from "../../widgets/problems.js";
import {ask} from "../../widgets/question.js";
import {preview} from "./preview.js";
import {uploadCard, uploadTask} from "./upload.js";

const state = remembered(() => ({listing: new Listing("tensors"), removal: new Task(), withScratch: false}));

/** @type {View} */
export const tensors = {
  title: "Tensors",
  lead: "Data that is sent once, kept on disk, and held on the device between jobs.",
  tasks: () => [uploadTask(), state().removal],
  draw(chosen) {
    const {listing, removal, withScratch} = state();
    const contains = listing.search.trim();
    const none = contains
      ? empty("No tensor matches", `No name holds “${contains}”.`)
      : empty("No stored tensors", "Upload one above. Its name then works as an operand of any op.");
    // A NumPy script may hold thousands of scratch tensors, so they are listed only on request, or in a search.
    const durable = withScratch || contains ? "" : "true";
    const scratchSwitch = checkbox("Show scratch tensors", withScratch, (checked) => (state().withScratch = checked));
    const list = listing.page({contains, durable}, (shown) => (shown.length ? tensorTable(shown, chosen) : none));
    const detail = listing.detail("tensor", chosen, `${tensorPath(chosen)}/info`, preview);
    return [
      uploadCard(),
      failureOf(removal),
      h("div", {class: "split"}, card(null, listing.searchField("Search by name"), scratchSwitch, list), detail),
    ];
  },
};

/** @type {(shown: TensorInfo[], chosen: string) => VNode} */
function tensorTable(shown, chosen) {
  const rows = shown.map((tensor) => [
    state().listing.link(tensor.name, tensor.name, chosen),
    tensor.dtype,
    shape(tensor.shape),
    bytes(tensor.bytes),
    h(
      "span",
      {class: "row"},
      badge(tensor.durable ? "disk" : "scratch"),
      tensor.devices?.map((id) => badge(id, "serving")),
    ),
    time(tensor.updatedAt),
    guardedButton("Delete", () => remove(tensor), {
      "aria-label": `Delete ${tensor.name}`,
      "aria-disabled": state().removal.running,
    }),
  ]);
  const facts = [numeric("Size"), "Held on", "Written"].map(minor);
  const names = shown.map(({name}) => name);
  return table(["Name", minor("Type"), "Shape", ...facts, numeric("Action")], rows, names);
}

/**
 * Deletes the version that the question described, and no later one.
 *
 * @param {TensorInfo} tensor
 */
const remove = (tensor) =>
  state().removal.run(async () => {
    const {name, version} = tensor;
    const detail = `This deletes ${describeTensor(tensor)}, and can't be undone.`;
    if (!(await ask({title: `Delete ${name}?`, detail, verb: "Delete"}))) return;
    await json(tensorPath(name), {method: "DELETE", headers: {"If-Match": `"${version}"`}}).catch(explainRace(name));
    if (currentRoute().choice === name) choose("tensors");
  });
