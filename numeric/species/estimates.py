"""Each named model's parameters and predictions, to a number of digits, wherever its optimum lies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ONE, ZERO, Exact, Value
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.species.digits import INFINITE, Numbers, rounded, settled
from finetti.numeric.species.fitting import Model, Search, log_likelihood
from finetti.numeric.species.ngg import NGG
from finetti.numeric.species.pitman_yor import PitmanYor
from finetti.numeric.species.result import PARAMETERS, ModelName, Point, SpeciesFit
from finetti.numeric.species.sample import BY_PRIOR
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import BadInput

_NEARLY_STABLE = 1e-3
_ALL_SINGLETONS = (
    "No species was seen twice, so the likelihood has no maximum: it rises to 1 as the model tends to one in which "
    "every draw is new. The predictions are that limit. They are upper bounds, not estimates."
)
_ONE_SPECIES = (
    "Only one species was seen, so the likelihood has no maximum: it rises to 1 as the model tends to one with a "
    "single species. The predictions are that limit. They are lower bounds, not estimates."
)


@dataclass(frozen=True)
class Estimate:
    """`predicted` holds the discovery probability and the expected new species, if they were asked for."""

    fit: SpeciesFit
    predicted: tuple[Evaluation, ...]
    point: Point | None  # None in a degenerate limit


def model_at(name: ModelName, point: Point, bits: int) -> Model:
    discount, theta = fmpq(*point[:2]), arb(point[2:])
    return NGG(discount, theta, bits) if name == "ngg" and discount and theta > 0 else PitmanYor(discount, theta)


def fitted(name: ModelName, spectrum: Spectrum, digits: int, further: int | None = None) -> Estimate:
    n, k = spectrum.n, spectrum.k
    if k in (1, n):
        return _limit(name, k == n, digits, further or 0)
    if name == "dirichlet":
        return _estimate(name, lambda bits: PitmanYor.likeliest(ZERO, n, k, bits), spectrum, digits, further, n)
    return _estimate(name, Search(NGG if name == "ngg" else PitmanYor, spectrum).best, spectrum, digits, further, n)


def given(name: ModelName, values: Mapping[str, Exact], spectrum: Spectrum, digits: int, further: int) -> Estimate:
    if sorted(values) != sorted(PARAMETERS[name]):
        raise BadInput(f"{name} takes {' and '.join(PARAMETERS[name])}: set all of its parameters, or none")
    if name == "ngg":
        discount, theta = values["sigma"], values["sigma"] * values["b"]
        if not (0 < discount < 1 and theta >= 0):
            raise BadInput("ngg needs 0 < sigma < 1 and b >= 0")
    else:
        discount, theta = values.get("alpha", ZERO), values["theta"]
        if not (0 <= discount < 1 and theta > -discount):
            raise BadInput(
                f"{name} needs {'theta > 0' if name == 'dirichlet' else '0 <= alpha < 1 and theta > -alpha'}"
            )

    def model(bits: int) -> Model:
        return NGG(discount, theta, bits) if name == "ngg" and theta else PitmanYor(discount, theta)

    return _estimate(name, model, spectrum, digits, further, spectrum.n + 2 ** theta.height_bits())


def _estimate(
    name: ModelName, find: Callable[[int], Model], spectrum: Spectrum, digits: int, further: int | None, size: int
) -> Estimate:
    n, k = spectrum.n, spectrum.k
    points: list[Point] = []

    def compute(bits: int) -> dict[str, Value]:
        model = find(bits)
        mantissa, exponent = arb(model.theta).mid().man_exp()
        points.append((int(model.discount.p), int(model.discount.q), int(mantissa), int(exponent)))
        found = {"log_likelihood": log_likelihood(model, spectrum) if n > 1 else ZERO}
        found["aic"] = 2 * (len(PARAMETERS[name]) - found["log_likelihood"])
        # A discount that was searched for is a fraction, but no exact value.
        found["alpha"] = found["sigma"] = arb(model.discount) if model.discount else ZERO
        found["theta"] = model.theta
        if name == "ngg" and model.discount:
            found["b"] = model.theta / model.discount
        if further is not None:
            found["discovery"] = (model.log_weight(n + 1, k + 1) - model.log_weight(n, k)).exp()
            found["new"] = model_at(name, points[-1], bits).expected_new(n, k, further) if further else ZERO
        return found

    longer = max(digits, len(str(n)) + 4)  # so that a gap of 0.01 shows
    numbers = settled(compute, digits, size + (further or 0), log_likelihood=longer, aic=longer)
    estimates = tuple(numbers.get(parameter, INFINITE) for parameter in PARAMETERS[name])
    fit = SpeciesFit(name, estimates, numbers["log_likelihood"], numbers["aic"], _boundary(name, numbers))
    return Estimate(fit, () if further is None else (numbers["discovery"], numbers["new"]), points[-1])


def _boundary(name: ModelName, numbers: Numbers) -> str | None:
    if name == "pitman-yor" and not numbers["alpha"].value:
        return "The likelihood is greatest on the boundary alpha = 0, where Pitman-Yor is the Dirichlet process."
    if name == "ngg" and "b" not in numbers:
        return (
            f"The likelihood is greatest in the limit sigma = 0 with sigma b = {numbers['theta']}, where NGG is the "
            "Dirichlet process with that theta."
        )
    if name == "ngg" and numbers["b"].value < _NEARLY_STABLE:
        return "The estimate of b is near the boundary b = 0, where NGG is the normalized stable process."
    return None


def _limit(name: ModelName, all_new: bool, digits: int, further: int) -> Estimate:
    zero = rounded(ZERO, digits)
    if all_new:
        values = {"theta": INFINITE, "b": INFINITE}
        predicted = rounded(ONE, digits), rounded(fmpq(further), digits)
    else:
        values, predicted = {"alpha": zero, "theta": zero, "sigma": zero}, (zero, zero)
    estimates = tuple(map(values.get, PARAMETERS[name]))
    aic = rounded(fmpq(2 * len(estimates)), max(digits, 4))
    return Estimate(
        SpeciesFit(name, estimates, zero, aic, (_ALL_SINGLETONS if all_new else _ONE_SPECIES) + BY_PRIOR),
        predicted,
        None,
    )
