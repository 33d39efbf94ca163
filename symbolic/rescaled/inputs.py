"""Colours, their weights, and the conditions on parameters."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy

from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.partitions.parameters import is_impossible

Expr: TypeAlias = Any  # in SymPy's own classes
Vector: TypeAlias = tuple[Expr, ...]

_OPPOSITE = {">": "<=", ">=": "<", "<": ">="}


def exact(thing: Any, name: str) -> Expr:
    formula = as_formula(thing)
    if not isinstance(formula, nodes.Condition) and isinstance(value := as_sympy(formula), sympy.Expr):
        value = value.doit() if value.has(sympy.Sum, sympy.Product) and not value.free_symbols else value
        if not value.has(sympy.nan, sympy.zoo) and (value.free_symbols or value.is_real is not False):
            return value
    raise BadInput(f"{name} must be a finite real number or a formula, not {thing}")


def is_single(thing: Any) -> bool:
    return isinstance(thing, str) or not isinstance(thing, Iterable | sympy.MatrixBase)


def listed(things: Any, name: str) -> list[Any]:
    if isinstance(things, sympy.MatrixBase):
        return [things[i] for i in range(len(things))]
    if isinstance(things, str) or not isinstance(things, Iterable):
        raise BadInput(f"{name} must be a list, not {things!r}")
    return list(things.tolist() if hasattr(things, "dtype") and hasattr(things, "tolist") else things)


def decided(left: Expr, relation: str, right: Expr, domain: Domain) -> bool | None:
    """True or False if the conditions prove it so, and otherwise None."""
    gap = sympy.S(left - right)
    if not gap.free_symbols and (answer := sympy.Rel(gap, 0, relation)) in (sympy.true, sympy.false):
        return bool(answer)
    for tried, verdict in ((_OPPOSITE[relation], True), (relation, False)):
        if is_impossible([*domain.conditions, nodes.Compare(tried, as_formula(gap), 0)]):
            return verdict
    return None


def settled(left: Expr, relation: str, right: Expr, domain: Domain) -> bool:
    if (answer := decided(left, relation, right, domain)) is None:
        raise OutOfReach(f"that depends on whether {left} {relation} {right}; give numbers, or say which in `given`")
    return answer


def known(given: Any, *things: Any) -> Domain:
    """The stated conditions, and the assumptions of any SymPy symbols among these things."""
    found = list(as_conditions(given))
    for thing in things:
        if isinstance(thing, Mapping | list | tuple):
            found += known((), *(thing.values() if isinstance(thing, Mapping) else thing)).stated
        elif isinstance(thing, sympy.MatrixBase):
            found += known((), *listed(thing, "a matrix")).stated
        else:
            found += assumptions(thing)
    if found and is_impossible(found):
        raise BadInput("the conditions contradict each other; correct or drop one")
    return Domain(tuple(dict.fromkeys(found)))


def requiring(domain: Domain, left: Expr, relation: str, right: Expr, complaint: str) -> Domain:
    """With one more condition, unless it is known already."""
    if (answer := decided(left, relation, right, domain)) is False:
        raise BadInput(complaint)
    condition = nodes.Compare(relation, as_formula(left), as_formula(right))
    return domain if answer else Domain((*domain.stated, condition))


def not_negative(domain: Domain, name: str, colours: "Colours", weights: Vector) -> Domain:
    for colour, weight in zip(colours.labels, weights, strict=True):
        complaint = f"weights cannot be negative, and {name} has the negative weight {weight} for the colour {colour!r}"
        domain = requiring(domain, weight, ">=", 0, complaint)
    return domain


@dataclass(frozen=True)
class Colours:
    """The keys of a mapping, or the places 0, 1, ... of a list."""

    labels: tuple[Hashable, ...]

    @staticmethod
    def of(weights: Any, name: str) -> "Colours":
        labels = tuple(weights.keys() if hasattr(weights, "keys") else range(len(listed(weights, name))))
        if len(labels) < 2:
            raise BadInput(f"{name} needs an entry for each colour, and there must be two colours or more")
        return Colours(labels)

    def __len__(self) -> int:
        return len(self.labels)

    def places(self, colours: Iterable[Any]) -> list[int]:
        table, found = {label: place for place, label in enumerate(self.labels)}, []
        for colour in colours.tolist() if hasattr(colours, "tolist") else colours:
            if not isinstance(colour, Hashable) or colour not in table:
                raise BadInput(f"{colour!r} is no colour; the colours are {', '.join(map(repr, self.labels[:12]))}")
            found.append(table[colour])
        return found

    def drawn(self, sequence: Any) -> list[int]:
        if not isinstance(sequence, Iterable) or isinstance(sequence, Mapping | set | frozenset):
            raise BadInput("a sequence lists the colours in the order in which they were drawn")
        return self.places(sequence)

    def subset(self, colours: Any) -> list[int]:
        """Of one colour, or of a collection."""
        single = is_single(colours) or (isinstance(colours, tuple) and colours in self.labels)
        return sorted(set(self.places([colours] if single else colours)))

    def entries(self, values: Any, name: str) -> list[Any]:
        """A mapping may leave out the colours whose entry is 0."""
        if hasattr(values, "keys"):
            self.places(keys := list(values.keys()))
            table = {key: values[key] for key in keys}
            return [table.get(label, 0) for label in self.labels]
        if len(found := listed(values, name)) != len(self):
            raise BadInput(f"{name} needs {len(self)} entries, one for each colour, and has {len(found)}")
        return found

    def vector(self, values: Any, name: str) -> Vector:
        return tuple(exact(value, name) for value in self.entries(values, name))

    def point(self, values: Any, name: str, domain: Domain) -> Vector:
        """Of the simplex. The last share may be left out, so one number will do for two colours."""
        values = [values] if is_single(values) else values
        if not hasattr(values, "keys") and len(values := listed(values, name)) == len(self) - 1:
            values = [*values, 1 - sum(exact(value, name) for value in values)]
        shares = self.vector(values, name)
        total, rounded = sympy.Add(*shares), any(isinstance(value, float) for value in self.entries(values, name))
        if rounded and total.is_number and abs(total - 1) < sympy.Rational(1, 10**12):
            shares = tuple(share / total for share in shares)
        not_negative(domain, name, self, shares)
        if sympy.cancel(sum(shares) - 1) != 0:
            raise BadInput(f"the shares of {name} add up to {sum(shares)}, not to 1; the last may be left out")
        return shares

    def powers(self, powers: Any) -> dict[int, int]:
        """The places whose power is not 0."""
        orders = [counted(power, "a power") for power in self.entries(powers, "powers")]
        return {place: order for place, order in enumerate(orders) if order}

    def grouping(self, groups: Any) -> tuple[list[Hashable], list[list[int]]]:
        """The names of the groups of a partition, and the places in each."""
        names = list(Colours.of(groups, "a grouping").labels)
        parts = [self.subset(groups[name]) for name in names]
        if not all(parts) or sorted(place for part in parts for place in part) != list(range(len(self))):
            raise BadInput("each colour must be in exactly one group, and no group may be empty")
        return names, parts

    def merged(self, groups: Any, weights: Sequence[Expr]) -> dict[Hashable, Expr]:
        names, parts = self.grouping(groups)
        return {name: sum(weights[place] for place in part) for name, part in zip(names, parts, strict=True)}

    def shown(self, values: Sequence[Expr]) -> str:
        plain = self.labels == tuple(range(len(self)))
        return str(list(values) if plain else dict(zip(self.labels, values, strict=True)))

    def variables(self, taken: Iterable[Expr], stem: str = "x") -> Vector:
        """x_1, ..., x_k."""
        found = sympy.symbols(f"{stem}_1:{len(self) + 1}")
        if clash := sympy.Tuple(*taken).free_symbols & set(found):
            raise BadInput(f"{min(map(str, clash))} stands for the share of a colour; give the parameter another name")
        return tuple(found)
