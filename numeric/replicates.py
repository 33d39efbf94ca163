"""Independent runs of a simulation, in blocks that depend on the seed alone and not on who computes them."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from importlib import import_module
from typing import Any

from finetti.numeric.draws import generator, judged
from finetti.numeric.workers import cores, mapped
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import Counterexample, Measured, Verdict
from finetti.symbolic.errors import BadInput

MAX_RUNS = 10**8
_BLOCKS = 32
_FEWEST_RUNS = 100


def replicated(kernel: Callable[..., Any], runs: int, seed: Any, *args: Any, executor: Executor | None = None) -> Any:
    """The results of `kernel(random, count, *args)` on each block, joined along their first axis.

    The kernel is a function at the top of a module, best under `jit.cached(nogil=True)`. It takes a NumPy generator
    and returns an array, or a tuple of arrays. Without an executor, the blocks run on threads.
    """
    import numpy

    if not hasattr(runs, "__index__") or not 1 <= runs <= MAX_RUNS:
        raise BadInput(f"runs is a whole number from 1 to 10^8, not {runs!r}")
    counts = [count for i in range(_BLOCKS) if (count := (runs + i) // _BLOCKS)]
    seeds = numpy.random.SeedSequence(generator(seed).integers(1 << 62, size=4).tolist()).spawn(len(counts))
    jobs = [(kernel.__module__, kernel.__name__, *block, args) for block in zip(seeds, counts, strict=True)]
    pool = executor or ThreadPoolExecutor(cores())
    try:
        parts = [*mapped(_block, jobs, pool)]
    finally:
        if executor is None:
            pool.shutdown(cancel_futures=True)
    return (
        tuple(map(numpy.concatenate, zip(*parts, strict=True)))
        if isinstance(parts[0], tuple)
        else numpy.concatenate(parts)
    )


def _block(job: tuple[Any, ...]) -> Any:
    """The kernel goes by its name, since a pickled one would be compiled again."""
    import numpy

    module, name, seed, count, args = job
    return getattr(import_module(module), name)(numpy.random.default_rng(seed), count, *args)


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
