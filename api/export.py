"""LaTeX for a paper, and reports on disk."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from finetti.figures import FigureFiles
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.result import CheckedDerivation, CheckedStep, Result
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.parse import parse_statement
from finetti.symbolic.latex import document
from finetti.symbolic.latex.display import WIDTH, Typesetter
from finetti.symbolic.latex.markdown import markdown_document
from finetti.symbolic.latex.notation import Notation

# The first line of a report. A file without it is somebody's own work, and is never replaced.
_SIGNATURES = {".tex": "% A finetti report.\n", ".md": "<!-- A finetti report. -->\n"}


def latex(thing: Any, given: Any = (), *, notation: Mapping[str, str] | None = None, width: int | None = WIDTH) -> str:
    r"""Math-mode LaTeX for a formula, a claim or a result, broken into lines of at most `width` ems.

    >>> latex("rf(a, n - k)")
    '(a)_{n - k}'
    >>> print(latex("rf(a, n)", notation={"rf": r"#1^{\overline{#2}}"}))
    a^{\overline{n}}
    """
    typesetter = Typesetter(Notation(notation), width)
    if isinstance(thing, Result):
        return typesetter.result(thing)
    if isinstance(thing, Claim) or given:
        return typesetter.claim(claim(thing, given))
    if isinstance(thing, tuple):
        return typesetter.formula(claim(thing).statement)
    return typesetter.formula(parse_statement(thing) if isinstance(thing, str) else as_formula(thing))


def report_path(path: str | os.PathLike[str]) -> Path:
    """The file that a report may be written to. Asking first spares a long check whose report would be lost."""
    target = Path(path).resolve()
    signature = _SIGNATURES.get(Path(path).suffix.lower())
    if not signature:
        raise BadInput(f"the report {path} must end in .tex or .md")
    if not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
        raise BadInput(f"the folder of the report {path} does not exist, or cannot be written to")
    if target.exists() and not (target.is_file() and os.access(target, os.R_OK)):
        raise BadInput(f"the report {path} is not a file that can be replaced")
    if target.exists() and target.stat().st_size and not target.read_bytes().startswith(signature.strip().encode()):
        raise BadInput(f"{path} exists and is not a finetti report; choose another name, or remove it")
    return target


def report(checked: Any, path: str | os.PathLike[str], *, notation: Mapping[str, str] | None = None) -> Path:
    """Write results or checked derivations as a whole document: LaTeX for `.tex`, Markdown for `.md`.

    Figures go into files beside it.
    """
    target, suffix = report_path(path), Path(path).suffix.lower()
    checked = checked.values() if isinstance(checked, Mapping) else checked  # as `papers` returns them
    items = list(checked) if isinstance(checked, Iterable) else [checked]
    if not items or not all(isinstance(item, Result | CheckedDerivation) for item in items):
        raise BadInput("a report holds what check, check_derivation, check_script or papers returned")
    derivations = [item for item in items if isinstance(item, CheckedDerivation)]
    if loose := tuple(CheckedStep("", item) for item in items if isinstance(item, Result)):
        derivations.append(CheckedDerivation("Checked claims", "", loose))
    write = document.tex_document if suffix == ".tex" else markdown_document
    figures = FigureFiles(target, "pdf" if suffix == ".tex" else "png")
    try:
        content = _SIGNATURES[suffix] + write(derivations, Typesetter(Notation(notation), document.WIDTH), figures.add)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:  # so that it is written whole or not at all
            files = {**figures.contents, target: content.encode()}
            for file, data in files.items():
                Path(folder, file.name).write_bytes(data)
            for file in files:
                Path(folder, file.name).replace(file)
    except OSError as error:
        raise BadInput(f"the report {path} cannot be written: {error.strerror}") from None
    return target
