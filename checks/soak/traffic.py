"""One client's share of a soak: a bit of everything that takes memory, with every answer checked."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from warpline import WarplineError

from checks.expect import require
from harness.client import Client, Json


class Traffic:
    """Values are small whole numbers, so that every result is exact."""

    def __init__(self, client: Client, monitor: Client, seed: int) -> None:
        self._monitor = monitor
        self._client = client
        self._name = f"soak{seed}"
        self._random = np.random.default_rng(seed)
        self._kinds: list[Callable[[], None]] = [
            *[self._small_sum] * 12,
            *[self._fused_steps] * 4,
            *[self._product] * 2,
            self._large_sum,
            self._refusal,
            self._vanish,
            self._stored_tensor,
            self._background_job,
            self._scrape,
        ]

    def step(self) -> None:
        self._kinds[self._size(len(self._kinds)) - 1]()

    def _small_sum(self) -> None:
        self._sum(self._size(2048))

    def _large_sum(self) -> None:
        self._sum(self._size(1 << 20))

    def _sum(self, length: int) -> None:
        a, b = self._values(length), self._values(length)
        self._check([{"op": "add", "a": "a", "b": "b"}], {"a": a, "b": b}, a + b)

    def _fused_steps(self) -> None:
        x, scalar, step = self._values(self._size(64), 64), self._size(1000), f"step{self._size(1 << 30)}"
        steps: list[Json] = [{"id": step, "op": "multiply", "a": "x", "b": scalar}, {"op": "sum", "x": step, "axis": 1}]
        self._check(steps, {"x": x}, (x * scalar).sum(1))

    def _product(self) -> None:
        a, b = self._values(self._size(256), 128), self._values(128, self._size(256))
        self._check([{"op": "matmul", "a": "a", "b": "b"}], {"a": a, "b": b}, a @ b)

    def _refusal(self) -> None:
        """This one fails on the device, with all its memory taken."""
        reply = self._client.send("POST", "/v1/ops/take", {"x": [1, 2], "indices": [2 + self._size(1000)]})
        require(reply.status == 422, reply.text)

    def _vanish(self) -> None:
        length = 1024 + self._size(1 << 21)
        self._client.begin("/v1/ops/abs", raw_headers(length), bytes(length // 2)).close()

    def _stored_tensor(self) -> None:
        x = self._values(self._size(1024), 64)
        with self._client.stored(self._name, x, "float32"):
            self._check([{"op": "sum", "x": self._name, "axis": 0}], {}, x.sum(0))

    def _background_job(self) -> None:
        scalar = self._size(1000)
        accepted = self._client.send("POST", "/v1/ops/add", {"a": [1], "b": scalar}, {"Prefer": "respond-async"})
        path = accepted.headers["Location"]
        job = self._client.get(f"{path}?wait=30")
        require(job["status"] == "succeeded" and job["outputs"]["result"]["data"] == [1 + scalar], str(job))
        self._client.send("DELETE", path)

    def _scrape(self) -> None:
        require(self._monitor.send("GET", "/actuator/prometheus").status == 200, "the metrics were refused")

    def _check(self, steps: list[Json], inputs: dict[str, NDArray[Any]], expected: NDArray[Any]) -> None:
        job = {"steps": [*steps[:-1], {"id": "answer", **steps[-1]}]}
        try:
            outputs, _ = self._client.outputs(job, inputs)
        except WarplineError as refusal:
            if refusal.status != 429:
                raise
            time.sleep(1)
        else:
            require(np.array_equal(outputs["answer"], expected), f"a wrong answer to {job}")

    def _size(self, most: int) -> int:
        return int(self._random.integers(1, most, endpoint=True))

    def _values(self, *shape: int) -> NDArray[np.float32]:
        return self._random.integers(-8, 9, shape, np.int8).astype(np.float32)


def raw_headers(length: int) -> dict[str, str]:
    """For a body of so many bytes, as a vector."""
    return {"Warpline-Dtype": "int8", "Warpline-Shape": str(length), "Content-Length": str(length)}
