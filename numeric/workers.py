"""Independent pieces of work, on the caller's executor or on processes of our own."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach

T = TypeVar("T")
R = TypeVar("R")

MAX_JOBS = 1024
_CONNECT_SECONDS = 10
_TICK_SECONDS = 0.05


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    """In a process group of its own, which ends as a whole when the worker is told to stop or its parent is gone."""
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, _end_group)
    threading.Thread(target=_outlive_nobody, daemon=True).start()


def _end_group(*_: object) -> None:
    os.killpg(0, signal.SIGKILL)


def _outlive_nobody() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _end_group()


@contextmanager
def processes(jobs: int | None) -> Iterator[Executor | None]:
    """That many, or one for each core. None stands for this process, which is all there is without `fork`."""
    count = cores() if jobs is None else counted(jobs, "jobs", 1, MAX_JOBS)
    if count == 1 or not hasattr(os, "fork") or multiprocessing.current_process().daemon:
        yield None
        return
    before = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
            pool.submit(int).result()
        yield pool
    except BaseException:
        for child in set(multiprocessing.active_children()) - before:
            child.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def or_threads(executor: Executor | None, count: int | None = None) -> Iterator[Executor]:
    """The executor; without one, that many threads, or one for each core. They have ended when this is left."""
    if executor is not None:
        yield executor
        return
    pool = ThreadPoolExecutor(count or cores())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of a Dask scheduler. It gives the work of one that is lost to another."""
    try:
        from distributed import Client
    except ImportError:
        raise BadInput("a scheduler needs Dask; install finetti with its extra, finetti[cluster]") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def mapped(
    function: Callable[[T], R], items: Iterable[T], executor: Executor | None, tick: Callable[[], None] | None = None
) -> Iterator[R]:
    """In the order of the items. An executor starts on all of them at once.

    `tick` is called while an executor is waited for. If it raises, the items that have not begun are withdrawn.
    """
    if executor is None:
        return map(function, items)
    return _results([executor.submit(function, item) for item in items], tick)


def _results(futures: list[Future[R]], tick: Callable[[], None] | None) -> Iterator[R]:
    try:
        for future in futures:
            while tick:
                tick()
                if future.done() or wait([future], _TICK_SECONDS).done:
                    break
            yield future.result()
    except BrokenExecutor:
        raise OutOfReach("a worker was killed, probably for lack of memory; try fewer jobs") from None
    finally:
        for future in futures:
            future.cancel()
