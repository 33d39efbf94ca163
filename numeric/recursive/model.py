"""A recursive predictive with a user's own weights and kernel."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, TypeVar

import sympy
from flint import fmpq

from finetti.numeric.isolation import last_within
from finetti.numeric.layout import Report
from finetti.numeric.recursive.conditions import Judge, PredictiveHypothesis
from finetti.numeric.recursive.results import (
    PredictiveCovariance,
    PredictiveCoverage,
    PredictiveInterval,
    PredictiveRuns,
)
from finetti.numeric.recursive.theorem import PredictiveLimit, closed, limit_theorem
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Verdict
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach, TimedOut
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.recursive import exact
from finetti.symbolic.recursive.kernels import Colours, Intervals, Ladder, Shape, function_of
from finetti.symbolic.recursive.weights import Weights, k

T = TypeVar("T")

_MOST_EXACT_STEPS = 10_000
_MOST_ORDER = 12
_MOST_DRAWS = 10**12
_MOST_KEPT = 10**8


def _sequence(observed: Any) -> list[Any]:
    if isinstance(observed, Mapping | Set) or not isinstance(observed, Iterable):
        raise BadInput("the observations are a sequence in their order of arrival, which matters here")
    return [*(observed.tolist() if hasattr(observed, "tolist") else observed)]


def _level(level: Any) -> float:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise BadInput(f"the level is a number strictly between 0 and 1, such as 0.95, not {level!r}")
    return float(level)


def _in_sympy(value: Any) -> Any:
    return sympy.Rational(int(value.p), int(value.q)) if isinstance(value, fmpq) else sympy.S(value)


@dataclass(frozen=True, repr=False)
class PredictiveKernel(Report):
    """A base law and a kernel, with the verdict on the `condition` that ties them. `predictive_kernel` builds one."""

    shape: Shape
    domain: Domain
    condition: PredictiveHypothesis

    def _headline(self) -> tuple[str, list[str]]:
        title, lines = self.condition._headline()
        return f"Kernel: {self.shape}", [title, *lines]


@dataclass(frozen=True, repr=False)
class RecursivePredictive(Report):
    """a_0 = nu and a_{n+1} = q_n a_n + (1 - q_n) alpha(X_{n+1}), with limit mu. `recursive_predictive` builds one.

    On colours, a function `f` is a colour or a set of them, for an indicator; a mapping or a list of values; or a
    formula in x, if the colours are numbers. Under a density it is a formula or a condition in x.
    """

    weights: Weights
    kernel: PredictiveKernel
    _in_range: PredictiveHypothesis
    _judge: Judge

    def _headline(self) -> tuple[str, list[str]]:
        return "Recursive predictive", [f"q_n: {self.weights}", f"kernel: {self.kernel.shape}"]

    @cached_property
    def theorem(self) -> PredictiveLimit:
        """Each hypothesis of the central limit theorem, and the rate d_n."""
        return limit_theorem(self.weights, self.kernel.condition, self._in_range, self._judge)

    def _rely_on(self, *hypotheses: PredictiveHypothesis, advice: str = "") -> None:
        for hypothesis in (*hypotheses, self.kernel.condition, self._in_range):
            if not hypothesis.holds:
                error = BadInput if hypothesis.verdict is Verdict.REFUTED else OutOfReach
                said = f"this needs that {hypothesis.statement}, which is {hypothesis.verdict}"
                raise error(f"{said}: {hypothesis.reason}{advice}")

    @property
    def _rational(self) -> bool:
        return bool(as_sympy(self.weights.formula).is_rational_function())

    def _closed(self, formula: Any) -> Any:
        """In SymPy's classes. An integral that stays is kept from SymPy's hands."""
        if not formula.has(nodes.Node):
            return formula
        if isinstance(formula, nodes.Over):
            return self._closed(formula.numerator) / self._closed(formula.denominator)
        found = closed(formula, self._judge)
        return found if found.has(nodes.Binder) else as_sympy(found)

    def _cells(self, f: Any) -> tuple[list[Any], list[Any]]:
        if not isinstance(shape := self.kernel.shape, Colours | Intervals):
            raise BadInput("a law is listed for finitely many colours or intervals; use moment for this kernel")
        return [*map(self._closed, shape.masses())], [*map(self._closed, shape.smoothed(f))]

    def _base_moments(self, f: Any, order: int) -> list[Any]:
        """nu(g^p) for p = 0, ..., order, where g = alpha(x)(f)."""
        self._rely_on()
        if isinstance(shape := self.kernel.shape, Colours | Intervals):
            cells = [*zip(*self._cells(f), strict=True)]
            return [sympy.Add(*(mass * value**p for mass, value in cells)) for p in range(order + 1)]
        if isinstance(shape, Ladder):
            (first, mass), (start, value) = map(self._closed, shape.masses()), map(self._closed, shape.smoothed(f))
            sums = (nodes.Sum(as_formula(mass * value**p), k, 2, sympy.oo) for p in range(2, order + 1))
            higher = (first * start**p + total for p, total in enumerate(sums, 2))
            return [sympy.S.One, self._closed(shape.mean(function_of(f))), *higher]
        bodies = [function_of(f), *(nodes.Power(shape.smooth(f), p) for p in range(2, order + 1))]
        return [sympy.S.One, *(self._closed(shape.mean(body)) for body in bodies)]

    def _exactly(self, steps: int, rows: Sequence[Sequence[Any]], work: Callable[..., T]) -> T:
        """The work on the first weights and these rows, in fractions if all are, within the time limit."""

        def run() -> list[T]:
            lists = [[as_sympy(self.weights.at(i)) for i in range(steps)], *rows]
            if all(value.is_Rational for row in lists for value in row):
                return [work(*([fmpq(v.p, v.q) for v in row] for row in lists), lambda value: value)]
            return [work(*lists, sympy.cancel)]

        self._rely_on()
        try:
            return last_within(self._judge.timeout, run)
        except TimedOut:
            raise TimedOut(f"{steps} steps in exact arithmetic pass the time limit; use fewer, or simulate") from None

    def probability(self, observed: Any) -> Formula:
        """The exact chance that the sequence starts with these colours."""
        if not isinstance(shape := self.kernel.shape, Colours):
            raise BadInput("under a base law with a density, each sequence has chance 0; ask for a moment, or simulate")
        if not (places := [*map(shape.place, _sequence(observed))]) or not shape.cell_of.keys() >= set(places):
            return as_formula(int(not places))
        cells, masses = [shape.cell_of[i] for i in places], shape.masses()
        chance = self._exactly(
            len(cells) - 1, [masses], lambda q, m, tidy: _in_sympy(exact.path_chance(q, m, cells, tidy))
        )
        within = sympy.Mul(*(shape.base[i] / masses[cell] for i, cell in zip(places, cells, strict=True)))
        return _written(chance * within)

    def law(self, f: Any, n: int) -> dict[Any, Any]:
        """The exact law of a_n(f): its values and their chances, as SymPy numbers or expressions."""
        law = self._exactly(counted(n, "n", 0, _MOST_EXACT_STEPS), self._cells(f), exact.predictive_law)
        pairs = sorted(law.items()) if all(isinstance(value, fmpq) for value in law) else law.items()
        return {_in_sympy(value): _in_sympy(chance) for value, chance in pairs}

    def moment(self, f: Any, n: Any, order: int = 2) -> Formula:
        """The exact mean of a_n(f)^order. Up to order 2, `n` may be a formula, or "oo" for mu(f)."""
        order = counted(order, "the order", 1, _MOST_ORDER)
        listed = hasattr(n, "__index__") and (self.weights.length or n < 0 or (n <= 100 and self._rational))
        if order > 2 or listed or isinstance(n, bool):
            steps = counted(n, "n" + ", for an order above 2," * (order > 2), 0, _MOST_EXACT_STEPS)
            terms = self._exactly(steps, [], lambda q, tidy: exact.moment_terms(q, order, tidy))
            nu = self._base_moments(f, order)
            return _written(
                sympy.Add(*(_in_sympy(c) * math.prod(nu[p] for p in powers) for powers, c in terms.items()))
            )
        size = sympy.oo if isinstance(n, float) and n == math.inf else as_formula(n)
        if k in size.free_symbols or not (size.free_symbols or size == sympy.oo or size.is_Integer):
            raise BadInput(f"n is a whole number from 0 up, a formula without k, or 'oo', not {n!r}")
        nu = self._base_moments(f, order)
        if order == 1:
            return _written(nu[1])
        self.weights.reach(math.inf)
        if size == sympy.oo and self.theorem.summable.verdict is Verdict.REFUTED:
            return _written(nu[2])
        kept = self.weights.kept(0, size if size == sympy.oo else nodes.shifted(size, -1))
        if self._rational:
            kept = closed(kept, self._judge)
        whole = fill("a - v*p", a=_written(nu[2]), v=_written(nu[2] - nu[1] ** 2), p=kept)
        return whole if whole.has(nodes.Binder, nodes.Call) else _written(as_sympy(whole))

    def covariance(self, *functions: Any, observed: Any = ()) -> PredictiveCovariance:
        """The covariance of the limit of d_n (a_n(f) - mu(f)) for these functions, and its estimate from the data."""
        from finetti.numeric.recursive.inference import finite, under_predictive

        self._rely_on()
        if not functions:
            raise BadInput("a covariance needs at least one function")
        shape, data = self.kernel.shape, _sequence(observed)
        if isinstance(shape, Colours | Intervals):
            rows = [self._cells(f)[1] for f in functions]
            parts = [*shape.masses(), *(value for row in rows for value in row)]
            smoothed: tuple[Any, ...] = tuple(tuple(map(_written, row)) for row in rows)
            cells = tuple((str(j), name) for j, name in enumerate(shape.cell_names(), 1))
            matrix = tuple(tuple(_entry(a, b, _over_cells) for b in rows) for a in rows)
        elif isinstance(shape, Ladder):
            rows = [[*map(self._closed, shape.smoothed(f))] for f in functions]
            parts = [shape.mean(function_of(f)) for f in functions] + [fill(shape.cut, k=1)]
            smoothed, cells = tuple(tuple(map(_written, row)) for row in rows), (("k", "the k-th interval"),)
            matrix = tuple(tuple(_entry(a, b, _over_ladder) for b in rows) for a in rows)
        else:
            smoothed, cells, matrix = tuple(map(shape.smooth, functions)), (), None
            parts = [*map(shape.mean, smoothed)]
        estimate = None
        if data or not any(part.free_symbols for part in parts):
            estimate = tuple(
                map(tuple, under_predictive(self.weights, finite(shape, data), functions, data)[1].tolist())
            )
        return PredictiveCovariance(cells, smoothed, matrix, len(data), estimate)

    def interval(self, f: Any, observed: Any, level: float = 0.95, *, method: str = "normal") -> PredictiveInterval:
        """An interval for mu(f) given the observations: by the `normal` limit, or by `chebyshev` at every n."""
        from finetti.numeric.recursive.inference import finite, interval

        if method not in ("normal", "chebyshev"):
            raise BadInput(f"the method is 'normal' or 'chebyshev', not {method!r}")
        data, level = _sequence(observed), _level(level)
        needed = self.theorem.hypotheses if method == "normal" else ()
        self._rely_on(*needed, advice="; method='chebyshev' does without the limit theorem" * bool(needed))
        diverges = self.theorem.summable.verdict is Verdict.REFUTED
        return interval(self.weights, finite(self.kernel.shape, data), f, data, level, method, diverges)

    def coverage(
        self, f: Any, n: int, level: float = 0.95, *, runs: int = 4000, seed: Any = 0, executor: Executor | None = None
    ) -> PredictiveCoverage:
        """How often the normal interval from n observations holds mu(f), in runs of the model itself."""
        from finetti.numeric.recursive.inference import coverage, finite

        runs = counted(runs, "runs", 100, 10**7)
        n, level = counted(n, "n", 1, _MOST_DRAWS // runs), _level(level)
        self._rely_on(*self.theorem.hypotheses)
        return coverage(self.weights, finite(self.kernel.shape), f, n, level, runs, seed, executor)

    def simulate(
        self, f: Any, steps: Any, runs: int = 1000, *, seed: Any = 0, executor: Executor | None = None
    ) -> PredictiveRuns:
        """a_n(f) in independent runs, at a number of steps or at each of an increasing list of them."""
        from finetti.numeric.recursive.inference import finite, simulated

        listed = [*steps] if isinstance(steps, Iterable) and not isinstance(steps, str) else [steps]
        runs = counted(runs, "runs", 1, _MOST_KEPT // max(1, len(listed)))
        stops = [counted(stop, "a number of steps", 0, _MOST_DRAWS // runs) for stop in listed]
        if not stops or stops != sorted(set(stops)):
            raise BadInput("the numbers of steps must increase, and there must be one")
        self._rely_on()
        return simulated(self.weights, finite(self.kernel.shape), f, stops, runs, seed, executor)

    def sample(self, n: int, runs: int | None = None, *, seed: Any = 0, executor: Executor | None = None) -> Any:
        """An array of the first n observations; with `runs`, one row for each run."""
        from finetti.numeric.recursive.inference import finite, sampled

        count = 1 if runs is None else counted(runs, "runs", 1, _MOST_KEPT)
        self._rely_on()
        found = sampled(
            self.weights, finite(self.kernel.shape), counted(n, "n", 1, _MOST_KEPT // count), count, seed, executor
        )
        return found[0] if runs is None else found


def _written(value: Any) -> Formula:
    short = not value.has(nodes.Node) and sympy.count_ops(value) < 400
    return as_formula(min(value, sympy.factor(value), key=sympy.count_ops) if short else value)


def _over_cells(values: Iterable[Any]) -> Formula:
    return nodes.plus(*(fill(f"v*mu[{j}]", v=_written(v)) for j, v in enumerate(values, 1) if v != 0))


def _over_ladder(values: Iterable[Any]) -> Formula:
    first, later = values
    return nodes.plus(_over_cells([first]), nodes.Sum(fill("v*mu[k]", v=_written(later)), k, 2, sympy.oo))


def _entry(first: Sequence[Any], second: Sequence[Any], mean: Callable[[Iterable[Any]], Formula]) -> Formula:

    both = mean(a * b for a, b in zip(first, second, strict=True))
    product = nodes.Power(mean(first), 2) if first == second else nodes.times(mean(first), mean(second))
    return nodes.difference(both, product)
