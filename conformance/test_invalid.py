"""Values that have no answer: refused wherever a formula runs, or under onInvalid=warn given with a warning."""

import numpy as np
import pytest

from conformance.dtypes import FLOATS, INTEGERS, cast, convertible, small, special
from conformance.expected import exactly

# The steps that follow the one at fault, `bad`, and so choose the kernel that its formula is fused into.
USES = {
    "alone": [],
    "fused": [{"id": "use", "op": "multiply", "a": "bad", "b": 0}],
    "transposed": [{"id": "use", "op": "add", "a": "bad", "b": "turned"}],
    "sum": [{"id": "use", "op": "sum", "x": "bad"}],
    "rows": [{"id": "use", "op": "max", "x": "bad", "axis": 1}],
    "columns": [{"id": "use", "op": "argmin", "x": "bad", "axis": 0}],
    "softmax": [{"id": "use", "op": "softmax", "x": "bad"}],
}
# The step at fault, the type of its operand x, and a value of x that has no answer.
FAULTS = {
    "astype": ({"op": "astype", "x": "x", "dtype": "int32"}, "float32", np.nan),
    "floor_divide": ({"op": "floor_divide", "a": 7, "b": "x"}, "int32", 0),
}


def edges(source, target):
    """The values of a float type around the ends of another type's range."""
    ends = [65504, 65520, 2.0**128 - 2.0**119, 2.0**128 - 2.0**103]
    if target in INTEGERS:
        ends = [-np.iinfo(target).min, 1 - np.iinfo(target).min, np.iinfo(target).max + 1]
    near = cast(np.array(ends, "float64"), source)
    near = np.concatenate([near, np.nextafter(near, 0 * near), np.nextafter(near, np.array(np.inf, source))])
    return np.concatenate([special(source), near, -near]).astype(source)


@pytest.mark.parametrize("source", FLOATS)
def test_astype_refuses_just_the_values_that_its_target_lacks(service, job, source):
    for target in (*INTEGERS, *FLOATS):
        x = edges(source, target)
        job.check("astype", x=x[convertible(x, target)], dtype=target)
        inputs = {f"x{i}": np.array([value]) for i, value in enumerate(x[~convertible(x, target)])}
        steps = [{"id": f"of_{name}", "op": "astype", "x": name, "dtype": target} for name in inputs]
        if ids := [step["id"] for step in steps]:
            reply = service.post_json("/v1/jobs", {"inputs": inputs, "steps": steps, "outputs": ids}, onInvalid="warn")
            assert [warning["step"] for warning in reply.ok().document["warnings"]] == ids
    job.run()


def test_integers_that_overflow_float16_are_refused(service):
    exactly([65504], "float16").check(service.op("astype", x=np.uint16([65519]), dtype="float16").output())
    service.op("astype", x=np.uint16([65520]), dtype="float16").problem(422, "x")
    service.op("astype", x=np.int64([-(2**63)]), dtype="float16").problem(422, "x")


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_are_not_divided_by_zero(service, dtype):
    for op in ("floor_divide", "remainder"):
        operands = {"a": np.array([7, 7], dtype), "b": np.array([2, 0], dtype)}
        assert service.op(op, **operands).problem(422, "b")["code"] == "invalid_data"
        exactly(getattr(np, op)(*operands.values())).check(service.op(op, **operands, onInvalid="warn").output())


@pytest.mark.sanitizer
@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("fault", FAULTS)
def test_one_invalid_element_is_found_wherever_it_lies(service, rng, fault, use):
    step, dtype, invalid = FAULTS[fault]
    steps = [{"id": "turned", "op": "transpose", "x": "y"}, {"id": "bad", **step}, *USES[use]]
    for shape in ((33, 35), (1031, 36)):
        valid = small(rng, dtype, *shape) + 1
        y = small(rng, "int32", *shape[::-1])
        reply = service.post_json("/v1/jobs", {"inputs": {"x": valid, "y": y}, "steps": steps})
        assert "warnings" not in reply.ok().document
        for place in (0, valid.size // 2, valid.size - 1):
            x = valid.copy()
            x.flat[place] = invalid
            problem = service.post_json("/v1/jobs", {"inputs": {"x": x, "y": y}, "steps": steps}).problem(422)
            assert (problem["code"], problem["step"]) == ("invalid_data", "bad")


def test_elements_outside_a_view_are_not_judged(job):
    x = np.float32([[1, np.nan, 3, np.nan]] * 33)
    job.check("sum", x=job.step("astype", x=job.step("slice", x=x, axis=1, step=2), dtype="int8"), axis=0)
    job.run()


def test_the_check_takes_no_launch_of_its_own(service):
    steps = [
        {"id": "whole", "op": "astype", "x": np.float32([1, 2]), "dtype": "int32"},
        {"id": "share", "op": "floor_divide", "a": 7, "b": "whole"},
        {"id": "power", "op": "pow", "a": 2, "b": "share"},
        {"id": "total", "op": "sum", "x": "power"},
    ]
    reply = service.post_json("/v1/jobs", {"steps": steps})
    exactly(2**7 + 2**3).check(reply.output("total"))
    assert len(reply.document["kernels"]) == 1


def test_a_warning_comes_with_the_documented_stand_ins(service):
    reply = service.op(
        "astype", x=np.float32([np.nan, np.inf, -np.inf, 2.0**32 + 512]), dtype="int32", onInvalid="warn"
    )
    exactly([0, -1, 0, 512], "int32").check(reply.output())
    assert [(it["code"], it["step"]) for it in reply.document["warnings"]] == [("invalid_data", "result")]
