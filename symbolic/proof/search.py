"""The search for a proof: split the domain wherever the normal form asks for a sign."""

from collections.abc import Callable

import sympy

from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.certificate import Certificate, Goal, accepts
from finetti.symbolic.proof.facts import Split
from finetti.symbolic.proof.ratio import Stuck

_MAX_DEPTH = 10


def prove(claim: Claim, tick: Callable[[], None]) -> Certificate | None:
    """A certificate that the checker has accepted, or None. `tick` is called often, and may raise to stop it."""
    certificate = _search(Goal.of(claim, tick), _MAX_DEPTH)
    return certificate if certificate and accepts(claim, certificate, tick) else None


def is_zero(formula: Formula, tick: Callable[[], None]) -> bool:
    """Whether a formula without symbols, known to have a value, is provably 0."""
    return prove(Claim(formula, Relation.EQUAL, sympy.S.Zero, Domain()), tick) is not None


def _search(goal: Goal, depth: int) -> Certificate | None:
    try:
        return next((Certificate(reflect=r) for r in (False, True) if goal.is_settled(r)), None)
    except Split as needed:
        try:
            split = as_formula(goal.normal_form().formula(needed.ratio))
        except Stuck:
            return None
    if not depth or not split.free_symbols:
        return None
    cases = []
    for case in reversed(goal.cases(split)):  # the positive case is the likeliest to fail
        if (found := _search(case, depth - 1)) is None:
            return None
        cases.append(found)
    return Certificate(split, tuple(reversed(cases)))
