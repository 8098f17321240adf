"""The Ising model of a magnet, by Metropolis sweeps over the two colours of a chessboard."""

import numpy as np

TEMPERATURE = 2.1


def main(side: int, sweeps: int = 20) -> dict[str, object]:
    rng = np.random.default_rng(1925)
    spins = rng.choice([-1, 1], size=(side, side), p=[0.25, 0.75]).astype(np.int8)
    black = np.indices(spins.shape).sum(axis=0) % 2 == 0

    magnetization = np.empty(sweeps)
    for sweep in range(sweeps):
        for colour in (black, ~black):
            field = np.roll(spins, 1, 0) + np.roll(spins, -1, 0) + np.roll(spins, 1, 1) + np.roll(spins, -1, 1)
            flip = colour & (rng.random(spins.shape) < np.exp(-2 * spins * field / TEMPERATURE))
            spins[flip] *= -1
        magnetization[sweep] = spins.mean()

    correlation = np.fft.ifft2(np.abs(np.fft.fft2(spins - spins.mean())) ** 2).real / spins.size
    return {
        "magnetization": magnetization,
        "energy of a spin": -np.mean(spins * (np.roll(spins, 1, 0) + np.roll(spins, 1, 1))),
        "correlation by distance": correlation[0, :5],
        "spins down and up": np.unique(spins, return_counts=True)[1],
    }
