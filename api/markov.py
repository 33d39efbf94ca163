"""Markov bases."""

import os
import re
from pathlib import Path
from typing import Any

from finetti.numeric.clock import seconds
from finetti.numeric.tables.basis import MarkovBasis, Progress, basis_of
from finetti.reading.matrix_files import read_matrix, write_rows
from finetti.symbolic.errors import BadInput
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.models import toric

TIMEOUT = 3600.0


def as_model(model: Any) -> TableModel:
    if isinstance(model, TableModel):
        return model
    if (
        isinstance(model, str)
        and re.search(r"[+*^]|^(quasi-)?(independence|symmetry)$", model)
        and not os.path.exists(model)
    ):
        raise BadInput(f"a model's formula needs the table's levels, as in loglinear({model!r}, (3, 3))")
    return toric(read_matrix(model) if isinstance(model, str | os.PathLike) else model)


def markov_basis(
    model: Any,
    *,
    timeout: float | None = TIMEOUT,
    memory: int | None = None,
    structure: bool = True,
    progress: Progress | None = None,
) -> MarkovBasis:
    """A minimal Markov basis of a model, an integer matrix or a .mat file. `memory` is a limit in bytes.

    >>> from finetti import loglinear
    >>> markov_basis(loglinear("A*B + A*C + B*C", (3, 3, 4))).degrees
    {4: 54, 6: 180, 8: 216}
    """
    seconds(timeout)
    if memory is not None and not (isinstance(memory, int | float) and memory > 0):
        raise BadInput(f"the memory is a number of bytes above 0, not {memory!r}")
    return basis_of(as_model(model), timeout=timeout, memory=memory, structure=structure, progress=progress)


def toric_ideal(model: Any, name: str = "p", *, timeout: float | None = TIMEOUT) -> list[Any]:
    """Minimal generators of the model's toric ideal, as SymPy binomials."""
    return markov_basis(model, timeout=timeout).binomials(name)


def write_matrix(thing: Any, path: str | os.PathLike[str]) -> Path:
    """Write a basis, a model's design matrix or any integer matrix as a new .mar or .mat file.

    As in the design matrix, a structural zero has no column.
    """
    if isinstance(thing, MarkovBasis):
        return write_rows(thing.array()[:, thing.model.places].tolist(), len(thing.model.places), path)
    model = as_model(thing)
    return write_rows(model.rows, len(model.places), path)
