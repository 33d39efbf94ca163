"""A time limit for a loop."""

import math
import time
from collections.abc import Callable
from numbers import Real
from typing import Any

from finetti.symbolic.errors import BadInput, TimedOut


def seconds(timeout: Any) -> float:
    """A user's time limit, checked. None is no limit."""
    if timeout is None:
        return math.inf
    if not isinstance(timeout, Real) or not float(timeout) > 0:
        raise BadInput(f"the timeout is a number of seconds above 0, or None, not {timeout!r}")
    return float(timeout)


class Clock:
    """With None for the seconds there is no limit. They fill the braces of the message."""

    def __init__(self, seconds: float | None, message: str = "the time limit of {:g} s passed") -> None:
        self._seconds = math.inf if seconds is None else seconds
        self._message, self._start = message, time.monotonic()

    def left(self) -> float:
        """The seconds that remain, if any do."""
        if (left := self._seconds - (time.monotonic() - self._start)) <= 0:
            raise TimedOut(self._message.format(self._seconds))
        return left

    def tick(self) -> None:
        self.left()


def ticking(timeout: Any) -> Callable[[], None]:
    """A function to call at each step, which raises once a user's time limit has passed."""
    return Clock(seconds(timeout), "the time limit of {:g} s passed; try a longer timeout").tick
