"""Prices European calls and puts by the formula of Black and Scholes."""

import numpy as np
from numpy.typing import NDArray

RATE, VOLATILITY = 0.02, 0.3
Array = NDArray[np.float64]


def normal_cdf(d: Array) -> Array:
    """Abramowitz and Stegun's polynomial, since NumPy has no erf."""
    k = 1 / (1 + 0.2316419 * np.abs(d))
    series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.3989422804014327 * np.exp(-0.5 * d * d) * series
    return np.where(d > 0, 1 - tail, tail)


def main(options: int) -> dict[str, object]:
    rng = np.random.default_rng(1973)
    spot, strike, years = rng.uniform(5, 30, options), rng.uniform(1, 100, options), rng.uniform(0.25, 10, options)
    spread = VOLATILITY * np.sqrt(years)
    d1 = (np.log(spot / strike) + (RATE + VOLATILITY**2 / 2) * years) / spread
    discounted = strike * np.exp(-RATE * years)
    calls = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)
    puts = calls - spot + discounted
    return {"mean call": calls.mean(), "mean put": puts.mean()}
