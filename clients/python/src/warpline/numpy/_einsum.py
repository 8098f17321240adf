"""Einstein summation, as a chain of matrix products."""

import itertools
import math
import operator
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ._core import asarray, astype, ndarray, result_type, write_out
from ._elementwise import multiply
from ._manipulation import diagonal, reshape, transpose
from ._products import grouped, matmul, scalar_if_0d
from ._reductions import sum as _sum

__all__ = ["einsum"]

# An index is a letter's place here. The axes under an ellipsis count back from -1, and so come first when sorted.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_Subscripts = Sequence[Any]

# Up to this many operands, every order of products is weighed.
_MOST_FOR_BEST_ORDER = 6


@dataclass(frozen=True, eq=False)
class _Factor:
    """An operand, with an index for each axis."""

    array: ndarray
    indices: tuple[int, ...]

    def axes(self, indices: Iterable[int]) -> tuple[int, ...]:
        return tuple(map(self.indices.index, indices))

    def without_repeats(self) -> "_Factor":
        for first, second in itertools.combinations(range(len(self.indices)), 2):
            if self.indices[first] == self.indices[second]:
                if self.array.shape[first] != self.array.shape[second]:
                    raise ValueError(f"einsum: an index is repeated over axes of unequal length in {self.array.shape}")
                others = (index for axis, index in enumerate(self.indices) if axis not in (first, second))
                return _Factor(diagonal(self.array, 0, first, second), (*others, self.indices[first])).without_repeats()
        return self

    def keeping(self, wanted: set[int]) -> "_Factor":
        """Sums along the other indices."""
        kept = tuple(index for index in self.indices if index in wanted)
        if kept == self.indices:
            return self
        axes = self.axes(index for index in self.indices if index not in wanted)
        return _Factor(_sum(self.array, axis=axes, dtype=self.array.dtype), kept)

    def along(self, indices: Sequence[int]) -> ndarray:
        """The array with an axis for each of these indices, of length 1 for those that it lacks."""
        ordered = transpose(self.array, self.axes(index for index in indices if index in self.indices))
        extents = dict(zip(self.indices, self.array.shape, strict=True))
        return reshape(ordered, tuple(extents.get(index, 1) for index in indices))


def _read(text: str) -> _Subscripts:
    before, ellipsis, after = text.partition("...")
    if bad := [character for character in before + after if character not in _LETTERS]:
        raise ValueError(f"einsum: {bad[0]!r} in the subscripts {text!r} is neither a letter nor part of one '...'")
    return [*map(_LETTERS.index, before), *([...] if ellipsis else []), *map(_LETTERS.index, after)]


def _parse(arguments: Sequence[Any]) -> tuple[Sequence[Any], list[_Subscripts], _Subscripts | None]:
    """The operands, their subscripts and the result's, from a string or from lists that alternate with the operands."""
    if len(arguments) < 2:
        raise ValueError("einsum: give the subscripts and at least one operand")
    if isinstance(arguments[0], str):
        inputs, arrow, output = arguments[0].replace(" ", "").partition("->")
        terms = [_read(term) for term in inputs.split(",")]
        if len(terms) != len(arguments) - 1:
            raise ValueError(f"einsum: the subscripts name {len(terms)} operands, and there are {len(arguments) - 1}")
        return arguments[1:], terms, _read(output) if arrow else None
    paired = len(arguments) // 2 * 2
    lists: list[_Subscripts] = [
        [it if it is ... else operator.index(it) for it in term] for term in (*arguments[1::2], *arguments[paired:])
    ]
    if any(it is not ... and not 0 <= it < len(_LETTERS) for term in lists for it in term):
        raise ValueError(f"einsum: a subscript is not between 0 and {len(_LETTERS) - 1}")
    return arguments[:paired:2], lists[: paired // 2], lists[-1] if len(arguments) > paired else None


def _expanded(subscripts: _Subscripts, rank: int) -> tuple[int, ...]:
    hidden = range(len(subscripts) - 1 - rank, 0)
    indices = tuple(index for it in subscripts for index in (hidden if it is ... else (it,)))
    if len(indices) != rank or list(subscripts).count(...) > 1:
        raise ValueError(f"einsum: an operand has {rank} dimensions, which its {len(subscripts)} subscripts do not fit")
    return indices


def _result_indices(given: _Subscripts | None, inputs: list[int]) -> tuple[int, ...]:
    hidden = {index for index in inputs if index < 0}
    if given is None:
        return tuple(sorted(hidden | {index for index in inputs if inputs.count(index) == 1}))
    if hidden and ... not in given:
        raise ValueError("einsum: the operands have axes under '...', so the result's subscripts need one too")
    indices = _expanded(given, sum(it is not ... for it in given) + len(hidden))
    if len(set(indices)) < len(indices) or not set(indices) <= set(inputs):
        raise ValueError("einsum: each of the result's subscripts must occur there once, and in some operand")
    return indices


def _extents(factors: list[_Factor]) -> dict[int, int]:
    extents: dict[int, int] = {}
    for factor in factors:
        for index, extent in zip(factor.indices, factor.array.shape, strict=True):
            if extents.setdefault(index, extent) == 1:
                extents[index] = extent
            elif extent not in (1, extents[index]):
                raise ValueError(
                    f"einsum: operands of the shapes {[it.array.shape for it in factors]} do not broadcast"
                )
    return extents


def _order(terms: list[set[int]], result: set[int], extents: dict[int, int]) -> tuple[int, list[tuple[int, int]]]:
    """The multiplications of a cheap order of products, and its pairs. Each product goes to the end of the list."""
    if len(terms) == 1:
        return 0, []
    options = []
    for i, j in itertools.combinations(range(len(terms)), 2):
        others = [term for place, term in enumerate(terms) if place not in (i, j)]
        both = terms[i] | terms[j]
        cost = math.prod(extents[index] for index in both)
        options.append((not terms[i] & terms[j], cost, (i, j), [*others, both & result.union(*others)]))
    if len(terms) > _MOST_FOR_BEST_ORDER:
        options = [min(options, key=lambda option: option[:2])]
    return min(
        (cost + later_cost, [pair, *later_pairs])
        for _, cost, pair, rest in options
        for later_cost, later_pairs in [_order(rest, result, extents)]
    )


def _contract(a: _Factor, b: _Factor, wanted: set[int], extents: dict[int, int]) -> _Factor:
    shared = [index for index in a.indices if index in b.indices]
    batch = [index for index in shared if index in wanted]
    summed = [index for index in shared if index not in wanted]
    rows, columns = ([index for index in x.indices if index not in shared] for x in (a, b))
    indices = (*batch, *rows, *columns)
    if not summed:
        return _Factor(multiply(a.along(indices), b.along(indices)), indices)
    if rows or columns:
        left = grouped(a.array, a.axes(batch), a.axes(rows), a.axes(summed))
        product = matmul(left, grouped(b.array, b.axes(batch), b.axes(summed), b.axes(columns)))
        return _Factor(reshape(product, tuple(extents[index] for index in indices)), indices)
    # Products of vectors are one fused reduction, which is faster than a batch of 1 x 1 matrices.
    return _Factor(multiply(a.along(a.indices), b.along(a.indices)), a.indices).keeping(wanted)


def einsum(
    *operands: Any,
    out: ndarray | None = None,
    dtype: Any = None,
    casting: Literal["no", "equiv", "safe", "same_kind", "unsafe"] = "safe",
    order: str = "K",
    optimize: Any = False,
) -> ndarray:
    """Sums products of the operands over their indices, as in `einsum("ij,jk->ik", a, b)`.

    The products are always put in a good order, and the service chooses layouts. So `optimize` and `order` do nothing.
    """
    given, subscripts, output = _parse(operands)
    arrays = [asarray(x) for x in given]
    common = result_type(*arrays, *([] if out is None else [out])) if dtype is None else np.dtype(dtype)
    for x in arrays:
        if not np.can_cast(x.dtype, common, casting):
            raise TypeError(f"einsum: {x.dtype} can't be cast to {common} under the rule {casting!r}")
    factors = [
        _Factor(astype(x, common, copy=False), _expanded(term, x.ndim))
        for x, term in zip(arrays, subscripts, strict=True)
    ]
    result = _result_indices(output, [index for factor in factors for index in factor.indices])
    factors = [factor.without_repeats() for factor in factors]
    extents = _extents(factors)

    def wanted(others: Iterable[_Factor]) -> set[int]:
        return set(result).union(*(other.indices for other in others))

    # An axis of length 1 that broadcasts is dropped, and then an index that only one operand has is summed there.
    factors = [
        it.keeping(
            {index for index, extent in zip(it.indices, it.array.shape, strict=True) if extent == extents[index]}
        )
        for it in factors
    ]
    factors = [it.keeping(wanted(other for other in factors if other is not it)) for it in factors]
    for i, j in _order([set(it.indices) for it in factors], set(result), extents)[1]:
        b, a = factors.pop(j), factors.pop(i)
        factors.append(_contract(a, b, wanted(factors), extents))
    return write_out(scalar_if_0d(transpose(factors[0].array, factors[0].axes(result))), out)
