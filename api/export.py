"""LaTeX for a paper, and reports on disk."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from finetti.figures import FigureFiles
from finetti.files import replaceable, write_whole
from finetti.numeric.tables.basis import MarkovBasis
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.result import CheckedDerivation, CheckedStep, Result
from finetti.symbolic.errors import BadInput
from finetti.symbolic.exchangeability.conditions import ExchangeabilityConditions
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.parse import parse_statement
from finetti.symbolic.latex import document
from finetti.symbolic.latex.display import WIDTH, Typesetter
from finetti.symbolic.latex.markdown import markdown_document
from finetti.symbolic.latex.moves import classes_latex
from finetti.symbolic.latex.notation import Notation
from finetti.symbolic.manuscript.results import CheckedManuscript
from finetti.symbolic.partitions.eppf import EPPF
from finetti.symbolic.proof.account import Proof

# The first line of a report. A file without it is somebody's own work, and is never replaced.
_SIGNATURES = {".tex": "% A finetti report.\n", ".md": "<!-- A finetti report. -->\n"}


def latex(thing: Any, given: Any = (), *, notation: Mapping[str, str] | None = None, width: int | None = WIDTH) -> str:
    r"""Math-mode LaTeX for a formula, a claim, a result or an EPPF, broken into lines of at most `width` ems.

    A proof comes out as paragraphs of text, and a Markov basis as a table for each class of moves.

    >>> latex("rf(a, n - k)")
    '(a)_{n - k}'
    >>> print(latex("rf(a, n)", notation={"rf": r"#1^{\overline{#2}}"}))
    a^{\overline{n}}
    """
    typesetter = Typesetter(Notation(notation), width)
    if isinstance(thing, MarkovBasis):
        return classes_latex(thing.model, thing.classes)
    if isinstance(thing, ExchangeabilityConditions):
        return thing.latex()
    if isinstance(thing, CheckedDerivation | CheckedManuscript):
        raise BadInput("that is a whole document; write it with report(checked, 'file.tex')")
    if isinstance(thing, EPPF):
        thing = thing.formula
    if isinstance(thing, Proof):
        return document.proof_text(thing, typesetter)
    if isinstance(thing, Result):
        return typesetter.result(thing)
    if isinstance(thing, Claim) or given:
        return typesetter.claim(claim(thing, given))
    if isinstance(thing, tuple):
        return typesetter.formula(claim(thing).statement)
    return typesetter.formula(parse_statement(thing) if isinstance(thing, str) else as_formula(thing))


def report_path(path: str | os.PathLike[str]) -> Path:
    """The file that a report may be written to. Asking first spares a long check whose report would be lost."""
    if not (signature := _SIGNATURES.get(Path(path).suffix.lower())):
        raise BadInput(f"the report {path} must end in .tex or .md")
    return replaceable(path, signature, "report")


def report(
    checked: Any, path: str | os.PathLike[str], *, notation: Mapping[str, str] | None = None, proofs: bool = False
) -> Path:
    """Write results or checked derivations as a whole document: LaTeX for `.tex`, Markdown for `.md`.

    Figures go into files beside it. With `proofs`, each proved claim is followed by its steps.
    """
    target, suffix = report_path(path), Path(path).suffix.lower()
    checked = checked.values() if isinstance(checked, Mapping) else checked  # as `papers` returns them
    items = list(checked) if isinstance(checked, Iterable) else [checked]
    items = [item.derivation if isinstance(item, CheckedManuscript) else item for item in items]
    if not items or not all(isinstance(item, Result | CheckedDerivation) for item in items):
        raise BadInput("a report holds what check, check_derivation, check_script, check_manuscript or papers returned")
    derivations = [item for item in items if isinstance(item, CheckedDerivation)]
    if loose := tuple(CheckedStep("", item) for item in items if isinstance(item, Result)):
        derivations.append(CheckedDerivation("Checked claims", "", loose))
    write = document.tex_document if suffix == ".tex" else markdown_document
    figures = FigureFiles(target, "pdf" if suffix == ".tex" else "png")
    content = write(derivations, Typesetter(Notation(notation), document.WIDTH), figures.add, proofs)
    write_whole({**figures.contents, target: (_SIGNATURES[suffix] + content).encode()}, "report")
    return target
