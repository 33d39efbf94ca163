"""An urn on the real line whose reinforcement depends on the drawn value itself."""

from dataclasses import dataclass
from typing import Any

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.urns.laws import integrated, named
from finetti.symbolic.urns.scheme import Outcome, Scheme
from finetti.symbolic.urns.weights import Reader, Values, u, x


@dataclass(frozen=True)
class Continuum:
    """The base, the kernel, the weight and the spread each have a u of their own. One of the `laws` is picked."""

    theta: Formula
    base: Formula
    kernel: Formula
    spread: Formula
    laws: tuple[tuple[Formula, Values], ...]
    given: tuple[Formula, ...]

    def as_cell(self) -> Scheme | None:
        """The same urn as one diffuse cell, if nothing depends on x."""
        weights = [weight for _, values in self.laws for _, weight in values]
        if any(weight.has(x) for weight in weights) or self.spread.has(x, u):
            return None
        if self.spread != 0 and self.kernel != self.base:
            return None
        spread = ((0, self.spread),) * (self.spread != 0)
        regimes = tuple((c, (tuple(Outcome(*pair, spread) for pair in values),)) for c, values in self.laws)
        return Scheme((0,), (self.theta,), regimes, True, self.given)

    def has_monotone_base(self) -> bool:
        smooth = not self.base.has(sympy.Piecewise, sympy.floor, sympy.ceiling, sympy.sign)
        slope = self.base.diff(u).xreplace({u: 1 / (1 + sympy.Dummy(positive=True))})
        return smooth and bool(slope.is_positive or slope.is_negative)

    def first_means(self, test: Formula) -> tuple[Formula, Formula]:
        """The means of a function of x at the first draw and at the second."""
        indices: dict[Formula, Formula] = {}
        first = named(self.base, 0, indices)

        def mean(law: Formula) -> Formula:
            body = test.xreplace({x: law})
            return sympy.Integral(body, (u, 0, 1)) if body.has(u) else body

        start, moved, second = mean(self.base), mean(self.kernel), sympy.S.Zero
        for chance, values in self.laws:
            for odds, amount in values:
                weight, spread = named(amount, 1, indices), named(self.spread, 2, indices)
                total = self.theta + weight + spread
                parts = (self.theta / total, (weight * test + spread * moved) / total)
                share, rest = (integrated(part.xreplace({x: first}), indices) for part in parts)
                second += chance * odds * (start * share + rest)
        return start, second


def continuum_of(theta: Any, weights: Any, base: Any, kernel: Any, spread: Any, reader: Reader) -> Continuum:
    mass, start = reader.amount(theta, "theta"), reader.value(base, "the base", random=True)
    if mass == 0 or {symbol.name for symbol in start.free_symbols} & {"x", "v"}:
        raise BadInput("theta must be positive, and the base cannot depend on x or on v")
    moved = start if kernel is None else reader.value(kernel, "the kernel", random=True)
    share = reader.amount(int(kernel is not None) if spread is None else spread, "the spread", random=True)
    laws = tuple((chance, reader.values(law)) for chance, law in reader.regimes(weights))
    return Continuum(mass, start, moved, share, laws, tuple(reader.given))
