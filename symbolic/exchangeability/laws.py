"""Exchangeable laws of sequences of cells, with exact probabilities."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import prod
from numbers import Rational, Real
from typing import Any

import sympy

from finetti.symbolic.claims.domain import as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.exchangeability.counts import nested
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.shown import Shown
from finetti.symbolic.tables.model import Cell
from finetti.symbolic.tables.models import loglinear

_TYPED_DIGITS = 12  # a float with more was computed, and so rounded
_ARITHMETIC = (nodes.Plus, nodes.Minus, nodes.Times, nodes.Over, nodes.Decimal, sympy.Integer, sympy.core.symbol.Str)

Counts = Mapping[int, int]  # by places in the flattened table


@dataclass(frozen=True)
class Requirement:
    """What must hold for there to be a law. The `subject` names the left side in a complaint."""

    subject: str
    left: Formula
    relation: str
    right: Formula

    def complaint(self, left: Any, right: Any, where: str = "") -> BadInput:
        wanted = {"=": "", ">": "above ", ">=": "at least "}[self.relation]
        return BadInput(f"this is no law: {self.subject} is {left}{where}, and must be {wanted}{right}")


def exact(thing: Any) -> Formula:
    """A SymPy rational if it is plainly one, and otherwise the formula as written."""
    if isinstance(thing, sympy.Rational):
        return thing
    inexact = isinstance(thing, Real) and not isinstance(thing, Rational)
    for value in thing.atoms(sympy.Float) if isinstance(thing, sympy.Basic) else [thing] * inexact:
        if value == value and float(f"{float(value):.{_TYPED_DIGITS}g}") != float(value):
            raise BadInput(f'{value} looks rounded, and laws are compared exactly; give a Fraction or text like "1/3"')
    formula = as_formula(thing)
    if isinstance(formula, nodes.Condition):
        raise BadInput(f"{formula} is a condition, not a number")
    if all(isinstance(node, _ARITHMETIC) for node in sympy.preorder_traversal(formula)):
        if not (value := as_sympy(formula)).is_Rational:
            raise BadInput(f"{formula} has no value")
        return value
    return formula


def total(terms: Iterable[Formula]) -> Formula:
    numbers, others = sympy.sift(terms, lambda term: isinstance(term, sympy.Rational), binary=True)
    alike = (term if count == 1 else nodes.Times(count, term) for term, count in Counter(others).items())
    return nodes.plus(*alike, nodes.number(sympy.Add(*numbers))) if others else sympy.Add(*numbers)


def _product(factors: Iterable[Formula]) -> Formula:
    numbers, others = sympy.sift(factors, lambda factor: isinstance(factor, sympy.Rational), binary=True)
    alike = (_power(factor, count) for factor, count in Counter(others).items())
    return nodes.times(nodes.number(sympy.Mul(*numbers)), *alike) if others else sympy.Mul(*numbers)


def _power(base: Formula, count: int) -> Formula:
    return base**count if isinstance(base, sympy.Rational) else base if count == 1 else nodes.Power(base, count)


def _rising(base: Formula, count: int) -> Formula:
    if isinstance(base, sympy.Rational) or not count:
        return sympy.Mul(*(base + step for step in range(count)))
    return base if count == 1 else nodes.Call("rf", base, count)


def _independent(table: tuple[Formula, ...], counts: Counts) -> Formula:
    return _product(_power(table[place], count) for place, count in counts.items())


def _urn(weights: tuple[Formula, ...], mass: Formula, counts: Counts) -> Formula:
    above = _product(_rising(weights[place], count) for place, count in counts.items())
    below = _rising(mass, sum(counts.values()))
    if isinstance(below, sympy.Rational):
        return _product([above, 1 / below])
    return nodes.Over(as_formula(above), below)


def _mixed(parts: tuple[tuple[Formula, "ExchangeableLaw"], ...], counts: Counts) -> Formula:
    return total(_product([weight, law.rule(counts)]) for weight, law in parts)


def _asked(function: Callable[[Any], Any], levels: tuple[int, ...], counts: Counts) -> Formula:
    return exact(function(nested((counts.get(place, 0) for place in range(prod(levels))), levels)))


def _read(table: Any) -> tuple[tuple[int, ...], tuple[Formula, ...], tuple[Formula, ...]]:
    """The shape, the flattened entries, and what their symbols assume."""
    levels: list[int] = []
    first = table.tolist() if hasattr(table, "tolist") else table
    while isinstance(first, list | tuple) and first:
        levels, first = [*levels, len(first)], first[0]
    if not levels:
        raise BadInput(f"a table is nested lists or an array, not {table!r}")
    entries = loglinear("1", levels).flattened(table)
    return tuple(levels), tuple(map(exact, entries)), tuple(fact for entry in entries for fact in assumptions(entry))


def _chances(values: Iterable[Formula], name: str) -> list[Requirement]:
    values = tuple(values)
    signs = [Requirement(f"{name} {number}", value, ">=", sympy.S.Zero) for number, value in enumerate(values, 1)]
    return [*signs, Requirement(f"the sum of every {name}", total(values), "=", sympy.S.One)]


@dataclass(frozen=True, repr=False)
class ExchangeableLaw(Shown):
    """Build one with `iid`, `dirichlet`, `mixture` or `from_counts`. Calling it on cells gives their probability.

    >>> ExchangeableLaw.dirichlet([[1, 1], [1, 1]])((0, 0), (0, 0), (1, 1))
    1/60
    """

    levels: tuple[int, ...]
    rule: Callable[[Counts], Formula]
    given: tuple[Formula, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    extendible: bool = True  # it is a mixture of laws of independent observations
    independent: bool = False  # it is a single such law
    from_function: bool = False  # so that it is a law at all is the user's word

    def __post_init__(self) -> None:
        for need in self.requirements:
            settled = isinstance(need.left, sympy.Rational) and isinstance(need.right, sympy.Rational)
            if settled and sympy.sign(need.left - need.right) not in nodes.RELATIONS[need.relation]:
                raise need.complaint(need.left, need.right)

    def __repr__(self) -> str:
        return f"<exchangeable law on {' x '.join(map(str, self.levels))} cells>"

    def __call__(self, *cells: Cell | int) -> Formula:
        return self.rule(Counter(map(self._place, cells)))

    def _place(self, given: Any) -> int:
        cell, place = tuple(given) if isinstance(given, Iterable) else (given,), 0
        inside = (hasattr(i, "__index__") and 0 <= i < size for i, size in zip(cell, self.levels, strict=False))
        if len(cell) != len(self.levels) or not all(inside):
            raise BadInput(f"{given} is not a cell of a table of the shape {self.levels}; levels count from 0")
        for level, size in zip(cell, self.levels, strict=True):
            place = place * size + int(level)
        return place

    @staticmethod
    def iid(table: Any, given: Any = ()) -> "ExchangeableLaw":
        """Independent observations from one table of probabilities."""
        levels, entries, assumed = _read(table)
        rule, needs = partial(_independent, entries), tuple(_chances(entries, "entry"))
        return ExchangeableLaw(levels, rule, (*assumed, *as_conditions(given)), needs, independent=True)

    @staticmethod
    def dirichlet(weights: Any, given: Any = ()) -> "ExchangeableLaw":
        """The table of probabilities has a Dirichlet prior. A cell of weight 0 never occurs."""
        levels, entries, assumed = _read(weights)
        needs = [Requirement(f"weight {n}", weight, ">=", sympy.S.Zero) for n, weight in enumerate(entries, 1)]
        needs.append(Requirement("the sum of the weights", total(entries), ">", sympy.S.Zero))
        rule = partial(_urn, entries, total(entries))
        return ExchangeableLaw(levels, rule, (*assumed, *as_conditions(given)), tuple(needs))

    @staticmethod
    def mixture(parts: Iterable[tuple[Any, Any]], given: Any = ()) -> "ExchangeableLaw":
        """Pairs of a weight and a law. A table of probabilities stands for its `iid` law."""
        pairs = [*parts] if isinstance(parts, Iterable) else []
        if not pairs or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
            raise BadInput("a mixture is a list of pairs, each a weight and a law")
        weights, laws = [exact(weight) for weight, _ in pairs], [as_law(law) for _, law in pairs]
        if len({law.levels for law in laws}) > 1:
            raise BadInput("the laws of a mixture must be on tables of one shape")
        facts = [fact for weight, _ in pairs for fact in assumptions(weight)]
        return ExchangeableLaw(
            laws[0].levels,
            partial(_mixed, tuple(zip(weights, laws, strict=True))),
            (*facts, *(fact for law in laws for fact in law.given), *as_conditions(given)),
            (*_chances(weights, "weight"), *(need for law in laws for need in law.requirements)),
            extendible=all(law.extendible for law in laws),
            from_function=any(law.from_function for law in laws),
        )

    @staticmethod
    def from_counts(
        function: Callable[[Any], Any], levels: Iterable[int], given: Any = (), *, extendible: bool = False
    ) -> "ExchangeableLaw":
        """`function` takes a table of counts, as nested tuples, to the probability of one sequence with those counts.

        `extendible` is your word that it comes from a prior, which no finite number of its values can show.
        """
        if not callable(function):
            raise BadInput("the law is a function from a table of counts to the probability of one such sequence")
        shape = loglinear("1", levels).levels
        rule, places = partial(_asked, function, shape), range(prod(shape))
        firsts = [function(nested((int(place == other) for other in places), shape)) for place in places]
        needs = _chances(map(exact, firsts), "first observation's probability")
        assumed = (fact for first in firsts for fact in assumptions(first))
        domain = (*assumed, *as_conditions(given))
        return ExchangeableLaw(shape, rule, domain, tuple(needs), bool(extendible), from_function=True)


def as_law(law: Any) -> ExchangeableLaw:
    if callable(law) and not isinstance(law, ExchangeableLaw):
        raise BadInput("give a function of the counts as ExchangeableLaw.from_counts(function, levels)")
    return law if isinstance(law, ExchangeableLaw) else ExchangeableLaw.iid(law)


def all_cells(levels: Iterable[int]) -> list[Cell]:
    return [*product(*map(range, levels))]
