// A launch of thread_map, drawn as its grid, blocks and warps.

import {controlsFor, hasFault, membersOf} from "../calls/fields.js";
import {objectOf, readIntegers} from "../calls/literals.js";
import {json, Refusal} from "../core/api.js";
import {h, memoized, onceDrawn} from "../core/dom.js";
import {counted, dotted, number, product, shape} from "../core/format.js";
import {remembered} from "../core/session.js";
import {Task} from "../core/task.js";
import {cellCursor} from "../figures/cursor.js";
import {form, submitButton} from "../widgets/controls.js";
import {busy, card, empty, notice, staleIf} from "../widgets/layout.js";
import {failureOf} from "../widgets/problems.js";

const LANES = 32;
const MAX_THREADS = 16384;
/** Successive multiples of the golden angle are hues that stay far apart. */
const HUE_STEP = 137.5;

/** @typedef {Record<"index" | "block" | "thread" | "warp" | "lane" | "sm" | "cluster", number>} Thread */
/** @typedef {{grid: number[], block: number[], cluster?: number[]}} Launch */
/** @typedef {{sent: string, launch: Launch, device: string, all: Thread[], cursor: {at?: number}}} Launched */

const FIELDS = [
  {name: "grid", label: "Grid", required: true, help: "Blocks along x, or x, y and z"},
  {name: "block", label: "Block", required: true, help: "Threads a block, 1024 at most"},
  {name: "cluster", label: "Cluster", help: "Blocks a cluster; needs compute capability 9.0"},
].map((field) => ({...field, read: readIntegers}));

const state = remembered(() => ({
  texts: {grid: "3, 2", block: "112"},
  task: /** @type {Task<Launched>} */ (new Task()),
  wasOpened: false,
}));

/** @type {View} */
export const threads = {
  title: "Threads",
  lead: "Every thread of a launch says where it ran.",
  tasks: () => [state().task],
  draw() {
    const draft = state();
    const {texts, task} = draft;
    const body = objectOf(membersOf(FIELDS, texts));
    const run = () => task.run((signal) => launch(body, signal));
    if (!draft.wasOpened) run();
    draft.wasOpened = true;

    const start = h("div", {class: "row beside"}, submitButton("Launch", task.running));
    const isOutdated = hasFault(FIELDS, texts) || task.value?.sent !== body;
    const drawing = task.value && [
      isOutdated && notice("The form has changed since this launch. Launch it again to see the new one."),
      staleIf(isOutdated, launchCard(task.value)),
    ];
    return [
      card(null, form(run, h("div", {class: "fields"}, controlsFor(FIELDS, texts), start))),
      task.running
        ? card(null, busy("Launching…"))
        : (drawing ?? failureOf(task) ?? card(null, empty("Nothing is launched"))),
    ];
  },
};

/** @type {(body: string, signal: AbortSignal) => Promise<Launched>} */
async function launch(body, signal) {
  const launch = JSON.parse(body, (name, value) =>
    FIELDS.some((field) => field.name === name) ? [value].flat() : value,
  );
  const count = product([...launch.grid, ...launch.block]);
  if (count > MAX_THREADS) {
    const detail = `This launch has ${number(count)}. Use ${number(MAX_THREADS)} or fewer.`;
    throw new Refusal({title: "Too many threads to draw", detail});
  }
  const {device, outputs} = await json("v1/ops/thread_map", {method: "POST", body, signal});
  return {sent: body, launch, device, all: outputs.result.data.map(asThread), cursor: {}};
}

/** @type {(row: number[]) => Thread} */
const asThread = ([index, block, thread, warp, lane, sm, cluster]) => ({index, block, thread, warp, lane, sm, cluster});

/** @type {(linear: number, extents: number[]) => string} */
const coordinates = (linear, extents) =>
  `(${extents.map((extent, axis) => Math.floor(linear / product(extents.slice(0, axis))) % extent).join(", ")})`;

/** Each block's threads and its figure. Only the block that is pointed at is drawn anew. */
const blocksOf = memoized((/** @type {Launched} */ {launch, all}) =>
  [...Map.groupBy(all, ({block}) => block).values()].map((members) => ({
    members,
    figure: blockFigure(launch, members),
  })),
);

/** @param {Launched} launched */
function launchCard(launched) {
  const {launch, device, all, cursor} = launched;
  const pointed = all[cursor.at ?? -1];
  const blocks = blocksOf(launched).map(({members, figure}) =>
    members[0].block === pointed?.block ? blockFigure(launch, members, pointed) : figure,
  );
  const layout =
    launch.grid.length > 1 ? {class: "blocks", style: {"--columns": launch.grid[0]}} : {class: "blocks flowing"};
  /** @param {{target: HTMLElement}} event */
  const point = ({target}) => target.dataset.index && (cursor.at = Number(target.dataset.index));
  const follow = () => onceDrawn(".pointed", (cell) => cell.scrollIntoView({block: "nearest", inline: "nearest"}));
  const figure = h(
    "div",
    {...layout, "aria-label": "The grid", ...cellCursor(cursor, all.length, LANES), onPointerOver: point},
    blocks,
  );

  const warps = blocks.length * Math.ceil(product(launch.block) / LANES);
  const sms = new Set(all.map(({sm}) => sm));
  const facts = dotted(
    counted(blocks.length, "block"),
    counted(warps, "warp"),
    counted(all.length, "thread"),
    counted(warps * LANES - all.length, "idle lane"),
  );
  const colours = sms.has(-1)
    ? "The CPU has no SMs, so each block has a colour."
    : `Each of the ${counted(sms.size, "SM")} has a colour.`;
  return card(
    [`A grid of ${shape(launch.grid)}`, h("code", {class: "muted"}, device), h("small", {}, facts)],
    h("output", {class: "pinned"}, pointed ? placeOf(pointed, launch) : "Point at a thread, or use the arrow keys."),
    h("div", {onKeyDown: (event) => event.defaultPrevented && follow()}, figure),
    h("small", {}, `A row is a warp of ${LANES} lanes, and an outline is a lane with no thread. ${colours}`),
  );
}

/** @type {(thread: Thread, launch: Launch) => string} */
function placeOf({index, block, thread, warp, lane, sm}, launch) {
  const place = `block ${coordinates(block, launch.grid)}, thread ${coordinates(thread, launch.block)}`;
  return `Global index ${index}: ${place}, warp ${warp}, lane ${lane}${sm < 0 ? "" : `, SM ${sm}`}`;
}

/** @type {(launch: Launch, members: Thread[], pointed?: Thread) => VNode} */
function blockFigure(launch, members, pointed) {
  const [{block, sm, cluster}] = members;
  const place = dotted(launch.cluster && `cluster ${cluster}`, sm >= 0 && `SM ${sm}`);
  const warps = [...Map.groupBy(members, ({warp}) => warp)].map(([warp, lanes]) =>
    h(
      "div",
      {class: "warp"},
      h("small", {}, warp),
      lanes.map((lane) => h("i", {"data-index": lane.index, class: lane === pointed ? "pointed" : null})),
      Array.from({length: LANES - lanes.length}, () => h("i", {class: "idle"})),
    ),
  );
  return h(
    "div",
    {class: "block", style: {"--hue": 180 + HUE_STEP * (sm < 0 ? block : sm)}},
    h("div", {class: "row apart"}, h("strong", {}, `Block ${coordinates(block, launch.grid)}`), h("small", {}, place)),
    warps,
  );
}
