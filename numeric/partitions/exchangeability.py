"""Whether a prediction rule is exchangeable, up to a number of observations."""

from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase

import sympy

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import Judged, Result, Verdict, point_text
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.eppf import PredictionRule
from finetti.symbolic.partitions.sizes import Sizes, added
from finetti.symbolic.search.prover import prove
from finetti.symbolic.shown import Shown

MAX_SIZE = 12


@dataclass(frozen=True, repr=False)
class Exchangeability(Judged, Shown):
    """If it is `refuted`, `orders` are two sequences with the same block sizes, and `probabilities` theirs."""

    verdict: Verdict
    size: int  # the number of observations reached
    orders: tuple[str, ...] = ()
    probabilities: tuple[Formula, ...] = ()
    evidence: Result | None = None  # the comparison of those two

    def __repr__(self) -> str:
        if self.evidence is None:
            return f"{self.verdict}: exchangeable up to {self.size} observations"
        found = self.evidence.counterexample
        lines = [
            f"{self.verdict}: " + (f"not exchangeable at {self.size} observations" if found else self.evidence.reason)
        ]
        lines += [f"P({order}) = {chance}" for order, chance in zip(self.orders, self.probabilities, strict=True)]
        lines += (
            [f"at {point_text(found.point)} these are {found.lhs} and {found.rhs}"] if found and found.point else []
        )
        return "\n  ".join(lines)


def exchangeability(rule: PredictionRule, size: int, settings: Settings) -> Exchangeability:
    """Every way to reach a shape must give one probability.

    By induction all sequences with the same sizes in order of appearance then agree, so one of each is extended.
    """
    if not isinstance(rule, PredictionRule):
        raise BadInput("exchangeable takes PredictionRule(old, new), or a model's prediction_rule()")
    counted(size, "up_to", 1, MAX_SIZE)

    @cache
    def doubt(relation: str, left: Formula, right: Formula) -> Result | None:
        """None if it is proved."""
        if left == right:
            return None
        statement = claim(nodes.Compare(relation, left, right), rule.domain)
        result = None if prove(statement, lambda: None) else decide(statement, settings)
        return None if result is not None and result.verdict is Verdict.PROVED else result

    def require(relation: str, left: Formula, right: int, complaint: str) -> None:
        if (result := doubt(relation, left, sympy.Integer(right))) is not None and result.counterexample:
            point = result.counterexample.point
            where = f" at {point_text(point)}; a condition may be missing" if point else ""
            raise BadInput(f"this is no prediction rule: {complaint} {result.counterexample.lhs}{where}")

    verdict = Verdict.PROVED
    reached: dict[Sizes, tuple[str, Formula]] = {(1,): ("A", sympy.S.One)}
    for total in range(2, size + 1):
        by_shape: dict[Sizes, tuple[str, Formula]] = {}
        previous, reached = reached, {}
        for sizes, (order, chance) in previous.items():
            steps = rule(*sizes) if chance != 0 else (sympy.S.Zero,) * (len(sizes) + 1)
            if chance != 0:
                require("=", sympy.Add(*steps), 1, f"after {order} its chances add up to")
            for block, step in enumerate(steps):
                grown, this = added(sizes, block), (order + ascii_uppercase[block], chance * step)
                reached.setdefault(grown, this)
                first = by_shape.setdefault(tuple(sorted(grown)), this)
                if first is this:
                    require(">=", this[1], 0, f"the probability of {this[0]} is")
                elif (result := doubt("=", first[1], this[1])) is not None:
                    if result.verdict is not Verdict.VERIFIED:
                        return Exchangeability(result.verdict, total, (first[0], this[0]), (first[1], this[1]), result)
                    verdict = Verdict.VERIFIED
    return Exchangeability(verdict, size)
