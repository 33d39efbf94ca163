"""The spectrum that a fitted model expects, against the one observed.

Given n and k, every model of Gibbs type with discount sigma expects k g_r [t^(n - r)] g^(k - 1) / [t^n] g^k species
that are seen r times, where g_r = (1 - sigma)_(r - 1)/r! is a coefficient of g.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from flint import arb

from finetti.numeric.arithmetic.values import Exact
from finetti.numeric.species.coefficients import Array, log_coefficients
from finetti.numeric.species.digits import rough
from finetti.numeric.species.sample import Adequacy, FrequencyClass
from finetti.numeric.species.spectrum import Spectrum
from finetti.numeric.species.sums import LogTerms, pieces, summed
from finetti.symbolic.errors import OutOfReach

_POOR, _DOUBTFUL = 0.01, 0.05  # p-values
_FEWEST = 5  # expected in a class, for the chi-squared approximation
_LAST_SHARE = 1e-4  # of the species, below which the remaining classes are one
_DIGITS = 4

LIMIT = Adequacy("untested", "The fit is not tested: the limit matches the sample exactly.")

Expected = tuple[int, int | None, float, float]  # the ends of a class, the species expected in it, and the error


def expected_classes(spectrum: Spectrum, sigma: Exact) -> Iterator[Expected]:
    n, k = spectrum.n, spectrum.k
    [log_whole], whole_error = log_coefficients([n], [k], 0.0, float(sigma))
    scale = arb(k).log() - arb(1 - sigma).lgamma() - log_whole

    def log_expected(sizes: Array) -> tuple[Array, float]:
        logs, error = log_coefficients(n - sizes, k - 1, 0.0, float(sigma))
        factors = (arb(r - sigma).lgamma() - arb(r + 1).lgamma() for r in sizes.tolist())
        whole = [float(scale + factor + log) for factor, log in zip(factors, logs.tolist(), strict=True)]
        return np.array(whole), error + whole_error

    yield from grouped(log_expected, k, n - k + 1)


def grouped(log_expected: LogTerms, k: int, largest: int) -> Iterator[Expected]:
    """The classes 1, 2, 3, 4-7, 8-15, ... of the frequencies up to `largest`, joined where too few are expected."""
    low, start, rest, rest_error, held, held_error = 1, 1, float(k), 0.0, 0.0, 0.0
    while (end := start if start < 4 else 2 * start - 1) < largest and rest >= max(2 * _FEWEST, k * _LAST_SHARE):
        found, error = summed([*pieces(log_expected, start, end)], start, end)
        start, held, held_error = end + 1, held + found, held_error + error
        if rest - held < _FEWEST:
            break
        if held >= _FEWEST:
            yield low, end, held, held_error
            low, rest, rest_error, held, held_error = start, rest - held, rest_error + held_error, 0.0, 0.0
    yield low, None, rest, rest_error


def adequacy(spectrum: Spectrum, sigma: Exact, is_estimated: bool) -> Adequacy:
    return pearson(spectrum, expected_classes(spectrum, sigma), is_estimated, "species")


def pearson(spectrum: Spectrum, expectations: Iterable[Expected], estimated: int, things: str) -> Adequacy:
    """Pearson's test, which is approximate. Call it at a working precision."""
    if spectrum.k < 2 * _FEWEST:
        return Adequacy("untested", f"The fit is not tested: there are too few {things}.")
    classes = []
    try:
        for low, high, mean, error in expectations:
            if (expected := rough(mean, error, max(_DIGITS, len(str(round(mean)))))) is None:
                raise OutOfReach("rounding errors hide the expected spectrum")
            classes.append(FrequencyClass(low, high, spectrum.between(low, high or spectrum.n), expected))
    except OutOfReach as error:
        return Adequacy("untested", f"The fit is not tested, because {error}.")
    freedom = len(classes) - 1 - estimated
    if freedom < 1:
        return Adequacy("untested", "The fit is not tested: the spectrum has too few classes.", tuple(classes))
    statistic = sum(group.misfit for group in classes)
    p_value = float((arb(statistic) / 2).gamma_upper(arb(freedom) / 2, regularized=1))
    if p_value > _DOUBTFUL:
        return Adequacy("adequate", f"No misfit shows (chi-squared test, p > {_DOUBTFUL}).", tuple(classes))
    worst = max(classes, key=lambda group: group.misfit)
    seen = "once" if worst.name == "1" else f"{worst.name} times"
    verdict: Literal["poor", "doubtful"] = "poor" if p_value < _POOR else "doubtful"
    statement = (
        f"The fit is {verdict} (chi-squared test, p < {_POOR if verdict == 'poor' else _DOUBTFUL}): {worst.observed} "
        f"{things} were seen {seen}, where the model expects {worst.expected}. "
        "The interval assumes the model, so it may miss the truth."
    )
    return Adequacy(verdict, statement, tuple(classes))
