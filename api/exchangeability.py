"""Partial exchangeability for models of tables, and posteriors in and near those models."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

from finetti import checking
from finetti.markov import as_model, markov_basis
from finetti.numeric.clock import ticking
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.exchangeability.almost import AlmostExchangeablePrior, prior_of
from finetti.numeric.exchangeability.chains import CHAINS, STEPS, TIMEOUT, Run
from finetti.numeric.exchangeability.connectivity import Connectivity, components
from finetti.numeric.exchangeability.exchange import exchange
from finetti.numeric.exchangeability.posterior import Posterior
from finetti.numeric.exchangeability.verdict import PartialExchangeability, judge
from finetti.numeric.tables.basis import MarkovBasis
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.exchangeability.conditions import ExchangeabilityConditions, conditions_of, require_fixed_size
from finetti.symbolic.exchangeability.counts import counts_of, moves_of
from finetti.symbolic.exchangeability.laws import as_law
from finetti.symbolic.tables.model import TableModel

_MAX_ENTRIES = 50_000_000  # of the moves that are turned into conditions


def _model(thing: Any) -> TableModel:
    return thing.model if isinstance(thing, MarkovBasis) else as_model(thing)


def _basis(thing: Any, timeout: float | None) -> MarkovBasis:
    basis = thing if isinstance(thing, MarkovBasis) else markov_basis(thing, timeout=timeout)
    if basis.count * basis.model.size > _MAX_ENTRIES:
        raise OutOfReach(
            f"{basis.count:,} moves on {basis.model.size:,} cells are too many to go through one by one; "
            "take a smaller table, or give the moves that matter"
        )
    return basis


def _conditions(thing: Any) -> ExchangeabilityConditions:
    return thing if isinstance(thing, ExchangeabilityConditions) else exchangeability_conditions(thing)


def exchangeability_conditions(
    model: Any, moves: Any = None, *, timeout: float | None = TIMEOUT
) -> ExchangeabilityConditions:
    """The conditions on sequences that come from the Markov basis of a model, or from some of its `moves`.

    >>> from finetti import loglinear
    >>> exchangeability_conditions(loglinear("A + B", (2, 2)))
    P(11, 22, ...) = P(12, 21, ...), so p_11*p_22 = p_12*p_21
    """
    require_fixed_size(stated := _model(model))
    return conditions_of(stated, _basis(model, timeout) if moves is None else moves_of(stated, moves))


def partially_exchangeable(
    law: Any, model: Any, *, tail: int = 1, timeout: float | None = checking.TIMEOUT
) -> PartialExchangeability:
    """Decide whether an `ExchangeableLaw`, or a table of probabilities, meets a model's conditions or the given ones.

    A law not known to be extendible is tried with up to `tail` more observations. `timeout` is for each comparison.

    >>> from finetti import loglinear
    >>> partially_exchangeable([["1/12", "1/4"], ["1/6", "1/2"]], loglinear("A + B", (2, 2)))
    proved: the condition holds at every length
    """
    return judge(as_law(law), _conditions(model), tail, Settings(checking.DIGITS, timeout, "auto"))


def connectivity(
    model: Any, table: Any, moves: Any, *, limit: int = 100_000, timeout: float | None = TIMEOUT
) -> Connectivity:
    """The components into which these moves divide the tables with this one's sufficient statistics.

    >>> from finetti import loglinear
    >>> connectivity(loglinear("A + B", (2, 2)), [[2, 0], [0, 2]], [[[2, -2], [-2, 2]]])
    not connected: 3 tables in 2 components, of sizes 2, 1
    """
    limit = counted(limit, "the limit on tables", 1, 10**18)
    stated, tick = _model(model), ticking(timeout)
    counts, steps = counts_of(stated, table), moves_of(stated, moves)
    return components(_basis(model, timeout), counts, steps, limit, tick)


def almost_exchangeable(model: Any, strength: Any, dirichlet: Any = 1) -> AlmostExchangeablePrior:
    """The prior proportional to a Dirichlet density times exp(-strength * the sum of the squared binomials).

    The binomials are a model's, or those of given conditions. `dirichlet` is one weight for all cells, or a table.

    >>> from finetti import loglinear
    >>> almost_exchangeable(loglinear("A + B", (2, 2)), 100).density
    exp(-100*(p_11*p_22 - p_12*p_21)**2)
    """
    return prior_of(_conditions(model), strength, dirichlet)


def exchange_algorithm(
    model: Any,
    table: Any,
    log_prior: Callable[[Any], Any],
    *,
    start: Any = None,
    vectorized: bool = False,
    seed: Any = 0,
    chains: int = CHAINS,
    steps: int = STEPS,
    timeout: float | None = TIMEOUT,
    executor: Executor | None = None,
) -> Posterior:
    """The posterior of theta, where a cell has a probability proportional to exp(theta . its column of the matrix).

    `log_prior` takes one theta as an array; if it is `vectorized`, an array with a theta in each row.
    """
    return exchange(_model(model), table, log_prior, start, vectorized, Run(seed, chains, steps, timeout, executor))
