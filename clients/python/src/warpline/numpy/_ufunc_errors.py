"""NumPy's modes for floating-point errors.

They govern what the service reports, which is bad casts and integer division by 0. Float arithmetic on a device gives
infinities and NaN with no notice, so asking to trap those gets a warning.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ._core import warn

__all__ = ["errstate", "seterr"]


def errstate(**modes: Any) -> np.errstate:
    """NumPy's own context, in which the given modes hold."""
    _warn_of_traps(modes)
    return np.errstate(**modes)


def seterr(all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None) -> Any:
    """Sets NumPy's own modes, and returns the old ones."""
    modes = {"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid}
    _warn_of_traps(modes)
    return np.seterr(**modes)


def _warn_of_traps(modes: dict[str, Any]) -> None:
    if any(mode in ("raise", "call", "print", "log") for mode in modes.values()):
        warn("Warpline traps no errors of float arithmetic; test results with isfinite instead", UserWarning)
