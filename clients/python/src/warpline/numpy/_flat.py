"""An array's `flags` and `flat`."""

from __future__ import annotations

from typing import Any

from .._arrays import Array
from ._core import asarray, ndarray
from ._manipulation import ravel, resize

_FLAG_LETTERS = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable", "O": "owndata"}


class Flags:
    """How an array lies in its base, and whether it may be changed."""

    def __init__(self, array: ndarray) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return self._array._place().is_contiguous

    @property
    def f_contiguous(self) -> bool:
        return self._array._place().pick(range(self._array.ndim)[::-1]).is_contiguous

    @property
    def owndata(self) -> bool:
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        return self._array._writeable

    @writeable.setter
    def writeable(self, allowed: bool) -> None:
        array, layout = self._array, self._array._place()
        moving = layout.pick(layout.moving_axes())
        is_shared = layout.size > 0 and (moving.size < layout.size or not moving.window(array._storage().latest.shape))
        if allowed and not array._writeable and array.base is not None and (is_shared or not array.base._writeable):
            raise ValueError("cannot set WRITEABLE flag to True of this array")
        array._writeable = bool(allowed)

    def __getitem__(self, name: str) -> bool:
        return bool(getattr(self, _FLAG_LETTERS.get(name, name.lower())))


class FlatIterator:
    """An array's elements in C order, to iterate over, index or assign to."""

    def __init__(self, array: ndarray) -> None:
        self.base = array
        self._elements: Any = None

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> FlatIterator:
        return self

    def __next__(self) -> ndarray:
        self._elements = self._elements or iter(ravel(self.base))
        element: ndarray = next(self._elements)
        return element

    def __getitem__(self, key: Any) -> ndarray:
        return ravel(self.base)[key].copy()

    def __setitem__(self, key: Any, given: Any) -> None:
        flat, values = ravel(self.base), asarray(given, self.base.dtype)
        if values.size:
            flat[key] = values.reshape(()) if values.size == 1 else resize(values, flat[key].shape)
            if flat._buffer is not self.base._buffer:
                self.base[...] = flat.reshape(self.base.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return ravel(self.base).__array__(dtype, copy)

    def copy(self) -> ndarray:
        return self.base.flatten()
