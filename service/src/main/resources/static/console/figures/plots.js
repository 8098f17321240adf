// Line plots, which uPlot draws, and bars.

import uPlot from "../../webjars/uplot/1.6.30/dist/uPlot.esm.js";
import {Component, h} from "../core/dom.js";
import {number} from "../core/format.js";
import {seriesColour, swatch} from "../widgets/layout.js";
import {isDark, resolve} from "../widgets/theme.js";

const FONT = "12px Inter, system-ui, sans-serif";
const COMPACT = new Intl.NumberFormat("en-US", {notation: "compact", maximumSignificantDigits: 3});

/** How many seconds a live plot shows. */
export const WINDOW_SECONDS = 60;

/**
 * A plot of the latest readings.
 *
 * @param {{label: string, series: number}[]} lines
 * @param {uPlot.AlignedData} data the seconds, and then each line's readings
 * @param {number} least the axis reaches at least this far
 * @param {(index: number | null) => void} pointed gets the sample under the pointer
 */
export function livePlot(lines, data, least, pointed) {
  /** @type {Omit<uPlot.Options, "width">} */
  const options = {
    height: 140,
    padding: [10, 16, 0, 0],
    legend: {show: false},
    cursor: {y: false, drag: {x: false}},
    hooks: {setCursor: [(plot) => pointed(plot.cursor.idx ?? null)]},
    scales: {
      x: {time: false, range: (_plot, _first, last) => [last - WINDOW_SECONDS, last]},
      y: {range: (_plot, _low, high) => [0, Math.max(least, high ?? 0)]},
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
  return h(Plot, {options, data});
}

/**
 * An experiment's rows, drawn as its hint says.
 *
 * @type {(hint: PlotHint, rows: Row[]) => Child}
 */
export function hintedPlot(hint, rows) {
  const drawn = rows.filter((row) => typeof row[hint.y] === "number" && (!hint.logY || Number(row[hint.y]) > 0));
  if (!drawn.length) return null;
  const seriesOf = (/** @type {Row} */ row) => (hint.series ? String(row[hint.series]) : hint.yLabel);
  const names = [...new Set(drawn.map(seriesOf))];
  const points = drawn.map((row) => ({x: row[hint.x], y: Number(row[hint.y]), series: names.indexOf(seriesOf(row))}));
  const figure = hint.kind === "bar" ? bars(hint, points, names) : curves(hint, points, names);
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

/** @type {(hint: PlotHint, points: Point[], names: string[]) => Child} */
function curves(hint, points, names) {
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
  return h(Plot, {options, data: [xs, ...columns]});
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
 * Keeps a plot as wide as its place, and in the theme's colours. Its options are those of its first drawing.
 *
 * @extends {Component<{options: Omit<uPlot.Options, "width">, data: uPlot.AlignedData}>}
 */
class Plot extends Component {
  /** @type {uPlot | undefined} */
  #plot;
  #painted = "";
  // Resizing within the observer's own call would be reported as a loop.
  #sizes = new ResizeObserver(([{contentRect}]) =>
    requestAnimationFrame(() => this.#plot?.setSize({width: contentRect.width, height: this.props.options.height})),
  );

  componentDidMount() {
    const element = /** @type {HTMLElement} */ (this.base);
    this.#plot = new uPlot({...this.props.options, width: element.clientWidth}, this.props.data, element);
    this.#sizes.observe(element);
  }

  componentDidUpdate() {
    const painting = JSON.stringify([isDark(), this.props.data]);
    if (painting !== this.#painted) this.#plot?.setData(this.props.data);
    this.#painted = painting;
  }

  componentWillUnmount() {
    this.#sizes.disconnect();
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  render() {
    return h("div", {class: "plot"});
  }
}
