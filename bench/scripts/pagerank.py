"""Ranks the pages of a made-up web by power iteration, and counts the clicks from its best page to the others."""

import numpy as np

DAMPING, LINKS_A_PAGE = 0.85, 8


def main(pages: int) -> dict[str, object]:
    rng = np.random.default_rng(1998)
    sources = rng.integers(0, pages, LINKS_A_PAGE * pages)
    targets = (pages * rng.random(sources.size) ** 3).astype(np.int64)  # A few pages get most links.
    links = np.unique((sources * pages + targets)[sources != targets])
    sources, targets = np.divmod(links, pages)
    links_out = np.bincount(sources, minlength=pages)
    dead_ends = links_out == 0

    rank = np.full(pages, 1 / pages)
    for _ in range(100):
        received = np.zeros(pages)
        np.add.at(received, targets, rank[sources] / links_out[sources])
        new = (1 - DAMPING) / pages + DAMPING * (received + rank[dead_ends].sum() / pages)
        change, rank = np.linalg.norm(new - rank, 1), new
        if change < 1e-8:
            break

    best = np.argsort(rank)[::-1][:5]
    clicks = np.full(pages, -1)
    clicks[best[0]] = depth = 0
    while (clicks == depth).any():
        reached = targets[clicks[sources] == depth]
        depth += 1
        clicks[reached[clicks[reached] < 0]] = depth

    return {
        "best pages": best,
        "their ranks": rank[best],
        "Gini coefficient": 1 - 2 * np.trapezoid(np.cumsum(np.sort(rank)), dx=1 / pages),
        "pages by clicks": np.bincount(clicks[clicks >= 0]),
    }
