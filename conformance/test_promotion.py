"""What type a result has: the table for typed operands, and the rules for bare numbers."""

import numpy as np
import pytest

from conformance.dtypes import ALL, FLOATS, INTEGERS, cast, promote, special
from conformance.expected import exactly
from conformance.reference.vector import BINARY, COMPARISONS, result_type


@pytest.mark.parametrize("left", ALL)
def test_the_result_type_of_every_op_and_pair(service, left):
    """A dry run, since a GPU would compile a kernel for each of the thousands of cells."""
    inputs = {dtype: np.ones(2, dtype) for dtype in ALL}
    steps, expected = [], {}
    for right in ALL:
        for op in BINARY:
            if (op, left, right) != ("subtract", "bool", "bool"):
                steps.append({"id": f"{op}-{right}", "op": op, "a": left, "b": right})
                expected[f"{op}-{right}"] = result_type(op, promote(left, right)).name
    reply = service.post_json("/v1/jobs", {"inputs": inputs, "steps": steps, "outputs": list(expected), "dryRun": True})
    assert {name: output["dtype"] for name, output in reply.ok().document["outputs"].items()} == expected


def every_pair(left, right):
    a, b = special(left), special(right)
    return {"a": np.repeat(a, len(b)), "b": np.tile(b, len(a))}


@pytest.mark.parametrize("left", ALL[:-1])
def test_values_survive_promotion(job, left):
    for right in ALL[ALL.index(left) + 1 :]:
        job.check("add", **every_pair(left, right))
    job.run()


def test_signed_and_unsigned_compare_exactly(job):
    for op in COMPARISONS:
        job.check(op, **every_pair("int64", "uint64"))
    job.check("less", **every_pair("uint64", "int8"))
    job.run()


@pytest.mark.parametrize("dtype", FLOATS)
def test_bare_numbers_are_rounded_to_a_typed_float(service, dtype):
    bare = [0.1, 3, 6.022e4, 1 + 2.0**-11 + 2.0**-40, 1 + 2.0**-8 + 2.0**-40]
    exactly(cast(np.array(bare), dtype)).check(service.op("add", a=np.zeros(5, dtype), b=bare).output())


@pytest.mark.parametrize("dtype", INTEGERS)
def test_bare_integers_take_a_typed_integer_or_are_refused(service, dtype):
    zeros, info = np.zeros(3, dtype), np.iinfo(dtype)
    exactly([info.min, info.max, 2], dtype).check(service.op("add", a=zeros, b=[info.min, info.max, 2]).output())
    service.op("add", a=zeros, b=info.max + 1).problem(422, "b")
    service.op("add", a=info.min - 1, b=zeros).problem(422, "a")


@pytest.mark.parametrize(
    ("op", "fields", "expected"),
    [
        ("multiply", {"a": np.int32([2, 3]), "b": 2.5}, np.float64([5, 7.5])),
        ("multiply", {"a": np.int32([2, 3]), "b": [2, 0.5]}, np.float64([4, 1.5])),
        ("multiply", {"a": np.uint8([200]), "b": 2.0}, np.float64([400])),
        ("multiply", {"a": np.uint8([200, 200]), "b": [2, 1.0]}, np.float64([400, 200])),
        ("equal", {"a": np.uint8([2, 4]), "b": 2.0}, np.array([True, False])),
        ("less", {"a": np.float16([65504, np.inf]), "b": 70000}, np.array([True, False])),
        ("clip", {"x": np.uint8([5, 130, 250]), "min": -20, "max": 200}, np.uint8([5, 130, 200])),
        ("minimum", {"a": np.int8([5, 100]), "b": [1000, 7]}, np.int8([5, 7])),
        ("divide", {"a": np.uint8([128]), "b": 256}, np.float64([0.5])),
        ("add", {"a": np.float32([1]), "b": 6.022e23}, np.float32([6.022e23])),
        ("less", {"a": np.uint8([0, 255]), "b": 256}, np.array([True, True])),
        ("greater", {"a": np.uint8([0, 255]), "b": -1}, np.array([True, True])),
        ("equal", {"a": np.int64([2**63 - 1]), "b": 2**63}, np.array([False])),
        ("less", {"a": np.uint64([2**64 - 1]), "b": 2**64}, np.array([True])),
        ("equal", {"a": np.int64([2**53, 2**53 + 1]), "b": 2**53 + 1}, np.array([False, True])),
        ("add", {"a": [1, 2], "b": 1}, np.float64([2, 3])),
        ("add", {"a": np.array([True, False]), "b": 1}, np.float64([2, 1])),
        ("add", {"a": [1, 2], "b": 1, "defaultDtype": "int32"}, np.int32([2, 3])),
        ("add", {"a": [0.1], "b": [0], "defaultDtype": "float32"}, np.float32([0.1])),
        ("add", {"a": [2**53 + 1], "b": 1, "defaultDtype": "int64"}, np.int64([2**53 + 2])),
        ("add", {"a": [2**53 + 2, 1e19], "b": 0}, np.float64([2**53 + 2, 1e19])),
        ("logical_not", {"x": [True, False]}, np.array([False, True])),
        ("where", {"condition": [True, False], "a": np.int8([1, 2]), "b": 5}, np.int8([1, 5])),
        ("clip", {"x": np.int16([-5, 0, 5]), "min": -1, "max": 2}, np.int16([-1, 0, 2])),
        ("take", {"x": np.float32([5, 6, 7]), "indices": [2.0, 0], "axis": 0}, np.float32([7, 5])),
        ("matmul", {"a": np.int32([[1, 2]]), "b": [[3], [4]]}, np.int32([[11]])),
        ("concat", {"arrays": [np.uint8([1]), [2, 3]]}, np.uint8([1, 2, 3])),
        ("add", {"a": np.float32([1]), "b": np.array(1.0)}, np.float64([2])),
    ],
)
def test_bare_numbers(service, op, fields, expected):
    exactly(expected).check(service.op(op, **fields).output())


def test_digits_that_the_default_type_would_round_are_refused_with_the_remedy(service):
    assert "int64" in service.op("add", a=[2**53 + 1], b=0).problem(422, "a")["detail"]
