"""When to give up."""

from finetti.symbolic.errors import OutOfReach


class TooLarge(OutOfReach):
    """The exact method would pass a limit on its work. Limits count steps, so that every machine chooses alike."""
