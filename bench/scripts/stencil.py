"""Heat spreads over a plate with one hot side: Jacobi steps of a five-point stencil."""

import numpy as np


def main(side: int, steps: int = 100) -> dict[str, object]:
    u = np.zeros((side, side))
    u[0] = 100
    u[side // 4 : side // 2, side // 4 : side // 2] = 50
    for _ in range(steps):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return {"mean of each row": u.mean(axis=1)}
