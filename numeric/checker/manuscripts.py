"""The verdict on a link of a manuscript. It is refuted only if nothing that we supplied can be to blame."""

from collections.abc import Sequence
from dataclasses import replace

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.result import Result, Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.text import text
from finetti.symbolic.manuscript.links import Reading


def _decided(reading: Reading, settings: Settings) -> Result:
    try:
        return decide(reading.claim, settings)
    except BadInput as error:
        return Result(reading.claim, Verdict.UNDECIDED, "", str(error))


def decide_link(settings: Settings, comment: str, readings: Sequence[Reading]) -> Result:
    """`comment` is the shape of a comment in this kind of file, with {} for its text."""
    usual, *others = readings
    result, doubts = _decided(usual, settings), [*usual.doubts]
    for other in others if result.verdict in (Verdict.REFUTED, Verdict.UNDECIDED) else ():
        found, departure = _decided(other, settings), " or ".join(other.unusual)
        if found.verdict in (Verdict.PROVED, Verdict.VERIFIED):
            note = f"it holds only if one does not read {departure}; brackets would make that plain"
            return replace(found, reason="; ".join(filter(None, (found.reason, note))))
        doubts += [f"it may hold if one does not read {departure}"] * (found.verdict is Verdict.UNDECIDED)
    if result.verdict is not Verdict.REFUTED or not (doubts or usual.guesses):
        return result
    if usual.guesses:
        line = comment.format(f"finetti: given {'; '.join(map(text, usual.guesses))}")
        doubts.append(f"the domain is guessed; if it is right, this line before the display settles it: {line}")
    reason = "; ".join(filter(None, (result.reason, f"it fails, but {', and '.join(doubts)}")))
    return replace(result, verdict=Verdict.UNDECIDED, reason=reason)
