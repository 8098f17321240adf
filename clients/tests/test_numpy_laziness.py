"""What `warpline.numpy` sends to the service: how many jobs, how large, and with which uploads."""

import gc
import json
import multiprocessing
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import warpline
import warpline.numpy as wnp
from numpy.testing import assert_allclose, assert_array_equal
from warpline._evaluation import default_runner, flush
from warpline._jobs import Runner

pytestmark = pytest.mark.usefixtures("xp")


@pytest.fixture
def jobs(monkeypatch, xp):
    """The document, the bytes of input and the kernels of each job that is sent."""
    sent, send = [], Runner.send

    def recorded(self, graph, *arguments, **options):
        result = send(self, graph, *arguments, **options)
        sent.append((graph.document, sum(it.nbytes for it in graph.inputs.values()), result.kernels))
        return result

    gc.collect()
    (wnp.asarray(0) + 0).item()  # This computes whatever earlier tests left.
    monkeypatch.setattr(Runner, "send", recorded)
    return sent


def ops(jobs):
    return [step["op"] for document, _, _ in jobs for step in document["steps"]]


def form(document):
    """The job, without the names of the held values that it reads and stores."""
    ids = {step["id"] for step in document["steps"]}
    text = json.dumps([document["steps"], document["outputs"], list(document["store"])])
    return re.sub(r'"([^"]{20,})"', lambda it: it[0] if it[1] in ids else "", text)


def test_a_long_loop_repeats_one_bounded_job_and_no_upload_or_step(jobs, rng):
    matrix = rng.standard_normal((20, 20)) / 10

    def iterate(xp):
        x, sizes = xp.ones(20), []
        for _ in range(2000):
            x = xp.tanh(matrix @ x + 1)
            sizes.append(x.sum())
        return x, xp.array(sizes)

    for ours, theirs in zip(iterate(wnp), iterate(np), strict=True):
        assert_allclose(ours, theirs)
    assert ops(jobs).count("matmul") == 2000
    assert max(len(document["steps"]) for document, _, _ in jobs) <= 610
    assert sum(uploaded for _, uploaded, _ in jobs) < matrix.nbytes + 8 * 2100
    assert len({form(document) for document, _, _ in jobs}) <= 5 < len(jobs)


def test_a_loop_that_reads_a_number_sends_one_job_a_round(jobs):
    x, total, rounds = wnp.ones(100), wnp.zeros(100), 0
    while x.max() > 1e-6:
        x, total, rounds = x / 2, total + x, rounds + 1
    assert len(jobs) == rounds + 1 == 21
    assert len({form(document) for document, _, _ in jobs[2:]}) == 1
    assert_allclose(total, np.full(100, 2), rtol=1e-5)


def test_a_number_that_changes_in_each_round_does_not_change_the_form(jobs):
    def decay(xp):
        x = xp.ones(100, "f4")
        for t in range(1, 12):
            x = (x - 0.1 / t) * 0.5
            assert x.sum() < 100
        return x

    assert_array_equal(np.asarray(decay(wnp)), decay(np), strict=True)
    assert len({re.sub(r'"data": [^}]*', "", form(document)) for document, _, _ in jobs[2:]}) == 1


def test_steps_run_in_the_order_that_they_were_written(jobs):
    x, total = wnp.ones(100), wnp.zeros(100)
    for _ in range(3):
        total += x
        x = x * 2
    assert total[0] == 7
    assert [op for op in ops(jobs) if op in ("add", "multiply")] == ["add", "multiply"] * 3


def test_a_reply_that_is_lost_is_made_up_for_from_what_the_job_stored(monkeypatch):
    send = Runner.send

    def lose(*arguments, **options):
        monkeypatch.setattr(Runner, "send", send)
        send(*arguments, **options)
        raise warpline.OutputsNotKeptError("", 410)

    monkeypatch.setattr(Runner, "send", lose)
    assert_array_equal(wnp.arange(9000) * 2, np.arange(9000) * 2)


def test_a_chain_of_elementwise_steps_is_one_kernel(jobs):
    x = wnp.asarray(np.linspace(1, 2, 1000))
    np.asarray(wnp.where(x > 1.5, wnp.exp(-x * x / 2), wnp.sqrt(x) + 1))
    assert [len(kernels) for _, _, kernels in jobs] == [1]


def test_a_stencil_needs_no_scatter_or_gather(jobs):
    def relax(xp):
        u = xp.zeros((30, 30))
        u[0] = 1
        for _ in range(100):
            u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
            u[5, 5] = 2
        return u

    assert_array_equal(relax(wnp), relax(np))
    assert set(ops(jobs)) <= {"full", "slice", "add", "multiply", "slice_update", "reshape", "broadcast_to"}


def test_loops_over_elements_take_few_jobs(jobs):
    def fill(xp):
        squares, sums = xp.zeros(3000), xp.zeros(3000)
        for i in range(3000):
            squares[i] = i * i
        for i in range(1, 500):
            sums[i] = sums[i - 1] + squares[i]
        return [float(it) for it in sums]

    assert fill(wnp) == fill(np)
    assert len(jobs) < 20


def test_work_past_the_limits_of_one_job_is_split(jobs):
    x = wnp.arange(3000 * 9.0).reshape(3000, 9)
    assert_array_equal(wnp.array(list(x)[::-1]), np.arange(3000 * 9.0).reshape(3000, 9)[::-1])
    assert len(jobs) > 3


def test_a_value_is_held_until_python_drops_it(wl):
    def held():
        default_runner().held.free()
        return sum(it.shape == (12345,) for it in wl.tensors())

    x = wnp.arange(12345) * 2
    y = x + 1
    flush()
    assert held() == 2
    x[:] = y * 2
    del y
    assert x[1] == 6 and held() == 1
    del x
    assert held() == 0


def test_a_lost_value_says_so_and_spoils_no_other(wl):
    lost = wnp.arange(54321) * 2
    lost.sum().item()
    for tensor in wl.tensors():
        if tensor.shape == (54321,):
            wl.tensor(tensor.name).delete()
    doomed = lost + 1
    assert wnp.arange(4).sum() == 6
    for array in lost, doomed:
        with pytest.raises(warpline.LostValueError):
            np.asarray(array)


def test_a_client_is_a_device(wl, monkeypatch):
    monkeypatch.setenv("WARPLINE_KEY", "wrong")
    x = wnp.ones(100, device=wl)
    for _ in range(300):
        x = x + wnp.arange(100)
    assert x[1] == 301 and x.device == wnp.zeros_like(x).device != wnp.ones(1).device


def test_threads_may_assign_to_parts_of_one_array():
    x = wnp.zeros((4, 50))

    def count(row):
        for _ in range(150):
            x[row] += row
        return float(x[row].sum())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(4))) == [0, 7500, 15000, 22500]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_its_parents_arrays_and_frees_none():
    x = wnp.arange(20_000) * 2
    x.sum().item()
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(int((x + 1)[-1])))
    child.start()
    child.join(60)
    assert child.exitcode == 0 and answers.get() == 39_999 == x[-1] + 1
