"""Truncated series in u = 1/t, as t grows. A coefficient may hold log(t), and the error any power of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from finetti.symbolic.proof.ratio import Ratio, Stuck

EXACT = 10**6


@dataclass(frozen=True)
class Series:
    terms: dict[int, Ratio]  # none is 0
    stop: int  # the order of the error

    @staticmethod
    def of(terms: Iterable[tuple[int, Ratio]], stop: int = EXACT) -> "Series":
        total: dict[int, Ratio] = {}
        for order, c in terms:
            if order < stop:
                total[order] = total[order] + c if order in total else c
        return Series({order: c for order, c in total.items() if c}, stop)

    @property
    def start(self) -> int:
        return min(self.terms, default=self.stop)

    def __add__(self, other: "Series") -> "Series":
        return Series.of([*self.terms.items(), *other.terms.items()], min(self.stop, other.stop))

    def __mul__(self, other: "Series") -> "Series":
        stop = min(self.stop + other.start, other.stop + self.start)
        pairs = ((i + j, a * b) for i, a in self.terms.items() for j, b in other.terms.items() if i + j < stop)
        return Series.of(pairs, stop)

    def scaled(self, factor: Ratio, shift: int = 0) -> "Series":
        return Series.of(((order + shift, c * factor) for order, c in self.terms.items()), self.stop + shift)

    def above(self, order: int) -> "Series":
        return Series({i: c for i, c in self.terms.items() if i > order}, self.stop)

    def inside(self, coefficients: list[Ratio]) -> "Series":
        """A power series of which these coefficients are the first, at this series, which must tend to 0."""
        if self.start < 1:
            raise Stuck("an argument does not tend to 0")
        rest = Series({}, 0)  # by Horner's rule, from a remainder that is bounded
        return reduce(lambda total, c: total * self + Series.of([(0, c)]), reversed(coefficients), rest)
