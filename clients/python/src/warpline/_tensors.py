"""Tensors that stay on the service."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from . import _wire
from ._arrays import Array, bare_or_array
from ._transport import Transport, route


@dataclass(frozen=True)
class TensorInfo:
    """A stored tensor at one moment. `devices` are those that hold a copy, and `expires_at` is in ISO 8601.

    `columns` has the names of a tensor that was put as a table file, except in a list of tensors.
    """

    name: str
    dtype: str
    shape: tuple[int, ...]
    bytes: int
    version: int
    durable: bool
    expires_at: str | None
    devices: tuple[str, ...]
    columns: tuple[str, ...] = ()

    @classmethod
    def _of(cls, info: Mapping[str, Any]) -> TensorInfo:
        return cls(
            info["name"],
            info["dtype"],
            tuple(info["shape"]),
            info["bytes"],
            info["version"],
            info["durable"],
            info.get("expiresAt"),
            tuple(info.get("devices", ())),
            tuple(info.get("columns", ())),
        )


def matching(version: int | None) -> dict[str, str]:
    return {} if version is None else {"If-Match": f'"{version}"'}


class TensorRoutes:
    """Reads and writes one stored tensor.

    A write with `if_match` raises `ConflictError` unless the tensor has that version. Each write takes effect
    once, however often it is retried; with a `key` of your own, that holds across runs of your program too.
    """

    name: str
    _http: Transport

    def info(self) -> TensorInfo:
        return TensorInfo._of(self._http.json("GET", route("tensors", self.name, "info")))

    def get(self, start: int | None = None, stop: int | None = None) -> Array:
        """Downloads it, or its rows `start:stop`."""
        rows = None if start is None and stop is None else f"{start or 0}:{'' if stop is None else stop}"
        path = route("tensors", self.name, rows=rows, format="safetensors")
        arrays, _ = self._http.request("GET", path, _wire.read_tensors)
        return arrays[self.name]

    def append(self, rows: ArrayLike, *, if_match: int | None = None, key: str | None = None) -> range:
        """Adds rows, and says where they are."""
        info = self._write("POST", ["rows"], _wire.encode(bare_or_array(rows)), if_match, key)
        return range(info["start"], info["stop"])

    def update(
        self, indices: ArrayLike, values: ArrayLike, *, if_match: int | None = None, key: str | None = None
    ) -> TensorInfo:
        """Replaces the rows at `indices`."""
        body = _wire.form({"indices": bare_or_array(indices), "values": bare_or_array(values)})
        return TensorInfo._of(self._write("PATCH", ["rows"], body, if_match, key))

    def delete(self, *, if_match: int | None = None, key: str | None = None) -> None:
        self._write("DELETE", [], None, if_match, key)

    def _write(
        self, method: str, segments: list[str], body: _wire.Body | None, if_match: int | None, key: str | None
    ) -> Any:
        path = route("tensors", self.name, *segments)
        return self._http.json(method, path, body, headers=matching(if_match), idempotency_key=key)
