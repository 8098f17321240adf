"""Complex tensors in each format, in storage, and in programs, loops and background jobs."""

import io
import json

import numpy as np
import pytest
import safetensors.numpy

from conformance.dtypes import COMPLEX, from_parts, sample
from conformance.expected import exactly
from conformance.service import from_json
from conformance.test_batching import crowd, step

each_type = pytest.mark.parametrize("dtype", COMPLEX)
JSON = {"Content-Type": "application/json"}


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


@each_type
def test_numpys_files_in_any_order(service, rng, dtype):
    z = sample(rng, dtype, 3, 2, 35)
    for sent in (z, np.asfortranarray(z), z.astype(z.dtype.newbyteorder(">"))):
        reply = service.post("/v1/ops/conj", saved(np.save, sent), format="npy").ok()
        exactly(z.conj()).check(np.load(io.BytesIO(reply.body)))
    reply = service.post("/v1/ops/add", saved(np.savez, a=z, b=z), format="npz").ok()
    exactly(z + z).check(np.load(io.BytesIO(reply.body))["result"])


def test_safetensors_has_complex128_only_for_a_client_that_asks(service, rng):
    z = sample(rng, "complex64", 2, 3)
    reply = service.post("/v1/ops/conj", safetensors.numpy.save({"x": z}), format="safetensors").ok()
    exactly(z.conj()).check(safetensors.numpy.load(reply.body)["result"])

    wide = saved(np.save, z.astype("complex128"))
    assert "complex128" in service.post("/v1/ops/conj", wide, format="safetensors").problem(406)["detail"]
    accept = {"Accept": "application/x-safetensors, application/x-npz;q=0.5"}
    assert service.post("/v1/ops/conj", wide, accept).ok().headers.get_content_type() == "application/x-npz"
    reply = service.post("/v1/ops/conj", wide, {"Warpline-Safetensors": "C128"}, format="safetensors").ok()
    assert b'"C128"' in reply.body
    assert reply.body.endswith(z.conj().astype("complex128").tobytes())


def test_json_has_the_parts(service):
    z = {"dtype": "complex64", "real": [[1, 0.1], [-0.0, "NaN"]], "imag": [[2, "-Infinity"], [0, 4]]}
    expected = {**z, "shape": [2, 2], "imag": [[-2, "Infinity"], [-0.0, -4]]}
    assert service.post_json("/v1/ops/conj", {"x": z}).ok().document["outputs"]["result"] == expected
    assert service.post_json("/v1/ops/conj", z).ok().document["outputs"]["result"] == expected
    exactly([1, 2], "complex128").check(service.op("positive", x={"dtype": "complex128", "data": [1, 2]}).output())
    exactly(1 - 2j).check(service.op("conj", x=1 + 2j).output())
    exactly(1 - 2j, "complex64").check(service.op("conj", x=1 + 2j, defaultDtype="float32").output())


@pytest.mark.parametrize(
    ("x", "says"),
    [
        ({"real": [1, 2], "imag": [3, 4]}, "add the dtype"),
        ({"dtype": "float32", "real": 1, "imag": 2}, "complex dtype"),
        ({"dtype": "complex64", "real": [1, 2]}, "go together"),
        ({"dtype": "complex64", "real": [1, 2], "imag": [3]}, "same shape"),
        ({"dtype": "complex64", "real": [1], "imag": [1e300]}, "float32"),
    ],
)
def test_faulty_parts_are_refused(service, x, says):
    assert says in service.op("conj", x=x).problem(422, "x")["detail"]


def test_what_has_no_complex_type_refuses_it_by_name(service, stored, programs):
    z = np.array([1j], "complex64")
    name = stored.put(z)
    program = programs.put(
        {"parameters": {"x": {"dtype": "complex64", "shape": [1]}}, "steps": [step("y", "abs", x="x")]}
    )
    parts = [{"name": part, "datatype": "FP32", "shape": [1], "data": [1]} for part in ("real", "imag")]
    for status, reply in (
        (406, service.post_json("/v1/ops/conj", {"x": z}, format="csv")),
        (406, service.request("GET", f"/v1/tensors/{name}?format=csv")),
        (422, service.request("POST", "/v2/models/complex/infer", json.dumps({"inputs": parts}).encode(), JSON)),
        (422, service.request("GET", f"/v2/models/{program}")),
    ):
        assert reply.status == status
        assert b"complex64" in reply.body
    service.op("abs", x=1, defaultDtype="complex64").problem(422, "defaultDtype")
    service.request("PUT", f"/v1/tensors/{name}?defaultDtype=complex64", b"[1]", JSON).problem(422, "defaultDtype")


@each_type
def test_stored_rows_are_appended_and_updated(service, stored, rng, dtype):
    z = sample(rng, dtype, 5, 3)
    name = stored.put(z[:3])
    exactly(z[:3].conj()).check(service.op("conj", x=name).output())
    stored.append(name, z[3:])
    stored.update(name, [1], z[:1])
    service.request("POST", f"/v1/tensors/{name}/rows", b"[[1, 2, 3]]", JSON).ok()
    expected = np.concat([z[[0, 0, 2, 3, 4]], np.array([[1, 2, 3]], dtype)])
    exactly(expected.conj()).check(service.op("conj", x=name).output())
    exactly(expected[1:4]).check(from_json(service.request("GET", f"/v1/tensors/{name}?rows=1:4").ok().document))

    real = stored.put(z.real.copy())
    body = json.dumps({"dtype": dtype, "real": [[1, 2, 3]], "imag": [[1, 2, 3]]}).encode()
    assert dtype in service.request("POST", f"/v1/tensors/{real}/rows", body, JSON).problem(422)["detail"]
    service.request("POST", f"/v1/tensors/{name}/rows", body, JSON).ok()


@each_type
def test_a_loop_carries_complex_values(service, rng, dtype):
    """Each part of the next value reads both parts of the last, so none may be written early."""
    c, z = from_parts(*rng.integers(-2, 3, (2, 2, 40)), dtype)
    body = [step("turned", "multiply", a="z", b=1 + 1j), step("next", "add", a="turned", b="shift")]
    loop = step(
        "l", "loop", carry={"z": "z0", "last": "c"}, steps=body, next={"z": "next", "last": "z"}, maxIterations=5
    )
    steps = [step("shift", "conj", x="c"), loop]
    reply = service.post_json("/v1/jobs", {"inputs": {"z0": z, "c": c}, "steps": steps, "outputs": ["l.z", "l.last"]})
    for _ in range(5):
        z, last = z * (1 + 1j) + c.conj(), z
    np.testing.assert_array_equal(reply.output("l.z"), z, strict=True)
    np.testing.assert_array_equal(reply.output("l.last"), last, strict=True)


def test_jobs_that_differ_in_a_complex_number_share_no_plan(service):
    for factor in (1j, 1j, 1j, 2j, 1 + 2j, 1j):
        exactly(np.array([1.0, 2.0]) * factor).check(service.op("multiply", a=np.array([1.0, 2.0]), b=factor).output())


def test_a_background_job_keeps_complex_operands_and_outputs(service, rng):
    z = sample(rng, "complex128", 4)
    body = json.dumps(
        {"a": {"dtype": "complex128", "real": list(z.real), "imag": list(z.imag)}, "b": {"real": 0.1, "imag": -3}}
    )
    accepted = service.post("/v1/ops/add", body.encode(), {**JSON, "Prefer": "respond-async"})
    assert accepted.status == 202
    job = service.request("GET", f"{accepted.headers['Location']}?wait=60")
    exactly(z + (0.1 - 3j)).check(job.output())


def test_calls_of_a_complex_program_share_a_pass(service, programs, stored, rng):
    weights = from_parts(*rng.integers(-3, 4, (2, 5, 3)), "complex64")
    ballast = stored.put(np.zeros(9 << 20, "int8"), durable=False)  # With it, calls do not count as small jobs.
    steps = [
        step("product", "matmul", a="x", b=weights),
        step("y", "multiply", a="product", b={"real": 0, "imag": 2}),
        step("ballast", "take", x=ballast, indices=[0, 1]),
    ]
    parameters = {"x": {"dtype": "complex64", "shape": ["batch", 5]}}
    name = programs.put({"parameters": parameters, "steps": steps, "outputs": ["y", "ballast", "x"]})
    np.testing.assert_array_equal(programs.call(name, x=[[1, 0, 0, 0, 0]]).output("y"), weights[:1] * 2j, strict=True)

    def call(rng):
        x = from_parts(*rng.integers(-3, 4, (2, rng.choice([1, 1, 2, 7]), 5)), "complex64")
        reply = programs.call(name, x=x)
        np.testing.assert_array_equal(reply.output("y"), x @ weights * 2j, strict=True)
        np.testing.assert_array_equal(reply.output("x"), x, strict=True)
        return reply

    crowd(service, rng, call)


def test_a_program_keeps_complex_constants_and_takes_bare_numbers(service, programs):
    inputs = {"i": {"real": 0, "imag": 1}, "w": {"dtype": "complex128", "real": [1, 2], "imag": [3, 4]}}
    steps = [step("turned", "multiply", a="x", b="i"), step("y", "multiply", a="turned", b="w")]
    parameters = {"x": {"dtype": "complex64", "shape": []}}
    name = programs.put({"parameters": parameters, "inputs": inputs, "steps": steps})
    for x in (2, 2 - 1j):
        exactly(x * 1j * np.array([1 + 3j, 2 + 4j])).check(programs.call(name, x=x).output("y"))

    real = programs.put({"parameters": {"x": {"dtype": "float32", "shape": []}}, "steps": [step("y", "abs", x="x")]})
    assert "complex" in programs.call(real, x=1j).problem(422, "x")["detail"]
