"""Compares an ONNX model, as a running service computes it, with ONNX Runtime on random inputs."""

import argparse
import sys
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import warpline
from numpy.typing import NDArray


def external_data(model: Path) -> dict[str, Path]:
    """The files of weights that a model names, by their locations."""
    tensors = onnx.load(model, load_external_data=False).graph.initializer
    names = {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
    return {name: model.parent / name for name in names}


def random_input(name: str, declared: warpline.TensorType, rows: int, length: int) -> NDArray[Any]:
    """Normal floats, or integers that suit the name: ids of tokens, a mask with some padding, or else 0 and 1."""
    generator = np.random.default_rng(list(name.encode()))
    shape = [it if isinstance(it, int) else length if axis else rows for axis, it in enumerate(declared.shape)]
    if "float" in declared.dtype:
        return generator.standard_normal(shape).astype(declared.dtype)
    if "mask" in name and len(shape) == 2:
        return (np.arange(shape[1]) < np.linspace(shape[1], 1 + shape[1] // 2, shape[0])[:, None]).astype(
            declared.dtype
        )
    return generator.integers(1000 if name == "input_ids" else 2, size=shape).astype(declared.dtype)


def agrees(got: Mapping[str, NDArray[Any]], expected: Mapping[str, NDArray[Any]], tolerance: float) -> bool:
    """Prints each output's largest error, which must be within the tolerance times its largest element."""
    within = []
    for name, peer in expected.items():
        if (got[name].dtype, got[name].shape) != (peer.dtype, peer.shape):
            sys.exit(f"{name} is {got[name].dtype} {got[name].shape}, and should be {peer.dtype} {peer.shape}")
        exact = peer.astype(np.float64)
        error, largest = np.abs(got[name] - exact).max(initial=0), np.abs(exact).max(initial=0)
        print(f"{name} {peer.shape}: largest error {error:.1e}, largest element {largest:.3g}")
        within.append(error <= tolerance * largest)
    return all(within)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an .onnx file, with its external data beside it")
    parser.add_argument("--url", help="the service's; by default WARPLINE_URL, or else localhost:8080")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="default")
    parser.add_argument("--rows", type=int, default=2, help="the extent of a first axis that is free")
    parser.add_argument("--length", type=int, default=32, help="the extent of the other free axes")
    parser.add_argument("--tolerance", type=float, default=1e-4, help="as a share of an output's largest element")
    options = parser.parse_args()

    session = onnxruntime.InferenceSession(options.model, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    with warpline.Client(options.url, device=options.device) as wl:
        program = wl.put_model(
            f"check-{uuid.uuid4().hex}",
            options.model,
            external_data=external_data(options.model),
            precision=options.precision,
        )
        try:
            info = program.info()
            inputs = {
                it.name: random_input(it.name, info.parameters[it.name], options.rows, options.length)
                for it in session.get_inputs()
            }
            got = program._call(inputs)
        finally:
            program.delete()
    print("Its calls are batched." if info.batches else f"Its calls are not batched: {info.reason}")
    return 0 if agrees(got, dict(zip(names, session.run(names, inputs), strict=True)), options.tolerance) else 1


if __name__ == "__main__":
    sys.exit(main())
