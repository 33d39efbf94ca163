"""Reading a data file, at two sizes ten times apart. Time and memory should grow tenfold, and no more.

Each file is read in a process of its own. The peer is Python's `csv`, or openpyxl, making a list of the rows.
"""

import csv
import itertools
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

from finetti.reading import abundances, crosstabs, incidences, layouts, presences
from finetti.reading.sources import Source

READERS = {
    "species": lambda source: abundances.read_species(source, abundances.Choices()),
    "features": lambda source: incidences.read_features(source, presences.Choices()),
    "table": lambda source: layouts.read_table(source, crosstabs.Choices()),
}
CASES = {
    "species, counts": (["species", "count"], lambda i, r: [f"taxon {i}", int(r.paretovariate(1.5))]),
    "species, sequence": (["species"], lambda i, r: [f"taxon{int(r.paretovariate(0.5))}"]),
    "features, pairs": (["plot", "species"], lambda i, r: [f"p{i // 20}", f"taxon{int(r.paretovariate(0.5))}"]),
    "features, matrix": (["species", *"ABCDE"], lambda i, r: [f"taxon{i}", *r.choices((0, 1), k=5)]),
    "table, observations": (["G", "H", "K"], lambda i, r: [r.choice(["low", "mid", "high"]) for _ in range(3)]),
    "table, counts": (["G", "H", "count"], lambda i, r: [f"g{i // 1000}", f"h{i % 1000}", r.randrange(50)]),
}
SIZES = {".csv": (10**5, 10**6), ".xlsx": (10**4, 10**5)}


def write(path, case, size):
    (header, row), rng = CASES[case], random.Random(0)
    rows = itertools.chain([header], (row(i, rng) for i in range(size)))
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        page = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for cells in rows:
            page.append(cells)
        book.save(path)


def peer(path):
    if path.suffix == ".xlsx":
        return [*openpyxl.load_workbook(path, read_only=True).worksheets[0].values]
    with path.open(newline="") as file:
        return [*csv.reader(file)]


def measure(case, path):
    def megabytes():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    before, start = megabytes(), time.process_time()
    READERS[case.split(",")[0]](Source(path))
    ours, memory, start = time.process_time() - start, megabytes() - before, time.process_time()
    peer(path)
    print(json.dumps([ours, memory, time.process_time() - start]))


def main(suffixes):
    print("Processor time, and memory above that of the imports.")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, case in itertools.product(suffixes, CASES):
            found = []
            for size in SIZES[suffix]:
                write(path := Path(folder, f"data{suffix}"), case, size)
                done = subprocess.run([sys.executable, __file__, case, path], stdout=subprocess.PIPE, check=True)
                found.append(json.loads(done.stdout))
            (small, little, _), (large, much, plain) = found
            print(
                f"{suffix:5} {case:20} {size // 10:>7,} rows {small:5.2f} s {little:4.0f} MB, "
                f"{size:>9,} rows {large:5.2f} s {much:4.0f} MB: {large / small:4.1f} times; peer {plain:.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2])) if sys.argv[2:] else main(sys.argv[1:] or SIZES)
