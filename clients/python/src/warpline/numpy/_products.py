"""Products of vectors, matrices and tensors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._core import (
    ArrayLike,
    apply,
    asarray,
    astype,
    broadcast_shapes,
    ndarray,
    normalize_axes,
    normalize_axis,
    promote,
    write_out,
)
from ._elementwise import conj, multiply
from ._manipulation import diagonal, moveaxis, ravel, reshape, stack, transpose
from ._reductions import sum as _sum

__all__ = [
    "cross",
    "dot",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "tensordot",
    "trace",
    "vdot",
    "vecdot",
    "vecmat",
]


def _promoted(a: ArrayLike, b: ArrayLike, dtype: Any = None) -> list[ndarray]:
    """Both operands in their common type. In a product a Python number has its own default type."""
    return promote(asarray(a), asarray(b)) if dtype is None else [astype(asarray(x), dtype, copy=False) for x in (a, b)]


def _require_rank(function: str, x: ndarray, rank: int) -> None:
    if x.ndim < rank:
        raise ValueError(f"{function}: an operand has {x.ndim} dimensions, and needs at least {rank}")


def _require_aligned(function: str, a: ndarray, a_axis: int, b: ndarray, b_axis: int) -> None:
    if a.shape[a_axis] != b.shape[b_axis]:
        raise ValueError(
            f"{function}: shapes {a.shape} and {b.shape} are not aligned: axis {a_axis % a.ndim} of the first has "
            f"{a.shape[a_axis]} elements, and axis {b_axis % b.ndim} of the second has {b.shape[b_axis]}"
        )


def matmul(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None, *, dtype: Any = None) -> ndarray:
    """The matrix product, of vectors, matrices or stacks of them that broadcast."""
    a, b = _promoted(x1, x2, dtype)
    _require_rank("matmul", a, 1)
    _require_rank("matmul", b, 1)
    _require_aligned("matmul", a, -1, b, -min(b.ndim, 2))
    shape = (*broadcast_shapes(a.shape[:-2], b.shape[:-2]), *a.shape[-2:-1], *(b.shape[-1:] if b.ndim > 1 else ()))
    op = "matmul" if shape else "dot"  # A reduction fuses with the steps that make the vectors.
    return write_out(apply(op, {"a": a, "b": b}, shape, a.dtype), out)


def matvec(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The products of a stack of matrices with a stack of vectors."""
    a, b = _promoted(x1, x2)
    _require_rank("matvec", a, 2)
    _require_rank("matvec", b, 1)
    return write_out(matmul(a, b[..., None])[..., 0], out)


def vecmat(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The products of a stack of conjugated vectors with a stack of matrices."""
    a, b = _promoted(x1, x2)
    _require_rank("vecmat", a, 1)
    _require_rank("vecmat", b, 2)
    return write_out(matmul(conjugated(a)[..., None, :], b)[..., 0, :], out)


def scalar_if_0d(x: ndarray) -> ndarray:
    """A result as NumPy gives it. Unlike an array with no axes, a scalar is not changed in place by `+=`."""
    return x if x.ndim else x[()]


def conjugated(x: ndarray) -> ndarray:
    """The complex conjugate, which leaves every other type as it is."""
    return conj(x) if x.dtype.kind == "c" else x


def vecdot(
    x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None, *, axis: int = -1, dtype: Any = None
) -> ndarray:
    """The sum of `conj(x1) * x2` along an axis. The other axes broadcast."""
    a, b = _promoted(x1, x2, dtype)
    _require_rank("vecdot", a, 1)
    _require_rank("vecdot", b, 1)
    a, b = moveaxis(conjugated(a), axis, -1), moveaxis(b, axis, -1)
    _require_aligned("vecdot", a, -1, b, -1)
    return write_out(apply("dot", {"a": a, "b": b}, broadcast_shapes(a.shape[:-1], b.shape[:-1]), a.dtype), out)


def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sum of `conj(a) * b`, with both flattened."""
    return vecdot(ravel(asarray(a)), ravel(asarray(b)))


def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The sums of products along the last axis of `a` and the second last of `b`, or its only one."""
    a, b = _promoted(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return write_out(multiply(a, b), out)
    axis = -min(b.ndim, 2)
    _require_aligned("dot", a, -1, b, axis)
    return write_out(matmul(a, b) if b.ndim <= 2 else tensordot(a, b, axes=(-1, axis)), out)


def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sums of products along the last axes."""
    a, b = _promoted(a, b)
    return multiply(a, b) if a.ndim == 0 or b.ndim == 0 else scalar_if_0d(tensordot(a, b, axes=(-1, -1)))


def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The product of each element of `a` with each of `b`, as a matrix."""
    return write_out(multiply(ravel(asarray(a))[:, None], ravel(asarray(b))), out)


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[int | Sequence[int]] = 2) -> ndarray:
    """The sums of products along pairs of axes. A number pairs so many of the last of `a` with the first of `b`."""
    a, b = _promoted(a, b)
    first, second = (range(-axes, 0), range(axes)) if isinstance(axes, int | np.integer) else axes
    a_axes, b_axes = (
        normalize_axes((given,) if isinstance(given, int | np.integer) else tuple(given), x.ndim)
        for given, x in ((first, a), (second, b))
    )
    if len(a_axes) != len(b_axes):
        raise ValueError(
            f"tensordot: {len(a_axes)} axes of the first operand can't pair with {len(b_axes)} of the second"
        )
    for a_axis, b_axis in zip(a_axes, b_axes, strict=True):
        _require_aligned("tensordot", a, a_axis, b, b_axis)
    a_kept = [axis for axis in range(a.ndim) if axis not in a_axes]
    b_kept = [axis for axis in range(b.ndim) if axis not in b_axes]
    product = matmul(grouped(a, a_kept, a_axes), grouped(b, b_axes, b_kept))
    return reshape(product, (*(a.shape[axis] for axis in a_kept), *(b.shape[axis] for axis in b_kept)))


def grouped(x: ndarray, *groups: Sequence[int]) -> ndarray:
    """`x` with each group of axes merged into one. Every axis is in one of the groups."""
    ordered = transpose(x, tuple(axis for group in groups for axis in group))
    return reshape(ordered, tuple(math.prod(x.shape[axis] for axis in group) for group in groups))


def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """The Kronecker product: a copy of `b` for each element of `a`, scaled by it."""
    a, b = _promoted(a, b)
    rank = max(a.ndim, b.ndim)
    pairs = list(zip(*((1,) * (rank - x.ndim) + x.shape for x in (a, b)), strict=True))
    # Each axis splits into one of a and one of b. Those of length 1 are left out, which keeps the rank low.
    split = [shapes for p, q in pairs for shapes in ((p, 1), (1, q)) if shapes != (1, 1)]
    blocks = multiply(reshape(a, tuple(p for p, _ in split)), reshape(b, tuple(q for _, q in split)))
    return reshape(blocks, tuple(map(math.prod, pairs)))


def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> ndarray:
    """The cross products of vectors of three elements. Vectors of two lie in the plane, and two such give only z."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = _promoted(a, b)
    _require_rank("cross", a, 1)
    _require_rank("cross", b, 1)
    a, b = moveaxis(a, axisa, 0), moveaxis(b, axisb, 0)
    if not {len(a), len(b)} <= {2, 3}:
        raise ValueError(f"cross: the vectors have {len(a)} and {len(b)} elements, and need 2 or 3")
    z: ndarray = a[0] * b[1] - a[1] * b[0]
    if len(a) == len(b) == 2:
        return z
    az, bz = (x[2] if len(x) == 3 else 0 for x in (a, b))
    return stack([a[1] * bz - az * b[1], az * b[0] - a[0] * bz, z], axis=normalize_axis(axisc, z.ndim + 1))


def trace(
    a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: ndarray | None = None
) -> ndarray:
    """The sum along a diagonal."""
    return _sum(diagonal(asarray(a), offset, axis1, axis2), axis=-1, dtype=dtype, out=out)
