"""Distinct elements, and operations on arrays as sets."""

import math
from typing import Any, NamedTuple

import numpy as np

from ._core import ArrayLike, apply_many, asarray, astype, ndarray, normalize_axis
from ._creation import full, zeros
from ._manipulation import concatenate, moveaxis, ravel, reshape
from ._searching import searchsorted
from ._sorting import row_ranks, shared_sort_keys, sort, sort_keys
from ._take_put import take

__all__ = [
    "intersect1d",
    "isin",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,  # noqa: A002
) -> Any:
    """The distinct elements, or slices along an axis, always in ascending order, and on request where they occur."""
    x = asarray(ar)
    asked = {"indices": return_index, "inverse": return_inverse, "counts": return_counts}
    extras = [name for name, wanted in asked.items() if wanted]
    if axis is not None:
        axis = normalize_axis(axis, x.ndim)
    if x.ndim == 1:
        axis = None
    if axis is None:
        results = _unique(x, ["values", *extras], equal_nan)
    else:
        firsts, *rest = _unique(_slice_keys(x, axis), ["indices", *(it for it in extras if it != "indices")], equal_nan)
        results = [take(x, firsts, axis), *([firsts] if return_index else []), *rest]
    return tuple(results) if extras else results[0]


def unique_values(x: ArrayLike, /) -> ndarray:
    """The distinct elements in ascending order. Each NaN is distinct."""
    values: ndarray = unique(x, equal_nan=False)
    return values


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct elements, and the indices into them that give `x` again."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The distinct elements, their first positions, the indices into them that give `x` again, and their counts."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> ndarray:
    """Whether each element is among the test elements. It searches them in sorted order, whatever the `kind`."""
    if kind not in (None, "sort", "table"):
        raise ValueError(f"kind must be None, 'sort' or 'table', not {kind!r}")
    x, table = shared_sort_keys(asarray(element), ravel(asarray(test_elements)), equal_nan=False)
    if table.size == 0:
        return full(x.shape, bool(invert))
    if {x.dtype.kind, table.dtype.kind} == {"i", "u"} and np.result_type(x.dtype, table.dtype).kind == "f":
        found = _isin_across_signs(x, table)
    else:
        table = sort(table)
        found = take(table, searchsorted(table, x), mode="clip") == x
    return ~found if invert else found


def intersect1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False) -> Any:
    """The distinct values that both arrays hold, and on request their first positions in each."""
    a, in_a = unique(ar1, return_index=True)
    b, in_b = unique(ar2, return_index=True)
    shared = isin(a, b)
    values = astype(a[shared], np.result_type(a.dtype, b.dtype))
    return (values, in_a[shared], take(in_b, searchsorted(b, values))) if return_indices else values


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    """The distinct values that either array holds."""
    values: ndarray = unique(concatenate([ravel(asarray(ar1)), ravel(asarray(ar2))]))
    return values


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """The distinct values of the first array that the second lacks. With `assume_unique` they keep their order."""
    a: ndarray = ravel(asarray(ar1)) if assume_unique else unique(ar1)
    return a[isin(a, ar2, invert=True)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """The distinct values that just one of the arrays holds."""
    values, counts = unique_counts(concatenate([unique(ar1), unique(ar2)]))
    return values[counts == 1]


def _unique(x: ndarray, names: list[str], equal_nan: bool) -> list[ndarray]:
    """The named outputs of the op, without their padding."""
    types = {
        name: (x.shape if name == "inverse" else (x.size,), x.dtype if name == "values" else np.int64) for name in names
    }
    *padded, count = apply_many("unique", {"x": x}, {**types, "count": ((), np.int64)}, equal_nan=bool(equal_nan))
    length = int(count)
    return [it if name == "inverse" else it[:length].copy() for name, it in zip(names, padded, strict=True)]


def _slice_keys(x: ndarray, axis: int) -> ndarray:
    """A key for each slice along an axis. One that holds NaN equals no other."""
    slices = moveaxis(x, axis, 0)
    rows = reshape(slices, (x.shape[axis], math.prod(slices.shape[1:])))
    if rows.size == 0:
        return zeros(x.shape[axis], np.int64)
    return row_ranks(sort_keys(rows, equal_nan=False), equal_nan=False)


def _isin_across_signs(x: ndarray, table: ndarray) -> ndarray:
    """Compares uint64 with signed integers by their bits, since their common type, float64, would round them."""
    bits = astype(x, np.int64)
    return isin(bits, astype(table, np.int64)) & (bits >= 0)
