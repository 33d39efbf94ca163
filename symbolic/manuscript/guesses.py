"""The domain that the usual letters suggest, for symbols of which a manuscript says nothing."""

import re
from collections.abc import Sequence

import sympy

from finetti.symbolic.claims.domain import Domain, counts
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.domains import contradicts

_WHOLE = {"n", "N", "m", "k", "j", "i", "ell", "l", "K"}
_PROPORTIONS = {"alpha", "sigma", "p", "q", "x", "y", "z", "s", "u"}


def _letter(symbol: Formula) -> str:
    return re.sub(r"(star|prime|bar|hat|tilde)*\d*$", "", symbol.name)


def guessed(
    statement: Formula, stated: Sequence[Formula], commented: Sequence[Formula] = ()
) -> tuple[list[Formula], list[Formula]]:
    """What is granted, and what is guessed. The n of n >= 2 is whole: a failure there is one for real n too.

    A condition that is not `commented`, such as theta > -alpha in a display, is not all that is known of alpha.
    """
    facts = Domain(tuple(stated)).facts()
    everything = sympy.Tuple(statement, *facts)
    indices = {s for fact in facts for entry in fact.atoms(nodes.Entry) for s in entry.index.free_symbols}
    symbols = sorted(everything.free_symbols - nodes.families(everything) - (indices - statement.free_symbols), key=str)
    members = {fact.element for fact in facts if isinstance(fact, nodes.Member)}
    ranges = [fact for fact in facts if not (isinstance(fact, nodes.Compare) and fact.relation == "!=")]
    signs = {s for p in statement.atoms(nodes.Power) if p.args[0] == nodes.Minus(1) for s in p.args[1].free_symbols}
    complete = Domain(tuple(commented)).facts()
    granted, guesses, whole = list[Formula](), list[Formula](), list[Formula]()
    for symbol in (symbol for symbol in symbols if symbol not in members):
        own = [fact for fact in ranges if symbol in fact.free_symbols]
        looks_whole = _letter(symbol) in _WHOLE or symbol in signs
        if counts(symbol, statement) or (looks_whole and not any(_keeps_below_two(f, symbol) for f in own)):
            if any(_bounds_below(fact, symbol) for fact in own):
                granted.append(nodes.Member(symbol, "Integers"))
            else:
                guesses.append(nodes.Member(symbol, "Naturals"))
                whole.append(symbol)
        elif not any(fact in complete or symbol in fact.args or fact.free_symbols == {symbol} for fact in own):
            unit = nodes.All(nodes.Compare("<", 0, symbol), nodes.Compare("<", symbol, 1))
            guess = unit if _letter(symbol) in _PROPORTIONS else nodes.Compare(">", symbol, 0)
            guesses += [] if own and contradicts(guess, [*stated, *guesses]) else [guess]
    unbounded = {symbol for symbol in symbols if not any(symbol in f.free_symbols for f in ranges)}
    orders = [*_orders(statement, symbols, whole), *_positive_arguments(statement, unbounded - {*whole})]
    return granted, [*guesses, *(order for order in orders if order not in facts)]


def _orders(statement: Formula, symbols: Sequence[Formula], whole: Sequence[Formula]) -> list[Formula]:
    """k <= n; and the n - m or the n - rs of a formula is not negative."""
    pairs = {(small, large) for small in whole for large in symbols if (small.name, large.name) == ("k", "n")}
    for total in statement.atoms(nodes.Plus):
        large, *others = total.args
        taken = [term.operand for term in others if isinstance(term, nodes.Minus)]
        if large in symbols and _letter(large) in _WHOLE:
            pairs |= {(small, large) for small in taken if _is_product_of(small, whole) and not small.has(large)}
    return [nodes.Compare("<=", *pair) for pair in sorted(pairs, key=str) if pair[::-1] not in pairs]


def _positive_arguments(statement: Formula, symbols: set[Formula]) -> list[Formula]:
    """b < c, from Gamma(c - b)."""
    arguments = {call.args[1] for call in statement.atoms(nodes.Call) if call.name == "gamma"}
    pairs = {(b, c) for b in symbols for c in symbols - {b} if nodes.Plus(c, nodes.Minus(b)) in arguments}
    return [nodes.Compare("<", *pair) for pair in sorted(pairs, key=str) if pair[::-1] not in pairs]


def _is_product_of(term: Formula, symbols: Sequence[Formula]) -> bool:
    return all(factor in symbols for factor in (term.args if isinstance(term, nodes.Times) else [term]))


def _ordered(fact: Formula) -> tuple[Formula, Formula]:
    if not isinstance(fact, nodes.Compare):
        return None, None
    return (fact.right, fact.left) if fact.relation[0] == ">" else (fact.left, fact.right)


def _bounds_below(fact: Formula, symbol: Formula) -> bool:
    return symbol == _ordered(fact)[1] or (isinstance(fact, nodes.Compare) and fact.relation == "=")


def _keeps_below_two(fact: Formula, symbol: Formula) -> bool:
    return _ordered(fact) == (symbol, 1) and fact.relation in "<>"
