"""The elementwise functions that are not ufuncs in NumPy."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from ._core import ArrayLike, asarray, astype, ndarray, result_type
from ._elementwise import (
    absolute,
    equal,
    isfinite,
    isinf,
    isnan,
    maximum,
    minimum,
    positive,
    rint,
    signbit,
    sin,
    subtract,
    trunc,
)
from ._pandas import keeps_labels
from ._ufunc_folds import ABSENT, store
from ._ufunc_types import BOOL, from_parts, is_float, operand, parts, select

__all__ = ["around", "clip", "fix", "isclose", "isneginf", "isposinf", "nan_to_num", "round", "sinc", "where"]


def where(condition: ArrayLike, x: ArrayLike = ABSENT, y: ArrayLike = ABSENT, /) -> Any:
    """`x` where the condition holds and `y` elsewhere, or with neither of them the positions where it holds."""
    if x is ABSENT and y is ABSENT:
        return asarray(condition).nonzero()
    if x is ABSENT or y is ABSENT:
        raise ValueError("give both x and y, or neither")
    x, y = operand(x), operand(y)
    return select(astype(asarray(condition), BOOL, copy=False), x, y, result_type(x, y))


@keeps_labels
def clip(
    a: ArrayLike,
    min: ArrayLike = None,
    max: ArrayLike = None,
    out: Any = None,
    *,
    a_min: ArrayLike = None,
    a_max: ArrayLike = None,
    **keywords: Any,
) -> ndarray:
    """The values, kept between two bounds. Either may be None, and the upper one wins."""
    if (a_min is not None and min is not None) or (a_max is not None and max is not None):
        raise ValueError("a bound is given under both of its names")
    x, low, high = asarray(a), a_min if min is None else min, a_max if max is None else max
    if x.dtype.kind in "iu":  # A Python integer beyond the type's range bounds nothing.
        low = None if type(low) is int and low <= np.iinfo(x.dtype).min else low
        high = None if type(high) is int and high >= np.iinfo(x.dtype).max else high
    result: ndarray
    if high is None:
        result = positive(x, out=out, **keywords) if low is None else maximum(x, low, out=out, **keywords)
        return result
    high = operand(high)
    if low is not None:
        low = operand(low)
        x = maximum(x, low, dtype=result_type(x, low, high))
    result = minimum(x, high, out=out, **keywords)
    return result


@keeps_labels
def round(a: ArrayLike, decimals: int = 0, out: Any = None) -> ndarray:
    """Rounds to a number of decimal places, ties to even, by scaling with a power of ten."""
    return store(_rounded(asarray(a), operator.index(decimals)), out)


around = round


def _rounded(x: ndarray, decimals: int) -> ndarray:
    if x.dtype.kind == "c":
        return from_parts(*(_rounded(part, decimals) for part in parts(x)))
    if x.dtype.kind in "iu" and decimals >= 0:
        return x.copy()
    if x.dtype == BOOL and decimals != 0:
        raise TypeError("bools can be rounded only to 0 decimals")
    scale = float(f"1e{abs(decimals)}")
    rounded: ndarray = (
        rint(x) if decimals == 0 else rint(x * scale) / scale if decimals > 0 else rint(x / scale) * scale
    )
    return astype(rounded, x.dtype) if x.dtype.kind in "iu" else rounded


def fix(x: ArrayLike, out: Any = None) -> Any:
    """Rounds toward 0."""
    return trunc(x, out=out)


def isposinf(x: ArrayLike, out: Any = None) -> ndarray:
    return store(isinf(x) & ~signbit(x), out)


def isneginf(x: ArrayLike, out: Any = None) -> ndarray:
    return store(isinf(x) & signbit(x), out)


def sinc(x: ArrayLike) -> ndarray:
    """sin(pi x) / (pi x), and 1 at 0."""
    angle = asarray(x) * math.pi
    return select(angle == 0, 1, sin(angle) / angle, angle.dtype)


def nan_to_num(
    x: ArrayLike, copy: bool = True, nan: ArrayLike = 0.0, posinf: ArrayLike = None, neginf: ArrayLike = None
) -> ndarray:
    """Replaces NaN and the infinities, the latter by default with the type's largest values."""
    given, x = x, asarray(x)
    if x.dtype.kind == "c":
        result = from_parts(*(nan_to_num(part, True, nan, posinf, neginf) for part in parts(x)))
    elif is_float(x.dtype):
        largest = float(np.nextafter(np.array(math.inf, x.dtype), np.array(0, x.dtype)))
        result = select(isnan(x), operand(nan), x, x.dtype)
        result = select(x == math.inf, largest if posinf is None else operand(posinf), result, x.dtype)
        result = select(x == -math.inf, -largest if neginf is None else operand(neginf), result, x.dtype)
    else:
        result = x.copy()
    return result if copy or x._is_scalar else store(result, given if isinstance(given, np.ndarray) else x)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-05, atol: ArrayLike = 1e-08, equal_nan: bool = False
) -> ndarray:
    """Whether each element of `a` is within `atol + rtol * abs(b)` of that of `b`."""
    a, b = operand(a), operand(b)
    # A difference of integers could wrap.
    b = b * 1.0 if not isinstance(b, ndarray) else astype(b, result_type(b, 1.0), copy=False)
    close: ndarray = (absolute(subtract(a, b)) <= operand(atol) + operand(rtol) * abs(b)) & isfinite(b) | equal(a, b)
    return close | (isnan(a) & isnan(b)) if equal_nan else close
