"""Grids of coordinates, and the objects that build arrays from slices."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._values import INDEX
from ._core import ArrayLike, as_shape, asarray, is_weak, ndarray, result_type
from ._creation import arange, array, empty, linspace
from ._manipulation import broadcast_arrays, concatenate, moveaxis, ravel, stack

__all__ = ["c_", "fromfunction", "indices", "ix_", "meshgrid", "mgrid", "ndenumerate", "ogrid", "r_"]


def _crossed(vectors: list[ndarray]) -> tuple[ndarray, ...]:
    """Each vector along an axis of its own."""
    axes = range(len(vectors))
    return tuple(x.reshape([x.size if axis == own else 1 for axis in axes]) for own, x in enumerate(vectors))


def meshgrid(*xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[ndarray, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    grids = _crossed([ravel(it) for it in xi])
    if indexing == "xy" and len(grids) > 1:
        grids = tuple(moveaxis(it, 0, 1) for it in grids)
    if not sparse:
        grids = broadcast_arrays(*grids)
    return tuple(it.copy() for it in grids) if copy else grids


def indices(dimensions: Any, dtype: Any = int, sparse: bool = False) -> Any:
    grids = _crossed([arange(extent, dtype=dtype) for extent in as_shape(dimensions)])
    if sparse:
        return grids
    return stack(broadcast_arrays(*grids)) if grids else empty(0, dtype)


def fromfunction(function: Callable[..., Any], shape: Any, *, dtype: Any = float, **options: Any) -> Any:
    return function(*(it.copy() for it in broadcast_arrays(*indices(shape, dtype, sparse=True))), **options)


def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    vectors = [asarray(it, None if len(it) else INDEX) for it in args]
    if any(it.ndim != 1 for it in vectors):
        raise ValueError("Cross index must be 1 dimensional")
    return _crossed([arange(it.size)[it] if it.dtype == bool else it for it in vectors])


def ndenumerate(arr: ArrayLike) -> Iterator[tuple[tuple[int, ...], ndarray]]:
    x = asarray(arr)
    return zip(np.ndindex(x.shape), x.flat, strict=True)


def _range(key: slice) -> ndarray:
    """The numbers of a slice. An imaginary step is a count, and then the stop is one of them."""
    start = 0 if key.start is None else key.start
    if isinstance(key.step, complex | np.complexfloating):
        samples: ndarray = linspace(start, key.stop, int(abs(complex(key.step))))
        return samples
    return arange(start, key.stop, key.step)


class _Grid:
    """`mgrid` and `ogrid`: index one with a slice for each axis."""

    def __init__(self, *, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return _range(key)
        vectors = [_range(it) for it in key]
        grids = _crossed([asarray(it, result_type(*vectors)) for it in vectors])
        return grids if self._sparse else stack(broadcast_arrays(*grids))


class _Concatenator:
    """`r_` and `c_`: index one with arrays, numbers and slices to join them.

    A string may come first, with the axis, the least number of axes, and where the axes of an array with fewer go.
    """

    def __init__(self, axis: int, ndmin: int, place: int) -> None:
        self._defaults = axis, ndmin, place

    def __getitem__(self, key: Any) -> ndarray:
        items, given = list(key) if isinstance(key, tuple) else [key], []
        if isinstance(items[0], str):
            if items[0] in ("r", "c"):
                raise NotImplementedError("warpline.numpy has no matrix class, which 'r' and 'c' ask for")
            given = [int(it) for it in items.pop(0).split(",")]
        axis, ndmin, place = *given, *self._defaults[len(given) :]
        items = [_range(it) if isinstance(it, slice) else it if is_weak(it) else asarray(it) for it in items]
        dtype, parts = result_type(*items), []
        for item in items:
            x = asarray(item, dtype)
            if 0 < x.ndim < ndmin:
                before = place if place >= 0 else place + ndmin - x.ndim + 1
                x = x.reshape((1,) * before + x.shape + (1,) * (ndmin - x.ndim - before))
            parts.append(array(x, ndmin=ndmin))
        return concatenate(parts, axis)


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
r_, c_ = _Concatenator(0, 1, -1), _Concatenator(-1, 2, 0)
