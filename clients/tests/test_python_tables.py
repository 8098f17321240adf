"""The Python client on the tables and columns of pandas, Polars and Arrow."""

import datetime
import decimal
import io
import subprocess
import sys
import urllib.request
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import warpline
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning")

DTYPES = ["bool", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
HOLDERS = {
    "arrow": lambda table: table,
    "arrow in chunks": lambda table: pa.concat_tables([table.slice(0, 1), table.slice(1)]),
    "record batch": lambda table: pa.record_batch([it.combine_chunks() for it in table.columns], schema=table.schema),
    "polars": pl.from_arrow,
    "pandas on arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.fixture(params=HOLDERS)
def table(request):
    return lambda **columns: HOLDERS[request.param](pa.table(columns))


@pytest.fixture
def check(wl):
    return lambda values, expected: assert_array_equal(wl.lazy(values).compute(), np.asarray(expected), strict=True)


def test_columns_keep_their_type_or_promote_as_in_numpy(check, table, rng):
    columns = {dtype: rng.integers(0, 100, 5).astype(dtype) for dtype in DTYPES}
    for picked in [*([dtype] for dtype in DTYPES), ["u1", "i1"], ["f2", "bool", "u2"], ["f4", "i4"], ["u8", "i8"]]:
        check(table(**{it: columns[it] for it in picked}), np.stack([columns[it] for it in picked], 1))


def test_a_missing_value_is_nan_and_makes_integers_and_bools_float64(check, table):
    check(table(x=pa.array([1, None], "f4")), np.float32([[1], [np.nan]]))
    check(table(n=pa.array([None, 2], "i1")), [[np.nan], [2]])
    check(table(flag=[True, None], nothing=pa.nulls(2)), [[1, np.nan], [np.nan, np.nan]])


def test_an_integer_is_never_rounded(wl, check, table):
    check(table(id=[2**60 + 1], n=[1]), [[2**60 + 1, 1]])
    check(table(id=[2**60, None]), [[2.0**60], [np.nan]])
    for id in 2**53 + 1, -(2**53) - 1, 2**63 - 1:
        for rounded in table(id=[id, None]), table(id=[id], x=[0.5]), table(id=[[id, None]]):
            with pytest.raises(TypeError, match="'id'.*round"):
                wl.lazy(rounded)
    with pytest.raises(TypeError, match="'id'.*round"):
        wl.lazy(pd.DataFrame({"id": [2**53 + 1], "x": [0.5]}))


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float32(), 2), pa.list_(pa.float32()), pa.large_list(pa.float32())], ids=str
)
def test_a_column_of_lists_is_a_matrix(check, table, kind):
    lists, matrix = pa.array([[1, 2], None, [3, None]], kind), np.float32([[1, 2], [np.nan, np.nan], [3, np.nan]])
    check(table(v=lists)["v"], matrix)
    check(table(id=np.int8([7, 8, 9]), v=lists), np.column_stack([np.int8([7, 8, 9]), matrix]))
    check(lists.to_pandas(), matrix)
    check(lists[2:], matrix[2:])


def test_ragged_lists_are_refused(wl, table):
    for ragged in table(v=[[1, 2], [3], [4, 5, 6]]), table(v=[[1], []]), pd.DataFrame({"v": [[1, 2], [3]]}):
        with pytest.raises(ValueError, match="'v' has lists of"):
            wl.sum(ragged)


def test_a_decimal_is_the_nearest_float64(check, table):
    costs = [decimal.Decimal("0.10"), None, decimal.Decimal("-12345678901234567.89")]
    for held in table(cost=costs), pd.DataFrame({"cost": costs}):
        check(held, [[0.1], [np.nan], [-12345678901234567.89]])


@pytest.mark.parametrize(
    "other",
    [
        ["1"],
        [datetime.date(2024, 1, 2)],
        [datetime.timedelta(1)],
        pa.array(["a"]).dictionary_encode(),
        [{"x": 1}],
        [["1"]],
        [[[1]]],
    ],
    ids=["text", "date", "duration", "category", "struct", "words", "cube"],
)
def test_other_columns_are_refused_by_name(wl, table, other):
    for held in table(n=[1], other=other), pa.table({"other": other}).to_pandas():
        with pytest.raises(TypeError, match="'other' holds .*drop or convert"):
            wl.sum(held)


def test_a_table_may_have_no_rows(check, table):
    check(table(a=pa.array([], "i4"), b=pa.array([], "i1")), np.zeros((0, 2), "i4"))


@pytest.mark.parametrize("index", [[5, 3, 9], ["e", "c", "i"]])
@pytest.mark.parametrize("read", [pq.read_table, pl.read_parquet, pd.read_parquet])
def test_the_unnamed_index_of_pandas_is_no_column(check, read, index):
    check(read(io.BytesIO(pd.DataFrame({"x": [1.5, 2, 3]}, index).to_parquet())), [[1.5], [2], [3]])


def test_tables_go_wherever_arrays_do(wl, table):
    rows = table(a=[1.0, 2.0], b=[3, 4])
    stored = wl.put("frame", rows)
    stored.append(rows)
    stored.update(table(i=[3, 0])["i"], rows)
    assert_array_equal(stored.get(), [[2, 4], [2, 4], [1, 3], [1, 3]])
    assert_array_equal(wl.mean(rows, axis=0), [1.5, 3.5])
    assert_array_equal(wl.matmul(rows, rows["a"]), [7, 10])
    assert_array_equal(wl.concat([rows, rows]), [[1, 3], [2, 4]] * 2)
    assert_array_equal((stored[:2] - rows).compute(), [[1, 1], [0, 0]])
    assert_array_equal(wl.search([1.0], [[1.0], [2.0]], k=1, labels=[4, 8], allow=rows["b"])[1], [0])


def test_a_lazy_frame_is_refused_with_the_remedy(wl):
    with pytest.raises(TypeError, match=r"collect\(\)"):
        wl.sum(pl.LazyFrame({"x": [1]}))


def test_polars_needs_neither_pyarrow_nor_pandas(url, key):
    program = """
import sys; sys.modules.update(pyarrow=None, pandas=None)
import polars, warpline
print(warpline.Client(sys.argv[1], key=sys.argv[2]).sum(polars.DataFrame({"n": [1, 2], "v": [[3, 4], [5, 6]]})))
"""
    source = Path(warpline.__file__).parent.parent
    assert subprocess.check_output([sys.executable, "-c", program, url, key], cwd=source, text=True) == "21\n"


def test_the_info_of_a_table_file_has_its_columns(wl, url, key):
    headers = {"Authorization": f"Bearer {key}"}
    urllib.request.urlopen(
        urllib.request.Request(f"{url}/v1/tensors/named", b"a,b\n1,2\n", headers, method="PUT")
    ).close()
    assert wl.tensor("named").info().columns == ("a", "b")
