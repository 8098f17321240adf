"""The programs in examples/, at small sizes."""

import os
import subprocess
import sys
import uuid
from pathlib import Path

import embedding_search
import logistic_regression
import numpy as np
import pytest
import tall_matrix
import value_at_risk
import warpline

from conformance.expected import exactly, within
from conformance.reference import OPS


@pytest.fixture
def wl(service, monkeypatch):
    """With names of the test's own for what it stores, since tests run side by side."""
    for module, name in (
        (embedding_search, "CORPUS"),
        (embedding_search, "TOPICS"),
        (logistic_regression, "PROGRAM"),
        (tall_matrix, "X"),
        (tall_matrix, "Y"),
    ):
        monkeypatch.setattr(module, name, uuid.uuid4().hex)
    return warpline.Client(service.url, device=service.device)


def test_embedding_search(wl, rng):
    corpus, topics = rng.standard_normal((3000, 48)).astype("float16"), rng.integers(10, size=3000)
    queries = rng.standard_normal((4, 48)).astype("float16")
    embedding_search.index(wl, zip(np.split(corpus, 3), np.split(topics, 3), strict=True))
    best_scores, best_rows = wl.run(*embedding_search.best(wl, queries, [2, 7], k=5))
    for name in embedding_search.CORPUS, embedding_search.TOPICS:
        wl.tensor(name).delete()

    a, b = (x / np.linalg.norm(x, axis=1, keepdims=True) for x in (queries.astype(float), corpus.astype(float)))
    scores = np.where(np.isin(topics, [2, 7]), a @ b.T, -np.inf)
    exactly(np.argsort(-scores)[:, :5]).check(best_rows)
    within("float32", -np.sort(-scores)[:, :5], 1e-6).check(best_scores)  # float32 sums of 48 products


def test_value_at_risk(wl):
    covariance, positions = value_at_risk.made_up_portfolio(70)
    at_risk, shortfall = wl.submit(*value_at_risk.risk(wl, covariance, positions, 5000, batch=2000)).result()

    draws = [OPS["random_normal"]([n, 70], seed, "float32").truth for seed, n in enumerate((2000, 2000, 1000))]
    losses = -np.expm1(np.concatenate(draws).astype(float) @ np.linalg.cholesky(covariance).T) @ positions
    error = 2**-22 * abs(positions).sum()  # exp near 1, in float32
    within("float32", np.quantile(losses, 0.99), error).check(at_risk)
    within("float32", np.sort(losses)[-50:].mean(), error).check(shortfall)


def test_a_background_job_that_fails_says_why(wl):
    job = wl.submit(*value_at_risk.risk(wl, -np.eye(2), np.ones(2), 100))
    with pytest.raises(warpline.InvalidRequestError, match="not positive definite"):
        job.result()


def test_pca_least_squares_and_k_means(wl, rng):
    # Whole numbers in clusters far apart, so that no rounding moves a row.
    x = (rng.integers(-40, 40, (6, 16))[rng.integers(6, size=9000)] + rng.integers(-3, 4, (9000, 16))).astype(float)
    x[5] = x[0]  # so that a centre starts with no rows
    y = np.rint(x @ rng.standard_normal(16))
    wl.put(tall_matrix.X, x.astype("float32"))
    wl.put(tall_matrix.Y, y.astype("float32"))
    found_variances, found_directions = wl.run(*tall_matrix.pca(wl, len(x), components=3))
    coefficients = tall_matrix.least_squares(wl).compute()
    found_centres, sizes = wl.run(*tall_matrix.k_means(wl, clusters=6, rounds=3))
    for name in tall_matrix.X, tall_matrix.Y:
        wl.tensor(name).delete()

    variances, directions = (result[..., :-4:-1] for result in np.linalg.eigh(np.cov(x.T)))
    within("float32", variances, 1e-5 * variances[0]).check(found_variances)  # float32 sums of 9,000 products
    within("float64", np.eye(3), 1e-4).check(abs(directions.T @ found_directions))
    OPS["lstsq"](a=x.astype("float32"), b=y.astype("float32")).check(coefficients)

    centres = x[:6]
    for _ in range(3):
        nearest = ((x[:, None] - centres) ** 2).sum(2).argmin(1)
        centres = np.array([x[nearest == i].mean(0) if i in nearest else centres[i] for i in range(6)])
    exactly(np.bincount(nearest, minlength=6)).check(sizes)
    within("float32", centres, 1e-5).check(found_centres)


def test_logistic_regression(wl, rng):
    x = rng.standard_normal((2000, 6), "float32")
    labels = x @ np.arange(6) + rng.standard_normal(2000) > 0
    weights = logistic_regression.train(wl, x, labels)[0].compute()
    classifier = logistic_regression.deploy(wl, weights)
    found = classifier(x)
    classifier.delete()

    probabilities = 1 / (1 + np.exp(-x.astype(float) @ weights))
    assert np.linalg.norm((probabilities - labels) @ x / 2000 + 0.01 * weights) < 1.1e-4  # The gradient vanishes.
    within("float32", probabilities, 2e-6).check(found)  # a float32 sum of 6 products, and exp


@pytest.mark.parametrize(
    ("program", "sizes", "says"),
    [
        (embedding_search, "--batches=2 --dimension=8", "row "),
        (value_at_risk, "--assets=5 --scenarios=1000", "expected shortfall at 99%: "),
        (tall_matrix, "--rows=640 --columns=8", "cluster sizes: "),
        (logistic_regression, "--rows=500 --columns=4", "converged in "),
    ],
    ids=["embedding_search", "value_at_risk", "tall_matrix", "logistic_regression"],
)
def test_each_runs_as_a_program(service, program, sizes, says):
    command = [sys.executable, program.__file__, f"--url={service.url}", *sizes.split()]
    environment = {**os.environ, "PYTHONPATH": str(Path(warpline.__file__).parent.parent)}
    assert says in subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
