"""Predictive distributions that mix the last one with a kernel at the newest observation."""

from collections.abc import Iterable
from typing import Any

from finetti.numeric.compiler.precision import Settings
from finetti.numeric.recursive.conditions import DIGITS, Judge, kernel_condition, weight_range
from finetti.numeric.recursive.model import PredictiveKernel, RecursivePredictive
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.claims.result import Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.recursive.kernels import on_colours, on_line
from finetti.symbolic.recursive.weights import RESERVED, Weights

TIMEOUT = 20.0


def _carried(thing: Any) -> list[Any]:
    """The assumptions of the SymPy symbols anywhere in it."""
    if isinstance(thing, list | tuple | dict):
        return [c for part in (thing.values() if isinstance(thing, dict) else thing) for c in _carried(part)]
    return assumptions(thing)


def _judge(given: Any, inputs: list[Any], timeout: float | None) -> Judge:
    conditions = (c for c in (*_carried(inputs), *as_conditions(given)) if not c.free_symbols & set(RESERVED))
    return Judge(Domain(tuple(dict.fromkeys(conditions))), Settings(DIGITS, timeout, "auto").timeout)


def predictive_kernel(
    base: Any,
    *,
    rows: Any = None,
    blocks: Any = None,
    support: Any = None,
    cuts: Any = None,
    moves: Any = None,
    density: Any = None,
    given: Any = (),
    timeout: float | None = TIMEOUT,
) -> PredictiveKernel:
    """A base law nu and a kernel alpha, with the verdict on whether alpha is a conditional distribution for nu.

    `base` maps colours to chances, and alpha is a matrix of `rows` or conditions on `blocks`. Or it is a density in x
    on the `support`, and alpha conditions on the intervals between `cuts`, has atoms at `moves`, or has a `density`
    in y. By default alpha(x) is the point mass at x.

    >>> predictive_kernel(["1/2", "1/2"], rows=[["3/4", "1/4"], ["1/4", "3/4"]]).condition.reason
    'alpha(0) can draw 1, yet alpha(0)(0) = 3/4 and alpha(1)(0) = 1/4'
    """
    finite = isinstance(base, Iterable) and not isinstance(base, str)
    ways = {"rows": rows, "blocks": blocks, "cuts": cuts, "moves": moves, "density": density}
    chosen = [name for name, way in ways.items() if way is not None]
    if chosen[1:]:
        raise BadInput(f"a kernel is given in one way, not by both {chosen[0]} and {chosen[1]}")
    for name in chosen + ["support"] * (support is not None):
        if (name in ("rows", "blocks")) != finite:
            raise BadInput(f"{name}= needs a base law {'with a density in x' if finite else 'on colours'}")
    if finite:
        shape: Any = on_colours(base, rows, blocks)
    else:
        shape = on_line(base, ("-oo", "oo") if support is None else support, cuts, moves, density)
    judge = _judge(given, [base, support, *ways.values()], timeout)
    return PredictiveKernel(shape, judge.domain, kernel_condition(shape, judge))


def recursive_predictive(
    weights: Any, kernel: Any, given: Any = (), *, timeout: float | None = TIMEOUT
) -> RecursivePredictive:
    """The sequence with a_0 = nu and a_{n+1} = q_n a_n + (1 - q_n) alpha(X_{n+1}).

    `weights` is q_n as a formula in n = 0, 1, ..., or a list of the first ones. `kernel` comes from
    `predictive_kernel`, or is a base law, for point masses.

    >>> recursive_predictive("(n + 2)/(n + 3)", {"a": "1/2", "b": "1/2"}).law("a", 2)
    {1/4: 1/3, 1/2: 1/3, 3/4: 1/3}
    """
    sequence = Weights.of(weights)
    if not isinstance(kernel, PredictiveKernel):
        kernel = predictive_kernel(kernel, given=given, timeout=timeout)
    if kernel.condition.verdict is Verdict.REFUTED:
        broken = "the kernel breaks condition (3), since it is no conditional distribution for the base law"
        raise BadInput(f"{broken}: {kernel.condition.reason}")
    judge = _judge([kernel.domain, given], [weights], timeout)
    return RecursivePredictive(sequence, kernel, weight_range(sequence, judge), judge)
