"""Shorter forms that the normal form suggests. They are guesses until a claim that states them is checked."""

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.normal_form import NormalForm
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.terms import NoValue

_MAX_GUESSES = 8


def as_rational(formula: Formula, domain: Domain) -> Formula | None:
    """A factored SymPy rational function that equals the formula away from the edges of the domain, if there is one."""
    try:
        for _ in range(_MAX_GUESSES):
            facts = NormalForm([formula], domain, lambda: None)
            try:
                ratio = facts.ratio(facts.settled(formula))
            except Split as split:
                domain = Domain((*domain.conditions, nodes.Compare(">", split.formula, 0)))
                continue
            content, factors = ratio.factors()
            powers = []
            for factor, multiplicity in factors:  # 1 - alpha, and not -(alpha - 1)
                way = -1 if facts.region.signs(factor) == {-1} else 1
                content *= way ** (multiplicity % 2)
                powers.append(as_sympy(facts.formula(factor * way)) ** multiplicity)
            return sympy.Mul(as_sympy(facts.formula(facts.one * content)), *powers)
    except (Stuck, NoValue, BadInput):  # the last for a number too large to write out
        pass
    return None
