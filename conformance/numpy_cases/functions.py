"""Cases of the math library's functions, the parts of floats, the bits of integers, and products."""

import math
from collections.abc import Iterator

import numpy as np

from conformance.numpy_cases.case import EXACT, FEW_ROUNDINGS, Array, Case, case, refusal
from conformance.numpy_cases.elementwise import FEW, FLOATS, first, second

CIRCULAR = ("tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh")
EXPONENTIAL = ("cbrt", "exp2", "expm1", "log2", "log10", "log1p")


def _unary(name: str, x: Array, tolerance: int = EXACT) -> Case:
    return case(name, lambda x: getattr(np, name)(x), tolerance, x=x)


def _binary(name: str, a: Array, b: Array, tolerance: int = EXACT) -> Case:
    return case(name, lambda a, b: getattr(np, name)(a, b), tolerance, a=a, b=b)


def _floats() -> Iterator[Case]:
    for dtype in FLOATS:
        x, y = first(dtype), second(dtype)
        yield from (_unary(name, x, FEW_ROUNDINGS) for name in (*CIRCULAR, *EXPONENTIAL))
        yield from (_unary(name, x) for name in ("reciprocal", "ceil", "trunc"))
        yield from (_binary(name, x, y, FEW_ROUNDINGS) for name in ("atan2", "hypot", "logaddexp"))
        yield from (_binary(name, x, y) for name in ("copysign", "nextafter"))
        yield _binary("ldexp", x, np.int32([3, -2, 2000, 1, -20, -1, 0, -2000]))
        yield case("frexp", lambda x: dict(zip(("mantissa", "exponent"), np.frexp(x), strict=True)), x=x)
    yield case("erf", lambda x: np.vectorize(math.erf)(x), FEW_ROUNDINGS, x=first("float64"))
    yield case("erfc", lambda x: np.vectorize(math.erfc)(x), FEW_ROUNDINGS, x=first("float64"))


def _every_kind() -> Iterator[Case]:
    for dtype in FEW:
        x = first(dtype)
        yield from (_unary(name, x) for name in ("square", "isinf", "isfinite", "signbit"))
        yield _binary("logical_xor", x, second(dtype))
        yield case("prod", lambda x, axis: x.prod(axis), x=x.reshape(-1, 2), axis=1)
        if dtype != "bool":
            yield from (_unary(name, x) for name in ("positive", "sign"))
    yield refusal("sign", lambda x: np.sign(x), x=first("bool"))


def _bits() -> Iterator[Case]:
    for dtype in ("bool", "int8", "uint16", "int64", "uint64"):
        yield _unary("bitwise_invert", first(dtype))
        for name in ("and", "or", "xor", "left_shift", "right_shift"):
            yield _binary(f"bitwise_{name}", first(dtype), second(dtype))
    yield refusal("bitwise_and", lambda a, b: a & b, a=np.float32([1]), b=np.int32([1]))
    yield refusal("bitwise_and", lambda a, b: a & b, a=np.int64([1]), b=np.uint64([1]))


def cases() -> Iterator[Case]:
    for family in (_floats, _every_kind, _bits):
        yield from family()
