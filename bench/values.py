"""Square float32 matrices with the kinds of value that real work has, drawn beside the peer's device."""

import math
from dataclasses import dataclass

import numpy as np

from bench.peers import Array, Peer


@dataclass(frozen=True)
class Matrices:
    peer: Peer
    side: int

    def normal(self) -> Array:
        return self.peer.floats((self.side, self.side), "normal")

    def gelu(self) -> Array:
        x = 3 * self.normal()
        return x / (1 + self.peer.xp.exp(-1.702 * x))

    def softmax(self, deviation: float) -> Array:
        xp, scores = self.peer.xp, deviation * self.normal()
        weights = xp.exp(scores - xp.amax(scores, 1)[:, None])
        return weights / weights.sum(1)[:, None]

    def log_normal(self) -> Array:
        return self.peer.xp.exp(3 * self.normal())

    def scales(self) -> Array:
        """One factor for each column, from 1e-3 to 1e5."""
        return self.peer.from_host(np.logspace(-3, 5, self.side, dtype=np.float32))

    def gaussian_kernel(self) -> Array:
        """Of points in eight dimensions. Its values run from 1 down to about 1e-30."""
        points = self.peer.floats((self.side, 8), "normal")
        squares = (points * points).sum(1)
        return self.peer.xp.exp(2 * points @ points.T - squares[:, None] - squares)

    def cholesky_factor(self) -> Array:
        """Of the covariance 0.9^|i - j|."""
        xp, index = self.peer.xp, self._index()
        factor = xp.tril(0.9 ** xp.abs(index[:, None] - index))
        factor[:, 1:] *= math.sqrt(1 - 0.9**2)
        return self._float32(factor)

    def cosine_basis(self) -> Array:
        index = self._index()
        return self._float32(self.peer.xp.cos(math.pi / self.side * index[:, None] * (index + 0.5)))

    def identity(self) -> Array:
        index = self._index()
        return self._float32(index[:, None] == index)

    def transposed(self, matrix: Array) -> Array:
        """A row-major copy of the transpose."""
        return matrix.T.reshape(-1).reshape(self.side, self.side)

    def _index(self) -> Array:
        return self.peer.from_host(np.arange(self.side, dtype=np.float64))

    def _float32(self, array: Array) -> Array:
        return self.peer.xp.asarray(array, dtype=self.peer.xp.float32)
