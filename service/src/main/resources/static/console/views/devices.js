// Each device's live readings, and where recent jobs spent their time.

import {json} from "../api.js";
import {h, refill} from "../dom.js";
import {bytes, counted, duration, number} from "../format.js";
import {phaseBar, phaseLegend} from "../phases.js";
import {livePlot, WINDOW_SECONDS} from "../plots.js";
import {poll} from "../tasks.js";
import {badge, card, empty, heading, table} from "../widgets.js";

const MIB = 2 ** 20;
const GIB = 2 ** 30;
/** Samples further apart than this are not joined by a line. */
const GAP_SECONDS = 5;

/**
 * @typedef {object} Gauge
 * @property {string} title
 * @property {{label: string, series: number, read: (device: Device) => number | undefined}[]} lines
 * @property {(device: Device) => string} text
 * @property {(device: Device) => number} least how far its axis reaches, at least
 */

/** @type {(title: string, reading: string, unit: string, series: number) => Gauge} */
const sensor = (title, reading, unit, series) => ({
  title,
  lines: [{label: title, series, read: ({readings}) => readings[reading]}],
  text: ({readings}) => `${number(readings[reading] ?? 0)} ${unit}`,
  least: () => 100,
});

/** @type {(device: Device) => number} */
const cardBytes = ({readings}) => MIB * ((readings.memoryUsedMib ?? 0) + (readings.memoryFreeMib ?? 0));

/** @type {Gauge[]} */
const GAUGES = [
  sensor("Utilisation", "utilizationPercent", "%", 0),
  {
    title: "Memory, GiB",
    lines: [{label: "used", series: 1, read: ({readings}) => readings.memoryUsedMib && readings.memoryUsedMib / 1024}],
    text: (device) => `${bytes(MIB * (device.readings.memoryUsedMib ?? 0))} of ${bytes(cardBytes(device))}`,
    least: (device) => cardBytes(device) / GIB,
  },
  sensor("Power", "powerWatts", "W", 2),
  sensor("Temperature", "temperatureCelsius", "°C", 4),
  {
    title: "Jobs",
    lines: [
      {label: "running", series: 0, read: ({queue}) => queue.runningJobs},
      {label: "waiting", series: 7, read: ({queue}) => queue.waitingJobs},
    ],
    text: ({queue}) => `${queue.runningJobs} running, ${number(queue.waitingJobs)} waiting`,
    least: ({queue}) => Math.max(4, queue.lanes),
  },
  {
    title: "Held by Warpline, GiB",
    lines: [{label: "held", series: 3, read: ({memory}) => memory.usedBytes / GIB}],
    text: ({memory}) => `${bytes(memory.usedBytes)} of ${bytes(memory.budgetBytes)}`,
    least: () => 0.25,
  },
];

/**
 * By device, and kept while other views are open. A sample with no device breaks the lines.
 *
 * @typedef {{seconds: number, device?: Device}} Sample
 * @type {Map<string, Sample[]>}
 */
const histories = new Map();

/** @type {View} */
export function devices(page, signal) {
  const [summary, problems, timings, kernels] = [
    h("span", {}, "What each device is doing."),
    h("div"),
    h("div"),
    h("div"),
  ];
  const cards = h("div", {class: "stack"});
  /** @type {Map<string, (device: Device) => void>} */
  const updates = new Map();
  page.append(heading("Devices", summary), problems, cards, timings, kernels);

  poll(problems, signal, async (polling) => {
    const [hardware, recent, loaded] = await Promise.all(
      ["devices", "timings", "kernels"].map((name) => json(`actuator/${name}`, {signal: polling})),
    );
    refill(summary, hardware.summary, () => hardware.summary);
    for (const device of hardware.devices) {
      if (!updates.has(device.id)) updates.set(device.id, addCard(cards, device, signal));
      updates.get(device.id)?.(device);
    }
    refill(timings, recent, () => timingsCard(recent.timings));
    refill(kernels, loaded, () => loaded.kernels.length > 0 && kernelsCard(loaded.kernels));
  });
}

/** @type {(cards: Element, first: Device, signal: AbortSignal) => (device: Device) => void} */
function addCard(cards, first, signal) {
  const state = h("span");
  const gauges = GAUGES.map((gauge) => gaugeFigure(gauge, first, signal));
  const note = h("small", {}, "This device reports no utilisation, power or temperature.");
  const properties = Object.entries(first.properties).map(([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, typeof value === "object" ? JSON.stringify(value) : String(value))),
  );
  cards.append(
    card(
      [first.name, h("code", {class: "muted"}, first.id), state],
      h(
        "div",
        {class: "gauges"},
        gauges.map(({element}) => element),
      ),
      note,
      h("details", {}, h("summary", {}, "Properties"), h("dl", {}, properties)),
    ),
  );
  return (device) => {
    const status = device.lost ? "lost" : device.serving ? "serving" : "on request";
    refill(state, status, () => badge(status));
    note.hidden = Object.keys(device.readings).length > 0;
    const samples = record(device);
    gauges.forEach(({update}) => update(samples));
  };
}

/** @type {(device: Device) => Sample[]} */
function record(device) {
  const seconds = Date.now() / 1000;
  const samples = (histories.get(device.id) ?? []).filter((sample) => sample.seconds > seconds - WINDOW_SECONDS);
  if (seconds - (samples.at(-1)?.seconds ?? seconds) > GAP_SECONDS) samples.push({seconds: seconds - 1});
  samples.push({seconds, device});
  histories.set(device.id, samples);
  return samples;
}

/** @type {(gauge: Gauge, first: Device, signal: AbortSignal) => {element: Element, update: (samples: Sample[]) => void}} */
function gaugeFigure({title, lines, text, least}, first, signal) {
  /** @type {Sample[]} */
  let samples = [];
  const reading = h("strong");
  /** @param {number | null} pointedAt */
  function caption(pointedAt) {
    const device = samples.at(pointedAt ?? -1)?.device;
    reading.textContent = device && lines[0].read(device) !== undefined ? text(device) : "–";
  }
  const {element: canvas, plot} = livePlot(lines, () => least(samples.at(-1)?.device ?? first), caption, signal);
  const element = h("figure", {"aria-label": title}, h("figcaption", {}, title, reading), canvas);
  return {
    element,
    update(latest) {
      samples = latest;
      const columns = lines.map(({read}) => samples.map(({device}) => (device && read(device)) ?? null));
      element.hidden = columns[0].every((value) => value === null);
      plot.setData([samples.map(({seconds}) => seconds), ...columns]);
      caption(plot.cursor.idx ?? null);
    },
  };
}

/** @type {(timings: Timing[]) => HTMLElement} */
function timingsCard(timings) {
  const title = "Where the time goes";
  if (!timings.length) {
    const link = h("a", {href: "#/playground", "data-focus": "playground"}, "the playground");
    return card(title, empty("No job has run yet", "Run one in ", link, ", and its phases appear here."));
  }
  const rows = timings.map(({op, device, jobs, phases}) => [
    h("code", {}, op),
    device,
    number(jobs),
    duration(phases.total.medianMs),
    duration(phases.total.p95Ms),
    phaseBar((phase) => phases[phase]?.medianMs),
  ]);
  return card(
    title,
    table(["Op", "Device", "#Jobs", "#Median", "#95th percentile", "Median phases"], rows),
    phaseLegend(),
  );
}

/** @type {(kernels: LoadedKernel[]) => HTMLElement} */
function kernelsCard(kernels) {
  const rows = kernels.map((kernel) => [
    h("code", {}, kernel.name),
    h("span", {class: "wrap muted"}, kernel.variant),
    kernel.device,
    kernel.registers,
    bytes(kernel.sharedBytes),
    bytes(kernel.spillBytes),
    `${number(100 * kernel.occupancy)} %`,
  ]);
  const columns = ["Kernel", "Variant", "Device", "#Registers", "#Shared memory", "#Spills", "#Occupancy"];
  return card(counted(kernels.length, "loaded kernel"), table(columns, rows));
}
