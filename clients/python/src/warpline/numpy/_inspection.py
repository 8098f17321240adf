"""Questions about an array that its elements do not decide, and `copyto`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._values import on_host
from ._core import (
    ArrayLike,
    Shape,
    apply,
    asarray,
    broadcast_shapes,
    is_weak,
    ndarray,
    normalize_axes,
    result_type,
    write_out,
)

__all__ = ["copyto", "isfortran", "isscalar", "iterable", "may_share_memory", "ndim", "shape", "shares_memory", "size"]


def shape(a: ArrayLike) -> Shape:
    return (asarray(a) if isinstance(a, list | tuple) else a if isinstance(a, ndarray) else np.asarray(a)).shape


def ndim(a: ArrayLike) -> int:
    return len(shape(a))


def size(a: ArrayLike, axis: Any = None) -> int:
    extents = shape(a)
    return math.prod(extents[it] for it in normalize_axes(axis, len(extents)))


def isfortran(a: ArrayLike) -> bool:
    flags = asarray(a).flags
    return flags.f_contiguous and not flags.c_contiguous


def isscalar(element: object) -> bool:
    return element._is_scalar if isinstance(element, ndarray) else np.isscalar(element)


def iterable(y: object) -> bool:
    return y.ndim > 0 if isinstance(y, ndarray) else np.iterable(y)


def _stand_ins(a: object, b: object) -> tuple[Any, Any]:
    """NumPy arrays that overlap as these two do. Their memory is never read."""
    if not (isinstance(a, ndarray) and isinstance(b, ndarray) and a._buffer is b._buffer and a._buffer):
        return np.empty(0), np.empty(0)
    base = np.empty(a._buffer.latest.shape, bool)
    return on_host(base, a._place()), on_host(base, b._place())


def shares_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    return np.shares_memory(*_stand_ins(a, b))


def may_share_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    return np.may_share_memory(*_stand_ins(a, b))


def copyto(dst: ArrayLike, src: ArrayLike, casting: Any = "same_kind", where: ArrayLike = True) -> None:
    if not isinstance(dst, ndarray | np.ndarray):
        raise TypeError(f"copyto() argument 1 must be an array, not {type(dst).__name__}")
    values = asarray(src, result_type(dst, src) if is_weak(src) else None)
    if not np.can_cast(values.dtype, dst.dtype, casting):
        raise TypeError(
            f"Cannot cast array data from {values.dtype!r} to {dst.dtype!r} according to the rule {casting!r}"
        )
    result = asarray(dst).copy()
    result[...] = values
    if where is not True:
        mask = asarray(where)
        if mask.dtype != bool:
            raise TypeError(f"Cannot cast array data from {mask.dtype!r} to dtype('bool') according to the rule 'safe'")
        operands = {"condition": mask, "a": result, "b": dst}
        result = apply("where", operands, broadcast_shapes(mask.shape, dst.shape), dst.dtype)
    write_out(result, dst)
