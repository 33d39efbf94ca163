"""Empirical Bayes for counts: how many claims to expect of a policy, given those that it had."""

from typing import Any, Literal

from finetti.numeric.compiler.precision import Settings
from finetti.numeric.empirical.result import EmpiricalBayes
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula

DIGITS = 10
MAX_DIGITS = 1000
TIMEOUT = 60.0


def empirical_bayes(
    data: Any,
    layout: Literal["table", "policies"] | None = None,
    *,
    claims: str | int | None = None,
    policies: str | int | None = None,
    open_class: int | None = None,
    hyperprior: Any = None,
    digits: int = DIGITS,
    timeout: float | None = TIMEOUT,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> EmpiricalBayes:
    """Robbins' estimator, the gamma fit and Dolera's exponential estimator, from how many policies had k claims.

    `data` is a mapping from claims to policies, a list that starts at 0 claims, a Series, a DataFrame or a file's path.
    `claims` and `policies` name its columns. `open_class` is the number of claims to assume in a class such as 7+.
    `hyperprior` is a density in beta, the parameter of the exponential law of the rates.

    >>> found = empirical_bayes({0: 80, 1: 14, 2: 4, 3: 2}, digits=4)
    >>> found.robbins[1], found.gamma[1], found.exponential[1]
    (0.5714, 0.5278, 0.4375)
    """
    # Loaded here, so that `import finetti` is no slower.
    from finetti.numeric.empirical.estimates import estimated
    from finetti.reading.claim_counts import ClaimChoices, read_claims
    from finetti.reading.numerals import MAX_COUNT
    from finetti.reading.sources import Source

    if layout not in (None, "table", "policies"):
        raise BadInput(f"the layout is table or policies, not {layout!r}")
    counted(digits, "digits", 1, MAX_DIGITS)
    if open_class is not None:
        counted(open_class, "open_class", 0, MAX_COUNT)
    settings, density = Settings(int(digits), timeout, "auto"), None if hyperprior is None else as_formula(hyperprior)
    choices = ClaimChoices(layout, claims, policies, None if open_class is None else int(open_class))
    reading = read_claims(Source(data, sheet, delimiter, decimal, encoding), choices)
    return estimated(reading.counts, density, settings, reading.description, reading.notes)
