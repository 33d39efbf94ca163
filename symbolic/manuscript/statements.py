"""A display as chains of relations, each with the conditions written after it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from finetti.symbolic.manuscript.tokens import ENDS_OPERAND, STARTS_OPERAND, Token, top_level

_SPACES = ("GAP", "AMP", "THIN")
_OPERATORS = ("REL", "SIGN", "OP")
_LEADS_CONDITION = {"for", "if", "when", "whenever", "where", "with", "provided", "as", "all", "any", "every", "each"}
_REMARK = re.compile(
    r"\(?(by|using|from|see|since|because|so|hence|thus|then|therefore|i\.e|and|that is)\b.*|\W*"
    r"|(?!\(?(if|for|when|under|in)\b).*\b(theorem|lemma|identity|formula|rule|definition|induction|parts|sum|series"
    r"|integral|telescop\w+|substitut\w+|expand\w*|simplif\w+|rearrang\w+|symmetry)\W*",
    re.IGNORECASE,
)
_RANDOM = re.compile(r"\ba\.\s?[se]\b|almost|in (probability|law|distribution)|stably|weakly|i\.i\.d")
_ALTERNATIVES = ("or", "not", "otherwise", "else")
_END_OF_PROOF = (r"\square", r"\blacksquare", r"\qed")
_LONG = 12  # tokens; a longer inequality is a claim and no condition


@dataclass
class Statement:
    """`remarks` are words beside it that were not understood, and may narrow what it claims."""

    found: list[Token]
    conditions: list[list[Token]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    closed: bool = False  # by a comma or a full stop

    @property
    def relations(self) -> list[Token]:
        return [self.found[i] for i in _relations(self.found)]

    @property
    def sides(self) -> list[list[Token]]:
        cuts = [-1, *_relations(self.found), len(self.found)]
        return [trimmed(self.found[a + 1 : b]) for a, b in pairwise(cuts)]

    @property
    def is_random(self) -> bool:
        return any(map(_RANDOM.search, self.remarks))


def _relations(found: list[Token]) -> list[int]:
    return [i for i in top_level(found) if found[i].kind == "REL"]


def trimmed(found: Sequence[Token]) -> list[Token]:
    solid = [i for i, token in enumerate(found) if token.kind not in (*_SPACES, "ROW")]
    return [*found[solid[0] : solid[-1] + 1]] if solid else []


def _clauses(found: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each after the commas, words and line ends that lead to it."""
    outer, lead, clause = set(top_level(found)), [Token("ROW", "row")], list[Token]()
    aligned = False  # the first & of a row only aligns it
    for i, token in enumerate(found):
        splits = token.kind in ("ROW", "STOP", "WORDS") or (token.kind == "SEP" and token.value not in ("given", ":"))
        if token.kind == "GAP" or (token.kind == "AMP" and aligned):
            before = trimmed(clause[-8:])[-1:]
            after = next((t for t in found[i + 1 : i + 9] if t.kind not in _SPACES), token)
            splits = bool(before) and before[0].kind in ENDS_OPERAND | {"BAR"} and after.kind in STARTS_OPERAND
            splits &= not (after.kind == "BAR" and sum(t.kind == "BAR" for t in clause) % 2)
        aligned = token.kind != "ROW" and (aligned or token.kind == "AMP")
        if i not in outer or not splits:
            clause.append(token)
            continue
        if trimmed(clause):
            yield lead, clause
            lead = []
        lead, clause = [*lead, token], []
    yield lead, clause


def statements(found: list[Token], is_broken: bool = False) -> list[Statement]:
    """In a display that `is_broken`, as multline is, a row goes on from the one before unless that was closed."""
    made: list[Statement] = []
    waiting: list[Statement] = []  # those that the next condition is for
    leading: list[list[Token]] = []  # the conditions before the first statement
    in_conditions = False
    for lead, written in _clauses(_unwrapped([token for token in found if token.value not in _END_OF_PROOF])):
        clause, words = trimmed(written), [t.value for t in lead if t.kind in ("SEP", "WORDS")]
        remarks = _remarks(lead) + [word for word in words if word in _ALTERNATIVES and not in_conditions]
        new_row, last = any(t.kind == "ROW" for t in lead), made[-1] if made else None
        if last:
            last.closed |= any(t.kind in ("SEP", "STOP", "WORDS") for t in lead)
        introduced = any(word.split()[0].lower() in _LEADS_CONDITION for word in words)
        may_continue = not introduced and (new_row or not words)
        if not clause or (last and _is_number(clause)):
            pass
        elif not last and (introduced or leading) and not remarks and _is_bound(clause, introduced):
            leading.append(clause)
        elif last and _is_aside(clause):
            last.remarks += _remarks(clause)
        elif last and may_continue and _continues(last, written, new_row, is_broken):
            _extend(last, clause)
            in_conditions = False
            waiting += [last] * (last not in waiting)
        elif last and (introduced or _is_condition(clause, new_row, last)):
            is_alternative = "or" in words
            for statement in waiting:
                if in_conditions and statement.conditions and (is_alternative or not introduced):
                    joiner = Token("SEP", "or" if is_alternative else "and" if "and" in words else ",")
                    statement.conditions[-1] = [*statement.conditions[-1], joiner, *clause]
                else:
                    statement.conditions.append(clause)
            in_conditions = True
        else:
            made.append(Statement(clause, [*leading], [word for word in words if word in _LEADS_CONDITION]))
            waiting, in_conditions = [*([] if in_conditions else waiting), made[-1]], False
        for statement in waiting:
            statement.remarks += remarks
    return made or [Statement(clause) for clause in leading]


def _unwrapped(found: list[Token]) -> list[Token]:
    """An array that holds all of a display only aligns it."""
    ends = [i for i, token in enumerate(found) if token.value == "array"]
    if len(ends) != 2 or trimmed(found[: ends[0]]):
        return found
    is_last = all(token.kind in ("SEP", "STOP") for token in trimmed(found[ends[1] + 1 :]))
    return found[ends[0] + 1 : ends[1]] if is_last else found


def _remarks(found: list[Token]) -> list[str]:
    return [token.value for token in found if token.kind == "WORDS" and not _REMARK.fullmatch(token.value)]


def _extend(last: Statement, clause: list[Token]) -> None:
    """An operator at the end of a row may be repeated at the start of the next."""
    before, first = trimmed(last.found), clause[0]
    is_repeated = before[-1][:2] == first[:2] and first.kind in _OPERATORS and first.value != "-"
    last.found, last.closed = [*before, Token("ROW", "row"), *clause[is_repeated:]], False


def _is_bound(clause: list[Token], introduced: bool) -> bool:
    """Like x > 1: short, and with no letter on two sides."""
    made = Statement(clause)
    is_equation = any(token.value in ("=", ":=") for token in made.relations)
    return (introduced or not is_equation) and max(map(len, made.sides)) <= _LONG and not _shares_letters(made)


def _shares_letters(made: Statement) -> bool:
    letters = [{token.value for token in side if token.kind == "NAME"} for side in made.sides]
    return any(a & b for a, b in pairwise(letters))


def _is_number(clause: list[Token]) -> bool:
    """An equation number that was typed by hand."""
    return [t.value if t.kind != "NUM" else "" for t in clause] == ["(", "", ")"]


def _is_aside(clause: list[Token]) -> bool:
    """Words in brackets, with no relation among them."""
    is_worded = clause[0].value == "(" and clause[-1].value == ")" and trimmed(clause[1:])[0].kind == "WORDS"
    return is_worded and not any(token.kind == "REL" for token in clause)


def _continues(last: Statement, written: list[Token], new_row: bool, is_broken: bool) -> bool:
    clause, before = trimmed(written), trimmed(last.found)[-1]
    if before.kind in _OPERATORS or clause[0].kind in ("REL", "OP"):
        return True
    if last.closed or not new_row:
        return False
    relations = _relations(clause)
    if not relations or not last.relations or (is_broken and clause[0].kind == "SIGN"):
        return True
    is_aligned = any(token.kind == "AMP" for token in clause[: relations[0]])
    return clause[0].kind == "SIGN" and not is_aligned and (clause[0].value == "+" or written[0].kind in _SPACES)


def _is_condition(clause: list[Token], new_row: bool, last: Statement) -> bool:
    places = _relations(clause)
    kinds = {clause[i].value for i in places}
    if not places:
        return not new_row or len(clause) < _LONG
    cuts = [-1, *places, len(clause)]
    longest = max(b - a - 1 for a, b in pairwise(cuts))
    if kinds & {":=", "=:"}:
        return False
    if "=" in kinds:
        return not new_row and places[0] == 1 and len(places) == 1
    is_another = all(token.value != "=" for token in last.relations) and _shares_letters(Statement(clause))
    return longest <= _LONG and (last.closed or not new_row) and not is_another
