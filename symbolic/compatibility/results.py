"""What a prior adds to a model: formulas to first order in 1/n."""

from dataclasses import dataclass, field, fields

from finetti.symbolic.claims.result import Result, Verdict
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.shown import Shown


@dataclass(frozen=True, repr=False)
class _Formulas(Shown):
    """`checks` compare each short form with what it stands for."""

    checks: tuple[Result, ...]

    def _shown(self) -> list[tuple[str, Formula]]:
        rows = ((f.metadata.get("label"), getattr(self, f.name)) for f in fields(self))
        return [(label, formula) for label, formula in rows if label and formula is not None]

    def __str__(self) -> str:
        return "\n".join(f"{label}: {text(f)}" for label, f in self._shown())

    __repr__ = __str__


@dataclass(frozen=True, repr=False)
class PosteriorTerms(_Formulas):
    """Each is the coefficient of 1/n. `gap` is that of left minus right in (45)."""

    risk: Formula = field(metadata={"label": "predictive variance, (34)"})
    distance: Formula | None = field(metadata={"label": "mean squared distance, (35)"})
    shift: Formula = field(metadata={"label": "corrected estimator, (39)"})
    least_distance: Formula = field(metadata={"label": "least mean squared distance, (40)"})
    gap: Formula = field(metadata={"label": "gap in (45)"})
    estimator: Formula = field(metadata={"label": "estimator"})


@dataclass(frozen=True, repr=False)
class RiskTerms(_Formulas):
    """The Bayes risk is leading + first_order/n + o(1/n). The last two are known in an exponential family only."""

    leading: Formula = field(metadata={"label": "leading term, (46)"})
    first_order: Formula = field(metadata={"label": "coefficient of 1/n, (47)"})
    correction: Formula | None = field(metadata={"label": "Gamma of Lemma 1"})
    integrand: Formula | None = field(metadata={"label": "integrand of (47), without the prior"})


@dataclass(frozen=True, repr=False)
class PriorFreeConditions(_Formulas):
    """`residuals` are left minus right of (48), (49) and (50), up to o(1/n); `conditions` say that each is 0."""

    residuals: tuple[Formula, ...]
    conditions: tuple[Result, ...]

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(result.verdict for result in self.conditions)

    def _shown(self) -> list[tuple[str, Formula]]:
        return [
            (f"{c.claim.source} {c.verdict}, residual", r) for c, r in zip(self.conditions, self.residuals, strict=True)
        ]
