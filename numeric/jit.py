"""How kernels are compiled. `inner` and `entry` are for those that allocate nothing, and count no references."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event, types
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def inner(function: F) -> F:
    """For calls from other kernels only. Without a wrapper for Python it compiles faster."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy", "forceinline": True}
    return cast(F, njit(_nrt=False, **options)(function))


def cached(**options: Any) -> Callable[[F], F]:
    """The machine code is kept on disk if there is a folder to write it in."""

    def compiled(function: F) -> F:
        try:
            return cast(F, njit(cache=True, **options)(function))
        except RuntimeError:
            return cast(F, njit(**options)(function))

    return compiled


def entry(function: F) -> F:
    """For calls from Python."""
    return cached(_nrt=False, no_cfunc_wrapper=True, error_model="numpy", nogil=True)(function)


def _first_byte(_: Any, buffer: Any) -> Any:
    """An atomic load, since the compiler may move a plain one out of a loop."""

    def code(context: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.load_atomic(context.make_array(buffer)(context, builder, args[0]).data, "monotonic", 1)

    return types.uint8(buffer), code


def _either(_: Any, condition: Any, first: Any, second: Any) -> Any:
    """`first if condition else second`, without the branch that a random condition would mispredict."""

    def code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return first(condition, first, first), code


_is_raised, either = intrinsic(_first_byte), intrinsic(_either)


@inner
def heed(halt: Any) -> None:
    """End the kernel if this flag, from `halting.halt_flag`, has been raised."""
    if _is_raised(halt):
        raise CancelledError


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
