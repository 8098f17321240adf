"""The class of the elementwise functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._values import record
from . import _ufunc_folds as folds
from ._core import ArrayLike, DType, apply, as_dtype, asarray, broadcast_shapes, ndarray, write_out
from ._manipulation import broadcast_to, reshape
from ._pandas import with_labels
from ._ufunc_types import as_arguments, as_array, as_mask, operand, resolve, select, shape_of, type_of

__all__ = ["ufunc"]

_PLAIN_FLOATS = np.dtype("float32"), np.dtype("float64")


class ufunc:
    """An elementwise function, with the keywords and methods of NumPy's.

    `model` is NumPy's ufunc with the same types. `formula` is an op of the service, or a function of arrays that
    already have the loop's types. `of_complex` takes its place for complex operands.
    """

    signature = None

    def __init__(
        self,
        model: np.ufunc,
        formula: str | Callable[..., Any],
        name: str | None = None,
        of_complex: Callable[..., ndarray] | None = None,
    ) -> None:
        self._model = model
        self._formula = formula
        self._of_complex = of_complex or formula
        # The output's type for each float type that the model has a loop for, with every input in that type.
        self._float_outputs = {
            dtype: np.dtype(loop[-1])
            for dtype in _PLAIN_FLOATS
            for loop in model.types
            if loop.startswith(dtype.char * model.nin + "->")
        }
        self.__name__ = name or model.__name__
        self.__module__ = __package__  # where pickle finds it by its name
        self.nin: int = model.nin
        self.nout: int = model.nout
        self.nargs: int = model.nargs
        self.identity: Any = model.identity

    def __repr__(self) -> str:
        return f"<ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(
        self,
        *args: ArrayLike,
        out: Any = None,
        where: ArrayLike = True,
        dtype: Any = None,
        casting: str = "same_kind",
        order: str = "K",
        subok: bool = True,
    ) -> Any:
        is_plain = out is None and where is True and dtype is None and casting == "same_kind"
        if is_plain and len(args) == self.nin and (result := self._of_floats(args[0], args[-1])) is not None:
            return result
        outs = self._outputs(args, out)
        operands = [operand(x) for x in args[: self.nin]]
        loop = self._loop(operands, outs, dtype, casting)
        mask = as_mask(where)
        if mask is not None and loop[1].kind in "iu" and self._model in _PARTIAL:
            # What is left out must not be reported as a division by 0 or a negative power.
            operands[-1] = select(mask, operands[-1], 1, loop[self.nin - 1])
        results = self._compute(operands, loop)
        delivered = [_deliver(result, target, mask) for result, target in zip(results, outs, strict=True)]
        answer = delivered[0] if self.nout == 1 else tuple(delivered)
        return with_labels(answer, args) if outs[0] is None else answer

    def _of_floats(self, a: Any, b: Any) -> ndarray | None:
        """A short way for the commonest call: one op, on float arrays of one type or on one and a Python float."""
        x = a if type(a) is ndarray else b
        if type(self) is not ufunc or type(x) is not ndarray or not isinstance(self._formula, str):
            return None
        dtype, shape = x.dtype, x.shape
        if (output := self._float_outputs.get(dtype)) is None:
            return None
        for given in a, b:
            if not (type(given) is float or (type(given) is ndarray and given.dtype == dtype)):
                return None
            if type(given) is ndarray and given.shape != shape:
                shape = broadcast_shapes(shape, given.shape)
        nodes = [float(dtype.type(it)) if type(it) is float else it._value() for it in (a, b)[: self.nin]]
        fields = dict(zip("x" if self.nin == 1 else "ab", nodes, strict=True))
        return ndarray._of(record(self._formula, fields, shape, output), scalar=True)

    def _outputs(self, args: tuple[Any, ...], out: Any) -> tuple[Any, ...]:
        if not self.nin <= len(args) <= self.nargs:
            raise TypeError(
                f"{self.__name__}() takes from {self.nin} to {self.nargs} positional arguments, and got {len(args)}"
            )
        if out is None or out is Ellipsis:
            outs = args[self.nin :] + (None,) * (self.nargs - len(args))
        elif len(args) > self.nin:
            raise TypeError("out is given both by position and by keyword")
        else:
            outs = out if isinstance(out, tuple) else (out,)
        if len(outs) != self.nout:
            raise ValueError(f"out needs one entry for each of the {self.nout} outputs of {self.__name__}")
        if not all(it is None or isinstance(it, ndarray | np.ndarray) for it in outs):
            raise TypeError("out must hold arrays")
        return outs

    def _loop(
        self, operands: list[Any], outs: tuple[Any, ...], dtype: Any = None, casting: str = "same_kind"
    ) -> tuple[DType, ...]:
        types = (*map(type_of, operands), *(None if it is None else it.dtype for it in outs))
        signature = (None,) * self.nin + (None if dtype is None else as_dtype(dtype),) * self.nout
        try:
            return resolve(self._model, types, signature, casting)
        except TypeError as error:
            if self.__name__ == self._model.__name__:
                raise
            raise TypeError(str(error).replace(self._model.__name__, self.__name__)) from None

    def _compute(self, operands: list[Any], loop: tuple[DType, ...]) -> tuple[ndarray, ...]:
        inputs = loop[: self.nin]
        shape = broadcast_shapes(*map(shape_of, operands))
        formula = self._of_complex if inputs[0].kind == "c" else self._formula
        if isinstance(formula, str):
            fields = dict(zip("x" if self.nin == 1 else "ab", as_arguments(operands, inputs), strict=True))
            return (apply(formula, fields, shape, loop[-1], raises=ValueError),)
        results = formula(*map(as_array, operands, inputs))
        return results if isinstance(results, tuple) else (results,)

    def outer(self, a: ArrayLike, b: ArrayLike, /, **keywords: Any) -> Any:
        """The function of every pair of an element of `a` and one of `b`."""
        if self.nin != 2:
            raise ValueError(f"outer needs a function of two operands, and {self.__name__} takes one")
        a, b = asarray(a), asarray(b)
        return self(reshape(a, a.shape + (1,) * b.ndim), b, **keywords)

    def reduce(
        self,
        array: ArrayLike,
        axis: Any = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = folds.ABSENT,
        where: ArrayLike = True,
    ) -> ndarray:
        """Folds axes away with this function."""
        x, out = asarray(array), _only(out)
        loop = self._fold_type("reduce", x, dtype, out)
        return folds.store(folds.reduce(self, x, axis, loop, bool(keepdims), initial, as_mask(where)), out)

    def accumulate(self, array: ArrayLike, axis: int = 0, dtype: Any = None, out: Any = None) -> ndarray:
        """The reduction of each prefix along an axis."""
        x, out = asarray(array), _only(out)
        return folds.store(folds.accumulate(self, x, axis, self._fold_type("accumulate", x, dtype, out)), out)

    def reduceat(
        self, array: ArrayLike, indices: ArrayLike, axis: int = 0, dtype: Any = None, out: Any = None
    ) -> ndarray:
        """The reduction of each run that starts at one of the indices and ends before the next."""
        x, out = asarray(array), _only(out)
        return folds.store(folds.reduceat(self, x, indices, axis, self._fold_type("reduceat", x, dtype, out)), out)

    def at(self, a: ndarray, indices: Any, b: ArrayLike = None, /) -> None:
        """Applies the function in place to `a[indices]`, once for each time that an element is named."""
        if not isinstance(a, ndarray):
            raise TypeError(f"{self.__name__}.at changes its first operand, which must be an array of warpline.numpy")
        if self.nout != 1 or (b is None) != (self.nin == 1):
            raise ValueError(
                f"{self.__name__}.at needs a function with one output, and a value for each of its operands"
            )
        others = [] if b is None else [asarray(b)]
        folds.at(self, a, indices, others, self._loop([a, *others], (None,))[-1])

    def _fold_type(self, method: str, x: ndarray, dtype: Any, out: Any) -> DType:
        if (self.nin, self.nout) != (2, 1):
            raise ValueError(f"{method} needs a function of two operands with one output, which {self.__name__} is not")
        types = (None if out is None else out.dtype, x.dtype, None)
        signature = (None if dtype is None else as_dtype(dtype), None, None)
        return resolve(self._model, types, signature, "unsafe", reduction=True)[0]


#: The functions that have no answer for some integers.
_PARTIAL = (np.floor_divide, np.remainder, np.fmod, np.divmod, np.power, np.reciprocal)


class comparison(ufunc):
    """A comparison, which takes any Python integer beside an array of integers."""

    def _compute(self, operands: list[Any], loop: tuple[DType, ...]) -> tuple[ndarray, ...]:
        if loop[0].kind in "iu":
            limits = np.iinfo(loop[0])
            outside = [type(x) is int and not limits.min <= x <= limits.max for x in operands]
            if any(outside):
                # Every element compares with such a number as 0 does.
                answer = bool(self._model(*(x if type(x) is int else 0 for x in operands)))
                return (broadcast_to(asarray(answer), broadcast_shapes(*map(shape_of, operands))).copy(),)
        return super()._compute(operands, loop)


class exponentiation(ufunc):
    """A power, which looks at an exponent that is a scalar."""

    def _compute(self, operands: list[Any], loop: tuple[DType, ...]) -> tuple[ndarray, ...]:
        base, exponent = operands
        if not isinstance(exponent, ndarray):
            if loop[0].kind == "i" and exponent < 0:
                raise ValueError("an integer has no negative power; convert the base to a float type")
            if exponent == 2:
                x = as_array(base, loop[0])
                return (apply("square", {"x": x}, x.shape, x.dtype),)
        return super()._compute(operands, loop)


def _only(out: Any) -> Any:
    if isinstance(out, tuple):
        (out,) = out
    return None if out is Ellipsis else out


def _deliver(result: ndarray, out: Any, mask: ndarray | None) -> ndarray:
    if out is None:
        # With no out, NumPy leaves what the mask excludes undefined.
        return result if mask is None else select(mask, result, 0, result.dtype)
    if mask is not None:
        result = select(mask, result, asarray(out), out.dtype)
    return write_out(result, out, "unsafe")  # The cast was checked with the loop.
