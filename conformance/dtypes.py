"""The types: how they promote and round, and values to test them with."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
DType = np.dtype[Any]

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
FLOATS = ("float16", "bfloat16", "float32", "float64")
NUMBERS = (*INTEGERS, *FLOATS)
ALL = ("bool", *NUMBERS)  # the real types
COMPLEX = ("complex64", "complex128")

# Around a warp, and a prime that spans many blocks and leaves a tail for any vector width.
SIZES = (1, 31, 32, 33, 100_003)


def is_float(dtype: DTypeLike) -> bool:
    return np.dtype(dtype).name in FLOATS


def is_complex(dtype: DTypeLike) -> bool:
    return np.dtype(dtype).kind == "c"


def from_parts(real: ArrayLike, imag: ArrayLike, dtype: DTypeLike) -> Array:
    """Unlike `real + 1j * imag`, this keeps infinities and the signs of zeros."""
    z = np.empty(np.broadcast(real, imag).shape, dtype)
    z.real, z.imag = real, imag
    return z


def is_half(dtype: DTypeLike) -> bool:
    return is_float(dtype) and np.dtype(dtype).itemsize == 2


def working(dtype: DTypeLike) -> DType:
    """The type that arithmetic is done in."""
    return np.dtype("float32" if is_half(dtype) else dtype)


def unit(dtype: DTypeLike) -> float:
    """The most that one rounding changes a normal value, relative to it."""
    return float(ml_dtypes.finfo(dtype).eps) / 2


def tiniest(dtype: DTypeLike) -> float:
    return float(ml_dtypes.finfo(dtype).smallest_subnormal)


def promote(*dtypes: DTypeLike) -> DType:
    """NumPy's rule. bfloat16 stands where float16 does, and the two together give float32."""
    names = {np.dtype(dtype).name for dtype in dtypes}
    result: DType = np.result_type(*(name.replace("bfloat", "float") for name in names))
    if result == "float16" and "bfloat16" in names:
        return np.dtype("float32" if "float16" in names else "bfloat16")
    return result


def widen(x: Array) -> Array:
    """The same values in extended precision, which holds every value of every type."""
    return np.asarray(x.astype(working(x.dtype)), np.clongdouble if is_complex(x.dtype) else np.longdouble)


def cast(x: Array, dtype: DTypeLike) -> Array:
    """NumPy's `astype`. For bfloat16, to which ml_dtypes rounds twice, IEEE 754's rule is spelled out."""
    dtype = np.dtype(dtype)
    if dtype != "bfloat16":
        return x.astype(working(x.dtype)).astype(dtype)
    exact, info = widen(x), ml_dtypes.finfo(dtype)
    last_place = np.maximum(np.frexp(exact)[1] - 1, info.minexp) - info.nmant
    return np.asarray(np.ldexp(np.rint(np.ldexp(exact, -last_place)), last_place)).astype("float32").astype(dtype)


def convertible(x: Array, dtype: DTypeLike) -> Array:
    """Which elements have a value in `dtype`. For the others NumPy warns, or gives whatever the processor does."""
    if is_float(dtype):
        return np.asarray(np.isfinite(cast(x, dtype)) | ~np.isfinite(widen(x)))
    if np.dtype(dtype) == "bool" or not is_float(x.dtype):
        return np.ones(x.shape, bool)
    whole, info = np.trunc(widen(x)), np.iinfo(dtype)
    return np.asarray((whole >= np.longdouble(info.min)) & (whole <= np.longdouble(info.max)))


def sample(rng: np.random.Generator, dtype: DTypeLike, *shape: int) -> Array:
    """Normal floats, or integers from the type's whole range."""
    dtype = np.dtype(dtype)
    if is_complex(dtype):
        return from_parts(rng.standard_normal(shape), rng.standard_normal(shape), dtype)
    if is_float(dtype):
        return np.asarray(rng.standard_normal(shape)).astype(dtype)
    low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.asarray(rng.integers(low, high, shape, dtype, endpoint=True))


def small(rng: np.random.Generator, dtype: DTypeLike, *shape: int) -> Array:
    """Whole numbers from 0 to 7: full of ties, and summed exactly in any order."""
    return np.asarray(rng.integers(0, 2 if np.dtype(dtype) == "bool" else 8, shape)).astype(dtype)


def special(dtype: DTypeLike) -> Array:
    """The values that arithmetic gets wrong."""
    dtype = np.dtype(dtype)
    if dtype == "bool":
        return np.array([False, True])
    if is_float(dtype):
        info = ml_dtypes.finfo(dtype)
        ends = [float(end) for end in (info.smallest_subnormal, info.smallest_normal, info.max)]
        sizes = np.array([0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7, 300.7, *ends, np.inf])
        return np.array([*sizes, *-sizes, np.nan]).astype(dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = (0, 1, 2, 3, 7, 64, -1, -2, -7, low, low + 1, high // 2, high // 2 + 1, high - 1, high)
    return np.array(sorted({value for value in values if value >= low}), dtype)
