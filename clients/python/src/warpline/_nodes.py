"""Expressions as plain data: steps, and the values that they read."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ._arrays import Array


@dataclass(frozen=True, eq=False)
class Variable:
    """An argument of a traced function: a program's parameter, a value that a loop carries, or its round."""

    name: str


@dataclass(frozen=True, eq=False)
class Bare:
    """Nested lists of numbers that have no type yet."""

    values: object


@dataclass(frozen=True, eq=False, repr=False)
class OpStep:
    op: str
    operands: Mapping[str, Node | list[Node]]
    options: Mapping[str, object]

    def reads(self) -> Iterator[Node]:
        for operand in self.operands.values():
            yield from operand if isinstance(operand, list) else [operand]


@dataclass(frozen=True, eq=False, repr=False)
class CallStep:
    program: str
    version: int
    arguments: Mapping[str, Node]
    op = "call"

    def reads(self) -> Iterator[Node]:
        return iter(self.arguments.values())


@dataclass(frozen=True, eq=False, repr=False)
class LoopStep:
    """A loop. `captured` has all that its body reads from outside."""

    iteration: Variable
    first: Mapping[Variable, Node]
    body: Sequence[Step]
    next: Mapping[Variable, Node]
    until: Node | None
    captured: Sequence[Node]
    options: Mapping[str, object]
    op = "loop"

    def reads(self) -> Iterator[Node]:
        return iter([*self.first.values(), *self.captured])


Step = OpStep | CallStep | LoopStep


@dataclass(frozen=True)
class Output:
    """One of a step's outputs. `name` is None for an op that has only one, and a variable for one that is carried."""

    step: Step
    name: str | Variable | None


# A string is a stored tensor's name. A number is bare, and takes its type from what it meets.
Node = Output | Variable | Bare | Array | str | bool | int | float


def in_order(roots: Sequence[Node], among: Container[Step] | None = None) -> list[Step]:
    """The steps that `roots` need, each after those that it reads. A chain may be too long to recurse along."""
    done: dict[Step, None] = {}

    def waiting(nodes: Iterator[Node]) -> list[Step]:
        steps = [node.step for node in nodes if isinstance(node, Output) and node.step not in done]
        return [step for step in reversed(steps) if among is None or step in among]

    pending = waiting(iter(roots))
    while pending:
        if needed := waiting(pending[-1].reads()):
            pending += needed
        else:
            done[pending.pop()] = None
    return list(done)
