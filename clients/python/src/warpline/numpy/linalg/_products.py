"""Chains of products, and the standard's stricter forms of NumPy's products."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from numpy.linalg import LinAlgError

from .. import _manipulation, _products
from .._core import ArrayLike, asarray, ndarray, normalize_axis, write_out
from .._creation import eye
from ._factorizations import inv
from ._operands import require_square


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """The cross products of vectors of three elements."""
    a, b = asarray(x1), asarray(x2)
    if any(x.shape[normalize_axis(axis, x.ndim)] != 3 for x in (a, b)):
        raise ValueError(f"cross: the shapes {a.shape} and {b.shape} need 3 elements along axis {axis}")
    return _products.cross(a, b, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The product of each element of one vector with each of another."""
    a, b = asarray(x1), asarray(x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(f"outer: the shapes {a.shape} and {b.shape} are not both those of vectors")
    return _products.outer(a, b)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """A diagonal of each matrix."""
    return _manipulation.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: Any = None) -> ndarray:
    """The sum along a diagonal of each matrix."""
    return _products.trace(x, offset, -2, -1, dtype)


def matrix_power(a: ArrayLike, n: int) -> ndarray:
    """A square matrix to a whole power, by repeated squaring."""
    base = asarray(a)
    require_square(base)
    n = operator.index(n)
    if n == 0:
        return _manipulation.broadcast_to(eye(base.shape[-1], dtype=base.dtype), base.shape).copy()
    if n < 0:
        base = inv(base)
    power = base.copy()
    for bit in f"{abs(n):b}"[1:]:
        power = power @ power
        if bit == "1":
            power = power @ base
    return power


def multi_dot(arrays: Sequence[ArrayLike], *, out: ndarray | None = None) -> ndarray:
    """The product of a chain of matrices, in the order with the fewest multiplications. Its ends may be vectors."""
    chain = [asarray(x) for x in arrays]
    if len(chain) < 2:
        raise ValueError("multi_dot: give at least two arrays")
    if len(chain) == 2:
        return _products.dot(chain[0], chain[1], out)
    if any(x.ndim != 2 for x in chain[1:-1]) or not {chain[0].ndim, chain[-1].ndim} <= {1, 2}:
        raise LinAlgError(f"multi_dot: the shapes {[x.shape for x in chain]} are not those of a chain of matrices")
    first, last = chain[0], chain[-1]
    sides = [len(first) if first.ndim == 2 else 1, *map(len, chain[1:]), last.shape[1] if last.ndim == 2 else 1]

    @functools.cache
    def best(start: int, stop: int) -> tuple[int, int]:
        """The multiplications that a part of the chain takes, and where its last product splits it."""
        options = (
            (best(start, split)[0] + best(split, stop)[0] + sides[start] * sides[split] * sides[stop], split)
            for split in range(start + 1, stop)
        )
        return min(options, default=(0, start))

    def product(start: int, stop: int) -> ndarray:
        if stop == start + 1:
            return chain[start]
        split = best(start, stop)[1]
        return product(start, split) @ product(split, stop)

    for length in range(2, len(chain)):  # Short parts first, so that the recursion stays shallow.
        for start in range(len(chain) - length + 1):
            best(start, start + length)
    return write_out(product(0, len(chain)), out)
