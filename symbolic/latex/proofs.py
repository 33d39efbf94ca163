"""A proof as paragraphs of a document."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.account import Display, Proof

if TYPE_CHECKING:
    from finetti.symbolic.latex.outline import Outline


def paragraphs(proof: Proof, outline: "Outline", display: Callable[[Formula], str] | None = None) -> Iterator[str]:
    for number, words in enumerate(proof.paragraphs, 1):
        parts = [outline.bold(outline.text(f"Step {number}.")) + " "]
        for word in words:
            if isinstance(word, Display):
                parts.append(f"\n{display(word.formula) if display else outline.display(word.formula, None)}\n")
            elif isinstance(word, str):
                parts.append(" " * word.startswith(" ") + outline.text(word.strip()) + " " * word.endswith(" "))
            else:
                parts.append(outline.math(outline.typesetter.inline(word)))
        yield "".join(parts).strip()
