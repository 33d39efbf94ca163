"""The steps of a proof. Each checks its side conditions, and gives the goals from which its own goal follows."""

from finetti.symbolic.proof.steps.analytic import Coefficients, DifferentialEquation
from finetti.symbolic.proof.steps.base import Pairs, Step
from finetti.symbolic.proof.steps.changes import Cut, Substitute, Swap
from finetti.symbolic.proof.steps.induction import Induct, Recall
from finetti.symbolic.proof.steps.logic import Cases, Cite, Inside, Lookup, Residues, Rewrite, Settle, Widen
from finetti.symbolic.proof.steps.primitives import Antiderivative, Telescope

__all__ = [
    "Antiderivative",
    "Cases",
    "Cite",
    "Coefficients",
    "Cut",
    "DifferentialEquation",
    "Induct",
    "Inside",
    "Lookup",
    "Pairs",
    "Recall",
    "Residues",
    "Rewrite",
    "Settle",
    "Step",
    "Substitute",
    "Swap",
    "Telescope",
    "Widen",
]
