"""A time limit for a loop."""

import math
import time

from finetti.symbolic.errors import TimedOut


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
