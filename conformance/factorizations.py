"""Matrices for the tests of linear algebra, and checks of the results that have no one right value."""

from typing import Any

import numpy as np

from conformance.dtypes import Array
from conformance.expected import within
from conformance.reference.linear_algebra import STABLE
from conformance.service import Service


def normal(rng: np.random.Generator, dtype: str, *shape: int) -> Array:
    """Normal values of a float or a complex type."""
    x = rng.standard_normal(shape)
    return np.asarray(x + 1j * rng.standard_normal(shape) if "complex" in dtype else x, dtype)


def positive_definite(rng: np.random.Generator, *shape: int) -> Array:
    x = rng.standard_normal((*shape, shape[-1]))
    return np.asarray(x @ x.mT + shape[-1] * np.eye(shape[-1]))


def with_singular_values(rng: np.random.Generator, rows: int, s: Array) -> Array:
    u, v = (np.linalg.qr(rng.standard_normal((side, len(s)))).Q for side in (rows, len(s)))
    return np.asarray(u * s @ v.T)


def hard_matrices(rng: np.random.Generator, n: int) -> Array:
    """A batch that tries an iteration: low ranks, repeated values, zeros on the diagonal, and grading either way."""
    dense, places = rng.standard_normal((n, n)), np.arange(n)
    above, grades = np.eye(n, k=1), np.logspace(0, -40, n)
    return np.stack(
        [
            np.zeros((n, n)),
            np.eye(n),
            np.ones((n, n)),
            above,
            above.T,
            np.eye(n)[rng.permutation(n)],
            np.diag(abs(places - (n - 1) / 2)) + above + above.T,  # Wilkinson's, with close pairs of eigenvalues
            np.diag(places % 2) + above,
            np.eye(n) + 1e-15 * dense,
            1 / (places + places[:, None] + 1),
            dense[:, : n // 2] @ dense[: n // 2],
            dense * (rng.random((n, n)) < 2 / n),
            dense * grades,
            dense * grades * grades[:, None],
            dense * grades[::-1] * grades[::-1, None],
            dense * 10.0 ** rng.integers(-200, 1, (n, n)),
            with_singular_values(rng, n, np.logspace(0, -15, n)),
            1e300 * dense,
            1e-300 * dense,
        ]
    )


def _assert_orthonormal(columns: Array) -> None:
    products = columns.conj().mT @ columns
    identity = np.eye(columns.shape[-1], dtype=columns.dtype)
    within(columns.dtype, np.broadcast_to(identity, products.shape), STABLE).check(products)


def assert_svd(service: Service, a: Array, **hints: Any) -> None:
    """Each matrix of a batch is held to its own norm."""
    reply = service.op("svd", a=a, **hints)
    u, s, vh = (reply.output(name) for name in ("u", "s", "vh"))
    truth = np.linalg.svdvals(a)
    within("float64", truth, STABLE * truth[..., :1]).check(s)
    assert (s >= 0).all()
    assert (np.diff(s) <= 0).all()
    _assert_orthonormal(u)
    _assert_orthonormal(vh.mT)
    within(a.dtype, a, STABLE * truth[..., :1, None]).check(u * s[..., None, :] @ vh)


def assert_qr(service: Service, a: Array) -> None:
    """Each column is held to its own size."""
    reply = service.op("qr", a=a)
    q, r = reply.output("q"), reply.output("r")
    assert not np.tril(r, -1).any()
    _assert_orthonormal(q)
    within(a.dtype, a, STABLE * abs(a).max(-2, keepdims=True) + 2.0**-1060).check(q @ r)


def assert_eigh(service: Service, a: Array, **hints: Any) -> None:
    reply = service.op("eigh", a=a, **hints)
    values, vectors = reply.output("eigenvalues"), reply.output("eigenvectors")
    truth = np.linalg.eigvalsh(a)
    bound = STABLE * abs(truth).max(-1, keepdims=True)
    within("float64", truth, bound).check(values)
    assert (np.diff(values) >= 0).all()
    _assert_orthonormal(vectors)
    within(a.dtype, a, bound[..., None]).check(vectors * values[..., None, :] @ vectors.conj().mT)
