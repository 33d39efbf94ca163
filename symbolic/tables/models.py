"""The ways to state a model of a table."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import prod
from string import ascii_uppercase
from typing import Any, NoReturn

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.pasted import retyped
from finetti.symbolic.tables.model import MAX_CELLS, Cell, Kind, TableModel

_MAX_VARIABLES = 26
_MAX_TERMS = 5000
_TOKEN = re.compile(r"`[^`]*`|\*\*|[-+*:^()\[\]~,]|[^-+*:^()\[\]~,`]+|`")
_SQUARE: dict[str, Kind] = {"symmetry": "symmetry", "quasi-symmetry": "quasi-symmetry"}

Terms = set[frozenset[int]]


def _maximal(terms: Terms) -> Terms:
    if len(terms) > _MAX_TERMS:
        raise BadInput(f"the model has more than {_MAX_TERMS} terms")
    return {term for term in terms if not any(term < other for other in terms)}


class _Formula:
    """Wilkinson and Rogers's notation, in which `*` and `:` mean the same since every model is hierarchical."""

    def __init__(self, text: str, variables: Sequence[str]) -> None:
        if not {*text} <= {*"".join(variables), *map(chr, range(128))}:
            text = re.sub(r"\s", " ", unicodedata.normalize("NFC", text))
        names = "|".join(["`[^`]*`", *map(re.escape, sorted(variables, key=len, reverse=True))])
        parts = re.split(f"({names})", text, flags=re.IGNORECASE)  # a name keeps its own signs, as in "area in m²"
        text = "".join(part if place % 2 else retyped(part) for place, part in enumerate(parts))
        self.text, self.variables = text, variables
        self.tokens = [(m.end() - len(m[0].lstrip()), m[0].strip()) for m in _TOKEN.finditer(text) if m[0].strip()]
        self.tokens = [(len(text), ""), *reversed(self.tokens)]

    def _fail(self, wanted: str) -> NoReturn:
        place, token = self.tokens[-1]
        where = f"{token!r} at character {place + 1}" if token else "its end"
        raise BadInput(f"in the model {self.text!r}, {wanted} is expected in place of {where}")

    def _takes(self, *tokens: str) -> bool:
        if taken := self.tokens[-1][1] in tokens:
            self.tokens.pop()
        return taken

    def whole(self) -> Terms:
        self._takes("~")
        terms = self._sum(0)
        if self.tokens[-1][1]:
            self._fail("+ or *")
        return terms

    def _sum(self, depth: int) -> Terms:
        terms = self._product(depth)
        while self._takes("+") or self.tokens[-1][1] == "[":
            terms |= self._product(depth)
        return _maximal(terms)

    def _product(self, depth: int) -> Terms:
        terms = self._power(depth)
        while self._takes("*", ":"):
            terms = _maximal({a | b for b in self._power(depth) for a in terms})
        return terms

    def _power(self, depth: int) -> Terms:
        terms = base = self._atom(depth)
        if self._takes("^", "**"):
            if not re.fullmatch("[1-9][0-9]?", self.tokens[-1][1]):
                self._fail("the order of the interactions")
            for _ in range(min(int(self.tokens.pop()[1]), len(self.variables)) - 1):
                terms = _maximal({a | b for a in terms for b in base})
        return terms

    def _atom(self, depth: int) -> Terms:
        if depth < 20 and self._takes("("):
            terms = self._sum(depth + 1)
            return terms if self._takes(")") else self._fail(")")
        if self._takes("["):
            term = self._names()
            while self._takes(",", "*", ":"):
                term |= self._names()
            return {term} if self._takes("]") else self._fail("]")
        if self.tokens[-1][1] not in self.variables:
            if self._takes("1"):
                return {frozenset()}
            if self._takes("."):
                return {frozenset([place]) for place in range(len(self.variables))}
        return {self._names()}

    def _names(self) -> frozenset[int]:
        """One variable, or several of one letter each, as in AB."""
        name = self.tokens[-1][1].strip("`")
        alike = [known for known in self.variables if known.casefold() == name.casefold()]
        names = [name] if name in self.variables else alike if len(alike) == 1 else [*name.replace(" ", "")]
        if not names or not set(names) <= set(self.variables):
            self._fail(f"one of the variables {', '.join(self.variables)}")
        self.tokens.pop()
        return frozenset(map(self.variables.index, names))


def _is_whole(value: Any) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool)


def is_integer_entry(entry: Any) -> bool:
    return _is_whole(entry) or (isinstance(entry, float) and entry.is_integer() and abs(entry) < 2**53)


def _frame(levels: Any) -> tuple[tuple[str, ...], tuple[int, ...]]:
    sizes = [*(levels.values() if isinstance(levels, Mapping) else levels)] if isinstance(levels, Iterable) else []
    if not 1 <= len(sizes) <= _MAX_VARIABLES or not all(_is_whole(size) and size >= 1 for size in sizes):
        raise BadInput(f"the levels are 1 to {_MAX_VARIABLES} positive integers, such as (3, 3, 2), not {levels!r}")
    if prod(map(int, sizes)) > MAX_CELLS:
        raise BadInput(f"a table has at most {MAX_CELLS:,} cells")
    return tuple(map(str, levels if isinstance(levels, Mapping) else ascii_uppercase[: len(sizes)])), (
        *map(int, sizes),
    )


def _without(model: TableModel, zeros: Any) -> TableModel:
    cells: set[Cell] = set()
    if isinstance(zeros, str):
        if zeros != "diagonal" or len(model.levels) < 2:
            raise BadInput('structural zeros are a list of cells, or "diagonal" for a table of two or more variables')
        zeros = [(level,) * len(model.levels) for level in range(min(model.levels))]
    if not isinstance(zeros, Iterable):
        raise BadInput(f'structural zeros are a list of cells or "diagonal", not {zeros!r}')
    if getattr(zeros, "shape", None) == model.levels:
        raise BadInput("the zeros have the table's shape, and may be a mask; give a list of cells")
    for given in zeros:
        cell = tuple(given) if isinstance(given, Iterable) else (given,)
        inside = (_is_whole(level) and 0 <= level < size for level, size in zip(cell, model.levels, strict=False))
        if len(cell) != len(model.levels) or not all(inside):
            raise BadInput(f"{given} is not a cell of a table of the shape {model.levels}; levels count from 0")
        cells.add(tuple(map(int, cell)))
    if len(cells) == model.size:
        raise BadInput("every cell is a structural zero; leave some in the model")
    return replace(model, zeros=frozenset(cells))


def model_word(model: str) -> str:
    """The name of a model in its one spelling."""
    return re.sub("^quasi[ _]?(?=[si])", "quasi-", retyped(model).strip().lower())


def loglinear(model: Any, levels: Iterable[int] | Mapping[str, int], zeros: Any = ()) -> TableModel:
    """A hierarchical model such as "A*B + B*C", or "independence", "symmetry" or "quasi-symmetry".

    The variables are A, B, ..., unless `levels` maps names to their numbers of levels. `model` may also list the
    facets, each by the places of its variables.

    >>> loglinear("(A + B + C)^2", (3, 3, 2)).df
    4
    """
    variables, sizes = _frame(levels)
    if not isinstance(model, Iterable):
        raise BadInput(f"a model is a formula such as 'A*B + C', or a list of facets, and not {model!r}")
    if not isinstance(model, str):
        facets = [[*facet] if isinstance(facet, Iterable) else [facet] for facet in model]
        if not facets or not all(_is_whole(axis) and 0 <= axis < len(sizes) for facet in facets for axis in facet):
            raise BadInput(f"a facet lists places of variables, from 0 to {len(sizes) - 1}")
        terms = _maximal({frozenset(map(int, facet)) for facet in facets})
    elif (word := model_word(model)) in _SQUARE and model not in variables:
        if len(sizes) != 2 or sizes[0] != sizes[1]:
            raise BadInput(f"{word} needs a square table of two variables, not one of the shape {sizes}")
        return _without(TableModel(_SQUARE[word], variables, sizes), zeros)
    elif word in ("independence", "quasi-independence") and model not in variables:
        terms = {frozenset(single) for single in combinations(range(len(sizes)), 1)}
        zeros = "diagonal" if word == "quasi-independence" and isinstance(zeros, list | tuple) and not zeros else zeros
    else:
        terms = _Formula(model, variables).whole()
    return _without(TableModel("hierarchical", variables, sizes, tuple(sorted((*sorted(t),) for t in terms))), zeros)


def toric(matrix: Any, levels: Iterable[int] | Mapping[str, int] | None = None, zeros: Any = ()) -> TableModel:
    """The model whose sufficient statistics are the rows of an integer matrix, with a column for each cell."""
    listed = matrix.tolist() if hasattr(matrix, "tolist") else matrix
    if not isinstance(listed, list | tuple) or not listed or not all(isinstance(r, list | tuple) and r for r in listed):
        raise BadInput("a matrix is a list of rows, each a list of integers")
    for number, row in enumerate(listed, 1):
        if len(row) != len(listed[0]):
            raise BadInput(f"row {number} of the matrix has {len(row)} entries, and row 1 has {len(listed[0])}")
        for place, entry in enumerate(row, 1):
            if not is_integer_entry(entry):
                raise BadInput(f"row {number}, column {place} of the matrix is {entry!r}, which is not an integer")
    variables, sizes = _frame([len(listed[0])] if levels is None else levels)
    if prod(sizes) != len(listed[0]):
        raise BadInput(f"the matrix has {len(listed[0])} columns, but the table has {prod(sizes)} cells")
    return _without(TableModel("matrix", variables, sizes, given_rows=tuple((*map(int, r),) for r in listed)), zeros)
