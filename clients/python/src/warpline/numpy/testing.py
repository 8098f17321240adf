"""As `numpy.testing`. Each assertion fetches the arrays that it is given, and has NumPy compare and describe them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ._core import host, ndarray


def _fetched(value: Any) -> Any:
    if isinstance(value, ndarray):
        return host(value)
    if isinstance(value, dict):
        return {key: _fetched(item) for key, item in value.items()}
    return [_fetched(item) for item in value] if isinstance(value, list | tuple) else value


def __getattr__(name: str) -> Callable[..., Any]:
    if not name.startswith("assert_") or not hasattr(np.testing, name):
        raise AttributeError(f"warpline.numpy.testing has no {name!r}")
    assertion: Callable[..., Any] = getattr(np.testing, name)
    if not name.endswith(("equal", "close", "less", "ulp")):
        return assertion

    @functools.wraps(assertion)
    def on_host(*args: Any, **kwargs: Any) -> Any:
        return assertion(*_fetched(args), **_fetched(kwargs))

    return on_host
