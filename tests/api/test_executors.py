import json
import subprocess
import sys
import threading
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack

import numpy
import pytest
from typer.testing import CliRunner

import finetti
from finetti.cli import app_for
from finetti.numeric.fibers import simulation
from finetti.numeric.stopping import simulation as games
from finetti.numeric.workers import cluster, processes

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
CUBE = numpy.random.default_rng(1).poisson(6, (2, 2, 3))


@pytest.fixture(scope="module", autouse=True)
def short_pieces():
    """So that small simulations are shared out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulation, "_ALONE", 10_000)
        patch.setattr(games, "_BATCH", 500)
        patch.setattr("finetti.numeric.exchangeability.chains._GROUP", 64)
        yield


@pytest.fixture(scope="module")
def alone(short_pieces):
    return walked(None), numbers(None)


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
    game = finetti.LastSuccessGame("1/k", finetti.poisson_prior())
    prior = finetti.almost_exchangeable(finetti.loglinear("A + B", (2, 2)), 10)
    return (
        grid.tolist(),
        runs.counts.tolist(),
        finetti.table(CUBE, method="monte-carlo", samples=3000, seed=2, executor=executor),
        [game.simulate(1, 3, how, runs=1700, seed=4, executor=executor) for how in ("optimal", "informed")],
        prior.posterior(CUBE[..., 0], chains=130, steps=100, executor=executor),
    )


def walked(executor):
    return finetti.table(CUBE, "(A + B + C)^2", method="monte-carlo", samples=4000, seed=3, executor=executor)


class Watched(Executor):
    """It calls `then` with the number of tasks that it has been given."""

    def __init__(self, executor, then):
        self.executor, self.then, self.futures = executor, then, []

    def submit(self, *task):
        self.futures.append(self.executor.submit(*task))
        self.then(len(self.futures))
        return self.futures[-1]


def test_threads_and_processes_give_what_one_process_gives(alone):
    expected = outcomes(finetti.check_derivation(powers(3)))
    for pool in (ThreadPoolExecutor(3), processes(2)):
        with pool as executor:
            assert outcomes(finetti.check_derivation(powers(3), executor=executor)) == expected
            assert (walked(executor), numbers(executor)) == alone


def test_bad_input_in_a_worker_names_its_claim():
    work = finetti.Derivation("Empty")
    work.claim("", "x = x", "x > 1; x < 0", label="nowhere")
    with processes(2) as executor, pytest.raises(finetti.BadInput, match="claim nowhere: no point"):
        finetti.check_derivation(work, executor=executor)


@pytest.fixture
def dask(tmp_path, monkeypatch):
    """The address of a scheduler, and the processes of its two workers."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    for name, value in {"WORKER__PROFILE__ENABLED": "False", "ADMIN__TICK__INTERVAL": "1s"}.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__{name}", value)  # both keep an idle process busy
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


def test_a_cluster_that_loses_a_worker_loses_no_result(dask, tmp_path, alone):
    """The worker dies with claims open, and with the third of the five legs of each of a table's ten chains."""
    address, workers = dask
    seen, meeting = [], threading.Barrier(2, timeout=300)

    def progress(done, total, claim):
        seen.append(claim.label)
        if done == 3:
            meeting.wait()  # the third legs may go out
            meeting.wait()  # and have gone
            workers[0].kill()

    with cluster(address) as executor, ThreadPoolExecutor(1) as beside:
        watched = Watched(executor, lambda tasks: tasks in (21, 30) and meeting.wait())
        walk = beside.submit(walked, watched)
        while len(watched.futures) < 21 and not walk.done():
            time.sleep(0.05)
        checked = finetti.check_derivation(powers(12), executor=executor, progress=progress)
        assert (walk.result(), len(watched.futures)) == (alone[0], 50)
        assert numbers(executor) == alone[1]
    assert workers[0].poll() is not None
    assert seen == [label for label, _, _ in outcomes(checked)] == [f"base-{k}" for k in range(12)]
    assert [result.verdict for result in checked.results] == ["proved", "proved", "refuted"] * 4
    (tmp_path / "a.tex").write_text("% finetti: always x > 0\n" + r"\[ \Gamma(x + 1) = x \Gamma(x) = \Gamma(x) \]")
    done = command("check", tmp_path / "a.tex", "--scheduler", address, "--json")
    assert [result["verdict"] for result in json.loads(done.stdout)["results"]] == ["proved", "refuted"]
    assert simulated(tmp_path, "--scheduler", address) == simulated(tmp_path)


def command(*words):
    words = [*map(str, words)]
    return CliRunner().invoke(app_for(words), words)


def simulated(folder, *flags):
    (file := folder / "table.csv").write_text("h,a,b,c\nx,5,1,2\ny,1,6,2\nz,2,2,7\n")
    done = command("table", file, "--method", "monte-carlo", "--samples", 5000, "--json", *flags)
    assert done.exit_code == 0
    return done.stdout


def test_a_table_is_simulated_alike_on_any_number_of_jobs(tmp_path):
    assert simulated(tmp_path) == simulated(tmp_path, "--jobs", 1) == simulated(tmp_path, "--jobs", 2)
    assert simulated(tmp_path) != simulated(tmp_path, "--seed", 1)


@pytest.mark.parametrize("model", ["A + B + C", "(A + B + C)^2"])
@pytest.mark.parametrize("ending", [KeyboardInterrupt, finetti.TimedOut])
def test_a_table_that_is_stopped_leaves_no_work_waiting(model, ending, monkeypatch):
    def tick(_):
        if watched.futures:
            raise ending("stop")

    monkeypatch.setattr("finetti.numeric.clock.Clock.tick", tick)
    with ThreadPoolExecutor(1) as pool:
        pool.submit((busy := threading.Event()).wait, 60)
        watched = Watched(pool, int)
        with pytest.raises(ending):
            finetti.table(CUBE, model, method="monte-carlo", samples=4000, executor=watched)
        busy.set()
    assert {future.cancelled() for future in watched.futures} == {True}


@pytest.mark.parametrize("words", [("papers", "hansen-pitman"), ("table", "table.csv")])
def test_jobs_and_a_scheduler_exclude_each_other(words):
    done = command(*words, "--jobs", "2", "--scheduler", "tcp://127.0.0.1:1")
    assert (done.exit_code, done.stderr) == (2, "finetti: give --jobs or --scheduler, not both\n")
