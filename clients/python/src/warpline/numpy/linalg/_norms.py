"""Norms of vectors and matrices, and condition numbers."""

import math
import operator
from typing import Any

from numpy.linalg import LinAlgError

from .._core import ArrayLike, apply, astype, ndarray, normalize_axes
from .._elementwise import absolute, isnan
from .._elementwise_routines import where
from .._manipulation import moveaxis, reshape
from .._reductions import max as _max
from .._reductions import min as _min
from .._reductions import sum as _sum
from ._factorizations import reduced_svd, svdvals
from ._operands import adjoint, inexact, matrices, real_type, require_square

_Axes = int | tuple[int, ...] | None


def _folded(x: ndarray, axes: tuple[int, ...], *, keepdims: bool) -> tuple[int, ...]:
    return tuple(1 if axis in axes else extent for axis, extent in enumerate(x.shape) if keepdims or axis not in axes)


def vector_norm(x: ArrayLike, /, *, axis: _Axes = None, keepdims: bool = False, ord: Any = 2) -> ndarray:
    """The norm of order `ord` of the elements along some axes, by default all."""
    x = inexact(x)
    axes = normalize_axes(axis, x.ndim)
    if isinstance(ord, str):
        raise ValueError(f"vectors have no norm of the order {ord!r}")
    order = 2.0 if ord is None else float(ord)
    if order == -math.inf:
        return _min(absolute(x), axis=axes, keepdims=keepdims)
    shape = _folded(x, axes, keepdims=keepdims)
    if not axes:
        x, axes, keepdims = x[None], (0,), False
    return apply("norm", {"x": x}, shape, real_type(x), axis=list(axes), keepdims=keepdims, ord=order)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: Any = "fro") -> ndarray:
    """The norm of each matrix: `fro`, `nuc`, or the operator norm for 1, 2 or `inf`, whose negatives take minima."""
    return norm(x, ord, (-2, -1), keepdims)


def _matrix_norm(x: ndarray, order: Any) -> ndarray:
    if order in (None, "fro", "f"):
        return vector_norm(x, axis=(-2, -1))
    if order == "nuc":
        return _sum(svdvals(x), axis=-1)
    if order not in (1, -1, 2, -2, math.inf, -math.inf):
        raise ValueError(f"matrices have no norm of the order {order!r}")
    sizes = svdvals(x) if abs(order) == 2 else _sum(absolute(x), axis=-2 if abs(order) == 1 else -1)
    return _max(sizes, axis=-1, initial=0) if order > 0 else _min(sizes, axis=-1)


def norm(x: ArrayLike, ord: Any = None, axis: _Axes = None, keepdims: bool = False) -> ndarray:
    """A vector norm along one axis, or a matrix norm along two. By default it is the 2-norm of all the elements."""
    x = inexact(x)
    if axis is None and ord is None:
        return vector_norm(x, keepdims=keepdims)
    axes = normalize_axes(axis if axis is None or isinstance(axis, tuple) else operator.index(axis), x.ndim)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError(f"norm: a norm is along one axis or two, not {len(axes)}")
    norms = _matrix_norm(moveaxis(x, axes, (-2, -1)), ord)
    return reshape(norms, _folded(x, axes, keepdims=True)) if keepdims else norms


def cond(x: ArrayLike, p: Any = None) -> ndarray:
    """The condition number in the norm of order `p`, by default 2. It is huge or infinite for a singular matrix."""
    a = matrices(x)
    if 0 in a.shape[-2:]:
        raise LinAlgError("cond: an empty matrix has no condition number")
    u, s, vh = reduced_svd(astype(a, "complex128" if a.dtype.kind == "c" else "float64", copy=False))
    singular = s[..., -1] == 0
    divisors = where(s == 0, 1, s)
    if p is None or p == 2:
        ratio = s[..., 0] / divisors[..., -1]
    elif p == -2:
        ratio, singular = s[..., -1] / divisors[..., 0], s[..., 0] == 0
    else:
        # The inverse comes from the SVD, because inv refuses the matrices whose condition matters most.
        require_square(a)
        ratio = _matrix_norm(a, p) * _matrix_norm(adjoint(vh) @ (adjoint(u) / divisors[..., None]), p)
    return astype(where(singular | isnan(ratio), math.inf, ratio), real_type(a), copy=False)
