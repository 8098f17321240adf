"""Starts Warpline, runs every experiment of the lab, and writes the plots and findings of lab.md."""

import argparse
import datetime
import json
import time
from pathlib import Path

from warpline import WarplineError

from harness.client import Client, Json
from harness.command import run_main
from harness.service import ROOT, Service

DOCS = ROOT / "docs" / "guides"
RAW = "lab.json"

# The runs of an experiment whose defaults are not enough, by the name of their block in the page.
RUNS: dict[str, dict[str, Json]] = {
    "gpu-vs-cpu": {"gpu-vs-cpu": {}, "gpu-vs-cpu-add": {"work": "add"}},
    "matmul-ladder": {"matmul-ladder": {"n": 4096}},
}
REHEARSAL = {"n": 64, "elements": 4096}


def measure(device: str, log: Path, raw: Path) -> None:
    with Service(device, log) as service:
        service.await_ready(300)  # In a checkout, the jar may have to be built first.
        client = Client(service.port)
        runs: Json = {}
        found = _describe(client, device) | {"runs": runs}
        for experiment in client.get("/v1/experiments")["experiments"]:
            name = experiment["name"]
            for block, parameters in RUNS.get(name, {name: {}}).items():
                started = time.monotonic()
                run = runs[block] = _run(client, experiment, device, parameters)
                print(
                    f"{block} ({time.monotonic() - started:.1f} s): {run.get('finding') or run['refusal']}", flush=True
                )
                # At once, so that a run that is cut short keeps what it has.
                raw.write_text(json.dumps(found, indent=1) + "\n")


def _describe(client: Client, device: str) -> Json:
    return {
        "date": datetime.date.today().isoformat(),
        "device": client.get(f"/actuator/devices/{device}")["name"],
        "cores": client.get("/actuator/devices/cpu")["properties"]["cores"],
        "versions": client.versions(device),
    }


def _run(client: Client, experiment: Json, device: str, parameters: Json) -> Json:
    if device == "cpu":
        names = {parameter["name"] for parameter in experiment["parameters"]}
        parameters = parameters | {name: size for name, size in REHEARSAL.items() if name in names}
    path = f"/v1/experiments/{experiment['name']}"
    try:
        result = client.send("POST", path, parameters | {"device": device}).accepted().json
    except WarplineError as refusal:
        return {"refusal": str(refusal), "failed": device in experiment["devices"]}
    return result | {"plot": experiment["plot"], "failed": not all(row["verified"] for row in result["rows"])}


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.lab", description=__doc__)
    parser.add_argument("--device", choices=("cuda:0", "cpu"), default="cuda:0", help="cpu rehearses at small sizes")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--out", type=Path, help=f"write {RAW} to this folder, and leave docs/ alone")
    where.add_argument("--load", type=Path, metavar="JSON", help=f"measure nothing, and take another run's {RAW}")
    return parser.parse_args()


def main(scratch: Path) -> int:
    options = _parse_options()
    folder = options.out or (scratch if options.device == "cpu" else DOCS)
    folder.mkdir(parents=True, exist_ok=True)
    if options.load:
        (folder / RAW).write_text(options.load.read_text())
    else:
        measure(options.device, scratch / "service.log", folder / RAW)
    found = json.loads((folder / RAW).read_text())
    if folder == DOCS:
        from bench.lab import page  # Importing matplotlib takes a second or more.

        page.write(DOCS / "lab.md", found)
    failed = [block for block, run in found["runs"].items() if run["failed"]]
    print(f"Failed: {', '.join(failed)}" if failed else "Every answer was right.")
    return 1 if failed else 0


if __name__ == "__main__":
    run_main(main)
