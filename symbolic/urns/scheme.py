"""An urn as data: what it starts with, and what may be added after each colour."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.urns.weights import Reader, UrnWeights, is_list, is_mixture, listed, u, v

Sparse = tuple[tuple[int, Formula], ...]


class Outcome(NamedTuple):
    """`own` goes to the value that was drawn. `spread` goes to colours, like their initial masses."""

    chance: Formula
    own: Formula
    spread: Sparse

    def added(self, drawn: int) -> dict[int, Formula]:
        amounts = dict(self.spread)
        amounts[drawn] = amounts.get(drawn, 0) + self.own
        return {colour: amount for colour, amount in amounts.items() if amount != 0}


Rows = tuple[tuple[Outcome, ...], ...]


@dataclass(frozen=True)
class Scheme:
    """One of the `regimes` is picked at the start, by its chance. If `diffuse`, a colour is a cell without atoms."""

    colours: tuple[Any, ...]
    masses: tuple[Formula, ...]
    regimes: tuple[tuple[Formula, Rows], ...]
    diffuse: bool
    given: tuple[Formula, ...]

    def values(self) -> Iterator[Formula]:
        yield from self.masses
        for chance, rows in self.regimes:
            yield chance
            for outcome in {outcome for row in rows for outcome in row}:
                yield from (outcome.chance, outcome.own, *(amount for _, amount in outcome.spread))

    @property
    def parameters(self) -> set[Formula]:
        return {symbol for value in self.values() for symbol in value.free_symbols} - {u, v}

    def reachable(self, rows: Rows) -> list[int]:
        found = [colour for colour, mass in enumerate(self.masses) if mass != 0]
        seen = set(found)
        for colour in found:
            new = {other for outcome in rows[colour] for other, _ in outcome.spread} - seen
            seen |= new
            found += new
        return sorted(found)

    def is_diagonal(self, rows: Rows) -> bool:
        """Whether only the drawn value gains."""
        return not any(outcome.spread for colour in self.reachable(rows) for outcome in rows[colour])

    def is_colour_free(self, rows: Rows) -> bool:
        """Whether only the drawn value gains, by a weight with one law for all colours."""
        return self.is_diagonal(rows) and len({frozenset(rows[colour]) for colour in self.reachable(rows)}) == 1

    def refined(self, shares: Sequence[Formula]) -> "Scheme":
        """A diffuse urn seen through two parts of each cell. The lower part has this share of the cell's base."""

        def split(amounts: Any) -> Sparse:
            return tuple(p for j, a in amounts for p in ((2 * j, a * shares[j]), (2 * j + 1, a * (1 - shares[j]))))

        def parted(rows: Rows) -> Rows:
            return tuple(tuple(o._replace(spread=split(o.spread)) for o in row) for row in rows for _ in range(2))

        names = [f"{colour} " * (len(self.colours) > 1) + half for colour in self.colours for half in ("low", "high")]
        masses = tuple(mass for _, mass in split(enumerate(self.masses)))
        return Scheme(tuple(names), masses, tuple((c, parted(rows)) for c, rows in self.regimes), False, self.given)

    def unfolded(self) -> "Scheme":
        """A diffuse urn of k cells as one of 2k colours: the diffuse mass of each cell, and then its atoms."""
        if not self.diffuse:
            return self
        k, zero = len(self.colours), sympy.S.Zero

        def doubled(rows: Rows) -> Rows:
            fresh = [[Outcome(o.chance, zero, (*o.spread, (k + i, o.own))) for o in row] for i, row in enumerate(rows)]
            return (*map(tuple, fresh), *rows)

        regimes = tuple((chance, doubled(rows)) for chance, rows in self.regimes)
        return replace(self, colours=self.colours * 2, masses=self.masses + (zero,) * k, regimes=regimes, diffuse=False)


def places(colours: Sequence[Any], chosen: Any) -> list[int]:
    """The places of one colour, or of each in a collection."""
    index = {colour: place for place, colour in enumerate(colours)}
    single = not is_list(chosen) or (isinstance(chosen, tuple) and chosen in colours)
    try:
        return [index[colour] for colour in ([chosen] if single else chosen)]
    except (KeyError, TypeError) as error:
        shown = ", ".join(map(repr, colours[:12])) + ", ..." * (len(colours) > 12)
        raise BadInput(f"{error} is no colour of the urn, whose colours are {shown}") from None


def subset(colours: Sequence[Any], chosen: Any) -> list[int]:
    """None stands for the first colour."""
    return [0] if chosen is None else sorted(set(places(colours, chosen)))


def scheme_of(initial: Any, weights: Any, replacement: Any, diffuse: bool, reader: Reader) -> Scheme:
    if not (isinstance(initial, Mapping) or is_list(initial) or diffuse):
        raise BadInput("give a mass for each colour, as a list or a mapping; for a diffuse base, pass diffuse=True")
    start = initial if isinstance(initial, Mapping) else dict(enumerate(initial if is_list(initial) else [initial]))
    colours = tuple(start)
    masses = tuple(reader.amount(mass, f"the initial mass of {colour!r}") for colour, mass in start.items())
    if all(mass == 0 for mass in masses):
        raise BadInput("the urn is empty: some colour needs a positive initial mass")
    rules = [{}] * len(colours) if replacement is None else _each(colours, replacement, "the replacement")
    spreads = [_spreads(colours, rule, colour, reader) for colour, rule in zip(colours, rules, strict=True)]
    regimes = []
    for chance, law in reader.regimes(int(replacement is None) if weights is None else weights):
        if isinstance(law, UrnWeights) and law.kind == "by colour":
            laws = zip(colours, _each(colours, dict(law.parts), "weights_by_colour"), strict=True)
            values = [reader.values(own, f"a weight of {colour!r}") for colour, own in laws]
        elif isinstance(law, Mapping) and any(
            isinstance(key, str) and key.isidentifier() for key in law.keys() & start
        ):
            raise BadInput("a mapping takes weights to their chances; for a law for each colour, use weights_by_colour")
        else:
            values = [reader.values(law)] * len(colours)
        regimes.append((chance, tuple(_row(i, values[i], spreads[i], diffuse) for i in range(len(colours)))))
    return Scheme(colours, masses, tuple(regimes), diffuse, tuple(reader.given))


def _each(colours: Sequence[Any], things: Any, name: str) -> list[Any]:
    if isinstance(things, Mapping):
        found = dict(zip(places(colours, [*things]), things.values(), strict=True))
    else:
        found = dict(enumerate(listed(things)))
    if len(found) != len(colours):
        raise BadInput(f"{name} needs an entry for each of the {len(colours)} colours, and has {len(found)}")
    return [found[place] for place in range(len(colours))]


def _spreads(colours: Sequence[Any], rule: Any, colour: Any, reader: Reader) -> list[tuple[Formula, Sparse]]:
    name, found = f"the row of {colour!r}", []
    for chance, row in reader.mixture(rule, name) if is_mixture(listed(rule)) else [(sympy.S.One, rule)]:
        targets = (places(colours, [*row]) if row else []) if isinstance(row, Mapping) else range(len(colours))
        things = row.values() if isinstance(row, Mapping) else _each(colours, row, name)
        amounts = [reader.amount(thing, f"a weight in {name}", random=True) for thing in things]
        found.append((chance, tuple(sorted((j, a) for j, a in zip(targets, amounts, strict=True) if a != 0))))
    return found


def _row(colour: int, values: Any, spreads: list[tuple[Formula, Sparse]], diffuse: bool) -> tuple[Outcome, ...]:
    merged: dict[tuple[Formula, Sparse], Formula] = {}
    for chance, own in values:
        for other, spread in spreads:
            home = sum(amount for j, amount in spread if j == colour)
            key = (own, spread) if diffuse else (own + home, tuple(pair for pair in spread if pair[0] != colour))
            merged[key] = merged.get(key, 0) + chance * other
    return tuple(Outcome(chance, *key) for key, chance in merged.items())
