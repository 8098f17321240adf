"""PCA, least squares and k-means on a float32 matrix that is uploaded once and stays on the GPU."""

import argparse

import numpy as np
from warpline import Client, Expr, Loop

X, Y = "example-features", "example-target"


def pca(wl: Client, rows: int, components: int) -> tuple[Expr, Expr]:
    """The variance along each of the leading directions, and those directions as columns."""
    x = wl.tensor(X)
    centred = x - x.mean(axis=0)
    variances, directions = wl.lazy.eigh(wl.lazy.matmul(centred, centred, transpose_a=True, alpha=1 / (rows - 1)))
    leading = np.s_[..., : -1 - components : -1]  # eigh gives the largest last
    return variances[leading], directions[leading]


def least_squares(wl: Client) -> Expr:
    return wl.lazy.lstsq(X, Y)


def k_means(wl: Client, clusters: int, rounds: int) -> Loop:
    """Lloyd's algorithm from the first rows, giving centres and sizes. A centre that has no rows stays where it is."""
    x = wl.tensor(X)

    def move(centres: Expr, _sizes: Expr) -> tuple[Expr, Expr]:
        # The nearest centre c has the least |c|^2 - 2 x.c.
        distances = wl.lazy.matmul(x, centres, transpose_b=True, alpha=-2) + wl.lazy.dot(centres, centres)
        sums, sizes = wl.lazy.segment_sum(x, distances.argmin(axis=1), clusters)
        counts = sizes.reshape(-1, 1).astype("float32")
        return wl.lazy.where(counts, sums / counts, centres), sizes

    return wl.lazy.loop(move, x[:clusters], np.zeros(clusters, "int64"), max_iterations=rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--columns", type=int, default=128)
    options = parser.parse_args()
    wl = Client(options.url)

    rng = np.random.default_rng(0)
    x = rng.standard_normal((options.rows, options.columns), "float32")
    x += rng.standard_normal((64, options.columns), "float32")[np.arange(options.rows) % 64]
    wl.put(X, x)
    wl.put(Y, x @ np.arange(options.columns, dtype="float32") + rng.standard_normal(options.rows, "float32"))

    variances, _ = wl.run(*pca(wl, options.rows, components=5))
    print("largest variances:", variances)
    print("first coefficients:", least_squares(wl).compute()[:5])
    _, sizes = wl.run(*k_means(wl, clusters=64, rounds=10))
    print("cluster sizes:", sizes)
    for name in X, Y:
        wl.tensor(name).delete()


if __name__ == "__main__":
    main()
