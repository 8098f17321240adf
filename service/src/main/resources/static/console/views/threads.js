// A launch of thread_map, drawn as its grid, blocks and warps.

import {json} from "../api.js";
import {cellCursor} from "../cursor.js";
import {fill, h} from "../dom.js";
import {counted, number, product, shape} from "../format.js";
import {attempt, latestOnly} from "../tasks.js";
import {busy, card, empty, field, form, heading, input, submitButton} from "../widgets.js";

const LANES = 32;
const MAX_THREADS = 16384;
/** Successive multiples of the golden angle are hues that stay far apart. */
const HUE_STEP = 137.5;

/** @typedef {Record<"index" | "block" | "thread" | "warp" | "lane" | "sm" | "cluster", number>} Thread */
/** @typedef {{grid: number[], block: number[], cluster?: number[]}} Launch */

/** @type {View} */
export function threads(page, signal) {
  const rule = {pattern: "\\s*\\d+(\\s*[,x× ]\\s*\\d+){0,2}\\s*", title: "One to three whole numbers, such as 3, 2"};
  const grid = input("grid", "3, 2", {...rule, required: true});
  const block = input("block", "112", {...rule, required: true});
  const cluster = input("cluster", "", {...rule, placeholder: "optional"});
  const drawing = h("div");
  const nextSignal = latestOnly(signal);

  async function run() {
    const given = [grid, block, cluster].filter(({value}) => value.trim());
    const launch = /** @type {Launch} */ (
      Object.fromEntries(given.map(({name, value}) => [name, value.match(/\d+/g)?.map(Number)]))
    );
    const count = product([...launch.grid, ...launch.block]);
    const launching = nextSignal();
    if (count > MAX_THREADS) {
      const advice = `This launch has ${number(count)}. Use ${number(MAX_THREADS)} or fewer.`;
      fill(drawing, card(null, empty("Too many threads to draw", advice)));
      return;
    }
    fill(drawing, card(null, busy("Launching…")));
    await attempt(drawing, async () => {
      const job = await json("v1/ops/thread_map", {method: "POST", body: JSON.stringify(launch), signal: launching});
      fill(drawing, launchCard(launch, job.device, job.outputs.result.data.map(asThread)));
    });
  }

  const fields = h(
    "div",
    {class: "fields"},
    field("Grid", grid, "Blocks along x, or x, y and z"),
    field("Block", block, "Threads a block, 1,024 at most"),
    field("Cluster", cluster, "Blocks a cluster; needs compute capability 9.0"),
    h("div", {class: "row beside"}, submitButton("Launch")),
  );
  page.append(
    heading("Threads", "Every thread of a launch says where it ran."),
    card(null, form(run, fields)),
    drawing,
  );
  run();
}

/** @type {(row: number[]) => Thread} */
const asThread = ([index, block, thread, warp, lane, sm, cluster]) => ({index, block, thread, warp, lane, sm, cluster});

/** @type {(linear: number, extents: number[]) => string} */
const coordinates = (linear, extents) =>
  `(${extents.map((extent, axis) => Math.floor(linear / product(extents.slice(0, axis))) % extent).join(", ")})`;

/** @type {(launch: Launch, device: string, all: Thread[]) => HTMLElement} */
function launchCard(launch, device, all) {
  const cells = all.map(({index}) => h("i", {"data-index": index}));
  const blocks = [...Map.groupBy(all, ({block}) => block).values()].map((members) =>
    blockFigure(launch, members, cells),
  );
  const layout =
    launch.grid.length > 1 ? {class: "blocks", style: {"--columns": launch.grid[0]}} : {class: "blocks flowing"};
  const figure = h("div", {...layout, role: "application", "aria-label": "The grid"}, blocks);
  const readout = h("output", {}, "Point at a thread, or use the arrow keys.");
  const moveTo = cellCursor(figure, all.length, LANES, (at) => {
    const {index, block, thread, warp, lane, sm} = all[at];
    figure.querySelector(".pointed")?.classList.remove("pointed");
    cells[at].classList.add("pointed");
    const place = `block ${coordinates(block, launch.grid)}, thread ${coordinates(thread, launch.block)}`;
    readout.value = `Global index ${index}: ${place}, warp ${warp}, lane ${lane}${sm < 0 ? "" : `, SM ${sm}`}`;
  });
  figure.addEventListener("pointerover", ({target}) =>
    moveTo(Number(/** @type {HTMLElement} */ (target).dataset.index)),
  );
  figure.addEventListener("keydown", ({defaultPrevented}) => {
    if (defaultPrevented) figure.querySelector(".pointed")?.scrollIntoView({block: "nearest", inline: "nearest"});
  });

  const warps = blocks.length * Math.ceil(product(launch.block) / LANES);
  const idle = warps * LANES - all.length;
  const sms = new Set(all.map(({sm}) => sm));
  const facts = [
    counted(blocks.length, "block"),
    counted(warps, "warp"),
    counted(all.length, "thread"),
    counted(idle, "idle lane"),
  ];
  const colours = sms.has(-1)
    ? "The CPU has no SMs, so each block has a colour."
    : `Each of the ${counted(sms.size, "SM")} has a colour.`;
  return card(
    [`A grid of ${shape(launch.grid)}`, h("code", {class: "muted"}, device), h("small", {}, facts.join(" · "))],
    readout,
    figure,
    h("small", {}, `A row is a warp of ${LANES} lanes, and an outline is a lane with no thread. ${colours}`),
  );
}

/** @type {(launch: Launch, members: Thread[], cells: HTMLElement[]) => HTMLElement} */
function blockFigure(launch, members, cells) {
  const [{block, sm, cluster}] = members;
  const place = [launch.cluster && `cluster ${cluster}`, sm >= 0 && `SM ${sm}`].filter(Boolean).join(" · ");
  const warps = [...Map.groupBy(members, ({warp}) => warp)].map(([warp, lanes]) => {
    const idle = Array.from({length: LANES - lanes.length}, () => h("i", {class: "idle"}));
    return h(
      "div",
      {class: "warp"},
      h("small", {}, warp),
      lanes.map(({index}) => cells[index]),
      idle,
    );
  });
  return h(
    "div",
    {class: "block", style: {"--hue": 180 + HUE_STEP * (sm < 0 ? block : sm)}},
    h("div", {class: "row apart"}, h("strong", {}, `Block ${coordinates(block, launch.grid)}`), h("small", {}, place)),
    warps,
  );
}
