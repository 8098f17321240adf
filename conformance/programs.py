"""Saved programs, as the tests use them."""

import json
import uuid
from collections.abc import Mapping
from typing import Any

import numpy as np

from conformance.dtypes import Array
from conformance.service import Reply, Service, to_json


class Programs:
    """A test's own programs, under names that no other test has."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.names: list[str] = []

    def put(self, document: Mapping[str, Any], name: str | None = None) -> str:
        if name is None:
            name = f"test-{uuid.uuid4().hex}"
            self.names.append(name)
        body = json.dumps({**document, "device": self.service.device}, default=to_json).encode()
        reply = self.service.request("PUT", f"/v1/programs/{name}", body)
        assert reply.status in (200, 201), reply.body
        return name

    def call(self, name: str, **fields: object) -> Reply:
        return self.service.post_json(f"/v1/programs/{name}", fields, encoding="base64")

    def delete(self, name: str) -> Reply:
        return self.service.request("DELETE", f"/v1/programs/{name}")

    def delete_all(self) -> None:
        while self.names:
            assert self.delete(self.names.pop()).status in (204, 404)


def whole(rng: np.random.Generator, *shape: int) -> Array:
    """Small whole numbers as float32, whose products and sums are exact in any order."""
    return rng.integers(-8, 9, shape).astype("float32")
