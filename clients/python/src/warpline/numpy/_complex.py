"""The functions of complex arrays that are not ufuncs."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._buffer import Buffer
from .._layout import Layout
from .._nodes import Value
from .._values import record
from ._core import ArrayLike, apply, asarray, astype, ndarray
from ._creation import zeros

__all__ = [
    "angle", "imag", "iscomplex", "iscomplexobj", "isreal", "isrealobj", "real", "real_if_close", "sort_complex",
]  # fmt: skip


class _PartBuffer(Buffer):
    """The real or the imaginary parts of a complex buffer. It holds nothing itself, so the two share every change."""

    __slots__ = ("_part", "_whole")

    def __init__(self, whole: Buffer, part: str) -> None:
        self._whole, self._part = whole, part
        self.dtype = np.finfo(whole.dtype).dtype

    def _of(self, value: Value, part: str) -> Value:
        return record(part, {"x": value}, value.shape, self.dtype)

    @property
    def latest(self) -> Value:  # type: ignore[override]
        return self._of(self._whole.latest, self._part)

    def settled(self) -> Value:
        return self._of(self._whole.settled(), self._part)

    def read(self, layout: Layout | None) -> Value:
        return self._of(self._whole.read(layout), self._part)

    def write(self, layout: Layout, values: Value) -> None:
        old = self._whole.read(layout)
        parts = {part: values if part == self._part else self._of(old, part) for part in ("real", "imag")}
        self._whole.write(layout, record("complex", parts, layout.shape, self._whole.dtype))


def _part(z: ndarray, part: str) -> ndarray:
    if z._is_scalar:
        return apply(part, {"x": z}, (), np.finfo(z.dtype).dtype)
    buffer = _PartBuffer(z._storage(), part)
    view = z._view(z._place())
    view._buffer, view._layout, view._type = buffer, z._layout, (z.shape, buffer.dtype)
    return view


def real(val: ArrayLike, /) -> ndarray:
    """The real parts, as a view. A real array is its own."""
    z = asarray(val)
    return _part(z, "real") if z.dtype.kind == "c" else z


def imag(val: ArrayLike, /) -> ndarray:
    """The imaginary parts, as a view. Those of a real array are zeros that can't be changed."""
    z = asarray(val)
    if z.dtype.kind == "c":
        return _part(z, "imag")
    nothing = zeros(z.shape, z.dtype)
    nothing._writeable = False
    return nothing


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
