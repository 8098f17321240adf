"""Open expressions: steps that build a job as they are written, and that only the service checks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from ._arrays import as_array
from ._graph import Graph, Target
from ._jobs import Runner
from ._ndarray import ndarray
from ._nodes import Bare, Node, OpStep, Output, Shape
from ._ops import Operand, Ops
from ._tensors import TensorRoutes
from ._trace import noted
from ._wire import numpy_dtype

Expr = ndarray
Store = Mapping[str, Expr] | Mapping[Target, Expr] | Mapping[str | Target, Expr]


def node_of(operand: Operand) -> Node:
    if isinstance(operand, Expr):
        return operand._node if operand._buffer is None else operand._value()
    if isinstance(operand, str | int | float) and not isinstance(operand, np.number):
        return operand
    return Bare(operand) if type(operand) is complex else as_array(operand)


def graph_of(outputs: Sequence[Expr], store: Store | None, runner: Runner | None = None) -> Graph:
    """With a `runner`, the job reads what that service holds. A job that may outlive this process gives none."""
    stored = [(Target(to) if isinstance(to, str) else to, node_of(value)) for to, value in (store or {}).items()]
    return Graph([node_of(output) for output in outputs], stored, service=runner and runner.http)


class LazyOps(Ops[Expr]):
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
        return [Expr._open(self._runner, Output(step, name)) for name in outputs]


class StoredTensor(Expr, TensorRoutes):
    """The name of a stored tensor. In an expression it stands for the version that is there when the job is sent."""

    def __init__(self, runner: Runner, name: str) -> None:
        self._become_open(runner, name)
        self.name = name
        self._http = runner.http

    def __repr__(self) -> str:
        return f"<StoredTensor {self.name}>"

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if spec else repr(self)

    __str__ = __repr__

    def __copy__(self) -> StoredTensor:
        return StoredTensor(self._runner, self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredTensor, (self._runner, self.name)

    def _typed(self) -> tuple[Shape, np.dtype[Any]]:
        info = self.info()
        return info.shape, numpy_dtype(info.dtype)

    def _storage(self) -> NoReturn:
        raise TypeError("a stored tensor changes only by update(), append() or store(); work on its copy()")
