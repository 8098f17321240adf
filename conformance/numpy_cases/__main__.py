"""Writes the committed cases, or with --check makes them again and fails if the committed ones differ."""

import argparse
import json
import sys
from pathlib import Path

from conformance.numpy_cases import (
    arrays,
    complex_numbers,
    elementwise,
    factors,
    functions,
    indexing,
    matrices,
    network,
)
from conformance.numpy_cases.case import agrees

FILE = Path(__file__).parents[2] / "service/src/test/resources/numpy-cases.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.numpy_cases", description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check
    lines = [
        json.dumps(case, separators=(",", ":"))
        for it in (elementwise, functions, arrays, indexing, matrices, complex_numbers, factors, network)
        for case in it.cases()
    ]
    if not check:
        FILE.write_text("".join(f"{line}\n" for line in lines))
        return
    committed = FILE.read_text().splitlines()
    remedy = f"Run {parser.prog} to write {FILE.name} again."
    if len(lines) != len(committed):
        sys.exit(f"There are {len(lines)} cases, and {len(committed)} are committed. {remedy}")
    for number, (fresh, known) in enumerate(zip(lines, committed, strict=True), 1):
        if not agrees(json.loads(fresh), json.loads(known)):
            sys.exit(f"Line {number} differs.\nNumPy now: {fresh}\ncommitted: {known}\n{remedy}")


main()
