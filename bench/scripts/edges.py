"""Cleans up a noisy picture of discs, evens out its contrast, and finds its threshold and its edges."""

import numpy as np


def main(side: int) -> dict[str, object]:
    rng = np.random.default_rng(3)
    y, x = np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side), indexing="ij")
    colour = np.full((side, side, 3), 60.0)
    for cx, cy, radius in rng.uniform([0.1, 0.1, 0.05], [0.9, 0.9, 0.15], (6, 3)):
        colour[np.hypot(x - cx, y - cy) < radius] = [200, 170, 120]
    picture = np.clip(colour + rng.normal(0, 12, colour.shape), 0, 255).astype(np.uint8)
    grey = picture @ np.array([0.299, 0.587, 0.114])
    grey[rng.random(grey.shape) < 0.01] = 255  # hot pixels

    padded = np.pad(grey, 1, mode="edge")
    grey = np.median(np.stack([padded[i : i + side, j : j + side] for i in range(3) for j in range(3)]), axis=0)

    bell = np.exp(-(np.arange(-2, 3) ** 2) / 2)
    kernel = np.outer(bell, bell) / bell.sum() ** 2
    padded = np.pad(grey, 2, mode="reflect")
    smooth = np.zeros_like(grey)
    for i in range(5):
        for j in range(5):
            smooth += kernel[i, j] * padded[i : i + side, j : j + side]

    # Otsu's threshold has the greatest variance between its two classes.
    counts, bins = np.histogram(smooth, bins=64)
    centres = (bins[:-1] + bins[1:]) / 2
    share = np.cumsum(counts) / smooth.size
    moment = np.cumsum(counts * centres) / smooth.size
    between = (moment[-1] * share[:-1] - moment[:-1]) ** 2 / (share[:-1] * (1 - share[:-1]))
    threshold = centres[np.argmax(between)]
    equalized = np.interp(smooth.ravel(), centres, share).reshape(smooth.shape)

    dy, dx = np.gradient(smooth)
    strength = np.hypot(dx, dy)
    edges = strength > np.percentile(strength, 95)
    rows, columns = np.nonzero(smooth > threshold)
    return {
        "threshold": threshold,
        "contrast": equalized.std(),
        "centre of the discs": np.array([rows.mean(), columns.mean()]),
        "edges by direction": np.histogram(np.arctan2(dy, dx)[edges], bins=8, range=(-np.pi, np.pi))[0],
    }
