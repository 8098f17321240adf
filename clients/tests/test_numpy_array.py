"""`warpline.numpy`'s array, and the functions that make and rearrange it, against NumPy."""

import copy
import io
import pickle
import warnings

import numpy as np
import pytest
import warpline
import warpline.numpy as wnp
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.usefixtures("xp")

RESULTS = """
np.array([[1, 2.5], [True, 4]], ndmin=3)
np.array([x[0], x[1] * 2.5, [1, 2, 3, 4]])
np.array([x.sum(), 2, v[1]], "f4")
np.array([v[i % 5] * i for i in range(700)])
np.asarray(range(3)), np.asarray([]), np.asarray(2**63), np.asarray([1j, 2]), np.asarray(np.float32(2))
np.asfortranarray(x).ravel("K"), np.ascontiguousarray(x.T).strides, np.zeros((2, 3), order="F").strides
np.full((2, 3), [1, 2, 3]), np.full(2, np.nan, "f4"), np.full(2, 2.7, int), np.full((), 1j), np.full(2, True)
np.ones_like(x, shape=2), np.zeros_like([1.5]), np.full_like(x, 2.5), np.empty((0, 2), bool)
np.arange(5), np.arange(2, -7, -3), np.arange(1, 1.3, 0.1), np.arange(0, 5, 0.5, int), np.arange(stop=3, dtype="u1")
np.arange(0.1, 9, 0.7, dtype="f4"), np.arange(x[0, 3]), np.arange(0), np.arange(2**60, 2**60 + 3)
np.linspace(0, 1, 7), np.linspace(2, 3, 4, endpoint=False, retstep=True), np.linspace(0, 9, 4, dtype=int)
np.linspace(v[:2], 5, 3, axis=1), np.linspace(1, 2, 1), np.linspace(0, 1j, 3), np.linspace(np.float32(0), 1, 3)
np.logspace(0, 2, 5), np.logspace(1, 3, 3, base=[2, 3], axis=-1), np.geomspace(1, 1000, 4), np.geomspace(-8, -1, 3)
np.eye(3, 4, -1, dtype=int), np.identity(2), np.tri(3, 2), np.tril(t, 1), np.triu(x), np.triu(v)
np.diag(v, -2), np.diag(v, 1), np.diag(x, 1), np.diagflat([[1, 2]]), np.diagonal(t, -1, 2, 0), np.vander(v, 3)
np.fromfunction(lambda i, j: i * j, (2, 3)), np.fromiter((i * i for i in range(9)), float, 4), np.indices((2, 3))
np.meshgrid(v, [1, 2]), np.meshgrid(v, v, x[0], indexing="ij", sparse=True), x[np.ix_([0, 2], x[0] > 1)]
np.mgrid[0:2, 1:2:3j], np.ogrid[:2, :3], np.mgrid[1:4], np.r_[1:3, 7, v], np.c_[v, v], np.r_["0,2", v, v]
np.reshape(t, (4, -1), order="F"), x.T.ravel(), x.flatten("F"), t.swapaxes(0, 2), t.mT, t.transpose(1, 2, 0)
np.moveaxis(t, [0, 1], [-1, 0]), np.rollaxis(t, 2), np.expand_dims(x, (0, -1)), np.squeeze(x[None, :1])
np.atleast_1d(2), np.atleast_2d(v, 1), np.atleast_3d(x, v), np.broadcast_arrays(x, x[:, :1], 1)
np.flip(t, (0, 2)), np.fliplr(x), np.flipud(v), np.rot90(x), np.rot90(t, -1, (2, 0)), np.rot90(x, 2)
np.roll(x, 5), np.roll(t, (1, -6), (0, 2)), np.roll(x, 1, (0, 1)), np.tile(v, (2, 2))
np.tile(x, 0), np.resize(v, (3, 4))
np.repeat(x, 2, 0), x.repeat(3), np.repeat(x, x[0], 1), np.repeat(3, 2), np.repeat(v[:0], 2)
np.concatenate([x, x * 0.5], 1), np.concatenate([x, v], None), np.concatenate(t)
np.stack([x, x], -1), np.unstack(x, axis=1)
np.hstack([v, 1]), np.hstack([x, x]), np.vstack([v, v]), np.dstack([x, x]), np.column_stack([x, x[:, 0]])
np.block([[x, x[:, :1]], [v]]), np.split(x, 2, 1), np.array_split(v, 3), np.hsplit(x, [1, 9]), np.vsplit(x, 3)
np.append(x, [1, 2]), np.delete(x, 1, 1), np.delete(v, [0, -1]), np.delete(x, np.s_[::2], 0), np.delete(v, v > 0)
np.insert(v, 1, 9), np.insert(x, 1, [7, 8, 9], 1)
np.insert(v, [3, 0, 3], [7, 8, 9]), np.insert(x, [1], [[7], [8], [9]], 1)
np.packbits(x % 3), np.packbits(x > 4, 0, "little"), np.unpackbits(x.astype("u1"), 1, -3), np.isfortran(x.T)
np.trim_zeros(np.array([0, 0, 1, 0, 2, 0])), np.trim_zeros(x[0], "b"), np.trim_zeros(v * 0)
np.lib.stride_tricks.sliding_window_view(x, (2, 2)) + 0, np.lib.stride_tricks.as_strided(v, (2, 3), (16, 8)) + 0
x.flat[5], x.T.flat[2:5], list(x.T.flat), [row for row in x], list(np.ndenumerate(x[:1]))[2][1]
x.item(5), x.item(1, 2), x[:1, :1].item(), x.tolist(), len(x), x.nbytes, x.T.strides, 3 in x, np.size(x, 1)
float(v[1]), int(v[1]), complex(v[0]), bool(x[0, :1]), round(v[1]), round(v[1] / 7, 2)
x == None, [1, 2] * x[0, 2], range(9)[x[0, 3]]
divmod(x, 5), divmod(7, x + 1), -x, +x, ~x, abs(v)
x << 1, 1 << x, x & 6, 5 | x, x ^ x.T.T, 2**x, x @ x.T, [1, 2, 3] @ x
x.astype("f4") * 2.0, x.astype("u1") + 1, x.astype("f4") * np.float64(2), x.astype("f4") * 1j, x.astype("f4") * v[0]
np.shares_memory(v[::2], v[1::2]), np.may_share_memory(v[::2], v[1::2])
np.shares_memory(x, x.T), np.shares_memory(x, x + 0)
np.isscalar(v[0]), np.isscalar(v[0, ...]), np.iterable(v[0]), x.T.flags.f_contiguous, x.T.flags["C"], {v[0]: 1}[0.5]
""".strip().splitlines()

TEXTS = """
x
v / 3
v[1] / 3
v[1, ...]
x.astype("f4").sum()
x > 3
np.zeros((0, 2))
np.arange(2000)
np.arange(60_000, dtype="f4").reshape(3, 200, 100) / 7
np.arange(7000).reshape(1000, 7) * 1j
""".strip().splitlines()

CHANGES = """
x[1:, ::2] = [7, 8]
x.T[1] *= 2
x[x > 4] = 0
x[x % 2 == 1] += x[x % 2 == 1]
x[:, x[0] > 1] = [[1], [2], [3]]
x[[0, 0, 2], [1, 1, -1]] += 1
x[x[0, 1], x[0, 2]] = 2.9
x[v.argmin()][2] = 50; x[v.argmin(), v.argmin()] += x[v.argmin(), 0]
x[0], x[1] = x[1], x[0].copy()
v[1:] += v[:-1]
v[:] = v[::-1]
total = v[0]; total += 1; kept = v[1]; v[1] = 9; v[2] = kept
zero = np.zeros(()); alias = zero; zero += 2; v[0] = alias
x.flat[::5] = [1, 2]; x.T.flat[1] = 99
x.T.reshape(-1)[0] = 99; x.reshape(-1)[1] = 98; x.flatten()[2] = 97
x.shape = 2, 6
x.fill(3); v[::-1].sort()
np.copyto(v, 7, where=v > 0)
for row in x: row += row[0]
for part in np.split(x, 2, axis=1): part[0] = -1
z = v * (1 + 2j); z.real[:2] = 0; z[3:].imag += 1; v[:] = z.real + z.imag
m = np.eye(4, dtype=int)[::-1]; x @= m
""".strip().splitlines()

ERRORS = """
x[3]
x[0, 0, 0]
x[:, [4]]
x[1.5]
x[v]
x[v > 0]
x[[0, 1], [0, 1, 2]]
x[::0]
x[0] = v
x[0, 0] = v
x[0, 0] = np.nan
x.astype("u1")[0] = 256
x += 0.5
x[0] += x
x + v
np.broadcast_to(v, (2, 5))[0] = 1
x.diagonal()[[0]] = 1
x.reshape(5, -1)
x.T.shape = 12
x.sum(axis=2)
np.concatenate([x, v])
np.stack([])
np.split(v, 2)
np.zeros(-1)
np.zeros(2.5)
np.arange(0, 1, 0)
np.array([v, x])
np.squeeze(x, 0)
bool(v)
float(v)
len(v[0])
range(v[0])
hash(v)
x.astype("f4", casting="safe")
""".strip().splitlines()


def names(xp):
    x, t = xp.arange(12).reshape(3, 4), xp.arange(24.0).reshape(2, 3, 4)
    return {"np": xp, "x": x, "t": t, "v": xp.asarray([0.5, -1.5, 2, 0, 4]) + 0}


def agree(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            agree(*pair)
    elif isinstance(ours, wnp.ndarray):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        assert_allclose(np.asarray(ours), theirs, rtol=1e-14)
    else:
        assert (type(ours), ours) == (type(theirs), theirs)


@pytest.mark.parametrize("formula", RESULTS)
def test_a_result_is_numpys(formula):
    agree(eval(formula, names(wnp)), eval(formula, names(np)))


@pytest.mark.parametrize("formula", TEXTS)
def test_an_array_prints_as_numpys_does(formula):
    ours, theirs = (eval(formula, names(xp)) for xp in (wnp, np))
    assert (repr(ours), str(ours), f"{ours}") == (repr(theirs), str(theirs), f"{theirs}")
    assert f"{ours.sum():9.2f}"[:6] == f"{theirs.sum():9.2f}"[:6]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("statement", CHANGES)
def test_a_change_is_numpys(statement):
    ours, theirs = names(wnp), names(np)
    for variables in ours, theirs:
        exec(statement, variables)
    agree([ours["x"], ours["v"]], [theirs["x"], theirs["v"]])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("statement", ERRORS)
def test_an_error_has_numpys_class_and_comes_at_its_line(statement):
    with pytest.raises(Exception) as expected:  # noqa: B017
        exec(statement, names(np))
    with pytest.raises(next(it for it in expected.type.__mro__ if not it.__module__.startswith("numpy._"))):
        exec(statement, names(wnp))


def test_numpys_own_functions_give_arrays_that_stay_on_the_service():
    x, own = wnp.arange(4.0), np.ones(4)
    results = np.exp(x), own + x, np.add.accumulate(x), np.concatenate([own, x]), np.mean(x), np.float32(2) * x
    assert all(type(it) is wnp.ndarray for it in results)
    assert_array_equal(results[2], [0, 1, 3, 6])
    own += x
    assert_array_equal(own, [1.0, 2, 3, 4], strict=True)


def test_what_is_missing_is_named():
    with pytest.raises(AttributeError, match="warpline.numpy has no busday_count"):
        _ = wnp.busday_count
    with pytest.raises(TypeError, match="has no busday_count"):
        np.busday_count(wnp.ones(1), wnp.ones(1))
    with pytest.raises(TypeError, match="no arrays of strings"):
        wnp.array(["a"])
    with pytest.raises(ValueError, match="at most 8 axes"):
        wnp.ones((2,) * 9)


@pytest.mark.parametrize("size", [3, 1000, 1 << 20])
def test_changes_do_not_pass_between_numpys_arrays_and_ours(size):
    own = np.ones(size)
    converted, before = wnp.asarray(own), wnp.zeros(size) + own
    own[-1] = 5
    after = wnp.zeros(size) + own
    np.asarray(converted)[-1] = 9
    assert [float(it[-1]) for it in (converted, before, after)] == [1, 1, 5]


def test_copies_and_pickles_are_arrays_of_their_own():
    x = wnp.arange(100) * 2
    copies = copy.copy(x), copy.deepcopy([x])[0], pickle.loads(pickle.dumps(x)), wnp.array(x), x.astype(int)
    x[1] = 0
    assert [int(it[1]) for it in copies] == [2] * 5
    assert_array_equal(np.from_dlpack(x[:3]), [0, 0, 4])
    assert_array_equal(wnp.from_dlpack(np.arange(3)) + 1, [1, 2, 3])


def test_files_are_numpys():
    x, binary, archive, text = wnp.arange(6.0).reshape(2, 3), io.BytesIO(), io.BytesIO(), io.StringIO()
    wnp.save(binary, x)
    wnp.savez(archive, x=x)
    np.savetxt(text, x, delimiter=",")
    for file in binary, archive, text:
        file.seek(0)
    with wnp.load(archive) as members:
        agree([wnp.load(binary), members["x"], wnp.loadtxt(text, delimiter=",")], [np.arange(6.0).reshape(2, 3)] * 3)


def test_a_value_with_no_answer_gives_numpys_warning_unless_that_is_turned_off():
    with pytest.warns(RuntimeWarning, match="divide by zero encountered in floor_divide") as issued:
        assert (wnp.arange(3) // 0).tolist() == [0, 0, 0]
    assert [it.filename for it in issued] == [__file__]
    with pytest.warns(RuntimeWarning, match="invalid value encountered in cast"):
        wnp.asarray([np.nan, 1]).astype(int).tolist()
    with pytest.warns(np.exceptions.ComplexWarning):
        assert wnp.asarray([1 + 2j]).astype(float).tolist() == [1]
    with wnp.errstate(divide="ignore"):
        quiet = wnp.arange(3) % 0
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert quiet.tolist() == [0, 0, 0]


def test_an_index_that_only_the_service_can_check_fails_its_own_array_alone():
    x = wnp.arange(100).reshape(10, 10)
    wild, fine = x[x[0] + 1, x[0]], x.sum()
    assert fine == 4950
    for _ in range(2):
        with pytest.raises(IndexError, match="index 10 is out of range"):
            print(wild)


def test_expressions_and_arrays_are_one_class_and_mix(wl):
    stored = wl.put("mixed", np.arange(6.0).reshape(2, 3))
    assert warpline.Expr is wnp.ndarray is type(wl.lazy([1]))
    assert (stored.shape, (stored @ stored.T).shape, len(wl.lazy.softmax(stored))) == ((2, 3), (2, 2), 2)
    x = wnp.asarray(stored)
    x[0] = 0
    assert_array_equal(wnp.hstack([x, stored * 2])[:, 2:4], [[0, 0], [5, 6]])
    assert_array_equal(wl.submit(wl.lazy.abs(-x)).result()[0], [[0, 0, 0], [3, 4, 5]])
    assert_array_equal(x.store("mixed-changed").get(), wl.run(x)[0])
    with pytest.raises(TypeError, match="update"):
        stored[0] = 0


def test_a_traced_loop_takes_numpys_functions_and_assignment(wl):
    outside = wnp.zeros(5)

    def diffuse(u):
        u = wnp.copy(u)
        u[1:-1] = (u[2:] + u[:-2]) / 2
        with pytest.raises(ValueError, match="array from outside"):
            outside[0] = 1
        return u

    (u,) = wl.lazy.loop(diffuse, wnp.asarray([4.0, 0, 0, 0, 0]), max_iterations=200)
    assert_allclose(u, [4, 3, 2, 1, 0], atol=1e-12)


def test_a_program_with_a_free_extent_takes_numpys_functions(wl, rng):
    weights = rng.standard_normal((3, 40))
    held = wnp.asarray(weights) * 2
    held.sum().item()

    def score(xp, x, w):
        e = xp.exp(x @ w)
        return xp.concatenate([e / xp.sum(e, axis=1)[:, None], x], axis=1)

    rows = {"x": ("float64", ["batch", 3])}
    program = wl.put_program("numpy-score", lambda x: score(wnp, x, held), rows)
    for count in 1, 7:
        x = rng.standard_normal((count, 3))
        assert_allclose(program(x), score(np, x, weights * 2))
    assert "input" in str(program.source()) and "held" not in str(program.source())
    with pytest.raises(TypeError, match="free extent"):
        wl.put_program("numpy-mean", lambda x: x.sum() / len(x), rows)
