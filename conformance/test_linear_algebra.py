"""cholesky, solve, lstsq, eigh and svd."""

import numpy as np
import pytest

from conformance.dtypes import sample, small
from conformance.expected import exactly, within
from conformance.factorizations import assert_eigh, assert_svd, positive_definite, with_singular_values
from conformance.reference.linear_algebra import STABLE

# From the data set's description: of the covariance of 1,797 handwritten digits, to 12 digits.
DIGITS_EIGENVALUES = (179.006930098, 163.717746882, 141.788439092, 101.100375203, 69.5131655910)
# Enough rows for the path that works by matrix products, and a prime, so that its last slab is padded.
TALL = 10_007
SHAPES = (
    (1, 1),
    (5, 1),
    (1, 5),
    (33, 7),
    (7, 33),
    (70, 70),
    (2, 3, 9, 4),
    (TALL, 1),
    (TALL, 12),
    (2, TALL, 3),
    (5, TALL),
)
SOLVERS = ("cholesky", "solve", "lstsq", "eigh", "svd")


def collinear(rng, rows):
    """Of rank 3, with a copied column, a combined one and a column of zeros."""
    x = rng.standard_normal((rows, 2))
    return np.column_stack([np.ones(rows), x, x[:, 0], 3 - x[:, 0] + 0.1 * x[:, 1], np.zeros(rows)])


@pytest.mark.parametrize("shape", [(1,), (5,), (130,), (600,), (2, 3, 33)])
def test_square_matrices(job, rng, shape):
    a, n = positive_definite(rng, *shape), shape[-1]
    job.check("cholesky", a=a)
    for b in (rng.standard_normal(n), rng.standard_normal((n, 3)), rng.standard_normal((4, 1, 1, n, 2))):
        job.check("solve", a=rng.standard_normal(a.shape), b=b)
    job.run()
    assert_eigh(job.service, a)


@pytest.mark.parametrize("dtype", ["bool", "int32", "float16", "bfloat16", "float32"])
def test_types(job, rng, dtype):
    a = np.eye(6, dtype=dtype) if dtype == "bool" else (small(rng, "int64", 6, 6) + 60 * np.eye(6)).astype(dtype)
    for op in ("cholesky", "eigh", "svd"):
        job.check(op, a=a)
    job.check("solve", a=a, b=sample(rng, dtype, 6))
    job.check("lstsq", a=a, b=sample(rng, "float32", 6))
    job.run()


def test_only_the_lower_triangle_counts(job, rng):
    a = np.tril(positive_definite(rng, 5)) + np.triu(np.full((5, 5), 1000), 1)
    job.check("cholesky", a=a)
    job.check("eigh", a=a)
    job.run()


@pytest.mark.parametrize("shape", SHAPES)
def test_svd_and_lstsq_of_every_shape(job, rng, shape):
    a = rng.standard_normal(shape)
    assert_svd(job.service, a)
    job.check("lstsq", a=a, b=rng.standard_normal(shape[-2]))
    job.check("lstsq", a=a, b=rng.standard_normal((*shape[:-1], 3)))
    job.run()


@pytest.mark.parametrize("rows", [50, TALL])
def test_matrices_of_low_rank(job, rng, rows):
    for a in (collinear(rng, rows), np.ones((rows, 20)), np.zeros((rows, 3)), np.eye(rows, 4)[:, [0, 1, 1, 3]]):
        assert_svd(job.service, a)
        job.check("lstsq", a=a, b=rng.standard_normal(rows) + a.sum(1))
    job.run()


@pytest.mark.parametrize("rows", [50, TALL])
def test_ill_conditioned_matrices_lose_no_more_than_they_must(job, rng, rows):
    """The normal equations would lose every digit of these."""
    assert_svd(job.service, with_singular_values(rng, rows, np.logspace(0, -17, 18)))
    for a in (with_singular_values(rng, rows, np.logspace(0, -9, 10)), np.vander(np.linspace(0, 1, rows), 12)):
        job.check("lstsq", a=a, b=a @ rng.standard_normal(a.shape[1]))
    job.run()


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_values_near_the_ends_of_the_range(job, rng, scale):
    job.check("eigh", a=scale * positive_definite(rng, 9))
    for rows in (50, TALL):
        a = scale * rng.standard_normal((rows, 4))
        job.check("svd", a=a)
        job.check("lstsq", a=a, b=a.sum(1))
    job.run()


@pytest.mark.parametrize("op", ["solve", "lstsq"])
@pytest.mark.parametrize("scale", [4e307, 1e-308, 2.0**-1070])
def test_equations_near_the_ends_of_the_range(service, op, scale, solve_kernel):
    a, b = scale * np.array([[2, 1], [1, 3]]), scale * np.array([3, 4])
    within("float64", [1, 1], STABLE).check(service.op(op, a=a, b=b, kernel=solve_kernel).output())


def test_elimination_that_would_overflow(service, solve_kernel):
    a = 1.5e308 * np.array([[1, 1], [1, -1]])
    exactly([0.5, 0.5]).check(service.op("solve", a=a, b=a[0] * [1, 0], kernel=solve_kernel).output())


@pytest.mark.parametrize(("op", "rows"), [("solve", 4), ("lstsq", 6), ("lstsq", TALL)])
@pytest.mark.parametrize("exponent", [-1000, 0, 1000])
def test_each_right_hand_side_has_its_own_range(service, rng, op, rows, exponent):
    a = rng.integers(-2, 3, (rows, 4)) + 12.0 * np.eye(rows, 4)
    sizes = np.clip(exponent + np.array([-1000, 0, 1000]), -1060, 1018)
    x = service.op(op, a=np.ldexp(a, exponent), b=np.ldexp(a.sum(1, keepdims=True), sizes)).output()
    within("float64", np.ones((4, 3)), STABLE).check(np.ldexp(x, exponent - sizes))


def test_a_solution_may_span_the_whole_range(service, solve_kernel):
    wide = np.array([1e300, 1e-300])
    exactly(wide).check(service.op("solve", a=np.eye(2), b=wide, kernel=solve_kernel).output())
    within("float64", [1, 1], STABLE).check(service.op("solve", a=np.diag(wide), b=wide, kernel=solve_kernel).output())


def test_cholesky_near_the_ends_of_the_range(service, cholesky_kernel):
    a = np.array([[3, 1, 1], [1, 3, 1], [1, 1, 3]])
    for exponents in ([-535] * 3, [511] * 3, [-535, 0, 511]):
        rows = np.array(exponents)[:, None]
        lower = service.op("cholesky", a=np.ldexp(a, rows + rows.T), kernel=cholesky_kernel).output()
        within("float64", np.linalg.cholesky(a), STABLE).check(np.ldexp(lower, -rows))


def test_the_upper_triangle_does_not_set_the_scale(service, eigh_kernel):
    reply = service.op("eigh", a=[[2e-300, 1e300], [1e-300, 2e-300]], kernel=eigh_kernel)
    within("float64", [1e-300, 3e-300], 3e-300 * STABLE).check(reply.output("eigenvalues"))


def test_the_eigenvalues_of_the_digits(service, fixtures):
    pixels = np.load(fixtures / "digits" / "pixels.npy")
    steps = [
        {"id": "mean", "op": "mean", "x": "pixels", "axis": 0},
        {"id": "x", "op": "subtract", "a": "pixels", "b": "mean"},
        {"id": "covariance", "op": "matmul", "a": "x", "b": "x", "transposeA": True, "alpha": 1 / (len(pixels) - 1)},
        {"id": "eigh", "op": "eigh", "a": "covariance"},
        {"id": "largest", "op": "topk", "x": "eigh.eigenvalues", "k": 5},
        {"id": "svd", "op": "svd", "a": "x"},
    ]
    reply = service.post_parts("/v1/jobs", job={"steps": steps, "outputs": ["largest.values", "svd.s"]}, pixels=pixels)
    expected = within("float64", DIGITS_EIGENVALUES, 1e-9)
    expected.check(reply.output("largest.values"))
    expected.check(reply.output("svd.s")[:5] ** 2 / (len(pixels) - 1))


def test_singular_matrices_are_refused_whatever_the_roundings(service, rng):
    for a in ([[0]], [[1, 2], [2, 4]], np.arange(1, 10).reshape(3, 3), np.arange(1, 10).reshape(3, 3) / 10):
        problem = service.op("solve", a=a, b=np.ones(len(a))).problem(422, "a")
        assert (problem["code"], "singular" in problem["detail"]) == ("invalid_data", True)
    x = collinear(rng, 100)[:, :5]
    service.op("solve", a=x.T @ x, b=np.ones(5)).problem(422, "a")


def test_singular_matrices_whose_pivots_do_not_round_to_zero(service, solve_kernel):
    a = [[10, -8, -1], [-16, 13, 3], [18, -14, 1]]
    assert "singular" in service.op("solve", a=a, b=[1, 0, 0], kernel=solve_kernel).problem(422, "a")["detail"]
    problem = service.op("cholesky", a=[[2, 2], [2, 2]], kernel=solve_kernel).problem(422, "a")
    assert "positive definite" in problem["detail"]


@pytest.mark.parametrize("n", [3, 5, 16, 40, 300])
def test_exactly_singular_matrices_are_refused_at_any_scale(service, rng, n, solve_kernel):
    """A test of the pivots alone passes about one in six of these."""
    for _ in range(12 if n < 100 else 1):
        x, y = rng.integers(-20, 21, (2, n, n - 1))
        weights = np.triu(rng.integers(1, 4, (n, n)), 1)
        laplacian = np.diag((weights + weights.T).sum(1)) - weights - weights.T
        rows, columns = rng.integers(-200, 200, (2, n))
        for a in (x @ y.T, laplacian, np.ldexp(x @ y.T, rows[:, None] + columns)):
            service.op("solve", a=a, b=np.ones(n), kernel=solve_kernel).problem(422, "a")
        for a in (x @ x.T, laplacian, np.ldexp(x @ x.T, rows[:, None] + rows)):
            service.op("cholesky", a=a, kernel=solve_kernel).problem(422, "a")


@pytest.mark.parametrize("n", [2, 10, 100, 300])
def test_ill_conditioned_matrices_are_not_singular(service, rng, n, solve_kernel):
    points = np.linspace(0, 1, n)
    gaussian = np.exp(-((points - points[:, None]) ** 2)) + 1e-12 * np.eye(n)
    lower = service.op("cholesky", a=gaussian, kernel=solve_kernel).output()
    within("float64", gaussian, STABLE).check(lower @ lower.T)
    for a in (with_singular_values(rng, n, np.logspace(0, -13, n)), gaussian + 1e-10 * np.eye(n)):
        b = a.sum(1)
        x = service.op("solve", a=a, b=b, kernel=solve_kernel).output()
        within("float64", b, STABLE * (abs(a) @ abs(x))).check(a @ x)


def test_a_badly_scaled_matrix_is_not_singular(service, rng, solve_kernel):
    reply = service.op("solve", a=[[2.0**-200, 2.0**-200], [1, 2]], b=[3 * 2.0**-200, 5], kernel=solve_kernel)
    exactly([1.0, 2.0]).check(reply.output())
    # No one pass over the columns and the rows evens out the second or the third.
    for a, rows, columns in (
        (rng.integers(1, 3, (6, 6)) + 12 * np.eye(6), *rng.integers(-400, 400, (2, 6))),
        (np.array([[1, 1, 0], [1, 2, 1], [1, 3, 5]]), np.array([70, 0, 0]), np.zeros(3, int)),
        (np.eye(4) + np.eye(4, k=1), -70 * np.arange(4), 70 * np.arange(4)),
    ):
        scaled = np.ldexp(a, rows[:, None] + columns)
        x = service.op("solve", a=scaled, b=np.ldexp(a.sum(1), rows), kernel=solve_kernel).output()
        within("float64", np.ones(len(a)), STABLE).check(np.ldexp(x, columns))


def test_an_indefinite_matrix_is_refused_by_its_place_in_the_batch(service, rng):
    a = positive_definite(rng, 2, 3, 4)
    a[1, 1, 2, 2] = a[1, 2, 0, 0] = -1
    detail = service.op("cholesky", a=a).problem(422, "a")["detail"]
    assert "[1, 1]" in detail
    assert "positive definite" in detail


@pytest.mark.parametrize("op", SOLVERS)
@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_values_that_are_not_finite_are_refused(service, rng, op, bad):
    for rows in (40, TALL) if op in ("lstsq", "svd") else (40,):
        fields = {"a": np.resize(positive_definite(rng, 40), (rows, 40))}
        fields |= {"b": np.ones(rows)} if op in ("solve", "lstsq") else {}
        for field, clean in fields.items():
            spoilt = clean.copy()
            spoilt[17] = bad
            assert "NaN or infinity" in service.op(op, **{**fields, field: spoilt}).problem(422, field)["detail"]


def test_the_first_step_at_fault_is_blamed(service):
    steps = [{"id": "x", "op": "solve", "a": [[0]], "b": [[1]]}, {"id": "later", "op": "svd", "a": "x"}]
    assert service.post_json("/v1/jobs", {"steps": steps}).problem(422)["step"] == "x"


def test_empty_matrices(job):
    for shape in ((0, 0), (0, 3, 3)):
        for op in ("cholesky", "eigh", "svd"):
            job.check(op, a=np.zeros(shape))
    job.check("solve", a=np.eye(2), b=np.zeros((2, 0)))
    job.check("lstsq", a=np.zeros((0, 3)), b=np.zeros(0))
    job.run()


@pytest.mark.parametrize(
    ("op", "fields", "field"),
    [
        ("svd", {"a": [1, 2]}, "a"),
        ("eigh", {"a": [[1, 2]]}, "a"),
        ("cholesky", {"a": [[1, 2]]}, "a"),
        ("solve", {"a": [[1, 2]], "b": [1]}, "a"),
        ("solve", {"a": [[1]], "b": 1}, "b"),
        ("lstsq", {"a": [[1, 2]], "b": [1, 2]}, "b"),
        ("solve", {"a": np.ones((2, 1, 1)), "b": np.ones((3, 1, 1))}, "b"),
    ],
)
def test_shapes_that_do_not_fit(service, op, fields, field):
    assert service.op(op, **fields).problem(422, field)["code"] == "shape_mismatch"
