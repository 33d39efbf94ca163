"""Certificates made by hand, each with the mistake that a textbook proof would make."""

import itertools
from dataclasses import replace
from fractions import Fraction
from math import comb, factorial

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import finetti
from finetti import formula
from finetti.numeric.checker.verdict import results
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.proof import steps, table
from finetti.symbolic.proof.certificate import Certificate, accepts
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.search.prover import prove

ONE = sympy.S.One
DONE = Certificate(steps.Settle())
j, n, t, x = sympy.symbols("j n t x")


def proof(statement, domain=()):
    return prove(finetti.claim(statement, domain), lambda: None)


def telescoped(statement, domain, G):
    stated = finetti.claim(statement, domain)
    step = steps.Telescope((stated.lhs,), j, stated.lhs.lower, stated.lhs.upper, formula(G))
    return accepts(stated, Certificate(step, (DONE, DONE)))


def test_a_certificate_may_not_have_a_pole_in_the_range():
    statement = "Sum(1/((j - a)*(j - a + 1)), (j, 1, n)) = 1/(1 - a) - 1/(n + 1 - a)"
    assert telescoped(statement, "n in Naturals; a in Integers; a <= 0", "-1/(j - a)")
    assert not telescoped(statement, "n in Naturals; a in Integers", "-1/(j - a)")


def test_a_reversed_range_is_empty_and_does_not_telescope():
    statement = "Sum(1, (j, 5, n)) = n - 4"
    assert telescoped(statement, "n >= 4", "j")
    assert not telescoped(statement, "n >= 3", "j")


def test_the_tail_of_a_series_counts():
    assert telescoped("Sum(1/(j*(j + 1)), (j, 1, oo)) = 1", [], "-1/j")
    assert not telescoped("Sum(1/(j*(j + 1)), (j, 1, oo)) = 0", [], "1 - 1/j")
    assert not telescoped("Sum(2^j, (j, 0, oo)) = -1", [], "2^j")


def test_an_antiderivative_may_not_jump():
    def integrated(value, G):
        stated = finetti.claim(f"Integral(1/(1 + t^2), (t, -1, 1)) = {value}")
        return accepts(stated, Certificate(steps.Antiderivative((stated.lhs,), t, formula(G)), (DONE, DONE)))

    assert integrated("pi/2", "atan(t)")
    assert not integrated("-pi/2", "-atan(1/t)")


def test_an_induction_needs_a_start_and_a_step_down():
    def induction(domain, step):
        recall = Certificate(steps.Recall(((ONE, ((n, sympy.Integer(step)),)),)), (DONE,))
        return accepts(finetti.claim("n - n + 1 = 0", domain), Certificate(steps.Induct(n), (recall,)))

    assert not any(induction(d, step) for d in ("n in Integers", "n in Naturals") for step in (1, 0, -1))


def test_a_differential_equation_needs_its_first_terms():
    def solved(statement, *coefficients):
        step = steps.DifferentialEquation(x, tuple(map(formula, coefficients)))
        return accepts(finetti.claim(statement, "x > 0"), Certificate(step, (DONE,)))

    assert solved("hyper([1], [2], x) = (exp(x) - 1)/x", "-1", "2 - x", "x")
    assert not solved("hyper([1], [2], x) = 2*(exp(x) - 1)/x", "-1", "2 - x", "x")
    assert not solved("x^70 = 0", "-70", "x")
    assert not solved("exp(-1/x) = 0", "-1", "x^2")
    assert not solved("x = 0", "0", "0")


def test_a_change_of_variable_must_be_monotone_and_meet_the_ends():
    stated = finetti.claim("Integral(x, (x, 0, 1)) = 1/2")

    def goals(*change):
        return steps.Substitute(stated.lhs, t, *map(formula, change)).goals(Goal.of(stated, lambda: None))

    assert goals("t^2", "0", "1")
    for wrong in (("t^2", "-1", "1"), ("t^2", "0", "2"), ("1/t", "0", "1")):
        with pytest.raises(FAILURES):
            goals(*wrong)


@pytest.mark.parametrize(
    ("statement", "true_on", "false_on"),
    [
        ("Sum((-1)^j*binomial(n, j)*j, (j, 0, n)) = 0", "n >= 2", "n >= 1"),
        ("Sum((-1)^j*binomial(n, j)*binomial(j, 61), (j, 0, n)) = 0", "n >= 62", "n >= 0"),
        ("Sum((-1)^j*binomial(n, j)*binomial(j, 61), (j, 0, n)) = 0", "0 <= n <= 60", "0 <= n <= 61"),
        ("Sum(j, (j, 1, n)) = n*(n + 1)/2 + binomial(n, 61)", "0 <= n <= 60", "n >= 0"),
        ("Sum(binomial(n, j), (j, 0, n)) = 2^n + Piecewise((1, n = 1), (0, True))", "n >= 2", "n >= 0"),
        ("Sum(x*(1 - x)^j, (j, 0, oo)) = 1", "0 < x < 1", "0 <= x < 1"),
        ("Integral(a^2/(a^2 + t)^2, (t, 0, oo)) = 1", "a > 0", "a in Reals"),
        ("Limit(a*n/(a*n + 1), n, oo) = 1", "a > 0", "a in Reals"),
        ("Limit(1/(1 + a*sqrt(t)), t, oo) = 0", "a > 0", "a >= 0"),
        ("Limit(1/(1 + (n - 137)^2*2^t), t, oo) = 0", "n in Naturals0; n < 137", "n in Naturals0"),
        ("Sum(1/(1 + a*2^j), (j, 0, oo)) = Sum(1/(1 + a*2^k), (k, 0, oo))", "a > 0", "a >= 0"),
        ("sign(x^n) = 1", "x > 0; n in Naturals", "x >= 0; n in Naturals; x^(n - 1) > 0"),
        ("x > 0", "x >= 1", "x >= 0; x^(n - 1) > 0; n in Naturals; x^n <= x"),
        ("hyper([a, b], [b], x) = (1 - x)^(-a)", "b > 0; 0 < x < 1", "0 < x < 1"),
    ],
)
def test_one_bad_point_is_enough(statement, true_on, false_on):
    certificate = proof(statement, true_on)
    assert certificate
    assert proof(statement, false_on) is None
    assert not accepts(finetti.claim(statement, false_on), certificate)


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("Limit(Abs(x - 2^x)/2^x, x, oo) = -1", []),
        ("Limit(Min(1, x*exp(-x)), x, oo) = 1", []),
        ("Limit(sign(x - exp(x)), x, oo) = 1", []),
        ("Integral(Limit(sin(atan(s)), s, oo), (t, 0, 1)) = Integral(sin(atan(t)), (t, 0, 1))", []),
        ("Limit(sin(log(t)), t, oo)^2 + Limit(cos(log(t)), t, oo)^2 = 1", []),
        ("0*Sum((-1)^j*cos(pi*sqrt(j^2 + 1))/j, (j, 1, oo)) = 0", []),
        ("Limit(gamma(x + 4/5), x, 0) = 5*pi/4", []),
        ("Limit(gamma(1 - a + x), x, 0) = pi", "0 < a < 1"),
        ("sign(-uppergamma(n - 1, 1)) = 1", "n in Naturals; n < 2"),
        ("Limit(erf((a*b - 1)*t + log(2)), t, oo) = sign(a*b - 1)", []),
        ("Limit(atan(n*t + log(t)), t, oo) = 0", "n in Naturals0; n < 1"),
        ("Limit(atan(t^2*(erf(t) - 1)), t, oo) = 1", []),
        (
            "Sum(Piecewise((0, i = j), (p[i]*(i - j)/(2*i - j - m), True)), (i, 1, k))"
            " = Sum(Piecewise((0, i = m), (p[i]*(i - j)/(2*i - j - m), True)), (i, 1, k)) + p[m]",
            "j in Naturals; m in Naturals; j <= k; m <= k",
        ),
        ("Derivative(hyper([-n], [-n], x), x) = exp(x)", "n in Naturals0; n < 1"),
        ("Subs(Derivative(Sum(a*x^j, (j, 0, oo)), a), a, 0) = 1/(1 - x)", "x < -2"),
        ("Derivative(Sum(x^j/factorial(j), (j, 0, oo)), x) = exp(x)*(x + Sum(1/j, (j, 1, oo)))^0", "x > 0"),
        ("Derivative(0*Sum(1/j, (j, 1, oo))*x + Sum(x^j/factorial(j), (j, 0, oo)), x) = exp(x)", "x > 0"),
        ("0*p[k - 1] + k > 1", "0 < p[i] < i; k in Naturals"),
    ],
)
def test_what_holds_only_formally_is_not_proved(statement, domain):
    assert proof(statement, domain) is None


def test_a_cut_needs_a_point():
    stated = finetti.claim("Integral(Piecewise((0, n > 0), (1, True)), (t, 1, -1)) = 0", "n in Naturals0; n < 1")
    assert not accepts(stated, Certificate(steps.Cut(stated.lhs, formula("1/n")), (DONE,)))


def test_a_cut_or_a_change_of_variable_needs_a_value_for_every_parameter():
    stated = finetti.claim("Integral(x^2/(t*(x^2 + (x*log(t) - 1)^2)), (t, 0, oo)) = pi")
    change = steps.Substitute(stated.lhs, *map(formula, ("u", "exp(u + 1/x)", "-oo", "oo")))
    for step in (change, steps.Cut(stated.lhs, formula("1/x^2"))):
        assert step.goals(Goal.of(finetti.claim(stated, "x > 0"), lambda: None))
        with pytest.raises(FAILURES):
            step.goals(Goal.of(stated, lambda: None))


def test_each_part_of_a_certificate_matters():
    stated = finetti.claim("Sum(binomial(n, j)^2, (j, 0, n)) = binomial(2*n, n)", "n in Naturals0")
    good = prove(stated, lambda: None)

    def variants(certificate):
        step = certificate.step
        if isinstance(step, steps.Telescope):
            yield replace(certificate, step=replace(step, antidifference=formula(f"2*({step.antidifference})")))
        if isinstance(step, steps.Recall):
            yield replace(certificate, step=steps.Recall(((ONE, step.terms[0][1]),)))
        for i, part in enumerate(certificate.parts):
            yield replace(certificate, parts=certificate.parts[:i] + certificate.parts[i + 1 :])
            for other in variants(part):
                yield replace(certificate, parts=(*certificate.parts[:i], other, *certificate.parts[i + 1 :]))

    assert accepts(stated, good)
    assert [accepts(stated, bad) for bad in variants(good)].count(False) == len([*variants(good)]) > 6


@pytest.mark.parametrize("name", table.FACTS)
def test_each_fact_of_the_table_holds_numerically(name):
    *_, result = results(table.fact(name), Settings(15, 30, "auto"), None, search=False)
    assert result.verdict == "verified"


def binomial(a, b):
    return 0 if b < 0 else comb(a, b) if a >= 0 else (-1) ** b * comb(b - a - 1, b)


def harmonic(a):
    return sum(1 / Fraction(i) for i in range(a, 0, -1)) if a >= 0 else 1 / 0


def rf(a, b):
    return Fraction(binomial(a + b - 1, b) * factorial(b)) if b >= 0 else 1 / rf(a + b, -b)


# A term, its limits and the sum. Each {} takes a small shift, and with none the identity is true.
SHAPES = [
    ("binomial(n + {}, j)*binomial(k, j + {})", "{}", "n + {}", "binomial(n + k + {}, n)"),
    ("binomial(j + {}, k)", "{}", "n + {}", "binomial(n + 1 + {}, k + 1 + {})"),
    ("binomial(-1, j)*binomial(n + {}, j + {})", "{}", "k + {}", "binomial(-1, k)*binomial(n - 1 + {}, k)"),
    ("harmonic(j + {})", "{}", "n + {}", "(n + 1 + {})*harmonic(n + {}) - n + {}"),
    ("binomial(n, j)*rf(k + {}, j)*rf(1 + {}, n - j)", "{}", "n + {}", "rf(k + 1 + {}, n)"),
]


@settings(max_examples=120)
@given(st.sampled_from(SHAPES), st.lists(st.sampled_from([0, 0, 0, 1, -1]), min_size=6, max_size=6), st.integers(-1, 1))
def test_a_mutated_sum_that_is_proved_holds_at_every_small_integer(shape, shifts, least):
    term, lower, upper, value = "|".join(shape).format(*(f"({shift})" for shift in shifts)).split("|")
    domain = f"n in Integers; k in Integers; n >= {least}; k >= {least}"
    proved = proof(f"Sum({term}, (j, {lower}, {upper})) = {value}", domain)
    assert proved or any(shifts) or least < 0
    for pair in itertools.product(range(least, 6), repeat=2) if proved else ():
        names = {"binomial": binomial, "harmonic": harmonic, "rf": rf, "n": pair[0], "k": pair[1]}
        try:
            left = eval(f"sum({term} for j in range({lower}, {upper} + 1))", names)
            right = eval(value, names)
        except ZeroDivisionError:
            continue
        assert left == right, pair
