"""Whole requests over loopback HTTP, against the service in serving/peer.py. See docs/performance/serving.md."""

import contextlib
import socket
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from bench.measure import Bench
from bench.peers import SEED
from bench.results import Row
from bench.serving import load
from bench.serving.load import Generator, LoadError
from bench.serving.timing import Target, Timer, filled, peer_service
from harness.client import Json

PEER = "aiohttp"
PEER_PROCESSES = 4
SMALL_BYTES = 8 << 10
WARM_UP_SECONDS = 5
PRODUCT_CLIENTS = 2
PRODUCTS_A_JOB = 24
STALLED_CLIENTS = 500


def serving(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, peer_service(bench, PEER_PROCESSES) as await_peer:
        timer = Timer(Generator(Path(folder)), 0.1 if bench.device == "cpu" else 1)
        archives, raws = timer.generator.requests(SMALL_BYTES, 67, [load.safetensors, load.raw])
        ours = Target(bench.client.port, archives)
        large_bytes = bench.size(128) << 20
        with ThreadPoolExecutor() as pool:
            large = pool.submit(timer.generator.requests, large_bytes, 2, [load.safetensors, load.multipart, load.raw])
            side = bench.size(8192)
            factor = pool.submit(np.random.default_rng(SEED).standard_normal, (side, side), np.float32)
            timer.run(ours, 8, WARM_UP_SECONDS)
        peer = Target(await_peer(), raws)

        single, parts, raw = large.result()
        large_rows = _large(
            timer, large_bytes, Target(ours.port, single), Target(ours.port, parts), Target(peer.port, raw)
        )
        timer.run(ours, 16, WARM_UP_SECONDS)  # Large bodies take new branches, which the JVM compiles again.
        yield from _small(timer, ours, peer)
        yield from large_rows
        with bench.client.stored("factor", factor.result(), "float32"):
            yield _beside_products(bench, timer, ours, side)
        yield _beside_stalled_clients(bench)


def _small(timer: Timer, ours: Target, peer: Target) -> Iterator[Row]:
    many = timer.by_turns(64, ours, peer)
    work = "`add`, 8 KiB in"
    yield filled(Row(f"{work}, 64 connections", PEER, 5, amount=1e9, unit="thousand a second"), "ms_a_reply", *many)
    yield filled(Row(f"{work}, 64 connections: p99", PEER, 1), "p99_ms", *many)
    yield filled(Row(f"{work}, 1 connection: median", PEER, 1), "median_ms", *timer.by_turns(1, ours, peer))


def _large(timer: Timer, size: int, single: Target, parts: Target, peer: Target) -> list[Row]:
    rows = []
    for connections, label in ((1, "1 connection"), (6, "6 connections")):
        whole, split, peers = timer.by_turns(connections, single, parts, peer)
        work = f"`add`, {size >> 20} MiB in, {label}"
        rows.append(filled(Row(work, PEER, 3, amount=size * 1e3, unit="GB/s"), "ms_a_reply", whole, peers))
        row = Row(f"{work}, as multipart", "the row above", 0.5, amount=size * 1e3, unit="GB/s")
        rows.append(filled(row, "ms_a_reply", split, whole))
    return rows


def _beside_products(bench: Bench, timer: Timer, small: Target, side: int) -> Row:
    steps: list[Json] = []
    for index in range(PRODUCTS_A_JOB):
        steps += [
            {"id": f"product{index}", "op": "matmul", "a": "factor", "b": "factor"},
            {"id": f"edge{index}", "op": "slice", "x": f"product{index}", "stop": 2},
            {"id": f"kept{index}", "op": "max", "x": f"edge{index}"},
        ]
    job = {"device": bench.device, "steps": steps, "outputs": [step["id"] for step in steps[2::3]]}
    alone = [run for run in bench.client.report(job, {})["kernels"] if run["steps"][0].startswith("product")]
    finished = threading.Event()

    def multiply() -> None:
        while not finished.is_set():
            bench.client.report(job, {})

    with ThreadPoolExecutor(PRODUCT_CLIENTS) as pool:
        clients = [pool.submit(multiply) for _ in range(PRODUCT_CLIENTS)]
        try:
            (rounds,) = timer.by_turns(4, small)
        finally:
            finished.set()
    for client in clients:
        client.result()
    row = Row(f"`add`, 8 KiB in, 4 connections, beside products of n = {side}: p99", "two such products", 1)
    row.peer_times_ms = [2 * statistics.median(run["ms"] for run in alone)]
    return filled(row, "p99_ms", rounds)


def _beside_stalled_clients(bench: Bench) -> Row:
    head = "POST /v1/ops/abs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n"

    def probe() -> float:
        started = time.perf_counter()
        bench.client.get("/actuator/health")
        job = {"steps": [{"id": "sum", "op": "add", "a": 1, "b": 2}]}
        if bench.client.report(job, {})["outputs"]["sum"]["data"] != 3:
            raise LoadError("a reply has the wrong values")
        return 1e3 * (time.perf_counter() - started)

    probe()  # Compiles its kernel.
    with contextlib.ExitStack() as stalled:
        for _ in range(STALLED_CLIENTS):
            stalled.enter_context(socket.create_connection(("127.0.0.1", bench.client.port))).sendall(head.encode())
        beside_stalled = probe()
    work = f"health and then a small job, as {STALLED_CLIENTS} clients stall and as they vanish: the slower"
    return Row(work, "a second", 1, times_ms=[max(beside_stalled, probe())], peer_times_ms=[1000])
