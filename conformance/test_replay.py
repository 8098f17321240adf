"""A job that comes again in the same form is replayed, and must not show it, except by its speed."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from conformance.expected import exactly

CALLS = 5  # A form is cached on its second call, and recorded on its third.


def step(name, op, **fields):
    return {"id": name, "op": op, **fields}


def run(service, steps, outputs=None, **inputs):
    document = {"inputs": inputs, "steps": steps, "outputs": outputs or [steps[-1]["id"]]}
    return service.post_json("/v1/jobs", document, encoding="base64")


def chain(x):
    """Several kernels of several kinds, all exact."""
    return [
        step("running", "cumsum", x=x, axis=0),
        step("sorted", "sort", x="running"),
        step("square", "matmul", a="sorted", b="sorted", transposeB=True),
        step("result", "sum", x="square", axis=1),
    ]


def chained(x):
    rows = np.sort(np.cumsum(x, axis=0, dtype="int64"))
    return exactly((rows @ rows.T).sum(axis=1))


def integers(rng, rows=7, columns=33):
    return rng.integers(-100, 100, (rows, columns), "int32")


def assert_same_bits_every_time(service, steps, outputs=None, **inputs):
    replies = [run(service, steps, outputs, **inputs).ok().document for _ in range(CALLS)]
    for reply in replies:
        assert reply["outputs"] == replies[0]["outputs"]
        assert [(it["name"], it["steps"]) for it in reply["kernels"]] == [
            (it["name"], it["steps"]) for it in replies[0]["kernels"]
        ]
    return replies


@pytest.mark.sanitizer
def test_each_call_gets_its_own_answer_and_its_kernels_times(service, rng):
    for _ in range(CALLS):
        x = integers(rng)
        reply = run(service, chain("x"), x=x)
        chained(x).check(reply.output())
        times, timings = [kernel["ms"] for kernel in reply.document["kernels"]], reply.document["timings"]
        assert min(times) > 0
        assert sum(times) == pytest.approx(timings["computeMs"], abs=0.01)
        assert timings["computeMs"] <= timings["totalMs"]


def test_bare_lists_are_judged_anew_in_each_call(service):
    small = np.array([1, 2, 3], "int8")
    steps = [step("sum", "add", a="small", b="bare"), step("all", "cumsum", x="sum"), step("result", "max", x="all")]
    for call in range(CALLS):
        assert run(service, steps, small=small, bare=[call, 1, 1]).output() == 8 + call
    assert "300" in run(service, steps, small=small, bare=[300, 1, 1]).problem(422, "b")["detail"]
    assert run(service, steps, small=small, bare=[0.5, 1, 1]).output() == 8.5


@pytest.mark.parametrize("dtype", ["float16", pytest.param("float32", marks=pytest.mark.sanitizer), "float64"])
def test_a_replay_gives_the_bits_of_the_first_call(service, rng, dtype):
    steps = [
        step("h", "matmul", a="x", b="w"),
        step("p", "softmax", x="h"),
        step("back", "matmul", a="p", b="w", transposeB=True),
        step("spread", "var", x="back", axis=0),
        step("running", "cumsum", x="back"),
        step("best", "topk", x="back", k=3),
        step("near", "search", corpus="back", queries="x", k=2),
        step("picked", "take", x="back", indices="best.indices"),
    ]
    x, w = (rng.standard_normal(shape).astype(dtype) for shape in ((300, 96), (96, 200)))
    assert_same_bits_every_time(service, steps, ["spread", "running", "near", "picked"], x=x, w=w)


def test_kernels_that_need_the_host_run_between_replayed_ones(service, stored, rng):
    """On a GPU, the large product reads its operands' range as it runs, and the factorization is cuSOLVER's."""
    n = 2048 if service.on_gpu else 64
    name = stored.put(rng.standard_normal((n, n), "float32"), durable=False)
    steps = [
        step("running", "cumsum", x=name, axis=0),
        step("mixed", "normalize", x="running"),
        step("product", "matmul", a="mixed", b=name),
        step("top", "slice", x="product", axis=0, stop=n // 8),
        step("gram", "matmul", a="top", b="top", transposeB=True),
        step("identity", "eye", n=n // 8, dtype="float32"),
        step("shifted", "axpy", alpha=100, x="identity", y="gram"),
        step("factor", "cholesky", a="shifted"),
        step("sums", "cumsum", x="factor", axis=1),
        step("result", "sum", x="sums", axis=0),
    ]
    before = assert_same_bits_every_time(service, steps)[0]["outputs"]

    # The device keeps a split form of the stored matrix, which this makes stale.
    stored.update(name, [0, n - 1], rng.standard_normal((2, n), "float32"))
    after = run(service, steps).ok().document["outputs"]
    assert after != before
    assert after == run(service, [step("unused", "abs", x=1), *steps]).ok().document["outputs"]


@pytest.mark.sanitizer
def test_a_stored_tensor_is_read_as_it_is_at_each_call(service, stored, rng):
    x = integers(rng)
    name = stored.put(x, durable=False)

    def check():
        for _ in range(3):
            chained(x).check(run(service, chain(name)).output())

    check()
    x[[1, 4]] = integers(rng, 2)
    stored.update(name, [1, 4], x[[1, 4]])
    check()
    x = integers(rng)
    stored.replace(name, x)
    check()
    x = np.concatenate([x, integers(rng, 3)])
    stored.append(name, x[-3:])
    check()
    x = x.astype("int8")
    stored.replace(name, x)
    check()
    stored.delete_all()
    assert run(service, chain(name)).problem(422)["code"] == "unknown_name"


@pytest.mark.sanitizer
def test_a_fault_fails_only_the_call_that_has_it(service):
    steps = [step("all", "cumsum", x="x"), step("some", "take", x="all", indices="at"), step("result", "sum", x="some")]
    x = np.arange(10, dtype="int32")
    for call in range(CALLS):
        assert str(10 + call) in run(service, steps, x=x, at=np.array([0, 10 + call])).problem(422, "indices")["detail"]
        assert run(service, steps, x=x, at=np.array([call, 9])).output() == x[: call + 1].sum() + 45


def test_each_call_draws_afresh_and_its_seed_gives_the_draw_again(service):
    def draw(**seed):
        steps = [
            step("draw", "random_integers", shape=[50], high=10**9, **seed),
            step("running", "cumsum", x="draw"),
            step("result", "sort", x="running"),
        ]
        return run(service, steps)

    replies = [draw() for _ in range(CALLS)]
    assert len({reply.output().tobytes() for reply in replies}) == CALLS
    for reply in replies:
        exactly(reply.output()).check(draw(seed=reply.document["seeds"]["draw"]).output())


def test_many_shapes_take_turns(service, rng):
    for _ in range(4):
        for rows in (1, 2, 3, 31, 32, 33, 257, 5):
            x = integers(rng, rows)
            chained(x).check(run(service, chain("x"), x=x).output())


@pytest.mark.parametrize("rounds", [1, 2, 3, pytest.param(37, marks=pytest.mark.sanitizer), 300])
@pytest.mark.parametrize("stops", [False, True])
def test_a_replayed_loop_runs_exactly_its_rounds(service, rng, rounds, stops):
    body = [
        step("running", "cumsum", x="v"),
        step("top", "max", x="running"),
        step("both", "add", a="running", b="top"),
        step("next", "remainder", a="both", b=1009),
        step("done", "greater_equal", a="iteration", b="last"),
    ]
    limit = {"until": "done", "maxIterations": 1000} if stops else {"maxIterations": rounds}
    loop = step("l", "loop", carry={"v": "x"}, steps=body, next={"v": "next"}, **limit)
    for _ in range(4):
        v = x = rng.integers(0, 1009, 40)
        for _ in range(rounds):
            v = (v.cumsum() + v.sum()) % 1009
        reply = run(service, [loop], ["l.v", "l.iterations"], x=x, last=np.array(rounds - 1))
        exactly(v).check(reply.output("l.v"))
        assert reply.output("l.iterations") == rounds


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [(1, 2), (2, 1), (1, 300), (31, 32), pytest.param(33, 257, marks=pytest.mark.sanitizer), (5, 9001), (9001, 5)],
)
def test_a_loop_multiplies_vectors_on_either_side(service, rng, dtype, rows, columns):
    """On a GPU, a product along rows shares its kernel with the steps that follow it."""
    body = [
        step("product", "matmul", a="part", b="v", alpha=-2),
        step("biased", "add", a="product", b="bias"),
        step("h", "remainder", a="biased", b=7),
        step("again", "matmul", a="v", b="part", transposeB=True),
        step("both", "axpy", alpha=3, x="h", y="again"),
        step("small", "remainder", a="both", b=5),
        step("back", "matmul", a="small", b="part"),
        step("next", "remainder", a="back", b=11),
    ]
    steps = [
        step("part", "slice", x="wide", axis=1, start=1),
        step("l", "loop", carry={"v": "x"}, steps=body, next={"v": "next"}, maxIterations=5),
    ]
    for _ in range(3):
        wide, bias, x = (rng.integers(-4, 5, shape).astype(dtype) for shape in ((rows, columns + 1), rows, columns))
        v, part = x, wide[:, 1:]
        for _ in range(5):
            v = (3 * ((-2 * part @ v + bias) % 7) + part @ v) % 5 @ part % 11
        reply = run(service, steps, ["l.v"], wide=wide, bias=bias, x=x)
        np.testing.assert_array_equal(reply.output("l.v"), v, strict=True)


@pytest.mark.parametrize("limit", [{}, {"until": "done"}])
def test_a_replayed_loop_times_out(service, limit):
    body = [step("top", "max", x="v"), step("next", "add", a="v", b="top"), step("done", "less", a="top", b=0)]
    loop = step("l", "loop", carry={"v": [0, 0]}, steps=body, next={"v": "next"}, maxIterations=10**9, **limit)
    for _ in range(3):
        assert service.post_json("/v1/jobs", {"steps": [loop]}, timeout=0.15).document["code"] == "timeout"


def test_callers_side_by_side_each_get_their_own_answers(service, stored, rng):
    """Some rewrite a stored tensor between calls, and some keep the device's solver busy while others are recorded."""
    names = [stored.put(integers(rng), durable=False) for _ in range(4)]
    side = 200 if service.on_gpu else 8

    def caller(number):
        own = np.random.default_rng(number)
        for call in range(8):
            x = integers(own, 7 if number < 8 else 7 + call // 4 + number)
            if number < len(names):
                stored.replace(names[number], x)
                chained(x).check(run(service, chain(names[number])).output())
            elif number % 4:
                chained(x).check(run(service, chain("x"), x=x).output())
            else:
                values = service.op("eigh", a=np.diag(np.arange(side) + 1.0 + call)).output("eigenvalues")
                np.testing.assert_allclose(values, np.arange(side) + 1.0 + call)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(caller, range(12)))


@pytest.mark.eviction
def test_replay_gives_way_to_a_job_that_needs_the_whole_budget(service, stored, rng):
    x = integers(rng)
    name = stored.put(x, durable=False)
    device = run(service, chain(name)).ok().document["device"]

    def memory():
        return service.request("GET", f"/actuator/devices/{device}").ok().document["memory"]

    if memory()["budgetBytes"] > 2**31:
        pytest.skip("needs a service with --warpline.device-memory=2GB, or less")
    everything = [
        step("ones", "full", shape=memory()["budgetBytes"], value=1, dtype="int8"),
        step("result", "slice", x="ones", start=-1),
    ]
    for _ in range(2):
        for _ in range(CALLS):
            chained(x).check(run(service, chain(name)).output())
        assert (memory()["replayBytes"] > 0) == service.on_gpu
        assert run(service, everything).output() == 1
        assert memory()["replayBytes"] == 0
        assert stored.info(name)["devices"] == []
