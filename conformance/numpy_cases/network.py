"""Cases of the layers of networks, from NumPy's own correlation and windows."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from conformance.numpy_cases.arrays import values
from conformance.numpy_cases.case import FEW_ROUNDINGS, Array, Case, case


def _conv(x: Array, w: Array, padding: int) -> Any:
    padded = np.pad(x[0], [(0, 0), (padding, padding)])
    return np.array([[sum(np.correlate(row, taps) for row, taps in zip(padded, f, strict=True)) for f in w]])


def _conv_transpose(x: Array, w: Array) -> Any:
    return np.array([[np.convolve(x[0, 0], taps) for taps in w[0]]])


def _windows(x: Array, window: int, stride: int) -> Array:
    return sliding_window_view(x, (window, window), (2, 3))[:, :, ::stride, ::stride]


def _attention(queries: Array, keys: Array, values: Array, scale: float) -> Any:
    weights = np.exp(scale * queries @ keys.T)
    return weights / weights.sum(1, keepdims=True) @ values


def _layer_norm(x: Array, scale: Array, epsilon: float) -> Any:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon) * scale


def _gelu(x: Array) -> Any:
    return x * (1 + np.array([math.erf(value / math.sqrt(2)) for value in x], x.dtype)) / 2


def cases() -> Iterator[Case]:
    for dtype in ("int32", "float32"):
        yield case("conv", _conv, FEW_ROUNDINGS, x=values(dtype, 1, 2, 4), w=values(dtype, 2, 2, 3), padding=1)
        yield case("conv_transpose", _conv_transpose, FEW_ROUNDINGS, x=values(dtype, 1, 1, 4), w=values(dtype, 1, 2, 3))
        pooling = {"x": values(dtype, 1, 1, 4, 4), "window": 2, "stride": 2}
        yield case("max_pool", lambda **fields: _windows(**fields).max((4, 5)), **pooling)
        yield case("average_pool", lambda **fields: _windows(**fields).mean((4, 5)), FEW_ROUNDINGS, **pooling)
    for dtype in ("float32", "float64"):
        x = np.array([[0.5, -1, 2], [1.5, 0.25, -0.75]], dtype)
        yield case("attention", _attention, FEW_ROUNDINGS, queries=x, keys=x[::-1], values=x, scale=0.5)
        yield case("layer_norm", _layer_norm, FEW_ROUNDINGS, x=x, scale=x[0], epsilon=0.125)
        yield case("gelu", _gelu, FEW_ROUNDINGS, x=x.ravel())
