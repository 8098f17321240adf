"""Requests, kept-alive connections, and the rule for what is sent again."""

import contextlib
import email.utils
import os
import random
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from http.client import HTTPConnection, HTTPException, HTTPResponse
from ssl import SSLContext
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from . import _errors
from ._connections import Connector
from ._progress import Listener, Meter
from ._wire import Body, read_json

T = TypeVar("T")

_BLOCK = 1 << 20
_KEY_HEADER = "Idempotency-Key"
# Past the service's own limit for a waiting call, so that its answer comes first.
_MARGIN_SECONDS = 60
# Well inside the 30 s after which the service closes an idle connection.
_IDLE_SECONDS = 10
_LONGEST_PAUSE = 60


def route(*segments: str, **query: object) -> str:
    """A path under /v1, with the parameters that are not None."""
    given = urlencode({name: value for name, value in query.items() if value is not None})
    return "/v1/" + "/".join(quote(segment, safe="") for segment in segments) + (f"?{given}" if given else "")


class Transport:
    """Threads may share one. A forked process, or a copy that `pickle` makes, opens connections of its own."""

    def __init__(
        self, url: str, key: str | None, retries: int, progress: Listener | bool, tls: SSLContext | None
    ) -> None:
        self._arguments = url, key, retries, progress, tls
        self._connector = Connector(url, tls)
        if key and not (key.isascii() and key.isprintable()):
            raise ValueError("the key has characters that a header can't carry")
        self._headers = self._connector.headers | ({"Authorization": f"Bearer {key}"} if key else {})
        self._retries = retries
        self._idle: list[tuple[HTTPConnection, float, int]] = []
        self._has_answered = False
        self.progress = progress

    def __reduce__(self) -> tuple[Any, ...]:
        return Transport, self._arguments, {"_has_answered": self._has_answered}

    def json(self, method: str, path: str, body: Body | None = None, **how: Any) -> Any:
        return self.request(method, path, read_json, body, **how)

    def pages(self, collection: str, **query: object) -> Iterator[Any]:
        while True:
            page = self.json("GET", route(collection, **query))
            yield from page[collection]
            if "nextCursor" not in page:
                return
            query["cursor"] = page["nextCursor"]

    def request(
        self,
        method: str,
        path: str,
        read: Callable[[HTTPResponse], T],
        body: Body | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> T:
        """Sends until there is an answer to keep.

        After a lost connection or a 503 it is not known whether a write took effect. So every request but a GET
        carries an idempotency key, the same in each attempt, and the service applies it once.
        """
        headers = {**self._headers, **(body.headers if body else {}), **(headers or {})}
        if method != "GET":
            headers[_KEY_HEADER] = uuid.uuid4().hex if idempotency_key is None else idempotency_key
        attempt = 0
        while True:
            connection = self._take_idle() or self._connector.open()
            pause, sent, kept = 0.0, False, False
            try:
                if connection.sock is None:
                    connection.connect()
                connection.sock.settimeout((timeout or 300) + _MARGIN_SECONDS)
                sent = True
                reply = self._exchange(connection, method, path, headers, body)
                self._has_answered = True
                if 200 <= reply.status < 300:
                    result = read(reply)
                    kept = not reply.will_close
                    return result
                error = _errors.from_reply(reply.status, reply.read(1 << 16))
                again = _may_pass(error, path)
                pause = _seconds(reply.headers.get("Retry-After"))
            except (OSError, HTTPException) as failure:
                error = _errors.UnreachableError(f"no answer from {self._connector.description}: {failure!r}")
                error.__cause__ = failure
                # An address that has never answered is more likely wrong than restarting.
                again = not isinstance(failure, TimeoutError) if sent else self._has_answered
            finally:
                if kept:
                    self._idle.append((connection, time.monotonic(), os.getpid()))
                else:
                    connection.close()
            if not again or attempt >= self._retries or pause > _LONGEST_PAUSE:
                raise error
            time.sleep(pause + random.uniform(0.5, 1) * min(0.1 * 2 ** min(attempt, 7), 10))
            attempt += 1

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def _take_idle(self) -> HTTPConnection | None:
        with contextlib.suppress(IndexError):
            while True:
                connection, since, process = self._idle.pop()
                if process == os.getpid() and time.monotonic() - since < _IDLE_SECONDS:
                    return connection
                connection.close()
        return None

    def _exchange(
        self, connection: HTTPConnection, method: str, path: str, headers: Mapping[str, str], body: Body | None
    ) -> HTTPResponse:
        chunks = body.chunks if body else []
        total = sum(map(len, chunks))
        with (
            contextlib.closing(Meter(self.progress, "uploading", "bytes")) as meter,
            # A proxy may refuse a body and stop reading it. Its answer can still be there.
            contextlib.suppress(BrokenPipeError, ConnectionResetError),
        ):
            content = b"".join(chunks) if total <= _BLOCK else _blocks(chunks, total, meter)
            connection.request(
                method, self._connector.prefix + path, content, {**headers, "Content-Length": str(total)}
            )
        return connection.getresponse()


def _may_pass(error: _errors.WarplineError, path: str) -> bool:
    """Whether a later attempt may get another answer than this refusal."""
    if error.status == 409:
        # The first attempt is still being served, or the write met another. A conflict with a job's state stands.
        return error.field == _KEY_HEADER or not path.startswith("/v1/jobs/")
    return error.status in (429, 502, 503)


def _blocks(chunks: list[bytes | memoryview], total: int, meter: Meter) -> Iterator[Any]:
    done = 0
    for chunk in chunks:
        for start in range(0, len(chunk), _BLOCK):
            block = chunk[start : start + _BLOCK]
            yield block
            done += len(block)
            meter.update(done, total)


def _seconds(retry_after: str | None) -> float:
    """Warpline gives seconds; a proxy may give a date."""
    if retry_after and retry_after.isdecimal():
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after or "")
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else 0.0
