"""Backtests a momentum strategy on made-up daily returns with gaps, and finds the least risky mix of a few stocks."""

import numpy as np

DAYS, LOOKBACK = 504, 60


def main(stocks: int) -> dict[str, object]:
    rng = np.random.default_rng(11)
    factors = rng.multivariate_normal([3e-4, 0], [[1e-4, 2e-5], [2e-5, 4e-5]], DAYS)
    returns = factors @ rng.uniform(0.2, 1.2, (2, stocks)) + 0.01 * rng.standard_t(5, (DAYS, stocks))
    returns[rng.random(returns.shape) < 0.02] = np.nan  # days with no trade

    volatility = np.nanstd(returns, axis=0, ddof=1)
    clean = np.nan_to_num(np.clip(returns, -4 * volatility, 4 * volatility))
    prices = 100 * np.cumprod(1 + clean, axis=0)

    # Each day, buy the best fifth and sell the worst.
    momentum = prices[LOOKBACK:-1] / prices[: -LOOKBACK - 1] - 1
    low, high = np.quantile(momentum, [0.2, 0.8], axis=1, keepdims=True)
    weights = np.where(momentum > high, 1.0, np.where(momentum < low, -1.0, 0.0)) / volatility
    weights /= np.abs(weights).sum(axis=1, keepdims=True)
    turnover = np.abs(np.diff(weights, axis=0, prepend=0)).sum(axis=1)
    profit = np.einsum("ij,ij->i", weights, clean[LOOKBACK + 1 :]) - 1e-4 * turnover
    equity = np.cumprod(1 + profit)

    calmest = np.argsort(volatility)[:10]
    mix = np.linalg.solve(np.cov(clean[:, calmest], rowvar=False), np.ones(10))
    return {
        "Sharpe ratio": np.sqrt(252) * profit.mean() / profit.std(),
        "largest drawdown": np.max(1 - equity / np.maximum.accumulate(equity)),
        "value at risk": -np.percentile(profit, 5),
        "correlation with the market": np.corrcoef(profit, np.nanmean(returns[LOOKBACK + 1 :], axis=1))[0, 1],
        "least risky mix": mix / mix.sum(),
    }
