"""Traces a program whose function needs shapes that have free extents.

The function is traced twice, with other numbers for those extents. If it makes the same steps both times, they do not
depend on the extents. A reshape may differ in one extent, which becomes -1. A launch by `threads` may differ in
numbers that are the extents themselves, which become their names.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._nodes import Node, OpStep, Output

_FIRST_EXTENTS = 211, 1009
# The names of the free extents, by their numbers in the two trials.
Words = Mapping[tuple[int, int], str]


def has_any(declared: Mapping[str, Any]) -> bool:
    return any(isinstance(extent, str) for extent in declared["shape"])


def _trial_extents(declared: Mapping[str, Mapping[str, Any]]) -> list[dict[str, int]]:
    words = list(dict.fromkeys(word for it in declared.values() for word in it["shape"] if isinstance(word, str)))
    return [{word: first + 2 * place for place, word in enumerate(words)} for first in _FIRST_EXTENTS]


def trials(declared: Mapping[str, Mapping[str, Any]]) -> Iterator[dict[str, Node]]:
    """For each trial, a tensor like each parameter, with a different number for each free extent."""
    for numbers in _trial_extents(declared):
        yield {
            name: Output(OpStep("full", {"value": 0}, {**it, "shape": [numbers.get(n, n) for n in it["shape"]]}), None)
            for name, it in declared.items()
        }


def generalized(
    declared: Mapping[str, Mapping[str, Any]],
    first: Mapping[str, Any],
    second: Mapping[str, Any],
    constants: Mapping[str, Any],
    others: Mapping[str, Any],
) -> dict[str, Any]:
    """The document that serves any extents, from those of the two trials and their constants."""
    smaller, larger = _trial_extents(declared)
    steps = _merged(first["steps"], second["steps"], {(smaller[word], larger[word]): word for word in smaller})
    if first["outputs"] != second["outputs"] or _contents(constants) != _contents(others):
        raise _dependent("its constants or outputs")
    return {**first, "steps": steps}


def _merged(first: list[dict[str, Any]], second: list[dict[str, Any]], words: Words) -> list[dict[str, Any]]:
    merged = []
    for one, other in zip(first, second, strict=False):
        if one.get("op") == other.get("op") == "loop":
            one = one | {"steps": _merged(one["steps"], other["steps"], words)}
            other = other | {"steps": one["steps"]}
        elif one.get("op") == other.get("op") == "reshape" and len(one["shape"]) == len(other["shape"]):
            shape = [a if a == b else -1 for a, b in zip(one["shape"], other["shape"], strict=True)]
            if shape.count(-1) <= 1:
                one, other = one | {"shape": shape}, other | {"shape": shape}
        elif one.get("op") == other.get("op") == "launch" and "threads" in one:
            # A grid is left alone, since one that is rounded up from an extent may be the same in both trials.
            one, other = _with_names(one, other, words)
        # As text, NaN equals itself.
        if repr(one) != repr(other):
            raise _dependent(f"the fields of its {one.get('op', 'call')}")
        merged.append(one)
    if len(first) != len(second):
        raise _dependent("its steps")
    return merged


def _with_names(one: Any, other: Any, words: Words) -> tuple[Any, Any]:
    """The two trials' JSON, with an extent's name wherever each has its number for that extent."""
    if isinstance(one, dict) and isinstance(other, dict) and list(one) == list(other):
        ones, others = _with_names(list(one.values()), list(other.values()), words)
        return dict(zip(one, ones, strict=True)), dict(zip(one, others, strict=True))
    if isinstance(one, list | tuple) and isinstance(other, list | tuple) and len(one) == len(other):
        pairs = [_with_names(a, b, words) for a, b in zip(one, other, strict=True)]
        return [a for a, _ in pairs], [b for _, b in pairs]
    if isinstance(one, int) and isinstance(other, int) and (one, other) in words:
        return words[one, other], words[one, other]
    return one, other


def _contents(constants: Mapping[str, Any]) -> list[object]:
    arrays = {name: np.asarray(it) for name, it in constants.items()}
    return [(name, it.dtype, it.shape, it.tobytes()) for name, it in arrays.items()]


def _dependent(what: str) -> TypeError:
    return TypeError(
        f"the function can't be saved with a free extent, since {what} change with that extent or from call to call; "
        "give the parameter a fixed shape, or use wl.lazy's ops, or for a kernel forall() and the extent's name"
    )
