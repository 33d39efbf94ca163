"""Models whose formulas need care. The numbers are from quadrature of SciPy's quantile functions."""

import pytest

import finetti
from finetti import BadInput


def numbers(model, t, tau):
    return [float(text) for text in model.at({"t": t, "tau": tau}, digits=8).lines().values()]


def test_a_quantile_function_with_erfinv():
    model = finetti.compatibility(quantile="t + sqrt(2)*t^2*erfinv(2*u - 1)", given="t > 0")
    assert model.verdicts == ("proved", "refuted")
    assert numbers(model, "3/2", "7/4") == pytest.approx([1.5, 5.0625, 10, 0.45, 0.72265625])
    assert finetti.compatibility(quantile="t*erfinv(u)", given="t > 0").verdicts == ("proved", "proved")


@pytest.mark.parametrize(
    "quantile, message",
    [("t*erfinv(2*u)", "its argument runs from 0 to 2"), ("t*erfinv(1 - 2*u)", "decreases.*where z stands for")],
)
def test_erfinv_that_gives_no_quantile_function(quantile, message):
    with pytest.raises(BadInput, match=message):
        finetti.compatibility(quantile=quantile, given="t > 0")


def test_a_metric_that_is_0_over_0_does_not_vanish_and_a_long_residual_is_shown_in_parts():
    model = finetti.compatibility(density="(1 + t*x)/2", given="-1 < t < 1; -1 < x < 1")
    assert "vanishes" not in str(model)  # it is 2/15 at t = 0
    assert "residual: v''/2" in str(model)
    assert float(model.at({"t": "1/2"}).residual.text) == pytest.approx(-0.13395631)


def test_a_logarithm_of_the_parameter_is_a_constant_of_the_integral():
    model = finetti.compatibility(density="1/(x*log(t))", given="1 < x < t")
    assert "Integral" not in str(model)
    assert numbers(model, "3/2", "7/4") == pytest.approx([1.23315173, 0.020776472, 0.2753903, 0.00551133, 0.0166285])
