"""Seeded draws, and whether they follow a law.

Every p-value here is a bound that holds at any sample size, so a true law is refuted once in 10^9 tries at most.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from numbers import Real
from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Counterexample, Measured, Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula

_REFUTING, _DOUBTFUL = 1e-9, 1e-4  # p-values
_FEWEST_DRAWS = 100
_QUANTILES = 40

# A p-value, the event that gave it, the share of the draws in that event, and the share that was expected.
Finding = tuple[float, str, float, float]


def generator(seed: Any) -> Any:
    import numpy

    if not isinstance(seed, numpy.random.Generator) and not (hasattr(seed, "__index__") and seed >= 0):
        raise BadInput(f"a seed is a whole number from 0 up or a NumPy generator, not {seed!r}")
    return numpy.random.default_rng(seed)


def judged(stated: Claim, p_value: float, method: str, found: Counterexample) -> Measured:
    if p_value >= _DOUBTFUL:
        return Measured(stated, Verdict.SIMULATED, method)
    if p_value >= _REFUTING:
        return Measured(stated, Verdict.UNDECIDED, method, f"the p-value is {p_value:.1g}; try more runs")
    return Measured(stated, Verdict.REFUTED, method, f"the p-value is below {_REFUTING:g}", found)


def binomial_tail(wins: int, runs: int, chance: float) -> float:
    """The chance of this many wins, or of a number further from the mean on the same side."""
    if wins > runs * chance:
        wins, chance = runs - wins, 1 - chance
    if chance in (0, 1):
        return float(wins == runs * chance)
    ways = math.lgamma(runs + 1) - math.lgamma(wins + 1) - math.lgamma(runs - wins + 1)
    total = term = math.exp(ways + wins * math.log(chance) + (runs - wins) * math.log1p(-chance))
    while wins and term > 1e-12 * total:
        term *= wins * (1 - chance) / ((runs - wins + 1) * chance)
        total, wins = total + term, wins - 1
    return total


def in_law(left: Any, right: Any, draw: Callable[[Any], Iterable[Any]], law: Any, seed: Any) -> Measured:
    stated = Claim(as_formula(left), Relation.IN_LAW, as_formula(right), Domain())
    if not callable(draw):
        raise BadInput("draw is a function that takes a NumPy generator and returns the draws")
    draws = _listed(draw(generator(seed)))
    spread = 1 / len(draws)  # the variance of a difference of shares, over p (1 - p)
    if isinstance(law, Mapping):
        findings = [*_by_outcome(draws, law)]
    elif callable(law):
        findings = [*_by_distribution(_sorted(draws), law)]
    else:
        others = _sorted(_listed(law))
        if others[0] >= 0 and abs(others.sum() - 1) < 1e-6:
            raise BadInput("the law is a list that adds up to 1; give chances as a mapping from their outcomes")
        findings = [*_by_sample(_sorted(draws), others)]
        spread += 1 / len(others)
    p_value, event, share, expected = min(findings, key=lambda finding: (finding[0], -abs(finding[2] - finding[3])))
    error = math.sqrt(max(p * (1 - p) for p in (share, expected)) * spread)
    places = 1 - math.floor(math.log10(error or 1 / len(draws)))
    seen, wanted = f"{share:.{places}f} ± {error:.{places}f}", f"{expected:.{places}f}"
    named = f", seed {seed}" if hasattr(seed, "__index__") else ""
    method = f"{len(draws)} draws{named}; the worst share, of those {event}, is {seen} against {wanted}"
    return judged(stated, p_value, method, Counterexample((), f"about {seen}", f"about {wanted}"))


def _listed(draws: Any) -> list[Any]:
    listed = [*(draws.tolist() if hasattr(draws, "tolist") else draws)] if isinstance(draws, Iterable) else []
    if len(listed) < _FEWEST_DRAWS:
        raise BadInput(f"a test of a law needs a collection of {_FEWEST_DRAWS} draws or more")
    return [item[0] if isinstance(item, list | tuple) and len(item) == 1 else item for item in listed]


def _outcome(item: Any) -> Any:
    """The same for equal numbers of any type, and for floats that differ by rounding."""
    if type(item) in (int, str):
        return item
    if isinstance(item, list | tuple):
        return _outcome(item[0]) if len(item) == 1 else tuple(map(_outcome, item))
    if hasattr(item, "__index__"):
        return int(item)
    if not hasattr(item, "__float__") or getattr(item, "free_symbols", None):
        return item
    return int(number) if (number := float(item)).is_integer() else float(f"{number:.13g}")


def _sorted(draws: list[Any]) -> Any:
    import numpy

    if not all(isinstance(item, Real) and item == item for item in draws):
        raise BadInput("a distribution function or another sample is compared with draws that are real numbers")
    return numpy.sort(numpy.array(draws, dtype=float))


def _chance(value: Any) -> float:
    try:
        value = as_formula(value) if isinstance(value, str) else value
        chance = float(sympy.N(value.doit()) if isinstance(value, sympy.Basic) else getattr(value, "value", value))
    except (TypeError, ValueError):
        chance = math.nan
    if not -1e-12 <= chance <= 1 + 1e-12:
        raise BadInput(f"a chance is a number from 0 to 1, and {value} is not")
    return min(max(chance, 0.0), 1.0)


def _by_outcome(draws: list[Any], law: Mapping[Any, Any]) -> Iterator[Finding]:
    """Exact binomial tails for each outcome, for each lower set of numbers and for the rest, by Bonferroni's bound."""
    counts, chances = Counter(map(_outcome, draws)), defaultdict[Any, float](float)
    for outcome in law:
        chances[_outcome(outcome)] += _chance(law[outcome])
    blur = 10.0 ** (1 - min(getattr(law, "digits", 10), 10))  # how far a rounded chance may be off, relatively
    if (total := math.fsum(chances.values())) > 1 + blur:
        raise BadInput(f"the chances of the law add up to {total:.9g}; list every outcome, so that they add up to 1")
    if not counts.keys() & chances.keys():
        raise BadInput(
            f"no draw is an outcome of the law; the first draw is {draws[0]!r}; write draws and outcomes alike"
        )
    events = [(f"equal to {outcome}", counts[outcome], chance) for outcome, chance in chances.items()]
    events.append(("outside the law", len(draws) - sum(count for _, count, _ in events), 1 - total))
    if all(isinstance(outcome, Real) for outcome in chances):
        ordered = sorted(chances)
        sums = zip(
            ordered, accumulate(counts[x] for x in ordered), accumulate(chances[x] for x in ordered), strict=True
        )
        events += [(f"up to {outcome}", count, chance) for outcome, count, chance in sums]
    for event, count, chance in events:
        slack = blur * (1 if event == "outside the law" else chance) + 1e-13
        nearest = min(max(count / len(draws), chance - slack), chance + slack)
        tail = binomial_tail(count, len(draws), min(max(nearest, 0.0), 1.0))
        yield 2 * len(events) * tail, event, count / len(draws), max(chance, 0.0)


def _by_distribution(draws: Any, distribution: Callable[[float], Any]) -> Iterator[Finding]:
    """The inequality of Dvoretzky, Kiefer and Wolfowitz with Massart's constant, at some quantiles of the draws."""
    for x in sorted({float(draws[len(draws) * step // _QUANTILES]) for step in range(1, _QUANTILES)}):
        if math.isinf(x):
            continue
        share, expected = draws.searchsorted(x, "right") / len(draws), _chance(distribution(x))
        if len(draws) * (share - expected) ** 2 > 4:  # the draws may have been rounded, or have underflowed, to x
            blur = 8 * math.ulp(x)
            beside = _chance(distribution(x + blur + 1e-300 if share > expected else x - blur * bool(x)))
            expected = sorted((expected, share, beside))[1]
        yield 2 * math.exp(-2 * len(draws) * (share - expected) ** 2), f"up to {x:.4g}", share, expected


def _by_sample(draws: Any, others: Any) -> Iterator[Finding]:
    """The same inequality for each sample, with the gap divided between them."""
    points = [*draws, *others]
    shares, expected = (sample.searchsorted(points, "right") / len(sample) for sample in (draws, others))
    worst = int(abs(shares - expected).argmax())
    gap = (shares[worst] - expected[worst]) / (len(draws) ** -0.5 + len(others) ** -0.5)
    yield 4 * math.exp(-2 * gap**2), f"up to {points[worst]:.4g}", shares[worst], expected[worst]
