"""Checking claims, derivations and prediction rules."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from finetti.numeric import draws, replicates
from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Backend, Settings
from finetti.numeric.extrapolated import extrapolated
from finetti.numeric.partitions.exchangeability import Exchangeability, exchangeability
from finetti.numeric.printed import compared
from finetti.numeric.workers import mapped
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.derivation import Derivation, Step
from finetti.symbolic.claims.domain import as_conditions
from finetti.symbolic.claims.result import CheckedDerivation, CheckedStep, Measured, Result
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.parse import is_latex
from finetti.symbolic.partitions.eppf import PredictionRule

DIGITS = 50
TIMEOUT = 20.0


@dataclass(frozen=True)
class Stage:
    """Work that is no claim, such as the deriving of a paper."""

    label: str


# Told of each claim or stage as its turn comes: how many came before it, how many there are, and which it is.
Progress = Callable[[int, int, Claim | Stage], None]


def check(
    statement: Any, given: Any = (), *, digits: int = DIGITS, timeout: float | None = TIMEOUT, backend: Backend = "auto"
) -> Result:
    """Prove a claim, or hunt for a counterexample, on the domain that `given` describes.

    The statement is text, a SymPy relation, a pair of equal sides or a `Claim`.

    >>> check("gamma(x + 1) = x*gamma(x)", given=["x > 0"]).verdict
    'proved'
    """
    return decide(claim(statement, given), Settings(digits, timeout, backend))


def links(statement: str, given: Any, notation: Mapping[str, str]) -> list[Claim]:
    """The claim; or, if it is a chain in LaTeX, its links."""
    if not is_latex(statement):
        return [claim(statement, given)]
    from finetti.symbolic.manuscript.single import latex_claims

    found = latex_claims(statement, as_conditions(given), notation)
    return [replace(link, label=str(number)) for number, link in enumerate(found, 1)] if found[1:] else found


def check_derivation(
    derivation: Derivation,
    given: Any = (),
    *,
    digits: int = DIGITS,
    timeout: float | None = TIMEOUT,
    backend: Backend = "auto",
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> CheckedDerivation:
    """Check each claim under its own time limit, in turn or on the executor. `given` is added to every domain."""
    return started(derivation, given, Settings(digits, timeout, backend), executor)(progress)


def _decided(settings: Settings, step: Step) -> Result:
    return decide(step.claim, settings, known_false=step.expected == "fails")


def started(
    derivation: Derivation, given: Any, settings: Settings, executor: Executor | None
) -> Callable[[Progress | None], CheckedDerivation]:
    """The claims are handed to the executor now. What is returned waits for their results."""
    own = [step for step in derivation.steps if isinstance(step, Step)]
    claims = [
        replace(
            claim(step.claim, given) if step.measured is None else step.claim, label=step.claim.label or str(number)
        )
        for number, step in enumerate(own, 1)
    ]
    open_steps = [
        replace(step, claim=stated) for stated, step in zip(claims, own, strict=True) if step.measured is None
    ]
    results = mapped(partial(_decided, settings), open_steps, executor)

    def finished(progress: Progress | None) -> CheckedDerivation:
        checked = []
        for done, (step, stated) in enumerate(zip(own, claims, strict=True)):
            if progress:
                progress(done, len(own), stated)
            try:
                result = next(results) if step.measured is None else replace(step.measured, claim=stated)
            except BadInput as error:
                raise BadInput(f"claim {stated.label}: {error}") from None
            checked.append(CheckedStep(step.prose, result, step.expected))
        each = iter(checked)
        steps = tuple(next(each) if isinstance(step, Step) else step for step in derivation.steps)
        return CheckedDerivation(str(derivation.title), str(derivation.source), steps)

    return finished


def as_printed(name: str, variable: str, entries: Mapping[Any, tuple[Evaluation, str]]) -> Measured:
    """Compare a column of a table with its printed decimals. Each value of the variable maps to such a pair.

    >>> from finetti import evaluate
    >>> as_printed("root", "n", {2: (evaluate("sqrt(2)"), "1.414"), 3: (evaluate("sqrt(3)"), "1.733")}).counterexample
    <at n = 3: left 1.73205080756887729352744634151, right 1.733>
    """
    return compared(name, variable, entries)


def in_law(left: Any, right: Any, draw: Callable[[Any], Iterable[Any]], law: Any, *, seed: Any = 0) -> Measured:
    """Test that the random variable named `left` has the law of the one named `right`.

    `draw` takes a NumPy generator and returns independent draws of the left. `law` is a mapping from outcomes to their
    chances, a distribution function, or independent draws of the right.

    >>> in_law("U", "V", lambda random: 1 - random.random(10_000), lambda x: x).verdict
    'simulated'
    """
    return draws.in_law(left, right, draw, law, seed)


def in_mean(
    name: Any,
    value: Any,
    draw: Callable[[Any], Sequence[float]],
    *,
    within: tuple[float, float] | None = None,
    slack: float = 0,
    seed: Any = 0,
) -> Measured:
    """Test that the mean called `name` is `value`, a formula without symbols. `draw` is as for `in_law`.

    `within` are bounds that a draw cannot pass. `slack` allows for the bias of a limit theorem at a finite size.

    >>> in_mean("mean", "1/3", lambda random: random.random(10_000) ** 2, within=(0, 1)).verdict
    'simulated'
    """
    sides = as_formula(name), as_formula(value)
    expected = float(Evaluator(sides[1], (), Settings(17, TIMEOUT, "auto"))())
    return replicates.in_mean(sides, draw(draws.generator(seed)), expected, seed, within, slack)


def tends_to(
    statement: Any, sizes: Iterable[int], at: Mapping[Any, Any] | None = None, *, timeout: float | None = TIMEOUT
) -> Measured:
    """Test `Limit(f, n, oo) = c` at one point of the other symbols, by extrapolating from the values at these sizes.

    >>> tends_to("Limit(harmonic(n) - log(n), n, oo) = EulerGamma", [2**i for i in range(4, 13)]).verdict
    'verified'
    """
    return extrapolated(statement, at or {}, list(sizes), Settings(DIGITS, timeout, "auto"))


def exchangeable(rule: PredictionRule, up_to: int = 6) -> Exchangeability:
    """Decide whether the rule gives every order of arrival the same probability, for samples up to a size."""
    return exchangeability(rule, up_to, Settings(DIGITS, TIMEOUT, "auto"))
