"""Prices an American put by least-squares Monte Carlo (Longstaff and Schwartz), beside European and Asian puts."""

import sys

import warpline.numpy as np

SPOT, STRIKE, RATE, VOLATILITY, YEARS = 36.0, 40.0, 0.06, 0.2, 1.0


def main(paths: int = 1_000_000, steps: int = 25) -> dict[str, object]:
    rng = np.random.default_rng(2001)
    dt = YEARS / steps
    shocks = rng.standard_normal((steps, paths // 2))
    shocks = np.concatenate([shocks, -shocks], axis=1)  # antithetic pairs
    prices = SPOT * np.exp(np.cumsum((RATE - VOLATILITY**2 / 2) * dt + VOLATILITY * np.sqrt(dt) * shocks, axis=0))
    payoffs = np.maximum(STRIKE - prices, 0)

    # Going backwards, exercise wherever that pays more than holding on is expected to.
    discount = np.exp(-RATE * dt)
    cash = payoffs[-1].copy()
    for t in range(steps - 2, -1, -1):
        cash *= discount
        in_the_money = payoffs[t] > 0
        fit = np.polyfit(prices[t, in_the_money], cash[in_the_money], 2)
        exercise = in_the_money & (payoffs[t] > np.polyval(fit, prices[t]))
        cash[exercise] = payoffs[t, exercise]

    return {
        "American": discount * cash.mean(),
        "standard error": discount * cash.std(ddof=1) / np.sqrt(paths),
        "European": np.exp(-RATE * YEARS) * payoffs[-1].mean(),
        "Asian": np.exp(-RATE * YEARS) * np.mean(np.clip(STRIKE - prices.mean(axis=0), 0, None)),
        "quartiles of the last price": np.percentile(prices[-1], [25, 50, 75]),
    }


if __name__ == "__main__":
    for name, value in main(*map(int, sys.argv[1:])).items():
        print(f"{name}: {value}")
