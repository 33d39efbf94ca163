"""From an urn to the tables that its kernel reads, and from the kernel's arrays to a result."""

from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import accumulate, pairwise
from typing import Any

import numpy
import sympy

from finetti.numeric.replicates import replicated
from finetti.numeric.runs import seed_number
from finetti.numeric.urns.continuum import DRAWS, IN_WINDOW, VALUES, steady_urns, stored_urns
from finetti.numeric.urns.kernels import finite_urns
from finetti.numeric.urns.program import Program, as_float
from finetti.numeric.urns.runs import ContinuumRuns, UrnRuns
from finetti.numeric.urns.trees import tree_of
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.urns.continuum import Continuum
from finetti.symbolic.urns.scheme import Scheme
from finetti.symbolic.urns.weights import Stable, u, v, x

_MAX_DRAWS, _MAX_KEPT = 10**11, 10**8
_STEADY_VALUES, _MAX_VALUES = 1 << 17, 1 << 24  # that a run stores
_FEW_BALLS = 1000  # in the base; without a kernel, 10^11 draws then give about 20,000 values
_PICK, _REGIME = sympy.Dummy(), sympy.Dummy()


def _require_room(runs: int, n: int, kept: int) -> None:
    if runs * n > _MAX_DRAWS:
        raise OutOfReach(f"{runs * n:,} draws are more than the limit of 10^11; take fewer runs or draws")
    if runs * kept > _MAX_KEPT:
        raise OutOfReach(f"{runs * kept:,} numbers would be kept, and the limit is 10^8; take fewer runs or stops")


def _require_numbers(symbols: set[Formula]) -> None:
    if symbols:
        raise BadInput(f"a simulation needs a number for {', '.join(sorted(map(str, symbols)))}")


def _require_finite(totals: Any) -> None:
    if numpy.isnan(totals).any():
        raise BadInput(
            "a weight came out negative, or a formula had no real value, during the simulation; "
            "give weights that are real and at least 0 everywhere"
        )
    if not numpy.isfinite(totals).all():
        raise OutOfReach(
            "the mass of an urn passed the largest float; its weights have too heavy a tail; take fewer draws"
        )


def _code(program: Program) -> tuple[Any, Any]:
    return numpy.array([step for step, _ in program.code]), numpy.array([n for _, n in program.code], dtype=float)


def _tables(scheme: Scheme) -> tuple[Any, ...]:
    """Row r has the outcomes from rows[r], and outcome o the entries from entries[o], each up to the next."""
    program = Program([u, v])
    rows, entries = [0], [0]
    ends: list[float] = []
    added: list[tuple[int, float, int]] = []
    for _, regime in scheme.regimes:
        for colour, row in enumerate(regime):
            ends += accumulate(as_float(outcome.chance) for outcome in row)
            rows.append(len(ends))
            for outcome in row:
                for target, amount in (outcome.added(colour) or {colour: sympy.S.Zero}).items():
                    fixed = not amount.has(u, v, Stable)
                    added.append((target, as_float(amount), 0) if fixed else (target, 0.0, program.start_of(amount)))
                entries.append(len(added))
    regimes = [*accumulate(as_float(chance) for chance, _ in scheme.regimes)]
    targets, amounts, starts = zip(*added, strict=True)
    places = (numpy.array(table, dtype=numpy.uint32) for table in (rows, entries, targets, starts))
    return (*map(numpy.array, (regimes, ends, amounts)), *places, *_code(program), _are_alike(scheme))


def _are_alike(scheme: Scheme) -> bool:
    """Whether only the drawn colour gains, and by the same law whichever it is."""
    for _, regime in scheme.regimes:
        gains = [[(outcome.chance, outcome.added(colour)) for outcome in row] for colour, row in enumerate(regime)]
        if any({*added} - {colour} for colour, row in enumerate(gains) for _, added in row):
            return False
        if len({tuple((chance, *added.values()) for chance, added in row) for row in gains}) > 1:
            return False
    return True


def simulate(scheme: Scheme, stops: list[int], runs: int, seed: Any, path: bool, executor: Executor | None) -> UrnRuns:
    _require_numbers(scheme.parameters)
    if not stops or any(later <= earlier for earlier, later in pairwise(stops)):
        raise BadInput("n is a number of draws, or an increasing list of them")
    plain, k, kept = scheme.unfolded(), len(scheme.colours), stops[-1] * bool(path)
    _require_room(runs, stops[-1], 2 * len(plain.colours) * len(stops) + kept)
    arguments = (tree_of([*map(as_float, plain.masses)]), len(plain.colours), _tables(plain), numpy.array(stops), kept)
    masses, counts, draws, latent = replicated(finite_urns, runs, seed, *arguments, executor=executor)
    _require_finite(masses.sum(axis=2))
    if scheme.diffuse:
        values, new, draws = counts[..., :k].sum(axis=2), draws < k, draws % k
        masses, counts = (array[..., :k] + array[..., k:] for array in (masses, counts))
    else:
        values, new = (counts > 0).sum(axis=2), numpy.zeros(draws.shape, dtype=bool)
        for run in range(runs * bool(path)):
            new[run, numpy.unique(draws[run], return_index=True)[1]] = True
    recorded = (masses, counts, values, latent[:, 0], latent[:, 1].astype(int) + 1)
    return UrnRuns(
        seed_number(seed), scheme.colours, tuple(stops), *recorded, draws if path else None, new if path else None
    )


def _picked(options: Sequence[tuple[Formula, Formula]], by: Formula) -> Formula:
    ends = accumulate(chance for chance, _ in options[:-1])
    cases = [(value, by < end) for (_, value), end in zip(options, ends, strict=False)]
    return sympy.Piecewise(*cases, (options[-1][1], True))


def simulate_continuum(
    urn: Continuum, n: int, runs: int, seed: Any, window: tuple[float, float], path: bool, executor: Executor | None
) -> ContinuumRuns:
    parts = theta, base, kernel, spread = urn.theta, urn.base, urn.kernel, urn.spread
    weight = _picked([(chance, _picked(values, _PICK)) for chance, values in urn.laws], _REGIME)
    program = Program([u, v, x, _PICK, _REGIME])
    _require_numbers(sympy.Tuple(weight, *parts).free_symbols - set(program.variables))
    _require_room(runs, n, 3 + n * bool(path))
    is_steady = not sympy.Tuple(weight, spread).has(u, x, _PICK, Stable)
    if spread != 0 and not is_steady and n > 10**7:
        raise OutOfReach("with a kernel, and weights that vary, every new value is kept, so the limit is 10^7 draws")
    starts = [*map(program.start_of, (base, kernel, weight)), 0 if spread == 0 else program.start_of(spread)]
    arguments = (as_float(theta), (*_code(program), numpy.array(starts)), n, window, n * bool(path))
    if spread == 0 and weight.is_number and is_steady and as_float(theta) < _FEW_BALLS * as_float(weight):
        is_steady = False  # storing its few values is quicker than tracing them
    simulator, room = (steady_urns, _STEADY_VALUES) if is_steady else (stored_urns, _MAX_VALUES)
    totals, tallies, draws = replicated(simulator, runs, seed, *arguments, room, executor=executor)
    _require_finite(totals)
    if tallies[:, DRAWS].min() < n:
        raise OutOfReach(
            f"a run has more than {room - 1:,} values to keep; take fewer draws, or weights that are fixed"
        )
    frequency = tallies[:, IN_WINDOW] / n
    return ContinuumRuns(seed_number(seed), n, totals, tallies[:, VALUES], frequency, draws if path else None)
