"""Sends a CSV and a Parquet file of 100 MB and of ten times that, beside pandas and pyarrow reading the same bytes."""

import argparse
import contextlib
import datetime
import io
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray
from warpline import WarplineError

from bench import report
from bench.growth import ENVIRONMENT
from bench.peers import wall_ms
from harness.client import Connection
from harness.command import run_main
from harness.memory import peak_rise
from harness.service import Service

COLUMNS = 16
# Longer than the service keeps freed blocks for their next use.
REST_SECONDS = 6


def _table(values: NDArray[np.float64]) -> pa.Table:
    return pa.table({f"x{number}": column for number, column in enumerate(values.T)})


def _csv(values: NDArray[np.float64], copies: int) -> bytes:
    file = io.BytesIO()
    pyarrow.csv.write_csv(_table(values), file)
    header, _, rows = file.getvalue().partition(b"\n")
    return b"".join([header, b"\n", *[rows] * copies])


def _parquet(values: NDArray[np.float64], copies: int) -> bytes:
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.concat_tables([_table(values)] * copies), file)
    return file.getvalue()


@dataclass(frozen=True)
class Kind:
    name: str
    bytes_per_value: float
    write: Callable[[NDArray[np.float64], int], bytes]
    peer: str
    read: Callable[[bytes], object]
    target: float
    rounds: int


KINDS = [
    Kind("CSV", 19.6, _csv, "pandas", lambda file: pd.read_csv(io.BytesIO(file)), 1, 5),
    Kind("Parquet", 8.3, _parquet, "pyarrow", lambda file: pyarrow.parquet.read_table(pa.BufferReader(file)), 0.5, 15),
]


def _call(service: Service, op: str, file: bytes) -> NDArray[np.float64]:
    with contextlib.closing(Connection(service.port)) as connection:
        return np.array(connection.call("POST", f"/v1/ops/{op}", file).accepted().json["outputs"]["result"]["data"])


def _measure(service: Service, kind: Kind, values: NDArray[np.float64], copies: int, rehearse: bool) -> list[str]:
    file = kind.write(values, copies)

    def ours() -> None:
        if not np.array_equal(_call(service, "slice?start=-1", file), values[-1:]):
            raise WarplineError(f"the last row of the {kind.name} file is wrong")

    # The two sides add in different orders.
    if not np.allclose(_call(service, "sum?axis=0", file), copies * values.sum(axis=0), rtol=0, atol=1e-6):
        raise WarplineError(f"the sums of the {kind.name} file are wrong")
    rounds = 1 if rehearse else max(2, kind.rounds // copies)
    ms, peer_ms = np.min([[wall_ms(ours), wall_ms(lambda: kind.read(file))] for _ in range(rounds)], axis=0)
    time.sleep(0 if rehearse else REST_SECONDS)
    mebibytes = peak_rise(service.jvm(), ours)
    return [
        f"{kind.name}, {len(file) / 1e6:,.0f} MB",
        f"{ms:,.0f} ms",
        f"{mebibytes:,.0f} MiB",
        kind.peer,
        f"{peer_ms:,.0f} ms",
        f"{peer_ms / ms:.2f}×",
        f"{kind.target:g}×",
        "yes" if peer_ms / ms >= kind.target else "**no**",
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
            values = np.random.default_rng(0).standard_normal((int(size / kind.bytes_per_value / COLUMNS), COLUMNS))
            lines += [_measure(service, kind, values, copies, rehearse) for copies in (1, 10)]
    table = report.table(["File", "Warpline", "Its memory", "Peer", "Peer's time", "Ratio", "Target", "Met"], lines)
    versions = f"pandas {pd.__version__} and pyarrow {pa.__version__}"
    block = f"{table}\n\nMeasured on {datetime.date.today()} on {os.cpu_count()} cores, with {versions}."
    print(block)
    if not rehearse:
        report.fill(report.DOCS, {"tables": block})
    return 0


if __name__ == "__main__":
    run_main(main)
