"""Steps on formulas, each of which leaves a checked claim behind."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import methodcaller

import sympy

from finetti.numeric.checker.guesses import best_guess
from finetti.numeric.checker.verdict import results
from finetti.numeric.clock import Clock
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Result, Verdict, point_text
from finetti.symbolic.errors import BadInput, OutOfReach, TimedOut
from finetti.symbolic.fiducial.proposals import Proposer
from finetti.symbolic.fiducial.ranges import Range, gathered, range_of, step_of
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.search.deriving import Deriver

ZERO, ONE = sympy.S.Zero, sympy.S.One
Ask = Callable[[Proposer], Iterable[Formula]]  # as a `methodcaller` it can be pickled, and needs no new process
_DIGITS = 20
_JUMPS = ("floor", "ceiling", "sign")


def holds(result: Result) -> bool:
    return result.verdict in (Verdict.PROVED, Verdict.VERIFIED)


def witness(result: Result, name: str) -> str:
    """Such as "at x = 1 its slope is -2", for a refuted claim whose left side has that name."""
    assert result.counterexample
    point, value = result.counterexample.point, result.counterexample.lhs
    return f"at {point_text(point)} " * bool(point) + f"{name} {'is ' * (value != 'diverges')}{value}"


def _has_cases(formula: Formula) -> bool:
    return formula.has(nodes.Cases) or any(call.name in _JUMPS for call in formula.atoms(nodes.Call))


def derivative(formula: Formula, variable: Formula) -> Formula:
    return nodes.Derivative(formula, variable, 1, variable)


def _so_far(ask: Ask, domain: Domain, seconds: float | None) -> Iterator[list[Formula]]:
    found: list[Formula] = []
    yield found
    for proposal in ask(Proposer(domain, Clock(seconds).tick)):
        yield (found := [*found, proposal])


def _until_refuted(stated: Claim, settings: Settings) -> Iterator[Result]:
    for result in results(stated, settings, None):
        yield result
        if result.verdict is Verdict.REFUTED:
            return


class Work:
    """`checks` gathers the claims on which the outcome rests. The time limit is that of each step."""

    def __init__(self, timeout: float | None, *earlier: Result) -> None:
        self.settings, self.checks = Settings(_DIGITS, timeout, "auto"), list(dict.fromkeys(earlier))

    def range(self, variable: Formula, domain: Domain) -> Range:
        return range_of(variable, domain, Clock(self.settings.timeout).tick)

    def tried(self, label: str, relation: str, left: Formula, right: Formula, domain: Domain) -> Result:
        """Checked and not kept. A false claim is to be expected here, so no typo is looked for."""
        stated = claim(nodes.Compare(relation, left, right), domain, label=label)
        try:
            return last_within(self.settings.timeout, partial(_until_refuted, stated, self.settings))
        except (OutOfReach, TimedOut) as error:
            return Result(stated, Verdict.UNDECIDED, "", str(error))

    def require(self, result: Result, fault: str, name: str) -> None:
        if result.verdict is Verdict.REFUTED:
            raise BadInput(f"{fault}: {witness(result, name)}")
        self.checks.append(result)

    def proposed(self, domain: Domain, ask: Ask) -> list[Formula]:
        """As many as come in a third of the time."""
        seconds = self.settings.timeout and self.settings.timeout / 3
        with suppress(OutOfReach, TimedOut):
            return last_within(seconds, partial(_so_far, ask, domain, seconds))
        return []

    def _first_equal(self, label: str, formula: Formula, forms: Iterable[Formula], domain: Domain) -> Formula:
        for form in forms:
            if holds(result := self.tried(label, "=", formula, form, domain)):
                self.checks.append(result)
                return form
            if result.verdict is Verdict.UNDECIDED:
                break
        return formula

    def shortened(self, label: str, formula: Formula, domain: Domain, thorough: bool = True) -> Formula:
        forms = self.proposed(domain, methodcaller("forms", formula, thorough))
        return self._first_equal(label, formula, forms[::-1], domain)

    def integrated(self, label: str, integral: Formula, domain: Domain) -> Formula:
        """In closed form, if one is found that holds."""
        found = best_guess(claim((integral, integral), domain), Deriver.closed_form, self.settings)
        if found.expression is None:
            forms = self.proposed(domain, methodcaller("integrals", integral))
            return self._first_equal(label, integral, forms, domain)
        self.checks.append(replace(found, claim=replace(found.claim, label=label)))
        return found.expression

    def rises(self, name: str, variable: Formula, change: Formula, domain: Domain, what: str = "its slope") -> bool:
        """Whether a formula rises or falls, by the sign of a measure of its change. It must do one of the two."""
        tries = []
        for relation, verb in ((">=", "rises"), ("<=", "falls")):
            tries.append(self.tried(f"{name} {verb} with {variable}", relation, change, ZERO, domain))
            if holds(tries[-1]):
                break
        standing = [result for result in tries if holds(result)] or [r for r in tries if not r.counterexample]
        if not standing:
            where = ", but ".join(witness(result, what) for result in tries)
            raise BadInput(f"{name} is not monotone in {variable}: {where}; narrow the conditions")
        if len(standing) > 1:
            raise OutOfReach(f"it is not known whether {name} is monotone in {variable}: {tries[0].reason}")
        self.checks += standing
        return standing[0] is tries[0]

    def size(self, name: str, variable: Formula, slope: Formula, domain: Domain) -> tuple[bool, Formula]:
        """Whether the formula with this slope rises, and the slope without its sign."""
        rises = self.rises(name, variable, slope, domain)
        return rises, slope if rises else self.shortened("a change of sign", nodes.minus(slope), domain, thorough=False)

    def slope(self, name: str, formula: Formula, variable: Formula, domain: Domain) -> tuple[bool, Formula]:
        slope = self.shortened(f"the derivative of {name} in {variable}", derivative(formula, variable), domain)
        return self.size(name, variable, slope, domain)

    def ends(self, cdf: Formula, rises: bool, span: Range, fault: str) -> None:
        v, values = span.variable, (ZERO, ONE) if rises else (ONE, ZERO)
        for limit, end, value in zip(span.limits(cdf), (span.lower, span.upper), values, strict=True):
            result = self.tried(f"the CDF tends to {value} as {v} tends to {end}", "=", limit, value, span.rest)
            self.require(result, f"{fault}, as the CDF does not tend to {value} when {v} tends to {end}", "the limit")

    def sweeps(self, cdf: Formula, rises: bool, density: Formula, span: Range, domain: Domain, fault: str) -> None:
        """Require that a monotone CDF, whose slope has this size, runs between 0 and 1 with no pole and no jump."""
        self.ends(cdf, rises, span, fault)
        self.unbroken("the CDF", cdf if rises else nodes.minus(cdf), density, span.variable, domain, fault)

    def unbroken(self, name: str, rising: Formula, slope: Formula, v: Formula, domain: Domain, fault: str) -> None:
        """A formula with a positive slope may still fall across a pole, as the tangent does, or jump."""
        valued = self.tried("", "=", rising, rising, domain)
        if valued.verdict is Verdict.PROVED and not valued.excluded and not _has_cases(rising):
            return
        step, later, pairs = step_of(rising, v, domain)
        result = self.tried(f"{name} has no pole in {v}", ">=", step, ZERO, pairs)
        self.require(result, f"{name} is not monotone in {v}", "its step")
        result = self.tried(f"{name} has no jump in {v}", "=", step, gathered(slope, v, later), pairs)
        self.require(result, f"{fault}, as {name} jumps", "its step")
