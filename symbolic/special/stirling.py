"""Generalized factorial coefficients and Stirling numbers, as SymPy functions.

All four are one triangle, S(n + 1, k) = (a n - b k) S(n, k) + c S(n, k - 1) with S(0, 0) = 1, and are 0 unless
0 <= k <= n. The convention for `gfc` is that of Dolera and Favaro, Mathematics 9 (2021).
"""

from typing import Any

import sympy

from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.special.base import Special

_EXPANDED_UP_TO = 1000  # past this row, numbers are left to the evaluator


class _Triangle(Special):
    @staticmethod
    def weights(*parameters: Formula) -> tuple[Any, Any, Any]:
        """The a, b and c of the recurrence."""
        raise NotImplementedError

    @classmethod
    def eval(cls, n: Formula, k: Formula, *parameters: Formula) -> Formula:
        if n.is_integer is False or k.is_integer is False or n.is_negative:
            raise ValueError(f"{cls.__name__} needs integers n >= 0 and k")
        a, b, c = cls.weights(*parameters)
        if k.is_negative or (k - n).is_positive or (k.is_zero and n.is_positive):
            return sympy.S.Zero
        if n == k:
            return c**n
        if n.is_Integer and k.is_Integer and n <= _EXPANDED_UP_TO and all(p.is_Rational for p in parameters):
            return cls._tabulated(int(n), int(k), *parameters)
        if k == 1 and n.is_positive:
            return c * sympy.rf(1 - b, n - 1) if a == 1 else sympy.S.One
        if n - k == 1 and k.is_nonnegative:
            return c**k * (a - b) * n * k / 2
        return cls._reduced(n, k, *parameters)

    @classmethod
    def _reduced(cls, n: Formula, k: Formula, *parameters: Formula) -> Formula:
        return None

    @classmethod
    def _tabulated(cls, n: int, k: int, *parameters: Formula) -> Formula:
        ring, (a, b, c) = sympy.construct_domain([*map(sympy.S, cls.weights(*parameters))])
        row = [ring.one] + [ring.zero] * k
        for m in range(n):
            for j in range(min(m + 1, k), max(k - n + m, 0), -1):
                row[j] = (a * m - b * j) * row[j] + c * row[j - 1]
            row[0] *= a * m
        return ring.to_sympy(row[k])

    def recurrence(self) -> Formula:
        """This number in terms of the row before it. Holds for n >= 1."""
        n, k, *parameters = self.args
        a, b, c = self.weights(*parameters)
        return (a * (n - 1) - b * k) * self.func(n - 1, k, *parameters) + c * self.func(n - 1, k - 1, *parameters)

    def _eval_expand_func(self, **hints: Any) -> Formula:
        n, k, *parameters = self.args
        if n.is_Integer and k.is_Integer:
            return sympy.factor(self._tabulated(int(n), int(k), *parameters))
        shifted = n.as_coeff_Add()[0] > 0 and (n - 1).is_nonnegative
        return sympy.expand_func(self.recurrence()) if shifted else self

    def _eval_is_real(self) -> bool | None:
        return all(arg.is_real for arg in self.args) or None


class gfc(_Triangle):
    """The generalized factorial coefficient: the sum over i of (-1)^i C(k, i) (-i alpha)_n / k!.

    >>> gfc(3, 2, sympy.Rational(1, 2))
    3/8
    """

    nargs = 3

    @staticmethod
    def weights(*parameters: Formula) -> tuple[Any, Any, Any]:
        return 1, parameters[0], parameters[0]

    def _eval_rewrite_as_gstirling(self, n: Formula, k: Formula, alpha: Formula, **hints: Any) -> Formula:
        return alpha**k * gstirling(n, k, alpha)

    def _eval_rewrite_as_Sum(self, n: Formula, k: Formula, alpha: Formula, **hints: Any) -> Formula:
        i = sympy.Dummy("i", integer=True)
        return sympy.Sum((-1) ** i * sympy.binomial(k, i) * sympy.rf(-i * alpha, n), (i, 0, k)) / sympy.factorial(k)


class gstirling(_Triangle):
    """The generalized Stirling number gfc(n, k, sigma) / sigma**k, a polynomial in sigma."""

    nargs = 3

    @staticmethod
    def weights(*parameters: Formula) -> tuple[Any, Any, Any]:
        return 1, parameters[0], sympy.S.One

    @classmethod
    def _reduced(cls, n: Formula, k: Formula, *parameters: Formula) -> Formula:
        if parameters[0] == -1 and k.is_positive and n.is_positive:  # the Lah numbers
            return sympy.binomial(n - 1, k - 1) * sympy.factorial(n) / sympy.factorial(k)
        return stirling1(n, k) if parameters[0].is_zero else None


class stirling1(_Triangle):
    """The unsigned Stirling number of the first kind: permutations of n with k cycles."""

    nargs = 2

    @staticmethod
    def weights(*parameters: Formula) -> tuple[Any, Any, Any]:
        return 1, 0, sympy.S.One


class stirling2(_Triangle):
    """The Stirling number of the second kind: partitions of n things into k blocks."""

    nargs = 2

    @staticmethod
    def weights(*parameters: Formula) -> tuple[Any, Any, Any]:
        return 0, -1, sympy.S.One
