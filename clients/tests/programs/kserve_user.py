"""Calls /v2 with KServe's own client. `test_v2_packages.py` runs it in an environment that has the package."""

import asyncio
import os
import sys

import httpx
import numpy as np
from kserve import InferenceRESTClient, InferInput, InferRequest, RESTConfig
from kserve.protocol.infer_type import RequestedOutput
from kserve.utils.numpy_codec import from_np_dtype
from numpy.testing import assert_array_equal

URL = os.environ["WARPLINE_URL"]
PROGRAM = sys.argv[1]
HEADERS = {"Authorization": f"Bearer {os.environ['WARPLINE_KEY']}"}


async def infer(client, model, arrays, binary, **request):
    inputs = [InferInput(name, list(array.shape), from_np_dtype(array.dtype)) for name, array in arrays.items()]
    for given, array in zip(inputs, arrays.values(), strict=True):
        given.set_data_from_numpy(array, binary_data=binary)
    reply = await client.infer(URL, InferRequest(model, inputs, **request), model, headers=dict(HEADERS))
    return [output.as_numpy() for output in reply.outputs]


async def main():
    client = InferenceRESTClient(RESTConfig(protocol="v2"))
    assert await client.is_server_live(URL) and await client.is_server_ready(URL)
    assert await client.is_model_ready(URL, "matmul", HEADERS)
    assert await client.is_model_ready(URL, PROGRAM, HEADERS)
    assert not await client.is_model_ready(URL, "nothing", HEADERS)

    a = np.float32([[1, 4, 2], [9, 5, 7]])
    for binary in (False, True):
        (product,) = await infer(client, "matmul", {"a": a, "b": a}, binary, parameters={"transposeB": True})
        assert_array_equal(product, a @ a.T, strict=True)
        (difference,) = await infer(client, "subtract", {"input-0": a, "input-1": a[0]}, binary)
        assert_array_equal(difference, a - a[0], strict=True)
        (tripled,) = await infer(client, PROGRAM, {"input-0": a.T.copy()}, binary)
        assert_array_equal(tripled, 3 * a.T, strict=True)
        wanted = [RequestedOutput("indices", {"binary_data": binary})]
        (indices,) = await infer(client, "topk", {"x": a}, binary, parameters={"k": 2}, request_outputs=wanted)
        assert_array_equal(indices, np.int64([[1, 2], [0, 2]]), strict=True)

    not_finite = np.float32([np.nan, np.inf, 1])
    assert_array_equal(*await infer(client, "negative", {"x": not_finite}, True), -not_finite, strict=True)
    try:
        await infer(client, "negative", {"x": not_finite}, False)
    except httpx.HTTPStatusError as refusal:
        print(refusal)
    await client.close()


asyncio.run(main())
