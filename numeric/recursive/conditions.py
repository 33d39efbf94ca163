"""The verdicts on a kernel and on the range of the weights."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.layout import Report
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Judged, Result, Verdict, point_text, weakest
from finetti.symbolic.errors import BadInput, EvaluationError, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.recursive.kernels import Demand, Line, Shape, demand
from finetti.symbolic.recursive.weights import Weights, k, n

DIGITS = 20
_FIRST_WEIGHTS = 32
_MOST_PASSED = 3
_SHIFT = nodes.Over(nodes.Call("sqrt", 2), 1009)


@dataclass(frozen=True, repr=False)
class PredictiveHypothesis(Judged, Report):
    """A hypothesis of the limit theorem. `checks` are the claims that its verdict rests on, and hold any witness."""

    statement: str
    verdict: Verdict
    reason: str
    checks: tuple[Result, ...] = ()

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.VERIFIED)

    def _headline(self) -> tuple[str, list[str]]:
        return f"{self.verdict}: {self.statement}", [self.reason]


@dataclass(frozen=True)
class Judge:
    """Checks claims under the conditions on the parameters."""

    domain: Domain
    timeout: float | None

    def __call__(self, relation: Formula, *more: Formula) -> Result:
        """Only the conditions that bear on the relation go with it."""
        symbols = set(relation.free_symbols)
        for _ in self.domain.stated:
            symbols.update(*(c.free_symbols for c in self.domain.stated if c.free_symbols & symbols))
        stated = claim(relation, [*(c for c in self.domain.stated if c.free_symbols & symbols), *more])
        plain = not symbols and not relation.has(nodes.Call, nodes.Binder, nodes.Power, nodes.Cases)
        gap = as_sympy(nodes.difference(stated.lhs, stated.rhs)) if plain else sympy.nan
        if gap.is_Rational and (gap.p > 0) - (gap.p < 0) in nodes.RELATIONS[relation.relation]:
            return Result(stated, Verdict.PROVED, "exact arithmetic")
        return decide(stated, Settings(DIGITS, self.timeout, "auto"))

    def almost_everywhere(self, wanted: Demand, shape: Shape | None = None, *passed: Formula) -> Result:
        """A failure at one point has no mass. It counts if it comes back at an unremarkable point close by."""
        inside = [test for v in wanted.variables for test in shape.inside(v)] if isinstance(shape, Line) else []
        inside += [nodes.Member(k, "Naturals")] * (k in wanted.relation.free_symbols)
        result = self(wanted.relation, *inside, *passed)
        if not result.counterexample or not wanted.variables:
            return result
        point = {as_formula(name): as_formula(value) for name, value in result.counterexample.point}
        for way in (1, -1):
            moved = {
                v: nodes.number(as_sympy(point[v]) + way * as_sympy(fill(f"1/{1009 + 214 * i}")))
                for i, v in enumerate(wanted.variables)
                if v in point
            }
            near = point | moved
            outside = any(as_sympy(nodes.substitute(test, near)) is sympy.false for test in inside)
            if not outside and self(nodes.substitute(wanted.relation, near)).verdict is Verdict.REFUTED:
                return result
        if len(free := point.keys() & wanted.variables) == 1 and len(passed) < _MOST_PASSED:
            return self.almost_everywhere(wanted, shape, *passed, *(nodes.Compare("!=", v, point[v]) for v in free))
        # The hunt tries fractions, and may meet such points again and again. An irrational shift avoids them all.
        shift = {v: nodes.Plus(v, _SHIFT) for v in wanted.variables}
        return self(*(nodes.substitute(part, shift) for part in (wanted.relation, *inside)))

    def all_of(self, demands: Iterable[Demand], shape: Shape | None = None) -> tuple[tuple[Result, ...], str]:
        """The checks up to the first that fails, and the words for that failure or else for the first doubt."""
        checks, words = [], ""
        for wanted in demands:
            checks.append(result := self.almost_everywhere(wanted, shape))
            if found := result.counterexample:
                moved = f", with {_SHIFT} added to each variable" * result.claim.statement.has(_SHIFT)
                at = f" (at {point_text(found.point)}{moved})" if found.point else ""
                return tuple(checks), wanted.failure + at
            if result.verdict is Verdict.UNDECIDED:
                words = words or f"{result.claim} is open: {result.reason}"
        return tuple(checks), words


def kernel_condition(shape: Shape, judge: Judge) -> PredictiveHypothesis:
    """What is no probability at all is bad input."""
    laws, doubt = judge.all_of(shape.laws(), shape)
    if weakest(laws) is Verdict.REFUTED:
        raise BadInput(doubt)
    checks, words = judge.all_of(shape.conditional(), shape)
    reason = "it is in balance with the base law, and the same at every point that it can draw"
    verdict = weakest((*laws, *checks))
    statement = "the kernel is a conditional distribution for the base law, condition (3)"
    return PredictiveHypothesis(statement, verdict, words or doubt or reason, (*laws, *checks))


def _in_range(q: Formula, name: str) -> Iterator[Demand]:
    yield demand(q, ">", 0, f"{name} is {q}, which is not positive")
    yield demand(q, "<", 1, f"{name} is {q}, which is not below 1")


def weight_range(weights: Weights, judge: Judge) -> PredictiveHypothesis:
    """Weights that are seen to leave the range are bad input."""
    outside = "the weights must lie strictly between 0 and 1, and "
    if weights.length:
        checks, words = judge.all_of(d for i in range(weights.length) for d in _in_range(weights.at(i), f"q_{i}"))
    else:
        if weights.formula.free_symbols <= {n}:
            _refuse_gaps(weights, range(_FIRST_WEIGHTS), outside, judge.timeout)
        indexed = Judge(Domain((*judge.domain.stated, nodes.Member(n, "Naturals0"))), judge.timeout)
        checks, words = indexed.all_of(_in_range(weights.formula, "q_n"))
    if (verdict := weakest(checks)) is Verdict.REFUTED:
        advice = "; restrict the parameters with given=" * bool(weights.formula.free_symbols - {n})
        raise BadInput(outside + words + advice)
    if gaps := [*dict.fromkeys(gap for check in checks for gap in check.excluded)]:
        if weights.formula.free_symbols <= {n}:
            _refuse_gaps(weights, _whole_roots(gaps), outside, judge.timeout)
        verdict, words = Verdict.UNDECIDED, f"q_n may have no value where {' or '.join(map(str, gaps))}"
    return PredictiveHypothesis("0 < q_n < 1", verdict, words or "at every n from 0 on", checks)


def _whole_roots(gaps: Iterable[Formula]) -> list[int]:
    sides = (as_sympy(nodes.difference(gap.left, gap.right)) for gap in gaps if isinstance(gap, nodes.Compare))
    roots = (root for side in sides if side.has(n) and side.is_polynomial(n) for root in sympy.roots(side, n))
    return sorted(int(root) for root in roots if root.is_Integer and root >= 0)


def _refuse_gaps(weights: Weights, places: Iterable[int], outside: str, timeout: float | None) -> None:
    """The checker passes over a point where a formula has no value."""
    q = Evaluator(weights.formula, (n,), Settings(6, timeout, "auto"))
    for i in places:
        try:
            q(i)
        except Undefined as error:
            raise BadInput(f"{outside}{weights} has no value at n = {i} ({error}); n starts at 0") from None
        except EvaluationError:
            return
