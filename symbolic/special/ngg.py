"""The Gibbs weights of the normalized generalized gamma process, as a SymPy function."""

from typing import Any

import sympy
from sympy import exp, gamma

from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.special.base import Special, all_positive


class ngg_weight(Special):
    """exp(b) sigma^(k-1) / gamma(n) times the integral over w > b of w^(k-1) (1 - (b/w)^(1/sigma))^(n-1) exp(-w).

    >>> ngg_weight(3, 2, sympy.Rational(1, 2), 0)
    1/4
    """

    nargs = 4

    @classmethod
    def eval(cls, n: Formula, k: Formula, sigma: Formula, b: Formula) -> Formula:
        if n.is_integer is False or k.is_integer is False or b.is_negative:
            raise ValueError("ngg_weight needs integers n and k, and b >= 0")
        cls._require_positive("n >= 1 and 0 < sigma < 1", n, sigma, 1 - sigma)
        if b.is_zero:
            cls._require_positive("k >= 1 where b = 0", k)
            return sigma ** (k - 1) * gamma(k) / gamma(n)
        return sympy.S.One if n == k == 1 else None

    def recurrence(self) -> Formula:
        """This weight in terms of those for a sample that is larger by one."""
        n, k, sigma, b = self.args
        return (n - k * sigma) * ngg_weight(n + 1, k, sigma, b) + ngg_weight(n + 1, k + 1, sigma, b)

    def fdiff(self, argindex: int = 4) -> Formula:
        n, k, sigma, b = self.args
        if argindex != 4:
            return super().fdiff(argindex)
        return (1 + k / b) * self - ngg_weight(n, k + 1, sigma, b) / (sigma * b)

    def _eval_rewrite_as_Integral(self, n: Formula, k: Formula, sigma: Formula, b: Formula, **hints: Any) -> Formula:
        w = sympy.Dummy("w", positive=True)
        integrand = w ** (k - 1) * (1 - (b / w) ** (1 / sigma)) ** (n - 1) * exp(-w)
        return exp(b) * sigma ** (k - 1) / gamma(n) * sympy.Integral(integrand, (w, b, sympy.oo))

    def _eval_rewrite_as_Sum(self, n: Formula, k: Formula, sigma: Formula, b: Formula, **hints: Any) -> Formula:
        """For b > 0."""
        i = sympy.Dummy("i", integer=True, nonnegative=True)
        tail = sympy.uppergamma(k - i / sigma, b, evaluate=False)
        term = (-1) ** i * sympy.binomial(n - 1, i) * b ** (i / sigma) * tail
        return exp(b) * sigma ** (k - 1) / gamma(n) * sympy.Sum(term, (i, 0, n - 1))

    _eval_rewrite_as_uppergamma = _eval_rewrite_as_Sum

    def _eval_is_positive(self) -> bool | None:
        n, k, sigma, b = self.args
        return (n.is_integer and k.is_integer and all_positive(n, sigma, 1 - sigma, b)) or None

    _eval_is_real = _eval_is_positive
