"""Puts each run's plot, finding and table between `<!-- bench:NAME -->` and `<!-- /bench -->` in lab.md."""

from pathlib import Path
from urllib.parse import urlencode

from bench import report
from bench.lab import plot
from harness.client import Json

# The experiments whose plot leaves out columns that matter.
TABLES = {
    "block-size": ("threads", "occupancy", "medianMs", "gbPerSecond"),
    "matmul-ladder": ("variant", "kernel", "medianMs", "tflops", "error", "registers", "sharedBytes"),
    "register-spills": ("variant", "registers", "spillBytes", "occupancy", "medianMs"),
}


def write(page: Path, found: Json) -> None:
    versions = "".join(f", {program} {version}" for program, version in found["versions"].items())
    blocks = {"host": f"Measured on {found['date']} on {found['device']}, with {found['cores']} CPU cores{versions}."}
    (page.parent / "lab").mkdir(exist_ok=True)
    for name, run in found["runs"].items():
        picture = f"lab/{name}.png"
        if "refusal" in run:
            (page.parent / picture).unlink(missing_ok=True)
            blocks[name] = f"Not run ({run['refusal']})"
        else:
            plot.draw(run, f"{run['experiment']} on {found['device']}", page.parent / picture)
            blocks[name] = _block(run, picture)
    report.fill(page.parent, blocks)


def _block(run: Json, picture: str) -> str:
    parts = [f"![{run['plot']['yLabel']} by {run['plot']['xLabel']}]({picture})", f"> {run['finding']}"]
    if columns := TABLES.get(run["experiment"]):
        lines = [[str(row.get(column, "")) for column in columns] for row in run["rows"]]
        parts.append(report.table([f"`{column}`" for column in columns], lines))
    parts += [f"Skipped {it['variant']}: {it['reason']}" for it in run["skipped"]]
    return "\n\n".join([*parts, f"`POST /v1/experiments/{run['experiment']}?{urlencode(run['parameters'])}`"])
