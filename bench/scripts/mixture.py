"""Fits a mixture of Gaussians by expectation and maximization, until the likelihood stops rising."""

import numpy as np

CLUSTERS, DIMENSIONS = 4, 6


def main(points: int, most_rounds: int = 15) -> dict[str, object]:
    rng = np.random.default_rng(1977)
    centres = rng.normal(0, 2, (CLUSTERS, DIMENSIONS))
    x = centres[rng.integers(CLUSTERS, size=points)] + rng.standard_normal((points, DIMENSIONS))

    means = x[rng.choice(points, CLUSTERS, replace=False)]
    covariances = np.tile(np.cov(x.T), (CLUSTERS, 1, 1))
    weights = np.full(CLUSTERS, 1 / CLUSTERS)
    likelihood = -np.inf
    for _ in range(most_rounds):
        apart = x - means[:, None]
        distances = np.sum(apart @ np.linalg.inv(covariances) * apart, axis=2)
        log_volumes = np.linalg.slogdet(2 * np.pi * covariances)[1]
        log_joint = np.log(weights) - 0.5 * (distances.T + log_volumes)
        largest = log_joint.max(axis=1, keepdims=True)
        log_total = largest + np.log(np.exp(log_joint - largest).sum(axis=1, keepdims=True))
        shares = np.exp(log_joint - log_total)

        sizes = shares.sum(axis=0)
        weights = sizes / points
        means = shares.T @ x / sizes[:, None]
        for k in range(CLUSTERS):
            centred = x - means[k]
            covariances[k] = (shares[:, k] * centred.T) @ centred / sizes[k] + 1e-6 * np.eye(DIMENSIONS)

        previous, likelihood = likelihood, log_total.mean()
        if likelihood - previous < 1e-5:
            break

    return {
        "log likelihood": likelihood,
        "weights": np.sort(weights),
        "widest spreads": np.sqrt(np.linalg.eigvalsh(covariances)[:, -1]),
        "members": np.bincount(shares.argmax(axis=1), minlength=CLUSTERS),
    }
