"""From the passages of a manuscript to its claims, each with its name and its place."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePath

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.displays import (
    NEAR,
    Situated,
    code_of,
    joined,
    last_line,
    line_of,
    numbers_rows,
    rows_of,
    solid,
    statements_of,
)
from finetti.symbolic.manuscript.domains import is_abbreviation
from finetti.symbolic.manuscript.links import Context, Reading, readings
from finetti.symbolic.manuscript.mentions import Mentions, mentions
from finetti.symbolic.manuscript.passages import Directive, Display, Passage, Row
from finetti.symbolic.manuscript.patterns import chosen
from finetti.symbolic.manuscript.scope import Scope
from finetti.symbolic.manuscript.screening import hedge
from finetti.symbolic.manuscript.statements import Statement, statements
from finetti.symbolic.manuscript.tokens import Token, Unreadable


@dataclass(frozen=True)
class Link:
    """Without `readings` it is skipped, for the `reason`. `display` counts the displays from 0."""

    id: str
    file: str
    line: int
    display: int
    tag: str = ""
    readings: tuple[Reading, ...] = ()
    reason: str = ""


def links(passages: Sequence[Passage], given: Sequence[Formula], notation: Mapping[str, str] | None) -> list[Link]:
    scope = Scope(Context(chosen(notation), always=[*given], functions=_applied_letters(passages)))
    passages, found = joined(passages), list[Link]()
    main = next((passage.file for passage in passages), "")
    said = [mentions(_clauses(passage)) for passage in passages]
    lasting: dict[Formula, Formula] = {}  # the latest equation, such as q = 1 - p, for each symbol
    for i, passage in enumerate(passages):
        try:
            if isinstance(passage, Directive):
                scope.obey(passage.text)
            elif passage.inline:
                with suppress(BadInput):
                    [*_of_display(passage, scope, "")]
            else:
                near = [said[j] for j in _near(passages, i)]
                facts = [*(fact for each in near for fact in each.facts), *lasting.values()]
                scope.context.nearby = Mentions(facts, [limit for each in near for limit in each.limits])
                sentence = (passage.lead_in, passage.follow_up) if isinstance(passage, Situated) else ("", "")
                scope.context.hedge = hedge(*sentence)
                found += _of_display(passage, scope, "" if passage.file == main else f"{PurePath(passage.file).name}:")
                scope.leave_display()
        except BadInput as error:
            raise BadInput(f"{passage.file}:{passage.line}: {error}") from None
        for fact in filter(is_abbreviation, said[i].facts):
            if fact.right.free_symbols or fact.left in scope.context.values:
                lasting[fact.left] = fact
    return _numbered(found)


def _applied_letters(passages: Sequence[Passage]) -> set[Formula]:
    found = set()
    for each in map(solid, passages):
        for a, b, c, d, e in zip(*([*each, Token("", "")][i:] for i in range(5)), strict=False):
            if (a.kind, b.value, c.kind, d.value) == ("NAME", "(", "NAME", ")") and e.value != "_":
                found.add(sympy.Symbol(a.value.lstrip("\\")))
    return found


def _clauses(passage: Passage) -> list[list[Token]]:
    """Its parts that may be conditions."""
    if isinstance(passage, Display) and passage.inline:
        return [solid(passage)]
    return [clause for made in statements(solid(passage)) for clause in (made.found, *made.conditions)]


def _near(passages: Sequence[Passage], i: int) -> Iterator[int]:
    """The display itself, and the inline formulas in the lines before and after it."""
    display = passages[i]
    assert isinstance(display, Display)
    yield i
    for others in (range(i - 1, -1, -1), range(i + 1, len(passages))):
        start = display.line  # comments do not add to the distance
        for j in others:
            other = passages[j]
            if isinstance(other, Directive):
                start -= 1
            elif not other.inline or other.file != display.file:
                break
            elif start - NEAR <= other.line <= last_line(display) + NEAR:
                yield j


def _names(rows: Sequence[Row]) -> tuple[str, str]:
    """The first label and the first tag."""
    return next((row.label for row in rows if row.label), ""), next((row.tag for row in rows if row.tag), "")


def _of_display(display: Display, scope: Scope, prefix: str) -> Iterator[Link]:
    """`prefix` goes before a line number that serves as an id."""
    label, tag = _names(display.rows)
    whole = Link(label or f"{prefix}{display.line}", display.file, display.line, scope.count, tag)
    try:
        if scope.skip and not display.inline:
            with suppress(BadInput):  # its definitions still count
                for statement in statements_of(display):
                    _of_statement(statement, whole, replace(display, inline=True), scope, supposing=False)
            raise Unreadable("a comment leaves it out")
        if display.trouble or not (made := statements_of(display)):
            raise Unreadable(display.trouble or "it is empty")
    except Unreadable as error:
        yield replace(whole, reason=str(error))
        return
    for statement in made:
        first = whole
        if made[1:]:
            line, rows = line_of(display, statement.found[0]), rows_of(display, statement.found)
            if numbers_rows(display):
                label, tag = _names(rows)
            first = replace(whole, id=label or f"{prefix}{line}", line=line, tag=tag)
        each = _of_statement(statement, first, display, scope, supposing=True)
        if any(link.readings for link in each):
            yield from each
        else:
            reasons = (link.reason for link in each if link.reason != "a side is missing")
            yield replace(first, reason=next(reasons, each[0].reason if each else "it has no relation"))


def _of_statement(statement: Statement, first: Link, display: Display, scope: Scope, supposing: bool) -> list[Link]:
    relations = statement.relations
    made = scope.introduced(statement) if supposing and relations and relations[0].value == "=" else None
    each = []
    for i in range(len(relations)):
        link = _placed(statement, i, first, display) if relations[1:] else first
        if i == 0 and made and scope.is_new(made):
            each.append(replace(link, reason="it defines " + statement.found[0].value.lstrip("\\'")))
        else:
            each.append(_read(statement, i, link, display, scope))
    if made:
        code = [*statement.sides[0], relations[0], *statement.sides[1]]
        scope.suppose(made, first.line, display.inline, lambda: code_of(display, code))
    return each


def _placed(statement: Statement, i: int, first: Link, display: Display) -> Link:
    """A link of a chain stands where its relation does, and takes the next label from where it ends."""
    relation = statement.relations[i]
    rows = rows_of(display, [*(statement.sides[i + 1] or [relation])[-1:], statement.found[-1]])
    label, tag = _names(rows)
    return replace(first, id=label or first.id, tag=tag or first.tag, line=line_of(display, relation))


def _read(statement: Statement, i: int, link: Link, display: Display, scope: Scope) -> Link:
    relation, sides = statement.relations[i].value, statement.sides
    try:
        if relation in (":=", "=:"):
            head, body = sides[i : i + 2][:: 1 if relation == ":=" else -1]
            if len(head) > len(body) and 0 < i == len(sides) - 2:  # A = B := C names its last member
                head, body = body, head
            return replace(link, reason=f"it defines {scope.define(statement, head, body).name}")
        return link if display.inline else replace(link, readings=tuple(readings(statement, i, scope.context)))
    except Unreadable as error:
        return replace(link, reason=str(error))


def _numbered(found: Sequence[Link]) -> list[Link]:
    """Links that share a label or a line get .1, .2 and so on."""
    totals, seen = Counter(link.id for link in found), Counter[str]()
    numbered = []
    for link in found:
        seen[link.id] += 1
        numbered.append(replace(link, id=f"{link.id}.{seen[link.id]}") if totals[link.id] > 1 else link)
    return numbered
