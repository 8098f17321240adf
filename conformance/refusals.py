"""The matmul and search calls, and the block sizes, that a kernel may refuse. A test must ask here to allow one."""

from conformance.dtypes import is_float

SPLIT_FLOAT_MIN_K = 64


def may_refuse(kernel: str, dtype: str, k: int, output: str | None = None, precision: str = "default") -> bool:
    """Whether a matmul kernel may refuse ordinary values."""
    if kernel in ("cublas", "openblas"):
        return not is_float(dtype)
    if kernel in ("split_f16", "split_tf32"):
        return dtype != "float32" or k < SPLIT_FLOAT_MIN_K or precision == "strict"
    if kernel == "split_i8":
        return (output or dtype) not in ("int32", "uint32")
    return False


def may_refuse_search(kernel: str, corpus: str) -> bool:
    return kernel == "search_screen" and corpus not in ("int8", "uint8", "float16", "bfloat16", "float32")


BLOCKS = {
    "elementwise_tiled": (128, 256, 512, 1024),
    "tiled": (64, 256, 1024),
    "register_tiled": (256,),
    "reduce_rows": (32, 64, 128, 256, 512, 1024),
    "reduce_columns": (32, 64, 128, 256, 512, 1024),
    "cublas": (),
    "split_f16": (),
    "split_tf32": (),
    "split_i8": (),
}


def may_refuse_block(kernel: str, block: int) -> bool:
    """Whether a GPU kernel may refuse this many threads a block."""
    return block not in BLOCKS.get(kernel, range(1, 1025))
