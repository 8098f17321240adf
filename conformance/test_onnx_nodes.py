"""ONNX's own node tests, through PUT and POST. Each must give the expected answer, or be refused.

ONNX_NODE_TESTS narrows them to the names that match a pattern, and `-s` then shows why each was refused.
"""

import os
import re
import warnings
from typing import Any

import numpy as np
import pytest

from conformance.models import Models, outputs
from conformance.service import Reply

onnx = pytest.importorskip("onnx")

LEAST_PASSING = 1150
REFUSALS = (400, 413, 422)
# Their expected values come from NumPy's generator, which the standard does not require.
DRAWS = re.compile(r"test_(bernoulli|training_dropout(?!_zero))")
# These graphs add 1 to a number below its rounding error, and expect the exact result, which their type can't give.
ROUNDED_AWAY = re.compile(r"test_logsoftmax_small_log_probability.*expanded")
# These expect float32's rounding noise, some 2e-7, where the exact answer is 0.
NOISY = re.compile(r"test_dft_inverse")
# These are two steps of each half type, since the expected values were rounded in another order.
HALF_TOLERANCES = {"float16": 2**-9, "bfloat16": 2**-6}


def cases() -> list[Any]:
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return collect_testcases(None)


def as_array(value: Any) -> np.ndarray:
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


def refusal(reply: Reply) -> str | None:
    assert reply.status in (200, 201, *REFUSALS), reply.body[:600]
    return reply.problem(reply.status)["detail"] if reply.status in REFUSALS else None


def compare(case: Any, got: np.ndarray, expected: np.ndarray) -> None:
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if DRAWS.match(case.name):
        return
    if got.dtype.kind in "biu":
        np.testing.assert_array_equal(got, expected)
        return
    rtol = max(case.rtol, HALF_TOLERANCES.get(got.dtype.name, 0))
    atol = (
        float(np.finfo(got.dtype).eps)
        if ROUNDED_AWAY.match(case.name)
        else 1e-6
        if NOISY.match(case.name)
        else case.atol
    )
    np.testing.assert_allclose(got.astype("float64"), expected.astype("float64"), rtol, atol)


def run(models: Models, name: str, case: Any) -> str | None:
    """Gives the reason if the case is refused."""
    if reason := refusal(models.send(name, case.model.SerializeToString())):
        return reason
    graph = case.model.graph
    for given, expected in case.data_sets:
        inputs = {info.name: as_array(value) for info, value in zip(graph.input, given, strict=False)}
        reply = models.call(name, inputs=inputs)
        if reason := refusal(reply):
            return reason
        got = outputs(reply)
        for info, value in zip(graph.output, expected, strict=True):
            compare(case, got[info.name], as_array(value))
    return None


def test_every_node_test_passes_or_is_refused(models: Models) -> None:
    pattern = os.environ.get("ONNX_NODE_TESTS")
    name = models.new_name()
    passed, wrong = 0, []
    for case in cases():
        if not re.search(pattern or "", case.name):
            continue
        try:
            reason = run(models, name, case)
        except AssertionError as error:
            wrong.append(f"{case.name}: {' '.join(str(error).split())[:400]}")
            continue
        passed += reason is None
        if reason and pattern:
            print(f"refused {case.name}: {reason}")
    print(f"{passed} passed")
    assert not wrong, "\n".join(wrong)
    assert passed >= (1 if pattern else LEAST_PASSING)
