"""The reference values were computed apart from finetti, by series expansion, binomial sums and quadrature."""

import importlib
import pickle
from fractions import Fraction

import pytest

import finetti


@pytest.fixture(scope="module")
def zabell():
    return importlib.import_module("finetti.derivations.zabell")


def holds(left, right, given):
    return finetti.check((left, right), given).verdict == "proved"


def stated(zabell, label):
    return next(step.claim for step in zabell.paper.steps if hasattr(step, "claim") and step.claim.label == label)


def test_the_paper(zabell):
    checked = finetti.check_derivation(pickle.loads(pickle.dumps(zabell.paper)))
    assert [step.result for step in checked.checked if not step.as_expected] == []
    differing = {r.claim.label for r in checked.results if r.verdict == "refuted" and "transcribed" in r.claim.label}
    assert differing == {f"{name}-as-transcribed" for name in ("flat-remainder", "predictive", "ratio", "twice")}


@pytest.mark.parametrize(
    ("name", "coefficients"),
    [("flat", "1 -2 4 -8"), ("jeffreys", "1/2 -1/2 1/2 -1/2"), ("fiducial", "1/2 -3/2 15/2 -105/2")],
)
def test_the_series_of_the_mean(zabell, name, coefficients):
    """With a = N/4, each coefficient is what the earlier ones leave of the mean at a huge N."""
    rest, size = f"({stated(zabell, f'{name}-series').lhs} - 1/4)*2", 10**12
    for power, coefficient in enumerate(coefficients.split(), start=1):
        left = finetti.evaluate(f"({rest})*N^{power}", {"f": "1/4", "N": size}, digits=8)
        assert Fraction(left.text) == Fraction(coefficient)
        rest += f" - ({coefficient})/N^{power}"


def test_prediction_for_exponentials(zabell):
    law = zabell.predicted
    density = "factorial(N_1+N_2-1)/(factorial(N_1-1)*factorial(N_2-1))*x_1**N_1*x_2**(N_2-1)/(x_1+x_2)**(N_1+N_2)"
    assert law.verdict == "proved"
    assert holds(law.density, density, law.domain)
    for n, chance in ((10, "1086986240/1162261467"), (5, "16832/19683")):
        assert law.below(6, {"x_1": 3, "N_1": n, "N_2": n}).text == finetti.evaluate(chance).text


def test_fishers_correlation(zabell):
    assert zabell.lowest.text == "0.7651442801534654110723229"
    assert zabell.correlation.verdict == "verified"


def test_lindleys_densities(zabell):
    one = "theta*x*(theta*x + theta + x + 2)*exp(-theta*x)/(theta + 1)**2"
    both = "theta**3*z**2*(theta*z**2 + 6*theta*z + 6*theta + z**2 + 8*z + 12)*exp(-theta*z)/(6*(theta + 1)**3)"
    assert holds(zabell.from_x.density, one, zabell.from_x.domain)
    assert holds(zabell.psi.density, both, zabell.psi.domain)


@pytest.mark.parametrize(
    ("name", "kernel", "values"),
    [
        (
            "x, then y",
            "theta**3*((theta + 1)*(1 + 1) + 1)*exp(-4*theta)/(theta + 1)**3",
            ("0.01788915089049750208159", "0.6399003717688755498339", "0.7736028780512340117272"),
        ),
        (
            "y, then x",
            "theta**3*((theta + 1)*(3 + 1) + 1)*exp(-4*theta)/(theta + 1)**3",
            ("0.03172824950527916551023", "0.6494242219822916759475", "0.7819120368982376647877"),
        ),
        (
            "ψ, from the sum",
            "theta**3*16*(46*theta + 60)*exp(-4*theta)/(6*(theta + 1)**3)",
            ("1.0", "0.6471525740686077037114", "0.7799301196130755234837"),
        ),
    ],
)
def test_lindleys_numbers(zabell, name, kernel, values):
    law = zabell.LAWS[name]
    ratio = f"({kernel})/({law.density})"
    assert holds(f"Derivative({ratio}, theta)", 0, "theta > 0")
    found = finetti.evaluate(ratio, {"theta": 2}), law.pdf(1), law.mean()
    assert all(abs(Fraction(a.text) / Fraction(b) - 1) < 1e-20 for a, b in zip(found, values, strict=True))
