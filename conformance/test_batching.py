"""Calls that share a pass get their own answers.

Only calls that wait share a pass. So each test fills the ordinary lanes with loops, and sends calls from many clients
until enough replies say that they shared one.
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from conformance.programs import whole

CLIENTS = 24
ORDINARY_LANES = 4
SHARED_REPLIES = 30
PATIENCE_SECONDS = 120
ROWS = {"x": {"dtype": "float32", "shape": ["batch", 33]}}


def step(name, op, **fields):
    return {"id": name, "op": op, **fields}


@pytest.fixture
def put(stored, programs):
    """Saves a program that also reads a large tensor, so that its calls do not count as small jobs."""
    ballast = stored.put(np.zeros(9 << 20, "int8"), durable=False)

    def put(document):
        steps = [*document["steps"], step("ballast", "take", x=ballast, indices=[0, 1])]
        outputs = [*document.get("outputs", [document["steps"][-1]["id"]]), "ballast"]
        return programs.put({**document, "steps": steps, "outputs": outputs})

    return put


@contextmanager
def busy_lanes(service):
    """Keeps a loop on each ordinary lane. It lets other jobs in every 20 ms, and they wait meanwhile."""
    body = [step("next", "add", a="n", b=1)]
    loop = step("spin", "loop", carry={"n": 0}, steps=body, next={"n": "next"}, maxIterations=10**12)
    done = threading.Event()

    def spin():
        while not done.is_set():
            service.post_json("/v1/jobs", {"steps": [loop], "outputs": ["spin.n"], "timeout": 0.3}).problem(504)

    with ThreadPoolExecutor(ORDINARY_LANES) as pool:
        spinners = [pool.submit(spin) for _ in range(ORDINARY_LANES)]
        try:
            yield
        finally:
            done.set()
    for spinner in spinners:
        spinner.result()


def crowd(service, rng, call, replies=SHARED_REPLIES):
    """Has many clients repeat `call(rng)`, which checks its own reply and gives it, until enough have shared a pass."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    sizes, failed = [], threading.Event()

    def client(own_rng):
        try:
            while len(sizes) < replies and not failed.is_set():
                assert time.monotonic() < deadline, "too few calls shared a pass"
                if size := call(own_rng).headers["Warpline-Batch-Size"]:
                    sizes.append(int(size))
        except BaseException:
            failed.set()
            raise

    with busy_lanes(service), ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, rng.spawn(CLIENTS)))
    assert 2 <= min(sizes) <= max(sizes) <= CLIENTS


def network(first, second):
    steps = [
        step("h", "matmul", a="x", b=first),
        step("active", "maximum", a="h", b=0),
        step("y", "matmul", a="active", b=second),
    ]
    return {"parameters": ROWS, "steps": steps}


def test_a_lone_call_has_a_pass_of_its_own(programs, put, rng):
    name = put(network(whole(rng, 33, 31), whole(rng, 31, 5)))
    assert "Warpline-Batch-Size" not in programs.call(name, x=whole(rng, 1, 33)).ok().headers


def test_each_caller_gets_its_own_rows(service, programs, put, stored, rng):
    first, second = whole(rng, 33, 257), whole(rng, 257, 31)
    name = put(network(stored.put(first), second))

    def call(rng):
        x = whole(rng, rng.choice([0, 1, 1, 1, 2, 7]), 33)
        reply = programs.call(name, x=x)
        np.testing.assert_array_equal(reply.output("y"), np.maximum(x @ first, 0) @ second, strict=True)
        return reply

    crowd(service, rng, call, replies=200)


def test_several_arguments_and_outputs(service, programs, put, rng):
    """The width and the scale differ between calls, `total` has no rows, and `x` comes as bare numbers."""
    table = whole(rng, 9)
    parameters = {
        "x": {"dtype": "float32", "shape": ["batch", "width"]},
        "ids": {"dtype": "int64", "shape": ["batch", 1]},
        "scale": {"dtype": "float32", "shape": []},
    }
    steps = [
        step("found", "take", x=table, indices="ids"),
        step("shifted", "add", a="x", b="found"),
        step("y", "multiply", a="shifted", b="scale"),
        step("best", "argmax", x="y", axis=1),
        step("total", "add", a=table, b="scale"),
    ]
    name = put({"parameters": parameters, "steps": steps, "outputs": ["y", "best", "total"]})

    def call(rng):
        rows, width, scale = rng.integers(1, 4), rng.integers(3, 5), int(rng.integers(2, 4))
        x, ids = whole(rng, rows, width), rng.integers(9, size=(rows, 1))
        reply = programs.call(name, x=x.tolist(), ids=ids, scale=scale)
        y = (x + table[ids]) * scale
        for output, expected in {"y": y, "best": y.argmax(axis=1), "total": table + scale}.items():
            np.testing.assert_array_equal(reply.output(output), expected, strict=True)
        return reply

    crowd(service, rng, call)


def test_floats_keep_their_accuracy(service, programs, put, rng):
    weights = rng.standard_normal((33, 100), "float32")
    steps = [step("h", "matmul", a="x", b=weights), step("p", "softmax", x="h")]
    name = put({"parameters": ROWS, "steps": steps})

    def call(rng):
        x = rng.standard_normal((1, 33), "float32")
        reply = programs.call(name, x=x)
        powers = np.exp(x.astype("float64") @ weights)
        # The scores reach about 25, so a few roundings in one move its power by some 1e-5.
        np.testing.assert_allclose(reply.output("p"), powers / powers.sum(), rtol=1e-4)
        return reply

    crowd(service, rng, call)


def test_a_loop_of_a_fixed_length(service, programs, put, rng):
    body = [step("sum", "add", a="v", b="x")]
    loop = step("l", "loop", carry={"v": "x"}, steps=body, next={"v": "sum"}, maxIterations=20)
    name = put({"parameters": ROWS, "steps": [loop, step("y", "abs", x="l.v")]})

    def call(rng):
        x = whole(rng, 1, 33)
        reply = programs.call(name, x=x)
        np.testing.assert_array_equal(reply.output("y"), abs(21 * x), strict=True)
        return reply

    crowd(service, rng, call)


def test_bad_input_and_timeouts_harm_no_other_call(service, programs, put, rng):
    table = whole(rng, 10, 3)
    parameters = {"ids": {"dtype": "int64", "shape": ["batch"]}}
    name = put({"parameters": parameters, "steps": [step("y", "take", x=table, indices="ids", axis=0)]})

    def call(rng):
        ids, fate = rng.integers(10, size=2), rng.integers(30)
        reply = programs.call(name, ids=ids + 10 * (fate == 0), timeout=0.002 if fate == 1 else 100)
        if fate == 0:
            assert reply.problem(422)["code"] == "invalid_data"
        elif fate > 1 or reply.status != 504:
            np.testing.assert_array_equal(reply.output("y"), table[ids], strict=True)
        return reply

    crowd(service, rng, call, replies=100)


def test_a_replaced_tensor_is_never_read_stale(service, programs, put, stored, rng):
    offset = stored.put(np.zeros(33, "float32"))
    name = put({"parameters": ROWS, "steps": [step("y", "add", a="x", b=offset)]})
    lock, newest = threading.Lock(), [0]

    def call(rng):
        if rng.integers(40) == 0:
            with lock:
                stored.replace(offset, np.full(33, newest[0] + 1, "float32"))
                newest[0] += 1
        oldest, x = newest[0], whole(rng, 1, 33)
        reply = programs.call(name, x=x)
        (version,) = np.unique(reply.output("y") - x)
        assert oldest <= version <= newest[0] + 1
        return reply

    crowd(service, rng, call, replies=100)


@pytest.mark.parametrize(
    "mixing",
    [
        [step("y", "cumsum", x="x", axis=0)],
        [step("top", "max", x="x"), step("y", "subtract", a="x", b="top")],
    ],
    ids=["cumsum", "max"],
)
def test_a_program_that_mixes_its_rows_shares_no_pass(service, programs, put, rng, mixing):
    name = put({"parameters": ROWS, "steps": mixing})
    assert service.request("GET", f"/v1/programs/{name}").ok().document["batches"] is False
    batches = [whole(rng, 2, 33) + index for index in range(2 * CLIENTS)]
    alone = [programs.call(name, x=x).output("y") for x in batches]
    with busy_lanes(service), ThreadPoolExecutor(CLIENTS) as pool:
        replies = list(pool.map(lambda x: programs.call(name, x=x), batches))
    for reply, expected in zip(replies, alone, strict=True):
        assert "Warpline-Batch-Size" not in reply.headers
        np.testing.assert_array_equal(reply.output("y"), expected)


def test_searches_share_passes_and_keep_their_bits(service, stored, rng):
    corpus = stored.put(rng.standard_normal((20_011, 64)).astype("float16"))
    asks = [{"queries": rng.standard_normal((1 + k % 2, 64), "float32"), "k": k} for k in range(1, 9)]
    alone = [service.op("search", corpus=corpus, **ask).ok().document["outputs"] for ask in asks]

    def call(rng):
        index = rng.integers(len(asks))
        reply = service.op("search", corpus=corpus, **asks[index])
        assert reply.ok().document["outputs"] == alone[index]
        assert reply.kernels()
        return reply

    crowd(service, rng, call)
