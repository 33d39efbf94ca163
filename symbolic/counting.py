"""The check of an argument that counts something."""

from typing import Any

from finetti.symbolic.errors import BadInput


def counted(value: Any, what: str, least: int = 0, most: int | None = None) -> int:
    is_whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not is_whole or value < least or (most is not None and value > most):
        raise BadInput(f"{what} is a whole number from {least} {'up' if most is None else f'to {most}'}, not {value!r}")
    return int(value)
