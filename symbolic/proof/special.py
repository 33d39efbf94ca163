"""The facts about Wright's function, the Mittag-Leffler function, the two densities and the NGG weights."""

from functools import cache

from finetti.symbolic.proof.facts import HALF
from finetti.symbolic.proof.functions import Functions
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.terms import Form

_MAX_STEPS = 12


class Special(Functions):
    def _require_positive(self, *margins: Ratio) -> None:
        if not all(self.decide(margin, {1}) for margin in margins):
            raise Stuck("a parameter of a special function is out of its range")

    def _value(self, name: str, *arguments: Ratio, positive: bool) -> Ratio:
        value = self.unknown((name, *arguments), arguments)
        if positive:
            self.note(value, value, {1})
        return value

    def _exp(self, x: Ratio) -> Form:
        """The square of a root, such as that of x^(-1/2), is first multiplied out."""
        return self.exp(self.ratio(self.raised(self.form(x))))

    def mittag_leffler(self, alpha: Ratio, z: Ratio) -> Form:
        self._require_positive(alpha)
        if alpha == 1 or not z:
            return self.exp(z)
        if alpha == HALF:
            return self._exp(z * z) * self.form(self.odd("erf", z) + 1)
        positive = -1 not in self.region.signs(z) or 1 not in self.region.signs(alpha - 1)
        return self.form(self._value("mittag_leffler", alpha, z, positive=positive))

    def wright(self, sigma: Ratio, tau: Ratio, y: Ratio) -> Form:
        """Multiples of sigma leave tau by sigma y W(tau + sigma) = W(tau - 1) + (1 - tau) W(tau)."""
        self._require_positive(sigma + 1)
        if not sigma or not y:
            return self.exp(y) * self.reciprocal_gamma(tau)
        if sigma == -HALF and tau == 1:
            return self.form(self.odd("erf", y / 2) + 1)
        if sigma == -HALF and (not tau or tau == HALF):
            return self.form(self.one if tau else -y / 2) * self._exp(-y * y / 4) / self.gamma(self.one / 2)
        count = self._multiples(sigma, tau)
        start = self.steps(tau - sigma * count)[0]
        count -= self.choose(("wright", sigma, start, y), count, min) if sigma.generators else 0
        if count > _MAX_STEPS or (count and any(self.decide(x, {0}) for x in (sigma, y))):
            raise Stuck("the contiguous relation of wright does not reach so far")
        same_sign = self.region.signs(sigma) == self.region.signs(y) in ({1}, {-1})

        @cache
        def reduced(tau: Ratio, count: int) -> Ratio:
            positive = same_sign and -1 not in self.region.signs(tau)
            if not count:
                return self._value("wright", sigma, tau, y, positive=positive)
            tau -= sigma
            lower = reduced(tau - 1, count - 1) + (-tau + 1) * reduced(tau, count - 1)
            return self._known_positive(lower / (sigma * y), positive)

        return self.form(reduced(tau, count))

    def _multiples(self, sigma: Ratio, tau: Ratio) -> int:
        """How many times tau seems to hold sigma. Any answer is sound."""
        if sigma.constant is not None:
            return int(tau.offset.q != 1 and (tau - sigma).offset.q == 1)
        i = min(sigma.generators)
        rate = (tau.derivative(i) / sigma.derivative(i)).constant
        return 0 if rate is None else int(rate.floor())

    def _known_positive(self, value: Ratio, positive: bool) -> Ratio:
        """A recurrence hides the sign of what it reduces."""
        if positive and self.region.signs(value) != {1}:
            self.region.assume(value, {1})
        return value

    def stable_pdf(self, x: Ratio, alpha: Ratio) -> Form:
        self._require_positive(alpha, -alpha + 1)
        if not self.decide(x, {1}):
            return self.form(0)
        point = self.raised(self.form(x))
        return self.wright(-alpha, x * 0, -self.ratio(self.power(point, -alpha))) / point

    def mittag_leffler_pdf(self, s: Ratio, alpha: Ratio, theta: Ratio) -> Form:
        self._require_positive(alpha, -alpha + 1, theta + alpha)
        if (side := self.sign(s)) < 0 or (not side and self.decide(theta, {1})):
            return self.form(0)
        if not side:
            if not self.decide(theta, {0}):
                raise Stuck("mittag_leffler_pdf is infinite at 0")
            return self.reciprocal_gamma(-alpha + 1)
        tilt = self.gamma(theta + 1) / self.gamma(theta / alpha + 1)
        point = self.raised(self.form(s))
        return tilt * self.power(point, theta / alpha - 1) * self.wright(-alpha, s * 0, -s) / self.form(alpha)

    def ngg_weight(self, n: Ratio, k: Ratio, sigma: Ratio, b: Ratio) -> Form:
        """Towards the lowest k in the formula, by V(n + 1, k + 1) = V(n, k) - (n - k sigma) V(n + 1, k)."""
        if not (self.region.is_integer(n) and self.region.is_integer(k)):
            raise Stuck("a row or a column is not known to be an integer")
        self._require_positive(n, sigma, -sigma + 1)
        if not self.decide(b, {1}):
            if not self.decide(b, {0}):
                raise Stuck("the last argument of ngg_weight is negative")
            self._require_positive(k)
            return self.power(self.form(sigma), k - 1) * self.gamma(k) / self.gamma(n)
        lowest = self.choose(("ngg_weight", sigma, b, k - k.offset), k.offset, min)
        lowest = min(lowest, 1) if n.constant is not None and k.constant is not None and k.offset <= 4 else lowest
        if k.offset - lowest > _MAX_STEPS:
            raise Stuck("the weights are too far apart")

        @cache
        def weight(n: Ratio, k: Ratio) -> Ratio:
            if n == 1 and k == 1:
                return self.one
            if k.offset <= lowest or self.region.signs(n - 1) != {1}:
                return self._value("ngg_weight", n, k, sigma, b, positive=True)
            self.tick()
            return weight(n - 1, k - 1) - (n - 1 - (k - 1) * sigma) * weight(n, k - 1)

        return self.form(self._known_positive(weight(n, k), True))
