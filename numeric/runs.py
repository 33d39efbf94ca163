"""What simulations share: counts within limits, the seed that a report names, and arrays that cannot be changed."""

from typing import Any

from finetti.symbolic.errors import BadInput


def counted(value: Any, what: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        raise BadInput(f"{what} is a whole number from {least} to {most}, not {value!r}")
    return int(value)


def seed_number(seed: Any) -> int | None:
    """None for a generator."""
    return int(seed) if hasattr(seed, "__index__") else None


def frozen(array: Any) -> Any:
    array.flags.writeable = False
    return array
