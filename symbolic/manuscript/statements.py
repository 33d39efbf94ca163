"""A display as chains of relations, each with the conditions written after it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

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
        return [trimmed(self.found[a + 1 : b]) for a, b in zip(cuts, cuts[1:], strict=False)]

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


def statements(found: list[Token]) -> list[Statement]:
    made: list[Statement] = []
    waiting: list[Statement] = []  # those that the next condition is for
    in_conditions = False
    for lead, written in _clauses(
        [token for token in found if token.value not in (r"\square", r"\blacksquare", r"\qed")]
    ):
        clause, words = trimmed(written), [t.value for t in lead if t.kind in ("SEP", "WORDS")]
        remarks = [t.value for t in lead if t.kind == "WORDS" and not _REMARK.fullmatch(t.value)]
        remarks += [word for word in words if word in ("or", "not", "otherwise", "else") and not in_conditions]
        new_row, last = any(t.kind == "ROW" for t in lead), made[-1] if made else None
        if last:
            last.closed |= any(t.kind in ("SEP", "STOP", "WORDS") for t in lead)
        introduced = any(word.split()[0].lower() in _LEADS_CONDITION for word in words)
        if not clause or (last and _is_number(clause)):
            pass
        elif last and _is_aside(clause):
            last.remarks += [t.value for t in clause if t.kind == "WORDS" and not _REMARK.fullmatch(t.value)]
        elif last and not introduced and (new_row or not words) and _continues(last, written, new_row):
            repeated = (
                trimmed(last.found)[-1][:2] == clause[0][:2] and clause[0].kind in _OPERATORS and clause[0].value != "-"
            )
            last.found = [*trimmed(last.found), Token("ROW", "row"), *clause[repeated:]]
            last.closed, in_conditions = False, False
            waiting += [last] * (last not in waiting)
        elif last and (introduced or _is_condition(clause, new_row, last.closed)):
            joiner = Token("SEP", "or" if "or" in words else ",")
            for statement in waiting:
                if in_conditions and statement.conditions and not (introduced and "or" not in words):
                    statement.conditions[-1] = [*statement.conditions[-1], joiner, *clause]
                else:
                    statement.conditions.append(clause)
            in_conditions = True
        else:
            made.append(Statement(clause, remarks=[word for word in words if word in _LEADS_CONDITION]))
            waiting, in_conditions = [*([] if in_conditions else waiting), made[-1]], False
        for statement in waiting:
            statement.remarks += remarks
    return made


def _is_number(clause: list[Token]) -> bool:
    """An equation number that was typed by hand."""
    return [t.value if t.kind != "NUM" else "" for t in clause] == ["(", "", ")"]


def _is_aside(clause: list[Token]) -> bool:
    """Words in brackets, with no relation among them."""
    is_worded = clause[0].value == "(" and clause[-1].value == ")" and trimmed(clause[1:])[0].kind == "WORDS"
    return is_worded and not any(token.kind == "REL" for token in clause)


def _continues(last: Statement, written: list[Token], new_row: bool) -> bool:
    clause, before = trimmed(written), trimmed(last.found)[-1]
    if before.kind in _OPERATORS or clause[0].kind in ("REL", "OP"):
        return True
    if last.closed or not new_row:
        return False
    relations = _relations(clause)
    if not relations or not last.relations:
        return True
    is_aligned = any(token.kind == "AMP" for token in clause[: relations[0]])
    return clause[0].kind == "SIGN" and not is_aligned and (clause[0].value == "+" or written[0].kind in _SPACES)


def _is_condition(clause: list[Token], new_row: bool, closed: bool) -> bool:
    places = _relations(clause)
    kinds = {clause[i].value for i in places}
    if not places:
        return not new_row or len(clause) < _LONG
    cuts = [-1, *places, len(clause)]
    longest = max(b - a - 1 for a, b in zip(cuts, cuts[1:], strict=False))
    if kinds & {":=", "=:"}:
        return False
    if "=" in kinds:
        return not new_row and places[0] == 1 and len(places) == 1
    return longest <= _LONG and (closed or not new_row)
