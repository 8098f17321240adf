// Each device's live readings, and where recent jobs spent their time.

import {Component, h, redraw} from "../core/dom.js";
import {bytes, counted, duration, number} from "../core/format.js";
import {live} from "../core/live.js";
import {linkTo} from "../core/route.js";
import {phaseBar, phaseLegend} from "../figures/phases.js";
import {livePlot, WINDOW_SECONDS} from "../figures/plots.js";
import {badge, card, empty, minor, notice, numeric, table} from "../widgets/layout.js";
import {loaded} from "../widgets/problems.js";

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
export const devices = {
  title: "Devices",
  lead: "What each device is doing, and where recent jobs spent their time.",
  draw() {
    const [hardware, recent, compiled] = ["devices", "timings", "kernels"].map((name) => live(`actuator/${name}`));
    const cards = loaded(hardware, (/** @type {Hardware} */ {summary, devices, backgroundJobs}) => [
      h("p", {}, summary),
      backgroundJobs && backgroundJobs.queued + backgroundJobs.running > 0 && backlog(backgroundJobs),
      devices.map((device) => deviceCard(device, record(device, hardware.receivedAt), hardware.isCurrent)),
    ]);
    return [
      cards,
      hardware.data && loaded(recent, ({timings}) => timingsCard(timings)),
      compiled.data?.kernels.length > 0 && loaded(compiled, ({kernels}) => kernelsCard(kernels)),
    ];
  },
};

/**
 * Background jobs wait in a queue of their own, before they come to any device's.
 *
 * @type {(jobs: {queued: number, running: number}) => VNode}
 */
const backlog = ({queued, running}) =>
  notice(`Background jobs, of all tenants: ${number(running)} running, and ${number(queued)} queued for a device.`);

/**
 * Adds a reading to its device's history, unless it is there already.
 *
 * @type {(device: Device, receivedAt: number) => Sample[]}
 */
function record(device, receivedAt) {
  const seconds = receivedAt / 1000;
  const samples = (histories.get(device.id) ?? []).filter((sample) => sample.seconds > seconds - WINDOW_SECONDS);
  const last = samples.at(-1)?.seconds;
  if (seconds - (last ?? seconds) > GAP_SECONDS) samples.push({seconds: seconds - 1});
  if (seconds !== last) samples.push({seconds, device});
  histories.set(device.id, samples);
  return samples;
}

/** @type {(device: Device, samples: Sample[], isCurrent: boolean) => VNode} */
function deviceCard(device, samples, isCurrent) {
  const status = device.lost ? "lost" : device.serving ? "serving" : "on request";
  const gauges = GAUGES.filter(({lines}) => samples.some(({device}) => device && lines[0].read(device) !== undefined));
  const properties = Object.entries(device.properties).map(([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, typeof value === "object" ? JSON.stringify(value) : String(value))),
  );
  return card(
    [device.name, h("code", {class: "muted"}, device.id), badge(isCurrent ? status : "unknown")],
    h("div", {class: "gauges"}, ...gauges.map((gauge) => h(GaugeFigure, {key: gauge.title, gauge, device, samples}))),
    !Object.keys(device.readings).length && h("small", {}, "This device reports no utilisation, power or temperature."),
    h("details", {}, h("summary", {}, "Properties"), h("dl", {}, properties)),
  );
}

/**
 * A plot under its latest reading, or under the one that is pointed at.
 *
 * @extends {Component<{gauge: Gauge, device: Device, samples: Sample[]}>}
 */
class GaugeFigure extends Component {
  /** @type {number | null} */
  #pointed = null;

  /** @param {number | null} sample */
  #point = (sample) => {
    if (sample !== this.#pointed) redraw();
    this.#pointed = sample;
  };

  render() {
    const {gauge, device: latest, samples} = this.props;
    const {title, lines, text, least} = gauge;
    const shown = samples.at(this.#pointed ?? -1)?.device;
    const reading = shown && lines[0].read(shown) !== undefined ? text(shown) : "–";
    const columns = lines.map(({read}) => samples.map(({device}) => (device && read(device)) ?? null));
    return h(
      "figure",
      {"aria-label": title},
      h("figcaption", {}, title, h("strong", {}, reading)),
      livePlot(lines, [samples.map(({seconds}) => seconds), ...columns], least(latest), this.#point),
    );
  }
}

/** @type {(timings: Timing[]) => VNode} */
function timingsCard(timings) {
  const title = "Where the time goes";
  if (!timings.length) {
    const link = h("a", {href: linkTo("playground")}, "the playground");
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
    table(
      ["Op", minor("Device"), numeric("Jobs"), numeric("Median"), minor(numeric("95th percentile")), "Phases"],
      rows,
    ),
    phaseLegend(),
  );
}

/** @type {(kernels: LoadedKernel[]) => VNode} */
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
  const columns = [
    "Kernel",
    "Variant",
    "Device",
    ...["Registers", "Shared memory", "Spills", "Occupancy"].map(numeric),
  ];
  return card(counted(kernels.length, "loaded kernel"), table(columns, rows));
}
