"""A new process's first calls, by the caller's clock, against the same calls once that process is hot."""

import contextlib
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from bench.measure import Bench
from bench.peers import SEED, wall_ms
from bench.results import Row
from harness.client import Client, Connection
from harness.service import Service

QUIET_SECONDS = 10
EARLY_CALLS = slice(9, 50)
HEATING_SECONDS = 4
FIRST_CALL_LIMIT_MS = 100

Call = Callable[[], bytes]


def start(bench: Bench, settings: Sequence[str] = ()) -> Iterator[Row]:
    rehearsal = bench.device == "cpu"
    a, b = np.random.default_rng(SEED).standard_normal((2, bench.size(4096), bench.size(4096)), np.float32)
    truth = a[-2:].astype(np.float64) @ b.astype(np.float64)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        cold = [f"--warpline.cuda.kernel-cache={folder}/kernels", *settings]
        service = stack.enter_context(Service(bench.device, Path(folder) / "log", cold, warm_up=not rehearsal))
        service.await_ready(300)
        ready = time.monotonic()
        stack.enter_context(Client(service.port).stored("a", a, "float32"))
        stack.enter_context(Client(service.port).stored("b", b, "float32"))
        time.sleep(0 if rehearsal else max(0, ready + QUIET_SECONDS - time.monotonic()))

        connection = stack.enter_context(contextlib.closing(Connection(service.port)))
        steps = [
            {"id": "product", "op": "matmul", "a": "a", "b": "b"},
            {"id": "rows", "op": "slice", "x": "product", "start": -2},
        ]
        calls = {
            f"float32 product of stored tensors, n = {len(a)}": _call(
                connection, "/v1/jobs?format=raw", {"steps": steps}
            ),
            "`multiply` of two short lists, in JSON": _call(
                connection, "/v1/ops/multiply", {"a": [1, 2.5], "b": [3, 4]}
            ),
        }
        product, multiply = calls.values()
        early = {work: [wall_ms(call) for _ in range(EARLY_CALLS.stop)] for work, call in calls.items()}
        error = float(np.linalg.norm(np.frombuffer(product(), np.float32) - truth.ravel()) / np.linalg.norm(truth))
        if not error < 1e-5 or json.loads(multiply())["outputs"]["result"]["data"] != [3, 10]:
            yield Row("the first calls", "", failure="an answer is wrong")
            return

        first = next(iter(early.values()))[:1]
        yield Row("the very first product", "the limit", 1, times_ms=first, peer_times_ms=[FIRST_CALL_LIMIT_MS])
        for work, call in calls.items():
            hot = _hot_times(call, 0.2 if rehearsal else HEATING_SECONDS)
            yield Row(
                f"calls 10 to 50: {work}", "the same, hot", 0.67, times_ms=early[work][EARLY_CALLS], peer_times_ms=hot
            )


def _call(connection: Connection, path: str, document: object) -> Call:
    body = json.dumps(document).encode()
    return lambda: connection.call("POST", path, body, {"Content-Type": "application/json"}).accepted().content


def _hot_times(call: Call, seconds: float) -> list[float]:
    """Repeats the call for this long, and gives the fastest run of as many calls as were timed early."""
    deadline, runs = time.monotonic() + seconds, []
    while time.monotonic() < deadline:
        runs.append([wall_ms(call) for _ in range(EARLY_CALLS.start, EARLY_CALLS.stop)])
    return min(runs, key=statistics.median)
