"""What one minimum of the phase contributes to the integral, as a series in a power of 1/n."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import sympy

from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula.text import text
from finetti.symbolic.laplace.field import Expr, Field
from finetti.symbolic.laplace.integrand import Integrand, Spot
from finetti.symbolic.laplace.series import Cancelled, Expander, Ramified, Series, in_a_root
from finetti.symbolic.proof.ratio import Ratio

T = TypeVar("T")


@dataclass(frozen=True)
class Part:
    """A series in t = n^-step."""

    series: Series
    step: Expr


@dataclass(frozen=True)
class Axis:
    """Along it the phase rises like `scale` y^`order`, and the amplitude has the factor y^(`index` - 1)."""

    way: int  # 1 or -1 from an end of the range, and 0 inside it
    order: int
    scale: Expr
    index: Expr

    @property
    def is_gaussian(self) -> bool:
        return not self.way and self.order == 2


def with_enough_terms(work: Callable[[int], T], length: int, what: str, spares: Sequence[int] = (0, 2, 6, 14, 48)) -> T:
    """The work raises `Cancelled` until its series are long enough."""
    for spare in spares:
        try:
            return work(length + spare)
        except Cancelled:
            continue
    raise OutOfReach(f"every term of {what} vanishes, as far as it was expanded")


def long_enough(series: Series, length: int) -> Series:
    if len(series.terms) < length:
        raise Cancelled
    return Series(series.field, series.offset, series.terms[:length])


def combined(parts: Sequence[Part], combine: Callable[[list[Series], Expr], Series]) -> Part:
    """`combine` gets the parts as series in one power of n, and that power."""
    shares = [sympy.cancel(part.step / parts[0].step) for part in parts]
    if not all(share.is_Rational for share in shares):
        raise OutOfReach("the parts of the expansion go by powers of n that have no common step")
    unit = sympy.Rational(math.gcd(*(s.p for s in shares)), math.lcm(*(s.q for s in shares)))

    def work(degree: int) -> Part:
        step = parts[0].step * unit / degree
        stretched = [part.series.stretched(int(s / unit) * degree) for part, s in zip(parts, shares, strict=True)]
        return Part(combine(stretched, step), step)

    return in_a_root(work)


class Peak:
    """`needs` are what must be positive for this to be a minimum of its kind; `exponents`, for it to be integrable."""

    def __init__(self, field: Field, f: Integrand, spot: Spot) -> None:
        self.field, self.f, self.spot = field, f, spot
        self.height = f.at(f.phase, spot)
        self.rise = f.phase - self.height
        self.ways = tuple(
            next(
                (
                    way
                    for way, end in zip((1, -1), ends, strict=True)
                    if end.is_finite is not False and not field.signs.sign(x - end)
                ),
                0,
            )
            for x, ends in zip(spot, f.ranges, strict=True)
        )
        self.needs: list[Expr] = []
        self.exponents: list[Expr] = []
        self.orders: list[Expr] = []
        for i, way in enumerate(self.ways):
            for side in (way,) if way else (1, -1):
                rise, degree = self._first_term(self.rise, i, side, "the phase")
                self.needs.append(field.factored(rise.first))
                self.orders.append(rise.offset / degree)
        self.needs = [*dict.fromkeys(self.needs)]

    def _integrable(self, index: Expr) -> None:
        if self.field.signs.sign(index) <= 0:
            unless = f" unless {text(index)} > 0; add that condition" * bool(index.free_symbols)
            raise BadInput(f"the amplitude is not integrable at {self.f.described(self.spot)}{unless}")
        self.exponents += [index] * (index not in self.exponents)

    def _along(self, axis: int, way: int, degree: int, length: int) -> Expander:
        """One variable is its value at the minimum plus or minus t^degree; the others stay."""
        field = self.field
        move = Series.monomial(field, field.one * way, degree, length)
        start = Series.monomial(field, field.of(self.spot[axis]), 0, length + degree)
        return Expander(field, {self.f.variables[axis]: start + move if start.terms else move})

    def _first_term(self, e: Expr, axis: int, way: int, what: str) -> tuple[Series, int]:
        e = e.subs(
            {x: value for i, (x, value) in enumerate(zip(self.f.variables, self.spot, strict=True)) if i != axis}
        )

        def work(length: int) -> tuple[Series, int]:
            return in_a_root(lambda q: (long_enough(self._along(axis, way, q, length * q)(e, length * q), 1), q))

        return with_enough_terms(work, 4, what)

    def parts(self, count: int) -> list[Part]:
        """With `count` terms each, or twice as many where those of two sides may cancel in turn."""
        return [self._side(way, count * (2 - abs(self.ways[0]))) for way in (self.ways if self.ways[0] else (1, -1))]

    def _side(self, way: int, count: int) -> Part:
        """Perron's formula. If H - H(x0) is a t^m u(t) and G dx is t^(l-1) b(t) dt, the term j is
        gamma((l+j)/m)/(m (n a)^((l+j)/m)) times the coefficient of t^j in b u^(-(l+j)/m)."""
        field = self.field

        def work(length: int, degree: int) -> Part:
            expand = self._along(0, way, degree, length)
            rise, weight = (long_enough(expand(e, length), count) for e in (self.rise, self.f.amplitude))
            index, order = weight.offset + degree, rise.offset
            self._integrable(index / degree)
            terms = []
            for j in range(count):
                share = sympy.expand((index + j) / order)
                unit = rise.unit_power(-share, j + 1)
                term = sum((weight.terms[i] * unit[j - i] for i in range(j + 1)), field.zero)
                terms.append(term * _moment(field, share, rise.first) * field.of(degree / order) if term else term)
            return Part(Series(field, index, tuple(terms)), 1 / order)

        return with_enough_terms(lambda length: in_a_root(lambda q: work(length, q)), count + 3, "the integrand")


def _moment(field: Field, share: Expr, scale: Ratio) -> Ratio:
    whole = sympy.floor(share.as_coeff_Add()[0])
    return field.gamma(share) * field.power(scale, whole - share) / scale ** int(whole)


class Summit(Peak):
    """In several variables. Each is its value at the minimum plus t^w y, where t^W is 1/n and w is W over its order.

    The phase then starts with t^W P(y). P must be a quadratic form in some of the y plus a power of each other one.
    """

    def __init__(self, field: Field, f: Integrand, spot: Spot) -> None:
        super().__init__(field, f, spot)
        orders = iter(self.orders)
        self.axes, self._regular = [], f.amplitude
        self._powers: list[tuple[int, Expr]] = []
        self._directions = [sympy.Dummy(real=True) for _ in spot]
        for i, (x, way) in enumerate(zip(f.variables, self.ways, strict=True)):
            order, *other = (next(orders) for _ in range(2 - abs(way)))
            if not order.is_Integer or (other and (other != [order] or order % 2)):
                raise OutOfReach("it is not smooth there, as it must be in several variables")
            own = sympy.Mul(
                *(g for g in sympy.Mul.make_args(f.amplitude) if way and g.free_symbols & {*f.variables} == {x})
            )
            first, degree = self._first_term(own, i, way or 1, "the amplitude")
            scale = field.expression(self._first_term(self.rise, i, way or 1, "the phase")[0].first)
            self.axes.append(Axis(way, int(order), scale, first.offset / degree + 1))
            self._regular, self._powers = self._regular / own, [*self._powers, (i, own)]
        for axis in self.axes:
            self._integrable(axis.index)
        self.total = math.lcm(*(axis.order for axis in self.axes))
        rise = with_enough_terms(
            lambda length: long_enough(self._around(length)(self.rise, length), 1), self.total + 2, "the phase"
        )
        pairs = list(zip(self._directions, self.axes, strict=True))
        gaussian = [y for y, axis in pairs if axis.is_gaussian]
        form = field.reduced(rise.first - field.of(sum(a.scale * y**a.order for y, a in pairs if not a.is_gaussian)))
        form = field.expression(form)
        if rise.offset != self.total or any(field.signs.sign(form.diff(y)) for y, a in pairs if not a.is_gaussian):
            raise OutOfReach(
                "a variable that is at an end of its range, or in which the minimum is degenerate, is "
                "coupled to another at the leading order; try a change of variables"
            )
        self.hessian = sympy.hessian(form, gaussian) if gaussian else sympy.zeros(0)
        minors = [field.of(self.hessian[:k, :k].det(method="berkowitz")) for k in range(1, len(gaussian) + 1)]
        if any(map(field.vanishes, minors)):
            raise OutOfReach("that minimum is not isolated, or is degenerate along no axis; try a change of variables")
        self.needs += map(field.factored, minors[1:])
        self._determinant = minors[-1] if minors else field.one

    def _around(self, length: int) -> Expander:
        field, leaves = self.field, {}
        for x, value, y, axis in zip(self.f.variables, self.spot, self._directions, self.axes, strict=True):
            move = Series.monomial(field, field.of((axis.way or 1) * y), self.total // axis.order, length)
            start = Series.monomial(field, field.of(value), 0, length)
            leaves[x] = start + move if start.terms else move
        return Expander(field, leaves)

    def parts(self, count: int) -> list[Part]:
        stride = math.gcd(self.total, *(self.total // axis.order * (2 - abs(axis.way)) for axis in self.axes))
        try:
            series = with_enough_terms(
                lambda length: self._terms(length, stride * count), stride * count + self.total, "the integrand"
            )
        except Ramified:
            raise OutOfReach("in several variables, a fractional power must be a factor in one variable") from None
        shift = sum(sympy.Rational(self.total, axis.order) * axis.index for axis in self.axes)
        skipped = -series.offset % stride  # these terms are odd in some variable
        terms = tuple(map(self._mean, series.terms[skipped::stride]))
        return [
            Part(
                Series.of(self.field, (series.offset + skipped + shift) / stride, [*terms]),
                sympy.Rational(stride, self.total),
            )
        ]

    def _terms(self, length: int, count: int) -> Series:
        """The integrand over exp(-P(y)), without the powers of the variables that are at an end."""
        field, expand = self.field, self._around(length)
        rise, weight = (long_enough(expand(e, length), count) for e in (self.rise, self._regular))
        if not weight.offset.is_Integer:
            raise Ramified(0)
        for i, own in self._powers:
            axis, y = self.axes[i], field.of(self._directions[i])
            terms = long_enough(self._along(i, axis.way or 1, 1, length)(own, length), count).terms
            weight *= Series(field, sympy.S.Zero, tuple(c * y**k for k, c in enumerate(terms))).stretched(
                self.total // axis.order
            )
        terms = (field.one,)
        for k in range(1, count):  # those of exp(P - the rise/t^W)
            terms += (-sum((rise.terms[i] * terms[k - i] * i for i in range(1, k + 1)), field.zero) / k,)
        return weight * Series(field, sympy.S.Zero, terms)

    def _mean(self, term: Ratio) -> Ratio:
        """The integral of a polynomial in y against exp(-P(y)) and those powers."""
        field = self.field
        places = [field.atoms.index(y) for y in self._directions]
        used = zip(field.atoms, term.top.degrees(), term.bottom.degrees(), strict=False)
        if any(
            atom.has(*self._directions) and (below > 0 or (above > 0 and not atom.is_Symbol))
            for atom, above, below in used
        ):
            raise OutOfReach("the integrand is not smooth there, nor a power of one variable")
        groups: dict[tuple[int, ...], dict[tuple[int, ...], object]] = {}
        for powers, c in term.top.terms():
            rest = tuple(0 if i in places else k for i, k in enumerate(powers))
            groups.setdefault(tuple(int(powers[i]) for i in places), {})[rest] = c
        ring, moment = term.ring, self._moments()
        return (
            sum((Ratio(ring.from_dict(rest)) * moment(powers) for powers, rest in groups.items()), field.zero)
            / term.denominator
        )

    @cache  # noqa: B019
    def _moments(self) -> Callable[[tuple[int, ...]], Ratio]:
        field, size = self.field, self.hessian.rows
        adjugate = self.hessian.adjugate() if size > 1 else sympy.ones(size)
        covariance = [[field.of(adjugate[i, j]) / self._determinant for j in range(size)] for i in range(size)]
        volume = field.power(field.of(2 * sympy.pi) ** size / self._determinant, sympy.S.Half)

        @cache
        def normal(powers: tuple[int, ...]) -> Ratio:
            """By Stein's identity."""
            if sum(powers) % 2 or not any(powers):
                return field.zero if any(powers) else field.one
            i = next(i for i, k in enumerate(powers) if k)
            less = [k - (j == i) for j, k in enumerate(powers)]
            lower = ((j, tuple(m - (h == j) for h, m in enumerate(less))) for j, k in enumerate(less) if k)
            return sum((covariance[i][j] * less[j] * normal(rest) for j, rest in lower), field.zero)

        def moment(powers: tuple[int, ...]) -> Ratio:
            value = volume * normal(tuple(k for k, axis in zip(powers, self.axes, strict=True) if axis.is_gaussian))
            for k, axis in zip(powers, self.axes, strict=True):
                if not axis.is_gaussian:
                    sides = 1 if axis.way else 2 * (1 - k % 2)
                    value *= (
                        _moment(field, sympy.expand((axis.index + k) / axis.order), field.of(axis.scale))
                        * sides
                        / axis.order
                    )
            return value

        return moment


def peak_at(field: Field, f: Integrand, spot: Spot) -> Peak:
    return (Summit if len(spot) > 1 else Peak)(field, f, spot)


def summed(peaks: Sequence[Peak], count: int) -> Part:
    """The integral over exp(-n H(x0)). Between the two sides of inner minima, every other term may cancel."""
    total = combined([part for peak in peaks for part in peak.parts(count)], lambda each, _: sum(each[1:], each[0]))
    series = total.series
    two_sided = all(peak.ways == (0,) for peak in peaks) and total.step != 1
    if two_sided and all(map(series.field.vanishes, series.terms[1::2])):
        return Part(Series(series.field, series.offset / 2, series.terms[:-1:2]), 2 * total.step)
    return total
