"""One call of an op and NumPy's answer to it, as a line of JSON."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Case = dict[str, Any]

# How far an inexact result may lie from NumPy's, in units of its type's epsilon, relative to its largest finite value.
EXACT = 0
FEW_ROUNDINGS = 4  # a library function, or a sum of a few terms in another order
FACTORIZATION = 400  # two backward stable methods, on a small matrix that is well conditioned


def case(
    op: str,
    numpy: Callable[..., Any],
    tolerance: int = EXACT,
    sign_axes: Mapping[str, int] | None = None,
    **fields: Any,
) -> Case:
    """Calls `numpy` with the op's fields. It gives an array, or a dict of them if the op has several outputs.

    `sign_axes` names the outputs whose vectors have no fixed sign, each with the axis that a vector lies along.
    """
    with np.errstate(all="ignore"):
        result = numpy(**fields)
    outputs = {}
    for name, value in (result if isinstance(result, dict) else {"result": result}).items():
        array = np.asarray(value)
        outputs[name] = _tensor(array)
        if tolerance and array.dtype.kind in "fc":
            outputs[name]["tolerance"] = tolerance * float(np.finfo(array.dtype).eps)
        if sign_axes and name in sign_axes:
            axis = sign_axes[name]
            outputs[name] |= _tensor(array * np.sign(np.take(array, [0], axis))) | {"signAxis": axis}
    return {"op": op, "fields": _json(fields), "outputs": outputs}


def refusal(op: str, numpy: Callable[..., Any], **fields: Any) -> Case:
    """A call that NumPy refuses or warns of, and that must get a 422."""
    try:
        with np.errstate(all="raise"):
            numpy(**fields)
    except (ArithmeticError, IndexError, TypeError, ValueError):
        return {"op": op, "fields": _json(fields), "refused": True}
    raise AssertionError(f"NumPy has an answer to {op} of {fields}")


def agrees(fresh: Case, committed: Case) -> bool:
    """Whether two cases are the same, but for the last bits that NumPy's SIMD code and BLAS change from CPU to CPU."""
    outputs, known = fresh.get("outputs", {}), committed.get("outputs", {})
    return repr({**fresh, "outputs": list(outputs)}) == repr({**committed, "outputs": list(known)}) and all(
        _output_agrees(outputs[name], known[name]) for name in outputs
    )


def _output_agrees(fresh: dict[str, Any], committed: dict[str, Any]) -> bool:
    if "tolerance" not in fresh:
        return repr(fresh) == repr(committed)  # repr tells -0.0 from 0.0, and 1 from 1.0
    parts = ("real", "imag") if "real" in fresh else ("data",)
    if {**fresh, **dict.fromkeys(parts)} != {**committed, **dict.fromkeys(parts)}:
        return False
    a, b = (np.array([tensor[part] for part in parts], "float64") for tensor in (fresh, committed))
    scale = abs(a[np.isfinite(a)]).max(initial=0)
    return bool(np.allclose(a, b, rtol=0, atol=fresh["tolerance"] * scale, equal_nan=True))


def _json(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _tensor(value)
    if isinstance(value, dict):
        return {name: _json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json(item) for item in value]
    if isinstance(value, complex):
        return {"real": _float(value.real), "imag": _float(value.imag)}
    return _float(value) if isinstance(value, float) else value


def _tensor(array: Array) -> dict[str, Any]:
    if array.dtype.kind == "c":
        real, imag = (_tensor(part)["data"] for part in (array.real, array.imag))
        return {"dtype": array.dtype.name, "shape": list(array.shape), "real": real, "imag": imag}
    # A float is written with the fewest digits that name it in its own type.
    data = [_float(float(str(x))) for x in array.flat] if array.dtype.kind == "f" else array.ravel().tolist()
    return {"dtype": array.dtype.name, "shape": list(array.shape), "data": data}


def _float(value: float) -> float | str:
    if math.isfinite(value):
        return value
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
