"""Reductions whose answer fits its type, though a plain formula would overflow, underflow or cancel on the way."""

import ml_dtypes
import numpy as np
import pytest

from conformance.dtypes import FLOATS, sample
from conformance.expected import exactly

# Along rows and down columns, in one block and split between blocks.
FOLDS = (((3, 777), 1), ((777, 8), 0), ((1, 300_007), 1))


@pytest.mark.parametrize("dtype", FLOATS)
def test_equal_values_have_no_spread(service, dtype):
    for shape, axis in FOLDS:
        x = np.full(shape, 1000.1 if dtype == "float16" else 1000000.1).astype(dtype)
        for op in ("var", "std"):
            exactly(np.zeros(shape[1 - axis], dtype)).check(service.op(op, x=x, axis=axis).output())


@pytest.mark.sanitizer
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_spread_of_the_last_place(service, rng, dtype):
    for shape, axis in FOLDS:
        steps = rng.integers(0, 4, shape)
        last_place = np.spacing(np.array(1000000.1, dtype))
        x = (np.array(1000000.1, dtype) + steps * last_place).astype(dtype)
        got = service.op("std", x=x, axis=axis).output()
        np.testing.assert_allclose(got, steps.std(axis) * last_place, rtol=80 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", ["mean", "std", "norm", "normalize"])
def test_the_ends_of_the_range(job, rng, op, dtype):
    info = ml_dtypes.finfo(dtype)
    scales = np.array([float(info.max) / 8, float(info.max) ** 0.6, 1, float(info.tiny) ** 0.6, float(info.tiny)])
    x = (abs(sample(rng, "float64", 5, 40)) * scales[:, None]).astype(dtype)
    x[2, 17] = info.max / 2
    job.check(op, x=x, axis=1)
    job.check(op, x=np.ascontiguousarray(x.T), axis=0)
    job.run()


@pytest.mark.parametrize("order", [1, 2, 3, 40, 0.5, -2, np.inf])
def test_norms_of_any_order(service, order):
    plain = np.array([3.0, 4.0])
    length = np.linalg.norm(plain, order)
    for dtype, scale in (("float64", 2.0**600), ("float64", 2.0**-1000), ("float32", 2.0**120), ("float32", 2.0**-120)):
        x, rtol = (plain * scale).astype(dtype), 16 * np.finfo(dtype).eps
        np.testing.assert_allclose(service.op("norm", x=x, ord=order).output(), length * scale, rtol=rtol)
        np.testing.assert_allclose(service.op("normalize", x=x, ord=order).output(), plain / length, rtol=rtol)


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "float64"])
def test_a_sum_that_passes_the_range_and_comes_back(service, dtype):
    large = 2.0 ** (ml_dtypes.finfo(dtype).maxexp - 1)
    x = np.array([large] * 9 + [-large] * 8).astype(dtype)
    exactly(large, dtype).check(service.op("sum", x=x).output())
