// What the caller's tenant has used, day by day. The operator's key shows every tenant's.

import {withQuery} from "../core/api.js";
import {h} from "../core/dom.js";
import {bytes, duration, number} from "../core/format.js";
import {live} from "../core/live.js";
import {linkTo} from "../core/route.js";
import {remembered} from "../core/session.js";
import {field, form, input, select} from "../widgets/controls.js";
import {card, empty, numeric, table} from "../widgets/layout.js";
import {loaded} from "../widgets/problems.js";

const EVERY_MS = 5000;
const DAY_MS = 86_400_000;

/** @typedef {{title: string, of: (day: UsageDay) => number, text: (value: number) => string}} Measure */

/** @type {Measure[]} */
const MEASURES = [
  {title: "Jobs", of: ({jobs}) => jobs, text: number},
  {title: "Device time", of: ({deviceSeconds}) => deviceSeconds, text: (seconds) => duration(1000 * seconds)},
  {title: "Data in", of: ({bytesIn}) => bytesIn, text: bytes},
  {title: "Data out", of: ({bytesOut}) => bytesOut, text: bytes},
];
const MEASURE_COLUMNS = MEASURES.map(({title}) => numeric(title));

const state = remembered(() => ({
  /** The dates in the form, and those that were last sent. With none, the service gives its default period. */
  typed: /** @type {{from?: string, to?: string}} */ ({}),
  period: /** @type {{from?: string, to?: string}} */ ({}),
  plotted: MEASURES[1].title,
}));

/** @type {View} */
export const usage = {
  title: "Usage",
  lead: "Jobs, device time and traffic for each day in UTC, and what is stored now.",
  draw(tenant) {
    const resource = live(withQuery("v1/usage", {...state().period, tenant}), {everyMs: EVERY_MS, slot: "usage"});
    return [
      periodForm(resource.isCurrent ? resource.data : undefined),
      loaded(resource, (/** @type {Usage} */ report) => [
        totals(report, tenant),
        report.tenants && tenantTable(report.tenants),
        daily(report),
      ]),
    ];
  },
};

/** @param {Usage} [report] gives the dates that the user has not typed */
function periodForm(report) {
  const {typed} = state();
  const date = (/** @type {"from" | "to"} */ name) =>
    input(typed, name, {type: "date", value: typed[name] ?? report?.[name] ?? ""});
  return card(
    null,
    form(
      () => (state().period = {from: typed.from ?? report?.from, to: typed.to}),
      h(
        "div",
        {class: "fields narrow"},
        field("From", date("from")),
        field("To", date("to")),
        h("div", {class: "row beside"}, h("button", {class: "primary"}, "Show")),
      ),
    ),
  );
}

/** @type {(days: UsageDay[]) => string[]} */
const sumsOf = (days) => MEASURES.map(({of, text}) => text(days.reduce((sum, day) => sum + of(day), 0)));

/** @type {(report: Usage, chosen: string) => VNode} */
function totals({tenant, from, to, days, storedBytes, quotaBytes}, chosen) {
  const tile = (/** @type {string} */ title, /** @type {Child[]} */ ...body) =>
    h("div", {role: "group", "aria-label": title}, h("small", {}, title), body);
  return card(
    [
      h("span", {class: "wrap"}, tenant ?? "All tenants"),
      h("small", {}, `${from} to ${to}`),
      chosen && h("a", {href: linkTo("usage")}, h("small", {}, "Show all")),
    ],
    h(
      "div",
      {class: "tiles"},
      sumsOf(days).map((sum, index) => tile(MEASURES[index].title, h("strong", {}, sum))),
      tile(
        "Stored now",
        h("strong", {}, bytes(storedBytes)),
        quotaBytes !== undefined && [
          h("progress", {max: quotaBytes, value: storedBytes, "aria-label": "Quota"}),
          h("small", {}, `of a quota of ${bytes(quotaBytes)}`),
        ],
      ),
    ),
  );
}

/** @type {(tenants: TenantUsage[]) => VNode} */
function tenantTable(tenants) {
  const rows = tenants.map(({tenant, days, storedBytes}) => [
    h("a", {class: "item wrap", href: linkTo("usage", tenant)}, tenant),
    ...sumsOf(days),
    bytes(storedBytes),
  ]);
  const names = tenants.map(({tenant}) => tenant);
  return card("By tenant", table(["Tenant", ...MEASURE_COLUMNS, numeric("Stored now")], rows, names));
}

/** @param {Usage} report */
function daily(report) {
  if (!report.days.length) return card(null, empty("No use in this period", "Jobs and transfers are counted here."));
  const titles = MEASURES.map(({title}) => title);
  const rows = report.days.toReversed().map((day) => [day.date, ...sumsOf([day])]);
  return card(
    "By day",
    h("div", {class: "fields narrow"}, field("Plot", select(state(), "plotted", titles))),
    dayBars(report, MEASURES[titles.indexOf(state().plotted)]),
    table(["Date", ...MEASURE_COLUMNS], rows),
  );
}

/**
 * A bar for each day of the period, with the idle ones too. The table under it gives the same in figures.
 *
 * @type {(report: Usage, measure: Measure) => VNode}
 */
function dayBars({from, to, days}, {title, of, text}) {
  const dayNumber = (/** @type {string} */ date) => 1 + (Date.parse(date) - Date.parse(from)) / DAY_MS;
  const most = Math.max(...days.map(of));
  const bars = days.map((day) =>
    h("i", {
      title: `${day.date}: ${text(of(day))}`,
      style: {gridColumn: String(dayNumber(day.date)), "--share": of(day) / (most || 1)},
    }),
  );
  return h(
    "figure",
    {class: "days", "aria-label": `${title} by day`},
    h("small", {}, `The highest bar is ${text(most)}.`),
    h("div", {class: "day-bars", style: {"--days": dayNumber(to)}}, bars),
    h("figcaption", {class: "row apart"}, h("small", {}, from), h("small", {}, to)),
  );
}
