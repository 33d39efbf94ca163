"""The Wright-Fisher diffusion whose mutations do not depend on the parent's type."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Any, Self

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.rescaled.diffusion import Diffusion
from finetti.symbolic.rescaled.inputs import (
    Colours,
    Expr,
    Vector,
    exact,
    known,
    not_negative,
    requiring,
    settled,
)

_MOST_SETS = 10_000
_HIGHEST_DEGREE = 30


@dataclass(frozen=True, repr=False, init=False)
class WrightFisherFormulas:
    colours: Colours
    p: Vector
    rate: Expr
    domain: Domain

    def __init__(self, p: Any, rate: Any, given: Any = ()) -> None:
        domain, rate = known(given, p, rate), exact(rate, "the rate")
        colours = Colours.of(p, "p")
        shares = colours.point(p, "p", domain)
        domain = requiring(domain, rate, ">=", 0, f"the rate of mutation cannot be negative, and it is {rate}")
        colours.variables([*shares, rate])
        vars(self).update(colours=colours, p=shares, rate=rate, domain=not_negative(domain, "p", colours, shares))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(p={self.colours.shown(self.p)}, rate={self.rate})"

    def _repr_latex_(self) -> str:
        return self.diffusion()._repr_latex_()

    @property
    def state(self) -> Vector:
        """The shares x_1, ..., x_(k-1), and the rest."""
        *free, _ = self.colours.variables(())
        return (*free, 1 - sum(free))

    @property
    def concentration(self) -> Vector:
        """The parameters of the stationary Dirichlet law."""
        return tuple(2 * self.rate * share for share in self.p)

    def diffusion(self) -> Diffusion:
        """Of the first k - 1 shares, inside the simplex."""
        inside = self.domain
        for share in self.state:
            inside = requiring(inside, share, ">", 0, "the conditions leave no inside of the simplex")
        return self._marginal(list(range(len(self.p) - 1)), inside)

    def _marginal(self, places: list[int], domain: Domain) -> Diffusion:
        x = self.colours.variables(())
        covariance = [[x[i] * (int(i == j) - x[j]) for j in places] for i in places]
        return Diffusion([x[i] for i in places], [self.rate * (self.p[i] - x[i]) for i in places], covariance, domain)

    def noise_factor(self, at: Any = None) -> Any:
        """The lower triangular S with S S^T = diag(x) - x x^T (Tanabe and Sagae, 1992). Its columns add up to 0."""
        x = self._point(at)
        tails = [sympy.expand(sum(x[i:])) for i in range(len(x) + 1)]

        def entry(i: int, j: int) -> Expr:
            if i < j or x[i] * x[j] == 0:
                return 0
            if i == j:
                return sympy.sqrt(x[i] * tails[i + 1] / tails[i])
            return -x[i] * sympy.sqrt(x[j] / (tails[j] * tails[j + 1]))

        return sympy.ImmutableMatrix(len(x), len(x), entry)

    def stationary_density(self, at: Any = None) -> Expr:
        """Dirichlet's, with respect to the first k - 1 shares."""
        weights = self._positive_concentration()
        powers = (x ** (weight - 1) for x, weight in zip(self._point(at), weights, strict=True))
        return sympy.gamma(2 * self.rate) * prod(powers) / prod(map(sympy.gamma, weights))

    def stationarity(self) -> Claim:
        """The claim that the Dirichlet density solves the forward equation."""
        positive = self.domain
        for weight in self._positive_concentration():
            positive = requiring(positive, weight, ">", 0, "")
        return self.diffusion().stationarity(self.stationary_density(), positive)

    def moment(self, powers: Any, t: Any = "t", start: Any = None) -> Expr:
        """The mean of a product of powers of the shares at time t. By default they start at x_1, x_2, ..."""
        orders, point = self.colours.powers(powers) or {0: 0}, self._point(start)
        marginal = self._marginal(list(orders), self.domain)
        monomial = prod(x**order for x, order in zip(marginal.state, orders.values(), strict=True))
        return marginal.moment(monomial, t, [point[place] for place in orders])

    def decay_rate(self, degree: Any) -> Expr:
        """The generator multiplies the orthogonal polynomials of this degree by minus this."""
        n = exact(degree, "the degree")
        return n * (n - 1 + 2 * self.rate) / 2

    def kernel_polynomial(self, degree: int, x: Any = None, y: Any = None) -> Expr:
        """The sum of P(x) P(y) over orthonormal polynomials of this degree (Griffiths and Spano, 2013).

        The transition density is the stationary one times the sum of these, each with exp(-decay_rate*t).
        """
        n, theta, weights = counted(degree, "the degree"), 2 * self.rate, self._positive_concentration()
        if n > _HIGHEST_DEGREE:
            raise OutOfReach(f"kernel polynomials are written out up to the degree {_HIGHEST_DEGREE}")
        y = self.colours.variables([*self.p, self.rate], "y")[:-1] if y is None else y
        series: list[Expr] = [1] + [0] * n
        for weight, u, v in zip(weights, self._point(x), self._point(y), strict=True):
            factor = [(u * v) ** j / (sympy.rf(weight, j) * sympy.factorial(j)) for j in range(n + 1)]
            series = [sum(series[m - j] * factor[j] for j in range(m + 1)) for m in range(n + 1)]
        terms = (
            (-1) ** (n - m) * sympy.rf(theta, m + n - 1) / sympy.factorial(n - m) * series[m] for m in range(n + 1)
        )
        return (theta + 2 * n - 1) * sum(terms) if n else sympy.S.One

    def grouped(self, groups: Any) -> Self:
        """The diffusion of the total shares of groups. `groups` lists them, or maps names to them."""
        return type(self)(self.colours.merged(groups, self.p), self.rate, self.domain)

    def is_recessive(self, colours: Any) -> bool:
        """Whether these colours are sure to be all absent at some time. Otherwise they never are."""
        places = self.colours.subset(colours)
        if not 0 < len(places) < len(self.p):
            raise BadInput("only a set with some of the colours, and not all, can be recessive")
        return self._is_light(places)

    def dominant_colours(self) -> list[Hashable]:
        """Those that are alone at some time: all the others form a recessive set."""
        places = range(len(self.p))
        return [self.colours.labels[i] for i in places if self._is_light([j for j in places if j != i])]

    def recessive_sets(self) -> list[tuple[Hashable, ...]]:
        """The largest ones. A set is recessive if it lies within one of them."""
        k = len(self.p)

        def extended(places: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
            for place in range(places[-1] + 1 if places else 0, k):
                if len(places) + 1 < k and self._is_light([*places, place]):
                    yield (*places, place)
                    yield from extended((*places, place))

        found = list(islice(extended(()), _MOST_SETS + 1))
        if len(found) > _MOST_SETS:
            raise OutOfReach(f"more than {_MOST_SETS} sets are recessive; ask is_recessive about each that matters")
        within = {places[:i] + places[i + 1 :] for places in found for i in range(len(places))}
        return [tuple(self.colours.labels[i] for i in places) for places in found if places not in within]

    def _is_light(self, places: list[int]) -> bool:
        return settled(2 * self.rate * sum(self.p[place] for place in places), "<", 1, self.domain)

    def _point(self, at: Any) -> Vector:
        return self.state if at is None else self.colours.point(at, "the point", self.domain)

    def _positive_concentration(self) -> Vector:
        if 0 in self.concentration:
            raise BadInput("a colour that no mutation brings back can be lost for good, so the law has no density")
        return self.concentration
