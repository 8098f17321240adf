"""Starts, calls and watches services on this machine, for the benchmarks, the checks and the clients' tests."""

import sys
from pathlib import Path

# The examples are programs and no package, and a GPU host has no network to install their client from.
sys.path[:0] = [str(Path(__file__).resolve().parent.parent / folder) for folder in ("examples", "clients/python/src")]
