"""Where a side of a proved claim may have no value: its zero denominators and its poles."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.domain import counts
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.definitions import unfolded
from finetti.symbolic.proof.families import with_laws
from finetti.symbolic.proof.normal_form import FAILURES, NormalForm
from finetti.symbolic.proof.ranges import MINUS_INFINITY, direction


def exclusions(claim: Claim, tick: Callable[[], None]) -> tuple[Formula, ...]:
    """Conditions that cover every such point of the domain. Those that the domain rules out are left off."""
    finder = _Finder(NormalForm([claim.lhs, claim.rhs], with_laws(claim), tick))
    return tuple(dict.fromkeys((*finder.undefined(claim.lhs), *finder.undefined(claim.rhs))))


class _Finder:
    def __init__(self, facts: NormalForm) -> None:
        self.facts = facts

    def _always(self, signs: set[int], *formulas: Formula) -> bool:
        try:
            return all(self.facts.signs(self.facts.of(formula)) <= signs for formula in formulas)
        except FAILURES:
            return False

    def _is_integer(self, formula: Formula) -> bool:
        with suppress(*FAILURES):
            return self.facts.region.is_integer(self.facts.rational(formula))
        return False

    def _pole(self, z: Formula) -> Iterator[Formula]:
        try:
            safe = self.facts.never_pole(self.facts.rational(z))
        except FAILURES:
            safe = False
        if not safe:
            yield nodes.All(nodes.Member(z, "Integers"), nodes.Compare("<=", z, 0))

    @contextmanager
    def _scope(self, node: Formula) -> Iterator[tuple[Formula, Formula]]:
        """The body of a binder, and the symbol that stands for its variable."""
        facts = self.facts
        if not isinstance(node, nodes.Limit):
            backward = isinstance(node, nodes.Integral) and direction(facts, node.lower, node.upper) < 0
            with facts.inside(node.func(*node.args[:2], *node.args[:1:-1]) if backward else node) as (body, i):
                yield body, facts.symbols[i]
            return
        with facts.bound(node, counts(node.variable, node.body)) as (t, i):
            if node.point == sympy.oo:
                facts.region.large = i
            elif nodes.is_infinite(node.point) or node.side != "+-":
                facts.assume(
                    nodes.Compare(">" if node.side == "+" and node.point != MINUS_INFINITY else "<", t, node.point)
                )
            yield nodes.body_at(node, t), t

    def _within(self, node: Formula, find: Callable[[Formula], Iterator[Formula]]) -> Iterator[Formula]:
        x = node.variable
        try:
            with self._scope(node) as (body, symbol):
                found = [nodes.substitute(c, {symbol: x}) for c in find(body)]
        except FAILURES:
            found = list(find(node.body))
        if not isinstance(node, nodes.Sum | nodes.Product):  # these pass over single values of their variable
            return (c for c in found if c.free_symbols != {x} and not self._is_far(c, node))
        ends = nodes.Compare("<=", node.lower, x)
        ends = ends if node.upper == sympy.oo else nodes.All(ends, nodes.Compare("<=", x, node.upper))
        return (nodes.All(c, ends) if x in c.free_symbols else c for c in found)

    def _is_far(self, condition: Formula, node: Formula) -> bool:
        """A polynomial that is not 0 at the point of a limit is not 0 near it."""
        if not isinstance(node, nodes.Limit) or nodes.is_infinite(node.point) or type(condition) is not nodes.Compare:
            return False
        polynomial = not condition.left.has(nodes.Call, nodes.Binder, nodes.Cases, nodes.Over, nodes.Entry)
        polynomial = polynomial and all(power.exponent.is_Integer for power in condition.left.atoms(nodes.Power))
        return polynomial and self._nonzero(nodes.substitute(condition.left, {node.variable: node.point}))

    def undefined(self, node: Formula, inverted: bool = False) -> Iterator[Formula]:
        node = unfolded(node)
        if isinstance(node, nodes.Call) and node.name == "hyper":
            with suppress(*FAILURES):
                node = self.facts.series_of(node) or node
        if isinstance(node, nodes.Ranged | nodes.Limit):
            yield from self._within(node, self.undefined)
            for end in node.args[2:]:
                yield from self.undefined(end)
            return
        below: dict[int, bool] = {}
        if isinstance(node, nodes.Times):
            below = dict.fromkeys(range(len(node.args)), inverted)
        elif isinstance(node, nodes.Over):
            below = {1: True}
            yield from self._zero(node.denominator)
        elif isinstance(node, nodes.Power):
            below = {0: inverted and node.exponent.is_Integer}
            if not self._always({0, 1}, node.exponent):
                yield from self._zero(node.base)
        elif isinstance(node, nodes.Call) and node.name == "gamma" and not inverted:
            yield from self._pole(node.operands[0])
        elif isinstance(node, nodes.Call) and node.name in ("polygamma", "hyper"):
            for z in node.operands[1] if node.name == "hyper" else node.operands[1:]:
                yield from self._pole(z)
        elif isinstance(node, nodes.Call) and node.name == "rf":
            x, k = node.operands
            if not self._is_integer(k):
                yield from self._pole(nodes.Plus(x, k))
            elif not self._always({0, 1}, k):
                yield from (nodes.All(nodes.Compare("<", k, 0), *c.args) for c in self._pole(nodes.Plus(x, k)))
        for position, arg in enumerate(node.args):
            yield from self.undefined(arg, below.get(position, False))

    def _zero(self, node: Formula) -> Iterator[Formula]:
        written, node = node, unfolded(node)
        if isinstance(node, nodes.Times | nodes.Minus | nodes.Over | nodes.Power):
            for part in node.args if isinstance(node, nodes.Times) else node.args[:1]:
                yield from self._zero(part)
            if isinstance(node, nodes.Over):  # dividing by gamma at a pole gives 0
                yield from self.undefined(node.denominator)
        elif isinstance(node, nodes.Product):
            yield from self._within(node, self._zero)
        elif not self._nonzero(node):
            yield nodes.Compare("=", written, sympy.S.Zero)

    def _nonzero(self, node: Formula) -> bool:
        if isinstance(node, nodes.Call):
            x, k = node.operands[0], node.operands[-1]
            if node.name in ("gamma", "exp") or (node.name == "rf" and self._always({1}, x)):
                return True
            if node.name == "rf" and self._is_integer(k) and not [*self._pole(x)]:
                return True
            if node.name == "rf" and self._always({-1, 0}, nodes.Plus(x, k)):
                return self._is_integer(k) and self._always({0, 1}, k)
            if node.name == "sin":
                with suppress(*FAILURES):
                    return self.facts.never_integer(self.facts.rational(x) / self.facts.pi)
            if node.name == "binomial":
                return self._always({1}, nodes.Plus(k, 1), nodes.Plus(x, nodes.Minus(k), 1))
        if isinstance(node, nodes.Integral):
            with suppress(*FAILURES):
                if direction(self.facts, node.lower, node.upper) > 0:
                    with self.facts.inside(node) as (body, _):
                        return self._always({1}, body)
        if isinstance(node, nodes.Sum):
            with suppress(*FAILURES):
                if node.upper == sympy.oo or self._always({0, 1}, nodes.difference(node.upper, node.lower)):
                    with self.facts.inside(node) as (body, _):
                        return self._always({1}, body)
        positive_terms = isinstance(node, nodes.Plus) and self._always({1}, *node.args)
        return positive_terms or self._always({-1, 1}, node)
