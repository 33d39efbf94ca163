"""The three estimators on one table."""

from collections.abc import Iterator, Mapping

from flint import fmpq

from finetti.numeric.arithmetic.values import Exact, Value
from finetti.numeric.boundaries.weights import SPARE_DIGITS, enclosure, fraction, refuse_negative
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.empirical.gamma import gamma_fit
from finetti.numeric.empirical.result import ClaimClass, EmpiricalBayes
from finetti.numeric.species.digits import rounded, working
from finetti.symbolic.empirical.formulas import exponential_slope
from finetti.symbolic.errors import BadInput, Undefined
from finetti.symbolic.formula.nodes import Formula

_LARGEST_FILLED = 200  # up to this many claims, the empty classes are listed too


def estimated(
    counts: Mapping[int, int], hyperprior: Formula | None, settings: Settings, read_as: str, notes: tuple[str, ...]
) -> EmpiricalBayes:
    """`counts` holds the classes that have a policy."""
    n, total, digits = sum(counts.values()), sum(k * size for k, size in counts.items()), settings.digits
    mean = fmpq(total, n)
    variance = fmpq(sum(k * k * size for k, size in counts.items()), n) - mean**2
    classes = sorted(counts if max(counts) > _LARGEST_FILLED else range(max(counts) + 1))
    fit = gamma_fit(counts, classes, mean, variance, settings)
    robbins = {k: fmpq((k + 1) * counts.get(k + 1, 0), size) for k, size in counts.items()}
    with working(settings.bits, 1):
        slope = _slope(n, total, hyperprior, settings)
        rows = (
            ClaimClass(
                k,
                counts.get(k, 0),
                rounded(robbins[k], digits) if k in robbins else None,
                estimate,
                rounded((k + 1) * slope, digits),
                fitted,
            )
            for k, estimate, fitted in zip(classes, fit.estimates, fit.fitted, strict=True)
        )
        # The gamma estimate is linear in k, and is the mean at the mean.
        totals = sum(counts[k] * robbins[k] for k in counts), n * mean, (total + n) * slope
        first, second, third = (rounded(value, digits) for value in totals)
        return EmpiricalBayes(
            n,
            total,
            rounded(mean, digits),
            rounded(variance, digits),
            tuple(rows),
            variance > mean,
            fit.shape,
            fit.scale,
            fit.log_likelihood,
            (first, second, third),
            read_as,
            (*notes, *_remarks(counts, mean, variance)),
        )


def _slope(policies: int, claims: int, hyperprior: Formula | None, settings: Settings) -> Value:
    formula = exponential_slope(policies, claims, hyperprior)
    if hyperprior is None:
        return fraction(formula)
    refuse_negative(hyperprior, "beta > 0")
    longer = Settings(settings.digits + SPARE_DIGITS, settings.timeout, "auto")
    try:  # one at a time, since the evaluator makes 0 of a quotient whose denominator diverges
        above, below = (enclosure(Evaluator(integral, (), longer).detailed()) for integral in formula.args)
    except Undefined as error:
        raise BadInput(f"the hyperprior gives no posterior for beta: {error}") from None
    if not below > 0:
        raise BadInput("the hyperprior has no mass above 0; give a density in beta that is positive there")
    return above / below


def _remarks(counts: Mapping[int, int], mean: Exact, variance: Exact) -> Iterator[str]:
    if not mean:
        yield "No policy had a claim, so the data put every rate at 0. That is a bound, not an estimate."
    elif variance <= mean:
        yield (
            "The variance is not above the mean, so the gamma likelihood has no maximum: it rises toward that of one "
            "Poisson rate for all. The gamma column holds that limit, which is the mean."
        )
    if 0 not in counts:
        yield "No policy is without a claim. If such policies were left out of the table, all the estimates are wrong."
    if lost := sum(k * size for k, size in counts.items() if k and k - 1 not in counts):
        yield (
            "Robbins' estimate is 0 just below an empty class and has no value in one, so its total falls short of "
            f"the claims seen by {lost}."
        )
