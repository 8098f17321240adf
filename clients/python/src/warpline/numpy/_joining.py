"""Functions that join arrays, split one, or add and remove its slices."""

from __future__ import annotations

import itertools
import operator
from typing import Any

import numpy as np

from .._values import INDEX
from ._core import ArrayLike, asarray, host, integers, ndarray, normalize_axis
from ._creation import arange, array, empty, ones
from ._manipulation import atleast_1d, atleast_2d, atleast_3d, concatenate, moveaxis, ravel

__all__ = [
    "append", "array_split", "block", "column_stack", "delete", "dsplit", "dstack", "hsplit", "hstack", "insert",
    "split", "trim_zeros", "vsplit", "vstack",
]  # fmt: skip


def hstack(tup: Any, *, dtype: Any = None, casting: Any = "same_kind") -> ndarray:
    parts = [atleast_1d(it) for it in tup]
    return concatenate(parts, 0 if parts and parts[0].ndim == 1 else 1, dtype=dtype, casting=casting)


def vstack(tup: Any, *, dtype: Any = None, casting: Any = "same_kind") -> ndarray:
    return concatenate([atleast_2d(it) for it in tup], 0, dtype=dtype, casting=casting)


def dstack(tup: Any) -> ndarray:
    return concatenate([atleast_3d(it) for it in tup], 2)


def column_stack(tup: Any) -> ndarray:
    return concatenate([x if x.ndim > 1 else x.reshape(x.size, 1) for x in map(asarray, tup)], 1)


def block(arrays: Any) -> ndarray:
    depth, ndim = _nesting(arrays)
    return _blocks(arrays, depth, max(depth, ndim)).copy()


def _nesting(arrays: Any) -> tuple[int, int]:
    """How deep the lists go, and the most axes that an array in them has."""
    if isinstance(arrays, tuple):
        raise TypeError("only lists can be used to arrange blocks")
    if not isinstance(arrays, list):
        return 0, arrays.ndim if hasattr(arrays, "ndim") else np.ndim(arrays)
    if not arrays:
        raise ValueError("a list of blocks cannot be empty")
    depths, ndims = zip(*map(_nesting, arrays), strict=True)
    if len(set(depths)) > 1:
        raise ValueError("List depths are mismatched")
    return depths[0] + 1, max(ndims)


def _blocks(arrays: Any, depth: int, ndim: int) -> ndarray:
    if depth == 0:
        return array(asarray(arrays), ndmin=ndim)
    return concatenate([_blocks(it, depth - 1, ndim) for it in arrays], -depth)


def array_split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    x = asarray(ary)
    axis = normalize_axis(axis, x.ndim)
    if np.ndim(indices_or_sections):
        cuts = [0, *integers(indices_or_sections), x.shape[axis]]
    elif (sections := int(indices_or_sections)) > 0:
        each, longer = divmod(x.shape[axis], sections)
        cuts = [number * each + min(number, longer) for number in range(sections + 1)]
    else:
        raise ValueError("number sections must be larger than 0.")
    return [_along(x, axis, slice(start, stop)) for start, stop in itertools.pairwise(cuts)]


def split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    parts = array_split(ary, indices_or_sections, axis)
    if not np.ndim(indices_or_sections) and parts[0].shape[axis] != parts[-1].shape[axis]:
        raise ValueError("array split does not result in an equal division")
    return parts


def _with_axes(ary: ArrayLike, least: int, function: str) -> ndarray:
    x = asarray(ary)
    if x.ndim < least:
        raise ValueError(f"{function} only works on arrays of {least} or more dimensions")
    return x


def hsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    x = _with_axes(ary, 1, "hsplit")
    return split(x, indices_or_sections, min(x.ndim - 1, 1))


def vsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    return split(_with_axes(ary, 2, "vsplit"), indices_or_sections, 0)


def dsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    return split(_with_axes(ary, 3, "dsplit"), indices_or_sections, 2)


def _along(x: ndarray, axis: int, key: Any) -> ndarray:
    return x[(slice(None),) * axis + (key,)]


def _with_axis(arr: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    x = ravel(arr) if axis is None else asarray(arr)
    return x, normalize_axis(0 if axis is None else axis, x.ndim)


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    return concatenate([arr, values], axis)


def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> ndarray:
    x, axis = _with_axis(arr, axis)
    extent = x.shape[axis]
    if isinstance(obj, int | np.integer) and not isinstance(obj, bool) and -extent <= obj < extent:
        at = operator.index(obj) % extent
        return concatenate([_along(x, axis, slice(at)), _along(x, axis, slice(at + 1, None))], axis)
    if not isinstance(obj, slice) and (given := asarray(obj)).dtype == bool and given.shape != (extent,):
        raise ValueError(f"a mask of what to delete must have one axis, of length {extent}")
    kept = ones(extent, bool)
    kept[list(obj) if isinstance(obj, tuple) else obj] = False
    return _along(x, axis, kept)


def insert(arr: ArrayLike, obj: Any, values: ArrayLike, axis: int | None = None) -> ndarray:
    x, axis = _with_axis(arr, axis)
    extent = x.shape[axis]
    # The places are few, and say how the result is laid out, so they are worked out here.
    places = np.arange(*obj.indices(extent)) if isinstance(obj, slice) else host(obj)
    places = np.flatnonzero(places) if places.dtype == bool else places
    if places.ndim > 1:
        raise ValueError("index array argument obj to insert must be one dimensional or scalar")
    if places.size and (places.dtype.kind not in "iu" or not -extent <= places.min() <= places.max() <= extent):
        raise IndexError(f"the places to insert at must be integers from {-extent} to {extent}")
    places = places.astype(INDEX)
    places = np.where(places < 0, places + extent, places)
    added = asarray(values, x.dtype)
    if places.size == 1:
        added = array(added, ndmin=x.ndim)
        added = added if places.ndim else moveaxis(added, 0, axis)
        count = added.shape[axis]
    else:
        count = places.size
    middle = empty((*x.shape[:axis], count, *x.shape[axis + 1 :]), x.dtype)
    middle[...] = added
    if places.size == 1:
        return concatenate(
            [_along(x, axis, slice(places.item())), middle, _along(x, axis, slice(places.item(), None))], axis
        )
    # Each slice goes before the old one at its place, and after those that were given earlier.
    order = concatenate([2 * arange(extent) + 1, 2 * places]).argsort(stable=True)
    return _along(concatenate([x, middle], axis), axis, order)


def trim_zeros(filt: ArrayLike, trim: str = "fb") -> ndarray:
    x, trim = asarray(filt), trim.lower()
    if trim not in ("fb", "bf", "f", "b"):
        raise ValueError(f"unexpected character(s) in `trim`: {trim!r}")
    is_set, key = x != 0, []
    for axis, extent in enumerate(x.shape):
        used = is_set.any(axis=tuple(it for it in range(x.ndim) if it != axis))
        start, stop = (int(used.argmax()), extent - int(used[::-1].argmax())) if used.any() else (0, 0)
        key.append(slice(start if "f" in trim else 0, stop if "b" in trim or not stop else extent))
    return x[tuple(key)]
