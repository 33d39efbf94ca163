"""A base law nu with a kernel alpha, and the equations that make alpha a conditional distribution for nu.

That is condition (3) of Berti, Pratelli and Rigo (2021). It holds just if nu(dx) alpha(x)(dy) is symmetric and
alpha(y) = alpha(x) for almost every y drawn from alpha(x): then alpha conditions on the sets where it is constant.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import sympy

from finetti.symbolic.claims.domain import as_conditions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.recursive.weights import formula_in, k, x, y, z


class Demand(NamedTuple):
    """A relation that must hold for almost all values of the `variables`, and what it means if it does not."""

    relation: Formula
    failure: str
    variables: tuple[Formula, ...] = ()


def demand(left: Any, relation: str, right: Any, failure: str, *variables: Formula) -> Demand:
    return Demand(nodes.Compare(relation, as_formula(left), as_formula(right)), failure, variables)


def exact(thing: Any, what: str) -> Any:
    """A constant in SymPy's classes, for arithmetic."""
    if (value := as_sympy(formula_in(thing, what))).has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.I):
        raise BadInput(f"{what} is a finite real number, and {thing} is none")
    return value


@dataclass(frozen=True)
class Colours:
    """Finitely many points. `cells` are the sets on which alpha is constant, if it meets the condition."""

    labels: tuple[Hashable, ...]
    base: tuple[Any, ...]
    cells: tuple[tuple[int, ...], ...]
    rows: tuple[tuple[Any, ...], ...] = ()

    def __str__(self) -> str:
        kind = "point masses" if all(len(cell) == 1 for cell in self.cells) else f"{len(self.cells)} blocks"
        return f"{'a matrix' if self.rows else kind} on {len(self.labels)} colours"

    @cached_property
    def places(self) -> dict[Hashable, int]:
        return {label: i for i, label in enumerate(self.labels)}

    @cached_property
    def cell_of(self) -> dict[int, int]:
        return {i: j for j, cell in enumerate(self.cells) for i in cell}

    def place(self, label: Any) -> int:
        if not isinstance(label, Hashable) or label not in self.places:
            raise BadInput(f"{label!r} is not a colour; the colours are {', '.join(map(repr, self.labels[:12]))}")
        return self.places[label]

    def cell(self, label: Any) -> int:
        if (place := self.place(label)) not in self.cell_of:
            raise BadInput(f"the colour {label!r} has chance 0 under the base law, so it cannot be observed")
        return self.cell_of[place]

    def cell_names(self) -> list[str]:
        return ["{" + ", ".join(str(self.labels[i]) for i in cell) + "}" for cell in self.cells]

    def masses(self) -> list[Any]:
        return [sympy.Add(*(self.base[i] for i in cell)) for cell in self.cells]

    def smoothed(self, f: Any) -> list[Any]:
        """alpha(x)(f) on each cell."""
        values = self._values(f)
        totals = (sympy.Add(*(self.base[i] * values[i] for i in cell)) for cell in self.cells)
        return [total / mass for total, mass in zip(totals, self.masses(), strict=True)]

    def _values(self, f: Any) -> list[Any]:
        if isinstance(f, Set) or (isinstance(f, Hashable) and f in self.places):
            f = dict.fromkeys(f if isinstance(f, Set) else [f], 1)
        if isinstance(f, Mapping):
            given = {self.place(label): exact(value, "a value of f") for label, value in f.items()}
            return [given.get(i, sympy.S.Zero) for i in range(len(self.labels))]
        if isinstance(f, Iterable) and not isinstance(f, str):
            if len(listed := [*f]) != len(self.labels) or any(isinstance(v, str) and v in self.places for v in listed):
                raise BadInput("as a list, f has a value for each colour; for an indicator, give a set of colours")
            return [exact(value, "a value of f") for value in listed]
        if x not in (formula := function_of(f)).free_symbols or any(isinstance(c, str) for c in self.labels):
            raise BadInput(f"{f!r} is not a colour; f is a colour, a set, a mapping, or a formula in x for numbers")
        return [exact(fill(formula, x=label), f"f({label})") for label in self.labels]

    def laws(self) -> Iterator[Demand]:
        named = [
            ("the base law", self.base),
            *((f"alpha({c})", row) for c, row in zip(self.labels, self.rows, strict=False)),
        ]
        for name, row in named:
            for label, chance in zip(self.labels, row, strict=True):
                if not chance.is_nonnegative:
                    yield demand(chance, ">=", 0, f"{name} gives {label} the negative chance {chance}")
            yield demand(total := sympy.Add(*row), "=", 1, f"the chances of {name} add up to {total}, not to 1")

    def conditional(self) -> Iterator[Demand]:
        for i, row in enumerate(self.rows):
            for j, chance in enumerate(row):
                a, b, other = self.labels[i], self.labels[j], self.rows[j]
                if (there := self.base[i] * chance) == 0:
                    continue
                if there != (back := self.base[j] * other[i]):
                    sides = f"nu({a}) alpha({a})({b}) = {there}, but nu({b}) alpha({b})({a}) = {back}"
                    yield demand(there, "=", back, f"it is not in balance with the base law: {sides}")
                for c, mine, theirs in zip(self.labels, row, other, strict=True) if row != other else ():
                    if mine != theirs:
                        sides = f"alpha({a})({c}) = {mine} and alpha({b})({c}) = {theirs}"
                        yield demand(there * mine, "=", there * theirs, f"alpha({a}) can draw {b}, yet {sides}")


def function_of(f: Any) -> Formula:
    """A condition on x stands for its indicator."""
    if isinstance(f, Iterable) and not isinstance(f, str):
        raise BadInput("under a base law with a density, f is a formula or a condition in x, such as 'x < 1'")
    is_test = isinstance(f, str) and set(f) & set("<>=≤≥") and "Piecewise" not in f
    if isinstance(formula := nodes.All(*as_conditions(f)) if is_test else as_formula(f), nodes.Condition):
        formula = _indicator(formula.args[0] if is_test and len(formula.args) == 1 else formula)
    return formula_in(formula, "f", x)


def _indicator(test: Formula, value: Formula = sympy.S.One) -> Formula:
    return nodes.Cases((value, test), (0, nodes.All()))


@dataclass(frozen=True)
class Line:
    """A base law with a density on an interval."""

    density: Formula
    lower: Formula
    upper: Formula

    def __str__(self) -> str:
        return f"the density {self.density} on ({self.lower}, {self.upper})"

    def inside(self, point: Formula) -> list[Formula]:
        sides = ((self.lower, point), (point, self.upper))
        return [nodes.Compare("<", a, b) for a, b in sides if not nodes.is_infinite(a) and not nodes.is_infinite(b)]

    def mean(self, body: Formula, *ends: Formula) -> Formula:
        return nodes.Integral(nodes.times(body, self.density), x, *(ends or (self.lower, self.upper)))

    def laws(self) -> Iterator[Demand]:
        if not nodes.is_infinite(self.lower) and not nodes.is_infinite(self.upper):
            yield demand(self.lower, "<", self.upper, "the support is empty")
        yield demand(self.density, ">=", 0, "the density of the base law is negative", x)
        yield demand(self.mean(sympy.S.One), "=", 1, "the density of the base law does not integrate to 1")

    def conditional(self) -> Iterator[Demand]:
        return iter(())


@dataclass(frozen=True)
class Intervals(Line):
    """The base law, given the interval between two cuts that holds x. A cut belongs to the interval on its left."""

    cuts: tuple[Formula, ...]

    def __str__(self) -> str:
        return f"{len(self.cuts) + 1} intervals under {super().__str__()}"

    def _cells(self) -> list[tuple[Formula, Formula]]:
        return [*pairwise((self.lower, *self.cuts, self.upper))]

    def cell_names(self) -> list[str]:
        return [f"({a}, {b}{')' if b == self.upper else ']'}" for a, b in self._cells()]

    def masses(self) -> list[Formula]:
        return [self.mean(sympy.S.One, *cell) for cell in self._cells()]

    def smoothed(self, f: Any) -> list[Formula]:
        return [nodes.Over(self.mean(function_of(f), *cell), self.mean(sympy.S.One, *cell)) for cell in self._cells()]

    def laws(self) -> Iterator[Demand]:
        for a, b in self._cells():
            if not nodes.is_infinite(a) and not nodes.is_infinite(b):
                yield demand(a, "<", b, "the cuts must increase, and lie inside the support")
        yield from super().laws()
        for name, mass in zip(self.cell_names(), self.masses(), strict=True):
            yield demand(mass, ">", 0, f"the interval {name} has no mass under the base law")


@dataclass(frozen=True)
class Ladder(Line):
    """Infinitely many intervals, between the values of `cut` at k = 1, 2, ... The first starts at the lower end."""

    cut: Formula

    def __str__(self) -> str:
        return f"the intervals cut at {self.cut}, for k = 1, 2, ..., under {super().__str__()}"

    def first(self, count: int) -> Intervals:
        """That many, and the rest as one."""
        return Intervals(self.density, self.lower, self.upper, tuple(fill(self.cut, k=i + 1) for i in range(count)))

    def _ends(self) -> list[tuple[Formula, Formula]]:
        return [(self.lower, fill(self.cut, k=1)), (fill(self.cut, k="k - 1"), self.cut)]

    def masses(self) -> list[Formula]:
        """Of the first interval, and of the k-th."""
        return [self.mean(sympy.S.One, *ends) for ends in self._ends()]

    def smoothed(self, f: Any) -> list[Formula]:
        return [nodes.Over(self.mean(function_of(f), *ends), self.mean(sympy.S.One, *ends)) for ends in self._ends()]

    def laws(self) -> Iterator[Demand]:
        yield from self.first(1).laws()
        yield demand(self.cut, "<", fill(self.cut, k="k + 1"), "the cuts must increase")
        far = nodes.Limit(nodes.Call("atan", self.cut), k, sympy.oo, "+")
        end = fill("pi/2") if self.upper == sympy.oo else nodes.Call("atan", self.upper)
        yield demand(far, "=", end, "the cuts must tend to the upper end of the support")


@dataclass(frozen=True)
class Moves(Line):
    """alpha(x) has an atom at each of these functions of x, with a chance that may depend on x."""

    moves: tuple[tuple[Formula, Formula], ...]

    def __str__(self) -> str:
        return f"atoms at {', '.join(str(to) for to, _ in self.moves)} under {super().__str__()}"

    def smooth(self, f: Any) -> Formula:
        body = function_of(f)
        return nodes.plus(*(nodes.times(w, nodes.substitute(body, {x: to})) for to, w in self.moves))

    def laws(self) -> Iterator[Demand]:
        yield from super().laws()
        for to, w in self.moves:
            yield demand(w, ">=", 0, f"the chance of the move to {to} is negative", x)
        yield demand(nodes.plus(*(w for _, w in self.moves)), "=", 1, "the chances of the moves do not add up to 1", x)

    def _atom(self, point: Formula) -> Formula:
        """The mass of alpha(x) there. Different rational functions meet on no interval, but other moves may."""
        may_meet = any(to.has(nodes.Call, nodes.Cases, nodes.Power) for to, _ in self.moves)
        others = (_indicator(nodes.Compare("=", to, point), w) for to, w in self.moves if may_meet and to != point)
        return nodes.plus(*(w for to, w in self.moves if to == point), *others)

    def conditional(self) -> Iterator[Demand]:
        """Two laws with finitely many atoms are equal if their means of exp(z y) are, at all z."""
        transform = nodes.plus(*(nodes.times(w, nodes.Call("exp", nodes.Times(z, to))) for to, w in self.moves))
        flows = []
        for to, w in self.moves:
            there = nodes.substitute(self.density, {x: to})
            if tests := self.inside(to):
                there = _indicator(nodes.All(*tests), there)
            slope = as_formula(as_sympy(to).subs(x, real := sympy.Dummy(real=True)).diff(real).subs(real, x))
            flows.append(nodes.times(there, nodes.Call("Abs", slope)))
            if to != x:
                charged = nodes.times(self.density, w)
                sides = (nodes.times(charged, side) for side in (nodes.substitute(transform, {x: to}), transform))
                yield demand(
                    next(sides), "=", next(sides), f"alpha(x) can draw {to}, yet alpha({to}) differs from it", x
                )
        stays = nodes.Cases((1, nodes.Compare("=", self.density, 0)), (self._atom(x), nodes.All()))
        yield demand(stays, ">", 0, "it is not in balance with the base law: alpha(x) has no atom at x", x)
        for ((a, _), one), ((b, _), other) in combinations(zip(self.moves, flows, strict=True), 2):
            v, w = self._atom(a), self._atom(b)
            sides = (nodes.times(self.density, v, w, *side) for side in ((v, other), (w, one)))
            failure = f"it is not in balance with the base law, which weighs {a} and {b} in another ratio"
            yield demand(next(sides), "=", next(sides), failure, x)


@dataclass(frozen=True)
class Transition(Line):
    """alpha(x) has this density in y."""

    kernel: Formula

    def __str__(self) -> str:
        return f"{self.kernel} under {super().__str__()}"

    def smooth(self, f: Any) -> Formula:
        return nodes.Integral(nodes.times(fill(function_of(f), x=y), self.kernel), y, self.lower, self.upper)

    def laws(self) -> Iterator[Demand]:
        yield from super().laws()
        yield demand(self.kernel, ">=", 0, "the density of alpha(x) is negative", x, y)
        yield demand(self.smooth(1), "=", 1, "the density of alpha(x) does not integrate to 1", x)

    def conditional(self) -> Iterator[Demand]:
        joint = nodes.times(self.density, self.kernel)
        yield demand(joint, "=", nodes.substitute(joint, {x: y, y: x}), "it is not in balance with the base law", x, y)
        mine, theirs = (nodes.times(joint, nodes.substitute(self.kernel, {x: start, y: z})) for start in (x, y))
        yield demand(
            mine, "=", theirs, "alpha(x) can draw y, yet the densities of alpha(x) and alpha(y) differ", x, y, z
        )


Finite = Colours | Intervals | Moves | Transition  # what numbers are computed on
Shape = Finite | Ladder


def _listed(thing: Any, what: str) -> list[Any]:
    if isinstance(thing, str) or not isinstance(thing, Iterable):
        raise BadInput(f"{what} must be a list, not {thing!r}")
    return [*thing]


def on_colours(base: Any, rows: Any, blocks: Any) -> Colours:
    chances = dict(base) if isinstance(base, Mapping) else dict(enumerate(base))
    nu = tuple(exact(chance, "a chance of the base law") for chance in chances.values())
    plain = Colours(tuple(chances), nu, tuple((i,) for i, chance in enumerate(nu) if chance != 0))

    def by_colour(row: Any, what: str, missing: Any) -> list[Any]:
        entries = {plain.place(c): row[c] for c in row} if isinstance(row, Mapping) else {}
        listed = [entries.get(i, missing) for i in range(len(nu))] if isinstance(row, Mapping) else _listed(row, what)
        if len(listed) != len(nu):
            raise BadInput(f"{what} must have an entry for each of the {len(nu)} colours")
        return listed

    if blocks is not None:
        cells = [sorted(map(plain.place, _listed(block, "a block"))) for block in _listed(blocks, "the blocks")]
        if sorted(i for cell in cells for i in cell) != [*range(len(nu))]:
            raise BadInput("each colour must be in exactly one block")
        if not all(charged := tuple(tuple(i for i in cell if nu[i] != 0) for cell in cells)):
            raise BadInput("a block has no mass under the base law; join it to another")
        return Colours(plain.labels, nu, charged)
    if rows is None:
        return plain
    matrix = tuple(
        tuple(exact(chance, "a chance of the kernel") for chance in by_colour(row, "a row of the kernel", 0))
        for row in by_colour(rows.tolist() if hasattr(rows, "tolist") else rows, "the kernel", {})
    )
    groups: dict[tuple[bool, ...], list[int]] = defaultdict(list)
    for (i,) in plain.cells:
        groups[tuple(sympy.cancel(chance) == 0 if not chance.is_Rational else chance == 0 for chance in matrix[i])] += [
            i
        ]
    return Colours(plain.labels, nu, tuple(map(tuple, groups.values())), matrix)


def on_line(base: Any, support: Any, cuts: Any, moves: Any, density: Any) -> Shape:
    if len(ends := _listed(support, "the support")) != 2:
        raise BadInput("the support is a pair of ends, such as (0, 'oo')")
    ends = [{float("inf"): "oo", -float("inf"): "-oo"}.get(end, end) if isinstance(end, float) else end for end in ends]
    line = (
        formula_in(base, "the density of the base law", x),
        formula_in(ends[0], "an end"),
        formula_in(ends[1], "an end"),
    )
    if isinstance(cuts, str | sympy.Expr) and k in as_formula(cuts).free_symbols:
        return Ladder(*line, formula_in(cuts, "a cut", k))
    if cuts is not None:
        return Intervals(*line, tuple(formula_in(cut, "a cut") for cut in _listed(cuts, "the cuts")))
    if density is not None:
        return Transition(*line, formula_in(density, "the density of the kernel", x, y))
    if not isinstance(moves := {"x": 1} if moves is None else moves, Mapping) or not moves:
        raise BadInput("the moves map functions of x to their chances, as in {'x': '1/2', '-x': '1/2'}")
    merged: dict[Any, tuple[Formula, Formula]] = {}
    for to, w in moves.items():
        to, w = formula_in(to, "a move", x), formula_in(w, "the chance of a move", x)
        key = sympy.cancel(as_sympy(to))
        merged[key] = (x if key == x else to, nodes.plus(merged.get(key, (0, 0))[1], w))
    return Moves(*line, tuple(merged.values()))
