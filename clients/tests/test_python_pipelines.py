"""The Python client's named jobs, jobs that run after others, webhooks and usage."""

import base64
import datetime
import http.server
import json
import queue
import secrets
import threading

import pandas as pd
import pytest
import warpline

from harness.service import Service

KEYS = {name: secrets.token_hex(16) for name in ("pipelines", "counted", "operator")}


@pytest.fixture(scope="module")
def receiver():
    """A server on this machine, and the messages that it has been sent."""
    messages = queue.Queue()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            messages.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", messages
        server.shutdown()


@pytest.fixture(scope="module")
def client(receiver, tmp_path_factory):
    settings = [
        f"--warpline.auth.keys.pipelines={KEYS['pipelines']}",
        f"--warpline.auth.keys.counted={KEYS['counted']}",
        f"--warpline.auth.operator-key={KEYS['operator']}",
        "--warpline.limits.storage-quota=1GB",
        f"--warpline.webhooks.hosts={receiver[0]}",
        f"--warpline.webhooks.secrets.pipelines=whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}",
    ]
    with Service("cpu", tmp_path_factory.mktemp("pipelines") / "log", settings) as service:
        service.await_ready(600)
        yield lambda name: warpline.Client(service.url, key=KEYS[name])


@pytest.fixture
def wl(client):
    with client("pipelines") as wl:
        yield wl


def test_a_job_is_found_by_its_name(wl, client):
    job = wl.submit(wl.lazy.abs(-1), name="Zürich & Basel")
    wl.submit(wl.lazy.abs(-1), name="Bern")
    assert [(it.id, it.name) for it in wl.jobs(name="h & b")] == [(job.id, "Zürich & Basel")]
    assert [it.tenant for it in client("operator").jobs(name="Basel", tenant="pipelines")] == ["pipelines"]


def test_every_call_that_waits_sends_its_name(wl):
    double = wl.put_program("double", lambda x: x * 2, {"x": ("int64", [])})
    for call in wl.abs, double, lambda x, name: wl.lazy.abs(x).compute(name=name):
        assert call(0, name="one line") == 0
        with pytest.raises(warpline.InvalidRequestError, match="name must be"):
            call(0, name="two\nlines")


def test_a_job_reads_what_those_before_it_stored(wl):
    first = wl.submit(store={"a": wl.lazy.add(1, 2)})
    second = wl.submit(store={"b": wl.tensor("a") * 2}, after=first)
    third = wl.submit(wl.tensor("a") + wl.tensor("b"), after=[first.id, second])
    assert third.result(60)[0] == 9
    assert (third.info().after, third.info().blocked_by) == ((first.id, second.id), ())


def test_a_blocked_job_fails_with_the_one_before_it(wl):
    endless = wl.submit(wl.lazy.loop(lambda x: x + 1, 0, max_iterations=10**9)[0])
    blocked = wl.submit(wl.lazy.abs(-1), after=endless.id)
    waits_for = blocked.info().blocked_by
    endless.cancel()
    assert waits_for == (endless.id,)
    with pytest.raises(warpline.ConflictError) as failure:
        blocked.result(60)
    assert failure.value.code == "dependency_failed"


def test_a_webhook_is_told_of_the_end(wl, receiver):
    host, messages = receiver
    job = wl.submit(wl.lazy.abs(-1), name="told", webhook=f"http://{host}/ended")
    assert messages.get(timeout=60)["data"] == {"id": job.id, "name": "told", "status": "succeeded"}


def test_usage_is_given_by_day_to_its_tenant_and_the_operator(client):
    wl = client("counted")
    wl.put("x", [1.0, 2.0])
    wl.sum("x")
    usage = wl.usage()
    assert (usage.tenant, usage.quota_bytes) == ("counted", 1 << 30)
    assert usage.stored_bytes >= 16
    assert pd.DataFrame(usage.days)["jobs"].sum() == 1
    assert sum(day.bytes_in for day in usage.days) > 16
    assert wl.usage(last=usage.days[0].date - datetime.timedelta(1)).days == ()
    assert wl.usage("2020-01-01", "2020-01-31").days == ()
    everyone = client("operator").usage()
    assert everyone.tenant is None
    assert [it.stored_bytes for it in everyone.tenants if it.tenant == "counted"] == [usage.stored_bytes]
    assert client("operator").usage(tenant="counted").tenant == "counted"
