"""Pearson's test of fit for draws that reinforce each other."""

from collections.abc import Sequence
from dataclasses import dataclass

from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.layout import Report
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.template import fill
from finetti.symbolic.rescaled.inputs import Expr

_FEWEST = 5  # the usual rule for an expected count, here for the effective one


@dataclass(frozen=True, repr=False)
class InflatedPearsonTest(Report):
    """Both p-values come from limit laws. `naive_p_value` takes the draws to be independent."""

    n: int
    df: int
    statistic: Evaluation
    inflation: Evaluation
    p_value: Evaluation
    naive_p_value: Evaluation
    too_short: bool

    def _headline(self) -> tuple[str, list[str]]:
        return f"Pearson's test of {self.n} draws from a rescaled urn", [
            f"statistic: {self.statistic}; degrees of freedom: {self.df}",
            f"inflation: {self.inflation}",
            f"p-value in the limit law: {self.p_value}",
            f"if the draws were independent: {self.naive_p_value}",
            *[f"The limit law may be poor: an expected count is below {_FEWEST} times the inflation."] * self.too_short,
        ]


def pearson_test(counts: Sequence[int], p: Sequence[Expr], inflation: Expr, digits: int) -> InflatedPearsonTest:
    if not (n := sum(counts)) or 0 in p:
        raise BadInput("Pearson's statistic needs a draw, and a positive weight in b for every colour")
    statistic = sum((count - n * share) ** 2 / (n * share) for count, share in zip(counts, p, strict=True))
    tail = "uppergamma(df/2, x/2)/gamma(df/2)"
    values = (
        Evaluator(fill(template, x=x, df=len(p) - 1), (), Settings(digits, 60, "auto")).detailed()
        for template, x in (("x", statistic), ("x", inflation), (tail, statistic / inflation), (tail, statistic))
    )
    shown, factor, corrected, naive = values
    return InflatedPearsonTest(n, len(p) - 1, shown, factor, corrected, naive, bool(n * min(p) < _FEWEST * inflation))
