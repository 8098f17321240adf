"""The math library's functions, the parts of floats, the bits of integers, and products."""

import numpy as np
import pytest

from conformance.dtypes import ALL, FLOATS, INTEGERS, sample, small, special
from conformance.expected import computed, exactly
from conformance.reference.functions import BITWISE, EXACT, LIBRARY, OF_TWO_FLOATS

# Integers only pass through a cast to reach these functions, so one of each width of float will do.
TO_FLOATS = (*FLOATS, "bool", "int16", "uint64")


def hard_values(rng, dtype, count):
    x = np.concatenate([special(dtype), sample(rng, dtype, count)])
    if dtype not in FLOATS:
        return x
    scaled = rng.standard_normal(count) * 10 ** rng.uniform(-12, 3, count)
    return np.concatenate([x, scaled.astype(dtype)])


def every_pair(a, b):
    return {"a": np.repeat(a, len(b)), "b": np.tile(b, len(a))}


@pytest.mark.parametrize("dtype", TO_FLOATS)
def test_library_functions(job, rng, dtype):
    x = hard_values(rng, dtype, 500)
    for op in (*LIBRARY, "frexp"):
        job.check(op, x=x)
    job.run()


@pytest.mark.parametrize("dtype", ALL)
def test_exact_functions(job, rng, dtype):
    x = hard_values(rng, dtype, 100)
    for op in EXACT:
        if dtype != "bool" or op not in ("positive", "sign"):
            job.check(op, x=x)
    job.run()


@pytest.mark.parametrize("dtype", TO_FLOATS)
def test_functions_of_two_floats(job, rng, dtype):
    x = hard_values(rng, dtype, 20)
    pairs = every_pair(x, x)
    for op in (*OF_TWO_FLOATS, "logical_xor"):
        job.check(op, **pairs)
    job.run()


def test_each_operand_becomes_a_float_by_itself(job):
    job.check("hypot", a=np.int8([3, -5]), b=np.uint8([4, 12]))
    job.run()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_the_neighbours_of_every_half(job, dtype):
    halves = np.arange(2**16, dtype="uint16").view(dtype)
    job.check("nextafter", a=halves, b=np.array([[np.inf], [-np.inf], [0]], dtype))
    job.run()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_powers_of_two_have_whole_logarithms(service, dtype):
    info = np.finfo(dtype)
    exponents = np.arange(info.minexp - info.nmant, info.maxexp)
    exactly(exponents, dtype).check(service.op("log2", x=np.ldexp(np.ones((), dtype), exponents)).output())


@pytest.mark.parametrize("dtype", FLOATS)
def test_ldexp_rounds_once(job, rng, dtype):
    exponents = np.array([0, 1, 14, 24, 25, 127, 134, 149, 150, 257, 1023, 1074, 1075, 2098, 2**31, 2**62])
    job.check("ldexp", **every_pair(hard_values(rng, dtype, 20), np.concatenate([exponents, -exponents])))
    job.run()


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_bitwise_ops_with_shifts_past_the_width(job, rng, dtype):
    x = hard_values(rng, dtype, 20)
    pairs = every_pair(x, np.concatenate([x, np.arange(67).astype(dtype)]))
    for op in BITWISE:
        job.check(op, **pairs)
    job.check("bitwise_invert", x=x)
    job.run()


def test_bare_integers_have_bits(service):
    exactly(np.int64([4, 1])).check(service.op("bitwise_and", a=[6, 3], b=5).output())
    exactly(np.uint8([128])).check(service.op("bitwise_left_shift", a=1, b=np.uint8([7])).output())
    exactly(np.int64([-6])).check(service.op("bitwise_invert", x=[5]).output())


@pytest.mark.parametrize(
    ("op", "fields", "at_fault"),
    [
        ("bitwise_or", {"a": np.float32([1]), "b": 1}, "a"),
        ("bitwise_or", {"a": np.int32([1]), "b": 0.5}, "b"),
        ("bitwise_xor", {"a": np.int8([1]), "b": np.uint64([1])}, "b"),
        ("bitwise_invert", {"x": np.float64([1])}, "x"),
        ("ldexp", {"a": [1.5], "b": np.float32([1])}, "b"),
        ("sign", {"x": np.array([True])}, "x"),
    ],
)
def test_types_with_no_answer_are_refused(service, op, fields, at_fault):
    assert service.op(op, **fields).problem(422, at_fault)["code"] == "invalid_dtype"


@pytest.mark.parametrize("dtype", ALL)
def test_products(job, rng, dtype):
    x = sample(rng, dtype, 37, 9)
    job.check("prod", x=x, axis=1)
    job.check("prod", x=x[:0], axis=0, keepdims=True)
    job.check("prod", x=np.stack(list(every_pair(special(dtype), special(dtype)).values()), 1), axis=1)
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize("dtype", ["int64", "float32"])
def test_products_along_rows_down_columns_and_split(job, rng, dtype):
    for shape in ((67, 33), (3, 100_003), (100_003, 3)):
        x = 2 * small(rng, dtype, *shape) + 1 if dtype == "int64" else np.exp(sample(rng, dtype, *shape) / 100)
        for axis in (0, 1, None):
            job.check("prod", x=x, axis=axis)
    job.run()


def test_a_product_leaves_the_range_only_at_its_end(service):
    factors = np.tile([2.0**1000, 2.0**-1000], 50_000)
    for x in (factors, np.sort(factors)):
        computed("float64", np.array(1.0), 0).check(service.op("prod", x=x).output())
    exactly(np.inf).check(service.op("prod", x=factors[::2]).output())
    exactly(0.0).check(service.op("prod", x=factors[1::2]).output())


def test_a_product_that_is_fused_along_rows(job, rng):
    x = 2 * small(rng, "int64", 67, 1031) + 1
    job.check("subtract", a=job.step("prod", x=x, axis=1, keepdims=True), b=x)
    job.run()
