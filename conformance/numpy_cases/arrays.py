"""Cases of the ops that work along axes, move elements or make tensors."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from conformance.numpy_cases.case import EXACT, FEW_ROUNDINGS, Array, Case, case, refusal
from conformance.reference import random

TYPES = ("int8", "uint64", "float16", "float32", "float64")


def values(dtype: str, *shape: int) -> Array:
    """Small positive numbers in no order, with ties. A formula gives them, since NumPy's random streams may change."""
    whole = (np.arange(1, math.prod(shape) + 1) ** 2 * 7 % 19 + 1).reshape(shape)
    return (whole / 4 if np.dtype(dtype).kind == "f" else whole).astype(dtype)


def _numpy(name: str) -> Callable[..., Any]:
    """NumPy's function of that name, whose keywords are the op's options."""
    return lambda x, **options: getattr(np, name)(x, **options)


def _norm(x: Array, **options: Any) -> Any:
    return np.linalg.vector_norm(x, **options)


def _reductions() -> Iterator[Case]:
    for name in ("sum", "mean", "min", "max", "argmin", "argmax", "var", "std", "any", "all", "norm"):
        function = _norm if name == "norm" else _numpy(name)
        tolerance = FEW_ROUNDINGS if name in ("mean", "var", "std", "norm") else EXACT
        for dtype in TYPES:
            yield case(name, function, tolerance, x=values(dtype, 2, 4), axis=1)
        yield case(name, function, tolerance, x=np.array([[True, False], [True, True]]), axis=0, keepdims=True)
        yield case(name, function, tolerance, x=values("float32", 2, 3) - 2)
        yield case(name, function, tolerance, x=np.float64([[1, np.nan, 3], [-np.inf, 0, 2]]), axis=-1)
        if not name.startswith("arg"):
            yield case(name, function, tolerance, x=values("int32", 2, 2, 3), axis=(0, 2))
    yield case("sum", _numpy("sum"), x=np.int8([127, 127]))
    yield case("sum", _numpy("sum"), x=np.zeros((0, 2), "float32"), axis=0)
    yield refusal("max", _numpy("max"), x=np.zeros(0, "float32"))
    for name in ("var", "std"):
        yield case(name, _numpy(name), FEW_ROUNDINGS, x=values("float64", 5), correction=1)
    for order in (0, 1, 3, np.inf, -np.inf):
        yield case("norm", _norm, FEW_ROUNDINGS, x=np.float64([3, -4, 0.5]), ord=order)
    for dtype in TYPES:
        yield case("dot", lambda a, b: np.vecdot(a, b), FEW_ROUNDINGS, a=values(dtype, 2, 3), b=values(dtype, 3))


def _softmax(x: Array, axis: int = -1) -> Any:
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def _normalize(x: Array, axis: int = -1, ord: float = 2) -> Any:
    return x / np.linalg.vector_norm(x, axis=axis, ord=ord, keepdims=True)


def _topk(x: Array, k: int, largest: bool = True) -> dict[str, Array]:
    indices = np.argsort(-x.astype("float64") if largest else x, stable=True)[..., :k]
    return {"values": np.take_along_axis(x, indices, -1), "indices": indices}


def _segment_sum(x: Array, ids: Array, count: int) -> dict[str, Array]:
    sums = np.stack([x[ids == segment].sum(0) for segment in range(count)])
    return {"sums": sums, "counts": np.bincount(ids, minlength=count)}


def _along_an_axis() -> Iterator[Case]:
    for dtype in TYPES:
        x = values(dtype, 2, 6)
        yield case("cumsum", _numpy("cumsum"), x=x, axis=1)
        yield case("sort", _numpy("sort"), x=x)
        yield case("argsort", lambda x, axis: np.argsort(x, axis, stable=True), x=values(dtype, 20, 1), axis=0)
        yield case("quantile", _numpy("quantile"), FEW_ROUNDINGS, x=x, q=0.3, axis=1)
        yield case("topk", _topk, x=values(dtype, 20), k=5)
        yield case("segment_sum", _segment_sum, x=values(dtype, 4, 2), ids=np.int32([2, 0, 2, 3]), count=4)
        yield case("normalize", _normalize, FEW_ROUNDINGS, x=x)
    for dtype in TYPES[2:]:
        yield case("softmax", _softmax, FEW_ROUNDINGS, x=values(dtype, 2, 3) + 100)
    yield case("softmax", _softmax, FEW_ROUNDINGS, x=np.float64([[1, -np.inf], [2, 0]]), axis=0)
    yield case("normalize", _normalize, FEW_ROUNDINGS, x=values("float64", 2, 3), axis=0, ord=1)
    yield case("sort", _numpy("sort"), x=np.float32([np.nan, np.inf, -1, 2, -np.inf]))
    yield case("sort", lambda x, descending: np.sort(x)[::-1], x=np.float32([1, np.nan, -1, 2]), descending=True)
    yield case("quantile", _numpy("quantile"), FEW_ROUNDINGS, x=values("float64", 5, 2), q=[0, 0.6, 1], axis=0)
    yield case("topk", _topk, x=values("int32", 2, 5), k=2, largest=False)


def _take(x: Array, indices: Array, axis: int | None = None) -> Any:
    return np.take(x, indices, axis)


def _take_with_fill(x: Array, indices: Array, axis: int, fill: float) -> Array:
    return np.where(indices[:, None] == -1, fill, np.take(x, indices, axis))


def _slice(x: Array, axis: int, start: int | None = None, stop: int | None = None, step: int = 1) -> Array:
    return x[(*[slice(None)] * axis, slice(start, stop, step))]


def _shapes() -> Iterator[Case]:
    for dtype in ("bool", "int16", "float32", "uint64"):
        x = values("int8", 2, 3) > 9 if dtype == "bool" else values(dtype, 2, 3)
        yield case("reshape", lambda x, shape: x.reshape(shape), x=x, shape=[3, -1])
        yield case("transpose", _numpy("transpose"), x=x)
        yield case("slice", _slice, x=x, axis=1, step=-2)
        yield case("take", _take, x=x, indices=np.int32([[2, -3]]), axis=1)
        yield case("concat", lambda arrays, axis: np.concat(arrays, axis=axis), arrays=[x, x[:, :1]], axis=1)
        yield case("full", lambda shape, value, dtype: np.full(shape, value, dtype), shape=[2], value=1, dtype=dtype)
        yield case("eye", lambda n, dtype: np.eye(n, dtype=dtype), n=3, dtype=dtype)
    yield case("transpose", _numpy("transpose"), x=values("int8", 2, 3, 2), axes=[1, 2, 0])
    yield case("slice", _slice, x=values("int8", 6), axis=0, start=-4, stop=99)
    yield case("take", _take, x=values("int8", 2, 3), indices=np.uint8([5, 0]))
    yield refusal("take", _take, x=values("int8", 3), indices=np.int64([0, 3]))
    yield refusal("take", _take, x=values("int8", 3), indices=np.int64([0, -4]))
    for fill in (0, np.nan):
        yield case("take", _take_with_fill, x=values("int8", 3, 2), indices=np.int64([1, -1, 2]), axis=0, fill=fill)
    yield case("concat", lambda arrays: np.concat(arrays), arrays=[np.uint8([200]), np.int8([-1])])
    yield case("eye", lambda n: np.eye(n), n=2)
    yield refusal(
        "full", lambda shape, value, dtype: np.full(shape, value, dtype), shape=[1], value=7e4, dtype="float16"
    )

    def arange(start: float, stop: float, step: float, dtype: str | None = None) -> Array:
        return np.arange(start, stop, step, dtype=dtype)

    yield case("arange", arange, start=10, stop=-3, step=-4, dtype="int16")
    yield case("arange", arange, start=1, stop=1.3, step=0.1)
    yield case("arange", arange, start=1800000000000000001, stop=1800000000000000004, step=1, dtype="int64")
    yield refusal("arange", arange, start=300, stop=302, step=1, dtype="uint8")


def _thread_map(grid: int, block: int) -> Array:
    index = np.arange(grid * block)
    blocks, threads = np.divmod(index, block)
    return np.stack([index, blocks, threads, *np.divmod(threads, 32), np.full_like(index, -1), blocks], 1)


def _draws() -> Iterator[Case]:
    """NumPy has no Philox4x32. These follow docs/reference/numerics.md, on a Philox held to published answers."""

    def drawn(op: str) -> Callable[..., Array]:
        return lambda **fields: random.OPS[op](**fields).truth.astype(fields["dtype"])

    for dtype in ("float32", "float64"):
        yield case("random_uniform", drawn("random_uniform"), shape=[2, 3], seed=7, low=-1, high=3, dtype=dtype)
        yield case("random_normal", drawn("random_normal"), 2 * FEW_ROUNDINGS, shape=[6], seed=2**64 - 1, dtype=dtype)
    for dtype in ("int8", "int64"):
        yield case("random_integers", drawn("random_integers"), shape=[6], seed=0, low=-3, high=100, dtype=dtype)


def cases() -> Iterator[Case]:
    for family in (_reductions, _along_an_axis, _shapes, _draws):
        yield from family()
    yield case("thread_map", _thread_map, grid=2, block=33)
