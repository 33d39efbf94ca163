"""Processor time and peak memory at a usual size and at ten times it, beside the growth that the job needs.

Each size runs in a forked process, after a tiny run has loaded the code. Memory is the peak above that of a tiny run.
Words on the command line choose among the cases.
"""

import os
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import finetti

FOLDER = tempfile.TemporaryDirectory()
LEAST_SECONDS, LEAST_MB = 0.02, 4  # below which a figure is mostly noise
SLACK = 2  # for logarithms, and for the caches of the processor


@dataclass(frozen=True)
class Case:
    """`prepare(size)` makes the input and returns the work. The job needs `time` and `memory` times as much."""

    name: str
    prepare: Callable
    tiny: int
    usual: int
    time: float
    memory: float


def saved(header, *columns):
    path = Path(FOLDER.name, f"{header}-{len(columns[0])}.csv")
    with path.open("w") as file:
        print(header, file=file)
        file.writelines(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
    return path


def digits_of(formula):
    return lambda digits: partial(finetti.evaluate, formula, digits=digits)


def long_sum(terms):
    return partial(finetti.evaluate, f"Sum(log(j)/(j + sqrt(j)), (j, 1, {terms}))")


def blocks(alpha, n=None):
    model = finetti.pitman_yor(alpha, 2)
    return lambda size: partial(finetti.blocks, model, n or size, digits=size if n else 30)


def species(rows):
    return partial(finetti.species, saved("species", named("s", np.random.default_rng(0).zipf(1.5, rows))))


def features(rows):
    counts = 1 + np.random.default_rng(0).binomial(99, np.random.default_rng(1).beta(0.3, 3, rows))
    return partial(finetti.features, saved("feature,count", named("f", np.arange(rows)), counts), individuals=100)


def named(letter, numbers):
    return np.char.add(letter, numbers.astype(str))


def table_of_cells(cells):
    counts = np.random.default_rng(0).poisson(5, (round(cells**0.5),) * 2)
    return partial(finetti.table, counts, method="monte-carlo", samples=2000)


def walk_on_cells(cells):
    counts = np.random.default_rng(0).poisson(20, (2, 2, cells // 4))
    return partial(finetti.table, counts, "(A + B + C)^2", method="monte-carlo", samples=5000)


def table_of_total(total):
    return partial(finetti.table, np.random.default_rng(0).poisson(total / 16, (4, 4)), method="monte-carlo")


def exact_table_of_total(total):
    return partial(finetti.table, np.random.default_rng(0).poisson(total / 6, (2, 3)), method="exact")


def table_of_rows(rows):
    columns = (named("level", column) for column in np.random.default_rng(0).integers(2, size=(2, rows)))
    return partial(finetti.table, saved("first,second", *columns))


def markov(model, *others):
    return lambda levels: lambda: finetti.markov_basis(finetti.loglinear(model, (*others, levels))).count


def listed_moves(levels):
    return lambda: sum(1 for _ in finetti.markov_basis(finetti.loglinear("A + B", (3, levels))))


def steps_of(simulate):
    return lambda steps: partial(simulate, steps, 1)


CASES = [
    # A product of d digits costs about d^1.6 at these sizes, and a series needs a number of terms that grows like d.
    Case("eval: digits of a gamma ratio", digits_of("gamma(1/7)/gamma(pi)"), 10, 1000, 400, 100),
    Case("eval: digits of a 2F1", digits_of("hyper([1/3, pi], [7/5], 2/3)"), 10, 1000, 400, 10),
    Case("eval: digits of an integral", digits_of("Integral(exp(-x^2)/(1 + x), (x, 0, 1))"), 10, 50, 400, 100),
    Case("eval: terms of a sum", long_sum, 10, 10**4, 10, 1),
    # The n entries come from integers of about n digits, or from a triangle of n^2/2 sums.
    Case("blocks: n, discount 3/10", blocks("3/10"), 10, 1000, 100, 10),
    Case("blocks: n, discount 0.3867", blocks("0.3867"), 4000, 1000, 100, 10),  # Numba loads from 4000 on
    Case("blocks: digits, n = 300", blocks("0.3867", 300), 10, 100, 40, 10),
    Case("species: rows", species, 100, 10**5, 10, 10),
    Case("features: rows", features, 100, 10**4, 10, 10),
    Case("table: cells, independent draws", table_of_cells, 9, 1000, 10, 10),
    Case("table: cells, a walk", walk_on_cells, 8, 24, 10, 10),
    Case("table: total count, simulated", table_of_total, 100, 10**4, 1, 1),
    Case("table: total count, exact 2 x 3", exact_table_of_total, 20, 1000, 10, 10),
    Case("table: rows of a file", table_of_rows, 100, 10**5, 10, 1),
    Case("markov: levels K of 3 x 3 x K, counted", markov("(A + B + C)^2", 3, 3), 5, 100, 10, 10),
    Case("markov: levels K of 3 x K, listed", listed_moves, 3, 30, 1000, 10),  # K^2 moves of K entries
    Case("urn: steps, 2 colours", steps_of(finetti.ReinforcedUrn([1, 1], [1, 9]).simulate), 10, 10**6, 10, 1),
    Case("urn: steps, a kernel", steps_of(finetti.ContinuumUrn(1, kernel="x + u").simulate), 10, 10**6, 10, 1),
    Case("urn: steps, rescaled", steps_of(finetti.RescaledUrn([1] * 200, beta="0.99").simulate), 10, 10**6, 10, 1),
]


def forked(work):
    """Seconds and peak megabytes, of the process and of those that it starts."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about the idle threads of BLAS
        child = os.fork()
    if not child:
        try:
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    _, status, usage = os.wait4(child, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compared(small, large, least, needed):
    ratio = max(large, least) / max(small, least)
    return f"{small:7.2f} {large:7.2f} {ratio:6.1f} {needed:6} {'!' if ratio > SLACK * needed else ' '}"


print(f"{'':40}{'usual':>8} {'seconds':>15} {'ratio':>6} {'needs':>6}   {'MB':>15} {'ratio':>6} {'needs':>6}")
for case in CASES:
    if all(word in case.name for word in sys.argv[1:]):
        tiny, *works = map(case.prepare, (case.tiny, case.usual, 10 * case.usual))
        tiny()
        (_, floor), (seconds, peak), (more_seconds, higher) = map(forked, (tiny, *works))
        times = compared(seconds, more_seconds, LEAST_SECONDS, case.time)
        memory = compared(max(peak - floor, 0), max(higher - floor, 0), LEAST_MB, case.memory)
        print(f"{case.name:40}{case.usual:8} {times} {memory}", flush=True)
print(f"A ratio of more than {SLACK} times what the job needs is marked with !")
