"""The vector family: every op on every type, then the sizes and layouts that choose a kernel's path."""

import numpy as np
import pytest

from conformance.dtypes import ALL, FLOATS, INTEGERS, NUMBERS, SIZES, cast, convertible, is_float, sample, special
from conformance.expected import exactly
from conformance.reference.vector import ARITHMETIC, BINARY, UNARY
from conformance.views import views

ONE_OF_EACH_WIDTH = ("int8", "float16", "float32", "int64")


def hard_values(rng, dtype, count=41):
    return np.concatenate([special(dtype), sample(rng, dtype, count)])


@pytest.mark.parametrize("dtype", ALL)
@pytest.mark.parametrize("ops", [ARITHMETIC, BINARY[len(ARITHMETIC) :]], ids=["arithmetic", "logic"])
def test_binary_ops_on_every_pair_of_hard_values(job, rng, ops, dtype):
    a, b = (grid.ravel() for grid in np.meshgrid(hard_values(rng, dtype), hard_values(rng, dtype)))
    for op in ops:
        if op == "pow" and dtype.startswith("int"):
            job.check(op, a=a[b >= 0], b=b[b >= 0])
        elif op in ("floor_divide", "remainder") and not is_float(dtype):
            job.check(op, a=a[b != 0], b=b[b != 0])
        elif (op, dtype) != ("subtract", "bool"):
            job.check(op, a=a, b=b)
    job.run()


@pytest.mark.parametrize("dtype", ALL)
def test_unary_ops_on_hard_values(job, rng, dtype):
    x = hard_values(rng, dtype, 1000)
    for op in UNARY:
        if (op, dtype) != ("negative", "bool"):
            job.check(op, x=x)
    job.run()


def test_bools_are_not_subtracted_or_negated(service):
    x = np.array([True, False])
    assert service.op("subtract", a=x, b=x).problem(422)["code"] == "invalid_dtype"
    assert service.op("negative", x=x).problem(422)["code"] == "invalid_dtype"


def test_integers_are_not_raised_to_negative_powers(service):
    service.op("pow", a=np.int32([2, 2]), b=np.int32([3, -1])).problem(422, "b")


@pytest.mark.parametrize("source", ALL)
def test_astype_to_every_type(job, rng, source):
    # Just past a tie of a narrower float, where rounding twice goes the wrong way.
    if is_float(source):
        traps = np.array([1 + 2.0**-bits + 2.0**-40 for bits in (8, 11, 24)] + [2.0**31, 2.0**32 + 5, 2.0**63, 1e19])
    else:
        traps = np.array([2**top + 2 ** (top - bits) + 1 for top in (30, 62) for bits in (8, 24)])
    x = np.concatenate([hard_values(rng, source), cast(traps, source), cast(-traps, source)])
    for target in ALL:
        job.check("astype", x=x[convertible(x, target)], dtype=target)
    job.run()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_every_half_widens_and_rounds_back(job, dtype):
    halves = np.arange(2**16, dtype="uint16").view(dtype)
    job.check("astype", x=halves, dtype="float32")
    wide = halves.astype("float32")
    ties = wide[:-1] / 2 + wide[1:] / 2
    near_ties = np.concatenate([ties, np.nextafter(ties, np.float32(0)), np.nextafter(ties, 2 * ties)])
    job.check("astype", x=near_ties[convertible(near_ties, dtype)], dtype=dtype)
    job.run()


@pytest.mark.parametrize("dtype", ALL)
def test_scale_axpy_clip_and_where(job, rng, dtype):
    x = hard_values(rng, dtype)
    y, z = rng.permutation(x), rng.permutation(x)
    alpha = 3 if dtype in INTEGERS else 1.7
    job.check("scale", x=x, alpha=alpha)
    job.check("axpy", x=x, y=y, alpha=alpha)
    job.check("clip", x=x, min=y, max=z)
    job.check("clip", x=x, min=y)
    job.check("clip", x=x, max=z)
    job.check("where", condition=sample(rng, "bool", len(x)), a=x, b=y)
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize("dtype", ONE_OF_EACH_WIDTH)
def test_sizes(job, rng, dtype):
    for size in SIZES:
        a, b = sample(rng, dtype, size), sample(rng, dtype, size)
        job.check("add", a=a, b=b)
        job.check("less", a=a, b=b)
    job.run()


def test_more_elements_than_a_grid_has_threads_at_once(job, rng):
    job.check("add", a=sample(rng, "int8", 8_388_617), b=sample(rng, "int8", 8_388_617))
    job.run()


@pytest.mark.sanitizer
def test_broadcasting(job, rng):
    for left, right in [
        ((), ()),
        ((), (33,)),
        ((37, 64), (64,)),
        ((37, 1), (1, 33)),
        ((5, 1, 7), (3, 1)),
        ((2, 1, 3, 1, 2, 1, 3, 1), (1, 3, 1, 2, 1, 3, 1, 2)),
        ((0,), ()),
        ((3, 0, 2), (1, 2)),
    ]:
        job.check("subtract", a=sample(rng, "float32", *left), b=sample(rng, "float32", *right))
    job.check("where", condition=sample(rng, "bool", 9, 1, 1), a=sample(rng, "int16", 5, 1), b=sample(rng, "int8", 3))
    job.run()


@pytest.mark.sanitizer
@pytest.mark.parametrize("dtype", ONE_OF_EACH_WIDTH)
def test_views(job, rng, dtype):
    dense = sample(rng, dtype, 67, 48)
    for view in views(job, rng, dtype, 67, 48):
        job.check("add", a=view, b=dense)
    job.run()


@pytest.mark.parametrize("dtype", [*FLOATS, "int8", "uint32"])
def test_fusing_changes_no_bit(service, rng, dtype):
    inputs = {"x": hard_values(rng, dtype, 5000), "y": hard_values(rng, dtype, 5000)[::-1]}
    curve = "tanh" if is_float(dtype) else "abs"
    steps = [
        {"id": "product", "op": "multiply", "a": "x", "b": "y"},
        {"id": "total", "op": "add", "a": "product", "b": "x"},  # a fused multiply-add would round once less
        {"id": "curved", "op": curve, "x": "total"},
        {"id": "gap", "op": "subtract", "a": "curved", "b": "x"},
        {"id": "last", "op": "maximum", "a": "gap", "b": "y"},
    ]
    fused = service.post_json("/v1/jobs", {"inputs": inputs, "steps": steps}, encoding="base64")
    assert len(fused.ok().document["kernels"]) == 1
    for step in steps:
        operands = {name: inputs[step[name]] for name in ("a", "b", "x") if name in step}
        inputs[step["id"]] = service.op(step["op"], **operands).output()
    exactly(inputs["last"]).check(fused.output("last"))


def test_a_chain_too_long_for_one_kernel(job, rng):
    value = sample(rng, "int32", 1031)
    for _ in range(60):
        value = job.step("add", a=job.step("multiply", a=value, b=3), b=sample(rng, "int32", 1031))
    job.check("negative", x=value)
    job.run()


def test_a_value_used_twice_at_every_step(job, rng):
    value = sample(rng, "uint64", 33)
    for _ in range(40):
        value = job.step("add", a=value, b=value)
    job.check("negative", x=value)
    job.run()


def test_constants_that_differ_only_in_value(job, rng):
    for dtype in NUMBERS[-3:]:
        x = sample(rng, dtype, 33)
        for alpha in (0.0, -0.0, 2, 0.1):
            job.check("scale", x=x, alpha=alpha)
    job.run()
