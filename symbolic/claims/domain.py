"""Where a claim is asserted: conditions on its symbols."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.functions import INTEGER_OPERANDS
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_conditions
from finetti.symbolic.formula.text import text


@dataclass(frozen=True)
class Domain:
    """Conditions that all hold. One on `n[i]`, where the claim has no free `i`, holds for every allowed `i`.

    `assumed` are the conditions that nobody stated: a symbol that counts something is a whole number.
    """

    stated: tuple[Formula, ...] = ()
    assumed: tuple[Formula, ...] = ()

    @property
    def conditions(self) -> tuple[Formula, ...]:
        return self.stated + self.assumed

    def facts(self) -> list[Formula]:
        """The conditions, with chains and conjunctions taken apart."""
        return [fact for condition in self.conditions for fact in _conjuncts(condition)]

    def integers(self) -> set[Formula]:
        """The symbols and families that take integer values only."""
        members = (f for f in self.facts() if isinstance(f, nodes.Member) and f.set_name in nodes.INTEGER_SETS)
        return {owner for member in members if (owner := _owner(member.element)) is not None}

    def __str__(self) -> str:
        return ", ".join(map(text, self.conditions))


def as_conditions(given: Any) -> tuple[Formula, ...]:
    """Conditions from text, SymPy relations, a `Domain`, or any collection of those."""
    if isinstance(given, Domain):
        return given.stated
    if isinstance(given, str):
        return tuple(parse_conditions(given))
    if isinstance(given, Iterable):
        return tuple(condition for item in given for condition in as_conditions(item))
    condition = as_formula(given)
    if not isinstance(condition, nodes.Condition):
        raise BadInput(f"{text(condition)} is not a condition; write one such as x > 0 or n in Naturals")
    return (*assumptions(given), *([] if condition == nodes.All() else [condition]))


def assumptions(expression: Any) -> list[Formula]:
    """What the free SymPy symbols of an expression assume, such as `positive=True`, as conditions."""
    if not isinstance(expression, sympy.Basic):
        return []
    found = []
    families = nodes.families(as_formula(expression)) if expression.has(sympy.Indexed, nodes.Entry) else set()
    for symbol in sorted(expression.free_symbols, key=str):
        element = as_formula(symbol)
        if isinstance(symbol, sympy.Indexed):
            element = nodes.Entry(element.family, nodes.fresh("i", expression.free_symbols))
        elif element in families:
            continue
        elif isinstance(symbol, sympy.Idx):
            ends = ((symbol.lower, ">="), (symbol.upper, "<="))
            found += [nodes.Compare(relation, element, as_formula(end)) for end, relation in ends if end is not None]
        unstated = symbol.is_prime or symbol.is_composite or symbol.is_irrational or symbol.is_transcendental
        if unstated or symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
            raise BadInput(
                f"the assumptions on {symbol} cannot be stated as conditions on a real number; "
                "use a plain symbol, and give its conditions as text"
            )
        signs = {"=": symbol.is_zero, ">": symbol.is_positive, "<": symbol.is_negative, ">=": symbol.is_nonnegative}
        signs |= {"<=": symbol.is_nonpositive, "!=": symbol.is_nonzero}
        relation = next((relation for relation, holds in signs.items() if holds), None)
        if symbol.is_integer:
            set_name = {">": "Naturals", ">=": "Naturals0"}.get(relation or "", "Integers")
            found.append(nodes.Member(element, set_name))
            relation = relation if set_name == "Integers" else None
        if relation:
            found.append(nodes.Compare(relation, element, 0))
        if symbol.is_even or symbol.is_odd:
            found.append(nodes.Member(nodes.Over(nodes.shifted(element, int(symbol.is_odd)), 2), "Integers"))
        if symbol.is_noninteger:
            found.append(nodes.Not(nodes.Member(element, "Integers")))
    return found


def domain_for(formulas: Iterable[Formula], conditions: Iterable[Formula]) -> Domain:
    """The domain on which the formulas are read, with what has to be assumed about their counting symbols."""
    stated = Domain(tuple(dict.fromkeys(conditions)))
    facts = stated.facts()
    placed = {symbol for fact in facts if isinstance(fact, nodes.Member) for symbol in _placed(fact)}
    placed |= {
        fact.left
        for fact in facts
        if isinstance(fact, nodes.Compare) and fact.relation == "=" and nodes.families(fact.right)
    }
    formulas = [
        *formulas,
        *(n for fact in facts for n in nodes.exposed(fact) if isinstance(n, nodes.Sum | nodes.Product)),
    ]
    counters = dict.fromkeys(symbol for formula in formulas for symbol in _counters(formula, set()))
    assumed: dict[Formula, Formula] = {}
    for counter in counters:
        owner = _owner(counter)
        if owner not in placed:
            bounded = any(_bounds_below(fact, owner) for fact in facts)
            element = counter if counter.is_Symbol else nodes.Entry(owner, _spare_index(formulas, facts))
            assumed[owner] = nodes.Member(element, "Integers" if bounded else "Naturals")
    return Domain(stated.stated, tuple(assumed.values()))


def _placed(fact: Formula) -> set[Formula]:
    """The symbols about which a membership speaks: `n*p in Naturals` leaves p free to be a fraction."""
    return {fact.element.family} if isinstance(fact.element, nodes.Entry) else set(fact.free_symbols)


def _spare_index(*groups: Iterable[Formula]) -> Formula:
    return nodes.fresh("i", {symbol for group in groups for formula in group for symbol in formula.free_symbols})


def _conjuncts(condition: Formula) -> Iterator[Formula]:
    if isinstance(condition, nodes.All):
        for part in condition.args:
            yield from _conjuncts(part)
    else:
        yield condition


def _owner(element: Formula) -> Formula:
    return element if element.is_Symbol else element.family if isinstance(element, nodes.Entry) else None


def _bounds_below(fact: Formula, symbol: Formula) -> bool:
    """Whether the fact is like `n >= 0`, which the author would not write of a natural number by default."""
    if not isinstance(fact, nodes.Compare) or fact.relation == "!=":
        return False
    orders = [(fact.left, fact.right)] * (fact.relation[0] != "<") + [(fact.right, fact.left)] * (
        fact.relation[0] != ">"
    )
    return any(_owner(large) == symbol and not small.free_symbols for large, small in orders)


def counts(symbol: Formula, formula: Formula) -> bool:
    """Whether the symbol stands somewhere in the formula where only an integer can."""
    return symbol in _counters(formula, set())


def _counters(node: Formula, bound: set[Formula], counting: bool = False) -> Iterator[Formula]:
    """The free symbols and entries in places that only an integer can fill."""
    if counting and _owner(node) is not None and node not in bound:
        yield node
    places: Iterable[int] = ()
    if isinstance(node, nodes.Sum | nodes.Product):
        places = (2, 3)
    elif isinstance(node, nodes.Derivative):
        places = (2,)
    elif isinstance(node, nodes.Call):
        places = [position + 1 for position in INTEGER_OPERANDS.get(node.name, ())]
    arithmetic = isinstance(node, nodes.Plus | nodes.Minus | nodes.Times | nodes.Over | nodes.Power)
    arithmetic |= isinstance(node, nodes.Call) and node.name in ("Min", "Max")
    for position, arg in enumerate(node.args):
        if isinstance(node, nodes.Entry):
            yield from _counters(arg, bound, position == 1)
        elif isinstance(node, nodes.Binder) and position < 2:
            yield from _counters(arg, bound | {node.variable})
        else:
            yield from _counters(arg, bound, position in places or (counting and arithmetic))
