"""The coefficients of a formula that is analytic from 0 up to x, but for a pole at 0."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, TypeAlias

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Call, Formula, Over, Power, minus, plus
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.definitions import hyper_term, unfolded
from finetti.symbolic.proof.normal_form import FAILURES, NormalForm
from finetti.symbolic.proof.ratio import Stuck

Sequence: TypeAlias = Callable[[Formula], Formula]

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_MAX_PIECES = 64


def times(*factors: Formula) -> Formula:
    """A factor of 0 leaves the others in, since they too must have a value."""
    kept = [factor for factor in factors if factor != 1]
    return nodes.Times(*kept) if len(kept) > 1 else kept[0] if kept else _ONE


class Factor(NamedTuple):
    """The sum over i >= 0 of coefficient(i) (rate x)^i."""

    coefficient: Sequence
    rate: Formula


@dataclass(frozen=True)
class Piece:
    """`wrap` of weight x^shift times the factors. It integrates or differentiates in another variable."""

    weight: Formula
    shift: Formula = _ZERO
    factors: tuple[Factor, ...] = ()
    wrap: Sequence | None = None
    outer: Formula = _ONE  # stands outside `wrap`


class PowerSeries:
    def __init__(self, facts: NormalForm, x: Formula, taken: set[Formula]) -> None:
        self.facts, self.x, self.taken = facts, x, taken
        self.values: Mapping[Formula, Formula] = {}  # for the variables of the binders around, in side conditions
        self._pinned: set[Formula] = set()  # those of them that the domain does not let move by themselves

    def coefficient(self, node: Formula, m: Formula) -> Formula:
        """That of x^m, for any integer m."""
        terms = []
        for piece in self._pieces(node):
            i = nodes.difference(m, piece.shift)
            value = times(piece.outer, self._convolved(piece, piece.factors, piece.weight, i))
            terms.append(
                nodes.Cases((value, nodes.Compare(">=" if piece.factors else "=", m, piece.shift)), (0, nodes.All()))
            )
        return plus(*terms)

    def _convolved(self, piece: Piece, factors: tuple[Factor, ...], weight: Formula, total: Formula) -> Formula:
        if not factors:
            return piece.wrap(weight) if piece.wrap else weight
        i = self._fresh() if factors[1:] else total
        term = times(weight, factors[0].coefficient(i), _ONE if factors[0].rate == 1 else Power(factors[0].rate, i))
        rest = self._convolved(piece, factors[1:], term, nodes.difference(total, i))
        return nodes.Sum(rest, i, 0, total) if factors[1:] else rest

    def _fresh(self) -> Formula:
        self.taken.add(symbol := nodes.fresh("i", self.taken))
        return symbol

    def _here(self, formula: Formula) -> Formula:
        return nodes.substitute(formula, self.values)

    def _positive(self, formula: Formula) -> None:
        if not self.facts.decide(self.facts.rational(self._here(formula)), {1}):
            raise Stuck("a function may be singular between 0 and the point")

    def _pieces(self, node: Formula) -> list[Piece]:
        self.facts.tick()
        if self.x not in node.free_symbols:
            return [Piece(node)]
        match node:
            case nodes.Plus():
                return [piece for term in node.args for piece in self._pieces(term)]
            case nodes.Minus():
                return [
                    replace(piece, outer=minus(piece.outer))
                    if piece.wrap
                    else replace(piece, weight=minus(piece.weight))
                    for piece in self._pieces(node.operand)
                ]
            case nodes.Times():
                return reduce(self._times, map(self._pieces, node.args))
            case Over():
                return self._times(self._pieces(node.numerator), self._power(node.denominator, minus(_ONE)))
            case Power() if self.x not in node.exponent.free_symbols:
                return self._power(node.base, node.exponent)
            case Call():
                return self._call(node)
            case nodes.Sum() | nodes.Integral() if self.x not in sympy.Tuple(*node.args[2:]).free_symbols:
                node = node.func(nodes.body_at(node, variable := self._fresh()), variable, *node.args[2:])
                return self._sum(node) if isinstance(node, nodes.Sum) else self._integral(node)
            case nodes.Derivative() if node.order.is_Integer:
                return self._derivative(node)
        if node != self.x:
            raise Stuck("the power series of a formula is not known")
        return [Piece(_ONE, _ONE)]

    def _times(self, first: list[Piece], second: list[Piece]) -> list[Piece]:
        def product(a: Piece, b: Piece) -> Piece:
            a, b = (b, a) if b.wrap else (a, b)
            if b.wrap:
                raise Stuck("a product of two integrals or derivatives")
            piece = replace(a, shift=plus(a.shift, b.shift), factors=a.factors + b.factors)
            return (
                replace(piece, outer=times(a.outer, b.weight))
                if a.wrap
                else replace(piece, weight=times(a.weight, b.weight))
            )

        if len(first) * len(second) > _MAX_PIECES:
            raise Stuck("there are too many terms")
        return [product(a, b) for a in first for b in second]

    def _line(self, node: Formula) -> tuple[Formula, Formula]:
        """c and d, where the node is c + d x."""
        pieces = self._pieces(node)
        if any(piece.factors or piece.wrap or piece.shift not in (0, 1) for piece in pieces):
            raise Stuck("an argument is not linear")
        return plus(*(p.weight for p in pieces if p.shift == 0)), plus(*(p.weight for p in pieces if p.shift == 1))

    def _scaled(self, node: Formula) -> tuple[Formula, Formula]:
        """c and r, where the node is c (1 + r x) and positive."""
        constant, slope = self._line(node)
        self._positive(constant)
        self._positive(node)
        return constant, slope if constant == 1 else Over(slope, constant)

    def _power(self, base: Formula, exponent: Formula) -> list[Piece]:
        if self.x not in base.free_symbols:
            return [Piece(Over(1, base) if exponent == minus(_ONE) else Power(base, exponent))]
        if exponent.is_Integer and 0 < exponent < 6:
            return reduce(self._times, [self._pieces(base)] * int(exponent), [Piece(_ONE)])
        if not exponent.free_symbols & set(self.values) and self.facts.region.is_integer(self.facts.rational(exponent)):
            if isinstance(base, nodes.Times):
                return reduce(self._times, (self._power(factor, exponent) for factor in base.args))
            if isinstance(base, Power) and self.x not in base.exponent.free_symbols:
                self._pieces(base)  # so that the inner power has a value
                return self._power(base.base, times(base.exponent, exponent))
            [first, *others] = self._pieces(base)
            if not (others or first.factors or first.wrap):
                return [
                    Piece(
                        _ONE if first.weight == 1 else Power(first.weight, exponent), nodes.times(first.shift, exponent)
                    )
                ]
        constant, rate = self._scaled(base)
        factor = Factor(lambda i: Over(Call("rf", minus(exponent), i), Call("factorial", i)), minus(rate))
        return [Piece(_ONE if constant == 1 else Power(constant, exponent), _ZERO, (factor,))]

    def _call(self, node: Formula) -> list[Piece]:
        argument = node.operands[-1]
        if node.name == "exp":
            constant, slope = self._line(argument)
            return [
                Piece(
                    _ONE if constant == 0 else Call("exp", constant),
                    _ZERO,
                    (Factor(lambda i: Over(1, Call("factorial", i)), slope),),
                )
            ]
        if node.name == "log" and len(node.operands) == 1:
            constant, rate = self._scaled(argument)
            rest = Piece(rate, _ONE, (Factor(lambda i: Over(1, plus(i, _ONE)), minus(rate)),))
            return [rest] if constant == 1 else [Piece(Call("log", constant)), rest]
        if node.name == "hyper" and self.x not in sympy.Tuple(*node.operands[:2]).free_symbols:
            constant, slope = self._line(argument)
            if constant == 0 and len(node.operands[0]) <= len(node.operands[1]) + 1:
                self.facts.with_value(self._here(node))
                if len(node.operands[0]) > len(node.operands[1]):
                    self._positive(nodes.difference(_ONE, argument))
                return [
                    Piece(
                        _ONE, _ZERO, (Factor(lambda i: hyper_term(node.operands[0], node.operands[1], _ONE, i), slope),)
                    )
                ]
        if node.name in ("sqrt", "sinh", "cosh"):
            return self._pieces(unfolded(node))
        raise Stuck(f"the power series of {node.name} is not known")

    @contextmanager
    def _with(self, variable: Formula, value: Formula) -> Iterator[None]:
        before, self.values = self.values, {**self.values, variable: value}
        try:
            yield
        finally:
            self.values = before

    def _sum(self, node: Formula) -> list[Piece]:
        """Each term must be a multiple of x^j, times what does not depend on j."""
        j = node.variable
        if node.upper == sympy.oo and node.free_symbols & self._pinned:
            raise Stuck("a series is not known to converge near the point of a derivative")
        with self.facts.inside(self._here(node)) as (_, i):
            pieces = self._pieces(nodes.body_at(node, index := self.facts.symbols[i]))
            for piece in pieces:
                if i in self.facts.inputs(ranges.whole(self.facts, piece.shift) - self.facts.generator(i)):
                    raise Stuck("a sum is not a power series")
                if piece.wrap or any(
                    index in sympy.Tuple(f.coefficient(j), f.rate).free_symbols for f in piece.factors
                ):
                    raise Stuck("a sum is not a power series")
        return [self._summed(node, piece, index) for piece in pieces]

    def _summed(self, node: Formula, piece: Piece, index: Formula) -> Piece:
        def coefficient(i: Formula) -> Formula:
            value = nodes.substitute(piece.weight, {index: plus(node.lower, i)})
            within = nodes.Compare("<=", plus(node.lower, i), node.upper)
            return value if endless else nodes.Cases((value, within), (0, nodes.All()))

        term = nodes.substitute(times(piece.weight, Power(self.x, index)), {index: node.variable})
        self.facts.with_value(self._here(nodes.Sum(term, *node.args[1:])))  # a series then converges up to x
        endless = node.upper == sympy.oo or self._vanishes(
            nodes.Sum(term, node.variable, plus(node.upper, _ONE), sympy.oo)
        )
        return Piece(
            _ONE, nodes.substitute(piece.shift, {index: node.lower}), (Factor(coefficient, _ONE), *piece.factors)
        )

    def _vanishes(self, tail: Formula) -> bool:
        try:
            with self.facts.inside(self._here(tail)) as (body, _):
                return not self.values and not self.facts.of(body)
        except FAILURES:
            return False

    def _integral(self, node: Formula) -> list[Piece]:
        """An integrable weight, times functions that are analytic in x uniformly on the closed interval."""
        facts, y = self.facts, node.variable
        if node.has(sympy.oo) or self.values or ranges.direction(facts, node.lower, node.upper) <= 0:
            raise Stuck("an integral is not expanded")
        with facts.bound(node, False) as (symbol, i), self._with(y, symbol):
            facts.assume(nodes.Compare(">=", symbol, node.lower))
            facts.assume(nodes.Compare("<=", symbol, node.upper))
            pieces = self._pieces(node.body)
            for factor in (factor for piece in pieces for factor in piece.factors):
                rate = facts.rational(self._here(factor.rate))
                hidden = [facts.generator(j) for j in rate.generators - {i}]
                if (
                    y in factor.coefficient(_ZERO).free_symbols
                    or i in facts.inputs(*hidden)
                    or rate.bottom.degrees()[i]
                ):
                    raise Stuck("an integrand is not analytic uniformly")
        for piece in pieces:
            if piece.wrap or y in piece.shift.free_symbols:
                raise Stuck("an integral is not expanded")
            facts.with_value(nodes.Integral(piece.weight, *node.args[1:]))
        return [replace(piece, wrap=lambda body: nodes.Integral(body, *node.args[1:])) for piece in pieces]

    def _derivative(self, node: Formula) -> list[Piece]:
        body = nodes.body_at(node, a := self._fresh())
        if node.point == self.x and self.x not in body.free_symbols:
            return [self._lowered(piece, node.order) for piece in self._pieces(nodes.body_at(node, self.x))]
        if self.x in node.point.free_symbols:
            raise Stuck("the power series of a derivative is not known")
        if (
            not node.point.is_Symbol
            or node.point in body.free_symbols
            or self.facts.region.is_integer(self.facts.rational(self._here(node.point)))
            or node.point in self.values
        ):
            self._pinned.add(a)
        with self._with(a, self._here(node.point)):
            pieces = self._pieces(body)

        def wrapped(piece: Piece) -> Piece:
            if a in plus(piece.shift, piece.outer).free_symbols:
                raise Stuck("the power series of a derivative is not known")
            return replace(
                piece, wrap=lambda f: nodes.Derivative(piece.wrap(f) if piece.wrap else f, a, node.order, node.point)
            )

        return [*map(wrapped, pieces)]

    def _lowered(self, piece: Piece, order: Formula) -> Piece:
        def coefficient(i: Formula) -> Formula:
            value = self._convolved(piece, piece.factors, piece.weight, i)
            return times(Call("ff", plus(piece.shift, i), order), piece.outer, value)

        shift = nodes.difference(piece.shift, order)
        return Piece(_ONE, shift, (Factor(coefficient, _ONE),)) if piece.factors else Piece(coefficient(_ZERO), shift)
