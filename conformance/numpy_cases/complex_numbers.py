"""Cases with complex operands or results."""

from collections.abc import Iterator

import numpy as np

from conformance.numpy_cases.case import EXACT, FEW_ROUNDINGS, Array, Case, case, refusal
from conformance.reference.complex_numbers import EXACT_FUNCTIONS, EXACT_PAIRS, FUNCTIONS


def _unary(name: str, x: Array, tolerance: int = EXACT) -> Case:
    return case(name, lambda x: getattr(np, name)(x), tolerance, x=x)


def _binary(name: str, a: Array, b: Array | complex, tolerance: int = EXACT) -> Case:
    return case(name, lambda a, b: getattr(np, name)(a, b), tolerance, a=a, b=b)


def cases() -> Iterator[Case]:
    for dtype in ("complex64", "complex128"):
        # The last two lie on either side of the cuts along the negative reals.
        z = np.array([[0.5 + 1j, -2 + 0.25j, 3 - 1.5j], [-0.75 - 0.5j, complex(-4, 0.0), complex(-4, -0.0)]], dtype)
        w = np.array([1 - 2j, 0.5j, 3], dtype)
        yield case("complex", lambda real, imag: real + 1j * imag, real=z.real[0], imag=z.imag[0])
        yield from (_unary(name, z) for name in ("real", "imag", "conj", "sum", "square", "sort", *EXACT_FUNCTIONS))
        yield from (_unary(name, z, FEW_ROUNDINGS) for name in (*FUNCTIONS, "abs", "mean", "prod", "var", "std"))
        yield from (_binary(name, z, w) for name in (*EXACT_PAIRS, "multiply", "matmul"))
        yield from (_binary(name, z, w, 2 * FEW_ROUNDINGS) for name in ("divide", "pow"))
        yield _binary("pow", z, 3)
        yield _binary("multiply", z.real, 2 - 1j)
        yield case("cumprod", lambda x: np.cumprod(x, -1), x=z[:1])
        yield refusal("floor", lambda x: np.floor(x), x=z)
        yield refusal("remainder", lambda a, b: a % b, a=z, b=w)
