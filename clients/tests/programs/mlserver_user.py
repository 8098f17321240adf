"""Calls /v2 with MLServer's own types and codecs. `test_v2_packages.py` runs it in an environment that has them."""

import os
import sys
import urllib.request

import numpy as np
import pandas as pd
from mlserver.codecs import NumpyCodec, NumpyRequestCodec, PandasCodec
from mlserver.types import (
    InferenceRequest,
    InferenceResponse,
    MetadataModelResponse,
    MetadataServerResponse,
    Parameters,
    RequestOutput,
)
from numpy.testing import assert_array_equal


def call(path, reply_type, request=None):
    body = None if request is None else request.model_dump_json().encode()
    headers = {"Authorization": f"Bearer {os.environ['WARPLINE_KEY']}", "Content-Type": "application/json"}
    with urllib.request.urlopen(urllib.request.Request(os.environ["WARPLINE_URL"] + path, body, headers)) as reply:
        return reply_type.model_validate_json(reply.read())


def infer(model, request):
    return NumpyRequestCodec.decode_response(call(f"/v2/models/{model}/infer", InferenceResponse, request))


assert [it.name for it in call("/v2/models/topk", MetadataModelResponse).outputs] == ["values", "indices"]

a = np.float32([[1, 4, 2], [9, 5, 7]])
best = InferenceRequest(
    inputs=[NumpyCodec.encode_input("x", a)],
    parameters=Parameters(content_type="np", k=2),
    outputs=[RequestOutput(name="indices", parameters=Parameters(content_type="np"))],
)
assert_array_equal(infer("topk", best), np.int64([[1, 2], [0, 2]]), strict=True)

program = sys.argv[1]
assert call(f"/v2/models/{program}", MetadataModelResponse).versions == ["1", "2"]
assert_array_equal(infer(f"{program}/versions/1", NumpyRequestCodec.encode_request(a.T)), 2 * a.T, strict=True)

a[0, 0] = np.nan
assert_array_equal(infer("negative", NumpyRequestCodec.encode_request(a)), -a, strict=True)

frame = pd.DataFrame({"a": [1.5, None], "b": [2, 3]})
assert_array_equal(infer("add", PandasCodec.encode_request(frame)), np.float64([[3.5], [np.nan]]), strict=True)

print(call("/v2", MetadataServerResponse).name)
