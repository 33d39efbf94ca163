"""What simulations share: the seed that a report names, and arrays that cannot be changed."""

from typing import Any


def seed_number(seed: Any) -> int | None:
    """None for a generator."""
    return int(seed) if hasattr(seed, "__index__") else None


def frozen(array: Any) -> Any:
    array.flags.writeable = False
    return array
