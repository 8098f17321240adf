"""The ops that make and split complex numbers, and what the other ops give for complex operands."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from conformance.dtypes import Array, DType, from_parts, is_complex, promote, widen, working
from conformance.expected import Expected, Outputs, computed, exactly

Reference = Callable[..., Expected | Outputs]

FUNCTIONS = (
    *("sqrt", "reciprocal", "sign", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh"),
)
EXACT_FUNCTIONS = ("negative", "positive", "round", "isnan", "isinf", "isfinite", "logical_not")
EXACT_PAIRS = ("add", "subtract", "equal", "not_equal", "logical_and", "logical_or", "logical_xor")

# A function is a few library calls, each good to a few units in the last place. Errors are relative to the magnitude.
FUNCTION_ROUNDINGS = 16


def _common(*operands: Any) -> tuple[DType, list[Array]]:
    """The operands' common type, and each of them in it and then in extended precision."""
    dtype = np.result_type(*(x if np.isscalar(x) else working(x.dtype) for x in operands))
    return dtype, [widen(np.asarray(x).astype(dtype)) for x in operands]


def _log1p(z: Array) -> Array:
    """NumPy's loses small arguments, so for them it is the series."""
    shifted = from_parts(1 + z.real, z.imag, z.dtype)
    return np.where(abs(z) < 1e-3, -sum((-z) ** k / k for k in range(8, 0, -1)), np.log(shifted))


def _function(name: str) -> Reference:
    def reference(x: Array) -> Expected:
        truth = (_log1p if name == "log1p" else getattr(np, name))(widen(x))
        # exp2 rounds the product of x and log(2).
        return computed(x.dtype, truth, FUNCTION_ROUNDINGS + (2 * abs(x) if name == "exp2" else 0))

    return reference


def _exact(function: Callable[..., Any]) -> Reference:
    return lambda **operands: exactly(function(*operands.values()))


def _arithmetic(function: Callable[..., Array], roundings: int) -> Reference:
    def reference(**operands: Any) -> Expected:
        dtype, wide = _common(*operands.values())
        return computed(dtype, function(*wide), roundings)

    return reference


def _pow(a: Any, b: Any) -> Expected:
    """An error in the logarithm is magnified by the exponent."""
    dtype, (base, exponent) = _common(a, b)
    growth = np.where(base == 0, 0, abs(exponent) * (1 + abs(np.log(base))))
    return computed(dtype, base**exponent, FUNCTION_ROUNDINGS + 4 * growth)


def _axes(axis: Any) -> Any:
    return tuple(axis) if isinstance(axis, list) else axis


def _linear(function: Callable[..., Array]) -> Reference:
    """A sum in any order errs by at most a rounding of the sum of magnitudes for each term."""

    def reference(x: Array, **options: Any) -> Expected:
        options = {name: _axes(value) for name, value in options.items()}
        return computed(x.dtype, function(widen(x), **options), 2 + x.size, function(abs(widen(x)), **options))

    return reference


def _well_conditioned(function: Callable[..., Array]) -> Reference:
    """For a product or a sum of squares, in which nothing cancels."""

    def reference(x: Array, **options: Any) -> Expected:
        truth = np.asarray(function(widen(x), **{name: _axes(value) for name, value in options.items()}))
        return computed(x.dtype if is_complex(truth.dtype) else x.real.dtype, truth, 8 + 3 * x.size)

    return reference


def _dot(a: Array, b: Array) -> Expected:
    dtype, (x, y) = _common(a, b)
    return computed(dtype, np.sum(x * y, -1), 3 + x.shape[-1], np.sum(abs(x * y), -1))


def _matmul(a: Array, b: Array, c: Any = 0, alpha: float = 1, beta: float = 1, **options: Any) -> Expected:
    dtype, (x, y, z) = _common(a, b, c)
    x, y = (m.mT if options.get(flag) else m for m, flag in ((x, "transposeA"), (y, "transposeB")))
    scale = abs(alpha) * abs(x) @ abs(y) + abs(beta * z)
    return computed(options.get("outputDtype", dtype), alpha * (x @ y) + beta * z, 8 + 2 * x.shape[-1], scale)


def _complex(real: Array, imag: Array) -> Expected:
    return exactly(from_parts(real, imag, promote(real.dtype, imag.dtype, "complex64")))


OPS: dict[str, Reference] = {
    "complex": _complex,
    "real": lambda x: exactly(x.real.copy()),
    "imag": lambda x: exactly(x.imag.copy()),
    "conj": lambda x: exactly(x.conj() if is_complex(x.dtype) else x),
}

#: The references that take the place of the real ones when an operand is complex.
FOR_COMPLEX: dict[str, Reference] = {
    **{name: _function(name) for name in FUNCTIONS},
    **{name: _exact(getattr(np, name)) for name in (*EXACT_FUNCTIONS, *EXACT_PAIRS, "where")},
    "abs": lambda x: computed(x.real.dtype, abs(widen(x)), 6),
    "multiply": _arithmetic(np.multiply, 3),
    "scale": _arithmetic(np.multiply, 3),
    "square": _arithmetic(np.square, 3),
    "divide": _arithmetic(np.divide, 8),
    "pow": _pow,
    "astype": lambda x, dtype: exactly(x.astype(dtype)),
    "sum": _linear(np.sum),
    "mean": _linear(np.mean),
    "cumsum": _linear(lambda x, axis=-1: np.cumsum(x, axis)),
    "prod": _well_conditioned(np.prod),
    "cumprod": _well_conditioned(lambda x, axis=-1: np.cumprod(x, axis)),
    "var": _well_conditioned(np.var),
    "std": _well_conditioned(np.std),
    "norm": _well_conditioned(np.linalg.vector_norm),
    "any": lambda x, axis=None: exactly(x.any(axis)),
    "all": lambda x, axis=None: exactly(x.all(axis)),
    "dot": _dot,
    "matmul": _matmul,
}


def extend(references: Mapping[str, Reference]) -> dict[str, Reference]:
    """The same references, each of which hands a call with a complex operand to its entry in `FOR_COMPLEX`."""

    def either(real: Reference, for_complex: Reference) -> Reference:
        def reference(*operands: Any, **fields: Any) -> Expected | Outputs:
            has_complex = any(isinstance(it, complex | np.ndarray) and np.iscomplexobj(it) for it in fields.values())
            return (for_complex if has_complex else real)(*operands, **fields)

        return reference

    return {name: either(real, FOR_COMPLEX[name]) if name in FOR_COMPLEX else real for name, real in references.items()}
