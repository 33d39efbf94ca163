"""Finding where bygone stops being the better action, or why it never does."""

from collections.abc import Callable
from contextlib import suppress

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Ball, Exact
from finetti.numeric.roots import Probe
from finetti.numeric.stopping.actions import is_sure, lead_of_bygone
from finetti.numeric.stopping.sequences import PastTheRadius, Sequences, shown
from finetti.symbolic.errors import OutOfReach, Undefined

# By how much bygone beats its rival at x, to within about 2^-bits.
Lead = Callable[[Exact, int], Ball]

_SIGN_BITS = 24
_EDGE_BITS = (4, 7, 10)  # at the radius a tail is slow, so every bit is dear
_STEPS = 40
_MISSES = 2


def bracketed(A: Arithmetic, sequences: Sequences, name: str, k: int, lead: Lead) -> tuple[Probe, Probe]:
    """An x where bygone is surely better, and a larger one where it is surely worse."""
    low: Probe | None = None
    high: Probe | None = None
    wall, misses = sequences.radius, 0
    x = fmpq(1, 2) if wall is None else wall / 2
    for step in range(_STEPS):
        try:
            value = lead(x, _SIGN_BITS)
        except PastTheRadius:
            wall = x
        except OutOfReach:
            if (misses := misses + 1) > _MISSES:
                if not low:
                    raise
                break
            wall = x  # a divergence is not always recognised for one
        else:
            low, high = ((x, value) if value > 0 else low), ((x, value) if value < 0 else high)
        if low and high:
            return low, high
        if step == 4 and (reason := _never(A, sequences, k, lead, low[0] if low else x, low is not None)):
            raise Undefined(f"{name} does not exist: {reason}")
        stride = 2 ** max(1, step - 8)
        if not low:
            x /= stride
        else:
            x = stride * x if wall is None else (wall + (x if x < wall else low[0])) / 2
    where = f"better up to x = {shown(low[0])}" if low else f"not seen to be better down to x = {shown(x)}"
    raise OutOfReach(f"{name} was not found: bygone is {where}, and the search ends there")


def _never(A: Arithmetic, sequences: Sequences, k: int, lead: Lead, x: Exact, better: bool) -> str:
    """Why bygone is better at every x, or at none; empty if that is not known.

    Where the odds of the trials to come add up to at most 1, nothing beats bygone. Where they reach 1, next is as good.
    """
    with suppress(PastTheRadius, OutOfReach):
        posterior = sequences.posterior(A, k, x, _SIGN_BITS)
        fewest = next(j for j, mass in enumerate(posterior.masses) if not mass.is_zero())
        if not better and lead_of_bygone(posterior.chances[1 : fewest + 1]) <= 0:
            return "even the fewest trials that can come leave bygone no better than next"
        later = posterior.chances[1:]  # after two sure successes s_0 = s_1 = 0, though the odds are infinite
        finite = posterior.tail.is_zero() and not any(map(is_sure, later)) and lead_of_bygone(later) >= 0
        if better and (finite or sequences.odds_stay_below_one(k + 1)):
            return "the odds of the trials to come add up to at most 1, so bygone is best at every x"
    with suppress(PastTheRadius, OutOfReach):
        for bits in _EDGE_BITS if better and sequences.radius is not None else ():
            if (value := lead(sequences.radius, bits)) > 0:
                return f"bygone is better up to x = {shown(sequences.radius)}, the prior's radius of convergence"
            if value < 0:
                break
    return ""
