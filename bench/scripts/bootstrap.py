"""Judges an A/B test of what customers spend, with bootstrap intervals, a permutation test and a table by age."""

import numpy as np

RESAMPLES, SHUFFLES = 200, 20


def main(customers: int) -> dict[str, object]:
    rng = np.random.default_rng(1979)
    age = 18 + 60 * rng.beta(2, 4, customers)
    treated = rng.binomial(1, 0.5, customers).astype(bool)
    visits = 1 + rng.poisson(2 + age / 20)
    spend = rng.gamma(2.0 * visits, 5.0) * np.where(treated, 1.05, 1.0)
    a, b = spend[~treated], spend[treated]

    medians = [np.median(rng.choice(group, (RESAMPLES, len(group))), axis=1) for group in (a, b)]
    observed = b.mean() - a.mean()
    as_extreme = 0
    for _ in range(SHUFFLES):
        shuffled = rng.permutation(spend)
        if abs(shuffled[: len(b)].mean() - shuffled[len(b) :].mean()) >= abs(observed):
            as_extreme += 1

    grid = np.sort(spend)
    below_a, below_b = (np.searchsorted(np.sort(group), grid, side="right") / len(group) for group in (a, b))
    band = np.digitize(age, np.array([25, 35, 50]))
    design = np.column_stack([np.ones(customers), age, treated])
    return {
        "interval of the gain in the median": np.percentile(medians[1] - medians[0], [2.5, 97.5]),
        "Welch's t": observed / np.sqrt(a.var(ddof=1) / a.size + b.var(ddof=1) / b.size),
        "p": (as_extreme + 1) / (SHUFFLES + 1),
        "Kolmogorov-Smirnov distance": np.abs(below_a - below_b).max(),
        "spend by age": np.bincount(band, weights=spend) / np.bincount(band),
        "regression": np.linalg.lstsq(design, np.log(spend), rcond=None)[0],
    }
