"""sort, argsort, topk and quantile."""

import numpy as np
import pytest

from conformance.dtypes import ALL, sample, small, special
from conformance.expected import exactly
from conformance.job import Job
from conformance.views import views

# Around a warp and around each size of tile; many rows to a block; and rows that are shared between blocks.
MATRICES = ((1, 1), (2053, 2), (301, 7), (67, 33), (5, 2048), (3, 2049), (2, 4096), (3, 4097), (2, 100_003))


def awkward(rng, dtype, *shape):
    """Values of the whole range, with ties, both zeros, infinities and NaN of either sign among them."""
    ends = special(dtype)
    return np.where(
        rng.random(shape) < 0.3,
        rng.choice(ends if dtype == "bool" else np.concatenate([ends, -ends]), shape),
        sample(rng, dtype, *shape),
    )


@pytest.mark.parametrize("dtype", ALL)
def test_every_type(job, rng, dtype):
    for length in (333, 5003):
        x = awkward(rng, dtype, 2, length)
        job.check("argsort", x=x)
        job.check("topk", x=x, k=length)
        job.check("topk", x=x, k=200, largest=False)
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_short_rows_and_long_ones(job, rng, dtype):
    for shape in MATRICES:
        x = awkward(rng, dtype, *shape)
        job.check("sort", x=x)
        job.check("argsort", x=x, descending=True)
        job.check("topk", x=x, k=min(10, shape[1]))
    job.run()


@pytest.mark.parametrize("dtype", [pytest.param("float32", marks=pytest.mark.sanitizer), "uint8", "float16", "float64"])
def test_rows_that_fill_a_tile_or_just_pass_it(job, rng, dtype):
    for length in (513, 4096, 4097, 8192, 8193, 49_152):
        job.check("argsort", x=awkward(rng, dtype, 3, length))
    job.run()


def test_each_kernel_serves_any_row_that_it_takes(job, rng, sort_kernel):
    for shape in ((1, 1), (67, 33), (3, 1000), (2, 4096)):
        job.check("topk", x=awkward(rng, "float32", *shape), k=min(shape[1], 1000), kernel=sort_kernel)
    job.run()


@pytest.mark.gpu
@pytest.mark.parametrize("kernel", ["bitonic", "threshold"])
def test_a_kernel_refuses_what_does_not_fit_its_tile(service, kernel):
    service.op("sort", x=np.zeros(4097, "float32"), kernel=kernel).assert_kernel_refused()


def test_every_axis_and_view(job, rng):
    x = small(rng, "float32", 5, 3, 7)
    for axis in range(-3, 3):
        job.check("sort", x=x, axis=axis, descending=True)
        job.check("argsort", x=x, axis=axis)
        job.check("topk", x=x, axis=axis, k=2)
        job.check("quantile", x=x, axis=axis, q=[0.1, 0.5], keepdims=axis < 0)
    for view in views(job, rng, "float32", 33, 31):
        job.check("sort", x=view)
    job.run()


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_ties_go_to_the_lower_index(service, k):
    exactly([1, 2, 4, 0][:k]).check(service.op("topk", x=[4, 9, 9, 1, 9, 4], k=k).output("indices"))


@pytest.mark.parametrize("k", [512, 513, 1024, 1025, 2049, 10_000])
def test_any_k(service, rng, k):
    x = rng.permutation(10_000).astype("float32")
    reply = service.op("topk", x=x, k=k)
    exactly(np.arange(9999, 9999 - k, -1), "float32").check(reply.output("values"))
    exactly(np.argsort(-x)[:k]).check(reply.output("indices"))


@pytest.mark.sanitizer
def test_rows_that_are_sorted_or_all_equal(job):
    rising = np.arange(70_001, dtype="float32")
    x = np.stack([rising, -rising, 0 * rising, rising // 5000])
    job.check("argsort", x=x)
    for k in (1, 700):
        job.check("topk", x=x, k=k)
    job.run()


def test_a_row_of_millions(service, rng):
    """The radix sort has more tiles than run at once, and topk takes three rounds."""
    x = rng.integers(-(2**15), 2**15, 7_000_003, "int16")
    steps = [
        {"id": "order", "op": "argsort", "x": "x"},
        {"id": "some", "op": "slice", "x": "order", "step": 101},
        {"id": "least", "op": "topk", "x": "x", "k": 200, "largest": False},
    ]
    reply = service.post_parts("/v1/jobs", job={"steps": steps, "outputs": ["some", "least.indices"]}, x=x)
    order = np.argsort(x, stable=True)
    exactly(order[::101]).check(reply.output("some"))
    exactly(order[:200]).check(reply.output("least.indices"))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "bfloat16", "float32", "float64"])
def test_quantiles(job, rng, dtype):
    for shape in ((1,), (3, 2), (3, 333)):
        x = sample(rng, dtype, *shape)
        job.check("quantile", x=x, q=0.99)
        job.check("quantile", x=x, q=[0, 0.25, 0.5, 1])
    job.run()


def test_quantiles_of_values_that_are_not_finite(service):
    x = np.float64([[1, np.nan, 3], [1, 2, np.inf], [-np.inf, -np.inf, 0], [-1.5e308, 1.5e308, 1.5e308]])
    expected = [[np.nan, 1.5, -np.inf, 0], [np.nan, 2, -np.inf, 1.5e308], [np.nan, np.inf, -np.inf, 1.5e308]]
    exactly(expected).check(service.op("quantile", x=x, q=[0.25, 0.5, 0.75]).output())


def test_quantiles_from_the_query(service):
    exactly([2.0, 4.0]).check(service.post_json("/v1/ops/quantile", {"x": [5, 4, 3, 2, 1]}, q="0.25,0.75").output())


def test_empty_tensors(service):
    job = Job(service)
    for shape in ((0, 3), (3, 0)):
        job.check("sort", x=np.zeros(shape))
        job.check("argsort", x=np.zeros(shape), axis=0)
        job.check("topk", x=np.zeros(shape), k=0)
    job.run()
    assert service.op("quantile", x=np.zeros((0, 3)), q=[0.5]).output().shape == (1, 0)


@pytest.mark.parametrize(
    ("op", "fields", "field"),
    [
        ("topk", {"x": [1, 2], "k": 3}, "k"),
        ("topk", {"x": [1, 2], "k": -1}, "k"),
        ("sort", {"x": [1, 2], "axis": 1}, "axis"),
        ("sort", {"x": 1}, "axis"),
        ("quantile", {"x": [1, 2], "q": [0.5, 95]}, "q"),
        ("quantile", {"x": [1, 2], "q": "NaN"}, "q"),
        ("quantile", {"x": [], "q": 0.5}, "x"),
    ],
)
def test_refusals(service, op, fields, field):
    service.op(op, **fields).problem(422, field)
