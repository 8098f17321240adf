"""Sends each kind of body at one size and at ten times that, and compares the service's time and memory."""

import argparse
import contextlib
import datetime
import gzip
import io
import json
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from warpline import WarplineError

from bench import report
from harness.client import Connection, npy
from harness.command import run_main
from harness.memory import JAVA_OPTS, peak_rise
from harness.service import Service

ENVIRONMENT = {
    "JAVA_OPTS": JAVA_OPTS,
    # glibc then returns what is freed, and each measurement starts from rest.
    "MALLOC_MMAP_THRESHOLD_": "65536",
}
# Longer than the service keeps freed blocks for their next use.
REST_SECONDS = 11


@dataclass(frozen=True)
class Request:
    """Its first output is `total`."""

    body: bytes
    total: int
    path: str = "/v1/ops/sum"
    headers: Mapping[str, str] = field(default_factory=dict)


def _ones(count: int) -> np.typing.NDArray[np.int32]:
    return np.ones((count // 100, 100), np.int32)


def _npz(count: int) -> Request:
    file = io.BytesIO()
    np.savez_compressed(file, x=_ones(count))
    return Request(file.getvalue(), count)


def _safetensors(count: int) -> Request:
    header = json.dumps({"x": {"dtype": "I32", "shape": [count], "data_offsets": [0, 4 * count]}}).encode()
    return Request(len(header).to_bytes(8, "little") + header + _ones(count).tobytes(), count)


def _multipart(count: int) -> Request:
    body = b"--b\r\nContent-Disposition: form-data; name=x\r\n\r\n" + npy(_ones(count)) + b"\r\n--b--\r\n"
    return Request(body, count, headers={"Content-Type": "multipart/form-data; boundary=b"})


def _list(item: bytes, count: int) -> bytes:
    return b"[" + (item + b",") * (count - 1) + item + b"]"


def _inference(count: int) -> Request:
    body = b'{"inputs": [{"name": "x", "datatype": "FP64", "shape": [%d], "data": %b}]}' % (count, _list(b"1.0", count))
    return Request(body, count, "/v2/models/sum/infer")


def _steps(count: int) -> Request:
    steps = [{"id": f"s{number + 1}", "op": "add", "a": f"s{number}", "b": 1} for number in range(count)]
    return Request(json.dumps({"inputs": {"s0": 0}, "steps": steps}).encode(), count, "/v1/jobs")


CASES: list[tuple[str, int, Callable[[int], Request]]] = [
    ("`.npy`, int32", 10**7, lambda n: Request(npy(_ones(n)), n)),
    ("`.npy`, int32 in Fortran order", 10**7, lambda n: Request(npy(np.asfortranarray(_ones(n))), n)),
    (
        "`.npy`, int32, gzipped",
        10**7,
        lambda n: Request(gzip.compress(npy(_ones(n)), 1), n, headers={"Content-Encoding": "gzip"}),
    ),
    ("`.npz`, int32, deflated", 10**7, _npz),
    ("safetensors, int32", 10**7, _safetensors),
    ("multipart, int32", 10**7, _multipart),
    ("JSON, one list", 10**6, lambda n: Request(_list(b"1.0", n), n)),
    ("JSON, rows of one number", 10**6, lambda n: Request(_list(b"[1.0]", n), n)),
    ("JSON under `/v2`", 10**6, _inference),
    ("a chain of steps", 100, _steps),
]


def _ms(service: Service, request: Request) -> float:
    with contextlib.closing(Connection(service.port)) as connection:
        started = time.perf_counter()
        reply = connection.call("POST", request.path, request.body, request.headers).content
        ms = (time.perf_counter() - started) * 1e3
    outputs = json.loads(reply).get("outputs", [])
    listed = outputs.values() if isinstance(outputs, dict) else outputs
    if [np.sum(output["data"]) for output in listed] != [request.total]:
        raise WarplineError(f"{request.path} gave {reply[:300]!r}, and not {request.total}")
    return ms


def _mebibytes(service: Service, request: Request, rest: float) -> float:
    time.sleep(rest)
    return peak_rise(service.jvm(), lambda: _ms(service, request))


def _measure(service: Service, small: Request, large: Request, rounds: int, rest: float) -> list[str]:
    times = np.min([[_ms(service, request) for request in (small, large)] for _ in range(rounds)], axis=0)
    memory = [_mebibytes(service, request, rest) for request in (small, large)]
    return [
        f"{times[0]:.1f} ms",
        f"{times[1]:.1f} ms",
        f"{times[1] / times[0]:.1f}×",
        f"{memory[0]:.0f} MiB",
        f"{memory[1]:.0f} MiB",
    ]


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.growth", description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="small sizes, and nothing is written")
    rehearse = parser.parse_args().rehearse
    rounds, rest = (1, 0) if rehearse else (7, REST_SECONDS)
    lines = []
    with Service("cpu", folder / "service.log", environment=ENVIRONMENT) as service:
        service.await_ready(300)
        for work, usual, make in CASES:
            count = 100 if rehearse else usual
            lines.append([work, f"{count:,}", *_measure(service, make(count), make(10 * count), rounds, rest)])
    table = report.table(["Body", "n", "Time at n", "at 10 n", "Ratio", "Memory at n", "at 10 n"], lines)
    block = f"{table}\n\nMeasured on {datetime.date.today()} on {os.cpu_count()} cores."
    print(block)
    if not rehearse:
        report.fill(report.DOCS, {"growth": block})
    return 0


if __name__ == "__main__":
    run_main(main)
