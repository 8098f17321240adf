"""The shape family."""

from collections.abc import Callable

import numpy as np

from conformance.dtypes import Array, cast, promote, working
from conformance.expected import Expected, exactly


def _slice(x: Array, axis: int = 0, start: int | None = None, stop: int | None = None, step: int = 1) -> Expected:
    return exactly(x[(*[slice(None)] * (axis % x.ndim), slice(start, stop, step))])


def _take(x: Array, indices: Array, axis: int | None = None, fill: Array | None = None) -> Expected:
    taken = np.take(x, indices, axis)
    if fill is None:
        return exactly(taken)
    slice_rank = 0 if axis is None else x.ndim - 1 - axis % x.ndim
    return exactly(np.where(np.reshape(indices, np.shape(indices) + (1,) * slice_rank) == -1, fill, taken))


def _arange(stop: float, dtype: str, start: float = 0, step: float = 1) -> Expected:
    return exactly(np.arange(start, stop, step, dtype=working(dtype)).astype(dtype))


def _concat(arrays: list[Array], axis: int = 0) -> Expected:
    dtype = promote(*(x.dtype for x in arrays))
    return exactly(np.concatenate([x.astype(dtype) for x in arrays], axis))


OPS: dict[str, Callable[..., Expected]] = {
    "reshape": lambda x, shape: exactly(x.reshape(shape)),
    "transpose": lambda x, axes=None: exactly(x.transpose(axes)),
    "slice": _slice,
    "take": _take,
    "concat": _concat,
    "full": lambda shape, value, dtype: exactly(cast(np.full(shape, value), dtype)),
    "arange": _arange,
    "eye": lambda n, dtype: exactly(np.eye(n).astype(dtype)),
}
