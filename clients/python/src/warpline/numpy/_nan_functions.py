"""Reductions that leave NaN out. Those that warn of a lane with too few numbers wait for the service to count them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import numpy as xp
from ._core import ArrayLike, asarray, ndarray, warn, write_out

__all__ = [
    "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd", "nansum",
    "nanvar",
]  # fmt: skip


def _filled(a: ArrayLike, value: float) -> ndarray:
    array = asarray(a)
    return xp.where(xp.isnan(array), value, array) if array.dtype.kind in "fc" else array


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def nansum(
    a: ArrayLike,
    axis: Any = None,
    dtype: Any = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    return xp.sum(_filled(a, 0), axis, dtype, out, keepdims, where=where, **_given(initial=initial))


def nanprod(
    a: ArrayLike,
    axis: Any = None,
    dtype: Any = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    return xp.prod(_filled(a, 1), axis, dtype, out, keepdims, where=where, **_given(initial=initial))


def nancumsum(a: ArrayLike, axis: int | None = None, dtype: Any = None, out: ndarray | None = None) -> ndarray:
    return xp.cumsum(_filled(a, 0), axis, dtype, out)


def nancumprod(a: ArrayLike, axis: int | None = None, dtype: Any = None, out: ndarray | None = None) -> ndarray:
    return xp.cumprod(_filled(a, 1), axis, dtype, out)


def _extreme(
    reduce: Callable[..., ndarray], loser: float, a: ndarray, axis: Any, keepdims: bool, initial: Any, where: ArrayLike
) -> ndarray:
    found = reduce(_filled(a, loser), axis, keepdims=keepdims, where=where, **_given(initial=initial))
    if a.dtype.kind not in "fc" or initial is not None:
        return found
    empty = xp.all(xp.isnan(a), axis, keepdims=keepdims)
    if empty.any():
        warn("All-NaN slice encountered")
    return xp.where(empty, np.nan, found)


def nanmin(
    a: ArrayLike,
    axis: Any = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    return write_out(_extreme(xp.min, np.inf, asarray(a), axis, keepdims, initial, where), out)


def nanmax(
    a: ArrayLike,
    axis: Any = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    return write_out(_extreme(xp.max, -np.inf, asarray(a), axis, keepdims, initial, where), out)


def _contenders(a: ndarray, loser: float, axis: int | None) -> ndarray:
    if a.dtype.kind in "fc" and a.size and xp.all(xp.isnan(a), axis).any():
        raise ValueError("All-NaN slice encountered")
    return _filled(a, loser)


def nanargmin(a: ArrayLike, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False) -> ndarray:
    return xp.argmin(_contenders(asarray(a), np.inf, axis), axis, out, keepdims=keepdims)


def nanargmax(a: ArrayLike, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False) -> ndarray:
    return xp.argmax(_contenders(asarray(a), -np.inf, axis), axis, out, keepdims=keepdims)


def _counted(a: ndarray, dtype: Any, where: ArrayLike) -> ndarray:
    """Which elements count."""
    if dtype is not None and np.dtype(dtype).kind not in "fc":
        raise TypeError("If a is inexact, then dtype must be inexact")
    return ~xp.isnan(a) & xp.broadcast_to(asarray(where), a.shape)


def _ratio(values: ndarray, counted: ndarray, divisor: ndarray, axis: Any, dtype: Any, keepdims: bool) -> ndarray:
    """The sum of the counted values over the divisor. Halves are added in float32, where the sum has room."""
    dtype = np.dtype(values.dtype if dtype is None else dtype)
    total = xp.sum(xp.where(counted, values, 0), axis, np.promote_types(dtype, np.float32), keepdims=keepdims)
    return (total / divisor).astype(dtype)


def nanmean(
    a: ArrayLike,
    axis: Any = None,
    dtype: Any = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    a = asarray(a)
    if a.dtype.kind not in "fc":
        return xp.mean(a, axis, dtype, out, keepdims, where=where)
    counted = _counted(a, dtype, where)
    count = xp.sum(counted, axis, keepdims=keepdims)
    if (count == 0).any():
        warn("Mean of empty slice")
    return write_out(_ratio(a, counted, count, axis, dtype, keepdims), out)


def nanvar(
    a: ArrayLike,
    axis: Any = None,
    dtype: Any = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float | None = None,
) -> ndarray:
    a = asarray(a)
    if a.dtype.kind not in "fc":
        return xp.var(a, axis, dtype, out, ddof, keepdims, where=where, **_given(mean=mean, correction=correction))
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    counted = _counted(a, dtype, where)
    count = xp.sum(counted, axis, keepdims=True)
    apart = (a - (_ratio(a, counted, count, axis, dtype, True) if mean is None else mean)).astype(a.dtype)
    freedom = (count if keepdims else xp.squeeze(count, axis)) - (ddof if correction is None else correction)
    if (freedom <= 0).any():
        warn("Degrees of freedom <= 0 for slice.")
    variance = _ratio((apart * xp.conj(apart)).real, counted, freedom, axis, dtype, keepdims)
    return write_out(xp.where(freedom > 0, variance, np.nan), out)


def nanstd(
    a: ArrayLike,
    axis: Any = None,
    dtype: Any = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float | None = None,
) -> ndarray:
    variance = nanvar(a, axis, dtype, None, ddof, keepdims, where=where, mean=mean, correction=correction)
    return write_out(xp.sqrt(variance).astype(variance.dtype), out)
