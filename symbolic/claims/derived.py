"""Another form of an expression, with the check of the claim that the two are equal."""

from dataclasses import dataclass

from finetti.symbolic.claims.result import Result, Verdict
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text


@dataclass(frozen=True, repr=False)
class Derived(Result):
    """For a recurrence, `recurrence` is the claim with S[n] for the expression, and `first_values` start it."""

    recurrence: Formula | None = None
    first_values: tuple[Formula, ...] = ()

    @property
    def expression(self) -> Formula | None:
        """The form that was found, which is the right side of the claim; None if the verdict is `undecided`."""
        return None if self.verdict is Verdict.UNDECIDED else self.claim.rhs

    def __str__(self) -> str:
        if self.expression is None:
            return f"{self.verdict}: {text(self.claim.lhs)}\n  reason: {self.reason}"
        lines = [super().__str__()]
        lines += [f"recurrence: {text(self.recurrence)}"] if self.recurrence is not None else []
        lines += [f"first values: {', '.join(map(text, self.first_values))}"] if self.first_values else []
        return "\n  ".join(lines)

    __repr__ = __str__
