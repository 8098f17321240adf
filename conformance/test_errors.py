"""Bad input gets a problem document that names the step, the field and the remedy, and never a 500."""

import numpy as np
import pytest

from conformance.expected import exactly
from conformance.reference import OPS
from conformance.service import Reply

MATRIX = [[1, 2, 3], [4, 5, 6]]
# A value of every JSON kind, and numbers at the edges of every width.
NUMBERS = (0, -1, 0.5, 2**31, 2**63, -(2**63), 1e300, "NaN")
STRUCTURES = (None, True, "", "nobody", [], [[]], [None], [1, [2]], [2**62, 2**62], {}, {"dtype": "int8"})


@pytest.mark.parametrize(
    ("op", "fields", "field"),
    [
        ("add", {"a": [1, 2], "b": [1, 2, 3]}, "b"),
        ("add", {"a": 1}, "b"),
        ("add", {"a": 1, "b": 2, "c": 3}, "c"),
        ("add", {"a": 1, "b": "nobody"}, "b"),
        ("add", {"a": 1, "b": 2, "timeout": -1}, "timeout"),
        ("add", {"a": 1, "b": 2, "defaultDtype": "float8"}, "defaultDtype"),
        ("abs", {"x": {"dtype": "int8", "data": [300]}}, "x"),
        ("abs", {"x": {"dtype": "int8", "data": [0.5]}}, "x"),
        ("astype", {"x": 1, "dtype": "float128"}, "dtype"),
        ("sum", {"x": MATRIX, "axis": 2}, "axis"),
        ("sum", {"x": MATRIX, "axis": [0, -2]}, "axis"),
        ("sum", {"x": MATRIX, "keepdims": "perhaps"}, "keepdims"),
        ("dot", {"a": [1, 2], "b": [1, 2, 3]}, "b"),
        ("reshape", {"x": MATRIX, "shape": [4, -1]}, "shape"),
        ("transpose", {"x": MATRIX, "axes": [0]}, "axes"),
        ("slice", {"x": MATRIX, "step": 0}, "step"),
        ("take", {"x": MATRIX, "indices": [0.5], "axis": 0}, "indices"),
        ("concat", {"arrays": [MATRIX, [[1]]]}, "arrays"),
        ("full", {"shape": [-1], "value": 0}, "shape"),
        ("arange", {"stop": 3, "step": 0}, "step"),
        ("matmul", {"a": 2, "b": MATRIX}, "a"),
        ("matmul", {"a": MATRIX, "b": [1, 2, 3], "c": [1, 2, 3]}, "c"),
        ("matmul", {"a": [1], "b": [1], "precision": "best"}, "precision"),
    ],
)
def test_an_invalid_call_names_its_field(service, op, fields, field):
    service.op(op, **fields).problem(422, field)


def test_a_mismatch_gives_the_shapes_and_the_remedy(service):
    steps = [{"id": "fine", "op": "abs", "x": MATRIX}, {"id": "bad", "op": "matmul", "a": "fine", "b": "fine"}]
    problem = service.post_json("/v1/jobs", {"steps": steps}).problem(422, "b")
    assert problem["step"] == "bad"
    assert problem["detail"] == "matmul: a is [2, 3] and b is [2, 3]; 3 columns need 3 rows. Did you mean transposeB?"


def step(name="a", **fields):
    return {"id": name, "op": "abs", "x": 1, **fields}


@pytest.mark.parametrize(
    "document",
    [
        {},
        {"steps": []},
        {"steps": [step(), step()]},
        {"steps": [step("a.b")]},
        {"steps": [step(x="a")]},
        {"steps": [step(x="b"), step("b")]},
        {"steps": [step(op="fly")]},
        {"steps": [step()], "outputs": ["b"]},
        {"steps": [step()], "outputs": ["a.values"]},
        {"steps": [step()], "colour": "red"},
    ],
    ids=str,
)
def test_an_invalid_job(service, document):
    service.post_json("/v1/jobs", document).problem(422)


@pytest.mark.parametrize("body", [b"{", b'{"x": [1,]}', b'{"x": 1} {"x": 2}', b"\xff\xfe\x00", b'{"x": ' + b"[" * 5000])
def test_an_unreadable_body(service, body):
    reply = service.post("/v1/ops/abs", body, {"Content-Type": "application/json"})
    assert reply.status in (400, 413)
    reply.problem(reply.status)


def test_a_name_given_twice(service):
    for reply in (service.post("/v1/ops/abs", b'{"x": 1, "x": 2}'), service.post("/v1/ops/abs", b'{"x": 1}', x=2)):
        assert reply.status in (400, 422)
        assert "x" in reply.problem(reply.status)["detail"]


def test_unknown_routes_ops_and_devices(service):
    service.request("GET", "/v1/nowhere").problem(404)
    service.request("GET", "/v1/ops/fly").problem(404)
    service.op("fly", x=1).problem(404)
    service.post_json("/v1/ops/abs", {"x": 1}, device="cuda:99").problem(422, "device")


def test_limits(service):
    service.post_json("/v1/jobs", {"steps": [step(f"s{i}") for i in range(1001)]}).problem(413)
    service.op("full", shape=[1] * 9, value=0).problem(413)
    assert "16777216" in service.op("full", shape=[2**24 + 1], value=0, dtype="int8").problem(413)["detail"]


def test_a_job_past_all_memory_is_refused_and_the_next_one_runs(service):
    steps = [
        {"id": "huge", "op": "full", "shape": [2**20, 2**20], "value": 1, "dtype": "float32"},
        {"id": "product", "op": "matmul", "a": "huge", "b": "huge"},
        {"id": "total", "op": "sum", "x": "product"},
    ]
    assert service.post_json("/v1/jobs", {"steps": steps}).problem(413)["detail"].count(" bytes") >= 2
    exactly(3.0).check(service.op("add", a=1, b=2).output())


def test_a_client_that_writes_before_it_reads_still_gets_its_413(service):
    connection = service.connect()
    connection.request("POST", "/v1/ops/abs", bytes(20 << 20), {"Content-Length": str(2**40)})
    response = connection.getresponse()
    problem = Reply(response.status, response.headers, response.read()).problem(413)
    connection.close()
    assert "limit" in problem["detail"]


@pytest.mark.parametrize("op", [*OPS, "launch", "thread_map"])
def test_no_value_of_any_field_causes_a_500(service, op):
    """Dry runs, since some of these calls are valid, and each would have a GPU compile a kernel."""
    entry = service.catalogue[op]
    for field in entry["operands"] + entry["options"]:
        for value in (*NUMBERS, *STRUCTURES, np.zeros((0, 2), "uint8")):
            reply = service.op(op, **{**entry["example"], field["name"]: value, "dryRun": True})
            assert reply.status < 500, (field["name"], value, reply.body)
            if reply.status != 200:
                reply.problem(reply.status)
