"""When to give up."""

import time
from collections.abc import Callable

from finetti.symbolic.errors import OutOfReach, TimedOut


class TooLarge(OutOfReach):
    """The exact method would pass a limit on its work. Limits count steps, so that every machine chooses alike."""


class Clock:
    def __init__(self, seconds: float, now: Callable[[], float] = time.monotonic) -> None:
        self._seconds, self._now, self._start = seconds, now, now()

    def left(self) -> float:
        """The seconds that remain, if any do."""
        if (left := self._seconds - (self._now() - self._start)) <= 0:
            raise TimedOut(f"the time limit of {self._seconds:g} s passed")
        return left
