"""The clock, the memory allowance and the progress report of one run."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

from finetti.numeric.isolation import last_within
from finetti.numeric.markov.lattice import Integers, height
from finetti.symbolic.errors import BadInput, OutOfReach, TimedOut

T = TypeVar("T")

DEFAULT_MEMORY = 2 * 10**9
_REPORT_EVERY = 0.2  # seconds
_BRIEF = 10**7  # rows^2 x columns x bits, up to which FLINT answers in a fraction of a second
_FOREVER = 1e6  # seconds: a pipe cannot be polled for much longer


class Limits:
    def __init__(
        self,
        timeout: float | None = None,
        memory: int | None = None,
        progress: Callable[[int, int, int], None] | None = None,
    ) -> None:
        self.timeout = math.inf if timeout is None else timeout
        self.memory = DEFAULT_MEMORY if memory is None else memory
        if not self.timeout >= 0 or not self.memory >= 0:
            raise BadInput("a time or memory limit must be a number that is not negative")
        self.progress = progress
        self.started = time.monotonic()
        self.reported = -math.inf
        self.done = self.lifts = self.vectors = 0

    def tick(self, vectors: int | None = None) -> None:
        """Every loop that can run long calls this many times a second."""
        now = time.monotonic()
        if vectors is not None:
            self.vectors = vectors
        if now - self.started >= self.timeout:
            raise self._timed_out()
        if now - self.reported >= _REPORT_EVERY:
            self.report()

    def report(self) -> None:
        if self.progress and self.lifts:
            self.reported = time.monotonic()
            self.progress(self.done, self.lifts, self.vectors)

    def claim(self, size: int) -> None:
        """Called with the bytes that will be held at once, before they are allocated."""
        if size > self.memory:
            raise OutOfReach(
                f"the memory limit of {self.memory:,} bytes was reached {self._stage()}; "
                "allow more memory, or take a smaller model"
            )

    def guard(self, function: Callable[..., T], *arrays: Integers) -> T:
        """Call a function that spends its time inside FLINT. A large call goes to a process that can be killed."""
        self.tick()
        if sum(array.size * min(array.shape) * height(array).bit_length() for array in arrays) <= _BRIEF:
            return function(*arrays)
        left = self.started + self.timeout - time.monotonic()
        try:
            return last_within(min(max(left, 0), _FOREVER), lambda: [function(*arrays)])
        except TimedOut:
            raise self._timed_out() from None

    def _timed_out(self) -> TimedOut:
        return TimedOut(f"the time limit of {self.timeout:g} s passed {self._stage()}")

    def _stage(self) -> str:
        if not self.lifts:
            return "before the first lift of the Markov basis"
        return f"after {self.done} of {self.lifts} lifts of the Markov basis, with {self.vectors:,} vectors"
