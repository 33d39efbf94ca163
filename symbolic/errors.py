"""The errors that finetti raises on purpose."""


class FinettiError(Exception):
    """The base of every error below."""


class BadInput(FinettiError, ValueError):
    """A formula, condition, value or file that cannot be used as given."""


class EvaluationError(FinettiError, ArithmeticError):
    """No number can be given. The message says why."""


class Undefined(EvaluationError):
    """The formula has no value at this point."""


class NotReal(Undefined):
    """Some part of the formula is not a real number at this point."""


class Divergent(Undefined):
    """A pole, or a sum, product, integral or limit that does not converge."""


class OutOfReach(EvaluationError):
    """There may be a value, but our methods cannot vouch for its digits."""


class TimedOut(EvaluationError):
    """The time limit passed. Unless the message gives a remedy after a semicolon, a traceback adds the usual one."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        if "; " not in message:
            self.add_note("Try a longer timeout, or a smaller job.")


class NearZero(OutOfReach):
    """The value cannot be told from zero. Its size is below `bound`, a decimal string."""

    def __init__(self, bound: str) -> None:
        super().__init__(bound)
        self.bound = bound

    def __str__(self) -> str:
        return f"the value is smaller than {self.bound} in size; it may be exactly 0"


class InternalError(FinettiError, RuntimeError):
    """Two parts of finetti contradict each other, so neither is believed."""
