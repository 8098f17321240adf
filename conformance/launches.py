"""Jobs with users' kernels, as the tests use them. Each gets a dry run, so a host with no GPU still checks it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from conformance.dtypes import Array
from conformance.programs import whole
from conformance.service import Reply, Service, to_json

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "kernels"


def out(name: str, *shape: int | str) -> dict[str, Any]:
    return {"output": name, "shape": shape}


def report(reply: Reply) -> dict[str, Any]:
    """The reply's entry for its one launch."""
    [entry] = [kernel for kernel in reply.ok().document["kernels"] if kernel["name"] == "launch"]
    return dict(entry)


def unless_missing(reply: Reply) -> Reply:
    """Skips the test if the service's host lacks NVRTC, the toolkit's headers or the sanitizer."""
    problem = reply.document if reply.status == 422 else {"code": "", "detail": ""}
    if problem["code"] == "library_missing" or "headers are not installed" in problem["detail"]:
        pytest.skip(problem["detail"])
    return reply


@dataclass(frozen=True)
class Planned:
    """A job whose dry run has passed. To run it with no GPU skips the test, so plan all of a test's jobs first."""

    launches: "Launches"
    path: str
    document: Mapping[str, Any]
    plan: Reply

    def run(self, **options: object) -> Reply:
        self.launches.need_gpu()
        return unless_missing(self.launches.service.post_json(self.path, self.document, encoding="base64", **options))

    def submit(self) -> str:
        """Runs it in the background, and gives the job's path."""
        self.launches.need_gpu()
        body = json.dumps(self.document, default=to_json).encode()
        reply = self.launches.service.post(self.path, body, {"Prefer": "respond-async"})
        assert reply.status == 202, reply.body
        return f"/v1/jobs/{reply.document['id']}"


class Launches:
    def __init__(self, service: Service) -> None:
        self.service = service

    def plan(self, source: str, *arguments: object, **fields: object) -> Planned:
        """One launch. Among the fields are the inputs that its arguments name."""
        return self.plan_call("/v1/ops/launch", {"source": source, "arguments": arguments, **fields})

    def plan_job(self, *steps: Mapping[str, Any], **fields: object) -> Planned:
        return self.plan_call("/v1/jobs", {"steps": steps, **fields})

    def plan_call(self, path: str, document: Mapping[str, Any]) -> Planned:
        return Planned(self, path, document, self.dry_run(path, document).ok())

    def dry_run(self, path: str, document: Mapping[str, Any]) -> Reply:
        return unless_missing(self.service.post_json(path, document, dryRun="true"))

    def need_gpu(self) -> None:
        if not self.service.on_gpu:
            pytest.skip("needs a GPU: --device=cuda. Its dry run passed")


@dataclass(frozen=True)
class Example:
    """A launch of a kernel in examples/kernels, and what NumPy says that it gives."""

    file: Path
    fields: Mapping[str, Any]
    inputs: Mapping[str, Array]
    arguments: list[Any]
    outputs: Mapping[str, Array]
    printed: frozenset[str] = frozenset()

    def check_printed(self, printed: str) -> None:
        assert sorted(printed.splitlines()) == sorted(self.printed)


def example(name: str, rng: np.random.Generator) -> Example:
    file = EXAMPLES / f"{name}.cu"
    if name == "hello":
        lines = frozenset(f"Hello from thread {thread} of block {block}" for block in range(2) for thread in range(4))
        return Example(file, {"grid": 2, "block": 4}, {}, [], {}, lines)
    if name == "vector_add":
        a, b = rng.standard_normal((2, 1000), "float32")
        return Example(file, {"threads": 1000}, {"a": a, "b": b}, ["a", "b", out("c", 1000), 1000], {"c": a + b})
    if name == "racy_sum":
        # Only each block's first thread has something to add, so the race cannot change the sum.
        x = np.where(np.arange(1000) % 256, np.float32(0), whole(rng, 1000))
        return Example(file, {"threads": 1000}, {"x": x}, ["x", out("total", 1), 1000], {"total": x.sum(keepdims=True)})
    m, n, k = 67, 33, 45
    if name == "int_product":
        a, b = (rng.integers(-(2**31), 2**31, shape, "int32") for shape in ((m, k), (k, n)))
    else:
        a, b = whole(rng, m, k), whole(rng, k, n)
    fields = {"threads": [n, m], "block": [16, 16]} | ({"entry": f"{name}<16>"} if name == "tiled_product" else {})
    return Example(file, fields, {"a": a, "b": b}, ["a", "b", out("c", m, n), m, n, k], {"c": a @ b})
