"""Trains a classifier to convergence in one job, and deploys it as a program that any HTTP client can call."""

import argparse
from typing import Any

import numpy as np
from numpy.typing import NDArray
from warpline import Client, Expr, Loop, Next, Program

PROGRAM = "example-classifier"


def probability(wl: Client, x: Expr, weights: Expr | NDArray[Any]) -> Expr:
    return 1 / (1 + wl.lazy.exp(-(x @ weights)))


def train(wl: Client, features: NDArray[Any], labels: NDArray[Any], penalty: float = 0.01) -> Loop:
    """Gradient descent with an L2 penalty, for features of unit variance. The loop carries the weights."""
    x, y = wl.lazy(features), wl.lazy(labels)

    def descend(weights: Expr) -> Next:
        gradient = (probability(wl, x, weights) - y) @ x / len(features) + penalty * weights
        return Next(weights - 2 * gradient, until=wl.lazy.norm(gradient) < 1e-4)

    return wl.lazy.loop(descend, np.zeros(features.shape[1], "float32"), max_iterations=10_000)


def deploy(wl: Client, weights: NDArray[Any]) -> Program:
    """The weights become a constant of the program. Calls of it that wait together share one pass on the device."""
    return wl.put_program(PROGRAM, lambda x: probability(wl, x, weights), {"x": ("float32", ["batch", len(weights)])})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=128)
    options = parser.parse_args()
    wl = Client(options.url)

    rng = np.random.default_rng(0)
    x = rng.standard_normal((options.rows, options.columns), "float32")
    labels = x @ rng.standard_normal(options.columns) + rng.standard_normal(options.rows) > 0

    fit = train(wl, x, labels)
    weights, rounds = wl.run(fit[0], fit.iterations)
    classifier = deploy(wl, weights)
    print(f"converged in {rounds} rounds; accuracy {np.mean((classifier(x[:1000]) > 0.5) == labels[:1000]):.1%}")
    classifier.delete()


if __name__ == "__main__":
    main()
