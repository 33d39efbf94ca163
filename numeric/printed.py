"""A column of a printed table against the values that were computed for it."""

import decimal
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import sympy

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import Counterexample, Measured, Verdict, point_text
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula


def _range(written: Any) -> tuple[Fraction, Fraction]:
    """A decimal, and half a unit in its last place."""
    try:
        number = decimal.Decimal(written if isinstance(written, str) else "")
        place = number.as_tuple().exponent
    except decimal.InvalidOperation:
        place = "n"
    if not isinstance(place, int) or abs(place) > 10**6:
        raise BadInput(f"a printed entry is a decimal given as text, so that its last place is known, not {written!r}")
    return Fraction(number), Fraction(10) ** place / 2


def compared(name: str, variable: str, entries: Mapping[Any, tuple[Evaluation, str]]) -> Measured:
    """An entry is right if the value rounds to it."""
    stated = claim((as_formula(name), sympy.Symbol("printed")))
    pairs = [*entries.values()] if isinstance(entries, Mapping) else []
    if not pairs or not all(isinstance(p, Sequence) and len(p) == 2 and isinstance(p[0], Evaluation) for p in pairs):
        raise BadInput("a column has entries, each a pair of an Evaluation and the decimal that was printed for it")
    right, wrong, doubtful = [], [], []
    for place, (value, printed) in entries.items():
        (computed, blur), (shown, slack) = _range(value.text), _range(printed)
        point = ((str(as_formula(variable)), str(as_formula(place))),)
        gap, blur = abs(computed - shown), blur * (computed != 0)
        if gap + blur <= slack:
            right.append(point)
        elif gap - blur > slack:
            wrong.append((gap, Counterexample(point, value.text, printed)))
        else:
            doubtful.append(point)
    digits = min(value.digits for value, _ in entries.values())
    method = f"{len(entries)} entries, computed to {digits} digits and rounded as printed"
    if wrong:
        reason = f"{len(wrong)} of them differ, and this one most" if len(wrong) > 1 else "no other is seen to differ"
        return Measured(stated, Verdict.REFUTED, method, reason, max(wrong, key=lambda pair: pair[0])[1])
    if doubtful:
        reason = f"at {point_text(doubtful[0])}, the computed digits leave the rounding open; compute more"
        return Measured(stated, Verdict.UNDECIDED, method, reason)
    return Measured(stated, Verdict.VERIFIED, method, points=tuple(right), digits=digits)
