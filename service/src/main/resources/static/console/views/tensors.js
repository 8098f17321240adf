// Stored tensors: uploading, listing and previewing them.

import {json, jsonIfFound, Refusal, upload, withQuery} from "../api.js";
import {fill, h, refill} from "../dom.js";
import {bytes, number, product, shape, time} from "../format.js";
import {heatMap, VECTOR_COLUMNS} from "../heatmap.js";
import {downloadButton} from "../result.js";
import {attempt, latestOnly, poll} from "../tasks.js";
import {badge, busy, button, card, empty, field, form, heading, input, pager, submitButton, table} from "../widgets.js";

const PAGE = 20;
const PREVIEW_ROWS = 128;
const PREVIEW_ELEMENTS = 2 ** 18;

/** @type {(name: string) => string} */
const pathOf = (name) => `v1/tensors/${encodeURIComponent(name)}`;

/** @type {View} */
export function tensors(page, signal, chosen) {
  const [problems, refusals, list, detail] = [h("div"), h("div"), h("div"), h("div")];
  const nextPreview = latestOnly(signal);
  /** @type {string[]} */
  const cursors = [];

  const refresh = poll(problems, signal, async (polling) => {
    /** @type {{tensors: TensorInfo[], nextCursor?: string}} */
    const listed = await json(withQuery("v1/tensors", {limit: PAGE, cursor: cursors.at(-1)}), {signal: polling});
    const none = () => empty("No stored tensors", "Upload one above. Its name then works as an operand of any op.");
    refill(list, [listed, chosen, cursors], () =>
      card(
        null,
        listed.tensors.length ? tensorTable(listed.tensors) : none(),
        pager(cursors, listed.nextCursor, refresh),
      ),
    );
    let tensor = listed.tensors.find(({name}) => name === chosen);
    if (!tensor && chosen && (listed.nextCursor || cursors.length)) {
      tensor = await jsonIfFound(`${pathOf(chosen)}/info`, {signal: polling});
      if (!tensor) chosen = "";
    }
    refill(detail, tensor?.version ?? null, () => tensor && previewCard(tensor, nextPreview));
  });
  page.append(
    heading("Tensors", "Data that is sent once, kept on disk, and held on the device between jobs."),
    problems,
    uploadCard(choose),
    refusals,
    h("div", {class: "split"}, list, detail),
  );

  /** @param {TensorInfo[]} shown */
  function tensorTable(shown) {
    const rows = shown.map((tensor) => {
      const {name} = tensor;
      return [
        button(name, () => choose(name), {
          class: "link wrap",
          "data-focus": name,
          "aria-current": name === chosen && "true",
        }),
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
        button("Delete", () => remove(tensor), {"aria-label": `Delete ${name}`, "data-focus": `delete ${name}`}),
      ];
    });
    return table(["Name", "Type", "Shape", "#Size", "Held on", "Written", "#Action"], rows);
  }

  /** @param {string} name */
  async function choose(name) {
    if (signal.aborted) return;
    chosen = name;
    history.replaceState(null, "", `#/tensors/${name}`);
    await refresh();
    detail.scrollIntoView({block: "nearest"});
  }

  /** @param {TensorInfo} tensor */
  async function remove({name, version}) {
    if (!confirm(`Delete ${name}? This can't be undone.`)) return;
    fill(refusals);
    await attempt(refusals, () => json(pathOf(name), {method: "DELETE", headers: {"If-Match": `"${version}"`}}));
    await refresh();
  }
}

/**
 * An upload goes on when the user opens another view.
 *
 * @type {(stored: (name: string) => unknown) => HTMLElement}
 */
function uploadCard(stored) {
  const file = h("input", {type: "file", required: true});
  const name = input("name", "", {required: true});
  const member = input("member");
  const replace = h("input", {type: "checkbox"});
  const start = submitButton("Upload");
  const status = h("div");
  file.addEventListener("change", () => {
    const stem = file.files?.[0]?.name.replace(/\.[^.]*$/, "") ?? "";
    name.value = stem.replace(/^[.-]|[^\w.-]+/g, "_").slice(0, 128);
  });

  async function send() {
    const chosen = file.files?.[0];
    if (!chosen) return;
    const target = name.value.trim();
    const stopping = new AbortController();
    const bar = h("progress", {max: chosen.size, value: 0, class: "wide", "aria-label": "Upload"});
    const sent = h("span", {class: "muted"});
    const stop = button("Stop", () => {
      stopping.abort();
      fill(status, h("p", {role: "status"}, "The upload was stopped."));
    });
    /** @param {number} count */
    function progressed(count) {
      bar.value = count;
      sent.textContent = count < bar.max ? `${bytes(count)} of ${bytes(bar.max)}` : "Writing to disk…";
    }
    fill(status, h("div", {class: "row"}, bar, sent, stop));
    start.disabled = true;
    await attempt(status, async () => {
      const path = withQuery(pathOf(target), {member: member.value.trim()});
      await upload(path, chosen, replace.checked ? {} : {"If-None-Match": "*"}, progressed, stopping.signal).catch(
        explainClash,
      );
      fill(status, h("p", {role: "status"}, `Stored ${chosen.name} as ${target}.`));
      stored(target);
    });
    start.disabled = false;
  }

  const fields = h(
    "div",
    {class: "fields"},
    field("File", file, ".npy, .npz, safetensors or JSON"),
    field("Name", name, "Letters, digits, and _ . -"),
    field("Member", member, "Of an archive with several tensors"),
    h("div", {class: "row beside"}, start, h("label", {class: "row"}, replace, "Replace if it exists")),
  );
  return card(null, form(send, fields), status);
}

/**
 * Reads a window of rows from disk, so that looking at a tensor moves nothing to a device.
 *
 * @type {(tensor: TensorInfo, nextSignal: () => AbortSignal) => HTMLElement}
 */
function previewCard(tensor, nextSignal) {
  const [rows = 1, ...rest] = tensor.shape;
  const span = rest.length ? Math.min(PREVIEW_ROWS, Math.floor(PREVIEW_ELEMENTS / product(rest))) : VECTOR_COLUMNS ** 2;
  const [figure, problems] = [h("div"), h("div")];
  const first = input("first", "0", {type: "number", min: 0, max: rows - 1, required: true});

  async function show() {
    const start = Number(first.value);
    const stop = Math.min(rows, start + span);
    const path = withQuery(pathOf(tensor.name), {rows: tensor.shape.length ? `${start}:${stop}` : undefined});
    fill(figure, busy("Reading…"));
    await attempt(figure, async () => {
      const window = await json(path, {signal: nextSignal()});
      const extent = rows > span && h("small", {}, `Rows ${number(start)} to ${number(stop - 1)} of ${number(rows)}`);
      fill(figure, heatMap(window, start), extent);
    });
  }

  const previewable = tensor.bytes > 0 && span > 0;
  if (previewable) show();
  else if (tensor.bytes === 0) fill(figure, empty("It has no elements"));
  else fill(figure, empty("Too wide to preview", `One row has more than ${number(PREVIEW_ELEMENTS)} elements.`));
  const facts = [tensor.dtype, shape(tensor.shape), tensor.expiresAt && `expires ${time(tensor.expiresAt)}`];
  return card(
    [h("span", {class: "wrap"}, tensor.name), h("small", {}, facts.filter(Boolean).join(" · "))],
    figure,
    problems,
    h(
      "div",
      {class: "row apart"},
      previewable &&
        rows > span &&
        form(show, h("div", {class: "row"}, h("label", {class: "row"}, "From row", first), h("button", {}, "Show"))),
      downloadButton(pathOf(tensor.name), tensor.name, tensor.dtype, problems),
    ),
  );
}

/**
 * Rewords the error for a name that is taken, which the service explains in terms of HTTP headers.
 *
 * @type {(error: unknown) => never}
 */
function explainClash(error) {
  if (!(error instanceof Refusal) || error.problem.status !== 412) throw error;
  throw new Refusal({title: "That name is taken", detail: "Choose another, or tick “Replace if it exists”."});
}
