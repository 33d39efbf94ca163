"""The clock, the memory allowance and the progress report of one run."""

import math
import time
from collections.abc import Callable

from finetti.symbolic.errors import BadInput, OutOfReach, TimedOut

DEFAULT_MEMORY = 2 * 10**9
_REPORT_EVERY = 0.2  # seconds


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
            raise TimedOut(f"the time limit of {self.timeout:g} s passed {self._stage()}")
        if now - self.reported >= _REPORT_EVERY:
            self.report()

    def report(self) -> None:
        if self.progress and self.lifts:
            self.reported = time.monotonic()
            self.progress(self.done, self.lifts, self.vectors)

    def claim(self, size: int) -> None:
        """Called with the bytes that will be held at once, before they are allocated."""
        if size > self.memory:
            raise OutOfReach(f"the memory limit of {self.memory:,} bytes was reached {self._stage()}")

    def _stage(self) -> str:
        if not self.lifts:
            return "before the first lift of the Markov basis"
        return f"after {self.done} of {self.lifts} lifts of the Markov basis, with {self.vectors:,} vectors"
