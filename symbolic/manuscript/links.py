"""One link of a chain as a claim, or the reason why it is none."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

import sympy

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.manuscript import operators
from finetti.symbolic.manuscript.conditions import condition
from finetti.symbolic.manuscript.grammar import Items, parsed
from finetti.symbolic.manuscript.guesses import guessed
from finetti.symbolic.manuscript.patterns import Definition, Pattern
from finetti.symbolic.manuscript.reader import Reader
from finetti.symbolic.manuscript.statements import Statement
from finetti.symbolic.manuscript.tokens import Token, Unreadable
from finetti.symbolic.proof.goal import is_empty

_MAX_CONVENTIONS = 3
_NO_CLAIM = {
    "random": "it is an equality in law, or a convergence of random variables",
    "to": r"it is a limit that does not say what tends where, as \quad n \to \infty would",
    "sim": r"it gives a law, or an equivalence without its limit, such as \quad n \to \infty",
    "approx": "it is an approximation",
    "!=": "it says that two things differ",
}


@dataclass
class Context:
    """What the manuscript has said so far. `given` is None unless a comment gave this display its domain."""

    patterns: list[Pattern] = field(default_factory=list)
    values: dict[Formula, Definition] = field(default_factory=dict)
    always: list[Formula] = field(default_factory=list)
    given: list[Formula] | None = None
    functions: set[Formula] = field(default_factory=set)  # letters that are applied somewhere, as in f(x)
    wary: bool = True

    def reader(self, flipped: Sequence[str] = ()) -> Reader:
        declared = {s for fact in (*self.always, *(self.given or ())) for s in fact.free_symbols}
        return Reader(self.patterns, declared, flipped, None, self.values, self.wary)


@dataclass(frozen=True)
class Reading:
    """With any of `doubts`, a failure may be ours and not the author's. `unusual` names conventions that it departs from."""

    claim: Claim
    guesses: tuple[Formula, ...] = ()
    doubts: tuple[str, ...] = ()
    unusual: tuple[str, ...] = ()


def readings(statement: Statement, link: int, context: Context) -> list[Reading]:
    """The usual one first."""
    reader = context.reader()
    found = [_reading(statement, link, context, reader)]
    if len(reader.conventions) > _MAX_CONVENTIONS:
        raise Unreadable("it can be read in too many ways; add brackets")
    for size in range(1, len(reader.conventions) + 1):
        for flipped in combinations(reader.conventions, size):
            with suppress(Unreadable):
                other = _reading(statement, link, context, context.reader(flipped))
                found += [other] * all(other.claim != known.claim for known in found)
    return found


def written_conditions(clauses: Sequence[list[Token]], reader: Reader) -> tuple[list[Formula], list[str]]:
    """With a doubt for each that is not understood. A limit such as n -> oo goes to the reader."""
    found, doubts = [], []
    for clause in clauses:
        try:
            items = parsed(clause)
            items = items.term[0].parts[0] if [(f.value, f.posts) for f in items.term] == [("( )", ())] else items
            limits = [each for each in items.each if each.chains[0].relations in (("to",), ("down",), ("up",))]
            for each in limits:
                variable, point, side = operators.approach(each, reader)
                reader.limit = variable, point
                found += [nodes.Compare("><"[side == "-"], variable, point)] * (
                    side != "+-" and not nodes.is_infinite(point)
                )
            chains = tuple(Items().chains[0] if each in limits else each.chains[0] for each in items.each)
            whole = condition(Items(chains, items.separators), reader)
            found += [part for part in (whole.args if _is_list(whole) else [whole]) if part != nodes.All()]
        except Unreadable as error:
            doubts.append(f"a condition beside it was not read ({error})")
    return found, doubts


def _is_list(fact: Formula) -> bool:
    from finetti.symbolic.formula.text import chain

    return isinstance(fact, nodes.All) and not chain(fact)


def _reading(statement: Statement, link: int, context: Context, reader: Reader) -> Reading:
    relation = statement.relations[link].value
    if statement.is_random or any(other.value == "implies" for other in statement.relations):
        raise Unreadable("it is a statement about random variables" if statement.is_random else "it is an implication")
    local, doubts = written_conditions(statement.conditions, reader)
    if (
        relation not in (*nodes.RELATIONS, "approx") and not (relation in ("to", "sim") and reader.limit)
    ) or relation == "!=":
        raise Unreadable(_NO_CLAIM.get(relation, "its relation is no equality or inequality"))
    reader.declared = {*reader.declared, *(s for fact in local for s in fact.free_symbols if not nodes.families(fact))}
    written = statement.sides[link : link + 2]
    if not all(written):
        raise Unreadable("a side is missing")
    sides = [reader.value(parsed(side)) for side in written]
    sides, local = _spelled_out(sides, [*local, *(context.given or ())], context, reader)
    if undefined := reader.functions(context.functions):
        raise Unreadable(f"the function {undefined[0]} is not defined")
    relation, sides = _as_relation(relation, sides, reader)
    whole = sympy.Tuple(*sides)
    stated = _relevant(whole.free_symbols, [*local, *reader.needs], context.always, context.wary)
    if not context.wary:
        if doubts or statement.remarks:
            raise Unreadable(doubts[0] if doubts else f"the words {statement.remarks[0]!r} are not understood")
        return Reading(claim(nodes.Compare(relation, *sides), stated), unusual=tuple(reader.flipped))
    described = {s for fact in (*context.always, *(context.given or ())) for s in nodes.families(fact)}
    if unknown := sorted(nodes.families(whole) - described, key=str):
        raise Unreadable(f"the sequence {unknown[0]} is not defined")
    doubts += _screened(relation, sides, context.given is not None)
    doubts += [f"the words {remark!r} may narrow it" for remark in statement.remarks]
    doubts += [
        f"it takes {code.partition('=')[0]} for granted; confirm with: finetti: notation {code}"
        for code in reader.unsure
    ]
    granted, guesses = guessed(whole, stated)
    try:
        made = claim(nodes.Compare(relation, *sides), [*stated, *granted, *guesses])
    except BadInput as error:
        raise Unreadable(str(error)) from None
    domain = Domain(tuple(stated), (*granted, *guesses, *made.domain.assumed))
    lopsided = sides[0].free_symbols ^ sides[1].free_symbols
    if context.given is not None and not any(guess.free_symbols & lopsided for guess in guesses):
        guesses = []  # the comment leaves these symbols free, so a failure at usual values is a failure
    made = Claim(made.lhs, made.relation, made.rhs, domain)
    return Reading(made, tuple(guesses), tuple(dict.fromkeys(doubts)), tuple(reader.flipped))


def _spelled_out(
    sides: list[Formula], local: list[Formula], context: Context, reader: Reader
) -> tuple[list[Formula], list[Formula]]:
    """Symbols that an equation beside it fixes give way to their values, and so do those that := has tied to its others."""
    used: set[Formula] = set()
    while True:
        free = sympy.Tuple(*sides).free_symbols
        table = dict(_abbreviations(local, free)) or dict(_defined(free - used, free, context.values, reader))
        if not table:
            return sides, local
        used |= table.keys()
        sides = [nodes.substitute(side, table) for side in sides]
        local = [nodes.substitute(fact, table) for fact in local if not _fixes(fact, table)]


def _fixes(fact: Formula, table: Mapping[Formula, Formula]) -> bool:
    return isinstance(fact, nodes.Compare) and fact.relation == "=" and table.get(fact.left) == fact.right


def _abbreviations(local: Sequence[Formula], free: set[Formula]) -> Iterator[tuple[Formula, Formula]]:
    for fact in local:
        is_equation = isinstance(fact, nodes.Compare) and fact.relation == "=" and fact.left in free
        if is_equation and fact.left not in fact.right.free_symbols and not nodes.families(fact.right):
            yield fact.left, fact.right
            return


def _defined(
    symbols: set[Formula], free: set[Formula], values: Mapping[Formula, Definition], reader: Reader
) -> Iterator[tuple[Formula, Formula]]:
    for symbol in sorted(symbols & values.keys(), key=str):
        try:
            value = reader.expanded(values[symbol], ())
        except Unreadable:
            continue
        others = value.free_symbols
        is_tied = others & (free - {symbol}) or (
            symbol not in reader.declared and (not others or len(free) == 1 or len(symbol.name) > 1)
        )
        if is_tied and symbol not in others and not nodes.families(value) - nodes.families(sympy.Tuple(*free)):
            yield symbol, value


def _as_relation(relation: str, sides: list[Formula], reader: Reader) -> tuple[str, list[Formula]]:
    """A limit for an arrow; and in a manuscript, a decimal is right if it is off by less than its last place."""
    if reader.limit and relation in ("to", "sim"):
        variable, point = reader.limit
        body, value = sides if relation == "to" else (nodes.Over(*sides), sympy.S.One)
        return "=", [nodes.Limit(body, variable, point, "+" if nodes.is_infinite(point) else "+-"), value]
    decimals = [
        side for side in sides if isinstance(nodes.minus(side), nodes.Decimal) or isinstance(side, nodes.Decimal)
    ]
    if relation in ("=", "approx") and len(decimals) == 1 and (reader.wary or relation == "approx"):
        if sympy.Tuple(*sides).free_symbols and reader.wary:
            raise Unreadable("it gives a number for something that has symbols")
        places = len(text(decimals[0]).partition(".")[2])
        return "<", [nodes.Call("Abs", nodes.Plus(sides[0], nodes.Minus(sides[1]))), nodes.Decimal(f"1e-{places}")]
    if relation == "approx":
        raise Unreadable(_NO_CLAIM[relation])
    return relation, sides


def _relevant(symbols: set[Formula], local: Sequence[Formula], always: Sequence[Formula], wary: bool) -> list[Formula]:
    """The conditions that bear on these symbols. Those for the whole file yield where they contradict the display's."""
    if not wary:
        return [*local]
    symbols, everything = set(symbols), [*dict.fromkeys((*local, *always))]
    while more := {s for fact in everything if fact.free_symbols & symbols for s in fact.free_symbols} - symbols:
        symbols |= more
    kept = [fact for fact in local if fact.free_symbols & symbols]
    for fact in always:
        if fact.free_symbols & symbols and not (local and is_empty(Domain((*kept, fact)), lambda: None)):
            kept.append(fact)
    return [*dict.fromkeys(kept)]


def _screened(relation: str, sides: list[Formula], annotated: bool) -> list[str]:
    """Raises for what defines or restricts its symbols, and doubts what may."""
    left, right = (side.free_symbols for side in sides)
    for side, others in zip(sides, (right, left), strict=True):
        if (side.is_Symbol and side not in others) or isinstance(side, nodes.Entry):
            raise Unreadable(f"it defines {text(side)}" if relation == "=" else f"it is a condition on {text(side)}")
    if left and right and not left & right and not sides[1].has(nodes.Order):
        raise Unreadable("its two sides have no symbol in common")
    whole = sympy.Tuple(*sides)
    if (left and right) or not (left or right) or whole.has(nodes.Binder, nodes.Order) or annotated:
        return []
    if not whole.has(nodes.Call, nodes.Power, nodes.Times, nodes.Over):
        raise Unreadable("it is a condition on its symbols")
    is_algebraic = not {call.name for call in whole.atoms(nodes.Call)} - {"Abs", "sqrt"}
    return ["it may be a condition, or an equation to solve; a 'given' comment marks it as a claim"] * is_algebraic
