"""From normal forms back to formulas."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Call, Formula, Over, Power, minus, plus, times
from finetti.symbolic.proof.normal_form import NormalForm
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.terms import Atom, Form, Powers, Terms

_WEIGHTS = {
    nodes.Times: 0,
    sympy.core.symbol.Str: 0,
    sympy.Tuple: 0,
    nodes.Minus: 1,
    nodes.Plus: 1,
    sympy.core.numbers.One: 1,
    Call: 7,
    Over: 3,
}


@lru_cache(maxsize=10_000)
def size(formula: Formula) -> int:
    """How long it is to read. A function counts for more than a symbol, and a sign for less."""
    own = 20 if isinstance(formula, nodes.Binder) else _WEIGHTS.get(type(formula), 2)
    return own + sum(map(size, formula.args))


def quotient(above: Sequence[Formula], below: Sequence[Formula], negative: bool = False) -> Formula:
    top, bottom = times(*above), times(*below)
    value = top if bottom == 1 else Over(top, bottom)
    return minus(value) if negative else value


def power(base: Formula, exponent: int) -> Formula:
    return base if exponent == 1 else Power(base, exponent)


class Product:
    """A rational function times gamma functions, which can trade linear factors between them."""

    def __init__(self, coefficient: Ratio, powers: Powers) -> None:
        self.content, factors = coefficient.factors()
        self.factors = Counter(dict(factors))
        self.gammas: list[tuple[Ratio, int]] = []  # each above (1) or below (-1)
        self.others: list[tuple[Atom, Ratio]] = []
        self.named: list[tuple[Formula, int]] = []  # functions that some gammas were joined into
        for atom, exponent in sorted(powers, key=lambda pair: (pair[0].kind, pair[0].argument.key)):
            if atom.kind == "gamma" and exponent.constant is not None and exponent.constant.q == 1:
                count = int(exponent.constant.p)
                self.gammas += [(atom.argument, 1 if count > 0 else -1)] * abs(count)
            else:
                self.others.append((atom, exponent))

    @property
    def key(self) -> object:
        return frozenset(Counter(self.gammas).items()), frozenset(Counter(self.named).items())

    def take(self, z: Ratio, way: int) -> bool:
        """Remove z from the numerator (1) or the denominator, if it is there."""
        content, found = z.factors()
        factors = list(found)
        if not factors or not all(self.factors[p] * way * m >= m * m for p, m in factors):
            return False
        self.factors.subtract({p: way * m for p, m in factors})
        self.content /= content**way
        return True

    def absorb(self) -> None:
        """This removes the poles that a linear factor only seems to have."""
        moved = True
        while moved:
            moved = False
            for i, (z, way) in enumerate(self.gammas):
                if step := self.take(z, way) or -self.take(z - 1, -way):
                    self.gammas[i], moved = (z + step, way), True
        for i, (atom, exponent) in enumerate(self.others):
            if atom.kind == "base" and atom.argument.constant is None:
                for way in (1, -1):
                    while self.take(atom.argument, way):
                        exponent += way
                self.others[i] = atom, exponent


class Writer(NormalForm):
    def __init__(self, formulas: Sequence[Formula], domain: Domain, tick: Callable[[], None]) -> None:
        self.sources: dict[int, Formula] = {}
        self._spellings: dict[Ratio, Formula] = {}
        super().__init__(formulas, domain, tick)

    def of(self, node: Formula) -> Form:
        form = super().of(node)
        if isinstance(node, nodes.Ranged) and (ratio := form.rational) is not None and len(ratio.generators) == 1:
            [index] = ratio.generators
            if ratio == self.generator(index):
                self.sources.setdefault(index, node)
        return form

    def name(self, index: int) -> Formula:
        if index not in self.keys:
            return super().name(index)
        kind, *arguments = self.keys[index]
        if kind == "log":
            return Call("log", self._base(arguments[0]))
        if kind == "power":
            return self.written(self.form(1, {arguments[0]: arguments[1]}))
        if kind == "form":
            return self.written(Form(self.algebra, *map(dict, arguments)))
        if kind in ("polygamma", "harmonic"):
            order, z = arguments[0], self.spelled(arguments[1])
            if kind == "harmonic":
                return Call(kind, z, *[order + 1] * bool(order))
            return Call(kind, order, z) if order else Call("digamma", z)
        if kind == "EulerGamma":
            return sympy.EulerGamma
        if kind == "entry":
            return nodes.Entry(arguments[0], self.spelled(arguments[1]))
        if kind == "hyper":
            return self._hyper_name(*arguments)
        if kind == "triangle":
            a, b, *place = arguments
            name = "stirling2" if not a else "gstirling" if b else "stirling1"
            return Call(name, *map(self.spelled, [*place, b] if name == "gstirling" else place))
        if kind in ("erf", "atan", "zeta", "uppergamma"):
            return Call(kind, *map(self.spelled, arguments[: 1 if kind == "zeta" and arguments[1] == 1 else 2]))
        if kind in ("wright", "mittag_leffler", "ngg_weight"):
            return Call(kind, *map(self.spelled, arguments))
        if index not in self.sources:
            raise Stuck("an unknown has no formula")
        return self.sources[index]

    def _hyper_name(self, upper: Sequence[Ratio], lower: Sequence[Ratio], z: Ratio, order: int) -> Formula:
        """(z d/dz)^order of the function."""
        terms, scale = [], self.one
        for r in range(order + 1):
            weight = int(sympy.functions.combinatorial.numbers.stirling(order, r))
            function = Call("hyper", *([self.spelled(x + r) for x in row] for row in (upper, lower)), self.spelled(z))
            terms.append(times(self.spelled(scale * weight), function))
            scale *= math.prod((a + r for a in upper), start=z) / math.prod((b + r for b in lower), start=self.one)
        return plus(*terms)

    def _base(self, atom: Atom) -> Formula:
        return Call("gamma", self.spelled(atom.argument)) if atom.kind == "gamma" else self.spelled(atom.argument)

    def spelled(self, ratio: Ratio) -> Formula:
        if ratio not in self._spellings:
            self._spellings[ratio] = self._spelled(ratio)
        return self._spellings[ratio]

    def _spelled(self, ratio: Ratio) -> Formula:
        """Multiplied out if it is linear, as an argument mostly is; else factored."""
        if ratio.bottom.is_one() and ratio.top.total_degree() < 2 and not self.has_unknown(ratio):
            return self.formula(ratio)
        options = [self.written(self.form(ratio))]
        if ratio.offset and not self.has_unknown(ratio):
            options.append(plus(self.written(self.form(ratio - ratio.offset)), nodes.number(ratio.offset)))
        return min(options, key=size)

    def written(self, form: Form) -> Formula:
        form = self.raised(form)
        top, bottom = self._sum(form.top), self._sum(form.bottom)
        return top if bottom == 1 else Over(top, bottom)

    def monomial(self, coefficient: Ratio, powers: Powers) -> Ratio:
        return math.prod((self.lowered(*pair) for pair in powers), start=coefficient)

    def _sum(self, terms: Terms) -> Formula:
        return _flat(sorted((self.term(Product(self.polygammas(c), p)) for p, c in terms.items()), key=_order))

    def polygammas(self, ratio: Ratio) -> Ratio:
        """Each polygamma at the argument that leaves the least beside it."""
        for index in sorted(ratio.generators):
            kind, *arguments = self.keys.get(index, ("",))
            if kind == "polygamma" and arguments[1].constant is None:
                r, z = arguments
                options = []
                for step in (3, 2, 1, 0, -1):
                    gap = self._polygamma(r, z + step) - self._polygamma(r, z)
                    options.append(ratio.at(index, self.unknown((kind, r, z + step), [z]) - gap))
                ratio = min(options, key=lambda option: (option.bottom.total_degree(), len(option.top)))
        return ratio

    def gamma_factors(self, product: Product) -> Iterable[tuple[Formula, int]]:
        for (z, way), count in Counter(product.gammas).items():
            if self.region.is_integer(z):
                yield Call("factorial", self.spelled(z - 1)), way * count
            else:
                yield Call("gamma", self.spelled(z)), way * count
        yield from ((function, way * count) for (function, way), count in Counter(product.named).items())

    def term(self, product: Product) -> Formula:
        product.absorb()
        functions = list(self.gamma_factors(product))
        content, factors, signed = product.content, [], []
        for p, m in sorted(product.factors.items(), key=lambda pair: (len(pair[0].top), pair[0].key)):
            flipped = len(p.top) > 1 and self.region.signs(p) in ({-1}, {-1, 0})  # 1 - alpha, and not -(alpha - 1)
            content *= (-1) ** (m % 2 * flipped)
            signed.append((-p if flipped else p, m))
        for p, m in signed:
            if content < 0 and m % 2 and -1 in self.region.signs(p) and min(p.top.coeffs()) < 0:
                p, content = -p, -content
            factors += [(self._polynomial(p), m)] if m else []
        numbers = [(sympy.Integer(abs(int(content.p))), 1), (sympy.Integer(int(content.q)), -1)]
        rows: dict[bool, list[Formula]] = {True: [], False: []}
        for factor, m in (*numbers, *factors, *self.powers(product.others), *functions):
            if m:
                rows[m > 0].append(power(factor, abs(m)))
        return quotient(rows[True], rows[False], bool(content < 0))

    def _polynomial(self, p: Ratio) -> Formula:
        """Multiplied out, or collected in the powers of an unknown."""
        options = [self.formula(p)]
        for index in sorted(p.generators & self.keys.keys())[:4] if len(p.top) > 2 else ():
            terms = (
                self.term(Product(c * self.generator(index) ** e, frozenset()))
                for e, c in [*enumerate(p.coefficients(index))][::-1]
                if c
            )
            options += [_flat(terms)] if sum(map(bool, p.coefficients(index))) > 1 else []
        return min(options, key=size)

    def powers(self, powers: Iterable[tuple[Atom, Ratio]]) -> Iterable[tuple[Formula, int]]:
        for atom, exponent in powers:
            way = -1 if all(c < 0 for c in exponent.top.coeffs()) else 1
            if atom.kind == "e":
                yield Call("exp", self.spelled(exponent)), 1
            elif exponent * way * 2 == 1:
                yield Call("sqrt", self._base(atom)), way
            else:
                yield Power(self._base(atom), self.spelled(exponent * way)), way


def _flat(terms: Iterable[Formula]) -> Formula:
    parts = [part for term in terms for part in (term.args if isinstance(term, nodes.Plus) else [term])]
    first = next((i for i, part in enumerate(parts) if not isinstance(part, nodes.Minus)), 0)
    return plus(*parts[first : first + 1], *parts[:first], *parts[first + 1 :])


def _order(term: Formula) -> tuple[bool, int, str]:
    return isinstance(term, nodes.Minus), -size(term), str(term)
