"""Checking the formulas of a LaTeX or Markdown manuscript."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from finetti.checking import DIGITS, TIMEOUT, Progress
from finetti.numeric.compiler.precision import Backend, Settings
from finetti.numeric.workers import mapped, processes
from finetti.symbolic.claims.domain import as_conditions
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.passages import LATEX_SUFFIXES
from finetti.symbolic.manuscript.results import CheckedLink, CheckedManuscript


def read_latex(code: str, *, notation: Mapping[str, str] | None = None) -> Formula:
    r"""A formula or a relation in LaTeX. Other functions read text as LaTeX by themselves if it has \, { or $ in it.

    >>> read_latex(r"\alpha(1 - \alpha)_{n-1} e^{-x}")
    alpha*rf(1 - alpha, n - 1)*exp(-x)
    """
    from finetti.symbolic.manuscript.single import latex_formula

    return latex_formula(code, notation)


def check_manuscript(
    path: str | os.PathLike[str],
    given: Any = (),
    *,
    digits: int = DIGITS,
    timeout: float | None = TIMEOUT,
    backend: Backend = "auto",
    notation: Mapping[str, str] | None = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> CheckedManuscript:
    """Check each display under its own time limit, on the executor or on `jobs` processes, by default one a core.

    `given` holds throughout, as an `always` comment would.
    """
    from finetti.numeric.checker.manuscripts import decide_link
    from finetti.reading.manuscripts import passages
    from finetti.reading.surroundings import surrounded
    from finetti.symbolic.manuscript.document import links

    is_latex = Path(path).suffix.lower() in LATEX_SUFFIXES
    comment = "% {}" if is_latex else "<!-- {} -->"
    work = partial(decide_link, Settings(digits, timeout, backend), comment)
    found = links([*surrounded(passages(path), is_latex)], as_conditions(given), notation)
    claims = [link.readings for link in found if link.readings]
    checked, done = [], 0
    with nullcontext(executor) if executor or len(claims) < 2 else processes(jobs) as pool:
        results = mapped(work, claims, pool)
        for link in found:
            result = None
            if link.readings:
                if progress:
                    progress(done, len(claims), replace(link.readings[0].claim, label=link.id))
                result, done = next(results), done + 1
                result = replace(result, claim=replace(result.claim, label=link.id, source=f"{link.file}:{link.line}"))
            reason = link.reason if result is None else result.reason
            checked.append(CheckedLink(link.id, link.file, link.line, link.display, link.tag, result, reason))
    return CheckedManuscript(str(path), tuple(checked))
