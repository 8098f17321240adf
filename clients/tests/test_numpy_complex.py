"""Complex arrays in warpline.numpy, beside NumPy's, and in the client."""

import numpy as np
import pytest
import warpline.numpy as xp
from numpy.testing import assert_allclose, assert_array_equal

Z = np.array([[3 + 4j, complex(-1, -0.0), 0], [-2j, complex(-1, 0.0), 0.5 - 1e-17j]])


@pytest.fixture(autouse=True)
def service(monkeypatch, url, key):
    monkeypatch.setenv("WARPLINE_URL", url)
    monkeypatch.setenv("WARPLINE_KEY", key)


@pytest.mark.parametrize("name", ["real", "imag", "angle", "iscomplex", "isreal", "real_if_close", "sort_complex"])
def test_each_function_gives_what_numpys_does(name):
    reals = (Z.real.astype(dtype) for dtype in ("bool", "int8", "int64", "float32"))
    for x in (Z, Z.astype("complex64"), Z[1, 1:], *reals):
        got, expected = np.asarray(getattr(xp, name)(xp.array(x))), getattr(np, name)(x)
        assert_allclose(got, expected, rtol=1e-3 if expected.dtype == "float16" else 1e-6, strict=True)


def test_degrees_and_questions_of_type():
    assert float(xp.angle(1j, deg=True)) == 90
    assert [xp.iscomplexobj(x) for x in (xp.array(Z), xp.ones(2), 1j, [1, 2j], 3)] == [True, False, True, True, False]
    assert xp.isrealobj(xp.ones(2))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_the_parts_are_views(dtype):
    def script(np):
        z = np.array(Z, dtype)
        real, before = z.real, z.imag.copy()
        z[0] = 1 + 7j
        z.imag[1, 1:] = 5
        z.T.real[2, 1] = -3
        z.real[np.array([[True, False, False]] * 2)] = 9
        z[:, ::-1].imag[0] = np.arange(3)
        return z, real, real[1, 2], before, z[1, 0].imag

    for got, expected in zip(script(xp), script(np), strict=True):
        assert_array_equal(np.asarray(got), expected, strict=True)
    with pytest.raises(ValueError, match="read-only"):
        xp.ones(2).imag[0] = 1


def test_a_script_of_complex_arithmetic():
    def script(np):
        c = np.linspace(-2, 0.5, 9) + 1j * np.linspace(-1, 1, 7)[:, None]
        z = np.zeros_like(c)
        for _ in range(12):
            inside = abs(z) < 2
            z[inside] = z[inside] ** 2 + c[inside]
        z *= np.exp(0.3j)
        z.real += 1
        return z, (z @ z.conj().T).sum(0), np.sqrt(z).mean(), z.std(), np.angle(z / (1 - 2j))

    for got, expected in zip(script(xp), script(np), strict=True):
        assert_allclose(np.asarray(got), expected, rtol=1e-10, strict=True)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_the_client_stores_and_fetches_complex_tensors(wl, dtype):
    z = Z.astype(dtype)
    wl.put_all("complex-", {dtype: z})
    stored = wl.tensor(f"complex-{dtype}")
    assert_array_equal((stored * 2j).compute(), z * 2j, strict=True)
    assert_array_equal(wl.submit(wl.lazy(z) + stored).result()[0], z + z, strict=True)
    stored.delete()
