"""Products of gamma functions in their shortest form."""

import copy
import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import permutations

import sympy
from flint import fmpq

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Call, Formula, Power, times
from finetti.symbolic.proof.facts import HALF
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.ratio import Ratio
from finetti.symbolic.proof.terms import Atom, Form
from finetti.symbolic.search.sketch import Sketch
from finetti.symbolic.search.writer import Product, size

_EXPANSIONS = 16
_MAX_GAMMAS = 16


def shortest(goal: Goal, formula: Formula) -> list[Formula]:
    """The forms found, the shortest first."""
    found: list[Formula] = []
    for reflect in (False, True):
        with suppress(*FAILURES):
            sketch = Shortener(goal, formula)
            sketch.reflect = reflect
            found += sketch.forms(sketch.settled(formula))
    if isinstance(formula, nodes.Sum | nodes.Product) and formula.variable not in goal.symbols:
        with suppress(*FAILURES):
            inside = goal.within(formula.body, formula.variable, formula.lower, formula.upper, True)
            found += [formula.func(body, *formula.args[1:]) for body in shortest(inside, formula.body)[:1]]
    if not found and formula.args and not isinstance(formula, nodes.Binder | nodes.Cases | nodes.Entry):
        parts = (
            min([arg, *shortest(goal, arg)], key=size) if isinstance(arg, nodes.Node) else arg for arg in formula.args
        )
        found.append(formula.func(*parts))
    return sorted(dict.fromkeys(found), key=size)


class Shortener(Sketch):
    def polygammas(self, ratio: Ratio) -> Ratio:
        """At integers and half-integers, as harmonic numbers."""
        for index in sorted(ratio.generators):
            kind, *arguments = self.keys.get(index, ("",))
            if kind == "polygamma" and self.region.is_integer(arguments[1] - HALF):
                r, z = arguments
                doubled = self._polygamma(r, z * 2) * 2 ** (r + 1) - self._polygamma(r, z + HALF)
                ratio = ratio.at(index, doubled - (0 if r else self.log(self.form(4))))
        for index in sorted((ratio := super().polygammas(ratio)).generators):
            kind, *arguments = self.keys.get(index, ("",))
            if kind == "polygamma" and self.region.is_integer(arguments[1]):
                r, z = arguments
                number = self.unknown(("harmonic", r, z - 1), [z]) * (-1) ** r * math.factorial(r)
                ratio = ratio.at(index, number + self._polygamma(r, self.one))
        return ratio

    def forms(self, form: Form) -> Iterator[Formula]:
        yield self.written(form)
        if len(form.top) > 1 or any(self.has_unknown(c) for c in form.top.values()):
            with suppress(*FAILURES):  # with common factors taken out
                content, factors = self._raised_uppergammas(self._as_ratio(form)).factors()
                sums = [(self.raised(self.form(p)), m) for p, m in factors]
                plain = self.product([self.form(self.one * content), *(p**m for p, m in sums if p.single)])
                above, below = (
                    [_raised(self.written(p), abs(m)) for p, m in sums if not p.single and m * way > 0]
                    for way in (1, -1)
                )
                yield _joined(self.written(plain), above, below)

    def _raised_uppergammas(self, ratio: Ratio) -> Ratio:
        for index in sorted(ratio.generators):
            kind, *arguments = self.keys.get(index, ("",))
            if kind == "uppergamma":
                a, x = arguments
                edge = self._as_ratio(self.power(self.form(x), a) * self.exp(-x))
                raised = ratio.at(index, (self.unknown((kind, a + 1, x), [a, x]) - edge) / a) if a else ratio
                ratio = min(ratio, raised, key=lambda option: len(option.top))
        return ratio

    def _as_ratio(self, form: Form) -> Ratio:
        top, bottom = (
            sum((self.monomial(c, p) for p, c in terms.items()), self.one * 0) for terms in (form.top, form.bottom)
        )
        return top / bottom

    def term(self, product: Product) -> Formula:
        product.absorb()
        if len(product.gammas) > _MAX_GAMMAS:
            return super().term(product)
        states: dict[object, tuple[int, Formula]] = {}
        queue = [(0, 0, product)]
        for _ in range(_EXPANSIONS):  # best first
            for state in [product] * (not states) + ([*self._moves(heapq.heappop(queue)[2])] if queue else []):
                if state.key not in states:
                    formula = super().term(_copy(state))
                    states[state.key] = size(formula), formula
                    heapq.heappush(queue, (size(formula), len(states), state))
        return min(states.values(), key=lambda pair: pair[0])[1]

    def _moves(self, product: Product) -> Iterator[Product]:
        gammas = product.gammas
        for p, m in product.factors.items():  # a run of linear factors is a rising factorial
            way = 1 if m > 0 else -1
            run = next(count for count in itertools.count() if product.factors[p + count] * way <= 0)
            if run > 2 and product.factors[p - 1] * way <= 0:
                scale = self.form(math.prod((p + i for i in range(run)), start=self.one) ** -way)
                yield _changed(product, [], [], scale, (Call("rf", self.spelled(p), run), way))
        for i, (z, way) in enumerate(gammas):
            for step in (1, -1):  # trade a linear factor, so that a pair may form
                if self.region.signs(z + step) == {1} and len(gammas) <= 6 and abs((z + step).offset) <= 1:
                    yield _changed(product, [i], [(z + step, way)], self.form(z**-way if step > 0 else (z - 1) ** way))
            for m in (2, 3) if z.constant is None else ():  # Gauss's formula, with at most one factor brought in
                for start in (z, z - fmpq(1, m)):
                    missing = [r for r in range(m) if (start + fmpq(r, m), way) not in gammas]
                    if len(missing) < 1 + self.region.is_integer(start * m):
                        scale = self.power(self.form(self.pi * 2), self.one * (m - 1) / 2) * self.power(
                            self.form(m), -start * m + HALF
                        )
                        yield _changed(
                            product, [], [(start * m, way), *((start + fmpq(r, m), -way) for r in range(m))], scale**way
                        )
        for (i, (x, way)), (j, (y, other)) in permutations(enumerate(gammas), 2):
            if way == other and i < j and x + y == 1 and (self.varies(x) or self.never_integer(x)):
                yield _changed(
                    product, [i, j], [], (self.form(self.pi) / self.sin_pi(min(x, y, key=lambda r: len(r.top)))) ** way
                )
            if way != other and self.region.is_integer(x - y) and -1 not in self.region.signs(x - y + 1):
                yield _changed(product, [i, j], [], None, (Call("rf", self.spelled(y), self.spelled(x - y)), way))
            if way == other and i < j and (x + y, -way) in gammas and not self.region.is_integer(x + y):
                yield _changed(
                    product,
                    [i, j, gammas.index((x + y, -way))],
                    [],
                    None,
                    (Call("beta", self.spelled(x), self.spelled(y)), way),
                )
            if way == other and (x + y - 1, -way) in gammas and self.region.is_integer(x) and y.offset.q == 1:
                binomial = Call("binomial", self.spelled(x + y - 2), self.spelled(x - 1))
                yield _changed(product, [i, j, gammas.index((x + y - 1, -way))], [], None, (binomial, -way))

    def powers(self, powers: Iterable[tuple[Atom, Ratio]]) -> Iterable[tuple[Formula, int]]:
        """Bases with one exponent are joined, and 2^(2n) is 4^n."""
        joined: dict[Ratio, Ratio] = {}
        apart = []
        for atom, exponent in powers:
            rate = exponent.top.leading_coefficient()
            whole = rate.q == 1 and abs(rate) < 5 and (atom.argument.constant is not None or abs(rate) == 1)
            if atom.kind == "base" and whole and not (exponent.offset and abs(rate) > 1):
                joined[exponent / rate] = joined.get(exponent / rate, self.one) * atom.argument ** int(rate.p)
            else:
                apart.append((atom, exponent))
        for exponent, base in joined.items():
            way = (
                -1
                if base.numerator.constant is not None and base != -1 and (base**-1).top.leading_coefficient().q == 1
                else 1
            )
            apart.append((Atom("base", base**way), exponent * way))
        return super().powers(apart)


def _copy(product: Product) -> Product:
    other = copy.copy(product)
    other.factors, other.gammas = Counter(product.factors), [*product.gammas]
    other.others, other.named = [*product.others], [*product.named]
    return other


def _changed(
    product: Product, gone: list[int], new: list[tuple[Ratio, int]], scale: Form | None, *named: tuple[Formula, int]
) -> Product:
    other = _copy(product)
    other.gammas = [pair for i, pair in enumerate(product.gammas) if i not in gone]
    for z, way in new:
        other.gammas.remove((z, -way)) if (z, -way) in other.gammas else other.gammas.append((z, way))
    other.named += named
    if scale and scale.single:
        coefficient, powers = (scale * scale.algebra.form(1, dict(other.others))).single or scale.single
        content, factors = coefficient.factors()
        other.content, other.others = other.content * content, sorted(powers, key=lambda pair: pair[0].argument.key)
        other.factors.update(dict(factors))
    return other


def _raised(base: Formula, exponent: int) -> Formula:
    return base if exponent == 1 else Power(base, exponent)


def _joined(plain: Formula, above: list[Formula], below: list[Formula]) -> Formula:
    if isinstance(plain, nodes.Minus):
        return nodes.Minus(_joined(plain.operand, above, below))
    top, bottom = plain.args if isinstance(plain, nodes.Over) else (plain, sympy.S.One)
    top, bottom = (
        times(*(x.args if isinstance(x, nodes.Times) else [x]), *more) for x, more in ((top, above), (bottom, below))
    )
    return top if bottom == 1 else nodes.Over(top, bottom)
