"""Batches of small matrices, and one large singular value decomposition."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bench.measure import Bench, Case
from bench.peers import Array
from bench.results import Row
from harness.client import Json

# The matrices' condition numbers are under 10, and a float32 result is the float64 one rounded once.
TOLERANCES = {"float64": 1e-13, "float32": 1e-7}


def linear_algebra(bench: Bench) -> Iterator[Row]:
    yield from _batch(bench, 5000, 16, "float64", ("solve", "cholesky", "eigh"), target=0.9)
    yield from _batch(bench, 5000, 16, "float64", ("svd", "lstsq"))
    yield from _batch(bench, 5000, 16, "float32", ("solve", "cholesky", "eigh"))
    yield from _batch(bench, 200_000, 3, "float64", ("solve", "cholesky"))
    yield from _batch(bench, 1000, 64, "float64", ("solve", "cholesky"))
    yield from _batch(bench, 132, 256, "float64", ("solve", "cholesky"))
    yield from _large_svd(bench, "normal values", 2048, target=1)
    yield from _large_svd(bench, "rank 512", 512, target=1)


def _peer_calls(bench: Bench) -> dict[str, Callable[[Array, Array], Array]]:
    """PyTorch's `_ex` forms do not wait to check their status, and are its fastest."""
    linalg: Any = bench.peer.xp.linalg
    calls: dict[str, Callable[[Array, Array], Array]] = {
        "eigh": lambda a, _: linalg.eigh(a)[0],
        "svd": lambda a, _: linalg.svd(a, full_matrices=False)[1],
    }
    if bench.peer.xp is np:
        return calls | {
            "solve": linalg.solve,
            "cholesky": lambda a, _: linalg.cholesky(a),
            "lstsq": lambda a, b: linalg.pinv(a) @ b,
        }
    return calls | {
        "solve": lambda a, b: linalg.solve_ex(a, b)[0],
        "cholesky": lambda a, _: linalg.cholesky_ex(a)[0],
        "lstsq": lambda a, b: linalg.lstsq(a, b)[0],
    }


def _batch(
    bench: Bench, count: int, n: int, dtype: str, ops: tuple[str, ...], target: float | None = None
) -> Iterator[Row]:
    peer = bench.peer
    x = peer.floats([bench.size(count), n, n], "normal", dtype)
    symmetric = x @ x.mT + peer.from_host(n * np.eye(n, dtype=dtype))
    shuffled = symmetric[:, np.random.default_rng(n).permutation(n).tolist()]  # so that elimination has rows to swap
    b = peer.floats([bench.size(count), n, 1], "normal", dtype)
    inputs = {"symmetric": symmetric, "shuffled": shuffled, "b": b}

    def case(op: str) -> Case:
        name = "symmetric" if op in ("cholesky", "eigh") else "shuffled"
        step: Json = {"op": op, "a": name} | ({"b": "b"} if op in ("solve", "lstsq") else {})
        call, a = _peer_calls(bench)[op], inputs[name]
        return Case(
            Row(f"`{op}` of {count:,} × {n} × {n}, {dtype}", peer.name, target, values="normal"),
            [step],
            lambda: call(a, b),
            lambda: call(bench.wide(a), bench.wide(b)),
            TOLERANCES[dtype],
            output={"eigh": ".eigenvalues", "svd": ".s"}.get(op, ""),
        )

    yield from bench.measure(inputs, [case(op) for op in ops], repeats=5)


def _large_svd(bench: Bench, values: str, rank: int, target: float) -> Iterator[Row]:
    """PyTorch gets its faster driver. `gesvda` is left out: its u is orthogonal to only 8 digits, or it fails."""
    peer, n = bench.peer, bench.size(2048)
    a = peer.floats([n, bench.size(rank)], "normal", "float64")
    if a.shape[1] < n:
        a = a @ peer.floats([a.shape[1], n], "normal", "float64")

    def by(driver: str) -> Array:
        return peer.xp.linalg.svd(a, full_matrices=False, **({} if peer.xp is np else {"driver": driver}))[1]

    row = Row(f"`svd` at 2048, float64, {values}", peer.name, target, values=values)
    fastest = "gesvdj" if rank == 2048 else "gesvd"
    case = Case(row, [{"op": "svd", "a": "a"}], lambda: by(fastest), lambda: by("gesvd"), 1e-13, output=".s")
    yield from bench.measure({"a": a}, [case], repeats=1)
