"""Habits of everyday NumPy scripts: scalar types as functions, results as Python's numbers, and pandas."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

TYPES = "bool int8 uint8 int32 int64 uint64 longlong intp float16 float32 float64 complex64 complex128"


@pytest.mark.parametrize("name", TYPES.split())
def test_a_scalar_type_stands_for_numpys_own(xp, name):
    ours, theirs = getattr(xp, name), getattr(np, name)
    dtype = np.dtype(theirs)
    assert np.dtype(ours) == dtype == ours == theirs == ours == dtype
    assert not ours != theirs  # noqa: SIM202
    assert ours != xp.uint16
    assert {theirs: 1}[ours] == 1
    assert xp.issubdtype(dtype, ours)
    assert xp.issubdtype(ours, xp.floating) == (dtype.kind == "f")
    assert xp.isdtype(ours, ours)
    assert xp.result_type(ours, xp.float32) == np.result_type(theirs, np.float32)
    assert pickle.loads(pickle.dumps(ours)) is ours
    assert type(ours(1)) is theirs
    assert isinstance(ours(1), ours)
    assert isinstance(xp.ones(2, ours)[0], ours)
    assert not isinstance(xp.ones(2, ours), ours)


def test_a_scalar_type_converts_an_array_on_the_service(xp):
    x = xp.linspace(0, 1, 3)
    for converted in xp.uint8(x * 255), xp.uint8([0, 127, 255]), xp.uint8(np.array([0, 127.5, 255])):
        assert isinstance(converted, xp.ndarray)
        np.testing.assert_array_equal(np.asarray(converted), np.uint8([0, 127, 255]), strict=True)
    assert repr(xp.float32(x.sum())) == "np.float32(1.5)"


@pytest.mark.parametrize("call", ["median(x)", "nanmedian(x)", "percentile(x, 50)", "nanquantile(x, 0.5)"])
def test_a_statistic_is_a_number_that_in_place_operators_leave_alone(xp, call):
    middle = low = eval(call, {**vars(xp), "x": xp.arange(5.0)})
    low -= 1
    assert {middle, low} == {2, 1}


def test_a_scalar_is_not_changed_through_another_name(xp):
    x = xp.arange(3)
    total = before = x[x > 5].sum()
    total += 0.5
    first = x[0]
    for other in xp.atleast_1d(first), first[None], first[...], first.T, xp.squeeze(first):
        other += 1
    assert (before, total, first) == (0, 0.5, 0)
    assert first.is_integer()
    assert not total.is_integer()


def test_bytes_are_those_of_the_elements(xp):
    assert bytes(xp.array([1, 2], "int16")) == bytes(np.array([1, 2], "int16"))


def test_settings_broadcast_with_data_as_in_a_bar_chart(xp):
    heights, widths = np.broadcast_arrays(xp.arange(2), None)
    assert (heights.tolist(), widths.tolist()) == ([0, 1], [None, None])


def test_a_product_with_a_matrix_is_refused(xp):
    with pytest.raises(TypeError, match="use @"):
        xp.eye(2) * np.eye(2).view(np.matrix)


def test_nan_to_num_changes_numpys_own_array_in_place(xp):
    x = np.array([np.nan, 1])
    assert xp.nan_to_num(x, copy=False) is x
    assert x.tolist() == [0, 1]


def test_vectorize_says_that_it_runs_on_the_client(xp):
    @xp.vectorize(otypes=[float, int])
    def both(x, n):
        return (xp.sqrt(x) if x > 0 else 0), math.factorial(n)

    with pytest.warns(UserWarning, match="on the client"):
        roots, factorials = both(xp.array([-1.0, 4]), n=xp.array([3, 4]))
    assert isinstance(roots, xp.ndarray)
    assert (roots.tolist(), factorials.tolist()) == ([0, 2], [6, 24])


@pytest.mark.parametrize(
    "call", ["abs(s)", "maximum(s, 2 * s)", "modf(s)[0]", "round(s)", "clip(s, 0, 2)", "cumsum(s)", "sign(frame)"]
)
def test_a_result_keeps_the_labels_of_pandas(xp, call):
    s = pd.Series([1.25, -2.75, 3], index=[2, 1, 0], name="price")
    names = {"s": s, "frame": pd.DataFrame({"a": s, "b": -s})}
    found, expected = (eval(call, {**vars(module), **names}) for module in (xp, np))
    (pd.testing.assert_series_equal if expected.ndim == 1 else pd.testing.assert_frame_equal)(found, expected)


def test_an_array_changed_in_place_by_a_series_stays_an_array(xp):
    x = same = xp.ones(2)
    x += pd.Series([1, 2])
    assert x is same
    assert x.tolist() == [2, 3]


def test_what_pandas_would_align_or_skip_is_refused(xp):
    s = pd.Series([1, np.nan, 3])
    for function in xp.sum, xp.mean, xp.std, xp.max, xp.argmax, xp.cumsum:
        with pytest.raises(ValueError, match=f"missing values.*{function.__name__}"):
            function(s)
    assert xp.mean(s.dropna()) == xp.nanmean(s) == 2
    with pytest.raises(ValueError, match="labels"):
        xp.maximum(s, s[::-1])
