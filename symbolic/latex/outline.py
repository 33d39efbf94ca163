"""What a report says, apart from the markup that it is said in."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from finetti.symbolic.claims.derivation import Figure, Table
from finetti.symbolic.claims.result import CheckedDerivation, CheckedStep, Result, Verdict
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.latex.display import Typesetter, number_formula, point_formulas
from finetti.symbolic.latex.layout import Run, flat
from finetti.symbolic.proof.account import Display, Proof

# The name of the file that holds a figure, or None if it cannot be drawn. The name needs no escaping.
Drawn = Callable[[Figure], str | None]


class Outline(ABC):
    """The methods return markup, so only `text` may be given anything that a user wrote."""

    def __init__(self, typesetter: Typesetter, drawn: Drawn | None = None, proofs: bool = False) -> None:
        self.typesetter, self.drawn, self.proofs = typesetter, drawn, proofs
        self.count = 0  # of the claims so far

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def bold(self, markup: str) -> str: ...

    @abstractmethod
    def math(self, run: Run) -> str: ...

    def cell(self, run: Run) -> str:
        return f"$\\displaystyle {flat(run)}$"

    @abstractmethod
    def heading(self, markup: str) -> str: ...

    @abstractmethod
    def display(self, formula: Formula, number: int | None) -> str: ...

    @abstractmethod
    def finding(self, paragraphs: Sequence[str]) -> str:
        """What the check found, set off from the author's own prose."""

    @abstractmethod
    def grid(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str: ...

    @abstractmethod
    def picture(self, file: str) -> str: ...

    def derivation(self, derivation: CheckedDerivation) -> Iterator[str]:
        yield self.heading(self.text(derivation.title))
        if derivation.source:
            yield self.text(derivation.source)
        if len(derivation.checked) > 1:
            yield self.text(summary(derivation.checked))
        for step in derivation.steps:
            if isinstance(step, Table):
                yield self._lead(step.label, "", step.prose)
                yield self.grid(self._cells(step.header), [self._cells(row) for row in step.rows])
            elif isinstance(step, Figure):
                yield self._lead(step.label, "", step.prose)
                yield self._figure(step)
            else:
                self.count += 1
                claim = step.result.claim
                lead = self._lead(claim.label * (not claim.label.isdigit()), claim.source, step.prose)
                yield f"{lead}\n{self.display(claim.statement, self.count)}"
                yield self.finding(list(self.findings(step.result, step.expected == "fails")))
                if self.proofs and step.result.certificate:
                    yield self.finding(list(self.proof(Proof.of(claim, step.result.certificate))))

    def proof(self, proof: Proof) -> Iterator[str]:
        for number, words in enumerate(proof.paragraphs, 1):
            parts = [self.bold(self.text(f"Step {number}.")), " "]
            for word in words:
                if isinstance(word, Display):
                    parts.append(f"\n{self.display(word.formula, None)}\n")
                elif isinstance(word, str):
                    parts.append(" " * word.startswith(" ") + self.text(word) + " " * word.endswith(" "))
                else:
                    parts.append(self._formulas([word]))
            yield "".join(parts).strip()

    def _lead(self, label: str, source: str, prose: str) -> str:
        parts = (label and self.bold(self.text(label + ".")), self.text(prose), source and self.text(f"[{source}]"))
        return " ".join(filter(None, parts))

    def _figure(self, figure: Figure) -> str:
        if not self.drawn:
            return self.finding([self.text("The figure is drawn when a report is written.")])
        if file := self.drawn(figure):
            return self.picture(file)
        return self.finding([self.text("This figure needs Matplotlib: install finetti with its extra, finetti[plot].")])

    def _cells(self, row: Sequence[str | Formula]) -> list[str]:
        return [self.text(c) if isinstance(c, str) else self.cell(self.typesetter.displayed(c)) for c in row]

    def _formulas(self, formulas: Sequence[Formula]) -> str:
        return ", ".join(self.math(self.typesetter.inline(formula)) for formula in formulas)

    def _value(self, written: str) -> str:
        if (formula := number_formula(written)) is not None:
            return "is " + self._formulas([formula])
        return written if written == "diverges" else self.text("is " + written)

    def findings(self, result: Result, expected_to_fail: bool = False) -> Iterator[str]:
        domain = result.claim.domain
        where = [f"For {self._formulas(domain.stated)}."] if domain.stated else []
        where += [f"It is assumed that {self._formulas(domain.assumed)}."] if domain.assumed else []
        if where:
            yield " ".join(where)
        verdict = self.bold(
            result.verdict.title() + (", as expected" * (expected_to_fail and result.verdict is Verdict.REFUTED))
        )
        sentences = [verdict + (self.text(f": {result.method}.") if result.method else ".")]
        if result.excluded:
            sentences.append(f"Except where {self._formulas([nodes.Some(*result.excluded)])}.")
        if found := result.counterexample:
            at = f"At {self._formulas(point_formulas(found.point))}, the" if found.point else "The"
            sentences.append(f"{at} left side {self._value(found.lhs)} and the right side {self._value(found.rhs)}.")
        if result.reason:
            sentences.append(self.text(_sentence(result.reason)))
        yield " ".join(sentences)
        if result.hint:
            lead = self.text(f"A likely typo: {result.hint.description}. This agrees at the points tried:")
            yield f"{lead}\n{self.display(result.hint.mended.statement, None)}"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def summary(steps: Sequence[CheckedStep]) -> str:
    counts = Counter(step.result.verdict for step in steps)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    foreseen = sum(step.expected == "fails" and step.as_expected for step in steps)
    return f"{len(steps)} claims{f': {tally}' * bool(tally)}" + (f" ({foreseen} as expected)." if foreseen else ".")
