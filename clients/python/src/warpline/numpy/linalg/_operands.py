"""The shapes and types that linear algebra takes."""

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from .._core import ArrayLike, asarray, astype, ndarray
from .._products import conjugated


def inexact(x: ArrayLike) -> ndarray:
    """An array of floats or complex numbers. Integers and bools become float64."""
    array: ndarray = asarray(x)
    return astype(array, "float64") if array.dtype.kind in "biu" else array


def matrices(x: ArrayLike) -> ndarray:
    a = inexact(x)
    if a.ndim < 2:
        raise LinAlgError(f"an array of the shape {a.shape} is neither a matrix nor a stack of them")
    return a


def square(x: ArrayLike) -> ndarray:
    a = matrices(x)
    require_square(a)
    return a


def require_square(a: ndarray) -> None:
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"an array of the shape {a.shape} is neither a square matrix nor a stack of them")


def real_type(a: ndarray) -> np.dtype[Any]:
    return np.empty(0, a.dtype).real.dtype


def adjoint(a: ndarray) -> ndarray:
    return conjugated(a).mT
