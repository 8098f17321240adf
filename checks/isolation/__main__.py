"""Has one tenant's kernels fault, fail asserts and time out, and checks that no one else is harmed."""

import argparse
import itertools
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from warpline import WarplineError

from checks.expect import CheckError, require
from checks.isolation.tenants import Faulty, Steady
from harness import memory
from harness.client import Client
from harness.command import run_main
from harness.service import Service

KEYS = {name: secrets.token_hex(16) for name in ("steady", "faulty", "monitor")}
SETTINGS = [
    "--warpline.device-memory=6GB",
    "--warpline.kernels.tenants=steady,faulty",
    *(f"--warpline.auth.keys.{tenant}={KEYS[tenant]}" for tenant in ("steady", "faulty")),
    f"--warpline.auth.monitor-key={KEYS['monitor']}",
]
#: A GPU's pool grows in steps of this many MiB. If each fault lost the least that can be shared, 2 MiB, it would show.
ALLOWED_GROWTH = 32
END_LIMIT_SECONDS = 1
STEADY_PAUSE_SECONDS = 0.01


def _story(service: Service, count: int, rehearsal: bool) -> Iterator[str]:
    device = "cpu" if rehearsal else "cuda:0"
    steady = Steady(Client(service.port, KEYS["steady"], device), rehearsal)
    faulty = Faulty(Client(service.port, KEYS["faulty"], device), service, rehearsal)
    monitor, jvm = Client(service.port, KEYS["monitor"]), service.jvm()

    def use() -> tuple[int, float]:
        """The bytes of the device's budget, and the MiB that the driver counts. Both tenants have a worker."""
        budget = monitor.get(f"/actuator/devices/{device}")["memory"]["usedBytes"]
        return budget, 0 if rehearsal else memory.device(jvm, *service.processes())

    # A round of each fault comes before the baseline, so that lanes and pools have their working size.
    _beside(steady, faulty, faulty.faults())
    budget, held = use()
    _beside(steady, faulty, list(itertools.islice(itertools.cycle(faulty.faults()), count)))
    yield f"{count} illegal addresses, failed asserts and timeouts each failed their own job, and the next one ran"
    yield f"the other tenant's {steady.jobs:,} jobs were all right"

    require(service.jvm() == jvm and "a device was lost" not in service.output(), "the service restarted")
    yield "the service did not restart"
    require(faulty.slowest_end < END_LIMIT_SECONDS, f"a worker outlived a timeout by {faulty.slowest_end:.2f} s")
    yield f"no worker outlived a timeout by more than {faulty.slowest_end:.2f} s"
    budget_after, held_after = use()
    require(budget_after <= budget, f"the budget in use rose from {budget:,} to {budget_after:,} bytes")
    require(held_after <= held + ALLOWED_GROWTH, f"device memory rose from {held:.0f} to {held_after:.0f} MiB")
    yield f"device memory was {held:.0f} MiB before, and {held_after:.0f} after"


def _beside(steady: Steady, faulty: Faulty, faults: list[Callable[[], None]]) -> None:
    """Commits the faults while the steady tenant sends its jobs. It stops at either one's first surprise."""
    finished = threading.Event()

    def send() -> None:
        steady.step()
        while not finished.wait(STEADY_PAUSE_SECONDS):
            steady.step()

    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send)
        try:
            faulty.succeed()
            for fault in itertools.takewhile(lambda _: not sending.done(), faults):
                fault()
                faulty.succeed()
        finally:
            finished.set()
    sending.result()


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(prog="python -m checks.isolation", description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="cpu rehearses with dry runs")
    parser.add_argument("--faults", type=int, default=100, help="of the three kinds, in turn (%(default)s)")
    options = parser.parse_args()
    rehearsal = options.device == "cpu"
    with Service(options.device, folder / "service.log", SETTINGS) as service:
        service.await_ready(300)
        try:
            for line in _story(service, options.faults, rehearsal):
                if not rehearsal:
                    print(f"ok: {line}", flush=True)
        except (CheckError, WarplineError, OSError) as error:
            print(f"----- the service -----\n{service.output()}\nFAILED: {error}")
            return 1
    print("isolation: rehearsed with dry runs, so no kernel ran" if rehearsal else "isolation: passed")
    return 0


if __name__ == "__main__":
    run_main(main)
