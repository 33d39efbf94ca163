"""The Mittag-Leffler Markov chain Z_0 < Z_1 < ..., with the ratios B_r = Z_(r-1)/Z_r. James (2022), sections 1 to 3.

Z_r is the alpha-diversity of a mass partition after r fragmentations, and T_r = Z_r^(-1/alpha) its total mass.
"""

from collections.abc import Iterable
from typing import Any

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.masses.parameters import Law, b, fill, p, r, t, y, z

_SHAPE = "(1 - alpha)/alpha"
_RATIO = "(theta + alpha + r - 1)/alpha"


def _listed(name: str, values: Any) -> list[Formula]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise BadInput(f"the {name} are a list with one entry for each step, not {values!r}")
    return [as_formula(value) for value in values]


def _chance(alpha: Formula, count: Formula, tilt: Formula) -> Formula:
    general = "Sum(gfc(count, i, alpha)*tilt^(i*alpha), (i, 0, count))/factorial(count)"
    factor = {0: "1", 1: "alpha*tilt^alpha"}.get(count, general)
    return fill(f"({factor})*exp(-tilt^alpha)", {"alpha": alpha, "count": count, "tilt": tilt})


class ChainFormulas(Law):
    """Z_r is ML(alpha, theta + r). The ratios B_1, ..., B_r are independent beta variables, and independent of Z_r."""

    def __init__(self, alpha: Any = "alpha", theta: Any = "theta") -> None:
        self._set("0 < alpha < 1; theta > -alpha", Domain(), alpha=alpha, theta=theta)

    def kernel(self, z: Any = z, y: Any = y) -> Formula:
        """The density of a step from z to y > z. It depends on neither theta nor the number of the step."""
        weight = "y*mittag_leffler_pdf(y, alpha, 0)/mittag_leffler_pdf(z, alpha, 0)"
        return self._formula(f"alpha*(y - z)^({_SHAPE} - 1)/gamma({_SHAPE})*({weight})", "0 < z < y", z=z, y=y)

    def density(self, z: Any = z, r: Any = r) -> Formula:
        """The density of Z_r."""
        return self._formula("mittag_leffler_pdf(z, alpha, theta + r)", "z > 0; r in Naturals0", z=z, r=r)

    def total_density(self, t: Any = t, r: Any = r) -> Formula:
        """The density of T_r."""
        density = "gamma(theta + r + 1)/gamma((theta + r)/alpha + 1)*t^(-theta - r)*stable_pdf(t, alpha)"
        return self._formula(density, "t > 0; r in Naturals0", t=t, r=r)

    def moment(self, p: Any = p, r: Any = r) -> Formula:
        """The mean of Z_r^p."""
        moment = "rf((theta + r)/alpha + 1, p)/rf(theta + r + 1, p*alpha)"
        return self._formula(moment, "r in Naturals0; p*alpha + theta + r + alpha > 0", p=p, r=r)

    def ratio_density(self, b: Any = b, r: Any = r) -> Formula:
        """The density of B_r."""
        density = f"b^({_RATIO} - 1)*(1 - b)^({_SHAPE} - 1)/beta({_RATIO}, {_SHAPE})"
        return self._formula(density, "0 < b < 1; r in Naturals", b=b, r=r)

    def ratio_moment(self, p: Any = p, r: Any = r) -> Formula:
        """The mean of B_r^p."""
        moment = f"rf({_RATIO}, p)/rf((theta + r)/alpha, p)"
        return self._formula(moment, "r in Naturals; p*alpha + theta + r + alpha > 1", p=p, r=r)

    def joint_moment(self, powers: Iterable[Any]) -> Formula:
        """The mean of Z_0^powers[0] Z_1^powers[1] ..., where each Z is the last one times the ratios between them."""
        listed = _listed("powers", powers) or [as_formula(0)]
        sums = [fill(nodes.plus(*listed[: step + 1]), {}) for step in range(len(listed))]
        ratios = (self.ratio_moment(power, step) for step, power in enumerate(sums[:-1], 1) if power != 0)
        return nodes.times(*ratios, self.moment(sums[-1], len(sums) - 1))

    def joint_density(self, ratios: Iterable[Any], t: Any = t) -> Formula:
        """The density of (B_1, ..., B_r, T_r), for r ratios."""
        listed = _listed("ratios", ratios)
        densities = (self.ratio_density(ratio, step) for step, ratio in enumerate(listed, 1))
        return nodes.times(*densities, self.total_density(t, len(listed)))


class ConditionedFormulas(Law):
    """The chain with theta = 0, given that a Poisson process of rate T_0 has `count` points by the time `tilt`."""

    def __init__(self, alpha: Any, count: Any, tilt: Any, known: Domain) -> None:
        self._set("0 < alpha < 1; count in Naturals0; tilt > 0", known, alpha=alpha, count=count, tilt=tilt)

    def chance(self) -> Formula:
        """The chance of that count."""
        return _chance(**dict(self.parameters))

    def total_density(self, t: Any = t) -> Formula:
        """The density of T_0: at the count 0 the exponentially tilted stable one."""
        return self.joint_density([], t)

    def joint_density(self, ratios: Iterable[Any], t: Any = t) -> Formula:
        """The density of (B_1, ..., B_r, T_r), for r ratios, by Bayes's rule."""
        listed = _listed("ratios", ratios)
        prior = ChainFormulas(self._parameter("alpha"), 0).joint_density(listed, t)
        values = dict(self.parameters) | {"t": t, "b": nodes.times(*listed)}
        values |= {"mean": fill("tilt*t/b^(1/alpha)" if listed else "tilt*t", values), "chance": self.chance()}
        return nodes.times(prior, fill("mean^count*exp(-mean)/(factorial(count)*chance)", values))

    def first_ratio_density(self, b: Any = b) -> Formula:
        """The density of B_1. Given B_1 = b, the chain goes on with one point fewer, at the tilt over b^(1/alpha)."""
        alpha, count, tilt = (value for _, value in self.parameters)
        shape = f"(1 - b)^({_SHAPE} - 1)/gamma({_SHAPE})"
        if count == 0:
            return self._formula(f"{shape}*exp(tilt^alpha)*uppergamma(1/alpha, tilt^alpha/b)", "0 < b < 1", b=b)
        if not count.is_Integer:
            raise BadInput(f"the density of the first ratio needs a number for the count, not {count}")
        raised = fill("tilt/b^(1/alpha)", {"tilt": tilt, "b": b, "alpha": alpha})
        parts = {"raised": raised, "later": _chance(alpha, count - 1, raised), "chance": self.chance()}
        return self._formula(f"{shape}*(alpha*raised*later/(count*chance))", "0 < b < 1", b=b, **parts)
