"""What the Python client sends again, against a server that answers from a script."""

import contextlib
import io
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import warpline

HANG_UP = 0


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.server.seen.append((self.headers["Idempotency-Key"], self.rfile.read(int(self.headers["Content-Length"]))))
        status = self.server.script.pop(0)
        if status != HANG_UP:
            self.send_response(status)
            self.send_header("Retry-After", self.server.retry_after)
            self.end_headers()
            self.wfile.write(b'{"id": "j", "start": 0, "stop": 1}' if status == 200 else b"<html>")

    do_GET = do_POST = do_PUT = do_DELETE = answer


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.seen, server.retry_after = [], "2"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    return pauses


def answering(server, *script):
    server.script = list(script)
    return warpline.Client(f"127.0.0.1:{server.server_port}", retries=4)


@pytest.mark.parametrize(
    "call",
    [
        lambda wl: wl.tensor("t").append(np.ones(3)),
        lambda wl: wl.submit(wl.lazy.eye(2)),
        lambda wl: wl.put("n", 1, if_match=3),
    ],
)
def test_a_write_is_sent_again_whole_and_under_one_key(server, pauses, call):
    call(answering(server, 429, 503, HANG_UP, 409, 200))
    assert len(server.seen) == 5 and len(set(server.seen)) == 1 and all(server.seen[0])
    assert pauses[0] > 2 and pauses[1] > 2


def test_a_conflict_with_a_jobs_state_is_not_waited_out(server):
    with pytest.raises(warpline.ConflictError):
        answering(server, 409, 200).job("j").delete()
    assert len(server.seen) == 1


def test_a_reply_that_is_cut_short_is_asked_for_again_and_never_returned(server):
    class Cut(Scripted):
        def do_GET(self):
            self.server.seen.append(None)
            self.send_response(200)
            self.end_headers()
            header = b'{"t": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}'
            self.wfile.write(len(header).to_bytes(8, "little") + header + bytes(7))

    server.RequestHandlerClass = Cut
    with pytest.raises(warpline.UnreachableError):
        answering(server).tensor("t").get()
    assert len(server.seen) == 5


@pytest.mark.parametrize(
    ("status", "retry_after", "error", "attempts"),
    [
        (422, "1", warpline.InvalidRequestError, 1),
        (500, "1", warpline.WarplineError, 1),
        (429, "1", warpline.BusyError, 5),
        (503, "Fri, 31 Dec 9999 23:59:59 GMT", warpline.BusyError, 1),
    ],
)
def test_retries_end(server, status, retry_after, error, attempts):
    server.retry_after = retry_after
    with pytest.raises(error):
        answering(server, *[status] * 9).eye(2)
    assert len(server.seen) == attempts


def test_only_a_service_that_has_answered_is_waited_for(server, pauses):
    known, unknown = answering(server), answering(server, 200)
    known.tensor("t").delete()
    server.shutdown()
    server.server_close()
    for client, waits in [(unknown, 0), (known, 4)]:
        with pytest.raises(warpline.UnreachableError):
            client.tensor("t").delete()
        assert len(pauses) == waits


def test_a_long_upload_shows_on_a_terminal_and_is_then_wiped(server, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr("time.monotonic", iter(range(10**6)).__next__)
    monkeypatch.setattr(Scripted, "log_message", lambda *_: None)
    answering(server, 200).put("t", np.zeros(3_000_000, np.uint8))
    assert terminal.getvalue().endswith("\ruploading: 3 of 3 MB\x1b[K\r\x1b[K")


class Stalling(Scripted):
    """Sends the start of a reply, and then nothing or a byte at a time, until the test ends."""

    def answer(self):
        with contextlib.suppress(OSError):
            self.wfile.write(self.server.opening)
            while not self.server.ended.wait(0.02):
                self.wfile.write(self.server.drip)

    do_GET = do_POST = answer


HEAD = b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n" + (90_000).to_bytes(8, "little")


@pytest.mark.parametrize(
    ("opening", "drip"), [(b"", b""), (HEAD, b""), (HEAD, b" ")], ids=["silent", "stalls", "drips"]
)
@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda wl: wl.eye(2, timeout=0.1), warpline.UnreachableError),
        (lambda wl: wl.sum(np.zeros(1 << 23), timeout=0.1), warpline.UnreachableError),
        (lambda wl: wl.job("j").result(timeout=0.1), TimeoutError),
    ],
    ids=["call", "upload", "result"],
)
def test_a_timeout_ends_the_wait_for_a_reply_that_never_ends(server, monkeypatch, opening, drip, call, error):
    monkeypatch.setattr("warpline._deadline._GRACE_SECONDS", 0)
    server.RequestHandlerClass, server.opening, server.drip, server.ended = Stalling, opening, drip, threading.Event()
    started = time.monotonic()
    try:
        with pytest.raises(error, match="timeout"):
            call(answering(server))
    finally:
        server.ended.set()
    assert time.monotonic() - started < 15  # With no deadline, each of these takes at least 20 s.


def test_a_timeout_ends_the_pauses_between_retries(server, pauses):
    server.retry_after = "30"
    with pytest.raises(warpline.BusyError):
        answering(server, *[429] * 9).eye(2, timeout=20)
    assert pauses and max(pauses) <= 21
