"""Random sequences of views, indexing and assignments, done to NumPy's arrays and to `warpline.numpy`'s alike."""

import math
import os
import random

import numpy as np
import pytest
import warpline.numpy as wnp
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.usefixtures("xp")
SEEDS = range(int(os.environ.get("WARPLINE_TEST_SEEDS", 40)))


def basic_key(pick, shape):
    key = []
    for extent in shape[: pick.randint(0, len(shape))]:
        ends = [None, None, *range(-extent - 1, extent + 2)]
        if extent and pick.random() < 0.25:
            key.append(pick.randrange(-extent, extent))
        else:
            bounds = (pick.choice(ends), pick.choice(ends)) if pick.random() < 0.3 else (pick.choice([None, 1]), None)
            key.append(slice(*bounds, pick.choice([None, None, 2, 3, -1, -2])))
    return key


def any_key(pick, shape, *, with_arrays):
    key, rng = basic_key(pick, shape), np.random.default_rng(pick.getrandbits(32))
    if with_arrays:
        index_shape = pick.choice([(), (2,), (3,), (2, 1), (2, 2)])
        for axis in range(len(key)):
            if shape[axis] and pick.random() < 0.6:
                key[axis] = rng.integers(-shape[axis], shape[axis], index_shape[pick.randint(0, 1) :])
        if pick.random() < 0.5:
            key.append(np.asarray(rng.random(shape[len(key) : len(key) + pick.randint(0, 2)]) < 0.6))
    if pick.random() < 0.3:
        key.insert(pick.randint(0, len(key)), None)
    if pick.random() < 0.3:
        key.insert(pick.choice([len(key), pick.randint(0, len(key))]), ...)
    return tuple(key)


def on_service(pick, key):
    """The key, with some of its arrays as results of the service, which the client can't look at."""
    return tuple(
        wnp.asarray(it) | wnp.asarray(it) if isinstance(it, np.ndarray) and pick.random() < 0.5 else it for it in key
    )


def a_shape_of(pick, size):
    shape = []
    for _ in range(pick.randint(0, 3)):
        shape.append(pick.choice([it for it in range(1, size + 1) if size % it == 0] or [2]))
        size //= shape[-1]
    return [*shape, size]


def a_move(pick, x):
    """A function of a namespace and an array that gives another array, or changes this one and gives None."""
    kind = pick.choice(
        ["view", "view", "gather", "reshape", "transpose", "other", "set", "set", "scatter", "add", "fill"]
    )
    key = any_key(pick, x.shape, with_arrays=kind in ("gather", "scatter") or (kind == "add" and pick.random() < 0.5))
    try:
        shape, keys = x[key].shape, {np: key, wnp: on_service(pick, key)}
    except IndexError:
        shape, keys = (), {np: key, wnp: key}
    if kind in ("view", "gather"):
        # NumPy lays out a gather's result in an order of its own, which decides whether a reshape of it is a view.
        return lambda xp, a: a[keys[xp]] if kind == "view" else a[keys[xp]].copy()
    if kind == "reshape":
        shape, order = a_shape_of(pick, x.size), pick.choice("CCF")
        return lambda xp, a: a.reshape(shape, order=order)
    if kind == "transpose":
        axes = pick.sample(range(x.ndim), x.ndim)
        return lambda xp, a: a.transpose(axes)
    if kind == "other":
        return pick.choice(
            [
                lambda xp, a: a.ravel(),
                lambda xp, a: a.copy(),
                lambda xp, a: a.squeeze(),
                lambda xp, a: a.diagonal(1),
                lambda xp, a: xp.broadcast_to(a, (2, *a.shape)),
                lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, 2, -1),
                lambda xp, a: a.__setitem__(..., xp.flip(a).copy()),
                lambda xp, a: a.__setitem__(slice(1, None), a[:-1] * 2),
            ]
        )
    if kind == "fill":
        places = [tuple(map(pick.randrange, x.shape)) for _ in range(pick.randint(2, 14) if x.size else 0)]

        def fill(xp, a):
            for number, (place, source) in enumerate(zip(places, places[1:], strict=False)):
                a[place] = a[source] + 1 if number % 2 else number

        return fill
    shape = shape[pick.randint(0, len(shape)) :] if pick.random() < 0.5 else shape
    values = pick.randint(100, 999) + np.arange(math.prod(shape)).reshape(shape)
    if (
        kind == "scatter"
        and sum(isinstance(it, np.ndarray) and it.dtype != bool for it in key) > 0
        and not x.flags.c_contiguous
    ):
        values = np.full(shape, 7)  # NumPy does not say which of two writes to one element holds.

    def assign(xp, a):
        if kind == "add":
            a[keys[xp]] += 1
        else:
            a[keys[xp]] = values

    return assign


@pytest.mark.parametrize("seed", SEEDS)
def test_views_and_assignments_agree_with_numpy(seed):
    pick = random.Random(seed)
    # The large one is too long for the client to keep a copy of, so its views are always read on the service.
    shape = pick.choice([(24,), (4, 6), (5, 5), (3, 4, 5), (2, 3, 2, 3), (90, 100)])
    first = np.arange(math.prod(shape)).reshape(shape).copy()
    pairs = [(first, wnp.asarray(first) + 0)]
    for _ in range(25):
        theirs, ours = pick.choice(pairs)
        move = a_move(pick, theirs)
        try:
            expected = move(np, theirs)
        except (IndexError, ValueError) as error:
            with pytest.raises((IndexError, ValueError) if not theirs.flags.writeable else type(error)):
                move(wnp, ours)
            continue
        actual = move(wnp, ours)
        if expected is not None:
            assert_array_equal(np.asarray(actual + 0), expected, strict=True)
            if isinstance(expected, np.ndarray) and expected.ndim < 6 and expected.size < 20_000:
                pairs.append((expected, actual))
    for theirs, ours in pairs:
        assert_array_equal(np.asarray(ours), theirs, strict=True)
