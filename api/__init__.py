"""Derive, evaluate, check and typeset the formulas of Bayesian predictive inference."""

from finetti.checking import check, check_derivation, exchangeable
from finetti.evaluation import evaluate, evaluator
from finetti.export import latex, report
from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.partitions.exchangeability import Exchangeability
from finetti.scripts import check_script, paper_names, papers
from finetti.symbolic.claims.claim import Claim, Relation, claim
from finetti.symbolic.claims.derivation import Derivation
from finetti.symbolic.claims.result import CheckedDerivation, Counterexample, Hint, Result, Verdict
from finetti.symbolic.errors import (
    BadInput,
    Divergent,
    EvaluationError,
    FinettiError,
    InternalError,
    NearZero,
    NotReal,
    OutOfReach,
    TimedOut,
    Undefined,
)
from finetti.symbolic.formula.convert import as_formula as formula
from finetti.symbolic.formula.convert import hyper
from finetti.symbolic.partitions.eppf import EPPF, PredictionRule
from finetti.symbolic.partitions.models import ewens, fisher, pitman_yor
from finetti.symbolic.partitions.sizes import shapes
from finetti.symbolic.special.stirling import gfc, gstirling, stirling1, stirling2

__all__ = [
    "EPPF",
    "BadInput",
    "CheckedDerivation",
    "Claim",
    "Counterexample",
    "Derivation",
    "Divergent",
    "Evaluation",
    "EvaluationError",
    "Evaluator",
    "Exchangeability",
    "FinettiError",
    "Hint",
    "InternalError",
    "NearZero",
    "NotReal",
    "OutOfReach",
    "PredictionRule",
    "Relation",
    "Result",
    "TimedOut",
    "Undefined",
    "Verdict",
    "check",
    "check_derivation",
    "check_script",
    "claim",
    "evaluate",
    "evaluator",
    "ewens",
    "exchangeable",
    "fisher",
    "formula",
    "gfc",
    "gstirling",
    "hyper",
    "latex",
    "paper_names",
    "papers",
    "pitman_yor",
    "report",
    "shapes",
    "stirling1",
    "stirling2",
]
