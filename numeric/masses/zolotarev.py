"""Tilted stable variables, from Zolotarev's integral, in an expected time that is bounded over all parameters.

With beta = 1 - alpha, a uniform angle U on (0, pi) and a standard exponential E, the positive stable variable T has

    T^alpha = alpha^alpha beta^beta rho(U) / E^beta,    rho(u) = sinc(alpha u)^alpha sinc(beta u)^beta / sinc(u).

A tilt of T is then a tilt of (U, E). The power series of log rho has no negative term and starts with
alpha beta u^2 / 2, which gives a Gaussian envelope for the angle.
"""

import math
from fractions import Fraction
from typing import Any

import numpy
from numpy.random import Generator

from finetti.numeric.masses.variates import Floats, by_rejection, log_beta, log_gamma

_LOG_SINC = {2: 1 / 6, 4: 1 / 180, 6: 1 / 2835, 8: 1 / 37800}  # the series of -log sinc(u)
_SMALL_ANGLE = 0.05
_HALF_GAUSSIAN = math.sqrt(math.pi / 2)
_MILD = 1  # up to this activity, T is kept with chance exp(-tilt T)


def log_rho(alpha: float, u: Any) -> Any:
    """To a small relative error, also as u or alpha beta tends to 0, since a tilt of any size multiplies it."""
    a = min(alpha, 1 - alpha)
    series = sum(c * (-math.expm1((n + 1) * math.log1p(-a)) - a ** (n + 1)) * u**n for n, c in _LOG_SINC.items())
    v = numpy.maximum(u, _SMALL_ANGLE)
    near_one = numpy.log1p(-2 * numpy.sin(a * v / 2) ** 2 - numpy.sin(a * v) / numpy.tan(v)) - math.log1p(-a)
    closed = near_one + a * numpy.log(numpy.sin(a * v) / a * (1 - a) / numpy.sin((1 - a) * v))
    return numpy.where(u < _SMALL_ANGLE, series, closed)


def _excess(z: Any) -> Any:
    """exp(z) - 1 - z, without cancellation."""
    series = z * z / 2 * (1 + z / 3 * (1 + z / 4 * (1 + z / 5 * (1 + z / 6))))
    return numpy.where(abs(z) < 3e-3, series, numpy.expm1(z) - z)


def _tilted_log_rho(random: Generator, alpha: float, power: Any) -> Any:
    """log rho(U), where U has a density proportional to rho^-power, for an array of powers from 0 up."""

    def propose(places: Any) -> tuple[Any, Any]:
        precision = numpy.sqrt(power[places] * alpha * (1 - alpha))
        gaussian, normal = math.pi * precision > _HALF_GAUSSIAN, abs(random.standard_normal(places.size))
        angle = numpy.where(gaussian, normal / precision, math.pi * random.random(places.size))
        found = log_rho(alpha, angle)
        return found, numpy.where(angle < math.pi, power[places] * found - gaussian * normal**2 / 2, numpy.inf)

    return by_rejection(random, power.size, propose)


def log_mittag_leffler(random: Generator, alpha: Fraction, theta: Fraction, size: int) -> Floats:
    """The tilt T^-theta leaves U and E independent, and makes E a gamma variable."""
    a, b, power = float(alpha), float(1 - alpha), float(theta / alpha)
    if theta < 0:  # ML(alpha, theta) is a step of the chain below ML(alpha, theta + 1)
        ratio, _ = log_beta(random, float(theta / alpha + 1), b / a, size)
        return numpy.asarray(ratio + log_mittag_leffler(random, alpha, theta + 1, size))
    angular = _tilted_log_rho(random, a, numpy.full(size, power))
    return numpy.asarray(b * (log_gamma(random, 1 + b * power, size) - math.log(b)) - a * math.log(a) - angular)


def log_tilted_stable(random: Generator, alpha: Fraction, activity: Any) -> Floats:
    """The density is exp(activity - tilt t) times the stable one, for an array of activities tilt^alpha."""
    draws, mild = numpy.empty(activity.size), activity <= _MILD
    draws[mild] = _mildly_tilted(random, alpha, activity[mild])
    draws[~mild] = _strongly_tilted(random, float(alpha), activity[~mild])
    return draws


def _mildly_tilted(random: Generator, alpha: Fraction, activity: Any) -> Floats:
    def propose(places: Any) -> tuple[Any, Any]:
        found = -log_mittag_leffler(random, alpha, Fraction(0), places.size) / float(alpha)
        return found, numpy.exp(numpy.log(activity[places]) / float(alpha) + found)

    return by_rejection(random, activity.size, propose)


def _strongly_tilted(random: Generator, alpha: float, activity: Any) -> Any:
    """With L the activity, put E = beta L rho(U) X and h(x) = beta (x - 1) + alpha (x^(-beta/alpha) - 1).

    Then (U, X) has a density proportional to rho exp(-L (rho - 1) - L rho h), which is below rho^(1 - L) exp(-L h).
    As h is convex and least at 1, exp(-L h) is below a Gaussian to the left, 1 for one width, and then a tangent.
    """
    beta = 1 - alpha

    def h(log_x: Any) -> Any:
        return beta * _excess(log_x) + alpha * _excess(-beta / alpha * log_x)

    def propose(places: Any) -> tuple[Any, Any]:
        L, count = activity[places], places.size
        width = math.sqrt(alpha / beta) / numpy.sqrt(L)
        drop = L * h(numpy.log1p(width))
        slope = -L * beta * width * numpy.expm1(-numpy.log1p(width) / alpha)  # of L h, per width
        piece = random.random(count) * (_HALF_GAUSSIAN + 1 + numpy.exp(-drop) / slope) - _HALF_GAUSSIAN
        normal, exponential = abs(random.standard_normal(count)), random.standard_exponential(count)
        pieces = [piece < 0, piece < 1]
        log_x = numpy.log1p(width * numpy.select(pieces, [-normal, piece], 1 + exponential / slope))
        envelope = numpy.select(pieces, [normal**2 / 2, 0], drop + exponential)
        angular = _tilted_log_rho(random, alpha, L - 1)
        cost = L * (_excess(angular) + numpy.exp(angular) * h(log_x)) - envelope
        return math.log(alpha) + angular - beta / alpha * (numpy.log(L) + log_x), cost

    return by_rejection(random, activity.size, propose)
