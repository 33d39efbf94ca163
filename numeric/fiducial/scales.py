"""A density on another scale."""

from operator import methodcaller

from finetti.numeric.fiducial.work import ZERO, Work, holds
from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.fiducial.ranges import Range, joined, opened
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill


def changed_scale(work: Work, density: Formula, old: Range, tie: Claim, new: Formula) -> tuple[Formula, Range, Domain]:
    """The first solution for the old variable that maps the new range onto the old one gives the density."""
    equation = tie.statement
    if tie.relation is not Relation.EQUAL or not {old.variable, new} <= equation.free_symbols:
        raise BadInput(
            f"a change of scale is an equation in {old.variable} and {new}, such as {new} = 1/{old.variable}"
        )
    if any(old.variable in condition.free_symbols for condition in tie.domain.conditions):
        raise BadInput(f"the range of {old.variable} is that of its law; give conditions on {new} instead")
    stated = opened(joined(old.rest.conditions, tie.domain.conditions), new)
    both = joined(stated.conditions, old.conditions())
    domains = [stated]
    if not any(new in condition.free_symbols for condition in stated.conditions):
        span = Range(old.variable, old.lower, old.upper, stated)
        images = work.proposed(both, methodcaller("images", equation, span, new))
        domains = [joined(stated.conditions, image.conditions()) for image in images]
    faults: list[BadInput] = []
    for domain in domains:
        for inverse in work.proposed(
            joined(domain.conditions, old.conditions()), methodcaller("solutions", equation, old.variable)
        ):
            attempt = Work(work.settings.timeout)
            sides = (nodes.substitute(side, {old.variable: inverse}) for side in (tie.lhs, tie.rhs))
            if not holds(solved := attempt.tried(f"{old.variable} = {inverse}", "=", next(sides), next(sides), domain)):
                continue
            try:
                span, stretch = _onto(attempt, inverse, old, new, domain)
            except BadInput as fault:
                faults.append(fault)
                continue
            work.checks += [solved, *attempt.checks]
            moved = nodes.times(nodes.substitute(density, {old.variable: inverse}), stretch)
            return work.shortened(f"the density of {new}", moved, domain), span, domain
    if faults:
        raise BadInput(f"{equation} is no one-to-one change of scale: {faults[0]}")
    raise OutOfReach(
        f"{equation} was not seen to be one-to-one; write it as {old.variable} = ..., and give the range of {new}"
    )


def _onto(work: Work, inverse: Formula, old: Range, new: Formula, domain: Domain) -> tuple[Range, Formula]:
    name, span = f"{old.variable} = {inverse}", work.range(new, domain)
    rises, stretch = work.slope(name, inverse, new, domain)
    ends = (old.lower, old.upper) if rises else (old.upper, old.lower)
    for place, end in enumerate(ends):
        measured, target = inverse, end
        if nodes.is_infinite(end):  # infinity is no value to compare
            measured, target = fill("exp(y)" if isinstance(end, nodes.Minus) else "exp(-y)", y=inverse), ZERO
        result = work.tried(f"{name} reaches {end}", "=", span.limits(measured)[place], target, span.rest)
        if result.counterexample:
            raise BadInput(f"{name} does not tend to {end} as {new} tends to {(span.lower, span.upper)[place]}")
        work.checks.append(result)
    work.unbroken(name, inverse if rises else nodes.minus(inverse), stretch, new, domain, "values are left out")
    return span, stretch
