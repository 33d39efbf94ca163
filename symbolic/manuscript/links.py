"""One link of a chain as a claim, or the reason why it is none."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations

import sympy

from finetti.symbolic.claims.claim import Claim, Relation, claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.manuscript import relations, screening
from finetti.symbolic.manuscript.domains import contradicts, is_abbreviation, relevant, spelled_out, written_conditions
from finetti.symbolic.manuscript.grammar import parsed
from finetti.symbolic.manuscript.guesses import guessed
from finetti.symbolic.manuscript.mentions import Mentions
from finetti.symbolic.manuscript.patterns import Definition, Pattern
from finetti.symbolic.manuscript.reader import Reader
from finetti.symbolic.manuscript.statements import Statement
from finetti.symbolic.manuscript.tokens import Unreadable

_MAX_CONVENTIONS = 3
_GUESSED_LIMIT = r"its limit is guessed; state it in the display, as in \quad n \to \infty"
_BOUNDED = 10  # tokens; a shorter member between inequalities, as in a < K_n < b, is what they restrict


@dataclass
class Tracer(Reader):
    """A reader that remembers the definitions that it used."""

    traced: list[Definition] = field(default_factory=list)

    def expanded(self, definition: Definition, operands: Sequence[Formula]) -> Formula:
        self.traced.append(definition)
        return super().expanded(definition, operands)


@dataclass
class Context:
    """What the manuscript has said so far. `given` is None unless a comment gave this display its domain."""

    patterns: list[Pattern] = field(default_factory=list)
    values: dict[Formula, Definition] = field(default_factory=dict)
    always: list[Formula] = field(default_factory=list)
    given: list[Formula] | None = None
    functions: set[Formula] = field(default_factory=set)  # letters that are applied somewhere, as in f(x)
    wary: bool = True
    confirmed: set[Definition] = field(default_factory=set)  # by a `let` comment
    doubted: dict[Definition, str] = field(default_factory=dict)
    nearby: Mentions = field(default_factory=Mentions)
    hedge: str = ""  # a doubt that the sentence around this display raises

    def reader(self, flipped: Sequence[str] = ()) -> Tracer:
        declared = {s for fact in (*self.always, *(self.given or ())) for s in fact.free_symbols}
        return Tracer(self.patterns, declared, flipped, values=self.values, wary=self.wary)


@dataclass(frozen=True)
class Reading:
    """With any of `doubts`, a failure may be ours and not the author's."""

    claim: Claim
    guesses: tuple[Formula, ...] = ()
    doubts: tuple[str, ...] = ()
    unusual: tuple[str, ...] = ()  # the conventions that it departs from
    borrowed: tuple[Formula, ...] = ()  # the conditions that it takes from the text
    looks_posed: bool = False  # by its shape, it may be an equation to solve
    notes: tuple[str, ...] = ()  # what a reader must know of it, also if it holds


def readings(statement: Statement, link: int, context: Context) -> list[Reading]:
    """The usual one first. Past a member of the chain that cannot be read, the link reaches back to one that can."""
    errors = []
    for first in range(link, -1, -1):
        try:
            return _readings(statement, first, link + 1, context)
        except Unreadable as error:
            errors.append(error)
        shortest = 2 if statement.relations[first].value == "=" else _BOUNDED
        if not context.wary or len(statement.sides[first]) < shortest:
            break
    raise errors[0]


def _readings(statement: Statement, first: int, last: int, context: Context) -> list[Reading]:
    read, reader = partial(_reading, statement, first, last, context), context.reader()
    found = [read(reader)]
    if len(reader.conventions) > _MAX_CONVENTIONS:
        raise Unreadable("it can be read in too many ways; add brackets")
    for size in range(1, len(reader.conventions) + 1):
        for flipped in combinations(reader.conventions, size):
            with suppress(Unreadable):
                other = read(context.reader(flipped))
                found += [other] * all(other.claim != known.claim for known in found)
    if borrowed := _borrowed(found[0].claim, context):
        with suppress(Unreadable):
            found.append(read(context.reader(), borrowed))
    return found


def _borrowed(made: Claim, context: Context) -> list[Formula]:
    """What the text says of its symbols, unless a `given` comment or the display has spoken of them."""
    symbols, kept = made.statement.free_symbols, list[Formula]()
    spoken = {s for fact in context.given or () for s in fact.free_symbols}
    own = [fact for fact in made.domain.stated if fact not in context.always]
    for fact in context.nearby.facts:
        subjects = {fact.left} if is_abbreviation(fact) else fact.free_symbols
        is_about_it = fact.free_symbols <= symbols and subjects - spoken
        is_new = fact not in (*made.domain.conditions, *made.domain.facts(), *kept)
        if is_about_it and is_new and not contradicts(fact, [*own, *kept]):
            kept.append(fact)
    return kept


def _reading(
    statement: Statement, first: int, last: int, context: Context, reader: Tracer, borrowed: Sequence[Formula] = ()
) -> Reading:
    relation = _relation(statement, first, last)
    local, doubts = written_conditions(statement.conditions, reader)
    reader.declared = {*reader.declared, *(s for fact in local for s in fact.free_symbols if not nodes.families(fact))}
    try:
        sides, has_dots = _sides(statement, first, last, context, reader)
        defined = partial(_defined, context, reader)
        sides, local, values = spelled_out(sides, [*local, *(context.given or ()), *reader.needs, *borrowed], defined)
        _refuse_undefined(sides, context, reader)
    except Unreadable:
        if relation in ("to", "sim") and not reader.limit and context.wary:
            raise Unreadable(relations.NO_CLAIM[relation]) from None
        raise
    said = _as_equation(relation, sides, has_dots, context, reader)
    sides = [relations.one_sided(side, [*local, *context.always]) for side in (said.claim.lhs, said.claim.rhs)]
    whole = nodes.Compare(said.claim.relation, *sides)
    if not context.wary:
        if doubts or statement.remarks:
            raise Unreadable(doubts[0] if doubts else f"the words {statement.remarks[0]!r} are not understood")
        return Reading(claim(whole, local), unusual=tuple(reader.flipped))
    annotated = context.given is not None
    doubts += [f"the words {r!r} may narrow it" for r in statement.remarks if not annotated or screening.narrows(r)]
    always = [nodes.substitute(fact, values) for fact in context.always]
    made = _on_domain(whole, relevant(whole.free_symbols, local, always), context, reader, bool(borrowed))
    doubts = [*dict.fromkeys((*doubts, *said.doubts, *made.doubts))]
    notes = (*said.notes, *made.notes, *["it passes over a member of the chain that is not read"] * (last > first + 1))
    return replace(made, doubts=tuple(doubts), unusual=tuple(reader.flipped), borrowed=tuple(borrowed), notes=notes)


def _relation(statement: Statement, first: int, last: int) -> str:
    written = [token.value for token in statement.relations]
    if statement.is_random or "implies" in written:
        raise Unreadable("it is a statement about random variables" if statement.is_random else "it is an implication")
    relation = relations.composed(written[first:last]) or ""
    if relation not in ("=", "<", "<=", ">", ">=", "approx", "to", "sim"):
        raise Unreadable(relations.NO_CLAIM.get(relation, "its relation is no equality or inequality"))
    return relation


def _sides(statement: Statement, first: int, last: int, context: Context, reader: Reader) -> tuple[list[Formula], bool]:
    """And whether the right one ends in + ..."""
    left, right = statement.sides[first], statement.sides[last]
    if not (left and right):
        raise Unreadable("a side is missing")
    with suppress(Unreadable):
        return [reader.value(parsed(side)) for side in (left, right)], False
    right, has_dots = relations.without_dots(right) if context.wary else (right, False)
    return [reader.value(parsed(side)) for side in (left, right)], has_dots


def _defined(context: Context, reader: Tracer, whole: Formula) -> dict[Formula, Formula]:
    """The values of the symbols that `let` has fixed, or := has tied to others here. The rest are plain variables."""
    free, table = whole.free_symbols, {}
    for symbol in sorted(free & context.values.keys(), key=str):
        definition = context.values[symbol]
        try:
            value = reader.expanded(definition, ())
        except Unreadable:
            if len(free) == 1 or definition in context.confirmed:
                raise
            continue
        others = value.free_symbols
        is_name = symbol not in reader.declared and (not others or len(free) == 1 or len(symbol.name) > 1)
        is_tied = others & (whole.atoms(sympy.Symbol) - {symbol}) or is_name
        is_usable = symbol not in others and not nodes.families(value) - nodes.families(whole)
        if definition in context.confirmed or (is_tied and is_usable):
            table[symbol] = value
    return table


def _refuse_undefined(sides: Sequence[Formula], context: Context, reader: Reader) -> None:
    if undefined := reader.functions(context.functions):
        raise Unreadable(f"the function {undefined[0]} is not defined")
    described = {s for fact in (*context.always, *(context.given or ())) for s in nodes.families(fact)}
    if context.wary and (unknown := sorted(nodes.families(sympy.Tuple(*sides)) - described, key=str)):
        raise Unreadable(f"the sequence {unknown[0]} is not defined")


def _as_equation(relation: str, sides: list[Formula], has_dots: bool, context: Context, reader: Reader) -> Reading:
    """With =, < or their like for its relation, and as yet without a domain."""
    doubts, notes = [], []
    if context.wary and (left := relations.without_remainder(sides)) is not None:
        sides = [left, sides[1]]
        notes.append("the remainder on the left is taken as 0")
    if has_dots:
        if relation not in ("=", "sim"):
            raise Unreadable("it has dots")
        usual, *others = relations.remainders(sides[1], reader.limit)
        relation, sides = "=", [sides[0], nodes.Plus(*sides[1].args, usual)]
        doubts += [r"the dots may stand for a remainder in another limit; add, say, \quad x \to 0"] * bool(others)
    elif relation in ("to", "sim"):
        if not (reader.limit or context.wary):
            raise Unreadable(relations.NO_CLAIM[relation])
        limit = reader.limit or relations.growing(relation, sides, context.nearby.limits)
        if not reader.limit:
            notes.append(f"the display does not say that {limit[0]} tends to {text(limit[1])}")
        if not reader.limit and not (context.given is not None and limit in context.nearby.limits):
            doubts.append(_GUESSED_LIMIT)
        relation, sides = "=", relations.as_limit(relation, sides, *limit)
    elif (relation == "approx" or (relation == "=" and context.wary)) and (rounded := relations.as_rounded(sides)):
        if context.wary and context.given is None and sympy.Tuple(*sides).free_symbols:
            raise Unreadable("it gives a number for something that has symbols")
        doubts += ["it is an approximation, which may be rougher than its last place"] * (relation == "approx")
        relation, sides = "<", rounded
    elif relation == "approx":
        raise Unreadable(relations.NO_CLAIM[relation])
    elif relation == "=" and screening.may_be_rounded(sides):
        doubts.append("its decimals may be rounded")
    if not (reader.limit or has_dots) and (orders := sides[1].atoms(nodes.Order)):
        sides = [sides[0], sides[1].xreplace({o: relations.in_limit(o, context.nearby.limits) for o in orders})]
        is_stated = any((o.variable, o.point) in context.nearby.limits for o in sides[1].atoms(nodes.Order))
        if isinstance(sides[1], nodes.Order) and sides[1].variable.name not in relations.SIZES and not is_stated:
            doubts.append(_GUESSED_LIMIT)
    made = Claim(sides[0], Relation(relation), sides[1], Domain())
    return Reading(made, doubts=tuple(doubts), notes=tuple(notes))


def _on_domain(whole: Formula, stated: list[Formula], context: Context, reader: Tracer, narrowed: bool) -> Reading:
    """With guesses for what is not stated, and the doubts that its shape and its notation raise."""
    relation, sides, annotated = str(whole.relation), (whole.left, whole.right), context.given is not None
    screening.refuse_complex(whole, stated)
    if not narrowed:
        screening.refuse_definitions(relation, sides, stated, annotated)
    notes = [*dict.fromkeys(context.doubted[used] for used in reader.traced if used in context.doubted)]
    hedges = [context.hedge] if context.hedge and not annotated and whole.free_symbols else []
    if notes and (screening.MAY_BE_POSED in hedges or (relation != "=" and not annotated)):
        raise Unreadable("it may be a condition on a function that no := defines")
    unnamed = screening.constants(relation, sides, stated)
    if any(symbol.name.startswith("C") for symbol in unnamed) and not annotated:
        raise Unreadable(f"it does not say what the constant {unnamed[0]} is")
    doubts = [*notes, *hedges]
    doubts += [f"{symbol} may stand for some constant, not for every one" for symbol in unnamed]
    doubts += [
        f"it takes {c.partition('=')[0]} for granted; confirm with: finetti: notation {c}" for c in reader.unsure
    ]
    granted, guesses = guessed(whole, stated, stated if annotated else context.always)
    try:
        made = claim(whole, [*stated, *granted, *guesses])
    except BadInput as error:
        raise Unreadable(str(error)) from None
    made = replace(made, domain=Domain(tuple(stated), (*granted, *guesses, *made.domain.assumed)))
    lopsided = sides[0].free_symbols ^ sides[1].free_symbols
    if annotated and not any(guess.free_symbols & lopsided for guess in guesses):
        guesses = []  # the comment leaves these symbols free, so a failure at usual values is a failure
    looks_posed = not annotated and screening.looks_posed(relation, sides)
    if looks_posed and (relation != "=" or sides[0].is_Symbol):
        doubts.append(screening.MAY_BE_POSED)
    return Reading(made, tuple(guesses), tuple(doubts), looks_posed=looks_posed, notes=tuple(notes))
