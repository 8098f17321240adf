"""The standardwebhooks package, unmodified, verifies what the service sends before and after a crash."""

import base64
import json
import os
import secrets
import signal
import subprocess
import threading
import time
import urllib.request

import pytest

from harness.service import Service

NEW, OLD, STRANGERS = ("whsec_" + base64.b64encode(secrets.token_bytes(32)).decode() for _ in range(3))


@pytest.fixture
def receiver(programs_of, clients):
    """The lines that the receiver prints. It is killed after five minutes, so that no read of them waits for ever."""
    command = [programs_of("standardwebhooks") / "python", clients / "tests/programs/webhook_receiver.py"]
    with subprocess.Popen([*command, NEW, OLD, STRANGERS], stdout=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(300, process.kill)
        watchdog.start()
        yield map(json.loads, process.stdout)
        watchdog.cancel()
        process.kill()


def call(service, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(service.url + path, data, {"Prefer": "respond-async"})) as reply:
        return json.load(reply)


def test_a_signed_message_and_the_usage_outlast_a_crash(receiver, tmp_path):
    port = next(receiver)
    settings = {"WARPLINE_WEBHOOKS_HOSTS": f"127.0.0.1:{port}", "WARPLINE_WEBHOOKS_SECRETS_DEFAULT": f"{NEW},{OLD}"}

    with Service("cpu", tmp_path / "first.log", environment=settings, data=tmp_path / "data") as service:
        service.await_ready(600)
        job = call(service, "/v1/ops/abs", {"x": -1, "name": "Zürich 日本", "webhook": f"http://127.0.0.1:{port}/end"})
        refused = next(receiver)
        time.sleep(3)  # Usage is saved once a second, and the message is not due again for five.
        os.kill(service.jvm(), signal.SIGKILL)

    with Service("cpu", tmp_path / "second.log", environment=settings, data=tmp_path / "data") as service:
        service.await_ready(600)
        accepted = next(receiver)
        usage = call(service, "/v1/usage")

    assert accepted == refused
    by_new, by_old, by_strangers = accepted["messages"]
    assert by_new["type"] == "job.succeeded"
    assert by_new["data"] == {"id": job["id"], "name": "Zürich 日本", "status": "succeeded"}
    assert by_old == by_new
    assert by_strangers is None
    assert sum(day["jobs"] for day in usage["days"]) == 1
