"""Independent runs of a simulation, in blocks that depend on the seed alone and not on who computes them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from importlib import import_module
from itertools import islice
from typing import Any

from finetti.numeric.draws import generator, judged
from finetti.numeric.halting import haltable
from finetti.numeric.workers import mapped, or_threads
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import Counterexample, Measured, Verdict
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput

MAX_RUNS = 10**8
_BLOCKS = 32
_QUEUED = 1024  # blocks that an executor is given at once
_FEWEST_RUNS = 100

Kernel = Callable[..., Any]


def streams(random: Any) -> Iterator[Any]:
    """Independent generators, as many as are asked for."""
    import numpy

    root = numpy.random.SeedSequence(random.integers(1 << 62, size=4).tolist())
    while True:
        yield numpy.random.default_rng(*root.spawn(1))


def replicated(kernel: Kernel, runs: int, seed: Any, *args: Any, executor: Executor | None = None) -> Any:
    """The results of `kernel(random, count, *args)` on each of 32 blocks, joined along their first axis.

    The kernel is a function at the top of a module, best under `jit.cached(nogil=True)`. It takes a NumPy generator
    and returns an array, or a tuple of arrays. Without an executor, the blocks run on threads. One that may take long
    heeds `halting.halt_flag`.
    """
    runs = counted(runs, "runs", 1, MAX_RUNS)
    counts = [count for i in range(_BLOCKS) if (count := (runs + i) // _BLOCKS)]
    return _joined(kernel, counts, generator(seed), args, executor, None)


def in_short_blocks(
    kernel: Kernel, runs: int, most: int, seed: Any, *args: Any, executor: Executor | None, tick: Callable[[], None]
) -> Any:
    """The same in blocks of `most` runs, so few that a worker is soon idle once `tick` has raised.

    A single block is not worth sending away. It draws from the seed's own generator.
    """
    tick()
    if runs <= most:
        return kernel(generator(seed), runs, *args)
    counts = (min(most, runs - done) for done in range(0, runs, most))
    return _joined(kernel, counts, generator(seed), args, executor, tick)


def _joined(
    kernel: Kernel,
    counts: Iterable[int],
    random: Any,
    args: tuple[Any, ...],
    executor: Executor | None,
    tick: Callable[[], None] | None,
) -> Any:
    import numpy

    jobs = ((kernel.__module__, kernel.__name__, *block, args) for block in zip(streams(random), counts, strict=False))
    parts: list[Any] = []
    with or_threads(executor) as pool, haltable(_block) as block:
        while queue := [*islice(jobs, _QUEUED)]:
            parts += mapped(block, queue, pool, tick)
    return (
        tuple(map(numpy.concatenate, zip(*parts, strict=True)))
        if isinstance(parts[0], tuple)
        else numpy.concatenate(parts)
    )


def _block(job: tuple[Any, ...]) -> Any:
    """The kernel goes by its name, since a pickled one would be compiled again."""
    module, name, random, count, args = job
    return getattr(import_module(module), name)(random, count, *args)


def in_mean(
    statement: Any, draws: Sequence[float], expected: float, seed: Any, within: tuple[float, float] | None, slack: float
) -> Measured:
    """Whether independent draws have a mean within `slack` of the expected one.

    For draws that must lie `within` two bounds, a refutation rests on the empirical Bernstein inequality of Maurer and
    Pontil, which holds at any sample size. Otherwise every one of 32 batches must miss on the same side, and the whole
    by 10 standard errors.
    """
    import numpy

    values = numpy.asarray(draws, dtype=float)
    if values.ndim != 1 or len(values) < _FEWEST_RUNS or not numpy.isfinite(values).all():
        raise BadInput(f"a test of a mean needs {_FEWEST_RUNS} or more finite draws")
    if within and not within[0] <= values.min() <= values.max() <= within[1]:
        raise BadInput(f"a draw lies outside the bounds {within}; widen them")
    runs, mean = len(values), float(values.mean())
    error = float(values.std(ddof=1)) / math.sqrt(runs)
    gap = max(0.0, abs(mean - expected) - slack - 1e-12 * abs(expected))
    if within:
        level = math.log(4e9)
        refuted = gap > error * math.sqrt(2 * level) + 7 * (within[1] - within[0]) * level / (3 * (runs - 1))
    else:
        misses = [
            (batch.mean() - expected) * math.copysign(1, mean - expected)
            for batch in numpy.array_split(values, _BLOCKS)
        ]
        refuted = gap > 10 * error > 0 and min(misses) > slack
    p_value = math.erfc(gap / (error * math.sqrt(2))) if error else float(not gap)
    places = max(0, 1 - math.floor(math.log10(error or 1 / runs)))
    seen = f"{mean:.{places}f} ± {error:.{places}f}"
    method = f"{runs} runs{f', seed {seed}' * hasattr(seed, '__index__')}; their mean is {seen}"
    method += f", and may be off by {slack:.2g} at this size" * bool(slack)
    if p_value < 1e-9 and not refuted:
        return Measured(claim(statement), Verdict.UNDECIDED, method, "the mean seems to be off; try more runs")
    return judged(
        claim(statement),
        0 if refuted else p_value,
        method,
        Counterexample((), f"about {seen}", f"about {expected:.{places}f}"),
    )
