"""What follows from a matrix's singular values above a cut-off."""

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from .._core import ArrayLike, asarray, astype, ndarray, promote
from .._creation import zeros
from .._elementwise import absolute
from .._elementwise_routines import where
from .._reductions import any as _any
from .._reductions import sum as _sum
from ._factorizations import reduced_svd
from ._operands import adjoint, inexact, matrices, real_type

_NOT_GIVEN: Any = object()


def _above(s: ndarray, relative: ArrayLike) -> ndarray:
    """Which singular values are over a part of their matrix's largest."""
    return s > asarray(relative)[..., None] * s[..., :1]


def _reciprocals(s: ndarray, kept: ndarray) -> ndarray:
    return asarray(where(kept, 1 / where(kept, s, 1), 0))


def _rounding_level(a: ndarray) -> float:
    return max(a.shape[-2:]) * float(np.finfo(a.dtype).eps)


def matrix_rank(A: ArrayLike, tol: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = None) -> ndarray:
    """How many singular values are over `tol`, or over `rtol` times the largest."""
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: give tol or rtol, not both")
    a = inexact(A)
    if a.ndim < 2:
        return astype(_any(a), "int64")
    s = reduced_svd(a, hermitian=hermitian).S
    kept = _above(s, _rounding_level(a) if rtol is None else rtol) if tol is None else s > asarray(tol)[..., None]
    return _sum(kept, axis=-1)


def pinv(a: ArrayLike, rcond: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = _NOT_GIVEN) -> ndarray:
    """The pseudo-inverse, with singular values up to `rcond` or `rtol` times the largest taken as 0."""
    x = matrices(a)
    if rcond is None:
        rcond = 1e-15 if rtol is _NOT_GIVEN else _rounding_level(x) if rtol is None else rtol
    elif rtol is not _NOT_GIVEN:
        raise ValueError("pinv: give rcond or rtol, not both")
    u, s, vh = reduced_svd(x, hermitian=hermitian)
    return adjoint(vh) @ (_reciprocals(s, _above(s, rcond))[..., None] * adjoint(u))


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The shortest x that brings `a @ x` closest to `b`, the squared residuals, the rank and the singular values.

    There are residuals only for a tall matrix of full rank. So for a tall one, this waits for the rank.
    """
    a, b = promote(inexact(a), inexact(b))
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise LinAlgError(f"lstsq: a has the shape {a.shape}, which b of the shape {b.shape} does not fit")
    m, n = a.shape
    dtype, real = a.dtype, real_type(a)
    # The cut-off is far below float32's rounding errors, so the work is done in float64, as it is in NumPy.
    wide = np.dtype("complex128" if dtype.kind == "c" else "float64")
    a, sides = astype(a, wide, copy=False), astype(b[:, None] if b.ndim == 1 else b, wide, copy=False)
    if rcond is None:
        rcond = _rounding_level(a)
    elif not 0 < rcond < 1:
        rcond = float(np.finfo(np.float64).epsneg)  # LAPACK's choice
    u, s, vh = reduced_svd(a)
    kept = _above(s, rcond)
    x = adjoint(vh) @ (_reciprocals(s, kept)[:, None] * (adjoint(u) @ sides))
    rank = _sum(kept, dtype="int32")
    residuals = _sum(absolute(sides - a @ x) ** 2, axis=0) if m > n and int(rank) == n else zeros(0)
    return astype(x[:, 0] if b.ndim == 1 else x, dtype), astype(residuals, real), rank, astype(s, real)
