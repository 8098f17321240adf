"""An array as text, in NumPy's format and under its print options."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ._core import asarray, joined, ndarray


def text(x: ndarray, convert: Callable[[object], str]) -> str:
    """What `convert`, which is `str` or `repr`, gives for NumPy's array. Of a long one only the edges are fetched."""
    if x._is_traced():
        return f"<traced array of {x.dtype} {x.shape}>"
    x = asarray(x)
    options = np.get_printoptions()
    if x.size <= options["threshold"] or not x.shape:
        return convert(x._host()[()] if x._is_scalar else x._host())
    edge, shown = options["edgeitems"], x
    for axis, extent in enumerate(x.shape):
        if extent > 2 * edge + 1:
            # The one element more makes NumPy print its dots.
            ends = [shown[(slice(None),) * axis + (end,)] for end in (slice(edge + 1), slice(extent - edge, None))]
            shown = ndarray._of(joined([end._value() for end in ends], axis))
    elements = shown._host()
    with np.printoptions(threshold=0):
        if convert is str:
            return str(elements)
        body = "array(" + np.array2string(elements, separator=", ", prefix="array(", suffix=")") + ","
        extras = repr(elements).rpartition("]")[2].lstrip(", \n").replace(str(elements.shape), str(x.shape))
    if extras == ")":
        return body[:-1] + extras
    fits = len(body) - body.rfind("\n") + len(extras) <= options["linewidth"]
    return body + (" " if fits else "\n      ") + extras
