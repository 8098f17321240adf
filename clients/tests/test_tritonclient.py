"""Triton's own clients, unmodified, against /v2."""

import asyncio

import numpy as np
import pytest
from numpy.testing import assert_array_equal

NEEDS = "needs tritonclient, with geventhttpclient and aiohttp"
http = pytest.importorskip("tritonclient.http", reason=NEEDS)
aio = pytest.importorskip("tritonclient.http.aio", reason=NEEDS)
utils = pytest.importorskip("tritonclient.utils", reason=NEEDS)


@pytest.fixture(params=["sync", "asyncio"])
def triton(request, url, key):
    """Calls a method of one of the two clients."""
    address = url.removeprefix("http://")

    async def call_async(method, *arguments, **options):
        async with aio.InferenceServerClient(address) as client:
            return await getattr(client, method)(*arguments, **options)

    def call(method, *arguments, **options):
        options.setdefault("headers", {"Authorization": f"Bearer {key}"})
        if request.param == "asyncio":
            return asyncio.run(call_async(method, *arguments, **options))
        with http.InferenceServerClient(address) as client:
            return getattr(client, method)(*arguments, **options)

    return call


def inputs(binary=True, **arrays):
    made = []
    for name, array in arrays.items():
        made.append(http.InferInput(name, list(array.shape), utils.np_to_triton_dtype(array.dtype)))
        made[-1].set_data_from_numpy(array, binary_data=binary)
    return made


def test_health_needs_no_key_and_all_else_does(triton):
    assert triton("is_server_live", headers=None) and triton("is_server_ready", headers=None)
    with pytest.raises(utils.InferenceServerException, match="key") as refused:
        triton("infer", "abs", inputs(x=np.ones(1)), headers=None)
    assert "{" not in refused.value.message()
    assert not triton("is_model_ready", "matmul", headers=None)


def test_the_server_and_its_models_describe_themselves(triton):
    assert "binary_tensor_data" in triton("get_server_metadata")["extensions"]
    assert {"matmul", "add", "search"} <= {model["name"] for model in triton("get_model_repository_index")}
    assert triton("is_model_ready", "matmul", "1") and not triton("is_model_ready", "nothing")
    assert triton("get_model_metadata", "search")["outputs"] == [
        {"name": "scores", "datatype": "FP32", "shape": [-1, -1]},
        {"name": "indices", "datatype": "INT64", "shape": [-1, -1]},
    ]
    assert [it.get("optional", False) for it in triton("get_model_config", "matmul")["input"]] == [False, False, True]


@pytest.mark.parametrize("compression", [None, "gzip", "deflate"])
@pytest.mark.parametrize("binary", [True, False])
def test_matmul_add_and_search_on_a_stored_corpus(triton, wl, rng, binary, compression):
    def infer(model, given, outputs, **parameters):
        result = triton(
            "infer",
            model,
            inputs(binary, **given),
            outputs=[http.InferRequestedOutput(name, binary_data=binary) for name in outputs],
            parameters=parameters,
            timeout=120_000_000,
            request_compression_algorithm=compression,
            response_compression_algorithm=compression,
        )
        return [result.as_numpy(name) for name in outputs]

    a, b = (rng.integers(-9, 10, shape).astype(np.float32) for shape in [(33, 70), (500, 70)])
    assert_array_equal(*infer("matmul", {"a": a, "b": b}, ["result"], transposeB=True), a @ b.T, strict=True)
    assert_array_equal(*infer("add", {"a": a, "b": b[0]}, ["result"]), a + b[0], strict=True)

    wl.put("documents", b)
    indices, scores = infer("search", {"queries": a}, ["indices", "scores"], corpus="documents", k=3)
    assert_array_equal(indices, np.argsort(-(a @ b.T), kind="stable")[:, :3], strict=True)
    assert_array_equal(scores, np.take_along_axis(a @ b.T, indices, 1), strict=True)


@pytest.mark.parametrize("binary", [True, False])
def test_every_type_survives_with_its_extremes(triton, binary):
    arrays = [np.array([True, False])]
    arrays += [
        np.array([np.iinfo(t).min, np.iinfo(t).max], t) for t in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
    ]
    arrays += [np.array([np.nan, -np.inf, np.finfo(t).max, 0.1], t) for t in ["f2", "f4", "f8"]]
    for x in arrays:
        result = triton(
            "infer", "transpose", inputs(binary, x=x), outputs=[http.InferRequestedOutput("result", binary)]
        )
        assert_array_equal(result.as_numpy("result"), x.T, strict=True)


def test_bfloat16_and_outputs_of_both_kinds_in_one_reply(triton):
    x = http.InferInput("x", [3], "BF16")
    x.set_data_from_numpy(np.float32([1.5, 4, -2]))
    outputs = [http.InferRequestedOutput("values", True), http.InferRequestedOutput("indices", False)]
    result = triton("infer", "topk", [x], outputs=outputs, parameters={"k": 2}, request_id="mine")
    assert result.get_response()["id"] == "mine"
    assert (result.as_numpy("values").tolist(), result.as_numpy("indices").tolist()) == ([4, 1.5], [1, 0])


@pytest.mark.parametrize("binary", [True, False])
def test_a_program_is_a_model_with_versions(triton, model, binary):
    x = np.float32([[1, 2], [3, 4], [5, 6]])

    newest = triton("infer", model, inputs(binary, x=x))
    first = triton("infer", model, inputs(binary, x=x), model_version="1")

    assert_array_equal(newest.as_numpy("y"), 3 * x, strict=True)
    assert_array_equal(first.as_numpy("y"), 2 * x, strict=True)
    assert (newest.get_response()["model_version"], first.get_response()["model_version"]) == ("2", "1")
    assert triton("is_model_ready", model, "1") and not triton("is_model_ready", model, "3")
    assert model in {entry["name"] for entry in triton("get_model_repository_index")}
    assert triton("get_model_metadata", model)["versions"] == ["1", "2"]
    assert triton("get_model_config", model, "1")["input"] == [{"name": "x", "data_type": "TYPE_FP32", "dims": [-1, 2]}]
    with pytest.raises(utils.InferenceServerException, match="wants float32"):
        triton("infer", model, inputs(binary, x=x.astype("float64")))


def test_a_result_can_be_stored_and_a_fault_is_the_clients_own_exception(triton, wl):
    triton("infer", "abs", inputs(x=np.float32([-1, 2])), parameters={"store": "from-triton"})
    assert wl.tensor("from-triton").get().tolist() == [1, 2]
    with pytest.raises(utils.InferenceServerException, match="transposeB"):
        triton("infer", "matmul", inputs(a=np.ones((2, 3)), b=np.ones((2, 3))))
