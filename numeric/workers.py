"""Independent pieces of work, on the caller's executor or on processes of our own."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from finetti.symbolic.errors import BadInput

T = TypeVar("T")
R = TypeVar("R")

MAX_JOBS = 1024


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
    if jobs is not None and not (hasattr(jobs, "__index__") and 1 <= jobs <= MAX_JOBS):
        raise BadInput(f"jobs is a whole number from 1 to {MAX_JOBS}, not {jobs!r}")
    count = cores() if jobs is None else jobs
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


def mapped(function: Callable[[T], R], items: Iterable[T], executor: Executor | None) -> Iterator[R]:
    """In the order of the items. Those not yet started are cancelled if the caller stops."""
    if executor is None:
        yield from map(function, items)
        return
    futures = [executor.submit(function, item) for item in items]
    try:
        yield from (future.result() for future in futures)
    finally:
        for future in futures:
            future.cancel()
