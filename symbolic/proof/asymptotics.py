"""How a form behaves as one generator t grows: its limit, and whether its sum or integral converges.

Each term is exp(growth) t^power (-1)^phase times a series in 1/t, by Taylor's and Stirling's formulas. Every leading
coefficient must keep off 0 on the whole domain, so the estimates are locally uniform in the other symbols.
"""

import math
from collections.abc import Iterator
from functools import cache, reduce
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq

from finetti.symbolic.proof.facts import HALF
from finetti.symbolic.proof.functions import Functions
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.series import Series
from finetti.symbolic.proof.terms import Atom, Form, Powers

_PRECISIONS = (3, 6, 12)


class Scale(NamedTuple):
    growth: tuple[tuple[int, Ratio], ...]  # the terms of the logarithm that outgrow log(t), the largest first
    power: Ratio
    phase: Ratio


class Part(NamedTuple):
    scale: Scale
    terms: dict[int, Form]
    stop: int

    @property
    def power(self) -> Ratio:
        return self.scale.power - min(self.terms, default=self.stop)


class Asymptotics:
    def __init__(self, facts: Functions, t: int) -> None:
        self.facts, self.t, self.one, self.zero = facts, t, facts.one, facts.one * 0
        self.log_t = facts.log(facts.form(facts.generator(t)))
        [self.logarithm] = self.log_t.generators

    def converges(self, form: Form) -> bool:
        """Absolutely; or, for a sum, by Leibniz's test on each term of the expansion."""
        alternating = self.facts.generator(self.t) if self.t in self.facts.region.integers else None
        return all(
            self._below(part, 0) and self._below(Part(part.scale, {}, part.stop), -1)
            if alternating and part.scale.phase == alternating and not part.scale.growth
            else self._below(part, -1)
            for part in self.parts(self._dominated(form)[0])
        )

    def limit(self, form: Form) -> Form:
        facts, (top, bottom) = self.facts, self._dominated(form)
        total = facts.form(0)
        for part in self.parts(top):
            if part.scale == Scale((), self.zero, self.zero) and min(part.terms, default=None) == 0:
                value = part.terms[0]
                if len(value.bottom) > 1 or any(c.degree(self.logarithm) > 0 for c in value.top.values()):
                    raise Stuck("the limit is not finite")
                kept = ((p, c.leading(self.logarithm)) for p, c in value.top.items() if not c.degree(self.logarithm))
                total += facts.total(facts.form(c, dict(powers)) for powers, c in kept)
            elif not self._below(part, 0):
                raise Stuck("the limit is not finite")
        return total / bottom

    def exponents(self, form: Form) -> list[Ratio]:
        """For each family of powers of 1/t in a convergent expansion, one that it does not start below."""
        kinds = {
            self.facts.keys.get(i, ("log",))[0]
            for r in form.ratios
            for i in r.generators
            if self._moves(self.facts.generator(i))
        }
        gammas = any(a.kind == "gamma" and self._moves(a.argument) for powers in form.top for a, _ in powers)
        if gammas or kinds - {"log", "hyper"} or self._moves(*self.facts.total(form.parts(form.bottom)).ratios):
            raise Stuck("an expansion may diverge")
        parts = self.parts(form)
        if any(part.scale.growth or part.scale.phase for part in parts):
            raise Stuck("a function has an essential singularity")
        return [-part.power for part in parts]

    def _dominated(self, form: Form) -> tuple[Form, Form]:
        """The numerator over the denominator's largest term, and the limit of the denominator over that term."""
        facts = self.facts
        top, bottom = (facts.total(form.parts(terms)) for terms in (form.top, form.bottom))
        if not self._moves(*bottom.ratios):
            return top, bottom
        for term in form.parts(form.bottom):
            try:
                if 0 not in facts.signs(limit := self.limit(bottom / term)) and self._never_zero(term):
                    return top / term, limit
            except Stuck:
                continue
        raise Stuck("no term of a denominator outweighs the others")

    def _never_zero(self, term: Form) -> bool:
        return not any(self.facts.decide(c, {0}) for c in term.top.values()) and 0 not in self.facts.signs(term)

    def _below(self, part: Part, power: int) -> bool:
        """Whether it is smaller than some lower power of t."""
        if not part.scale.growth:
            return self.facts.decide(part.power - power, {-1})
        rate = part.scale.growth[0][1].leading(self.logarithm)
        if self.facts.region.signs(rate) in ({1}, {-1}) or not (size := self._exponential(rate)):
            return self.facts.decide(rate, {-1})
        return self.facts.decide(size - 1, {-1})

    def _exponential(self, rate: Ratio) -> Ratio | None:
        """exp of a positive multiple of the rate, if that is rational."""
        return self.facts.exp(rate * math.lcm(*(int(c.q) for c in rate.top.coeffs()))).rational

    def parts(self, form: Form) -> list[Part]:
        """Of a form without a denominator, with terms enough to show how large each part is, if so few will do."""
        for precision in _PRECISIONS:
            self.precision, self._unknown = precision, cache(self._unknown_series)
            found: dict[Scale, list[tuple[Form, Series]]] = {}
            for powers, coefficient in form.top.items():
                scale, constant, series = self._term(coefficient, powers)
                found.setdefault(scale, []).append((constant, series))
            parts = [self._added(scale, terms) for scale, terms in found.items()]
            if all(part.terms or part.scale.growth or part.stop > 1 + precision // 2 for part in parts):
                break
        return parts

    def _added(self, scale: Scale, terms: list[tuple[Form, Series]]) -> Part:
        facts, stop = self.facts, min(series.stop for _, series in terms)
        orders = {order for _, series in terms for order in series.terms if order < stop}
        sums = {i: facts.total(c * facts.form(s.terms[i]) for c, s in terms if i in s.terms) for i in orders}
        return Part(scale, {order: form for order, form in sums.items() if form}, stop)

    def _moves(self, *ratios: Ratio) -> bool:
        return self.t in self.facts.inputs(*ratios)

    def _term(self, coefficient: Ratio, powers: Powers) -> tuple[Scale, Form, Series]:
        facts, constant, phase, logarithm = self.facts, self.facts.form(1), self.zero, Series.of([])
        for atom, exponent in powers:
            z = atom.argument
            if not self._moves(z, exponent):
                constant *= facts.form(1, {atom: exponent})
            elif atom.kind == "base" and z == -1:
                moving = exponent if self._moves(exponent.denominator) else exponent - exponent.at(self.t, self.zero)
                moving = exponent if self._moves(exponent - moving) else moving
                phase, constant = moving, constant * facts.form(1, {atom: exponent - moving})
            elif atom.kind == "gamma" and self._moves(z) and self._series(z).start >= 0:
                if exponent.constant is None or exponent.constant.q != 1:
                    raise Stuck("a power of the gamma function near a finite point")
                constant *= facts.gamma(self._point(z) + 1) ** int(exponent.constant.p)
                coefficient /= z ** int(exponent.constant.p)
                logarithm += self._polygamma(-1, z + 1).scaled(exponent)
            else:
                logarithm += self._series(exponent) * self._log(atom)
        level = logarithm.terms.get(0, self.zero)
        power = level.derivative(self.logarithm)
        if logarithm.stop < 1 or self._moves(power):
            raise Stuck("a term grows in a way that is not known")
        whole = int(power.offset.floor())
        growth = tuple((order, logarithm.terms[order]) for order in sorted(logarithm.terms) if order < 0)
        tail = logarithm.above(0).inside([self.one / math.factorial(k) for k in range(self.precision)])
        series = (self._series(coefficient) * tail).scaled(self.one, -whole)
        return Scale(growth, power - whole, phase), constant * facts.exp(level - power * self.log_t), series

    def _series(self, ratio: Ratio) -> Series:
        self.facts.tick()
        content, factors = ratio.denominator.factors()
        series = self._polynomial(ratio.numerator / content)
        for factor, multiplicity in factors:
            inverse = self._inverse(self._polynomial(factor)) if self._moves(factor) else Series.of([(0, factor**-1)])
            series = reduce(mul, [inverse] * multiplicity, series)
        return series

    def _polynomial(self, p: Ratio) -> Series:
        moving = [i for i in p.generators if i != self.logarithm and self._moves(self.facts.generator(i))]
        if not moving:
            return Series.of([(0, p)])
        x = Series.of([(-1, self.one)]) if moving[0] == self.t else self._unknown(moving[0])
        return reduce(lambda total, c: total * x + c, map(self._polynomial, reversed(p.coefficients(moving[0]))))

    def _normalised(self, series: Series) -> tuple[Ratio, Series]:
        """The leading coefficient, which is never 0, and what is left over 1 after dividing by the leading term."""
        if not series.terms or self.facts.decide(series.terms[series.start].leading(self.logarithm), {0}):
            raise Stuck("a leading coefficient vanishes")
        leading = series.terms[series.start]
        return leading, series.scaled(leading**-1, -series.start).above(0)

    def _inverse(self, series: Series) -> Series:
        leading, rest = self._normalised(series)
        return rest.inside([self.one * (-1) ** k for k in range(self.precision)]).scaled(leading**-1, -series.start)

    def _log(self, atom: Atom) -> Series:
        if atom.kind == "e":
            return Series.of([(0, self.one)])
        if not self._moves(atom.argument):
            self.facts.sign(atom.argument)
            return Series.of([(0, self.facts.log(self.facts.form(1, {atom: self.one})))])
        series = self._series(atom.argument)
        if atom.kind == "gamma":
            if series.start >= 0:
                raise Stuck("the logarithm of the gamma function near a finite point")
            return self._polygamma(-1, atom.argument)
        leading, rest = self._normalised(series)
        if self._moves(leading):
            raise Stuck("a logarithm of a logarithm")
        first = self.facts.log(self.facts.form(leading)) - self.log_t * series.start
        return rest.inside([first, *(self.one * (-1) ** (k + 1) / k for k in range(1, self.precision + 1))])

    def _point(self, z: Ratio) -> Ratio:
        """The limit of an argument, where z + 1 stays clear of the poles."""
        point = self._series(z).terms.get(0, self.zero)
        if self._moves(point) or not (self.facts.never_pole(point + 1) or self.facts.decide(point + 1, {1})):
            raise Stuck("an argument may tend to a pole")
        return point

    def _polygamma(self, r: int, z: Ratio) -> Series:
        """For r = -1, log gamma(z); near a finite point, less its value there."""
        facts, series, count = self.facts, self._series(z), self.precision + 1
        if series.start >= 0:
            point = self._point(z - 1) + 1
            values = (facts.polygamma(self.one * (r + k), point) if r + k >= 0 else self.zero for k in range(count))
            return series.above(0).inside([value / math.factorial(k) for k, value in enumerate(values)])
        log_z = self._log(Atom("base", z))  # which also shows that z is positive
        coefficients = [self.zero] * max(r, 1) + [
            self.one
            * (-1) ** (r + 1)
            * (HALF if k == 1 else fmpq.bernoulli(k))
            * math.factorial(k + r - 1)
            / math.factorial(k)
            for k in range(max(1 - r, 0), count)
        ]
        tail = self._inverse(series).inside(coefficients)
        if r >= 0:
            return tail if r else tail + log_z
        return tail + self._series(z - HALF) * log_z + self._series(facts.log(facts.form(facts.pi * 2)) / 2 - z)

    def _unknown_series(self, index: int) -> Series:
        kind, *arguments = self.facts.keys[index]
        if kind == "log":
            return self._log(arguments[0])
        if kind == "polygamma":
            r, z = arguments
            return self._polygamma(r, z + 1) + self._series(z ** (-r - 1) * (-1) ** (r + 1) * math.factorial(r))
        if kind in ("partial sum", "bounded"):
            return Series({}, 0)
        if kind in ("erf", "atan") and (x := self._series(arguments[0])).start < 0:
            size = self.one if kind == "erf" else self.facts.pi / 2
            return Series.of([(0, size * self.facts.sign(self._normalised(x)[0].leading(self.logarithm)))], 1)
        if kind == "hyper" and not self._moves(*arguments[0], *arguments[1]) and self._series(arguments[2]).start > 0:
            upper, lower, z, order = arguments
            return self._series(z).inside([c * k**order for k, c in enumerate(self._taylor(upper, lower))])
        return Series.of([(0, self._at_limit(kind, arguments))], 1)

    def _at_limit(self, kind: str, arguments: list[Any]) -> Ratio:
        """The value of a function that is smooth at the limit of its argument."""
        facts, place = self.facts, {"erf": 0, "atan": 0, "uppergamma": 1, "hyper": 2}.get(kind)
        if place is not None and (series := self._series(arguments[place])).start >= 0 and series.stop > 0:
            arguments[place] = x = series.terms.get(0, self.zero)
            ratios = [r for a in arguments for r in (a if isinstance(a, tuple) else [a]) if isinstance(r, Ratio)]
            if not self._moves(*ratios):
                if kind in ("erf", "atan"):
                    return facts.odd(kind, x)
                entire = kind == "hyper" and len(arguments[0]) <= len(arguments[1])
                if entire or facts.decide(-x + 1 if kind == "hyper" else x, {1}):
                    return facts.unknown((kind, *arguments), ratios, singular=True)
        raise Stuck("the growth of a function is not known")

    def _taylor(self, upper: list[Ratio], lower: list[Ratio]) -> Iterator[Ratio]:
        c = self.one
        for k in range(self.precision):
            yield c
            c = reduce(mul, (a + k for a in upper), c) / reduce(mul, (b + k for b in lower), self.one * (k + 1))
