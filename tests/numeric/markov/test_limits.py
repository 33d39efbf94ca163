import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from finetti.numeric.isolation import last_within
from finetti.numeric.markov import limits
from finetti.numeric.markov.engine import minimal_basis
from finetti.symbolic.errors import BadInput, OutOfReach, TimedOut
from markov_oracles import KNOWN, design

ENDLESS = design({"levels": [6, 6, 6], "facets": [[0, 1], [0, 2], [1, 2]]})


def python(program, **environment):
    line = [sys.executable, "-c", f"from finetti.numeric.markov.engine import minimal_basis\n{program}"]
    return subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=os.environ | environment)


def test_the_time_limit(route):
    with pytest.raises(TimedOut, match=r"time limit of 0\.7 s"):
        minimal_basis(ENDLESS, timeout=0.7)


def test_the_time_limit_holds_inside_a_lattice_reduction():
    matrix = np.random.default_rng(0).integers(0, 10**18, (150, 300)).tolist()
    with pytest.raises(TimedOut, match="before the first lift"):
        minimal_basis(matrix, timeout=0.5)


def test_the_memory_limit(route):
    matrix = [[1, 1, 1, 1], [0, 1, 10**9, 10**9 + 7]]  # over 10^8 moves
    with pytest.raises(OutOfReach, match="memory limit of 200,000 bytes"):
        minimal_basis(matrix, memory=200_000)


@pytest.mark.parametrize("limit", [{"timeout": -1}, {"timeout": float("nan")}, {"memory": -1}])
def test_bad_limits(limit):
    with pytest.raises(BadInput, match="limit"):
        minimal_basis([[1, 2]], **limit)


def test_progress_rises_to_the_total(monkeypatch):
    monkeypatch.setattr(limits, "_REPORT_EVERY", 0)
    reports, threads = [], threading.active_count()
    minimal_basis(design(KNOWN["no3way-3x3x4"]), progress=lambda *report: reports.append(report))
    done, (total,) = [report[0] for report in reports], {report[1] for report in reports}
    assert done == sorted(done)
    assert set(done) == set(range(total + 1))
    assert reports[-1] == (total, total, 450)
    assert threading.active_count() == threads


def test_lattice_work_in_another_process_gives_the_same_basis_even_from_a_fork(monkeypatch):
    matrix = [[1, -2, 1, 0, 1, 3], [0, 0, 3, 4, 5, 0]]
    expected = minimal_basis(matrix).tolist()
    monkeypatch.setattr(limits, "_BRIEF", 0)
    assert last_within(300, lambda: [minimal_basis(matrix).tolist()]) == expected


def test_ctrl_c_stops_the_compiled_completion():
    program = f"""
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    minimal_basis({ENDLESS}, timeout=300, progress=lambda done, lifts, size: size > 3000 and print("deep", flush=True))
except KeyboardInterrupt:
    print("stopped with", threading.active_count(), "thread")
"""
    with python(program) as child:
        assert child.stdout.readline() == "deep\n"
        child.send_signal(signal.SIGINT)
        assert child.stdout.read().endswith("stopped with 1 thread\n")


def test_small_inputs_do_not_load_numba():
    matrices = [design(KNOWN[name]) for name in ("no3way-3x3x3", "knapsack-5-large", "indep-5x5", "K4-binary")]
    program = (
        f"import sys; print(*(len(minimal_basis(m)) for m in {matrices}), {{'numba', 'scipy'}} & set(sys.modules))"
    )
    with python(program) as child:
        assert child.stdout.read() == "81 5 100 60 set()\n"


def test_compilation_obeys_the_limits_and_needs_no_cache_folder(tmp_path):
    (tmp_path / "file").touch()
    program = f"""
from numba.core import event
from finetti.numeric.markov import kernel
matrix = {design(KNOWN["no3way-3x3x4"])}
with event.install_recorder("numba:run_pass") as passes:
    try:
        minimal_basis(matrix, progress=lambda *_: 1 / (not passes.buffer))
    except ZeroDivisionError:
        print("stopped with", len(kernel.advance.signatures), "compiled")
print(len(minimal_basis(matrix)), kernel.advance.stats.cache_path)
"""
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": f"{tmp_path}/file/cache"}
    with python(program, **nowhere) as child:
        assert child.stdout.read() == "stopped with 0 compiled\n450 None\n"
