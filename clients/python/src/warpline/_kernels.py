"""Users' own CUDA kernels, which the service compiles and launches."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _trace
from ._arrays import bare_or_array
from ._expr import Expr, node_of
from ._graph import Graph, spell_options
from ._jobs import JOB_OPTIONS, Result, Runner
from ._nodes import Bare, Node, OpStep, Output
from ._ops import Operand
from ._reports import KernelReport

# One to three numbers, x first. In a program, the name of a free extent is a number too.
Extents = int | str | Sequence[int | str]
Defines = Mapping[str, str | int | float]


@dataclass(frozen=True, eq=False)
class Out:
    """An argument that is an output: a new array of zeros with this shape, and the type that its pointer has.

    Only a pointer with no such type, as to void or to a struct, needs `dtype`.
    """

    shape: int | str | Sequence[int | str]
    dtype: DTypeLike | None = None


@dataclass(frozen=True, eq=False)
class InOut:
    """An argument that is an output, and starts as a copy of `value`. The value itself does not change."""

    value: Operand


Argument = Operand | Out | InOut


class Kernel:
    """CUDA C++ that a service runs: `kernel[grid, block](*arguments)`. Nothing is sent until it is used."""

    def __init__(
        self, runner: Runner, source: str | os.PathLike[str], entry: str | None, defines: Defines | None
    ) -> None:
        self._runner = runner
        self.source = source if isinstance(source, str) else Path(source).read_text(encoding="utf-8")
        self.entry = entry
        self.defines = dict(defines or {})

    def __repr__(self) -> str:
        return f"<Kernel {self.entry}>" if self.entry else "<Kernel>"

    def __getitem__(self, configuration: tuple[Extents, Extents]) -> Launch:
        """Its launch as a grid of blocks, like `<<<grid, block>>>`."""
        if not isinstance(configuration, tuple) or len(configuration) != 2:
            raise TypeError("write kernel[grid, block]; shared_bytes= and cluster= go with the arguments")
        return Launch(self, {"grid": configuration[0], "block": configuration[1]})

    def __call__(self, *_: object, **__: object) -> None:
        raise TypeError("say how many threads run it first: kernel[grid, block](...) or kernel.forall(threads)(...)")

    def forall(self, threads: Extents, block: Extents | None = None) -> Launch:
        """Its launch with the smallest grid that has so many threads along each axis. By default a block has 256."""
        return Launch(self, {"threads": threads, "block": block})

    def compile(self, architecture: str | None = None, **options: Any) -> KernelReport:
        """Compiles it and runs nothing, so the service needs no GPU. `architecture` is such as "sm_90"."""
        return self._dry_run(self._step({}, {"architecture": architecture}), options)

    def _step(self, operands: Mapping[str, list[Node]], options: Mapping[str, object]) -> OpStep:
        code = {"source": self.source, "entry": self.entry, "defines": self.defines or None}
        return OpStep("launch", operands, {**code, **options})

    def _dry_run(self, step: OpStep, options: Mapping[str, Any]) -> KernelReport:
        graph = Graph.of_step(step, [], self._runner.http)
        planned = self._runner.dry_run(graph, **options)["kernels"]
        return next(KernelReport._of(it) for it in planned if "entry" in it and graph.id_of(step) in it["steps"])


class Launch:
    """A kernel with its grid and block.

    Arguments go in the kernel's order. A pointer takes an array of its element type, a stored tensor, an expression,
    or an output: `Out(shape)` or `InOut(value)`. A scalar takes a number, or an expression of one element. The kernel
    works on copies, so what it writes to any other argument is lost.

    The options are `shared_bytes` of dynamic shared memory, `cluster`, `repeats` and `check`. A call that runs at once
    also takes those of `Client.run`, such as `device` and `timeout`.
    """

    def __init__(self, kernel: Kernel, configuration: Mapping[str, object]) -> None:
        self._kernel = kernel
        self._runner = kernel._runner
        self._configuration = configuration

    def __call__(self, *arguments: Argument, **options: Any) -> Any:
        """Runs it, prints what it printed, and gives its outputs: an array, a tuple of them, or None.

        In the function of a loop or a program, which is traced and not run, it does what `lazy` does.
        """
        if _trace.current() is not None:
            return self.lazy(*arguments, **options)
        result = self.run(*arguments, **options)
        sys.stdout.write("".join(report.printed for report in result.reports))
        return _as_returned(result.outputs)

    def run(self, *arguments: Argument, **options: Any) -> Result:
        """Runs it, and gives its outputs together with its `report`."""
        of_job = _take_job_options(options)
        step, outputs = self._step(arguments, options)
        return self._runner.run(Graph.of_step(step, outputs, self._runner.http), **of_job)

    def lazy(self, *arguments: Argument, **options: Any) -> Any:
        """The launch as a step of a job, a loop or a program. It gives an expression, or a tuple of them."""
        step, outputs = self._step(arguments, options)
        if not outputs:
            raise ValueError("a lazy launch runs only when an output is needed, and this has none; add an Out or InOut")
        _trace.noted(step)
        return _as_returned([Expr._open(self._runner, output) for output in outputs])

    def dry_run(self, *arguments: Argument, **options: Any) -> KernelReport:
        """As `Kernel.compile`, and it also checks the launch and its arguments."""
        of_job = _take_job_options(options)
        return self._kernel._dry_run(self._step(arguments, options)[0], of_job)

    def _step(self, arguments: Sequence[Argument], options: Mapping[str, object]) -> tuple[OpStep, list[Output]]:
        names = {at: f"out{at}" for at, it in enumerate(arguments) if isinstance(it, Out | InOut)}
        nodes = [_node(argument, names.get(at)) for at, argument in enumerate(arguments)]
        copied = {at: name for at, name in names.items() if isinstance(arguments[at], InOut)}
        step = self._kernel._step({"arguments": nodes}, {**self._configuration, **options, "copied": copied})
        return step, [Output(step, name) for name in names.values()]


def _take_job_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in JOB_OPTIONS if name in options}


def _node(argument: Argument, output: str | None) -> Node:
    if isinstance(argument, Out):
        shape = [argument.shape] if isinstance(argument.shape, int | np.integer | str) else list(argument.shape)
        return Bare(spell_options({"output": output, "shape": shape, "dtype": argument.dtype}))
    if isinstance(argument, InOut):
        return _node(argument.value, None)
    if isinstance(argument, list | tuple):
        return Bare(bare_or_array(argument))
    # The signature gives a scalar its type, so the np.int32(n) that other libraries need is just a number.
    return node_of(argument.item() if isinstance(argument, np.generic) else argument)


def _as_returned(outputs: Sequence[object]) -> object:
    return tuple(outputs) if len(outputs) > 1 else outputs[0] if outputs else None
