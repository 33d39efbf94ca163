"""The conditions of one link: those written beside it, those that bear on it, and the symbols that they fix."""

from collections.abc import Callable, Collection, Mapping, Sequence

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import chain
from finetti.symbolic.manuscript import operators
from finetti.symbolic.manuscript.conditions import condition
from finetti.symbolic.manuscript.grammar import Items, parsed
from finetti.symbolic.manuscript.reader import Reader
from finetti.symbolic.manuscript.tokens import Token, Unreadable
from finetti.symbolic.proof.goal import is_empty

_ARROWS = (("to",), ("down",), ("up",))


def written_conditions(clauses: Sequence[list[Token]], reader: Reader) -> tuple[list[Formula], list[str]]:
    """With a doubt for each that is not understood. A limit such as n -> oo goes to the reader."""
    found, doubts = [], []
    for clause in clauses:
        try:
            found += _facts(parsed(clause), reader)
        except Unreadable as error:
            doubts.append(f"a condition beside it was not read ({error})")
    return found, doubts


def _facts(items: Items, reader: Reader) -> list[Formula]:
    if [(factor.value, factor.posts) for factor in items.term] == [("( )", ())]:
        items = items.term[0].parts[0]
    found, limits = [], [each for each in items.each if each.chains[0].relations in _ARROWS]
    for each in limits:
        variable, point, side = operators.approach(each, reader)
        reader.limit = variable, point
        if side != "+-" and not nodes.is_infinite(point):
            found.append(nodes.Compare("<" if side == "-" else ">", variable, point))
    chains = tuple(Items().chains[0] if each in limits else each.chains[0] for each in items.each)
    whole = condition(Items(chains, items.separators), reader)
    parts = whole.args if isinstance(whole, nodes.All) and not chain(whole) else [whole]
    return [*found, *(part for part in parts if part != nodes.All())]


def relevant(symbols: Collection[Formula], local: Sequence[Formula], others: Sequence[Formula]) -> list[Formula]:
    """The conditions that bear on these symbols. The others yield where they contradict the local ones."""
    symbols, everything = set(symbols), (*local, *others)
    while more := {s for fact in everything if fact.free_symbols & symbols for s in fact.free_symbols} - symbols:
        symbols |= more
    kept = [fact for fact in local if fact.free_symbols & symbols]
    for fact in others:
        if fact.free_symbols & symbols and not (local and contradicts(fact, kept)):
            kept.append(fact)
    return [*dict.fromkeys(kept)]


def contradicts(fact: Formula, others: Sequence[Formula]) -> bool:
    return is_empty(Domain((*others, fact)), lambda: None)


def is_abbreviation(fact: Formula) -> bool:
    """Like q = 1 - p."""
    is_equation = isinstance(fact, nodes.Compare) and fact.relation == "=" and fact.left.is_Symbol
    return is_equation and fact.left not in fact.right.free_symbols and not nodes.families(fact.right)


def spelled_out(
    sides: list[Formula], local: list[Formula], defined: Callable[[Formula], Mapping[Formula, Formula]]
) -> tuple[list[Formula], list[Formula], dict[Formula, Formula]]:
    """Symbols give way to their values, from an equation beside them or else from `defined`. Also those values."""
    used: dict[Formula, Formula] = {}
    while True:
        whole = sympy.Tuple(*sides)
        beside = [fact for fact in local if is_abbreviation(fact) and fact.left in whole.free_symbols - used.keys()]
        table = {beside[0].left: beside[0].right} if beside else defined(whole)
        if not (table := {symbol: value for symbol, value in table.items() if symbol not in used}):
            return sides, local, used
        used |= table
        sides = [_captured(side, table) for side in sides]
        local = [nodes.substitute(fact, table) for fact in local if fact not in beside[:1]]


def _captured(formula: Formula, table: Mapping[Formula, Formula]) -> Formula:
    """After L := log x, the integral of L over x binds the x of the logarithm."""
    marks = {symbol: sympy.Symbol(f"{symbol} marked") for symbol in table}
    return nodes.substitute(formula, marks).xreplace({marks[symbol]: table[symbol] for symbol in table})
