"""The chances with which features are shown, as the points of a Poisson process on (0, 1).

Under a scaled process its intensity depends on the largest jump `a`, which has a prior. All else is made of the
moments of the intensity: Camerlenghi and Favaro, Mathematics 9, 2891 (2021), Theorems 1 and 2.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, TypeVar

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill

s, a, n, m, k, Phi = sympy.symbols("s a n m k Phi")
ZERO, ONE = sympy.S.Zero, sympy.S.One
_MEANINGS = {
    s: "a jump",
    a: "the largest jump",
    n: "the number of individuals",
    m: "the count of a feature",
    k: "the number of features",
    Phi: "their mean number",
}
_FEW = 20  # terms of a sum that is better than its closed form, since it stays rational
_MANY = 200  # terms of a sum that is quicker than an integral

T = TypeVar("T", "Jumps", "LargestJump")


def refuse_reserved(formula: Formula, *allowed: Formula) -> None:
    for symbol in sorted(formula.free_symbols & _MEANINGS.keys() - set(allowed), key=str):
        raise BadInput(f"{symbol} stands for {_MEANINGS[symbol]}, so it cannot be in {formula}; use another name")


def over_chances(weight: Formula, intensity: Formula) -> Formula:
    return nodes.Integral(nodes.times(weight, intensity), s, 0, 1)


def _changed(record: T, change: Callable[[Formula], Formula]) -> T:
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    return replace(record, **{name: change(value) for name, value in values.items() if isinstance(value, sympy.Basic)})


@dataclass(frozen=True)
class LargestJump:
    """Its prior `density` on an interval, up to a factor.

    Where it only multiplies the intensity by `scale`, `transform` is the integral of scale^k exp(-Phi scale) against
    the density. If the scale has a gamma law, that has this `shape` and `rate`.
    """

    density: Formula
    lower: Formula
    upper: Formula
    scale: Formula | None = None
    transform: Formula | None = None
    shape: Formula | None = None
    rate: Formula | None = None

    def integral(self, *factors: Formula) -> Formula:
        return nodes.Integral(nodes.times(*factors, self.density), a, self.lower, self.upper)


@dataclass(frozen=True)
class Jumps:
    """`intensity` leaves out the `scale` of the largest jump, if that has one, and so do the formulas after it.

    `moment` is its integral against s^m (1 - s)^(n - m). `new` is the mean number of new features of individual n + 1,
    and `old` the chance that it shows a feature seen m times. `seen` is the mean number of features of n individuals,
    if that has a closed form.
    """

    levy: Formula
    intensity: Formula
    moment: Formula
    new: Formula
    old: Formula
    seen: Formula | None
    domain: Domain
    largest: LargestJump | None = None

    @property
    def scale(self) -> Formula:
        return ONE if self.largest is None or self.largest.scale is None else self.largest.scale

    @property
    def is_entangled(self) -> bool:
        """Whether the largest jump changes the shape of the intensity."""
        return self.largest is not None and self.largest.scale is None

    @property
    def is_random_measure(self) -> bool:
        """Whether the largest jump, if there is one, changes nothing."""
        return self.scale == 1 and not self.is_entangled

    @cached_property
    def parameters(self) -> set[Formula]:
        prior = [self.largest.integral()] if self.largest else []
        return set(sympy.Tuple(self.levy, *prior).free_symbols) - {s}

    def gained(self, size: Any, further: Any) -> Formula:
        """The mean number of features that `further` individuals add to those of `size`, without the scale."""
        if further in (0, 1):
            return fill(self.new, n=size) if further else ZERO
        terms = _MANY if self.seen is None else 0 if self.parameters else _FEW
        if further in range(terms + 1) and not self.new.has(nodes.Integral):
            i = nodes.fresh("i", self.new.atoms(sympy.Symbol) | fill("n", n=size).free_symbols)
            return nodes.Sum(fill(self.new, n=i), i, fill("n", n=size), fill("n + f - 1", n=size, f=further))
        if self.seen is None:
            weight = "1 - (1 - s)^f" if size == 0 else "(1 - s)^n*(1 - (1 - s)^f)"
            return over_chances(fill(weight, n=size, f=further), self.intensity)
        after = fill(self.seen, n=fill("n + f", n=size, f=further))
        return after if size == 0 else nodes.difference(after, fill(self.seen, n=size))

    def shown_by(self, size: Any, count: Any) -> Formula:
        """The mean number of features that exactly `count` individuals show, without the scale."""
        return fill(nodes.Times(nodes.Call("binomial", n, m), self.moment), n=size, m=count)

    def changed(self, change: Callable[[Formula], Formula], domain: Domain) -> "Jumps":
        return replace(_changed(self, change), domain=domain, largest=self.largest and _changed(self.largest, change))
