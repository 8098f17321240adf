"""What a run found, as it is kept in performance.json."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Row:
    """One case's measurements. Errors are relative Frobenius distances from the true answer."""

    work: str
    peer: str
    #: The least ratio of the peer's time to ours.
    target: float | None = None
    #: Another row of the suite, which this one must be faster than.
    beats: str | None = None
    #: The most by which our time may be longer than the peer's.
    extra_ms: float | None = None
    #: The largest share of the peer's time by which ours may differ, either way.
    agreement: float | None = None
    #: Whether the case's steps must run as one kernel.
    fused: bool = False
    #: Operations or bytes, and what to call 10^12 of them a second.
    amount: float = 0
    unit: str = ""
    values: str = ""
    kernels: list[str] = field(default_factory=list)
    times_ms: list[float] = field(default_factory=list)
    peer_times_ms: list[float] = field(default_factory=list)
    error: float | None = None
    peer_error: float | None = None
    #: In the serving suite, the largest share of a round that one thread of the load generator was busy.
    generator_load: float | None = None
    #: Why the case has no result: it was refused, or its answer was wrong.
    failure: str | None = None

    @property
    def timed(self) -> bool:
        return self.failure is None and bool(self.times_ms)

    @property
    def ms(self) -> float:
        return statistics.median(self.times_ms)

    @property
    def peer_ms(self) -> float:
        return statistics.median(self.peer_times_ms)

    @property
    def ratio(self) -> float:
        return self.peer_ms / self.ms

    def judge(self, error: float, tolerance: float) -> None:
        if error <= tolerance:  # NaN fails
            self.error = error
        else:
            self.failure = f"wrong: the error is {error:.1e}, and {tolerance:.0e} is allowed"

    def rate(self, ms: float) -> float:
        return self.amount / ms / 1e9


@dataclass
class Result:
    """One suite's rows. Suites may come from different runs, so each says where it was measured."""

    date: str
    device: str
    versions: dict[str, str]
    rows: list[Row]


def load(file: Path) -> dict[str, Result]:
    suites = json.loads(file.read_text())
    return {name: Result(**{**suite, "rows": [Row(**row) for row in suite["rows"]]}) for name, suite in suites.items()}


def save(results: dict[str, Result], file: Path) -> None:
    file.write_text(json.dumps({name: asdict(result) for name, result in results.items()}, indent=1) + "\n")
