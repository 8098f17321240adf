"""The time by which a call must have ended."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator

# Lets the service's own answer to a timeout come first.
_GRACE_SECONDS = 1


class Deadline:
    """Passes a second after `timeout`, or never if that is None. A large transfer restarts it with each block."""

    def __init__(self, timeout: float | None) -> None:
        self._seconds = math.inf if timeout is None else max(timeout, 0) + _GRACE_SECONDS
        self.is_endless = self._seconds == math.inf
        self.restart()

    def restart(self) -> None:
        self._at = time.monotonic() + self._seconds

    def left(self) -> float:
        return max(self._at - time.monotonic(), 0)

    @contextlib.contextmanager
    def enforced_by(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Calls `interrupt` from another thread if the deadline passes inside the `with`."""
        if self.is_endless:
            yield
            return
        ended = threading.Event()

        def watch() -> None:
            while not ended.wait(self.left()):
                if not self.left():
                    with contextlib.suppress(OSError):  # The other side has just closed it.
                        interrupt()
                    return

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
