"""What a result must be, and how far from it a result may lie."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from conformance.dtypes import Array, DType, is_complex, is_float, tiniest, unit, working


@dataclass(frozen=True)
class Expected:
    """With no bound, the very bits, a NaN's aside. Otherwise `truth` is in a wider type than `dtype`."""

    dtype: DType
    truth: Array
    bound: Array | None = None

    def fault(self, got: Array) -> str | None:
        if (got.dtype, got.shape) != (self.dtype, self.truth.shape):
            return f"got {got.dtype} {got.shape}, expected {self.dtype} {self.truth.shape}"
        wrong = np.argwhere(~self._accepts(got))
        if len(wrong) == 0:
            return None
        return f"{len(wrong)} of {got.size} differ: " + "; ".join(self._describe(got, tuple(at)) for at in wrong[:3])

    def check(self, got: Array) -> None:
        if fault := self.fault(got):
            raise AssertionError(fault)

    def _accepts(self, got: Array) -> Array:
        if is_complex(self.dtype):  # The bound holds for each part.
            part = got.real.dtype
            real, imag = (Expected(part, truth, self.bound) for truth in (self.truth.real, self.truth.imag))
            return np.asarray(real._accepts(got.real.copy()) & imag._accepts(got.imag.copy()))
        bits = f"uint{8 * got.itemsize}"
        rounded = self.truth if self.bound is None else self.truth.astype("float64").astype(self.dtype)
        accepted: Array = np.asarray(got.view(bits) == rounded.view(bits))
        if is_float(self.dtype):
            accepted = accepted | (np.isnan(got) & np.isnan(rounded))
        if self.bound is not None:
            error = abs(got.astype(working(got.dtype)) - self.truth)
            accepted = accepted | (np.isfinite(error) & (error <= self.bound))
        return accepted

    def _describe(self, got: Array, at: tuple[int, ...]) -> str:
        within = "" if self.bound is None else f" within {float(self.bound[at]):.3g}"
        return f"{[int(i) for i in at]} is {got[at]!s}, expected {self.truth[at]!s}{within}"


#: What an op with several outputs must give, by their names.
Outputs = dict[str, Expected]


def exactly(value: ArrayLike, dtype: DTypeLike | None = None) -> Expected:
    array = np.asarray(value, dtype)
    return Expected(array.dtype, array)


def within(dtype: DTypeLike, truth: ArrayLike, bound: ArrayLike) -> Expected:
    truth = np.asarray(truth)
    return Expected(np.dtype(dtype), truth, np.broadcast_to(bound, truth.shape))


def computed(dtype: DTypeLike, truth: Array, roundings: ArrayLike, scale: ArrayLike | None = None) -> Expected:
    """Off by so many roundings of `scale` (by default the result) in the working type, then by one in its own."""
    work = working(dtype)
    error = np.multiply(roundings, unit(work) * np.abs(truth if scale is None else scale) + tiniest(work))
    return within(dtype, truth, error + unit(dtype) * (abs(truth) + error) + tiniest(dtype))
