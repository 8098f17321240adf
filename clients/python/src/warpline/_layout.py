"""Where a view's elements lie in its base. This is arithmetic on shapes and strides alone, counted in elements."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ._nodes import Shape


def dense_strides(shape: Sequence[int]) -> Shape:
    strides, stride = [], 1
    for extent in reversed(shape):
        strides.append(stride)
        stride *= max(extent, 1)
    return tuple(reversed(strides))


class Window(NamedTuple):
    """A view as a slice of each axis of its base, once that has been reshaped to `extents`."""

    extents: Shape
    start: Shape
    counts: Shape
    step: Shape

    def stop(self, axis: int) -> int:
        """Where a slice of the axis stops, as Python reads it."""
        last = self.start[axis] + (self.counts[axis] - 1) * self.step[axis]
        return last + 1 if self.step[axis] > 0 else last - 1 - self.extents[axis]

    def is_whole(self, axis: int) -> bool:
        return self.counts[axis] == self.extents[axis] and self.step[axis] == 1


class Layout(NamedTuple):
    """The element at an index is the base's element number `offset + index · strides`, in C order."""

    offset: int
    shape: Shape
    strides: Shape

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def dense(shape: Shape) -> Layout:
        return Layout(0, shape, dense_strides(shape))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_contiguous(self) -> bool:
        return self.size == 0 or [stride for _, stride in self._runs()] in ([], [1])

    def select(self, keys: Sequence[int | slice | None]) -> Layout:
        """Indexes with a key for every axis, and None for each new one. Integers are from 0, and in range."""
        offset, shape, strides, axis = self.offset, [], [], 0
        for key in keys:
            if key is None:
                shape.append(1)
                strides.append(0)
                continue
            if isinstance(key, slice):
                picked = range(*key.indices(self.shape[axis]))
                offset += picked.start * self.strides[axis] if picked else 0
                shape.append(len(picked))
                strides.append(self.strides[axis] * (picked.step if len(picked) > 1 else 1))
            else:
                offset += key * self.strides[axis]
            axis += 1
        return Layout(offset, tuple(shape), tuple(strides))

    def pick(self, axes: Sequence[int]) -> Layout:
        """These axes, in this order, and the first element along any others."""
        return Layout(self.offset, tuple(self.shape[it] for it in axes), tuple(self.strides[it] for it in axes))

    def broadcast(self, shape: Shape) -> Layout:
        added = len(shape) - len(self.shape)
        kept = zip(self.shape, shape[added:], self.strides, strict=True)
        return Layout(
            self.offset, shape, (0,) * added + tuple(stride if old == new else 0 for old, new, stride in kept)
        )

    def reshape(self, shape: Shape) -> Layout | None:
        """The same elements in C order under another shape, or None if no strides can give that."""
        if self.size == 0:
            return Layout.dense(shape)
        runs, strides, left, stride = self._runs(), [], 1, 1
        for extent in reversed(shape):
            if left == 1 and extent != 1:
                left, stride = runs.pop()
            if left % extent:
                return None
            strides.append(stride)
            left, stride = left // extent, stride * extent
        return Layout(self.offset, shape, tuple(reversed(strides)))

    def moving_axes(self) -> list[int]:
        """The axes along which the elements differ, from the longest stride to the shortest."""
        axes = [axis for axis, extent in enumerate(self.shape) if extent > 1 and self.strides[axis]]
        return sorted(axes, key=lambda axis: -abs(self.strides[axis]))

    def window(self, base: Shape) -> Window | None:
        """The slices that give these elements in C order, if any do. The axes must be those of `moving_axes`."""
        if found := _fit(self.offset, list(zip(self.shape, self.strides, strict=True)), base):
            return found
        runs, extents, block = self._runs(), [], math.prod(base)
        for _, stride in runs:
            extents.append(block // math.gcd(block, stride))
            block = math.gcd(block, stride)
        return _fit(self.offset, runs, tuple(extent for extent in (*extents, block) if extent > 1))

    def _runs(self) -> list[tuple[int, int]]:
        """Extents and strides, without axes of one element, and with axes that follow on each other made one."""
        runs: list[tuple[int, int]] = []
        for extent, stride in zip(self.shape, self.strides, strict=True):
            if extent == 1:
                continue
            if runs and runs[-1][1] == extent * stride:
                runs[-1] = runs[-1][0] * extent, stride
            else:
                runs.append((extent, stride))
        return runs


def _fit(offset: int, axes: list[tuple[int, int]], extents: Shape) -> Window | None:
    """Gives each of a view's axes, in order, an axis of `extents` to slice."""
    start, counts, steps, waiting = [], [], [], axes[::-1]
    for extent, unit in zip(extents, dense_strides(extents), strict=True):
        first, offset = divmod(offset, unit)
        count, stride = waiting.pop() if waiting and extent > 1 and waiting[-1][1] % unit == 0 else (1, unit)
        if not 0 <= first + (count - 1) * (stride // unit) < extent:
            return None
        start.append(first)
        counts.append(count)
        steps.append(stride // unit)
    return None if waiting else Window(extents, tuple(start), tuple(counts), tuple(steps))
