"""Exact coefficients: rational functions whose generators stand for symbols, roots and values of functions."""

from functools import reduce
from operator import mul
from typing import Any, Protocol, TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.ratio import Ratio

Expr: TypeAlias = Any  # in SymPy's own classes

_SPARE_GENERATORS = 96
_LONG = 200  # terms from which SymPy is too slow to be shown a polynomial
_SHORT = 6  # terms of a factor whose sign is worth asking for


class Signs(Protocol):
    """What is known of the parameters."""

    def is_positive(self, expression: Expr) -> bool:
        """Provably, wherever the conditions hold."""

    def sign(self, expression: Expr) -> int:
        """At ordinary values; 0 if it vanishes at all of them. Whatever is built on this must be checked."""


class Field:
    """Relations between generators, such as sqrt(2)^2 = 2, are applied only by `reduced`."""

    def __init__(self, signs: Signs, symbols: int) -> None:
        self.signs = signs
        self._ring = fmpq_mpoly_ctx.get(("x", symbols + _SPARE_GENERATORS), "degrevlex")
        self.atoms: list[Expr] = []
        self.zero, self.one = Ratio(self._ring.constant(0)), Ratio(self._ring.constant(1))
        self._known: dict[Expr, Ratio] = {}
        self._gammas: list[Expr] = []

    def of(self, expression: Expr) -> Ratio:
        if expression not in self._known:
            self._known[expression] = self._of(sympy.S(expression))
        return self._known[expression]

    def _of(self, e: Expr) -> Ratio:
        if e.is_Rational:
            constant: Ratio = self.one * fmpq(e.p, e.q)
            return constant
        if e.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
            raise OutOfReach("the integrand has no real power series there")
        if e.is_Add or e.is_Mul:
            return reduce(Ratio.__add__ if e.is_Add else Ratio.__mul__, map(self.of, e.args))
        if isinstance(e, sympy.sinh | sympy.cosh | sympy.tanh) and e.has(sympy.log):
            return self.of(e.rewrite(type(e), sympy.exp))
        base, exponent = e.as_base_exp()
        if exponent.is_Integer:
            return self._atom(e) if exponent == 1 else self.of(base) ** int(exponent)
        product = self.one
        for term in sympy.Add.make_args(sympy.expand(exponent)):
            share, rest = term.as_coeff_Mul(rational=True)
            whole = share.p // share.q if rest == 1 and base != sympy.E else 0
            root = sympy.Pow(base, rest / share.q)
            simple = root.as_base_exp()[0] == base or root.is_Function
            product *= self.of(base**whole) * (self._atom(root) if simple else self.of(root)) ** (
                share.p - whole * share.q
            )
        return product

    def _atom(self, e: Expr) -> Ratio:
        if e not in self.atoms:
            if len(self.atoms) == self._ring.nvars():
                raise OutOfReach("the coefficients hold too many different functions; try a lower order")
            self.atoms.append(e)
        return Ratio(self._ring.gen(self.atoms.index(e)))

    def polynomial(self, polynomial: Any) -> Expr:
        return sympy.Add(
            *(
                sympy.Mul(
                    sympy.Rational(int(c.p), int(c.q)),
                    *(a ** int(k) for a, k in zip(self.atoms, powers, strict=False) if k),
                )
                for powers, c in polynomial.terms()
            )
        )

    def expression(self, ratio: Ratio) -> Expr:
        return self.polynomial(ratio.top) / self.polynomial(ratio.bottom)

    def sign(self, ratio: Ratio) -> int:
        if (constant := ratio.constant) is not None:
            return int(constant > 0) - int(constant < 0)
        return self.signs.sign(self.expression(ratio))

    def vanishes(self, ratio: Ratio) -> bool:
        """A long polynomial that is not 0 as it stands is taken not to be."""
        return not ratio or (ratio.constant is None and len(ratio.top) < _LONG and not self.sign(ratio.numerator))

    def _factors(self, ratio: Ratio) -> tuple[Expr, list[tuple[Expr, int]]]:
        """A factor that is known to be negative is turned round."""
        content, factors = ratio.factors()
        found = []
        for factor, power in factors:
            e = self.polynomial(factor.top)
            if len(factor.top) <= _SHORT and self.signs.is_positive(-e):
                e, content = -e, content * (-1) ** abs(power)
            found.append((e, power))
        return sympy.Rational(int(content.p), int(content.q)), found

    def positive_factors(self, ratio: Ratio) -> list[tuple[Expr, Expr]]:
        """The bases and exponents of something positive. Factors whose signs are not known stay together."""
        content, factors = self._factors(self.reduced(ratio))
        rest = sympy.sign(content)
        found = [(sympy.S(prime), count) for prime, count in sympy.factorrat(abs(content), limit=10**4).items()]
        for factor, count in factors:
            base, inner = factor.as_base_exp()
            if self.signs.is_positive(base):
                found.append((base, inner * count))
            else:
                rest *= factor**count
        return [*found, (rest, 1)]

    def power(self, ratio: Ratio, exponent: Expr) -> Ratio:
        """Of something positive."""
        if sympy.S(exponent).is_Integer:
            return ratio ** int(exponent)
        return reduce(mul, (self.of(base ** (count * exponent)) for base, count in self.positive_factors(ratio)))

    def gamma(self, argument: Expr) -> Ratio:
        """Through an earlier value whose argument is less by an integer, so that quotients cancel."""
        argument = sympy.expand(argument)
        if argument.is_Rational:
            base = argument + 1 - sympy.ceiling(argument)
        else:
            base = next((b for b in self._gammas if (d := argument - b).is_Integer and d >= 0), argument)
            self._gammas += [base] * (base not in self._gammas)
        return reduce(mul, (self.of(base + i) for i in range(int(argument - base))), self.of(sympy.gamma(base)))

    def reduced(self, ratio: Ratio) -> Ratio:
        """With powers of roots brought down, and no sum with a square root in the denominator."""
        degrees = zip(self.atoms, ratio.top.degrees(), ratio.bottom.degrees(), strict=False)
        if not any(max(above, below) > 0 and not atom.is_Symbol for atom, above, below in degrees):
            return ratio
        ratio = self.of(self.expression(ratio))
        for index, atom in enumerate(self.atoms):
            if atom.is_Pow and atom.exp == sympy.S.Half and ratio.bottom.degrees()[index] == 1:
                even, odd = ratio.denominator.coefficients(index)
                if even and not self.vanishes(conjugate := even - odd * self.of(atom)):
                    top, bottom = ((part * conjugate).top for part in (ratio.numerator, ratio.denominator))
                    ratio = self.of(self.polynomial(top)) / self.of(self.polynomial(bottom))
        return ratio

    def factored(self, ratio: Ratio) -> Expr:
        content, factors = self._factors(self.reduced(ratio))
        content, rest = (content * (product := sympy.Mul(*(f**k for f, k in factors)).as_coeff_Mul())[0], product[1])
        return sympy.Mul(content, rest, evaluate=False) if rest.is_Add and content != 1 else content * rest

    def formula(self, ratio: Ratio, factor: Expr = sympy.S.One) -> Formula:
        """Of the product of the two."""
        long: dict[Formula, Formula] = {}
        for part, count in ratio.factors()[1] if ratio else ():
            if len(part.top) >= _LONG and self.reduced(part) is part and not self._has_dummy(part):
                name = sympy.Symbol(f"~{len(long)}")
                long[name], ratio = self._written(part.top), ratio * (self.of(name) / part) ** count
        value = self.factored(ratio)
        if factor != 1 or not value.is_rational_function():
            value = sympy.powsimp(value * factor, combine="exp")
        return nodes.replaced(as_formula(value), long)

    def _has_dummy(self, part: Ratio) -> bool:
        return any(atom.is_Dummy and k > 0 for atom, k in zip(self.atoms, part.top.degrees(), strict=False))

    def _written(self, polynomial: Any) -> Formula:
        terms = []
        for powers, c in polynomial.terms():
            used = ((sympy.Symbol(a.name), int(k)) for a, k in zip(self.atoms, powers, strict=False) if k)
            size = nodes.times(nodes.number(abs(c)), *(nodes.Power(a, k) if k > 1 else a for a, k in used))
            terms.append(nodes.Minus(size) if c < 0 else size)
        return nodes.Plus(*terms)
