"""Values that the service holds for a Python process, with real processes that pause, fork and die."""

import contextlib
import gc
import json
import os
import pickle
import signal
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import warpline
from warpline._held import HeldValues, LostValueError

import harness.service
from harness.service import Service

TTL = 3
START = """
import multiprocessing, os, sys
import numpy as np, warpline
from warpline._held import HeldValues, LostValueError
values = HeldValues(warpline.Client()._http)
held = values.upload(np.arange(3))
print(held.name, flush=True)
"""


def names(wl, held_name):
    """The tensors of the process that made this one."""
    return [it.name for it in wl.tensors(held_name.rpartition("-")[0])]


def eventually(condition):
    end = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.1)


def plus_one(wl, values, held):
    result = values.new(held.nbytes)
    values.run(lambda: wl.run(store={result.target: wl.tensor(held.name) + 1}), [held], [result])
    return result


@pytest.fixture
def start(url, key, clients):
    """Starts a script that holds one value, and gives its process and that value's name."""
    with contextlib.ExitStack() as processes:

        def start(rest, ttl=TTL):
            environment = {**os.environ, "WARPLINE_URL": url, "WARPLINE_KEY": key, "WARPLINE_HELD_TTL": str(ttl)}
            environment["PYTHONPATH"] = str(clients / "python/src")
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            child = subprocess.Popen([sys.executable, "-c", START + rest], env=environment, **pipes)
            processes.enter_context(child)
            processes.callback(child.kill)
            return child, child.stdout.readline().strip()

        yield start


def test_renewing_and_dropping_leave_durable_tensors(wl):
    wl.put_all("mine-", {"a": [1], "b": [2], "c": [3]}, durable=False, ttl=60)
    wl.put("mine-d", [4], ttl=60)
    assert wl.renew_scratch("mine-", 600) == 3
    assert (wl.drop_scratch(), wl.drop_scratch("mine-a", "mine-d"), wl.drop_scratch(prefix="mine-")) == (0, 1, 2)
    assert [it.name for it in wl.tensors("mine-")] == ["mine-d"]


def test_threads_hold_only_what_they_still_refer_to(wl):
    values = HeldValues(wl._http)

    def count_from(first):
        held = values.upload(np.array([first]))
        for _ in range(25):
            held = plus_one(wl, values, held)
        return held

    with ThreadPoolExecutor(4) as pool:
        last = list(pool.map(count_from, range(4)))
    assert [values.fetch(held).item() for held in last] == [25, 26, 27, 28]
    eventually(lambda: names(wl, last[0].name) == sorted(held.name for held in last))


def test_a_finalizer_may_run_while_values_are_being_freed(wl):
    values = HeldValues(wl._http)
    cycle = [values.upload(np.zeros(1))]
    cycle.append(cycle)
    name = cycle[0].name
    with values._lease()._freeing:
        del cycle
        gc.collect()
    eventually(lambda: not names(wl, name))


def test_the_thread_and_the_values_end_with_their_last_reference(wl):
    held = HeldValues(wl._http).upload(np.zeros(1))
    name, lease = held.name, held._lease
    assert names(wl, name) == [name]
    with pytest.raises(TypeError, match="fetch it"):
        pickle.dumps(held)
    del held
    eventually(lambda: lease not in warpline._lease._started)
    assert not names(wl, name)


def test_a_process_frees_its_values_at_exit_and_not_at_its_childrens(wl, start):
    script = """
def work():
    print(values.fetch(held).sum(), (own := values.upload(np.ones(1))).name, flush=True)
    globals().update(own=own, held=None)
if os.fork() == 0:
    work()
    sys.exit()
os.wait()
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join()
print(values.fetch(held).sum(), flush=True)
input()
"""
    child, name = start(script, ttl=600)
    forks = [child.stdout.readline().split() for _ in range(2)]
    assert child.stdout.readline() == "3\n"
    assert [(total, names(wl, own)) for total, own in forks] == [("3", [])] * 2
    assert names(wl, name) == [name]
    child.communicate("\n")
    assert (child.returncode, names(wl, name)) == (0, [])


def test_a_process_that_waits_keeps_its_values_and_one_that_is_stopped_or_killed_loses_them(wl, start):
    fetch = "\ntry: print(values.fetch(held).sum())\nexcept LostValueError as lost: print(lost)"
    debugged, _ = start("import pdb; pdb.set_trace()" + fetch)
    stopped, of_stopped = start("input()" + fetch)
    killed, of_killed = start("input()")
    assert names(wl, of_killed) == [of_killed]
    stopped.send_signal(signal.SIGSTOP)
    killed.kill()
    eventually(lambda: not names(wl, of_killed) and not names(wl, of_stopped))
    stopped.send_signal(signal.SIGCONT)
    assert f"for {TTL} s (WARPLINE_HELD_TTL)" in stopped.communicate("\n")[0]
    assert debugged.communicate("continue\n")[0].split()[-1] == "3"


def test_a_job_that_outlasts_the_ttl_loses_nothing(wl):
    values = HeldValues(wl._http, ttl=TTL)
    held = values.upload(np.zeros(1000))
    endless = wl.lazy.loop(lambda x: wl.lazy.sin(x) + 1, held.name, max_iterations=10**8)
    with pytest.raises(warpline.JobTimeoutError):
        values.run(lambda: wl.run(endless[0], timeout=TTL + 0.5), [held])
    assert values.fetch(held).shape == (1000,)


def scratch_metrics(url):
    with urllib.request.urlopen(f"{url}/actuator/prometheus") as reply:
        lines = reply.read().decode().splitlines()
    return [json.loads(line.split()[-1]) for line in lines if line.startswith("warpline_scratch")]


def test_a_small_service_spills_makes_room_frees_and_restarts(tmp_path, monkeypatch):
    port = harness.service.free_port()
    monkeypatch.setattr(harness.service, "free_port", lambda: port)
    settings = ["--warpline.limits.storage-quota=16MB", "--warpline.host-memory=16MB"]
    block = np.arange(1 << 19, dtype=np.float64)
    with Service("cpu", tmp_path / "log", settings, data=tmp_path / "data") as service:
        service.await_ready(600)
        wl = warpline.Client(service.url)
        values = HeldValues(wl._http)
        for _ in range(3):
            cycle = [values.upload(block) for _ in range(3)]
            cycle.append(cycle)
            assert list((tmp_path / "data" / "scratch").iterdir())
            np.testing.assert_array_equal(values.fetch(cycle[0]), block)
            with pytest.raises(warpline.TooLargeError):
                values.upload(block)
            del cycle
        gc.collect()
        values.free()
        wl.put("of-the-dead", np.zeros(10 << 17), durable=False, ttl=1)
        eventually(lambda: scratch_metrics(service.url) == [0, 0, 0])
        assert not list((tmp_path / "data" / "scratch").iterdir())
        held = values.upload(block)

    with Service("cpu", tmp_path / "log", settings, data=tmp_path / "data") as service:
        service.await_ready(600)
        for use in (values.fetch, lambda it: plus_one(wl, values, it)):
            with pytest.raises(LostValueError, match="has restarted"):
                use(held)
        assert values.fetch(plus_one(wl, values, values.upload(np.ones(1)))) == 2
