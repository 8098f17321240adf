"""Draws any experiment's rows as its `plot` hint says."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from harness.client import Json

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
MARKERS = "os^D"


def draw(run: Json, title: str, file: Path) -> None:
    hint = run["plot"]
    rows = [row for row in run["rows"] if hint["y"] in row]
    series: dict[str, list[Json]] = {}
    for row in rows:
        series.setdefault(row.get(hint.get("series"), ""), []).append(row)

    bars = hint["kind"] == "bar"
    figure = Figure(figsize=(7, 1.1 + 0.35 * len(rows) if bars else 3.4), layout="constrained")
    axes = figure.subplots()
    (_bars if bars else _lines)(axes, hint, series)
    axes.spines[["top", "right"]].set_visible(False)
    if len(series) > 1:
        axes.legend(frameon=False)
    figure.suptitle(title, fontsize="medium")
    figure.savefig(file, dpi=110)


def _bars(axes: Axes, hint: Json, series: dict[str, list[Json]]) -> None:
    for place, (name, rows) in enumerate(series.items()):
        labels, values = ([row[hint[axis]] for row in rows] for axis in "xy")
        bars = axes.barh(labels, values, 0.65, color=COLOURS[place % len(COLOURS)], label=name, log=hint["logY"])
        axes.bar_label(bars, fmt="%.4g", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel(hint["yLabel"])


def _lines(axes: Axes, hint: Json, series: dict[str, list[Json]]) -> None:
    for place, (name, rows) in enumerate(series.items()):
        xs, ys = ([row[hint[axis]] for row in rows] for axis in "xy")
        axes.plot(xs, ys, marker=MARKERS[place % len(MARKERS)], color=COLOURS[place % len(COLOURS)], label=name)
    plain = FuncFormatter(lambda value, _: f"{value:,.8g}")
    if hint["logX"]:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter(plain)
        axes.xaxis.set_major_locator(LogLocator(2, numticks=7))
    if hint["logY"]:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(plain)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    axes.grid(alpha=0.3)
    axes.set(xlabel=hint["xLabel"], ylabel=hint["yLabel"])
