"""Convolution and correlation as direct sums, like NumPy's. Long filters go through matrix products."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import numpy as xp
from ._core import ArrayLike, asarray, ndarray

__all__ = ["convolve", "correlate"]

#: Up to this many taps are applied one at a time, in steps that fuse.
FEW_TAPS = 8
#: The side of the largest block of a Toeplitz matrix that is built.
BLOCK = 1024


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    signal, taps = _vectors(xp.atleast_1d(a), xp.atleast_1d(v))
    if len(taps) > len(signal):
        signal, taps = taps, signal
    return _slide(signal, taps[::-1], mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    signal, taps = _vectors(asarray(a), asarray(v))
    if len(taps) > len(signal):
        return _slide(xp.conj(taps).astype(taps.dtype), signal, mode)[::-1].copy()
    return _slide(signal, xp.conj(taps).astype(taps.dtype), mode)


def _vectors(a: ndarray, v: ndarray) -> tuple[ndarray, ndarray]:
    if a.ndim != 1 or v.ndim != 1 or a.size == 0 or v.size == 0:
        raise ValueError(f"a is {a.shape} and v is {v.shape}; each must have one dimension, and not be empty")
    dtype = np.result_type(a.dtype, v.dtype)
    return a.astype(dtype), v.astype(dtype)


def _slide(signal: ndarray, taps: ndarray, mode: Any) -> ndarray:
    """The dot product of the taps with each window of the signal, which is no shorter."""
    m, dtype = len(taps), signal.dtype
    margins = {"valid": (0, 0), "same": (m // 2, (m - 1) // 2), "full": (m - 1, m - 1)}
    if mode not in margins:
        raise ValueError(f"mode is {mode!r}; use 'valid', 'same' or 'full'")
    if dtype.kind == "b" or dtype == np.float16:
        return _slide(signal.astype(np.float32), taps.astype(np.float32), mode).astype(dtype)
    padded = xp.pad(signal, margins[mode])
    count = len(padded) - m + 1
    # The products below multiply by zeros that are no part of the sum, which would spread a NaN or an infinity.
    if m <= FEW_TAPS or (dtype.kind in "fc" and not xp.isfinite(signal).all() & xp.isfinite(taps).all()):
        place = xp.arange(count) - margins[mode][0]
        total = xp.zeros(count, dtype)
        for k in range(m):
            total = total + xp.where((place >= -k) & (place < len(signal) - k), padded[k : k + count] * taps[k], 0)
        return total
    return _by_diagonals(padded, taps, count) if count < min(m, BLOCK) else _by_toeplitz(padded, taps, count)


def _rows(vector: ndarray, rows: int, width: int) -> ndarray:
    return xp.pad(vector, (0, rows * width - len(vector))).reshape(rows, width)


def _by_toeplitz(signal: ndarray, taps: ndarray, count: int) -> ndarray:
    """Cuts the signal into rows. A row of results is a few rows of it, each times a block of shifted taps."""
    width = min(len(taps) - 1, BLOCK)
    rows, blocks = -(-count // width), -(-(len(taps) - 1) // width) + 1
    matrix = _rows(signal, rows + blocks - 1, width)
    shifts = xp.arange(width)[:, None] - xp.arange(width) + width
    taps = xp.pad(taps, (width, 2 * width))
    total = xp.zeros((rows, width), signal.dtype)
    for block in range(blocks):
        total = total + matrix[block : block + rows] @ xp.take(taps[block * width : (block + 2) * width], shifts)
    return total.ravel()[:count].copy()


def _by_diagonals(signal: ndarray, taps: ndarray, count: int) -> ndarray:
    """For a few results of many taps: cuts both into rows, so that each result is a diagonal of their product."""
    rows = -(-len(taps) // count)
    matrix, columns = _rows(signal, rows + 1, count), _rows(taps, rows, count).T
    products = xp.concatenate([columns @ matrix[:-1], columns @ matrix[1:]], axis=1)
    return xp.take_along_axis(products, xp.arange(count)[:, None] + xp.arange(count), 1).sum(axis=0, dtype=taps.dtype)
