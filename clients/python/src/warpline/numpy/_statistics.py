"""Weighted averages, covariances and correlations."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import numpy as xp
from ._core import ArrayLike, asarray, ndarray, normalize_axes, warn

__all__ = ["average", "corrcoef", "cov"]


def average(
    a: ArrayLike, axis: Any = None, weights: ArrayLike = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    a = asarray(a)
    if weights is None:
        mean = xp.mean(a, axis=axis, keepdims=keepdims)
        return (mean, xp.full(mean.shape, a.size / mean.size, mean.dtype)) if returned else mean
    weights = aligned_weights(asarray(weights), a, axis)
    dtype = np.result_type(a.dtype, weights.dtype, *([float] if a.dtype.kind in "biu" else []))
    total = xp.sum(weights, axis=axis, dtype=dtype, keepdims=keepdims)
    if (total == 0).any():
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    mean = xp.sum(a.astype(dtype) * weights.astype(dtype), axis=axis, keepdims=keepdims) / total
    return (mean, xp.broadcast_to(total, mean.shape).copy()) if returned else mean


def aligned_weights(weights: ndarray, a: ndarray, axis: Any) -> ndarray:
    """Weights that have the shape of `a`, or of its axes `axis`, in a shape that broadcasts against it."""
    if weights.shape == a.shape:
        return weights
    if axis is None:
        raise TypeError(f"a is {a.shape} and weights is {weights.shape}, so an axis is needed")
    axes = normalize_axes(axis, a.ndim)
    if weights.shape != tuple(a.shape[one] for one in axes):
        raise ValueError(f"weights is {weights.shape}, which is not the shape of a, {a.shape}, along axis {axis}")
    in_order = xp.transpose(weights, np.argsort(axes).tolist())
    return in_order.reshape([extent if one in axes else 1 for one, extent in enumerate(a.shape)])


def cov(
    m: ArrayLike,
    y: ArrayLike = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike = None,
    aweights: ArrayLike = None,
    *,
    dtype: Any = None,
) -> ndarray:
    if ddof is not None and ddof != int(ddof):
        raise ValueError("ddof must be integer")
    parts = [asarray(part) for part in ([m] if y is None else [m, y])]
    if any(part.ndim > 2 for part in parts):
        raise ValueError("m and y may have at most 2 dimensions")
    if dtype is None:
        dtype = np.result_type(float, *(part.dtype for part in parts))
    rows = [part.T if part.ndim == 2 and not rowvar else xp.atleast_2d(part) for part in parts]
    if y is not None and parts[1].shape[:1] == (1,):  # A single row is one variable whatever rowvar says.
        rows[1] = xp.atleast_2d(parts[1])
    if len(rows[0]) == 0:
        return xp.empty((0, 0))
    x = (rows[0] if y is None else xp.concatenate(rows)).astype(dtype)

    lost = int(not bias) if ddof is None else ddof
    freedom: float = x.shape[1] - lost
    if fweights is None and aweights is None:
        weighted = centred = x - x.mean(axis=1, keepdims=True)
    else:
        frequencies, reliabilities = _weights("fweights", fweights, x), _weights("aweights", aweights, x)
        weights = frequencies * reliabilities
        centred = (x - average(x, 1, weights, keepdims=True)).astype(dtype)
        weighted = centred * weights
        freedom = float(weights.sum() - lost * (weights * reliabilities).sum() / weights.sum())
    if freedom <= 0:
        warn("Degrees of freedom <= 0 for slice")
    return xp.squeeze(centred @ xp.conj(weighted).T * (1 / freedom if freedom > 0 else np.inf))


def _weights(name: str, given: ArrayLike, x: ndarray) -> ndarray:
    if given is None:
        return xp.ones(x.shape[1])
    weights = asarray(given, float)
    if name == "fweights" and (weights != xp.round(weights)).any():
        raise TypeError("fweights must be integer")
    if weights.shape != x.shape[1:]:
        raise RuntimeError(f"{name} is {weights.shape}; give one weight for each of the {x.shape[1]} samples")
    if (weights < 0).any():
        raise ValueError(f"{name} cannot be negative")
    return weights


def corrcoef(x: ArrayLike, y: ArrayLike = None, rowvar: bool = True, *, dtype: Any = None) -> ndarray:
    covariances = cov(x, y, rowvar, dtype=dtype)
    if covariances.ndim == 0:
        return covariances / covariances
    deviations = xp.sqrt(xp.diagonal(covariances).real)
    r = covariances / deviations[:, None] / deviations
    return xp.clip(r.real, -1, 1) + 1j * xp.clip(r.imag, -1, 1) if r.dtype.kind == "c" else xp.clip(r, -1, 1)
