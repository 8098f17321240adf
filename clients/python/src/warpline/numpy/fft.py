"""Discrete Fourier transforms, as in `numpy.fft`."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._core import ArrayLike, apply, asarray, astype, missing, ndarray, normalize_axis, write_out
from ._creation import arange
from ._manipulation import concatenate, roll
from ._products import conjugated

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]
__getattr__ = missing(__name__)

_Numbers = Sequence[int] | None
_Out = ndarray | None
_OPPOSITE_NORM = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


def _checked_norm(norm: str | None) -> str | None:
    if norm not in _OPPOSITE_NORM:
        raise ValueError(f"norm is {norm!r}, and must be 'backward', 'ortho' or 'forward'")
    return norm


def _transform(op: str, a: ArrayLike, n: int | None, axis: int, norm: str | None, out: _Out = None) -> ndarray:
    x = asarray(a)
    axis = normalize_axis(axis, x.ndim)
    if n is None:
        n = 2 * (x.shape[axis] - 1) if op == "irfft" else x.shape[axis]
    n = operator.index(n)
    if n < 1:
        raise ValueError(f"{op}: a transform needs at least 1 point, not {n}")
    if op == "rfft" and x.dtype.kind == "c":
        raise TypeError(f"rfft takes real numbers, not {x.dtype}; use fft")
    part = np.dtype("float64") if x.dtype.kind in "biu" else np.empty(0, x.dtype).real.dtype
    dtype = part if op == "irfft" else np.dtype("complex128" if part == "float64" else "complex64")
    shape = (*x.shape[:axis], n // 2 + 1 if op == "rfft" else n, *x.shape[axis + 1 :])
    return write_out(apply(op, {"x": x}, shape, dtype, n=n, axis=axis, norm=_checked_norm(norm)), out)


def fft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: _Out = None) -> ndarray:
    """The transform along an axis, which is first cut or padded with zeros to `n` points."""
    return _transform("fft", a, n, axis, norm, out)


def ifft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: _Out = None) -> ndarray:
    """The inverse of `fft`."""
    return _transform("ifft", a, n, axis, norm, out)


def rfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: _Out = None) -> ndarray:
    """The terms of a real signal's `fft` whose frequencies are not negative."""
    return _transform("rfft", a, n, axis, norm, out)


def irfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: _Out = None) -> ndarray:
    """The real signal of `n` points that has this `rfft`."""
    return _transform("irfft", a, n, axis, norm, out)


def hfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: _Out = None) -> ndarray:
    """The real transform of a signal with Hermitian symmetry, from the signal's first half."""
    return irfft(conjugated(asarray(a)), n, axis, _OPPOSITE_NORM[_checked_norm(norm)], out)


def ihfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: _Out = None) -> ndarray:
    """The inverse of `hfft`."""
    return write_out(conjugated(rfft(a, n, axis, _OPPOSITE_NORM[_checked_norm(norm)])), out)


def _transform_axes(op: str, a: ArrayLike, s: _Numbers, axes: _Numbers, norm: str | None, out: _Out) -> ndarray:
    """Transforms each axis in turn. `op` is for the last of them, and the others get complex transforms."""
    x = asarray(a)
    if axes is None:
        axes = range(-(x.ndim if s is None else len(s)), 0)
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s has {len(s)} lengths, for {len(axes)} axes")
    axes = [normalize_axis(axis, x.ndim) for axis in axes]
    if not axes:
        if op in ("rfft", "irfft"):
            raise IndexError(f"{op}n needs at least one axis")
        return write_out(x.copy(), out)
    lengths = [x.shape[axis] for axis in axes]
    if s is not None:
        lengths = [own if n == -1 else n for n, own in zip(s, lengths, strict=True)]
    elif op == "irfft":
        lengths[-1] = 2 * (lengths[-1] - 1)
    ops = ["ifft" if op.startswith("i") else "fft"] * (len(axes) - 1) + [op]
    steps = list(zip(ops, lengths, axes, strict=True))
    for name, n, axis in steps if op == "irfft" else reversed(steps):
        x = _transform(name, x, n, axis, norm)
    return write_out(x, out)


def fftn(a: ArrayLike, s: _Numbers = None, axes: _Numbers = None, norm: str | None = None, out: _Out = None) -> ndarray:
    """The transform along several axes, by default all, with the lengths `s`."""
    return _transform_axes("fft", a, s, axes, norm, out)


def fft2(
    a: ArrayLike, s: _Numbers = None, axes: _Numbers = (-2, -1), norm: str | None = None, out: _Out = None
) -> ndarray:
    """`fftn` along two axes."""
    return _transform_axes("fft", a, s, axes, norm, out)


def ifftn(
    a: ArrayLike, s: _Numbers = None, axes: _Numbers = None, norm: str | None = None, out: _Out = None
) -> ndarray:
    """The inverse of `fftn`."""
    return _transform_axes("ifft", a, s, axes, norm, out)


def ifft2(
    a: ArrayLike, s: _Numbers = None, axes: _Numbers = (-2, -1), norm: str | None = None, out: _Out = None
) -> ndarray:
    """The inverse of `fft2`."""
    return _transform_axes("ifft", a, s, axes, norm, out)


def rfftn(
    a: ArrayLike, s: _Numbers = None, axes: _Numbers = None, norm: str | None = None, out: _Out = None
) -> ndarray:
    """A real array's `fftn`, without the negative frequencies of the last axis."""
    return _transform_axes("rfft", a, s, axes, norm, out)


def rfft2(
    a: ArrayLike, s: _Numbers = None, axes: _Numbers = (-2, -1), norm: str | None = None, out: _Out = None
) -> ndarray:
    """`rfftn` along two axes."""
    return _transform_axes("rfft", a, s, axes, norm, out)


def irfftn(
    a: ArrayLike, s: _Numbers = None, axes: _Numbers = None, norm: str | None = None, out: _Out = None
) -> ndarray:
    """The real array of the lengths `s` that has this `rfftn`."""
    return _transform_axes("irfft", a, s, axes, norm, out)


def irfft2(
    a: ArrayLike, s: _Numbers = None, axes: _Numbers = (-2, -1), norm: str | None = None, out: _Out = None
) -> ndarray:
    """The inverse of `rfft2`."""
    return _transform_axes("irfft", a, s, axes, norm, out)


def _frequencies(n: int, d: Any, dtype: Any, device: Any, *ranges: tuple[int, int]) -> ndarray:
    cycles = concatenate([arange(start, stop, dtype="float64", device=device) for start, stop in ranges])
    return astype(cycles * (1.0 / (n * d)), "float64" if dtype is None else dtype, copy=False)


def _window_length(n: Any) -> int:
    if not isinstance(n, int | np.integer) or n < 0:
        raise ValueError(f"n is {n!r}, and must be a whole number of points")
    return int(n)


def fftfreq(n: int, d: Any = 1.0, device: Any = None, *, dtype: Any = None) -> ndarray:
    """The frequency of each term of an `fft` of `n` samples that lie `d` apart."""
    n = _window_length(n)
    return _frequencies(n, d, dtype, device, (0, (n + 1) // 2), (-(n // 2), 0))


def rfftfreq(n: int, d: Any = 1.0, device: Any = None, *, dtype: Any = None) -> ndarray:
    """The frequency of each term of an `rfft` of `n` samples that lie `d` apart."""
    n = _window_length(n)
    return _frequencies(n, d, dtype, device, (0, n // 2 + 1))


def _shift(x: ndarray, axes: int | _Numbers, direction: int) -> ndarray:
    chosen = range(x.ndim) if axes is None else (axes,) if isinstance(axes, int | np.integer) else axes
    shifted = x.copy()
    for axis in chosen:
        shifted = roll(shifted, direction * (x.shape[normalize_axis(axis, x.ndim)] // 2), axis=axis)
    return shifted


def fftshift(x: ArrayLike, axes: int | _Numbers = None) -> ndarray:
    """Moves the frequency 0 to the middle of each axis."""
    return _shift(asarray(x), axes, 1)


def ifftshift(x: ArrayLike, axes: int | _Numbers = None) -> ndarray:
    """The inverse of `fftshift`."""
    return _shift(asarray(x), axes, -1)
