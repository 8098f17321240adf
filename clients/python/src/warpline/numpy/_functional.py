"""Routines that apply the user's functions or conditions. The functions are given arrays on the service."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import numpy as xp
from ._core import ArrayLike, asarray, ndarray, normalize_axis

__all__ = ["apply_along_axis", "apply_over_axes", "piecewise"]


def apply_along_axis(func1d: Callable[..., ArrayLike], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
    arr = asarray(arr)
    axis = normalize_axis(axis, arr.ndim)
    lanes = xp.moveaxis(arr, axis, -1)
    others = lanes.shape[:-1]
    if 0 in others:
        raise ValueError("Cannot apply_along_axis when any iteration dimensions are 0")
    results = [xp.array(func1d(lanes[index], *args, **kwargs)) for index in np.ndindex(others)]
    shape, dtype = results[0].shape, results[0].dtype
    stacked = xp.stack([xp.broadcast_to(result.astype(dtype), shape) for result in results]).reshape(others + shape)
    return xp.moveaxis(stacked, list(range(len(others), stacked.ndim)), list(range(axis, axis + len(shape))))


def apply_over_axes(func: Callable[[ndarray, int], ndarray], a: ArrayLike, axes: int | Sequence[int]) -> ndarray:
    result = asarray(a)
    ndim = result.ndim
    for axis in np.atleast_1d(axes).tolist():
        axis = normalize_axis(axis, ndim)
        result = asarray(func(result, axis))
        if result.ndim == ndim - 1:
            result = xp.expand_dims(result, axis)
        if result.ndim != ndim:
            raise ValueError("the function must keep every axis, or drop only the one that it is given")
    return result


def piecewise(x: ArrayLike, condlist: ArrayLike, funclist: Sequence[Any], *args: Any, **kw: Any) -> ndarray:
    x = asarray(x)
    conditions = asarray(condlist).astype(bool)
    if conditions.ndim == 0 or (conditions.ndim == 1 and x.ndim > 0):
        conditions = conditions[None]
    if len(funclist) == len(conditions) + 1:
        conditions = xp.concatenate([conditions, ~conditions.any(axis=0, keepdims=True)])
    if len(funclist) != len(conditions):
        raise ValueError(f"{len(conditions)} conditions need as many functions, or one more")
    result = xp.zeros_like(x)
    for condition, piece in zip(conditions, funclist, strict=True):
        if not callable(piece):
            result[condition] = piece
        elif (chosen := x[condition]).size:
            result[condition] = piece(chosen, *args, **kw)
    return result
