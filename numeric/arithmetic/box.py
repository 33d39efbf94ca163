"""Complex boxes for the mpmath back end, under the method names of python-flint's `acb`."""

from typing import Any

from mpmath.libmp import libmpi

from finetti.numeric.arithmetic.interval import CONTEXT, Interval
from finetti.numeric.arithmetic.values import Imprecise, magnitude


class Box:
    __slots__ = ("imag", "real")

    def __init__(self, real: Interval, imag: Interval) -> None:
        self.real, self.imag = real, imag

    def __neg__(self) -> "Box":
        return Box(-self.real, -self.imag)

    def __add__(self, other: Any) -> "Box":
        if type(other) is not Box:
            return Box(self.real + other, self.imag)
        return Box(self.real + other.real, self.imag + other.imag)

    def __sub__(self, other: Any) -> "Box":
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> "Box":
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> "Box":
        if type(other) is not Box:
            return Box(self.real * other, self.imag * other)
        return Box(self.real * other.real - self.imag * other.imag, self.real * other.imag + self.imag * other.real)

    def __truediv__(self, other: Any) -> "Box":
        return self.__mul__(1 / (other if type(other) is Box else Interval.of(other)))

    def __rtruediv__(self, other: Any) -> "Box":
        return Box(self.real, -self.imag).__mul__(other / self._norm())

    __radd__, __rmul__ = __add__, __mul__

    def _norm(self) -> Interval:
        square: Interval = self.real**2 + self.imag**2
        return square

    def abs_upper(self) -> Interval:
        return Interval(libmpi.mpi_sqrt(self._norm().upper().ends, 30)).upper()

    def union(self, other: "Box") -> "Box":
        return Box(self.real.union(other.real), self.imag.union(other.imag))

    def exp(self) -> "Box":
        if magnitude(self.imag) > 2 * CONTEXT.prec:
            raise Imprecise("the argument of a sine is too large")
        size = self.real.exp()
        return Box(*(size * Interval(part) for part in libmpi.mpi_cos_sin(self.imag.ends, CONTEXT.prec)))

    def log(self) -> "Box":
        angle = libmpi.mpi_atan2(self.imag.ends, self.real.ends, CONTEXT.prec)
        return Box(self._norm().log() / 2, Interval(angle))
