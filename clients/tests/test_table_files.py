"""Tables as pandas, NumPy, pyarrow, Polars, R and a spreadsheet write them, sent as files."""

import contextlib
import datetime
import decimal
import gzip
import io
import os
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from harness.client import Connection

ROWS = 3000


@pytest.fixture
def call(url, key):
    with contextlib.closing(Connection(urlsplit(url).port)) as connection:
        yield lambda method, path, body=None: connection.call(method, path, body, {"Authorization": f"Bearer {key}"})


@pytest.fixture
def check(call):
    def check(file, expected, names, query=""):
        info = call("PUT", f"/v1/tensors/table?durable=false&{query}", file).accepted().json
        assert_array_equal(
            np.load(io.BytesIO(call("GET", "/v1/tensors/table?format=npy").content)), expected, strict=True
        )
        assert info.get("columns") == names

    return check


@pytest.fixture
def refusal(call):
    def refusal(file, status, query=""):
        reply = call("PUT", f"/v1/tensors/table?{query}", file)
        assert reply.status == status, reply.text
        return reply.json["detail"]

    return refusal


def saved(write, *arguments, **options):
    file = io.BytesIO()
    write(*arguments, file, **options)
    return file.getvalue()


def stream(table, file, **options):
    with pa.ipc.new_stream(file, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=700)


def feather(table, file, compression="lz4", rows=None):
    with pa.ipc.new_file(file, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, max_chunksize=rows)


TYPED = {
    "parquet": lambda table: saved(pq.write_table, table),
    "parquet, small pages": lambda table: saved(
        pq.write_table, table, row_group_size=1300, data_page_size=500, write_batch_size=70, write_page_checksum=True
    ),
    "parquet, plain v2": lambda table: saved(pq.write_table, table, use_dictionary=False, data_page_version="2.0"),
    "feather": lambda table: saved(feather, table),
    "feather, zstd": lambda table: saved(feather, table, compression="zstd", rows=1100),
    "stream": lambda table: saved(stream, table),
    "polars parquet": lambda table: saved(pl.from_arrow(table).write_parquet),
    "polars ipc": lambda table: saved(pl.from_arrow(table).write_ipc, compression="lz4"),
    "polars stream": lambda table: saved(pl.from_arrow(table).write_ipc_stream),
}
typed = pytest.mark.parametrize("write", TYPED.values(), ids=TYPED)


@pytest.fixture
def frame(rng):
    values = rng.standard_normal((ROWS, 3)) * 10.0 ** rng.integers(-8, 9, (ROWS, 3))
    values[5, 1], values[6, 0], values[7, 2] = np.nan, -np.inf, 2
    return pd.DataFrame(values, columns=["price", "größe", "a, b"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index": False},
        {"sep": ";", "decimal": ",", "lineterminator": "\r\n", "encoding": "utf-8-sig"},
        {"sep": "\t", "encoding": "utf-16", "index": False},
        {"sep": "\t", "decimal": ","},
        {"sep": "|", "na_rep": "NULL"},
        {"sep": " ", "na_rep": "NA", "index": False},
        {"quoting": 1},
        {"quoting": 2, "decimal": ","},
    ],
    ids=str,
)
def test_pandas_csv(check, frame, options):
    check(saved(frame.to_csv, **options), frame.to_numpy(), list(frame))


@pytest.mark.parametrize("options", [{}, {"index": False}, {"index": False, "header": False}], ids=str)
@pytest.mark.parametrize("columns", [2, 3, 40])
def test_pandas_own_header_and_index_are_not_data(check, rng, options, columns):
    values = rng.standard_normal((20, columns))
    check(saved(pd.DataFrame(values).to_csv, **options), values, None)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, None),
        ({"delimiter": ",", "fmt": "%.17g"}, None),
        ({"delimiter": ", ", "header": "x, y, z"}, ["x", "y", "z"]),
        ({"delimiter": "\t", "header": "x\ty\tz", "comments": ""}, ["x", "y", "z"]),
        ({"fmt": "%28.17e", "header": "run 7 of 9\nx y z", "footer": "the end"}, ["x", "y", "z"]),
    ],
    ids=str,
)
def test_numpy_savetxt(check, frame, options, names):
    check(saved(lambda file: np.savetxt(file, frame, **options)), frame.to_numpy(), names)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on the PATH")


@needs("Rscript")
@pytest.mark.parametrize("columns", ["a", "ab"])
def test_r(check, tmp_path, columns):
    named = ["write.csv(d, f)", "write.csv2(d, f)", "write.table(d, f)", "write.table(d, f, sep='\\t', col.names=NA)"]
    named.append("write.csv2(d, f, row.names=FALSE)")
    unnamed = ["write.table(d, f, col.names=FALSE)", "write(t(d), f, ncolumns=ncol(d))"]
    script = [f"d <- data.frame(a=c(1234.5, 0.25, NA), b=c(-2, 1e5, 1e-7))[1:{len(columns)}]"]
    script += [f"f <- '{number}'; {write}" for number, write in enumerate(named + unnamed)]
    subprocess.run(["Rscript", "-"], input="\n".join(script), text=True, cwd=tmp_path, check=True)

    expected = np.array([[1234.5, -2], [0.25, 1e5], [np.nan, 1e-7]])[:, : len(columns)]
    for number in range(len(named + unnamed)):
        check((tmp_path / str(number)).read_bytes(), expected, list(columns) if number < len(named) else None)


@needs("ssconvert")
def test_a_spreadsheet_opens_a_csv_with_its_names_as_text_and_saves_it_again(call, check, tmp_path):
    table = pd.DataFrame([[1234.5, -0.25, 3], [1e-7, 2, 4]], columns=["=1+1", "größe", "a, b"])
    call("PUT", "/v1/tensors/table", saved(table.to_parquet)).accepted()
    (tmp_path / "out.csv").write_bytes(call("GET", "/v1/tensors/table?format=csv").content)
    for target in ("sheet.gnumeric", "saved.csv"):
        subprocess.run(
            ["ssconvert", "out.csv", target], cwd=tmp_path, env=os.environ | {"LC_ALL": "C.UTF-8"}, check=True
        )

    # Gnumeric's type 60 is text, and 40 a number. A formula has no type.
    sheet = gzip.decompress((tmp_path / "sheet.gnumeric").read_bytes()).decode()
    assert re.findall(r'<gnm:Cell [^>]*ValueType="(\d+)"', sheet) == ["60"] * 3 + ["40"] * 6
    check((tmp_path / "saved.csv").read_bytes(), table.to_numpy(), list(table))


def test_polars_and_pyarrow_csv(check, frame):
    table = pa.Table.from_pandas(frame)
    check(saved(pyarrow.csv.write_csv, table), frame.to_numpy(), list(frame))
    check(saved(pl.from_arrow(table).write_csv), frame.to_numpy(), list(frame))


def test_a_csv_that_comes_out_is_read_by_pandas(call, frame):
    call("PUT", "/v1/tensors/table", saved(frame.to_parquet)).accepted()
    text = call("GET", "/v1/tensors/table?format=csv").content
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(text), float_precision="round_trip"), frame, check_exact=True)


def some(rng, dtype):
    if np.dtype(dtype).kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, ROWS, dtype, endpoint=True)
    return rng.random(ROWS) < 0.5 if dtype == "bool" else rng.standard_normal(ROWS).astype(dtype)


@typed
def test_typed_columns_keep_their_type_or_promote(check, rng, write):
    dtypes = ["bool", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
    columns = {dtype: some(rng, dtype) for dtype in dtypes}
    file = write(pa.table(columns))
    for picked in [*([dtype] for dtype in dtypes), ["u1", "i1"], ["f2", "bool", "u2"], ["f4", "i4"], ["u4", "i8"]]:
        check(file, np.stack([columns[name] for name in picked], 1), picked, "columns=" + ",".join(picked))


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "zstd", "lz4"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_every_parquet_codec(check, frame, codec, version):
    check(saved(frame.to_parquet, compression=codec, data_page_version=version), frame.to_numpy(), list(frame))


@pytest.mark.parametrize(
    ("encoding", "dtypes"),
    [
        ("BYTE_STREAM_SPLIT", ["f2", "f4", "f8", "i2", "u4", "i8"]),
        ("DELTA_BINARY_PACKED", ["i1", "i4", "u4", "i8", "u8"]),
        ("DELTA_BYTE_ARRAY", ["f2"]),
        ("RLE", ["bool"]),
    ],
)
def test_every_parquet_encoding(check, rng, encoding, dtypes):
    columns = {dtype: some(rng, dtype) for dtype in dtypes}
    file = saved(pq.write_table, pa.table(columns), use_dictionary=False, column_encoding=encoding)
    for name, values in columns.items():
        check(file, values[:, None], [name], f"columns={name}")


@typed
def test_a_missing_value_is_nan_and_makes_integers_float64(check, refusal, rng, write):
    values, gaps = rng.integers(-99, 99, ROWS), rng.random(ROWS) < 0.3
    gaps[:1500] = False
    columns = {name: pa.array(values.astype(name), mask=gaps) for name in ("i2", "f4")}
    file = write(pa.table({**columns, "id": pa.array(values + 2**60 + 1, mask=gaps), "none": pa.nulls(ROWS)}))
    expected = np.where(gaps, np.nan, values)[:, None]
    check(file, expected, ["i2"], "columns=i2")
    check(file, expected.astype("f4"), ["f4"], "columns=f4")
    check(file, np.full((ROWS, 1), np.nan), ["none"], "columns=none")
    assert "would round" in refusal(file, 422, "columns=id")


@typed
@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float32(), 5), pa.list_(pa.float32()), pa.large_list(pa.float32())], ids=str
)
def test_a_column_of_lists_is_a_matrix(check, rng, write, kind):
    vectors = rng.standard_normal((ROWS, 5), np.float32)
    lists = vectors.tolist()
    lists[9][2], vectors[9, 2] = None, np.nan
    if not pa.types.is_fixed_size_list(kind):
        lists[0], lists[-1], vectors[[0, -1]] = None, None, np.nan
    ids = np.arange(ROWS, dtype="i2")
    file = write(pa.table({"text": ["a text that no view holds inline"] * ROWS, "v": pa.array(lists, kind), "id": ids}))
    check(file, vectors, None, "columns=v")
    check(file, np.column_stack([ids, vectors]), ["id", *(f"v[{i}]" for i in range(5))], "columns=id,v")


@typed
@pytest.mark.parametrize(
    "lists", [[[1, 2], [3], [4, 5, 6]], [[1, 2], [3, 4, 5], [6]], [[1, 2], []], [[1, 2], [3]]], ids=str
)
def test_ragged_lists_are_refused_with_their_row(refusal, write, lists):
    assert "row 2" in refusal(write(pa.table({"v": lists})), 422)


@typed
def test_other_columns_are_refused_until_they_are_left_out(call, check, refusal, write):
    others = {
        "city": ["Oslo", "a name that is too long for a view"],
        "day": [datetime.date(2024, 1, 2)] * 2,
        "at": [datetime.datetime(2024, 1, 2)] * 2,
        "kind": pa.array(["a", "b"]).dictionary_encode(),
        "point": [{"x": 1, "y": "b"}] * 2,
        "cube": [[[1]], [[2]]],
        "words": [["a"], ["b"]],
    }
    file = write(pa.table({"n": [1, 2], **others, "cost": [decimal.Decimal("0.10"), decimal.Decimal("-12345.67")]}))
    assert '"city" holds text' in refusal(file, 422)
    assert "columns=n,cost" in refusal(file, 422)
    listed = call("POST", "/v1/tables/info", file).accepted().json["columns"]
    assert [column["name"] for column in listed if not column["numeric"]] == list(others)
    check(file, np.array([[0.1, 1], [-12345.67, 2]]), ["cost", "n"], "columns=cost,n")


@typed
@pytest.mark.parametrize("dtype", ["float64", "float32", "int32", "int16"])
def test_a_wide_table_with_gaps(check, rng, write, dtype):
    values = rng.integers(-999, 999, (ROWS, 21)).astype(dtype)
    gaps = rng.random(values.shape) < (0 if dtype == "int32" else 0.01)
    table = pa.table({f"x{i}": pa.array(values[:, i], mask=gaps[:, i]) for i in range(21)})
    expected = np.where(gaps, np.nan, values) if gaps.any() else values
    check(write(table), expected, table.column_names)


@pytest.mark.parametrize("group_rows", [1024, 1500, 40_000])
def test_dictionaries_of_every_bit_width_in_pages_and_groups_of_any_length(check, rng, group_rows):
    values = np.stack([rng.permutation(40_000) % 2**bits for bits in range(19)], axis=1)
    table = pa.table({f"x{i}": column for i, column in enumerate(values.T)})
    file = saved(pq.write_table, table, row_group_size=group_rows, data_page_size=999, write_batch_size=333)
    check(file, values, table.column_names)


@typed
def test_a_table_may_have_no_rows(check, write):
    check(write(pa.table({"a": pa.array([], "int32"), "b": pa.array([], "int8")})), np.zeros((0, 2), "i4"), ["a", "b"])


def test_the_unnamed_index_of_pandas_is_no_column(check, frame):
    shuffled = frame.sample(frac=1, random_state=0)
    check(saved(shuffled.to_parquet), shuffled.to_numpy(), list(frame))
    check(saved(shuffled.to_feather), shuffled.to_numpy(), list(frame))


@pytest.mark.parametrize("compression", ["lz4", "zstd"])
def test_an_arrow_buffer_of_many_blocks(check, compression):
    values = np.arange(200_000) % 5000
    file = saved(feather, pa.table({"x": values}), compression=compression)
    check(file, values[:, None], ["x"])


@typed
def test_a_file_that_was_cut_short_is_refused(refusal, frame, write):
    assert "damaged or cut short" in refusal(write(pa.Table.from_pandas(frame))[:-30], 400)
