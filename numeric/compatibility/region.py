"""The range of a model's parameters: points to try, signs, and the check of what SymPy proposed."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter
from typing import Any

import sympy
from flint import fmpq

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import Imprecise, Infinite, Value, is_exact, magnitude
from finetti.numeric.checker.compare import Comparison, Finding, shown
from finetti.numeric.checker.sampler import Sample, Sampler
from finetti.numeric.checker.verdict import refuse_empty, results
from finetti.numeric.compiler.precision import Settings, bits_for, run
from finetti.numeric.compiler.printer import compiled
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.result import Counterexample, Point, Result, Verdict, point_text
from finetti.symbolic.compatibility.inverses import Expr
from finetti.symbolic.compatibility.model import Model
from finetti.symbolic.errors import BadInput, EvaluationError, TimedOut
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof import account
from finetti.symbolic.proof.exclusions import exclusions
from finetti.symbolic.search.prover import prove

DIGITS = 15
HOLDING = (Verdict.PROVED, Verdict.VERIFIED)

_DISTANCES = (fmpq(1), fmpq(1, 7), fmpq(9))  # from the edge of the range, for the points that are not drawn
_EDGES = (fmpq(1, 200), fmpq(2), fmpq(200))
_DRAWN, _FEWEST = 3, 3
_PROOF_SECONDS, _POINT_SECONDS, _HUNT_SECONDS = 0.6, 3.0, 6.0
_BITS = 256

Values = dict[Expr, Expr]


@lru_cache(maxsize=512)
def _function(expression: Expr, symbols: tuple[Expr, ...]) -> Any:
    return compiled(plain(expression), [*map(plain, symbols)])


@lru_cache(maxsize=512)
def plain(expression: Expr) -> Formula:
    """As a formula. What SymPy's derivatives say about the kinks themselves is left out."""
    if expression.has(sympy.DiracDelta, sympy.Heaviside):
        expression = expression.replace(sympy.DiracDelta, lambda *_: 0)
        expression = expression.replace(sympy.Heaviside, lambda y, *_: (1 + sympy.sign(y)) / 2)
    return as_formula(expression)


def value(expression: Expr, point: Mapping[Expr, Any], bits: int = _BITS, seconds: float = _POINT_SECONDS) -> Value:
    """A rational, a ball or an `Infinite`, at rational numbers or balls."""
    numbers = [fmpq(x.p, x.q) if isinstance(x, sympy.Rational) else x for x in point.values()]
    return run(ArbArithmetic(time.monotonic() + seconds), _function(expression, tuple(point)), numbers, bits)


def named(point: Mapping[Expr, Any]) -> Point:
    return tuple((symbol.name, str(number)) for symbol, number in point.items())


def where(point: Mapping[Expr, Any]) -> str:
    return f" at {point_text(named(point))}" if point else ""


def _processor_clock(seconds: float) -> Callable[[], None]:
    """With it, whether a proof is found does not depend on how busy the machine is."""
    end = time.process_time() + seconds

    def tick() -> None:
        if time.process_time() > end:
            raise TimedOut("the time limit passed")

    return tick


def _rows(samples: Iterable[Sample | None]) -> list[tuple[Expr, ...]]:
    rows = (tuple(sympy.Rational(int(x.p), int(x.q)) for x in sample.values) for sample in samples if sample)
    return [*dict.fromkeys(rows)]


def _placed(sampler: Sampler, distances: Sequence[fmpq]) -> list[tuple[Expr, ...]]:
    """Each symbol takes its turn at each distance, and so they do not all have one value."""
    picks = [sampler.picks.at_distance(distance) for distance in distances]
    turns = ({s: picks[(k + i) % len(picks)] for i, s in enumerate(sampler.symbols)} for k in range(len(picks)))
    return _rows(sampler.sample(turn.__getitem__) for turn in turns)


class Region:
    """SymPy works on `symbols`, which assume the sign that every point has. That is a guess, and only guides it."""

    def __init__(self, symbols: Iterable[Formula], conditions: Sequence[Formula]) -> None:
        self.conditions = tuple(conditions)
        names = sorted(set(symbols).union(*(condition.free_symbols for condition in conditions)), key=str)
        everything = claim((nodes.Plus(*names, 0), 0), conditions)
        refuse_empty(everything, ArbArithmetic(time.monotonic() + 2).tick)
        sampler = Sampler(everything, ArbArithmetic(None))
        drawn = _rows(sampler.sample(lambda _: sampler.picks.ordinary(5)) for _ in range(8 * _DRAWN))
        placed, edges = (_placed(sampler, distances) for distances in (_DISTANCES, _EDGES))
        if not (rows := drawn + placed):
            raise BadInput(
                f"no point was found that satisfies the conditions {everything.domain}; "
                "see that they do not contradict each other"
            )
        self.symbols = {}
        for name, column in zip(sampler.symbols, zip(*rows, *edges, strict=True), strict=True):
            signs = {"positive": True} if min(column) > 0 else {"negative": True} if max(column) < 0 else {"real": True}
            self.symbols[name] = sympy.Symbol(name.name, **signs)
        extremes = [pick(rows, key=itemgetter(i)) for i in range(len(self.symbols)) for pick in (min, max)]
        self._rows, self._edges = [*dict.fromkeys((*rows[:_DRAWN], *extremes, *placed))], edges
        self._signs: dict[Expr, int | None] = {}

    @property
    def points(self) -> list[Values]:
        return [dict(zip(self.symbols.values(), row, strict=True)) for row in self._rows]

    @property
    def edges(self) -> list[Values]:
        """Points close to the ends of the range, and far out."""
        return [dict(zip(self.symbols.values(), row, strict=True)) for row in self._edges]

    def holds(self, point: Values) -> bool:
        exact = {plain(symbol): plain(number) for symbol, number in point.items()}
        conditions = nodes.substitute(nodes.All(*self.conditions), exact)
        try:
            return bool(run(ArbArithmetic(None), compiled(conditions, [*conditions.free_symbols]), [], _BITS))
        except (EvaluationError, Imprecise, TypeError):
            return False

    def sign(self, expression: Expr) -> int | None:
        """The sign at all the points, apart from some where it is 0; None if there is no such sign."""
        expression = sympy.S(expression)
        if expression not in self._signs:
            found = {self._sign_at(expression, point) for point in (self.points if expression.free_symbols else [{}])}
            found = found - {0} or found
            self._signs[expression] = found.pop() if len(found) == 1 else None
        return self._signs[expression]

    @staticmethod
    def _sign_at(expression: Expr, point: Values) -> int | None:
        if expression.is_Rational or expression in (sympy.oo, -sympy.oo):
            return int(sympy.sign(expression))
        try:
            found = value(expression, point)
        except (EvaluationError, Imprecise, BadInput):
            return None
        if isinstance(found, Infinite):
            return None
        return 1 if found > 0 else -1 if found < 0 else 0 if is_exact(found) or magnitude(found) < -40 else None

    def claim(self, left: Expr, right: Expr, relation: str = "=", more: Iterable[Formula] = ()) -> Claim:
        sides = (side if isinstance(side, nodes.Node) else plain(sympy.S(side)) for side in (left, right))
        statement = nodes.Compare(relation, *sides)
        conditions, used = [*self.conditions, *more], statement.free_symbols
        for _ in conditions:
            used = used.union(*(c.free_symbols for c in conditions if c.free_symbols & used))
        return claim(statement, [condition for condition in conditions if condition.free_symbols & used])

    def confirmed(self, stated: Claim, points: Sequence[Values] | None = None, search: bool = True) -> Result:
        """A brief search for a proof, and a comparison at the points. An integral is too slow for a whole hunt."""
        symbols = tuple(sorted(stated.statement.free_symbols, key=str))
        comparison, held, doubt = Comparison(stated, symbols, Settings(DIGITS, None, "auto")), [], ""
        certificate, excluded = None, ()
        with suppress(Exception):  # the search is not trusted, and the comparison follows whatever happens in it
            tick = _processor_clock(_PROOF_SECONDS)
            if search and (found := prove(stated, tick)):
                certificate, excluded = found, exclusions(stated, tick)
        tried = [{s: x for s, x in point.items() if plain(s) in symbols} for point in points or self.points]
        tried = [point for i, point in enumerate(tried) if point not in tried[:i]]
        for point in tried:
            by_name = {plain(symbol): fmpq(x.p, x.q) for symbol, x in point.items()}
            numbers = tuple(by_name[symbol] for symbol in symbols)
            outcome = comparison.at(numbers, bits_for(DIGITS), time.monotonic() + _POINT_SECONDS)
            if outcome.finding is Finding.FAILS:
                again = comparison.at(numbers, bits_for(DIGITS + 5), time.monotonic() + 3 * _POINT_SECONDS, True)
                if again.finding is not Finding.FAILS:
                    return Result(stated, Verdict.UNDECIDED, "", f"it seems to fail{where(point)}")
                example = Counterexample(named(point), *shown(outcome))
                return Result(stated, Verdict.REFUTED, "two evaluations", outcome.reason, example)
            if outcome.finding is Finding.HOLDS:
                held.append(named(point))
                if certificate and len(held) >= 2:
                    break
            else:
                doubt = doubt or f"{where(point).strip()}, {outcome.reason}"
                if outcome.finding is Finding.NOT_REAL:
                    return Result(stated, Verdict.UNDECIDED, "", doubt)
        if certificate and held:
            method = account.method(stated, certificate)
            return Result(stated, Verdict.PROVED, method, "", None, None, tuple(held), DIGITS, excluded, certificate)
        if len(held) < min(_FEWEST, len(tried)):
            return Result(stated, Verdict.UNDECIDED, "", doubt)
        method = f"holds at {len(held)} point{'s' * (len(held) > 1)}, to {DIGITS} digits"
        return Result(stated, Verdict.VERIFIED, method, doubt, points=tuple(held), digits=DIGITS)

    def hunted(self, stated: Claim, seconds: float = _HUNT_SECONDS, search: bool = True) -> Result:
        """The checker's whole hunt, without its search for a typo."""
        last = Result(stated, Verdict.UNDECIDED, "", "the time limit passed")
        with suppress(TimedOut):
            for last in results(stated, Settings(30, seconds, "auto"), None, search):
                if last.verdict is Verdict.REFUTED:
                    break
        return replace(last, claim=stated)

    def point(self, found: Point) -> Values:
        """A counterexample as values. The symbols that it leaves out take theirs from the first point."""
        given = {
            self.symbols[sympy.Symbol(name)]: as_sympy(as_formula(x))
            for name, x in found
            if sympy.Symbol(name) in self.symbols
        }
        return {**self.points[0], **given}


def paired(model: Model, single: Region, more: Sequence[Formula] = ()) -> Region:
    """The range of two values of the parameter, in the symbols of the range of one."""
    twins = [nodes.substitute(condition, {model.parameter: model.other}) for condition in model.conditions]
    region = Region({*model.symbols, model.other}, [*dict.fromkeys((*model.conditions, *twins)), *more])
    twin = sympy.Symbol(model.other.name, **single.symbols[model.parameter].assumptions0)
    region.symbols = {name: single.symbols.get(name, twin) for name in region.symbols}
    return region
