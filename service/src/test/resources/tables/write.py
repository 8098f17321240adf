"""Writes the small Parquet and Arrow files beside it, which the fuzzer starts from and the tests of limits read."""

import decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
NUMBERS = pa.table({"i": [1, None, 3] * 8, "f": np.arange(24, dtype="f4"), "b": [True, False, None] * 8})
OTHERS = pa.table({"v": [[1.5, None], None, [3, 4]], "d": [decimal.Decimal("0.10")] * 3})
ZEROS = pa.table({"x": np.zeros(100_000)})


def parquet(name: str, table: pa.Table, **options: object) -> None:
    pq.write_table(table, HERE / f"{name}.parquet", store_schema=False, write_statistics=False, **options)


def arrow(name: str, table: pa.Table, compression: str | None, stream: bool) -> None:
    writer = pa.ipc.new_stream if stream else pa.ipc.new_file
    with writer(HERE / f"{name}.arrow", table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as file:
        file.write_table(table)


for codec in ("none", "snappy", "gzip", "brotli", "lz4"):
    parquet(codec, NUMBERS, compression=codec)
parquet("lists", OTHERS, compression="none", data_page_version="2.0")
encodings = {"i": "DELTA_BINARY_PACKED", "f": "BYTE_STREAM_SPLIT", "b": "RLE"}
parquet("encodings", NUMBERS, compression="none", use_dictionary=False, column_encoding=encodings)
parquet("zeros", ZEROS, compression="zstd", use_dictionary=False)
parquet("zeros-in-a-run", ZEROS, compression="none")
arrow("lists", OTHERS, None, stream=False)
arrow("lz4", NUMBERS, "lz4", stream=True)
arrow("zeros", ZEROS, "zstd", stream=True)
