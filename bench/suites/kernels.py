"""Users' own kernels: what a launch costs its caller, and whether its reported time is CuPy's for the same source.

The CPU device launches nothing, so a rehearsal makes a dry run wherever a launch would be.
"""

import contextlib
import json
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from warpline import Out

from bench.measure import ROUNDS, WARM_UPS, Bench
from bench.peers import Array, wall_ms
from bench.results import Row
from harness.client import Connection, Json
from harness.service import ROOT

EXAMPLES = ROOT / "examples" / "kernels"
FIRST_RESULT_LIMIT_MS = 1500
NEW_SOURCES = 10
SMALL = 32
SMALL_CALLS, HEATING_CALLS = 500, 5000
REPEATS = 10
#: A float32 sum of 4,096 products, in order.
TOLERANCE = 1e-5


def kernels(bench: Bench) -> Iterator[Row]:
    with contextlib.closing(Connection(bench.client.port)) as connection:
        yield from _small_calls(bench, connection)
    n = bench.size(8192) ** 2
    a, b = (bench.peer.floats([n], "normal") for _ in range(2))
    add = _Case("vector_add", "vector_add", "2^26 floats", (n // 256,), (256,), (n,))
    yield _reported_time(bench, add, a, b, bench.wide(a) + bench.wide(b))
    n = bench.size(4096)
    a, b = (bench.peer.floats([n, n], "normal") for _ in range(2))
    for file, entry in ("naive_product", "naive_product"), ("tiled_product", "tiled_product<32>"):
        product = _Case(file, entry, "n = 4096", (n // 32, n // 32), (32, 32), (n, n, n))
        yield _reported_time(bench, product, a, b, bench.wide(a) @ bench.wide(b))


def _small_calls(bench: Bench, connection: Connection) -> Iterator[Row]:
    """By the caller's clock, over one kept connection. Every reply of a real run is checked."""
    rehearsal = bench.device == "cpu"
    vector = {"dtype": "float32", "data": list(range(SMALL))}
    source = (EXAMPLES / "vector_add.cu").read_text()

    def timed(op: str, fields: Json) -> float:
        body = json.dumps({"a": vector, "b": vector, "device": bench.device, "dryRun": rehearsal, **fields}).encode()
        replies = []
        ms = wall_ms(lambda: replies.append(connection.call("POST", f"/v1/ops/{op}", body)))
        (output,) = replies[0].accepted().json["outputs"].values()
        if not rehearsal and output["data"] != list(range(0, 2 * SMALL, 2)):
            raise ValueError(f"{op} gave {output}")
        return ms

    def launch(source: str) -> float:
        arguments = ["a", "b", {"output": "c", "shape": [SMALL]}, SMALL]
        return timed("launch", {"source": source, "threads": SMALL, "arguments": arguments})

    def new_source() -> float:
        """A new name for the kernel defeats every cache, the driver's too."""
        return launch(source.replace("vector_add", f"add_{uuid.uuid4().hex}"))

    timed("add", {})
    for work, count in ("the first launch, which starts the workers", 1), ("a new source's first result", NEW_SOURCES):
        slowest = max(new_source() for _ in range(count))
        work += f", slowest of {count}" if count > 1 else ""
        yield Row(work, "the limit", 1, times_ms=[slowest], peer_times_ms=[FIRST_RESULT_LIMIT_MS])

    for _ in range(bench.size(HEATING_CALLS)):
        launch(source)
        timed("add", {})
    row = Row(f"a compiled launch that adds {SMALL} floats", "the op `add`", extra_ms=1)
    for _ in range(ROUNDS):
        row.times_ms += [launch(source) for _ in range(bench.size(SMALL_CALLS))]
        row.peer_times_ms += [timed("add", {}) for _ in range(bench.size(SMALL_CALLS))]
    yield row


@dataclass(frozen=True)
class _Case:
    """An example kernel whose arguments are a, b, an output like them, and then `sizes`."""

    file: str
    entry: str
    size: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    sizes: Sequence[int]

    @property
    def source(self) -> str:
        return (EXAMPLES / f"{self.file}.cu").read_text()


def _reported_time(bench: Bench, case: _Case, a: Array, b: Array, truth: Array) -> Row:
    row = Row(f"`{case.entry}`, {case.size}", "CuPy", agreement=0.03, values="normal")
    client, peer = bench.client, bench.peer
    launch = client.kernel(case.source, case.entry)[case.grid, case.block]
    arguments: list[str | int | Out] = ["a", "b", Out(tuple(a.shape)), *case.sizes]
    with client.stored("a", peer.to_host(a), "float32"), client.stored("b", peer.to_host(b), "float32"):
        corner = launch.lazy(*arguments, repeats=REPEATS).reshape(-1)[:1]  # It is all that a timed job downloads.
        if bench.device == "cpu":
            row.failure = None if corner.shape == (1,) else f"the dry run gave the shape {corner.shape}"
            return row
        theirs = _in_cupy(case, a, b)
        row.judge(bench.error(peer.from_call(theirs()), truth), TOLERANCE)
        row.judge(bench.error(peer.from_host(launch(*arguments)), truth), TOLERANCE)
        for _ in range(0 if row.failure else ROUNDS):
            row.times_ms.append(client.run(corner).report.ms or 0)
            row.peer_times_ms += peer.time(theirs, WARM_UPS + REPEATS)[WARM_UPS:]
    return row


def _in_cupy(case: _Case, a: Array, b: Array) -> Callable[[], object]:
    import cupy

    # CuPy's NVRTC finds no system headers, and has assert built in.
    source = re.sub(r"(?m)^#include .*$", "", case.source)
    kernel = cupy.RawModule(code=source, options=("--std=c++17",), name_expressions=[case.entry]).get_function(
        case.entry
    )
    left, right = cupy.from_dlpack(a), cupy.from_dlpack(b)
    result = cupy.zeros_like(left)
    arguments = left, right, result, *map(np.int32, case.sizes)

    def call() -> object:
        kernel(case.grid, case.block, arguments)
        return result

    return call
