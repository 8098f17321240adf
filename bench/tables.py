"""Sends CSV and Parquet files of 100 MB, some ten times over, beside pandas and pyarrow reading the same bytes."""

import argparse
import contextlib
import datetime
import io
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray
from warpline import WarplineError

from bench import report
from bench.peers import wall_ms
from harness.client import Connection
from harness.command import run_main
from harness.memory import JAVA_OPTS, peak_rise
from harness.service import Service

Matrix = NDArray[np.floating]

# The heap is resident from the start, so that a rise in memory is the request's own.
ENVIRONMENT = {"JAVA_OPTS": JAVA_OPTS}
# Longer than the service keeps freed blocks for their next use.
REST_SECONDS = 11
LAST_ROW = "slice?start=-1"


def _table(values: Matrix) -> pa.Table:
    return pa.table({f"x{number}": column for number, column in enumerate(values.T)})


def _embeddings(values: Matrix) -> pa.Table:
    return pa.table({"embedding": pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])})


def _csv(values: Matrix, copies: int) -> bytes:
    file = io.BytesIO()
    pyarrow.csv.write_csv(_table(values), file)
    header, _, rows = file.getvalue().partition(b"\n")
    return b"".join([header, b"\n", *[rows] * copies])


def _parquet(arrange: Callable[[Matrix], pa.Table], compression: str) -> Callable[[Matrix, int], bytes]:
    def write(values: Matrix, copies: int) -> bytes:
        file = io.BytesIO()
        pyarrow.parquet.write_table(pa.concat_tables([arrange(values)] * copies), file, compression=compression)
        return file.getvalue()

    return write


@dataclass(frozen=True)
class Peer:
    name: str
    read: Callable[[bytes], object]
    #: The least ratio of its time to ours.
    target: float
    rounds: int
    #: Whether a dry run builds the matrix. Bare numbers become one only when an op runs.
    typed: bool


PANDAS = Peer("pandas", lambda file: pd.read_csv(io.BytesIO(file)), 1, 3, typed=False)
PYARROW = Peer("pyarrow", lambda file: pyarrow.parquet.read_table(pa.BufferReader(file)), 0.5, 8, typed=True)


@dataclass(frozen=True)
class Kind:
    name: str
    columns: int
    bytes_per_value: float
    #: Makes this kind's values of normally distributed ones.
    values: Callable[[Matrix], Matrix]
    write: Callable[[Matrix, int], bytes]
    peer: Peer
    copies: tuple[int, ...] = (1,)


KINDS = [
    Kind("CSV, 17 digits", 16, 19.6, lambda x: x, _csv, PANDAS, (1, 10)),
    Kind("CSV, prices", 16, 6.2, lambda x: (100 * x).round(2), _csv, PANDAS),
    Kind("Parquet, float64, snappy", 16, 8.3, lambda x: x, _parquet(_table, "snappy"), PYARROW, (1, 10)),
    Kind("Parquet, dictionaries", 16, 1.3, lambda x: x.round(2), _parquet(_table, "snappy"), PYARROW),
    Kind("Parquet, embeddings, zstd", 384, 3.7, lambda x: x.astype(np.float32), _parquet(_embeddings, "zstd"), PYARROW),
]


def _call(service: Service, op: str, file: bytes, headers: dict[str, str] | None = None) -> Any:
    with contextlib.closing(Connection(service.port)) as connection:
        return connection.call("POST", f"/v1/ops/{op}", file, headers or {}).accepted().json["outputs"]["result"]


def _check(service: Service, kind: Kind, file: bytes, values: Matrix, copies: int) -> None:
    if copies == 1 and not np.array_equal(np.array(_call(service, LAST_ROW, file)["data"], values.dtype), values[-1:]):
        raise WarplineError(f"the last row of the {kind.name} file is wrong")
    # The two sides add in different orders.
    sums = copies * values.sum(axis=0, dtype=np.float64)
    tolerance = 8 * np.finfo(values.dtype).eps * copies * np.abs(values[:, 0]).sum()
    if not np.allclose(_call(service, "sum?axis=0", file)["data"], sums, rtol=0, atol=tolerance):
        raise WarplineError(f"the sums of the {kind.name} file are wrong")


def _measure(service: Service, kind: Kind, values: Matrix, copies: int, rehearse: bool) -> list[str]:
    file = kind.write(values, copies)
    peer = kind.peer

    def upload() -> None:
        _call(service, f"{LAST_ROW}&dryRun", file, {"Warpline-Dtype": "uint8", "Warpline-Shape": str(len(file))})

    def ours() -> None:
        _call(service, f"{LAST_ROW}&dryRun" if peer.typed else LAST_ROW, file)

    _check(service, kind, file, values, copies)
    rounds = range(1 if rehearse else max(2, peer.rounds // copies))
    upload_ms, ms = np.min([[wall_ms(upload), wall_ms(ours)] for _ in rounds], axis=0)
    rested = time.monotonic() + (0 if rehearse else REST_SECONDS)
    peer_ms = min(wall_ms(lambda: peer.read(file)) for _ in rounds)
    memory = ""
    if len(kind.copies) > 1:
        time.sleep(max(0, rested - time.monotonic()))
        memory = f"{peak_rise(service.jvm(), ours):,.0f} MiB"
    allowed_ms = peer_ms / peer.target
    return [
        f"{kind.name}: {len(file) / 1e6:,.0f} MB",
        f"{ms:,.0f} ms",
        f"{upload_ms:,.0f} ms",
        memory,
        f"{peer.name}, {peer_ms:,.0f} ms",
        f"{peer_ms / ms:.2f}×",
        f"{peer.target:g}×",
        "yes" if ms <= allowed_ms else "only without the upload" if ms - upload_ms <= allowed_ms else "**no**",
    ]


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.tables", description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="small files, and nothing is written")
    rehearse = parser.parse_args().rehearse
    size = 1e5 if rehearse else 1e8
    lines = []
    with Service("cpu", folder / "service.log", environment=ENVIRONMENT) as service:
        service.await_ready(300)
        for kind in KINDS:
            shape = (int(size / kind.bytes_per_value / kind.columns), kind.columns)
            values = kind.values(np.random.default_rng(0).standard_normal(shape))
            lines += [_measure(service, kind, values, copies, rehearse) for copies in kind.copies]
    table = report.table(["File", "Warpline", "Its upload", "Its memory", "Peer", "Ratio", "Target", "Met"], lines)
    versions = f"pandas {pd.__version__} and pyarrow {pa.__version__}"
    block = f"{table}\n\nMeasured on {datetime.date.today()} on {os.cpu_count()} cores, with {versions}."
    print(block)
    if not rehearse:
        report.fill(report.DOCS, {"tables": block})
    return 0


if __name__ == "__main__":
    run_main(main)
