"""The intensities under which the largest jump is learnt from n alone, or from n and k: Theorems 3 and 4."""

from dataclasses import dataclass

import sympy

from finetti.numeric.fiducial.work import Work, derivative, holds
from finetti.numeric.layout import Report
from finetti.symbolic.claims.domain import Domain, as_conditions
from finetti.symbolic.claims.result import Result, Verdict, weakest
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.features.characterization import SLOPE, VALUE, c, postulate, renamed, solved
from finetti.symbolic.features.jumps import a, s
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.shown import typeset


@dataclass(frozen=True, repr=False)
class SufficientIntensity(Report):
    """The `equation` is in the value `lambda` and the `slope` of the intensity at `a`, and a constant `c`.

    Its general `solution` is the `intensity` under other names for the constants, which `domain` keeps integrable.
    """

    statistics: tuple[str, ...]
    equation: Formula
    solution: Formula
    intensity: Formula
    domain: Domain
    checks: tuple[Result, ...]

    @property
    def verdict(self) -> Verdict:
        return weakest(self.checks)

    def _headline(self) -> tuple[str, list[str]]:
        return f"The largest jump is learnt from {' and '.join(self.statistics)} alone", [
            typeset("equation: {}", self.equation),
            typeset("solution: {}", self.solution),
            typeset("intensity: {}, for {}", self.intensity, self.domain),
            f"{self.verdict}: {'; '.join(check.claim.label for check in self.checks)}",
        ]


def characterized(with_features: bool, timeout: float | None) -> SufficientIntensity:
    equation, general = solved(with_features)
    levy, constant = renamed(general)
    solution, intensity, work = as_formula(general), as_formula(levy), Work(timeout)
    # For a power, min(s, 1) times it is integrable where both of its ends have the right exponent.
    exponent = sympy.cancel(s * levy.diff(s) / levy)
    ends = [exponent > -2, exponent < -1] if with_features else []
    bounds = (sympy.solve_univariate_inequality(end, *exponent.free_symbols, relational=False) for end in ends)
    conditions = ["C > 0"]
    if ends:
        interval = sympy.Intersection(*bounds)
        conditions.append(f"{interval.inf} < {exponent.free_symbols.pop()} < {interval.sup}")
    domain = Domain(as_conditions(conditions))
    everywhere = Domain(as_conditions([domain, "a > 0, n in Naturals, n >= 2"]))
    residual = nodes.substitute(equation.left, {VALUE: solution, SLOPE: derivative(solution, a)})
    sides = (as_formula(side.xreplace({c: constant})) for side in postulate(levy, with_features))
    steps = {
        "it solves the equation": (residual, sympy.S.Zero, Domain(as_conditions("a > 0, c > 0, n in Naturals"))),
        "it is that solution": (fill(solution, c=constant), fill(intensity, s=a), everywhere),
        "it meets the postulate": (*sides, everywhere),
    }
    for label, (left, right, where) in steps.items():
        if not holds(result := work.tried(label, "=", left, right, where)):
            raise OutOfReach(f"the intensity {intensity} was found, but it was not confirmed that {label}: {result}")
        work.checks.append(result)
    return SufficientIntensity(("n", "k")[: 1 + with_features], equation, solution, intensity, domain, (*work.checks,))
