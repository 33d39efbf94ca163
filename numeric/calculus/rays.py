"""Integration outward from an end of a range, on a logarithmic scale where the end is singular or at infinity."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    ZERO,
    Ball,
    Exact,
    Imprecise,
    Infinite,
    Value,
    accuracy,
    is_exact,
    magnitude,
    midpoint,
    two_to,
)
from finetti.numeric.calculus.body import Constant, Function, Scale
from finetti.numeric.calculus.growth import growth
from finetti.numeric.calculus.quadrature import Panel, Quadrature
from finetti.symbolic.errors import OutOfReach, Undefined

_WRITTEN_OUT = 1 << 17  # offsets from 2^-this to 2^this are exact rationals; beyond, balls


@dataclass
class End:
    """An end of a range, to any precision. It lies within `slack` of the landmark it stands for."""

    compute: Constant
    slack: Exact = ZERO
    _known: tuple[int, Exact] | None = None

    @staticmethod
    def at(x: Exact, slack: Exact = ZERO) -> "End":
        return End(lambda _: x, slack)

    def rounded(self, A: Arithmetic, bits: int) -> Exact:
        """A rational within 2^-bits of it."""
        if self._known is None or self._known[0] < bits:
            with A.at(A.prec):
                wanted = max(64, 2 * bits + max(0, magnitude(self.compute(A))))
            value = A.accurately(lambda: self.compute(A), wanted, 8 * wanted, two_to(-2 * bits))
            if not is_exact(value) and not value.rad() <= two_to(-bits):
                raise Imprecise("a limit of integration is not known well enough")
            self._known = (1 << 200 if is_exact(value) else max(bits, -magnitude(value.rad())), midpoint(value))
        return self._known[1]


@dataclass
class Ray:
    """The points `end + direction * offset`."""

    A: Arithmetic
    f: Function
    end: End
    direction: int
    scale: Scale
    quadrature: Quadrature
    marks: list[Exact]  # offsets at which the integrand changes its ways
    probes: list[tuple[Exact, Value]]  # offsets in rising order, with the integrand there if it is known
    _spent: int = 0  # bits that the last sample lost

    def value(self, offset: Value) -> Value:
        if self.end.slack and not offset > (nearest := 2 * self.end.slack * two_to(self.quadrature.bits)):
            # Too close to tell from the true landmark. That does no harm at a kink, where the integrand is level.
            value, further = self._at(nearest), self._at(nearest * 2**32)
            if isinstance(value, Infinite) or abs(value) > 2 * abs(further):
                raise OutOfReach("the integrand is singular at a point that cannot be located exactly")
            return value
        return self._at(offset)

    def _at(self, offset: Value) -> Value:
        start = self.end.rounded(self.A, min(self.quadrature.bits + 32 - magnitude(offset), 2 * _WRITTEN_OUT))
        return self.f(self.A, start + self.direction * offset if start else self.direction * offset)

    def _sample(self, compute: Callable[[], Value], depth: int, enough: Ball) -> Value:
        bits = self.quadrature.bits + 8
        value = self.A.accurately(compute, bits + self._spent, 3 * bits + 4 * min(depth, _WRITTEN_OUT), enough)
        if depth > _WRITTEN_OUT and not isinstance(value, Infinite):
            good = accuracy(value) >= bits or (enough is not None and value.rad() <= enough)
            if not good:
                raise OutOfReach("the integral or series converges too slowly, if at all")
        return value

    def sample(self, offset: Exact, enough: Ball) -> Value:
        return self._sample(lambda: self.value(offset), abs(magnitude(offset)), enough)

    def is_quiet_below(self, offset: Value, tolerance: Ball) -> bool:
        """Whether nothing that matters lies closer to the end, however little there is at this offset itself."""
        for (near, value), (far, _) in pairwise(self.probes):
            if not far <= offset:
                break
            value = self.sample(near, tolerance / far) if value is None else value
            if isinstance(value, Infinite) or self.A.ball(value).abs_lower() * far > tolerance:
                return False
        return True

    def is_quiet_above(self, offset: Value, tolerance: Ball) -> bool:
        """The same towards infinity. However small the last probes are, they must still fall on a logarithmic scale."""
        known = ((far, value) for far, value in self.probes if value is not None and not isinstance(value, Infinite))
        sizes = [(far, abs(self.A.ball(value)) * far) for far, value in known]
        if any(size > tolerance for far, size in sizes if far > offset):
            return False
        return len(sizes) < 2 or not sizes[-1][1] > sizes[-2][1] * (1 - two_to(-20)) > 0

    def marks_within(self, low: Exact, high: Exact) -> bool:
        return all(low <= mark <= high for mark in self.marks)

    def _logarithmic(self, origin: Exact, way: int) -> Callable[[Exact, Ball], Value]:
        """The integrand in u, where the offset is origin * 2^(way u); but for a factor log 2."""

        def weighted(u: Exact) -> Value:
            A = self.A
            whole = int(u.floor())
            with A.at(self.quadrature.bits + self._spent + 32 + max(0, magnitude(u))):
                ln2 = A.ball(2).log()
                if whole > _WRITTEN_OUT:
                    offset = ((ln2 * u * way).exp() * origin).mid()
                else:
                    offset = (
                        origin * two_to(way * whole) * (midpoint((ln2 * (u - whole) * way).exp()) if u.q != 1 else 1)
                    )
            return A.mul(self.value(offset), offset, ln2)

        return lambda u, enough: self._sample(lambda: weighted(u), abs(magnitude(origin)) + int(u.floor()), enough)

    def inward(self, length: Exact) -> None:
        """The offsets from 0 to `length`."""
        if any(mark * 64 < length for mark in self.marks):
            self.to_the_limit(length, -1)
        else:
            self.across(length, lambda: self.to_the_limit(length, -1))

    def across(self, length: Exact, instead: Callable[[], None], opposite: "Ray | None" = None) -> None:
        """One plain panel. At an end the limit is taken, so a singularity shows as a misfit and leads to `instead`."""
        tiny = min(length * two_to(-self.quadrature.bits - 16), self.probes[0][0])

        def sample(offset: Exact, enough: Ball) -> Value:
            if opposite and 2 * offset > length:
                return opposite.sample(max(length - offset, tiny), enough)
            return self.sample(max(offset, tiny), enough)

        self.quadrature.add(Panel(sample, ZERO, length, instead))

    def to_the_limit(self, origin: Exact, way: int) -> None:
        """The offsets from `origin` down to 0 (`way` -1) or up to infinity (`way` 1), in panels that double."""
        A, quadrature = self.A, self.quadrature
        g = self._logarithmic(origin, way)
        marks = {u for mark in self.marks if mark > 0 and (u := way * magnitude(mark / origin)) > 0}
        deepest = max(marks, default=0) + 2
        u, before, judged, largest = 0, None, False, A.ball(0)
        while True:
            following = max(2, 2 * u)
            value = g(fmpq(following), quadrature.tolerance / (256 * following) if u <= deepest else None)
            if isinstance(value, Infinite):
                raise Undefined(f"the integrand is infinite inside the range ({value.reason})")
            size, least = A.ball(value).abs_upper(), A.ball(value).abs_lower()
            past = u > deepest  # both the last value and this one
            falling = before is not None and least <= before
            halving = falling and 2 * least <= before
            largest = max(largest, least)  # sets the scale while no panel has right bits yet
            tolerance = max(quadrature.tolerance, (largest * two_to(-quadrature.bits - 20)).abs_lower())
            small = size * following <= tolerance or (u > quadrature.bits and not least > 0)
            if past and not judged and (not falling or (small and not halving) or u > 8 * quadrature.bits):
                judged = True
                if self._diverges(way, deepest + abs(magnitude(origin))):
                    return
            for low, high in pairwise(sorted({u, following} | {m for m in marks if u < m < following})):
                quadrature.add(Panel(g, fmpq(low), fmpq(high)))
            u, before = following, size
            edge = origin * two_to(way * min(u, _WRITTEN_OUT))
            quiet = self.is_quiet_below if way < 0 else self.is_quiet_above
            if past and halving and small and quiet(edge, tolerance):
                quadrature.rest = A.add(quadrature.rest, A.plus_minus(ZERO, size * u))
                return
            final = max(quadrature.bits, self.scale.depth) < 2 * u < _WRITTEN_OUT // 2
            if past and falling and final and self._power_law(g, u):
                return
            if u.bit_length() > (4 * quadrature.bits if falling else 24):
                raise OutOfReach("the integral or series converges too slowly, if at all")

    def _diverges(self, way: int, start: int) -> bool:
        verdict, sign = growth(
            self.A, lambda u: self.A.mul(self.value(two_to(way * u)), two_to(way * u)), start, self.scale
        )
        if verdict.diverges:
            self.quadrature.diverge(sign, f"the integral diverges at {'infinity' if way > 0 else 'a finite point'}")
        return verdict.diverges

    def _power_law(self, g: Callable[[Exact, Ball], Value], u: int) -> bool:
        """Finish in closed form if g is an exponential in u to full precision, however slowly it falls."""
        A, quadrature = self.A, self.quadrature
        self._spent = min(self.scale.height, 4 * quadrature.bits) + 16
        first, second, third = (A.ball(g(fmpq(v), None)) for v in (u, 2 * u, 3 * u))
        self._spent = 0
        if not (first * second > 0 and second * third > 0):
            return False
        with A.at(6 * quadrature.bits):
            early, late = (first / second).log(), (second / third).log()
            if not (early > 0 and late > 0):
                return False
            rest, error = first * u / late, first * u * (1 / early - 1 / late) * (1 + late)
            if not abs(error) < abs(rest) * two_to(-quadrature.bits) + quadrature.tolerance:
                return False
        quadrature.rest = A.add(quadrature.rest, A.plus_minus(rest, 16 * error))
        return True
