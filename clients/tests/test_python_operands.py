"""What the Python client makes of the values that its users hold."""

import collections
import io
import urllib.error
import urllib.request

import numpy as np
import pytest
import warpline
from numpy.testing import assert_array_equal


def same(actual, expected):
    assert_array_equal(actual, np.asarray(expected), strict=True)


class Variable:
    """Gives a masked array when it is read, as a netCDF variable does."""

    def __array__(self, dtype=None, copy=None):
        return ROW


ROW = np.ma.masked_equal([1, 2, -999], -999)


@pytest.mark.parametrize(
    "masked", [ROW, [ROW, ROW], ([ROW],), collections.deque([ROW]), [1, 2, np.ma.masked], Variable(), [Variable()]]
)
def test_a_mask_is_never_dropped(wl, masked):
    stored = wl.put("rows", np.zeros((3, 3)))
    for use in [wl.mean, wl.lazy, stored.append, lambda it: wl.put("masked", it), lambda it: stored.update([0], it)]:
        with pytest.raises(TypeError, match="masked"):
            use(masked)


def test_a_masked_option_is_refused_and_an_array_with_nothing_masked_is_plain(wl):
    with pytest.raises(TypeError, match="masked"):
        wl.search([1.0], [[1.0]], k=1, labels=[1], allow=ROW)
    same(wl.sum([ROW[:2], ROW[:2]], axis=0), [2, 4])


def test_a_mask_is_an_index_and_never_read_as_positions(wl):
    values = np.array([-1, 5, -3, 7])
    v = wl.put("v", values)
    for mask in values > 0, v > 0:
        same(v[mask].compute(), [5, 7])
    for misuse in [
        lambda: wl.take(v, v > 0),
        lambda: v.update(values > 0, [0, 0]),
        lambda: v.update([False, True], [0, 0]),
    ]:
        with pytest.raises(warpline.InvalidRequestError, match="positions where it is true"):
            misuse()
    with pytest.raises(warpline.InvalidRequestError, match="astype"):
        wl.segment_sum(v, v > 0, 2)
    same(wl.segment_sum(v, (v > 0).astype("i8"), 2)[0], [-4, 12])
    same(v[np.flatnonzero(values > 0)].compute(), [5, 7])
    same(wl.lazy.where(v > 0, v, 0).compute(), [0, 5, 0, 7])


@pytest.mark.parametrize("dtype", ["f4", "<f4", "single", "float", "?", "u1", np.half, np.dtype(">i2"), int])
def test_a_type_has_any_of_numpys_spellings(wl, dtype):
    name = np.dtype(dtype).name
    assert wl.lazy([1.0]).astype(dtype).compute().dtype == wl.full(1, 1, dtype=dtype).dtype == name


def test_every_option_that_is_a_type_takes_those_spellings(wl):
    assert wl.add(1, 2, default_dtype="f4").dtype == np.float32
    assert wl.matmul(np.float16([[1]]), np.float16([[1]]), output_dtype="f4").dtype == np.float32
    with pytest.raises(warpline.InvalidRequestError, match="float32"):
        wl.astype([1], "flaot32")


def test_frames_and_columns_of_any_numeric_type(wl):
    pd = pytest.importorskip("pandas")

    def sent(values):
        return wl.lazy(values).compute()

    same(sent(pd.DataFrame({"x": np.float32([1.5, 2]), "flag": [True, False]})), np.float32([[1.5, 1], [2, 0]]))
    same(sent(pd.DataFrame({"id": [2**60 + 1], "flag": [True]}).convert_dtypes()), [[2**60 + 1, 1]])
    same(sent(pd.DataFrame({"n": [1, None], "x": [None, 0.5]}).convert_dtypes()), [[1, np.nan], [np.nan, 0.5]])
    same(sent(pd.read_csv(io.StringIO("flag,n\nTrue,1\n,2"))), [[1, 1], [np.nan, 2]])
    same(sent(pd.Series([True, False], dtype="boolean")), [True, False])
    same(sent([pd.array([1, None], "Float32")]), np.float32([[1, np.nan]]))
    same(wl.search([1.0], [[1.0], [2.0]], k=1, labels=[7, 8], allow=pd.Series([7], dtype="Int64"))[1], [0])
    with pytest.raises(TypeError, match="'city'"):
        sent(pd.DataFrame({"n": [1], "city": ["Oslo"]}))
    with pytest.raises(TypeError, match="'id'.*round"):
        sent(pd.DataFrame({"id": pd.array([2**60 + 1, None], "Int64")}))


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia", "bsr"])
def test_a_sparse_matrix_is_named_here_and_as_a_file(wl, url, key, layout):
    sparse = pytest.importorskip("scipy.sparse")
    matrix = sparse.coo_array(np.eye(2)).asformat(layout)
    with pytest.raises(TypeError, match="sparse.*toarray"):
        wl.sum(matrix)

    file = io.BytesIO()
    sparse.save_npz(file, matrix)
    request = urllib.request.Request(f"{url}/v1/ops/sum", file.getvalue(), {"Authorization": f"Bearer {key}"})
    with pytest.raises(urllib.error.HTTPError) as refused:
        urllib.request.urlopen(request)
    assert b"SciPy sparse" in refused.value.read()
