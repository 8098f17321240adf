"""Programs that the Python client traces, saves and calls."""

import pickle

import numpy as np
import pytest
import warpline
from numpy.testing import assert_allclose, assert_array_equal

ROWS = {"x": ("f4", ["batch", 2])}
X = np.float32([[1, 2], [3, 4], [5, 6]])


def same(actual, expected):
    assert_array_equal(actual, np.asarray(expected), strict=True)


def test_arrays_are_constants_and_stored_tensors_are_read_at_each_call(wl):
    weights, bias = np.float32([[1], [10]]), wl.put("affine-bias", np.float32(0))
    affine = wl.put_program("affine", lambda x: x @ weights + bias, ROWS)
    weights[:] = 0
    wl.put("affine-bias", np.float32(100))

    expected = np.float32([[121], [143], [165]])
    for argument in [X, np.asfortranarray(X), X.astype(">f4"), X.tolist(), wl.put("affine-x", X), wl.lazy(X) * 1]:
        same(affine(argument), expected)
    same(wl.program("affine")(x="affine-x", timeout=60, device="cpu"), expected)
    same(pickle.loads(pickle.dumps(affine))(X[:1]), expected[:1])
    info = affine.info()
    assert (info.parameters, info.outputs) == ({"x": ("float32", ("batch", 2))}, {"result": ("float32", ("batch", 1))})
    assert info.batches and [step["op"] for step in affine.source()["steps"]] == ["matmul", "add"]


def test_a_call_gives_what_the_function_returned(wl):
    pair = wl.put_program("pair", lambda x: (x.astype("i1"), x, x.argmax(), x), ROWS)
    named = wl.put_program("named", lambda x: {"largest.value": x.max()}, ROWS)
    for outputs in pair(X), wl.run(*pair.lazy(X)), pair(wl.lazy(X) + 0):
        assert [(it.dtype, it.sum()) for it in outputs] == [("i1", 21), ("f4", 21), ("i8", 5), ("f4", 21)]
    assert named(X) == {"largest.value": 6} and named.lazy(X)["largest.value"].compute() == 6


def test_a_parameter_may_have_an_options_name(wl):
    number = ("int32", [])
    odd = wl.put_program(
        "odd",
        lambda format, timeout, self: format * 100 + timeout * 10 + self,
        {"format": number, "timeout": number, "self": number},
    )
    one, two = np.int32(1), np.int32(2)
    for result in odd(1, 2, 3), odd(one, two, self=3), odd(one, 2, 3), odd.lazy(1, timeout=two, self=3).compute():
        same(result, np.int32(123))


def test_versions(wl):
    first = wl.put_program("scaled", lambda x: x * 2, ROWS, replace=False)
    newest = wl.program("scaled")
    same(newest(X), X * 2)
    second = wl.put_program("scaled", lambda x: x * 3, ROWS, if_match=first.version)
    for stale in {"replace": False}, {"if_match": first.version}:
        with pytest.raises(warpline.ConflictError):
            wl.put_program("scaled", lambda x: x, ROWS, **stale)

    assert [it(X)[0, 0] for it in (first, second, newest)] == [2, 3, 3] and newest.lazy(X).compute()[0, 0] == 3
    assert newest.info().versions == (1, 2) and [it.name for it in wl.programs("scal")] == ["scaled"]
    second.delete()
    same(newest(X), X * 2)
    wl.put_program("scaled", lambda rows: rows * 4, {"rows": ROWS["x"]})
    same(newest(X), X * 4)
    newest.delete()
    with pytest.raises(warpline.NotFoundError):
        first(X)


def test_a_program_is_a_step_of_a_loop_of_a_program_or_of_a_background_job(wl):
    number = ("float64", [])
    newton = wl.put_program("newton", lambda x, a: (x + a / x) / 2, {"x": number, "a": number})

    def root(x):
        return wl.lazy.loop(lambda guess: newton.lazy(guess, a=x), x, max_iterations=20)[0]

    sqrt = wl.put_program("root", root, {"x": number})
    assert_allclose([sqrt(2), wl.submit(sqrt.lazy(9) + 1).result()[0]], [2**0.5, 4])
    with pytest.raises(warpline.ConflictError, match="called by"):
        newton.delete()


def test_a_programs_options_are_the_defaults_of_its_calls(wl):
    quotient = wl.put_program("quotient", lambda n: 7 // n, {"n": ("int64", [])}, on_invalid="warn")
    with pytest.warns(RuntimeWarning) as issued:
        assert quotient(0) == 0
    assert [it.filename for it in issued] == [__file__]
    with pytest.raises(warpline.InvalidRequestError):
        quotient(0, on_invalid="error")


def test_a_wrong_call_says_what_is_wrong(wl):
    total = wl.put_program("total", lambda x: x.sum(), ROWS)
    for call, error, says in [
        (lambda: total(X.astype(float)), ValueError, "x is float64 .3, 2., and the program wants float32"),
        (lambda: total(X.T), ValueError, "x is float32 .2, 3."),
        (lambda: total(), ValueError, "x is missing"),
        (lambda: total(y=X), ValueError, "y"),
        (lambda: total(X, X), TypeError, r"takes \(x\)"),
        (lambda: total(X, x=X), TypeError, "two values for x"),
    ]:
        with pytest.raises(error, match=says):
            call()


@pytest.mark.parametrize(
    ("function", "parameters", "error", "says"),
    [
        (lambda x: x @ np.ones((3, 3)), ROWS, warpline.InvalidRequestError, "matmul"),
        (lambda x: x + "x", ROWS, ValueError, "hide the stored tensor"),
        (lambda x: None, ROWS, TypeError, "must return an expression"),
        (lambda x: np.asarray(x), ROWS, ValueError, "wl.lazy's ops"),
        (lambda x: x, {"x": "f4"}, TypeError, "a type and a shape"),
    ],
)
def test_a_program_that_cannot_run_is_not_saved(wl, function, parameters, error, says):
    with pytest.raises(error, match=says):
        wl.put_program("broken", function, parameters)
    assert not list(wl.programs("broken"))
