"""The random ops, as docs/reference/numerics.md defines them, on a 32-bit Philox, since NumPy's is 64-bit."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from conformance.dtypes import Array, cast, working
from conformance.expected import Expected, computed, exactly

WORD = 2**32 - 1


def philox(counter: Sequence[Array], key: Sequence[int]) -> Sequence[Array]:
    """Philox4x32-10, with each word in a uint64."""
    (c0, c1, c2, c3), (k0, k1) = counter, key
    for _ in range(10):
        first, second = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (second >> 32) ^ c1 ^ k0, second & WORD, (first >> 32) ^ c3 ^ k1, first & WORD
        k0, k1 = (k0 + 0x9E3779B9) & WORD, (k1 + 0xBB67AE85) & WORD
    return c0, c1, c2, c3


def _bits(shape: Sequence[int], seed: int, stream: int) -> tuple[Array, Array]:
    counter = np.arange(math.prod(shape), dtype="uint64") + (stream << 56)
    words = philox((counter & WORD, counter >> 32, 0 * counter, 0 * counter), (seed & WORD, seed >> 32))
    return (words[0] | words[1] << 32).reshape(shape), (words[2] | words[3] << 32).reshape(shape)


def _integers(shape: Sequence[int], seed: int, high: int, low: int = 0, dtype: str = "int64") -> Expected:
    first, second = (half.ravel().tolist() for half in _bits(shape, seed, 0))
    values = [low + ((a << 64 | b) * (high - low) >> 128) for a, b in zip(first, second, strict=True)]
    return exactly(np.array(values, dtype).reshape(shape))


def _uniform(shape: Sequence[int], seed: int, dtype: str = "float64", low: float = 0, high: float = 1) -> Expected:
    work = working(dtype)
    digits = np.finfo(work).nmant + 1
    fraction = (_bits(shape, seed, 1)[0] >> (64 - digits)).astype(work) * 2.0**-digits
    least, bound = cast(np.float64([low, high]), dtype)
    values = fraction * work.type(float(bound) - float(least)) + work.type(least)
    return exactly(np.minimum(np.asarray(values).astype(dtype), np.nextafter(bound, least)))


def _normal(shape: Sequence[int], seed: int, dtype: str = "float64") -> Expected:
    work = working(dtype)
    first, second = _bits(shape, seed, 2)
    radius = np.sqrt(-2 * np.log(((first.astype(work) + 1) * 2.0**-64).astype(np.longdouble)))
    angle = second.view("int64").astype(work) * (np.pi * 2.0**-63)
    return computed(dtype, radius * np.cos(angle.astype(np.longdouble)), 10)  # three functions, each to 2 ulps


OPS: dict[str, Callable[..., Expected]] = {
    "random_uniform": _uniform,
    "random_normal": _normal,
    "random_integers": _integers,
}
