"""Loops and long programs by the caller's clock, against the same work in the caller's own process."""

import contextlib
import json
import math
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.measure import ROUNDS, Bench
from bench.peers import Array
from bench.results import Row
from harness.client import Connection, Json

#: Each side is called for this long, untimed, and then for about this long in each of its timed rounds.
WARM_UP_SECONDS, ROUND_SECONDS = 5.0, 0.15
MOST_ITERATIONS = 2000
Form = Callable[[], Array]


def replay(bench: Bench) -> Iterator[Row]:
    # The JVM compiles a request's path only after thousands of calls, so two tiny rows go first, unreported.
    _conjugate_gradients(bench, 16, 4)
    _dense_layers(bench, 16, 3)
    yield _conjugate_gradients(bench, bench.size(2048), 100 if bench.device != "cpu" else 10)
    yield _dense_layers(bench, bench.size(256), 100)
    yield _residual_blocks(bench, bench.size(512))
    sizes = 1 if bench.device == "cpu" else 2  # A rehearsal leaves out the large fits.
    for rows, columns, clusters in ((20_000, 32, 16), (500_000, 64, 64))[:sizes]:
        yield _k_means(bench, bench.size(rows), columns, max(bench.size(clusters), 4))
    for rows, columns in ((20_000, 64), (200_000, 128))[:sizes]:
        yield _logistic_regression(bench, bench.size(rows), columns)


@dataclass(frozen=True)
class _Call:
    """A request whose reply is one float32 array as raw bytes."""

    path: str
    body: bytes
    headers: Mapping[str, str]

    @staticmethod
    def job(bench: Bench, steps: Sequence[Json], output: str) -> "_Call":
        document = {"steps": steps, "outputs": [output], "defaultDtype": "float32"}
        return _Call(f"/v1/jobs?format=raw&device={bench.device}", json.dumps(document).encode(), {})

    def send(self, connection: Connection) -> NDArray[Any]:
        return np.frombuffer(connection.call("POST", self.path, self.body, self.headers).accepted().content, "float32")


def _step(name: str, op: str, **fields: object) -> Json:
    return {"id": name, "op": op, **fields}


def _fit_until_done(body: Sequence[Json], name: str, first: str) -> Json:
    """A loop that carries one value. The body gives its next value as `{name}1`, and the condition as `done`."""
    carried = {"carry": {name: first}, "next": {name: f"{name}1"}}
    return _step("fit", "loop", steps=body, until="done", maxIterations=MOST_ITERATIONS, **carried)


@contextlib.contextmanager
def _stored(bench: Bench, **arrays: Array) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for name, array in arrays.items():
            stack.enter_context(bench.client.stored(name, bench.peer.to_host(array), "float32"))
        yield


def _wide(bench: Bench, array: Array) -> Array:
    return bench.peer.xp.asarray(array, dtype=bench.peer.xp.float64)


def _times_ms(call: Callable[[], object], seconds: float) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 2 or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(round((time.perf_counter() - start) * 1e3, 4))
    return times


def _measure(bench: Bench, row: Row, call: _Call, forms: Sequence[Form], truth: Array, tolerance: float) -> Row:
    """Checks every form of the peer and a replayed call of ours, then times ours and the peer's fastest by turns."""
    peer, xp = bench.peer, bench.peer.xp
    scale = 0.02 if bench.device == "cpu" else 1

    def error(answer: Array) -> float:
        return float(xp.linalg.norm(answer.reshape(-1) - truth.reshape(-1)) / xp.linalg.norm(truth.reshape(-1)))

    def finished(form: Form) -> Callable[[], object]:
        def call_and_wait() -> None:
            form()
            peer.synchronize()

        return call_and_wait

    with contextlib.closing(Connection(bench.client.port)) as connection:
        first = call.send(connection)
        _times_ms(lambda: call.send(connection), scale * WARM_UP_SECONDS)
        answer = call.send(connection)
        row.error, row.peer_error = error(peer.from_host(answer.copy())), max(error(form()) for form in forms)
        if not max(row.error, row.peer_error) <= tolerance or math.isnan(row.peer_error):
            row.failure = f"wrong: the errors are {row.error:.1e} and {row.peer_error:.1e}; {tolerance:.0e} is allowed"
        elif answer.tobytes() != first.tobytes():
            row.failure = "the replayed call's bits differ from the first call's"
        else:
            theirs = min(map(finished, forms), key=lambda it: statistics.median(_times_ms(it, scale * ROUND_SECONDS)))
            sides = [(row.times_ms, lambda: call.send(connection)), (row.peer_times_ms, theirs)]
            for turn in range(2 * ROUNDS):
                for medians, side in sides[:: -1 if turn % 2 else 1]:
                    medians.append(statistics.median(_times_ms(side, scale * ROUND_SECONDS)))
    return row


def _conjugate_gradients(bench: Bench, n: int, rounds: int) -> Row:
    peer, xp = bench.peer, bench.peer.xp
    factor = peer.floats([n, n], "normal")
    # Its condition number is about 1,000, so the last rounds still have work to do.
    matrix = factor @ factor.T / n + 0.004 * peer.from_host(np.eye(n, dtype="float32"))
    rhs = peer.floats([n], "normal")

    def solve(a: Array, b: Array) -> Array:
        x, r, p, rr = xp.zeros_like(b), b, b, b @ b
        for _ in range(rounds):
            ap = a @ p
            alpha = rr / (p @ ap)
            x, r = peer.add_product(x, alpha, p), peer.add_product(r, alpha, ap, -1)
            rr, previous = r @ r, rr
            p = peer.add_product(r, rr / previous, p)
        return x

    body = [
        _step("ap", "matmul", a="A", b="p"),
        _step("pap", "dot", a="p", b="ap"),
        _step("alpha", "divide", a="rr", b="pap"),
        _step("x1", "axpy", alpha="alpha", x="p", y="x"),
        _step("change", "multiply", a="alpha", b="ap"),
        _step("r1", "subtract", a="r", b="change"),
        _step("rr1", "dot", a="r1", b="r1"),
        _step("beta", "divide", a="rr1", b="rr"),
        _step("p1", "axpy", alpha="beta", x="p", y="r1"),
    ]
    steps = [
        _step("zeros", "full", shape=[n], value=0),
        _step("bb", "dot", a="b", b="b"),
        _step(
            "cg",
            "loop",
            carry={"x": "zeros", "r": "b", "p": "b", "rr": "bb"},
            steps=body,
            next={"x": "x1", "r": "r1", "p": "p1", "rr": "rr1"},
            maxIterations=rounds,
        ),
    ]
    row = Row(f"{rounds} rounds of conjugate gradients, n = {n}, as a loop", peer.graph_name, 0.8)
    truth = solve(_wide(bench, matrix), _wide(bench, rhs))
    with _stored(bench, A=matrix, b=rhs):
        graph = peer.graph(lambda: solve(matrix, rhs))
        return _measure(bench, row, _Call.job(bench, steps, "cg.x"), [graph], truth, 1e-3)


def _program(
    bench: Bench, work: str, steps: Sequence[Json], weights: Mapping[str, Array], forward: Callable[..., Array]
) -> Row:
    """`forward(x, weights, layer)` is the program's work, where `layer(bias, weights, x)` gives weights @ x + bias."""
    peer = bench.peer
    x = peer.floats([len(weights["b0"])], "normal")
    truth = forward(_wide(bench, x), {name: _wide(bench, it) for name, it in weights.items()}, peer.layers[0])
    graphs = [peer.graph(lambda layer=layer: forward(x, weights, layer)) for layer in peer.layers]  # type: ignore[misc]
    parameters = {"x": {"dtype": "float32", "shape": ["batch", len(x)]}}
    path = "/v1/programs/long"
    headers = {"Content-Type": "application/octet-stream", "Warpline-Dtype": "float32", "Warpline-Shape": f"1,{len(x)}"}
    call = _Call(f"{path}?format=raw&device={bench.device}", peer.to_host(x).tobytes(), headers)
    with _stored(bench, **weights):
        bench.client.send("PUT", path, {"parameters": parameters, "steps": steps}).accepted()
        try:
            return _measure(bench, Row(work, peer.graph_name, 0.7), call, graphs, truth, 1e-4)
        finally:
            bench.client.send("DELETE", path).accepted()


def _weights(bench: Bench, layers: int, width: int, gain: float) -> dict[str, Array]:
    weights = {}
    for i in range(layers):
        weights[f"w{i}"] = gain / math.sqrt(width) * bench.peer.floats([width, width], "normal")
        weights[f"b{i}"] = 0.3 * bench.peer.floats([width], "normal")
    return weights


def _layer_steps(index: int, x: str) -> list[Json]:
    """Their result is `y{index}`."""
    return [
        _step(f"m{index}", "matmul", a=x, b=f"w{index}", transposeB=True),
        _step(f"y{index}", "add", a=f"m{index}", b=f"b{index}"),
    ]


def _dense_layers(bench: Bench, width: int, layers: int) -> Row:
    def forward(x: Array, weights: Mapping[str, Array], layer: Callable[..., Array]) -> Array:
        for i in range(layers):
            x = bench.peer.xp.tanh(layer(weights[f"b{i}"], weights[f"w{i}"], x))
        return x

    steps = []
    for i in range(layers):
        steps += [*_layer_steps(i, f"h{i - 1}" if i else "x"), _step(f"h{i}", "tanh", x=f"y{i}")]
    work = f"a program of {len(steps)} steps at batch 1: {layers} tanh layers of width {width}"
    return _program(bench, work, steps, _weights(bench, layers, width, 1), forward)


def _residual_blocks(bench: Bench, width: int) -> Row:
    blocks = 60

    def forward(x: Array, weights: Mapping[str, Array], layer: Callable[..., Array]) -> Array:
        for i in range(blocks):
            x = x + layer(weights[f"b{i}"], weights[f"w{i}"], x / bench.peer.xp.linalg.vector_norm(x)).clip(min=0)
        return x

    steps = []
    for i in range(blocks):
        x = f"h{i - 1}" if i else "x"
        steps += [_step(f"n{i}", "normalize", x=x), *_layer_steps(i, f"n{i}")]
        steps += [_step(f"r{i}", "maximum", a=f"y{i}", b=0), _step(f"h{i}", "add", a=x, b=f"r{i}")]
    work = f"a program of {len(steps)} steps at batch 1: {blocks} residual blocks of width {width}"
    return _program(bench, work, steps, _weights(bench, blocks, width, math.sqrt(width)), forward)


def _k_means(bench: Bench, rows: int, columns: int, clusters: int) -> Row:
    """Lloyd's algorithm from the first rows, until the centres' squared moves add up to less than `settled`."""
    peer, xp = bench.peer, bench.peer.xp
    settled = 1e-4 * clusters
    blobs = 3 / math.sqrt(columns) * peer.floats([clusters, columns], "normal")
    points = peer.floats([rows, columns], "normal") + blobs[xp.arange(rows) % clusters]
    rounds = 0

    def fit(x: Array, add_up: Callable[[Array, Array, int], tuple[Array, Array]]) -> Array:
        nonlocal rounds
        centres = x[:clusters]
        for rounds in range(1, MOST_ITERATIONS):  # noqa: B007
            nearest = peer.add_matmul((centres * centres).sum(1), x, centres.T, -2).argmin(1)
            sums, counts = add_up(x, nearest, clusters)
            centres, previous = xp.where(counts > 0, sums / counts, centres), centres
            if xp.linalg.vector_norm(centres - previous).item() < math.sqrt(settled):
                break
        return centres

    body = [
        _step("products", "matmul", a="X", b="c", transposeB=True, alpha=-2),
        _step("squares", "dot", a="c", b="c"),
        _step("distances", "add", a="products", b="squares"),
        _step("nearest", "argmin", x="distances", axis=1),
        _step("by", "segment_sum", x="X", ids="nearest", count=clusters),
        _step("column", "reshape", x="by.counts", shape=[-1, 1]),
        _step("counts", "astype", x="column", dtype="float32"),
        _step("means", "divide", a="by.sums", b="counts"),
        _step("c1", "where", condition="counts", a="means", b="c"),
        _step("move", "subtract", a="c1", b="c"),
        _step("moved", "norm", x="move"),
        _step("done", "less", a="moved", b=math.sqrt(settled)),
    ]
    steps = [
        _step("first", "slice", x="X", axis=0, stop=clusters),
        _step(
            "fit",
            "loop",
            carry={"c": "first"},
            steps=body,
            next={"c": "c1"},
            until="done",
            maxIterations=MOST_ITERATIONS,
        ),
    ]
    truth = fit(_wide(bench, points), peer.cluster_sums[0])
    row = Row(f"k-means of {rows:,} × {columns} into {clusters}, {rounds} rounds", peer.eager_name, 1.5)
    forms: list[Form] = [lambda it=it: fit(points, it) for it in peer.cluster_sums]  # type: ignore[misc]
    with _stored(bench, X=points):
        # Rounding can put a point in another cluster, or end the fit a round sooner or later.
        return _measure(bench, row, _Call.job(bench, steps, "fit.c"), forms, truth, 2e-2)


def _logistic_regression(bench: Bench, rows: int, columns: int) -> Row:
    """Gradient descent on the mean loss, until the gradient's norm is below `flat`."""
    peer, xp = bench.peer, bench.peer.xp
    flat, rate = 1e-5, 2.0
    features = peer.floats([rows, columns], "normal")
    chances = peer.sigmoid(features @ (2 / math.sqrt(columns) * peer.floats([columns], "normal")))
    labels = xp.asarray(peer.floats([rows], "uniform") < chances, dtype=features.dtype)
    rounds = 0

    def fit(x: Array, y: Array) -> Array:
        nonlocal rounds
        w, transposed = xp.zeros_like(x[0]), x.T
        for rounds in range(1, MOST_ITERATIONS):  # noqa: B007
            gradient = transposed @ (peer.sigmoid(x @ w) - y)
            w = peer.axpy(-rate / rows, gradient, w)
            if xp.linalg.vector_norm(gradient).item() < flat * rows:
                break
        return w

    body = [
        _step("minus", "matmul", a="X", b="w", alpha=-1),
        _step("odds", "exp", x="minus"),
        _step("total", "add", a="odds", b=1),
        _step("chance", "divide", a=1, b="total"),
        _step("miss", "subtract", a="chance", b="y"),
        _step("gradient", "matmul", a="miss", b="X"),
        _step("w1", "axpy", alpha=-rate / rows, x="gradient", y="w"),
        _step("slope", "norm", x="gradient"),
        _step("done", "less", a="slope", b=flat * rows),
    ]
    steps = [
        _step("zeros", "full", shape=[columns], value=0),
        _step(
            "fit",
            "loop",
            carry={"w": "zeros"},
            steps=body,
            next={"w": "w1"},
            until="done",
            maxIterations=MOST_ITERATIONS,
        ),
    ]
    truth = fit(_wide(bench, features), _wide(bench, labels))
    row = Row(f"logistic regression on {rows:,} × {columns}, {rounds} rounds", peer.eager_name, 1.5)
    with _stored(bench, X=features, y=labels):
        return _measure(bench, row, _Call.job(bench, steps, "fit.w"), [lambda: fit(features, labels)], truth, 1e-3)
