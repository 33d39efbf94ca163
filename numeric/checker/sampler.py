"""Exact points of a claim's domain."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, Exact
from finetti.numeric.checker.conditions import Choice, Condition, Demand, Values
from finetti.numeric.checker.families import Entries, Family
from finetti.numeric.checker.picks import Pick, Picks
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.result import Point
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula


@dataclass(frozen=True)
class Sample:
    symbols: tuple[Formula, ...]
    values: tuple[Any, ...]
    special: bool  # chosen to be awkward, so that a removable singularity is no surprise there
    entries: Entries

    @property
    def point(self) -> Point:
        scalars = (
            (s.name, str(x)) for s, x in zip(self.symbols, self.values, strict=True) if not isinstance(x, Family)
        )
        drawn = sorted((family.name, position, x) for (family, position), x in self.entries.drawn.items())
        return (*scalars, *((f"{name}[{position}]", str(x)) for name, position, x in drawn))


class Sampler:
    def __init__(self, claim: Claim, A: Arithmetic, extra: Iterable[Formula] = ()) -> None:
        self.A, self.picks = A, Picks()
        facts = [*claim.domain.facts(), *extra]
        everything = sympy.Tuple(claim.statement, *facts)
        self.families = nodes.families(everything)
        # An index that only conditions mention stands for every index.
        limits = sympy.Tuple(*(limit for node in everything.atoms(nodes.Ranged) for limit in node.args[2:]))
        indices = {
            s
            for fact in facts
            for entry in fact.atoms(nodes.Entry)
            for s in entry.index.free_symbols & fact.free_symbols
        }
        self._indices = indices - claim.statement.free_symbols - limits.free_symbols - self.families
        self._whole = claim.domain.integers() - self.families
        self._scalars = sorted(everything.free_symbols - self.families, key=lambda s: (s not in self._whole, s.name))
        self.scalars = [symbol for symbol in self._scalars if symbol not in self._indices]
        self.integers = [symbol for symbol in self.scalars if symbol in self._whole]
        self.symbols = (*self.scalars, *sorted(self.families, key=str))
        self._plain = [Condition(fact, A) for fact in facts if not nodes.families(fact)]
        self._indexed = [Condition(fact, A) for fact in facts if nodes.families(fact)]
        # Under a condition on a whole sum of entries, k of them take k^2 steps to draw.
        self.draws_slowly = any(condition.fact.has(nodes.Ranged) for condition in self._indexed)

    def _choice(self, symbol: Formula, known: Values) -> Choice:
        ready = (c for c in self._plain if symbol in c.symbols and all(s == symbol or s in known for s in c.symbols))
        demands = [Demand(c, lambda x: {**known, symbol: x}, symbol in c.linear_in) for c in ready]
        return Choice(demands, symbol in self._whole)

    def sample(self, picks: Callable[[Formula], Pick], special: bool = False) -> Sample | None:
        """A point, if these choices lead to one. The order varies, since an early choice can rule out all others."""
        for attempt in range(8):
            self.A.tick()
            known: dict[Formula, Exact] = {}
            for symbol in self.picks.random.sample(self._scalars, len(self._scalars)) if attempt else self._scalars:
                if (value := self._choice(symbol, known).made(picks(symbol), self.picks)) is None:
                    break
                known[symbol] = value
            else:
                if sample := self._completed(known, special, small=attempt % 4 != 0):
                    return sample
        return None

    def _completed(self, known: Values, special: bool, small: bool) -> Sample | None:
        """With `small` entries there is room left for the last one, under a condition such as that they add up to 1."""
        if not all(condition.holds(known) for condition in self._plain if not condition.symbols):
            return None
        scale = 1 / (4 * max(ONE, *(abs(known[s]) for s in self.integers), fmpq(2))) if small else ONE
        guards = [condition for condition in self._plain if set(condition.symbols) & self._indices]
        entries = Entries(self._indexed, guards, self._indices, self.picks, self.picks.ordinary(5, scale))
        entries.values = values = {**known, **{family: Family(entries, family) for family in self.families}}
        if not all(c.holds(values) for c in self._indexed if not set(c.symbols) & self._indices):
            return None
        return Sample(self.symbols, tuple(values[symbol] for symbol in self.symbols), special, entries)

    def moved(self, sample: Sample, changes: Values) -> Sample | None:
        """The point with these values changed and its entries drawn afresh, if that is in the domain."""
        known = {symbol: changes.get(symbol, sample.entries.values[symbol]) for symbol in self._scalars}
        return self._completed(known, True, False) if all(c.holds(known) for c in self._plain) else None

    def is_empty(self) -> bool:
        """Whether the conditions on one symbol alone, or on none, plainly cannot be met."""
        for symbol in self._scalars:
            low, high = self._choice(symbol, {}).bounds()
            if low is not None and high is not None and low - high > (abs(low) + abs(high)) / 10**9:
                return True
        return any(condition.holds({}) is False for condition in self._plain if not condition.symbols)
