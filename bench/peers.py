"""What Warpline is compared with. The peer also draws the inputs and works out the true answers, beside its device."""

import importlib.metadata
import time
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

# A torch.Tensor or a numpy.ndarray. The suites use only what the two have in common.
Array = Any
Values = Literal["normal", "uniform"]
SEED = 2026


def wall_ms(call: Callable[[], object]) -> float:
    """The time of one call by the caller's clock, to 0.1 µs."""
    started = time.perf_counter()
    call()
    return round((time.perf_counter() - started) * 1e3, 4)


class Peer(Protocol):
    name: str
    gemm_name: str
    integer_name: str
    xp: ModuleType
    #: The side of the float32 product that keeps the device busy while a timed call is queued behind it.
    ballast_side: int

    def versions(self) -> dict[str, str]: ...

    def floats(self, shape: Sequence[int], values: Values, dtype: str = "float32") -> Array:
        """Fresh values: standard normal, or uniform in [0, 1)."""

    def integers(self, shape: Sequence[int], low: int, high: int) -> Array:
        """Fresh int32 values, both ends included."""

    def to_host(self, array: Array) -> NDArray[Any]: ...

    def from_host(self, array: NDArray[Any]) -> Array: ...

    def axpy(self, alpha: float, x: Array, y: Array) -> Array:
        """alpha * x + y, in one pass if the peer can."""

    def largest(self, x: Array, k: int) -> Array:
        """The k largest values along the last axis, in descending order."""

    def segment_sum(self, x: Array, ids: Array, count: int) -> Array:
        """For each id, the sum of the rows that have it."""

    def integer_product(self, a: Array, b: Array) -> Callable[[], object]:
        """A call that multiplies two int32 matrices. `from_call` takes its result."""

    def from_call(self, result: object) -> Array: ...

    def time(self, call: Callable[[], object], count: int) -> list[float]:
        """The milliseconds that each of `count` calls in a row takes on the device."""

    def release(self) -> None:
        """Gives cached memory back, so that Warpline can have it."""


class TorchPeer:
    """PyTorch with its defaults, and CuPy for integer products. Both launch into the default stream."""

    name = "PyTorch"
    gemm_name = "cuBLAS (PyTorch)"
    integer_name = "CuPy"

    # Far longer than a few launches take. Constant values draw little power, so it hardly heats the card.
    ballast_side = 2560

    def __init__(self) -> None:
        import cupy
        import torch

        torch.set_float32_matmul_precision("highest")  # SGEMM, not TF32
        torch.manual_seed(SEED)
        self.xp: ModuleType = torch
        self._cupy = cupy
        self._halves = torch.full((self.ballast_side, self.ballast_side), 0.5, device="cuda")

    def versions(self) -> dict[str, str]:
        versions = {"PyTorch": str(self.xp.__version__), "CuPy": self._cupy.__version__}
        for package in ("nvidia-cublas", "nvidia-cublas-cu12"):
            for found in importlib.metadata.distributions(name=package):
                versions["PyTorch's cuBLAS"] = found.version
        return versions

    def floats(self, shape: Sequence[int], values: Values, dtype: str = "float32") -> Array:
        draw = self.xp.randn if values == "normal" else self.xp.rand
        return draw(tuple(shape), dtype=getattr(self.xp, dtype), device="cuda")

    def integers(self, shape: Sequence[int], low: int, high: int) -> Array:
        return self.xp.randint(low, high + 1, tuple(shape), dtype=self.xp.int64, device="cuda").to(self.xp.int32)

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.cpu().numpy())

    def from_host(self, array: NDArray[Any]) -> Array:
        return self.xp.from_numpy(array).to("cuda")

    def axpy(self, alpha: float, x: Array, y: Array) -> Array:
        return self.xp.add(y, x, alpha=alpha)

    def largest(self, x: Array, k: int) -> Array:
        return x.topk(k).values

    def segment_sum(self, x: Array, ids: Array, count: int) -> Array:
        return x.new_zeros(count, x.shape[1]).index_add_(0, ids, x)

    def integer_product(self, a: Array, b: Array) -> Callable[[], object]:
        left, right = self._cupy.from_dlpack(a), self._cupy.from_dlpack(b)
        return lambda: self._cupy.matmul(left, right)

    def from_call(self, result: object) -> Array:
        return result if isinstance(result, self.xp.Tensor) else self.xp.from_dlpack(result)

    def time(self, call: Callable[[], object], count: int) -> list[float]:
        cuda = self.xp.cuda
        events = [(cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)) for _ in range(count)]
        for start, end in events:
            # The call waits in the stream behind this, so Python's time to launch it falls outside the events.
            self.xp.matmul(self._halves, self._halves)
            start.record()
            call()
            end.record()
        cuda.synchronize()
        return [start.elapsed_time(end) for start, end in events]

    def release(self) -> None:
        self.xp.cuda.empty_cache()


class NumpyPeer:
    """Stands in where there is no GPU, so that the harness itself can be tried."""

    name = gemm_name = integer_name = "NumPy"
    xp: ModuleType = np
    ballast_side = 8

    def __init__(self) -> None:
        self._random = np.random.default_rng(SEED)

    def versions(self) -> dict[str, str]:
        return {"NumPy": np.__version__}

    def floats(self, shape: Sequence[int], values: Values, dtype: str = "float32") -> Array:
        drawn = self._random.standard_normal(shape) if values == "normal" else self._random.random(shape)
        return drawn.astype(dtype)

    def integers(self, shape: Sequence[int], low: int, high: int) -> Array:
        return self._random.integers(low, high, shape, np.int32, endpoint=True)

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def from_host(self, array: NDArray[Any]) -> Array:
        return array

    def axpy(self, alpha: float, x: Array, y: Array) -> Array:
        return alpha * x + y

    def largest(self, x: Array, k: int) -> Array:
        return np.sort(x)[..., : -k - 1 : -1]

    def segment_sum(self, x: Array, ids: Array, count: int) -> Array:
        return np.stack([x[ids == number].sum(0) for number in range(count)])

    def integer_product(self, a: Array, b: Array) -> Callable[[], object]:
        return lambda: a @ b

    def from_call(self, result: object) -> Array:
        return np.asarray(result)

    def time(self, call: Callable[[], object], count: int) -> list[float]:
        return [wall_ms(call) for _ in range(count)]

    def release(self) -> None:
        pass
