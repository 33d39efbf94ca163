"""What checking a claim found. Numbers are kept as text: exact fractions, or decimals whose digits are right."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.derivation import Expectation, Figure, Table
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.shown import Line, Shown, headed

if TYPE_CHECKING:
    from finetti.symbolic.proof.certificate import Certificate

# Pairs of a symbol or an entry, such as `n[2]`, and its exact value, both as text.
Point = tuple[tuple[str, str], ...]


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point)


class Verdict(StrEnum):
    PROVED = "proved"
    VERIFIED = "verified"
    SIMULATED = "simulated"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    SKIPPED = "skipped"

    def __repr__(self) -> str:
        return repr(self.value)


def weakest(parts: Iterable[Any]) -> Verdict:
    """Among the verdicts of the parts."""
    order = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.SIMULATED, Verdict.VERIFIED, Verdict.PROVED)
    return min((part.verdict for part in parts), key=order.index, default=Verdict.PROVED)


class Judged:
    """True if its verdict says that it holds, and false if refuted, so that `assert check(...)` can fail."""

    if TYPE_CHECKING:

        @property
        def verdict(self) -> Verdict: ...

    def __bool__(self) -> bool:
        if self.verdict in (Verdict.UNDECIDED, Verdict.SKIPPED):
            raise BadInput(f"neither true nor false, so read its verdict: {self}")
        return self.verdict is not Verdict.REFUTED


@dataclass(frozen=True)
class Counterexample(Shown):
    """An exact point of the domain and both values there. A side that diverges has the value `diverges`."""

    point: Point
    lhs: str
    rhs: str

    def __repr__(self) -> str:
        return f"<{f'at {point_text(self.point)}: ' * bool(self.point)}left {self.lhs}, right {self.rhs}>"


@dataclass(frozen=True)
class Hint(Shown):
    """A likely typo: what it is, in words, and the claim that agreed at the points tried once it was mended."""

    description: str
    mended: Claim

    def __repr__(self) -> str:
        return f"{self.description}\n  try: {self.mended}"

    def _shown(self) -> list[Line]:
        return [self.description, ("try", self.mended.statement)]


@dataclass(frozen=True, repr=False)
class Result(Judged):
    """`points` are those where the claim held, to at least `digits` digits (None: exactly, at every one).

    `excluded` are conditions under which a side has no value, and of which the verdict says nothing.
    """

    claim: Claim
    verdict: Verdict
    method: str
    reason: str = ""
    counterexample: Counterexample | None = None
    hint: Hint | None = None
    points: tuple[Point, ...] = ()
    digits: int | None = None
    excluded: tuple[Formula, ...] = ()
    certificate: "Certificate | None" = None

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.claim}"]
        domain = self.claim.domain
        if domain.stated:
            lines.append(f"given: {', '.join(map(text, domain.stated))}")
        if domain.assumed:
            lines.append(f"assumed: {', '.join(map(text, domain.assumed))}")
        if found := self.counterexample:
            lines += [f"at: {point_text(found.point)}"] if found.point else []
            lines += [f"left: {found.lhs}", f"right: {found.rhs}"]
        if self.excluded:
            lines.append(f"except where: {'; '.join(map(text, self.excluded))}")
        lines += [f"method: {self.method}"] if self.method else []
        lines += [f"reason: {self.reason}"] if self.reason else []
        if self.hint:
            lines += [f"hint: {self.hint.description}", f"try: {self.hint.mended}"]
        return "\n  ".join(lines)

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        from finetti.symbolic.latex.display import Typesetter
        from finetti.symbolic.latex.markdown import Markdown

        return Markdown(Typesetter()).result(self)


class Measured(Result):
    """A verdict on numbers that were computed or simulated, and have no formula. Its symbols only name them."""


@dataclass(frozen=True)
class CheckedStep:
    prose: str
    result: Result
    expected: Expectation = "holds"

    @property
    def as_expected(self) -> bool:
        holds = (Verdict.PROVED, Verdict.VERIFIED, Verdict.SIMULATED)
        return self.result.verdict in (holds if self.expected == "holds" else (Verdict.REFUTED,))


@dataclass(frozen=True)
class CheckedDerivation:
    """A derivation with a result for each claim. Every claim has a label: its number, if it was given none."""

    title: str
    source: str
    steps: tuple[CheckedStep | Table | Figure, ...]

    def __bool__(self) -> bool:
        """Whether every claim held or failed as expected. An undecided one raises, unless another went wrong."""
        steps = sorted(self.checked, key=lambda step: step.result.verdict is Verdict.UNDECIDED)
        return all(bool(step.result) == (step.expected == "holds") for step in steps)

    @property
    def checked(self) -> tuple[CheckedStep, ...]:
        return tuple(step for step in self.steps if isinstance(step, CheckedStep))

    @property
    def results(self) -> tuple[Result, ...]:
        return tuple(step.result for step in self.checked)

    def _repr_markdown_(self) -> str:
        from finetti.symbolic.latex.display import Typesetter
        from finetti.symbolic.latex.markdown import markdown_document

        return markdown_document([self], Typesetter())

    def __repr__(self) -> str:
        from finetti.symbolic.latex.outline import summary

        failed = (s for s in self.checked if s.expected == "fails" or not s.as_expected)
        lines = [f"{s.result.claim.label}: {s.result.verdict}{', as expected' * s.as_expected}" for s in failed]
        return headed(f"{self.title}: {summary(self.checked)}", lines)
