"""The shape family."""

import numpy as np
import pytest

from conformance.dtypes import ALL, NUMBERS, SIZES, is_float, sample, special
from conformance.views import views


@pytest.mark.parametrize("dtype", ALL)
def test_moving_elements_keeps_their_bits(job, rng, dtype):
    x = rng.choice(np.concatenate([special(dtype), sample(rng, dtype, 50)]), (6, 35))
    job.check("reshape", x=x, shape=[7, -1, 2])
    job.check("transpose", x=x)
    job.check("slice", x=x, axis=1, start=-2, stop=3, step=-3)
    job.check("take", x=x, indices=[34, 0, -1, 7, 7], axis=1)
    job.check("concat", arrays=[x, x[::-1]], axis=0)
    job.run()


@pytest.mark.parametrize("dtype", ALL)
def test_making_tensors(job, dtype):
    job.check("full", shape=[3, 33], value=special(dtype)[-1].item() if not is_float(dtype) else -0.1, dtype=dtype)
    job.check("eye", n=33, dtype=dtype)
    if dtype in NUMBERS:
        job.check("arange", start=3, stop=120, step=2, dtype=dtype)
    job.run()


def test_arange(job):
    job.check("arange", stop=100_003, dtype="int32")
    job.check("arange", start=5, stop=-6, step=-3, dtype="int64")
    job.check("arange", start=2**62 + 1, stop=2**62 + 4, dtype="int64")
    job.check("arange", start=-1, stop=1.1, step=0.25, dtype="float64")
    job.check("arange", start=5, stop=2, dtype="float32")
    job.run()


def test_slices_are_pythons(job):
    x = np.arange(7, dtype="int32")
    for start in (None, -9, -2, 0, 3, 9):
        for stop in (None, -9, -2, 0, 5, 9):
            for step in (1, 3, -1, -2):
                job.check("slice", x=x, axis=0, start=start, stop=stop, step=step)
    job.run()


@pytest.mark.sanitizer
def test_transposes(job, rng):
    for shape in ((1, 33), (31, 33), (32, 32), (257, 1031)):
        job.check("transpose", x=sample(rng, "float32", *shape))
    job.check("transpose", x=sample(rng, "float32", 3, 33, 65), axes=[0, -1, 1])
    job.check("transpose", x=sample(rng, "float32", 2, 3, 2, 3, 2, 3, 2, 3), axes=[7, 0, 5, 2, 6, 1, 4, 3])
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "int64"])
def test_take(job, rng, dtype):
    x = sample(rng, dtype, 5, 33, 16)
    for axis in (0, 1, -1):
        job.check("take", x=x, indices=rng.integers(-x.shape[axis], x.shape[axis], 37), axis=axis)
    for size in SIZES:
        job.check("take", x=x[0, :, 0], indices=rng.integers(0, 33, size), axis=0)
    job.run()


def test_take_with_indices_of_any_shape_and_integer_type(job, rng):
    x = sample(rng, "float32", 5, 33)
    for indices in (np.array(4), np.uint8([[1, 2], [32, 0]]), np.int16([-33]), np.uint64([3]), np.int64([])):
        job.check("take", x=x, indices=indices, axis=1)
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize(
    "indices", [np.int64([0, 3]), np.int64([-4]), np.int64([2**40]), np.uint64([2**64 - 1])], ids=str
)
def test_take_refuses_an_index_out_of_range(service, indices):
    problem = service.op("take", x=np.float32([1, 2, 3]), indices=indices, axis=0).problem(422, "indices")
    assert f"index {indices[-1]} " in problem["detail"]


@pytest.mark.sanitizer
def test_take_fills_the_places_of_minus_one(job, rng):
    x = sample(rng, "float32", 5, 33, 4)
    for axis in (0, 1, 2):
        job.check("take", x=x, indices=rng.integers(-1, 4, (2, 9)), axis=axis, fill=np.array(np.nan, "float32"))
    job.run()


def test_take_refuses_the_padding_of_a_search(service):
    steps = [
        {"id": "s", "op": "search", "queries": [1, 0], "corpus": "x", "labels": [0, 1, 0], "allow": [1], "k": 3},
        {"id": "rows", "op": "take", "x": "x", "indices": "s.indices", "axis": 0},
    ]
    job = {"inputs": {"x": np.float32([[1, 2], [3, 4], [5, 6]])}, "steps": steps}
    assert "fill" in service.post_json("/v1/jobs", job).problem(422, "indices")["detail"]


@pytest.mark.sanitizer
def test_concat(job, rng):
    job.check("concat", arrays=[sample(rng, "int8", size) for size in (1, 31, 0, 32, 33, 1031)])
    job.check("concat", arrays=[sample(rng, "float32", 3, size, 5) for size in (1, 33, 2)], axis=-2)
    job.check("concat", arrays=[sample(rng, dtype, 3, 5) for dtype in ("int8", "uint8", "bool")], axis=1)
    job.run()


@pytest.mark.sanitizer
def test_views(job, rng):
    operands = views(job, rng, "float32", 34, 36)
    for view in operands:
        job.check("reshape", x=view, shape=[17, 2, 36])
        job.check("reshape", x=view, shape=[-1])
        job.check("slice", x=view, axis=1, start=5, step=3)
        job.check("take", x=view, indices=[33, 2, 2], axis=0)
    job.check("concat", arrays=operands, axis=1)
    job.run()


def test_scalars_and_empty_tensors(job):
    scalar, empty = np.array(2.5, "float32"), np.zeros((0, 3), "float32")
    job.check("reshape", x=scalar, shape=[1, 1])
    job.check("reshape", x=scalar.reshape(1), shape=[])
    job.check("transpose", x=scalar)
    job.check("full", shape=[], value=1, dtype="float32")
    job.check("reshape", x=empty, shape=[3, 0, 5])
    job.check("transpose", x=empty)
    job.check("concat", arrays=[empty, empty], axis=1)
    job.check("take", x=empty, indices=[2, 0], axis=1)
    job.check("full", shape=[2, 0], value=1, dtype="int8")
    job.check("eye", n=0, dtype="float64")
    job.run()
