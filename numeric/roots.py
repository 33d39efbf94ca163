"""Closing in on the point where a function, known only to within a ball, turns from positive to negative."""

from collections.abc import Callable

from flint import arb

from finetti.numeric.arithmetic.values import Ball, Exact, magnitude, midpoint, two_to

Probe = tuple[Exact, Ball]


def narrowed(function: Callable[[Exact], Ball], left: Probe, right: Probe, width: Exact) -> tuple[Exact, Exact]:
    """A bracket of that width, or the narrowest that the balls allow. An end moves only to a point of sure sign.

    Secant steps, with a halving whenever three of them have not halved the bracket.
    """
    (low, _), (high, _) = before, latest = left, right
    grain = two_to(magnitude(width) - 6)  # keeps the points short
    spans = [high - low] * 3
    while high - low > width:
        rise = midpoint(latest[1]) - midpoint(before[1])
        slope = rise / (latest[0] - before[0])
        guess = latest[0] - midpoint(latest[1]) / slope if rise else low
        if not low < guess < high or (
            len(spans) > 5 and 2 * (high - low) > spans[-4] and 4 * abs(guess - latest[0]) > abs(latest[0] - before[0])
        ):
            guess = (low + high) / 2
        guess = (min(max(guess, low + width / 2), high - width / 2) / grain).round() * grain
        before, latest = latest, (guess, function(guess))
        if latest[1] > 0:
            low = guess
        elif latest[1] < 0:
            high = guess
        else:
            blur = max(width / 4, 2 * midpoint(arb(latest[1].abs_upper())) / abs(slope) if rise else width)
            return _around(function, guess, (blur / grain).ceil() * grain, low, high)
        spans.append(high - low)
    return low, high


def _around(
    function: Callable[[Exact], Ball], centre: Exact, blur: Exact, low: Exact, high: Exact
) -> tuple[Exact, Exact]:
    """The nearest points of sure sign on both sides of one whose sign is open."""
    while centre - blur > low or centre + blur < high:
        if centre - blur > low and function(centre - blur) > 0:
            low = centre - blur
        if centre + blur < high and function(centre + blur) < 0:
            high = centre + blur
        blur *= 8
    return low, high
