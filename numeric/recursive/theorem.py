"""The hypotheses of Theorem 1 of Berti, Pratelli and Rigo (2021) on the weights, and the rate d_n."""

from dataclasses import dataclass
from functools import lru_cache

import sympy

from finetti.numeric.checker.guesses import best_guess
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.numeric.layout import Grid, Report
from finetti.numeric.recursive.conditions import DIGITS, Judge, PredictiveHypothesis
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import Judged, Result, Verdict, weakest
from finetti.symbolic.errors import BadInput, EvaluationError
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.recursive.decay import Decay, Geometric, Rapid, proposals, tail_by_fractions
from finetti.symbolic.recursive.weights import Weights, k, n
from finetti.symbolic.search.deriving import Deriver
from finetti.symbolic.shown import typeset

_SUMMABLE = "the sum of (1 - q_n)^2 is finite"
_NEGLIGIBLE = "d_n sup(1 - q_(k-1), k >= n) tends to 0"
_HOLDING = (Verdict.PROVED, Verdict.VERIFIED)
_PATIENCE = 10.0  # seconds for a closed form, which only shortens an answer

Findings = tuple[PredictiveHypothesis, PredictiveHypothesis, Formula | None]


@dataclass(frozen=True, repr=False)
class PredictiveLimit(Judged, Report):
    """`rate` is d_n, and its ratio to `equivalent` tends to 1. Both are None unless the squares are summable."""

    kernel: PredictiveHypothesis
    weights: PredictiveHypothesis
    summable: PredictiveHypothesis
    negligible: PredictiveHypothesis
    rate: Formula | None
    equivalent: Formula | None

    @property
    def hypotheses(self) -> tuple[PredictiveHypothesis, ...]:
        return self.kernel, self.weights, self.summable, self.negligible

    @property
    def verdict(self) -> Verdict:
        """On the hypotheses together."""
        return weakest(self.hypotheses)

    def _headline(self) -> tuple[str, list[str]]:
        rates = [typeset("d_n = {}", self.rate), typeset("d_n ~ {}", self.equivalent)] * (self.rate is not None)
        return f"{self.verdict}: the hypotheses of the limit theorem for d_n (a_n(f) - mu(f))", rates

    def _sections(self) -> list[tuple[str, Grid]]:
        rows: Grid = [(h.statement.split(", condition")[0], str(h.verdict)) for h in self.hypotheses]
        reasons = dict.fromkeys(h.reason for h in self.hypotheses if h is self.summable or not h.holds)
        prose = " ".join(f"{reason[0].upper() if reason[1] != '_' else reason[0]}{reason[1:]}." for reason in reasons)
        return [(prose, [("Hypothesis", "Verdict"), *rows])]


@lru_cache(maxsize=256)
def closed(formula: Formula, judge: Judge) -> Formula:
    """Without its sums, products and integrals, if such a form is found quickly and passes its check."""
    if not formula.has(nodes.Binder):
        return formula
    counting = [nodes.Member(n, "Naturals0"), nodes.Member(k, "Naturals"), nodes.Compare(">=", k, 2)]
    given = [*judge.domain.stated, *(test for test in counting if test.free_symbols <= formula.free_symbols)]
    settings = Settings(DIGITS, min(_PATIENCE, judge.timeout or _PATIENCE), "auto")
    try:
        found = best_guess(claim((formula, formula), given), Deriver.closed_form, settings)
    except (BadInput, EvaluationError):
        return formula
    return found.expression if found.verdict in _HOLDING and not found.excluded else formula


def limit_theorem(
    weights: Weights, kernel: PredictiveHypothesis, in_range: PredictiveHypothesis, judge: Judge
) -> PredictiveLimit:
    weights.reach(float("inf"))
    summable, negligible, equivalent = _findings(weights.step, judge)
    rate = fill("1/sqrt(t)", t=_squares(weights, judge)) if summable.holds else None
    return PredictiveLimit(kernel, in_range, summable, negligible, rate, equivalent)


def _squares(weights: Weights, judge: Judge) -> Formula:
    try:
        tail = last_within(judge.timeout, lambda: [tail_by_fractions(weights.step)])
    except EvaluationError:
        tail = None
    if tail is None:
        return weights.squares()
    checked = judge(nodes.Compare("=", weights.squares(), tail), nodes.Member(n, "Naturals0"))
    holds = checked is not None and checked.verdict in _HOLDING and not checked.excluded
    return tail if holds else weights.squares()


def _open(reason: str, checks: tuple[Result, ...] = ()) -> Findings:
    first, second = (PredictiveHypothesis(s, Verdict.UNDECIDED, reason, checks) for s in (_SUMMABLE, _NEGLIGIBLE))
    return first, second, None


def _findings(step: Formula, judge: Judge) -> Findings:
    positive = {p for p in step.free_symbols - {n} if judge(nodes.Compare(">", p, 0)).verdict in _HOLDING}
    try:
        found = last_within(judge.timeout, lambda: [[*proposals(step, positive)]])
    except (EvaluationError, BadInput):
        found = []
    for decay in found:
        checks = tuple(map(judge, decay.limits))
        if doubts := [check for check in checks if check.verdict not in _HOLDING]:
            return _open(f"a rate would follow from {doubts[0].claim}, which is {doubts[0].verdict}", checks)
        return _consequences(decay, checks, judge)
    return _open(f"no rate of decay was found for 1 - q_n = {step}")


def _consequences(decay: Decay, checks: tuple[Result, ...], judge: Judge) -> Findings:
    def both(sums: bool, small: bool, why: str, why_not: str, *more: Result) -> Findings:
        evidence = (*checks, *more)
        verdict = weakest(evidence)
        return (
            PredictiveHypothesis(_SUMMABLE, verdict if sums else Verdict.REFUTED, why, evidence),
            PredictiveHypothesis(_NEGLIGIBLE, verdict if small else Verdict.REFUTED, why_not or why, evidence),
            decay.rate if sums else None,
        )

    if isinstance(decay, Rapid):
        return both(True, True, "the steps 1 - q_n fall faster than any power, and slower than geometrically", "")
    if isinstance(decay, Geometric):
        if (below := judge(nodes.Compare("<", decay.ratio, 1))).verdict not in _HOLDING:
            return _open(f"it depends on whether {below.claim}; say so with given=", checks)
        r = as_sympy(decay.ratio)
        limit = as_formula(sympy.sqrt(1 - r**2) / r) if r != 0 else sympy.oo
        why_not = f"one step dominates those after it: d_n (1 - q_(n-1)) tends to {limit}"
        return both(True, False, f"the ratio of successive steps 1 - q_n tends to {decay.ratio}", why_not, below)
    like = f"the steps 1 - q_n are like {decay.size}" + " in mean square" * decay.alternates
    exponent, half = decay.a if decay.critical else decay.b, fill("1/2")
    if (above := judge(nodes.Compare(">", exponent, half))).verdict in _HOLDING:
        return both(True, True, like, "", above)
    if (
        below := judge(nodes.Compare("<=" if decay.critical or decay.a == 0 else "<", exponent, half))
    ).verdict in _HOLDING:
        return both(False, False, f"{like}, so the sum of their squares diverges", "d_n does not exist", below)
    return _open(f"{like}, so it depends on whether {above.claim}; say so with given=", checks)
