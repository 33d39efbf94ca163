"""A profile and a prior as numbers, and the posterior cut off where its tail is negligible."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from flint import arb, fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Ball, Exact, Infinite, Value, is_exact, midpoint, simplest_between
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.compiler.printer import compiled
from finetti.symbolic.errors import BadInput, Divergent, EvaluationError, NearZero, OutOfReach, TimedOut, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.stopping import names
from finetti.symbolic.stopping.game import GameFormulas

MOST_TERMS = 1 << 17
_FEWEST_TERMS = 32
_FAR_TRIALS = (100, 101, 1000, 1001, 10_000)  # where a formula must make sense even if the sum stops short of them
_PATIENCE = 2.0  # seconds for a limit or a sum that only serves to word an answer


class PastTheRadius(BadInput):
    """The prior has no such scale."""


@dataclass(frozen=True)
class Posterior:
    """`masses[j]` is the chance of j more trials, and `chances[j]` is p of the j-th from now; `chances[0]` is unused.

    The masses add up to 1. What they leave out, times its number of trials, is at most `tail`. A chance is exact
    wherever it can be, so that a sure success is known for one.
    """

    masses: list[Ball]
    chances: list[Value]
    tail: Ball


def up_to(bound: Ball) -> Ball:
    """The ball around 0 of that radius."""
    return arb(0, bound.abs_upper())


def shown(x: Value) -> str:
    return str(x) if is_exact(x) and x.height_bits() < 20 else decimals.decimal(x, 8)


class _Sequence:
    """The values of a formula at 0, 1, 2, ..., kept until more precision is asked for."""

    def __init__(self, formula: Formula, index: Formula, first: int, what: str, most: int | None) -> None:
        if parameters := sorted(map(str, formula.free_symbols - {index})):
            raise BadInput(f"numbers need a value for {', '.join(parameters)} in {what} {formula}")
        self.function: Callable[..., Value] = compiled(formula, (index,))
        self.first, self.most, self.name = first, most, f"{what} {formula} at {index} = "
        self.values: dict[int, Value] = {}
        self.prec = 0

    def __call__(self, A: Arithmetic, start: int, stop: int) -> list[Value]:
        if A.prec > self.prec:
            self.values, self.prec = {}, A.prec + 64
        with A.at(self.prec, exact_bits=self.prec):
            for index in range(start, stop):
                if index not in self.values:
                    A.tick()
                    self.values[index] = self._checked(A, index) if index >= self.first else fmpq(0)
        return [self.values[index] for index in range(start, stop)]

    def _checked(self, A: Arithmetic, index: int) -> Value:
        try:
            value = self.function(A, fmpq(index))
        except Undefined as error:
            raise BadInput(f"{self.name}{index} has no value: {error}") from None
        if isinstance(value, Infinite):
            raise BadInput(f"{self.name}{index} is infinite")
        if value < 0 or (self.most is not None and value > self.most):
            allowed = "negative" if self.most is None else f"outside [0, {self.most}]"
            raise BadInput(f"{self.name}{index} is {shown(value)}, which is {allowed}")
        return value


class Sequences:
    """Call its methods while holding the evaluator's lock, inside `A.at`."""

    def __init__(self, game: GameFormulas) -> None:
        self.game = game
        self.chances = _Sequence(game.profile.formula, names.k, 1, "the profile", 1)
        self.weights = _Sequence(game.prior.formula, names.n, game.prior.first, "the weight", None)
        self._tails: dict[int, list[tuple[Exact, int, Ball]]] = {}  # by k: x, where the tail starts, its size

    def posterior(self, A: Arithmetic, k: int, x: Value, bits: int) -> Posterior:
        """Its tail is below 2^-bits."""
        high = x if is_exact(x) else midpoint(x.upper())
        for past in (self.weights, self.chances):  # they do not enter, but a model that is wrong there is wrong
            past(A, 0, min(k + 1, _FEWEST_TERMS))
        terms: list[Ball] = []
        factor, total, length = arb(1), arb(0), _FEWEST_TERMS
        while True:
            for j, weight in enumerate(self.weights(A, k + len(terms), k + length), len(terms)):
                terms.append(factor * weight)
                total += terms[-1]
                factor = factor * x * (k + j + 1) / (j + 1)
            allowed = total * A.power_of_two(-bits)
            looks_small = not sum(terms[-4:]) * length * length > allowed
            if looks_small or (length >= 1024 and not self._known_tails(k, high, MOST_TERMS)):
                tail = self._tail(A, k, high, length, allowed)
                if tail.is_zero() and total.is_zero():
                    raise BadInput(f"the prior gives no chance to the state k = {k}, x = {shown(x)}")
                if tail <= allowed:
                    break
            if length >= MOST_TERMS:
                raise OutOfReach(
                    f"at x = {shown(x)} the posterior needs more than {MOST_TERMS} terms for these digits; "
                    "ask for fewer, or take a smaller x"
                )
            length += length // 2
        while len(terms) > 1 and (longer := tail + (len(terms) - 1) * terms[-1]) <= allowed:
            tail = longer
            total -= terms.pop()
        for far in _FAR_TRIALS if not tail.is_zero() else ():
            if not all(weight == 0 for weight in self.weights(A, far, far + 1)):
                self.chances(A, far, far + 1)
        chances = [fmpq(0), *self.chances(A, k + 1, k + len(terms))]
        return Posterior([term / total for term in terms], chances, (tail / total).upper())

    def _known_tails(self, k: int, x: Exact, start: int) -> list[Ball]:
        """A tail is smaller from a later start, and falls at least as fast as its first power of x."""
        known = self._tails.get(k, [])
        return [
            size * (arb(x) / at) ** start if x < at else size for at, first, size in known if x <= at and first <= start
        ]

    def _tail(self, A: Arithmetic, k: int, x: Exact, start: int, allowed: Ball) -> Ball:
        for size in self._known_tails(k, x, start):
            if size <= allowed:
                return size
        size = self._summed_tail(A, k, x, start)
        self._tails.setdefault(k, []).append((x, start, size))
        return size

    def _summed_tail(self, A: Arithmetic, k: int, x: Exact, start: int) -> Ball:
        """By the evaluator, which watches for mass that comes late and for divergence."""
        series = nodes.Sum(nodes.Times(names.j, self.game.prior.term()), names.j, names.n, sympy.oo)
        tail = Evaluator(series, (names.k, names.x, names.n), Settings(3, _seconds(A), "auto"))
        try:
            size = tail.detailed(k, nodes.number(x), start).text
        except NearZero as small:
            size = small.bound
        except Divergent:
            if x == self.radius and _quickly(self.game.prior.total(k, nodes.number(x))) is not None:
                raise OutOfReach(f"at x = {shown(x)} the mean number of trials to come is infinite") from None
            radius = "" if self.radius is None else f"; its radius of convergence is {shown(self.radius)}"
            raise PastTheRadius(f"the series of the prior diverges at x = {shown(x)}{radius}") from None
        except Undefined as error:
            raise BadInput(f"the weight {self.game.prior.formula} has no value for some large n: {error}") from None
        if size.startswith("-"):
            raise BadInput(f"the weight {self.game.prior.formula} is negative for some large n")
        return (2 * arb(size)).upper()

    @cached_property
    def radius(self) -> Exact | None:
        """The radius of convergence, if the ratios of the weights show it to be a simple fraction."""
        prior = self.game.prior
        ratio = nodes.Limit(nodes.Over(prior.weight(), prior.weight("n + 1")), names.n, sympy.oo, "+")
        found = _quickly(ratio)
        if found is None or not found > 0:
            return None
        simple = simplest_between(midpoint(found.lower()), midpoint(found.upper()))
        return simple if simple.height_bits() < 24 else None

    def odds_stay_below_one(self, first: int) -> bool:
        """Whether the odds of all the trials from this one on are known to add up to less than 1."""
        total = _quickly(self.game.profile.odds(first, sympy.oo))
        return total is not None and bool(total < 1)


def _quickly(formula: Formula) -> Any:
    """A ball around the value of a constant, or None."""
    try:
        found = Evaluator(formula, (), Settings(24, _PATIENCE, "auto")).detailed()
    except (EvaluationError, BadInput):
        return None
    return arb(found.text) * arb(1, 1e-22)


def _seconds(A: Arithmetic) -> float | None:
    if A.deadline is None:
        return None
    if (left := A.deadline - time.monotonic()) <= 0:
        raise TimedOut("the time limit passed")
    return left
