"""The facts about other special functions: each is reduced, by its recurrence, to few members of its family."""

import math
from collections.abc import Sequence
from functools import cache

from flint import fmpq

from finetti.symbolic.proof.facts import HALF, Facts
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.terms import Form, NoValue

_MAX_ORDER = 40
_MAX_ROWS = 100


class Functions(Facts):
    def polygamma(self, order: Ratio, z: Ratio) -> Ratio:
        if order.constant is None or order.constant.q != 1 or not 0 <= order.constant <= _MAX_ORDER:
            raise Stuck("the order of polygamma is not a small integer")
        if self.is_pole(z):
            raise NoValue
        r, m = int(order.constant.p), len(parts := self.fractions(z))
        total: Ratio = sum((self._polygamma(r, part) for part in parts), self.one * 0) / m ** (r + 1)
        return total if r or m == 1 else total + self.log(self.form(m))

    def _polygamma(self, r: int, z: Ratio) -> Ratio:
        scale = (-1) ** r * math.factorial(r)
        if z.constant is not None and z.constant.q == 1:
            start, between, way = self.one, self.steps(z)[1][1:], 1
        else:
            start, between, way = self.steps(z)
        if start == HALF:
            base = self._polygamma(r, self.one) * (2 ** (r + 1) - 1) - (0 if r else self.log(self.form(4)))
        elif start == 1 and r % 2:
            base = (self.pi * 2) ** (r + 1) * abs(fmpq.bernoulli(r + 1)) / (2 * r + 2)
        elif start == 1:
            base = self.unknown(("zeta", start + r, start) if r else ("EulerGamma",)) * -scale
        else:
            base = self.unknown(("polygamma", r, start), [start], singular=not self.never_pole(start))
        total: Ratio = sum((x ** (-r - 1) for x in between), z * 0) * (way * scale) + base
        return total

    def zeta(self, s: Ratio, a: Ratio) -> Ratio:
        if not (self.decide(s - 1, {1}) and self.decide(a, {1})):
            raise Stuck("zeta is known only where its series converges")
        if s.constant is not None and s.constant.q == 1:
            return self.polygamma(s - 1, a) * (-1 if s.constant.p % 2 else 1) / math.factorial(int(s.constant.p) - 1)
        return self.unknown(("zeta", s, a), [s, a])

    def _trend(self, x: Ratio) -> int:
        """1 if it grows with the large generator, and -1 if it tends to 0."""
        if self.region.large not in x.generators or self.has_unknown(x):
            return 0
        self.sign(x)  # the leading coefficients then keep off 0
        return (x.degree(self.region.large) > 0) - (x.degree(self.region.large) < 0)

    def odd(self, name: str, x: Ratio) -> Ratio:
        """erf or atan, which are analytic on the whole line."""
        if not x or (name == "atan" and x * x == 1):
            return x * self.pi / 4
        if self._trend(x) < 0:
            upper = [self.one / 2, self.one][: 1 + (name == "atan")]
            scale = x if name == "atan" else x * 2 / self.ratio(self.gamma(self.one / 2))
            return scale * self.hyper(upper, [self.one * 3 / 2], -x * x).top[frozenset()]
        way = 1 if x.top.leading_coefficient() > 0 else -1
        return self.unknown((name, x * way), [x]) * way

    def uppergamma(self, a: Ratio, x: Ratio) -> Form:
        if not self.decide(x, {1}):
            if x or not self.decide(a, {1}):
                raise Stuck("the incomplete gamma function is known only at positive arguments")
            return self.gamma(a)
        if self._trend(x) < 0 and not self.is_pole(a):
            series = self.hyper([a], [a + 1], -x) * self.inverse(self.form(a))
            return self.gamma(a) - self.power(self.form(x), a) * series
        if self._trend(x) > 0 and self.region.large not in self.inputs(a):
            return self.power(self.form(x), a - 1) * self.exp(-x) * self.form(self.unknown(("bounded", a, x), [a, x]))
        start, between, way = self.steps(a)
        if start == HALF:
            root = self.ratio(self.power(self.form(x), start))
            value = self.gamma(start) * self.form(-self.odd("erf", root) + 1)
        else:
            value = self.form(self.unknown(("uppergamma", start, x), [start, x], singular=True))
        for b in between[::way]:
            edge = self.power(self.form(x), b) * self.exp(-x)
            value = value * self.form(b) + edge if way > 0 else (value - edge) / self.form(b)
        return value

    def triangle(self, a: int, b: Ratio, row: Ratio, column: Ratio) -> Form:
        """S(n + 1, k) = (a n - b k) S(n, k) + S(n, k - 1), with S(0, 0) = 1 and 0 outside 0 <= k <= n."""
        if not (self.region.is_integer(row) and self.region.is_integer(column)):
            raise Stuck("a row or a column is not known to be an integer")
        lowest = self.choose((a, b, row - row.offset), row.offset, min) if row.generators else 0
        if row.offset - lowest > _MAX_ROWS:
            raise Stuck("the rows of a triangle are too far apart")

        @cache
        def entry(n: Ratio, k: Ratio) -> Ratio:
            self.tick()
            if not self.decide(n, {0, 1}):
                raise Stuck("a row is negative")
            left, right = self.region.signs(k), self.region.signs(n - k)
            if {-1} in (left, right):
                return self.one * 0
            if {0} in (left, right) or not n:
                return self.one * self.decide(n - k, {0})
            if n.offset > lowest:
                return ((n - 1) * a - b * k) * entry(n - 1, k) + entry(n - 1, k - 1)
            self.wanted += [
                Split(edge, self)
                for edge, signs in ((k, left), (n - k, right))
                if 0 in signs and not self.has_unknown(edge)
            ]
            return self.unknown(("triangle", a, b, n, k), [b, n, k])

        return self.form(entry(row, column))

    def check_lower(self, upper: Sequence[Ratio], lower: Sequence[Ratio], degree: Ratio | None) -> None:
        """hyper jumps where a lower parameter is a pole and an upper one stops the series before that."""
        for b in lower:
            beyond = degree is not None and self.region.signs(b + degree) <= {-1, 0}
            harmless = all(map(self.never_pole, upper)) and (degree is not None or self.varies(b))
            if not (self.never_pole(b) or beyond or harmless):
                raise Stuck("a lower parameter of hyper may be a pole")

    def hyper(self, upper: Sequence[Ratio], lower: Sequence[Ratio], z: Ratio) -> Form:
        """Through θ = z d/dz, which raises an upper parameter and lowers a lower one, and the differential equation."""
        upper, lower = (sorted(row, key=lambda x: (self.steps(x)[0].key, x.offset)) for row in (upper, lower))
        for a in [*upper]:
            if a in lower:
                upper.remove(a)
                lower.remove(a)
        if len(upper) > len(lower) + 1 or (len(upper) > len(lower) and not self.decide(z - 1, {-1})):
            raise Stuck("hyper is known only to the left of its cut")
        if not z or (not lower and not upper):
            return self.exp(z)
        if not lower:
            return self.power(self.form(-z + 1), -upper[0])
        family = (*(tuple(self.steps(x)[0] for x in row) for row in (upper, lower)), z)
        least, most = (
            tuple(x - x.offset + self.choose((family, better, i), x.offset, better) for i, x in enumerate(row))
            for row, better in ((upper, min), (lower, max))
        )
        [x] = (argument := self.unknown(("argument",))).generators
        left, right = self._expanded([self.one * 0, *(b - 1 for b in most)]), self._expanded(least)
        equation = [c - argument * (right[i] if i < len(right) else 0) for i, c in enumerate(left)]
        vector = [self.one] + [self.one * 0] * len(lower)  # the coefficients of F, θF, ...
        for start, end in (*zip(least, upper, strict=True), *zip(lower, most, strict=True)):
            for c in (start + i for i in range(int((end - start).constant.p))):
                self.tick()
                raised = [
                    (vector[i - 1] if i else c * 0) - vector[-1] * e / equation[-1] for i, e in enumerate(equation)
                ]
                vector = [v + (v.derivative(x) * argument + r) / c for v, r in zip(vector, raised, strict=False)]
        unknowns = (
            self.unknown(("hyper", least, most, z, i), [*least, *most, z], singular=True) for i in range(len(vector))
        )
        return self.form(sum((c.at(x, z) * f for c, f in zip(vector, unknowns, strict=True)), self.one * 0))

    def _expanded(self, shifts: Sequence[Ratio]) -> list[Ratio]:
        """The coefficients of the product of θ + c."""
        product = [self.one]
        for c in shifts:
            product = [low + high * c for low, high in zip([c * 0, *product], [*product, c * 0], strict=True)]
        return product

    def tick(self) -> None:
        """Called often, and may raise to stop the work."""
