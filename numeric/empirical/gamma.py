"""The gamma law of the rates that is likeliest, with proved digits.

The likelihood has a maximum if and only if the counts' variance, with divisor n, is above their mean, and its score
then has one root (Anscombe's conjecture; Aragón, Eberly and Eberly, Statistics & Probability Letters 15, 1992).
Otherwise it rises toward that of the Poisson law.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from flint import arb, ctx

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import ZERO, Exact, Value, accuracy, two_to
from finetti.numeric.clock import Clock
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.compiler.precision import Settings, run
from finetti.numeric.compiler.printer import compiled
from finetti.numeric.roots import narrowed
from finetti.numeric.species.digits import INFINITE, rounded, working
from finetti.symbolic.empirical import formulas
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.formula.parse import parse_formula

_MORE_BITS = (32, 128, 512)
_TIE = 200  # bits past the last digit at which a value is taken to lie on a rounding boundary


@dataclass(frozen=True)
class GammaFit:
    """`estimates` and `fitted`, the expected numbers of policies, go with the classes that were asked for."""

    shape: Evaluation
    scale: Evaluation
    log_likelihood: Evaluation
    estimates: list[Evaluation]
    fitted: list[Evaluation]


@cache
def _compiled(template: str) -> Callable[..., Value]:
    return compiled(parse_formula(template), (formulas.k, formulas.m, formulas.r))


def _at(template: str, k: int, mean: Exact, shape: Value) -> Value:
    return run(ArbArithmetic(None), _compiled(template), (ZERO + k, mean, shape), ctx.prec)


def _shape(counts: Mapping[int, int], mean: Exact, variance: Exact, bits: int, clock: Clock) -> Value:
    def score(shape: Exact) -> Value:
        clock.tick()
        return sum(
            policies * arb(_at(formulas.SHAPE_SCORE, k, mean, shape)) for k, policies in counts.items() if policies
        )

    low = high = mean**2 / (variance - mean)  # by the method of moments
    while not (above := score(low)) > 0:
        low /= 2
    while not (below := score(high)) < 0:
        high *= 2
    low, high = narrowed(score, (low, above), (high, below), low * two_to(-bits))
    return arb(low).union(high)


def gamma_fit(
    counts: Mapping[int, int], classes: list[int], mean: Exact, variance: Exact, settings: Settings
) -> GammaFit:
    n, clock = sum(counts.values()), Clock(settings.timeout)
    is_spread = variance > mean
    for more in _MORE_BITS:
        # The shape is below (n k)^2, and the score then cancels by its cube.
        with working(settings.bits + more, (n * (max(counts) + 2)) ** 2):
            shape = _shape(counts, mean, variance, settings.bits + more, clock) if is_spread else ZERO
            if not mean:
                logs, fitted = dict.fromkeys(classes, ZERO), [ZERO + counts.get(k, 0) for k in classes]
            else:
                law = formulas.LOG_NEGATIVE_BINOMIAL if is_spread else formulas.LOG_POISSON
                logs = {k: _at(law, k, mean, shape) for k in classes}
                fitted = [n * arb(logs[k]).exp() for k in classes]
            estimates = [_at(formulas.GAMMA_MEAN, k, mean, shape) if is_spread else mean for k in classes]
            likelihood = sum(counts.get(k, 0) * logs[k] for k in classes)
            values = [shape, mean / shape if is_spread else ZERO, likelihood, *estimates, *fitted]
            if all(decimals.rounds_alike(x, settings.digits) or accuracy(x) > settings.bits + _TIE for x in values):
                first, scale, best, *rest = (replace(rounded(x, settings.digits), certified=True) for x in values)
                return GammaFit(
                    first if is_spread else INFINITE, scale, best, rest[: len(classes)], rest[len(classes) :]
                )
    raise OutOfReach("the digits of the gamma fit do not settle as the precision rises; ask for fewer digits")
