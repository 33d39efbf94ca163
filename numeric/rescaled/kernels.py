"""The urn's draws and likelihood, and the exact steps of the Wright-Fisher diffusion.

The urn's state is `edges`, the running totals of its predictive means. A uniform number below edge j is a draw of one
of the first j + 1 colours, and those colours together are again an urn. So each edge moves by itself, with no branch.
That is the quickest way for few colours; `many_colours` has the other.
"""

import math
from typing import Any

import numpy

from finetti.numeric.halting import halt_flag
from finetti.numeric.jit import entry, heed

_LANES = 8


@entry
def advance(random: Any, edges: Any, below: Any, work: Any, seen: Any, every: int, rule: Any, halt: Any) -> None:
    """Row r of a run gets the edges after (r + 1)*every draws, and `below` the numbers of all draws below each.

    With alpha as the unit, `share` is 1 over the number of balls, and `gain` what a draw adds after the rescaling.
    `work` holds the first edges, their refills, and room for the present ones.
    """
    (runs, rows, size), (beta, gain, share) = edges.shape, rule
    start, refill, now = work[0], work[1], work[2]
    for run in range(runs):
        jump, keep, moving = share, 0.0, True
        for j in range(len(now)):
            now[j], seen[j] = start[j], 0
        for row in range(rows):
            for _ in range(every):
                heed(halt)
                if moving:  # until the number of balls has settled
                    growth = beta + gain * jump
                    later = jump / growth if jump > 1e-250 else 0.0
                    keep, moving, jump = beta / growth, later != jump, later
                uniform = random.random()
                for j in range(len(now)):
                    hit = uniform < now[j]
                    # The tiny term keeps a dying colour from subnormal numbers, which are slow.
                    now[j] = (keep * now[j] + (refill[j] * jump + 1e-290)) + (jump if hit else 0.0)
                    seen[j] += hit
            for j in range(size):
                edges[run, row, j], below[run, j] = now[j], seen[j]


def urn_runs(random: Any, count: int, rows: int, every: int, start: Any, refill: Any, *rule: Any) -> tuple[Any, Any]:
    """The predictive means after each `every` draws, and the last counts."""
    edges = numpy.empty((count, rows, len(start)))
    below = numpy.zeros((count, len(start)), numpy.int64)
    # Only whole vectors of edges are compiled without branches, so the last is filled up with idle ones.
    work = numpy.zeros((3, len(start) + -len(start) % _LANES))
    work[:2, : len(start)] = start, refill
    advance(random, edges, below, work, numpy.empty(work.shape[1], numpy.int64), every, rule, halt_flag())
    shares = numpy.diff(edges, prepend=0, append=1).clip(0, 1)
    shares[shares < 1e-250] = 0
    return shares, numpy.diff(below, prepend=0, append=rows * every)


@entry
def follow(drawn: Any, path: Any, refill: Any, beta: float, gain: float, share: float) -> None:
    """The predictive means along observed draws, from those in the first row of `path`."""
    for n in range(len(drawn)):
        growth = beta + gain * share
        share /= growth
        for j in range(len(refill)):
            path[n + 1, j] = beta / growth * path[n, j] + share * (refill[j] + (drawn[n] == j))


@entry
def log_likelihood(drawn: Any, p: Any, log_beta: float, w: float, work: Any, slope: Any) -> float:
    """Of a balanced urn that starts at p, with the share w of its balls rescaled. A draw costs the same for any k.

    `slope` gains the derivatives in log(beta), w and each p. For each colour, `work` holds the sums of beta^age and of
    age*beta^age over its draws, and the time at which they were right.
    """
    total, beta, lost, left = 0.0, math.exp(log_beta), -math.expm1(log_beta), 1.0
    for n in range(len(drawn)):
        c = drawn[n]
        gap = n - work[c, 2]
        decay = math.exp(gap * log_beta)
        recent, aged = work[c, 0] * decay, (work[c, 1] + gap * work[c, 0]) * decay
        chance = p[c] * (1 - w + w * left) + w * lost * recent
        total += math.log(chance)
        slope[0] += w * (p[c] * n * left + lost * aged - beta * recent) / chance
        slope[1] += (p[c] * (left - 1) + lost * recent) / chance
        slope[2 + c] += (1 - w + w * left) / chance
        work[c, 0], work[c, 1], work[c, 2] = beta * recent + 1, beta * (aged + recent), n + 1
        left = left * beta if left > 1e-250 else 0.0
    return total


@entry
def descend(random: Any, shares: Any, start: Any, weights: Any, lines: Any, halt: Any) -> None:
    """Each row is one step on from the last: m lines of descent, their types, and a Dirichlet draw given those.

    `lines` is the distribution function of m. Gamma variables are kept as logarithms, as small shapes underflow.
    """
    runs, rows, size = shares.shape
    for run in range(runs):
        for row in range(rows):
            heed(halt)
            now = shares[run, row]
            for j in range(size):
                now[j] = 0.0
            m, uniform = 0, random.random()
            while m < len(lines) - 1 and uniform >= lines[m]:
                m += 1
            before = shares[run, row - 1] if row else start
            for _ in range(m):
                j, uniform = 0, random.random() - before[0]
                while j < size - 1 and uniform >= 0:
                    j += 1
                    uniform -= before[j]
                now[j] += 1
            top, total = -math.inf, 0.0
            for j in range(size):
                shape = weights[j] + now[j]
                now[j] = math.log(random.standard_gamma(shape + 1)) + math.log(random.random()) / shape
                top = max(top, now[j])
            for j in range(size):
                now[j] = math.exp(now[j] - top)
                total += now[j]
            for j in range(size):
                now[j] /= total


def diffusion_runs(random: Any, count: int, rows: int, start: Any, weights: Any, lines: Any) -> Any:
    shares = numpy.empty((count, rows, len(start)))
    descend(random, shares, start, weights, lines, halt_flag())
    return shares
