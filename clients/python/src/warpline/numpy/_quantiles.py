"""Medians, quantiles and percentiles, with NaN kept or left out. Each sorts its lanes once, and gathers from them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import numpy as xp
from ._core import ArrayLike, asarray, host, ndarray, normalize_axes, warn, write_out
from ._statistics import aligned_weights

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

#: Hyndman and Fan's continuous methods, by their plotting positions (alpha, beta).
PLOTTING_POSITIONS = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (1 / 2, 1 / 2),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}


@dataclass(frozen=True)
class _Lanes:
    """An array as a matrix with a row for each result."""

    rows: ndarray
    #: The shape of the results.
    shape: tuple[int, ...]

    @staticmethod
    def of(a: ndarray, axis: Any, keepdims: bool) -> _Lanes:
        axes = normalize_axes(axis, a.ndim)
        others = [one for one in range(a.ndim) if one not in axes]
        kept = tuple(a.shape[one] for one in others)
        rows = xp.transpose(a, [*others, *axes]).reshape(math.prod(kept), math.prod(a.shape[one] for one in axes))
        return _Lanes(rows, tuple(1 if one in axes else n for one, n in enumerate(a.shape)) if keepdims else kept)


class _Ranked:
    """Sorted rows, with NaN last. Positions in them are worked out on the client unless NaN is left out."""

    def __init__(self, rows: ndarray, skip_nan: bool) -> None:
        self.rows = xp.sort(rows, axis=1)
        self.skips = skip_nan and rows.dtype.kind in "fc"
        self.count: Any = rows.shape[1]
        if self.skips:
            self.count = xp.sum(~xp.isnan(rows), axis=1, keepdims=True)
            if (self.count == 0).any():
                warn("All-NaN slice encountered")

    def at(self, positions: Any) -> ndarray:
        """The elements at whole positions, which are kept within each row."""
        indices = np.maximum(np.minimum(positions, self.count - 1), 0).astype(np.int64)
        if self.skips:
            return xp.take_along_axis(self.rows, indices, 1)
        found = xp.take(self.rows, np.ravel(indices), 1)
        last = self.rows[:, -1:]
        return xp.where(xp.isnan(last), last, found) if found.dtype.kind in "fc" else found


def _median(a: ArrayLike, axis: Any, out: ndarray | None, keepdims: bool, skip_nan: bool) -> ndarray:
    a = asarray(a)
    if a.size == 0:
        return write_out(xp.mean(a, axis=axis, keepdims=keepdims), out)
    lanes = _Lanes.of(a, axis, keepdims)
    ranked = _Ranked(lanes.rows, skip_nan)
    dtype = np.dtype(float) if a.dtype.kind in "biu" else a.dtype
    working = np.promote_types(dtype, np.float32)
    low, high = (ranked.at(place // 2).astype(working) for place in (ranked.count - 1, ranked.count))
    middle = xp.where(low == high, low, (low + high) / 2)
    return write_out(middle.astype(dtype).reshape(lanes.shape), out)


def _position(method: str, n: Any, q: Any) -> Any:
    """Where quantile q lies among n sorted values, counted from 0."""
    if method in PLOTTING_POSITIONS:
        alpha, beta = PLOTTING_POSITIONS[method]
        return n * q + (alpha + q * (1 - alpha - beta)) - 1
    linear, rank = (n - 1) * q, n * q
    match method:
        case "lower":
            return np.floor(linear)
        case "higher":
            return np.ceil(linear)
        case "nearest":
            return np.rint(linear)
        case "midpoint":
            return (np.floor(linear) + np.ceil(linear)) / 2
        case "inverted_cdf":
            return np.ceil(rank) - 1
        case "averaged_inverted_cdf":
            return (np.floor(rank) + np.ceil(rank) - 1) / 2
        case "closest_observation":
            return np.rint(rank) - 1
    return linear


def _unweighted(ranked: _Ranked, q: Any, method: str, dtype: np.dtype[Any]) -> ndarray:
    position = _position(method, ranked.count, q)
    below = np.floor(position)
    low = ranked.at(below).astype(dtype)
    if dtype.kind != "f" or method in ("lower", "higher", "nearest", "inverted_cdf", "closest_observation"):
        return low
    high, t = ranked.at(below + 1).astype(dtype), asarray(position - below)
    # Stepping from the nearer end makes the result exact at both.
    return xp.where(t < 0.5, low + (high - low) * t.astype(dtype), high - (high - low) * (1 - t).astype(dtype))


def _weighted(rows: ndarray, weights: ndarray, q: Any, skip_nan: bool) -> ndarray:
    if (weights < 0).any():
        raise ValueError("Weights must be non-negative.")
    order = xp.argsort(rows, axis=1)
    rows, weights = xp.take_along_axis(rows, order, 1), xp.take_along_axis(weights.astype(float), order, 1)
    empty = xp.isnan(rows[:, :1]) & skip_nan
    if empty.any():
        warn("All-NaN slice encountered")
    cumulative = xp.cumsum(xp.where(xp.isnan(rows) & skip_nan, 0.0, weights), axis=1)
    total = cumulative[:, -1:]
    if (~empty & ((total == 0) | ~xp.isfinite(total))).any():
        raise ValueError("Weights included NaN, inf or were all zero.")
    shares = (cumulative / total)[:, None, :]
    found = xp.take_along_axis(rows, xp.sum((shares < asarray(q)[:, None]) | (shares == 0), axis=2), 1)
    return found if skip_nan else xp.where(xp.isnan(rows[:, -1:]), rows[:, -1:], found)


def _quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any,
    out: ndarray | None,
    method: str,
    keepdims: bool,
    weights: ArrayLike,
    *,
    percent: bool,
    skip_nan: bool,
) -> ndarray:
    a = asarray(a)
    q = host(q) if isinstance(q, ndarray) else q
    # NumPy checks q and the method, and gives the result's type, for a stand-in of one element.
    rule: Any = np.percentile if percent else np.quantile
    dtype = rule(np.ones(1, a.dtype), q, method=method, weights=None if weights is None else [1]).dtype
    fractions = np.ravel(np.true_divide(q, 100) if percent else q).astype(float)
    lanes = _Lanes.of(a, axis, keepdims)
    if lanes.rows.shape[1] == 0:
        if skip_nan:
            return write_out(xp.mean(a, axis=axis, keepdims=keepdims), out)
        raise IndexError("a quantile needs at least one element")
    if weights is None:
        found = _unweighted(_Ranked(lanes.rows, skip_nan), fractions, method, dtype)
    else:
        weights = xp.broadcast_to(aligned_weights(asarray(weights), a, axis), a.shape)
        found = _weighted(lanes.rows, _Lanes.of(weights, axis, keepdims).rows, fractions, skip_nan)
    return write_out(found.T.reshape(np.shape(q) + lanes.shape), out)


def median(
    a: ArrayLike, axis: Any = None, out: ndarray | None = None, overwrite_input: bool = False, keepdims: bool = False
) -> ndarray:
    return _median(a, axis, out, keepdims, skip_nan=False)


def nanmedian(
    a: ArrayLike, axis: Any = None, out: ndarray | None = None, overwrite_input: bool = False, keepdims: bool = False
) -> ndarray:
    return _median(a, axis, out, keepdims, skip_nan=True)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike = None,
) -> ndarray:
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=False, skip_nan=False)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike = None,
) -> ndarray:
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=True, skip_nan=False)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike = None,
) -> ndarray:
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=False, skip_nan=True)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike = None,
) -> ndarray:
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=True, skip_nan=True)
