"""How the kernels are compiled. They allocate nothing, so Numba's reference counting is turned off."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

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
