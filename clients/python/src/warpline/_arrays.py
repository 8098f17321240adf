"""Turns what callers hold, such as lists and frames, into arrays of the service's types."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")),
    "float16",
    "bfloat16",
    "float32",
    "float64",
)

# Up to here, float64 holds every integer.
_EXACT_IN_FLOAT64 = 2**53


def as_array(values: object) -> Array:
    """As `np.asarray`, but it refuses values whose meaning that would lose, and reads pandas' own types."""
    array = np.asarray(with_plain_arrays(values))
    if array.dtype.name not in DTYPES:
        raise TypeError(f"Warpline has no {array.dtype.name} arrays; use one of {', '.join(DTYPES)}")
    return array


def bare_or_array(values: object) -> object:
    """Python's own numbers and lists stay bare, and so take the type of the tensor or parameter that they are for."""
    bare = isinstance(values, list | tuple | int | float) and not isinstance(values, np.generic)
    return with_plain_arrays(values) if bare else as_array(values)


def with_plain_arrays(values: Any) -> Any:
    """The same nested lists, with each array, frame or column in them as a plain array. Numbers stay as they are."""
    if _is_scalar(type(values)):
        return values
    if isinstance(values, Sequence) and not isinstance(values, memoryview | bytearray):
        if all(map(_is_scalar, set(map(type, values)))):
            return values
        return [with_plain_arrays(item) for item in values]
    # Neither package is imported here: a value can be one of theirs only if the caller has imported it.
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(values):
        raise TypeError(f"Warpline has no sparse arrays, and this is SciPy's {type(values).__name__}; send toarray()")
    if pandas := sys.modules.get("pandas"):
        if isinstance(values, pandas.DataFrame):
            return _frame_values(values)
        if isinstance(values, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
            return _column_values(pandas.Series(values))
    array = np.asanyarray(values)
    if np.ma.is_masked(array):
        raise TypeError("Warpline has no masked arrays; send filled() or compressed()")
    return np.asarray(array)


def _is_scalar(kind: type) -> bool:
    return issubclass(kind, int | float | str | bytes | np.generic)


def _frame_values(frame: Any) -> Array:
    """The columns side by side, promoted as in NumPy. pandas itself gives objects for most mixes of types."""
    dtypes = set(frame.dtypes)
    if len(dtypes) <= 1 and all(isinstance(dtype, np.dtype) and dtype.name in DTYPES for dtype in dtypes):
        return np.asarray(frame)
    return np.array([_column_values(column) for _, column in frame.items()]).T


def _column_values(column: Any) -> Array:
    """A missing value becomes NaN, so a column of integers or bools that has one becomes float64."""
    if column.dtype == object:  # This is how `read_csv` gives a column of bools with gaps.
        column = column.convert_dtypes()
    dtype = getattr(column.dtype, "numpy_dtype", None)
    if dtype is None or dtype.name not in DTYPES:
        array: Array = np.asarray(column)
    elif not column.hasnans:
        array = column.to_numpy(dtype)
    else:
        present = column.dropna().to_numpy(dtype)
        if dtype.kind in "iu" and max(int(present.max(initial=0)), -int(present.min(initial=0))) > _EXACT_IN_FLOAT64:
            raise TypeError(
                f"the column {column.name!r} has missing values, and integers that float64 would round; "
                "send fillna() or dropna()"
            )
        array = column.to_numpy(dtype if dtype.kind == "f" else np.float64, na_value=np.nan)
    if array.dtype.name not in DTYPES:
        raise TypeError(f"the column {column.name!r} holds {column.dtype}, not numbers or bools; drop or convert it")
    return array
