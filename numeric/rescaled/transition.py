"""The Wright-Fisher transition law, by its series of orthogonal polynomials with a proved bound on the tail.

With theta the total concentration, the density is Dirichlet(y) times the sum of exp(-n(n + theta - 1)t/2) Q_n(x, y).
Griffiths and Spano (2013) give, for n >= 1,

    Q_n = (theta + 2n - 1) sum over m <= n of (-1)^(n - m) rf(theta + m, n - 1)/(m!(n - m)!) xi_m,

where Dirichlet(y) xi_m is the mean density of Dirichlet(theta_i + l_i) for l multinomial(m, x). Collecting the first N
terms by m gives weights q_m, which tend to the chances that m lines of descent reach back to time 0.

The tail. In Q_n the coefficients of the xi_m add up, in size, to at most 2^n rf(theta + n, n)/n!. And xi_m is the
mean of multinomial(l; m, y) divided by the Dirichlet-multinomial chance of l. As rf(a, l)/l! >= min(1, a/m) for l <= m,
xi_m is at most rf(theta + 1, n)/n! times n/theta_i for each theta_i < 1. The ratios of these bounds are themselves
bounded by something that falls with n, so the tail is below a geometric series.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from flint import arb, arb_poly, ctx

from finetti.numeric.clock import Clock
from finetti.numeric.rescaled.balls import ball
from finetti.numeric.species.digits import working
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.rescaled.inputs import Expr, Vector

MOST_TERMS = 2500


def _log_size(n: int, theta: Any, t: Any) -> Any:
    """Of the bound on the coefficients of term n, with its decay."""
    growth = n * arb(2).log() + (theta + 2 * n).lgamma() - (theta + n).lgamma() - arb(n + 1).lgamma()
    return growth - n * (n + theta - 1) * t / 2


def tail(first: int, theta: Any, t: Any, weights: Sequence[Any] | None) -> Any:
    """Bounds the terms from `first` on: of the density over Dirichlet's, or, without weights, of any chance."""
    n = arb(first)
    size = _log_size(first, theta, t).exp()
    ratio = 4 * (theta + 2 * n + 2) / (n + 1) * (-(2 * n + theta) * t / 2).exp()
    if weights is not None:
        size *= ((theta + n + 1).lgamma() - (theta + 1).lgamma() - (n + 1).lgamma()).exp()
        ratio *= (theta + n + 1) / (n + 1)
        for weight in (weight for weight in weights if not weight >= 1):
            size, ratio = size * (n / weight).max(arb(1)), ratio * (1 + 1 / n)
    return size / (1 - ratio) if ratio < 1 else arb.pos_inf()


@lru_cache(maxsize=8)
def _memory(theta: Expr, t: Expr, terms: int, bits: int) -> list[Any]:
    """Where `lineages` keeps its answer, for the many points of one curve."""
    return []


def lineages(theta: Expr, t: Expr, bits: int, clock: Clock, weights: Vector | None = None) -> tuple[list[Any], Any]:
    """The weights q_0, q_1, ... of enough terms for that many bits, and a ball round 0 for the rest."""
    rough, time = ball(theta, 100), ball(t, 100)
    each = None if weights is None else [ball(weight, 100) for weight in weights]
    terms = 2
    while not (rest := tail(terms, rough, time, each)) < arb((1, -bits)):
        if (terms := terms + 1 + terms // 16) > MOST_TERMS:
            raise OutOfReach(f"at t = {t} the series needs more than {MOST_TERMS} terms; take a longer time")
    if not (found := _memory(theta, t, terms, bits)):
        largest = max(float(_log_size(n, rough, time)) for n in range(terms)) if theta else 2.0 * terms
        with working(bits + math.ceil(max(largest, 0) / math.log(2)), terms):
            found[:] = _collected(theta, ball(t, ctx.prec), terms, clock)
    return found, arb(0, rest.upper())


def _collected(theta: Expr, t: Any, terms: int, clock: Clock) -> list[Any]:
    """By Horner's rule. A rational theta stays a pair of integers, by which a long number is multiplied quickly."""
    total = ball(theta, ctx.prec)
    top, bottom = (theta.p, theta.q) if theta.is_Rational else (total, 1)
    decay = [(total + (2 * n - 1)) * (-n * (total + (n - 1)) * t / 2).exp() for n in range(terms)]
    found = []
    for m in range(terms):
        clock.tick()
        first, nested = max(m, 1), arb(0)
        for n in range(terms - 1, first - 1, -1):
            nested = decay[n] - nested * (top + (m + n - 1) * bottom) / ((n - m + 1) * bottom)
        found.append((total + m).rising(m - 1) / arb.fac_ui(m) * nested if m else 1 - nested)
    return found


def density(weights: Vector, start: Vector, point: Vector, t: Expr, bits: int, clock: Clock) -> Any:
    chances, rest = lineages(sum(weights), t, bits, clock, weights)
    theta = ball(sum(weights), ctx.prec)
    series, stationary = [arb(1)], theta.gamma()
    for triple in zip(weights, start, point, strict=True):
        weight, x, y = (ball(value, ctx.prec) for value in triple)
        stationary *= y ** (weight - 1) / weight.gamma()
        factor = [arb(1)]
        for j in range(len(chances) - 1):
            factor.append(factor[-1] * x * y / ((weight + j) * (j + 1)))
        series = (arb_poly(series) * arb_poly(factor)).coeffs()[: len(chances)]
        clock.tick()
    total, scale = rest, arb(1)
    for m, (chance, coefficient) in enumerate(zip(chances, series, strict=False)):
        total, scale = total + chance * scale * coefficient, scale * (theta + m) * (m + 1)
    return stationary * total


def distribution(weights: Vector, start: Expr, point: Expr, t: Expr, bits: int, clock: Clock) -> Any:
    """For two colours: the mixture of the laws Beta(a + l, b + m - l), each of which follows from a neighbour."""
    chances, total = lineages(sum(weights), t, bits, clock)
    a, b, x, y = (ball(value, ctx.prec) for value in (*weights, start, point))
    edge = y.beta_lower(a, b, regularized=True)
    edge_term = y**a * (1 - y) ** b * ((a + b).lgamma() - a.lgamma() - b.lgamma()).exp()
    for m, chance in enumerate(chances):
        clock.tick()
        if abs(chance) < arb((1, -bits)):
            total += arb(0, chance.abs_upper())
        else:
            below, term, ways = edge, edge_term, 1
            for drawn in range(m + 1):
                total += chance * ways * x**drawn * (1 - x) ** (m - drawn) * below
                if drawn < m:
                    below -= term / ((a + drawn) * (1 - y))
                    term *= y * (b + (m - drawn - 1)) / ((a + drawn) * (1 - y))
                    ways = ways * (m - drawn) // (drawn + 1)
        edge, edge_term = edge + edge_term / (b + m), edge_term * (1 - y) * (a + b + m) / (b + m)
    return total
