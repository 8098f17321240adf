"""Expressions as plain data, and the job document that computes them."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array


@dataclass(frozen=True)
class Target:
    """Where a job stores a value, when a name alone won't do.

    `if_match` is the version that it must replace, and without `replace` the name must be free. If either does not
    hold, the job raises `ConflictError` and stores nothing.
    """

    name: str
    durable: bool = True
    ttl: float | None = None
    if_match: int | None = None
    replace: bool = True

    def _clause(self) -> dict[str, object]:
        options = {"name": self.name, "durable": self.durable, "ttl": self.ttl, "if_match": self.if_match}
        return spell_options(options | {"if_none_match": None if self.replace else "*"})


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    op: str
    operands: Mapping[str, "Node | list[Node]"]
    options: Mapping[str, object]


@dataclass(frozen=True)
class Output:
    """One of a step's outputs; `name` is None for an op that has only one."""

    step: Step
    name: str | None


# A string is a stored tensor's name. A number is bare, and takes its type from what it meets.
Node = Output | Array | str | bool | int | float


def spell_options(options: Mapping[str, object]) -> dict[str, object]:
    """Options as the service spells them, without those that are None."""
    spelled = {}
    for name, value in options.items():
        first, *rest = name.split("_")
        if value is not None:
            camel_case = first + "".join(map(str.capitalize, rest))
            spelled[camel_case] = _dtype_name(value) if name.endswith("dtype") else value
    return spelled


def _dtype_name(dtype: Any) -> str:
    """The service's name for any of NumPy's spellings of a type, such as "f4" or `np.single`."""
    with contextlib.suppress(TypeError):
        return str(np.dtype(dtype).name)
    # NumPy may not know "bfloat16". The service does, and lists its types if this is none of them.
    return str(dtype)


class Graph:
    """The job that gives `outputs` and keeps `stored`. What is used twice is sent, or computed, once."""

    def __init__(self, outputs: Sequence[Node], stored: Sequence[tuple[Target, Node]]) -> None:
        roots = [*outputs, *(node for _, node in stored)]
        if not roots:
            raise ValueError("the job has nothing to compute; give an expression, or store=")
        steps = _in_order(roots)
        # A step or an input would hide a stored tensor of the same name.
        self._taken = {node for node in itertools.chain(roots, *map(_operands, steps)) if isinstance(node, str)}
        self._names: dict[int, str] = {}
        self.inputs: dict[str, object] = {}
        # A job needs a step, even to hand back or to store what it was given.
        listed = [self._write(step) for step in steps or [Step("full", {"value": 0}, {"shape": []})]]
        self.outputs = [self._name(node) for node in outputs]
        store = {self._name(node): target._clause() for target, node in stored}
        if len(store) < len(stored):
            raise ValueError("one value is stored under two names; store it once, and copy it in another job")
        self.document: dict[str, object] = {"steps": listed, "outputs": self.outputs, "store": store}

    def _write(self, step: Step) -> dict[str, Any]:
        operands = {
            field: [self._operand(item) for item in node] if isinstance(node, list) else self._operand(node)
            for field, node in step.operands.items()
        }
        return {**operands, **spell_options(step.options), "id": self._label(step, step.op), "op": step.op}

    def _operand(self, node: Node) -> object:
        return node if isinstance(node, int | float) else self._name(node)

    def _name(self, node: Node) -> str:
        if isinstance(node, str):
            return node
        if isinstance(node, Output):
            return self._names[id(node.step)] + (f".{node.name}" if node.name else "")
        name = self._label(node, "input")
        self.inputs[name] = node
        return name

    def _label(self, thing: object, kind: str) -> str:
        if id(thing) not in self._names:
            name = f"{kind}-{len(self._names)}"
            while any(taken.partition(".")[0] == name for taken in self._taken):
                name = "_" + name
            self._names[id(thing)] = name
        return self._names[id(thing)]


def _operands(step: Step) -> Iterator[Node]:
    for operand in step.operands.values():
        yield from operand if isinstance(operand, list) else [operand]


def _in_order(roots: Sequence[Node]) -> list[Step]:
    """Each step after those that it reads. It does not recurse, since a job can be a chain of a thousand."""
    done: dict[Step, None] = {}
    pending = [node.step for node in reversed(roots) if isinstance(node, Output)]
    while pending:
        needed = [node.step for node in _operands(pending[-1]) if isinstance(node, Output) and node.step not in done]
        if needed:
            pending += reversed(needed)
        else:
            done[pending.pop()] = None
    return list(done)
