"""Functions that make arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._jobs import Runner
from .._nodes import Value
from .._values import INDEX, broadcast, constant, record
from . import _core, _inputs
from ._core import ArrayLike, apply, as_dtype, as_shape, is_weak, ndarray, value_of
from ._devices import runner_of
from ._manipulation import broadcast_to, diagonal, moveaxis, ravel

__all__ = [
    "arange", "array", "asanyarray", "asarray", "asarray_chkfinite", "ascontiguousarray", "asfortranarray", "astype",
    "copy", "diag", "diagflat", "empty", "empty_like", "eye", "from_dlpack", "fromiter", "full", "full_like",
    "geomspace", "identity", "linspace", "logspace", "ones", "ones_like", "tri", "tril", "triu", "vander", "zeros",
    "zeros_like",
]  # fmt: skip


def _placed(value: Value, runner: Runner | None) -> Value:
    """The value, for a service. One that another service holds is brought over by the first job that reads it."""
    if runner is None or value.runner is runner:
        return value
    return Value(value.source, value.shape, value.dtype, runner)


def _new(x: ndarray, device: object) -> ndarray:
    return ndarray._of(_placed(x._value(), runner_of(device)))


def asarray(
    a: ArrayLike,
    /,
    dtype: Any = None,
    order: str | None = None,
    *,
    device: object = None,
    copy: bool | None = None,
    like: object = None,
) -> ndarray:
    """The values as an array. Those on the client are copied, so later changes to them are not seen."""
    runner = runner_of(device)
    if isinstance(a, ndarray) and a._buffer is not None:
        is_ordered = order not in ("C", "F") or a.flags[order]
        is_there = runner is None or runner is a.device._runner
        if not copy and is_ordered and is_there and (dtype is None or as_dtype(dtype) == a.dtype):
            return ndarray._of(a._value()) if a._is_scalar and copy is None else a
    if copy is False:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    result = ndarray._of(_placed(value_of(a, dtype, lambda array: _inputs.sent(array, runner)), runner))
    return result.copy("F") if order == "F" else result


def array(
    object: ArrayLike,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str = "K",
    subok: bool = False,
    ndmin: int = 0,
    like: Any = None,
) -> ndarray:
    result = asarray(object, dtype, order, copy=copy)
    return result if result.ndim >= ndmin else result.reshape((1,) * (ndmin - result.ndim) + result.shape)


asanyarray = asarray


def ascontiguousarray(a: ArrayLike, dtype: Any = None) -> ndarray:
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: ArrayLike, dtype: Any = None) -> ndarray:
    return array(a, dtype, copy=None, order="F", ndmin=1)


def asarray_chkfinite(a: ArrayLike, dtype: Any = None, order: str | None = None) -> ndarray:
    result = asarray(a, dtype, order)
    if not apply("isfinite", {"x": result}, result.shape, bool).all():
        raise ValueError("array must not contain infs or NaNs")
    return result


def astype(x: ArrayLike, dtype: Any, /, *, copy: bool = True, device: object = None) -> ndarray:
    result = _core.astype(x, dtype, copy=copy)
    return result if device is None else asarray(result, device=device)


def copy(a: ArrayLike, order: str = "K", subok: bool = False) -> ndarray:
    return array(a, order=order)


def from_dlpack(x: Any, /, *, device: object = None, copy: bool | None = None) -> ndarray:
    """Another library's array, copied to the service. One of this package shares its elements with the result."""
    if isinstance(x, ndarray):
        result = asarray(x, device=device, copy=copy)
        return x.view() if result is x else result
    if copy is False:
        raise BufferError("the service can't share another library's memory; leave copy out")
    return asarray(np.from_dlpack(x, device="cpu"), device=device)


def fromiter(iter: Iterable[Any], dtype: Any, count: int = -1) -> ndarray:
    items = list(iter) if count < 0 else [item for _, item in zip(range(count), iter, strict=False)]
    if len(items) < count:
        raise ValueError(f"iterator too short: Expected {count} but iterator had only {len(items)} items.")
    return asarray(items, dtype)


def full(
    shape: Any,
    fill_value: ArrayLike,
    dtype: Any = None,
    order: str = "C",
    *,
    device: object = None,
    like: object = None,
) -> ndarray:
    shape = as_shape(shape)
    if order == "F":
        return _new(full(shape, fill_value, dtype), device).copy("F")
    is_number = is_weak(fill_value) or isinstance(fill_value, np.generic)
    if is_number and (element := np.full((), fill_value, dtype)).dtype.kind in "biuf":
        # As a bare number it is a constant in the kernels that read it, and takes no memory.
        type_ = as_dtype(element.dtype)
        value = record("full", {"value": element.item()}, shape, type_, shape=shape, dtype=type_)
    else:
        value = value_of(fill_value, dtype)
        value = broadcast(value, broadcast_to(ndarray._of(value), shape).shape)
    return ndarray._of(_placed(value, runner_of(device)))


def zeros(shape: Any, dtype: Any = None, order: str = "C", *, device: object = None, like: object = None) -> ndarray:
    return full(shape, 0, float if dtype is None else dtype, order, device=device)


def ones(shape: Any, dtype: Any = None, order: str = "C", *, device: object = None, like: object = None) -> ndarray:
    return full(shape, 1, float if dtype is None else dtype, order, device=device)


def full_like(
    a: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: object = None,
) -> ndarray:
    model = a if isinstance(a, np.ndarray) else _core.asarray(a)
    if device is None and isinstance(model, ndarray) and model._service():
        device = model.device
    return full(
        model.shape if shape is None else shape,
        fill_value,
        model.dtype if dtype is None else dtype,
        order,
        device=device,
    )


def zeros_like(
    a: ArrayLike,
    /,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: object = None,
) -> ndarray:
    return full_like(a, 0, dtype, order, subok, shape, device=device)


def ones_like(
    a: ArrayLike,
    /,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: object = None,
) -> ndarray:
    return full_like(a, 1, dtype, order, subok, shape, device=device)


# Zeros cost nothing until they are read.
empty, empty_like = zeros, zeros_like


def _number(x: Any) -> Any:
    """A number that decides a shape, and so is needed on the client."""
    return x.item() if isinstance(x, ndarray | np.generic | np.ndarray) else x


def arange(
    start: Any = None, /, stop: Any = None, step: Any = 1, dtype: Any = None, *, device: object = None, **named: Any
) -> ndarray:
    start = named.pop("start", start)
    if named.keys() - {"like"} or (start is None and stop is None):
        raise TypeError("arange() takes start, stop, step and dtype, and needs stop")
    bounds = (0, start) if stop is None else (0 if start is None else start, stop)
    given = (*bounds, 1 if step is None else step)
    start, stop, step = map(_number, given)
    if dtype is None:
        dtype = np.result_type(INDEX, *(it.dtype if hasattr(it, "dtype") else np.asarray(it).dtype for it in given))
    dtype = as_dtype(dtype)
    if all(isinstance(it, int) for it in (start, stop, step)):
        count = max(-((start - stop) // step), 0)
    elif math.isfinite(span := (stop - start) / step):
        count = max(math.ceil(span), int(span == 0 and stop != start and math.copysign(1, span) > 0))
    else:
        raise ValueError("arange: cannot compute length")
    if count > np.iinfo(INDEX).max:
        raise ValueError("Maximum allowed size exceeded")
    if dtype.kind == "b" and count > 2:
        raise TypeError("arange() is only supported for booleans when the result has at most length 2.")
    # As in NumPy, the first two values are rounded to the type, and their difference is the step.
    ends = np.array([start, start + step][: min(count, 2)], dtype)
    if count <= 2:
        return ndarray._of(constant(ends, runner_of(device)))
    first, second = ends.tolist()
    if (
        dtype.kind in "iu"
        and first != second
        and np.iinfo(dtype).min <= first + (count - 1) * (second - first) <= np.iinfo(dtype).max
    ):
        stop = first + (count - 1) * (second - first) + (1 if second > first else -1)
        if -(2**63) <= stop < 2**64:
            return _new(
                apply("arange", {}, (count,), dtype, start=first, stop=stop, step=second - first, dtype=dtype), device
            )
    working = np.dtype("f4") if dtype == "f2" else dtype
    ends = ends.astype(working)
    index = _core.astype(apply("arange", {}, (count,), INDEX, stop=count, dtype=INDEX), working)
    return _new(_core.astype(index * np.diff(ends)[0] + ends[0], dtype), device)


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: object = None,
) -> Any:
    num = operator.index(num)
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    working = _core.result_type(*(it if is_weak(it) else _core.asarray(it) for it in (start, stop)), 1.0)
    first, last = _core.asarray(start, working), _core.asarray(stop, working)
    span, intervals = last - first, num - 1 if endpoint else num
    index = arange(num).reshape((num,) + (1,) * span.ndim)
    ramp = _core.astype(index, working)
    step = span / intervals if intervals > 0 else _core.asarray(math.nan)
    samples = (ramp * (step if intervals > 0 else span)) + first
    if endpoint and num > 1:
        samples = apply("where", {"condition": index == intervals, "a": last, "b": samples}, samples.shape, working)
    if dtype is not None and as_dtype(dtype).kind in "iu":
        samples = apply("floor", {"x": samples}, samples.shape, working)
    samples = _new(moveaxis(_core.asarray(samples, dtype), 0, axis), device)
    return (samples, step) if retstep else samples


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> ndarray:
    if not is_weak(base):
        base = _core.asarray(base)
        start = (
            broadcast_to(start, _core.broadcast_shapes(_core.asarray(start).shape, base.shape)) if base.ndim else start
        )
    return _core.asarray(moveaxis(base ** linspace(start, stop, num, endpoint), 0, axis), dtype)


def geomspace(
    start: ArrayLike, stop: ArrayLike, num: int = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0
) -> ndarray:
    first, last = _core.asarray(start), _core.asarray(stop)
    if ((first == 0) | (last == 0)).any():
        raise ValueError("Geometric sequence cannot include zero")
    working = _core.result_type(first, last, np.float64)
    first, last = _core.asarray(first, working), _core.asarray(last, working)
    sign = first / abs(first)
    low, high = (apply("log10", {"x": it}, it.shape, working) for it in (first / sign, last / sign))
    samples = logspace(low, high, num, endpoint) * sign
    samples[:1] = first
    if endpoint and num > 1:
        samples[-1] = last
    return _core.asarray(moveaxis(samples, 0, axis), dtype)


def _diagonal_numbers(rows: int, columns: int | None) -> ndarray:
    """For each element of a matrix, its column less its row."""
    rows, columns = as_shape((rows, rows if columns is None else columns))
    operands = {"a": arange(columns), "b": arange(rows).reshape(rows, 1)}
    return apply("subtract", operands, (rows, columns), INDEX)


def eye(
    N: int, M: int | None = None, k: int = 0, dtype: Any = None, order: str = "C", *, device: object = None
) -> ndarray:
    return _new(_core.astype(_diagonal_numbers(N, M) == operator.index(k), float if dtype is None else dtype), device)


def identity(n: int, dtype: Any = None) -> ndarray:
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: Any = float) -> ndarray:
    return _core.astype(_diagonal_numbers(N, M) <= k, dtype)


def _triangle(m: ArrayLike, keeps: Callable[[ndarray], ndarray]) -> ndarray:
    x = _core.asarray(m)
    if x.ndim == 0:
        raise TypeError("a triangle needs an array with at least one axis")
    mask = keeps(_diagonal_numbers(x.shape[-min(x.ndim, 2)], x.shape[-1]))
    operands = {"condition": mask, "a": x, "b": zeros((), x.dtype)}
    return apply("where", operands, _core.broadcast_shapes(mask.shape, x.shape), x.dtype)


def tril(m: ArrayLike, k: int = 0) -> ndarray:
    return _triangle(m, lambda diagonals: diagonals <= k)


def triu(m: ArrayLike, k: int = 0) -> ndarray:
    return _triangle(m, lambda diagonals: diagonals >= k)


def diag(v: ArrayLike, k: int = 0) -> ndarray:
    x = _core.asarray(v)
    if x.ndim == 2:
        return diagonal(x, k)
    if x.ndim != 1:
        raise ValueError("Input must be 1- or 2-d.")
    n = x.size + abs(k)
    matrix = zeros((n, n), x.dtype)
    matrix.reshape(-1)[k if k >= 0 else -k * n :: n + 1][: x.size] = x
    return matrix


def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    return diag(ravel(v), k)


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> ndarray:
    points = _core.asarray(x)
    if points.ndim != 1:
        raise ValueError("x must be a one-dimensional array or sequence.")
    powers = arange(points.size if N is None else as_shape(N)[0])
    return points[:, None] ** (powers if increasing else powers[::-1])
