"""Times the kernels that `auto` chooses between, and fits the terms of the service's `CostModel` to those times."""

import argparse
import itertools
import math
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from warpline import WarplineError

from bench.measure import Bench, Case
from bench.peers import Peer, TorchPeer
from bench.results import Row
from harness.client import Arrays, Client, Json
from harness.service import Service


class Timing(NamedTuple):
    #: The component of `CostModel` that it informs.
    model: str
    inputs: Arrays
    step: Json
    #: For each term of that component, how many times this work pays it. Work pays the inverse of a rate.
    counts: dict[str, float]


def products(bench: Bench, multiprocessors: int) -> Iterator[Timing]:
    """The counts are those of `HopperLoop.microseconds` and `PortableChoice.microseconds`."""
    rng, size = np.random.default_rng(0), bench.size(4096) ** 2
    floats, integers = rng.standard_normal(size, np.float32), rng.integers(-(2**31), 2**31, size, np.int32)

    def timing(model: str, kernel: str, values: Any, shape: tuple[int, ...], **counts: float) -> Timing:
        m, n, k = map(bench.size, shape)
        inputs = {"a": values[: m * k].reshape(m, k), "b": values[: k * n].reshape(k, n)}
        return Timing(model, inputs, {"op": "matmul", "a": "a", "b": "b", **bench.kernel(kernel)}, counts)

    # These shapes lie on both sides of the sizes at which `auto` changes its choice.
    for m, n, k in itertools.product((256, 1024, 3072), (512, 2048), (128, 512, 4096)):
        for model, kernel, values, tile_columns, k_blocks in (
            ("splitF16", "split_f16", floats, 128, k / 64),
            ("splitTf32", "split_tf32", floats, 128, k / 64),
            ("splitI8", "split_i8", integers, 256, 10 * k / 128),  # Full-range values take ten products of digits.
        ):
            waves = math.ceil(m / 128 * n / tile_columns / multiprocessors)
            counts = {"perElement": (m + n) * k, "perTile": waves, "perKBlock": waves * k_blocks}
            yield timing(model, kernel, values, (m, n, k), fixed=1, **counts)
        if k >= 1024:
            yield timing("portable", "register_tiled", integers, (m, n, k), fixed=1, deepRate=2 * m * n * k)
        elif m * n >= 1 << 20:  # A smaller result leaves multiprocessors idle.
            yield timing("portable", "register_tiled", integers, (m, n, k), fixed=1, rate=2 * m * n * k)
    for k in (128, 512, 1000):
        yield timing("portable", "tiled", integers, (32, 32, k), fixed=1, perDepth=k)
    yield timing("sgemm", "cublas", floats, (4096, 4096, 4096), rate=2 * 4096**3)


def factorizations(bench: Bench) -> Iterator[Timing]:
    """The counts are those of `FactorKernels.batchedIsFaster` and `Factor.multiplyAdds`."""
    for n in (48, 128, 256):
        x = np.random.default_rng(n).standard_normal((bench.size(n), bench.size(n)))
        inputs = {"a": x @ x.T + np.eye(len(x)), "b": x[:, :1].copy()}
        for op, steps, multiply_adds in (
            ("cholesky", n, n**3 / 6),
            ("solve", n, n**3 / 3 + n**2),
            ("eigh", n**2 / 4, 6 * n**3),
            ("svd", n**2 / 4, 12 * n**3),
        ):
            step = {"op": op, "a": "a"} | ({"b": "b"} if op == "solve" else {})
            yield Timing("batched", inputs, step | bench.kernel("batched"), {"perStep": steps, "rate": multiply_adds})
            yield Timing(op, inputs, step | bench.kernel("cusolver"), {"fixed": 1, "perColumn": n})


def microseconds(bench: Bench, timing: Timing, repeats: int) -> float | None:
    """The median device time, or None if this card refuses the kernel."""
    row = Row(timing.model, "")
    output = {"eigh": ".eigenvalues", "svd": ".s"}.get(timing.step["op"], "")
    try:
        bench.time_warpline(timing.inputs, [Case(row, [timing.step], list, list, 0, output=output)], repeats)
    except WarplineError as error:
        if error.code != "kernel_refused":
            raise
        return None
    if row.failure:
        raise RuntimeError(row.failure)
    return 1000 * row.ms


def fit(counts: list[dict[str, float]], times: list[float]) -> tuple[dict[str, float], float]:
    """Gives the terms with the least squared relative error, and the largest relative error that they leave."""
    names = list(dict.fromkeys(itertools.chain(*counts)))
    relative = np.array([[each.get(name, 0) for name in names] for each in counts]) / np.array(times)[:, None]
    scales = relative.max(axis=0)
    costs = np.linalg.lstsq(relative / scales, np.ones(len(times)))[0] / scales
    terms = {name: 1 / cost if name.lower().endswith("rate") else cost for name, cost in zip(names, costs, strict=True)}
    return terms, float(np.abs(relative @ costs - 1).max())


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.costs", description=__doc__)
    parser.add_argument("--device", default="cuda:0", help="cpu rehearses at small sizes, and its terms mean nothing")
    device = parser.parse_args().device
    on_gpu, peer = device != "cpu", Peer()
    if on_gpu:
        peer.ballast_side = TorchPeer.ballast_side
    with Service(device, scratch / "service.log") as service:
        service.await_ready(300)
        bench = Bench(Client(service.port), peer, device)
        properties = bench.client.get(f"/actuator/devices/{device}")["properties"]
        timings = [*factorizations(bench), *products(bench, properties["multiprocessors" if on_gpu else "cores"])]
        with ThreadPoolExecutor(12 if on_gpu else 1) as pool:  # This pass compiles the kernels side by side.
            served = list(itertools.compress(timings, pool.map(lambda each: microseconds(bench, each, 1), timings)))
        for model in dict.fromkeys(each.model for each in served):
            own = [each for each in served if each.model == model]
            times = [microseconds(bench, each, 5) or math.nan for each in own]
            terms, error = fit([each.counts for each in own], times)
            print(
                f"{model}: {', '.join(f'{name} {term:.3g}' for name, term in terms.items())}; off by up to {error:.0%}"
            )
            for each, time in zip(own, times, strict=True):
                print(f"    {time:.1f} µs for {each.counts}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
