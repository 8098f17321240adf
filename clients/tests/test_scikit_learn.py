"""scikit-learn on `warpline.numpy`, in a process of its own, since SciPy reads its switch when it is imported."""

import importlib.util
import os
import sys

import pytest


@pytest.mark.skipif(not importlib.util.find_spec("sklearn"), reason="needs scikit-learn")
def test_estimators_give_numpys_results(run, clients):
    program = clients / "tests/programs/scikit_learn_user.py"
    path = os.pathsep.join([str(clients / "python/src"), os.environ.get("PYTHONPATH", "")])
    agreed = run(sys.executable, program, SCIPY_ARRAY_API="1", PYTHONPATH=path).splitlines()
    assert {"PCA", "Ridge", "LDA", "StandardScaler", "MinMaxScaler", "MaxAbsScaler"} <= set(agreed)
