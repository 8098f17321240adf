"""Functions that rearrange one array. Those that give a view in NumPy give one here."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from .._layout import Layout
from .._values import INDEX, broadcast
from ._core import (
    ArrayLike,
    Shape,
    apply,
    as_shape,
    asarray,
    broadcast_shapes,
    host,
    integers,
    is_weak,
    joined,
    ndarray,
    normalize_axes,
    normalize_axis,
    write_out,
)

__all__ = [
    "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat",
    "concatenate", "diagonal", "expand_dims", "flip", "fliplr", "flipud", "matrix_transpose", "moveaxis",
    "permute_dims", "ravel", "repeat", "reshape", "resize", "roll", "rollaxis", "rot90", "squeeze", "stack",
    "swapaxes", "tile", "transpose", "unstack",
]  # fmt: skip


def reshape(a: ArrayLike, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> ndarray:
    x = asarray(a)
    extents = _resolved(integers(shape), x.size)
    if _is_fortran(x, order):
        return transpose(reshape(transpose(x), extents[::-1], copy=copy))
    layout = None if copy else x._place().reshape(extents)
    if layout is not None:
        return (x.copy() if x._is_scalar else x)._view(layout)
    if copy is False:
        raise ValueError("Unable to avoid creating a copy while reshaping.")
    return x.copy()._view(Layout.dense(extents))


def _resolved(extents: Shape, size: int) -> Shape:
    """The shape, with a negative extent replaced by what is left."""
    if sum(extent < 0 for extent in extents) > 1:
        raise ValueError("can only specify one unknown dimension")
    known = math.prod(extent for extent in extents if extent >= 0)
    shape = tuple(size // known if extent < 0 and known else extent for extent in extents)
    if math.prod(shape) != size or min(shape, default=0) < 0:
        raise ValueError(f"cannot reshape array of size {size} into shape {extents}")
    return shape


def _is_fortran(x: ndarray, order: str | None) -> bool:
    if order not in (None, "C", "F", "A"):
        raise ValueError(f"order must be one of 'C', 'F' or 'A' (got {order!r})")
    return order == "F" or (order == "A" and x.flags.f_contiguous and not x.flags.c_contiguous)


def ravel(a: ArrayLike, order: str = "C") -> ndarray:
    x = asarray(a)
    if order == "K":
        x = transpose(x, sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis])))
    elif _is_fortran(x, order):
        x = transpose(x)
    return reshape(x, x.size, copy=None if x._place().is_contiguous else True)


def transpose(a: ArrayLike, axes: Any = None) -> ndarray:
    x = asarray(a)
    order = normalize_axes(None, x.ndim)[::-1] if axes is None else integers(axes)
    if len(order) != x.ndim:
        raise ValueError("axes don't match array")
    return x if x._is_scalar else x._view(x._place().pick(normalize_axes(order, x.ndim)))


permute_dims = transpose


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    return asarray(x).mT


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> ndarray:
    x = asarray(a)
    order, first, second = list(range(x.ndim)), normalize_axis(axis1, x.ndim), normalize_axis(axis2, x.ndim)
    order[first], order[second] = second, first
    return transpose(x, order)


def moveaxis(a: ArrayLike, source: Any, destination: Any) -> ndarray:
    x = asarray(a)
    sources, destinations = normalize_axes(source, x.ndim), normalize_axes(destination, x.ndim)
    if len(sources) != len(destinations):
        raise ValueError("`source` and `destination` arguments must have the same number of elements")
    moved, others = dict(zip(destinations, sources, strict=True)), (it for it in range(x.ndim) if it not in sources)
    return transpose(x, [moved[place] if place in moved else next(others) for place in range(x.ndim)])


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> ndarray:
    x = asarray(a)
    axis, before = normalize_axis(axis, x.ndim), x.ndim if start == x.ndim else normalize_axis(start, x.ndim)
    return moveaxis(x, axis, before - (axis < before))


def expand_dims(a: ArrayLike, /, axis: Any = 0) -> ndarray:
    x = asarray(a)
    ndim = x.ndim + len(integers(axis))
    added = normalize_axes(axis, ndim)
    layout = x._place().select([None if it in added else slice(None) for it in range(ndim)])
    return (x.copy() if x._is_scalar else x)._view(layout)


def squeeze(a: ArrayLike, axis: Any = None) -> ndarray:
    x = asarray(a)
    dropped = [it for it in range(x.ndim) if x.shape[it] == 1] if axis is None else normalize_axes(axis, x.ndim)
    if any(x.shape[it] != 1 for it in dropped):
        raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
    return x if x._is_scalar else x._view(x._place().pick([it for it in range(x.ndim) if it not in dropped]))


def _at_least(arrays: tuple[ArrayLike, ...], added: dict[int, tuple[int, ...]]) -> Any:
    """Each array, with the new axes that `added` has for its number of axes."""
    results = tuple(expand_dims(x, added[x.ndim]) if x.ndim in added else x for x in map(asarray, arrays))
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: ArrayLike) -> Any:
    return _at_least(arys, {0: (0,)})


def atleast_2d(*arys: ArrayLike) -> Any:
    return _at_least(arys, {0: (0, 1), 1: (0,)})


def atleast_3d(*arys: ArrayLike) -> Any:
    return _at_least(arys, {0: (0, 1, 2), 1: (0, 2), 2: (2,)})


def broadcast_to(array: ArrayLike, shape: Any, subok: bool = False) -> ndarray:
    x, shape = asarray(array), as_shape(shape)
    if broadcast_shapes(x.shape, shape) != shape:
        raise ValueError(f"an array of shape {x.shape} can't be broadcast to the shape {shape}")
    return x._view(x._place().broadcast(shape), writeable=False)


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[ndarray, ...]:
    arrays = [asarray(it) for it in args]
    shape = broadcast_shapes(*(it.shape for it in arrays))
    return tuple(it if it.shape == shape else broadcast_to(it, shape) for it in arrays)


def flip(m: ArrayLike, axis: Any = None) -> ndarray:
    x = asarray(m)
    axes = normalize_axes(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if it in axes else 1) for it in range(x.ndim))]


def fliplr(m: ArrayLike) -> ndarray:
    return flip(m, 1)


def flipud(m: ArrayLike) -> ndarray:
    return flip(m, 0)


def rot90(m: ArrayLike, k: int = 1, axes: Any = (0, 1)) -> ndarray:
    x = asarray(m)
    first, second = normalize_axes(axes, x.ndim)
    for _ in range(k % 4):
        x = swapaxes(flip(x, second), first, second)
    return x.view()


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    x = asarray(a)
    if x.ndim < 2:
        raise ValueError("diag requires an array of at least two dimensions")
    start, shape, strides = moveaxis(x, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]._place()
    return x._view(Layout(start, (*shape[:-2], min(shape[-2:])), (*strides[:-2], sum(strides[-2:]))), writeable=False)


def concatenate(
    arrays: Any, /, axis: int | None = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind"
) -> ndarray:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError("the arrays to join must be in a sequence, such as a list")
    parts = [ravel(it) if axis is None else asarray(it) for it in arrays]
    if not parts:
        raise ValueError("need at least one array to concatenate")
    first = parts[0].shape
    if not first:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    along = normalize_axis(0 if axis is None else axis, len(first))
    for number, part in enumerate(parts):
        if part.ndim != len(first) or any(part.shape[it] != first[it] for it in range(part.ndim) if it != along):
            raise ValueError(
                f"all the input array dimensions except for the concatenation axis must match exactly, but the array "
                f"at index 0 has shape {first} and the array at index {number} has shape {part.shape}"
            )
    types = {part.dtype for part in parts}
    common = np.result_type(*types) if dtype is None else np.dtype(dtype)
    for own in types:
        if not np.can_cast(own, common, casting):
            raise TypeError(f"Cannot cast array data from {own!r} to {common!r} according to the rule {casting!r}")
    return write_out(ndarray._of(joined([asarray(part, common)._value() for part in parts], along)), out, casting)


concat = concatenate


def stack(arrays: Any, axis: int = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind") -> ndarray:
    parts = [asarray(it) for it in arrays]
    if not parts:
        raise ValueError("need at least one array to stack")
    if len({part.shape for part in parts}) > 1:
        raise ValueError("all input arrays must have the same shape")
    return concatenate(
        [expand_dims(part, operator.index(axis)) for part in parts], axis, out, dtype=dtype, casting=casting
    )


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    moved = moveaxis(x, axis, 0)
    return tuple(moved[index] for index in range(len(moved)))


def roll(a: ArrayLike, shift: Any, axis: Any = None) -> ndarray:
    x = asarray(a)
    if axis is None:
        return reshape(roll(ravel(x), shift, 0), x.shape)
    totals = [0] * x.ndim
    for places, along in np.broadcast(np.array(integers(shift), object), np.array(integers(axis), INDEX)):
        totals[normalize_axis(along, x.ndim)] += places
    for along, places in enumerate(totals):
        if x.size and (cut := -places % x.shape[along]):
            before = (slice(None),) * along
            x = concatenate([x[(*before, slice(cut, None))], x[(*before, slice(cut))]], along)
    return x.copy()


def _repeated(x: ndarray, axis: int, count: int, *, whole: bool) -> ndarray:
    """Repeats along an axis either the whole array or each of its elements."""
    before, extent, after = math.prod(x.shape[:axis]), x.shape[axis], math.prod(x.shape[axis + 1 :])
    outer, inner = (before, extent * after) if whole else (before * extent, after)
    spread = ndarray._of(broadcast(reshape(x, (outer, 1, inner))._value(), (outer, count, inner)))
    return reshape(spread, (*x.shape[:axis], extent * count, *x.shape[axis + 1 :]))


def tile(A: ArrayLike, reps: Any) -> ndarray:
    x, counts = asarray(A), as_shape(reps)
    x = reshape(x, (1,) * (len(counts) - x.ndim) + x.shape)
    for axis, count in enumerate(counts, x.ndim - len(counts)):
        if count != 1:
            x = _repeated(x, axis, count, whole=True)
    return x.copy()


def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> ndarray:
    x = ravel(a) if axis is None else atleast_1d(a)
    along = normalize_axis(0 if axis is None else axis, x.ndim)
    counts = asarray(repeats, INDEX if is_weak(repeats) or isinstance(repeats, list | tuple) else None)
    if counts.dtype.kind not in "biu":
        raise TypeError(f"Cannot cast array data from {counts.dtype!r} to dtype('int64') according to the rule 'safe'")
    if counts.ndim > 1 or counts.size not in (1, x.shape[along]):
        raise ValueError(f"operands could not be broadcast together with shape ({x.shape[along]},) {counts.shape}")
    if counts.size <= 1:
        return _repeated(x, along, as_shape(int(host(counts).sum()))[0], whole=False)
    ends = apply("cumsum", {"x": asarray(counts, INDEX)}, counts.shape, INDEX)
    least, total = host(stack([apply("min", {"x": asarray(counts, INDEX)}, (), INDEX), ends[-1]])).tolist()
    if least < 0:
        raise ValueError("repeats may not contain negative values.")
    places = apply("arange", {}, (total,), INDEX, stop=total, dtype=INDEX)
    sources = apply("searchsorted", {"x": ends, "values": places}, (total,), INDEX, side="right")
    return x[(slice(None),) * along + (sources,)]


def resize(a: ArrayLike, new_shape: Any) -> ndarray:
    x, shape = ravel(a), as_shape(new_shape)
    size = math.prod(shape)
    if x.size == 0:
        return broadcast_to(asarray(0, x.dtype), shape).copy()
    return reshape(tile(x, -(-size // x.size))[:size], shape)
