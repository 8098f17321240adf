"""Each story starts services in a folder of its own, and gives a line for each thing that it has seen hold."""

import contextlib
import http.client
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checks.expect import CheckError, require
from harness.client import Client, Json, Reply
from harness.service import Service

HERE = Path(__file__).resolve().parent
PATIENCE = 180
LATER = {"Prefer": "respond-async"}
# The block sizes that are cues to the sabotaged thread_map.
FAULTING, LINGERING, BRIEF = 13, 7, 1
SUM = {"a": [1, 2], "b": [3, 4]}
SQUARE = {"a": [[1, 2], [3, 4]], "b": [[1, 2], [3, 4]]}
FACTOR = {"a": [[4, 0], [0, 9]]}


def device_loss(device: str, folder: Path) -> Iterator[str]:
    """On the CPU, JAVA_OPTS must bring a device that takes the same cues, as DeviceLossIT does."""
    environment = {"JAVA_OPTS": f"-Xbootclasspath/a:{HERE} {os.environ.get('JAVA_OPTS', '')}"}
    settings = ["--warpline.jobs.workers=2", "--warpline.device-memory=1GB"]
    with ThreadPoolExecutor() as pool, Service(device, folder / "loss.log", settings, environment) as service:
        service.await_ready(PATIENCE)
        client = Client(service.port)
        _require_sum(client)
        _until("the service is ready", lambda: client.send("GET", "/actuator/health/readiness").status == 200)

        waiting = pool.submit(client.send, "POST", "/v1/jobs", _cued(LINGERING))
        _until("the waiting call runs", lambda: _serving(client)["queue"]["runningJobs"] == 1)
        innocent = _submit(client, _cued(BRIEF))
        _until("the background job runs", lambda: client.get(innocent)["status"] != "queued")
        guilty = _submit(client, _cued(FAULTING))

        _until("readiness falls", lambda: "lost" in client.send("GET", "/actuator/health/readiness").text)
        yield "readiness fell"
        _require_problem(waiting.result(), 503, "device_lost", "retry")
        require("Retry-After" in waiting.result().headers, "the 503 has no Retry-After")
        yield "a waiting call got 503"

        _until("the cause fails", lambda: client.get(guilty)["status"] == "failed")
        require(client.get(guilty)["error"]["code"] == "device_lost", f"the cause ended as {client.get(guilty)}")
        _until("the other job ends", lambda: client.get(innocent)["status"] not in ("queued", "running"))
        _until("the service is back", lambda: _restarts(service) == 2 and not _serving(client)["lost"])
        job = client.get(innocent)
        require(job["status"] == "succeeded" and job["outputs"]["sum"]["data"] == [4, 6], f"the other job is {job}")
        _require_sum(client)
        require(client.get(guilty)["status"] == "failed" and _restarts(service) == 2, "the cause ran a third time")
        yield "after two restarts the cause had failed, and the job beside it had succeeded"
        if device != "cpu":
            require("CUDA_ERROR_ILLEGAL_ADDRESS" in service.output(), "the log names no illegal address")
            yield "the log names the illegal address"


def poor_host(device: str, folder: Path) -> Iterator[str]:
    shim, cache = folder / "poor_host.so", folder / "kernels"
    subprocess.run(["cc", "-O2", "-Wall", "-shared", "-fPIC", "-o", shim, HERE / "poor_host.c", "-ldl"], check=True)

    def start(log: str, hidden: str) -> Service:
        environment = {"JAVA_WRAPPER": f"env LD_PRELOAD={shim}", "HIDDEN_LIBRARIES": hidden}
        return Service(device, folder / log, [f"--warpline.cuda.kernel-cache={cache}"], environment)

    with start("bare.log", "libcublas libnvidia-ml") as service:
        service.await_ready(PATIENCE)
        yield from _without_cublas_and_nvml(service)
        yield from _out_of_memory(Client(service.port))

    cubins = list(cache.iterdir())
    require(bool(cubins), "no kernel was kept")
    for cubin in cubins:
        content = bytearray(cubin.read_bytes())
        content[len(content) // 2] ^= 0xFF
        cubin.write_bytes(content)

    with start("damaged.log", "libcusolver") as service:
        service.await_ready(PATIENCE)
        _require_sum(Client(service.port))
        require("is damaged" in service.output(), "the log does not mention the damaged kernel")
        yield "a damaged kernel was compiled again"
        yield from _without_cusolver(service)


def _without_cublas_and_nvml(service: Service) -> Iterator[str]:
    client = Client(service.port)
    _require_sum(client)
    _require_result(client, "matmul", SQUARE, [[7, 10], [15, 22]])
    _require_problem(client.send("POST", "/v1/ops/matmul?kernel=cublas", SQUARE), 422, "kernel_refused", "cuBLAS")
    require("without cuBLAS" in service.output(), "the log does not mention cuBLAS")
    yield "without cuBLAS, only kernel=cublas was refused"
    metrics = client.send("GET", "/actuator/prometheus").text
    require("warpline_device_up" in metrics and "DCGM_" not in metrics, "there are readings, or no metrics")
    require("no GPU readings" in service.output(), "the log does not mention the readings")
    yield "without NVML, only the readings were absent"


def _out_of_memory(client: Client) -> Iterator[str]:
    terabyte = {"id": "huge", "op": "full", "shape": [1 << 40], "value": 1, "dtype": "int8"}
    job = {"steps": [terabyte, {"id": "last", "op": "slice", "x": "huge", "start": -1}]}
    _require_problem(client.send("POST", "/v1/jobs", job), 429, "memory_full", "the GPU has no memory left")
    _require_sum(client)
    require(_serving(client)["memory"]["usedBytes"] == 0, "memory is still reserved")
    yield "when the driver ran out of memory, that job alone got 429"


def _without_cusolver(service: Service) -> Iterator[str]:
    client = Client(service.port)
    refusal = client.send("POST", "/v1/ops/cholesky", FACTOR)
    require(refusal.status != 200 and "cuSOLVER" in refusal.text, f"cholesky gave {refusal.text}")
    _require_result(client, "cholesky?device=cpu", FACTOR, [[2, 0], [0, 3]])
    _require_result(client, "matmul?kernel=cublas", SQUARE, [[7, 10], [15, 22]])
    yield "without cuSOLVER, only linear algebra on the GPU was refused"


def _cued(block: int) -> Json:
    steps = [{"id": "cue", "op": "thread_map", "grid": 1, "block": block}, {"id": "sum", "op": "add", **SUM}]
    return {"steps": steps, "outputs": ["cue", "sum"]}


def _submit(client: Client, job: Json) -> str:
    reply = client.send("POST", "/v1/jobs", job, LATER)
    require(reply.status == 202, f"a background job got {reply.text}")
    return f"/v1/jobs/{reply.json['id']}"


def _serving(client: Client) -> Json:
    return next(device for device in client.get("/actuator/devices")["devices"] if device["serving"])


def _restarts(service: Service) -> int:
    return service.output().count("a device was lost; starting again")


def _until(what: str, condition: Callable[[], bool]) -> None:
    """Waits through restarts, during which nothing listens."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, http.client.HTTPException):
            if condition():
                return
        time.sleep(0.05)
    raise CheckError(f"it never came to pass that {what}")


def _require_sum(client: Client) -> None:
    _require_result(client, "add", SUM, [4, 6])


def _require_result(client: Client, op: str, fields: Json, expected: object) -> None:
    reply = client.send("POST", f"/v1/ops/{op}", fields)
    require(reply.status == 200 and reply.json["outputs"]["result"]["data"] == expected, f"{op} gave {reply.text}")


def _require_problem(reply: Reply, status: int, code: str, phrase: str) -> None:
    right = reply.status == status and reply.json["code"] == code and phrase in reply.json["detail"]
    require(right, f"expected {status} {code}, and got {reply.status} {reply.text}")
