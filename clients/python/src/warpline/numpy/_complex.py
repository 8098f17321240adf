"""The functions of complex arrays that are not ufuncs."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._core import ArrayLike, apply, asarray, astype, ndarray

__all__ = [
    "angle", "imag", "iscomplex", "iscomplexobj", "isreal", "isrealobj", "real", "real_if_close", "sort_complex",
]  # fmt: skip


def real(val: ArrayLike, /) -> ndarray:
    """The real parts, as a view. A real array is its own."""
    return asarray(val).real


def imag(val: ArrayLike, /) -> ndarray:
    """The imaginary parts, as a view. Those of a real array are zeros that can't be changed."""
    return asarray(val).imag


def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """The angle from the positive real axis, from -pi to pi, or in degrees."""
    z = asarray(z)
    x = real(z)
    dtype = np.arctan2.resolve_dtypes((int, x.dtype, None))[-1]
    radians = apply("atan2", {"a": astype(imag(z), dtype), "b": astype(x, dtype)}, z.shape, dtype)
    return apply("multiply", {"a": radians, "b": 180 / math.pi}, z.shape, dtype) if deg else radians


def iscomplex(x: ArrayLike) -> ndarray:
    """Whether each element has an imaginary part other than 0."""
    return astype(imag(x), bool)


def isreal(x: ArrayLike) -> ndarray:
    """Whether each element has an imaginary part of 0."""
    parts = imag(x)
    return apply("logical_not", {"x": parts}, parts.shape, bool)


def iscomplexobj(x: Any) -> bool:
    """Whether the type is complex, whatever the values are."""
    return bool(asarray(x).dtype.kind == "c" if isinstance(x, list | tuple | ndarray) else np.iscomplexobj(x))


def isrealobj(x: Any) -> bool:
    """Whether the type is not complex."""
    return not iscomplexobj(x)


def real_if_close(a: ArrayLike, tol: float = 100) -> ndarray:
    """The real parts if every imaginary part is below `tol`, and otherwise `a`. To decide that, it computes `a` now.

    A `tol` above 1 counts in units of the type's epsilon.
    """
    z = asarray(a)
    if z.dtype.kind != "c":
        return z
    limit = float(tol * np.finfo(z.dtype).eps if tol > 1 else tol)
    return real(z) if (abs(imag(z)) < limit).all() else z


def sort_complex(a: ArrayLike) -> ndarray:
    """A complex copy, sorted along the last axis by the real parts and then by the imaginary parts."""
    z = asarray(a)
    if z.ndim == 0:
        raise np.exceptions.AxisError(-1, 0)
    ordered = apply("sort", {"x": z}, z.shape, z.dtype)
    if z.dtype.kind == "c":
        return ordered
    return astype(ordered, np.complex64 if z.dtype.kind in "iu" and z.itemsize <= 2 else np.complex128)
