"""Devices, and the standard's inspection of the namespace."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._client import Client
from .._evaluation import default_runner
from .._jobs import Runner
from .._values import MAX_RANK

__all__ = ["__array_namespace_info__"]

_STANDARD_DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float32", "float64", "complex64", "complex128"),
)


@dataclass(frozen=True)
class Device:
    """A Warpline service, as one client reaches it. The service chooses among its own GPUs."""

    _runner: Runner

    def __repr__(self) -> str:
        return f"<Device {self._runner.http._url}>"


def runner_of(device: object) -> Runner | None:
    """The service that a function's `device` names: an array's `device`, or a `Client`."""
    if device is None:
        return None
    if not isinstance(device, Device | Client):
        raise ValueError(f"a device is a warpline.Client, or the device of an array, and not {device!r}")
    return device._runner


class __array_namespace_info__:
    """What the namespace can do, and its types and devices."""

    def capabilities(self) -> dict[str, object]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_RANK}

    def default_device(self) -> Device:
        return Device(default_runner())

    def devices(self) -> tuple[Device, ...]:
        return (self.default_device(),)

    def default_dtypes(self, *, device: object = None) -> dict[str, np.dtype[Any]]:
        runner_of(device)
        names = {"real floating": "float64", "complex floating": "complex128", "integral": "int64", "indexing": "int64"}
        return {kind: np.dtype(name) for kind, name in names.items()}

    def dtypes(self, *, device: object = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        runner_of(device)
        return {name: np.dtype(name) for name in _STANDARD_DTYPES if kind is None or np.isdtype(np.dtype(name), kind)}
