"""Each named model's parameters and predictions, to a number of digits, wherever its optimum lies.

The number of features is Poisson with mean mass * new(0, n). In the stable scaled process the mass is
sigma Psi^-sigma / (1 - sigma), and Psi^-sigma has a gamma prior, so that number is negative binomial.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ONE, ZERO, Ball, Exact, Value, midpoint
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.incidence.fitting import JumpSearch
from finetti.numeric.incidence.jumps import Jumps
from finetti.numeric.incidence.prediction import log_chance
from finetti.numeric.incidence.result import PARAMETERS, FeaturesFit, ModelName, Point, Ratio
from finetti.numeric.species.digits import INFINITE, Numbers, settled
from finetti.numeric.species.sample import BY_PRIOR
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import BadInput, OutOfReach

_ALL_SINGLETONS = (
    "No feature was seen twice, so the likelihood has no maximum: it is greatest in the limit in which no feature is "
    "ever shared. The predictions are that limit. Their means are upper bounds, not estimates."
)
_ALL_SHARED = (
    "Every individual has every feature, so the likelihood has no maximum: it is greatest in the limit in which all "
    "are alike. The predictions are that limit. They are lower bounds, not estimates."
)
_ONE_OR_ALL = (
    "Each feature is in one individual or in all, so the likelihood has no maximum: it is greatest in the limit "
    "sigma = 1, c = -1, in which no other kind exists. The predictions are that limit. Their means are upper bounds."
)


@dataclass(frozen=True)
class Task:
    n: int
    spectrum: Spectrum
    further: int
    digits: int


@dataclass(frozen=True)
class Estimate:
    fit: FeaturesFit
    expected_next: Evaluation
    expected_new: Evaluation
    point: Point


def fitted(name: ModelName, task: Task, shape: Exact) -> Estimate:
    """`shape` is held: one sample shows one largest jump, which says nothing of the spread of its prior."""
    n, spectrum = task.n, task.spectrum
    once, always = spectrum.between(1, 1), spectrum.between(n, n)
    if n == 1:
        raise OutOfReach(
            "one individual does not show how features are shared, so nothing can be fitted; give the parameters"
        )
    prior = shape if name == "stable-scaled" else None
    if once == spectrum.k or (always == spectrum.k and name != "stable-scaled"):
        return _limit(name, task, prior)
    if name == "stable-beta" and n == 2:
        raise OutOfReach(
            "two individuals cannot determine the three parameters of stable-beta, whose likelihood has a ridge; "
            "the models indian-buffet and stable-scaled can be fitted"
        )
    if name == "stable-beta" and once + always == spectrum.k:
        return _limit(name, task, prior)
    return _estimate(name, task, JumpSearch(name, n, spectrum).best, prior, None, shape.height_bits())


def given(name: ModelName, task: Task, values: Mapping[str, Exact]) -> Estimate:
    if sorted(values) != sorted(PARAMETERS[name]):
        alone = ", or shape alone" * (name == "stable-scaled")
        raise BadInput(f"{name} takes {', '.join(PARAMETERS[name])}: set all of its parameters, or none{alone}")
    sigma = values.get("sigma", ZERO)
    if name == "stable-scaled":
        if not (0 < sigma < 1 and values["shape"] > 0 and values["rate"] > 0):
            raise BadInput("stable-scaled needs 0 < sigma < 1, shape > 0 and rate > 0")
        jumps, mass = Jumps(sigma, ONE), sigma / (1 - sigma) * values["shape"] / values["rate"]
    else:
        jumps, mass = Jumps(sigma, values["c"] + sigma), values["mass"]
        if not (mass > 0 and 0 <= sigma < 1 and jumps.decay > 0):
            raise BadInput(
                f"{name} needs mass > 0{', 0 <= sigma < 1 and c > -sigma' if 'sigma' in values else ' and c > 0'}"
            )
    height = max(value.height_bits() for value in values.values())
    return _estimate(name, task, lambda bits: jumps, values.get("shape"), mass, height)


def _estimate(
    name: ModelName, task: Task, find: Callable[[int], Jumps], shape: Exact | None, mass: Exact | None, height: int
) -> Estimate:
    """`mass` is the prior mean, or None if it is to be fitted."""
    n, k = task.n, task.spectrum.k
    points = []

    def compute(bits: int) -> dict[str, Value]:
        jumps = find(bits)
        seen, sigma = jumps.new(0, n), jumps.discount
        before = k / seen if mass is None else mass
        after = before if shape is None else (shape + k) / (shape / before + seen)
        points.append(Point((_ratio(sigma), _ratio(jumps.decay)), _ratio(after), shape and _ratio(shape + k)))
        # A value that was searched for is a fraction, but not exact.
        found = {"sigma": sigma, "c": jumps.concentration, "mass": before}
        found = {key: arb(value) if mass is None and value != 0 else value for key, value in found.items()}
        if shape is not None:
            found |= {"shape": shape, "rate": sigma / (1 - sigma) * shape / before if sigma else ZERO}
        found |= {"next": after * jumps.new(n, 1), "new": after * jumps.new(n, task.further) if task.further else ZERO}
        return found | _scores(name, jumps.log_likelihood(n, task.spectrum), log_chance(k, before * seen, shape))

    numbers = _settled(compute, task, height)
    boundary = None
    if name != "indian-buffet" and mass is None and not numbers["sigma"].value:
        boundary = "The likelihood is greatest on the boundary sigma = 0, where stable-beta is the Indian buffet."
        if name == "stable-scaled":
            boundary = (
                "The likelihood is greatest in the limit sigma = 0, rate = 0, where stable-scaled is the Indian buffet "
                f"with c = 1 and a gamma prior of mean {numbers['mass']} on its mass."
            )
    return _collected(name, numbers, boundary, points[-1])


def _limit(name: ModelName, task: Task, shape: Exact | None) -> Estimate:
    """Each individual has a Poisson number of features of its own, and the rest are common to all."""
    n, k = task.n, task.spectrum.k
    once = task.spectrum.between(1, 1)
    own = fmpq(once, n)
    found = {"mass": own + k - once, "next": own, "new": own * task.further}
    if shape is not None:
        found |= {"sigma": ONE, "shape": shape}
    elif 0 < once < k:
        found |= {"sigma": ONE, "c": -ONE}
    elif name == "indian-buffet" and not once:
        found["c"] = ZERO

    def compute(bits: int) -> dict[str, Value]:
        kinds = ((once, own / k), (k - once, fmpq(k - once, k)))
        shared = sum(many * arb(chance).log() for many, chance in kinds if many)
        return found | _scores(name, shared, log_chance(k, arb(k), shape))

    numbers = _settled(compute, task, (shape or ONE).height_bits())
    if once == k and name != "stable-beta":
        numbers |= {"c": INFINITE, "rate": INFINITE}
    boundary = (_ALL_SINGLETONS if once == k else _ONE_OR_ALL if once else _ALL_SHARED) + BY_PRIOR
    return _collected(name, numbers, boundary, Point(None, _ratio(own), shape and _ratio(shape + k)))


def _scores(name: ModelName, given_k: Ball, of_k: Ball) -> dict[str, Value]:
    free = 3 if name == "stable-beta" else 2
    whole = given_k + of_k
    return {"log_likelihood": whole, "aic": 2 * (free - whole), "aic_given_k": 2 * (free - 1 - given_k)}


def _settled(compute: Callable[[int], Mapping[str, Value]], task: Task, height: int) -> Numbers:
    longer = max(task.digits, len(str(task.spectrum.n * task.n.bit_length())) + 3)  # so that a gap of 0.01 shows
    size = task.n * task.spectrum.k + task.further + 2**height
    return settled(compute, task.digits, size, log_likelihood=longer, aic=longer, aic_given_k=longer)


def _collected(name: ModelName, numbers: Numbers, boundary: str | None, point: Point) -> Estimate:
    likelihood, aic, given_k = (numbers[score] for score in ("log_likelihood", "aic", "aic_given_k"))
    fit = FeaturesFit(name, tuple(map(numbers.get, PARAMETERS[name])), likelihood, aic, boundary, given_k)
    return Estimate(fit, numbers["next"], numbers["new"], point)


def _ratio(value: Value) -> Ratio:
    exact = midpoint(value)
    return int(exact.p), int(exact.q)
