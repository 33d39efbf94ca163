"""Finding another form of an expression. Each function returns the claim that the two are equal, checked."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from finetti.numeric.checker.guesses import best_guess
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.search.deriving import Deriver, Guess

DIGITS = 50
TIMEOUT = 30.0


def _itself(expression: Any, given: Any) -> Claim:
    return claim((expression, expression), given)


def _best(itself: Claim, guesses: Callable[[Deriver], Iterator[Guess]], timeout: float | None) -> Derived:
    return best_guess(itself, guesses, Settings(DIGITS, timeout, "auto"))


def simplify(expression: Any, given: Any = (), *, timeout: float | None = TIMEOUT) -> Derived:
    """The shortest form found of an expression in gamma functions, rising factorials and binomials.

    >>> simplify("rf(a, 2*n)/rf(a/2, n)", given="n in Naturals0").expression
    4**n*rf(a/2 + 1/2, n)
    """
    return _best(_itself(expression, given), Deriver.simplify, timeout)


def closed_form(expression: Any, given: Any = (), *, timeout: float | None = TIMEOUT) -> Derived:
    """The expression without its sums, series, integrals and limits.

    >>> closed_form("Sum(binomial(n, j)^2, (j, 0, n))").expression
    binomial(2*n, n)
    """
    return _best(_itself(expression, given), Deriver.closed_form, timeout)


def hypergeometric(expression: Any, given: Any = (), *, timeout: float | None = TIMEOUT) -> Derived:
    """The expression with its sums, series and integrals as values of `hyper` and of its derivatives."""
    return _best(_itself(expression, given), Deriver.hypergeometric, timeout)


def recurrence(expression: Any, index: Any = None, given: Any = (), *, timeout: float | None = TIMEOUT) -> Derived:
    """The expression through its values at index - 1, index - 2, ... The index may be left out if only one can be."""
    itself = _itself(expression, given)
    integers = sorted(itself.domain.integers() & itself.lhs.free_symbols, key=str)
    if index is None and len(integers) != 1:
        raise BadInput(
            f"say which symbol the recurrence is in{': ' * bool(integers)}{' or '.join(map(str, integers))}"
            " (with --in, or index=)"
        )
    n = integers[0] if index is None else as_formula(index)
    if n not in itself.lhs.free_symbols - nodes.families(itself.lhs):
        raise BadInput(f"{n} is not a free symbol of the expression; name one that is")
    if n not in integers:
        itself = replace(
            itself, domain=replace(itself.domain, assumed=(*itself.domain.assumed, nodes.Member(n, "Naturals")))
        )
    return _best(itself, lambda deriver: deriver.recurrence(n), timeout)
