"""Asymptotic expansions by Laplace's method. Each comes with the verdict of a check against quadrature."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.numeric.laplace.method import Problem, expansions
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.laplace.expansion import Expansion
from finetti.symbolic.laplace.integrand import integral_over, layers
from finetti.symbolic.laplace.unspecified import with_names

TIMEOUT = 120.0
MAX_ORDER = 60
MAX_VARIABLES = 6
MAX_EXPONENT = 10_000

Integrate = Callable[..., Formula]  # from the factors of an amplitude to its integral


def laplace(
    phase: Any,
    amplitude: Any = 1,
    variables: Any = "x",
    given: Any = (),
    *,
    order: int = 2,
    large: Any = "n",
    at: Any = None,
    verify: bool = True,
    timeout: float | None = TIMEOUT,
) -> Expansion:
    """Expand the integral of amplitude*exp(-n*phase) as n grows, with `order` terms after the first.

    Conditions on the variables give the region. `H(x)` is an unspecified function; such a phase is least `at` x0.

    >>> laplace("x - log(1 + x)", given="x > -1", order=3).coefficients
    (1, 1/12, 1/288, -139/51840)
    """
    return _of_model(lambda over, g: over(g), [amplitude], phase, variables, given, order, large, at, verify, timeout)


def laplace_mean(
    quantity: Any,
    phase: Any,
    prior: Any = 1,
    variables: Any = "x",
    given: Any = (),
    *,
    order: int = 1,
    large: Any = "n",
    at: Any = None,
    verify: bool = True,
    timeout: float | None = TIMEOUT,
) -> Expansion:
    """The mean of a quantity under the density proportional to prior*exp(-n*phase). That of a loss is a risk.

    >>> laplace_mean("x", "x - t*log(x)", "exp(-x)", given="x > 0; t > 0").expression
    t - (t - 1)/n
    """

    def mean(over: Integrate, q: Formula, p: Formula) -> Formula:
        return nodes.Over(over(q, p), over(p))

    return _of_model(mean, [quantity, prior], phase, variables, given, order, large, at, verify, timeout)


def laplace_variance(
    quantity: Any,
    phase: Any,
    prior: Any = 1,
    variables: Any = "x",
    given: Any = (),
    *,
    order: int = 1,
    large: Any = "n",
    at: Any = None,
    verify: bool = True,
    timeout: float | None = TIMEOUT,
) -> Expansion:
    """The variance of a quantity under the density proportional to prior*exp(-n*phase)."""

    def variance(over: Integrate, q: Formula, p: Formula) -> Formula:
        second, first = (nodes.Over(over(power, p), over(p)) for power in (nodes.Power(q, 2), q))
        return nodes.difference(second, nodes.Power(first, 2))

    return _of_model(variance, [quantity, prior], phase, variables, given, order, large, at, verify, timeout)


def expansion(
    expression: Any,
    given: Any = (),
    *,
    order: int = 2,
    large: Any = "n",
    verify: bool = True,
    timeout: float | None = TIMEOUT,
) -> Expansion:
    """Expand any sum, product, quotient or power of integrals, each written as you have it.

    >>> expansion("Integral(sin(x)^n, (x, 0, pi))").coefficients
    (1, -1/4, 1/32)
    """
    conditions = (*assumptions(expression), *as_conditions(given))
    return _solved(Problem(as_formula(expression), _symbols(large)[0], conditions, order), verify, timeout)


def _symbols(names: Any) -> list[Formula]:
    items = names if isinstance(names, list | tuple) else [names]
    parts = [part for item in items for part in (item.replace(",", " ").split() if isinstance(item, str) else [item])]
    symbols = [*map(as_formula, parts)]
    if not symbols or not all(symbol.is_Symbol for symbol in symbols) or len(set(symbols)) < len(symbols):
        raise BadInput(f"{names!r} does not name distinct variables; give each name once, as in 'x, y'")
    return symbols


def _of_model(
    shape: Callable[..., Formula],
    parts: list[Any],
    phase: Any,
    variables: Any,
    given: Any,
    order: int,
    large: Any,
    at: Any,
    verify: bool,
    timeout: float | None,
) -> Expansion:
    xs, n = _symbols(variables), _symbols(large)[0]
    conditions = (*(fact for part in (phase, *parts) for fact in assumptions(part)), *as_conditions(given))
    facts = Domain(tuple(dict.fromkeys(conditions))).facts()
    (height, named), *others = (with_names(part, xs) for part in (phase, *parts))
    if n in xs or n in height.free_symbols:
        raise BadInput(
            f"{n} is the large parameter that multiplies the phase, so it is no variable and no part of the phase; "
            "leave it out, or give the large one another name"
        )
    if named and not height.is_Symbol:
        raise BadInput("an unspecified phase is one function, such as H(x)")
    if at is not None and not named:
        raise BadInput("the place of the minimum is given only for an unspecified phase; otherwise it is found")
    region = [fact for fact in facts if fact.free_symbols & set(xs)]

    def over(*factors: Formula) -> Formula:
        return integral_over(nodes.times(*factors, nodes.Call("exp", nodes.Minus(nodes.Times(n, height)))), xs, region)

    if any(formula == 0 for formula, _ in others):
        raise BadInput("the integrand is 0")
    formula = shape(over, *(formula for formula, _ in others))
    names = frozenset(named.union(*(more for _, more in others)))
    spot = _spot(at, xs, formula.free_symbols) if named else ()
    kept = ([c] if c.free_symbols.isdisjoint(xs) else Domain((c,)).facts() for c in dict.fromkeys(conditions))
    rest = tuple(fact for group in kept for fact in group if fact not in region)
    spans = (nodes.Compare("<", layer.lower, layer.upper) for layer in layers(over()))
    rest += tuple(s for s in spans if s.free_symbols and not s.has(*xs, sympy.oo, -sympy.oo) and s not in rest)
    return _solved(Problem(formula, n, rest, order, names, height if named else None, spot), verify, timeout)


def _spot(at: Any, xs: list[Formula], taken: set[Formula]) -> tuple[Any, ...]:
    if at is None:
        return tuple(nodes.fresh(f"{x}0", taken) for x in xs)
    if isinstance(at, Mapping):
        named = {as_formula(name): value for name, value in at.items()}
        at = [named[x] for x in xs] if set(named) == set(xs) else []
    values = at if isinstance(at, list | tuple) else at.split(",") if isinstance(at, str) and xs[1:] else [at]
    spot = tuple(as_sympy(as_formula(value)) for value in values)
    if len(spot) != len(xs) or sympy.Tuple(*spot).has(*xs, sympy.oo, -sympy.oo):
        raise BadInput(f"the minimum needs one finite value for each of {', '.join(map(str, xs))}")
    return spot


def _solved(problem: Problem, verify: bool, timeout: float | None) -> Expansion:
    Settings(15, timeout, "auto")
    counted(problem.order, "the order", 0, MAX_ORDER)
    if max(len(layers(node)) for node in nodes.exposed(problem.formula)) > MAX_VARIABLES:
        raise BadInput(f"an integral may have {MAX_VARIABLES} variables at most")
    powers = (node.args for node in nodes.walk(problem.formula) if isinstance(node, nodes.Power))
    exponents = (as_sympy(exponent) for base, exponent in powers if base.free_symbols and not exponent.free_symbols)
    if any(exponent.is_Rational and abs(exponent) > MAX_EXPONENT for exponent in exponents):
        raise BadInput(f"an exponent may be {MAX_EXPONENT:,} at most; write a larger one as {problem.large}")
    return last_within(timeout, lambda: expansions(problem, timeout, verify))
