"""Tells the stories side by side, and prints what held, then the services' logs."""

import argparse
import http.client
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from warpline import WarplineError

from checks.expect import CheckError
from checks.faults import stories
from harness.command import run_main
from harness.service import StartError


def _holds(story: Callable[[str, Path], Iterator[str]], device: str, folder: Path) -> bool:
    try:
        for line in story(device, folder):
            print(f"ok: {line}", flush=True)
    except (CheckError, StartError, WarplineError, OSError, http.client.HTTPException) as error:
        print(f"FAILED {story.__name__}: {error}", flush=True)
        return False
    return True


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(prog="python -m checks.faults", description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="cpu is for DeviceLossIT")
    device = parser.parse_args().device
    told = [stories.device_loss] if device == "cpu" else [stories.device_loss, stories.poor_host]
    with ThreadPoolExecutor() as pool:
        held = list(pool.map(lambda story: _holds(story, device, folder), told))
        for log in sorted(folder.glob("*.log")):
            print(f"\n----- {log.name} -----\n{log.read_text(errors='replace')}")
    print(f"{sum(held)} of {len(held)} stories held")
    return 0 if all(held) else 1


if __name__ == "__main__":
    run_main(main)
