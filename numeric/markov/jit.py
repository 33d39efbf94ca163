"""How the kernels are compiled. They allocate nothing, so Numba's reference counting is turned off."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])


def inner(function: F) -> F:
    """For calls from other kernels only. Without a wrapper for Python it compiles faster."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy", "forceinline": True}
    return cast(F, njit(_nrt=False, **options)(function))


def entry(function: F) -> F:
    """For calls from Python. The machine code is kept on disk if there is a folder to write it in."""
    options = {"no_cfunc_wrapper": True, "error_model": "numpy", "nogil": True}
    try:
        return cast(F, njit(_nrt=False, cache=True, **options)(function))
    except RuntimeError:
        return cast(F, njit(_nrt=False, **options)(function))


def while_compiling(tick: Callable[[], None]) -> AbstractContextManager[None]:
    """Call `tick` before each pass of the compiler in this thread, so that limits hold during compilation too."""
    thread = threading.get_ident()

    class Ticker(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if threading.get_ident() == thread:
                tick()

        def on_end(self, _: object) -> None:
            pass

    return cast(AbstractContextManager[None], event.install_listener("numba:run_pass", Ticker()))
