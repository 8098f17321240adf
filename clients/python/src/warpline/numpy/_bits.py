"""Bits packed into bytes."""

from __future__ import annotations

from ._core import ArrayLike, asarray, astype, ndarray, normalize_axis
from ._creation import zeros
from ._manipulation import atleast_1d, moveaxis, ravel

__all__ = ["packbits", "unpackbits"]


def _shifts(bitorder: str) -> ndarray:
    if bitorder not in ("big", "little"):
        raise ValueError("bitorder must be either 'little' or 'big'")
    return asarray(range(8) if bitorder == "little" else range(7, -1, -1), "uint8")


def _with_axis_last(a: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    x = ravel(a) if axis is None else atleast_1d(a)
    along = normalize_axis(axis or 0, x.ndim)
    return moveaxis(x, along, -1), along


def _resized(bits: ndarray, count: int) -> ndarray:
    """The first `count` bits of each row, and zeros past its end."""
    result = zeros((*bits.shape[:-1], count), "uint8")
    result[..., : bits.shape[-1]] = bits[..., :count]
    return result


def packbits(a: ArrayLike, /, axis: int | None = None, bitorder: str = "big") -> ndarray:
    x, along = _with_axis_last(a, axis)
    if x.dtype.kind not in "biu":
        raise TypeError("Expected an input array of integer or boolean data type")
    count = -(-x.shape[-1] // 8)
    bits = _resized(astype(x, bool), 8 * count).reshape((*x.shape[:-1], count, 8))
    return moveaxis(astype((bits << _shifts(bitorder)).sum(-1), "uint8"), -1, along)


def unpackbits(a: ArrayLike, /, axis: int | None = None, count: int | None = None, bitorder: str = "big") -> ndarray:
    x, along = _with_axis_last(a, axis)
    if x.dtype != "uint8":
        raise TypeError("Expected an input array of unsigned byte data type")
    total = 8 * x.shape[-1]
    bits = (x[..., None] >> _shifts(bitorder) & 1).reshape((*x.shape[:-1], total))
    return moveaxis(bits if count is None else _resized(bits, count if count >= 0 else total + count), -1, along)
