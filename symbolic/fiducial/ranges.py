"""The interval that a domain leaves to one symbol, and what it then asks of the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

import sympy

from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.search.prover import prove

Tick = Callable[[], None]


@dataclass(frozen=True)
class Range:
    """`rest` holds exactly where the interval is not empty."""

    variable: Formula
    lower: Formula
    upper: Formula
    rest: Domain

    def integral(self, body: Formula) -> Formula:
        return nodes.Integral(body, self.variable, self.lower, self.upper)

    def integral_so_far(self, body: Formula) -> Formula:
        """From the lower end up to the variable."""
        inner = nodes.fresh("s", body.atoms(sympy.Symbol) | self.lower.free_symbols | {self.variable})
        return nodes.Integral(nodes.substitute(body, {self.variable: inner}), inner, self.lower, self.variable)

    def limits(self, body: Formula) -> tuple[Formula, Formula]:
        """At the lower end and at the upper, from inside."""
        side = "+" if nodes.is_infinite(self.upper) else "-"
        return nodes.Limit(body, self.variable, self.lower, "+"), nodes.Limit(body, self.variable, self.upper, side)

    def chart(self, u: Formula) -> Formula:
        """A point that runs through the range as u goes from 0 to infinity."""
        forms = (("a + (b - a)*u/(1 + u)", "a + u"), ("b - 1/u", "u - 1/u"))
        return fill(
            forms[nodes.is_infinite(self.lower)][nodes.is_infinite(self.upper)], a=self.lower, b=self.upper, u=u
        )

    def conditions(self) -> tuple[Formula, ...]:
        sides = ((self.lower, self.variable), (self.variable, self.upper))
        links = [nodes.Compare("<", *pair) for pair in sides if not any(map(nodes.is_infinite, pair))]
        return (nodes.All(*links),) if len(links) == 2 else tuple(links)


def joined(*groups: Iterable[Formula]) -> Domain:
    return Domain(tuple(dict.fromkeys(condition for group in groups for condition in group)))


def opened(domain: Domain, *variables: Formula) -> Domain:
    """Without the ends of these variables' intervals, which have no mass and where formulas often have no value."""

    def strict(fact: Formula) -> Formula:
        if isinstance(fact, nodes.All):
            return nodes.All(*map(strict, fact.args))
        closed = isinstance(fact, nodes.Compare) and fact.relation in ("<=", ">=")
        return nodes.Compare(fact.relation[0], *fact.args[1:]) if closed and fact.has(*variables) else fact

    return joined(map(strict, domain.conditions))


def step_of(formula: Formula, variable: Formula, domain: Domain) -> tuple[Formula, Formula, Domain]:
    """Its change from the variable to a larger one, that one, and the domain of the two."""
    later = nodes.fresh(f"{variable}_2", sympy.Tuple(formula, *domain.conditions).atoms(sympy.Symbol))
    moved, *conditions = (nodes.substitute(f, {variable: later}) for f in (formula, *domain.conditions))
    pairs = joined(domain.conditions, conditions, [nodes.Compare("<", variable, later)])
    return nodes.difference(moved, formula), later, pairs


def gathered(slope: Formula, variable: Formula, later: Formula) -> Formula:
    """Its integral from the variable to that larger one."""
    return Range(later, variable, later, Domain()).integral_so_far(nodes.substitute(slope, {variable: later}))


def follows(relation: str, left: Formula, right: Formula, domain: Domain, tick: Tick) -> bool:
    return prove(claim(nodes.Compare(relation, left, right), domain), tick, quick=True) is not None


def range_of(variable: Formula, domain: Domain, tick: Tick) -> Range:
    """One step of Fourier-Motzkin elimination, so the conditions must be linear in the variable."""
    facts = [fact for fact in domain.facts() if not _is_idle(fact)]
    rest = joined(fact for fact in facts if variable not in fact.free_symbols)
    bounds = [_bound(fact, variable, rest, tick) for fact in facts if variable in fact.free_symbols]
    lows, highs = ([end for is_lower, end in bounds if is_lower == side] for side in (True, False))
    for low, high in product(lows, highs):
        if not follows("<", low, high, rest, tick):
            rest = joined(rest.conditions, [nodes.Compare("<", low, high)])
    lower = _tightest(lows, ">=", "Max", rest, tick) if lows else nodes.Minus(sympy.oo)
    return Range(variable, lower, _tightest(highs, "<=", "Min", rest, tick) if highs else sympy.oo, rest)


def _is_idle(fact: Formula) -> bool:
    """Like `x in Reals` or `x < oo`."""
    if isinstance(fact, nodes.Compare) and fact.relation[0] in "<>":
        small, large = _ordered(fact)
        return bool(large == sympy.oo or small == nodes.Minus(sympy.oo))
    return isinstance(fact, nodes.Member) and fact.set_name == "Reals"


def _ordered(fact: Formula) -> tuple[Formula, Formula]:
    return (fact.left, fact.right) if fact.relation[0] == "<" else (fact.right, fact.left)


def _bound(fact: Formula, variable: Formula, rest: Domain, tick: Tick) -> tuple[bool, Formula]:
    """Whether the fact bounds the variable from below, and by what."""
    if isinstance(fact, nodes.Member):
        raise BadInput(f"{variable} must be continuous, but it is given or used as an integer ({fact})")
    if isinstance(fact, nodes.Compare) and fact.relation[0] in "<>":
        small, large = _ordered(fact)
        excess = as_sympy(nodes.difference(large, small))
        slope = excess.diff(variable)
        for relation in "><" if variable not in slope.free_symbols else "":
            if follows(relation, as_formula(slope), sympy.S.Zero, rest, tick):
                return relation == ">", as_formula(-excess.subs(variable, 0) / slope)
    raise BadInput(f"the condition {fact} does not bound {variable} plainly; write it as {variable} > ... or < ...")


def _tightest(ends: list[Formula], beats: str, name: str, rest: Domain, tick: Tick) -> Formula:
    kept = list(dict.fromkeys(ends))
    for end in kept.copy():
        if any(other != end and follows(beats, other, end, rest, tick) for other in kept):
            kept.remove(end)
    return kept[0] if len(kept) == 1 else nodes.Call(name, *kept)
