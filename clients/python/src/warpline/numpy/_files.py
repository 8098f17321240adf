"""Reading and writing files, buffers and text. NumPy does that on the client, and the elements travel as they are."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ._core import ndarray
from ._creation import asarray

__all__ = [
    "array2string", "array_repr", "array_str", "frombuffer", "fromfile", "fromstring", "genfromtxt", "load",
    "loadtxt", "save", "savetxt", "savez", "savez_compressed",
]  # fmt: skip


def _fetched(x: Any) -> Any:
    if isinstance(x, list | tuple):
        return type(x)(map(_fetched, x))
    return x._host() if isinstance(x, ndarray) else x


def _writer(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function, ("__name__",))
    def write(*arguments: Any, **options: Any) -> Any:
        return function(*_fetched(arguments), **{name: _fetched(it) for name, it in options.items()})

    return write


def _reader(function: Callable[..., Any]) -> Callable[..., ndarray]:
    @functools.wraps(function, ("__name__",))
    def read(*arguments: Any, **options: Any) -> ndarray:
        return asarray(function(*arguments, **options))

    return read


class Archive(Mapping[str, ndarray]):
    """An open `.npz` file. A member is read and sent when it is asked for."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self.files: list[str] = file.files

    def __getitem__(self, name: str) -> ndarray:
        return asarray(self._file[name])

    def __contains__(self, name: object) -> bool:
        return name in self._file

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()


def load(file: Any, mmap_mode: Any = None, *arguments: Any, **options: Any) -> Any:
    if mmap_mode not in (None, "r", "c"):
        raise NotImplementedError("an array on the service can't write through to a file; use save()")
    loaded = np.load(file, mmap_mode, *arguments, **options)
    return Archive(loaded) if isinstance(loaded, np.lib.npyio.NpzFile) else asarray(loaded)


loadtxt, genfromtxt = _reader(np.loadtxt), _reader(np.genfromtxt)
frombuffer, fromfile, fromstring = _reader(np.frombuffer), _reader(np.fromfile), _reader(np.fromstring)
save, savetxt = _writer(np.save), _writer(np.savetxt)
savez, savez_compressed = _writer(np.savez), _writer(np.savez_compressed)
array2string, array_repr, array_str = _writer(np.array2string), _writer(np.array_repr), _writer(np.array_str)
