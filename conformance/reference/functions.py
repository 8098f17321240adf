"""The rest of the vector family: the math library's functions, the parts of floats and the bits of integers."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.dtypes import Array, DType, cast, is_float, promote, widen, working
from conformance.expected import Expected, Outputs, computed, exactly
from conformance.reference.vector import result_type

LIBRARY = (
    *("tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh"),
    *("cbrt", "exp2", "expm1", "log2", "log10", "log1p", "erf", "erfc"),
)
EXACT = ("positive", "sign", "square", "reciprocal", "ceil", "trunc", "isinf", "isfinite", "signbit")
OF_TWO_FLOATS = ("atan2", "hypot", "logaddexp", "copysign", "nextafter")
BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_left_shift", "bitwise_right_shift")

# The worst that CUDA documents is erfc's, 5 units in the last place from the rounded result, which is 11 roundings.
LIBRARY_ROUNDINGS = 12


def _float_type(*arrays: Array) -> DType:
    return promote(*(result_type("sqrt", x.dtype) for x in arrays))


def _library(name: str, x: Array) -> Expected:
    dtype = _float_type(x)
    wide = widen(x.astype(dtype))
    if name in ("erf", "erfc"):  # NumPy has neither, so the truth is a float64, with a rounding or two of its own.
        return computed(dtype, widen(np.vectorize(getattr(math, name), "d")(wide)), LIBRARY_ROUNDINGS + 4)
    return computed(dtype, getattr(np, name)(wide), LIBRARY_ROUNDINGS)


def _exact(name: str, x: Array) -> Expected:
    if name in ("ceil", "trunc") and not is_float(x.dtype):
        return exactly(x)
    if name == "reciprocal" and not is_float(x.dtype):
        x = x.astype("float64")
    result = getattr(np, name)(x.astype(working(x.dtype)))
    return exactly(result.astype(x.dtype) if is_float(result.dtype) else result)


def _of_two_floats(name: str, a: Array, b: Array) -> Expected:
    dtype = _float_type(a, b)
    a, b = a.astype(dtype), b.astype(dtype)
    if name == "nextafter":  # C gives b if the two are equal. NumPy's half types give a, which may be the other zero.
        return exactly(np.where(a == b, b, np.nextafter(a, b)))
    truth = getattr(np, name)(widen(a), widen(b))
    if name == "copysign":
        return exactly(cast(truth, dtype))
    if name == "logaddexp":  # It adds up to log 2 to the larger, which may cancel that.
        return computed(dtype, truth, LIBRARY_ROUNDINGS, abs(truth) + 1)
    return computed(dtype, truth, LIBRARY_ROUNDINGS)


def _ldexp(a: Array, b: Array) -> Expected:
    dtype = _float_type(a)
    exact = np.ldexp(widen(a.astype(dtype)), np.clip(widen(b), -5000, 5000).astype("int32"))
    return exactly(cast(exact, dtype))


def _frexp(x: Array) -> Outputs:
    dtype = _float_type(x)
    mantissa, exponent = np.frexp(x.astype(dtype).astype(working(dtype)))
    return {"mantissa": exactly(mantissa.astype(dtype)), "exponent": exactly(exponent)}


def _bitwise(name: str, a: Array, b: Array) -> Expected:
    return exactly(getattr(np, name)(a, b))


def _prod(x: Array, axis: int | tuple[int, ...] | None = None, keepdims: bool = False) -> Expected:
    if not is_float(x.dtype):
        return exactly(x.prod(axis, keepdims=keepdims))
    truth = widen(x).prod(axis, keepdims=keepdims)
    return computed(x.dtype, truth, x.size // max(truth.size, 1))  # In any order, each factor adds one rounding.


OPS: dict[str, Callable[..., Expected | Outputs]] = {
    **{name: partial(_library, name) for name in LIBRARY},
    **{name: partial(_exact, name) for name in EXACT},
    **{name: partial(_of_two_floats, name) for name in OF_TWO_FLOATS},
    **{name: partial(_bitwise, name) for name in BITWISE},
    "bitwise_invert": lambda x: exactly(np.invert(x)),
    "logical_xor": lambda a, b: exactly(a.astype(bool) ^ b.astype(bool)),
    "ldexp": _ldexp,
    "frexp": _frexp,
    "prod": _prod,
}
