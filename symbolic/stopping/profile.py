"""Independent trials of which the k-th succeeds with probability p_k, when their number is known.

Gnedin and Derbazi, Trapping the Ultimate Success (2022), sections 3 and 4.
"""

from collections.abc import Callable
from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.shown import Line, Shown, given_lines
from finetti.symbolic.stopping.names import i, k, m, n, reduced, sequence, stated, z

_BERNSTEIN = "binomial(n - k, i)*z^i*(1 - z)^(n - k - i)*s"
_TRIALS = "k in Naturals, n in Naturals"


class Profile(Shown):
    """The chance of success at trial `k`, as a formula.

    Its formulas use the odds p/(1 - p), so they need p < 1 from the second trial on. The first may be sure to succeed,
    as a record is: give the number 1 for `first`, or 0 for `k`, and it is written out apart.
    `no_success` may be a shorter form, in `k` and `n`, of the product of 1 - p over trials k + 1, ..., n. It is used as
    given; `product_form` is the claim that it is right.
    """

    def __init__(self, chance: Any, given: Any = (), *, no_success: Any = None) -> None:
        self.formula, self.domain = sequence(chance, k, given, "a profile")
        self._product = nodes.Product(fill("1 - p", p=self.chance(m)), m, nodes.shifted(k, 1), n)
        self._none = self._product if no_success is None else as_formula(no_success)
        self._odds = reduced(fill("p/(1 - p)", p=self.formula))

    def __repr__(self) -> str:
        return f"Profile({self.formula})"

    def _shown(self) -> list[Line]:
        return ["Profile", ("chance that trial k succeeds", self.formula), *given_lines(self.domain.conditions)]

    def chance(self, k: Any = k) -> Formula:
        return fill(self.formula, k=k)

    def odds(self, first: Any = "k + 1", last: Any = n) -> Formula:
        """The sum of the odds of these trials."""
        return fill(nodes.Sum(fill(self._odds, k=m), m, k, n), k=first, n=last)

    def no_success(self, first: Any = "k + 1", last: Any = n) -> Formula:
        """s_0: the chance that none of these trials succeeds."""
        if as_formula(first) == 1:
            return fill("f*s", f=reduced(fill("1 - p", p=self.chance(1))), s=self.no_success(2, last))
        return fill(self._none, k=nodes.shifted(as_formula(first), -1), n=last)

    def one_success(self, first: Any = "k + 1", last: Any = n) -> Formula:
        """s_1: the chance that exactly one does."""
        if as_formula(first) == 1:
            return self._first_step(1, last)
        return fill("s*r", s=self.no_success(first, last), r=self.odds(first, last))

    def _first_step(self, first: Any, last: Any) -> Formula:
        second = nodes.shifted(as_formula(first), 1)
        none, one, p = self.no_success(second, last), self.one_success(second, last), self.chance(first)
        return none if reduced(p) == 1 else fill("(1 - p)*one + p*none", p=p, one=one, none=none)

    def none_trapped(self, k: Any = k, n: Any = n, z: Any = z) -> Formula:
        """S_0: after k of n trials, the chance of no success once the fraction z of the remaining time has passed."""
        return self._bernstein(self.no_success, "n - k", k, n, z)

    def one_trapped(self, k: Any = k, n: Any = n, z: Any = z) -> Formula:
        """S_1: the chance of exactly one, which is the chance that the z-strategy wins."""
        return self._bernstein(self.one_success, "n - k - 1", k, n, z)

    def _bernstein(self, chance: Callable[..., Formula], top: str, seen: Any, total: Any, fraction: Any) -> Formula:
        body = fill(_BERNSTEIN, s=chance("k + i + 1", n))
        if as_formula(seen) == 0:
            polynomial = fill("(1 - z)^n*s + rest", s=chance(1, n), rest=nodes.Sum(body, i, 1, fill(top)))
        else:
            polynomial = nodes.Sum(body, i, 0, fill(top))
        return fill(polynomial, k=seen, n=total, z=fraction)

    def product_form(self) -> Claim:
        """That s_0 is the product of the chances of failure."""
        return stated("=", self._product, self.no_success(), self.domain, _TRIALS, "k <= n")

    def odds_form(self) -> Claim:
        """That s_1 is the sum over the trials of the chance that just this one succeeds."""
        before, after = self.no_success(last="i - 1"), self.no_success("i + 1")
        alone = fill("before*p*after", before=before, p=self.chance(i), after=after)
        return stated("=", nodes.Sum(alone, i, fill("k + 1"), n), self.one_success(), self.domain, _TRIALS, "k <= n")

    def recursion(self) -> Claim:
        """That s_1 follows from the outcome of the first of its trials."""
        return stated("=", self.one_success(k), self._first_step(k, n), self.domain, _TRIALS, "2 <= k <= n")

    def odds_rule(self) -> Claim:
        """That taking in trial k gains as long as the odds of the later ones add up to less than 1."""
        gain = fill("a - b", a=self.one_success(k), b=self.one_success())
        signed = fill("p*s*(1 - r)", p=self.chance(), s=self.no_success(), r=self.odds())
        return stated("=", gain, signed, self.domain, _TRIALS, "2 <= k <= n")

    def trap_slope(self) -> Claim:
        """That the derivative of S_1 in z is a Bernstein polynomial whose coefficients are those gains, negated."""
        loss = fill("p*s*(r - 1)", p=self.chance(), s=self.no_success(), r=self.odds())
        term = fill("(n - k)*binomial(n - k - 1, i)*z^i*(1 - z)^(n - k - 1 - i)*d", d=fill(loss, k="k + i + 1"))
        sides = nodes.Derivative(self.one_trapped(), z, 1, z), nodes.Sum(term, i, 0, fill("n - k - 1"))
        return stated("=", *sides, self.domain, _TRIALS, "k < n, 0 < z < 1")

    def curvature(self) -> tuple[Formula, Formula]:
        """A and B, where the second difference of s_1 at k is s_0(k + 2, n) (A + B times the odds from k + 2 on)."""
        pair = {"a": self.chance(), "b": self.chance("k + 1")}
        return fill("a - 2*a*b - b", **pair), fill("a*b - a + b", **pair)

    def second_difference(self) -> Claim:
        """That `curvature` is as it says."""
        A, B = self.curvature()
        left = fill("a - 2*b + c", a=self.one_success(k), b=self.one_success(), c=self.one_success("k + 2"))
        right = fill("s*(A + B*r)", s=self.no_success("k + 2"), A=A, B=B, r=self.odds("k + 2"))
        return stated("=", left, right, self.domain, _TRIALS, "2 <= k < n")

    def concavity(self) -> tuple[Claim, Claim]:
        """Two inequalities that make s_1 concave. If both hold, a z-strategy is the best trap under every prior."""
        A, B = (stated("<=", part, sympy.S.Zero, self.domain, "k in Naturals") for part in self.curvature())
        return A, B
