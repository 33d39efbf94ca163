"""How work on a thread learns that nobody waits for it any more.

Ctrl-C reaches only the main thread, and only between calls of compiled code. So long work gets a flag of one byte,
which a kernel reads with `jit.heed`. Work that goes to another process takes a copy, which stays as it was sent.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

R = TypeVar("R")

_FLAG: ContextVar[bytearray] = ContextVar("halt")


def halt_flag() -> bytearray:
    """That of the work which this thread is doing."""
    return _FLAG.get(bytearray(1))


def end_if_halted() -> None:
    """For loops in Python."""
    if halt_flag()[0]:
        raise CancelledError


@contextmanager
def haltable(function: Callable[..., R]) -> Iterator[Callable[..., R]]:
    """The function, to give to an executor. Calls of it that still run when this is left are told to end."""
    flag = bytearray(1)
    try:
        yield partial(_flagged, flag, function)
    finally:
        flag[0] = 1


def _flagged(flag: bytearray, function: Callable[..., R], *args: Any) -> R:
    token = _FLAG.set(flag)
    try:
        return function(*args)
    finally:
        _FLAG.reset(token)


def interruptibly(function: Callable[..., R], *args: Any) -> R:
    """One long call, on a thread of its own, so that this one can answer Ctrl-C."""
    with ThreadPoolExecutor(1) as pool, haltable(function) as call:
        return pool.submit(call, *args).result()
