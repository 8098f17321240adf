"""What the two tenants send. In a rehearsal each launch is a dry run, since the CPU device launches nothing."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from warpline import Launch, Out, WarplineError

from checks.expect import CheckError, require
from harness.client import Client
from harness.service import ROOT, Service

MISBEHAVING = Path(__file__).with_name("misbehaving.cu")
SPIN_SECONDS = 4
TIMEOUT_SECONDS = 0.3
SIDE = 256


class Steady:
    """A tenant with a stored matrix, which it uses in a built-in op and in a kernel of its own."""

    def __init__(self, client: Client, rehearsal: bool) -> None:
        self._client = client
        self._rehearsal = rehearsal
        self._random = np.random.default_rng(0)
        self._weights = self._whole_numbers()
        self._stored = client.put("weights", self._weights)
        self._add = client.kernel(ROOT / "examples" / "kernels" / "vector_add.cu").forall(SIDE**2)
        self.jobs = 0

    def step(self) -> None:
        x = self._whole_numbers()
        require(np.array_equal(self._client.matmul(x, self._stored), x @ self._weights), "a steady product is wrong")
        arguments = x, self._stored, Out(x.shape), x.size
        if self._rehearsal:
            self._add.dry_run(*arguments)
        else:
            require(np.array_equal(self._add(*arguments), x + self._weights), "a steady launch is wrong")
        self.jobs += 2

    def _whole_numbers(self) -> np.typing.NDArray[np.float32]:
        """Their products and sums are exact in any order."""
        return self._random.integers(-8, 9, (SIDE, SIDE)).astype(np.float32)


class Faulty:
    """A tenant whose kernels fail. `slowest_end` is the longest that a worker outlived its job's timeout."""

    def __init__(self, client: Client, service: Service, rehearsal: bool) -> None:
        self._client = client
        self._service = service
        self._rehearsal = rehearsal
        self.slowest_end = 0.0

    def faults(self) -> list[Callable[[], None]]:
        return [self._illegal_address, self._failed_assert, self._timeout]

    def succeed(self) -> None:
        """Launches a kernel that works, which starts a worker if the last one has ended."""
        if self._rehearsal:
            self._launch("write_at").dry_run(Out(2), 1)
        else:
            require(self._launch("write_at")(Out(2), 1).tolist() == [0, 7], "a launch after a fault is wrong")

    def _illegal_address(self) -> None:
        self._require_failure("kernel_failed", "ILLEGAL_ADDRESS", "write_at", Out(2), 2**44)

    def _failed_assert(self) -> None:
        self._require_failure("kernel_failed", "n % 2 == 0", "require_even", 3)

    def _timeout(self) -> None:
        self._launch("spin").dry_run(0)  # Once it is compiled, the timeout finds it running.
        before, due = self._service.processes(), time.monotonic() + TIMEOUT_SECONDS
        self._require_failure("timeout", "", "spin", SPIN_SECONDS * 10**9, timeout=TIMEOUT_SECONDS)
        while not self._rehearsal and before <= self._service.processes() and time.monotonic() < due + SPIN_SECONDS:
            time.sleep(0.01)
        self.slowest_end = max(self.slowest_end, time.monotonic() - due)

    def _launch(self, entry: str) -> Launch:
        return self._client.kernel(MISBEHAVING, entry)[1, 1]

    def _require_failure(self, code: str, phrase: str, entry: str, *arguments: int | Out, **options: float) -> None:
        if self._rehearsal:
            self._launch(entry).dry_run(*arguments)
            return
        try:
            self._launch(entry)(*arguments, **options)
        except WarplineError as error:
            require(error.code == code and phrase in error.detail, f"{entry} failed with {error.code}: {error.detail}")
        else:
            raise CheckError(f"{entry} did not fail")
