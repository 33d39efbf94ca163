"""Work that really stops: it runs in a child process, which is killed at the time limit.

Our own loops watch the clock, but a single call into mpmath, GMP or Arb cannot be interrupted.

A new child costs more than a quick claim does: it copies each page that it touches, and lacks the quadrature rules that
the last one computed. So after work that can be pickled, such as a `partial`, it waits a moment for more.
"""

import gc
import os
import pickle
import signal
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.util import Finalize
from typing import Any, TypeVar

from finetti.numeric.compiler.precision import LOCK
from finetti.symbolic.errors import FinettiError, InternalError, OutOfReach, TimedOut

T = TypeVar("T")

_GRACE = 0.5  # seconds for the child to notice the limit by itself, and say what it has
_IDLE = 5.0  # seconds after which a child without work ends
_MOST_JOBS = 200  # of one child, whose caches grow
_MOST_FILES = 4096


class _Child:
    """It inherits its first job."""

    def __init__(self, timeout: float, work: Callable[[], Iterable[Any]], stays: bool) -> None:
        self.line, other = Pipe()
        self.jobs = 1
        with LOCK.held, warnings.catch_warnings():  # no other thread is then half way through an evaluation
            warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads; the child needs none
            pid = os.fork()
        if not pid:
            _serve(other, timeout, work, stays)
        other.close()
        self.end = Finalize(None, _end, (pid, self.line), exitpriority=0)  # also when this process or worker exits

    def takes(self, timeout: float, job: bytes) -> bool:
        """Not if it has ended in the meantime."""
        self.jobs, taken = self.jobs + 1, False
        try:
            with suppress(OSError, EOFError):
                if not self.line.poll():  # writing to one that has ended kills a program that does not ignore SIGPIPE
                    self.line.send_bytes(job)
                    taken = self.line.poll(timeout) and self.line.recv() is True
        finally:
            if not taken:
                self.end()
        return taken


def _end(pid: int, line: Any) -> None:
    line.close()
    with suppress(ChildProcessError):  # the caller may have waited for it, and then the number may be another's
        if not os.waitpid(pid, os.WNOHANG)[0]:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


_waiting: list[_Child] = []


def _forget() -> None:
    while _waiting:
        _waiting.pop().line.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)


def _each_waiting() -> Iterator[_Child]:
    with suppress(IndexError):  # each goes to one thread only
        while True:
            yield _waiting.pop()


def dismiss() -> None:
    """End the children that wait for work. The next one sees this process as it is then."""
    for child in _each_waiting():
        child.end()


def _started(timeout: float, work: Callable[[], Iterable[Any]]) -> tuple[_Child, bool]:
    """The child that has the work, and whether it may stay for more."""
    try:
        job = pickle.dumps((timeout, work))
    except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
        return _Child(timeout, work, stays=False), False
    child = next((each for each in _each_waiting() if each.takes(timeout, job)), None) or _Child(timeout, work, True)
    return child, child.jobs < _MOST_JOBS


def last_within(timeout: float | None, work: Callable[[], Iterable[T]]) -> T:
    """The last thing that `work` yields in time. Each should be a fit answer if no better one follows.

    Work that can be pickled must depend on its arguments alone, since it may go to a child that was started earlier.
    """
    if timeout is None or not hasattr(os, "fork"):
        return list(work())[-1]
    child, stays = _started(timeout, work)
    deadline = time.monotonic() + timeout + _GRACE
    found: list[T] = []
    failure: FinettiError = TimedOut("the time limit passed")
    ended = False
    try:
        while not ended and child.line.poll(max(0.0, deadline - time.monotonic())):
            kind, payload = child.line.recv()
            if kind == "error":
                raise payload
            ended = kind == "end"
            found = found if ended else [payload]
    except EOFError:
        failure = OutOfReach("the computation was killed; it probably ran out of memory")
    finally:
        if ended and stays:
            _waiting.append(child)
        else:
            child.end()
    if not found:
        raise failure
    return found[0]


def _serve(line: Any, timeout: float, work: Callable[[], Iterable[Any]], stays: bool) -> None:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        gc.freeze()  # a collection would copy the parent's pages, and close the files of its garbage
        if stays:  # while it waits, it must not hold the parent's pipes and locks open
            signal.set_wakeup_fd(-1)
            os.closerange(3, line.fileno())
            os.closerange(max(3, line.fileno() + 1), _MOST_FILES)
        while True:
            signal.alarm(int(timeout) + 3)  # ends this process even if its parent was killed
            for item in work():
                line.send(("item", item))
            dismiss()
            line.send(("end", None))
            signal.alarm(0)
            if not line.poll(_IDLE):
                break
            timeout, work = line.recv()
            line.send(True)
    except FinettiError as error:
        line.send(("error", error))
    except MemoryError:
        line.send(("error", OutOfReach("the computation ran out of memory")))
    except Exception:
        line.send(("error", InternalError(traceback.format_exc())))
    finally:
        os._exit(0)
