"""When to give up."""

import time

from finetti.symbolic.errors import OutOfReach, TimedOut


class TooLarge(OutOfReach):
    """The exact method would pass a limit on its work. Limits count steps, so that every machine chooses alike."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._start = seconds, time.monotonic()

    def left(self) -> float:
        """The seconds that remain, if any do."""
        if (left := self._seconds - (time.monotonic() - self._start)) <= 0:
            raise TimedOut(f"the time limit of {self._seconds:g} s passed")
        return left
