"""Cases of matrix products, search and linear algebra."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from conformance.numpy_cases.arrays import values
from conformance.numpy_cases.case import FACTORIZATION, FEW_ROUNDINGS, Array, Case, case, refusal


def _matmul(a: Array, b: Array) -> Any:
    return a @ b


def _gemm(a: Array, b: Array, c: Array, alpha: float, beta: float, transposeB: bool) -> Any:
    return alpha * (a @ b.T) + beta * c


def _products() -> Iterator[Case]:
    for dtype in ("int8", "uint16", "int32", "uint64", "float16", "float32", "float64"):
        yield case("matmul", _matmul, FEW_ROUNDINGS, a=values(dtype, 2, 3), b=values(dtype, 3, 2))
    yield case("matmul", _matmul, a=np.array([[True, False], [False, False]]), b=np.array([True, True]))
    yield case("matmul", _matmul, a=values("int32", 2, 1, 2, 3), b=values("int16", 2, 3, 1))
    yield case("matmul", _matmul, a=values("float32", 3), b=values("float32", 3))
    for alpha in (2, 2.0):
        a, c = values("int32", 2, 3), values("int32", 2)
        yield case("matmul", _gemm, a=a, b=a[::-1], c=c, alpha=alpha, beta=-1, transposeB=True)
    yield refusal("matmul", _matmul, a=values("float32", 2, 3), b=values("float32", 2, 3))


def _search(queries: Array, corpus: Array, k: int, metric: str, **kept: Any) -> dict[str, Array]:
    scores = np.linalg.norm(queries[:, None] - corpus, axis=-1) if metric == "l2" else queries @ corpus.T
    if metric == "cosine":
        scores /= np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(corpus.astype(scores.dtype), axis=1))
    ranks = scores if metric == "l2" else -scores
    if kept:
        ranks = np.where(np.isin(kept["labels"], kept["allow"]), ranks, np.inf)
    indices = np.argsort(ranks, stable=True)[:, :k]
    return {"scores": np.take_along_axis(scores, indices, 1), "indices": indices}


def _wide_search(queries: Array, corpus: Array, k: int, metric: str) -> dict[str, Array]:
    """In extended precision, which holds the square of any float64."""
    found = _search(np.asarray(queries, np.longdouble), corpus.astype(np.longdouble), k, metric)
    return {**found, "scores": found["scores"].astype(np.promote_types(corpus.dtype, "float32"))}


def _searches() -> Iterator[Case]:
    for metric in ("dot", "cosine", "l2"):
        for dtype in ("float16", "float32", "float64"):
            queries = np.array([[1, -2, 0.5], [0.25, 3, 1]], np.promote_types(dtype, "float32"))
            yield case(
                "search", _search, FEW_ROUNDINGS, queries=queries, corpus=values(dtype, 6, 3), k=3, metric=metric
            )
    kept = {"labels": np.int32([0, 1, 2, 1, 0, 2]), "allow": [0, 2]}
    queries, corpus = np.float32([[1, -2, 0.5]]), values("float32", 6, 3)
    yield case("search", _search, FEW_ROUNDINGS, queries=queries, corpus=corpus, k=3, metric="dot", **kept)
    halves, fine = np.float16([[1, 0], [0, 1], [1, 2]]), [[1, 1.0004], [1e-8, 3e-8], [90000, 10]]
    for sent in (fine, np.float32(fine)):
        yield case("search", _wide_search, FEW_ROUNDINGS, queries=sent, corpus=halves, k=3, metric="cosine")
    for dtype, size in (("float32", 1e20), ("float32", 1e-30), ("float64", 1e180), ("float64", 1e-180)):
        rows = np.array([[3, 4], [1, -2], [5, 1], [-2, 2]], dtype) * size
        for metric in ("cosine", "l2"):
            yield case("search", _wide_search, FEW_ROUNDINGS, queries=rows[2:], corpus=rows[:3], k=3, metric=metric)


def _linear_algebra() -> Iterator[Case]:
    for dtype in ("int32", "float32", "float64"):
        symmetric = np.array([[9, 2, -1], [2, 6, 3], [-1, 3, 12]], dtype)
        square = np.array([[1, 7, 2], [5, -1, 3], [2, 2, -8]], dtype)
        tall = np.array([[4, 1], [-2, 5], [1, 1], [3, -2]], dtype)
        tolerance = FEW_ROUNDINGS if dtype == "float32" else FACTORIZATION  # both sides work in float64
        yield case("cholesky", lambda a: np.linalg.cholesky(a), tolerance, a=symmetric)
        yield case("solve", lambda a, b: np.linalg.solve(a, b), tolerance, a=square, b=values(dtype, 3))
        for a in (tall, tall.T):
            yield case("lstsq", lambda a, b: np.linalg.lstsq(a, b)[0], tolerance, a=a, b=values(dtype, len(a), 2))
            yield case("svd", _svd, tolerance, {"u": 0, "vh": 1}, a=a)
        yield case("eigh", lambda a: np.linalg.eigh(a)._asdict(), tolerance, {"eigenvectors": 0}, a=symmetric)
    yield refusal("solve", lambda a, b: np.linalg.solve(a, b), a=np.float64([[1, 2], [2, 4]]), b=np.float64([1, 0]))
    yield refusal("cholesky", lambda a: np.linalg.cholesky(a), a=np.float64([[1, 2], [2, 1]]))


def _svd(a: Array) -> dict[str, Array]:
    return dict(zip(("u", "s", "vh"), np.linalg.svd(a, full_matrices=False), strict=True))


def cases() -> Iterator[Case]:
    for family in (_products, _searches, _linear_algebra):
        yield from family()
