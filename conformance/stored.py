"""Stored tensors, as the tests use them."""

import uuid
from typing import Any

import numpy as np

from conformance.dtypes import Array
from conformance.service import Reply, Service


class Stored:
    """A test's own tensors, under names that no other test has."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._names: list[str] = []

    def new_name(self) -> str:
        name = f"test-{uuid.uuid4().hex}"
        self._names.append(name)
        return name

    def put(self, array: Array, durable: bool = True) -> str:
        name = self.new_name()
        reply = self._send("PUT", f"{name}?durable={durable}", array)
        assert reply.status == 201, reply.body
        return name

    def replace(self, name: str, array: Array) -> None:
        self._send("PUT", f"{name}?durable=false", array).ok()

    def append(self, name: str, rows: Array) -> None:
        self._send("POST", f"{name}/rows", rows).ok()

    def update(self, name: str, indices: list[int], rows: Array) -> None:
        self._send("PATCH", f"{name}/rows?indices={','.join(map(str, indices))}", rows).ok()

    def info(self, name: str) -> Any:
        return self.service.request("GET", f"/v1/tensors/{name}/info").ok().document

    def delete_all(self) -> None:
        while self._names:
            assert self.service.request("DELETE", f"/v1/tensors/{self._names.pop()}").status in (204, 404)

    def _send(self, method: str, path: str, array: Array) -> Reply:
        headers = {"Warpline-Dtype": array.dtype.name, "Warpline-Shape": ",".join(map(str, array.shape))}
        return self.service.request(method, f"/v1/tensors/{path}", array.reshape(-1).view(np.uint8).data, headers)
