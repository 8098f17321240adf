"""The Java client's built jar, outside the checkout and on the default JDK."""

import json
import re
import shutil
import urllib.request

import numpy as np
from numpy.testing import assert_array_equal

TOUR = """\
matmul: float32 [2, 2] [19.0, 22.0, 43.0, 50.0]
concat: float32 [4, 2] [1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0]
topk: int64 [2, 1] [1.0, 1.0]
array: float32 [] [3.0]
float: float64 [1] [200.0]
fill: float32 [1, 2] [0.0, 0.0]
seed: true
invalid: 422 invalid_data
warned: invalid_data q
checkpoint: [java-v1.layer.kernel]
scratch: 2 1 1
append: 1
rows: float32 [1, 2] [0.0, -1.0]
stale: 412 precondition_failed
job: int8 [2, 2] [1.0, 0.0, 3.0, 0.0]
background: int8 [2, 2] [1.0, 0.0, 3.0, 0.0]
once: true
status: SUCCEEDED
stored: float32 [2, 2] [1.0, -2.0, 3.0, -4.0]
taken: 412 precondition_failed
replayed: true
taken by a job: 412 precondition_failed
late: 409 conflict
gone: 404 not_found
shapes: 422 shape_mismatch
failed: 422 invalid_data
after a failure: 424 dependency_failed
webhook: 422 invalid_argument
loop: float64 [] [1.4142135]
converged: [1] after [5]
unconverged: 422 not_converged
saved: 1 [batch, 2] true
program: [[3.0, 7.0], [7.0, 15.0]]
bare: float32 [1, 2] [2.0, 4.0]
pinned: [1, 2] [[3.0, 7.0], [7.0, 15.0]]
at once: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]
program in the background: float32 [2, 2] [2.0, 4.0, 6.0, 8.0]
program in a loop: float32 [2, 2] [8.0, 16.0, 24.0, 32.0]
wrong extent: 422 shape_mismatch
deleted: 404 not_found
timings: [decode, queue, compile, upload, compute, download, total] true
"""
KERNELS = """\
2048 Parameter[type=const float*, dtype=Optional[float32], isPointer=true, isConst=true] Optional.empty
tiled_product<16> [2, 3, 1] 2148
kernel_refused
compile_failed with the log
invalid_dtype
[2, 1, 1]
true
{twice=TensorType[dtype=float32, shape=[n]]}
"""


def test_the_client_knows_which_fields_of_the_catalogue_take_lists(clients, url, key):
    source = (clients / "java/src/main/java/io/warpline/client/StepList.java").read_text()
    known = set(re.findall(r'"(\w+)"', re.search(r"LIST_OPTIONS =(.*?);", source, re.DOTALL)[1]))
    with urllib.request.urlopen(
        urllib.request.Request(f"{url}/v1/ops", None, {"Authorization": f"Bearer {key}"})
    ) as it:
        ops = json.load(it)["ops"]

    assert known == {option["name"] for op in ops for option in op["options"] if '"array"' in json.dumps(option)}
    assert {operand["name"] for op in ops for operand in op["operands"] if operand.get("list")} == {
        "arguments",
        "arrays",
    }


def test_kernels_are_compiled_and_checked(run, clients, jar):
    program, examples = clients / "tests/programs/KernelUser.java", clients.parent / "examples/kernels"
    assert run("java", "-XX:TieredStopAtLevel=1", "-cp", jar, program, examples) == KERNELS


def test_a_program_runs_on_the_jar_and_trades_files_with_numpy(run, clients, jar, tmp_path, rng):
    shutil.copy(jar, tmp_path)
    tour = "io/warpline/tour/Tour.java"
    (tmp_path / tour).parent.mkdir(parents=True)
    shutil.copy(clients / "java/src/test/java" / tour, tmp_path / tour)

    cube = rng.integers(-100, 100, (2, 3, 4))
    arrays = [cube.astype(dtype) for dtype in ["?", "i1", "u1", ">i2", "u2", "i4", ">u4", "i8", "u8", "f4", ">f8"]]
    every_half = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    arrays += [cube.T, np.array(2.5), np.zeros((0, 3)), every_half]
    files = [tmp_path / f"{index}.npy" for index in range(len(arrays))]
    for index, (file, array) in enumerate(zip(files, arrays, strict=True)):
        with file.open("wb") as out:
            np.lib.format.write_array(out, array, version=(index % 3 + 1, 0))

    assert run("java", "-XX:TieredStopAtLevel=1", "-cp", "warpline-client.jar", tour, *files) == TOUR
    for file, array in zip(files, arrays, strict=True):
        assert_array_equal(np.load(f"{file}.back"), array.astype(array.dtype.name), strict=True)
        assert_array_equal(json.loads(file.with_suffix(".npy.doubles").read_text()), array.astype(float).ravel())
