"""Routines that apply the user's functions or conditions. All but `vectorize` give them arrays on the service."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import numpy as xp
from ._core import ArrayLike, asarray, host, ndarray, normalize_axis, warn

__all__ = ["apply_along_axis", "apply_over_axes", "piecewise", "vectorize"]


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


def vectorize(pyfunc: Callable[..., Any] | None = None, *settings: Any, **named: Any) -> Callable[..., Any]:
    """Calls a Python function for each element. Only the client can do that, so each use warns."""
    if pyfunc is None:
        return lambda function: vectorize(function, *settings, **named)
    loop = np.vectorize(pyfunc, *settings, **named)

    def fetched(x: Any) -> Any:
        return host(x) if isinstance(x, ndarray) else x

    @functools.wraps(pyfunc)
    def call(*arguments: Any, **options: Any) -> Any:
        warn("vectorize fetches the elements and loops on the client; use array operations such as where", UserWarning)
        results = loop(*map(fetched, arguments), **{name: fetched(it) for name, it in options.items()})
        return tuple(map(xp.asarray, results)) if isinstance(results, tuple) else xp.asarray(results)

    return call
