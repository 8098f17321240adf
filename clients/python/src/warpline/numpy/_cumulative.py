"""Running sums and products, and differences."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._core import ArrayLike, apply, as_dtype, asarray, astype, ndarray, normalize_axis, write_out
from ._creation import full
from ._manipulation import broadcast_to, concatenate, ravel
from ._pandas import keeps_labels, refuses_gaps

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "diff", "ediff1d"]

_IDENTITIES = {"cumsum": 0, "cumprod": 1}


@keeps_labels
@refuses_gaps
def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """The running sum along an axis, or of the flattened array."""
    return _running("cumsum", ravel(asarray(a)) if axis is None else a, axis, dtype, out)


@keeps_labels
@refuses_gaps
def cumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """The running product along an axis, or of the flattened array."""
    return _running("cumprod", ravel(asarray(a)) if axis is None else a, axis, dtype, out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running sum along an axis, which only a vector may leave out. `include_initial` starts it with 0."""
    return _running("cumsum", x, axis, dtype, out, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running product along an axis, which only a vector may leave out. `include_initial` starts it with 1."""
    return _running("cumprod", x, axis, dtype, out, include_initial)


def diff(
    a: ArrayLike, n: int = 1, axis: int = -1, prepend: ArrayLike | None = None, append: ArrayLike | None = None
) -> ndarray:
    """The differences between neighbours along an axis, taken `n` times. Of bools, whether they differ."""
    x = asarray(a)
    if operator.index(n) == 0:
        return x
    if n < 0:
        raise ValueError(f"the order must be 0 or more, not {n}")
    if x.ndim == 0:
        raise ValueError("diff needs an array with at least one axis")
    axis = normalize_axis(axis, x.ndim)
    parts = [asarray(part) for part in (prepend, x, append) if part is not None]
    if len(parts) > 1:
        x = concatenate([part if part.ndim else broadcast_to(part, _one_slice(x, axis)) for part in parts], axis=axis)
    before = (slice(None),) * axis
    for _ in range(n):
        later, earlier = x[(*before, slice(1, None))], x[(*before, slice(-1))]
        x = later != earlier if x.dtype == np.bool_ else later - earlier
    return x


def ediff1d(ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None) -> ndarray:
    """The differences between neighbours in C order, with values to put before and after them."""
    x = ravel(asarray(ary))
    parts = [ravel(asarray(part)) for part in (to_begin, x[1:] - x[:-1], to_end) if part is not None]
    for part in parts:
        if not np.can_cast(part.dtype, x.dtype, "same_kind"):
            raise TypeError(f"cannot cast to_begin or to_end from {part.dtype} to {x.dtype} under the rule 'same_kind'")
    return concatenate([astype(part, x.dtype) for part in parts])


def _running(
    op: str,
    a: ArrayLike,
    axis: int | None,
    dtype: DTypeLike | None,
    out: ndarray | None,
    include_initial: bool = False,
) -> ndarray:
    x = asarray(a)
    if axis is None and x.ndim > 1:
        raise ValueError("an array of more than one axis needs an axis")
    x = x if x.ndim else ravel(x)
    axis = normalize_axis(axis or 0, x.ndim)
    wanted = as_dtype(dtype) if dtype is not None else _widened(x.dtype) if out is None else out.dtype
    x = astype(x, wanted)
    if wanted == np.bool_:
        result = apply({"cumsum": "cummax", "cumprod": "cummin"}[op], {"x": x}, x.shape, wanted, axis=axis)
    else:
        result = astype(apply(op, {"x": x}, x.shape, _widened(wanted), axis=axis), wanted)
    if include_initial:
        result = concatenate([full(_one_slice(x, axis), _IDENTITIES[op], wanted), result], axis=axis)
    return write_out(result, out)


def _widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype({"b": np.int64, "i": np.int64, "u": np.uint64}.get(dtype.kind, dtype))


def _one_slice(x: ndarray, axis: int) -> tuple[int, ...]:
    return (*x.shape[:axis], 1, *x.shape[axis + 1 :])
