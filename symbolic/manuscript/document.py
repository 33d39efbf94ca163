"""From the passages of a manuscript to its claims, each with its name and its place."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_conditions
from finetti.symbolic.manuscript.definitions import defined, restates
from finetti.symbolic.manuscript.grammar import Items, parsed
from finetti.symbolic.manuscript.links import Context, Reading, readings, written_conditions
from finetti.symbolic.manuscript.passages import Directive, Display, Passage
from finetti.symbolic.manuscript.patterns import Pattern, chosen
from finetti.symbolic.manuscript.statements import Statement, statements, trimmed
from finetti.symbolic.manuscript.tokens import Token, Unreadable, tokens

_ROW = 10**6  # a token's place is its row times this, plus its place in the row
_NEXT_DISPLAY = 6  # lines within which a display may go on from the one before
_DIRECTIVES = "given CONDITIONS, always CONDITIONS, let NAME := FORMULA, notation NAME=LATEX or skip"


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
    context = Context(chosen(notation), always=[*given], functions=_applied_letters(passages))
    found: list[Link] = []
    skip, count = False, 0
    for passage in _joined(passages):
        try:
            if isinstance(passage, Directive):
                skip |= _obeyed(passage.text.strip(), context)
            elif passage.inline:
                with suppress(BadInput):
                    [*_of_display(passage, count, context)]
            else:
                left_out = [Link("", passage.file, passage.line, count, reason="a comment leaves it out")]
                left_out = [replace(left_out[0], id=next((row.label for row in passage.rows if row.label), ""))]
                found += left_out if skip else _of_display(passage, count, context)
                skip, context.given, count = False, None, count + 1
        except BadInput as error:
            raise BadInput(f"{passage.file}:{passage.line}: {error}") from None
    return _named(found)


def _obeyed(text: str, context: Context) -> bool:
    """Whether it says to skip the next display."""
    word, _, rest = text.replace("\t", " ").partition(" ")
    word, rest = word.lower().rstrip(":.;"), rest.strip().rstrip(";.")
    if word == "given":
        context.given = [*(context.given or ()), *(parse_conditions(rest) if rest else ())]
    elif word == "always":
        context.always += parse_conditions(rest)
    elif word == "notation":
        name, _, code = (part.strip() for part in rest.partition("="))
        context.patterns[:0] = chosen({name: code})
    elif word == "let":
        made = statements(tokens(rest.strip("$")))
        if not made or not all(statement.relations for statement in made):
            raise BadInput("let takes a definition in LaTeX, as in let p_k := 1/k")
        for statement in made:
            if isinstance(body := _body(statement.sides[1]), str):
                raise BadInput(f"the definition cannot be read: {body}")
            _define(statement, statement.sides[0], statement.sides[1], context)
    elif word != "skip":
        raise BadInput(f"a finetti comment says {_DIRECTIVES}; not {text!r}")
    return word == "skip"


def _tokens(display: Display) -> list[Token]:
    rows = (tokens(row.code, i * _ROW) for i, row in enumerate(display.rows))
    return [token for row in rows for token in (*row, Token("ROW", "row"))]


def _solid(passage: Passage) -> list[Token]:
    with suppress(BadInput):
        return trimmed(_tokens(passage)) if isinstance(passage, Display) else []
    return []


def _applied_letters(passages: Sequence[Passage]) -> set[Formula]:
    found = set()
    for each in map(_solid, passages):
        for a, b, c, d, e in zip(*([*each, Token("", "")][i:] for i in range(5)), strict=False):
            if (a.kind, b.value, c.kind, d.value) == ("NAME", "(", "NAME", ")") and e.value != "_":
                found.add(sympy.Symbol(a.value.lstrip("\\")))
    return found


def _joined(passages: Sequence[Passage]) -> list[Passage]:
    """A display that starts or ends with an operator is one with its neighbour."""
    kept: list[Passage] = []
    for passage in passages:
        last = kept[-1] if kept else None
        if (
            isinstance(last, Display)
            and isinstance(passage, Display)
            and last.rows
            and not (last.inline or passage.inline)
        ):
            end, start = _solid(last)[-1:], _solid(passage)[:1]
            ended = last.rows[-1].line + last.rows[-1].code.count("\n")
            is_near = last.file == passage.file and passage.line - ended <= _NEXT_DISPLAY
            goes_on = any(t.kind == "OP" or t.value == "+" for t in start)
            if is_near and (
                goes_on or any(t.kind == "REL" for t in start) or any(t.kind in ("REL", "SIGN", "OP") for t in end)
            ):
                kept[-1] = replace(last, rows=last.rows + passage.rows)
                continue
            if goes_on:
                kept[-1] = replace(last, trouble="a later display seems to go on with it")
        kept.append(passage)
    return kept


def _body(side: list[Token]) -> Items | str:
    try:
        return parsed(side)
    except Unreadable as error:
        return str(error)


def _define(statement: Statement, head: list[Token], body: list[Token], context: Context) -> str:
    """The name of what is now defined."""
    conditions, doubts = written_conditions(statement.conditions, context.reader())
    unclear = doubts or statement.remarks
    made = defined(
        parsed(head), "a condition beside it is not understood" if unclear else _body(body), tuple(conditions)
    )
    if isinstance(made, Pattern):
        context.patterns.insert(0, Pattern(made.template, restates(made) or made.meaning))
        return made.meaning if isinstance(made.meaning, str) else made.meaning.name
    context.values[made[0]] = made[1]
    return str(made[0])


def _of_display(display: Display, count: int, context: Context) -> Iterator[Link]:
    whole = Link(next((row.label for row in display.rows if row.label), ""), display.file, display.line, count)
    try:
        if display.trouble:
            raise Unreadable(display.trouble)
        made = statements(_tokens(display))
    except Unreadable as error:
        made, whole = [], replace(whole, reason=str(error))
    if not made:
        yield replace(whole, reason=whole.reason or "it is empty")
    for statement in made:
        rows = [token.place // _ROW for token in statement.found if token.place] or [0]
        own = display.rows[min(rows) : max(rows) + 1]
        label = next(
            (row.label for row in own if row.label),
            ""
            if any(r.label for r in display.rows)
            and made[1:]
            and len(display.rows) > 1
            and sum(bool(r.label) for r in display.rows) > 1
            else whole.id,
        )
        first = replace(
            whole,
            id=label,
            line=own[0].line if made[1:] else display.line,
            tag=next((r.tag for r in (*own, *display.rows) if r.tag), ""),
        )
        each = [_link(statement, i, first, display, context) for i in range(len(statement.relations))]
        if any(link.readings for link in each):
            yield from each
        else:
            reasons = (link.reason for link in each if link.reason != "a side is missing")
            yield replace(first, reason=next(reasons, each[0].reason if each else "it has no relation"))


def _link(statement: Statement, i: int, link: Link, display: Display, context: Context) -> Link:
    relation, sides = statement.relations[i], statement.sides
    if len(sides) > 2:
        row, place = divmod(relation.place, _ROW)
        ends = (token.place // _ROW for token in sides[i + 1] if token.place)
        last = max(token.place // _ROW for token in statement.found)
        label = next((later.label for later in display.rows[max(ends, default=row) : last + 1] if later.label), link.id)
        link = replace(link, id=label, line=display.rows[row].line + display.rows[row].code.count("\n", 0, place))
    try:
        if relation.value in (":=", "=:"):
            head, body = sides[i : i + 2][:: 1 if relation.value == ":=" else -1]
            if len(head) > len(body) and 0 < i == len(sides) - 2:  # A = B := C names its last member
                head, body = body, head
            return replace(link, reason=f"it defines {_define(statement, head, body, context)}")
        return link if display.inline else replace(link, readings=tuple(readings(statement, i, context)))
    except Unreadable as error:
        return replace(link, reason=str(error))


def _named(found: Sequence[Link]) -> list[Link]:
    """Links that share a label, or a display and no label, are numbered."""
    starts: dict[int, int] = {}
    main = found[0].file if found else ""
    for link in found:
        starts[link.display] = min(link.line, starts.get(link.display, link.line))
    names = [link.id or f"{link.file}:" * (link.file != main) + str(starts[link.display]) for link in found]
    totals, seen = Counter(names), Counter[str]()
    numbered = []
    for name, link in zip(names, found, strict=True):
        seen[name] += 1
        numbered.append(replace(link, id=f"{name}.{seen[name]}" if totals[name] > 1 else name))
    return numbered
