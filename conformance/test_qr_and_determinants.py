"""qr, inv, det and slogdet, and complex matrices in every factorization."""

import numpy as np
import pytest

from conformance.dtypes import small
from conformance.expected import exactly, within
from conformance.factorizations import assert_eigh, assert_qr, assert_svd, hard_matrices, normal

KINDS = pytest.mark.parametrize("dtype", ["float64", "complex128"])


@KINDS
def test_qr_has_numpys_signs(job, rng, dtype):
    for shape in ((1, 1), (5, 1), (1, 5), (33, 7), (7, 33), (2, 3, 9, 4), (70, 67), (3, 0), (0, 3), (0, 2, 2)):
        for mode in ("reduced", "complete"):
            job.check("qr", a=normal(rng, dtype, *shape), mode=mode)
    job.run()


@KINDS
def test_determinants_and_inverses(job, rng, dtype):
    for shape in ((1, 1), (2, 2), (5, 5), (2, 3, 9, 9), (67, 67), (0, 0), (2, 0, 0), (0, 3, 3)):
        a = normal(rng, dtype, *shape)
        for op in ("det", "slogdet", "inv"):
            job.check(op, a=a)
    job.run()


@pytest.mark.parametrize("dtype", ["bool", "int32", "float16", "bfloat16", "float32", "complex64"])
def test_types(job, rng, dtype):
    a = np.eye(3, dtype=dtype) if dtype == "bool" else (small(rng, "int64", 3, 3) + 20 * np.eye(3)).astype(dtype)
    for op in ("qr", "inv", "det", "slogdet"):
        job.check(op, a=a)
    job.run()


def test_the_signs_of_permutations(service, rng):
    a = np.stack([np.eye(23)[rng.permutation(23)] for _ in range(40)])
    exactly(np.linalg.det(a)).check(service.op("det", a=a).output())


@KINDS
def test_a_repeated_row_or_a_column_of_zeros_gives_exactly_zero(service, rng, dtype):
    a = normal(rng, dtype, 4, 21, 21)
    a[0, 17], a[1, 20], a[2, :, 9], a[3] = a[0, 2], -4 * a[1, 0], 0, 0
    exactly(np.zeros(4, dtype)).check(service.op("det", a=a).output())
    reply = service.op("slogdet", a=a)
    exactly(np.zeros(4, dtype)).check(reply.output("sign"))
    exactly(np.full(4, -np.inf)).check(reply.output("logabsdet"))
    assert "at [0] of the batch" in service.op("inv", a=a).problem(422, "a")["detail"]


@KINDS
def test_determinants_past_the_range_of_floats(job, rng, dtype):
    a = normal(rng, dtype, 9, 9)
    for scale in (1e300, 1e-300):
        job.check("slogdet", a=scale * a)
    job.run()
    graded = np.logspace(-150, 150, 9)[:, None] * a
    within(dtype, np.linalg.det(a), 1e-11 * abs(np.linalg.det(a))).check(job.service.op("det", a=graded).output())


def test_nan_and_infinity_reach_only_their_own_determinants(service):
    a = np.stack([np.eye(6)] * 3)
    a[0, 4, 5], a[2, 1, 1] = np.nan, -np.inf
    exactly([np.nan, 1.0, -np.inf]).check(service.op("det", a=a).output())
    for op in ("qr", "inv"):
        service.op(op, a=a).problem(422, "a")


def test_qr_of_hard_matrices(service, rng):
    a = hard_matrices(rng, 30)
    assert_qr(service, a)
    assert_qr(service, a + 1j * a.mT)


def test_complex_systems(job, rng):
    for dtype in ("complex64", "complex128"):
        a = normal(rng, dtype, 2, 9, 9)
        job.check("cholesky", a=np.tril(a, -1) + (40 + 3j) * np.eye(9, dtype=dtype))
        job.check("solve", a=a, b=normal(rng, "float32", 9))
        job.check("solve", a=a.real.copy(), b=normal(rng, dtype, 9, 3))
        for shape in ((9, 4), (9, 12)):
            job.check("lstsq", a=normal(rng, dtype, *shape), b=normal(rng, dtype, 9, 2))
        job.check("lstsq", a=a[0][:, [0, 1, 1]], b=normal(rng, dtype, 9))
        for op in ("eigh", "svd"):
            job.check(op, a=a)
            job.check(op, a=a[:, :1, :1].copy())
    job.run()


def test_complex_matrices_with_repeated_values(service, rng):
    unitary = np.linalg.qr(normal(rng, "complex128", 12, 12)).Q
    repeated = unitary * np.repeat([-1.0, 0, 1], 4) @ unitary.conj().T
    hard = hard_matrices(rng, 12)
    a = np.concatenate([hard + 1j * hard[:, ::-1], hard + 0j, [repeated, unitary]])
    assert_svd(service, a)
    assert_svd(service, a[:, :5].copy())
    assert_eigh(service, a / 2 + a.conj().mT / 2)


def test_refusals(service):
    for op in ("inv", "det", "slogdet"):
        service.op(op, a=np.ones((2, 3))).problem(422, "a")
    service.op("qr", a=[1, 2]).problem(422, "a")
    service.op("qr", a=[[1]], mode="raw").problem(422, "mode")
    steps = [{"id": "a", "op": "eye", "n": 4097}, {"id": "d", "op": "det", "a": "a"}]
    assert "4096" in service.post_json("/v1/jobs", {"steps": steps}).problem(413, "a")["detail"]


def test_the_qr_iteration_in_a_loop(service, rng):
    """Each round must clear and fill the factorization's buffers again."""
    a = normal(rng, "float64", 6, 6)
    body = [{"id": "f", "op": "qr", "a": "m"}, {"id": "turned", "op": "matmul", "a": "f.r", "b": "f.q"}]
    loop = {"id": "l", "op": "loop", "maxIterations": 3, "carry": {"m": "a"}, "steps": body, "next": {"m": "turned"}}
    reply = service.post_json("/v1/jobs", {"inputs": {"a": a}, "steps": [loop], "outputs": ["l.m"]}, encoding="base64")
    for _ in range(3):
        q, r = np.linalg.qr(a)
        a = r @ q
    within("float64", a, 1e-10).check(reply.output("l.m"))  # Each round magnifies errors by the condition number.
