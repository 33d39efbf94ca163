"""Laplace's method from end to end: find the minima, expand, and check the expansion against quadrature."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy

from finetti.numeric.checker.verdict import decide
from finetti.numeric.clock import Clock
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.laplace.minima import Minima
from finetti.numeric.laplace.parameters import Parameters
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import Domain, domain_for
from finetti.symbolic.claims.result import point_text
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.laplace import unspecified
from finetti.symbolic.laplace.expansion import Expansion, assembled
from finetti.symbolic.laplace.field import Expr, Field
from finetti.symbolic.laplace.integrand import Spot, layers, read
from finetti.symbolic.laplace.peaks import Peak, peak_at
from finetti.symbolic.proof.ratio import Stuck

_SIDE_CHECK = Settings(15, 4.0, "auto")
_SHOWN_DIGITS = 30


@dataclass(frozen=True)
class Problem:
    """`names` are the symbols that stand for unspecified functions. `phase` is one of them, with its minimum `at`."""

    formula: Formula
    large: Formula
    conditions: tuple[Formula, ...]
    order: int
    names: frozenset[Formula] = frozenset()
    phase: Formula = None
    at: Spot = ()


def expansions(problem: Problem, timeout: float | None, verify: bool) -> Iterator[Expansion]:
    """The expansion, and then the same with its verdict."""
    clock = Clock(timeout)
    try:
        found, roots = (_unspecified if problem.names else _explicit)(problem, clock.tick)
    except Stuck as error:
        raise OutOfReach(f"{error}; try a lower order") from None
    if not verify:
        yield found
        return
    yield replace(found, reason="the time limit passed before it was checked; try a longer timeout")
    stated = replace(found.claim, domain=Domain()).subs(roots) if roots else found.claim
    stated = replace(stated, domain=domain_for((stated.lhs, stated.rhs), problem.conditions)) if roots else stated
    result = decide(stated, Settings(15, timeout and clock.left(), "auto"))
    if result.counterexample:
        at = f" at {point_text(result.counterexample.point)}" * bool(result.counterexample.point)
        if result.counterexample.lhs == "diverges":
            raise BadInput(f"the integral diverges{at}, however large {problem.large} is: {result.reason}")
        raise OutOfReach(f"quadrature contradicts the expansion{at}: {result.reason}; a condition may be missing")
    yield replace(found, verdict=result.verdict, method=result.method, reason=result.reason, points=result.points)


def _integrals(problem: Problem) -> list[Formula]:
    exposed = nodes.exposed(problem.formula)
    found = [n for n in dict.fromkeys(exposed) if isinstance(n, nodes.Integral) and problem.large in n.free_symbols]
    if not found:
        raise BadInput(f"there is no integral that depends on {problem.large}")
    return found


def _setting(problem: Problem, tick: Callable[[], None]) -> tuple[Domain, Parameters, Field]:
    domain = domain_for([problem.formula], problem.conditions)
    facts = tuple(fact for fact in domain.facts() if problem.large not in fact.free_symbols)
    parameters = Parameters(problem.formula.free_symbols - {problem.large}, Domain(facts), tick)
    return domain, parameters, Field(parameters, len(parameters.symbols))


def _located(problem: Problem, parameters: Parameters, field: Field) -> dict[Formula, list[Peak]]:
    spots: dict[object, list[Spot]] = {}
    peaks = {}
    for integral in _integrals(problem):
        f = read(integral, problem.large, parameters.symbols)
        if problem.at:
            spots[f.phase, f.ranges] = [tuple(x.xreplace(parameters.symbols) for x in problem.at)]
        elif (f.phase, f.ranges) not in spots:
            lowest = Minima(replace(f, amplitude=sympy.S.One), field, parameters).lowest()
            _confirm_minima(lowest, parameters)
            spots[f.phase, f.ranges] = [peak.spot for peak in lowest]
        peaks[integral] = [peak_at(field, f, spot) for spot in spots[f.phase, f.ranges]]
    return peaks


def _require(what: Expr, relation: str, parameters: Parameters, failure: str, more: Sequence[Formula] = ()) -> None:
    """The checker looks at many more values of the parameters than the search did."""
    if what.has(*parameters.roots) or not what.has(*parameters.symbols.values()) or parameters.is_positive(what):
        return
    stated = claim(nodes.Compare(relation, as_formula(what), 0), [*parameters.domain.conditions, *more])
    if (found := decide(stated, _SIDE_CHECK).counterexample) is not None:
        raise BadInput(f"at {point_text(found.point)}, {failure}; add a condition that rules this out")


def _confirm_minima(peaks: Sequence[Peak], parameters: Parameters) -> None:
    f = peaks[0].f
    for peak in peaks:
        where = f.described(peak.spot)
        for need in peak.needs:
            _require(need, ">", parameters, f"the phase has no minimum of the same kind at {where}")
        for x, ends, way in zip(peak.spot, f.ranges, peak.ways, strict=True):
            for gap in () if way else (x - ends[0], ends[1] - x):
                if not gap.has(sympy.oo):
                    _require(gap, ">", parameters, f"the minimum {where} is not inside the range")
    inside = [
        nodes.Compare(relation, as_formula(x), as_formula(end))
        for x, ends in zip(f.variables, f.ranges, strict=True)
        for relation, end in zip("><", ends, strict=True)
        if not end.is_infinite
    ]
    _require(peaks[0].rise, ">=", parameters, f"the phase is lower than at {f.described(peaks[0].spot)}", inside)


def _explicit(problem: Problem, tick: Callable[[], None]) -> tuple[Expansion, Mapping[Formula, Expr]]:
    """With the values of the symbols that stand for a minimum without a closed form."""
    domain, parameters, field = _setting(problem, tick)
    peaks = _located(problem, parameters, field)
    found = assembled(problem.formula, problem.large, peaks, field, parameters.symbols, problem.order, domain)
    everyone = [peak for each in peaks.values() for peak in each]
    for peak in everyone:
        for exponent in peak.exponents:
            _require(exponent, ">", parameters, f"the amplitude is not integrable at {peak.f.described(peak.spot)}")
    spots = [peak.spot for peak in everyone]
    roots = {as_formula(x): value for x, value in parameters.roots.items() if sympy.Tuple(*spots).has(x)}
    legend = (f"{x} = {value.evalf(_SHOWN_DIGITS)}, a root of the gradient of the phase" for x, value in roots.items())
    return replace(found, legend=tuple(legend)), roots


def _unspecified(problem: Problem, tick: Callable[[], None]) -> tuple[Expansion, Mapping[Formula, Expr]]:
    """The polynomials are made longer until their last terms play no part. Then all that play none are dropped."""
    variables = [layer.variable for layer in layers(_integrals(problem)[0])]
    if problem.phase is None:
        _, parameters, field = _setting(problem, tick)
        spots = {peak.spot: peak for each in _located(problem, parameters, field).values() for peak in each}
        (spot, peak), *others = spots.items()
        if others or parameters.roots or peak.f.original != peak.f.variables:
            raise OutOfReach("an unspecified amplitude needs one minimum, in closed form, in a box")
        problem = replace(problem, at=tuple(as_sympy(as_formula(x)) for x in spot))
    facts = Domain(problem.conditions).facts()
    settings = [f for f in facts if isinstance(f, nodes.Compare) and f.relation == "=" and f.left.is_Symbol]
    degree = 2 * problem.order + 3
    while True:
        symbols = {
            s: sum(k) for name in problem.names for k, s in unspecified.derivatives(name, len(variables), degree)
        }
        if clash := sorted(map(str, problem.formula.free_symbols & set(symbols))):
            raise BadInput(f"{clash[0]} is needed for a derivative of an unspecified function; rename that symbol")
        known = {fact.left: as_sympy(fact.right) for fact in settings if fact.left in symbols}
        rest = replace(
            problem, conditions=tuple(fact for fact in facts if not (fact in settings and fact.left in known))
        )
        if len(known) < degree - 1:
            found, _ = _explicit(_specified(rest, variables, degree, known), tick)
            used = found.claim.rhs.free_symbols | {s for fact in rest.conditions for s in fact.free_symbols}
            if not any(symbols.get(symbol) == degree for symbol in used):
                break
        degree += 2
    short = _specified(rest, variables, degree, dict.fromkeys(set(symbols) - used, sympy.S.Zero) | known)
    stated = replace(found.claim, lhs=short.formula, domain=domain_for([short.formula], short.conditions))
    where = ", ".join(text(nodes.Compare("=", x, as_formula(y))) for x, y in zip(variables, problem.at, strict=True))
    names = ", ".join(sorted(map(str, problem.names)))
    legend = [f"the digits after {names} count derivatives in {' and '.join(map(str, variables))}, taken at {where}"]
    return replace(found, claim=stated, legend=(*legend, "the check is made on Taylor polynomials")), {}


def _specified(problem: Problem, variables: Sequence[Formula], degree: int, known: Mapping[Formula, Expr]) -> Problem:
    at, known = dict(zip(variables, problem.at, strict=True)), dict(known)
    formula, conditions = problem.formula, problem.conditions
    ranges = [(as_sympy(layer.lower), as_sympy(layer.upper)) for layer in layers(_integrals(problem)[0])]
    if problem.phase is not None:
        ranges, needs = unspecified.neighbourhood(problem.phase, at, ranges, degree, known)
        conditions = (*conditions, *needs)
    polynomials = {name: unspecified.taylor(name, at, degree, known) for name in problem.names}
    rebuilt = {}
    for integral in _integrals(problem):
        body = folded(nodes.substitute(layers(integral)[-1].body, polynomials))
        for x, ends in reversed([*zip(variables, ranges, strict=True)]):
            body = nodes.Integral(body, x, *map(as_formula, ends))
        rebuilt[integral] = body
    return replace(problem, formula=nodes.replaced(formula, rebuilt), conditions=conditions, names=frozenset())
