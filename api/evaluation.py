"""Numbers from formulas."""

from collections.abc import Iterable, Mapping
from typing import Any

from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Backend, Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula, as_mapping
from finetti.symbolic.formula.nodes import Formula

DIGITS = 30
TIMEOUT = 60.0


def formula(thing: Any) -> Formula:
    """Text, a number or a SymPy object as a SymPy expression that keeps its form through `subs` and pickling."""
    return as_formula(thing)


def _symbol(thing: Any) -> Formula:
    if not (symbol := as_formula(thing)).is_Symbol:
        raise BadInput(f"{thing} is not a symbol, so it cannot be given a value")
    return symbol


def evaluator(
    formula: Any, symbols: Any = (), digits: int = DIGITS, *, timeout: float | None = TIMEOUT, backend: Backend = "auto"
) -> Evaluator:
    """Compile a formula to a function of these symbols. It returns `digits` right digits, or raises and says why.

    >>> f = evaluator("log(1 + x)", ["x"], digits=20)
    >>> f.detailed("1e-70")
    1.0000000000000000000e-70
    """
    if isinstance(symbols, str):
        symbols = symbols.replace(",", " ").split()
    listed = symbols if isinstance(symbols, Iterable) and not hasattr(symbols, "is_Symbol") else [symbols]
    return Evaluator(as_formula(formula), [*map(_symbol, listed)], Settings(digits, timeout, backend))


def evaluate(
    formula: Any,
    at: Mapping[Any, Any] | None = None,
    digits: int = DIGITS,
    *,
    timeout: float | None = TIMEOUT,
    backend: Backend = "auto",
) -> Evaluation:
    """One value, with how it was found. The work runs in a process of its own, which ends at the time limit."""
    point = as_mapping(() if at is None else at)
    function = evaluator(formula, list(point), digits, timeout=timeout, backend=backend)
    return last_within(timeout, lambda: [function.detailed(*point.values())])
