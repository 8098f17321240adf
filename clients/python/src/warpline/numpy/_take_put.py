"""Picking and assigning elements by their indices, or by conditions."""

from collections.abc import Sequence

import numpy as np

from ._core import (
    ArrayLike,
    apply,
    asarray,
    astype,
    broadcast_shapes,
    ndarray,
    normalize_axis,
    promote,
    write_out,
)
from ._creation import arange
from ._elementwise_routines import clip, where
from ._manipulation import broadcast_to, ravel, reshape

__all__ = [
    "choose",
    "fill_diagonal",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "select",
    "take",
    "take_along_axis",
]


def take(
    a: ArrayLike, indices: ArrayLike, axis: int | None = None, out: ndarray | None = None, mode: str = "raise"
) -> ndarray:
    """The slices at the indices along an axis, or the elements at those positions in C order."""
    x = asarray(a)
    if axis is None or x.ndim == 0:
        x, axis = ravel(x), axis or 0
    axis = normalize_axis(axis, x.ndim)
    picks = confine(as_indices(indices), x.shape[axis], mode)
    shape = (*x.shape[:axis], *picks.shape, *x.shape[axis + 1 :])
    if x.shape[axis] == 0 and 0 not in shape:
        raise IndexError("cannot take from an axis of size 0")
    return write_out(apply("take", {"x": x, "indices": picks}, shape, x.dtype, axis=axis, raises=IndexError), out)


def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> ndarray:
    """The elements of each line at that line's own indices, such as those of `argsort`."""
    x, picks, axis, shape = _along_axis(asarray(arr), indices, axis)
    return apply("take_along_axis", {"x": x, "indices": picks}, shape, x.dtype, axis=axis, raises=IndexError)


def put_along_axis(arr: ndarray, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """Assigns to the elements that `take_along_axis` would pick."""
    x, picks, along, _ = _along_axis(_target(arr), indices, axis)
    key = [reshape(arange(extent), (-1,) + (1,) * (x.ndim - 1 - at)) for at, extent in enumerate(x.shape)]
    key[along] = picks
    result = x.copy()
    result[tuple(key)] = values
    arr[...] = reshape(result, arr.shape)


def put(a: ndarray, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Assigns to the elements at some positions in C order. The values repeat if they are too few."""
    positions = confine(ravel(as_indices(ind)), _target(a).size, mode)
    if positions.size and not a.size:
        raise IndexError("cannot put into an empty array")
    values = ravel(asarray(v, a.dtype))
    if positions.size and values.size:
        operands = {"x": a, "indices": positions, "values": _cycled(values, arange(positions.size))}
        a[...] = apply("scatter", operands, a.shape, a.dtype, raises=IndexError)


def putmask(a: ndarray, /, mask: ArrayLike, values: ArrayLike) -> None:
    """Where a mask holds, assigns the value at the same position. The values repeat if they are too few."""
    chosen = _mask_of(a, mask)
    if hasattr(values, "shape") and np.ndim(values) and not np.can_cast(values.dtype, a.dtype):
        raise TypeError(f"cannot safely cast values from {values.dtype} to {a.dtype}")
    source = ravel(asarray(values, a.dtype))
    if source.size:
        a[...] = reshape(where(chosen, _cycled(source, arange(a.size)), ravel(a)), a.shape)


def place(arr: ndarray, mask: ArrayLike, vals: ArrayLike) -> None:
    """Assigns the values, one after another, where a mask holds. They repeat if they are too few."""
    chosen = _mask_of(arr, mask)
    source = ravel(asarray(vals, arr.dtype))
    if source.size:
        so_far = apply("cumsum", {"x": chosen}, chosen.shape, np.int64)
        arr[...] = reshape(where(chosen, _cycled(source, so_far - 1), ravel(arr)), arr.shape)
    elif chosen.any():
        raise ValueError("there are no values to place")


def fill_diagonal(a: ndarray, val: ArrayLike, wrap: bool = False) -> None:
    """Assigns to the main diagonal. With `wrap`, that of a tall matrix starts again below each square."""
    if _target(a).ndim < 2:
        raise ValueError("fill_diagonal needs at least two axes")
    if a.ndim > 2 and len(set(a.shape)) > 1:
        raise ValueError(f"an array of more than two axes must have one extent, not the shape {a.shape}")
    step = sum(a.shape[1] ** power for power in range(a.ndim))
    stop = a.size if wrap or a.ndim > 2 else min(a.size, a.shape[1] ** 2)
    put(a, arange(0, stop, step), val)


def choose(a: ArrayLike, choices: ArrayLike, out: ndarray | None = None, mode: str = "raise") -> ndarray:
    """For each element of `a`, the element in the same place of the array that it numbers."""
    numbers = as_indices(a)
    if len(choices) == 0:
        raise ValueError("choose needs at least one choice")
    options = promote(*choices)
    shape = broadcast_shapes(numbers.shape, *(option.shape for option in options))
    numbers = confine(numbers, len(options), mode)
    # The service would count a negative number from the end, so it becomes one that is out of range.
    numbers = where(numbers < 0, len(options), numbers)
    layers = [broadcast_to(option, (1, *shape)) for option in options]
    stacked = apply("concat", {"arrays": layers}, (len(layers), *shape), layers[0].dtype)
    operands = {"x": stacked, "indices": broadcast_to(numbers, (1, *shape))}
    chosen = apply("take_along_axis", operands, (1, *shape), stacked.dtype, axis=0, raises=ValueError)
    return write_out(reshape(chosen, shape), out)


def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> ndarray:
    """For each element, the choice of the first condition that holds, or else the default."""
    if len(condlist) != len(choicelist):
        raise ValueError(f"there are {len(condlist)} conditions and {len(choicelist)} choices")
    if len(condlist) == 0:
        raise ValueError("select needs at least one condition")
    conditions = [asarray(condition) for condition in condlist]
    if any(condition.dtype != np.bool_ for condition in conditions):
        raise TypeError("the conditions must be boolean arrays")
    *choices, result = promote(*choicelist, default)
    for condition, choice in zip(reversed(conditions), reversed(choices), strict=True):
        result = where(condition, choice, result)
    return result


def as_indices(indices: ArrayLike) -> ndarray:
    """Integers or bools as int64. An empty list will do too."""
    x = asarray(indices)
    if x.dtype.kind not in "biu" and (x.size or hasattr(indices, "dtype")):
        raise TypeError(f"indices must be integers, not {x.dtype}")
    return astype(x, np.int64, copy=False)


def confine(indices: ndarray, extent: int, mode: str) -> ndarray:
    """Wraps or clips indices to an extent. Under "raise" they stay as they are, for the service to check."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode == "raise" or extent == 0:
        return indices
    return indices % extent if mode == "wrap" else clip(indices, 0, extent - 1)


def _along_axis(x: ndarray, indices: ArrayLike, axis: int | None) -> tuple[ndarray, ndarray, int, tuple[int, ...]]:
    """The array, the indices, the axis, and the shape of what they pick."""
    picks = asarray(indices)
    if axis is None:
        x, axis = ravel(x), 0
    axis = normalize_axis(axis, x.ndim)
    if picks.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, not {picks.dtype}")
    if picks.ndim != x.ndim:
        raise ValueError(f"indices has {picks.ndim} axes, and the array {x.ndim}")
    try:
        return x, picks, axis, broadcast_shapes((*x.shape[:axis], 1, *x.shape[axis + 1 :]), picks.shape)
    except ValueError:
        raise IndexError(f"the shapes {x.shape} and {picks.shape} do not broadcast beside axis {axis}") from None


def _target(a: object) -> ndarray:
    if not isinstance(a, ndarray):
        raise TypeError(f"only a warpline.numpy array can be assigned to, not {type(a).__name__}; use asarray")
    return a


def _mask_of(a: ndarray, mask: ArrayLike) -> ndarray:
    flat = ravel(astype(asarray(mask), np.bool_))
    if flat.size != _target(a).size:
        raise ValueError(f"the mask has {flat.size} elements, and the array {a.size}")
    return flat


def _cycled(values: ndarray, positions: ndarray) -> ndarray:
    """The elements of a vector that repeats without end. One value stays a scalar, which broadcasts."""
    return values[0] if values.size == 1 else take(values, positions, mode="wrap")
