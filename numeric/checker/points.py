"""Exact points of a domain, in the order in which a counterexample is likeliest to turn up."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice, product
from typing import Any

import sympy
from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    ONE,
    ZERO,
    Exact,
    Imprecise,
    Infinite,
    is_exact,
    midpoint,
    simplest_between,
)
from finetti.numeric.compiler.precision import run
from finetti.numeric.compiler.printer import compiled, literal
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.result import Point
from finetti.symbolic.errors import OutOfReach, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.nodes import Formula

_PRECISION = 256
_LARGE = (13, 20, 31, 44, 64, 67, 100, 129, 200, 256, 301)
_SPECIAL = tuple(map(fmpq, ("0", "1", "-1", "1/2", "2", "-1/2", "-2", "3", "3/2", "1/3", "-3")))

# How to choose a value between two bounds (None where there is none): (low, high, is_integer) -> value.
Pick = Callable[[Exact | None, Exact | None, bool], Exact]


class Family:
    """The entries n[1], n[2], ... of an indexed symbol, each chosen when it is first read."""

    def __init__(self, choose: Callable[[], Exact | None]) -> None:
        self._choose = choose
        self.entries: dict[int, Exact] = {}

    def __getitem__(self, position: int) -> Exact:
        if position not in self.entries:
            if len(self.entries) > 5000:
                raise Undefined("too many entries of an indexed symbol are read")
            if (value := self._choose()) is None:
                raise Undefined("no value was found for an entry of an indexed symbol")
            self.entries[position] = value
        return self.entries[position]


@dataclass(frozen=True)
class Sample:
    symbols: tuple[Formula, ...]
    values: tuple[Any, ...]
    special: bool  # chosen to be awkward, so that a removable singularity is no surprise there

    @property
    def point(self) -> Point:
        pairs: list[tuple[str, str]] = []
        for symbol, value in zip(self.symbols, self.values, strict=True):
            if isinstance(value, Family):
                pairs += [(f"{symbol}[{i + 1}]", str(x)) for i, x in sorted(value.entries.items())]
            else:
                pairs.append((symbol.name, str(value)))
        return tuple(pairs)


@dataclass(frozen=True)
class _Condition:
    symbols: frozenset[Formula]
    holds: Callable[..., bool]
    excess: Callable[..., Any] | None  # left minus right, of a comparison
    signs: set[int]
    linear_in: frozenset[Formula]


class Sampler:
    def __init__(self, claim: Claim, A: Arithmetic) -> None:
        self.A, self.random = A, random.Random(0)
        facts = claim.domain.facts()
        sides = sympy.Tuple(claim.lhs, claim.rhs)
        self.families = nodes.families(sympy.Tuple(sides, *facts))
        self.integers = claim.domain.integers()
        # In a condition on n[i], where i is otherwise unused, the entry stands for every entry.
        named = sides.free_symbols.union(*(fact.free_symbols for fact in facts if not nodes.families(fact)))
        generic = {
            e: e.family for f in facts for e in nodes.walk(f) if isinstance(e, nodes.Entry) and e.index.is_Symbol
        }
        generic = {e: family for e, family in generic.items() if e.index not in named}
        general = [f for f in facts if any(node in generic for node in nodes.walk(f)) and not f.has(nodes.Ranged)]
        self._for_entries = {f: f.xreplace(generic) for f in general}
        facts = [self._for_entries.get(fact, fact) for fact in facts]
        free = sympy.Tuple(sides, *facts).free_symbols
        self.symbols = tuple(sorted(free, key=lambda s: (s in self.families, s not in self.integers, s.name)))
        self._conditions = [self._condition(fact) for fact in facts if not nodes.families(fact)]
        self._whole = [compiled(fact, self.symbols) for fact in facts if nodes.families(fact)]
        written = (literal(node) for node in nodes.walk(sympy.Tuple(sides, *facts)))
        self.written = sorted({x for x in written if x is not None and x not in _SPECIAL and x.height_bits() < 200})

    def _condition(self, fact: Formula) -> _Condition:
        if isinstance(fact, nodes.Member) and fact.element.is_Symbol and fact.set_name in ("Naturals", "Naturals0"):
            fact = nodes.Compare(">=", fact.element, nodes.INTEGER_SETS[fact.set_name])
        symbols, holds = frozenset(fact.free_symbols), compiled(fact, self.symbols)
        if not isinstance(fact, nodes.Compare):
            return _Condition(symbols, holds, None, set(), frozenset())
        excess = nodes.Plus(fact.left, nodes.Minus(fact.right))
        slopes = {s: by_rules(nodes.Derivative(excess, s, 1, s)) for s in symbols}
        linear = frozenset(s for s, slope in slopes.items() if slope is not None and s not in slope.free_symbols)
        return _Condition(symbols, holds, compiled(excess, self.symbols), nodes.RELATIONS[fact.relation], linear)

    def _value(self, function: Callable[..., Any], known: dict[Formula, Any]) -> Any:
        try:
            return run(self.A, function, [known.get(symbol) for symbol in self.symbols], _PRECISION)
        except (Undefined, OutOfReach, Imprecise):
            return None

    def _bounds(self, symbol: Formula, known: dict[Formula, Any], conditions: list[_Condition]) -> tuple[Any, Any]:
        lows: list[Exact] = []
        highs: list[Exact] = []
        for condition in conditions:
            if condition.excess and symbol in condition.linear_in:
                at_0, at_1 = (self._value(condition.excess, known | {symbol: x}) for x in (ZERO, ONE))
                if any(x is None or isinstance(x, Infinite) for x in (at_0, at_1)) or not abs(at_1 - at_0) > 0:
                    continue
                root = -midpoint(at_0) / (midpoint(at_1) - midpoint(at_0))
                blur = ZERO if is_exact(at_0) and is_exact(at_1) else abs(root) / 10**9
                above = 1 if at_1 > at_0 else -1
                for way, bounds in ((1, lows), (-1, highs)):
                    if -way * above not in condition.signs:
                        bound = simplest_between(*sorted((root + way * blur / 2, root + way * blur)))
                        if symbol in self.integers:
                            whole = fmpq(bound.ceil() if way > 0 else bound.floor())
                            bound = whole + way * (whole == bound and 0 not in condition.signs)
                        bounds.append(bound)
        return max(lows, default=None), min(highs, default=None)

    def _choose(self, symbol: Formula, known: dict[Formula, Any], pick: Pick) -> Exact | None:
        scope = {s for s in known if s not in self.families} | {symbol}
        conditions = [c for c in self._conditions if symbol in c.symbols and c.symbols <= scope]
        low, high = self._bounds(symbol, known, conditions)
        if low is not None and high is not None and low > high:
            return None
        for attempt in range(40 if any(symbol not in c.linear_in for c in conditions) else 4):
            chosen = pick if attempt < 2 else self.ordinary(8) if attempt < 10 else self.spread
            value = low if low is not None and low == high else chosen(low, high, symbol in self.integers)
            if all(self._value(c.holds, known | {symbol: value}) for c in conditions):
                return value
        return None

    def sample(self, picks: Callable[[Formula], Pick], special: bool = False) -> Sample | None:
        """A point, if these choices lead to one. The order varies, since an early choice can rule out all others."""
        scalars = [symbol for symbol in self.symbols if symbol not in self.families]
        for attempt in range(8):
            self.A.tick()
            known: dict[Formula, Any] = {}
            for symbol in self.random.sample(scalars, len(scalars)) if attempt else scalars:
                if (value := self._choose(symbol, known, picks(symbol))) is None:
                    break
                known[symbol] = value
            else:
                for family in self.families:
                    known[family] = Family(lambda f=family, k=known: self._choose(f, k, self.ordinary(5)))  # type: ignore[misc]
                closed = (c.holds for c in self._conditions if not c.symbols)
                if all(self._value(holds, known) for holds in (*closed, *self._whole)):
                    return Sample(self.symbols, tuple(known[symbol] for symbol in self.symbols), special)
        return None

    def _between(self, low: Exact | None, high: Exact | None, share: Exact, distance: Exact) -> Exact:
        """A share of the way across a bounded range, or at a distance from the one end or from 0."""
        if low is not None and high is not None:
            return low + share * (high - low)
        if low is None and high is None:
            return distance * self.random.choice((1, 1, -1))
        return high - distance if low is None else low + distance

    def ordinary(self, size: int) -> Pick:
        """Integers up to `size` from their edge, and reals that are short fractions but no special ones."""

        def pick(low: Exact | None, high: Exact | None, whole: bool) -> Exact:
            if whole:
                reach = size if low is None or high is None else min(size, int((high - low).p))
                return _nth(low, high, self.random.randint(0, reach))
            q = self.random.choice((3, 5, 7, 11, 13)[: max(size, 3)])
            share = fmpq(self.random.randint(1, q - 1), q)
            distance = share + self.random.choice((0, 0, 1, 2, 4))
            rough = self._between(low, high, share, distance)
            room = min(abs(rough - end) for end in (low, high, rough + 1) if end is not None)
            return rough if rough.q <= q else simplest_between(rough - room / 12, rough + room / 12)

        return pick

    def spread(self, low: Exact | None, high: Exact | None, whole: bool) -> Exact:
        """Anywhere, over several orders of magnitude."""
        distance = fmpq(self.random.randint(100, 999), 101) * fmpq(10) ** self.random.randint(-3, 1)
        value = self._between(low, high, fmpq(self.random.randint(1, 100), 101), distance)
        return fmpq(value.floor()) if whole else value

    def edge(self, low: Exact | None, high: Exact | None, whole: bool) -> Exact:
        """On or beside an end of the range, or on the far side of 0."""
        ends = [(end, way) for end, way in ((low, 1), (high, -1)) if end is not None] or [(ZERO, 1), (ZERO, -1)]
        end, way = self.random.choice(ends)
        if whole:
            return end + way * self.random.choice((0, 0, 1))
        width = min(ONE, high - low) if low is not None and high is not None else ONE
        return end + way * width * self.random.choice((ZERO, fmpq(1, 10), fmpq(1, 100), fmpq(1, 1000)))

    def among(self, values: list[Exact]) -> Pick:
        def pick(low: Exact | None, high: Exact | None, whole: bool) -> Exact:
            inside = [x for x in values if (low is None or x >= low) and (high is None or x <= high)]
            inside = [x for x in inside if x.q == 1 or not whole]
            return self.random.choice(inside) if inside else self.ordinary(8)(low, high, whole)

        return pick

    def smallest(self) -> Iterator[Sample | None]:
        """The integer symbols at their smallest values first, by the sum of their steps from the edge."""
        whole = [s for s in self.symbols if s in self.integers and s not in self.families]
        for total in count():
            steps = (s for s in product(range(total + 1), repeat=len(whole[:5])) if sum(s) == total)
            for step in steps if whole else [()]:
                table = {s: (lambda low, high, _, i=i: _nth(low, high, i)) for s, i in zip(whole, step, strict=False)}
                yield self.sample(lambda symbol: table.get(symbol, self.ordinary(3)))  # noqa: B023

    def mixed(self, pick: Pick, special: bool) -> Iterator[Sample | None]:
        """`pick` for one symbol after another, then for several at once; ordinary values for the rest."""
        for turn in count():
            some = {s for s in self.symbols if self.random.random() < 0.6} if turn % 2 else set()
            some |= set(self.symbols[turn // 2 % len(self.symbols) :][:1])
            yield self.sample(lambda symbol: pick if symbol in some else self.ordinary(8), special)  # noqa: B023

    def named(self) -> Iterator[Sample | None]:
        """At and beside each number that the claim itself mentions: a threshold there is then crossed."""
        for x in self.written[-12:]:
            for symbol in self.symbols:
                for value in (x, x + 1, x + 2 if symbol in self.integers else -x):
                    pick = self.among([value])
                    yield self.sample(lambda s: pick if s == symbol else self.ordinary(8), True)  # noqa: B023

    def large(self) -> Iterator[Sample | None]:
        """Sizes up to a few hundred, odd and even, with the other integers small or large."""
        whole = [s for s in self.symbols if s in self.integers and s not in self.families]
        for size in _LARGE if whole else ():
            for leader in whole[:4]:
                pick = self.among([fmpq(size), fmpq(-size)])
                for others in (self.ordinary(3), self.ordinary(size))[: 1 + (len(whole) > 1)]:
                    yield self.sample(lambda s: pick if s == leader else others)  # noqa: B023

    def extreme(self) -> Iterator[Sample | None]:
        """Very large values and very small ones, for a claim whose cost does not grow with them."""
        for power in (3, 6, 12, 40, 150):
            for symbol in self.symbols[:8]:
                for size in (fmpq(10) ** power + 1, fmpq(10) ** -power):

                    def pick(low: Exact | None, high: Exact | None, whole: bool, size: Exact = size) -> Exact:
                        share = size if size < 1 else 1 - 1 / size
                        value = self._between(low, high, share, size)
                        return fmpq(value.floor()) if whole else value

                    yield self.sample(lambda s: pick if s == symbol else self.ordinary(8), True)  # noqa: B023

    def moved(self, sample: Sample, changes: dict[Formula, Exact]) -> Sample | None:
        """The same point but for these values, if that is in the domain."""
        known = dict(zip(sample.symbols, sample.values, strict=True)) | changes
        tests = (*(c.holds for c in self._conditions if not c.symbols & self.families), *self._whole)
        inside = all(self._value(holds, known) for holds in tests)
        return Sample(self.symbols, tuple(known.values()), True) if inside else None

    def is_empty(self) -> bool:
        """Whether the conditions on one symbol alone, or on none, plainly cannot be met."""
        for symbol in self.symbols:
            low, high = self._bounds(symbol, {}, [c for c in self._conditions if c.symbols == {symbol}])
            if low is not None and high is not None and low - high > (abs(low) + abs(high)) / 10**6:
                return True
        return any(self._value(c.holds, {}) is False for c in self._conditions if not c.symbols)

    def early(self) -> Iterator[Sample | None]:
        """The points that decide most claims, with the kinds taking turns after the very smallest."""
        smallest = self.smallest()
        yield from islice(smallest, 4)
        kinds = [smallest, self.mixed(self.edge, True), smallest, self.mixed(self.ordinary(12), False)]
        kinds += [self.mixed(self.among(list(_SPECIAL)), True), smallest, self.mixed(self.spread, False)]
        while True:
            yield from (next(kind) for kind in kinds)


def _nth(low: Exact | None, high: Exact | None, i: int) -> Exact:
    """The integers of a range, from the one nearest to 0 outward."""
    if low is not None and low >= 0:
        return low + i
    if high is not None and high <= 0:
        return high - i
    order = (fmpq(way * step) for step in range(i + 1) for way in ((1, -1) if step else (1,)))
    inside = [x for x in order if (low is None or x >= low) and (high is None or x <= high)]
    return inside[min(i, len(inside) - 1)]
