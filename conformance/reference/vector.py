"""The vector family."""

from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.dtypes import Array, DType, cast, convertible, is_float, promote, widen, working
from conformance.expected import Expected, computed, exactly

Operand = Array | float

ARITHMETIC = ("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "pow", "maximum", "minimum")
COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
BINARY = (*ARITHMETIC, *COMPARISONS, "logical_and", "logical_or")
UNARY = ("negative", "abs", "sqrt", "exp", "log", "tanh", "sin", "cos", "floor", "round", "isnan", "logical_not")

# No library rounds these correctly. CUDA's are within 4 units in the last place, which is 8 roundings.
INEXACT = ("pow", "exp", "log", "tanh", "sin", "cos")
LIBRARY_ROUNDINGS = 8


def typed(*operands: Operand) -> list[Array]:
    """Gives Python's numbers the type that NumPy gives them beside the arrays. It raises for one that does not fit."""
    dtype = promote(*(x.dtype for x in operands if isinstance(x, np.ndarray)))
    numbers = [x for x in operands if not isinstance(x, np.ndarray)]
    if dtype == "bfloat16":  # A float of NumPy's own keeps its type too.
        return [x if isinstance(x, np.ndarray) else cast(np.array(x), dtype) for x in operands]
    return [x if isinstance(x, np.ndarray) else np.array(x, np.result_type(dtype, *numbers)) for x in operands]


def result_type(name: str, dtype: DType) -> DType:
    """The type that NumPy gives for operands of one type."""
    if name in ("floor", "round"):  # These have had loops for integers only since NumPy 2.1.
        return np.dtype("float16") if (name, dtype.name) == ("round", "bool") else dtype
    ufunc = getattr(np, name)
    stand_in = np.dtype("float16") if dtype == "bfloat16" else dtype
    result: DType = ufunc.resolve_dtypes((*[stand_in] * ufunc.nin, None))[-1]
    return dtype if result == stand_in else result


def _apply(name: str, *operands: Operand) -> Expected:
    arrays = typed(*operands)
    common = promote(*(x.dtype for x in arrays))
    dtype = result_type(name, common)
    function = getattr(np, name)
    if name in ("floor", "round") and not is_float(common):
        return exactly(arrays[0], dtype)
    if dtype == "bool" and not any(is_float(x.dtype) for x in arrays):
        return exactly(function(*arrays))  # NumPy compares int64 with uint64 exactly, not in float64.
    arrays = [x.astype(working(common if dtype == "bool" else dtype)) for x in arrays]
    if name in INEXACT and is_float(dtype):
        return computed(dtype, function(*map(widen, arrays)), LIBRARY_ROUNDINGS)
    if name in ("floor_divide", "remainder") and not is_float(dtype) and not arrays[1].all():
        raise ZeroDivisionError("an integer divided by 0 has no answer")
    result = function(*arrays)
    if name in ("maximum", "minimum") and is_float(dtype):
        a, b = arrays  # NumPy gives either zero. IEEE 754 ranks +0 above -0.
        result = np.where(a == b, np.where(np.signbit(a) == (name == "maximum"), b, a), result)
    return exactly(np.asarray(result).astype(dtype))


def _binary(name: str, a: Operand, b: Operand) -> Expected:
    return _apply(name, a, b)


def _unary(name: str, x: Array) -> Expected:
    return _apply(name, x)


def _astype(x: Array, dtype: str) -> Expected:
    if not convertible(x, dtype).all():
        raise ValueError(f"{dtype} has no value for some elements")
    return exactly(cast(x, dtype))


def _clip(x: Array, **bounds: Operand) -> Expected:
    if not is_float(x.dtype):
        return exactly(np.clip(x, bounds.get("min"), bounds.get("max")))
    for name, bound in (("maximum", "min"), ("minimum", "max")):
        if bound in bounds:
            x = _apply(name, x, bounds[bound]).truth
    return exactly(x)


def _where(condition: Array, a: Operand, b: Operand) -> Expected:
    yes, no = typed(a, b)
    dtype = promote(yes.dtype, no.dtype)
    return exactly(np.where(condition.astype(bool), yes.astype(dtype), no.astype(dtype)))


OPS: dict[str, Callable[..., Expected]] = {
    **{name: partial(_binary, name) for name in BINARY},
    **{name: partial(_unary, name) for name in UNARY},
    "astype": _astype,
    "scale": lambda x, alpha: _apply("multiply", x, alpha),
    "axpy": lambda x, y, alpha: _apply("add", _apply("multiply", x, alpha).truth, y),
    "clip": _clip,
    "where": _where,
}
