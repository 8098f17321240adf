"""warpline.numpy's sorting, searching, set, cumulative and histogram functions, against NumPy's."""

import numpy
import pytest
import warpline.numpy

RNG = numpy.random.default_rng(7)
NAN, INF = numpy.nan, numpy.inf
DATA = {
    "v": RNG.standard_normal(40),
    "m": RNG.standard_normal((5, 6)).astype("float32"),
    "i": RNG.integers(0, 9, 40),
    "cube": RNG.integers(-2, 2, (6, 2, 3)).astype("int8"),
    "odd": numpy.array([NAN, 1, -INF, 0, 1, NAN, INF, -2]),
    "z": numpy.array([1 + 2j, 1 - 1j, complex(NAN, 0), -3j, 1 + 2j, complex(2, NAN), 5]),
    "none": numpy.zeros((0, 3)),
}

CALLS = """
np.sort(m, 0), np.sort(cube, None), np.sort(odd), np.sort(z), np.sort(i > 3), np.sort(none)
np.sort(odd, descending=True), np.sort(cube, 0, descending=True), np.sort(z, descending=True)
np.argsort(odd, stable=True), np.argsort(z, kind="stable"), np.argsort(cube, 0, stable=True), np.argsort(v[0])
np.argsort(odd, stable=True, descending=True), np.argsort(i, stable=True, descending=True)
np.lexsort((v, i)), np.lexsort(cube, axis=0), np.lexsort([i % 2, i % 3, i > 4])
np.partition(v, 7)[7], np.partition(m, [1, -1], axis=0)[[1, -1]], np.argpartition(v, -3)[-3]
np.nonzero(cube), np.nonzero(odd), np.nonzero(none), np.flatnonzero(m > 0), np.argwhere(cube > 0), np.argwhere(v[0])
np.compress([0, 1, 1], m, axis=1), np.compress(i[:9] > 4, m), np.extract(m > 0, m), np.flatnonzero(v > 9)
np.searchsorted(np.sort(odd), odd), np.searchsorted(np.sort(i), 4, "right"), np.searchsorted([1, 2, 3], m)
np.searchsorted(v, m, sorter=np.argsort(v)), np.searchsorted(np.sort(z), z, "right"), np.sort(m[0]).searchsorted(0.1)
np.digitize(odd, [-2, 0, 1]), np.digitize(i, [7, 4, 4, 1], right=True), np.digitize(m, [1, 0]), np.digitize(2, [])
np.take(m, [[0, -1]], 1), np.take(m, 7), np.take(v, i * 9, mode="wrap"), np.take(v, i * 9 - 5, mode="clip")
np.take(v, []), np.take(z, [True, False]), np.take(none, [1], 1), m.take(i[:3] % 5, axis=0)
np.take_along_axis(m, np.argsort(m, 0), 0), np.take_along_axis(m, i[:4], None), np.take_along_axis(m[:1], cube[:, 0])
np.choose(i % 3, [v, 0, i]), np.choose(i, [1, 2], mode="clip"), np.choose([[0], [-1]], m[:2], mode="wrap")
np.select([m > 1, m < 0], [m, -1], 0.5), np.select([i > 4], [i]), np.select([v > 0, True], [1, 2.5])
np.unique(i), np.unique(odd, True, True, True), np.unique(cube, return_inverse=True), np.unique(none), np.unique(i > 3)
np.unique(z[:5], True, True, True), np.unique(odd, equal_nan=False), np.unique(v[0], return_counts=True)
np.unique(cube > 0, True, True, True, axis=0), np.unique(cube[:, 0], axis=1), np.unique(i.reshape(20, 2) % 3, axis=0)
np.unique(none, axis=0), np.unique(none, axis=1), np.unique(z[[0, 1, 4, 1, 3, 6]].reshape(3, 2), axis=0)
np.unique_all(i), np.unique_counts(odd), np.unique_inverse(cube), np.sort(np.unique_values(odd))
np.isin(cube, [1, -2]), np.isin(odd, odd), np.isin(i, [], invert=True), np.isin(3, i), np.isin(z, [5, 1 + 2j, z[2]])
np.isin(np.asarray([2**63 - 1, 2**63 - 2, -1]), np.asarray([2**63 - 1, 2**64 - 1], dtype="uint64"))
np.intersect1d(i, cube, return_indices=True), np.intersect1d(odd, odd), np.union1d(cube, odd)
np.setdiff1d(i, cube), np.setdiff1d([5, 1, 3], [1], assume_unique=True), np.setxor1d(i, cube), np.setxor1d(odd, odd)
np.cumsum(m), np.cumsum(cube, 1), np.cumsum(i > 3), np.cumsum(v, dtype="int8"), np.cumsum(z), np.cumsum(none, 0)
np.cumprod(m, 0), np.cumprod(i + 1, dtype="uint8"), np.cumprod(odd[1:]), np.cumprod(z[:2]), np.cumprod(i, dtype=bool)
np.cumulative_sum(m, axis=1, include_initial=True), np.cumulative_prod(i[:5], include_initial=True), v[0].cumsum()
np.cumsum(m, 1, out=np.zeros((5, 6))), np.cumulative_prod(none, axis=0, include_initial=True)
np.diff(v), np.diff(m, 2, 0), np.diff(i > 3), np.diff(cube, prepend=0, append=cube), np.diff(v[:2], 3)
np.ediff1d(m), np.ediff1d(i, to_begin=-1, to_end=[7, 8])
np.bincount(i), np.bincount(i, v, 12), np.bincount(i > 3), np.bincount(i[:0], minlength=2), np.bincount(i, weights=i)
np.histogram(v), np.histogram(m, 4), np.histogram(i, 4, density=True), np.histogram(odd, 3, (-2, 1)), np.histogram(none)
np.histogram(i, [0, 2, 2, 8], weights=v), np.histogram(cube, 3, weights=cube), np.histogram(v * 0, 3)
[np.histogram(x, rule) for x in (v, i) for rule in ("auto", "fd", "doane", "scott", "rice", "sqrt", "sturges")]
np.histogram(v, "auto", range=(-1, 1)), np.histogram(odd, [-INF, 0, INF])
np.histogram2d(v, i), np.histogram2d(v, i, [3, [0, 4, 8]], weights=v), np.histogram2d(v, -v, [-1, 0, 2], density=True)
np.histogramdd(m[:, :3], 2), np.histogramdd([v, v * v], (2, 3), [(-1, 1), None]), np.histogramdd(i, 4)
np.unravel_index(i, (2, 3, 2)), np.unravel_index(np.argmax(m), m.shape), np.unravel_index(i, (3, 4), "F")
np.ravel_multi_index((i, 2), (9, 3)), np.ravel_multi_index((i, i - 4), (4, 3), ("clip", "wrap"), "F")
np.tril_indices(4), np.tril_indices(3, -1, 5), np.triu_indices(4, 1), np.triu_indices_from(m, -2), np.triu_indices(0)
np.tril_indices_from(m, 9), np.diag_indices(3, 3), np.diag_indices_from(m[:, :5]), np.mask_indices(3, np.triu, 1)
np.put(m, [3, -1, 3], [1, 2]), m, np.put(v[::2], i * 7, 0, mode="clip"), v, np.put(z, 1, 2j), z
np.put_along_axis(m, np.argmax(m, 1, keepdims=True), 9, 1), m, np.put_along_axis(cube, i[:3], [7, 8, 9], None), cube
np.putmask(m, m > 0, [1, 2, 3, 4]), m, np.place(v, i > 4, [7, 8, 9]), v, np.putmask(i, i > 4, 0), i
np.fill_diagonal(m, [1, 2]), m, np.fill_diagonal(i.reshape(10, 4), -1, wrap=True), i
np.fill_diagonal(cube[:2, :, :2], 9), cube, np.fill_diagonal(v.reshape(10, 4), 0), v
"""

MISTAKES = """
np.sort(m, 2)
np.sort(v[0])
np.sort(v, kind="bogus")
np.partition(v, 40)
np.lexsort((v, m))
np.nonzero(v[0])
np.searchsorted(m, 1)
np.searchsorted(v, 1, "middle")
np.digitize(v, [1, 3, 2])
np.take(v, [40])
np.take(v, i - 45)
np.take(v, v)
np.take(none, [0], 0)
np.take_along_axis(m, i, 0)
np.take_along_axis(v, i + 35)
np.take_along_axis(v, v)
np.compress([1] * 7, m, 1)
np.choose(i, [v, v])
np.choose([-1], [1, 2])
np.select([i], [v])
np.put(v, [40], 1), v
np.putmask(i, i > 1, v)
np.place(v, i > 1, [])
np.unique(m, axis=2)
np.cumulative_sum(m)
np.cumsum(m, 2)
np.diff(v, -1)
np.ediff1d(i, to_end=0.5)
np.bincount(i - 1)
np.bincount(v)
np.bincount(i, m)
np.histogram(odd)
np.histogram(v, 0)
np.histogram(v, 2.5)
np.histogram(v, [2, 1])
np.histogram(v, "bogus")
np.unravel_index(i, (2, 2))
np.ravel_multi_index((i, i), (9, 3))
"""


@pytest.fixture(autouse=True)
def service(url, key, monkeypatch):
    monkeypatch.setenv("WARPLINE_URL", url)
    monkeypatch.setenv("WARPLINE_KEY", key)


def evaluate(source, np):
    """The values of an expression over fresh copies of the data, as NumPy arrays in a flat list."""

    def fetched(value):
        if isinstance(value, tuple | list):
            return [array for item in value for array in fetched(item)]
        assert value is None or np is numpy or isinstance(value, np.ndarray)
        return [] if value is None else [numpy.asarray(value)]

    return fetched(eval(source, {"np": np, "INF": INF, **{name: np.array(x) for name, x in DATA.items()}}))


@pytest.mark.parametrize("source", CALLS.strip().splitlines())
def test_results_are_numpys(source):
    with numpy.errstate(all="ignore"):
        expected = evaluate(source, numpy)
    for got, wanted in zip(evaluate(source, warpline.numpy), expected, strict=True):
        if wanted.dtype.kind in "fc":  # A few roundings, since the service adds and multiplies in another order.
            error = 16 * numpy.finfo(wanted.dtype).eps
            numpy.testing.assert_allclose(got, wanted, error, error, strict=True)
        else:
            numpy.testing.assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize("source", MISTAKES.strip().splitlines())
def test_errors_are_numpys(source):
    with pytest.raises((IndexError, TypeError, ValueError)) as expected:
        evaluate(source, numpy)
    with pytest.raises(expected.type):
        evaluate(source, warpline.numpy)
