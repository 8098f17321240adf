"""Each format in and out, written and read by the libraries that own it."""

import io
import json

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from conformance.dtypes import ALL, is_float, sample, special
from conformance.expected import exactly
from conformance.service import from_json, to_json

MEDIA_TYPES = {
    "json": "application/json",
    "npy": "application/x-npy",
    "npz": "application/x-npz",
    "safetensors": "application/x-safetensors",
    "raw": "application/octet-stream",
}
# Given its operand's own type, this gives the operand back.
SAME = "/v1/ops/astype"


def saved(save, *arguments, **members):
    file = io.BytesIO()
    save(file, *arguments, **members)
    return file.getvalue()


def encode(form, x):
    """A body that gives `x` as the operand x, and its headers."""
    headers = {"Content-Type": MEDIA_TYPES[form]}
    if form == "raw":
        return x.tobytes(), {**headers, "Warpline-Dtype": x.dtype.name, "Warpline-Shape": ",".join(map(str, x.shape))}
    if form == "json":
        return json.dumps({"x": to_json(x)}).encode(), headers
    if form == "safetensors":
        return safetensors.numpy.save({"x": x}), headers
    return saved(np.save, x) if form == "npy" else saved(np.savez, x=x), headers


def decode(form, reply):
    assert reply.ok().headers.get_content_type() == MEDIA_TYPES[form]
    if form == "raw":
        shape = [int(extent) for extent in reply.headers["Warpline-Shape"].split(",") if extent]
        return np.frombuffer(reply.body, reply.headers["Warpline-Dtype"]).reshape(shape)
    if form == "json":
        return reply.output()
    if form == "safetensors":
        [(name, tensor)] = safetensors.deserialize(reply.body)
        assert name == "result"
        dtype = tensor["dtype"].replace("BF", "bfloat").replace("F", "float").replace("I", "int").replace("U", "uint")
        return np.frombuffer(tensor["data"], dtype.lower()).reshape(tensor["shape"])
    loaded = np.load(io.BytesIO(reply.body))
    return loaded if form == "npy" else loaded["result"]


@pytest.mark.parametrize("form", MEDIA_TYPES)
def test_every_type_goes_in_and_comes_out(service, rng, form):
    for dtype in ALL:
        if dtype == "bfloat16" and form.startswith("np"):
            continue
        for shape in ((), (0, 7), (33,), (3, 1, 35), (2,) * 8):
            x = np.asarray(rng.choice(np.concatenate([special(dtype), sample(rng, dtype, 50)]), shape), dtype)
            # Out through another format first, so that a reader's fault cannot hide behind its writer's.
            exactly(x).check(service.post(SAME, *encode(form, x), dtype=dtype, encoding="base64").output())
            exactly(x).check(decode(form, service.post(SAME, *encode("json", x), dtype=dtype, format=form)))


@pytest.mark.parametrize("form", MEDIA_TYPES)
def test_accept_picks_the_reply_and_the_headers_describe_the_job(service, form):
    reply = service.post("/v1/ops/negative", b'{"x": [1, 2]}', {"Accept": MEDIA_TYPES[form]})
    exactly([-1.0, -2.0]).check(decode(form, reply))
    for header in ("Warpline-Job", "Warpline-Device", "Warpline-Kernels", "Server-Timing"):
        assert reply.headers[header]


@pytest.mark.parametrize("form", ["json", "npy", "npz", "safetensors"])
@pytest.mark.parametrize("media_type", [None, "application/x-www-form-urlencoded", "application/octet-stream"])
def test_a_body_with_no_telling_type_is_known_by_its_first_bytes(service, rng, form, media_type):
    x = sample(rng, "float32", 3, 5)
    headers = {"Content-Type": media_type} if media_type else {}
    exactly(-x).check(service.post("/v1/ops/negative", encode(form, x)[0], headers).output())


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
def test_npy_in_any_order(service, rng, version):
    for dtype in ("uint8", "int16", "float32", "float64"):
        x = sample(rng, dtype, 5, 33, 7)
        swapped = x.astype(x.dtype.newbyteorder(">"))
        for stored in (x, np.asfortranarray(x), swapped, np.asfortranarray(swapped)):
            body = saved(np.lib.format.write_array, stored, version)
            exactly(x).check(service.post(SAME, body, dtype=dtype).output())


def test_archive_members_are_operands_by_name(service, rng):
    a, b = sample(rng, "int32", 3, 5), sample(rng, "int32", 5)
    for body in (
        saved(np.savez, b=b, a=a),
        saved(np.savez_compressed, a=np.asfortranarray(a), b=b),
        safetensors.numpy.save({"a": a, "b": b}, {"note": "metadata is no operand"}),
    ):
        exactly(a - b).check(service.post("/v1/ops/subtract", body).output())


def test_a_lone_array_is_the_first_operand_not_given_otherwise(service):
    body = saved(np.save, np.float32([1, 2]))
    exactly(np.float32([-9, -8])).check(service.post("/v1/ops/subtract", body, b=10).output())
    exactly(np.float32([9, 8])).check(service.post("/v1/ops/subtract", body, a=10).output())


def test_query_parameters_take_lists(service, rng):
    x = sample(rng, "int32", 3, 5, 7)
    reply = service.post("/v1/ops/sum", saved(np.save, x), axis="0,2", keepdims="true")
    exactly(x.sum((0, 2), keepdims=True)).check(reply.output())


@pytest.mark.parametrize("form", ["npz", "safetensors"])
def test_a_multipart_job_with_several_outputs(service, rng, form):
    x, y, z = (sample(rng, "int32", 33) for _ in range(3))
    steps = [{"id": "s", "op": "add", "a": "x", "b": "y"}, {"id": "t", "op": "subtract", "a": "z", "b": "w"}]
    reply = service.post_parts(
        "/v1/jobs",
        x=x,
        job={"steps": steps, "outputs": ["s", "t"]},
        archive=safetensors.numpy.save({"y": y, "z": z}),
        w={"dtype": "int32", "data": 7},
        format=form,
    ).ok()
    outputs = np.load(io.BytesIO(reply.body)) if form == "npz" else safetensors.numpy.load(reply.body)
    assert sorted(outputs) == ["s", "t"]
    exactly(x + y).check(outputs["s"])
    exactly(z - 7).check(outputs["t"])


def test_typed_json_data_is_nested_or_flat(service):
    a = {"dtype": "int16", "data": [[1, 2], [3, 4]]}
    b = {"data": [10, 20, 30, 40], "shape": [2, 2], "dtype": "int16"}
    exactly([[11, 22], [33, 44]], "int16").check(service.op("add", a=a, b=b).output())


def test_non_finite_values_are_strings_that_can_be_sent_back(service):
    result = service.post_json("/v1/ops/divide", {"a": [0, 1, -1], "b": [0, 0, 0]}).ok().document["outputs"]["result"]
    assert result["data"] == ["NaN", "Infinity", "-Infinity"]
    for x in (result, result["data"], [np.nan, np.inf, -np.inf]):
        exactly([np.nan, -np.inf, np.inf]).check(service.op("negative", x=x).output())


@pytest.mark.parametrize("dtype", ALL)
def test_json_numbers_survive_bit_for_bit(service, rng, dtype):
    x = np.concatenate([special(dtype), sample(rng, dtype, 200)])
    data = (x.astype("float64") if is_float(dtype) else x).tolist()
    result = service.post_json(SAME, {"x": {"dtype": dtype, "data": data}, "dtype": dtype}).ok().document["outputs"]
    exactly(x).check(from_json(result["result"]))
    exactly(x).check(service.op("astype", x=result["result"], dtype=dtype).output())


def test_integers_do_not_pass_through_a_double(service):
    digits = [2**53 + 1, -(2**63), 2**63 - 1]
    reply = service.post_json(SAME, {"x": {"dtype": "int64", "data": digits}, "dtype": "int64"})
    assert reply.ok().document["outputs"]["result"]["data"] == digits


def test_float32_is_parsed_straight_from_its_digits(service):
    # The last is just over a tie of float32, and exactly on it once it has been a double.
    body = b'{"x": {"dtype": "float32", "data": [0.1, 8388607.5, 1e-45, 3.4028235e38, -0.0, 1.00000005960464477540]}}'
    expected = np.float32([0.1, 8388607.5, 1e-45, 3.4028235e38, -0.0, 1 + 2**-23])
    exactly(expected).check(service.post(SAME, body, dtype="float32").output())


def test_a_format_that_cannot_carry_the_reply_is_refused(service):
    service.post_json(SAME, {"x": [1], "dtype": "bfloat16"}, format="npy").problem(406)
    steps = [{"id": name, "op": "abs", "x": [1]} for name in "ab"]
    for form in ("npy", "raw"):
        service.post_json("/v1/jobs", {"steps": steps, "outputs": ["a", "b"]}, format=form).problem(406)
    service.post(SAME, b'{"x": [1], "dtype": "int8"}', {"Accept": "image/png"}).problem(406)


@pytest.mark.parametrize(
    ("x", "named"),
    [
        (np.array([{}, 1], object), ("object", "pickle")),
        (np.array([1j], np.clongdouble), ("complex long double",)),
        (np.array(["text"]), ("string", "text")),
        (np.zeros(2, "i4,f4"), ("structured",)),
    ],
    ids=["pickled", "complex", "string", "structured"],
)
def test_unsupported_arrays_are_refused_by_name(service, x, named):
    reply = service.post("/v1/ops/abs", saved(np.save, x))
    assert reply.status in (415, 422)
    assert any(word in reply.problem(reply.status)["detail"].lower() for word in named)


@pytest.mark.parametrize("form", MEDIA_TYPES)
def test_a_damaged_body_never_causes_a_500(service, rng, form):
    body, headers = encode(form, np.float32([[1, 2, 3], [4, 5, 6]]))
    for cut in rng.integers(1, min(len(body), 90), 12):
        service.post("/v1/ops/negative", body[:cut], headers).problem(400)
    for at in rng.integers(len(body), size=60):
        reply = service.post("/v1/ops/negative", body[:at] + rng.bytes(1) + body[at + 1 :], headers)
        assert reply.status < 500, reply.body
        if reply.status != 200:
            reply.problem(reply.status)
