"""Runs a benchmark or a check as a command."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from warpline import WarplineError

from harness.service import StartError


def run_main(main: Callable[[Path], int]) -> NoReturn:
    """Gives `main` a temporary folder, and exits with its status, or with one line if a service or a program fails."""
    with tempfile.TemporaryDirectory(prefix="warpline.") as folder:
        try:
            sys.exit(main(Path(folder)))
        except (StartError, WarplineError, subprocess.CalledProcessError) as error:
            sys.exit(f"FAILED: {error}")
