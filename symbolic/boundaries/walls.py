"""The probability that a walk never reaches a wall, if it moves by single steps toward the wall or away from it."""

from dataclasses import dataclass

import sympy

from finetti.symbolic.boundaries.rule import p
from finetti.symbolic.formula.nodes import Formula


@dataclass(frozen=True)
class Survival:
    """As p runs from 0 to `end`, a step toward the wall has the chance `toward`, and the walk survives with
    probability `value`. At any greater chance it does not survive."""

    toward: Formula
    value: Formula
    end: Formula


def survival(distance: int, toward: int, away: int) -> Survival:
    """The steps have these lengths, one of which is 1."""
    if away == 1:
        # Takacs' formula: it solves f(x) = p f(x - toward) + q f(x + 1), with f(1) = drift/q by the ballot theorem.
        q, terms = 1 - p, range((distance - 1) // (toward + 1) + 1)
        scale = sum((-p) ** j * q ** (j * toward) * sympy.binomial(distance - 1 - j * toward, j) for j in terms)
        return Survival(p, (1 - (toward + 1) * p) * scale / q**distance, sympy.Rational(1, toward + 1))
    # The chance z of ever coming one step nearer solves z = t + (1 - t) z^(away + 1), which is solved for t instead.
    return Survival(1 - 1 / sum(p**j for j in range(away + 1)), 1 - p**distance, sympy.S.One)
