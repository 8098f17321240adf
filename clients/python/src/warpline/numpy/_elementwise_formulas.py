"""The ufuncs that are compositions of the service's ops. Their operands are arrays that have the loop's types."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import wraps

import numpy as np

from ._core import apply, apply_many, astype, broadcast_shapes, ndarray
from ._ufunc_types import BOOL, is_float, parts, select


def _op(name: str, a: ndarray, b: ndarray | float | None = None) -> ndarray:
    """An op whose result has the type of its operands."""
    if b is None:
        return apply(name, {"x": a}, a.shape, a.dtype)
    return apply(name, {"a": a, "b": b}, broadcast_shapes(a.shape, getattr(b, "shape", ())), a.dtype)


def _test(name: str, x: ndarray) -> ndarray:
    return apply(name, {"x": x}, x.shape, BOOL)


def _halves_in_float32(formula: Callable[..., ndarray]) -> Callable[..., ndarray]:
    """Rounds to a half type only once, at the end."""

    @wraps(formula)
    def widened(*operands: ndarray) -> ndarray:
        dtype = operands[0].dtype
        if dtype.itemsize > 2:
            return formula(*operands)
        return astype(formula(*(astype(x, "float32") for x in operands)), dtype)

    return widened


@_halves_in_float32
def radians(x: ndarray) -> ndarray:
    return x * (math.pi / 180)


@_halves_in_float32
def degrees(x: ndarray) -> ndarray:
    return x * (180 / math.pi)


@_halves_in_float32
def logaddexp2(a: ndarray, b: ndarray) -> ndarray:
    gap = select(a == b, 0, abs(a - b), a.dtype)  # Equal infinities have no difference of their own.
    return _op("maximum", a, b) + _op("log1p", _op("exp2", -gap)) / math.log(2)


def conjugate(x: ndarray) -> ndarray:
    return _op("conj", x) if x.dtype.kind == "c" else x.copy()


def reciprocal(x: ndarray) -> ndarray:
    """Integers are divided as in C, so only 1 and -1 give other than 0."""
    return select(abs(x) == 1, x, 0, x.dtype) if x.dtype.kind in "iu" else _op("reciprocal", x)


def divmod(a: ndarray, b: ndarray) -> tuple[ndarray, ndarray]:
    return a // b, a % b


def fmod(a: ndarray, b: ndarray) -> ndarray:
    """The remainder with the sign of `a`. It is exact, since that of two magnitudes is."""
    if is_float(a.dtype):
        return _op("copysign", abs(a) % abs(b), a)
    rest = a % b
    return select((rest != 0) & ((a < 0) != (b < 0)), rest - b, rest, a.dtype)


def modf(x: ndarray) -> tuple[ndarray, ndarray]:
    whole = _op("trunc", x)
    return _op("copysign", select(x == whole, 0, x - whole, x.dtype), x), whole


def frexp(x: ndarray) -> tuple[ndarray, ...]:
    return apply_many("frexp", {"x": x}, {"mantissa": (x.shape, x.dtype), "exponent": (x.shape, np.dtype("int32"))})


def spacing(x: ndarray) -> ndarray:
    """The step to the next float away from 0."""
    return _op("nextafter", x, select(x < 0, -math.inf, math.inf, x.dtype)) - x


def _precedes(a: ndarray, b: ndarray, or_equal: bool) -> ndarray:
    """Orders complex numbers by their real parts, and then by their imaginary parts. NaN in any part gives False."""
    (a_real, a_imag), (b_real, b_imag) = parts(a), parts(b)
    by_real = (a_real < b_real) & ~_test("isnan", a_imag) & ~_test("isnan", b_imag)
    return by_real | ((a_real == b_real) & (a_imag <= b_imag if or_equal else a_imag < b_imag))


def complex_less(a: ndarray, b: ndarray) -> ndarray:
    return _precedes(a, b, or_equal=False)


def complex_less_equal(a: ndarray, b: ndarray) -> ndarray:
    return _precedes(a, b, or_equal=True)


def complex_greater(a: ndarray, b: ndarray) -> ndarray:
    return _precedes(b, a, or_equal=False)


def complex_greater_equal(a: ndarray, b: ndarray) -> ndarray:
    return _precedes(b, a, or_equal=True)


def complex_maximum(a: ndarray, b: ndarray) -> ndarray:
    return select((a >= b) | _test("isnan", a), a, b, a.dtype)


def complex_minimum(a: ndarray, b: ndarray) -> ndarray:
    return select((a <= b) | _test("isnan", a), a, b, a.dtype)


def fmax(a: ndarray, b: ndarray) -> ndarray:
    return select((a >= b) | _test("isnan", b), a, b, a.dtype)


def fmin(a: ndarray, b: ndarray) -> ndarray:
    return select((a <= b) | _test("isnan", b), a, b, a.dtype)


def heaviside(x: ndarray, at_zero: ndarray) -> ndarray:
    return select(x == 0, at_zero, _op("maximum", _op("sign", x), 0), x.dtype)


def _magnitude(x: ndarray) -> ndarray:
    """In the unsigned type of the same width, which holds that of the least signed integer too."""
    return astype(abs(x), f"uint{8 * x.dtype.itemsize}")


def _euclid(a: ndarray, b: ndarray) -> ndarray:
    """The greatest common divisor of unsigned integers. It takes the rounds of the worst case, Fibonacci numbers."""
    for _ in range(math.ceil(8 * a.dtype.itemsize / math.log2((1 + math.sqrt(5)) / 2)) + 1):
        a, b = select(b == 0, a, b, a.dtype), a % _op("maximum", b, 1)
    return a


def gcd(a: ndarray, b: ndarray) -> ndarray:
    return astype(_euclid(_magnitude(a), _magnitude(b)), a.dtype)


def lcm(a: ndarray, b: ndarray) -> ndarray:
    x, y = _magnitude(a), _magnitude(b)
    return astype(x // _op("maximum", _euclid(x, y), 1) * y, a.dtype)


def bitwise_count(x: ndarray) -> ndarray:
    """Counts the bits of the magnitude in pairs, then in fours, then in bytes, which one product adds up."""
    bits = _magnitude(x)
    ones = np.iinfo(bits.dtype).max
    bits = bits - ((bits >> 1) & (ones // 3))
    bits = (bits & (ones // 5)) + ((bits >> 2) & (ones // 5))
    bits = (bits + (bits >> 4)) & (ones // 17)
    return astype((bits * (ones // 255)) >> (8 * x.dtype.itemsize - 8), "uint8")
