"""How far towards an end a function has to be followed before its behaviour there is final.

In 1 + exp(-1000)/x the second term is nothing at any x that the constants suggest, but it is gaining on the
first. So the distance is doubled, on a logarithmic scale, for as long as any minor term gains on its leader.
"""

from collections.abc import Callable
from functools import partial

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Ball, Imprecise, Infinite, Value, accuracy, two_to
from finetti.numeric.calculus.body import Function
from finetti.numeric.calculus.tracing import Step, Tracer
from finetti.symbolic.errors import OutOfReach, Undefined

_BITS = 48

# For each addition the logarithms of its terms; under None, 0 and the rate of exponential decay;
# under a step and a place, 0 and the logarithm of that operand.
Logs = dict[Step | tuple[Step, int] | None, list[Ball | None]]


def reach(A: Arithmetic, f: Function, point: Callable[[int], Value], depth: int, outward: bool, limit: int) -> int:
    """The exponent, `depth` or more, up to which `point` must be followed. `outward` means towards infinity.

    A function's operand is followed while it heads for 1: tanh(2^10000/x) is flat till then.
    """
    logs = partial(_logs, A, f, point, outward)
    seen = [logs(depth // 4), logs(depth // 2), logs(depth)]
    while _is_gaining(*seen[-3:]):
        if (depth := 2 * depth) > limit:
            raise OutOfReach("a term that is tiny at every point within reach may take over further on")
        seen.append(logs(depth))
    return depth


def _logs(A: Arithmetic, f: Function, point: Callable[[int], Value], outward: bool, exponent: int) -> Logs:
    traces = []

    def traced() -> Value:
        x = point(exponent)
        traces.append((x, Tracer(A, x, False)))
        return f(traces[-1][1], x)

    def log(value: Value) -> Ball | None:
        known = not isinstance(value, Infinite) and accuracy(value) > 8 and abs(value) > 0
        return A.ball(abs(value)).log() if known else None

    try:
        value = A.accurately(traced, _BITS, 256 + 3 * (exponent if exponent <= 1 << 17 else 64))
    except (Imprecise, Undefined, OutOfReach):
        return {}
    x, trace = traces[-1]
    with A.at(128):
        found: Logs = {step: [*map(log, terms)] for step, terms in trace.terms.items()}
        for step, values in trace.operands.items():
            for place, operand in enumerate(values):
                if isinstance(operand, fmpq) or hasattr(operand, "rad"):  # a number, and not a family or a name
                    found[step, place] = [A.ball(0), log(operand)]
        if outward and (size := log(value)) is not None:
            found[None] = [A.ball(0), size / abs(x)]
    return found


def _is_gaining(*logs: Logs) -> bool:
    for step, last in logs[2].items():
        rows = [known.get(step, []) for known in logs]
        present = [i for i in range(len(last)) if all(i < len(row) and row[i] is not None for row in rows)]
        leader = max(present, key=lambda i: last[i].mid(), default=None)  # type: ignore[union-attr]
        for i in present:
            a, b, c = (row[i] - row[leader] for row in rows)  # type: ignore[operator, index]
            if c - b > two_to(-30) and (10 * (c - b) > 9 * (b - a) or 2 * (c - b) > 1):
                return True
    return False
