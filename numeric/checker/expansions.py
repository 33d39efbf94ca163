"""The verdict on an expansion: its remainder is measured at growing sizes, for several values of the parameters."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import mpmath
import sympy

from finetti.numeric.checker import plans
from finetti.numeric.checker.compare import shown
from finetti.numeric.checker.remainders import Outside, Reading, Remainder
from finetti.numeric.checker.sampler import Sample, Sampler
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Counterexample, Point, Result, Verdict, point_text
from finetti.symbolic.errors import BadInput, Divergent, EvaluationError, OutOfReach, TimedOut, Undefined
from finetti.symbolic.formula import nodes

_FEWEST_POINTS = 2
_MOST_POINTS = 30
_PATIENCE = 1 / 10  # of the time limit; after that no further point is started


@dataclass(frozen=True)
class _Climb:
    """One approach to the limit. With neither `excess` nor `doubt`, the remainder was as small as stated."""

    readings: list[Reading]
    excess: str = ""
    doubt: str = ""


def expansion_results(claim: Claim, settings: Settings, deadline: float) -> Iterator[Result]:
    """Ever better results, as for any other claim."""
    started, (order,) = time.monotonic(), claim.rhs.atoms(nodes.Order)
    facts = tuple(fact for fact in claim.domain.facts() if order.variable not in fact.free_symbols)
    fixed = {order.variable: sympy.S.One}
    frozen = replace(claim, lhs=nodes.substitute(claim.lhs, fixed), rhs=nodes.substitute(claim.rhs, fixed))
    frozen = replace(frozen, domain=Domain(facts))
    sampler = Sampler(frozen, settings.arithmetics()[0](deadline))
    remainder = Remainder(claim, sampler.symbols, settings)
    held: dict[Point, int] = {}
    doubt = "no point of the domain was found; try simpler conditions, or solve one for a symbol"
    wanted = _FEWEST_POINTS if sampler.symbols else 1
    for sample, is_extra in _samples(sampler, None if remainder.is_costly else frozen):
        now = time.monotonic()
        if sample.point in held:
            continue
        if len(held) >= wanted and now - started > _PATIENCE * min(deadline - started, 20):
            break
        at = f"at {point_text(sample.point)}, " * bool(sample.point)
        try:
            with mpmath.workprec(400):
                climbs = [*_climbs(remainder, sample, deadline)]
        except Divergent as error:
            if sample.special:
                continue
            found = Counterexample(sample.point, "diverges", "an expansion")
            yield Result(claim, Verdict.REFUTED, "growth measured at two scales", str(error), found)
            return
        except EvaluationError as error:
            doubt = doubt if is_extra else f"{at}{error}" + "; try a longer timeout" * isinstance(error, TimedOut)
            if isinstance(error, TimedOut):
                break
            continue
        if is_extra and not any(climb.excess for climb in climbs):
            continue
        if not climbs:
            raise BadInput(
                f"the conditions {claim.domain} do not let {order.variable} tend to {order.point}; "
                "widen them, or name another point in the O"
            )
        for climb in sorted(climbs, key=lambda climb: not climb.excess):
            if climb.excess:
                first = climb.readings[0]
                point = (*sample.point, (order.variable.name, str(first.variable)))
                method = f"the remainder, measured {_reach(order, climb.readings[-1].exponent)}"
                yield Result(claim, Verdict.REFUTED, method, climb.excess, Counterexample(point, *shown(first.sides)))
                return
            if climb.doubt:
                yield Result(claim, Verdict.UNDECIDED, "", at + climb.doubt)
                return
        held[sample.point] = min(climb.readings[-1].exponent for climb in climbs)
        # A condition such as 2*n in Integers may pin the only parameter, and then one point is all there is.
        count = f", at {len(held)} point{'s' * (len(held) > 1)}" * bool(sampler.symbols)
        method = f"the remainder is of the stated order {_reach(order, min(held.values()))}{count}"
        if len(held) >= wanted:
            yield Result(claim, Verdict.VERIFIED, method, points=tuple(held))
    else:
        if held and doubt.startswith("no point"):
            yield Result(claim, Verdict.VERIFIED, method, points=tuple(held))
            return
    if len(held) < wanted:
        yield Result(claim, Verdict.UNDECIDED, "", doubt)


def _samples(sampler: Sampler, claim: Claim | None) -> Iterator[tuple[Sample, bool]]:
    """With a claim come extra points, near the ends of a range and at its numbers. Those count only if they refute."""
    ordinary = (sampler.sample(lambda _: sampler.picks.ordinary(6)) for _ in range(4 if sampler.symbols else 1))
    usual = chain(ordinary, islice(plans.early(sampler), _MOST_POINTS) if sampler.symbols else ())
    yield from ((sample, False) for sample in usual if sample)
    if claim:
        near_ends = (sample for _ in range(4) for sample in islice(plans.extreme(sampler), 2 * len(sampler.scalars)))
        yield from ((sample, True) for sample in chain(near_ends, plans.thresholds(sampler, claim)) if sample)


def _reach(order: nodes.Order, exponent: int) -> str:
    if nodes.is_infinite(order.point):
        return f"up to {order.variable} = {'-' * (order.point != sympy.oo)}2^{exponent}"
    return f"until {order.variable} is within 2^-{exponent} of {order.point}"


def _climbs(remainder: Remainder, sample: Sample, deadline: float) -> Iterator[_Climb]:
    """From each side that the conditions allow, on the longest ladder of sizes that can be computed."""
    scale = remainder.scale(sample, deadline)
    for way in remainder.ways:
        failure: EvaluationError | None = None
        for ladder in remainder.ladders(scale):
            soon = time.monotonic() + 0.7 * (deadline - time.monotonic())
            try:
                readings = [remainder.read(sample, way, exponent, soon) for exponent in ladder]
            except Outside:
                if failure is None:
                    break
            except Divergent as error:  # at a small size that says nothing of the large ones
                if ladder[0] >= 2 * scale + 16:
                    remainder.read(sample, way, ladder[-1], deadline, again=True)
                failure = failure or OutOfReach(str(error))
            except (OutOfReach, TimedOut) as error:
                failure = failure or error
            else:
                yield _climbed(remainder, sample, way, readings, scale, deadline)
                break
        else:
            assert failure is not None
            raise failure


def _climbed(
    remainder: Remainder, sample: Sample, way: int, readings: list[Reading], scale: int, deadline: float
) -> _Climb:
    """Growth refutes only beyond the claim's constants, and only if a second method sees the same remainder."""
    stride, far = readings[-1].exponent - readings[-2].exponent, 2 * scale + 16
    try:
        while not _holds(remainder, readings) or readings[-1].exponent < scale + 12:
            last = readings[-1]
            if (excess := _excess(remainder, readings)) and last.exponent >= far:
                other = remainder.read(sample, way, last.exponent, deadline, again=True)
                if other.ratio is None or abs(other.ratio - last.ratio) > 2**-10:
                    raise OutOfReach("a second method gave another remainder")
                return _Climb(readings, excess)
            if not remainder.is_costly and last.exponent >= max(far, 8192):
                raise OutOfReach("it neither settles nor grows steadily")
            if last.exponent > far + 8 * stride:
                raise OutOfReach("it neither settles nor grows like a power")
            stride = stride if remainder.is_costly or last.exponent < 128 else last.exponent
            readings = [*readings, remainder.read(sample, way, last.exponent + stride, deadline)]
    except (OutOfReach, TimedOut, Undefined, Outside) as error:
        if _holds(remainder, readings):
            return _Climb(readings)
        seen = _excess(remainder, readings)
        found = f"it seems that {seen}" if seen else "the remainder was not seen to be of the stated order"
        return _Climb(readings, doubt=f"{found} ({str(error) or 'the conditions allow no larger size'})")
    return _Climb(readings)


def _holds(remainder: Remainder, readings: list[Reading]) -> bool:
    trend = remainder.trend(readings)
    if trend.vanishes() or remainder.order.kind == "o":
        return trend.vanishes()
    return trend.levels_off() or (remainder.wavers and not remainder.is_costly and trend.stays_within(1.25))


def _excess(remainder: Remainder, readings: list[Reading]) -> str:
    """How the remainder is too large, if that is plain."""
    trend, order = remainder.trend(readings), remainder.order
    x, sign = order.variable.name, 1 if nodes.is_infinite(order.point) else -1
    x = x if order.point in (0, sympy.oo) else f"Abs({x})" if sign > 0 else f"Abs({x} - {order.point})"

    def power(exponent: float) -> str:
        rounded = round(sign * float(exponent), 2)
        return {0.0: "1", 1.0: x}.get(rounded, f"{x}^{rounded:g}")

    if (growth := trend.power()) is not None and growth > 0:
        if (stated := remainder.trend(readings, of_unit=True).power()) is not None:
            return f"the remainder is of order {power(stated + growth)}, not {power(stated)}"
        return f"the remainder is larger than stated, by a factor of order {power(growth)}"
    if not remainder.is_costly and (growth := trend.power_of_log()) is not None and growth > 0:
        return f"the remainder is larger than stated, by a factor of order Abs(log({x}))^{round(float(growth), 2):g}"
    if trend.explodes():
        return f"the remainder is larger than stated, by more than any power of {x}"
    if order.kind == "o" and trend.levels_off() and abs(trend.values[-1] - trend.values[-2]) < 2**-10:
        return f"the remainder is exactly of the order of {order.size}, and no smaller"
    return ""
