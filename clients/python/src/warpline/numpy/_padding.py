"""`pad`. Each axis in turn is joined to its two borders. A leading border is the trailing one of the mirror image."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import numpy as xp
from ._core import ArrayLike, asarray, host, ndarray, normalize_axis

__all__ = ["pad"]

STATISTICS = {"maximum": "max", "minimum": "min", "mean": "mean", "median": "median"}
#: Each mode's one option, with its default.
OPTIONS: dict[str, dict[str, Any]] = {
    "constant": {"constant_values": 0},
    "linear_ramp": {"end_values": 0},
    **{mode: {} for mode in ("edge", "wrap", "empty")},
    **{mode: {"reflect_type": "even"} for mode in ("reflect", "symmetric")},
    **{mode: {"stat_length": None} for mode in STATISTICS},
}


def pad(array: ArrayLike, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> ndarray:
    padded = asarray(array).copy()
    if callable(mode):
        raise NotImplementedError("warpline.numpy.pad does not take a function as its mode")
    if mode not in OPTIONS:
        raise ValueError(f"mode {mode!r} is not supported; use one of {', '.join(OPTIONS)}")
    if unknown := kwargs.keys() - OPTIONS[mode].keys():
        raise ValueError(f"unsupported keyword arguments for mode {mode!r}: {unknown}")
    options = _pairs(next(iter((OPTIONS[mode] | kwargs).values()), 0), padded.ndim)
    for axis, (before, after) in enumerate(_widths(pad_width, padded.ndim)):
        if padded.shape[axis] == 0 and before + after and mode not in ("constant", "empty"):
            raise ValueError(f"axis {axis} is empty, so only the modes 'constant' and 'empty' can extend it")
        parts = [padded]
        if before:
            parts.insert(0, xp.flip(_border(xp.flip(padded, axis), axis, before, mode, options[axis, 0]), axis))
        if after:
            parts.append(_border(padded, axis, after, mode, options[axis, 1]))
        if len(parts) > 1:
            padded = xp.concatenate(parts, axis)
    return padded


def _pairs(given: Any, ndim: int) -> Any:
    """An option's values, before and after each axis."""
    return np.broadcast_to(host(given) if isinstance(given, ndarray) else given, (ndim, 2))


def _widths(given: Any, ndim: int) -> Any:
    if isinstance(given, dict):
        by_axis = {normalize_axis(axis, ndim): np.broadcast_to(width, 2) for axis, width in given.items()}
        given = [by_axis.get(axis, (0, 0)) for axis in range(ndim)]
    widths = _pairs(given, ndim)
    if widths.dtype.kind not in "iu":
        raise TypeError("`pad_width` must be of integral type.")
    if (widths < 0).any():
        raise ValueError("`pad_width` can't contain negative values")
    return widths.tolist()


def _border(a: ndarray, axis: int, width: int, mode: str, option: Any) -> ndarray:
    """What follows the end of the axis."""
    n, shape = a.shape[axis], (*a.shape[:axis], width, *a.shape[axis + 1 :])

    def last(count: int) -> ndarray:
        return a[(slice(None),) * axis + (slice(max(n - count, 0), None),)]

    if mode in ("constant", "empty"):
        return xp.full(shape, np.asarray(option).astype(a.dtype).item(), a.dtype)
    if mode == "edge" or (n == 1 and mode in ("reflect", "symmetric")):
        return xp.broadcast_to(last(1), shape)
    if mode in STATISTICS:
        if option is not None and option < 0:
            raise ValueError("`stat_length` can't contain negative values")
        value = getattr(xp, STATISTICS[mode])(last(n if option is None else round(option)), axis, keepdims=True)
        rounds = a.dtype.kind in "iu" and value.dtype.kind == "f"
        return xp.broadcast_to((xp.round(value) if rounds else value).astype(a.dtype), shape)
    if mode == "wrap":
        return xp.take(a, xp.arange(width) % n, axis)

    along = (width,) + (1,) * (a.ndim - axis - 1)
    if mode == "linear_ramp":
        ramp = xp.arange(width - 1, -1, -1.0).reshape(along) * ((last(1) - option) / width) + option
        return (xp.floor(ramp) if a.dtype.kind in "iu" else ramp).astype(a.dtype)

    repeats_edge = int(mode == "symmetric")
    period = 2 * (n - 1 + repeats_edge)
    turns, place = divmod(xp.arange(n, n + width), period)
    values = xp.take(a, xp.where(place < n, place, period - repeats_edge - place), axis)
    if option != "odd":
        return values
    # Two odd reflections shift a value by twice the difference between the ends.
    turns, first = turns.reshape(along), xp.take(a, [0], axis)
    values = xp.where(place.reshape(along) < n, values, 2 * last(1) - values)
    return xp.where(turns > 0, values + 2 * turns.astype(a.dtype) * (last(1) - first), values).astype(a.dtype)
