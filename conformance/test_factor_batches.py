"""Batches of matrices, at each size where a GPU changes how it shares a matrix among its threads."""

import numpy as np
import pytest

from conformance.expected import within
from conformance.factorizations import assert_eigh, assert_svd, hard_matrices, positive_definite, with_singular_values
from conformance.reference.linear_algebra import STABLE

# The last of each team's sizes and the first of the next; 250 is past any GPU's shared memory.
SIZES = (1, 2, 3, 4, 5, 8, 9, 16, 17, 31, 32, 33, 47, 64, 79, 128, 170, 250)
# Two teams that are part of a warp, and one that is a block.
QUICK = (3, 13, 43)


def check_every_op(job, rng, batch, n, **hint):
    a, symmetric = rng.standard_normal((batch, n, n)), positive_definite(rng, batch, n)
    job.check("cholesky", a=symmetric, **hint)
    job.check("solve", a=a, b=rng.standard_normal((batch, n, 2)), **hint)
    job.check("lstsq", a=a[..., : (n + 1) // 2], b=rng.standard_normal(n), **hint)
    job.run()
    assert_eigh(job.service, a + a.mT, **hint)
    assert_svd(job.service, a, **hint)


@pytest.mark.parametrize("n", SIZES)
def test_every_size(job, rng, n, solve_kernel):
    check_every_op(job, rng, 11 if n < 64 else 2, n, kernel=solve_kernel)


@pytest.mark.sanitizer
@pytest.mark.parametrize("n", QUICK)
def test_a_batch_that_does_not_fill_its_last_block(job, rng, n):
    check_every_op(job, rng, 3, n)


@pytest.mark.gpu
@pytest.mark.sanitizer
def test_matrices_past_shared_memory(job, rng):
    """Long and thin, so that a sanitizer is soon done with them."""
    job.check("solve", a=positive_definite(rng, 2, 29), b=rng.standard_normal((29, 1000)), kernel="batched")
    job.run()
    assert_svd(job.service, rng.standard_normal((2, 6000, 5)), kernel="batched")


@pytest.mark.gpu
@pytest.mark.sanitizer
def test_the_steps_around_cusolver(job, rng):
    hilbert = 1 / (np.arange(9) + np.arange(1, 10)[:, None])  # suspect, so its condition is estimated
    job.check("cholesky", a=hilbert, kernel="cusolver")
    job.check("solve", a=hilbert, b=rng.standard_normal((2, 9, 2)), kernel="cusolver")
    job.check("lstsq", a=np.eye(9, 3)[:, [0, 1, 1, 2]], b=rng.standard_normal((9, 5)), kernel="cusolver")
    job.run()
    assert_svd(job.service, rng.standard_normal((9, 2)) @ hilbert[:2, :6], kernel="cusolver")
    assert_eigh(job.service, np.ones((16, 16)), kernel="cusolver")


@pytest.mark.sanitizer
@pytest.mark.parametrize("n", QUICK)
@pytest.mark.parametrize(("op", "complaint"), [("solve", "singular"), ("cholesky", "positive definite")])
def test_one_singular_matrix_among_many_is_named(service, rng, n, op, complaint):
    a, x = positive_definite(rng, 9, n), rng.integers(-9, 10, (n, n - 1))
    a[5] = a[7] = x @ x.T
    detail = service.op(op, a=a, **({"b": np.ones(n)} if op == "solve" else {})).problem(422, "a")["detail"]
    assert "[5]" in detail
    assert complaint in detail


@pytest.mark.parametrize("n", [2, 3, 7, 16, 21, 64, 180])
def test_hard_matrices_side_by_side(service, rng, n, svd_kernel):
    """Neighbours share a warp, and take very different numbers of sweeps."""
    a = hard_matrices(rng, n)
    assert_svd(service, a, kernel=svd_kernel)
    assert_eigh(service, np.tril(a) + np.tril(a, -1).mT, kernel=svd_kernel)


@pytest.mark.sanitizer
@pytest.mark.parametrize("shape", [(4, 4), (13, 6), (45, 40)])
def test_least_squares_of_every_rank_side_by_side(job, rng, shape):
    rows, n = shape
    ranks = (n, 0, 1, n, n - 1, n // 2, n)
    a = np.stack([rng.integers(-9, 10, (rows, rank)) @ (np.eye(rank, n) + np.eye(rank, n, 1)) for rank in ranks])
    job.check("lstsq", a=a, b=rng.standard_normal((len(a), rows, 3)))
    job.run()


@pytest.mark.parametrize("n", [12, 16, 24, 33, 100, 256])
def test_matrices_whose_remainders_near_underflow(service, rng, n, eigh_kernel):
    """Reflections shrink what is left of a constant matrix by 16 digits a step."""
    tiny = np.eye(n)
    tiny[1:, 1:] = 1e-160 * positive_definite(rng, n - 1)
    a = np.stack([np.ones((n, n)), np.full((n, n), 0.3), np.pad(np.ones((n - 3, n - 3)), (3, 0)), tiny])
    assert_eigh(service, a, kernel=eigh_kernel)
    assert_svd(service, a, kernel=eigh_kernel)


@pytest.mark.gpu
@pytest.mark.parametrize("shape", [(500, 500), (900, 300)])
def test_large_matrices_that_are_nearly_singular(job, rng, shape):
    """cuSOLVER's fastest SVD perturbs these, by far more than rounding does."""
    rows, n = shape
    low_rank = rng.standard_normal((rows, 70)) @ rng.standard_normal((70, n))
    plateau = np.where(np.arange(n) < n // 2, 1, np.logspace(-8, -16, n))
    for s in (np.logspace(0, -17, n), plateau):
        assert_svd(job.service, with_singular_values(rng, rows, s))
    assert_svd(job.service, low_rank)
    job.check("lstsq", a=low_rank, b=rng.standard_normal(rows))
    job.run()


@pytest.mark.parametrize("shape", [(50, 100, 3), (9, 3, 100), (20, 33, 32), (3, 700, 20), (2, 40, 900)])
def test_tall_and_wide_batches(job, rng, shape):
    a = rng.standard_normal(shape)
    assert_svd(job.service, a)
    job.check("lstsq", a=a, b=rng.standard_normal((*shape[:-1], 2)))
    job.run()


@pytest.mark.parametrize("sides", [5, 17, 64, 65, 1024, 1025])
def test_many_right_hand_sides(job, rng, sides):
    job.check("solve", a=positive_definite(rng, 3, 4), b=rng.standard_normal((3, 4, sides)))
    job.check("lstsq", a=rng.standard_normal((3, 6, 4)), b=rng.standard_normal((3, 6, sides)))
    job.run()


@pytest.mark.gpu
def test_more_right_hand_sides_than_one_piece_takes(job, rng):
    job.check("solve", a=np.float32([[1, 2], [3, -4]]), b=rng.standard_normal((2, 2**20 + 5), "float32"))
    job.run()


def test_float32_views_are_read_where_they_lie(job, rng):
    symmetric = job.step("transpose", x=positive_definite(rng, 12, 12).transpose(1, 2, 0).astype("float32"))
    backwards = job.step("slice", x=symmetric, axis=0, step=-1)
    for op in ("cholesky", "eigh", "svd"):
        job.check(op, a=backwards)
    job.check("solve", a=backwards, b=symmetric)
    job.run()


@pytest.mark.gpu
@pytest.mark.parametrize(("batch", "n"), [(5000, 16), (200_001, 3), (600, 180)])
def test_a_large_batch_is_one_kernel(service, rng, batch, n):
    """The last has more matrices than its workspace has room for at a time."""
    a, x = positive_definite(rng, 7, n), rng.standard_normal((batch, n, 1))
    places = np.arange(batch) % len(a)
    steps = [{"id": "all", "op": "take", "x": "a", "indices": "places", "axis": 0}]
    steps += [{"id": "x", "op": "solve", "a": "all", "b": "b"}]
    reply = service.post_parts("/v1/jobs", job={"steps": steps}, a=a, places=places, b=a[places] @ x)
    within("float64", x, 100 * STABLE).check(reply.output("x"))
    assert "batched" in reply.kernel_names("x")
