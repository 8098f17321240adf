"""Each thread's record of the work that it has put off, and the rule for when that is enough for a job."""

from __future__ import annotations

import threading
import weakref
from typing import Any

from ._warnings import user_frame

# A job is sent at some point between these numbers of steps.
_ENOUGH_STEPS, _MOST_STEPS = 200, 600
_MOST_UNSENT_BYTES = 256 << 20


class Backlog(threading.local):
    """`buffers` are those that have been given a new value since the last job, in that order."""

    def __init__(self) -> None:
        self.buffers: dict[int, weakref.ref[Any]] = {}
        self.steps = 0
        self.unsent_bytes = 0
        self._last_cut: object = None

    def add(self, buffer: object) -> None:
        # A collected buffer's id may come again. The order must not depend on that, since it decides the job's form.
        self.buffers.pop(id(buffer), None)
        self.buffers[id(buffer)] = weakref.ref(buffer)

    def take(self) -> list[Any]:
        """The buffers that are still in use. The backlog is then empty."""
        buffers, self.buffers, self.steps, self.unsent_bytes = self.buffers, {}, 0, 0
        return [buffer for reference in buffers.values() if (buffer := reference()) is not None]

    def is_due(self) -> bool:
        """Whether to send a job now.

        It waits for the place in the user's code where it last said yes. So each job of a loop has the same whole
        number of rounds, and the service finds its plan in the cache.
        """
        if self.unsent_bytes > _MOST_UNSENT_BYTES:
            return True
        if self.steps < _ENOUGH_STEPS:
            return False
        frame, depth = user_frame()
        place = frame and (frame.f_code, frame.f_lasti, depth)
        if self._last_cut in (None, place) or self.steps >= _MOST_STEPS:
            self._last_cut = place
            return True
        return False


backlog = Backlog()
