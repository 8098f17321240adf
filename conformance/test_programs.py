"""Saved programs give what their steps give, however they are called."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from conformance.dtypes import ALL, sample
from conformance.expected import exactly
from conformance.programs import whole
from conformance.service import to_json


def layer(weights, width=33):
    """A dense layer with ReLU. Its weights are an array, which becomes a constant, or a stored tensor's name."""
    return {
        "parameters": {"x": {"dtype": "float32", "shape": ["batch", width]}},
        "steps": [
            {"id": "h", "op": "matmul", "a": "x", "b": weights},
            {"id": "y", "op": "maximum", "a": "h", "b": 0},
        ],
    }


def relu(x):
    return np.maximum(x, 0)


@pytest.mark.sanitizer
def test_a_free_extent_takes_any_size(programs, rng):
    weights = whole(rng, 33, 31)
    name = programs.put(layer(weights))

    for batch in (1, 0, 32, 1, 257, 1, 32):
        x = whole(rng, batch, 33)
        exactly(relu(x @ weights)).check(programs.call(name, x=x).output("y"))


def test_bare_weights_take_the_type_that_they_meet(programs, rng):
    weights = whole(rng, 33, 2001)  # more than is converted at once
    name = programs.put(layer(weights.tolist()))

    for batch in (2, 2, 2, 5):
        x = whole(rng, batch, 33)
        exactly(relu(x @ weights)).check(programs.call(name, x=x).output("y"))


def test_a_constant_of_every_type_keeps_its_bits(programs, rng):
    constants = {dtype: sample(rng, dtype, 3, 5) for dtype in ALL}
    constants |= {"scalar": np.array(-0.0), "empty": np.zeros((0, 2), "int8")}
    steps = [{"id": f"t_{key}", "op": "transpose", "x": key} for key in constants]
    name = programs.put({"inputs": constants, "steps": steps, "outputs": [step["id"] for step in steps]})

    reply = programs.call(name)

    for key, constant in constants.items():
        output = reply.output(f"t_{key}")
        assert (output.dtype, output.shape) == (constant.dtype, constant.T.shape)
        assert output.tobytes() == constant.T.tobytes()


def test_each_version_has_its_own_constants(programs, rng):
    versions = [whole(rng, 33, 31) for _ in range(3)]
    name = programs.put(layer(versions[0]))
    x = whole(rng, 4, 33)
    for weights in versions[1:]:
        programs.call(name, x=x).ok()
        programs.put(layer(weights), name)
        exactly(relu(x @ weights)).check(programs.call(name, x=x).output("y"))

    for version in (1, 2, 3, 1, 2, 3):
        exactly(relu(x @ versions[version - 1])).check(programs.call(name, x=x, version=version).output("y"))


def test_a_stored_tensor_is_never_read_stale(programs, stored, rng):
    weights = whole(rng, 33, 31)
    tensor = stored.put(weights)
    name = programs.put(layer(tensor))

    for row in range(6):
        for _ in range(3):  # often enough for the plan to be cached and replayed
            x = whole(rng, 2, 33)
            exactly(relu(x @ weights)).check(programs.call(name, x=x).output("y"))
        weights[row] = whole(rng, 31)
        stored.update(tensor, [row], weights[row : row + 1])


@pytest.mark.sanitizer
def test_steps_call_programs_that_call_programs(service, programs, rng):
    first, second = whole(rng, 33, 33), whole(rng, 33, 7)
    inner = programs.put(layer(first))
    outer = programs.put(
        {
            "parameters": {"x": {"dtype": "float32", "shape": ["rows", 33]}},
            "steps": [{"id": "e", "program": inner, "x": "x"}, {"id": "y", "op": "matmul", "a": "e.y", "b": second}],
        }
    )
    programs.put(layer(-first), inner)
    x = whole(rng, 5, 33)
    steps = [{"id": "old", "program": outer, "x": "x"}, {"id": "new", "program": inner, "x": "x"}]

    reply = service.post_json("/v1/jobs", {"inputs": {"x": x}, "steps": steps, "outputs": ["old.y", "new.y"]})

    exactly(relu(x @ first) @ second).check(reply.output("old.y"))
    exactly(relu(x @ -first)).check(reply.output("new.y"))
    assert programs.delete(inner).problem(409)["code"] == "conflict"


def test_a_background_call_outlasts_its_program(service, programs, rng):
    weights, x = whole(rng, 33, 31), whole(rng, 3, 33)
    name = programs.put(layer(weights))
    body = json.dumps({"x": to_json(x)}).encode()

    job = service.post(f"/v1/programs/{name}", body, {"Prefer": "respond-async"}).headers["Location"]
    assert programs.delete(name).status == 204

    exactly(relu(x @ weights)).check(service.request("GET", f"{job}?wait=60").output("y"))


def test_a_program_is_a_model(service, programs, rng):
    weights, x = whole(rng, 33, 31), whole(rng, 3, 33)
    name = programs.put(layer(weights))
    inputs = [{"name": "x", "datatype": "FP32", "shape": x.shape, "data": x.tolist()}]

    (y,) = service.post_json(f"/v2/models/{name}/versions/1/infer", {"inputs": inputs}).ok().document["outputs"]

    exactly(relu(x @ weights)).check(np.float32(y["data"]).reshape(y["shape"]))


def test_callers_at_once_get_their_own_rows_and_their_own_errors(programs, rng):
    table = whole(rng, 100, 8)
    name = programs.put(
        {
            "parameters": {"ids": {"dtype": "int64", "shape": ["batch"]}},
            "steps": [{"id": "rows", "op": "take", "x": table, "indices": "ids", "axis": 0}],
        }
    )
    calls = [rng.integers(0, 100, 1 + number % 3) + (1000 if number % 7 == 0 else 0) for number in range(64)]

    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda ids: programs.call(name, ids=ids), calls))

    for ids, reply in zip(calls, replies, strict=True):
        if ids.max() < 100:
            exactly(table[ids]).check(reply.output("rows"))
        else:
            assert reply.problem(422)["code"] == "invalid_data"


def test_only_a_draw_with_no_seed_is_fresh_in_each_call(programs):
    steps = [
        {"id": "fresh", "op": "random_uniform", "shape": [8]},
        {"id": "seeded", "op": "random_uniform", "shape": [8], "seed": 7},
    ]
    name = programs.put({"steps": steps, "outputs": ["fresh", "seeded"]})

    replies = [programs.call(name) for _ in range(5)]

    assert len({reply.output("fresh").tobytes() for reply in replies}) == 5
    assert len({reply.output("seeded").tobytes() for reply in replies}) == 1


def test_a_wrong_argument_is_refused_with_what_it_is_and_what_is_wanted(programs):
    vector = {"dtype": "float32", "shape": ["n"]}
    name = programs.put(
        {"parameters": {"a": vector, "b": vector}, "steps": [{"id": "y", "op": "add", "a": "a", "b": "b"}]}
    )

    wrong_type = programs.call(name, a=np.ones(2), b=[1, 2]).problem(422, "a")
    wrong_extent = programs.call(name, a=[1, 2], b=[1]).problem(422, "b")

    assert wrong_type["code"] == "invalid_dtype" and "float64 [2]" in wrong_type["detail"]
    assert wrong_extent["code"] == "shape_mismatch" and "n is 2" in wrong_extent["detail"]
    exactly(np.float32([4, 6])).check(programs.call(name, a=[1, 2], b=[3, 4]).output("y"))


def test_a_program_that_cannot_run_is_refused_and_saves_nothing(service, programs, rng):
    inner = programs.put(layer(whole(rng, 33, 33)))
    rows = layer(None)["parameters"]
    outer = programs.put({"parameters": rows, "steps": [{"id": "e", "program": inner, "x": "x"}]})

    def refusal(step, field):
        document = {"parameters": rows, "steps": [{"id": "s", **step}], "device": service.device}
        problem = service.request("PUT", f"/v1/programs/{inner}", json.dumps(document).encode()).problem(422, field)
        assert problem["step"] == "s"
        return problem

    assert refusal({"op": "matmul", "a": "x", "b": [[1], [2]]}, "b")["code"] == "shape_mismatch"
    assert refusal({"op": "add", "a": "x", "b": "nowhere"}, "b")["code"] == "unknown_name"
    for callee in (inner, outer):
        assert "recursion" in refusal({"program": callee, "x": "x"}, "program")["detail"]
    assert service.request("GET", f"/v1/programs/{inner}").ok().document["versions"] == [1]
