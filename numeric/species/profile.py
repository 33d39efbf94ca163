"""Maximum likelihood over a discount in [0, 1) and one other parameter, whose log is called the level.

The level is profiled out, the profile's slope is read on a grid of discounts, and every peak that shows is refined.
Each root is sought from those found before, which saves steps and changes no result.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

from flint import fmpq

from finetti.numeric.arithmetic.values import ZERO, Ball, Exact, two_to
from finetti.numeric.roots import Probe
from finetti.numeric.species.digits import working
from finetti.numeric.species.roots import Start, root_between

Found = TypeVar("Found")

_GRID = 16
_GLANCE_BITS, _SURE_BITS = 10, 64  # of a slope in the scan, and of one that looks small
_SMALL = fmpq(1, 64)
_NOISE = 4  # bits of a root that may be wrong


class Profile(ABC, Generic[Found]):
    """It scans once, and then gives the best model at any accuracy. The likelihood must have a maximum."""

    def __init__(self, size: int, has_discount: bool = True) -> None:
        self._levels: dict[Exact, tuple[Exact, int]] = {}  # by discount, with their bits
        with working(_SURE_BITS, size):
            probes = [*self._scan()] if has_discount else []
        self._peak_at_zero = not probes or not probes[0][1] > 0
        self._brackets = [(left, right) for left, right in itertools.pairwise(probes) if left[1] > 0 >= right[1]]
        self._roots: list[Exact] = []
        self._bits = 0  # of the roots

    @abstractmethod
    def _likeliest(self, discount: Exact, bits: int, start: Start | None) -> tuple[Found, Exact]:
        """The best model with that discount, and its level."""

    @abstractmethod
    def _rise(self, model: Found) -> Ball:
        """The gain in the likelihood from a larger discount over the cost, less 1."""

    @abstractmethod
    def _height(self, model: Found) -> Ball:
        """The log-likelihood."""

    @abstractmethod
    def _only_falls_from(self, discount: Exact) -> bool:
        """Whether the cost is now sure to outgrow the gain."""

    def _model(self, discount: Exact, bits: int) -> Found:
        start = None
        low = max((x for x in self._levels if x <= discount), default=None)
        high = min((x for x in self._levels if x >= discount), default=None)
        if low is not None and high is not None:
            (left, left_bits), (right, right_bits) = self._levels[low], self._levels[high]
            slope = (right - left) / (high - low) if high > low else ZERO
            doubt = 4 * (1 + abs(slope)) * (discount - low) * (high - discount) + two_to(-min(left_bits, right_bits))
            grain = two_to(-2 * bits)
            start = ((left + slope * (discount - low)) / grain).round() * grain, (doubt / grain).ceil() * grain
        model, level = self._likeliest(discount, bits, start)
        self._levels[discount] = level, bits
        return model

    def _slope(self, discount: Exact, bits: int) -> Ball:
        return self._rise(self._model(discount, bits)).mid()

    def _scan(self) -> Iterator[Probe]:
        discount = ZERO
        while True:
            if abs(slope := self._slope(discount, _GLANCE_BITS)) < _SMALL:
                slope = self._slope(discount, _SURE_BITS)
            yield discount, slope
            if slope < 0 and self._only_falls_from(discount):
                return
            discount += min(fmpq(1, _GRID), (1 - discount) / 2)

    def _refined(self, bracket: tuple[Probe, Probe], near: Exact | None, bits: int) -> Exact:
        left, right = bracket
        blur = two_to(_NOISE - self._bits)
        for x in () if near is None else (near - blur, near + blur):
            if left[0] < x < right[0]:
                probe = x, self._slope(x, bits)
                left, right = (probe, right) if probe[1] > 0 else (left, probe)
        return root_between(lambda x: self._slope(x, bits), left, right, bits)

    def best(self, bits: int) -> Found:
        """Call it at a working precision. A discount within rounding of 0 is 0, as it may be in a small sample."""
        if bits > 2 * max(self._bits, _SURE_BITS):
            self.best(bits // 2)
        self._roots = [self._refined(*known, bits) for known in itertools.zip_longest(self._brackets, self._roots)]
        self._bits = bits
        discounts = [ZERO] * self._peak_at_zero + [x if x > two_to(_NOISE - bits) else ZERO for x in self._roots]
        models = [self._model(discount, bits) for discount in discounts]
        return max(models, key=lambda model: self._height(model).mid()) if models[1:] else models[0]
