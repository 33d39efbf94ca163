"""Markov bases by structure, listed in full, beside 4ti2's project-and-lift. Both are processor times."""

import resource
import subprocess
import tempfile
import time
from pathlib import Path

import finetti

PATIENCE = 45
MODELS = [
    ("A + B", (12, 12)),
    ("[AB][AC][BC][CD]", (3, 3, 3, 2)),
    (".^2", (2, 5, 5)),
    (".^2", (3, 3, 5)),
    (".^2", (3, 3, 6)),
    (".^2", (2, 6, 6)),
]


def children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def peer(model):
    with tempfile.TemporaryDirectory() as folder:
        finetti.write_matrix(model, Path(folder, "a.mat"))
        start, line = children(), ["4ti2-markov", "-q", "-p", "64", "-g", "project-and-lift", "a"]
        try:
            subprocess.run(line, cwd=folder, check=True, capture_output=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return children() - start, None
        return children() - start, len(finetti.read_matrix(Path(folder, "a.mar")))


finetti.markov_basis(finetti.loglinear("A + B", (2, 2))).array()  # loads NumPy
for formula, levels in MODELS:
    start = time.process_time()
    moves = finetti.markov_basis(model := finetti.loglinear(formula, levels)).array()
    ours, (theirs, count) = time.process_time() - start, peer(model)
    assert count in (None, len(moves))
    more = "" if count else "over "
    print(f"{model!r:56} {len(moves):6} moves {ours:.3f} s; 4ti2 {more}{theirs:.2f} s: {more}{theirs / ours:.0f} times")
