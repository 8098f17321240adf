"""The Python client, against the service and NumPy."""

import graphlib
import json
import pickle
import re
import shutil
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from inspect import Parameter, signature

import numpy as np
import pytest
import urllib3
import warpline
from numpy.testing import assert_allclose, assert_array_equal


def same(actual, expected):
    assert_array_equal(actual, np.asarray(expected), strict=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_package_runs_outside_the_checkout(run, clients, tmp_path, origin):
    pytest.importorskip("setuptools", "77")
    shutil.copytree(clients / "python", tmp_path / "source/clients/python")
    pip = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"
    offline = "--no-build-isolation", "--no-index", "--no-deps"
    if origin == "wheel":
        run(*pip, "wheel", *offline, "./source/clients/python")
        (package,) = tmp_path.glob("*.whl")
    else:
        git = "git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@example.com"
        for command in ["init"], ["add", "."], ["commit", "--message=Client"]:
            run(*git, *command)
        package = f"git+{tmp_path.as_uri()}/source#subdirectory=clients/python"
    run(*pip, "install", *offline, "--target=site", package)
    shutil.rmtree(tmp_path / "source")

    program = "import warpline; print(warpline.__file__, warpline.Client().matmul([[1, 2]], [[3], [4]]))"
    assert run(sys.executable, "-c", program, PYTHONPATH="site") == f"{tmp_path}/site/warpline/__init__.py [[11]]\n"
    assert (tmp_path / "site/warpline/py.typed").exists()
    program = "import warpline.numpy as np; print(np.lib.stride_tricks.sliding_window_view(np.arange(4), 2).sum(1))"
    assert run(sys.executable, "-c", program, PYTHONPATH="site") == "[1 3 5]\n"


def test_the_readme_runs(run, clients):
    program = "\n".join(re.findall(r"```python\n(.*?)```", (clients / "python/README.md").read_text(), re.DOTALL))
    assert "shape_mismatch" in run(sys.executable, "-c", program, PYTHONPATH=str(clients / "python/src"))


def test_every_op_has_a_method_with_its_fields_and_outputs(wl, url, key):
    def ask(path, body=None):
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(urllib.request.Request(url + path, data, {"Authorization": f"Bearer {key}"})) as it:
            return json.load(it)

    def snake_case(name):
        return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)

    def operand(value):
        if isinstance(value, dict):
            elements = value["data"] if "data" in value else np.add(value["real"], np.multiply(value["imag"], 1j))
            return np.array(elements, value.get("dtype"))
        return json.loads(re.sub('"(NaN|-?Infinity)"', r"\1", json.dumps(value)))

    for op in ask("/v1/ops")["ops"]:
        if op["name"] == "launch":
            continue  # It has `wl.kernel`, and tests of its own.
        method = getattr(wl, op["name"])
        named = {name for name, it in signature(method).parameters.items() if it.kind != Parameter.VAR_KEYWORD}
        assert named == {snake_case(field["name"]) for field in op["operands"] + op["options"]}, op["name"]

        given = method(**{snake_case(name): operand(value) for name, value in op["example"].items()})
        expected = ask(f"/v1/ops/{op['name']}", op["example"])["outputs"]
        for array, name in zip(given if isinstance(given, tuple) else [given], op["outputs"], strict=True):
            for part, field in (
                [(array.real, "real"), (array.imag, "imag")] if array.dtype.kind == "c" else [(array, "data")]
            ):
                assert_allclose(part, np.array(expected[name][field], float), rtol=1e-6, err_msg=op["name"])


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", ">i4", "u4", "i8", "u8", "f2", "bfloat16", "f4", ">f8"])
def test_any_array_comes_back_as_it_went(wl, rng, dtype):
    if dtype == "bfloat16":
        dtype = pytest.importorskip("ml_dtypes").bfloat16
    whole = rng.integers(0, 100, (4, 6)).astype(dtype)
    arrays = [
        whole,
        whole.T,
        whole[::-2, 1::3],
        whole[:, 0],
        whole[1, 2, ...],
        whole[:0],
        np.broadcast_to(whole[0], (3, 6)),
    ]
    for sent, back in zip(arrays, wl.run(*map(wl.lazy, arrays)), strict=True):
        assert (back.dtype.name, back.shape, back.tolist()) == (sent.dtype.name, sent.shape, sent.tolist())
        assert back.flags.writeable


@pytest.mark.parametrize(
    "formula",
    [
        "(x @ w + 1).sum(axis=0)",
        "(2 - x) / 4 * -abs(x) ** 2 % 3 // 1",
        "np.ones((2, 4), np.float32) @ x",
        "np.float64(2) * x",
        "abs(x).astype('u1') * 100.0",
        "2.0 ** x.astype(np.int32)",
        "(x > 0) == (1 <= x)",
        "x.T.reshape(2, -1).astype(np.int16).max(axis=1, keepdims=True)",
        "x.reshape((12,)).clip(max=0).argmin()",
        "x[1]",
        "x[-1, ::-2]",
        "x[..., 0]",
        "x.reshape(2, 2, 3)[1, ..., 1]",
        "x.reshape(2, 2, 3)[..., 1, 2]",
        "x.reshape(2, 2, 3)[1, 0]",
        "x[1:, [2, 0]]",
        "x[None, [0, 1], [2, 0]]",
        "x[x > 0] * 1j",
    ],
)
def test_an_expression_gives_what_numpy_does(wl, rng, formula):
    x, w = (rng.integers(-5, 6, shape).astype(np.float32) for shape in [(4, 3), (3, 5)])
    lazy = eval(formula, {"np": np, "x": wl.lazy(x), "w": wl.put("w", w)})
    assert isinstance(lazy, warpline.Expr)
    same(lazy.compute(), eval(formula))


def test_what_an_expression_cannot_do_is_refused(wl):
    x = wl.lazy(np.eye(2))
    for index in [np.array([True]), ([0], [1], [0]), (..., ...), 1.5]:
        with pytest.raises(IndexError):
            x[index]
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)
    with pytest.raises(TypeError, match="masked"):
        x + np.ma.masked_equal([1, 2], 1)


def test_what_is_shared_is_sent_and_computed_once_in_one_job(url, key):
    seen = []
    wl = warpline.Client(url, key=key, progress=seen.append)
    big = np.ones(1 << 20, np.float32)
    doubled = wl.lazy.add(big, big)
    job = wl.submit(doubled.sum(), doubled.max())

    assert [it.item() for it in job.result()] == [2 << 20, 2]
    uploads = [it for it in seen if it.unit == "bytes"]
    assert len(uploads) > 4
    assert big.nbytes < uploads[-1].done == uploads[-1].total < big.nbytes + 2000
    assert seen[-1] == (f"job {job.id}", 3, 3, "steps")


def test_a_chain_may_be_as_long_as_a_job(wl):
    x = wl.lazy(0)
    for _ in range(1000):
        x = x + 1
    same(np.asarray(x), 1000)


def test_no_step_hides_a_stored_tensor(wl):
    same((-wl.lazy([1]) + wl.put("input-0", [10]) + wl.put("negative-1", [100])).compute(), [109])


def test_the_life_of_a_stored_tensor(wl):
    corpus = wl.put("123", np.eye(2, dtype=np.float32), ttl=600, replace=False)
    first = corpus.info()
    assert corpus.append([[3, 4]]) == range(2, 3)
    assert corpus.append(np.float32([[5, 6]]), key="once") == corpus.append(np.float32([[5, 6]]), key="once")
    corpus.update([0], [[-1, 0]])
    same(corpus.get(), np.float32([[-1, 0], [0, 1], [3, 4], [5, 6]]))
    same(corpus.get(-1), np.float32([[5, 6]]))
    same(wl.search(np.float32([1, 0]), "123", k=2)[1], [3, 2])
    assert "123" in [it.name for it in wl.tensors()]
    for stale in [
        lambda: wl.put("123", [1], replace=False),
        lambda: wl.put("123", [1], if_match=first.version),
        lambda: (corpus * 2).store("123", if_match=first.version),
        lambda: (corpus * 2).store("123", replace=False),
        lambda: wl.submit(store={warpline.Target("123", replace=False): corpus * 2}).result(),
    ]:
        with pytest.raises(warpline.ConflictError):
            stale()

    scratch = corpus.store("copy", durable=False, replace=False).info()
    assert (scratch.dtype, scratch.shape, scratch.durable) == ("float32", (4, 2), False)
    corpus.delete()
    with pytest.raises(warpline.NotFoundError):
        corpus.get()


def test_a_background_job_is_found_again_with_its_outputs_in_order(wl, url, key):
    x = wl.lazy(np.float32([3, 1, 2]))

    def submit():
        return wl.submit(x > 1, x.sum(), x.argmin(), store={"twice": x * 2}, key="nightly")

    job = submit()
    result = warpline.Client(url, key=key).job(job.id).result()

    assert [it.tolist() for it in result] == [[True, False, True], 6, 1]
    assert (result.id, job.info().status, submit().id) == (job.id, "succeeded", job.id)
    assert result.device and result.kernels and "compute" in result.timings
    same(wl.tensor("twice").get(), np.float32([6, 2, 4]))
    assert job.id in [it.id for it in wl.jobs("succeeded")]
    job.delete()
    with pytest.raises(warpline.NotFoundError):
        job.info()


def test_a_background_job_that_only_stores_gives_nothing(wl):
    assert len(wl.submit(store={"kept": wl.lazy.eye(2)}).result()) == 0
    same(wl.tensor("kept").get(), np.eye(2))


def test_a_job_that_fails_or_is_cancelled_raises(wl):
    with pytest.raises(warpline.InvalidRequestError) as failed:
        wl.submit(wl.lazy([1, 2])[5]).result()
    assert failed.value.code == "invalid_data"

    x = first = wl.lazy.full([2048, 2048], 1 / 2048)
    for _ in range(900):
        x = x @ first
    job = wl.submit(x.sum(), device="cpu")
    with pytest.raises(TimeoutError):
        job.result(timeout=0)
    job.cancel()
    with pytest.raises(warpline.ConflictError, match="cancelled"):
        job.result()


def test_every_fresh_seed_comes_back_and_repeats_its_draw(wl):
    result = wl.run(*(wl.lazy.random_normal(3) for _ in range(20)))
    assert len(set(result.seeds.values())) == 20
    again = wl.run(*(wl.lazy.random_normal(3, seed=seed) for seed in result.seeds.values()))
    same(np.array(again.outputs), result.outputs)
    assert not again.seeds


def test_a_value_with_no_answer_is_an_error_or_a_warning_at_the_callers_line(wl):
    quotient = wl.lazy([7]) // wl.lazy([0])
    with pytest.raises(warpline.InvalidRequestError):
        quotient.compute()
    for call in [
        lambda: wl.floor_divide([7], [0], on_invalid="warn"),
        lambda: wl.submit(quotient, on_invalid="warn").result()[0],
    ]:
        with pytest.warns(RuntimeWarning, match="floor_divide") as issued:
            same(call(), [0])
        assert [it.filename for it in issued] == [__file__]


def test_a_job_that_is_sent_again_gives_its_first_seeds_and_warnings(wl):
    draw, quotient = wl.lazy.random_normal(2), wl.lazy([7]) // wl.lazy([0])
    with pytest.warns(RuntimeWarning):
        first, again = (wl.run(quotient, store={"drawn": draw}, on_invalid="warn", key="draw") for _ in range(2))
    assert (again.id, again.seeds, again.warnings) == (first.id, first.seeds, first.warnings)
    assert [it.code for it in again.warnings] == ["invalid_data"]
    same(wl.random_normal(2, seed=next(iter(again.seeds.values()))), wl.tensor("drawn").get())


def test_padding_from_a_search_takes_the_fill(wl):
    corpus = np.eye(2)
    _, found = wl.lazy.search([1.0, 0.0], corpus, k=2, labels=[0, 1], allow=[0])
    same(wl.lazy.take(corpus, found, axis=0, fill=np.nan).compute(), [[1, 0], [np.nan, np.nan]])


def test_a_checkpoint_is_stored_under_a_prefix_whole_or_not_at_all(wl):
    stored = wl.put_all("v1.", {"layer/kernel": np.eye(2, dtype=np.float16), "ttl": [3]}, ttl=600)
    assert stored["layer/kernel"].name == "v1.layer.kernel" and stored["ttl"].info().expires_at
    same(stored["layer/kernel"].get(), np.eye(2, dtype=np.float16))

    with pytest.raises(warpline.ConflictError):
        wl.put_all("v1.", {"bias": [1], "ttl": [4]}, replace=False)
    assert [it.name for it in wl.tensors() if it.name.startswith("v1.")] == ["v1.layer.kernel", "v1.ttl"]
    for names in [["a/b", "a.b"], ['a"\r\nWarpline-Dtype: int8']]:
        with pytest.raises(ValueError, match="name"):
            wl.put_all("", dict.fromkeys(names, [1]))


def test_a_problem_is_a_typed_error_that_can_cross_processes(wl, url):
    with pytest.raises(warpline.InvalidRequestError, match="transposeB") as refused:
        wl.matmul(np.ones((2, 3)), np.ones((2, 3)))
    copy = pickle.loads(pickle.dumps(refused.value))
    assert (copy.status, copy.code, copy.step) == (422, "shape_mismatch", "matmul-2")
    with pytest.raises(warpline.AccessError):
        warpline.Client(url, key="wrong").eye(1)


def test_a_client_that_has_been_used_and_all_that_it_gave_can_be_pickled(wl):
    stored = wl.put("pickled", [1, 2])
    job = wl.submit(stored.sum())

    client, tensor, expression, job, result = pickle.loads(pickle.dumps((wl, stored, stored * 2, job, job.result())))

    assert (client.add(1, 2), job.result()[0], result[0]) == (3, 3, 3)
    assert (tensor.get().tolist(), expression.compute().tolist()) == ([1, 2], [2, 4])


def test_a_job_with_a_key_of_its_own_stores_once_across_runs(wl):
    n = wl.put("runs", 0)
    for _ in range(2):
        (n + 1).store("runs", key="first run")
    same(n.get(), 1)


def test_threads_share_a_client(wl):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: wl.add(np.int64(n), 1).item(), range(64))) == list(range(1, 65))


def test_the_modules_import_each_other_in_no_circle(clients):
    imports = {
        file.stem: set(re.findall(r"from \.(?: import )?(_\w+)", file.read_text()))
        for file in (clients / "python/src/warpline").glob("*.py")
    }
    assert "_expr" in imports["_client"]
    graphlib.TopologicalSorter(imports).prepare()


def test_connections_are_kept_until_the_client_is_closed(wl, monkeypatch):
    opened, connect = [], urllib3.util.connection.create_connection
    monkeypatch.setattr(
        "urllib3.util.connection.create_connection", lambda *it, **how: opened.append(connect(*it, **how)) or opened[-1]
    )
    wl.eye(300)
    wl.put("kept-alive", [1]).delete()
    with pytest.raises(warpline.NotFoundError):
        wl.tensor("kept-alive").get()
    wl.eye(2, timeout=60)
    assert len(opened) == 1
    wl.close()
    assert opened[0].fileno() == -1
