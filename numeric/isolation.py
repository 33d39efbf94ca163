"""Work that really stops: it runs in a child process, which is killed at the time limit.

Our own loops watch the clock, but a single call into mpmath, GMP or Arb cannot be interrupted.
"""

import os
import signal
import time
import traceback
import warnings
from collections.abc import Callable, Iterable
from multiprocessing import Pipe
from typing import Any, TypeVar

from finetti.numeric.compiler.precision import LOCK
from finetti.symbolic.errors import FinettiError, InternalError, OutOfReach, TimedOut

T = TypeVar("T")

_GRACE = 0.5  # seconds for the child to notice the limit by itself, and say what it has


def last_within(timeout: float | None, work: Callable[[], Iterable[T]]) -> T:
    """The last thing that `work` yields in time. Each should be a fit answer if no better one follows."""
    if timeout is None or not hasattr(os, "fork"):
        return list(work())[-1]
    receiver, sender = Pipe(duplex=False)
    deadline = time.monotonic() + timeout + _GRACE
    with LOCK.held, warnings.catch_warnings():  # no other thread is then half way through an evaluation
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads; the child needs none of them
        child = os.fork()
    if not child:
        _serve(sender, timeout, work)
    sender.close()
    found: list[T] = []
    failure: FinettiError = TimedOut("the time limit passed")
    try:
        while receiver.poll(max(0.0, deadline - time.monotonic())):
            kind, payload = receiver.recv()
            if kind == "error":
                raise payload
            if kind == "end":
                break
            found = [payload]
    except EOFError:
        failure = OutOfReach("the computation was killed; it probably ran out of memory, so try a smaller job")
    finally:
        receiver.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    if not found:
        raise failure
    return found[0]


def _serve(sender: Any, timeout: float, work: Callable[[], Iterable[Any]]) -> None:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(int(timeout) + 3)  # ends this process even if its parent was killed
        for item in work():
            sender.send(("item", item))
        sender.send(("end", None))
    except FinettiError as error:
        sender.send(("error", error))
    except MemoryError:
        sender.send(("error", OutOfReach("the computation ran out of memory; try a smaller job")))
    except Exception:
        sender.send(("error", InternalError(traceback.format_exc())))
    finally:
        os._exit(0)
