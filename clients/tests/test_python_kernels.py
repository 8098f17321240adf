"""Users' own kernels from Python. This service has no GPU, so it compiles and checks them, and runs none."""

import pickle

import numpy as np
import pytest
import warpline
from warpline import InOut, Out

SCALE = "__global__ void scale(float* x, float by, int n) { if (threadIdx.x < n) x[threadIdx.x] *= by; }"
X = np.arange(6, dtype=np.float32)


@pytest.fixture
def examples(clients):
    return clients.parent / "examples/kernels"


@pytest.fixture
def add(wl, examples):
    return wl.kernel(examples / "vector_add.cu")


def launches(steps):
    return [step for step in steps if step.get("op") == "launch"]


def test_compiling_alone_gives_the_signature_the_resources_and_the_ptx(wl, examples):
    report = wl.kernel(examples / "tiled_product.cu", "tiled_product<16>").compile("sm_80")
    assert (report.entry, report.shared_bytes, report.spill_bytes) == ("tiled_product<16>", 2048, 0)
    assert report.registers > 0
    assert ".target sm_80" in report.ptx
    assert report.parameters[0] == warpline.KernelParameter("const float*", "float32", pointer=True, const=True)
    assert report.parameters[-1] == warpline.KernelParameter("int", "int32", pointer=False, const=False)
    assert (report.ms, report.occupancy, report.printed) == (None, None, "")


def test_macros_and_warnings(wl):
    source = "__global__ void k(T* x) { __shared__ T s[N]; int unused; s[*x] = 1; __syncthreads(); *x = s[1]; }"
    report = wl.kernel(source, defines={"T": "short", "N": 64}).compile()
    assert (report.shared_bytes, report.parameters[0].dtype) == (128, "int16")
    assert '"unused"' in report.log


def test_a_compiler_error_shows_the_log(wl):
    with pytest.raises(warpline.InvalidRequestError, match=r"(?s)\(2\).*\"y\" is undefined") as caught:
        wl.kernel("__global__ void k(int* x) {\n    *x = y;\n}")[1, 1](Out(1))
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.code == "compile_failed"
    assert "*x = y;" in error.log


def test_the_shape_of_a_launch(wl):
    idle = wl.kernel("__global__ void idle() {}")
    report = idle[(4, 3), (8, 4, 2)].dry_run(cluster=2, shared_bytes=1024, repeats=3, device="cpu")
    assert (report.grid, report.block, report.shared_bytes) == ((4, 3, 1), (8, 4, 2), 1024)
    assert idle.forall(np.int64(1000)).dry_run().grid == (4, 1, 1)
    assert idle.forall((33, 65), (16, 16)).dry_run(check="memcheck").grid == (3, 5, 1)


def test_every_kind_of_argument(wl, xp, add):
    stored, held = wl.put("kernels-x", X), xp.arange(100, dtype=np.float32)
    np.asarray(held)
    for pointer in [X, X[::-1], X.tolist(), stored, "kernels-x", wl.lazy(X) * 2, held]:
        assert add[1, 6].dry_run(pointer, X, InOut(pointer), 6).entry == "vector_add"
    for scalar in [np.int64(6), np.array(6), (stored >= 0).sum()]:
        assert add[1, 6].dry_run(X, X, Out(6), scalar).entry == "vector_add"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, X, Out(6)), "takes 4"),
        ((X, X.astype(float), Out(6), 6), "float32, not float64"),
        ((Out(6), X, X, 6), "order"),
        ((X, X, Out(6), 2**31), "argument 4"),
    ],
)
def test_arguments_are_checked_against_the_signature(add, arguments, message):
    with pytest.raises(warpline.InvalidRequestError, match=message):
        add[1, 6].dry_run(*arguments)


def test_a_real_run_is_refused_for_want_of_a_gpu(wl, add, examples):
    for call in (lambda: add[1, 6](X, X, Out(6), 6), wl.kernel(examples / "hello.cu")[2, 4]):
        with pytest.raises(warpline.InvalidRequestError, match="GPU") as caught:
            call()
        assert caught.value.code == "kernel_refused"


def test_lazy_outputs_have_their_pointers_types(wl):
    split = wl.kernel("__global__ void split(double* a, unsigned char* b, void* c) {}")[1, 1]
    outputs = split.lazy(InOut(np.ones((2, 3))), Out(()), Out([4, 1], np.int16))
    assert [(it.dtype.name, it.shape) for it in outputs] == [("float64", (2, 3)), ("uint8", ()), ("int16", (4, 1))]
    assert (outputs[0].T @ outputs[0]).shape == (3, 3)


def test_a_program_takes_its_sizes_from_a_free_extent(wl, add):
    def by_shape(a, b):
        return add.forall(len(a))(a, b * 2, Out(a.shape), len(a))

    def by_name(a, b):
        return add.forall("n")(a, b, Out("n"), "n")

    for function in by_shape, by_name:
        program = wl.put_program("kernels-add", function, {"a": ("f4", ["n"]), "b": ("f4", ["n"])})
        assert program.info().outputs == {"result": ("float32", ("n",))}
        [step] = launches(program.source()["steps"])
        assert (step["threads"], step["arguments"][-1]) == ("n", "n")
        assert program.lazy(X, X).shape == (6,)


def test_a_grid_that_was_worked_out_from_a_free_extent_is_refused(wl, add):
    with pytest.raises(TypeError, match="forall"):
        wl.put_program(
            "kernels-grid", lambda a: add[-(-len(a) // 1024), 1024](a, a, Out(a.shape), len(a)), {"a": ("f4", ["n"])}
        )


def test_a_launch_in_a_loop_is_part_of_its_body(wl):
    scale = wl.kernel(SCALE)[1, 6]

    def grow(x):
        return wl.lazy.loop(lambda y, iteration: scale(InOut(y), 2.0, iteration), x, max_iterations=3)[0]

    program = wl.put_program("kernels-loop", grow, {"x": ("f4", [6])})
    [loop] = program.source()["steps"]
    [step] = launches(loop["steps"])
    assert step["arguments"][:2] == [{"output": "out0", "from": "y"}, 2.0]
    assert program.info().outputs == {"result": ("float32", (6,))}


def test_mistakes_that_need_no_request(wl, add):
    with pytest.raises(TypeError, match=r"kernel\[grid, block\]"):
        add(X, X, Out(6), 6)
    with pytest.raises(TypeError, match="shared_bytes"):
        add[1, 6, 1024]
    with pytest.raises(ValueError, match="Out or InOut"):
        add[1, 6].lazy(X, X, X, 6)
