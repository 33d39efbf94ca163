"""A time limit for a loop."""

import time
from collections.abc import Callable

from finetti.symbolic.errors import BadInput, TimedOut


def clock(timeout: float | None) -> Callable[[], None]:
    """A function to call at each step, which raises once that many seconds have passed."""
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise BadInput(f"the timeout is a number above 0, not {timeout!r}")
    start = time.monotonic()

    def tick() -> None:
        if timeout is not None and time.monotonic() > start + timeout:
            raise TimedOut(f"the time limit of {timeout:g} s passed; try a longer timeout")

    return tick
