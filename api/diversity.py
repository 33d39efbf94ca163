"""How many species are still to be found."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, get_args

from flint import fmpq

from finetti.numeric.arithmetic.values import Exact
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.species.result import PARAMETERS, Layout, ModelName, SpeciesResult
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, FinettiError
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.pasted import spelled

DIGITS = 10
MAX_DIGITS = 60
LEVEL = 0.95


def species(
    data: Any,
    layout: Layout | None = None,
    column: str | int | None = None,
    model: ModelName = "pitman-yor",
    further: int | str | None = None,
    *,
    level: float = LEVEL,
    digits: int = DIGITS,
    subsample: int | str | Iterable[int | str] = (),
    parameters: Mapping[str, Any] | None = None,
    label: str | int | Iterable[str | int] = (),
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> SpeciesResult:
    """Fit a model to a sample of species, and predict the new ones in `further` draws: by default, as many again.

    `data` is a file's path, a list, an array, a mapping, a Series or a DataFrame. With `parameters`, the model is
    taken as given and not fitted.

    >>> found = species({"oak": 12, "ash": 5, "elm": 2, "yew": 1, "box": 1}, further=100)
    >>> found.expected_new, found.interval
    (2.985313518, (0, 17))
    """
    # Loaded here, so that the other commands start no slower.
    from finetti.numeric.species.analysis import analysed
    from finetti.numeric.species.spectrum import LARGEST
    from finetti.reading.abundances import Choices, read_species
    from finetti.reading.sources import Source

    if layout is not None and layout not in get_args(Layout):
        raise BadInput(f"the layout is counts, spectrum or sequence, not {layout!r}")
    if model not in PARAMETERS:
        raise BadInput(f"the model is dirichlet, pitman-yor or ngg, not {model!r}")
    check_accuracy(digits, level)
    draws = None if further is None else whole_number(further, "further", LARGEST)
    values = exact_parameters(parameters)
    reading = read_species(Source(data, sheet, delimiter, decimal, encoding), Choices(layout, column, several(label)))
    n = reading.spectrum.n
    return analysed(
        reading.spectrum,
        model,
        values,
        n if draws is None else draws,
        level,
        subsamples(subsample, n),
        int(digits),
        reading.description,
        reading.notes,
    )


def subsamples(sizes: Any, n: int) -> list[int]:
    """By default a tenth, a quarter and a half of the sample."""
    chosen = {whole_number(size, "a subsample", n) for size in several(sizes)}
    return sorted(chosen or {-(-n // part) for part in (10, 4, 2)})


def check_accuracy(digits: int, level: float) -> None:
    counted(digits, "digits", 1, MAX_DIGITS)
    if not isinstance(level, float) or not 0 < level <= 0.999999:
        raise BadInput(f"the level must be above 0 and at most 0.999999, as in 0.95, not {level!r}")


def several(things: Any) -> tuple[Any, ...]:
    return tuple(things) if isinstance(things, Iterable) and not isinstance(things, str) else (things,)


def whole_number(value: Any, what: str, largest: int, least: int = 0) -> int:
    from finetti.reading.numerals import count, is_number
    from finetti.reading.sheets import cleaned

    try:
        is_formula = isinstance(value, str) and not is_number(cleaned(value))  # such as 10^6
        if least <= (size := count(cleaned(_exact(what, value) if is_formula else value), ".")) <= largest:
            return size
    except FinettiError:
        pass
    raise BadInput(f"{what} must be a whole number from {least} to {largest}, not {value!r}")


def exact_parameters(parameters: Mapping[str, Any] | None) -> dict[str, Exact]:
    values = {spelled(str(name)): _exact(name, value) for name, value in (parameters or {}).items()}
    if len(values) < len(parameters or {}):
        raise BadInput("a parameter is given twice, by its letter and by its name; leave one out")
    return values


def _exact(name: str, value: Any) -> Exact:
    formula = as_formula(value)
    exact = None if formula.free_symbols else Evaluator(formula, (), Settings(DIGITS, 10, "auto")).detailed().exact
    if exact is None:
        raise BadInput(f"{name} must be a fraction or a decimal of at most 35 digits, not {value!r}")
    return fmpq(*Fraction(exact).as_integer_ratio())
