"""Turns the tables and columns of pandas, Polars and Arrow into arrays, by the rules that the service has for files.

None of those packages is imported here: a value can be one of theirs only if the caller has imported it.
"""

import decimal
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The column in which pandas saves an index that has no name.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def table_values(values: Any) -> NDArray[Any] | None:
    """A table as a matrix, or a column as a vector. A column of lists is a matrix too. Any other value gives None."""
    if pandas := sys.modules.get("pandas"):
        if isinstance(values, pandas.DataFrame):
            if len(dtypes := set(values.dtypes)) == 1 and all(map(_is_numeric, dtypes)):
                return np.asarray(values)
            return _side_by_side(len(values), values.items(), _of_pandas)
        if isinstance(values, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
            return _of_pandas(getattr(values, "name", None), pandas.Series(values))
    if polars := sys.modules.get("polars"):
        if isinstance(values, polars.DataFrame):
            return _side_by_side(len(values), values.to_dict().items(), _of_polars)
        if isinstance(values, polars.Series):
            return _of_polars(values.name, values)
        if isinstance(values, polars.LazyFrame):
            raise TypeError("a LazyFrame has no values yet; send collect()")
    if arrow := sys.modules.get("pyarrow"):
        if isinstance(values, arrow.Table | arrow.RecordBatch):
            return _side_by_side(len(values), zip(values.schema.names, values.columns, strict=True), _of_arrow)
        if isinstance(values, arrow.Array | arrow.ChunkedArray):
            return _of_arrow(None, values)
    return None


def _of_pandas(name: object, column: Any) -> NDArray[Any]:
    if _is_numeric(column.dtype):
        return np.asarray(column)
    if hasattr(column.dtype, "pyarrow_dtype"):
        return _of_arrow(name, sys.modules["pyarrow"].array(column))
    present = column.dropna()
    if column.dtype != object:
        values = np.asarray(present, getattr(column.dtype, "numpy_dtype", None))
    elif all(isinstance(it, list | tuple | np.ndarray) for it in present) and len(present):
        _width(name, np.array([len(it) for it in present]))
        values = np.array(present.tolist())
    elif all(isinstance(it, decimal.Decimal) for it in present):
        values = np.array(present, np.float64)
    else:  # This is how `read_csv` gives a column of bools with gaps.
        values = np.asarray(present.infer_objects())
    if values.ndim > 2 or not _is_numeric(values.dtype):
        raise _not_numbers(name, column.dtype)
    return _with_gaps(name, values, np.asarray(column.isna()))


def _of_polars(name: object, column: Any) -> NDArray[Any]:
    polars, present = sys.modules["polars"], column.drop_nulls()
    if isinstance(column.dtype, polars.List | polars.Array) and not column.dtype.inner.is_nested():
        lists = present.arr if isinstance(column.dtype, polars.Array) else present.list
        width = _width(name, lists.len().to_numpy())
        values = _of_polars(name, present.reshape((-1,))).reshape(len(present), width)
    elif isinstance(column.dtype, polars.Decimal | polars.Null):
        values = np.array(present.to_list(), np.float64)
    elif (column.dtype.is_numeric() and "128" not in str(column.dtype)) or column.dtype == polars.Boolean:
        values = present.to_numpy()
    else:
        raise _not_numbers(name, column.dtype)
    return _with_gaps(name, values, column.is_null().to_numpy())


def _of_arrow(name: object, column: Any) -> NDArray[Any]:
    arrow, kind = sys.modules["pyarrow"], column.type
    present = (column.combine_chunks() if isinstance(column, arrow.ChunkedArray) else column).drop_null()
    if (
        isinstance(kind, arrow.ListType | arrow.LargeListType | arrow.FixedSizeListType)
        and not kind.value_type.num_fields
    ):
        width = _width(name, np.asarray(present.value_lengths()))
        values = _of_arrow(name, present.flatten()).reshape(len(present), width)
    elif arrow.types.is_decimal(kind) or arrow.types.is_null(kind):
        values = np.array(present.to_pylist(), np.float64)
    elif arrow.types.is_integer(kind) or arrow.types.is_floating(kind) or arrow.types.is_boolean(kind):
        values = np.asarray(present)
    else:
        raise _not_numbers(name, kind)
    return _with_gaps(name, values, np.asarray(column.is_null()))


def _side_by_side(rows: int, named: Iterable[tuple[object, Any]], read: Callable[..., NDArray[Any]]) -> NDArray[Any]:
    """Promotes the columns' types as NumPy does. Each package's own conversion has other rules, or gives objects."""
    columns = [(name, read(name, it)) for name, it in named if not _UNNAMED_INDEX.fullmatch(str(name))]
    matrix = np.column_stack([values for _, values in columns]) if columns else np.empty((rows, 0))
    if matrix.dtype == np.float64:
        for name, values in columns:
            _require_exact(name, values, "is beside columns that make the table float64; convert it, or send it alone")
    return matrix


def _with_gaps(name: object, present: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    """A missing value becomes NaN, so a column of integers or bools that has one becomes float64."""
    if not missing.any():
        return present
    _require_exact(name, present, "has missing values, which make it float64; fill them or drop them")
    dtype = present.dtype if present.dtype.kind == "f" else np.float64
    values = np.full((len(missing), *present.shape[1:]), np.nan, dtype)
    values[~missing] = present
    return values


def _require_exact(name: object, values: NDArray[Any], cause: str) -> None:
    if values.dtype.kind in "iu":
        large = values[np.abs(values.astype(np.float64)) >= 2**53]
        if any(float(it) != it for it in map(int, large)):
            raise TypeError(f"{_column(name)} has integers that float64 would round, and {cause}")


def _width(name: object, lengths: NDArray[Any]) -> int:
    """The one length of a column's lists."""
    if len(found := np.unique(lengths)) > 1:
        raise ValueError(f"{_column(name)} has lists of {found[0]} to {found[-1]} elements; make them equally long")
    return int(found.max(initial=0))


def _is_numeric(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and (dtype.kind in "biuf" or dtype.name == "bfloat16")


def _not_numbers(name: object, dtype: object) -> TypeError:
    return TypeError(f"{_column(name)} holds {dtype}, not numbers or bools; drop or convert it")


def _column(name: object) -> str:
    return "the column" if name in (None, "") else f"the column {name!r}"
