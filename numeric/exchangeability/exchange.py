"""The exchange algorithm for the natural parameters of a model."""

from collections.abc import Callable
from functools import partial
from typing import Any

from finetti.numeric.draws import generator
from finetti.numeric.exchangeability.chains import Chains, Run, require_small
from finetti.numeric.exchangeability.posterior import Array, Posterior
from finetti.numeric.exchangeability.starts import around_fit, normalised
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.exchangeability.counts import counts_of
from finetti.symbolic.tables.model import TableModel

_LARGEST_TOTAL = 10**11  # beyond it, rounding in the acceptance ratio is felt


def exchange(
    model: TableModel, table: Any, log_prior: Callable[[Any], Any], start: Any, vectorized: bool, run: Run
) -> Posterior:
    """A table of the same size is drawn at the proposed parameters, and the two tables offer to swap parameters.

    The normalising constants at both cancel from the chance that they do.
    """
    import numpy

    counts, random = counts_of(model, table), generator(run.seed)
    require_small(model.row_count)
    if not callable(log_prior):
        raise BadInput("the prior is a function from an array of natural parameters to its log density")
    if (size := sum(counts)) * max(abs(entry) for row in model.rows for entry in row) > _LARGEST_TOTAL:
        raise OutOfReach(f"the sampler takes sufficient statistics up to {_LARGEST_TOTAL:,}")
    design, seen = numpy.array(model.rows, float), numpy.array([counts[place] for place in model.places], float)
    density, noise = partial(_heights, log_prior, vectorized), partial(_swap, design, seen, size)
    fitted, deviations = around_fit(design, seen + 0.5, 1, random, run.chains + 10 * len(design))
    with numpy.errstate(all="ignore"):
        centre = _inside(density, numpy.stack([fitted, 0 * fitted]) if start is None else _point(start, len(design)))
        guess = centre + 2 * deviations
        starts = numpy.where(density(guess[: run.chains])[:, None] > -numpy.inf, guess[: run.chains], centre)
        names = tuple(f"theta_{row + 1}" for row in range(len(design)))
        return Chains(density, noise, starts, guess, random).sample(run, numpy.array, names, "the exchange algorithm")


def _heights(log_prior: Callable[[Any], Any], vectorized: bool, points: Array) -> Array:
    import numpy

    own = points.copy()  # the user's function may write to it
    heights = numpy.asarray(log_prior(own) if vectorized else [*map(log_prior, own)], float)
    if heights.size != len(points) or not (heights < numpy.inf).all():
        raise BadInput("the log prior must give one number for each point, and -inf outside its support")
    return heights.reshape(-1)


def _swap(design: Array, seen: Array, size: int, random: Any, old: Array, new: Array) -> Array:
    import numpy

    drawn = random.multinomial(size, numpy.exp(normalised(new @ design)))
    return ((new - old) @ design * (seen - drawn)).sum(1)


def _point(start: Any, dimension: int) -> Array:
    import numpy

    try:
        point = numpy.array(start, float).reshape(1, dimension)
    except (TypeError, ValueError):
        point = numpy.array(numpy.nan)
    if not numpy.isfinite(point).all():
        raise BadInput(f"the start is {dimension} numbers, one for each row of the design matrix")
    return point


def _inside(density: Callable[[Array], Array], candidates: Array) -> Array:
    allowed = candidates[density(candidates) > float("-inf")]
    if not len(allowed):
        raise BadInput("the prior density is 0 where the chains would start; give a start inside its support")
    return allowed[0]
