"""Views whose elements may overlap. They are read-only, and reading one gathers its elements."""

from __future__ import annotations

import math
from typing import Any

from ..._layout import Layout, dense_strides
from .._core import ArrayLike, as_shape, asarray, integers, missing, ndarray, normalize_axis

__all__ = ["as_strided", "sliding_window_view"]
__getattr__ = missing(__name__)


def sliding_window_view(
    x: ArrayLike, window_shape: Any, axis: Any = None, *, subok: bool = False, writeable: bool = False
) -> ndarray:
    if writeable:
        raise NotImplementedError("warpline.numpy has no writeable sliding_window_view")
    array, windows = asarray(x), as_shape(window_shape)
    axes = range(array.ndim) if axis is None else [normalize_axis(it, array.ndim) for it in integers(axis)]
    if len(windows) != len(axes):
        raise ValueError(f"window_shape has {len(windows)} elements, and there are {len(axes)} axes to slide along")
    offset, _, strides = array._place()
    shape = list(array.shape)
    for along, window in zip(axes, windows, strict=True):
        if window > shape[along]:
            raise ValueError("window shape cannot be larger than input array shape")
        shape[along] -= window - 1
    return array._view(Layout(offset, (*shape, *windows), (*strides, *(strides[it] for it in axes))), writeable=False)


def as_strided(
    x: ArrayLike, shape: Any = None, strides: Any = None, subok: bool = False, writeable: bool = False
) -> ndarray:
    """A view with any strides, in bytes, that stays within its base."""
    if writeable:
        raise NotImplementedError("warpline.numpy has no writeable as_strided")
    array = asarray(x)
    extents = array.shape if shape is None else as_shape(shape)
    if strides is None:
        steps = dense_strides(extents) if array.flags.c_contiguous else array._place().strides
    elif any(stride % array.itemsize for stride in integers(strides)):
        raise ValueError(f"strides must be multiples of the size of an element, {array.itemsize}")
    else:
        steps = tuple(stride // array.itemsize for stride in integers(strides))
    if len(steps) != len(extents):
        raise ValueError("mismatch in length of strides and shape")
    offset, reaches = array._place().offset, [(extent - 1) * step for extent, step in zip(extents, steps, strict=True)]
    first, last = offset + sum(min(it, 0) for it in reaches), offset + sum(max(it, 0) for it in reaches)
    if math.prod(extents) and not 0 <= first <= last < math.prod(array._storage().latest.shape):
        raise ValueError("this shape and these strides reach outside the array's base")
    return array._view(Layout(offset, extents, steps), writeable=False)
