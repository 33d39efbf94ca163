"""What := defines: a symbol, a function or an indexed family."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

import sympy

from finetti.symbolic.claims.claim import claim
from finetti.symbolic.errors import FinettiError, TimedOut
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.grammar import Chain, Factor, Items, Sum, Term
from finetti.symbolic.manuscript.guesses import guessed
from finetti.symbolic.manuscript.patterns import Definition, Pattern, built_in
from finetti.symbolic.manuscript.reader import Reader
from finetti.symbolic.manuscript.tokens import Unreadable
from finetti.symbolic.search.prover import prove

_PATIENCE = 20_000


def defined(head: Items, body: Items | str, conditions: tuple[Formula, ...]) -> Pattern | tuple[Formula, Definition]:
    """A pattern if the head has parameters, and otherwise a symbol with its definition."""
    term, reader = head.term, Reader()
    parameters: list[tuple[Formula, int]] = []
    kinds = [factor.kind for factor in term]
    is_call = kinds in (["NAME", "FENCE"], ["NAME", "NAME", "FENCE"]) and not term[-1].posts  # f(x), or D_z f(0)
    if not (is_call or (len(term) == 1 and term[0].kind in ("NAME", "FENCE", "WRAP", "STACK"))):
        raise Unreadable("what it defines is no symbol, function or family")

    def hole(side: Sum) -> Sum:
        (sign, first), *shift = side or (("+", ()),)
        if not any(_is_variable(factor, reader) for factor in first):
            return tuple((s, holed(t)) for s, t in side)
        number = shift[0][1] if len(shift) == 1 else ()
        is_whole = len(number) == 1 and number[0].value.isdigit() and not number[0].posts
        is_plain = all(_is_variable(factor, reader) for factor in first)  # several, as in a_{ij}
        if sign == "-" or not is_plain or (shift and (first[1:] or not is_whole)):
            raise Unreadable("an argument of what it defines is no plain symbol")
        start = len(parameters)
        parameters.extend((reader.variable(f), int(shift[0][0] + number[0].value) if shift else 0) for f in first)
        return (("+", tuple(Factor("HOLE", str(i + 1)) for i in range(start, len(parameters)))),)

    def within(items: Items) -> Items:
        return replace(items, chains=tuple(Chain(tuple(map(hole, c.sides)), c.relations) for c in items.chains))

    def holed(factors: Term) -> Term:
        return tuple(
            replace(f, parts=tuple(map(within, f.parts)), posts=tuple((m, within(x)) for m, x in f.posts))
            for f in factors
        )

    if any((script := factor.script("^")) and not _is_bracketed(script) for factor in term):
        raise Unreadable("what it defines has a superscript")
    template = holed(term)
    if len({symbol for symbol, _ in parameters}) < len(parameters):
        raise Unreadable("a parameter of what it defines is repeated")
    name = term[0].value.lstrip("\\'") if term[0].kind == "NAME" else "the bracket"
    if not parameters and not is_call:
        symbol = reader.value(head)
        if not symbol.is_Symbol:
            return Pattern(template, Definition(name, (), body, conditions))
        return symbol, Definition(symbol.name, (), body, ())
    return Pattern(template, Definition(name, tuple(parameters), body, conditions))


def restates(pattern: Pattern) -> str:
    """The name of the function of ours that it provably spells out. Ours may have values where a series diverges."""
    definition, steps = pattern.meaning, count()
    assert isinstance(definition, Definition)

    def tick() -> None:
        if next(steps) > _PATIENCE:
            raise TimedOut("the search for a proof is too long")

    names = [parameter for parameter, _ in definition.parameters]
    for own in built_in() if names else ():
        if own.template == pattern.template and isinstance(own.meaning, str):
            with suppress(FinettiError, ArithmeticError):
                sides = (Reader().filled(own, names), Reader().expanded(definition, names))
                if prove(claim(sides, guessed(sympy.Tuple(*sides), ())[1]), tick):
                    return own.meaning
    return ""


def _is_bracketed(script: Items) -> bool:
    """Like the (k) of x^{(k)}, or the + of x^+."""
    return [factor.kind for factor in script.term] in (["FENCE"], ["WRAP"], [])


def _is_variable(factor: Factor, reader: Reader) -> bool:
    try:
        reader.variable(factor)
    except Unreadable:
        return False
    return True
