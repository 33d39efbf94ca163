"""From a user's Lévy intensity to its formulas. Each step leaves a checked claim behind."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy

from finetti.numeric.checker import plans
from finetti.numeric.checker.guesses import best_guess
from finetti.numeric.checker.sampler import Sampler
from finetti.numeric.checker.verdict import refuse_empty
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.fiducial.work import Work, holds
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import Domain, as_conditions
from finetti.symbolic.claims.result import Point, Result, Verdict, point_text
from finetti.symbolic.errors import BadInput, Divergent, NearZero, NotReal, OutOfReach, TimedOut, Undefined
from finetti.symbolic.features.jumps import ONE, ZERO, Jumps, LargestJump, Phi, a, k, n, over_chances, s
from finetti.symbolic.fiducial.ranges import Range, joined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.search.deriving import Deriver

SCALING = ("the largest jump only scales the intensity", "the scale")
_KINKED = ("Abs", "Min", "Max", "sign", "floor", "ceiling")
_POINTS = 24
_HALF = nodes.Over(1, 2)
_COUNTS = "n in Naturals, m in Naturals, m <= n"


def is_kinked(formula: Formula) -> bool:
    return formula.has(nodes.Cases) or any(call.name in _KINKED for call in formula.atoms(nodes.Call))


def _on(domain: Domain, *conditions: object) -> Domain:
    return joined(domain.conditions, as_conditions(conditions))


def _require_sign(work: Work, name: str, formula: Formula, span: Range) -> None:
    domain = _on(span.rest, span.conditions())
    refuse_empty(claim((formula, ZERO), domain), lambda: None)
    result = work.tried(f"{name} is not negative", ">=", formula, ZERO, domain)
    hint = f" (it is read as a formula in {span.variable})" * (span.variable not in formula.free_symbols)
    if "is not real" in result.reason:
        raise BadInput(f"{name} is not a real number everywhere{hint}: {result.reason}")
    work.require(result, f"{name} is negative{hint}", "it")


def _require_finite(work: Work, name: str, integral: Formula, domain: Domain, part: str = "") -> bool:
    """The integral is evaluated at points of the domain, its edges first. Returns whether it was 0 at all of them."""
    stated = claim(nodes.Compare("<", integral, sympy.oo), domain, label=f"{name} is integrable{part.split(',')[0]}")
    settings, fault = Settings(4, 1.0, "auto"), f"{name} is not integrable{part}"

    def values() -> Iterator[tuple[list[Point], bool]]:
        sampler = Sampler(stated, settings.arithmetics()[0](work.settings.deadline()))
        function, vanishes = Evaluator(integral, sampler.symbols, settings), True
        points: list[Point] = []
        for sample in islice(filter(None, plans.early(sampler)), _POINTS if integral.free_symbols else 1):
            point = tuple(pair for pair in sample.point if sympy.Symbol(pair[0]) in integral.free_symbols)
            where = f" at {point_text(point)}; a condition may be missing" * bool(point)
            try:
                with suppress(NearZero):
                    vanishes &= function(*map(str, sample.values)) == 0
            except (Divergent, NotReal) as error:
                raise BadInput(f"{fault}: {integral} has no value ({error}){where}") from None
            except (OutOfReach, TimedOut, Undefined):
                continue
            yield (points := [*points, point]), vanishes
        yield points, vanishes

    points: list[Point] = []
    with suppress(OutOfReach, TimedOut):
        points, vanishes = last_within(work.settings.timeout and work.settings.timeout / 3, values)
    if not points:
        work.checks.append(Result(stated, Verdict.UNDECIDED, "", "the integral could not be evaluated"))
        return False
    work.checks.append(Result(stated, Verdict.VERIFIED, "quadrature", points=tuple(dict.fromkeys(points)), digits=4))
    return vanishes


def _require_levy(work: Work, levy: Formula, top: Formula, domain: Domain) -> None:
    """That min(s, 1) times the intensity has a finite and positive integral up to the top."""
    _require_sign(work, "the intensity", levy, Range(s, ZERO, top, domain))
    split = _HALF if top == 1 else ONE if nodes.is_infinite(top) else fill("t/2", t=top)
    small = nodes.Integral(nodes.Times(s, levy), s, 0, split)
    large = nodes.Integral(levy, s, split, top)
    parts = {
        small: " for small jumps, so an individual would show infinitely many features",
        large: f" for large jumps, so infinitely many would lie above {split}",
    }
    nothing = [_require_finite(work, "the intensity", integral, domain, part) for integral, part in parts.items()]
    if work.checks[-2].verdict is Verdict.UNDECIDED:  # in t = -log(s), a divergence as slow as log(log(1/s)) shows
        t = nodes.fresh("t", levy.atoms(sympy.Symbol) | set(sympy.Tuple(split, *domain.conditions).free_symbols))
        body = nodes.substitute(nodes.Times(s, s, levy), {s: fill("exp(-t)", t=t)})
        far = nodes.Integral(body, t, fill("-log(b)", b=split), sympy.oo)
        nothing[0] = _require_finite(work, "the intensity", far, domain, parts[small])
        del work.checks[-3]
    if all(nothing):
        raise BadInput("the intensity is 0, so there are no features; give one that is positive somewhere")


def _closed(work: Work, label: str, formula: Formula, domain: Domain, shorter: bool = False) -> Formula | None:
    """A form that holds, and has a value, on the whole domain."""
    found = best_guess(
        claim((formula, formula), domain), Deriver.simplify if shorter else Deriver.closed_form, work.settings
    )
    if found.expression is None or (found.excluded and not shorter):
        return None
    work.checks.append(replace(found, claim=replace(found.claim, label=label)))
    return found.expression


def _with_moments(work: Work, levy: Formula, intensity: Formula, domain: Domain, inner: Domain) -> Jumps:
    """`inner` also holds the range of the largest jump, if the intensity depends on it."""
    # With real exponents the search is spared inductions on n and m.
    q = nodes.fresh("q", intensity.atoms(sympy.Symbol) | set(sympy.Tuple(*inner.conditions).free_symbols))
    integral = over_chances(fill("s^m*(1 - s)^q", q=q), intensity)
    closed = _closed(work, "the moments", integral, _on(inner, f"m >= 1, {q} >= 0"))
    moment = fill(integral if closed is None else closed, **{q.name: "n - m"})
    new, old = fill(moment, n="n + 1", m=1), nodes.Over(fill(moment, n="n + 1", m="m + 1"), moment)
    seen = None
    if closed is not None and not any(call.name == "hyper" for call in closed.atoms(nodes.Call)):
        new = _closed(work, "new features", new, _on(inner, "n in Naturals0"), shorter=True) or new
        old = _closed(work, "an old feature", old, _on(inner, _COUNTS), shorter=True) or old
        total = nodes.Sum(fill(new, n=q), q, 0, nodes.shifted(n, -1))
        seen = _closed(work, "all features", total, _on(inner, "n in Naturals"))
    return Jumps(levy, intensity, moment, new, old, seen, domain)


def random_measure(work: Work, levy: Formula, domain: Domain) -> Jumps:
    _require_levy(work, levy, ONE, domain)
    return _with_moments(work, levy, levy, domain, domain)


def _scale(work: Work, levy: Formula, span: Range) -> tuple[Formula, Formula] | None:
    """The factor in the largest jump and the intensity without it, if the scaled intensity is such a product.

    It is one exactly if all its 2 by 2 minors vanish. Then the intensity is a power, as in Theorem 4.
    """
    taken = levy.atoms(sympy.Symbol) | set(sympy.Tuple(*span.rest.conditions, span.lower, span.upper).free_symbols)
    b, u = nodes.fresh("b", taken), nodes.fresh("u", taken)

    def at(largest: Formula, chance: Formula) -> Formula:
        return nodes.substitute(levy, {s: nodes.times(largest, chance)})

    inner = _on(span.rest, span.conditions())
    pairs = _on(inner, replace(span, variable=b).conditions(), f"0 < s < 1, 0 < {u} < 1")
    minor = nodes.Times(at(a, s), at(b, u)), nodes.Times(at(a, u), at(b, s))
    result = work.tried(SCALING[0], "=", *minor, pairs)
    # Points could miss one case of an intensity, and the general formulas are right either way.
    if not holds(result) or (is_kinked(levy) and result.verdict is not Verdict.PROVED):
        return None
    work.checks.append(result)
    middle = fill("(l + u)/2", l=span.lower, u=span.upper) if not nodes.is_infinite(span.upper) else ONE
    ratio = nodes.Over(nodes.Times(a, at(a, _HALF)), nodes.times(middle, at(middle, _HALF)))
    unit = work.shortened("the intensity", nodes.times(middle, at(middle, s)), _on(span.rest, "0 < s < 1"))
    if (result := work.tried(SCALING[1], "=", ratio, ONE, inner)).verdict is Verdict.PROVED:
        work.checks.append(result)
        return ONE, unit
    return work.shortened(SCALING[1], ratio, inner), unit


def scaled(work: Work, levy: Formula, prior: Formula | None, span: Range) -> Jumps:
    """With no prior, the largest jump keeps the law that the intensity gives it."""
    domain, inner = span.rest, _on(span.rest, span.conditions())
    fault = "the support of the prior must be an interval of positive numbers"
    if nodes.is_infinite(span.lower) or span.upper == nodes.Minus(sympy.oo):
        raise BadInput(fault)
    work.require(work.tried("the support is positive", ">=", span.lower, ZERO, domain), fault, "its lower end")
    if not nodes.is_infinite(span.upper):
        work.require(
            work.tried("the support is not empty", ">", span.upper, span.lower, domain), fault, "its upper end"
        )
    _require_levy(work, levy, span.upper, domain)
    if prior is None:
        above = work.integrated("the jumps above a", nodes.Integral(levy, s, a, span.upper), inner)
        prior = nodes.Times(fill(levy, s=a), nodes.Call("exp", nodes.minus(above)))
    else:
        _require_sign(work, "the prior", prior, span)
        if _require_finite(work, "the prior", span.integral(prior), domain):
            raise BadInput("the prior is 0 on its support; give a support on which it is positive")
    largest = LargestJump(prior, span.lower, span.upper)
    if (parts := _scale(work, levy, span)) is None:
        intensity = nodes.Times(a, nodes.substitute(levy, {s: nodes.Times(a, s)}))
        return replace(_with_moments(work, levy, intensity, domain, inner), largest=largest)
    scale, unit = parts
    transform = largest.integral(fill("g^k*exp(-Phi*g)", g=scale))
    if scale != 1:
        transform = _closed(work, "the mixture", transform, _on(domain, f"{k} in Naturals0, {Phi} >= 0")) or transform
    return replace(
        _with_moments(work, levy, unit, domain, domain), largest=replace(largest, scale=scale, transform=transform)
    )
