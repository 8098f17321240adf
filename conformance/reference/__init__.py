"""Each op in NumPy. A function takes the op's fields, and raises TypeError for types that the op must refuse."""

from collections.abc import Callable

from conformance.expected import Expected, Outputs
from conformance.reference import (
    complex_numbers,
    fourier,
    functions,
    indexing,
    linear_algebra,
    matmul,
    network,
    order,
    random,
    reduction,
    shape,
    vector,
)

OPS: dict[str, Callable[..., Expected | Outputs]] = {
    **vector.OPS,
    **functions.OPS,
    **reduction.OPS,
    **order.OPS,
    **shape.OPS,
    **indexing.OPS,
    **linear_algebra.OPS,
    **fourier.OPS,
    **network.OPS,
    **random.OPS,
    **complex_numbers.OPS,
    "matmul": matmul.matmul,
}
OPS.update(complex_numbers.extend(OPS))
