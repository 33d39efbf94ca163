"""The normalized generalized gamma process at numbers of any size.

Put theta = sigma b and w = b (1 + u)^sigma in the definition of `ngg_weight`. Then V(n, k) is theta^k / gamma(n) times

    the integral over u > 0 of  (u/(1 + u))^n (1 + u)^(k sigma) exp(-theta ((1 + u)^sigma - 1)/sigma)  du/u.

This is log-concave in log u, and at sigma = 0 it is the Dirichlet process. Means over u are under this density.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import mul

from flint import arb, arb_poly, ctx, fmpq

from finetti.numeric.arithmetic.values import Ball, Exact, Value, midpoint
from finetti.numeric.species.pitman_yor import PitmanYor
from finetti.numeric.species.quadrature import Node, rule, totals
from finetti.numeric.species.roots import Start, root_near

Moments = Callable[[Ball, Ball, Ball], Sequence[Ball]]  # of u, x = log(1 + u), and ((1 + u)^sigma - 1)/sigma

_CENTRE_BITS = 30
_REACH = 16  # of m q t, up to which a series in t is used. It cancels by exp(_REACH), within the spare precision


def _growth(sigma: Ball, x: Ball) -> Ball:
    return x if sigma.is_zero() else (sigma * x).expm1() / sigma


def _log_rest(p: Ball) -> Ball:
    """log(1 - p), and a number as good as -oo where rounding has taken p to 1."""
    return (-p).log1p() if p < 1 else arb(-ctx.prec)


def _found_series(shares: Sequence[tuple[Ball, Ball]], further: int, bits: int) -> arb_poly:
    """The sum of share * (1 - (1 - q t)^further) over the pairs (q, share), in powers of t."""
    qs, terms = zip(*shares, strict=True)
    coefficients, binomial = [arb(0)], arb(-1)
    for j in range(min(further, 4 * _REACH + bits // 2)):
        terms, binomial = tuple(map(mul, terms, qs)), binomial * (j - further) / (j + 1)
        coefficients.append(binomial * sum(terms))
    return arb_poly(coefficients)


@dataclass(frozen=True)
class NGG:
    """`bits` is the accuracy of its integrals."""

    discount: Exact
    theta: Value
    bits: int

    @classmethod
    def likeliest(cls, discount: Exact, n: int, k: int, bits: int, start: Start | None = None) -> "NGG":
        """The best theta for that discount and 1 < k < n. It is never 0: the weight rises from there as exp(b)."""
        accuracy = bits + n.bit_length() + 8
        if not discount:
            return cls(discount, PitmanYor.likeliest(discount, n, k, bits, start).theta, accuracy)

        def at(level: Exact) -> NGG:
            return cls(discount, arb(level).exp(), accuracy)

        def score(level: Exact) -> Ball:
            # By parts, the score in log b is b - (n - 1) E(1/u)/sigma. As a ratio it keeps its digits at b = 1e-40000.
            [mean] = at(level)._means(n, k, lambda u, x, growth: [1 / u])
            return level - ((n - 1) * mean).log()

        def at_mode(y: Exact) -> Ball:
            """The same equation, if all the mass were at the mode y of log u."""
            return (n * _growth(arb(discount), arb(y).exp().log1p()) / k).log() - y

        if start is None:
            guess = midpoint(arb(n).log()) - root_near(at_mode, fmpq(0), fmpq(1), _CENTRE_BITS)
            start = guess, fmpq(2, k) / (1 - discount)
        return at(root_near(score, *start, bits))

    def _rule(self, n: int, k: int, moments: Moments) -> tuple[Ball, list[Node]]:
        """The log of the density's height, and nodes for its mass and the moments, in units of that height."""
        sigma, theta = arb(self.discount), arb(self.theta)

        def rise(y: Exact) -> Ball:
            u = arb(y).exp()
            return ((n / u + k * sigma) / theta).log() - sigma * u.log1p()

        def parts(y: Ball) -> tuple[Ball, Ball, Ball, Ball]:
            u = y.exp()
            x = u.log1p()
            growth = _growth(sigma, x)
            return n * y - excess * x - theta * growth, u, x, growth

        def integrands(y: Ball) -> list[Ball]:
            log_density, u, x, growth = parts(y)
            density = (log_density - height).mid().exp()
            return [density, *(density * moment for moment in moments(u, x, growth))]

        excess = n - k * sigma
        mode = arb(root_near(rise, midpoint((n / theta).log()), fmpq(1), _CENTRE_BITS))
        height, u, _, growth = parts(mode)
        # The density falls off a cliff below u = n. After a long slope, that is where nodes are needed.
        cliff = arb(n).log().mid()
        if cliff + 2 < mode and parts(cliff)[0] > height - self.bits:
            return height, rule(integrands, cliff, arb(1), self.bits)
        curvature = u * (excess + theta * (1 + sigma * growth) * (1 + sigma * u)) / (1 + u) ** 2
        return height, rule(integrands, mode, (curvature + 1).rsqrt().mid(), self.bits)

    def _means(self, n: int, k: int, moments: Moments) -> list[Ball]:
        mass, *rest = totals(self._rule(n, k, moments)[1])
        return [total / mass for total in rest]

    def log_weight(self, n: int, k: int) -> Ball:
        height, nodes = self._rule(n, k, lambda u, x, growth: ())
        return k * arb(self.theta).log() - arb(n).lgamma() + height + totals(nodes)[0].log()

    def slope(self, n: int, k: int) -> Ball:
        """The derivative of the log of the weight in the discount, with theta held."""
        sigma = arb(self.discount)

        def moments(u: Ball, x: Ball, growth: Ball) -> list[Ball]:
            return [x, x * growth + (x - growth) / sigma if self.discount else x * x / 2]

        gain, loss = self._means(n, k, moments)
        return k * gain - self.theta * loss

    def expected_new(self, n: int, k: int, further: int) -> Ball:
        """With m further draws and q = u/(1 + u), the mean over u of theta (1 + u)^sigma F(q), where

            F(q) = the integral over 0 < t < 1 of  t^(-sigma - 1) (1 - t)^(n + sigma - 1) (1 - (1 - q t)^m) dt

        times gamma(n) / (gamma(1 - sigma) gamma(n + sigma)). This sums the inclusion-exclusion series, whose r-th
        term is (-1)^(r - 1) binomial(m, r) (1 - sigma)_(r - 1) V(n + r, k + 1)/V(n, k), inside the integral.
        """
        if not further:
            return arb(0)
        sigma = arb(self.discount)
        _, outer = self._rule(n, k, lambda u, x, growth: [1 + sigma * growth, (1 + sigma * growth) * u / (1 + u)])
        mass, total, _ = totals(outer)
        least = total * arb(2) ** -(self.bits + further.bit_length())
        shares = [
            (1 / (1 + (-y).exp()), weight * values[1]) for y, weight, values in outer if weight * values[1] > least
        ]
        series, reach = _found_series(shares, further, self.bits), _REACH / (further * max(q.mid() for q, _ in shares))

        def integrand(logit: Ball) -> list[Ball]:
            log_rest = -logit.exp().log1p()
            t = (logit + log_rest).exp()
            direct = (share * -(further * _log_rest(q * t)).expm1() for q, share in shares)
            found = series(t) if t < reach else sum(direct)
            return [(n * log_rest - sigma * logit).exp() * found]

        centre = -(n + further * max(shares, key=lambda pair: pair[1].mid())[0]).log().mid()
        [integral] = totals(rule(integrand, centre, arb(1), self.bits))
        scale = arb(n).lgamma() - (n + sigma).lgamma() - (1 - sigma).lgamma()
        return self.theta * scale.exp() * integral / mass
