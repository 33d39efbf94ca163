"""The facts about powers and the gamma function that a proof may use, each with its side condition."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add, mul

from flint import fmpq, fmpz

from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.scope import Scope, Split
from finetti.symbolic.proof.terms import Atom, Form, NoValue, Powers

MAX_SHIFT = 1000
_MAX_MULTIPLE = 12
HALF = fmpq(1, 2)
_SQUARED_SINES = {
    fmpq(1, 3): fmpq(1, 4),
    fmpq(1, 4): HALF,
    fmpq(1, 6): fmpq(3, 4),
}  # by the distance from pi/2, over pi


class Facts(Scope):
    reflect = False  # whether the reflection formula is used
    backward = False  # whether it could have been
    strict = False  # whether a form also shows that the formula has a value, at almost all real points
    inverted = False  # whether the form will be divided by, so that 1/gamma must keep off its zeros
    rising_in: int | None = None  # an integer generator in which every argument of gamma is made to rise

    def product(self, forms: Iterable[Form]) -> Form:
        return reduce(mul, forms, self.form(1))

    def total(self, forms: Iterable[Form]) -> Form:
        return reduce(add, forms, self.form(0))

    def is_positive(self, atom: Atom) -> bool:
        return self.region.signs(atom.argument) == {1}

    def _beside_positive(self, coefficient: Ratio, powers: Powers) -> Ratio | None:
        """The term over something positive, if its powers are that, with gamma(z + 1)/z for gamma(z) if need be."""
        for atom, exponent in powers:
            if not self.is_positive(atom):
                whole = exponent.constant is not None and exponent.constant.q == 1
                if not (atom.kind == "gamma" and whole and self.region.signs(atom.argument + 1) == {1}):
                    return None
                coefficient /= atom.argument ** int(exponent.constant.p)
        return coefficient

    def signs(self, form: Form) -> frozenset[int]:
        """The signs of a form whose terms do not pull against each other."""
        found = []
        for terms in (form.top, form.bottom):
            scaled = [self._beside_positive(c, powers) for powers, c in terms.items()]
            coefficients = [c for c in scaled if c is not None]
            each = [self.region.signs(c) for c in coefficients]
            plain = len(coefficients) == len(scaled)
            regular = all(0 not in self.region.signs(c.denominator) for c in coefficients)
            possible = frozenset().union(*each) or frozenset({0})
            if not (plain and regular) or {-1, 1} <= possible or any(r.generators & self.singular for r in form.ratios):
                return frozenset({-1, 0, 1})
            found.append(possible - {0} if any(0 not in signs for signs in each) else possible)
        return frozenset({-1, 0, 1}) if 0 in found[1] else frozenset(a * b for a in found[0] for b in found[1])

    def ratio(self, form: Form) -> Ratio:
        """With unknowns for what is not rational."""
        atoms = [atom for terms in (form.top, form.bottom) for powers in terms for atom, _ in powers]
        # The coefficient of one of these may have a pole where the form has none, and would mislead about its sign.
        doubtful = any(atom.kind == "gamma" or 0 in self.region.signs(atom.argument) for atom in atoms)
        if doubtful or any(r.generators & self.singular for r in form.ratios):
            return self.unknown(("form", *form.key), form.ratios)
        top, bottom = (
            sum((math.prod((self.lowered(*p) for p in powers), start=c) for powers, c in terms.items()), self.one * 0)
            for terms in (form.top, form.bottom)
        )
        if any(a.argument == -1 for a in atoms) or not bottom:  # such a power need not be real
            return self.unknown(("form", *form.key), form.ratios)
        return top / bottom

    def lowered(self, atom: Atom, exponent: Ratio) -> Ratio:
        """A power as a monomial in unknowns, so that exp(2x) is the square of exp(x)."""
        result = self.one
        for monomial, c in exponent.top.terms():
            unit = Ratio(exponent.ring.from_dict({monomial: 1}), exponent.bottom) / c.q
            way = -1 if c < 0 and not unit.generators else 1  # x < 1 - exp(-1) is then a linear condition
            unit *= way
            root = self.unknown(("power", atom, unit), (atom.argument, unit))
            if self.is_positive(atom):
                self._bound_power(root, atom, unit)
            result *= root ** int(c.p * way)
        return result

    def _bound_power(self, power: Ratio, atom: Atom, exponent: Ratio) -> None:
        if not power.generators <= self.region.noted:
            self.note(power, power, {1})
            if atom.kind != "gamma":
                sides = self.region.signs(atom.argument - 1) if atom.kind == "base" else {1}
                self.region.assume(power - 1, {a * b for a in sides for b in self.region.signs(exponent)})

    def raised(self, form: Form) -> Form:
        """With the unknowns of `lowered` in its coefficients turned back into powers."""

        def polynomial(p: Ratio) -> Form:
            index = next((i for i in p.generators if self.keys.get(i, ("",))[0] == "power"), None)
            if index is None:
                return self.form(p)
            _, atom, unit = self.keys[index]
            return self.total(
                polynomial(c) * self.form(1, {atom: unit * e}) for e, c in enumerate(p.coefficients(index))
            )

        powers = {index for index, key in self.keys.items() if key[0] == "power"}
        if not powers or not any(c.generators & powers for terms in (form.top, form.bottom) for c in terms.values()):
            return form
        top, bottom = (
            self.total(
                polynomial(c.numerator) / polynomial(c.denominator) * self.form(1, dict(powers))
                for powers, c in terms.items()
            )
            for terms in (form.top, form.bottom)
        )
        return top / bottom

    def inverse(self, form: Form) -> Form:
        if self.strict and form and 0 in self.signs(form):
            if len(form.top) > 1:
                raise Stuck("a denominator may be 0")
            [(powers, coefficient)] = form.top.items()
            if any(atom.kind == "gamma" and self.is_pole(atom.argument) for atom, _ in powers):
                raise Stuck("a denominator may be 0")
            self._factors(coefficient.numerator, False)
        return form**-1

    def _factors(self, base: Ratio, positive: bool) -> list[tuple[Ratio, int]]:
        """-1, primes and irreducible polynomials, made positive where their sign is known."""
        if base.generators & self.singular:
            raise Stuck("the sign of a special function is needed")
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
        coefficient, powers = base.single or (self.ratio(base), frozenset())
        if positive and not all(self.is_positive(atom) for atom, _ in powers):
            raise Stuck("a power or a logarithm of something not known to be positive")
        return [*powers, *((Atom("base", p), self.one * m) for p, m in self._factors(coefficient, positive))]

    def power(self, base: Form, exponent: Ratio) -> Form:
        whole = self.region.is_integer(exponent)
        if whole and exponent.constant is not None:
            return (base if exponent.constant >= 0 else self.inverse(base)) ** abs(int(exponent.constant.p))
        if not base:
            return base ** self.sign(exponent)
        return self.product(self.form(1, {atom: m * exponent}) for atom, m in self._atoms(base, not whole))

    def log(self, x: Form) -> Ratio:
        if not x:
            raise Stuck("the logarithm of 0")
        return sum((m * self._log(atom) for atom, m in self._atoms(x, True)), self.one * 0)

    def _log(self, atom: Atom) -> Ratio:
        if atom.kind == "e":
            return self.one
        found = self.unknown(("log", atom), [atom.argument])
        if atom.kind == "base" and not found.generators <= self.region.noted:
            self.note(found, found, self.region.signs(atom.argument - 1))
        return found

    def exp(self, x: Ratio) -> Form:
        powers = {}
        for index in sorted(x.generators & set(self.keys)):
            if self.keys[index][0] == "log" and index not in (slope := x.derivative(index)).generators:
                powers[self.keys[index][1]], x = slope, x - slope * self.generator(index)
        return self.form(1, {**powers, Atom("e", self.one): x})

    def sin_pi(self, x: Ratio) -> Form:
        if x.constant is not None and (square := _SQUARED_SINES.get(abs(x.constant - x.constant.floor() - HALF))):
            return self.power(self.form(self.one * square), self.one / 2) * self.form(
                (-1) ** int(x.constant.floor() % 2)
            )
        turn = Atom("base", -self.one)
        return self.form(self.one / 2, {turn: x - HALF}) - self.form(self.one / 2, {turn: -x - HALF})

    def gamma(self, z: Ratio) -> Form:
        if self.is_pole(z):
            raise NoValue
        return self._gamma(z)

    def reciprocal_gamma(self, z: Ratio) -> Form:
        """It is entire, so it matters only to a divisor whether z is a pole."""
        try:
            if self.is_pole(z):
                return self.form(0)
        except (Split, Stuck) as doubt:
            if self.inverted:
                raise
            self.wanted += [doubt] if isinstance(doubt, Split) else []
        return self._gamma(z) ** -1

    def _gamma(self, z: Ratio) -> Form:
        slope = None if self.rising_in is None else z.derivative(self.rising_in).constant
        if self.rising_in is not None and slope is not None and slope < 0 and slope.q == 1:
            steps = self.generator(self.rising_in) * slope
            if self.varies(start := z - steps) or self.never_integer(start):  # the reflection formula, twice
                turn = self.power(self.form(-1), steps)
                return turn * self._gamma(start) * self._gamma(-start + 1) / self._gamma(-z + 1)
        moving = z - z.offset
        rate = moving.top.leading_coefficient() if moving else fmpq(0)
        backward = rate < 0 or (not rate and z.offset - z.offset.floor() > HALF)
        self.backward |= bool(backward)
        if self.reflect and backward and (self.varies(z) or self.never_integer(z)):
            return self.form(self.pi) / (self.sin_pi(z) * self._gamma(-z + 1))
        if (m := len(parts := self.fractions(z))) == 1:
            return self._shifted(z)
        # Gauss's multiplication formula
        scale = self.power(self.form(self.pi * 2), self.one * (1 - m) / 2) * self.power(self.form(m), z - HALF)
        return self.product([scale, *map(self._shifted, parts)])

    def fractions(self, z: Ratio) -> Sequence[Ratio]:
        """(z + i)/m for i < m, with the m that counts z in the same unit as its multiples elsewhere in the formula."""
        if not (moving := z - z.offset):
            return [z]
        rate = moving.top.leading_coefficient()
        family = (moving / rate, rate > 0)
        unit = self.choose(family, abs(rate), fmpq.gcd)
        if (m := int((abs(rate) / unit).p)) > _MAX_MULTIPLE:
            raise Stuck("arguments of the gamma function differ too much in scale")
        return [(z + i) / m for i in range(m)]

    def steps(self, z: Ratio) -> tuple[Ratio, list[Ratio], int]:
        """The one of z + Z whose constant term lies in [0, 1), the points passed on the way, and the direction."""
        steps = int(z.offset.floor())
        if abs(steps) > MAX_SHIFT:
            raise Stuck("an argument of the gamma function is too large")
        return z - steps, [z - steps + i for i in range(min(steps, 0), max(steps, 0))], 1 if steps > 0 else -1

    def _shifted(self, z: Ratio) -> Form:
        if z.constant is not None and z.constant.q == 1 and 0 < z.constant <= 100 * MAX_SHIFT:
            return self.form(self.one * fmpz.fac_ui(int(z.constant.p) - 1))
        start, between, way = self.steps(z)
        atom = {Atom("base", self.pi): start} if start == HALF else {Atom("gamma", start): self.one}
        return self.form(math.prod(between, start=self.one) ** way, atom)

    def rising(self, x: Ratio, k: Ratio) -> Form:
        if not self.region.is_integer(k):
            # With x at a pole the value jumps as k passes an integer, and continuity is lost.
            if not self.never_pole(x) and not self.decide(x, {1}):
                raise Stuck("a rising factorial of real order may start at a pole")
        elif k.constant is not None and abs(count := int(k.constant.p)) <= MAX_SHIFT:
            if self.region.is_integer(x) and 1 not in self.region.signs(x) and self.region.signs(x + k) == {1}:
                return self.form(0)
            factors = self.product(self.form(x + i) for i in range(min(count, 0), max(count, 0)))
            return factors if count > 0 else self.inverse(factors)
        elif not self.varies(x) and not self.never_pole(x + k) and self.is_pole(x):
            return self.power(self.form(-1), k) * self.gamma(-x + 1) * self.reciprocal_gamma(-x - k + 1)
        return self.gamma(x + k) * self.reciprocal_gamma(x)

    def binomial(self, x: Ratio, k: Ratio) -> Form:
        if not self.region.is_integer(k):
            if not self.never_pole(x + 1) and not self.decide(x + 1, {1}):
                raise Stuck("a binomial coefficient of real order may start at a pole")
        elif k.constant is not None or self.region.signs(k) == {-1} or self.is_pole(x + 1):
            return self.form(0) if self.is_pole(k + 1) else self.rising(x - k + 1, k) / self.gamma(k + 1)
        return self.gamma(x + 1) * self.reciprocal_gamma(k + 1) * self.reciprocal_gamma(x - k + 1)
