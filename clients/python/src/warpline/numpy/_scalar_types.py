"""The scalar types, such as `float32`. Each equals NumPy's own, but converts an array on the service."""

from __future__ import annotations

import builtins
from typing import Any

import numpy as np

from ._core import ndarray
from ._creation import array

__all__ = [
    "bool", "bool_", "byte", "cdouble", "complex128", "complex64", "csingle", "double", "float16", "float32", "float64",
    "half", "int16", "int32", "int64", "int8", "int_", "intc", "intp", "long", "longlong", "short", "single", "ubyte",
    "uint", "uint16", "uint32", "uint64", "uint8", "uintc", "uintp", "ulong", "ulonglong", "ushort",
]  # fmt: skip


class _ScalarType(type):
    """The class of a subclass of one of NumPy's scalar types. NumPy takes that for the type itself, as a dtype."""

    __base__: type[np.generic]

    def __call__(cls, *arguments: Any) -> Any:
        given = arguments[0] if len(arguments) == 1 else None
        if isinstance(given, ndarray | list | tuple | range) or getattr(given, "shape", ()) != ():
            converted = array(given, cls.__base__)
            return converted if converted.ndim else converted[()]
        return cls.__base__(*arguments)

    def __instancecheck__(cls, x: object) -> builtins.bool:
        return x._is_scalar and x.dtype == cls.__base__ if isinstance(x, ndarray) else isinstance(x, cls.__base__)

    def __subclasscheck__(cls, other: type) -> builtins.bool:
        return issubclass(other, cls.__base__)

    def __eq__(cls, other: object) -> builtins.bool:
        return builtins.bool(cls.__base__ == (other.__base__ if isinstance(other, _ScalarType) else other))

    def __hash__(cls) -> int:
        return hash(cls.__base__)


_made: dict[type, Any] = {}


def _like(theirs: type) -> Any:
    return _made.setdefault(theirs, _ScalarType(theirs.__name__, (theirs,), {"__module__": __package__}))


bool = bool_ = _like(np.bool_)
int8 = byte = _like(np.int8)
int16 = short = _like(np.int16)
uint8 = ubyte = _like(np.uint8)
uint16 = ushort = _like(np.uint16)
int32, int64, uint32, uint64 = map(_like, (np.int32, np.int64, np.uint32, np.uint64))
intc, long, longlong, int_, intp = map(_like, (np.intc, np.long, np.longlong, np.int_, np.intp))
uintc, ulong, ulonglong, uint, uintp = map(_like, (np.uintc, np.ulong, np.ulonglong, np.uint, np.uintp))
float16 = half = _like(np.float16)
float32 = single = _like(np.float32)
float64 = double = _like(np.float64)
complex64 = csingle = _like(np.complex64)
complex128 = cdouble = _like(np.complex128)
