"""The verdict on a link of a manuscript. It is refuted only if nothing that we supplied can be to blame."""

from collections.abc import Sequence
from dataclasses import replace

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.result import Result, Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.text import text
from finetti.symbolic.manuscript.domains import is_abbreviation
from finetti.symbolic.manuscript.links import Reading
from finetti.symbolic.manuscript.screening import MAY_BE_POSED

_HOLDS = (Verdict.PROVED, Verdict.VERIFIED)


def _decided(reading: Reading, settings: Settings) -> Result:
    try:
        return decide(reading.claim, settings)
    except BadInput as error:
        return Result(reading.claim, Verdict.UNDECIDED, "", str(error))


def _noted(result: Result, *notes: str) -> Result:
    return replace(result, reason="; ".join(filter(None, (result.reason, *notes))))


def decide_link(settings: Settings, comment: str, readings: Sequence[Reading]) -> Result:
    """`comment` is the shape of a comment in this kind of file, with {} for its text."""
    usual, *others = readings
    result, doubts = _decided(usual, settings), [*usual.doubts]
    for other in () if result.verdict in _HOLDS else others:
        found = _decided(other, settings)
        borrowed = "; ".join(map(text, other.borrowed))
        way = f"with {borrowed}, from the text" if borrowed else f"if one does not read {' or '.join(other.unusual)}"
        if found.verdict in _HOLDS and _may_replace(other, usual):
            return _noted(found, f"it holds {way}" if borrowed else f"it holds only {way}", *other.notes)
        if found.verdict is not Verdict.REFUTED:
            settled = "; a 'given' comment says which domain is meant" * bool(borrowed)
            doubts.append(f"it {'holds' if found.verdict in _HOLDS else 'may hold'} {way}{settled}")
    if result.verdict is not Verdict.REFUTED:
        return _noted(result, *usual.notes)
    if usual.looks_posed and not result.hint and MAY_BE_POSED not in doubts:  # one small change would mark a slip
        doubts.append(MAY_BE_POSED)
    if usual.guesses:
        line = comment.format(f"finetti: given {'; '.join(map(text, usual.guesses))}")
        doubts.append(f"the domain is guessed; if it is right, this line before the display settles it: {line}")
    if not doubts:
        return _noted(result, *usual.notes)
    return replace(_noted(result, f"it fails, but {', and '.join(doubts)}"), verdict=Verdict.UNDECIDED)


def _may_replace(other: Reading, usual: Reading) -> bool:
    """Conditions from the text may replace a guess, but not a stated domain; and one special value shows too little."""
    is_special = any(is_abbreviation(fact) and not fact.right.free_symbols for fact in other.borrowed)
    return not other.borrowed or (bool(usual.guesses) and not is_special)
