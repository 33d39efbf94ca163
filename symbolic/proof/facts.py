"""The facts about powers and the gamma function that a proof may use, each with its side condition.

Why a zero normal form proves an identity wherever both sides have a value: fix the integer symbols. Every atom
is then finite and not 0 at almost all values of the real symbols, because its argument either varies with one of
them or is shown to keep off the poles. So the sides agree almost everywhere near the point, and being continuous
where they have a value, they agree at the point. A side condition that the domain does not settle raises `Split`.
"""

import math
from collections.abc import Hashable, Sequence
from functools import reduce
from operator import mul
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx, fmpz

from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.region import Region
from finetti.symbolic.proof.terms import Algebra, Atom, Form, NoValue

_SPARE_GENERATORS = 24
_MAX_SHIFT = 1000
_MAX_MULTIPLE = 12
_HALF = fmpq(1, 2)


class Split(Exception):
    """The sign of `ratio` is needed, and the domain leaves it open."""

    def __init__(self, ratio: Ratio) -> None:
        self.ratio = ratio


class Facts:
    """The generators are the symbols, then pi, then values such as log(x) that are treated as unknowns."""

    def __init__(self, symbols: Sequence[Formula], integers: set[Formula], reflect: bool) -> None:
        self.symbols, self.reflect = list(symbols), reflect
        ring = fmpq_mpoly_ctx.get(("x", len(symbols) + 1 + _SPARE_GENERATORS), "degrevlex")
        self.generators = [Ratio(generator) for generator in ring.gens()]
        self.one, self.pi = Ratio(ring.constant(1)), self.generators[len(symbols)]
        self.region = Region({i for i, symbol in enumerate(symbols) if symbol in integers})
        self.region.assume(self.pi - fmpq(314159, 100000), {1})
        self.region.assume(self.pi - fmpq(314160, 100000), {-1})
        self.algebra = Algebra(self.one, self.region.integers)
        self.form = self.algebra.form
        self.units: dict[tuple[Ratio, bool], Any] = {}  # the step in which each family of gamma arguments is counted
        self._unknowns: dict[Hashable, int] = {}

    def unknown(self, key: Hashable) -> Ratio:
        index = self._unknowns.setdefault(key, len(self.symbols) + 1 + len(self._unknowns))
        if index >= len(self.generators):
            raise Stuck("there are too many different functions")
        return self.generators[index]

    def has_unknown(self, ratio: Ratio) -> bool:
        return any(i > len(self.symbols) for i in ratio.generators)

    def ratio(self, form: Form) -> Ratio:
        single = form.single
        return single[0] if single and not single[1] else self.unknown(form.key)

    def sign(self, ratio: Ratio) -> int:
        return self.decide(ratio, {1}) or -self.decide(ratio, {-1})

    def decide(self, ratio: Ratio, signs: set[int]) -> bool:
        """Whether the sign is one of these."""
        possible = self.region.signs(ratio)
        if possible <= signs or not possible & signs:
            return possible <= signs
        open_factors = (factor for factor, _ in ratio.factors()[1] if len(self.region.signs(factor)) > 1)
        raise Split(next(open_factors, ratio))

    def _slopes(self, ratio: Ratio) -> list[Ratio]:
        real = ratio.generators - self.region.integers - {len(self.symbols)}
        return [] if self.has_unknown(ratio) else [ratio.derivative(i) for i in sorted(real)]

    def varies(self, ratio: Ratio) -> bool:
        """Whether it moves with a real symbol, whatever the integer symbols are."""
        slopes = self._slopes(ratio)
        if any(0 not in self.region.signs(slope) for slope in slopes):
            return True
        return bool(ratio.bottom.is_one()) and any(map(self.varies, slopes))  # a slope that varies is not always 0

    def never_integer(self, z: Ratio) -> bool:
        return z.offset.q != 1 and self.region.is_integer(z - z.offset)

    def never_pole(self, z: Ratio) -> bool:
        return self.never_integer(z) or self.region.signs(z) <= {1}

    def is_pole(self, z: Ratio) -> bool:
        """True if z is always one of 0, -1, -2, ...; False if it is almost never."""
        if self.varies(z) or self.never_pole(z):
            return False
        for slope in self._slopes(z):
            self.decide(slope, {0})
        if not self.decide(z, {1}) and self.region.is_integer(z):
            return True
        raise Stuck("an argument of the gamma function may be a pole")

    def _factors(self, base: Ratio, positive: bool) -> list[tuple[Ratio, int]]:
        """-1, primes and irreducible polynomials, made positive where their sign is known."""
        content, polynomials = base.factors()
        found = []
        for factor, multiplicity in polynomials:
            if positive:
                self.sign(factor)
            elif not self.varies(factor):
                self.decide(factor, {0})
            if self.region.signs(factor) == {0}:
                raise Stuck("a factor of a base vanishes")
            if self.region.signs(factor) <= {-1, 0}:
                factor, content = -factor, content * (-1) ** (multiplicity % 2)
            found.append((factor, multiplicity))
        if content < 0:
            if positive:
                raise Stuck("a power or a logarithm of a negative number")
            found.append((-self.one, 1))
        for number, way in ((abs(content.p), 1), (content.q, -1)):
            primes = number.factor() if number.bit_length() < 100 else [(number, 1)]
            found += [(self.one * prime, way * int(power)) for prime, power in primes]
        return found

    def _atoms(self, base: Form, positive: bool) -> list[tuple[Atom, Ratio]]:
        if not (single := base.single):
            raise Stuck("a power or a logarithm of a sum of special functions")
        coefficient, powers = single
        if positive and any(a.kind == "gamma" or self.region.signs(a.argument) != {1} for a, _ in powers):
            raise Stuck("a power or a logarithm of something not known to be positive")
        return [*powers, *((Atom("base", p), self.one * m) for p, m in self._factors(coefficient, positive))]

    def power(self, base: Form, exponent: Ratio) -> Form:
        whole = self.region.is_integer(exponent)
        if whole and exponent.constant is not None:
            return base ** int(exponent.constant.p)
        if not base:
            return base ** self.sign(exponent)
        return self.product([self.form(1, {atom: m * exponent}) for atom, m in self._atoms(base, not whole)])

    def product(self, forms: Sequence[Form]) -> Form:
        return reduce(mul, forms, self.form(1))

    def log(self, x: Form) -> Form:
        if not x:
            raise Stuck("the logarithm of 0")
        logs = (m if atom.kind == "e" else m * self.unknown(atom) for atom, m in self._atoms(x, True))
        return self.form(sum(logs, self.one * 0))

    def exp(self, x: Ratio) -> Form:
        powers = {}
        for key, index in self._unknowns.items():
            if isinstance(key, Atom) and index not in (slope := x.derivative(index)).generators:
                powers[key], x = slope, x - slope * self.generators[index]
        return self.form(1, {**powers, Atom("e", self.one): x})

    def sin_pi(self, x: Ratio) -> Form:
        turn = Atom("base", -self.one)
        return self.form(self.one / 2, {turn: x - _HALF}) - self.form(self.one / 2, {turn: -x - _HALF})

    def gamma(self, z: Ratio) -> Form:
        if self.is_pole(z):
            raise NoValue
        moving = z - z.offset
        rate = moving.top.leading_coefficient() if moving else fmpq(0)
        backward = rate < 0 or (not rate and z.offset - z.offset.floor() > _HALF)
        if self.reflect and backward and (self.varies(z) or self.never_integer(z)):
            return self.form(self.pi) / (self.sin_pi(z) * self.gamma(-z + 1))
        if not rate:
            return self._shifted(z)
        family = (moving / rate, rate > 0)
        unit = self.units[family] = abs(rate).gcd(self.units.get(family, abs(rate)))
        if (m := int((abs(rate) / unit).p)) > _MAX_MULTIPLE:
            raise Stuck("arguments of the gamma function differ too much in scale")
        # Gauss's multiplication formula
        scale = self.power(self.form(self.pi * 2), self.one * (1 - m) / 2) * self.power(self.form(m), z - _HALF)
        return self.product([scale, *(self._shifted((z + i) / m) for i in range(m))])

    def _shifted(self, z: Ratio) -> Form:
        """gamma(z) through the one of z + Z whose constant term lies in [0, 1)."""
        steps = int(z.offset.floor())
        if abs(steps) > _MAX_SHIFT * (100 if self.region.is_integer(z) and z.constant is not None else 1):
            raise Stuck("an argument of the gamma function is too large")
        if not (start := z - steps):
            return self.form(self.one * fmpz.fac_ui(steps - 1))
        between = math.prod((start + i for i in range(min(steps, 0), max(steps, 0))), start=self.one)
        atom = {Atom("base", self.pi): start} if start == _HALF else {Atom("gamma", start): self.one}
        return self.form(between ** (1 if steps > 0 else -1), atom)

    def reciprocal_gamma(self, z: Ratio) -> Form:
        return self.form(0) if self.is_pole(z) else self.gamma(z) ** -1

    def rising(self, x: Ratio, k: Ratio) -> Form:
        if not self.region.is_integer(k):
            # With x at a pole the value jumps as k passes an integer, and continuity is lost.
            if not self.never_pole(x) and not self.decide(x, {1}):
                raise Stuck("a rising factorial of real order may start at a pole")
        elif k.constant is not None and abs(count := int(k.constant.p)) <= _MAX_SHIFT:
            factors = [self.form(x + i) for i in range(min(count, 0), max(count, 0))]
            return self.product(factors) ** (1 if count > 0 else -1)
        elif self.is_pole(x):
            return self.power(self.form(-1), k) * self.gamma(-x + 1) * self.reciprocal_gamma(-x - k + 1)
        return self.gamma(x + k) / self.gamma(x)

    def binomial(self, x: Ratio, k: Ratio) -> Form:
        if self.region.is_integer(k):
            return self.form(0) if self.is_pole(k + 1) else self.rising(x - k + 1, k) / self.gamma(k + 1)
        if not self.never_pole(x + 1) and not self.decide(x + 1, {1}):
            raise Stuck("a binomial coefficient of real order may start at a pole")
        return self.gamma(x + 1) * self.reciprocal_gamma(k + 1) * self.reciprocal_gamma(x - k + 1)

    def formula(self, ratio: Ratio) -> Formula:
        """The numerator as a SymPy polynomial, if it holds only symbols and pi."""
        if self.has_unknown(ratio):
            raise Stuck("the sign of a special function is needed")
        names = [*self.symbols, sympy.pi]
        return sympy.Add(
            *(
                sympy.Rational(int(c.p), int(c.q))
                * sympy.Mul(*(s ** int(e) for s, e in zip(names, monomial, strict=False)))
                for monomial, c in ratio.top.terms()
            )
        )
