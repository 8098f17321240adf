"""Window functions, and the Bessel function that Kaiser's needs."""

from __future__ import annotations

import math
from collections.abc import Callable

from .. import numpy as xp
from ._core import ArrayLike, asarray, ndarray

__all__ = ["bartlett", "blackman", "hamming", "hanning", "i0", "kaiser"]


def _window(points: float, shape: Callable[[ndarray], ndarray]) -> ndarray:
    """The shape at evenly spaced points from -1 to 1."""
    points = float(points)
    if points <= 1:
        return xp.ones(int(points == 1))
    return shape(xp.arange(1 - points, points, 2) / (points - 1))


def bartlett(M: float) -> ndarray:
    return _window(M, lambda x: 1 - abs(x))


def blackman(M: float) -> ndarray:
    return _window(M, lambda x: 0.42 + 0.5 * xp.cos(math.pi * x) + 0.08 * xp.cos(2 * math.pi * x))


def hamming(M: float) -> ndarray:
    return _window(M, lambda x: 0.54 + 0.46 * xp.cos(math.pi * x))


def hanning(M: float) -> ndarray:
    return _window(M, lambda x: 0.5 + 0.5 * xp.cos(math.pi * x))


def kaiser(M: float, beta: float) -> ndarray:
    return _window(M, lambda x: i0(beta * xp.sqrt(1 - x * x)) / i0(asarray(beta, float)))


def i0(x: ArrayLike) -> ndarray:
    """The power series below 20, and the asymptotic one above. Both have converged there, and no term is negative."""
    x = asarray(x)
    if x.dtype.kind == "c":
        raise TypeError("i0 not supported for complex values")
    size = abs(x.astype(float))
    square, inverse = size * size / 4, 1 / (8 * size)
    near = far = xp.ones_like(size)
    for k in range(36, 0, -1):
        near = 1 + near * square / k**2
    for k in range(24, 0, -1):
        far = 1 + far * inverse * ((2 * k - 1) ** 2 / k)
    values = xp.where(size < 20, near, far * xp.exp(size) / xp.sqrt(2 * math.pi * size))
    return values.astype(x.dtype if x.dtype.kind == "f" else float)
