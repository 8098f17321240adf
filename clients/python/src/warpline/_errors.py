"""The service's problem documents, as exceptions."""

import json
from collections.abc import Mapping
from typing import Any


class WarplineError(Exception):
    """A problem that the service told of. Branch on the class or on `code`; `detail` says what to change.

    `code` is None if the answer was not Warpline's own, as from a proxy. If a kernel of your own is at fault, `log`
    has what the compiler or the sanitizer said, and `printed` what the kernel printed. The message shows both.
    """

    def __init__(
        self,
        detail: str,
        status: int = 0,
        code: str | None = None,
        step: str | None = None,
        field: str | None = None,
        log: str = "",
        printed: str = "",
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.status = status
        self.code = code
        self.step = step
        self.field = field
        self.log = log
        self.printed = printed

    def __str__(self) -> str:
        printed = self.printed and f"The kernel printed:\n{self.printed}"
        return "\n\n".join(text.rstrip("\n") for text in (self.detail, self.log, printed) if text)


class InvalidRequestError(WarplineError, ValueError):
    """Shapes, types, options, names or values are at fault."""


class AccessError(WarplineError):
    """The key is missing or wrong, or does not allow this."""


class NotFoundError(WarplineError, LookupError):
    """There is no such tensor, program or job."""


class ConflictError(WarplineError):
    """A version or a job's state forbids it; or the job was cancelled, or one in its `after` did not succeed."""


class OutputsNotKeptError(WarplineError):
    """The job stored its values, once, but its reply was lost and its outputs were too large to keep for the retry."""


class TooLargeError(WarplineError):
    """Past a limit, a quota or the room on the disk."""


class BusyError(WarplineError):
    """The service was still full or restarting after every retry. After a 503, a write may have taken effect."""


class JobTimeoutError(WarplineError):
    """The job's own `timeout` passed, and it was stopped."""


class UnreachableError(WarplineError):
    """No answer came. If the request was a write, it may or may not have taken effect."""


_BY_STATUS: dict[int, type[WarplineError]] = {
    **dict.fromkeys((400, 406, 415, 422), InvalidRequestError),
    **dict.fromkeys((401, 403), AccessError),
    404: NotFoundError,
    **dict.fromkeys((409, 412, 424), ConflictError),
    410: OutputsNotKeptError,
    **dict.fromkeys((413, 507), TooLargeError),
    **dict.fromkeys((429, 503), BusyError),
    504: JobTimeoutError,
}


def from_problem(problem: Mapping[str, Any]) -> WarplineError:
    kind = _BY_STATUS.get(problem["status"], WarplineError)
    place, texts = (problem.get("step"), problem.get("field")), (problem.get("log", ""), problem.get("printed", ""))
    return kind(problem["detail"], problem["status"], problem["code"], *place, *texts)


def from_reply(status: int, body: bytes) -> WarplineError:
    try:
        return from_problem(json.loads(body))
    except (ValueError, KeyError, TypeError):
        # A proxy's 504 says nothing of the job.
        kind = UnreachableError if status in (502, 504) else _BY_STATUS.get(status, WarplineError)
        return kind(f"HTTP {status}, and not from Warpline: {body[:200].decode(errors='replace')!r}", status)
