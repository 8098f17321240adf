"""The types that a ufunc works in. NumPy's ufunc of the same name chooses them, from the operands' types alone."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from ._core import ArrayLike, DType, apply, asarray, astype, broadcast_shapes, is_weak, ndarray

Number = bool | int | float | complex

BOOL = np.dtype("bool")
_HALF = np.dtype("float16")


def operand(x: ArrayLike) -> Any:
    """An array, or a scalar as it is, so that it can travel as a number in its step."""
    return x if isinstance(x, ndarray | np.number | np.bool_) or is_weak(x) else asarray(x)


def shape_of(x: Any) -> tuple[int, ...]:
    return x.shape if isinstance(x, ndarray) else ()


def type_of(x: Any) -> DType | type:
    """An operand's dtype, or the class of a Python number, which takes its type from the other operands."""
    if isinstance(x, ndarray | np.generic):
        return x.dtype
    if isinstance(x, bool):
        return BOOL
    return int if isinstance(x, int) else float if isinstance(x, float) else complex


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype.name == "bfloat16"


def resolve(
    model: np.ufunc, types: tuple[Any, ...], signature: tuple[Any, ...], casting: str, reduction: bool = False
) -> tuple[DType, ...]:
    """The type of each input and output. It raises NumPy's error if there is no loop, or a cast is not allowed."""
    # A dtype equals its Python class, and None, so the cache needs the classes to tell them apart.
    return _resolve(model, types, signature, casting, reduction, tuple(map(type, types + signature)))


@lru_cache(maxsize=4096)
def _resolve(
    model: Any, types: tuple[Any, ...], signature: tuple[Any, ...], casting: str, reduction: bool, _classes: object
) -> tuple[DType, ...]:
    named = {it.name: it for it in types + signature if isinstance(it, np.dtype)}
    bfloat = named.get("bfloat16")
    if bfloat is not None:
        # NumPy has no such type. It stands where float16 does, and the two together give float32.
        stand_in = np.dtype("float32") if "float16" in named else _HALF
        types, signature = (
            tuple(stand_in if isinstance(it, np.dtype) and it == bfloat else it for it in given)
            for given in (types, signature)
        )
    if all(it is int for it in types[: model.nin]):
        types = (np.dtype("int64"),) * model.nin + types[model.nin :]  # NumPy would compare them as objects.
    loop = model.resolve_dtypes(types, signature=signature, casting=casting, reduction=reduction)
    if any(it.kind == "O" for it in loop):
        raise TypeError(f"ufunc {model.__name__!r} is not supported for the input types {types[: model.nin]}")
    if bfloat is None or "float16" in named:
        return tuple(loop)
    return tuple(bfloat if it == _HALF else it for it in loop)


def as_array(x: Any, dtype: DType) -> ndarray:
    """An operand as an array of a type. A Python integer that the type can't hold raises OverflowError."""
    return astype(x, dtype, copy=False) if isinstance(x, ndarray) else asarray(np.asarray(x, dtype))


def as_arguments(operands: list[Any], dtypes: tuple[DType, ...]) -> list[ndarray | Number]:
    """Operands in their types. A scalar stays a bare number if an array of its type is there to give it that."""
    if len(operands) == 2 and dtypes[0] == dtypes[1]:
        a, b = operands
        if not isinstance(b, ndarray):
            return [as_array(a, dtypes[0]), _number(b, dtypes[1])]
        if not isinstance(a, ndarray):
            return [_number(a, dtypes[0]), as_array(b, dtypes[1])]
    return [as_array(x, dtype) for x, dtype in zip(operands, dtypes, strict=True)]


def _number(x: Any, dtype: DType) -> Number:
    """A scalar's value in a type. A real one stays real, which makes complex powers and quotients more accurate."""
    number: Number = np.asarray(x, dtype).item()
    return number if isinstance(x, complex | np.complexfloating) else number.real if dtype.kind == "c" else number


def as_mask(where: ArrayLike) -> ndarray | None:
    """A `where=` argument, or None if it leaves nothing out."""
    if where is True:
        return None
    mask = asarray(where) if hasattr(where, "dtype") else asarray(where, BOOL)
    if mask.dtype != BOOL:
        raise TypeError(f"where= must hold bools, and it holds {mask.dtype}")
    return mask


def select(condition: ndarray, yes: Any, no: Any, dtype: DType) -> ndarray:
    """Chooses each element from one of two operands, in the given type."""
    a, b = as_arguments([yes, no], (dtype, dtype))
    shape = broadcast_shapes(condition.shape, shape_of(a), shape_of(b))
    return apply("where", {"condition": condition, "a": a, "b": b}, shape, dtype)


def parts(x: ndarray) -> tuple[ndarray, ndarray]:
    """The real and imaginary parts of a complex array."""
    dtype = np.finfo(x.dtype).dtype
    return apply("real", {"x": x}, x.shape, dtype), apply("imag", {"x": x}, x.shape, dtype)


def from_parts(real: ndarray, imag: ndarray) -> ndarray:
    return apply("complex", {"real": real, "imag": imag}, real.shape, np.promote_types(real.dtype, "complex64"))
