"""Moves as conditions on the law of a sequence, by the Key Lemma of Diaconis (Mathematics 10, 2022)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import sympy
from flint import fmpz_mat

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import assumptions
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.tables.model import Cell, TableModel, label
from finetti.symbolic.tables.moves import Move

MAX_DEGREE = 1000
_SHOWN = 12
_LETTERS = "abcdfghklmqrsuvwxyz"  # one for the parameters of each facet

Cells = tuple[Cell, ...]


def listed(cells: Cells, levels: Sequence[int]) -> str:
    return ", ".join(label(cell, levels) for cell in cells)


def _monomial(powers: Iterable[tuple[Formula, int]]) -> Formula:
    return nodes.times(*(base if power == 1 else nodes.Power(base, power) for base, power in powers))


@dataclass(frozen=True, repr=False)
class Exchange:
    """A sequence is as likely to start with the cells `left` as with `right`, whatever follows."""

    left: Cells
    right: Cells
    levels: tuple[int, ...]

    @property
    def degree(self) -> int:
        return len(self.left)

    def relation(self, name: str = "p") -> Claim:
        """What that says of the limiting frequencies of the cells."""
        sides = (Counter(side).items() for side in (self.left, self.right))
        powers = ([(sympy.Symbol(f"{name}_{label(cell, self.levels)}"), n) for cell, n in side] for side in sides)
        return claim(tuple(map(_monomial, powers)))

    def __repr__(self) -> str:
        return f"P({listed(self.left, self.levels)}, ...) = P({listed(self.right, self.levels)}, ...)"

    def latex(self) -> str:
        """Math-mode LaTeX, with `&` before the relation."""
        return repr(self).replace("_", "{.}").replace("...", r"\dots").replace("=", "&=")


@dataclass(frozen=True, repr=False)
class ExchangeabilityConditions:
    """One `Exchange` for each move. Build them with `exchangeability_conditions`."""

    model: TableModel
    exchanges: tuple[Exchange, ...]

    def __len__(self) -> int:
        return len(self.exchanges)

    def __iter__(self) -> Iterator[Exchange]:
        return iter(self.exchanges)

    def __getitem__(self, place: int) -> Exchange:
        return self.exchanges[place]

    def relations(self, name: str = "p") -> tuple[Claim, ...]:
        return tuple(exchange.relation(name) for exchange in self)

    def parametrisation(self, name: str = "p") -> dict[Any, Any]:
        """Each cell's symbol and its probability, up to a common factor, as a monomial in positive parameters."""
        model, symbols = self.model, self.model.symbols(name)
        monomials = dict.fromkeys(symbols, sympy.S.Zero)
        by_facet = model.kind == "hierarchical" and len(model.facets) < len(_LETTERS)
        letters = _LETTERS.replace(name, "") if len(name) == 1 else _LETTERS
        stem = "s" if name == "t" else "t"
        for cell, place, column in zip(model.cells, model.places, model.columns, strict=True):
            if by_facet:
                margins = (label(tuple(cell[axis] for axis in facet), model.levels) for facet in model.facets)
                powers = [(f"{letter}_{at}".rstrip("_"), 1) for letter, at in zip(letters, margins, strict=False)]
            else:
                powers = [(f"{stem}_{row + 1}", power) for row, power in column]
            monomials[symbols[place]] = sympy.Mul(*(sympy.Symbol(s, positive=True) ** power for s, power in powers))
        return monomials

    @cached_property
    def _monomials(self) -> dict[Any, Any]:
        return self.parametrisation()

    def parametrised(self, statement: Any) -> Claim:
        """A claim about the cells' symbols, with their monomials put in. A common factor must cancel from it."""
        stated = claim(statement)
        mentioned = sympy.Tuple(stated.statement, *stated.domain.conditions).free_symbols
        values = {p: self._monomials[p] for p in mentioned if p in self._monomials}
        positive = assumptions(sympy.Tuple(*values.values()))
        return claim(stated.subs({p: as_formula(value) for p, value in values.items()}), positive)

    def claims(self) -> tuple[Claim, ...]:
        """That the parametrisation satisfies each relation."""
        return tuple(map(self.parametrised, self.relations()))

    def __str__(self) -> str:
        return self._text(len(self))

    def __repr__(self) -> str:
        return self._text(_SHOWN)

    def _text(self, most: int) -> str:
        lines = [f"{exchange}, so {exchange.relation()}" for exchange in self.exchanges[:most]]
        lines += [f"and {len(self) - most} more"] * (len(self) > most)
        return "\n".join(lines) or "no conditions"

    def latex(self, most: int | None = None) -> str:
        """Math-mode LaTeX, a line for each condition."""
        lines = [exchange.latex() for exchange in self.exchanges[:most]]
        lines += [rf"&\text{{and {len(self) - len(lines)} more}}"] * (len(self) > len(lines))
        return "\\begin{aligned}\n" + (" \\\\\n".join(lines) or r"\text{no conditions}") + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.latex(_SHOWN)}$"


def require_fixed_size(model: TableModel) -> None:
    if model.kind == "matrix" and fmpz_mat([*map(list, model.rows), [1] * len(model.cells)]).rank() > model.rank:
        raise BadInput(
            "the model's statistics do not fix the sample size, so some move would compare sequences of different "
            "lengths; add a row of ones to the matrix, which leaves its family of probabilities as it is"
        )


def conditions_of(model: TableModel, moves: Iterable[Move]) -> ExchangeabilityConditions:
    """An entry of ±k puts its cell k times on one side. The side that holds the earliest cell is the left."""
    cell_at, exchanges = dict(zip(model.places, model.cells, strict=True)), []
    for move in moves:
        steps = [(cell_at[place], move[place]) for place in compress(range(len(move)), move)]
        if sum(abs(step) for _, step in steps) > 2 * MAX_DEGREE:
            raise OutOfReach(f"a move exchanges more than {MAX_DEGREE} observations")
        if steps:
            sides = (tuple(cell for cell, step in steps for _ in range(sign * step)) for sign in (1, -1))
            left, right = sorted(sides)
            exchanges.append(Exchange(left, right, model.levels))
    ordered = sorted(set(exchanges), key=lambda exchange: (exchange.degree, exchange.left, exchange.right))
    return ExchangeabilityConditions(model, tuple(ordered))


def squared_binomials(conditions: ExchangeabilityConditions) -> Formula:
    differences = (nodes.Plus(r.lhs, nodes.Minus(r.rhs)) for r in conditions.relations())
    return as_formula(nodes.plus(*(nodes.Power(difference, 2) for difference in differences)))
