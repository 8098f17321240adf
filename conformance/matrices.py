"""Float32 matrices with the kinds of value that real work has, and pairs that tempt a fast product to go wrong."""

import numpy as np


def normal(rng, *shape):
    return rng.standard_normal(shape, "float32")


def uniform(rng, *shape):
    return rng.random(shape, "float32")


def wide(rng, *shape):
    return (rng.choice([-1, 1], shape) * 10 ** rng.uniform(-30, 30, shape)).astype("float32")


def gelu(rng, *shape):
    x = 3 * normal(rng, *shape)
    return x / (1 + np.exp(np.float32(-1.702) * x))


def softmax(rng, *shape):
    scores = 10 * normal(rng, *shape)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def log_normal(rng, *shape):
    return np.exp(4 * normal(rng, *shape))


def heavy_tails(rng, *shape):
    return normal(rng, *shape) / np.maximum(uniform(rng, *shape) ** 2, np.float32(1e-12))


def unlike_columns(rng, *shape):
    return normal(rng, *shape) * np.logspace(-3, 5, shape[-1], dtype="float32")


def sparse_counts(rng, *shape):
    return np.floor(np.exp(3 * normal(rng, *shape) - 6))


def gaussian_kernel(rng, rows, columns):
    x = 3 * normal(rng, max(rows, columns), 3)
    return np.exp(-((x[:rows, None] - x[:columns]) ** 2).sum(-1))


def cholesky_factor(rng, rows, columns):
    """The factor of the covariance 0.9^|i - j|. Far from the diagonal it passes through the subnormals to zero."""
    lag = np.arange(rows)[:, None] - np.arange(columns)
    scale = np.where(np.arange(columns) == 0, 1, np.sqrt(1 - 0.9**2))
    return np.tril(0.9 ** np.abs(lag) * scale).astype("float32")


def cosine_basis(rng, rows, columns):
    return np.cos(np.pi / columns * np.outer(np.arange(rows), np.arange(columns) + 0.5)).astype("float32")


def wide_rows(rng, n):
    return wide(rng, n, n), normal(rng, n, n)


def wide_columns(rng, n):
    return normal(rng, n, n), wide(rng, n, n)


def wide_times_identity(rng, n):
    return wide(rng, n, n), np.eye(n, dtype="float32")


def small_terms_decide(rng, n):
    """Each row's one large value meets a zero, so the result rests on those far below it."""
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[:, 3], b[3] = 1e12, 0
    return a, b


def a_few_tiny_values_times_identity(rng, n):
    a = normal(rng, n, n)
    a[rng.integers(n, size=9), rng.integers(n, size=9)] = 1.2345678e-25
    return a, np.eye(n, dtype="float32")


def lines_of_every_scale(rng, n):
    scales = np.logspace(-17, 17, n, dtype="float32")
    return normal(rng, n, n) * scales[:, None], normal(rng, n, n) * scales


def cancellation(rng, n):
    a, b = 1000 + normal(rng, n, n // 2), normal(rng, n // 2, n)
    return np.hstack([a, -a]), np.vstack([b, b * np.float32(1 + 2**-20)])


def subnormals(rng, n):
    return normal(rng, n, n) * np.float32(1e-41), normal(rng, n, n) * np.float32(1e30)


def near_overflow(rng, n):
    return uniform(rng, n, n) * np.float32(3.4e38), normal(rng, n, n) * np.float32(1e-10)


def zero_lines(rng, n):
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[5], b[:, -1] = 0, 0
    return a, b


def one_infinity(rng, n):
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[5, -1], b[-1, 7] = np.inf, 0
    return a, b


def one_nan(rng, n):
    a, b = normal(rng, n, n), normal(rng, n, n)
    b[-1, -1] = np.nan
    return a, b


def k_of_1(rng, n):
    return normal(rng, n, 1), normal(rng, 1, n)


def inverse_scales(rng, n):
    """Every term is of one size, though the values within each line are not."""
    scales = np.logspace(-9, 9, n, dtype="float32")
    return normal(rng, n, n) * scales, normal(rng, n, n) / scales[:, None]


def kernel_squared(rng, n):
    kernel = gaussian_kernel(rng, n, n)
    return kernel, kernel


def kernel_times_identity(rng, n):
    return gaussian_kernel(rng, n, n), np.eye(n, dtype="float32")


def factor_times_its_transpose(rng, n):
    factor = cholesky_factor(rng, n, n)
    return factor, factor.T


def basis_times_its_transpose(rng, n):
    basis = cosine_basis(rng, n, n)
    return basis, basis.T


def a_few_hard_rows(rng, n):
    """Too few elements are hard for a sample to find them, and too many to work out one by one."""
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[[5, 12, n - 2], 3], b[3] = 1e12, 0
    return a, b


def infinities_among_hard_values(rng, n):
    a, b = inverse_scales(rng, n)
    a[5, 0], a[5, 9], a[12, 1], b[1, -1], b[7, 2], b[9, 3] = np.inf, -np.inf, np.nan, np.inf, -np.inf, 0
    return a, b


def many_infinities(rng, n):
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[::3, ::2] = np.inf
    return a, b


def wide_near_overflow(rng, n):
    a, b = wide_times_identity(rng, n)
    a[5, 5] = 3e38
    return a, b
