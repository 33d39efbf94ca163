"""Design matrices, 4ti2 and whole fibers, for the tests and the benchmark of the Markov engine."""

import heapq
import itertools
import json
import operator
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

KNOWN = {row["id"]: row for row in json.loads((Path(__file__).parent / "data" / "markov_bases.json").read_text())}


def design(row):
    """The bare matrix of a row of markov_bases.json."""
    if "matrix" in row:
        return row["matrix"]
    cells = [cell for cell in itertools.product(*map(range, row["levels"])) if list(cell) not in row.get("zeros", [])]
    return [
        [int(tuple(cell[k] for k in facet) == margin) for cell in cells]
        for facet in row["facets"]
        for margin in itertools.product(*(range(row["levels"][k]) for k in facet))
    ]


def degrees(moves):
    return dict(Counter(str(sum(entry for entry in move if entry > 0)) for move in np.asarray(moves).tolist()))


def write_matrix(path, matrix):
    lines = [(len(matrix), len(matrix[0])), *matrix]
    path.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))


def read_matrix(path):
    return [list(map(int, line.split())) for line in path.read_text().splitlines()[1:]]


def from_4ti2(matrix, timeout=30):
    with tempfile.TemporaryDirectory() as folder:
        write_matrix(Path(folder, "a.mat"), matrix)
        line = ["4ti2-markov", "-q", "-p", "arb", "-g", "project-and-lift", "a"]
        subprocess.run(line, cwd=folder, check=True, capture_output=True, timeout=timeout)
        return read_matrix(Path(folder, "a.mar"))


def fibers_of(matrix, moves):
    """How many moves lie in each fiber. With bounded fibers, all minimal Markov bases agree on this."""
    matrix = np.array(matrix, dtype=object)
    return Counter(tuple(matrix @ np.array(move, dtype=object).clip(min=0)) for move in moves)


def random_matrix(seed, entries, most_rows=3, most_excess=4):
    random = Random(seed)
    rows = random.randint(1, most_rows)
    columns = rows + random.randint(1, most_excess)
    return [[random.choice(entries) for _ in range(columns)] for _ in range(rows)]


def box_fibers(matrix, side):
    """The points with entries below `side`, grouped by their image."""
    fibers = {}
    for point in itertools.product(range(side), repeat=len(matrix[0])):
        fibers.setdefault(tuple(sum(map(operator.mul, row, point)) for row in matrix), set()).add(point)
    return list(fibers.values())


def joined(points, moves, most=10**5):
    """Whether the moves join all the points through non-negative ones. The search takes small points first."""
    steps = [tuple(sign * int(entry) for entry in move) for move in moves for sign in (1, -1)]
    start = min(points)
    seen, queue, missing = {start}, [(0, start)], set(points) - {start}
    while queue and missing and len(seen) < most:
        _, point = heapq.heappop(queue)
        for step in steps:
            there = tuple(map(operator.add, point, step))
            if min(there) >= 0 and there not in seen:
                seen.add(there)
                missing.discard(there)
                heapq.heappush(queue, (sum(there), there))
    return not missing


def ends(move):
    return [tuple(max(sign * int(entry), 0) for entry in move) for sign in (1, -1)]
