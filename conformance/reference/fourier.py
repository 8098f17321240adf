"""Discrete Fourier transforms."""

from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.dtypes import Array, tiniest, unit
from conformance.expected import Expected, Outputs, within

# An FFT's error is some roundings of the result's root mean square for each halving of the length. This allows for
# Bluestein's method, which takes three longer transforms, and for the worst element of many.
ROUNDINGS_PER_LEVEL = 16


def _transform(name: str, x: Array, n: int | None = None, axis: int = -1, norm: str = "backward") -> Expected:
    if name == "rfft" and x.dtype.kind == "c":
        raise TypeError("rfft takes real numbers")
    single = x.dtype.name in ("float16", "bfloat16", "float32", "complex64")
    part = "float32" if single else "float64"
    truth = getattr(np.fft, name)(x.astype("complex128" if x.dtype.kind == "c" else "float64"), n, axis, norm)
    if name == "irfft":
        dtype = x.dtype if single and x.dtype.kind != "c" else np.dtype(part)
    else:
        dtype = np.result_type(part, "complex64")
    size = np.sqrt(np.mean(abs(truth) ** 2, axis, keepdims=True))
    error = ROUNDINGS_PER_LEVEL * np.log2(2 * truth.shape[axis]) * unit(part) * size
    rounded = np.dtype(part) if dtype.kind == "c" else dtype
    return within(dtype, truth, error + unit(rounded) * (abs(truth) + error) + tiniest(rounded))


OPS: dict[str, Callable[..., Expected | Outputs]] = {
    name: partial(_transform, name) for name in ("fft", "ifft", "rfft", "irfft")
}
