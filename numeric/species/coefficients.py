"""The coefficient of t^m in (1 - t)^(-a) g(t)^j, where g = (1 - (1 - t)^sigma)/sigma, at a cost that is free of m.

Times m!/j! it is a non-central generalized Stirling number. Write the function as t^j exp(h(t)). Then h is a mixture of
the functions -log(1 - x t), 0 < x <= 1, of total mass a + j (1 - sigma). So along a ray of angle phi its imaginary
part rises, and equals (m - j) phi at one radius at most. Those points are the path of steepest descent of Cauchy's
integral, on which the integrand is positive: doubles lose nothing to cancellation.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from finetti.symbolic.errors import OutOfReach

Array: TypeAlias = Any

_ROUNDING = 4 * np.finfo(float).eps
_TOLERANCE = 1e-10
_LARGEST_LOG_RADIUS = 200.0
_SURVEY = np.arange(-48.0, 12.0, 2.0)  # logits of the angle, as a share of the widest one
_SPAN = (-4.5, 4.0)  # of asinh of the logit's distance from the peak
_FIRST_STEP = 0.125
_NEGLIGIBLE = 1e-18  # of the sum, in a term at its end
_HALVINGS = 7
_NEWTON_STEPS = 24  # after which it may be in a cycle, and the bracket is halved instead


@dataclass(frozen=True)
class _Path:
    """The arrays are columns, with a row for each coefficient."""

    sigma: float
    a: float
    j: Array
    excess: Array  # m - j

    def _exponent(self, s: Array, j: Array) -> tuple[Array, Array, Array]:
        """At t = exp(s): h, its derivative in s, and the size of the terms that make it."""
        t, rest = np.exp(s), -np.expm1(s)
        log_rest = np.log(rest)
        # NumPy's complex log1p is log(1 + z), which loses a small z.
        log_rest.real = np.where(s.real < -1, np.log1p(np.abs(t) ** 2 - 2 * t.real) / 2, log_rest.real)
        g = -np.expm1(self.sigma * log_rest) / self.sigma if self.sigma else -log_rest
        log_ratio = np.log(g / t)
        rate = t / rest * (self.a + j * np.exp(self.sigma * log_rest) / g) - j
        size = (self.a + j) * np.abs(log_rest) + j * (1 + np.abs(log_ratio))
        return j * log_ratio - self.a * log_rest, rate, size

    def _log_radius(self, angles: Array, least: Array) -> Array:
        """Newton's method within a bracket. It works in asinh(log radius/angle), in which the phase is smooth."""
        found = np.empty(angles.size)
        places = np.arange(angles.size)  # of the points that are still open
        angle, j, excess = (np.broadcast_to(x, angles.shape).ravel() for x in (angles, self.j, self.excess))
        low, high = np.arcsinh(least.ravel() / angle), np.arcsinh(_LARGEST_LOG_RADIUS / angle)
        w = low
        for turn in range(_NEWTON_STEPS + 64):
            h, rate, _ = self._exponent(angle * (np.sinh(w) + 1j), j)
            gap = np.log(h.imag / (excess * angle))
            low, high = np.where(gap > 0, low, w), np.where(gap > 0, w, high)
            newton = w - gap * h.imag / (rate.imag * angle * np.cosh(w))
            close = (np.abs(newton - w) < 1e-8) | (np.abs(gap) < _ROUNDING * (1 + j / excess)) | (high - low < 1e-13)
            inside = (low <= newton) & (newton <= high) & (close | (turn < _NEWTON_STEPS))
            w = np.where(inside, newton, np.where(close, w, (low + high) / 2))
            found[places] = w
            if close.all():
                return angles * np.sinh(found.reshape(angles.shape))
            places, angle, j, excess, low, high, w = (x[~close] for x in (places, angle, j, excess, low, high, w))
        raise OutOfReach("the path of steepest descent was not found")

    def log_integrand(self, logit: Array) -> tuple[Array, Array]:
        """With its rounding error."""
        mass = self.a + self.j * (1 - self.sigma)
        angle = np.pi * mass / (mass + self.excess) / (1 + np.exp(-logit))
        log_radius = self._log_radius(angle, -np.log1p(mass / self.excess) - 1e-3 * angle)
        h, _, size = self._exponent(log_radius + 1j * angle, self.j)
        found = h.real - self.excess * log_radius + np.log(angle / np.pi) - np.logaddexp(0, logit)
        return found, _ROUNDING * (size + self.excess * np.abs(log_radius) + 100)


def log_coefficients(m: Array, j: Array, a: float, sigma: float) -> tuple[Array, float]:
    """For arrays with m >= j, and a + j (1 - sigma) > 0. With an estimate of the largest error in a logarithm."""
    m, j = np.broadcast_arrays(np.asarray(m, float), np.asarray(j, float))
    logs, rows = np.zeros(m.shape), m > j
    if not rows.any():
        return logs, 0.0
    with np.errstate(all="ignore"):
        logs[rows], error = _integral(_Path(sigma, a, j[rows, None], (m - j)[rows, None]))
    return logs, error


def _integral(path: _Path) -> tuple[Array, float]:
    survey, noise = path.log_integrand(_SURVEY)
    peak = survey.argmax(axis=1, keepdims=True)
    height, rounding = np.take_along_axis(survey, peak, 1), float(np.take_along_axis(noise, peak, 1).max())

    def terms(places: Array) -> Array:
        return np.exp(path.log_integrand(_SURVEY[peak] + np.sinh(places))[0] - height) * np.cosh(places)

    step = _FIRST_STEP
    first = terms(places := np.arange(*_SPAN, step))
    sums = first.sum(axis=1)
    needed = places[~(first < _NEGLIGIBLE * sums[:, None]).all(axis=0)]
    for _ in range(_HALVINGS):
        fresh = terms(np.arange(needed[0] - _FIRST_STEP, needed[-1] + _FIRST_STEP, step) + step / 2).sum(axis=1)
        change = float(np.abs(fresh / sums - 1).max())
        sums, step = sums + fresh, step / 2
        if change < _TOLERANCE + rounding:
            return height[:, 0] + np.log(sums * step), change + rounding
    raise OutOfReach("the integral for a generalized Stirling number does not converge")
