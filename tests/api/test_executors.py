import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy
import pytest

import finetti
from finetti.numeric.workers import cluster, processes

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def powers(count):
    """Every third claim is false."""
    work = finetti.Derivation("Powers")
    for k in range(count):
        work.claim("", f"Sum(binomial(n, j)*{k + 1}^j, (j, 0, n)) = {k + 2 + (k % 3 == 2)}^n", label=f"base-{k}")
    return work


def outcomes(checked):
    return [(result.claim.label, result.verdict, result.counterexample) for result in checked.results]


def numbers(executor):
    f = finetti.evaluator("gamma(n + a)/gamma(n)", ["n", "a"], digits=40)
    grid = (f.on(executor) if executor else f)(numpy.arange(1, 301)[:, None], ["1/3", "pi"])
    runs = finetti.RescaledUrn([1, 2], beta="9/10").simulate(50, runs=200, seed=5, executor=executor)
    return grid.tolist(), runs.counts.tolist()


def test_threads_and_processes_give_what_one_process_gives():
    expected = outcomes(finetti.check_derivation(powers(3))), numbers(None)
    for pool in (ThreadPoolExecutor(3), processes(2)):
        with pool as executor:
            assert (outcomes(finetti.check_derivation(powers(3), executor=executor)), numbers(executor)) == expected


def test_bad_input_in_a_worker_names_its_claim():
    work = finetti.Derivation("Empty")
    work.claim("", "x = x", "x > 1; x < 0", label="nowhere")
    with processes(2) as executor, pytest.raises(finetti.BadInput, match="claim nowhere: no point"):
        finetti.check_derivation(work, executor=executor)


@pytest.fixture
def dask(tmp_path):
    """The address of a scheduler, and the processes of its two workers."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_cluster_that_loses_a_worker_loses_no_result(dask, run, tmp_path):
    address, workers = dask
    seen = []

    def progress(done, total, claim):
        seen.append(claim.label)
        if done == 3:
            workers[0].kill()

    with cluster(address) as executor:
        checked = finetti.check_derivation(powers(18), executor=executor, progress=progress)
        assert numbers(executor) == numbers(None)
    assert workers[0].poll() is not None
    assert seen == [label for label, _, _ in outcomes(checked)] == [f"base-{k}" for k in range(18)]
    assert [result.verdict for result in checked.results] == ["proved", "proved", "refuted"] * 6
    (tmp_path / "a.tex").write_text("% finetti: always x > 0\n" + r"\[ \Gamma(x + 1) = x \Gamma(x) = \Gamma(x) \]")
    done = run("check", tmp_path / "a.tex", "--scheduler", address, "--json")
    assert [result["verdict"] for result in json.loads(done.stdout)["results"]] == ["proved", "refuted"]


def test_jobs_and_a_scheduler_exclude_each_other(run):
    done = run("papers", "hansen-pitman", "--jobs", "2", "--scheduler", "tcp://127.0.0.1:1")
    assert (done.returncode, done.stderr) == (2, "finetti: give --jobs or --scheduler, not both\n")
