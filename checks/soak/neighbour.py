"""Stories in which a noisy tenant takes all that it can of one resource, and a quiet one must still be served."""

import contextlib
import io
import json
import select
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from checks.expect import require
from checks.soak.traffic import raw_headers
from harness.client import Client, Json, Reply

MIB = 1 << 20
HOST_MEMORY = 256 * MIB
QUOTA = 32 * MIB
QUEUED_JOBS = 60
PAUSE_SECONDS = 5
SETTINGS = [
    f"--warpline.host-memory={HOST_MEMORY}",
    f"--warpline.limits.storage-quota={QUOTA}",
    f"--warpline.limits.queued-jobs={QUEUED_JOBS}",
    f"--server.tomcat.connection-timeout={PAUSE_SECONDS}s",
]

#: More than the noisy tenant's share of three, and a need that is within the quiet one's but does not fit beside it.
BORROWED, NEEDED = 192 * MIB, 72 * MIB
BACKGROUND = {"Prefer": "respond-async"}
ONE_PLUS_TWO: Json = {"a": 1, "b": 2, "device": "cpu"}


@dataclass(frozen=True)
class Neighbours:
    """Long jobs run on the CPU device, so that they are long on every host."""

    noisy: Client
    quiet: Client
    monitor: Client

    def stories(self) -> list[Callable[[], None]]:
        return [
            self.slow_transfers,
            self.background_backlog,
            self.heavy_formulas,
            self.callers_that_leave,
            self.crowd_of_updates,
            self.wordy_records,
        ]

    def slow_transfers(self) -> None:
        unread = json.dumps({"shape": [BORROWED], "value": 0, "dtype": "int8"}).encode()
        for path, headers, body in (
            ("/v1/ops/full?format=raw", {"Content-Length": str(len(unread))}, unread),
            ("/v1/ops/max", raw_headers(BORROWED), bytes(100)),
        ):
            with self._borrowing(path, headers, body):
                self._quiet_adds()
                _expect(self.quiet.send("POST", "/v1/ops/max", bytes(NEEDED), raw_headers(NEEDED)), 200)
        with self.noisy.begin("/v1/ops/max", raw_headers(2 * PAUSE_SECONDS), b"") as crawling:
            while not select.select([crawling], [], [], 1)[0]:
                crawling.sendall(b"\0")
            require(crawling.recv(12).endswith(b"408"), "a crawling body was not ended")

    @contextlib.contextmanager
    def _borrowing(self, path: str, headers: dict[str, str], body: bytes) -> Iterator[None]:
        """Keeps a transfer stalled. Other traffic may leave it no room at first, so it tries until it has some."""
        for _ in range(50):
            with self.noisy.begin(path, headers, body) as stalled:
                replied = select.select([stalled], [], [], 30 if "format=raw" in path else 0.2)[0]
                if not replied or stalled.recv(12, socket.MSG_PEEK).endswith(b"200"):
                    yield
                    return
            time.sleep(0.1)
        require(False, "the noisy tenant could never borrow memory")

    def background_backlog(self) -> None:
        with self._forgetting_jobs():
            replies = [self.noisy.send("POST", "/v1/jobs", _formula(950_000, 20), BACKGROUND) for _ in range(100)]
            require(any(reply.status == 429 for reply in replies), "one tenant's jobs had no limit")
            self._quiet_adds_in_the_background()
            waiting = len(self.noisy.get("/v1/jobs?status=queued")["jobs"])
            require(waiting >= QUEUED_JOBS // 3, f"a job waited for all but {waiting} of another tenant's")

    def heavy_formulas(self) -> None:
        job = _formula(950_000, 84) | {"timeout": 3}
        with ThreadPoolExecutor(12) as pool:
            calls = [pool.submit(self.noisy.send, "POST", "/v1/jobs", job) for _ in range(12)]
            while not all(call.done() for call in calls):
                self._quiet_adds()
                time.sleep(0.1)
        for call in calls:
            _expect(call.result(), 200, 504)

    def callers_that_leave(self) -> None:
        job, before = json.dumps(_formula(10**10, 84)).encode(), self._cancelled_jobs()
        with contextlib.ExitStack() as callers:
            for _ in range(4):
                callers.enter_context(self.noisy.begin("/v1/jobs", {"Content-Length": len(job)}, job))
            time.sleep(1)
        time.sleep(2)
        require(self._cancelled_jobs() == before + 4, "jobs went on for 2 s after their callers had left")

    def crowd_of_updates(self) -> None:
        rows, archive = 1 << 20, io.BytesIO()
        np.savez(archive, indices=np.arange(rows, dtype=np.int32), values=np.ones(rows, np.int8))
        body = archive.getvalue()
        with self.noisy.stored("rows", np.zeros(rows, np.int8), "int8"), ThreadPoolExecutor(48) as pool:
            calls = [pool.submit(self.noisy.send, "PATCH", "/v1/tensors/rows/rows", body) for _ in range(48)]
            self._quiet_adds()
            for call in calls:
                _expect(call.result(), 200, 429, 507)

    def wordy_records(self) -> None:
        """Each job keeps a few bytes of output, and a report of a thousand kernels."""
        job = _formula(2, 90, id_length=120)
        total = job["steps"].pop()
        job["steps"] += [{"id": "all", "op": "concat", "arrays": [total["x"]] * 1000}, total | {"x": "all"}]
        with self.noisy.stored("ballast", np.zeros(QUOTA - MIB, np.int8), "int8"), self._forgetting_jobs():
            require(any(self._is_over_quota(job) for _ in range(40)), "the records of 40 jobs fit in 1 MiB")
            _expect(self.noisy.send("GET", "/v1/jobs"), 200)
            self._quiet_adds_in_the_background()

    def _is_over_quota(self, job: Json) -> bool:
        reply = _expect(self.noisy.send("POST", "/v1/jobs", job, BACKGROUND), 202, 507)
        problem = (
            self.noisy.get(reply.headers["Location"] + "?wait=30").get("error", {})
            if reply.status == 202
            else reply.json
        )
        return bool(problem.get("code") == "quota_full")

    @contextlib.contextmanager
    def _forgetting_jobs(self) -> Iterator[None]:
        yield
        for job in self.noisy.get("/v1/jobs?limit=1000")["jobs"]:
            _expect(self.noisy.send("POST", f"/v1/jobs/{job['id']}/cancel"), 200, 409)
            _expect(self.noisy.send("DELETE", f"/v1/jobs/{job['id']}"), 204)

    def _quiet_adds(self) -> None:
        reply = _expect(self.quiet.send("POST", "/v1/ops/add?timeout=1", ONE_PLUS_TWO), 200)
        require(reply.json["outputs"]["result"]["data"] == 3, reply.text)

    def _quiet_adds_in_the_background(self) -> None:
        path = _expect(self.quiet.send("POST", "/v1/ops/add", ONE_PLUS_TWO, BACKGROUND), 202).headers["Location"]
        job = self.quiet.get(f"{path}?wait=30")
        require(job["status"] == "succeeded", str(job))
        self.quiet.send("DELETE", path)

    def _cancelled_jobs(self) -> float:
        lines = self.monitor.send("GET", "/actuator/prometheus").text.splitlines()
        return sum(
            float(line.split()[-1]) for line in lines if line.startswith("warpline_jobs") and '"cancelled"' in line
        )


def _formula(length: int, steps: int, id_length: int = 0) -> Json:
    """The sum of one long formula over a range, which takes time and next to no memory."""
    ids = [f"s{step}".ljust(id_length, "_") for step in range(steps + 1)]
    chain = [{"id": ids[i + 1], "op": ("cos", "tanh")[i % 2], "x": ids[i]} for i in range(steps)]
    first = {"id": ids[0], "op": "arange", "stop": length, "dtype": "float64"}
    return {"device": "cpu", "steps": [first, *chain, {"id": "total", "op": "sum", "x": ids[-1]}]}


def _expect(reply: Reply, *statuses: int) -> Reply:
    require(reply.status in statuses, f"expected {statuses}, and got {reply.status}: {reply.text[:300]}")
    return reply
