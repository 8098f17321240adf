"""Many clients that each send one row through a small network. See docs/performance/batching.md."""

import contextlib
import statistics
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.measure import Bench
from bench.peers import SEED
from bench.results import Row
from bench.serving.load import Generator, write_request
from bench.serving.timing import ROUND_SECONDS, Target, Timer, filled, peer_service
from harness.client import Client
from harness.service import Service

CLIENTS = 128
DISTINCT_ROWS = 131
WARM_UP_SECONDS = 12
#: The peer is timed in each of these numbers of processes, and the faster counts.
PEER_PROCESSES = (1, 4)

Weights = Mapping[str, NDArray[np.float32]]


def batching(bench: Bench) -> Iterator[Row]:
    width = bench.size(1024)
    random = np.random.default_rng(SEED)
    # With small whole numbers every sum is exact in any order, so each reply can be compared byte for byte.
    shapes = {"w1": (width, width), "b1": (width,), "w2": (width, width), "b2": (width,)}
    weights = {name: random.integers(-2, 3, shape).astype(np.float32) for name, shape in shapes.items()}
    rows = random.integers(-2, 3, (DISTINCT_ROWS, width)).astype(np.float32)

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        np.savez(folder / "weights.npz", allow_pickle=False, **weights)
        plain = stack.enter_context(Service(bench.device, folder / "service.log", ["--warpline.batching=false"]))
        starting = [
            stack.enter_context(peer_service(bench, count, str(folder / "weights.npz"))) for count in PEER_PROCESSES
        ]
        timer = Timer(Generator(folder), 0.1 if bench.device == "cpu" else 1)
        files = _requests(folder, rows, weights)
        plain.await_ready(300)
        ours, unbatched = Target(bench.client.port, files), Target(plain.port, files)
        for target in (ours, unbatched):
            stack.enter_context(_deployed(Client(target.port), bench.device, weights))
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda target: timer.run(target, CLIENTS, WARM_UP_SECONDS), (ours, unbatched)))
        peers = [Target(await_port(), files) for await_port in starting]
        for peer_target in peers:
            timer.run(peer_target, CLIENTS, ROUND_SECONDS)
        batched, one_by_one, *of_peers = timer.by_turns(CLIENTS, ours, unbatched, *peers)
        alone = timer.by_turns(1, ours, unbatched)

    work = f"two layers of width {width:,}, one row a call"
    fastest = min(of_peers, key=lambda rounds: statistics.median(figures.ms_a_reply for figures in rounds))
    for peer, ratio, rounds in (("batching off", 4, one_by_one), ("aiohttp with PyTorch", 8, fastest)):
        row = Row(f"{work}, {CLIENTS} clients", peer, ratio, amount=1e9, unit="thousand a second")
        yield filled(row, "ms_a_reply", batched, rounds)
    yield filled(Row(f"{work}, 1 client: median", "batching off"), "median_ms", *alone)


def _requests(folder: Path, rows: NDArray[np.float32], weights: Weights) -> list[Path]:
    answers = np.maximum(rows @ weights["w1"] + weights["b1"], 0) @ weights["w2"] + weights["b2"]
    headers = {
        "Content-Type": "application/octet-stream",
        "Warpline-Dtype": "float32",
        "Warpline-Shape": f"1,{rows.shape[1]}",
    }
    files: list[Path] = []
    for index, (row, answer) in enumerate(zip(rows, answers, strict=True)):
        files += [folder / f"{index}.request", folder / f"{index}.answer"]
        write_request(files[-2], "/v1/programs/network?format=raw", headers, [row.data])
        answer.tofile(files[-1])
    return files


@contextlib.contextmanager
def _deployed(client: Client, device: str, weights: Weights) -> Iterator[None]:
    program = {
        "parameters": {"x": {"dtype": "float32", "shape": ["batch", len(weights["w1"])]}},
        "steps": [
            {"id": "first", "op": "matmul", "a": "x", "b": "w1"},
            {"id": "shifted", "op": "add", "a": "first", "b": "b1"},
            {"id": "hidden", "op": "maximum", "a": "shifted", "b": 0},
            {"id": "second", "op": "matmul", "a": "hidden", "b": "w2"},
            {"id": "y", "op": "add", "a": "second", "b": "b2"},
        ],
        "device": device,
    }
    with contextlib.ExitStack() as stack:
        for name, array in weights.items():
            stack.enter_context(client.stored(name, array, "float32"))
        client.send("PUT", "/v1/programs/network", program).accepted()
        stack.callback(client.send, "DELETE", "/v1/programs/network")
        yield
