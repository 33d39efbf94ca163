"""Minimal Markov bases of bare matrices, beside `4ti2-markov -p 64 -g project-and-lift`.

Each side is a whole process that reads a matrix file and writes the moves, so ours pays for importing finetti and
Numba. The kernel is compiled beforehand, and that is timed apart.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from markov_oracles import KNOWN, degrees, design, fibers_of, read_matrix, write_matrix

LARGE = ["no3way-3x4x4", "no3way-3x3x6", "cycle4-2x3x3x3", "K5-binary"]
SMALL = ["knapsack-5-large", "no3way-3x3x3", "no3way-3x3x4", "no3way-3x3x5", "indep-12x12"]
PROGRAM = """
import numpy
from finetti.numeric.markov.engine import minimal_basis
moves = minimal_basis(numpy.loadtxt("a.mat", dtype=int, skiprows=1, ndmin=2))
numpy.savetxt("a.mar", moves, "%d", header="%d %d" % moves.shape, comments="")
"""
OURS = [sys.executable, "-c", PROGRAM]
PEER = ["4ti2-markov", "-q", "-p", "64", "-g", "project-and-lift", "a"]
# A child's peak memory starts at its parent's, so each is started from a process that has imported nothing.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
"""


def measure(command, name, folder):
    """Wall seconds, processor seconds and peak megabytes; then the fibers of the moves, which are checked."""
    row = KNOWN[name]
    write_matrix(folder / "a.mat", design(row))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    start = time.perf_counter()
    used = subprocess.check_output([sys.executable, "-S", "-c", METER, *command], cwd=folder, env=environment)
    wall = time.perf_counter() - start
    moves = read_matrix(folder / "a.mar")
    (folder / "a.mar").unlink()
    assert len(moves) == row["moves"], name
    assert "degrees" not in row or degrees(moves) == row["degrees"], name
    return (wall, *map(float, used.split())), fibers_of(design(row), moves)


def compare(name, folder):
    (ours, our_fibers), (theirs, their_fibers) = measure(OURS, name, folder), measure(PEER, name, folder)
    assert our_fibers == their_fibers, name
    both = " | ".join("{:6.2f} {:6.2f} {:5.0f}".format(*figures) for figures in (ours, theirs))
    print(f"{name:17} {KNOWN[name]['moves']:6} | {both}", flush=True)
    assert ours[2] < 2000
    return ours[0] / theirs[0], ours[1] / theirs[1]


with tempfile.TemporaryDirectory() as temporary:
    (cold, _, peak), _ = measure(OURS, "no3way-3x3x4", Path(temporary))
    print(f"no3way-3x3x4 with an empty cache, so with compilation: {cold:.1f} s, {peak:.0f} MB")
    print(f"{'':17} {'moves':>6} | finetti: wall s, processor s, MB | 4ti2: the same")
    for small in SMALL:
        compare(small, Path(temporary))
    ratios = zip(*[compare(large, Path(temporary)) for large in LARGE], strict=True)
    wall, processor = map(statistics.geometric_mean, ratios)
    print(f"Geometric mean of ours over 4ti2's on the last four: wall {wall:.2f}, processor {processor:.2f}. Target: 1")
