"""Where mass partitions come from: Poisson-Dirichlet laws, generalized gamma processes, and the caller."""

from fractions import Fraction
from typing import Any

from finetti.numeric.draws import generator
from finetti.numeric.masses.arguments import (
    activities,
    amounts,
    concentration,
    number,
    stable_index,
    whole,
    within_floats,
)
from finetti.numeric.masses.masses import STICKS, Masses
from finetti.symbolic.errors import BadInput
from finetti.symbolic.masses.sticks import StickFormulas

_ROUNDING = 1e-9  # by which a caller's masses may miss the total 1


class PoissonDirichlet(StickFormulas):
    """The law PD(alpha, theta) of the frequencies of a Pitman-Yor process. A parameter is a number or a formula.

    >>> PoissonDirichlet().power_sum(3)
    rf(1 - alpha, 2)/rf(theta + 1, 2)
    >>> PoissonDirichlet("1/2", 1).sample(1000, sticks=50).sticks.shape
    (1000, 50)
    """

    def sample(self, size: int = 1, *, sticks: int = STICKS, seed: Any = 0) -> Masses:
        from finetti.numeric.masses.orders import broken

        return Masses(*broken(generator(seed), *self._numbers(), whole("size", size), whole("sticks", sticks)))

    def _numbers(self) -> tuple[Fraction, Fraction]:
        alpha, theta = (number(*parameter) for parameter in self.parameters)
        if alpha < 0 < theta and abs((species := round(-theta / alpha)) + theta / alpha) < Fraction(1, 10**20):
            return alpha, -species * alpha  # exactly, also where the parameters are irrational
        if alpha < 0 or within_floats("1 - alpha", 1 - alpha) <= 0:
            raise BadInput(f"{self} needs 0 <= alpha < 1, or else theta = -m alpha for m species")
        return alpha, concentration(theta, alpha)


def sample_generalized_gamma(
    alpha: Any, size: int = 1, *, tilt: Any, count: int = 0, sticks: int = STICKS, seed: Any = 0
) -> Masses:
    """The normalized jumps of a generalized gamma process, whose total is `sample_stable(alpha, size, tilt=tilt)`.

    With the count 1 the total is size-biased. Each partition may have a tilt of its own.
    """
    from finetti.numeric.masses.orders import jumps

    index = stable_index(alpha)
    activity = activities(tilt, index, whole("size", size))
    if whole("count", count, 0) > 1:
        raise BadInput(f"the masses are drawn for the counts 0 and 1, not for {count}")
    if count and not activity.all():
        raise BadInput("with the count 1 the tilt must be positive, since a stable variable has no mean")
    return Masses(*jumps(generator(seed), index, activity, count, whole("sticks", sticks)))


def size_biased(
    masses: Any, size: int | None = None, *, tail: PoissonDirichlet | None = None, sticks: int = STICKS, seed: Any = 0
) -> Masses:
    """Your own masses in size-biased order: `size` times over, or a table with one partition a row.

    They add up to 1, and all are listed. Or else `tail` is the law by which what they leave is broken, and the first
    `sticks` masses of the whole are listed.

    >>> size_biased([0.5, 0.5]).deleted().sticks
    array([[1.]])
    """
    import numpy

    from finetti.numeric.masses import orders

    rows = numpy.atleast_2d(amounts("masses", masses))
    size = len(rows) if size is None else whole("size", size)
    if rows.ndim > 2 or not rows.size or len(rows) not in (1, size):
        raise BadInput(f"masses are a list of numbers, or a table with a row for each draw; the shape is {rows.shape}")
    if not isinstance(tail, PoissonDirichlet | None):
        raise BadInput(f"tail is a law such as PoissonDirichlet(0.5, 1), not {tail!r}")
    rows = numpy.broadcast_to(rows, (size, rows.shape[1]))
    left = 1 - rows.sum(axis=1)
    if left.min() < -_ROUNDING:
        raise BadInput(f"the masses add up to {1 - left.min():.10g}; divide them by their total")
    if tail is None and left.max() > _ROUNDING:
        raise BadInput(f"the masses leave {left.max():.10g} over; divide them by their total, or give the tail's law")
    random = generator(seed)
    listed = orders.raced(random, rows)
    if tail is not None:
        drawn = tail.sample(size, sticks=sticks, seed=random)
        with numpy.errstate(divide="ignore"):
            pieces = orders.scaled((drawn.log_sticks, drawn.log_rest), numpy.log(left.clip(0)))
        listed = orders.merged(random, listed, pieces, sticks)
    return Masses(*orders.normalized(*listed))
