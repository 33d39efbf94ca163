"""De Finetti's almost-exchangeable priors, built from a model's binomials, and their posteriors."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpz_mat

from finetti.numeric.draws import generator
from finetti.numeric.exchangeability.chains import CHAINS, STEPS, TIMEOUT, Chains, Run, require_small
from finetti.numeric.exchangeability.posterior import Array, Posterior
from finetti.numeric.exchangeability.starts import around_fit, normalised
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.exchangeability.conditions import ExchangeabilityConditions, squared_binomials
from finetti.symbolic.exchangeability.counts import counts_of
from finetti.symbolic.exchangeability.laws import exact
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula

_STRONGEST = 10**100
_LARGEST_MASS = 10**11  # beyond it, rounding in the log density is felt
_MOST_ENTRIES = 20_000_000  # of the moves' curvatures
_HOPELESS = 100  # a start whose log density is this many times that at the model would only spoil the proposal


@dataclass(frozen=True, repr=False)
class AlmostExchangeablePrior:
    """A Dirichlet density times exp(-strength * the sum of the squared binomials). See `almost_exchangeable`."""

    conditions: ExchangeabilityConditions
    strength: Any
    weights: tuple[Any, ...]  # for each of the model's cells

    @property
    def density(self) -> Formula:
        """On the simplex, up to a constant factor."""
        model, symbols = self.conditions.model, self.conditions.model.symbols()
        pairs = ((symbols[place], weight - 1) for place, weight in zip(model.places, self.weights, strict=True))
        powers = (p if power == 1 else nodes.Power(p, nodes.number(power)) for p, power in pairs if power)
        penalty = nodes.times(nodes.number(self.strength), squared_binomials(self.conditions))
        return nodes.times(*powers, nodes.Call("exp", nodes.minus(penalty)))

    def __repr__(self) -> str:
        return f"<almost-exchangeable prior of strength {self.strength} for {str(self.conditions.model)[1:-1]}>"

    def _repr_latex_(self) -> str | None:
        return f"$\\displaystyle {sympy.latex(self.density)}$" if len(self.conditions) <= 20 else None

    def posterior(
        self,
        table: Any = None,
        *,
        seed: Any = 0,
        chains: int = CHAINS,
        steps: int = STEPS,
        timeout: float | None = TIMEOUT,
        executor: Executor | None = None,
    ) -> Posterior:
        """Draws of the probabilities of the model's cells, given a table of counts. Without one, of the prior."""
        import numpy

        model, run, random = self.conditions.model, Run(seed, chains, steps, timeout, executor), generator(seed)
        counts = [0] * model.size if table is None else counts_of(model, table)
        masses = [counts[place] + weight for place, weight in zip(model.places, self.weights, strict=True)]
        require_small(len(masses) - 1)
        if sum(masses) > _LARGEST_MASS:
            raise OutOfReach(f"the sampler takes at most {_LARGEST_MASS:,} observations, the prior's weights included")
        if max(len(self.conditions), chains) * model.df**2 > _MOST_ENTRIES:
            raise OutOfReach(
                f"the sampler takes at most {_MOST_ENTRIES // model.df**2:,} moves or chains for this model; "
                "take fewer chains, or a smaller table"
            )
        symbols = model.symbols()
        names = tuple(str(symbols[place]) for place in model.places)
        with numpy.errstate(all="ignore"):
            chart = _Chart(self.conditions, float(self.strength), numpy.array(masses, float))
            # Half the chains start where the data alone point, and half at the model, so that two modes would show.
            near, far = chart.near_model(random, chains + 10 * len(masses)), chart.near_data(random, chains // 2)
            far = far[chart.log_density(far) > _HOPELESS * chart.log_density(near[:chains]).min()]
            starts = numpy.concatenate([near[: chains - len(far)], far])
            walkers = Chains(chart.log_density, None, starts, near, random)
            return walkers.sample(run, chart.probabilities, names, "Metropolis")


def prior_of(conditions: ExchangeabilityConditions, strength: Any, weights: Any) -> AlmostExchangeablePrior:
    def number(thing: Any, name: str) -> Any:
        value = sympy.Rational(str(thing)) if isinstance(thing, float) and abs(thing) < float("inf") else exact(thing)
        if not isinstance(value, sympy.Rational):
            raise BadInput(f"{name} must be a number, not {thing}")
        return value

    model = conditions.model
    if len(model.cells) < 2:
        raise BadInput("a prior needs a table of two cells or more")
    if not 0 <= (scale := number(strength, "the strength")) <= _STRONGEST:
        raise BadInput(f"the strength is a number from 0 to 1e100, not {strength}")
    tabled = isinstance(weights, list | tuple) or bool(getattr(weights, "shape", None))
    entries = model.flattened(weights) if tabled else [weights] * model.size
    values = tuple(number(entries[place], "a Dirichlet weight") for place in model.places)
    if min(values) <= 0:
        raise BadInput(f"a Dirichlet weight must be above 0, not {min(values)}")
    return AlmostExchangeablePrior(conditions, scale, values)


class _Chart:
    """Coordinates in which the posterior is about as wide in every direction, however large the strength.

    The log probabilities are `along` @ u + `across` @ v, up to a constant, and the model is v = 0. A point is (u, z),
    where z is v times a square root of the curvature across the model at u. That is an exact change of variables, so
    a poor curvature costs time and not accuracy.
    """

    def __init__(self, conditions: ExchangeabilityConditions, strength: float, masses: Array) -> None:
        import numpy

        model = conditions.model
        self.strength, self.masses, self.split = strength, masses, model.rank - 1
        column = {cell: place for place, cell in enumerate(model.cells)}
        self.gains, self.losses = numpy.zeros((2, len(conditions), len(masses)))
        for row, exchange in enumerate(conditions):
            for side, cells in ((self.gains, exchange.left), (self.losses, exchange.right)):
                numpy.add.at(side[row], [column[cell] for cell in cells], 1)
        # Orthonormal for the Dirichlet part's curvature: the constants, the rest of the model, then what is left.
        self.scale = numpy.sqrt(masses)
        rows = [[1] * len(masses), *map(list, model.rows)]
        echelon = fmpz_mat(rows).transpose().rref()[0].tolist()[: model.rank]
        spanning = numpy.array([rows[next(i for i, entry in enumerate(row) if entry)] for row in echelon], float)
        frame = numpy.linalg.qr((spanning * self.scale).T, mode="complete")[0][:, 1:].T
        self.along, self.across = numpy.split(frame / self.scale, [self.split])
        self.slopes = (self.gains - self.losses) @ self.across.T
        self.squares = (self.slopes[:, :, None] * self.slopes[:, None]).reshape(len(conditions), model.df**2)

    def _root(self, u: Array) -> Array:
        import numpy

        heights = 2 * self.strength * numpy.exp(2 * normalised(u @ self.along) @ self.gains.T)
        unit = numpy.eye(len(self.across))
        curvature = (heights @ self.squares).reshape(len(u), *unit.shape)
        return numpy.linalg.cholesky(curvature * (1 + 1e-10 * unit) + unit).transpose(0, 2, 1)

    def _located(self, points: Array) -> tuple[Array, Array, Array]:
        import numpy

        u, z = points[:, : self.split], points[:, self.split :]
        root = self._root(u)
        v = numpy.linalg.solve(root, z[..., None])[..., 0]
        return normalised(u @ self.along + v @ self.across), v, root

    def probabilities(self, points: Array) -> Array:
        import numpy

        return numpy.exp(self._located(points)[0])

    def log_density(self, points: Array) -> Array:
        import numpy

        logs, v, root = self._located(points)
        # A binomial comes from v and not by subtraction, so it keeps its digits next to the model.
        larger = numpy.maximum(logs @ self.gains.T, logs @ self.losses.T)
        binomials = numpy.exp(larger) * numpy.expm1(-abs(v @ self.slopes.T))
        jacobian = numpy.log(root.diagonal(axis1=1, axis2=2)).sum(1)
        return logs @ self.masses - self.strength * (binomials**2).sum(1) - jacobian

    def near_data(self, random: Any, count: int) -> Array:
        import numpy

        logs = numpy.log(random.standard_gamma(self.masses + 0.5, (count, len(self.masses)))) * self.masses
        u, v = logs @ self.along.T, logs @ self.across.T
        return numpy.concatenate([u, (self._root(u) @ v[..., None])[..., 0]], 1)

    def near_model(self, random: Any, count: int) -> Array:
        import numpy

        fitted, deviations = around_fit(self.along, self.masses + 0.5, 0, random, count)
        return numpy.concatenate([fitted + deviations, random.standard_normal((count, len(self.across)))], 1)
