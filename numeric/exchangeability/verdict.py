"""Whether a law satisfies a model's conditions of partial exchangeability."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement
from math import comb, prod

import sympy

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Counterexample, Judged, Result, Verdict, point_text
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.exchangeability.conditions import Cells, ExchangeabilityConditions, listed
from finetti.symbolic.exchangeability.laws import ExchangeableLaw, Requirement, all_cells, total
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.goal import is_empty
from finetti.symbolic.shown import Shown

_MAX_COMPARISONS = 1_000_000


@dataclass(frozen=True, repr=False)
class PartialExchangeability(Judged, Shown):
    """If it is `refuted`, `sequences` are two that should be equally likely, and `probabilities` are theirs.

    A law that puts mass on a structural zero is refuted by one sequence.
    """

    verdict: Verdict
    reason: str
    levels: tuple[int, ...]
    sequences: tuple[Cells, ...] = ()
    probabilities: tuple[Formula, ...] = ()
    evidence: Result | None = None  # the comparison that failed, or was not decided

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {self.reason}"]
        for cells, chance in zip(self.sequences, self.probabilities, strict=True):
            lines.append(f"P({listed(cells, self.levels)}) = {chance}")
        if self.evidence is not None and (found := self.evidence.counterexample) and found.point:
            lines.append(f"at {point_text(found.point)} the sides are {found.lhs} and {found.rhs}")
        return "\n  ".join(lines)


class _Comparisons:
    """Exact comparisons on a law's domain. `doubts` gathers those that were neither proved nor refuted."""

    def __init__(self, law: ExchangeableLaw, settings: Settings) -> None:
        self.law, self.settings = law, settings
        self.doubts: list[Result] = []
        self.failure = cache(self._failure)

    def _claim(self, left: Formula, relation: str, right: Formula) -> Claim:
        return claim(nodes.Compare(relation, as_formula(left), as_formula(right)), self.law.given)

    def _failure(self, left: Formula, relation: str, right: Formula) -> Result | None:
        if left == right and relation == "=":
            return None
        if isinstance(left, sympy.Rational) and isinstance(right, sympy.Rational):
            if sympy.sign(left - right) in nodes.RELATIONS[relation]:
                return None
            if not self.law.given:
                found = Counterexample((), str(left), str(right))
                return Result(self._claim(left, relation, right), Verdict.REFUTED, "exact arithmetic", "", found)
        result = decide(self._claim(left, relation, right), self.settings)
        if result.verdict in (Verdict.VERIFIED, Verdict.UNDECIDED):
            self.doubts.append(result)
        return result if result.verdict is Verdict.REFUTED else None

    def require(self, need: Requirement) -> None:
        if (result := self.failure(need.left, need.relation, need.right)) is not None and (
            found := result.counterexample
        ):
            where = f" at {point_text(found.point)} (a condition may be missing)" if found.point else ""
            raise need.complaint(found.lhs, found.rhs, where)


def _pairs(conditions: ExchangeabilityConditions, tail: int, independent: bool) -> Iterator[tuple[Cells, Cells]]:
    """Sequences that must be equally likely.

    Under a prior, E(p^x - p^y)^2 = P(xx) - 2 P(xy) + P(yy). So if x ~ y holds before x and before y, then
    p^x = p^y almost surely, and it holds before anything. For one table P(x) = P(y) says so already.
    """
    for length in range(tail + 1):
        for rest in combinations_with_replacement(conditions.model.cells, length):
            yield from ((exchange.left + rest, exchange.right + rest) for exchange in conditions)
    for exchange in () if independent else conditions:
        yield from ((exchange.left + rest, exchange.right + rest) for rest in (exchange.left, exchange.right))


def judge(
    law: ExchangeableLaw, conditions: ExchangeabilityConditions, tail: int, settings: Settings
) -> PartialExchangeability:
    model = conditions.model
    if law.levels != model.levels and not (
        prod(law.levels) == model.size and 1 in map(len, (law.levels, model.levels))
    ):
        raise BadInput(f"the law is on a table of the shape {law.levels}, and the model on one of {model.levels}")
    tail = counted(tail, "the tail, in observations,")
    if is_empty(Domain(law.given), lambda: None):
        raise BadInput("no point satisfies the conditions of the law; see that they do not contradict each other")
    tail = 0 if law.extendible or not conditions else tail
    if comb(len(model.cells) + tail, tail) * len(conditions) > _MAX_COMPARISONS:
        raise OutOfReach(f"that takes more than {_MAX_COMPARISONS:,} comparisons; try a shorter tail")
    places = {cell: place for place, cell in enumerate(all_cells(model.levels))}
    comparisons, zero = _Comparisons(law, settings), sympy.S.Zero

    def chance(cells: Cells) -> Formula:
        return law.rule(Counter(sorted(places[cell] for cell in cells)))

    def vet(cells: Cells) -> None:
        """A user's function must be a law at least where the verdict leans on it."""
        if law.from_function:
            name, further = listed(cells, model.levels), total(chance((*cells, cell)) for cell in places)
            comparisons.require(Requirement(f"P({name})", chance(cells), ">=", zero))
            comparisons.require(Requirement(f"the sum over x of P({name}, x)", further, "=", chance(cells)))

    def refuted(reason: str, evidence: Result, *sequences: Cells) -> PartialExchangeability:
        for cells in sequences:
            vet(cells)
        chances = tuple(map(chance, sequences))
        return PartialExchangeability(Verdict.REFUTED, reason, model.levels, sequences, chances, evidence)

    for need in law.requirements:
        comparisons.require(need)
    for cells in [(model.cells[0],), *(exchange.left for exchange in conditions.exchanges[:1])]:
        vet(cells)
    for cell in sorted(model.zeros):
        if (failure := comparisons.failure(chance((cell,)), "=", zero)) is not None:
            return refuted("a structural zero can occur", failure, (cell,))
    for left, right in _pairs(conditions, tail, law.independent):
        if (failure := comparisons.failure(chance(left), "=", chance(right))) is not None:
            return refuted("these sequences should be equally likely", failure, left, right)
    return _unrefuted(law, conditions, tail, comparisons.doubts)


def _unrefuted(
    law: ExchangeableLaw, conditions: ExchangeabilityConditions, tail: int, doubts: list[Result]
) -> PartialExchangeability:
    held = "the condition holds" if len(conditions) == 1 else f"all {len(conditions)} conditions hold"
    result = PartialExchangeability(Verdict.PROVED, f"{held} at every length", conditions.model.levels)
    if (unknown := next((doubt for doubt in doubts if doubt.verdict is Verdict.UNDECIDED), None)) is not None:
        reason = f"{unknown.claim} was not decided: {unknown.reason}"
        return replace(result, verdict=Verdict.UNDECIDED, reason=reason, evidence=unknown)
    if not law.extendible:
        reason = f"{held} with up to {tail} more observation{'s' * (tail != 1)}; a proof needs an extendible law"
        return replace(result, verdict=Verdict.VERIFIED, reason=reason)
    if doubts:
        reason = f"{held} at the points tried; {doubts[0].claim} was not proved"
        return replace(result, verdict=Verdict.VERIFIED, reason=reason, evidence=doubts[0])
    return replace(result, reason=result.reason + ", if the function comes from a prior as stated" * law.from_function)
