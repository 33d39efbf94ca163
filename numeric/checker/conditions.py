"""Compiled conditions, and the choice of one value that meets them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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
from finetti.numeric.checker.picks import Pick, Picks
from finetti.numeric.compiler.precision import run
from finetti.numeric.compiler.printer import compiled
from finetti.symbolic.errors import OutOfReach, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.nodes import Formula

_PRECISION = 256

Values = Mapping[Formula, Any]


class Condition:
    """Where it has no truth value, or that cannot be decided, `holds` gives None."""

    def __init__(self, fact: Formula, A: Arithmetic) -> None:
        self.fact, self.A = fact, A
        self.symbols = tuple(sorted(fact.free_symbols, key=str))
        self._holds = compiled(fact, self.symbols)
        if isinstance(fact, nodes.Member) and (least := nodes.INTEGER_SETS.get(fact.set_name)) is not None:
            fact = nodes.Compare(">=", fact.element, least)
        self.signs = nodes.RELATIONS[fact.relation] if isinstance(fact, nodes.Compare) else {-1, 0, 1}
        excess = nodes.Plus(fact.left, nodes.Minus(fact.right)) if isinstance(fact, nodes.Compare) else nodes.number(0)
        self._excess = compiled(excess, self.symbols)
        slopes = {s: by_rules(nodes.Derivative(excess, s, 1, s)) for s in self.symbols}
        self.linear_in = {s for s, slope in slopes.items() if slope is not None and s not in slope.free_symbols}
        self.indices = {entry.index for entry in self.fact.atoms(nodes.Entry)}

    def _run(self, function: Callable[..., Any], values: Values) -> Any:
        try:
            A = type(self.A)(self.A.deadline)  # its caches would not notice that an entry has changed
            return run(A, function, [values[symbol] for symbol in self.symbols], _PRECISION)
        except (Undefined, OutOfReach, Imprecise):
            return None

    def holds(self, values: Values) -> bool | None:
        truth: bool | None = self._run(self._holds, values)
        return truth

    def excess(self, values: Values) -> Any:
        """Left minus right, of a comparison."""
        return self._run(self._excess, values)


class Demand(NamedTuple):
    """A condition on the one value that is being chosen, and the point at which each candidate is tested."""

    condition: Condition
    point: Callable[[Exact], Values]
    linear: bool


@dataclass(frozen=True)
class Choice:
    demands: Sequence[Demand]
    whole: bool

    def bounds(self) -> tuple[Exact | None, Exact | None]:
        """From the linear demands. An irrational bound is moved a little: inward for a real, outward for an integer."""
        found: dict[int, list[Exact]] = {1: [], -1: []}
        for condition, point, linear in self.demands:
            at_0, at_1 = (condition.excess(point(x)) for x in (ZERO, ONE)) if linear else (None, None)
            if at_0 is None or at_1 is None or Infinite in (type(at_0), type(at_1)) or not abs(at_1 - at_0) > 0:
                continue
            root = -midpoint(at_0) / (midpoint(at_1) - midpoint(at_0))
            blur = ZERO if is_exact(at_0) and is_exact(at_1) else abs(root) / 10**30
            for way, bounds in found.items():
                if (-way if at_1 > at_0 else way) in condition.signs:
                    continue
                if self.whole:
                    least = fmpq((way * root - blur).ceil())
                    bounds.append(way * (least + int(least == way * root and not blur and 0 not in condition.signs)))
                else:
                    bounds.append(simplest_between(*sorted((root + way * blur, root + way * blur * 10**18))))
        return max(found[1], default=None), min(found[-1], default=None)

    def made(self, pick: Pick, picks: Picks) -> Exact | None:
        low, high = self.bounds()
        if low is not None and high is not None and low > high:
            return None
        for attempt in range(4 if all(demand.linear for demand in self.demands) else 40):
            chosen = pick if attempt < 2 else picks.ordinary(8) if attempt < 10 else picks.spread
            value = low if low is not None and low == high else chosen(low, high, self.whole)
            if all(condition.holds(point(value)) for condition, point, _ in self.demands):
                return value
        return None
