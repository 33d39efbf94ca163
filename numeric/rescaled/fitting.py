"""The balanced urn of highest likelihood for one observed sequence.

The search runs in the logits of beta, of the rescaled share w = 1/(1 + rate*(1 - beta)), and of p.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from finetti.numeric.layout import Grid, Report
from finetti.numeric.rescaled.balls import numbers
from finetti.numeric.rescaled.urn import RescaledUrn
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.rescaled.inputs import Colours

_EDGE = 20.0  # of the logits
_FEWEST_DRAWS, _MOST_COLOURS = 10, 200
_STARTS, _SHORT = 3, 3000


@dataclass(frozen=True, repr=False)
class RescaledUrnFit(Report):
    """`rate` is b/alpha. `errors` are standard errors by the observed information; `notes` says why any are missing."""

    urn: RescaledUrn
    n: int
    beta: float
    rate: float
    p: Mapping[Hashable, float]
    errors: Mapping[Any, float]  # under "beta", "rate" and ("p", colour)
    log_likelihood: float
    independent_log_likelihood: float
    notes: tuple[str, ...]

    @property
    def shows_reinforcement(self) -> bool:
        """Whether Schwarz's criterion prefers the urn, with its two more parameters, to independent draws."""
        return self.log_likelihood - self.independent_log_likelihood > math.log(self.n)

    def _headline(self) -> tuple[str, list[str]]:
        fit = f"log-likelihood: {self.log_likelihood:.2f}; of independent draws: {self.independent_log_likelihood:.2f}"
        return f"A rescaled urn fitted to {self.n} draws", [fit, *self.notes]

    def _sections(self) -> list[tuple[str, Grid]]:
        named: list[tuple[Any, str, float]] = [("beta", "beta", self.beta), ("rate", "b/alpha", self.rate)]
        named += [(("p", colour), f"p[{colour}]", share) for colour, share in self.p.items()]
        rows: Grid = [("parameter", "estimate", "standard error")]
        for key, name, value in named:
            if error := self.errors.get(key):
                places = max(0, 1 - math.floor(math.log10(error)))
                rows.append((name, f"{value:.{places}f}", f"{error:.{places}f}"))
            else:
                rows.append((name, f"{value:.{10 if 0.99 < value < 1 else 3}g}", ""))
        return [("Maximum likelihood, for a balanced urn that starts at p:", rows)]


class _Likelihood:
    def __init__(self, drawn: Any, p: Any, free: bool) -> None:
        self.drawn, self.p, self.free = drawn, p, free

    def parameters(self, point: Any) -> tuple[float, float, Any]:
        """log(beta), w and p."""
        import numpy

        p = self.p * numpy.exp(numpy.append(point[2:], 0)) if self.free else self.p
        return -math.log1p(math.exp(-point[0])), 1 / (1 + math.exp(-point[1])), p / p.sum()

    def __call__(self, point: Any) -> tuple[float, Any]:
        """Minus the log-likelihood, and its gradient."""
        import numpy

        from finetti.numeric.rescaled.kernels import log_likelihood

        log_beta, w, p = self.parameters(point)
        slope = numpy.zeros(len(p) + 2)
        value = log_likelihood(self.drawn, p, log_beta, w, numpy.zeros((len(p), 3)), slope)
        slope *= [-math.expm1(log_beta), w * (1 - w), *p]
        slope[2:] -= p * slope[2:].sum()
        return -value, -slope[: len(point)]

    def reported(self, point: Any) -> Any:
        """beta, the rate, and p."""
        import numpy

        log_beta, _, p = self.parameters(point)
        return numpy.array([math.exp(log_beta), math.exp(-point[1]) / -math.expm1(log_beta), *p])

    def best(self) -> Any:
        """Climbs from the best memories of a grid, since the likelihood may have a peak at each time scale."""
        from scipy.optimize import minimize

        rest = [0.0] * (len(self.p) - 1) * self.free
        memories = range(-3, math.ceil(math.log(len(self.drawn))) + 1)
        grid = [min((self(x := [u, v, *rest])[0], x) for v in (-4.0, -2.0, 0.0, 2.0, 5.0)) for u in memories]
        peaks = [here for i, here in enumerate(grid) if here == min(grid[max(i - 1, 0) : i + 2])]
        # A short sequence has peaks too flat for the grid to show, and its climbs are cheap.
        starts = sorted(peaks)[:_STARTS] if len(self.drawn) > _SHORT else grid[::2] + peaks
        bounds, options = [(-_EDGE, _EDGE)] * (2 + len(rest)), {"ftol": 1e-15, "gtol": 1e-7, "maxiter": 1000}
        climbs = (
            minimize(self, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options) for _, start in starts
        )
        return min(climbs, key=lambda climb: climb.fun).x

    def errors(self, point: Any, held: list[int]) -> Any:
        """Of what is reported, by the delta method; None if the point is no strict peak in the other coordinates."""
        import numpy

        moving = [i for i in range(len(point)) if i not in held]
        if not moving:
            return None
        steps = 1e-4 * numpy.eye(len(point))[moving]
        curvature = numpy.array([(self(point + h)[1] - self(point - h)[1])[moving] for h in steps]) / 2e-4
        if numpy.linalg.eigvalsh(curvature + curvature.T).min() <= 1e-6:
            return None
        change = numpy.array([self.reported(point + h) - self.reported(point - h) for h in steps]) / 2e-4
        return numpy.sqrt((change * numpy.linalg.solve(curvature, change)).sum(axis=0))


def _observed(sequence: Any, p: Any) -> tuple[Colours, list[int]]:
    if not isinstance(sequence, Iterable) or isinstance(sequence, Mapping | set | frozenset):
        raise BadInput("a sequence lists the colours in the order in which they were drawn")
    items = list(sequence.tolist() if hasattr(sequence, "tolist") else sequence)
    for place, item in enumerate(items):
        if item is None or not isinstance(item, Hashable) or (item == item) is not True:
            raise BadInput(f"draw {place + 1} is {item!r}, which is no colour; leave out or fill in missing draws")
    seen = list(dict.fromkeys(items))
    if len(items) < _FEWEST_DRAWS or len(seen) < 2:
        raise BadInput(f"a fit needs {_FEWEST_DRAWS} draws or more, of two colours or more")
    if len(seen) > _MOST_COLOURS and p is None:
        raise OutOfReach(f"the sequence has {len(seen)} colours; give p, or group them into {_MOST_COLOURS} or fewer")
    if len({type(item) for item in seen}) == 1 and isinstance(seen[0], int | float | str):
        seen.sort()
    colours = Colours(tuple(seen)) if p is None else Colours.of(p, "p")
    return colours, colours.places(items)


def fitted(sequence: Any, p: Any) -> RescaledUrnFit:
    import numpy

    colours, places = _observed(sequence, p)
    counts = numpy.bincount(places, minlength=len(colours))
    given = None if p is None else numbers(*colours.point(p, "p", Domain()))
    shares = counts / len(places) if given is None else numpy.array([*map(float, given)])
    if not shares[counts > 0].all():
        raise BadInput("a colour was drawn that has the share 0 in p; give it a positive share, or leave p out")
    likelihood = _Likelihood(numpy.array(places, numpy.int64), shares, given is None)
    point = likelihood.best()
    peak, independent = -likelihood(point)[0], float(counts[counts > 0] @ numpy.log(shares[counts > 0]))
    beta, rate, *found = map(float, likelihood.reported(point))
    notes, errors = [], None
    if peak - independent <= math.log(len(places)):
        notes.append("By Schwarz's criterion independent draws do as well, so beta and b/alpha mean little.")
    else:
        # A logit is at its edge if going all the way there loses nothing.
        edges = (numpy.where(numpy.arange(len(point)) == i, edge, point) for i, edge in enumerate((-_EDGE, _EDGE)))
        held = [i for i, edge in enumerate(edges) if -likelihood(edge)[0] > peak - 1e-6]
        reasons = ("at beta = 0, where only the last draw counts", "as b/alpha tends to 0, where colours die out")
        beta = 0.0 if 0 in held else beta
        notes += [f"The likelihood is highest {reasons[i]}." for i in held]
        if (errors := likelihood.errors(point, held)) is None:
            notes.append("The likelihood has no strict peak, so there are no standard errors.")
        else:
            errors[held] = 0
        if len(places) * (1 - beta) ** 2 * rate < 10 * (1 + rate * (1 - beta)):
            notes.append("The sequence spans fewer than ten relaxation times, so standard errors are rough.")
    keys = ["beta", "rate", *(("p", colour) for colour in colours.labels)]
    spread = {} if errors is None else {key: float(error) for key, error in zip(keys, errors, strict=True) if error}
    weights = [_short(rate * share) for share in found] if given is None else [_short(rate) * share for share in given]
    urn = RescaledUrn(dict(zip(colours.labels, weights, strict=True)), beta=1 - _short(1 - beta))
    by_colour = dict(zip(colours.labels, found, strict=True))
    return RescaledUrnFit(urn, len(places), beta, rate, by_colour, spread, peak, independent, tuple(notes))


def _short(value: float) -> Any:
    return sympy.Rational(f"{value:.6g}")
