"""The timeout that a user gives, checked and set running."""

from collections.abc import Callable

from finetti.numeric.clock import Clock
from finetti.symbolic.errors import BadInput


def clock(timeout: float | None) -> Callable[[], None]:
    """A function to call at each step, which raises once that many seconds have passed."""
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise BadInput(f"the timeout is a number above 0, not {timeout!r}")
    return Clock(timeout, "the time limit of {:g} s passed; try a longer timeout").tick
