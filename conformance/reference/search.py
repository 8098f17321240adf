"""Search in wide floats. Rows whose scores differ by less than rounding may come in any order: answers are judged."""

from typing import Any

import numpy as np

from conformance.dtypes import Array, tiniest, unit


def score_type(corpus: Array) -> str:
    return "float64" if corpus.dtype == "float64" else "float32"


def scores_and_bounds(query: Array, rows: Array, metric: str, rounding: float) -> tuple[Array, Array]:
    """A sum of n terms is within n roundings of their magnitudes' sum. Roots and quotients add a few, and norms n."""
    roundings = (len(query) + 8) * rounding
    if metric == "l2":
        distances = np.sqrt(np.einsum("ij,ij->i", rows - query, rows - query))
        return distances, roundings * distances
    dots, magnitudes = rows @ query, abs(rows) @ abs(query)
    if metric == "dot":
        return dots, roundings * magnitudes
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows)) * np.linalg.norm(query)
    cosines = np.where((norms == 0) & ~np.isnan(dots), 0, dots / norms)
    return cosines, np.where(norms == 0, 0, 2 * roundings * magnitudes / norms)


def kept(count: int, labels: Array | None, allow: Any) -> Array:
    if labels is None:
        return np.ones(count, bool)
    return np.pad(np.isin(labels, np.array(allow, labels.dtype)), (0, count))[:count]


def check(
    scores: Array,
    indices: Array,
    queries: Array,
    corpus: Array,
    k: int,
    metric: str = "dot",
    labels: Array | None = None,
    allow: Any = None,
) -> None:
    assert (scores.dtype, scores.shape) == (score_type(corpus), (*queries.shape[:-1], k))
    assert (indices.dtype, indices.shape) == ("int64", scores.shape)
    rows, vectors = _widened(corpus, queries)
    allowed = kept(len(corpus), labels, allow)
    sign = -1 if metric == "l2" else 1
    each = zip(np.atleast_2d(vectors), scores.reshape(-1, k), indices.reshape(-1, k), strict=True)
    for number, (query, got, found) in enumerate(each):
        truth, bound = scores_and_bounds(query, rows, metric, unit(scores.dtype))
        bound = np.nan_to_num(bound, posinf=0) + len(query) * tiniest(scores.dtype)
        truth = np.where(abs(truth) > np.finfo(scores.dtype).max, truth * np.inf, truth)
        fault = _fault(sign * got, found, sign * truth, bound, allowed & ~np.isnan(truth))
        assert fault is None, f"query {number}: {fault}; got rows {found[:8]} with scores {got[:8]}"


def _widened(*arrays: Array) -> list[Array]:
    """In float64, or where that could not hold their squares in extended precision, which is far slower."""
    wide = [array.astype("float64") for array in arrays]
    extreme = any(array.dtype == "float64" and (abs(np.frexp(array)[1]) > 400).any() for array in arrays)
    return [array.astype(np.longdouble) for array in wide] if extreme else wide


def _fault(merits: Array, found: Array, truth: Array, bound: Array, eligible: Array) -> str | None:
    count = min(len(found), eligible.sum())
    if (found[count:] != -1).any() or (merits[count:] != -np.inf).any():
        return f"the places after the first {count} are not empty"
    merits, found = merits[:count], found[:count]
    if count == 0:
        return None
    if found.min() < 0 or not eligible[found].all() or len(set(found)) < count:
        return "a row is missing, repeated or not eligible"
    if not ((merits == truth[found]) | (abs(merits - truth[found]) <= bound[found])).all():
        return f"the scores should be {abs(truth[found][:8])} in size"
    if (np.lexsort((found, -merits)) != np.arange(count)).any():
        return "the rows are not best first with ties to the lower index"
    better = eligible & (truth - bound > merits[-1])
    better[found] = False
    return f"the better rows {np.flatnonzero(better)[:8]} are left out" if better.any() else None
