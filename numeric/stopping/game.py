"""The last-success game with numbers whose digits are right."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from flint import arb

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import Ball, Exact, Imprecise, Infinite, Value, accuracy, magnitude, two_to
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.compiler.precision import GUARD, LOCK, Settings
from finetti.numeric.compiler.printer import compiled
from finetti.numeric.roots import Probe, narrowed
from finetti.numeric.stopping import actions, optimality
from finetti.numeric.stopping.critical import bracketed
from finetti.numeric.stopping.sequences import Posterior, Sequences
from finetti.numeric.stopping.simulation import Simulation, Strategy, simulate
from finetti.numeric.stopping.traps import Traps
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, NearZero, OutOfReach, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.stopping.game import GameFormulas

DIGITS = 10
TIMEOUT = 60.0
STRATEGIES = ("bygone", "next", "trap", "myopic", "optimal", "informed")

# A winning chance to within about 2^-bits.
Chance = Callable[[Arithmetic, Posterior, int], Ball]

_ROUNDS = 5
_FLOAT_BITS = 40


def _bygone(A: Arithmetic, posterior: Posterior, bits: int) -> Ball:
    return actions.bygone(posterior)


def _next(A: Arithmetic, posterior: Posterior, bits: int) -> Ball:
    return actions.next_success(posterior)


def _best_trap(A: Arithmetic, posterior: Posterior, bits: int) -> Ball:
    return Traps(posterior, A.tick).best(bits)


def _optimal(A: Arithmetic, posterior: Posterior, bits: int) -> Ball:
    return optimality.solve(posterior, bits, A.tick).value


def _informed(A: Arithmetic, posterior: Posterior, bits: int) -> Ball:
    return actions.informed(posterior)


class LastSuccessGame(GameFormulas):
    """Bet on the last success, after k trials and at x = (1 - t) q. `timeout` is the seconds allowed to each call.

    >>> LastSuccessGame("1/k", "1/n").alpha(1, digits=20)
    0.86466471676338730811
    """

    def __init__(self, profile: Any, prior: Any, *, timeout: float | None = TIMEOUT) -> None:
        super().__init__(profile, prior)
        self.timeout = Settings(DIGITS, timeout, "arb").timeout

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_sequences"}

    @cached_property
    def _sequences(self) -> Sequences:
        return Sequences(self)

    def bygone(self, k: int, x: Any, digits: int = DIGITS) -> Evaluation:
        """The chance that no success is to come."""
        return self._chance(_bygone, k, x, digits)

    def next(self, k: int, x: Any, digits: int = DIGITS) -> Evaluation:
        """The chance that exactly one is to come."""
        return self._chance(_next, k, x, digits)

    def trap(self, k: int, x: Any, z: Any, digits: int = DIGITS) -> Evaluation:
        """The chance that exactly one comes once the fraction z of the remaining time has passed."""
        with self._working(digits) as (A, _):
            _number(A, "z", z, 1)  # also where no success is to come, and z would not be looked at

        def chance(A: Arithmetic, posterior: Posterior, bits: int) -> Ball:
            share = _number(A, "z", z, 1)
            return arb(0) if share == 1 else Traps(posterior, A.tick).at(share).chance

        return self._chance(chance, k, x, digits)

    def best_trap(self, k: int, x: Any, digits: int = DIGITS) -> Evaluation:
        """The chance of the best z-strategy."""
        return self._chance(_best_trap, k, x, digits)

    def best_z(self, k: int, x: Any, digits: int = DIGITS) -> Evaluation:
        """Its z, which is 0 if no wait improves on `next`."""
        return self._chance(lambda A, posterior, bits: Traps(posterior, A.tick).best_z(bits), k, x, digits)

    def optimal(self, k: int, x: Any, digits: int = DIGITS) -> Evaluation:
        """V_k(x): the chance of the best rule for stopping at a later success."""
        return self._chance(_optimal, k, x, digits)

    def informed(self, k: int, x: Any, digits: int = DIGITS) -> Evaluation:
        """I_k(x): the same for a gambler who is told the number of trials."""
        return self._chance(_informed, k, x, digits)

    def alpha(self, k: int, digits: int = DIGITS) -> Evaluation:
        """The x below which `bygone` beats `next`. Like the other critical points, `Undefined` if there is none."""
        return self._critical(f"alpha_{k}", _next, k, digits)

    def beta(self, k: int, digits: int = DIGITS) -> Evaluation:
        """The x above which a short wait improves on `next`. It is alpha_(k+1): see `interlacing`."""
        with self._working(digits) as (A, bits), A.at(bits + GUARD):
            if self._sequences.chances(A, _count(k) + 1, k + 2)[0] == 0:
                raise Undefined(f"beta_{k} does not exist: trial {k + 1} cannot succeed, so the slope is 0 at every x")
        return self._critical(f"beta_{k}", _next, k + 1, digits)

    def rho(self, k: int, digits: int = DIGITS) -> Evaluation:
        """The x at which `bygone` is as good as `best_trap`."""
        return self._critical(f"rho_{k}", _best_trap, k, digits)

    def gamma(self, k: int, digits: int = DIGITS) -> Evaluation:
        """The x below which `bygone` beats `optimal`: the best rule stops at a successful k-th trial just then."""
        return self._critical(f"gamma_{k}", _optimal, k, digits)

    def delta(self, k: int, digits: int = DIGITS) -> Evaluation:
        """The x below which `bygone` beats `informed`."""
        return self._critical(f"delta_{k}", _informed, k, digits)

    def threshold(self, n: int) -> int:
        """The odds rule: of exactly n trials, the first at which to stop if it succeeds."""
        with self._working(DIGITS) as (A, bits), A.at(bits + 4 * GUARD):
            starts = [first for first, _ in actions.odds_rule(self._sequences.chances(A, 0, _count(n, "n", 1) + 1))]
        return starts[-1]

    def simulate(
        self,
        k: int,
        x: Any,
        strategy: str = "optimal",
        *,
        z: Any = None,
        runs: int = 100_000,
        seed: Any = 0,
        executor: Executor | None = None,
    ) -> Simulation:
        """Play from this state. The strategy `trap` takes a z, and the best one if none is given."""
        if strategy not in STRATEGIES:
            raise BadInput(f"the strategies are {', '.join(STRATEGIES)}, and not {strategy!r}")
        if z is not None and strategy != "trap":
            raise BadInput(f"z belongs to the strategy trap, and not to {strategy}")
        with self._working(DIGITS) as (A, _), A.at(_FLOAT_BITS + GUARD):
            posterior = self._sequences.posterior(A, _count(k), _number(A, "x", x), _FLOAT_BITS)
            rule = None if strategy == "bygone" else _strategy(A, posterior, strategy, z)
            masses, chances = ([float(arb(value)) for value in row] for row in (posterior.masses, posterior.chances))
        return simulate(masses, chances, rule, runs, seed, A.tick, executor)

    @contextmanager
    def _working(self, digits: int) -> Iterator[tuple[Arithmetic, int]]:
        settings = Settings(digits, self.timeout, "arb")
        with LOCK.held:
            try:
                yield ArbArithmetic(settings.deadline()), settings.bits + 10
            except Imprecise as error:
                raise OutOfReach(str(error)) from None

    def _digits(self, compute: Callable[[Arithmetic, int], Ball], digits: int) -> Evaluation:
        """Ask for more bits until every point of the ball has the same decimal."""
        doubt, ties = OutOfReach("its error stays too large, at any precision tried"), 0
        with self._working(digits) as (A, wanted):
            bits = wanted
            for _ in range(_ROUNDS):
                with A.at(bits + 2 * GUARD):
                    try:
                        value = compute(A, bits)
                    except Imprecise as error:
                        doubt, bits = OutOfReach(f"{error}, at any precision tried"), 2 * bits
                        continue
                    known = accuracy(value)
                    ties += (
                        known >= wanted + 8
                    )  # on a rounding boundary, such as 0.25 to one digit, either way is right
                    if value.is_zero() or (known > 0 and (ties > 1 or decimals.rounds_alike(value, digits))):
                        sign, mantissa, exponent, size = map(int, decimals.binary(value, wanted + GUARD))
                        text = decimals.decimal(value, digits)
                        return Evaluation(text, digits, False, A.name, None, (sign, mantissa, exponent, size))
                    if not known and magnitude(value) < -wanted:
                        doubt = NearZero(decimals.power_of_ten_above(value))
                    bits += max(wanted - known, 0) + 12 if known else bits
        raise doubt

    def _chance(self, chance: Chance, k: int, x: Any, digits: int) -> Evaluation:
        def compute(A: Arithmetic, bits: int) -> Ball:
            posterior = self._sequences.posterior(A, _count(k), _number(A, "x", x), bits)
            is_over = posterior.tail.is_zero() and all(p == 0 for p in posterior.chances)
            return arb(int(chance is _bygone)) if is_over else chance(A, posterior, bits)

        return self._digits(compute, digits)

    def _critical(self, name: str, rival: Chance, k: int, digits: int) -> Evaluation:
        bracket: list[Probe] = []

        def compute(A: Arithmetic, bits: int) -> Ball:
            def lead(x: Exact, bits: int = bits) -> Ball:
                posterior = self._sequences.posterior(A, _count(k), x, bits)
                return actions.bygone(posterior) - rival(A, posterior, bits)

            if not bracket:
                bracket.extend(bracketed(A, self._sequences, name, _count(k), lead))
            left, right = bracket
            low, high = narrowed(lead, left, right, right[0] * two_to(-bits))
            return arb(low).union(arb(high))

        return self._digits(compute, digits)


def _count(k: Any, name: str = "k", least: int = 0) -> int:
    return counted(k, f"{name} counts trials, so it", least)


def _number(A: Arithmetic, name: str, given: Any, most: int | None = None) -> Value:
    formula = as_formula(given.text if isinstance(given, Evaluation) else given)
    allowed = "from 0 up" if most is None else f"from 0 to {most}"
    if not formula.free_symbols and not isinstance(formula, nodes.Condition):
        with suppress(Undefined):
            value = compiled(formula, ())(A)
            if not (isinstance(value, Infinite) or value < 0 or (most is not None and value > most)):
                return value
    raise BadInput(f"{name} must be a number {allowed}, not {given}")


def _strategy(A: Arithmetic, posterior: Posterior, strategy: str, z: Any) -> Strategy:
    import numpy

    if strategy == "informed":
        return Strategy(firsts=numpy.array([0, *(first for first, _ in actions.odds_rule(posterior.chances))]))
    if strategy in ("myopic", "optimal"):
        cutoffs = optimality.solve(posterior, _FLOAT_BITS, A.tick, strategy == "myopic").cutoffs
    else:
        if strategy == "trap" and z is None:
            share, _ = max(Traps(posterior, A.tick).peaks(_FLOAT_BITS, 20), key=lambda peak: peak[1].mid())
        else:
            share = _number(A, "z", 0 if z is None else z, 1)
        cutoffs = [float(arb(share))] * len(posterior.masses)
    return Strategy(cutoffs)
