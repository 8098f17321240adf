"""Sorting. The service's sort is stable, so every `kind` gives the same result."""

import operator

import numpy as np

from ._core import ArrayLike, apply, apply_many, asarray, astype, ndarray, normalize_axis
from ._elementwise import isnan
from ._manipulation import concatenate, ravel, reshape, stack
from ._take_put import take_along_axis

__all__ = ["argpartition", "argsort", "lexsort", "partition", "sort"]


def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """A sorted copy. NaN comes last in either direction."""
    _check_options(kind, order, stable)
    x, axis = _lines(a, axis)
    if descending and x.dtype.kind in "fc":
        return -sort(-x, axis)
    return apply("sort", {"x": x}, x.shape, x.dtype, axis=axis, descending=bool(descending))


def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """The indices that sort an array. Equal elements keep their order, and NaN comes last in either direction."""
    _check_options(kind, order, stable)
    x = asarray(a)
    x, axis = _lines(x if x.ndim else ravel(x), axis)
    if descending and x.dtype.kind in "fc":
        x, descending = -x, False
    return apply("argsort", {"x": x}, x.shape, np.int64, axis=axis, descending=bool(descending))


def lexsort(keys: ArrayLike, axis: int = -1) -> ndarray:
    """The indices that sort by the last key, with ties broken by the key before it, and so on."""
    columns = [asarray(key) for key in keys]
    if not columns:
        raise TypeError("lexsort needs at least one key")
    if len({key.shape for key in columns}) > 1:
        raise ValueError(f"the keys must have one shape, not {[key.shape for key in columns]}")
    indices = argsort(columns[0], axis)
    if columns[0].ndim == 0:
        return indices[0]
    for key in columns[1:]:
        indices = take_along_axis(indices, argsort(take_along_axis(key, indices, axis), axis), axis)
    return indices


def partition(
    a: ArrayLike, kth: ArrayLike, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> ndarray:
    """A copy with the `kth` elements in their sorted places. It is sorted throughout."""
    x, axis = _lines(a, axis)
    _check_partition(x, kth, axis, kind)
    return sort(x, axis, order=order)


def argpartition(
    a: ArrayLike, kth: ArrayLike, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> ndarray:
    """The indices that put the `kth` elements in their sorted places. They sort the others too."""
    x, axis = _lines(a, axis)
    _check_partition(x, kth, axis, kind)
    return argsort(x, axis, order=order)


def sort_keys(x: ndarray, equal_nan: bool = True) -> ndarray:
    """Real values that order, and equal each other, as the elements of `x` do."""
    if x.dtype.kind != "c":
        return x
    real, imag = ravel(x.real), ravel(x.imag)
    nan_parts = astype(isnan(real), real.dtype) * 2 + isnan(imag)
    return reshape(row_ranks(stack([nan_parts, real, imag], axis=1), equal_nan), x.shape)


def shared_sort_keys(a: ndarray, b: ndarray, equal_nan: bool = True) -> tuple[ndarray, ndarray]:
    """`sort_keys` for two arrays whose elements are to be compared with each other."""
    if "c" not in (a.dtype.kind, b.dtype.kind):
        return a, b
    keys = sort_keys(concatenate([ravel(a), ravel(b)]), equal_nan)
    return reshape(keys[: a.size], a.shape), reshape(keys[a.size :], b.shape)


def row_ranks(matrix: ndarray, equal_nan: bool) -> ndarray:
    """Each row's place among the distinct rows of a real matrix, in lexicographic order.

    Neighbouring columns are merged into one of ranks, so a wide matrix takes only log2(columns) rounds.
    """
    if matrix.size**2 > np.iinfo(np.int64).max:
        raise ValueError(f"a matrix of {matrix.size} elements is too large to order by its rows")
    ranks = _ranks(matrix, equal_nan)
    while ranks.shape[1] > 1:
        if ranks.shape[1] % 2:
            ranks = concatenate([ranks, ranks[:, -1:]], axis=1)
        ranks = _ranks(ranks[:, ::2] * matrix.size + ranks[:, 1::2], equal_nan)
    return ranks[:, 0]


def _ranks(x: ndarray, equal_nan: bool) -> ndarray:
    return apply_many("unique", {"x": x}, {"inverse": (x.shape, np.int64)}, equal_nan=equal_nan)[0]


def _lines(a: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    x = asarray(a)
    return (ravel(x), 0) if axis is None else (x, normalize_axis(axis, x.ndim))


def _check_options(kind: str | None, order: None, stable: bool | None) -> None:
    if order is not None:
        raise ValueError("order names fields, and the array has none")
    if kind is not None and stable is not None:
        raise ValueError("give kind or stable, not both")
    if kind is not None and kind[:1].lower() not in ("q", "h", "m", "s"):
        raise ValueError(f"kind must be 'quicksort', 'heapsort', 'mergesort' or 'stable', not {kind!r}")


def _check_partition(x: ndarray, kth: ArrayLike, axis: int, kind: str) -> None:
    if kind != "introselect":
        raise ValueError(f"kind must be 'introselect', not {kind!r}")
    for k in map(operator.index, np.atleast_1d(kth)):
        if x.size and not -x.shape[axis] <= k < x.shape[axis]:
            raise ValueError(f"kth {k} is out of bounds for an axis of size {x.shape[axis]}")
