"""The rescaled Polya urn, the Wright-Fisher diffusion, and the diffusion limit of any one-step rule."""

from collections.abc import Mapping
from typing import Any

from finetti.numeric.compiler.precision import Settings
from finetti.numeric.rescaled.fitting import RescaledUrnFit, fitted
from finetti.numeric.rescaled.limit import DiffusionLimit, checked_limit
from finetti.symbolic.rescaled.limit import proposed_limit


def diffusion_limit(
    state: Any,
    rule: Any,
    parameter: Any,
    to: Any,
    *,
    time_step: Any = None,
    noise: Mapping[Any, Any] | None = None,
    side: str | None = None,
    given: Any = (),
    timeout: float | None = 20,
) -> DiffusionLimit:
    """The generator that a Markov chain tends to as a parameter tends to a point.

    `rule` lists pairs of a chance and the next state. These may hold `noise`: symbols, each mapped to a law such as
    `("binomial", "N", "x")`. Without a `time_step`, it is the power of the distance at which the chain first moves.
    The parameter comes from above, or from below if the point is 1, unless `side` is "+" or "-".

    >>> ehrenfest = [("(1 - h*x)/2", "x + h"), ("(1 + h*x)/2", "x - h")]
    >>> diffusion_limit("x", ehrenfest, "h", 0).diffusion
    Diffusion([x], drift=[-x], covariance=[[1]])
    """
    return checked_limit(
        lambda: proposed_limit(state, rule, parameter, to, side, time_step, noise or {}, given),
        Settings(30, timeout, "auto"),
    )


def fit_rescaled_urn(sequence: Any, p: Any = None) -> RescaledUrnFit:
    """Estimate beta, b/alpha and the long-run shares p, unless those are given, from the colours in their order."""
    return fitted(sequence, p)
