"""Follows a star cluster under its own gravity with leapfrog steps, and checks that its energy is kept."""

import numpy as np
from numpy.typing import NDArray

SOFTENING, DT = 0.1, 0.01
Array = NDArray[np.float64]


def accelerations(positions: Array, masses: Array) -> Array:
    apart = positions[np.newaxis, :, :] - positions[:, np.newaxis, :]
    inverse_cubes = (np.sum(apart**2, axis=-1) + SOFTENING**2) ** -1.5
    np.fill_diagonal(inverse_cubes, 0)
    pulls: Array = np.einsum("ijk,ij->ik", apart, inverse_cubes * masses)
    return pulls


def energy(positions: Array, velocities: Array, masses: Array) -> float:
    distances = np.linalg.norm(positions[:, None] - positions, axis=2)
    potential = -np.triu(np.outer(masses, masses) / np.sqrt(distances**2 + SOFTENING**2), 1).sum()
    return float(potential + 0.5 * np.sum(masses[:, None] * velocities**2))


def main(stars: int, steps: int = 20) -> dict[str, object]:
    np.random.seed(17)
    masses = np.random.lognormal(0, 0.5, stars)
    masses /= masses.sum()
    positions = np.random.randn(stars, 3)
    velocities = 0.3 * np.random.randn(stars, 3)
    velocities -= np.average(velocities, axis=0, weights=masses)
    before = energy(positions, velocities, masses)

    pull = accelerations(positions, masses)
    for _ in range(steps):
        velocities += pull * DT / 2
        positions += velocities * DT
        pull = accelerations(positions, masses)
        velocities += pull * DT / 2

    radii = np.linalg.norm(positions, axis=1)
    order = np.argsort(radii)
    return {
        "energy, as a share of the first": energy(positions, velocities, masses) / before,
        "angular momentum": masses @ np.cross(positions, velocities),
        "half-mass radius": radii[order][np.searchsorted(np.cumsum(masses[order]), 0.5)],
    }
