"""Running a compiled formula at rising precision until its ball is narrow enough."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.on_mpmath import MpmathArithmetic
from finetti.numeric.arithmetic.values import Imprecise, Infinite, Value, accuracy
from finetti.numeric.clock import seconds
from finetti.symbolic.errors import BadInput, OutOfReach

Backend = Literal["auto", "mpmath", "arb"]

MAX_DIGITS = 100_000
MAX_BITS = 1 << 21
GUARD = 40
_MOST_WITHOUT_VALUE = 1 << 15  # bits at which a formula must at least give a ball


class _Lock:
    """Precision is global to the process in mpmath and in python-flint, so evaluations take turns."""

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self.held = threading.RLock()


LOCK = _Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=LOCK.renew)  # the thread that held it does not exist in a child


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10))


@dataclass(frozen=True)
class Settings:
    digits: int
    timeout: float | None
    backend: Backend

    def __post_init__(self) -> None:
        if not hasattr(self.digits, "__index__") or not 1 <= self.digits <= MAX_DIGITS:
            raise BadInput(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {self.digits!r}")
        if self.timeout is not None and seconds(self.timeout) > 10**6:
            raise BadInput(f"the timeout must be at most 10^6 seconds, or None, not {self.timeout!r}")
        if self.backend not in get_args(Backend):
            raise BadInput(f"the backend is auto, mpmath or arb, not {self.backend!r}")

    @cached_property
    def bits(self) -> int:
        return bits_for(self.digits)

    def deadline(self) -> float | None:
        return None if self.timeout is None else time.monotonic() + self.timeout

    def arithmetics(self) -> tuple[type[Arithmetic], ...]:
        """The back ends to try, in order."""
        arb, mpmath = ArbArithmetic, MpmathArithmetic
        return (arb, mpmath) if self.backend == "auto" else (arb,) if self.backend == "arb" else (mpmath,)


def run(A: Arithmetic, function: Callable[..., Value], args: Sequence[Any], prec: int) -> Value:
    with LOCK.held, A.at(prec):
        return function(A, *args)


def rising(A: Arithmetic, function: Callable[..., Value], args: Sequence[Any], bits: int) -> Iterator[Value]:
    """Ever better values, each aiming at `bits` right bits. An `Imprecise` is yielded when there is no value."""
    prec = bits + GUARD
    while prec <= MAX_BITS:
        A.tick()
        try:
            value = run(A, function, args, prec)
        except Imprecise as error:
            if prec > max(_MOST_WITHOUT_VALUE, 8 * bits):
                raise OutOfReach(f"{error}, at any precision tried") from None
            value = error
        yield value
        known = 0 if isinstance(value, Imprecise | Infinite) else accuracy(value)
        prec = prec + bits - known + GUARD + prec // 16 if 0 < known < bits else 2 * prec
