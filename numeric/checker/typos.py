"""After a refutation: is there one small change under which the claim holds?"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy
from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Value, accuracy, is_exact, magnitude, midpoint, simplest_between
from finetti.numeric.checker.compare import Comparison, Finding
from finetti.numeric.checker.hunt import Hunt, Refutation
from finetti.numeric.checker.plans import mixed
from finetti.numeric.checker.sampler import Sample
from finetti.numeric.compiler.precision import LOCK
from finetti.numeric.compiler.printer import compiled, literal
from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.result import Hint
from finetti.symbolic.errors import TimedOut
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.edits import local_edits, shifts
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula
from finetti.symbolic.formula.text import text

_BITS = 70
_FIRST_BITS = 10  # enough to turn down most candidates
_POINTS = 8
_RETRIAL = 0.25  # seconds for a hunt on the mended claim
_IRRATIONAL = ("pi", "sqrt(pi)", "sqrt(2)", "sqrt(2*pi)", "pi^2", "exp(1)", "log(2)")


def hint(hunt: Hunt, refutation: Refutation, deadline: float) -> Hint | None:
    """Without symbols any two numbers differ by some factor, so only a very simple one is reported then."""
    claim, symbols = hunt.claim, hunt.sampler.symbols
    if claim.relation is not Relation.EQUAL or None not in map(literal, (claim.lhs, claim.rhs)):
        return None
    others = (
        filter(None, islice(mixed(hunt.sampler, hunt.sampler.picks.ordinary(9), False), 3 * _POINTS)) if symbols else ()
    )
    known = dict(zip((claim.lhs, claim.rhs), map(_remembering, hunt.comparison.sides), strict=True))
    original = Comparison(claim, symbols, hunt.settings, known)
    if original.at(refutation.sample.values, _BITS, deadline).finding is not Finding.FAILS:
        return None  # so near a miss that any candidate would pass
    ordinary = list(islice(others, _POINTS))
    # A claim that fails only at an edge has no typo: a shift would merely dodge the counterexample.
    quick = ordinary if hunt.held else []
    if 2 * sum(original.at(s.values, _BITS, deadline).finding is Finding.HOLDS for s in quick) > len(quick):
        return None
    samples = [refutation.sample, *hunt.held[:3], *ordinary]
    for description, mended in _candidates(hunt, refutation):
        if time.monotonic() > deadline:
            return None
        if _holds_at(Comparison(mended, symbols, hunt.settings, known), samples, deadline):
            retrial = Hunt(mended, replace(hunt.settings, digits=20), min(deadline, time.monotonic() + _RETRIAL))
            with suppress(TimedOut):
                list(retrial.run(proved=False, thorough=False))
            if not (retrial.refutation or retrial.suspect):
                return Hint(description, mended)
    return None


def _remembering(side: Callable[..., Value]) -> Callable[..., Value]:
    """A candidate changes one side, and the other need not be evaluated again."""
    found: dict[object, Value] = {}

    def value(A: Arithmetic, *point: Value) -> Value:
        if (key := (type(A), A.prec, point)) not in found:
            found[key] = side(A, *point)
        return found[key]

    return value


def _holds_at(comparison: Comparison, samples: list[Sample], deadline: float) -> bool:
    if comparison.at(samples[0].values, _FIRST_BITS, deadline).finding in (Finding.FAILS, Finding.TIMED_OUT):
        return False
    held = 0
    for sample in samples:
        finding = comparison.at(sample.values, _BITS, deadline).finding
        if finding in (Finding.FAILS, Finding.TIMED_OUT) or (finding is not Finding.HOLDS and not held):
            return False
        held += finding is Finding.HOLDS
    return 4 * held >= 3 * len(samples)


def _candidates(hunt: Hunt, refutation: Refutation) -> Iterator[tuple[str, Claim]]:
    claim = hunt.claim
    factors = [] if refutation.outcome.diverges else list(_factors(hunt, refutation))
    yield from ((description, mended) for description, mended, constant in factors if constant)
    integers = claim.domain.integers()
    for edits in (shifts, local_edits):
        for side, name in (("rhs", "right"), ("lhs", "left")):
            for description, result in edits(getattr(claim, side), integers):
                yield f"on the {name}, {description}", replace(claim, **{side: result})
    yield from ((description, mended) for description, mended, constant in factors if not constant)
    yield from _term_factors(hunt)


def _simple(x: Value, height: int) -> Value | None:
    """The short rational in a narrow ball, if there is one."""
    if not is_exact(x):
        if accuracy(x) < 40 or abs(magnitude(x)) > 64:
            return None
        x = simplest_between(midpoint(x.lower()), midpoint(x.upper()))
    return x if x.height_bits() <= height else None


def _factors(hunt: Hunt, refutation: Refutation) -> Iterator[tuple[str, Claim, bool]]:
    """What the right side lacks, and whether that is a constant."""
    claim, outcome, symbols = hunt.claim, refutation.outcome, hunt.sampler.symbols
    A, left, right = outcome.A, outcome.left, outcome.right
    varies = bool(claim.statement.free_symbols)
    height = 32 if varies else 4
    scalars = hunt.sampler.scalars
    units = [sympy.S.One, *map(parse_formula, _IRRATIONAL), *scalars, *(nodes.shifted(s, 1) for s in scalars)]
    found = []
    with LOCK.held, A.at(400):
        for unit in units if abs(left) > 0 and abs(right) > 0 else ():
            size = compiled(unit, symbols)(A, *refutation.sample.values)
            for power in (1, -1)[: 1 + (unit != 1)] if abs(size) > 0 else ():
                if (x := _simple(left / right / size**power, 2 if unit.free_symbols else height)) is not None:
                    found.append((x, unit, power))
        gap = _simple(left - right, height)
    for x, unit, power in found:
        description = f"the left side is {text(_scaled(sympy.S.One, x, unit, power))} times the right"
        description = "the two sides differ in sign" if x == -1 and unit == 1 else description
        yield description, replace(claim, rhs=_scaled(claim.rhs, x, unit, power)), not unit.free_symbols
    if gap is not None and varies:
        description = f"the left side is the right {'plus' if gap > 0 else 'minus'} {abs(gap)}"
        yield description, replace(claim, rhs=_tidy_sum(claim.rhs, nodes.number(gap))), False


def _scaled(formula: Formula, x: Value, unit: Formula, power: int) -> Formula:
    """The formula times x, and times or over the unit."""
    top = nodes.times(nodes.number(abs(x.p)), *[unit] * (power > 0), formula)
    bottom = nodes.times(nodes.number(x.q), *[unit] * (power < 0))
    size = top if bottom == 1 else nodes.Over(top, bottom)
    return nodes.minus(size) if x < 0 else size


def _tidy_sum(side: Formula, extra: Formula) -> Formula:
    return nodes.plus(*(side.args if isinstance(side, nodes.Plus) else [side]), extra)


def _term_factors(hunt: Hunt) -> Iterator[tuple[str, Claim]]:
    """One term of a sum lacks a factor 2 or a symbol, or has one too many."""
    claim = hunt.claim
    factors = [nodes.number(fmpq(2)), *hunt.sampler.scalars]
    for side, name in (("rhs", "right"), ("lhs", "left")):
        terms = getattr(claim, side).args if isinstance(getattr(claim, side), nodes.Plus) else ()
        for i, term in enumerate(terms):
            size = term.operand if isinstance(term, nodes.Minus) else term
            for factor in factors:
                for verb, new in (("multiplied", nodes.Times(factor, size)), ("divided", nodes.Over(size, factor))):
                    mended = nodes.Plus(*terms[:i], new if size is term else nodes.Minus(new), *terms[i + 1 :])
                    yield (
                        f"on the {name}, term {i + 1} should be {verb} by {factor}",
                        replace(claim, **{side: mended}),
                    )
