"""Whole NumPy scripts, with only the import changed."""

import sys

import numpy
import pytest
import warpline.numpy

from bench import scripts
from bench.scripts import HostDraws, Overlay


@pytest.mark.usefixtures("xp")
@pytest.mark.parametrize("script", [*scripts.TEN, scripts.STENCIL, scripts.BLACK_SCHOLES], ids=lambda it: it.name)
def test_a_script_agrees_with_numpy_on_the_same_draws(script):
    found = script.on(warpline.numpy)(script.small)
    expected = script.on(Overlay(numpy, random=HostDraws(warpline.numpy.random)))(script.small)
    assert found.keys() == expected.keys()
    for name in expected:  # Sums differ in their order, and the iterations magnify that.
        numpy.testing.assert_allclose(found[name], expected[name], rtol=1e-8, err_msg=name, strict=True)


def test_an_example_runs_as_a_program_and_finds_the_known_price(run, clients):
    printed = run(
        sys.executable, scripts.EXAMPLES / "american_option.py", "20000", PYTHONPATH=str(clients / "python/src")
    )
    prices = dict(line.split(": ") for line in printed.splitlines())
    error = 4 * float(prices["standard error"])
    assert float(prices["European"]) == pytest.approx(3.844, abs=1.5 * error)  # by Black and Scholes's formula
    assert float(prices["American"]) == pytest.approx(4.47, abs=error)  # by a binomial tree with 25 days of exercise
