"""Operators, methods and indexing on open expressions, whose shapes are not known. Each adds the service's own op."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .._expr import LazyOps
from .._ndarray import ndarray
from .._nodes import Node, OpStep, Output, Value
from .._trace import noted
from . import _inputs
from ._core import integers, value_of

_REDUCTIONS = frozenset(("all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "std", "sum", "var"))
_GIVE_MASKS = ("equal", "not_equal", "less", "greater", "logical_", "is", "bitwise_")


def is_open(x: object) -> bool:
    return isinstance(x, ndarray) and x._buffer is None


def value_of_expression(x: ndarray) -> Value:
    node: Node = x._node
    if isinstance(node, Value):
        return node
    if isinstance(node, np.ndarray):
        return value_of(node, take=lambda array: _inputs.operand(array, x._runner))
    shape, dtype = x._typed()
    if isinstance(node, str):
        # These steps take no time, and keep the type and shape if the tensor is replaced before it is read.
        node = Output(noted(OpStep("astype", {"x": node}, {"dtype": dtype})), None)
        node = Output(noted(OpStep("reshape", {"x": node}, {"shape": shape})), None)
    return Value(node, shape, dtype, x._runner)


def elementwise(op: str, *operands: Any) -> ndarray:
    first = next(filter(is_open, operands))
    return LazyOps(first._runner)._one(op, dict(zip("ab" if len(operands) == 2 else "x", operands, strict=True)))


def method(name: str, x: ndarray, arguments: tuple[Any, ...], options: dict[str, Any]) -> ndarray | None:
    """The method's result, or None if no op takes these arguments as they are."""
    ops = LazyOps(x._runner)
    if name in _REDUCTIONS and len(arguments) <= 1 and options.keys() <= {"axis", "keepdims", "correction"}:
        return ops._one(name, {"x": x}, **dict(zip(["axis"], arguments, strict=False)), **options)
    if name == "clip" and len(arguments) <= 2 and options.keys() <= {"min", "max"}:
        return ops.clip(x, *arguments, **options)
    if name == "reshape" and not options:
        return ops.reshape(x, integers(arguments[0]))
    if name == "transpose":
        return ops.transpose(x, axes=None if arguments[0] is None else integers(arguments[0]))
    return ops.astype(x, *arguments) if name == "astype" else None


def get_item(x: ndarray, key: Any) -> ndarray | None:
    """Indexes with integers, slices and `...`, or with slices and one array of integers. Otherwise it gives None."""
    keys = key if isinstance(key, tuple) else (key,)
    picks = [it for it in keys if it is not ... and not isinstance(it, slice)]
    gaps = [at for at, it in enumerate(keys) if it is ...]
    if len(gaps) > 1 or not all(map(_holds_integers, picks)):
        return None
    if len(picks) > 1 and not all(isinstance(it, int | np.integer) for it in picks):
        return None
    gap = gaps[0] if gaps else len(keys)
    ops, result = LazyOps(x._runner), x
    # From the gap outwards, so that an axis that is dropped does not renumber those still to come.
    for axis in [*reversed(range(gap)), *range(gap + 1 - len(keys), 0)]:
        it = keys[axis]
        if not isinstance(it, slice):
            result = ops.take(result, it, axis=axis)
        elif it != slice(None):
            start, stop, step = (None if n is None else operator.index(n) for n in (it.start, it.stop, it.step))
            result = ops.slice(result, axis=axis, start=start, stop=stop, step=step)
    return result


def _holds_integers(index: Any) -> bool:
    if not is_open(index):
        return (index if isinstance(index, ndarray) else np.asarray(index)).dtype.kind in "iu"
    # Asking for a type may take a request, so that is done only where a mask is likely.
    node = index._node
    is_unsure = isinstance(node, np.ndarray) or (isinstance(node, Output) and node.step.op.startswith(_GIVE_MASKS))
    return not is_unsure or index.dtype.kind in "iu"
