"""Complex numbers: reductions, products, indexing and order, and the ops that refuse them."""

import numpy as np
import pytest

from conformance.dtypes import COMPLEX, from_parts, sample
from conformance.expected import exactly, within
from conformance.reference import OPS

each_type = pytest.mark.parametrize("dtype", COMPLEX)


def whole(rng, dtype, *shape):
    """Small whole parts, which are full of ties and add up exactly."""
    return from_parts(*rng.integers(-2, 3, (2, *shape)), dtype)


@each_type
def test_reductions(job, rng, dtype):
    z = sample(rng, dtype, 3, 5, 4)
    for op in ("sum", "mean", "prod", "var", "std", "norm"):
        job.check(op, x=z)
        job.check(op, x=z, axis=1)
        job.check(op, x=z, axis=[2, 0], keepdims=True)
    job.check("var", x=z, axis=0, correction=1)
    for order in (0, 1, 3, np.inf):
        job.check("norm", x=z, axis=1, ord=order)
    for op in ("any", "all"):
        job.check(op, x=whole(rng, dtype, 200, 1), axis=1)
    for op in ("sum", "prod"):
        job.check(op, x=z[:, :0], axis=1)
        job.check(op, x=np.array(z[0, 0, 0]))
    job.check("dot", a=z, b=z[0, 0].copy())
    job.run()


@each_type
def test_running_sums_and_products(job, rng, dtype):
    for length in (0, 1, 2, 33, 1001):
        z = np.exp(1j * rng.standard_normal((length, 3))).astype(dtype)
        for op in ("cumsum", "cumprod"):
            job.check(op, x=z, axis=0)
    job.run()


def test_a_product_overflows_only_where_the_running_product_does(service):
    z = np.array([1e-300j, 1e-5, 1e200, 1e200j, 1e-90])
    within(z.dtype, np.cumprod(z), 1e-15 * abs(np.cumprod(z))).check(service.op("cumprod", x=z).output())
    assert service.op("prod", x=np.array([0] + [2j] * 3000)).output() == 0


@each_type
def test_matrix_products(job, rng, dtype):
    a, b, c = sample(rng, dtype, 2, 5, 33), sample(rng, dtype, 33, 7), sample(rng, dtype, 7)
    job.check("matmul", a=a, b=b)
    job.check("matmul", a=a.real.copy(), b=b)
    job.check("matmul", a=a, b=b.real.astype("float64"))
    job.check("matmul", a=a.real.copy(), b=b.real.copy(), c=c)
    job.check("matmul", a=a, b=b, c=c, alpha=-0.5, beta=3)
    job.check("matmul", a=a, b=a, transposeB=True)
    job.check("matmul", a=c, b=c, outputDtype="complex128")
    job.check("matmul", a=a[..., :0], b=b[:0])
    job.run()


@each_type
def test_ops_that_move_elements(service, rng, dtype):
    z, values = whole(rng, dtype, 4, 6), whole(rng, dtype, 3, 6)
    rows, along = np.array([3, 0, 3]), rng.integers(6, size=(4, 2))
    replaced, added, assigned = z.copy(), z.copy(), z.copy()
    replaced[rows] = values
    np.add.at(added, rows, values)
    assigned[1:4, ::2] = 0.5j
    for op, fields, expected in (
        ("reshape", {"x": z, "shape": [3, -1]}, z.reshape(3, -1)),
        ("transpose", {"x": z}, z.T),
        ("slice", {"x": z, "axis": 1, "step": -2}, z[:, ::-2]),
        ("slice", {"x": z, "start": 1, "stop": 3}, z[1:3]),
        ("concat", {"arrays": [z, z.real.copy()], "axis": 1}, np.concat([z, z.real], 1)),
        ("broadcast_to", {"x": z, "shape": [2, 4, 6]}, np.broadcast_to(z, (2, 4, 6))),
        ("take", {"x": z, "indices": rows, "axis": 0}, z[rows]),
        ("take", {"x": z.real.copy(), "indices": [1, -1], "fill": 2j}, np.array([z[0, 1].real, 2j], dtype)),
        ("take_along_axis", {"x": z, "indices": along}, np.take_along_axis(z, along, -1)),
        ("scatter", {"x": z, "indices": rows, "values": values, "axis": 0}, replaced),
        ("scatter", {"x": z, "indices": rows, "values": values, "axis": 0, "combine": "add"}, added),
        ("slice_update", {"x": z, "values": 0.5j, "start": [1], "step": [1, 2]}, assigned),
        ("full", {"shape": [2], "value": 1 - 2j, "dtype": dtype}, np.full(2, 1 - 2j, dtype)),
        ("eye", {"n": 3, "dtype": dtype}, np.eye(3, dtype=dtype)),
        ("arange", {"stop": 2, "step": 0.5, "dtype": dtype}, np.arange(0, 2, 0.5).astype(dtype)),
    ):
        assert exactly(expected).fault(service.op(op, **fields).output()) is None, op
    reply = service.op("segment_sum", x=values, ids=rows, count=4)
    exactly(added - z).check(reply.output("sums"))
    exactly([1, 0, 0, 2]).check(reply.output("counts"))
    service.op("scatter", x=z, indices=[0], values=1, combine="max").problem(422, "combine")
    service.op("take", x=z, indices=[24]).problem(422, "indices")


@each_type
def test_order_is_by_the_real_part_and_then_the_imaginary(service, rng, dtype):
    z = whole(rng, dtype, 3, 50)
    z[0, :4] = [complex(np.nan, 1), complex(2, np.nan), complex(np.nan, -1), complex(-2, np.nan)]
    for axis in (0, 1):
        exactly(np.sort(z, axis)).check(service.op("sort", x=z, axis=axis).output())
        exactly(np.argsort(z, axis, stable=True)).check(service.op("argsort", x=z, axis=axis).output())
    exactly(np.argsort(-z[1:], stable=True)).check(service.op("argsort", x=z[1:], descending=True).output())


@each_type
def test_unique_and_nonzero(service, rng, dtype):
    z = whole(rng, dtype, 6, 9)
    z[2, 2:4] = complex(1, np.nan)
    for equal_nan in (False, True):
        reply = service.op("unique", x=z, equalNan=equal_nan)
        expected = np.unique(z, True, True, True, equal_nan=equal_nan)
        for name, truth in zip(("values", "indices", "inverse", "counts"), expected, strict=True):
            exactly(truth).check(reply.output(name)[: reply.output("count")])
    assert service.op("unique", x=z[:0]).output("values").dtype == dtype
    exactly(np.argwhere(z)).check(service.op("nonzero", x=z, size=int(np.count_nonzero(z))).output("indices"))


@pytest.mark.parametrize("op", [*OPS, "search", "thread_map"])
def test_a_complex_value_in_any_field_is_served_or_refused_by_name(service, op):
    entry = service.catalogue[op]
    listed = "complex128" in entry["types"]
    for field in entry["operands"] + entry["options"]:
        example = entry["example"].get(field["name"], 1)
        shape = np.shape(example) if isinstance(example, list) and not field.get("list") else ()
        for value in (np.full(shape, 1 + 2j), 1 + 2j, "complex64"):
            reply = service.op(op, **{**entry["example"], field["name"]: value, "dryRun": True})
            assert reply.status < 500, (field["name"], value, reply.body)
            if not listed and field in entry["operands"] and not isinstance(value, str):
                assert "complex" in reply.problem(422, field["name"])["detail"]
