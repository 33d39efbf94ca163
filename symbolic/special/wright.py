"""Wright's function, the Mittag-Leffler function, and the stable and Mittag-Leffler densities, as SymPy functions.

An exact special value or a rewriting is given only where it is right for every value that the symbols may take.
"""

from typing import Any

import sympy
from sympy import S, exp, factorial, gamma, oo, pi, sqrt

from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.special.base import Special, all_positive


def _series(term: Any) -> Formula:
    j = sympy.Dummy("j", integer=True, nonnegative=True)
    return sympy.Sum(term(j), (j, 0, oo))


class wright(Special):
    """The sum of y^j / (j! gamma(sigma j + tau)), for sigma > -1.

    >>> y = sympy.Symbol("y")
    >>> wright(2, 0, y).diff(y)
    wright(2, 2, y)
    """

    nargs = 3

    @classmethod
    def eval(cls, sigma: Formula, tau: Formula, y: Formula) -> Formula:
        cls._require_positive("sigma > -1", sigma + 1)
        if sigma.is_zero or y.is_zero:
            return exp(y) / gamma(tau)
        if sigma == -S.Half and tau in (0, S.Half):
            return (1 if tau else -y / 2) * exp(-(y**2) / 4) / sqrt(pi)
        return sympy.erfc(-y / 2) if (sigma, tau) == (-S.Half, 1) else None

    def fdiff(self, argindex: int = 3) -> Formula:
        sigma, tau, y = self.args
        return wright(sigma, sigma + tau, y) if argindex == 3 else super().fdiff(argindex)

    def _eval_rewrite_as_Sum(self, sigma: Formula, tau: Formula, y: Formula, **hints: Any) -> Formula:
        return _series(lambda j: y**j / (factorial(j) * gamma(sigma * j + tau)))

    def _eval_is_real(self) -> bool | None:
        sigma, tau, y = self.args
        return ((sigma + 1).is_positive and tau.is_real and y.is_real) or None

    def _eval_is_positive(self) -> bool | None:
        sigma, tau, y = self.args
        return (all_positive(sigma, y) and tau.is_nonnegative) or None


class mittag_leffler(Special):
    """The sum of z^j / gamma(alpha j + 1), for alpha > 0.

    >>> mittag_leffler(S.Half, sympy.Symbol("z"))
    exp(z**2)*erfc(-z)
    """

    nargs = 2

    @classmethod
    def eval(cls, alpha: Formula, z: Formula) -> Formula:
        cls._require_positive("alpha > 0", alpha)
        if alpha == 1 or z.is_zero:
            return exp(z)
        if alpha == 2 and (z.is_nonnegative or z.is_negative):
            return sympy.cos(sqrt(-z)) if z.is_negative else sympy.cosh(sqrt(z))
        return exp(z**2) * sympy.erfc(-z, evaluate=False) if alpha == S.Half else None

    def _eval_rewrite_as_Sum(self, alpha: Formula, z: Formula, **hints: Any) -> Formula:
        return _series(lambda j: z**j / gamma(alpha * j + 1))

    def _eval_rewrite_as_Integral(self, alpha: Formula, z: Formula, **hints: Any) -> Formula:
        t = sympy.Dummy("t", positive=True)
        return sympy.Integral(exp(-t) * wright(alpha, 1, z * t), (t, 0, oo))

    _eval_rewrite_as_wright = _eval_rewrite_as_Integral

    def _eval_is_real(self) -> bool | None:
        return (self.args[0].is_positive and self.args[1].is_real) or None

    def _eval_is_positive(self) -> bool | None:
        alpha, z = self.args
        return (alpha.is_positive and (z.is_nonnegative or (z.is_real and (1 - alpha).is_nonnegative))) or None


class _Density(Special):
    """Its first argument is the point, and its second is alpha."""

    @classmethod
    def _margins(cls, alpha: Formula, *theta: Formula) -> tuple[Formula, ...]:
        """What is positive where the parameters are allowed."""
        return alpha, 1 - alpha, *(x + alpha for x in theta)

    def _on_support(self, value: Formula) -> Formula:
        return sympy.Piecewise((value, self.args[0] > 0), (0, True))

    def _eval_rewrite_as_Sum(self, *args: Formula, **hints: Any) -> Formula:
        return self.rewrite(wright).rewrite(sympy.Sum)

    def _eval_is_positive(self) -> bool | None:
        return all_positive(self.args[0], *self._margins(*self.args[1:])) or None

    _eval_is_real = _eval_is_positive


class stable_pdf(_Density):
    """The density of the positive stable law with Laplace transform exp(-t^alpha), for 0 < alpha < 1.

    >>> stable_pdf(1, S.Half)
    exp(-1/4)/(2*sqrt(pi))
    """

    nargs = 2

    @classmethod
    def eval(cls, x: Formula, alpha: Formula) -> Formula:
        cls._require_positive("0 < alpha < 1", *cls._margins(alpha))
        if x.is_nonpositive:
            return S.Zero
        return wright(-alpha, 0, -(x**-alpha)) / x if alpha == S.Half and x.is_positive else None

    def fdiff(self, argindex: int = 1) -> Formula:
        x, alpha = self.args
        return self._on_support(wright(-alpha, -1, -(x**-alpha)) / x**2) if argindex == 1 else super().fdiff(argindex)

    def _eval_rewrite_as_wright(self, x: Formula, alpha: Formula, **hints: Any) -> Formula:
        return self._on_support(wright(-alpha, 0, -(x**-alpha)) / x)

    def _eval_rewrite_as_mittag_leffler_pdf(self, x: Formula, alpha: Formula, **hints: Any) -> Formula:
        return self._on_support(alpha * x ** (-alpha - 1) * mittag_leffler_pdf(x**-alpha, alpha, 0))

    def _eval_rewrite_as_Integral(self, x: Formula, alpha: Formula, **hints: Any) -> Formula:
        """Zolotarev's integral."""
        u, sin = sympy.Dummy("u", positive=True), sympy.sin
        size = (sin(alpha * u) / x) ** (alpha / (1 - alpha)) * sin((1 - alpha) * u) / sin(u) ** (1 / (1 - alpha))
        return self._on_support(alpha / ((1 - alpha) * pi * x) * sympy.Integral(size * exp(-size), (u, 0, pi)))


class mittag_leffler_pdf(_Density):
    """The density of Pitman's alpha-diversity, for 0 < alpha < 1 and theta > -alpha.

    >>> mittag_leffler_pdf(2, S.Half, 0)
    exp(-1)/sqrt(pi)
    """

    nargs = 3

    @classmethod
    def eval(cls, s: Formula, alpha: Formula, theta: Formula) -> Formula:
        cls._require_positive("0 < alpha < 1 and theta > -alpha", *cls._margins(alpha, theta))
        if s.is_negative:
            return S.Zero
        return cls._formula(s, alpha, theta) if s.is_zero or (alpha == S.Half and s.is_nonnegative) else None

    @staticmethod
    def _formula(s: Formula, alpha: Formula, theta: Formula) -> Formula:
        return gamma(theta + 1) / gamma(theta / alpha + 1) * s ** (theta / alpha) * wright(-alpha, 1 - alpha, -s)

    def fdiff(self, argindex: int = 1) -> Formula:
        if argindex != 1:
            return super().fdiff(argindex)
        s, t = self.args[0], sympy.Dummy("t", positive=True)
        slope = self._formula(t, *self.args[1:]).diff(t).xreplace({t: s})
        return sympy.Piecewise((slope, s > 0), (0, s < 0))

    def _eval_rewrite_as_wright(self, s: Formula, alpha: Formula, theta: Formula, **hints: Any) -> Formula:
        return sympy.Piecewise((self._formula(s, alpha, theta), s >= 0), (0, True))

    def _eval_rewrite_as_stable_pdf(self, s: Formula, alpha: Formula, theta: Formula, **hints: Any) -> Formula:
        scale = gamma(theta + 1) / (alpha * gamma(theta / alpha + 1))
        value = scale * s ** ((theta - 1) / alpha - 1) * stable_pdf(s ** (-1 / alpha), alpha)
        return sympy.Piecewise((value, s > 0), (0, s < 0), (self.func(0, alpha, theta), True))

    def _eval_rewrite_as_Integral(self, *args: Formula, **hints: Any) -> Formula:
        return self.rewrite(stable_pdf).rewrite(sympy.Integral)
