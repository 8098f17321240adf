"""Reductions, softmax and normalize."""

from itertools import combinations

import numpy as np
import pytest

from conformance.dtypes import ALL, FLOATS, INTEGERS, SIZES, sample, small, special
from conformance.expected import computed, exactly
from conformance.reference.reduction import REDUCTIONS
from conformance.views import views

# Short and long rows; narrow and wide columns; and so few outputs that one fold must be split between blocks.
MATRICES = ((1031, 3), (67, 33), (37, 1024), (3, 100_003), (100_003, 3), (2053, 132), (5, 4100))
# One op for each kind of accumulator, and for each width of element.
FOLDS = (("sum", "float32"), ("sum", "int8"), ("max", "float16"), ("argmin", "float64"))


def axis_sets(rank):
    return [axes for count in range(1, rank + 1) for axes in combinations(range(rank), count)]


@pytest.mark.parametrize("dtype", ALL)
def test_every_reduction(job, rng, dtype):
    x = sample(rng, dtype, 7, 333)
    x[0], x[1, 100] = 0, 0
    for op in REDUCTIONS:
        job.check(op, x=x, axis=1)
    job.check("dot", a=x, b=sample(rng, dtype, 7, 333))
    job.run()


@pytest.mark.parametrize("dtype", ALL)
def test_softmax_and_normalize(job, rng, dtype):
    x = sample(rng, dtype, 7, 333) if dtype in FLOATS else small(rng, dtype, 7, 333)
    job.check("softmax", x=x)
    job.check("normalize", x=x)
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize(("op", "dtype"), FOLDS)
def test_rows_columns_and_split_folds(job, rng, op, dtype):
    for shape in MATRICES:
        x = sample(rng, dtype, *shape)
        for axis in (0, 1):
            job.check(op, x=x, axis=axis)
    for size in SIZES:
        job.check(op, x=sample(rng, dtype, size))
    job.run()


@pytest.mark.parametrize("dtype", ["uint8", "int32", "uint64", "bfloat16", "float32"])
def test_ties_go_to_the_lower_index(job, rng, dtype):
    job.check("argmax", x=np.array([4, 9, 9, 1, 9, 4]).astype(dtype))
    for shape in MATRICES:
        x = small(rng, dtype, *shape)
        for axis in (0, 1, None):
            job.check("argmax", x=x, axis=axis)
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize("shape", [(5, 33, 4, 31), (2, 1, 3, 2053)], ids=str)
def test_every_set_of_axes(job, rng, shape):
    x = sample(rng, "int32", *shape)
    for axes in axis_sets(len(shape)):
        job.check("sum", x=x, axis=axes, keepdims=len(axes) == 2)
    job.run()


def test_every_set_of_axes_of_rank_8(job, rng):
    x = sample(rng, "int32", 2, 3, 2, 2, 3, 2, 2, 3)
    for axes in axis_sets(8):
        job.check("sum", x=x, axis=axes)
    job.run()


@pytest.mark.parametrize("op", REDUCTIONS)
def test_axis_and_keepdims(job, rng, op):
    x = sample(rng, "float32", 5, 33, 7)
    job.check(op, x=x)
    job.check(op, x=x, keepdims=True)
    job.check(op, x=x, axis=-2, keepdims=True)
    if not op.startswith("arg"):
        job.check(op, x=x, axis=(2, 0))
    job.check(op, x=sample(rng, "float32"))
    job.run()


def test_correction_and_ord(job, rng):
    x = sample(rng, "float32", 7, 333)
    x[:, 5] = 0
    for op in ("var", "std"):
        job.check(op, x=x, axis=1, correction=1)
    for order in (0, 1, 2, 3, np.inf, -np.inf):
        job.check("norm", x=x, axis=1, ord=order)
    job.run()


@pytest.mark.parametrize(
    ("op", "dtype"), [pytest.param(*FOLDS[0], marks=pytest.mark.sanitizer), *FOLDS[1:], ("softmax", "float32")]
)
def test_views(job, rng, op, dtype):
    for view in views(job, rng, dtype, 67, 260):
        for axis in (0, 1) if op == "softmax" else (0, 1, None):
            job.check(op, x=view, axis=axis)
    job.run()


def test_dot_broadcasts_and_promotes(job, rng):
    for size in SIZES:
        job.check("dot", a=sample(rng, "float32", size), b=sample(rng, "float32", size))
    job.check("dot", a=sample(rng, "float32", 5, 1, 33), b=sample(rng, "float32", 7, 33))
    job.check("dot", a=sample(rng, "int8", 5, 33), b=sample(rng, "float32", 33))
    job.run()


def test_a_chain_fused_into_a_fold(job, rng):
    x, y = sample(rng, "int8", 67, 260), sample(rng, "int8", 260)
    for axis in (0, 1):
        job.check("sum", x=job.step("abs", x=job.step("multiply", a=x, b=y)), axis=axis)
    job.run()


@pytest.mark.parametrize("dtype", FLOATS)
def test_nan_and_infinities(job, rng, dtype):
    x = sample(rng, dtype, 7, 333)
    x[0, [40, 300]] = np.nan
    x[1, [7, 332]] = np.inf, np.nan
    x[2, [33, 34]] = np.inf
    x[3, [0, 200]] = -np.inf, np.inf
    x[4] = -np.inf
    x[5, 17] = -np.inf
    for op in (*REDUCTIONS, "softmax"):
        job.check(op, x=x, axis=1)
    zeros = np.array([[-0.0, 0.0], [0.0, -0.0]]).astype(dtype)
    for op in ("argmin", "argmax", "any"):
        job.check(op, x=zeros, axis=1)
    job.run()


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_extremes(job, dtype):
    x = np.repeat(special(dtype), 333).reshape(-1, 333)
    for op in ("sum", "min", "max", "argmin", "argmax"):
        job.check(op, x=x, axis=1)
    job.run()


def test_empty_folds(service, job):
    empty = np.zeros((0, 7), "float32")
    for op in ("sum", "any", "all", "norm"):
        job.check(op, x=empty, axis=0)
    for op in ("sum", "max", "argmax", "mean", "var", "softmax", "normalize"):
        job.check(op, x=empty, axis=1)
    job.run()
    exactly(np.full(7, np.nan, "float32")).check(service.op("mean", x=empty, axis=0).output())
    for op in ("min", "max", "argmin", "argmax"):
        service.op(op, x=empty, axis=0).problem(422)


def test_a_float32_sum_does_not_stall(service):
    ones = np.ones((2**24 + 1000, 2), "float32")
    raw = {"Content-Type": "application/octet-stream", "Warpline-Dtype": "float32", "Warpline-Shape": f"{len(ones)},2"}
    exactly([16778216] * 2, "float32").check(service.post("/v1/ops/sum", ones.tobytes(), raw, axis=0).output())


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_halves_accumulate_in_a_wider_type(job, dtype):
    job.check("sum", x=np.ones((1, 60_000), dtype), axis=1)
    large = np.full((1, 333), 1000, dtype)
    for op in ("mean", "norm", "normalize"):
        job.check(op, x=large, axis=1)
    job.run()


def test_variance_does_not_cancel_far_from_the_origin(service, rng):
    x = (1000 + rng.standard_normal((1, 4099))).astype("float32")
    # The mean of the squares less the square of the mean would be off by 0.06.
    computed("float32", x.astype("float64").var(1), 1).check(service.op("var", x=x, axis=1).output())


def test_softmax_of_large_values_and_normalize_of_a_zero_vector(job):
    job.check("softmax", x=np.float32([[1e4, 1e4 + 1, -1e4], [-3e38, -3e38, -3e38]]))
    job.check("normalize", x=np.float32([[0, 0], [3, 4]]))
    job.run()


def test_a_sum_repeats_bit_for_bit(service, rng):
    x = sample(rng, "float32", 1_000_003)
    assert len({service.op("sum", x=x).output().tobytes() for _ in range(3)}) == 1
