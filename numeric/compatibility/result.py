"""What was found about a model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy

from finetti.numeric.compatibility.law import Law
from finetti.numeric.compatibility.numbers import Numbers, written
from finetti.numeric.compatibility.region import Region, where
from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.result import Result, Verdict, point_text
from finetti.symbolic.compatibility.inverses import Expr
from finetti.symbolic.compatibility.model import Model
from finetti.symbolic.errors import BadInput, EvaluationError, NearZero, TimedOut
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.shown import Shown, markdown_list, typeset

DIGITS, TIMEOUT = 15, 120.0
_IN_PARTS = "v''/2 + m'^2 - g - g'*v'/(4*g), in the mean m, the variance v and the metric g"


def _is_long(residual: Formula) -> bool:
    return len(text(residual)) > 240


@dataclass(frozen=True)
class Working:
    """What later questions start from, in SymPy's classes. A `tabulated` metric has its numbers from `numbers`."""

    law: Law
    pairs: Region
    tau: Expr
    numbers: Numbers | None
    tabulated: bool


@dataclass(frozen=True, repr=False)
class ModelValues(Shown):
    """The quantities at one point. One that is None has its reason in `missing`, unless it needs a value of tau."""

    mean: Evaluation | None = None
    variance: Evaluation | None = None
    metric: Evaluation | None = None
    residual: Evaluation | None = None
    distance_squared: Evaluation | None = None
    missing: tuple[tuple[str, str], ...] = ()

    def lines(self) -> dict[str, str]:
        found = {name: str(number) for name, number in vars(self).items() if isinstance(number, Evaluation)}
        return found | dict(self.missing)

    def __repr__(self) -> str:
        return "\n".join(f"{name.replace('_', ' ')}: {line}" for name, line in self.lines().items())


@dataclass(frozen=True, repr=False)
class Compatibility:
    """Formulas in the parameter; the distance is also in `model.other`. One without a closed form holds an integral.

    `residuals` and `equations` are those of (43) and (44). `checks` are the claims that the formulas rest on.
    """

    model: Model
    mean: Formula
    variance: Formula
    distance_squared: Formula | None
    metric: Formula
    residuals: tuple[Formula | None, ...]
    equations: tuple[Result, ...]
    checks: tuple[Result, ...]
    notes: tuple[str, ...]
    working: Working = field(compare=False)

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(result.verdict for result in self.equations)

    def at(self, values: Mapping[Any, Any], digits: int = DIGITS, *, timeout: float | None = TIMEOUT) -> ModelValues:
        """The numbers at these values of the parameters. With a value for tau, they include the squared distance."""
        settings, point = Settings(digits, timeout, "auto"), self._point(values)
        return last_within(timeout, lambda: self._values(point, settings))

    def _point(self, values: Mapping[Any, Any]) -> dict[Formula, Any]:
        point = {as_formula(name): as_sympy(as_formula(number)) for name, number in values.items()}
        if unknown := sorted(map(str, set(point) - self.model.symbols - {self.model.other})):
            raise BadInput(f"{unknown[0]} is not a parameter of the model; leave it out")
        if missing := sorted(map(str, self.model.symbols - set(point))):
            raise BadInput(f"no value is given for {', '.join(missing)}; give a number for each parameter")
        if any(not number.is_number or (self.working.numbers and not number.is_Rational) for number in point.values()):
            raise BadInput(f"each value must be a {'rational ' * bool(self.working.numbers)}number")
        pairs = self.working.pairs
        both = {pairs.symbols[name]: x for name, x in {self.model.other: point[self.model.parameter], **point}.items()}
        if not pairs.holds(both):
            raise BadInput(
                f"the conditions {', '.join(map(text, pairs.conditions))} do not hold{where(point)}; "
                "choose values that meet them"
            )
        return point

    def _values(self, point: dict[Formula, Any], settings: Settings) -> Iterator[ModelValues]:
        formulas = {"mean": self.mean, "variance": self.variance, "metric": self.metric, "residual": self.residuals[1]}
        formulas |= {"distance_squared": self.distance_squared} if self.model.other in point else {}
        working, found, missing = self.working, {}, dict.fromkeys(formulas, "the time limit passed")
        own = {symbol: point[name] for name, symbol in working.law.region.symbols.items()}
        balls = None
        for name, formula in formulas.items():
            try:
                if (
                    working.numbers
                    and formula is None
                    and name == "distance_squared"
                    and point[self.model.other] != point[self.model.parameter]
                ):
                    found[name] = written(working.numbers.distance(own, point[self.model.other], settings), settings)
                elif working.numbers and working.tabulated and name in ("metric", "residual"):
                    balls = balls or working.numbers.equation(own, settings)
                    found[name] = written(balls[0 if name == "metric" else -1], settings)
                elif formula is None and name == "residual":
                    raise EvaluationError(self.equations[1].reason)
                else:
                    formula = sympy.S.Zero if formula is None else formula
                    found[name] = Evaluator(formula, [*point], settings).detailed(*point.values())
                del missing[name]
            except TimedOut:
                break
            except EvaluationError as error:
                missing[name] = f"smaller than {error.bound}" if isinstance(error, NearZero) else str(error)
            yield ModelValues(**found, missing=tuple(missing.items()))

    def _rows(self) -> list[tuple[str, Formula]]:
        rows = [
            ("mean", self.mean),
            ("variance", self.variance),
            ("distance squared", self.distance_squared),
            ("metric", self.metric),
        ]
        return [row for row in rows if row[1] is not None]

    def _verdict_lines(self, result: Result) -> list[str]:
        lines = []
        if found := result.counterexample:
            lines.append(f"at: {point_text(found.point) or 'every point'}, left {found.lhs}, right {found.rhs}")
        return [*lines, f"method: {result.method}" if result.method else f"reason: {result.reason}"]

    def __str__(self) -> str:
        lines = [f"{name}: {text(formula)}" for name, formula in self._rows()]
        for result, residual in zip(self.equations, self.residuals, strict=True):
            lines.append(f"{result.claim.source} {result.verdict}")
            details = [] if residual is None else [f"residual: {_IN_PARTS if _is_long(residual) else text(residual)}"]
            lines += [f"  {line}" for line in (*details, *self._verdict_lines(result))]
        return "\n".join((*lines, *(f"note: {note}" for note in self.notes)))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        lines = [typeset("{}: {}", *row) for row in self._rows()]
        for result, residual in zip(self.equations, self.residuals, strict=True):
            head, details = f"{result.claim.source} {result.verdict}", "; ".join(self._verdict_lines(result))
            if residual is None:
                lines.append(f"{head}; {details}")
            else:
                shown = _IN_PARTS if _is_long(residual) else residual
                lines.append(typeset("{}, with the residual {}; {}", head, shown, details))
        return markdown_list("Compatibility equations", [*lines, *(f"note: {note}" for note in self.notes)])
