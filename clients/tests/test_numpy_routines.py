"""The statistics, signal and polynomial routines of `warpline.numpy`: NumPy's results, types, errors and warnings."""

import warnings

import numpy as np
import pytest

_rng = np.random.default_rng(0)
ARRAYS = {
    "v": _rng.standard_normal(12),
    "w": _rng.uniform(0.1, 2, 12),
    "t": np.cumsum(_rng.uniform(0.1, 1, 12)),
    "m": _rng.standard_normal((4, 12)),
    "cube": _rng.standard_normal((3, 4, 5)),
    "f": _rng.standard_normal((4, 12)).astype("float32"),
    "i": _rng.integers(-50, 50, (3, 12)).astype("int16"),
    "z": _rng.standard_normal((2, 12)) + 1j * _rng.standard_normal((2, 12)),
    "long": _rng.standard_normal(2600),
    "gaps": np.where(_rng.random((4, 12)) < 0.3, np.nan, _rng.standard_normal((4, 12))),
    "holes": np.array([[np.nan, np.nan, np.nan], [1, np.nan, 4], [2, 3, 7]], "float32"),
}
METHODS = """linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf closest_observation
    interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased""".split()  # noqa: SIM905
PADDINGS = ["constant", "edge", "wrap", "reflect", "symmetric", "linear_ramp", "maximum", "minimum", "mean", "median"]

CALLS = """
average(m); average(i, 1, w, True); average(cube, (2, 0), cube[:, 0].T ** 2, keepdims=True)
average(f, 0, returned=True)
average(m, weights=w); average(m, 0, w); average(v, weights=0 * w)
cov(m); cov(v); cov(v, w, bias=True); cov(f.T, rowvar=False, ddof=3); cov(z); cov(i, dtype='float32'); cov(cube)
cov(m, fweights=abs(i[0]), aweights=w); cov(m, fweights=w); cov(m, aweights=-w); cov(m, aweights=w[1:]); cov(v[:1])
cov(m[:1], rowvar=False); cov(v, m[:1], rowvar=False); cov([]); corrcoef(m); corrcoef(v, w); corrcoef(z); corrcoef(v)
median(m); median(i, 1); median(cube, (0, 2), keepdims=True); median(gaps, 0); median(f[:, :5], -1); median([])
median(3)
median(m > 0, 0); median(m, 2); median([1, np.inf, np.inf, np.inf]); nanmedian(gaps, 1); nanmedian(holes, 1)
nanmedian(i)
quantile(f, 0.3); quantile(holes, [0.3], 1, keepdims=True); quantile(i, 1); quantile(cube, [[0.1, 0.5]], (2, 0))
quantile(gaps, 0.5, 0); quantile(v, 1.5); quantile(v, 0.5, method='best'); quantile(z, 0.5); quantile([], 0.5)
percentile(i, [5, 50], 1); percentile(v, w); percentile(v, 101); nanpercentile(holes[::-1], [10, 80], 1)
nanquantile([], 0.5)
quantile(m, [0, 0.4, 1], 1, method='inverted_cdf', weights=w * (v > 0)); quantile(v, 0.5, weights=w)
nanquantile(gaps, [0.4, 1], 1, method='inverted_cdf', weights=m * m)
quantile(v, 0.5, method='inverted_cdf', weights=-w)
nansum(gaps, 1, initial=2, where=v > 0); nanprod(holes, 0); nancumsum(gaps); nancumprod(holes, 1); nansum(i)
nanmin(gaps, 1); nanmax(holes, 1); nanmax(holes, 1, initial=3); nanmin(i, keepdims=True); nanmax([])
nanargmin(gaps, 1); nanargmax(gaps); nanargmax(holes, 1); nanmean(holes, 1); nanmean(gaps, where=v > 0); nanmean(i, 0)
nanmean(gaps, dtype=int); nanvar(gaps, 1, ddof=1); nanvar(holes, 1, ddof=2); nanstd(gaps, (0, 1), keepdims=True)
nanvar(z); nanstd(i, 1); nanstd(holes, 0, 'float64'); nanvar(gaps, 1, mean=m[:, :1], correction=1)
convolve(i[0], i[1]); convolve(v > 0, w > 1); convolve(f[0], f[1], 'same'); convolve(2, v); convolve([], v)
convolve(m, v)
convolve(v, w, 'some'); convolve(long[:40], gaps[0]); convolve(v, [np.inf, 1]); correlate(z[0], z[1], 'full')
correlate(z[0, :4], z[1], 'same'); correlate(long, long[:2100], 'same'); correlate(i[0], i[1, :10])
hanning(9); hamming(8); blackman(7); bartlett(6); kaiser(9, 14); hanning(1); hamming(0); i0([0, 1, -19.9, 20, 300])
i0(f)
pad(m, 2, constant_values=((1, 2), (3, 4))); pad(i, (1, 0), constant_values=2.7); pad(m, {-1: (1, 2)}); pad(v, -1)
pad(v, 1.5); pad(v, 1, 'best'); pad(v, 1, 'edge', end_values=1); pad([], 2); pad([], 2, 'edge')
pad(m[:1], 2, 'reflect')
pad(v[:4], (11, 14), 'reflect', reflect_type='odd'); pad(i, 8, 'symmetric', reflect_type='odd'); pad(z, 1, 'wrap')
pad(m, 3, 'linear_ramp', end_values=(5, -1)); pad(m, 2, 'mean', stat_length=(2, 30)); pad(m > 0, 1)
interp(3 * m + 3, t, v); interp(t, t, v); interp([-1, 99, np.nan], t, v, 7, 8); interp(2, t, z[0]); interp(v, [0], [5])
interp(9 * v, t, w, period=4); interp(v, t, v[1:]); interp(v, [], [])
interp([0.5, 1, 1.5], [0, 1, 2], [np.inf, 1, np.inf])
gradient(v); gradient(i); gradient(f, 0.5, edge_order=2); gradient(m, t, axis=1, edge_order=2); gradient(m, 2, t)
gradient(gaps[0], np.arange(12)); gradient(v[:1]); gradient(m, t); gradient(v, t[1:]); gradient(cube, axis=(2, 0))
trapezoid(v); trapezoid(m, t); trapezoid(m.T, t, axis=0); trapezoid(i, dx=2); trapezoid(f, f, axis=0); trapezoid([])
unwrap(9 * m); unwrap(9 * f, axis=0); unwrap(i, period=8); unwrap(i, period=7); unwrap(9 * v, 8); unwrap(i)
gradient([0, 1, np.inf, 2, 5], t[:5], edge_order=2); gradient(v[:2], t[:2])
vander(v, 4); vander(i[0], 3, True); vander(f[0, :3]); vander(v, 0); vander(m); polyval(v, m); polyval([1, 2], 3)
polyfit(t, v, 3); polyfit(t, m.T, 2, w=w, cov=True); polyfit(t, v, 1, full=True); polyfit(t, v, 1, cov='unscaled')
polyfit(t[:3], v[:3], 4); polyfit(t, v[1:], 1); polyfit(t, v, -1); polyfit(f[0], f[1], 1)
polyadd(v, [1, 2]); polysub([1], v); polymul([0, 1, 2], v); polyder(v, 2); polyint(i[0], 2, [1, 2]); polyint(v, -1)
poly1d(v)(w); (2 * poly1d([0, 1, 2]) * poly1d(v[:3], True) - 1).deriv().integ().c; poly1d(v[:3])(poly1d([1, 2]))[1]
poly(v[:4]); poly(i[0, :3]); poly(f[0, :3]); poly([1j, -1j, 2]); poly(z[0, :3]); poly([]); poly(m)
polydiv(v[:6], w[:3]); polydiv([1, -3, 2], [1, -1]); polydiv([1], [1, 2]); polydiv(v[:3], 2); poly1d(v[:3]) ** 3
poly1d(v) / 2; poly1d(v[:4]) / poly1d([1, 2]); w * poly1d(v); poly1d(v[:2]) ** -1; gradient(v > 0, t, edge_order=2)
apply_along_axis(np.sort, 1, cube); apply_along_axis(lambda x, k: np.outer(x, x[:k]), 0, m, 2)
apply_along_axis(len, 0, m)
apply_over_axes(np.sum, cube, [0, -1]); piecewise(v, [v < -0.5, v > 0.5], [np.exp, 2, lambda x: -x])
piecewise(v, v > 0, [])
"""
CASES = [
    *CALLS.strip().replace("\n", "; ").split("; "),
    *(f"quantile(m, np.arange(25) / 24, 1, method={method!r})" for method in METHODS),
    *(f"nanpercentile(gaps, [0, 25, 62, 100], 1, method={method!r})" for method in METHODS),
    *(f"pad({x}, ((1, 9), (5, 0)), {mode!r})" for mode in PADDINGS for x in ("m", "i")),
    *(
        f"{name}(long[:{n}], long[-{m}:], {mode!r})"
        for name in ("convolve", "correlate")
        for n, m in [(9, 4), (10, 37), (100, 90)]
        for mode in ("full", "same", "valid")
    ),
]


def outcome(call, module):
    """The results or the error's class, and the classes of the warnings but for those of float arithmetic."""
    names = {**vars(module), "np": module, **{name: module.asarray(array) for name, array in ARRAYS.items()}}
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            found = eval(call, names)
            results = [np.asarray(result) for result in (found if isinstance(found, tuple) else [found])]
        except (ValueError, TypeError, IndexError, ZeroDivisionError, RuntimeError) as error:
            return type(error), set()
    return results, {warning.category for warning in caught}


@pytest.mark.parametrize("call", CASES)
def test_a_call_does_what_numpys_does(xp, call):
    (found, warned), (expected, expected_warnings) = outcome(call, xp), outcome(call, np)
    assert warned == expected_warnings
    if isinstance(expected, type) or isinstance(found, type):
        assert found == expected
        return
    for ours, theirs in zip(found, expected, strict=True):
        tolerance = 1e-5 if theirs.dtype == np.float32 else 1e-11  # Sums differ in their order.
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, strict=True)


def test_numpys_own_functions_stay_on_the_service(xp):
    x = xp.asarray(ARRAYS["m"])
    assert all(isinstance(found, xp.ndarray) for found in (np.cov(x), np.nanmedian(x), np.pad(x, 1)))


def test_results_are_new_arrays(xp):
    x = xp.arange(4.0)
    for result in xp.pad(x, 0), xp.convolve(x, [1]), xp.nancumsum(x), xp.unwrap(x):
        result[...] = 9
    assert x.tolist() == [0, 1, 2, 3]


def test_assertions_take_arrays_on_the_service(xp):
    xp.testing.assert_allclose(xp.arange(3) / 10, [0, 0.1, 0.2])
    with pytest.raises(AssertionError, match="Mismatched elements: 1 / 3"):
        xp.testing.assert_array_equal(xp.arange(3), xp.asarray([0, 1, 5]))
