"""Turns what callers hold, such as lists and tables, into arrays of the service's types."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._tables import table_values

Array = NDArray[Any]

DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")),
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
)


def as_array(values: object) -> Array:
    """As `np.asarray`, but it refuses values whose meaning that would lose, and reads tables."""
    array = np.asarray(with_plain_arrays(values))
    if array.dtype.name not in DTYPES:
        raise TypeError(f"Warpline has no {array.dtype.name} arrays; use one of {', '.join(DTYPES)}")
    return array


def bare_or_array(values: object) -> object:
    """Python's own numbers and lists stay bare, and so take the type of the tensor or parameter that they are for."""
    bare = isinstance(values, list | tuple | int | float) and not isinstance(values, np.generic)
    return with_plain_arrays(values) if bare else as_array(values)


def with_plain_arrays(values: Any) -> Any:
    """The same nested lists, with each array, table or column in them as a plain array. Numbers stay as they are."""
    if _is_scalar(type(values)):
        return values
    if isinstance(values, Sequence) and not isinstance(values, memoryview | bytearray):
        if all(map(_is_scalar, set(map(type, values)))):
            return values
        return [with_plain_arrays(item) for item in values]
    # SciPy is not imported here: a value can be one of its own only if the caller has imported it.
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(values):
        raise TypeError(f"Warpline has no sparse arrays, and this is SciPy's {type(values).__name__}; send toarray()")
    if (table := table_values(values)) is not None:
        return table
    array = np.asanyarray(values)
    if np.ma.is_masked(array):
        raise TypeError("Warpline has no masked arrays; send filled() or compressed()")
    return np.asarray(array)


def _is_scalar(kind: type) -> bool:
    return issubclass(kind, int | float | str | bytes | np.generic)
