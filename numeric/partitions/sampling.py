"""Random partitions, as the number of each observation's block, from 0 in order of appearance. A row is one draw.

The chances are machine floats, right to about 12 digits.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy
import sympy

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.partitions.blocks import block_law
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.gibbs import Gibbs, PitmanYor
from finetti.symbolic.partitions.laws import Laws
from finetti.symbolic.partitions.layers import Atoms, Layered
from finetti.symbolic.partitions.sizes import Sizes, added

Array = Any
_SETTINGS = Settings(16, None, "auto")


def _real(formula: Formula) -> float:
    if (value := Evaluator(formula, (), _SETTINGS)()) and not 1e-250 < abs(value) < 1e250:
        raise OutOfReach(
            f"a sampler works in floats, and {formula} is beyond their range; "
            "take a less extreme value, or ask blocks for the law"
        )
    return float(value)


def _founder(laws: Gibbs) -> float:
    """1 - discount, with all its digits."""
    return _real(nodes.difference(sympy.S.One, laws.discount))


def sample(laws: Laws, n: int, runs: int, random: Any) -> Array:
    if isinstance(laws, Layered):
        latent = sample(laws.latent, n, runs, random)
        return numpy.take_along_axis(sample(laws.base, int(latent.max()) + 1, runs, random), latent, 1)
    if isinstance(laws, Atoms):
        return _from_atoms([*map(_real, laws.masses)], n, runs, random)
    if isinstance(laws, Gibbs):
        opens = _forwards(laws, n, runs, random) if isinstance(laws, PitmanYor) else _backwards(laws, n, runs, random)
        return _seated(opens, _founder(laws), random)
    return _one_by_one(laws, n, runs, random)


def _from_atoms(masses: list[float], n: int, runs: int, random: Any) -> Array:
    atoms = numpy.cumsum(masses).searchsorted(random.random((runs, n)), "right")
    leaders = numpy.tile(numpy.arange(n), (runs, 1))
    for atom in range(len(masses)):
        leaders = numpy.where(here := atoms == atom, here.argmax(1)[:, None], leaders)
    return numpy.take_along_axis((leaders == numpy.arange(n)).cumsum(1) - 1, leaders, 1)


def _forwards(laws: PitmanYor, n: int, runs: int, random: Any) -> Array:
    """Which observations open a block."""
    alpha, first = _real(laws.discount), _real(nodes.Plus(laws.theta, laws.discount))
    most = round(1 - first / alpha) if alpha < 0 else n
    # Observation m + 1 opens one if a uniform times theta + m is below theta + k alpha.
    levels = random.random((n, runs)) * (first + _founder(laws) + numpy.arange(-1, n - 1).clip(0))[:, None] - first
    opens, others = numpy.ones((n, runs), bool), numpy.zeros(runs, int)
    for m in range(1, n):
        opens[m] = (levels[m] < others * alpha) & (others < most - 1)
        others += opens[m]
    return opens.T


def _log_rows(n: int, width: int, founder: float) -> Iterator[Array]:
    """The logarithms of gstirling(m, 0..width, sigma), from m = n - 1 down to 0. Only about 2 sqrt(n) rows are kept."""

    def rows(row: Array, start: int, stop: int) -> Iterator[Array]:
        for m in range(start, stop):
            yield row
            with numpy.errstate(divide="ignore"):
                stay = row + numpy.log((m - blocks).clip(0) + founder * blocks)
            row = numpy.logaddexp(stay, numpy.append(-numpy.inf, row[:-1]))

    blocks = numpy.arange(width + 1)
    stride, top = math.isqrt(n), numpy.append(0.0, numpy.full(width, -numpy.inf))
    kept = [(m, row) for m, row in enumerate(rows(top, 0, n)) if m % stride == 0]
    for start, row in reversed(kept):
        yield from reversed([*rows(row, start, min(n, start + stride))])


def _backwards(laws: Gibbs, n: int, runs: int, random: Any) -> Array:
    """The number of blocks is drawn from its law. Given that, the path to it does not depend on the weights."""
    chances = numpy.array([*map(float, block_law(laws, n, _SETTINGS).pmf)])
    blocks, founder = 1 + random.choice(n, runs, p=chances / chances.sum()), _founder(laws)
    opens = numpy.ones((n, runs), bool)
    for m, row in zip(range(n - 1, 0, -1), _log_rows(n, int(blocks.max()), founder), strict=False):
        stay = row[blocks] + numpy.log((m - blocks).clip(0) + founder * blocks)
        opens[m] = random.logistic(size=runs) < row[blocks - 1] - stay
        blocks -= opens[m]
    return opens.T


def _seated(opens: Array, founder: float, random: Any) -> Array:
    """A block of size x attracts with x - sigma: 1 - sigma for its founder, and 1 for each later member."""
    runs, n = opens.shape
    place, rows = numpy.arange(n), numpy.arange(runs)[:, None]
    blocks = opens.cumsum(1) - opens  # before each observation
    joiners = place - blocks
    to_joiner = random.random((runs, n)) * (joiners + founder * blocks) < joiners
    picks = (random.random((runs, n)) * numpy.where(to_joiner, joiners, blocks)).astype(int)
    joiners_first = opens.argsort(1, kind="stable")
    picks = numpy.where(to_joiner, picks, picks + (~opens).sum(1)[:, None])
    followed = numpy.where(opens, place, joiners_first[rows, picks])
    while not opens[rows, followed].all():
        followed = followed[rows, followed]
    return blocks[rows, followed]


def _one_by_one(laws: Laws, n: int, runs: int, random: Any) -> Array:
    @cache
    def chance(shape: Sizes) -> Any:
        return Evaluator(laws.probability(shape), (), _SETTINGS)()

    @cache
    def cumulative(sizes: Sizes) -> Array:
        here, *grown = (chance(tuple(sorted(x))) for x in (sizes, *(added(sizes, b) for b in range(len(sizes) + 1))))
        steps = numpy.array([float(x / here) if here else -1 for x in grown])
        if steps.min() < 0 or abs(steps.sum() - 1) > 1e-9:
            raise BadInput(f"this is no partition model: after the sizes {sizes} its chances are no law")
        return steps.cumsum() / steps.sum()

    labels = numpy.zeros((runs, n), int)
    for run in labels:
        sizes: Sizes = (1,)
        for m, level in enumerate(random.random(n - 1), 1):
            run[m] = block = min(int(cumulative(sizes).searchsorted(level, "right")), len(sizes))
            sizes = added(sizes, block)
    return labels
