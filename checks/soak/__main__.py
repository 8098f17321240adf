"""Keeps a service under mixed load beside a noisy tenant, and judges whether its memory stays flat."""

import argparse
import itertools
import secrets
import statistics
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from checks.soak import neighbour
from checks.soak.traffic import Traffic
from harness import memory
from harness.client import Client
from harness.command import run_main
from harness.service import Service

CLIENTS = 4
#: One of the noisy tenant's stories comes before each, so that each third of the soak has every story.
SAMPLES = 18
#: A rest comes before each sample. The service keeps free blocks, and leaves its C heap untrimmed, for up to 10 s.
REST_SECONDS = 11
KEYS = {name: secrets.token_hex(16) for name in ("steady", "noisy", "quiet", "monitor")}
SETTINGS = [
    "--warpline.device-memory=256MB",
    *neighbour.SETTINGS,
    *(f"--warpline.auth.keys.{tenant}={KEYS[tenant]}" for tenant in ("steady", "noisy", "quiet")),
    f"--warpline.auth.monitor-key={KEYS['monitor']}",
]
#: In MiB. The JIT compiler accounts for this much; a GPU's pool grows in steps of 32.
ALLOWED_GROWTH = {"heap": 4, "native": 32, "device": 32}

Sample = dict[str, float]


def _send(traffic: Traffic, pause: float, finished: threading.Event) -> int:
    steps, due = 0, time.monotonic()
    while not finished.wait(due - time.monotonic()):
        traffic.step()
        steps += 1
        due = max(due + pause, time.monotonic())
    return steps


def _beside_traffic(story: Callable[[], None], clients: list[Traffic], rate: float, until: float) -> int:
    """Tells a story while the clients send, and lets them go on until a time. Gives their exchanges."""
    finished = threading.Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        sending = [pool.submit(_send, client, len(clients) / rate, finished) for client in clients]
        try:
            story()
            wait(sending, until - time.monotonic(), "FIRST_EXCEPTION")
        finally:
            finished.set()
    return sum(client.result() for client in sending)


def _soak(service: Service, options: argparse.Namespace) -> list[Sample]:
    samples: list[Sample] = []
    jvm, started, exchanges = service.jvm(), time.monotonic(), 0
    steady, noisy, quiet, monitor = (Client(service.port, key) for key in KEYS.values())
    clients = [Traffic(steady, monitor, seed) for seed in range(CLIENTS)]
    stories = neighbour.Neighbours(noisy, quiet, monitor).stories()
    for count, story in enumerate(itertools.islice(itertools.cycle(stories), SAMPLES), 1):
        due = started + 60 * options.minutes * count / SAMPLES
        exchanges += _beside_traffic(story, clients, options.rate, due - REST_SECONDS)
        time.sleep(REST_SECONDS)
        samples.append(memory.sample(jvm, options.device != "cpu"))
        figures = "  ".join(f"{kind} {size:7.1f} MiB" for kind, size in samples[-1].items())
        print(f"{time.monotonic() - started:5.0f} s  {figures}  after {story.__name__}", flush=True)
    print(f"{exchanges:,} exchanges, and every answer was right")
    return samples


def _is_flat(samples: list[Sample], kind: str) -> bool:
    """The first third is the warm-up."""
    third = len(samples) // 3
    middle, last = (statistics.median(it[kind] for it in part) for part in (samples[third:-third], samples[-third:]))
    print(f"{kind}: {middle:.1f} MiB in the middle third, {last:.1f} in the last; {ALLOWED_GROWTH[kind]} more may be")
    return last - middle <= ALLOWED_GROWTH[kind]


def _reserves_nothing(client: Client) -> bool:
    for _ in range(50):
        lines = client.send("GET", "/actuator/prometheus").text.splitlines()
        held = [line for line in lines if line.startswith("warpline_") and "_memory_used_bytes" in line]
        if held and all(line.endswith(" 0.0") for line in held):
            return True
        time.sleep(0.1)
    print("still reserved:", *held, sep="\n")
    return False


def main(scratch: Path) -> int:
    parser = argparse.ArgumentParser(prog="python -m checks.soak", description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--minutes", type=float, default=6, help="it takes at least four (%(default)s)")
    parser.add_argument("--rate", type=float, default=400, help="the most exchanges a second (%(default)s)")
    parser.add_argument("--log", type=Path, default=scratch / "service.log", help="keeps the service's log")
    options = parser.parse_args()
    with Service(options.device, options.log, SETTINGS, {"JAVA_OPTS": memory.JAVA_OPTS}) as service:
        service.await_ready(300)
        samples = _soak(service, options)
        faults = [f"{kind} memory grew" for kind in samples[0] if not _is_flat(samples, kind)]
        if not _reserves_nothing(Client(service.port, KEYS["monitor"])):
            faults.append("reservations did not return to zero")
    print(f"soak: FAILED: {', '.join(faults)}" if faults else "soak: passed")
    return 1 if faults else 0


if __name__ == "__main__":
    run_main(main)
