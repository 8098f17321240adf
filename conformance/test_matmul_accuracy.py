"""The float32 promise on inputs that tempt a fast kernel to break it."""

import numpy as np
import pytest

from conformance.dtypes import sample
from conformance.expected import exactly
from conformance.reference.matmul import matmul
from conformance.refusals import may_refuse

# Large enough that `auto` prefers split_f16 on a card that has it.
SPLIT_SIZE = 2048


def normal(rng, *shape):
    return rng.standard_normal(shape, "float32")


def uniform(rng, *shape):
    return rng.random(shape, "float32")


def wide(rng, *shape):
    return (rng.choice([-1, 1], shape) * 10 ** rng.uniform(-30, 30, shape)).astype("float32")


def wide_rows(rng, n):
    return wide(rng, n, n), normal(rng, n, n)


def wide_columns(rng, n):
    return normal(rng, n, n), wide(rng, n, n)


def wide_times_identity(rng, n):
    return wide(rng, n, n), np.eye(n, dtype="float32")


def small_terms_decide(rng, n):
    """Each row's one large value meets a zero, so the result rests on those far below it."""
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[:, 3], b[3] = 1e12, 0
    return a, b


def a_few_tiny_values_times_identity(rng, n):
    a = normal(rng, n, n)
    a[rng.integers(n, size=9), rng.integers(n, size=9)] = 1.2345678e-25
    return a, np.eye(n, dtype="float32")


def lines_of_every_scale(rng, n):
    scales = np.logspace(-17, 17, n, dtype="float32")
    return normal(rng, n, n) * scales[:, None], normal(rng, n, n) * scales


def cancellation(rng, n):
    a, b = 1000 + normal(rng, n, n // 2), normal(rng, n // 2, n)
    return np.hstack([a, -a]), np.vstack([b, b * np.float32(1 + 2**-20)])


def subnormals(rng, n):
    return normal(rng, n, n) * np.float32(1e-41), normal(rng, n, n) * np.float32(1e30)


def near_overflow(rng, n):
    return uniform(rng, n, n) * np.float32(3.4e38), normal(rng, n, n) * np.float32(1e-10)


def zero_lines(rng, n):
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[5], b[:, -1] = 0, 0
    return a, b


def one_infinity(rng, n):
    a, b = normal(rng, n, n), normal(rng, n, n)
    a[5, -1], b[-1, 7] = np.inf, 0
    return a, b


def one_nan(rng, n):
    a, b = normal(rng, n, n), normal(rng, n, n)
    b[-1, -1] = np.nan
    return a, b


def k_of_1(rng, n):
    return normal(rng, n, 1), normal(rng, 1, n)


HARD = (
    wide_rows,
    wide_columns,
    wide_times_identity,
    small_terms_decide,
    a_few_tiny_values_times_identity,
    lines_of_every_scale,
    cancellation,
    subnormals,
    near_overflow,
    zero_lines,
    one_infinity,
    one_nan,
    k_of_1,
)
SANITIZED = (wide_rows, a_few_tiny_values_times_identity, one_infinity)


def sampled_product(service, a, b, step):
    """Runs the whole product, and checks every `step`th row and column; gives the names of its kernels."""
    steps = [
        {"id": "product", "op": "matmul", "a": "a", "b": "a" if b is a else "b"},
        {"id": "rows", "op": "slice", "x": "product", "axis": 0, "start": 5, "step": step},
        {"id": "sampled", "op": "slice", "x": "rows", "axis": 1, "step": -step},
    ]
    reply = service.post_parts("/v1/jobs", job={"steps": steps}, **({"a": a} if b is a else {"a": a, "b": b}))
    matmul(a[5::step], b[:, ::-step]).check(reply.output("sampled"))
    return reply.kernel_names("product")


@pytest.mark.parametrize("make", [pytest.param(f, marks=[pytest.mark.sanitizer] * (f in SANITIZED)) for f in HARD])
def test_hard_inputs(job, rng, matmul_kernel, make):
    a, b = make(rng, 134)
    job.check("matmul", a=a, b=b, kernel=matmul_kernel)
    job.run(matmul_kernel == "split_f16" or may_refuse(matmul_kernel, "float32", len(b)))


@pytest.mark.gpu
@pytest.mark.parametrize("make", HARD)
def test_auto_keeps_the_bound_at_a_size_for_the_split(service, rng, make):
    kernels = sampled_product(service, *make(rng, SPLIT_SIZE), step=7)
    if make in (wide_rows, wide_times_identity, one_infinity, one_nan, k_of_1):
        assert "split_f16" not in kernels, "the reply must name the kernel that took over"


@pytest.mark.gpu
@pytest.mark.parametrize(("dtype", "kernel"), [("float32", "split_f16"), ("int32", "split_i8")])
def test_auto_takes_the_split_where_there_is_one(service, rng, dtype, kernel):
    a, b = sample(rng, dtype, SPLIT_SIZE - 1, SPLIT_SIZE + 3), sample(rng, dtype, SPLIT_SIZE + 3, SPLIT_SIZE + 1)
    assert (kernel in sampled_product(service, a, b, step=7)) == (kernel in service.kernels("matmul"))


@pytest.mark.gpu
@pytest.mark.large
@pytest.mark.parametrize("make", [normal, uniform])
@pytest.mark.parametrize("seed", range(20))
def test_ordinary_matrices_are_not_handed_over(service, make, seed):
    x = make(np.random.default_rng(seed), 8192, 8192)
    assert ("split_f16" in sampled_product(service, x, x, step=509)) == ("split_f16" in service.kernels("matmul"))


@pytest.mark.parametrize("make", [normal, uniform])
def test_k_of_100000(job, rng, matmul_kernel, make):
    job.check("matmul", a=make(rng, 5, 100_000), b=make(rng, 100_000, 7), kernel=matmul_kernel)
    job.run(may_refuse(matmul_kernel, "float32", 100_000))


def test_a_zero_alpha_does_not_hide_nan(job, rng, matmul_kernel):
    a, b = one_nan(rng, 70)
    job.check("matmul", a=a, b=b, alpha=0, c=normal(rng, 70), kernel=matmul_kernel)
    job.run(matmul_kernel == "split_f16" or may_refuse(matmul_kernel, "float32", 70))


def test_float32_does_not_run_as_tf32(job, matmul_kernel):
    a = np.full((256, 256), 1 + 2**-12, "float32")
    step = job.check("matmul", a=a, b=np.eye(256, dtype="float32"), kernel=matmul_kernel)
    reply = job.run(may_refuse(matmul_kernel, "float32", 256))
    assert reply.status == 422 or (reply.output(step.id) == 1.000244140625).all()


def test_a_strict_product_with_the_identity_is_exact(job, rng, matmul_kernel):
    a, identity = wide_times_identity(rng, 256)
    step = job.check("matmul", a=a, b=identity, precision="strict", kernel=matmul_kernel)
    reply = job.run(may_refuse(matmul_kernel, "float32", 256, precision="strict"))
    if reply.status == 200:
        exactly(a).check(reply.output(step.id))


@pytest.mark.gpu
@pytest.mark.parametrize("make", [normal, uniform])
@pytest.mark.parametrize(
    ("batch", "m", "n", "k"),
    [(1, SPLIT_SIZE, SPLIT_SIZE, SPLIT_SIZE), (1, 64, 64, 65536), (4, 33, 47, 50001), (16, 128, 128, 1024)],
)
def test_no_more_error_than_sgemm(service, rng, make, batch, m, n, k):
    a, b = make(rng, batch, m, k), make(rng, batch, k, n)
    truth = a.astype("float64") @ b.astype("float64")

    def error(**options):
        reply = service.post_parts("/v1/ops/matmul", a=a, b=b, format="raw", **options).ok()
        return np.linalg.norm(np.frombuffer(reply.body, "float32") - truth.ravel())

    assert error() <= error(precision="strict", kernel="cublas")


def test_the_same_request_gives_the_same_bits(job, rng, matmul_kernel):
    job.check("matmul", a=normal(rng, 131, 4099), b=normal(rng, 4099, 67), kernel=matmul_kernel)
    first = job.run(may_refuse(matmul_kernel, "float32", 4099))
    assert first.document.get("outputs") == job.send().document.get("outputs")
