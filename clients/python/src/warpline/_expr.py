"""Lazy expressions: arithmetic that builds a job, and runs nothing until it is asked for its values."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import Array, as_array
from ._graph import Graph, Target
from ._jobs import Runner
from ._nodes import Node, OpStep, Output, Variable
from ._ops import Integers, Operand, Ops
from ._tensors import TensorRoutes
from ._trace import noted

Store = Mapping[str, "Expr"] | Mapping[Target, "Expr"] | Mapping[str | Target, "Expr"]


def node_of(operand: Operand) -> Node:
    if isinstance(operand, Expr):
        return operand._node
    if isinstance(operand, str | int | float) and not isinstance(operand, np.number):
        return operand
    return as_array(operand)


def graph_of(outputs: Sequence[Expr], store: Store | None) -> Graph:
    stored = [(Target(to) if isinstance(to, str) else to, node_of(value)) for to, value in (store or {}).items()]
    return Graph([node_of(output) for output in outputs], stored)


def _require_integers(index: object) -> None:
    kind = np.asarray(index).dtype.kind
    if kind == "b":
        raise IndexError(
            "a mask can't be an index; for one along an axis use np.flatnonzero(mask), "
            "or keep the shape with wl.lazy.where(mask, x, 0)"
        )
    if kind not in "iu":
        raise IndexError("index with integers, slices and ...; use reshape for None")


class LazyOps(Ops["Expr"]):
    """Every op, giving an expression."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def _apply(
        self, op: str, outputs: Sequence[str | None], operands: Mapping[str, Any], /, **options: Any
    ) -> Sequence[Expr]:
        nodes: dict[str, Node | list[Node]] = {
            field: [node_of(item) for item in operand] if field == "arrays" else node_of(operand)
            for field, operand in operands.items()
            if operand is not None
        }
        step = noted(OpStep(op, nodes, options))
        return [Expr(self, Output(step, name)) for name in outputs]


def _operator(op: str) -> Callable[[Expr, Operand], Expr]:
    return lambda self, other: self._ops._one(op, {"a": self, "b": other})


def _reflected(op: str) -> Callable[[Expr, Operand], Expr]:
    return lambda self, other: self._ops._one(op, {"a": other, "b": self})


class Expr:
    """A tensor that has not been computed. It has NumPy's operators and usual methods; `wl.lazy` has all other ops."""

    # So that NumPy leaves `array @ expr` to us.
    __array_ufunc__ = None

    def __init__(self, ops: LazyOps, node: Node) -> None:
        self._ops = ops
        self._node = node

    def compute(self, *, store: Store | None = None, **options: Any) -> Array:
        """Runs the whole expression as one job, with options as in `Client.run`."""
        return self._ops._runner.run(graph_of([self], store), **options)[0]

    def store(
        self,
        name: str,
        *,
        durable: bool = True,
        ttl: float | None = None,
        if_match: int | None = None,
        replace: bool = True,
        **options: Any,
    ) -> StoredTensor:
        """Runs the expression as one job, and keeps its value on the service, as a `Target` says."""
        self._ops._runner.run(graph_of([], {Target(name, durable, ttl, if_match, replace): self}), **options)
        return StoredTensor(self._ops, name)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.compute(), dtype)

    def __bool__(self) -> NoReturn:
        raise TypeError("an expression has no value yet; call compute(), or choose on the device with wl.lazy.where")

    def __iter__(self) -> NoReturn:
        raise TypeError("an expression has no length yet; call compute()")

    def __repr__(self) -> str:
        if isinstance(self._node, Variable):
            return f"<Expr {self._node.name}>"
        return f"<Expr {self._node.step.op if isinstance(self._node, Output) else 'of an array'}>"

    def __getitem__(self, key: Any) -> Expr:
        """Integers, slices and `...`, or slices with one array of integers."""
        keys = key if isinstance(key, tuple) else (key,)
        picks = [it for it in keys if it is not ... and not isinstance(it, slice)]
        for pick in picks:
            if not isinstance(pick, Expr):
                _require_integers(pick)
            if len(picks) > 1 and not isinstance(pick, int | np.integer):
                raise IndexError("an array of indices goes only with slices; index twice")
        gaps = [at for at, it in enumerate(keys) if it is ...]
        if len(gaps) > 1:
            raise IndexError("an index can have only one ...")
        gap = gaps[0] if gaps else len(keys)
        # From the gap outwards, so that an axis that is dropped does not renumber those still to come.
        axes = [*reversed(range(gap)), *range(gap + 1 - len(keys), 0)]
        result = self
        for axis in axes:
            it = keys[axis]
            if not isinstance(it, slice):
                result = self._ops.take(result, it, axis=axis)
            elif it != slice(None):
                start, stop, step = (None if n is None else operator.index(n) for n in (it.start, it.stop, it.step))
                result = self._ops.slice(result, axis=axis, start=start, stop=stop, step=step)
        return result

    @property
    def T(self) -> Expr:
        return self._ops.transpose(self)

    def reshape(self, first: int | Sequence[int], *rest: int) -> Expr:
        return self._ops.reshape(self, [*np.atleast_1d(first).tolist(), *rest])

    def astype(self, dtype: DTypeLike) -> Expr:
        return self._ops.astype(self, dtype)

    def clip(self, min: Operand | None = None, max: Operand | None = None) -> Expr:
        return self._ops.clip(self, min, max)

    def sum(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.sum(self, axis=axis, keepdims=keepdims)

    def mean(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.mean(self, axis=axis, keepdims=keepdims)

    def min(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.min(self, axis=axis, keepdims=keepdims)

    def max(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.max(self, axis=axis, keepdims=keepdims)

    def argmin(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.argmin(self, axis=axis, keepdims=keepdims)

    def argmax(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.argmax(self, axis=axis, keepdims=keepdims)

    def any(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.any(self, axis=axis, keepdims=keepdims)

    def all(self, axis: Integers | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.all(self, axis=axis, keepdims=keepdims)

    def var(self, axis: Integers | None = None, *, keepdims: bool = False, correction: float = 0) -> Expr:
        return self._ops.var(self, axis=axis, keepdims=keepdims, correction=correction)

    def std(self, axis: Integers | None = None, *, keepdims: bool = False, correction: float = 0) -> Expr:
        return self._ops.std(self, axis=axis, keepdims=keepdims, correction=correction)

    def __neg__(self) -> Expr:
        return self._ops.negative(self)

    def __abs__(self) -> Expr:
        return self._ops.abs(self)

    __matmul__, __rmatmul__ = _operator("matmul"), _reflected("matmul")
    __add__, __radd__ = _operator("add"), _reflected("add")
    __sub__, __rsub__ = _operator("subtract"), _reflected("subtract")
    __mul__, __rmul__ = _operator("multiply"), _reflected("multiply")
    __truediv__, __rtruediv__ = _operator("divide"), _reflected("divide")
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _reflected("floor_divide")
    __mod__, __rmod__ = _operator("remainder"), _reflected("remainder")
    __pow__, __rpow__ = _operator("pow"), _reflected("pow")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]


class StoredTensor(Expr, TensorRoutes):
    """The name of a stored tensor. In an expression it stands for the version that is there when the job is sent."""

    def __init__(self, ops: LazyOps, name: str) -> None:
        super().__init__(ops, name)
        self.name = name
        self._http = ops._runner.http

    def __repr__(self) -> str:
        return f"<StoredTensor {self.name}>"
