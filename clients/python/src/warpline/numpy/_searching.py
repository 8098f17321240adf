"""Finding elements. Where the data decides the length of a result, that length is fetched, and nothing else."""

import numpy as np

from ._core import ArrayLike, apply, apply_many, asarray, astype, ndarray
from ._manipulation import ravel
from ._reductions import count_nonzero
from ._sorting import shared_sort_keys
from ._take_put import take

__all__ = ["argwhere", "compress", "digitize", "extract", "flatnonzero", "nonzero", "searchsorted"]


def argwhere(a: ArrayLike) -> ndarray:
    """A row of coordinates for each element that is not zero."""
    truth = astype(asarray(a), np.bool_)
    count = int(count_nonzero(truth))
    return apply_many("nonzero", {"x": truth}, {"indices": ((count, truth.ndim), np.int64)}, size=count)[0]


def nonzero(a: ArrayLike) -> tuple[ndarray, ...]:
    """For each axis, the coordinates of the elements that are not zero."""
    x = asarray(a)
    if x.ndim == 0:
        raise ValueError("nonzero needs an array with at least one axis; use atleast_1d")
    found = argwhere(x)
    return tuple(found[:, axis] for axis in range(x.ndim))


def flatnonzero(a: ArrayLike) -> ndarray:
    """The positions in C order of the elements that are not zero."""
    return nonzero(ravel(asarray(a)))[0]


def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: ndarray | None = None) -> ndarray:
    """The slices along an axis at which a vector is true."""
    keep = asarray(condition)
    if keep.ndim != 1:
        raise ValueError(f"condition must be a vector, not of shape {keep.shape}")
    return take(a, flatnonzero(keep), axis, out)


def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    """The elements at which a condition holds, with both arrays flattened."""
    return take(arr, flatnonzero(condition))


def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None) -> ndarray:
    """Where the values `v` would go in the ascending vector `a`, or in `a[sorter]`."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    table = asarray(a)
    if table.ndim != 1:
        raise ValueError(f"searchsorted needs a vector to search, not an array of shape {table.shape}")
    if sorter is not None:
        order = asarray(sorter)
        if order.dtype.kind not in "iu":
            raise TypeError(f"sorter must hold integers, not {order.dtype}")
        if order.shape != table.shape:
            raise ValueError(f"sorter has shape {order.shape}, and the vector {table.shape}")
        table = take(table, order)
    table, values = shared_sort_keys(table, asarray(v))
    return apply("searchsorted", {"x": table, "values": values}, values.shape, np.int64, side=side)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """The bin of each value, for edges that ascend or descend."""
    values, edges = asarray(x), asarray(bins)
    if "c" in (values.dtype.kind, edges.dtype.kind):
        raise TypeError("digitize takes no complex numbers")
    if edges.ndim != 1:
        raise ValueError(f"bins must be a vector, not of shape {edges.shape}")
    side = "left" if right else "right"
    if not (edges[1:] < edges[:-1]).any():
        return searchsorted(edges, values, side)
    if (edges[1:] > edges[:-1]).any():
        raise ValueError("bins must ascend or descend")
    return edges.size - searchsorted(edges[::-1], values, side)
