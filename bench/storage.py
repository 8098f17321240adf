"""Times a durable put beside dd, and start-up, listing and submitting beside a tenth of the records."""

import argparse
import contextlib
import datetime
import filecmp
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from warpline import WarplineError

from bench import report
from bench.peers import wall_ms
from bench.results import Result, Row
from harness.client import Client, Connection
from harness.command import run_main
from harness.service import Service

SMALL_HEAP = {"JAVA_OPTS": "-Xmx256m"}
JOB = b'{"a": [1, 2], "b": 3}'
LATER = {"Prefer": "respond-async"}


@contextlib.contextmanager
def _serve(data: Path) -> Iterator[Service]:
    with Service("cpu", data.with_suffix(".log"), environment=SMALL_HEAP, data=data) as service:
        service.await_ready(300)
        yield service


def _call(service: Service, method: str, path: str, body: bytes | None = None, headers: Mapping[str, str] = {}) -> Any:
    with contextlib.closing(Connection(service.port)) as connection:
        return json.loads(connection.call(method, path, body, headers).accepted().content or "{}")


def _by_turns(row: Row, rounds: int, ours: Callable[[], float], theirs: Callable[[], float]) -> Row:
    sides = [(row.times_ms, ours), (row.peer_times_ms, theirs)]
    for turn in range(rounds):
        for times, measure in reversed(sides) if turn % 2 else sides:
            times.append(measure())
    return row


def _curl(*arguments: object) -> None:
    subprocess.run(["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", *map(str, arguments)], check=True)


def durable_put(folder: Path, mebibytes: int, rounds: int) -> Row:
    source, copy, data = folder / "source.npy", folder / "copy.npy", folder / "put"
    np.save(source, np.random.default_rng(0).random((mebibytes * 256, 1024), np.float32))
    row = Row(f"`PUT` of {mebibytes:,} MiB", "`dd conv=fsync`", 0.7, amount=mebibytes * 2**20 * 1e3, unit="GB/s")
    with _serve(data) as service:
        url = f"{service.url}/v1/tensors/x"
        put = partial(_curl, url, "--upload-file", source, "--output", os.devnull)
        dd = partial(
            subprocess.run, ["dd", f"if={source}", f"of={copy}", "bs=4M", "conv=fsync", "status=none"], check=True
        )

        def from_rest(write: Callable[[], object]) -> float:
            """Neither side pays for removing the last round's file."""
            with contextlib.suppress(WarplineError):
                _call(service, "DELETE", "/v1/tensors/x")
            copy.unlink(missing_ok=True)
            while any(data.glob("blobs/*/*")):
                time.sleep(0.1)
            os.sync()
            return wall_ms(write)

        put()
        _curl(f"{url}?format=npy", "--output", copy)
        if not filecmp.cmp(source, copy, shallow=False):
            row.failure = "what was read back differs from what was put"
            return row
        return _by_turns(row, rounds, partial(from_rest, put), partial(from_rest, dd))


def _seed(data: Path, jobs: int, tensors: int) -> None:
    """Has the service make one tensor and one job, and copies their rows and files."""
    with _serve(data) as service:
        _call(service, "PUT", "/v1/tensors/first", b"[1, 2]")
        job = _call(service, "POST", "/v1/ops/add", JOB, LATER)["id"]
        _call(service, "GET", f"/v1/jobs/{job}?wait=60")
    with contextlib.closing(sqlite3.connect(data / "warpline.db")) as records, records:
        records.row_factory = sqlite3.Row

        def clone(table: str, where: str, changes: Sequence[Mapping[str, str]]) -> None:
            first = dict(records.execute(f"select * from {table} where {where}").fetchone())
            insert = f"insert into {table} values ({', '.join(f':{column}' for column in first)})"
            records.executemany(insert, ({**first, **change} for change in changes))

        def clone_blob(query: str, kind: str, count: int) -> list[str]:
            first = records.execute(query).fetchone()[0]
            content = (data / first).read_bytes()
            paths = [f"blobs/{number % 256:02x}/{kind}-{number}.safetensors" for number in range(count)]
            for path in paths:
                (data / path).parent.mkdir(exist_ok=True)
                (data / path).write_bytes(content)
            clone("blobs", f"path = '{first}'", [{"path": path} for path in paths])
            return paths

        pieces = clone_blob("select blob from pieces", "tensor", tensors - 1)
        clone("tensors", "true", [{"name": f"t{number}"} for number in range(tensors - 1)])
        clone("pieces", "true", [{"name": f"t{number}", "blob": path} for number, path in enumerate(pieces)])
        outputs = clone_blob("select outputs_blob from jobs", "job", jobs - 1)
        clone("jobs", "true", [{"id": f"{number:026}", "outputs_blob": path} for number, path in enumerate(outputs)])


def many_records(folder: Path, jobs: int, tensors: int, rounds: int) -> Iterator[Row]:
    full, tenth = folder / "full", folder / "tenth"
    _seed(full, jobs, tensors)
    _seed(tenth, jobs // 10, tensors // 10)
    os.sync()

    def row(work: str) -> Row:
        return Row(f"{work}, with {jobs:,} jobs and {tensors:,} tensors", "a tenth of those", 0.5)

    def start(data: Path) -> float:
        with contextlib.ExitStack() as running:
            return wall_ms(lambda: running.enter_context(_serve(data)))

    yield _by_turns(row("start-up"), rounds, partial(start, full), partial(start, tenth))

    with _serve(full) as ours, _serve(tenth) as theirs:

        def request(work: str, method: str, path: str, is_right: Callable[[Any], bool]) -> Row:
            body = JOB if method == "POST" else None

            def once(service: Service) -> float:
                replies: list[Any] = []
                ms = wall_ms(lambda: replies.append(_call(service, method, path, body, LATER)))
                if not is_right(replies[0]):
                    raise WarplineError(f"{method} {path} gave {str(replies[0])[:200]}")
                if method == "POST":  # so that the job does not run during the other side's turn
                    _call(service, "GET", f"/v1/jobs/{replies[0]['id']}?wait=60")
                return ms

            sides = partial(once, ours), partial(once, theirs)
            _by_turns(row("warm-up"), 10 * rounds, *sides)
            return _by_turns(row(work), 20 * rounds, *sides)

        yield request("listing 100 jobs", "GET", "/v1/jobs", lambda page: len(page["jobs"]) == 100)
        yield request("listing failed jobs", "GET", "/v1/jobs?status=failed", lambda page: page["jobs"] == [])
        yield request("listing 100 tensors", "GET", "/v1/tensors?limit=100", lambda page: len(page["tensors"]) == 100)
        yield request("submitting a job", "POST", "/v1/ops/add", lambda job: job["status"] == "queued")


def _describe(folder: Path) -> tuple[str, dict[str, str]]:
    with _serve(folder / "describe") as service:
        versions = Client(service.port).versions()
    system = subprocess.run(["df", "--output=fstype", folder], capture_output=True, text=True, check=True)
    return f"{os.cpu_count()} cores and {system.stdout.split()[-1]}", versions


def main(_: Path) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.storage", description=__doc__)
    parser.add_argument("--disk", type=Path, default=Path(), help="a folder on the disk to measure; default: this one")
    parser.add_argument(
        "--out", type=Path, default=report.DOCS, help="the folder to write to; default: docs/performance/"
    )
    parser.add_argument("--rehearse", action="store_true", help="small sizes, and nothing is written")
    options = parser.parse_args()
    mebibytes, jobs, tensors, rounds = (16, 1000, 1000, 1) if options.rehearse else (1024, 100_000, 10_000, 5)
    with tempfile.TemporaryDirectory(prefix="warpline-bench.", dir=options.disk) as temporary:
        folder = Path(temporary).resolve()
        machine, versions = _describe(folder)
        rows = [durable_put(folder, mebibytes, 3 * rounds), *many_records(folder, jobs, tensors, rounds)]
    result = Result(datetime.date.today().isoformat(), machine, versions, rows)
    print(report.block("storage", result))
    if not options.rehearse:
        options.out.mkdir(parents=True, exist_ok=True)
        report.publish({"storage": result}, options.out)
    return 1 if any(row.failure for row in rows) else 0


if __name__ == "__main__":
    run_main(main)
