"""An exact conditional test from start to finish."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import mpmath
import numpy as np
from flint import arb, ctx
from scipy.special import chdtrc

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.fitting import Fit, fitted
from finetti.numeric.fibers.limits import TooLarge
from finetti.numeric.fibers.network import Network
from finetti.numeric.fibers.result import FiberLaw, Method, NullLaw, Statistic, TableTest
from finetti.numeric.fibers.tails import log_tail
from finetti.numeric.fibers.terms import LAWS, STATISTICS, Observed, deviance, pearson, summed, surprise
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.tables.model import TableModel

DIGITS = 10
_SAMPLES, _FEWEST_SAMPLES, _SAMPLED_CELLS = 100_000, 1000, 50_000_000
_PLOTTED = 20_000  # tables
_BINS = 60


def tested(
    model: TableModel,
    counts: tuple[int, ...],
    ordering: Statistic,
    law: FiberLaw,
    method: Method,
    samples: int | None,
    random: Any,
    clock: Clock,
    executor: Executor | None,
) -> TableTest:
    fit = fitted(model, np.array(counts, np.int64), clock)
    result = _as_fitted(fit, ordering, law)
    if method != "monte-carlo" or not fit.df:
        try:
            network = Network(fit, clock)
            result = replace(result, fiber_size=network.size)
            logs = log_tail(network, fit, STATISTICS[ordering], LAWS[law], clock)
        except TooLarge as error:
            if method == "exact":
                raise OutOfReach(f"{error}; use Monte Carlo") from None
        else:
            error_of_weights = Observed.of(surprise, fit).error if law == "hypergeometric" else 0
            p_value, chance = (_exp(log, error_of_weights + 1e-12) for log in logs)
            return replace(result, p_value=p_value, table_probability=chance)
    count = samples or max(min(_SAMPLES, _SAMPLED_CELLS // model.size), _FEWEST_SAMPLES)
    return _by_simulation(result, fit, count, random, clock, executor)


def _right_digits(ball: Any, digits: int = DIGITS) -> Any:
    if ball.rel_accuracy_bits() < 8:
        raise OutOfReach(
            "the counts are so large, and the fit so poor, that no digit of the p-value is certain; "
            "at such counts use the chi-squared approximation"
        )
    with mpmath.workprec(53):
        return mpmath.mpf(ball.str(digits, radius=False))


def _exp(log: float, error: float) -> Any:
    with ctx.workprec(128):
        return _right_digits(arb(log, error).exp()) if log else mpmath.mpf(1)


def _shown(observed: Observed) -> float:
    if observed.value <= 1000 * observed.error:
        return 0.0
    with ctx.workprec(128):
        return float(_right_digits(arb(observed.value, observed.error)))


def _chi_squared(observed: Observed, df: int) -> Any:
    """None where the statistic is so large that its rounding leaves no digit of the tail."""
    if observed.error > 1e-3:
        return None
    with ctx.workprec(128):
        if (tail := float(chdtrc(df, observed.value))) > 1e-300:
            ball = arb(tail)
        else:
            ball = arb(observed.value / 2).gamma_upper(arb(df / 2), regularized=1)
        return _right_digits(ball * arb(1, observed.error + 1e-9), 4) if ball.rel_accuracy_bits() > 20 else None


def _as_fitted(fit: Fit, ordering: Statistic, law: FiberLaw) -> TableTest:
    """All but the p-value."""
    means, outside = fit.table.astype(float), len(fit.model.zeros)
    means[fit.cells] = fit.means
    notes = []
    if outside:
        held = int(fit.table.sum()) - int(fit.counts.sum())
        notes.append(f"The {outside} cells outside the model, with {held:,} observations, are held fixed.")
    if vanishing := fit.model.size - outside - len(fit.cells):
        notes.append(
            f"The maximum likelihood estimate does not exist: the fitted value is 0 in {vanishing:,} of the cells. "
            "The statistic and the degrees of freedom are those of the other cells."
        )
    if not fit.df:
        notes.append("No other table has these sufficient statistics, so the data cannot speak against the model.")
    observed = {term: Observed.of(term, fit) for term in {pearson, deviance, STATISTICS[ordering]}}
    approximated = observed[deviance if ordering == "deviance" else pearson]
    return TableTest(
        model=fit.model,
        counts=tuple(fit.table.tolist()),
        ordering=ordering,
        law=law,
        statistic=_shown(observed[STATISTICS[ordering]]),
        df=fit.df,
        p_value=None,
        method="exact",
        standard_error=0.0,
        fiber_size=None,
        pearson=_shown(observed[pearson]),
        deviance=_shown(observed[deviance]),
        fitted=tuple(float(f"{mean:.{DIGITS}g}") for mean in means.tolist()),
        mle_exists=not vanishing,
        asymptotic_p_value=_chi_squared(approximated, fit.df) if fit.df and law == "hypergeometric" else None,
        notes=tuple(notes),
    )


def _by_simulation(
    result: TableTest, fit: Fit, count: int, random: Any, clock: Clock, executor: Executor | None
) -> TableTest:
    from finetti.numeric.fibers.simulation import simulated

    found = simulated(fit, STATISTICS[result.ordering], result.law == "uniform", random, count, clock, executor)
    notes = [found.doubt] if found.doubt else []
    if not found.hits and not found.doubt:
        notes.append(
            "No simulated table was as extreme, so the p-value may be far smaller than shown. "
            f"With 95% confidence it is below {3 / found.worth:.2g}."
        )
    places = 1 - math.floor(math.log10(min(found.standard_error, found.p_value)))
    return replace(
        result,
        p_value=mpmath.mpf(f"{found.p_value:.{places}f}"),
        method="monte-carlo",
        standard_error=float(f"{found.standard_error:.2g}"),
        sampler=found.sampler,
        is_trusted=not found.doubt,
        null_law=_binned(found.values[:_SAMPLES]),
        notes=(*result.notes, *notes),
    )


def _binned(values: Any, weights: Any = None) -> NullLaw:
    """But for the last thousandth of the law, which may lie far out."""
    distinct, which = np.unique(values, return_inverse=True)
    chances = np.bincount(which, weights) / (len(values) if weights is None else weights.sum())
    low, top = distinct[0], distinct[chances.cumsum().searchsorted(0.999)]
    starts = np.flatnonzero(np.diff(distinct, prepend=-np.inf) > 1e-9 * (1 + distinct))
    if (distinct[starts] <= top).sum() <= _BINS:
        return NullLaw(tuple(distinct[starts].tolist()), tuple(np.add.reduceat(chances, starts).tolist()))
    chances, edges = np.histogram(distinct, _BINS, (low, top), weights=chances)
    return NullLaw(tuple(((edges[1:] + edges[:-1]) / 2).tolist()), tuple(chances.tolist()), float(edges[1] - edges[0]))


def null_law(result: TableTest, clock: Clock) -> tuple[NullLaw, bool]:
    """The law of the statistic, and whether it is exact. A large fiber is sampled, with a fixed seed."""
    if result.null_law:
        return result.null_law, False
    fit = fitted(result.model, np.array(result.counts, np.int64), clock)
    network, statistic, law = Network(fit, clock), STATISTICS[result.ordering], LAWS[result.law]
    if network.size <= _PLOTTED:
        tables = network.tables()
        falls = summed(law, tables, fit.means)
        weights = np.exp(falls.min() - falls)
        return _binned(summed(statistic, tables, fit.means), weights), True
    random = np.random.default_rng(0)
    if not network.can_draw:
        return null_law(_by_simulation(result, fit, _PLOTTED, random, clock, None), clock)
    return _binned(summed(statistic, network.draws(law, random, _PLOTTED, clock), fit.means)), False
