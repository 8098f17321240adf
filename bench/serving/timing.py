"""Starts the peer service, and has it and Warpline take turns under load."""

import contextlib
import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.measure import ROUNDS, Bench
from bench.results import Row
from bench.serving.load import Figures, Generator, LoadError
from harness.service import free_port

ROUND_SECONDS = 0.4


@dataclass(frozen=True)
class Target:
    """A service, and the requests in the form that it takes."""

    port: int
    files: Sequence[Path]


@dataclass(frozen=True)
class Timer:
    generator: Generator
    #: 1 on a GPU, and less in a rehearsal.
    pace: float

    def run(self, target: Target, connections: int, seconds: float) -> Figures:
        return self.generator.run(target.port, connections, seconds * self.pace, target.files)

    def by_turns(self, connections: int, *targets: Target) -> list[list[Figures]]:
        """Each target's rounds."""
        rounds = [[self.run(target, connections, ROUND_SECONDS) for target in targets] for _ in range(ROUNDS)]
        return [list(figures) for figures in zip(*rounds, strict=True)]


def filled(row: Row, figure: str, ours: Sequence[Figures], peers: Sequence[Figures] = ()) -> Row:
    row.times_ms += [getattr(figures, figure) for figures in ours]
    row.peer_times_ms += [getattr(figures, figure) for figures in peers]
    row.generator_load = max(figures.busiest_thread for figures in ours)
    return row


@contextlib.contextmanager
def peer_service(bench: Bench, count: int, *arguments: str) -> Iterator[Callable[[], int]]:
    """Starts so many processes of peer.py, which share a port, and gives a way to wait for that."""
    port = free_port()
    command = [sys.executable, "-P", str(Path(__file__).with_name("peer.py")), str(port), bench.device, *arguments]
    with contextlib.ExitStack() as stack:
        processes = [
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            for _ in range(count)
        ]

        def await_port() -> int:
            for process in processes:
                if not (process.stdout and (versions := process.stdout.readline())):
                    raise LoadError("the peer did not start; it needs aiohttp, uvloop and, on a GPU, CuPy and PyTorch")
                bench.versions.update(json.loads(versions))
            return port

        yield await_port
