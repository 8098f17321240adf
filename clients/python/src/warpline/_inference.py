"""Finds the type and shape of an expression whose steps did not state them, by a dry run on the service."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from ._graph import Graph
from ._jobs import Runner
from ._nodes import CallStep, Node, OpStep, Output, Shape, Step, Value, Variable, in_order
from ._wire import numpy_dtype


def infer(runner: Runner, node: Node) -> tuple[Shape, np.dtype[Any]]:
    while isinstance(node, Variable):
        node = _like(node)
    if isinstance(node, Value | np.ndarray):
        return node.shape, node.dtype
    ((dtype, shape),) = runner.plan(Graph([_Outline().of(node)], service=runner.http))
    return shape, numpy_dtype(dtype)


def _like(variable: Variable) -> Node:
    variable.was_inspected = True
    return variable.like


class _Outline:
    """Copies an expression with zeros for each tensor whose type and shape are known, so a dry run sends no data."""

    def __init__(self) -> None:
        self._copies: dict[Step, Step] = {}

    def of(self, node: Node) -> Node:
        if isinstance(node, Variable):
            return self.of(_like(node))
        if isinstance(node, Value | np.ndarray):
            return Output(OpStep("full", {"value": 0}, {"shape": node.shape, "dtype": node.dtype}), None)
        if not isinstance(node, Output):
            return node
        if isinstance(node.name, Variable):  # A loop's result is like its first value.
            return self.of(node.name)
        if node.step.op == "loop":
            return self.of(np.zeros((), bool if node.name == "converged" else np.int64))
        if node.step not in self._copies:
            for step in in_order([node]):
                if step not in self._copies:
                    self._copies[step] = self._copy(step)
        return Output(self._copies[node.step], node.name)

    def _copy(self, step: Step) -> Step:
        if isinstance(step, CallStep):
            return dataclasses.replace(step, arguments={name: self.of(it) for name, it in step.arguments.items()})
        if isinstance(step, OpStep):
            operands = {
                field: [self.of(item) for item in it] if isinstance(it, list) else self.of(it)
                for field, it in step.operands.items()
            }
            return OpStep(step.op, operands, step.options)
        return step
