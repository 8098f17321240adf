"""Fits scikit-learn's estimators to NumPy's arrays and to Warpline's, and prints the name of each that agrees."""

import numpy as np
import sklearn
import warpline.numpy as xp
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, Normalizer, StandardScaler

rng = np.random.default_rng(0)
classes = rng.integers(3, size=200)
x = rng.standard_normal((200, 6)) @ rng.standard_normal((6, 6)) + 2 * rng.standard_normal((3, 6))[classes]
y = x @ rng.standard_normal(6) + rng.standard_normal(200)
gaps = np.where(rng.random(x.shape) < 0.05, np.nan, x)

CASES = {
    "PCA": (PCA(3, svd_solver="full"), [x], "transform score_samples get_precision components_ explained_variance_"),
    "PCA by covariance": (PCA(3, svd_solver="covariance_eigh", whiten=True), [x], "transform singular_values_"),
    "PCA in float32": (PCA(0.9, svd_solver="full"), [x.astype("float32")], "transform mean_"),
    "Ridge": (Ridge(0.5, solver="svd"), [x, y], "predict coef_ intercept_"),
    "Ridge with weights": (Ridge(solver="svd"), [x, np.stack([y, -y], 1), rng.random(200)], "predict coef_"),
    "LDA": (LinearDiscriminantAnalysis(), [x, classes], "predict predict_proba decision_function means_ priors_"),
    "StandardScaler": (StandardScaler(), [gaps], "transform inverse_transform mean_ scale_"),
    "MinMaxScaler": (MinMaxScaler(clip=True), [gaps], "transform inverse_transform data_range_"),
    "MaxAbsScaler": (MaxAbsScaler(), [gaps], "transform inverse_transform max_abs_"),
    "Normalizer": (Normalizer(), [x], "transform"),
    "pipeline": (make_pipeline(StandardScaler(), PCA(4, svd_solver="full"), Ridge(solver="svd")), [x, y], "predict"),
}


def results(estimator, data, names):
    fitted = clone(estimator).fit(*data)
    for name in names.split():
        found = getattr(fitted, name)
        yield found() if name.startswith("get_") else found(data[0]) if callable(found) else found


for case, (estimator, data, names) in CASES.items():
    expected = list(results(estimator, data, names))
    with sklearn.config_context(array_api_dispatch=True):
        found = list(results(estimator, [xp.asarray(array) for array in data], names))
    tolerance = 1000 * np.finfo(data[0].dtype).eps  # The factorizations differ in their rounding.
    for name, ours, theirs in zip(names.split(), found, expected, strict=True):
        assert isinstance(ours, xp.ndarray), f"{case}: {name} is a {type(ours)}"
        margin = tolerance * np.nanmax(abs(theirs))
        np.testing.assert_allclose(np.asarray(ours), theirs, 0, margin, err_msg=f"{case}: {name}", strict=True)
    print(case)
