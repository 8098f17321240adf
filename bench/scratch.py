"""Times jobs that read scratch tensors and store as many under new names, as `warpline.numpy` sends them.

Run it with `python -m bench.scratch`, against the service at $WARPLINE_URL.
"""

import statistics
import time
import uuid

import numpy as np
import warpline

# How many tensors each job reads and stores, their elements, and the number of jobs.
CASES = ((1, 1 << 10, 600), (24, 1 << 10, 300), (4, 1 << 20, 60))


def median_ms(wl: warpline.Client, count: int, size: int, jobs: int) -> float:
    """The first half of the jobs warms the service up, and is left out."""
    prefix = f"bench-{uuid.uuid4().hex}-"
    values = [wl.put(f"{prefix}{i}", np.zeros(size, np.float32), durable=False, ttl=60) for i in range(count)]
    times = []
    for job in range(jobs):
        targets = [warpline.Target(f"{prefix}{job}-{i}", durable=False, ttl=60) for i in range(count)]
        start = time.perf_counter()
        wl.run(store={target: value + 1 for target, value in zip(targets, values, strict=True)})
        times.append(time.perf_counter() - start)
        wl.drop_scratch(*(value.name for value in values))
        values = [wl.tensor(target.name) for target in targets]
    np.testing.assert_array_equal(values[-1].get(), np.full(size, jobs))
    wl.drop_scratch(prefix=prefix)
    return 1000 * statistics.median(times[jobs // 2 :])


if __name__ == "__main__":
    with warpline.Client() as client:
        for case in CASES:
            print(f"{case[0]} tensors of {case[1] // 256} KiB: {median_ms(client, *case):.1f} ms a job")
