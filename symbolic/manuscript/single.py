"""One formula, claim or list of conditions in LaTeX, where text in the formula language is expected."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.formula.nodes import Formula, families
from finetti.symbolic.formula.text import text
from finetti.symbolic.manuscript.conditions import condition
from finetti.symbolic.manuscript.grammar import parsed
from finetti.symbolic.manuscript.links import Context, readings
from finetti.symbolic.manuscript.patterns import chosen
from finetti.symbolic.manuscript.reader import Reader
from finetti.symbolic.manuscript.statements import Statement, statements
from finetti.symbolic.manuscript.tokens import Token, Unreadable, tokens, top_level, with_entries

# Under the other conventions, one reading is far more common than the other.
_TOSS_UPS = ("a/bc", "a product", "a derivative", "an integral", "a + b", "log", "sin")


def _tokens(code: str, families: Collection[str] = ()) -> list[Token]:
    bare = re.fullmatch(r"(?:\$\$?|\\\[|\\\()(.*?)(?:\$\$?|\\\]|\\\))", code.strip(), re.DOTALL)
    return with_entries(tokens(bare[1] if bare else code), families)


def _only(code: str, families: Collection[str] = ()) -> Statement:
    found, domain = _before_for(_tokens(code, families))
    made = statements(found)
    if len(made) != 1:
        raise Unreadable("it holds more than one statement" if made else "it is empty")
    made[0].conditions += [domain] * bool(domain)
    return made[0]


def _before_for(found: list[Token]) -> tuple[list[Token], list[Token]]:
    """A claim and the list of conditions after its `for`, unless a space or a new row may start another claim."""
    places = top_level(found)
    start = next((i for i in places if found[i][:2] == ("SEP", "for")), len(found))
    kinds = " ".join(found[i].kind for i in places if i > start).replace("ROW AMP GAP", "")
    if {"ROW", "GAP", "WORDS", "STOP"} & {*kinds.split()}:
        return found, []
    return found[:start], found[start + 1 :]


def _refusal(error: Unreadable) -> Unreadable:
    advice = "" if ";" in str(error) else "; retype that part, or give the formula in SymPy's syntax"
    return Unreadable(f"the LaTeX cannot be read: {error}{advice}")


def _two_ways(first: Formula, second: Formula) -> Unreadable:
    return Unreadable(f"it may mean {text(first)} or {text(second)}; add brackets")


def latex_formula(code: str, notation: Mapping[str, str] | None = None) -> Formula:
    """A value, or a relation between values."""
    context = Context(chosen(notation), wary=False)
    try:
        statement = _only(code)
        if statement.conditions or statement.remarks:
            raise Unreadable("one formula was expected, with nothing after it")
        items, reader = parsed(statement.found), context.reader()

        def read(by: Reader) -> Formula:
            return condition(items, by) if statement.relations else by.value(items)

        found = read(reader)
        if undefined := reader.functions():
            raise Unreadable(rf"the function {undefined[0]} is not defined; for a product, write \cdot")
        for convention in (c for c in reader.conventions if c.startswith(_TOSS_UPS)):
            other = found
            with suppress(Unreadable):
                other = read(context.reader([convention]))
            if other != found:
                raise _two_ways(found, other)
    except Unreadable as error:
        raise _refusal(error) from None
    return found


def latex_conditions(code: str) -> list[Formula]:
    try:
        return [condition(parsed(_tokens(part)), Context(wary=False).reader()) for part in re.split(r"(?<!\\);", code)]
    except Unreadable as error:
        raise _refusal(error) from None


def latex_claims(code: str, given: Sequence[Formula] = (), notation: Mapping[str, str] | None = None) -> list[Claim]:
    """The links of a chain, with the conditions that are written after it."""
    context = Context(chosen(notation), given=[*given], wary=False)
    try:
        statement, found = _only(code, [family.name for fact in given for family in families(fact)]), []
        if not statement.relations:
            raise Unreadable("it claims nothing; write two sides, as in LHS = RHS")
        for link in range(len(statement.relations)):
            usual, *others = readings(statement, link, context)
            for other in (other for other in others if other.unusual[0].startswith(_TOSS_UPS)):
                raise _two_ways(usual.claim.statement, other.claim.statement)
            found.append(usual.claim)
    except Unreadable as error:
        raise _refusal(error) from None
    return found
