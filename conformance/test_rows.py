"""Chains of elementwise steps and reductions along rows, which a device runs as one kernel."""

import numpy as np
import pytest

from conformance.dtypes import FLOATS, sample, small, special, unit, widen
from conformance.expected import exactly, within
from conformance.views import views

# Rows for one thread, part of a warp, a warp and a block, with whole packs and without.
SHORT = ((1031, 2), (67, 33), (67, 261), (37, 768), (5, 4100))
# Rows for a cluster, and too long for one.
LONG = ((3, 40_000), (2, 50_257), (2, 262_144), (2, 262_148))
ROW_KERNELS = {"fused_rows", "tiled_rows"}


def run(service, steps, outputs=("y",), **inputs):
    document = {"inputs": inputs, "steps": [{"id": id, **step} for id, step in steps.items()], "outputs": outputs}
    return service.post_json("/v1/jobs", document, encoding="base64")


def along(op, x):
    return {"op": op, "x": x, "axis": -1, "keepdims": True}


def binary(op, a, b):
    return {"op": op, "a": a, "b": b}


def assert_one_kernel(reply):
    names = [kernel["name"] for kernel in reply.ok().document["kernels"]]
    assert len(names) == 1, names
    assert names[0] in ROW_KERNELS


LAYER_NORM = {
    "mean": along("mean", "x"),
    "var": along("var", "x"),
    "centred": binary("subtract", "x", "mean"),
    "padded": binary("add", "var", 2**-10),
    "std": {"op": "sqrt", "x": "padded"},
    "unit": binary("divide", "centred", "std"),
    "scaled": binary("multiply", "unit", "gain"),
    "y": binary("add", "scaled", "bias"),
}


@pytest.mark.parametrize("dtype", [pytest.param("float32", marks=pytest.mark.sanitizer), "float16", "float64"])
@pytest.mark.parametrize("shapes", [SHORT, LONG], ids=["short", "long"])
def test_softmax_of_rows_of_any_length(job, rng, shapes, dtype):
    for shape in shapes:
        job.check("softmax", x=sample(rng, dtype, *shape))
    job.run()


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", ["softmax", "normalize"])
def test_an_op_along_rows_is_one_kernel(job, rng, op, dtype):
    job.check(op, x=sample(rng, dtype, 3, 50, 1000))
    assert_one_kernel(job.run())


@pytest.mark.parametrize(
    ("dtype", "length"),
    [
        *((dtype, 768) for dtype in FLOATS),
        pytest.param("float32", 4099, marks=pytest.mark.sanitizer),
        pytest.param("float64", 12_000, marks=pytest.mark.sanitizer),
    ],
)
def test_a_layer_norm_is_one_kernel(service, rng, dtype, length):
    x, gain, bias = sample(rng, dtype, 3, 7, length), sample(rng, dtype, length), sample(rng, dtype, length)
    reply = run(service, LAYER_NORM, x=x, gain=gain, bias=bias)
    assert_one_kernel(reply)
    wide = widen(x)
    scaled = (wide - wide.mean(-1, keepdims=True)) / np.sqrt(wide.var(-1, keepdims=True) + 2**-10) * widen(gain)
    # Each of the eight steps rounds once.
    bound = 8 * unit(dtype) * (abs(scaled) + abs(widen(gain)) + abs(widen(bias)))
    within(dtype, scaled + widen(bias), bound).check(reply.output("y"))


@pytest.mark.sanitizer
def test_an_rms_norm_keeps_the_values_that_others_read(service, rng):
    x, residual, gain = (small(rng, "float32", *shape) for shape in ((300, 512), (300, 512), (512,)))
    steps = {
        "h": binary("add", "x", "residual"),
        "squares": binary("multiply", "h", "h"),
        "power": along("mean", "squares"),
        "rms": {"op": "sqrt", "x": "power"},
        "unit": binary("divide", "h", "rms"),
        "factor": binary("add", "gain", 1),
        "y": binary("multiply", "unit", "factor"),
    }
    reply = run(service, steps, ("y", "h", "power"), x=x, residual=residual, gain=gain)
    assert reply.kernel_names("h") == reply.kernel_names("y") <= ROW_KERNELS
    # The sums are exact, so every step rounds as NumPy's does.
    h = x + residual
    power = (h * h).mean(-1, keepdims=True)
    exactly(h).check(reply.output("h"))
    exactly(power).check(reply.output("power"))
    exactly(h / np.sqrt(power) * (gain + 1)).check(reply.output("y"))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_halves_divide_as_they_do_in_a_step_of_their_own(service, rng, dtype):
    every_value = np.arange(2**16, dtype="uint16").view(dtype)
    x = np.tile(every_value.reshape(32, -1), (20, 1))
    by = np.concatenate([special(dtype), rng.choice(every_value, len(x))])[: len(x), None]
    reply = run(service, {"top": along("max", "x"), "y": binary("divide", "x", "by")}, ("y", "top"), x=x, by=by)
    assert_one_kernel(reply)
    exactly((x.astype("float32") / by.astype("float32")).astype(dtype)).check(reply.output("y"))


def test_a_masked_log_softmax_is_one_kernel(service, rng):
    x, keep = sample(rng, "float32", 3, 5, 200, 132), rng.random((3, 1, 1, 132)) < 0.7
    steps = {
        "masked": {"op": "where", "condition": "keep", "a": "x", "b": -1e30},
        "top": along("max", "masked"),
        "shifted": binary("subtract", "masked", "top"),
        "weights": {"op": "exp", "x": "shifted"},
        "total": along("sum", "weights"),
        "log": {"op": "log", "x": "total"},
        "y": binary("subtract", "shifted", "log"),
    }
    reply = run(service, steps, x=x, keep=keep)
    assert_one_kernel(reply)
    masked = widen(np.where(keep, x, np.float32(-1e30)))
    truth = masked - np.log(np.exp(masked).sum(-1, keepdims=True))
    # The sum's relative error becomes the logarithm's absolute one.
    within("float32", truth, 20 * unit("float32") * (1 + abs(truth))).check(reply.output("y"))


@pytest.mark.sanitizer
def test_integers_and_indices_in_a_chain(service, rng):
    x = small(rng, "int16", 67, 1001)
    steps = {
        "top": along("max", "x"),
        "gap": binary("subtract", "top", "x"),
        "y": along("sum", "gap"),
        "first": along("argmin", "gap"),
    }
    reply = run(service, steps, ("y", "first"), x=x)
    assert_one_kernel(reply)
    exactly((x.max(-1, keepdims=True) - x).sum(-1, keepdims=True)).check(reply.output("y"))
    exactly(x.argmax(-1, keepdims=True)).check(reply.output("first"))


def test_a_check_in_a_chain_sees_every_element_and_no_other(service):
    x = np.full((5, 1001), 7, "int32")
    steps = {"top": along("max", "x"), "y": binary("floor_divide", "top", "x")}
    exactly(np.ones_like(x)).check(run(service, steps, x=x).output("y"))
    x[-1, -1] = 0
    assert run(service, steps, x=x).problem(422)["code"] == "invalid_data"


def test_steps_that_cross_rows_stay_apart(service, rng):
    x = small(rng, "float32", 64, 64)
    steps = {
        "flat": {"op": "max", "x": "x", "axis": 1},
        "by_column": binary("subtract", "x", "flat"),
        "sums": along("sum", "by_column"),
        "turned": {"op": "transpose", "x": "by_column"},
        "mixed": binary("add", "turned", "sums"),
        "flipped": {"op": "slice", "x": "mixed", "axis": 1, "step": -1},
        "least": along("min", "mixed"),
        "y": binary("multiply", "flipped", "least"),
    }
    x[:, 0] = rng.permutation(64)
    by_column = x - x.max(1)
    mixed = by_column.T + by_column.sum(1, keepdims=True)
    exactly(mixed[:, ::-1] * mixed.min(1, keepdims=True)).check(run(service, steps, x=x).output("y"))


@pytest.mark.sanitizer
def test_rows_of_views(job, rng):
    for view in views(job, rng, "float32", 9, 260):
        job.check("normalize", x=view)
    job.run()
