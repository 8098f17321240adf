"""Series and data frames as operands. NumPy hands them to pandas, which keeps their labels and skips missing values."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from ._core import host

F = TypeVar("F", bound=Callable[..., Any])


def is_labelled(x: object) -> bool:
    return hasattr(type(x), "__pandas_priority__") and hasattr(x, "axes")


def with_labels(result: Any, operands: Sequence[Any]) -> Any:
    """An elementwise result, fetched and given the labels of the operands if any of them has labels."""
    labelled = [x for x in operands if is_labelled(x)]
    if not labelled:
        return result
    if isinstance(result, tuple):
        return tuple(with_labels(part, labelled) for part in result)
    first = labelled[0]
    for x in labelled:
        if x.shape != result.shape or not all(a.equals(b) for a, b in zip(x.axes, first.axes, strict=True)):
            raise ValueError("the operands' labels don't all fit the result; align them in pandas, or pass to_numpy()")
    named = {"name": first.name} if first.ndim == 1 and all(x.name == first.name for x in labelled) else {}
    return type(first)(host(result), *first.axes, **named)


def keeps_labels(function: F) -> F:
    """Marks a function whose result has the labels of its first operand."""

    @functools.wraps(function)
    def call(a: Any, *arguments: Any, **options: Any) -> Any:
        result = function(a, *arguments, **options)
        return with_labels(result, [a, *arguments, *options.values()]) if is_labelled(a) else result

    return cast(F, call)


def refuses_gaps(function: F) -> F:
    """Marks a function for which pandas would skip the missing values, where an array gives NaN."""

    @functools.wraps(function)
    def call(a: Any, *arguments: Any, **options: Any) -> Any:
        if is_labelled(a) and a.isna().to_numpy().any():
            raise ValueError(
                f"this {type(a).__name__} has missing values, which pandas would skip; "
                f"call its own {function.__name__}(), or pass dropna()"
            )
        return function(a, *arguments, **options)

    return cast(F, call)
