"""Types and their promotion. The types are NumPy's own objects, and the rules are NumPy 2's."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from .._arrays import DTYPES
from .._ndarray import ndarray

__all__ = ["can_cast", "finfo", "iinfo", "isdtype", "result_type"]

DType = np.dtype[Any]
_WEAK = (bool, int, float, complex)
_CLIENT_KINDS = {"U": "strings", "S": "strings", "T": "strings", "O": "objects", "V": "records", "M": "dates"}


def is_weak(x: object) -> bool:
    """Whether it is one of Python's own numbers, which take their type from the arrays that they meet."""
    return type(x) in _WEAK or (isinstance(x, _WEAK) and not isinstance(x, np.generic))


def as_dtype(dtype: Any) -> DType:
    """The type for any of NumPy's spellings, if the service has it."""
    return _supported(np.dtype(dtype))


@functools.cache
def _supported(dtype: DType) -> DType:
    if dtype.name not in DTYPES:
        if kind := _CLIENT_KINDS.get(dtype.kind):
            raise TypeError(f"Warpline has no arrays of {kind}; keep them in NumPy's own arrays")
        raise TypeError(f"Warpline has no {dtype.name} arrays; use one of {', '.join(DTYPES)}")
    return np.dtype(dtype.name)


def _dtype_of(x: Any) -> Any:
    return x.dtype if isinstance(x, ndarray) else x


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The type that arrays, types and Python's numbers promote to."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> bool:
    return bool(np.can_cast(_dtype_of(from_), to, casting))


def finfo(type: Any, /) -> Any:
    return np.finfo(_dtype_of(type))


def iinfo(type: Any, /) -> Any:
    return np.iinfo(_dtype_of(type))


def isdtype(dtype: Any, kind: Any) -> bool:
    return np.isdtype(dtype, kind)
