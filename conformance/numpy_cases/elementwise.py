"""Cases of the vector family."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from conformance.numpy_cases.case import FEW_ROUNDINGS, Array, Case, case, refusal

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
FLOATS = ("float16", "float32", "float64")
ALL = ("bool", *INTEGERS, *FLOATS)
FEW = ("bool", "int8", "uint16", "int64", "uint64", *FLOATS)

ARITHMETIC = ("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "maximum", "minimum")
COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")


def first(dtype: str) -> Array:
    """Values at the edges of a type."""
    if dtype == "bool":
        return np.array([False, True, False, True])
    if dtype in FLOATS:
        return np.array([1, -7.5, 2.5, -0.0, 0.1, np.inf, np.nan, 3], dtype)
    info = np.iinfo(dtype)
    return np.array([7, -7 if info.min else 100, 0, info.min, info.max, 3], dtype)


def second(dtype: str) -> Array:
    """Values to pair with `first`. Only the floats include 0."""
    if dtype == "bool":
        return np.array([False, False, True, True])
    if dtype in FLOATS:
        return np.array([0.1, 2, -0.75, 5, 0, -3, 1, 3], dtype)
    return np.array([-2 if np.iinfo(dtype).min else 2, 2, 5, 3, np.iinfo(dtype).max - 1, 3], dtype)


def _of_a_and_b(name: str) -> Callable[..., Any]:
    return lambda a, b: getattr(np, name)(a, b)


def _of_x(name: str) -> Callable[..., Any]:
    return lambda x: getattr(np, name)(x)


def _binary() -> Iterator[Case]:
    for name in (*ARITHMETIC, *COMPARISONS, "logical_and", "logical_or"):
        for dtype in ALL if name in ARITHMETIC else FEW:
            a, b = first(dtype), second(dtype)
            if dtype == "bool" and name in ("subtract", "floor_divide", "remainder"):
                yield refusal(name, _of_a_and_b(name), a=a, b=b)
            else:
                yield case(name, _of_a_and_b(name), a=a, b=b)
    for dtype in INTEGERS:
        yield case("pow", _of_a_and_b("pow"), a=first(dtype), b=np.array([2, 3, 0, 1, 2, 41], dtype))
    for dtype in FLOATS:
        yield case("pow", _of_a_and_b("pow"), FEW_ROUNDINGS, a=first(dtype) / 4, b=second(dtype) / 2)
    yield refusal("pow", _of_a_and_b("pow"), a=np.int32([2, 2]), b=np.int32([1, -1]))
    for name in ("floor_divide", "remainder"):
        yield refusal(name, _of_a_and_b(name), a=np.int32([7, 7]), b=np.int32([1, 0]))
        yield refusal(name, _of_a_and_b(name), a=np.uint8([7]), b=0)
    yield case("subtract", _of_a_and_b("subtract"), a=np.int16([[1], [2]]), b=np.int16([10, 20, 30]))


def _promotion() -> Iterator[Case]:
    for index, left in enumerate(ALL):
        for right in ALL[index + 1 :]:
            yield case("add", _of_a_and_b("add"), a=first(left)[[1]], b=first(right)[[1]])
    yield case("less", _of_a_and_b("less"), a=np.int64([-1, 2**63 - 1]), b=np.uint64([0, 2**63]))


def _python_numbers() -> Iterator[Case]:
    """Bare numbers meet a typed operand as Python's numbers meet an array."""
    for x in (np.uint8([200]), np.int32([-7]), np.float16([0.3]), np.float32([0.3])):
        for number in (2, 2.0, 2.5, 0.1):
            yield case("multiply", _of_a_and_b("multiply"), a=x, b=number)
    for name in ("floor_divide", "pow", "maximum", *COMPARISONS):
        yield case(name, _of_a_and_b(name), a=np.int8([2, 100]), b=2.0)
    for name in COMPARISONS:
        yield case(name, _of_a_and_b(name), a=np.uint8([0, 255]), b=256)
        yield case(name, _of_a_and_b(name), a=np.uint8([0, 255]), b=-1)
    yield case("equal", _of_a_and_b("equal"), a=np.int64([2**53, 2**53 + 1]), b=2**53 + 1)
    yield case("less", _of_a_and_b("less"), a=np.uint64([2**64 - 1]), b=2**64)
    yield case("divide", _of_a_and_b("divide"), a=np.uint8([128]), b=256)
    yield refusal("add", _of_a_and_b("add"), a=np.uint8([1]), b=256)
    yield refusal("add", _of_a_and_b("add"), a=np.float16([1]), b=70000)
    yield refusal("minimum", _of_a_and_b("minimum"), a=np.uint8([1]), b=-1)


def _unary() -> Iterator[Case]:
    for dtype in FEW:
        for name in ("negative", "abs", "sqrt", "floor", "round", "isnan", "logical_not"):
            yield (refusal if (name, dtype) == ("negative", "bool") else case)(name, _of_x(name), x=first(dtype))
    for name in ("exp", "log", "tanh", "sin", "cos"):
        for x in (*(first(dtype) for dtype in FLOATS), np.uint8([0, 1, 3]), np.int32([-2, 1, 3])):
            yield case(name, _of_x(name), FEW_ROUNDINGS, x=x)


def _astype(x: Array, dtype: str) -> Array:
    return x.astype(dtype)


def _conversions() -> Iterator[Case]:
    for dtype in ALL:
        yield case("astype", _astype, x=np.int16([-300, -1, 0, 129, 2049]), dtype=dtype)
        # The last lies just past a tie of float16, where rounding twice goes the wrong way.
        yield case("astype", _astype, x=np.float64([-0.9, 0.1, 2.5, 127.9, 1 + 2.0**-11 + 2.0**-40]), dtype=dtype)
        yield case("astype", _astype, x=first(dtype), dtype="float32")
    yield case("astype", _astype, x=np.float64([-(2.0**31) - 0.5, 2.0**31 - 0.5]), dtype="int32")
    yield case("astype", _astype, x=np.float32([-(2.0**63)]), dtype="int64")
    yield case("astype", _astype, x=np.float64([1e19]), dtype="uint64")
    for value in (np.nan, np.inf, 1e30, 2.0**31):
        yield refusal("astype", _astype, x=np.float32([1, value]), dtype="int32")
    yield refusal("astype", _astype, x=np.float32([70000]), dtype="float16")


def _clip(x: Array, min: Any = None, max: Any = None) -> Array:
    return np.clip(x, min, max)


def _where(condition: Array, a: Any, b: Any) -> Array:
    return np.where(condition, a, b)


def _several_operands() -> Iterator[Case]:
    for dtype in FEW[1:]:
        x, y = first(dtype), second(dtype)
        yield case("scale", lambda x, alpha: alpha * x, x=x, alpha=3)
        yield case("axpy", lambda x, y, alpha: alpha * x + y, x=x, y=y, alpha=3)
        yield case("clip", _clip, x=x, min=1, max=5)
        yield case("where", _where, condition=x > 1, a=x, b=y)
    yield case("scale", lambda x, alpha: alpha * x, x=np.uint8([200]), alpha=2.0)
    yield case("clip", _clip, x=np.uint8([5, 130, 250]), min=-20, max=200)
    yield case("clip", _clip, x=np.int8([-100, 100]), min=-5, max=2**70)
    yield case("clip", _clip, x=np.uint8([5, 250]), max=200.0)
    yield case("clip", _clip, x=np.float16([-5, 5]), min=-1e9, max=1)
    yield refusal("clip", _clip, x=np.uint8([5]), min=300)
    yield case("where", _where, condition=np.array([True, False]), a=np.uint8([1, 2]), b=300.0)


def cases() -> Iterator[Case]:
    for family in (_binary, _promotion, _python_numbers, _unary, _conversions, _several_operands):
        yield from family()
