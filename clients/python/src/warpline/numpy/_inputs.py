"""Takes NumPy's arrays from the client to the service, so that later changes to them are not seen."""

from __future__ import annotations

import hashlib
import os
import weakref
from typing import Any, NamedTuple

import numpy as np

from .. import _evaluation, _trace
from .._arrays import Array
from .._evaluation import remembered
from .._jobs import Runner
from .._nodes import Value
from .._values import constant

# From this size an array is sent at once, which saves a copy of it on the client.
_SENT_AT_ONCE = 4 << 20
_REMEMBERED_BYTES, _MOST_REMEMBERED = 1024, 64


class _Seen(NamedTuple):
    owner: weakref.ref[Any]
    digest: bytes
    value: Value


def sent(array: Array, runner: Runner | None) -> Value:
    """The value of an array that the user has asked to have on the service."""
    if array.nbytes >= _SENT_AT_ONCE and _trace.current() is None:
        return _evaluation.upload(array, runner or _evaluation.default_runner())
    return constant(np.array(array, order="C"), runner)


def operand(array: Array, runner: Runner | None = None) -> Value:
    """The value of an array that is used as an operand.

    A loop may use the same one in each round. So its value is remembered for as long as NumPy keeps its memory, and
    serves again if the elements have the same digest.
    """
    if array.nbytes < _REMEMBERED_BYTES:
        return constant(np.array(array, order="C"), runner)
    key = array.__array_interface__["data"][0], array.shape, array.strides, array.dtype, runner, os.getpid()
    dense = np.asarray(array, order="C")
    digest = hashlib.sha256(dense.reshape(-1).view(np.uint8).data).digest()
    seen: _Seen | None = remembered.pop(key, None)
    if seen is None or seen.digest != digest or seen.value.runner not in (None, runner or _evaluation.default_runner()):
        owner = array.base if isinstance(array.base, np.ndarray) else array
        value = constant(dense.copy() if dense is array else dense, runner)
        seen = _Seen(weakref.ref(owner, lambda _: remembered.pop(key, None)), digest, value)
    remembered[key] = seen
    for oldest in list(remembered)[:-_MOST_REMEMBERED]:
        remembered.pop(oldest, None)
    return seen.value
