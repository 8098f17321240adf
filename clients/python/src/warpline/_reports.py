"""What the service says of a launch of a user's own kernel."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class KernelParameter:
    """A parameter as the compiler reports it. `dtype` is that of its value or its elements, if a tensor can have it."""

    type: str
    dtype: str | None
    pointer: bool
    const: bool


@dataclass(frozen=True)
class KernelReport:
    """What a kernel needs, and what its launch did.

    `registers` and `spill_bytes` are a thread's, and `shared_bytes` a block's. `log` has the compiler's warnings.
    Only a real run has `ms`, `occupancy` and `printed`. With `repeats`, `ms` is the median, between `min_ms` and
    `max_ms`. Only a dry run has `parameters` and `ptx`.
    """

    entry: str
    grid: tuple[int, ...] | None
    block: tuple[int, ...] | None
    registers: int
    shared_bytes: int
    spill_bytes: int
    occupancy: float | None
    ms: float | None
    min_ms: float | None
    max_ms: float | None
    log: str = field(repr=False)
    printed: str = field(repr=False)
    parameters: tuple[KernelParameter, ...] | None = field(repr=False)
    ptx: str | None = field(repr=False)

    @classmethod
    def _of(cls, kernel: Mapping[str, Any]) -> KernelReport:
        parameters = tuple(
            KernelParameter(it["type"], it.get("dtype"), it["pointer"], it["const"])
            for it in kernel.get("parameters", ())
        )
        return cls(
            kernel["entry"],
            tuple(kernel["grid"]) if "grid" in kernel else None,
            tuple(kernel["block"]) if "block" in kernel else None,
            kernel["registers"],
            kernel["sharedBytes"],
            kernel["spillBytes"],
            kernel.get("occupancy"),
            kernel.get("ms"),
            kernel.get("minMs"),
            kernel.get("maxMs"),
            kernel.get("log", ""),
            kernel.get("printed", ""),
            parameters if "parameters" in kernel else None,
            kernel.get("ptx"),
        )
