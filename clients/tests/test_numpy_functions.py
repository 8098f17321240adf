"""The ufuncs and reductions of warpline.numpy, each beside NumPy's on the same operands."""

import itertools
import math
import pickle
import warnings

import numpy as np
import pytest
import warpline.numpy as xp
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

UFUNCS = sorted({it.__name__ for it in vars(np).values() if isinstance(it, np.ufunc) and not it.signature} - {"isnat"})
TYPES = ("bool", "int8", "uint16", "int64", "uint64", "float16", "float32", "float64", "complex128")
GRID = np.random.default_rng(5).integers(1, 9, (3, 4, 5))
MASK = GRID[0] > 3


@pytest.fixture(autouse=True)
def service(monkeypatch, url, key):
    monkeypatch.setenv("WARPLINE_URL", url)
    monkeypatch.setenv("WARPLINE_KEY", key)


def values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype == "complex128":
        return np.array([0.5 + 2j, -1.5 - 0.25j, 0.5 - 1j, 3 + 0.5j])
    if np.dtype(dtype).kind == "f":
        return np.array([0, -0.0, 0.3, -0.75, 1, -1, 2.5, -7, 12, np.inf, -np.inf, np.nan], dtype)
    info = np.iinfo(dtype)
    return np.array([0, 1, 2, 6, 55, 89, info.max, *([-1, -4, info.min] if info.min else [])], dtype)


def attempt(function, module, operands):
    try:
        result = function(module, *(module.array(it) if isinstance(it, np.ndarray) else it for it in operands))
    except (TypeError, ValueError, OverflowError, IndexError) as error:
        return error
    return result if isinstance(result, tuple) else (result,)


def agree(*calls):
    """Each call is a function of the module and of some operands. All are traced first, so that they run as one job."""
    pairs = [(call, attempt(call[0], np, call[1:]), attempt(call[0], xp, call[1:])) for call in calls]
    for call, expected, actual in pairs:
        if isinstance(expected, Exception) or isinstance(actual, Exception):
            assert type(actual) is type(expected), (call, expected, actual)
            continue
        for want, got in zip(map(np.asarray, expected), map(np.asarray, actual), strict=True):
            if want.dtype.kind in "fc":
                assert_allclose(got, want, rtol=16 * np.finfo(want.dtype).eps, strict=True, err_msg=str(call))
            else:
                assert_array_equal(got, want, strict=True, err_msg=str(call))


@pytest.mark.parametrize("name", UFUNCS)
def test_every_ufunc_on_every_kind_of_value(name):
    def call(m, *operands):
        return getattr(m, name)(*operands)

    calls = []
    for x in map(values, TYPES):
        if name == "spacing" and x.itemsize <= 2 and x.dtype.kind != "c":
            calls.append((call, x[x >= 0]))  # For float16 alone, NumPy steps up from a negative value.
        elif getattr(np, name).nin == 1:
            # C leaves the reciprocal of an integer 0 undefined.
            calls.append((call, x[x != 0] if name == "reciprocal" and x.dtype.kind != "f" else x))
        elif name == "ldexp":
            calls.append((call, x[:, None], np.int16([-30, -1, 0, 3, 2000])))
        elif name == "lcm":  # What overflows is left to C.
            calls.append((call, x[:4, None], x[:4]))
        else:
            calls.append((call, x[:, None], x[x >= 0] if name == "power" and x.dtype.kind == "i" else x))
    agree(*calls)


@pytest.mark.parametrize(
    "name", ["add", "divide", "less", "equal", "hypot", "power", "bitwise_and", "logical_or", "fmod"]
)
def test_scalars_take_the_type_of_an_array_unless_they_have_one(name):
    arrays = [np.array([True, True]), np.uint8([3, 5]), np.float32([0.1, 3]), 3]
    scalars = [True, 2, -1, 300, 0.1, np.float64(2), np.int16(3), 2j]
    agree(*((lambda m, a, b: getattr(m, name)(a, b), a, b) for a, b in itertools.product(arrays, scalars)))
    agree(*((lambda m, a, b: getattr(m, name)(b, a), a, b) for a, b in itertools.product(arrays, scalars)))


def test_integers_compare_exactly_whatever_their_types():
    agree(
        (lambda m, a, b: (m.less(a, b), m.equal(b, a)), np.int64([-1, 2**63 - 1]), np.uint64([2**64 - 1, 2**63])),
        (lambda m, a: (m.less(a, 10**400), m.greater(-1, a), m.not_equal(a, 2**64)), np.uint64([0, 2**64 - 1])),
    )


def test_out_where_and_dtype():
    x, y = GRID[0] / 2, GRID[1]
    agree(
        (lambda m, x, y: (m.add(x, y, out=x) is x, x), x, y),
        (lambda m, x, y: (m.sqrt(y[0], x[1:]), x), x, y),
        (lambda m, x, y, mask: m.multiply(y, 3, out=(x,), where=mask), x, y, MASK),
        (lambda m, x, y: m.divmod(x, y, out=(None, x)), x, y),
        (lambda m, x, y: m.add(x, y, dtype="float32"), x, y),
        (lambda m, x, y: m.add(x, 1, out=y), x, y),
        (lambda m, x, y: m.add(x, 1, out=y, casting="unsafe"), x, y),
        (lambda m, x, y: m.add(x, y, out=x[0]), x, y),
        (lambda m, x, y: m.add(x, y, out=x, where=y), x, y),
        (lambda m, x, y: m.add(x, y[:, :2]), x, y),
        (lambda m, x, y: m.subtract.outer(x, y[0]), x, y),
    )


def test_an_integer_has_no_negative_power():
    with pytest.raises(ValueError, match="negative"):
        xp.arange(3) ** -1
    with pytest.raises(ValueError, match="power -2"):
        (2 ** xp.asarray([1, -2])).tolist()


def test_a_ufunc_is_pickled_by_its_name():
    assert pickle.loads(pickle.dumps(xp.atan2)) is xp.arctan2


def test_only_an_integer_division_that_takes_place_warns():
    a, b = xp.asarray([7, 8]), xp.asarray([0, 2])
    with pytest.warns(RuntimeWarning):
        assert (a // b).tolist() == [0, 4]
    with warnings.catch_warnings(action="error"):
        assert xp.floor_divide(a, b, out=a, where=b != 0).tolist() == [7, 4]


@pytest.mark.parametrize(
    "name",
    [
        "add",
        "multiply",
        "maximum",
        "logical_and",
        "logical_xor",
        "bitwise_and",
        "fmin",
        "logaddexp",
        "subtract",
        "divide",
    ],
)
def test_the_methods_of_a_ufunc(name):
    def at(m, x, indices, b):
        getattr(m, name).at(x, (indices, slice(1, 3)), b)
        return x

    for x in (GRID[0].astype("int16"), GRID[0] / 3):
        agree(
            *((lambda m, x, k: getattr(m, name).reduce(x, **k), x, k) for k in ({}, {"axis": None}, {"axis": ()})),
            (lambda m, x: getattr(m, name).reduce(x, 1, keepdims=True, initial=6), x),
            (lambda m, x, mask: getattr(m, name).reduce(x, 1, where=mask, initial=6), x, MASK),
            (lambda m, x, mask: getattr(m, name).reduce(x, where=mask), x, MASK),
            (lambda m, x: getattr(m, name).reduce(x[:0]), x),
            (lambda m, x: getattr(m, name).accumulate(x, axis=-1), x),
            (lambda m, x: getattr(m, name).reduceat(x, [0, 3, 1], axis=1), x),
            (at, x, np.array([0, -1, 0, 3, 0]), x[0, :2]),
        )


@pytest.mark.parametrize(
    "name",
    ["sum", "prod", "mean", "min", "max", "ptp", "argmin", "argmax", "var", "std", "any", "all", "count_nonzero"],
)
def test_reductions(name):
    def call(m, x, keywords):
        return getattr(m, name)(x, **keywords)

    arrays = [GRID > 2, GRID.astype("uint8"), GRID.astype("float32") / 4, np.zeros((0, 3)), np.array(2.5)]
    arrays.append(GRID / 4 + 1j * GRID[::-1] / 8)
    options = [{}, {"axis": -1, "keepdims": True}, {"axis": (0, 2)}, {"axis": ()}, {"axis": 0}, {"axis": 3}]
    agree(*((call, x, it) for x in arrays for it in options if x.ndim or not it))


def test_the_keywords_of_reductions():
    x = GRID / 4
    agree(
        (lambda m, x: (m.sum(x, dtype="int8"), m.prod(x, 0, "float32"), m.mean(x, dtype="int32")), x * 40),
        (lambda m, x: (m.sum(x, initial=5), m.max(x[:0], initial=-1), m.min(x, 1, initial=1)), x),
        (lambda m, x: (m.var(x, ddof=1), m.std(x, 1, correction=1.5), m.std(x, dtype="float32")), x),
        (lambda m, x: m.var(x, 1, mean=m.mean(x, 1, keepdims=True)), x),
        (lambda m, x: m.var(x, ddof=1, correction=1), x),
        (lambda m, x, w: (m.mean(x, 2, where=w), m.std(x, 1, where=w, ddof=1), m.all(x > 1, 1, where=w)), x, MASK),
        (lambda m, x, out: (m.sum(x, 0, out=out) is out, out), x, np.zeros((4, 5), "float32")),
        (lambda m, x, out: m.sum(x, 1, out=out), x, np.zeros((4, 5))),
    )
    with pytest.warns(RuntimeWarning, match="empty"):
        xp.mean(xp.zeros(0))


@pytest.mark.parametrize("dtype", ["int8", "float32", "complex128"])
def test_the_elementwise_functions_that_are_not_ufuncs(dtype):
    x = values(dtype)
    agree(
        (lambda m, x: (m.where(x, x, 2), m.where(x == 1, 1, 0.5), *m.where(x)), x),
        (lambda m, x: (m.clip(x, -1, 2), m.clip(x, None, 0.5), m.clip(x, min=x[::-1]), m.clip(x, -999, 999)), x),
        (lambda m, x: (m.round(x), m.round(x, 1), m.round(x[:6], -1)), x),
        (lambda m, x: (m.nan_to_num(x), m.nan_to_num(x, nan=4, posinf=5, neginf=-6), m.sinc(x / 100)), x),
        (lambda m, x: (m.isposinf(x), m.isneginf(x)), x),
        (lambda m, x: (m.isclose(x[:, None], x, 0.3), m.isclose(x, x, equal_nan=True), m.isclose(x, 1, atol=2)), x),
        (
            lambda m, x: (
                m.allclose(x, x),
                m.array_equal(x, x, True),
                m.array_equal(x, x[1:]),
                m.array_equiv(x, [1, 2]),
            ),
            x,
        ),
    )


def test_the_error_functions():
    x = np.linspace(-3, 20, 24)
    assert_allclose(np.asarray(xp.erf(x)), [math.erf(it) for it in x], rtol=1e-14)
    assert_allclose(np.asarray(xp.erfc(x)), [math.erfc(it) for it in x], rtol=1e-14)
    with pytest.raises(TypeError, match="erfc"):
        xp.erfc(1j)


def test_floating_point_errors_can_be_ignored_but_not_trapped():
    with xp.errstate(divide="ignore"):
        assert xp.geterr()["divide"] == "ignore"
        assert float(xp.log(0.0)) == -np.inf
    with pytest.warns(UserWarning, match="traps no errors"):
        xp.errstate(all="raise")
