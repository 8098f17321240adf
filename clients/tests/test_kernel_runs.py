"""Real launches from both clients, on the service's stand-in for NVIDIA's driver.

The stand-in does the work of a few kernels on the CPU, by their names, and runs no built-in op. So these tests cover
all between a client and the driver, and say nothing of the compiled code.
"""

import os
import shutil
import subprocess

import numpy as np
import pytest
import warpline
from numpy.testing import assert_array_equal
from warpline import InOut, Out

from harness.service import ROOT, Service

STAND_IN = ROOT / "service/src/test/resources/stand-in"
EXAMPLES = ROOT / "examples/kernels"
X = np.arange(1000, dtype=np.float32)


@pytest.fixture(scope="module")
def url(tmp_path_factory, key):
    if not shutil.which("gcc"):
        pytest.skip("needs gcc, to build the stand-in driver")
    folder = tmp_path_factory.mktemp("stand-in")
    build = ["gcc", "-shared", "-fPIC", "-O2", "-pthread", "-Wl,-soname,libcuda.so.1", "-o", folder / "libcuda.so.1"]
    subprocess.run([*build, "libcuda.c", "kernels.c"], cwd=STAND_IN, check=True)
    libraries = os.pathsep.join(filter(None, [str(folder), os.environ.get("WARPLINE_CUDA_LIBRARY_PATH")]))
    settings = [f"--warpline.auth.keys.tests={key}", "--warpline.kernels.tenants=tests", "--warpline.cuda.cublas=none"]
    with Service("cuda", folder / "log", settings, {"WARPLINE_CUDA_LIBRARY_PATH": libraries}) as service:
        service.await_ready(600)
        yield service.url


@pytest.fixture
def add(wl):
    return wl.kernel(EXAMPLES / "vector_add.cu")


def test_a_call_gives_its_output(wl, add):
    assert_array_equal(add[4, 256](X, X[::-1], Out(1000), np.int32(1000)), np.full(1000, 999, "f4"), strict=True)
    assert_array_equal(add[1, 2]([1, 2], wl.put("b", X[:2]), InOut(X[:3]), 2), np.float32([1, 3, 2]), strict=True)


def test_a_call_with_no_output_prints(wl, capsys):
    assert wl.kernel(EXAMPLES / "hello.cu")[2, 1]() is None
    assert capsys.readouterr().out == "Hello from thread 0 of block 0\nHello from thread 0 of block 1\n"


def test_a_run_has_its_report_and_prints_nothing(wl, capsys):
    x = np.int32([1, 2])
    result = wl.kernel(STAND_IN / "kernels.cu", "add_to")[1, 32].run(InOut(x), 5, 2, repeats=3, timeout=60)
    assert (result[0].tolist(), x.tolist(), capsys.readouterr().out) == ([6, 7], [1, 2], "")
    report = result.report
    assert (report.entry, report.block, report.printed, report.ptx) == ("add_to", (32, 1, 1), "adding 5\n", None)
    assert 0 < report.min_ms <= report.ms <= report.max_ms
    assert 0 < report.occupancy <= 1


def test_lazy_launches_make_one_job_which_may_store_and_run_in_the_background(wl, add):
    twice = add[4, 256].lazy(X, X, Out(1000), 1000)
    thrice = add[8, 128].lazy(twice, X, Out(1000), 1000)
    for result in wl.run(thrice, store={"twice": twice}), wl.submit(thrice).result():
        assert_array_equal(result[0], 3 * X)
        assert [report.grid[0] for report in result.reports] == [4, 8]
    assert_array_equal(wl.tensor("twice").get(), 2 * X)


def test_a_traced_program_serves_any_length(wl, add):
    program = wl.put_program("twice", lambda x: add.forall(len(x))(x, x, Out(x.shape), len(x)), {"x": ("f4", ["n"])})
    for n in 1, 211, 1000:
        assert_array_equal(program(X[:n]), 2 * X[:n], strict=True)


def test_a_failure_shows_what_was_printed(wl):
    with pytest.raises(warpline.InvalidRequestError, match=r"(?s)assert\(x < limit\).*printed:\nchecking 7$") as caught:
        wl.kernel(STAND_IN / "kernels.cu", "expect_below")[1, 1](7, 3)
    assert (caught.value.code, caught.value.printed) == ("kernel_failed", "checking 7\n")


def test_the_java_client(run, clients, jar):
    program = clients / "tests/programs/KernelRunner.java"
    assert run("java", "-XX:TieredStopAtLevel=1", "-cp", jar, program, STAND_IN / "kernels.cu").splitlines() == [
        "[6, 7] adding 5",
        "timed: true",
        "in the background: [11, 12] 2",
        "kernel_failed checking 7 true",
    ]
