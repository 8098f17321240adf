"""Arrays of indices: of triangles and diagonals, and from flat positions to coordinates and back."""

import math
import operator
from collections.abc import Callable, Sequence

import numpy as np

from ._core import ArrayLike, apply_many, as_shape, asarray, ndarray
from ._creation import arange, ones
from ._searching import nonzero
from ._take_put import as_indices, confine

__all__ = [
    "diag_indices",
    "diag_indices_from",
    "mask_indices",
    "ravel_multi_index",
    "tril_indices",
    "tril_indices_from",
    "triu_indices",
    "triu_indices_from",
    "unravel_index",
]


def unravel_index(indices: ArrayLike, shape: int | Sequence[int], order: str = "C") -> tuple[ndarray, ...]:
    """The coordinates of flat positions in an array of some shape."""
    positions, extents = as_indices(indices), as_shape(shape)
    strides = _strides(extents, order)
    if ((positions < 0) | (positions >= math.prod(extents))).any():
        raise ValueError(f"an index is out of bounds for an array of size {math.prod(extents)}")
    return tuple(positions // stride % max(extent, 1) for stride, extent in zip(strides, extents, strict=True))


def ravel_multi_index(
    multi_index: ArrayLike, dims: int | Sequence[int], mode: str | Sequence[str] = "raise", order: str = "C"
) -> ndarray:
    """The flat positions of coordinates in an array of some shape."""
    extents = as_shape(dims)
    modes = [mode] * len(extents) if isinstance(mode, str) else mode
    if not len(multi_index) == len(modes) == len(extents):
        raise ValueError(f"multi_index and mode must have an entry for each of the {len(extents)} axes")
    positions, outside = asarray(0), asarray(False)
    for given, extent, stride, how in zip(multi_index, extents, _strides(extents, order), modes, strict=True):
        coordinate = confine(as_indices(given), extent, how)
        outside = outside | (coordinate < 0) | (coordinate >= extent)
        positions = positions + coordinate * stride
    if outside.any():
        raise ValueError(f"a coordinate is out of bounds for the shape {extents}")
    return positions


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ndarray]:
    """The rows and columns of an n by m matrix's elements on and below its k-th diagonal."""
    m = n if m is None else m
    return _coordinates(arange(m) <= arange(n)[:, None] + k, _lower_count(n, k, m))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ndarray]:
    """The rows and columns of an n by m matrix's elements on and above its k-th diagonal."""
    m = n if m is None else m
    return _coordinates(arange(m) >= arange(n)[:, None] + k, _lower_count(m, -k, n))


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[ndarray, ndarray]:
    """`tril_indices` for the shape of a matrix."""
    n, m = _matrix_shape(arr)
    return tril_indices(n, k, m)


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[ndarray, ndarray]:
    """`triu_indices` for the shape of a matrix."""
    n, m = _matrix_shape(arr)
    return triu_indices(n, k, m)


def mask_indices(n: int, mask_func: Callable[[ndarray, int], ArrayLike], k: int = 0) -> tuple[ndarray, ...]:
    """The rows and columns of the elements of a square matrix that a function such as `triu` keeps."""
    return nonzero(mask_func(ones((n, n), np.int64), k))


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """The coordinates of the main diagonal of an array whose extents are all n."""
    return (arange(n),) * ndim


def diag_indices_from(arr: ArrayLike) -> tuple[ndarray, ...]:
    """`diag_indices` for the shape of an array."""
    shape = asarray(arr).shape
    if len(shape) < 2 or len(set(shape)) > 1:
        raise ValueError(f"a diagonal needs two or more axes of one extent, not the shape {shape}")
    return diag_indices(shape[0], len(shape))


def _strides(extents: tuple[int, ...], order: str) -> list[int]:
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    if math.prod(extents) > np.iinfo(np.int64).max:
        raise ValueError(f"the shape {extents} has more elements than an index can count")
    return [max(math.prod(extents[at + 1 :] if order == "C" else extents[:at]), 1) for at in range(len(extents))]


def _lower_count(n: int, k: int, m: int) -> int:
    """The size of a triangle follows from its shape, so nothing has to be fetched."""
    n, k, m = map(operator.index, (n, k, m))
    return sum(max(min(row + k + 1, m), 0) for row in range(n))


def _coordinates(mask: ndarray, count: int) -> tuple[ndarray, ndarray]:
    (found,) = apply_many("nonzero", {"x": mask}, {"indices": ((count, 2), np.int64)}, size=count)
    return found[:, 0], found[:, 1]


def _matrix_shape(arr: ArrayLike) -> tuple[int, ...]:
    shape = asarray(arr).shape
    if len(shape) != 2:
        raise ValueError(f"a triangle needs a matrix, not an array of shape {shape}")
    return shape
