"""What a sampler is given, checked and made numeric, and what it gives back."""

from dataclasses import dataclass, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach, Undefined
from finetti.symbolic.formula.convert import as_formula, as_sympy

if TYPE_CHECKING:
    from finetti.numeric.masses.variates import Floats

_SMALLEST, _LARGEST = Fraction(1, 10**300), 10**100  # so that quotients of parameters stay floats
_NEAREST = Fraction(1, 10**12)  # of a discount to 0 or 1; a float must hold 1 - alpha
_LOG_RANGE = 708


def number(name: str, value: Any) -> Fraction:
    """Exact if it is rational, so that theta + alpha keeps its digits near 0."""
    formula = as_formula(value)
    if formula.free_symbols:
        raise BadInput(f"a sampler needs a number for {name}, and {formula} is none")
    if not (exact := as_sympy(formula)).is_Rational:
        try:
            exact = as_sympy(as_formula(Evaluator(formula, (), Settings(30, 60, "auto"))()))
        except Undefined as error:
            raise BadInput(f"{name} = {formula} has no real value: {error}") from None
    return within_floats(name, Fraction(int(exact.p), int(exact.q)))


def within_floats(name: str, value: Fraction) -> Fraction:
    if value and not _SMALLEST <= abs(value) <= _LARGEST:
        raise OutOfReach(f"the samplers work in floats, so {name} must be from 1e-300 to 1e100 in size")
    return value


def stable_index(alpha: Any) -> Fraction:
    if not 0 < (index := number("alpha", alpha)) < 1:
        raise BadInput(f"a stable law needs 0 < alpha < 1, and alpha is {alpha}")
    if min(index, 1 - index) < _NEAREST:
        raise OutOfReach("the samplers work in floats, and take alpha no nearer than 1e-12 to 0 or 1")
    return index


def concentration(theta: Any, alpha: Fraction) -> Fraction:
    if within_floats("theta + alpha", (value := number("theta", theta)) + alpha) <= 0:
        raise BadInput(f"theta > -alpha is needed, and theta is {theta} with alpha = {float(alpha):.15g}")
    return value


def whole(name: str, value: Any, least: int = 1) -> int:
    return counted(value, name, least)


def amounts(name: str, values: Any) -> Any:
    """A number from 0 up, or an array of them, as floats."""
    import numpy

    try:
        array = numpy.asarray(values)
    except ValueError:
        raise BadInput(f"the rows of {name} differ in length; fill them up with zeros") from None
    if array.dtype.kind not in "fiu":
        array = numpy.array([float(number(name, value)) for value in array.ravel().tolist()]).reshape(array.shape)
    if (wrong := array[~(numpy.isfinite(array) & (array >= 0))]).size:
        raise BadInput(f"{name} must be finite and at least 0, and {wrong[0]} is not")
    return array.astype(float)


def activities(tilt: Any, alpha: Fraction, size: int) -> Any:
    """tilt^alpha for each draw."""
    import numpy

    if (tilts := amounts("tilt", tilt)).shape not in ((), (size,)):
        raise BadInput(f"tilt is one number, or one for each of the {size} draws; its shape is {tilts.shape}")
    return numpy.broadcast_to(tilts ** float(alpha), (size,))


def exponentiated(logs: Any, remedy: str) -> "Floats":
    """A positive draw is never given as 0 or inf."""
    import numpy

    if (abs(logs) > _LOG_RANGE).any():
        raise OutOfReach(f"a draw is beyond the range of floats; {remedy}")
    return numpy.asarray(numpy.exp(logs))


@dataclass(frozen=True, eq=False)
class Frozen:
    """Its arrays cannot be written to, before or after pickling."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if hasattr(value, "setflags"):
                value.setflags(write=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))
