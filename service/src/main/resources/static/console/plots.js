// Line plots, which uPlot draws, and bars.

import uPlot from "../webjars/uplot/1.6.30/dist/uPlot.esm.js";
import {h} from "./dom.js";
import {number} from "./format.js";
import {resolve, themeEvents} from "./theme.js";
import {seriesColour, swatch} from "./widgets.js";

const FONT = "12px Inter, system-ui, sans-serif";
const COMPACT = new Intl.NumberFormat("en-US", {notation: "compact", maximumSignificantDigits: 3});

/** How many seconds a live plot shows. */
export const WINDOW_SECONDS = 60;

/**
 * A plot of the latest readings.
 *
 * @param {{label: string, series: number}[]} lines
 * @param {() => number} least the axis reaches at least this far
 * @param {(index: number | null) => void} pointed gets the sample under the pointer
 * @param {AbortSignal} signal
 */
export function livePlot(lines, least, pointed, signal) {
  /** @type {Omit<uPlot.Options, "width">} */
  const options = {
    height: 140,
    padding: [10, 16, 0, 0],
    legend: {show: false},
    cursor: {y: false, drag: {x: false}},
    hooks: {setCursor: [(plot) => pointed(plot.cursor.idx ?? null)]},
    scales: {
      x: {time: false, range: (_plot, _first, last) => [last - WINDOW_SECONDS, last]},
      y: {range: (_plot, _low, high) => [0, Math.max(least(), high ?? 0)]},
    },
    axes: [
      {
        ...axis(),
        size: 26,
        splits: (_plot, _axis, first, last) => [first, (first + last) / 2, last],
        values: () => [`−${WINDOW_SECONDS} s`, `−${WINDOW_SECONDS / 2} s`, "now"],
      },
      {...axis(), size: 44, space: 26, values: (_plot, ticks) => ticks.map(number)},
    ],
    series: [
      {},
      ...lines.map(({label, series}) => ({
        ...line(label, series),
        points: {show: false},
        fill: () => resolve(`color-mix(in srgb, ${seriesColour(series)} 14%, transparent)`),
      })),
    ],
  };
  return mount(options, [[], ...lines.map(() => [])], signal);
}

/**
 * An experiment's rows, drawn as its hint says.
 *
 * @type {(hint: PlotHint, rows: Row[], signal: AbortSignal) => HTMLElement | null}
 */
export function hintedPlot(hint, rows, signal) {
  const drawn = rows.filter((row) => typeof row[hint.y] === "number" && (!hint.logY || Number(row[hint.y]) > 0));
  if (!drawn.length) return null;
  const seriesOf = (/** @type {Row} */ row) => (hint.series ? String(row[hint.series]) : hint.yLabel);
  const names = [...new Set(drawn.map(seriesOf))];
  const points = drawn.map((row) => ({x: row[hint.x], y: Number(row[hint.y]), series: names.indexOf(seriesOf(row))}));
  const figure = hint.kind === "bar" ? bars(hint, points, names) : curves(hint, points, names, signal);
  return h("figure", {class: "experiment", "aria-label": `${hint.yLabel} by ${hint.xLabel}`}, figure);
}

/** @typedef {{x: Value | undefined, y: number, series: number}} Point */

/** @type {(hint: PlotHint, points: Point[], names: string[]) => Child} */
function bars(hint, points, names) {
  const values = points.map(({y}) => y);
  const floor = 10 ** (Math.ceil(Math.log10(Math.min(...values))) - 1);
  const length = (/** @type {number} */ y) => (hint.logY ? Math.log(y / floor) : y);
  const longest = length(Math.max(...values)) || 1;
  return [
    h("figcaption", {}, hint.yLabel, hint.logY && `, on a log scale from ${number(floor)}`),
    h(
      "div",
      {class: "bars"},
      points.map(({x, y, series}) => [
        h("span", {}, String(x)),
        h("div", {style: {"--share": length(y) / longest, "--colour": seriesColour(series)}}, number(y)),
      ]),
    ),
    names.length > 1 && h("div", {class: "legend"}, names.map(swatch)),
  ];
}

/** @type {(hint: PlotHint, points: Point[], names: string[], signal: AbortSignal) => Child} */
function curves(hint, points, names, signal) {
  const xs = [...new Set(points.map(({x}) => Number(x)))].sort((a, b) => a - b);
  const columns = names.map((_name, series) =>
    xs.map((x) => points.find((point) => point.series === series && point.x === x)?.y ?? null),
  );
  /** @type {uPlot.Axis.Values} */
  const values = (_plot, ticks) =>
    ticks.map((tick) => (tick == null ? "" : tick < 1e4 ? number(tick) : COMPACT.format(tick)));
  /** @type {uPlot.Series.Value} */
  const value = (_plot, reading) => (reading == null ? "–" : number(reading));
  /** @type {Omit<uPlot.Options, "width">} */
  const options = {
    height: 340,
    padding: [12, 24, 0, 0],
    cursor: {y: false, drag: {x: false}},
    scales: {
      x: {time: false, ...(hint.logX && {distr: 3, log: 2})},
      y: hint.logY
        ? {distr: 3, range: (_plot, low, high) => uPlot.rangeLog(low, high, 10, true)}
        : {range: (_plot, _low, high) => [0, high * 1.08 || 1]},
    },
    axes: [
      {...axis(), label: hint.xLabel, size: 32, values},
      {...axis(), label: hint.yLabel, size: 60, values},
    ],
    series: [
      {label: hint.x, value},
      ...names.map((name, series) => ({
        ...line(name, series),
        value,
        spanGaps: true,
        points: {show: true, size: 7, fill: () => resolve(seriesColour(series))},
      })),
    ],
  };
  return mount(options, [xs, ...columns], signal).element;
}

/** @type {(label: string, series: number) => uPlot.Series} */
const line = (label, series) => ({label, width: 2, stroke: () => resolve(seriesColour(series))});

/** @type {() => uPlot.Axis} */
const axis = () => ({
  font: FONT,
  labelFont: FONT,
  stroke: () => resolve("var(--muted)"),
  grid: {width: 1, stroke: () => resolve("var(--grid)")},
  ticks: {show: false},
});

/**
 * Keeps a plot as wide as its place and in the theme's colours, until `signal`.
 *
 * @type {(options: Omit<uPlot.Options, "width">, data: uPlot.AlignedData, signal: AbortSignal) =>
 *   {element: HTMLElement, plot: uPlot}}
 */
function mount(options, data, signal) {
  const element = h("div", {class: "plot"});
  const plot = new uPlot({...options, width: 300}, data, element);
  const sizes = new ResizeObserver(() =>
    // Resizing within the observer's own call would be reported as a loop.
    requestAnimationFrame(() => plot.setSize({width: element.clientWidth || 300, height: options.height})),
  );
  sizes.observe(element);
  themeEvents.addEventListener("change", () => plot.redraw(), {signal});
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    plot.destroy();
  });
  return {element, plot};
}
