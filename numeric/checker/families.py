"""Values for indexed symbols. Entries are drawn in order, when a formula first reads them."""

from collections.abc import Iterator, Sequence
from itertools import product

from flint import fmpq

from finetti.numeric.arithmetic.values import ZERO, Exact
from finetti.numeric.checker.conditions import Choice, Condition, Demand, Values
from finetti.numeric.checker.picks import Pick, Picks
from finetti.symbolic.errors import Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula

_MAX_ENTRIES = 5000
_NEAR = 3  # how far from an entry's position the index of a condition on it is looked for


class _NotDrawn(Exception):
    pass


class Entries:
    """The entries of every family at one point. A condition on n[i] holds at each i that `guards` allow."""

    def __init__(
        self,
        conditions: Sequence[Condition],
        guards: Sequence[Condition],
        indices: set[Formula],
        picks: Picks,
        pick: Pick,
    ) -> None:
        self.conditions, self.guards, self.indices, self.picks, self.pick = conditions, guards, indices, picks, pick
        self.drawn: dict[tuple[Formula, int], Exact] = {}
        self.values: Values = {}  # of every symbol, set by the sampler
        self._drawing = False
        self._read: set[tuple[Formula, int]] = set()

    def entry(self, family: Formula, position: int) -> Exact:
        key = (family, position)
        if self._drawing:
            self._read.add(key)
            if key not in self.drawn:
                raise _NotDrawn
        elif key not in self.drawn:
            if abs(position) > _MAX_ENTRIES:
                raise Undefined("too many entries of an indexed symbol are read")
            for earlier in (*range(1, position), position):  # with no gaps, a monotone family stays so
                if (family, earlier) not in self.drawn:
                    self._draw(family, earlier)
        return self.drawn[key]

    def _instances(self, condition: Condition, positions: Sequence[int]) -> Iterator[Values]:
        free = [symbol for symbol in condition.symbols if symbol in self.indices]
        guards = [guard for guard in self.guards if set(guard.symbols) & set(free)]
        for chosen in product(map(fmpq, positions), repeat=len(free)):
            values = {**self.values, **dict(zip(free, chosen, strict=True))}
            if all(guard.holds(values) for guard in guards):
                yield values

    def _is_local(self, condition: Condition) -> bool:
        """Whether, as n[i] <= m[i] does, it reads entries at its one index only."""
        return len(condition.indices) == 1 and condition.indices == self.indices.intersection(condition.symbols)

    def _peek(self, condition: Condition, values: Values) -> tuple[bool | None, set[tuple[Formula, int]]]:
        """Its truth and the entries it reads. One that needs an entry not yet drawn holds so far, and reads none."""
        self._read = set()
        try:
            return condition.holds(values), self._read
        except _NotDrawn:
            return True, set()

    def _draw(self, family: Formula, position: int) -> None:
        key = (family, position)

        def demand(condition: Condition, values: Values) -> Demand:
            def point(x: Exact) -> Values:
                self.drawn[key] = x
                return values

            return Demand(condition, point, True)  # if it is not linear, the bounds are merely a poor guide

        self._drawing, self.drawn[key] = True, ZERO
        value = None
        try:
            near = range(position - _NEAR, position + _NEAR + 1)
            instances = (
                (c, values)
                for c in self.conditions
                if family in c.symbols
                for values in self._instances(c, [position] if self._is_local(c) else near)
            )
            demands = [demand(c, values) for c, values in instances if key in self._peek(c, values)[1]]
            whole = any(_makes_whole(d.condition.fact) for d in demands)
            value = Choice(demands, whole).made(self.pick, self.picks)
            if value is None:
                value = Choice([d._replace(linear=False) for d in demands], whole).made(self.pick, self.picks)
        except _NotDrawn:
            pass
        finally:
            self._drawing = False
            del self.drawn[key]
        if value is None:
            raise Undefined("no value was found for an entry of an indexed symbol")
        self.drawn[key] = value

    def are_allowed(self) -> bool:
        """Whether every condition holds at every index, as far as entries have been drawn."""
        positions = [position for _, position in self.drawn] or [1]
        everywhere = range(min(0, *positions) - _NEAR, max(positions) + _NEAR + 1)
        self._drawing = True
        try:
            return all(self._peek(c, values)[0] for c in self.conditions for values in self._instances(c, everywhere))
        finally:
            self._drawing = False


def _makes_whole(fact: Formula) -> bool:
    return (
        isinstance(fact, nodes.Member) and fact.set_name in nodes.INTEGER_SETS and isinstance(fact.element, nodes.Entry)
    )


class Family:
    """One family, as the list that compiled code reads."""

    def __init__(self, entries: Entries, symbol: Formula) -> None:
        self.entries, self.symbol = entries, symbol

    def __getitem__(self, offset: int) -> Exact:
        return self.entries.entry(self.symbol, offset + 1)
