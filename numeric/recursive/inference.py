"""From observations or simulated runs to statements about mu(f), in double precision."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from statistics import NormalDist
from typing import Any

import numpy
import sympy

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.draws import generator
from finetti.numeric.recursive import floats
from finetti.numeric.recursive.results import PredictiveCoverage, PredictiveInterval, PredictiveRuns
from finetti.numeric.replicates import replicated
from finetti.numeric.runs import seed_number
from finetti.symbolic.errors import BadInput, Divergent, EvaluationError, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.recursive.kernels import Colours, Finite, Intervals, Ladder, Line, Moves, Shape, function_of
from finetti.symbolic.recursive.weights import Weights, x

_LEFT_OUT = 0.02  # the share of the variance that may lie beyond the horizon
_MOST_DRAWS = 2 * 10**8
_MOST_INTERVALS = 512


def finite(shape: Shape, observed: Sequence[Any] = ()) -> Finite:
    """Of infinitely many intervals, those that hold the data and all but a negligible mass; the rest count as one."""
    if not isinstance(shape, Ladder):
        return shape
    largest = _points(shape, observed).max(initial=-math.inf)
    for count in range(8, _MOST_INTERVALS + 1, 8):
        last = fill(shape.cut, k=count)
        if floats.number(last) >= largest and floats.number(shape.mean(sympy.S.One, last, shape.upper)) < 1e-13:
            return shape.first(count)
    raise OutOfReach(f"the first {_MOST_INTERVALS} intervals leave out data or mass; give a finite list of cuts")


def _beside(size: float, formula: Formula) -> float:
    """To the last digit of that size. A value that may be 0 would be pursued to ever more digits."""
    return floats.number(nodes.Plus(as_formula(2 * size), formula)) - 2 * size


def _under_base(shape: Finite, functions: Sequence[Any]) -> tuple[Any, Any]:
    """The means and the covariance of the functions alpha(x)(f) under nu."""
    if isinstance(shape, Colours | Intervals):
        masses, g = floats.numbers(shape.masses()), numpy.array([floats.numbers(shape.smoothed(f)) for f in functions])
        centred = g - (mean := g @ masses)[:, None]
        return mean, (centred * masses) @ centred.T
    sizes = [math.sqrt(floats.number(shape.mean(nodes.Power(function_of(f), 2)))) for f in functions]
    means = [_beside(size, shape.mean(function_of(f))) for f, size in zip(functions, sizes, strict=True)]
    about = [nodes.difference(shape.smooth(f), as_formula(m)) for f, m in zip(functions, means, strict=True)]
    return numpy.array(means), numpy.array(
        [
            [
                floats.number(shape.mean(nodes.Power(a, 2)))
                if a is b
                else _beside(s * t, shape.mean(nodes.Times(a, b)))
                for b, t in zip(about, sizes, strict=True)
            ]
            for a, s in zip(about, sizes, strict=True)
        ]
    )


def _points(shape: Line, observed: Sequence[Any]) -> Any:
    try:
        points = numpy.array([float(as_formula(v).doit() if isinstance(v, str) else v) for v in observed])
    except (TypeError, ValueError):
        raise BadInput("under a base law with a density, the observations are real numbers") from None
    inside = numpy.isfinite(points) & (floats.end_of(shape.lower) <= points) & (points <= floats.end_of(shape.upper))
    if not inside.all():
        raise BadInput(
            f"observation {inside.argmin() + 1}, {points[inside.argmin()]}, is outside the support; "
            "correct it, or widen the support"
        )
    return points


def _on_line(g: Formula, observed: list[Any], points: Any) -> Any:
    """An observation such as 1/3 is taken exactly, since its double may lie across a jump of g."""
    found = floats.values(g, x, points)
    for i, point in enumerate(points.tolist()):
        if isinstance(observed[i], float | int):
            continue
        if (exact := as_formula(observed[i])).doit() != as_formula(point).doit():
            found[i] = floats.number(fill(g, x=exact))
    return found


def _smoothed_at(shape: Finite, functions: Sequence[Any], observed: list[Any]) -> Any:
    if isinstance(shape, Colours):
        cells: Any = numpy.array([*map(shape.cell, observed)], dtype=int)
    elif isinstance(shape, Intervals):
        cells = floats.numbers(shape.cuts).searchsorted(_points(shape, observed))
    else:
        return numpy.array([_on_line(shape.smooth(f), observed, _points(shape, observed)) for f in functions])
    return numpy.array([floats.numbers(shape.smoothed(f))[cells] for f in functions])


def under_predictive(weights: Weights, shape: Finite, functions: Sequence[Any], observed: list[Any]) -> tuple[Any, Any]:
    """The same under a_n, which is a mixture of nu and the alpha(X_i)."""
    g = _smoothed_at(shape, functions, observed)
    mean, covariance = _under_base(shape, functions)
    steps = numpy.concatenate([[1.0], *(floats.steps(weights, *chunk) for chunk in floats.chunks(0, len(observed)))])
    shares = steps * numpy.append(numpy.cumprod(1 - steps[:0:-1])[::-1], 1)
    parts = numpy.column_stack([mean, g])
    centred = parts - (centre := parts @ shares)[:, None]
    return centre, shares[0] * covariance + (centred * shares) @ centred.T


def _levels(f: Any) -> list[Formula]:
    """The values of a function by cases, if all are constants."""
    values = [value for value, _ in formula.args] if isinstance(formula := function_of(f), nodes.Cases) else []
    return [] if any(value.free_symbols for value in values) else values


def _cells(shape: Finite, f: Any) -> tuple[Any, Any] | None:
    """Masses under nu and values of alpha(x)(f), if it has finitely many."""
    if isinstance(shape, Colours | Intervals):
        return floats.numbers(shape.masses()), floats.numbers(shape.smoothed(f))
    if not (isinstance(shape, Moves) and len(shape.moves) == 1 and (levels := _levels(f))):
        return None
    tests = [test for _, test in function_of(f).args]
    marks = (nodes.Cases(*((int(i == j), test) for j, test in enumerate(tests))) for i in range(len(tests)))
    return numpy.array([_beside(1, shape.mean(mark)) for mark in marks]), floats.numbers(levels)


def _bounds(shape: Finite, f: Any) -> tuple[float, float] | None:
    if not isinstance(shape, Colours | Intervals):
        levels = _levels(f)
        values = floats.numbers(levels) if levels else None
    else:
        values = floats.numbers(shape.smoothed(f))
    return None if values is None else (float(values.min()), float(values.max()))


def _grows(shape: Line, f: Formula) -> bool:
    """Whether f is seen to be unbounded at an end of the support."""
    for end, side in ((shape.lower, "+"), (shape.upper, "-")):
        try:
            Evaluator(nodes.Limit(f, x, end, side), (), Settings(3, 1.0, "auto"))()
        except EvaluationError as error:
            if isinstance(error, Divergent):
                return True
    return False


def _normal_reach(level: float) -> float:
    return -NormalDist().inv_cdf((1 - level) / 2)


def interval(
    weights: Weights, shape: Finite, f: Any, observed: list[Any], level: float, method: str, diverges: bool
) -> PredictiveInterval:
    (mean,), ((variance,),) = under_predictive(weights, shape, [f], observed)
    n, notes = len(observed), []
    if method == "normal":
        share, reach = floats.number(weights.squares(n)), _normal_reach(level)
    else:
        share = 1.0 if diverges else floats.number(fill("1 - p", p=weights.kept(n, sympy.oo)))
        reach = (1 - level) ** -0.5
    error = math.sqrt(variance * share)
    low, high = _bounds(shape, f) or (-math.inf, math.inf)
    if method == "normal" and not low <= mean - reach * error <= mean + reach * error <= high:
        notes.append("it is cut to the range of f, so the limit is a poor guide here; try method='chebyshev'")
    if method == "normal" and isinstance(shape, Line) and not isinstance(shape, Intervals):
        notes += ["f is unbounded, which the theorem does not cover"] * _grows(shape, function_of(f))
    ends = float(max(low, mean - reach * error)), float(min(high, mean + reach * error))
    return PredictiveInterval(n, level, method, float(mean), float(variance), error, *ends, tuple(notes))


def simulated(
    weights: Weights, shape: Finite, f: Any, stops: list[int], runs: int, seed: Any, executor: Executor | None
) -> PredictiveRuns:
    from finetti.numeric.recursive import simulation

    weights.reach(stops[-1])
    if cells := _cells(shape, f):
        values, lumps = numpy.unique(cells[1], return_inverse=True)
        job: tuple[Any, ...] = (simulation.on_cells, numpy.bincount(lumps, cells[0]), values)
    else:
        simulation.prepare(shape)
        assert not isinstance(shape, Colours | Intervals)
        (mean,), ((variance,),) = _under_base(shape, [f])
        job = (simulation.on_atoms, shape, shape.smooth(f), mean, variance)
    means, variances = replicated(job[0], runs, seed, weights, stops, *job[1:], executor=executor)
    return PredictiveRuns(tuple(stops), means, variances, seed_number(seed), _bounds(shape, f))


def sampled(weights: Weights, shape: Finite, length: int, runs: int, seed: Any, executor: Executor | None) -> Any:
    from finetti.numeric.recursive import simulation

    simulation.prepare(shape)
    weights.reach(length - 1)
    masses = floats.numbers(shape.masses()) if isinstance(shape, Colours | Intervals) else None
    found = replicated(simulation.paths, runs, seed, weights, length, shape, masses, executor=executor)
    return numpy.fromiter(shape.labels, dtype=object)[found] if isinstance(shape, Colours) else found


def coverage(
    weights: Weights, shape: Finite, f: Any, n: int, level: float, runs: int, seed: Any, executor: Executor | None
) -> PredictiveCoverage:
    whole = left = floats.number(weights.squares(n))
    horizon, budget = n, _MOST_DRAWS // (runs * (1 if _cells(shape, f) else 8))
    while horizon == n or (left > _LEFT_OUT * whole and 2 * horizon <= budget):
        left -= sum(float((floats.steps(weights, *chunk) ** 2).sum()) for chunk in floats.chunks(horizon, 2 * horizon))
        horizon, left = 2 * horizon, max(left, 0.0)
    random = generator(seed)
    found = simulated(weights, shape, f, [n, horizon], runs, random, executor)
    limits = found.means[:, 1] + numpy.sqrt(-math.expm1(-left) * found.variances[:, 1]) * random.standard_normal(runs)
    limits = limits.clip(*found.bounds) if found.bounds else limits
    reach = _normal_reach(level) * numpy.sqrt(whole * found.variances[:, 0]) + 1e-14 * abs(limits)
    covered = int((abs(limits - found.means[:, 0]) <= reach).sum())
    return PredictiveCoverage(n, level, covered, runs, seed_number(seed), horizon, left / whole)
