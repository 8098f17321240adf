"""Sampled functions: interpolation, derivatives, integrals and the unwrapping of phases."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import numpy as namespace
from ._core import ArrayLike, asarray, is_weak, ndarray, normalize_axes, normalize_axis

__all__ = ["gradient", "interp", "trapezoid", "unwrap"]


def _cut(a: ndarray, axis: int, start: int | None, stop: int | None) -> ndarray:
    return a[(slice(None),) * axis + (slice(start, stop),)]


def interp(
    x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: Any = None, right: Any = None, period: float | None = None
) -> ndarray:
    x, knots = (asarray(places).astype(float, casting="safe") for places in (x, xp))
    values = asarray(fp)
    values = values.astype(np.promote_types(values.dtype, float))
    if knots.ndim != 1 or knots.shape != values.shape or knots.size == 0:
        raise ValueError(f"xp is {knots.shape} and fp is {values.shape}; give two vectors of one length, not empty")
    if period is not None:
        if period == 0:
            raise ValueError("period must be a non-zero value")
        period, left, right = abs(period), None, None
        x, order = x % period, namespace.argsort(knots % period)
        knots, values = (knots % period)[order], values[order]
        knots = namespace.concatenate([knots[-1:] - period, knots, knots[:1] + period])
        values = namespace.pad(values, 1, "wrap")

    where, above = namespace.where, namespace.searchsorted(knots, x, side="right")
    below, above = namespace.maximum(above - 1, 0), namespace.minimum(above, len(knots) - 1)
    x0, x1, y0, y1 = knots[below], knots[above], values[below], values[above]
    slope = (y1 - y0) / (x1 - x0)
    found = slope * (x - x0) + y0
    # Beside an infinite value, the line has to be drawn from its other end.
    found = where(namespace.isnan(found), where(y0 == y1, y0, slope * (x - x1) + y1), found)
    found = where((x == x0) | (below == above), y0, found)
    if left is not None:
        found = where(x < knots[0], asarray(left, values.dtype), found)
    if right is not None:
        found = where(x > knots[-1], asarray(right, values.dtype), found)
    return where(namespace.isnan(x), x, found) if len(knots) > 1 else found


def gradient(f: ArrayLike, *varargs: ArrayLike, axis: Any = None, edge_order: int = 1) -> Any:
    f = asarray(f)
    axes = normalize_axes(axis, f.ndim)
    spacings = [spacing if is_weak(spacing) else asarray(spacing) for spacing in varargs or [1.0]]
    if len(spacings) == 1 and getattr(spacings[0], "ndim", 0) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"{len(varargs)} spacings are given for {len(axes)} axes")
    if edge_order > 2:
        raise ValueError("'edge_order' greater than 2 not supported")
    f = f.astype(float) if f.dtype.kind in "biu" else f
    slopes = tuple(_derivative(f, one, spacing, edge_order) for one, spacing in zip(axes, spacings, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def _derivative(f: ndarray, axis: int, spacing: Any, edge_order: int) -> ndarray:
    """The slope of the parabola through each point and its neighbours."""
    n = f.shape[axis]
    if n <= edge_order:
        raise ValueError(f"axis {axis} has {n} elements, and a gradient needs at least edge_order + 1")
    even = getattr(spacing, "ndim", 0) == 0
    if isinstance(spacing, ndarray) and spacing.dtype.kind in "iu":
        spacing = spacing.astype(float)
    if not even:
        if spacing.shape != (n,):
            raise ValueError(f"the coordinates are {spacing.shape}; give a number, or one for each of {n} elements")
        spacing = (spacing[1:] - spacing[:-1]).reshape((1,) * axis + (n - 1,) + (1,) * (f.ndim - axis - 1))

    def gap(start: int, stop: int) -> Any:
        return spacing if even else _cut(spacing, axis, start, stop)

    def values(start: int, stop: int) -> ndarray:
        return _cut(f, axis, start, stop)

    def inward(end: int, step: int) -> ndarray:
        """The slope at an end, in the direction of the step."""
        y0, y1, y2 = (values(place, place + 1) for place in range(end, end + 3 * step, step))
        near, far = (gap(place, place + 1) for place in (end + min(step, 0), end + min(step, 0) + step))
        if edge_order == 1:
            return (y1 - y0) / near
        both = near + far
        return both / (near * far) * y1 - (near + both) / (near * both) * y0 - near / (far * both) * y2

    if even or (spacing == spacing.ravel()[0]).all():  # The middle value then has no part, even if it is NaN.
        inside = (values(2, n) - values(0, n - 2)) / (2.0 * gap(0, 1))
    else:
        behind, ahead = gap(0, n - 2), gap(1, n - 1)
        outer = (behind / ahead * values(2, n) - ahead / behind * values(0, n - 2)) / (behind + ahead)
        inside = outer + (ahead - behind) / (behind * ahead) * values(1, n - 1)
    return namespace.concatenate([inward(0, 1), inside, 0 - inward(n - 1, -1)], axis).astype(f.dtype)


def trapezoid(y: ArrayLike, x: ArrayLike = None, dx: Any = 1.0, axis: int = -1) -> ndarray:
    y = asarray(y)
    along = normalize_axis(axis, y.ndim)
    if x is not None:
        x = asarray(x)
        dx = (
            namespace.diff(x).reshape((-1,) + (1,) * (y.ndim - along - 1))
            if x.ndim == 1
            else namespace.diff(x, axis=axis)
        )
    return namespace.sum((_cut(y, along, 1, None) + _cut(y, along, None, -1)) * dx / 2.0, axis)


def unwrap(p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi) -> ndarray:
    p = asarray(p)
    jumps = namespace.diff(p, axis=axis)
    axis, dtype = normalize_axis(axis, p.ndim), namespace.result_type(jumps, period)
    half = period // 2 if dtype.kind in "iu" else period / 2
    wrapped = (jumps + half) % period - half
    if 2 * half == period:  # A jump of just half a period keeps its sign.
        wrapped = namespace.where((wrapped == -half) & (jumps > 0), half, wrapped)
    corrections = namespace.where(abs(jumps) < (period / 2 if discont is None else discont), 0, wrapped - jumps)
    rest = _cut(p, axis, 1, None) + namespace.cumsum(corrections, axis)
    return namespace.concatenate([_cut(p, axis, 0, 1).astype(dtype), rest.astype(dtype)], axis)
