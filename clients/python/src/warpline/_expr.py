"""Lazy expressions: arithmetic that builds a job, and runs nothing until it is asked for its values."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import Array, as_array
from ._graph import Node, Output, Step, Target
from ._ops import Axes, Operand, Ops

if TYPE_CHECKING:
    from ._client import Client
    from ._tensors import StoredTensor


def node_of(operand: Operand) -> Node:
    if isinstance(operand, Expr):
        return operand._node
    if isinstance(operand, str | int | float) and not isinstance(operand, np.number):
        return operand
    return as_array(operand)


def _require_integers(index: object) -> None:
    kind = np.asarray(index).dtype.kind
    if kind == "b":
        raise IndexError(
            "a mask can't be an index; for one along an axis use np.flatnonzero(mask), "
            "or keep the shape with wl.lazy.where(mask, x, 0)"
        )
    if kind not in "iu":
        raise IndexError("index with integers, slices and ...; use reshape for None")


class Lazy(Ops["Expr"]):
    """`wl.lazy`: every op, giving an expression. Called on an array, it gives the expression of that array."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def __call__(self, values: ArrayLike) -> Expr:
        """The array is not copied: it is read when the expression is computed."""
        return Expr(self._client, as_array(values))

    def _apply(
        self, op: str, outputs: Sequence[str | None], operands: Mapping[str, Any], options: Mapping[str, Any]
    ) -> Sequence[Expr]:
        nodes: dict[str, Node | list[Node]] = {
            field: [node_of(item) for item in operand] if field == "arrays" else node_of(operand)
            for field, operand in operands.items()
            if operand is not None
        }
        step = Step(op, nodes, options)
        return [Expr(self._client, Output(step, name)) for name in outputs]


class Expr:
    """A tensor that has not been computed. It has NumPy's operators and usual methods; `wl.lazy` has all other ops."""

    # So that NumPy leaves `array @ expr` to us.
    __array_ufunc__ = None

    def __init__(self, client: Client, node: Node) -> None:
        self._client = client
        self._ops = client.lazy
        self._node = node

    def compute(self, **options: Any) -> Array:
        """Runs the whole expression as one job, with options as in `Client.run`."""
        return self._client.run(self, **options)[0]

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
        self._client.run(store={Target(name, durable, ttl, if_match, replace): self}, **options)
        return self._client.tensor(name)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.compute(), dtype)

    def __bool__(self) -> NoReturn:
        raise TypeError("an expression has no value yet; call compute()")

    def __iter__(self) -> NoReturn:
        raise TypeError("an expression has no length yet; call compute()")

    def __repr__(self) -> str:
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

    def sum(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.sum(self, axis=axis, keepdims=keepdims)

    def mean(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.mean(self, axis=axis, keepdims=keepdims)

    def min(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.min(self, axis=axis, keepdims=keepdims)

    def max(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.max(self, axis=axis, keepdims=keepdims)

    def argmin(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.argmin(self, axis=axis, keepdims=keepdims)

    def argmax(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.argmax(self, axis=axis, keepdims=keepdims)

    def any(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.any(self, axis=axis, keepdims=keepdims)

    def all(self, axis: Axes | None = None, *, keepdims: bool = False) -> Expr:
        return self._ops.all(self, axis=axis, keepdims=keepdims)

    def var(self, axis: Axes | None = None, *, keepdims: bool = False, correction: float = 0) -> Expr:
        return self._ops.var(self, axis=axis, keepdims=keepdims, correction=correction)

    def std(self, axis: Axes | None = None, *, keepdims: bool = False, correction: float = 0) -> Expr:
        return self._ops.std(self, axis=axis, keepdims=keepdims, correction=correction)

    def __neg__(self) -> Expr:
        return self._ops.negative(self)

    def __abs__(self) -> Expr:
        return self._ops.abs(self)

    def __matmul__(self, other: Operand) -> Expr:
        return self._ops.matmul(self, other)

    def __rmatmul__(self, other: Operand) -> Expr:
        return self._ops.matmul(other, self)

    def __add__(self, other: Operand) -> Expr:
        return self._ops.add(self, other)

    def __radd__(self, other: Operand) -> Expr:
        return self._ops.add(other, self)

    def __sub__(self, other: Operand) -> Expr:
        return self._ops.subtract(self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return self._ops.subtract(other, self)

    def __mul__(self, other: Operand) -> Expr:
        return self._ops.multiply(self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return self._ops.multiply(other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return self._ops.divide(self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return self._ops.divide(other, self)

    def __floordiv__(self, other: Operand) -> Expr:
        return self._ops.floor_divide(self, other)

    def __rfloordiv__(self, other: Operand) -> Expr:
        return self._ops.floor_divide(other, self)

    def __mod__(self, other: Operand) -> Expr:
        return self._ops.remainder(self, other)

    def __rmod__(self, other: Operand) -> Expr:
        return self._ops.remainder(other, self)

    def __pow__(self, other: Operand) -> Expr:
        return self._ops.pow(self, other)

    def __rpow__(self, other: Operand) -> Expr:
        return self._ops.pow(other, self)

    def __lt__(self, other: Operand) -> Expr:
        return self._ops.less(self, other)

    def __le__(self, other: Operand) -> Expr:
        return self._ops.less_equal(self, other)

    def __gt__(self, other: Operand) -> Expr:
        return self._ops.greater(self, other)

    def __ge__(self, other: Operand) -> Expr:
        return self._ops.greater_equal(self, other)

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        return self._ops.equal(self, other)

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return self._ops.not_equal(self, other)
