"""The Pitman-Yor process at numbers of any size. With discount 0 it is the Dirichlet process."""

from dataclasses import dataclass

from flint import arb, fmpq

from finetti.numeric.arithmetic.values import Ball, Exact, Value
from finetti.numeric.species.roots import Start, root_near


def log_rising(x: Value, count: int) -> Ball:
    return arb(x + count).lgamma() - arb(x).lgamma()


def reciprocals(x: Value, count: int) -> Ball:
    """1/x + 1/(x + 1) + ..., to that many terms."""
    return arb(x + count).digamma() - arb(x).digamma()


@dataclass(frozen=True)
class PitmanYor:
    """V(n, k) = (theta + alpha) ... (theta + (k - 1) alpha) / (theta + 1)_(n - 1)."""

    discount: Exact
    theta: Value

    @classmethod
    def likeliest(cls, discount: Exact, n: int, k: int, bits: int, start: Start | None = None) -> "PitmanYor":
        """The best theta for that discount and 1 < k < n.

        There is one: the score is the Laplace transform of a function with one change of sign.
        """

        def at(level: Exact) -> PitmanYor:
            return cls(discount, arb(level).exp() - discount)

        def score(level: Exact) -> Ball:
            model = at(level)
            return (model._pull(k) / reciprocals(model.theta + 1, n - 1)).log()

        return at(root_near(score, *(start or (fmpq(0), fmpq(1))), bits))

    def _pull(self, k: int) -> Ball:
        """The sum of 1/(theta + i alpha) for 0 < i < k."""
        if not self.discount:
            return (k - 1) / self.theta
        return reciprocals(self.theta / self.discount + 1, k - 1) / self.discount

    def log_weight(self, n: int, k: int) -> Ball:
        if self.discount:
            above = (k - 1) * arb(self.discount).log() + log_rising(self.theta / self.discount + 1, k - 1)
        else:
            above = (k - 1) * arb(self.theta).log()
        return above - log_rising(self.theta + 1, n - 1)

    def slope(self, n: int, k: int) -> Ball:
        """The derivative of the log of the weight in the discount."""
        if not self.discount:
            return k * (k - 1) / (2 * self.theta)
        return (k - 1 - self.theta * self._pull(k)) / self.discount

    def expected_new(self, n: int, k: int, further: int) -> Ball:
        if not self.discount:
            return self.theta * reciprocals(self.theta + n, further)
        growth = log_rising(self.theta + n + self.discount, further) - log_rising(self.theta + n, further)
        return (k + self.theta / self.discount) * growth.expm1()
