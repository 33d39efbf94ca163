"""Reports and notebook output in Markdown, with formulas between dollar signs."""

from collections.abc import Sequence

from finetti.symbolic.claims.result import CheckedDerivation, Result
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.latex.display import Typesetter
from finetti.symbolic.latex.escape import markdown_text
from finetti.symbolic.latex.layout import Run, flat
from finetti.symbolic.latex.outline import Drawn, Outline
from finetti.symbolic.shown import markdown_grid


class Markdown(Outline):
    def text(self, text: str) -> str:
        return markdown_text(text)

    def bold(self, markup: str) -> str:
        return f"**{markup}**"

    def math(self, run: Run) -> str:
        return f"${flat(run)}$"

    def heading(self, markup: str) -> str:
        return f"# {markup}"

    def display(self, formula: Formula, number: int | None) -> str:
        tag = "" if number is None else f" \\tag{{{number}}}"
        return f"\n$$\n{self.typesetter.formula(formula)}{tag}\n$$"

    def finding(self, paragraphs: Sequence[str]) -> str:
        return "\n".join(f"> {line}".rstrip() for line in "\n\n".join(paragraphs).splitlines())

    def picture(self, file: str) -> str:
        return f"![Figure]({file})"

    def grid(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        return markdown_grid(header, rows)

    def result(self, result: Result) -> str:
        return "\n\n".join((self.display(result.claim.statement, None).strip(), *self.findings(result)))


def markdown_document(
    derivations: Sequence[CheckedDerivation], typesetter: Typesetter, drawn: Drawn | None = None, proofs: bool = False
) -> str:
    outline = Markdown(typesetter, drawn, proofs)
    return "\n\n".join(block.strip() for d in derivations for block in outline.derivation(d) if block) + "\n"
