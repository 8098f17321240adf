"""Loops that the Python client traces, against the same loops in NumPy."""

import pickle

import numpy as np
import pytest
import warpline
from numpy.testing import assert_allclose
from warpline import Next


def values(wl, *expressions):
    return [it.tolist() for it in wl.run(*expressions)]


def test_conjugate_gradients_stop_when_they_have_converged(wl, rng):
    m, b = rng.standard_normal((30, 30)), rng.standard_normal(30)
    a = m @ m.T + 30 * np.eye(30)

    def improve(x, r, p):
        ap = a @ p
        alpha = (r @ r) / (p @ ap)
        rest = r - alpha * ap
        return Next(x + alpha * p, rest, rest + (rest @ rest) / (r @ r) * p, until=wl.lazy.norm(rest) < 1e-10)

    loop = wl.lazy.loop(improve, np.zeros(30), b, b, max_iterations=100)
    x, rounds, converged = wl.run(loop[0], loop.iterations, loop.converged)

    assert_allclose(x, np.linalg.solve(a, b), atol=1e-10)
    assert converged and 5 < rounds <= 30
    with pytest.raises(warpline.InvalidRequestError) as failed:
        wl.lazy.loop(improve, np.zeros(30), b, b, max_iterations=2)[0].compute()
    assert failed.value.code == "not_converged"
    cut_short = wl.lazy.loop(improve, np.zeros(30), b, b, max_iterations=2, allow_unconverged=True)
    assert values(wl, cut_short.iterations, cut_short.converged) == [2, False]


def test_values_are_assigned_at_once_and_keep_numpys_types(wl):
    fibonacci = wl.lazy.loop(lambda a, b: (b, a + b), 0, 1, max_iterations=90)
    assert fibonacci[0].compute().item() == 2880067194370816120 and fibonacci.converged is None
    assert values(wl, *wl.lazy.loop(lambda *both: both[::-1], 1, 2, max_iterations=3)) == [2, 1]
    assert values(wl, *wl.lazy.loop(lambda x: 7, np.float32(1), max_iterations=1)) == [7]


def test_a_carried_value_as_the_condition_is_this_rounds(wl):
    loop = wl.lazy.loop(lambda n, done: Next(n + 1, n >= 0, until=done), 0, False, max_iterations=9)
    assert values(wl, loop[0]) == [2]


def test_an_inner_loop_sees_the_outer_ones_values_and_round(wl):
    def outer(iteration, total):
        row, before = iteration, total

        def inner(total, *, iteration):
            return total + 10 * row + iteration + before

        return wl.lazy.loop(inner, total, max_iterations=3)[0]

    total = 1
    for row in range(4):
        before = total
        for column in range(3):
            total += 10 * row + column + before
    assert values(wl, *wl.lazy.loop(outer, 1, max_iterations=4)) == [total]


def test_a_draw_is_fresh_in_each_round_only_if_the_function_makes_it(wl):
    outside = wl.lazy.random_normal([])
    loop = wl.lazy.loop(lambda a, b, c, d: (b, outside, d, wl.lazy.random_normal([])), *[0.0] * 4, max_iterations=2)
    a, b, c, d, drawn = values(wl, *loop, outside)
    assert a == b == drawn and c != d


def test_no_carried_name_hides_a_stored_tensor(wl):
    stored = wl.put("step", 100)

    def count(step, iterations, größe, value):
        return step + stored, iterations + 1, größe + 2, value + 3

    assert values(wl, *wl.lazy.loop(count, "step", 0, 0, 0, max_iterations=2)) == [300, 2, 4, 6]
    with pytest.raises(ValueError, match="round's number"):
        wl.lazy.loop(lambda x: x + wl.tensor("iteration"), 0, max_iterations=2)[0].compute()


def test_the_function_may_compute_or_keep_what_does_not_depend_on_the_round(wl):
    kept = []

    def double(x):
        kept.extend([wl.lazy(2) + 0, x + 1])
        return x * kept[0] * wl.add(np.int64(1), 0)

    (x,) = wl.lazy.loop(double, 1, max_iterations=5)
    assert values(wl, kept[0], x, kept[0] + x) == [2, 32, 34]
    assert pickle.loads(pickle.dumps(x)).compute() == 32
    with pytest.raises(ValueError, match="x has a value only while its loop"):
        kept[1].compute()


@pytest.mark.parametrize(
    ("function", "error", "says"),
    [
        (lambda x: None, ValueError, "returns 0"),
        (lambda x: (x, x), ValueError, "returns 2"),
        (lambda x: x if x.sum() > 0 else -x, TypeError, "where"),
        (lambda x: np.asarray(x), ValueError, "wl.lazy's ops"),
        (lambda weights: weights.sum(), warpline.InvalidRequestError, "weights starts as float64 .2."),
        (lambda x: Next(x, until=x > 0), warpline.InvalidRequestError, "one bool"),
    ],
)
def test_a_loop_that_cannot_run_says_why(wl, function, error, says):
    with pytest.raises(error, match=says):
        wl.lazy.loop(function, np.ones(2), max_iterations=2)[0].compute()


def test_a_loop_that_is_sent_to_another_process_still_counts_its_rounds(wl):
    (total,) = wl.lazy.loop(lambda total, iteration: total + iteration, 0, max_iterations=5)
    assert pickle.loads(pickle.dumps(total)).compute() == 10
