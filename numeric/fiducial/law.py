"""The law of one continuous variable, as a formula that may hold other symbols."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy

from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.fiducial.quantiles import Crossing
from finetti.numeric.fiducial.scales import changed_scale
from finetti.numeric.fiducial.work import ONE, ZERO, Work, derivative
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Result, Verdict, point_text, weakest
from finetti.symbolic.errors import BadInput, Divergent
from finetti.symbolic.fiducial.ranges import Range, joined, opened
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill

DIGITS = 30
TIMEOUT = 60.0

Values = Mapping[Any, Any] | None


def named(thing: Any) -> Formula:
    if not (symbol := as_formula(thing)).is_Symbol:
        raise BadInput(f"{thing} is not the name of a variable; give a name such as 'y'")
    return symbol


def read(thing: Any, given: Any) -> tuple[Formula, Domain]:
    """A formula with its conditions, those of its SymPy symbols included; or the density of a law with its own."""
    if isinstance(thing, ContinuousLaw):
        return thing.density, joined(thing.domain.conditions, read(ZERO, given)[1].conditions)
    itself = claim((thing, thing), given)
    try:
        as_sympy(itself.lhs)
    except BadInput:  # a number that is too large to write out
        raise
    except Exception:  # SymPy only proposes, so it need not accept the formula
        pass
    return itself.lhs, joined(itself.domain.conditions)


@dataclass(frozen=True, repr=False)
class ContinuousLaw:
    """`density` and `cdf` hold on `domain`. `checks` are the claims behind them. An improper law has no `cdf`."""

    density: Formula
    cdf: Formula | None
    support: Range
    domain: Domain
    checks: tuple[Result, ...]
    timeout: float | None

    @property
    def variable(self) -> Formula:
        return self.support.variable

    @property
    def verdict(self) -> Verdict:
        """The weakest among the checks."""
        return weakest(self.checks)

    def expectation(self, formula: Any) -> Formula:
        """The integral of the formula against the density, for `closed_form`, `evaluate` or a claim."""
        self._proper()
        return self.support.integral(nodes.times(as_formula(formula), self.density))

    def at(self, values: Mapping[Any, Any]) -> "ContinuousLaw":
        """The law with numbers for some of its other symbols."""
        work, table = self._work(), self._table(values, every=False)
        facts = (nodes.substitute(fact, table) for fact in self.domain.facts())
        domain = joined(fact for fact in facts if fact.free_symbols)
        density = work.shortened("the density at these values", nodes.substitute(self.density, table), domain)
        law = built(work, density, work.range(self.variable, domain), domain)
        return replace(law, cdf=None if self.cdf is None else nodes.substitute(self.cdf, table))

    def renamed(self, variable: Any) -> "ContinuousLaw":
        """The same law for another variable, such as a second observation."""
        new = self._new(variable)
        table = {self.variable: new}
        cdf = None if self.cdf is None else nodes.substitute(self.cdf, table)
        domain = joined(nodes.substitute(condition, table) for condition in self.domain.conditions)
        support = replace(self.support, variable=new)
        return ContinuousLaw(nodes.substitute(self.density, table), cdf, support, domain, self.checks, self.timeout)

    def rescaled(self, equation: Any, variable: Any, given: Any = ()) -> "ContinuousLaw":
        """The law of a new variable, which an equation ties to this one. `given` may pick its range."""
        work, new = self._work(), self._new(variable)
        density, support, domain = changed_scale(work, self.density, self.support, claim(equation, given), new)
        return built(work, density, support, domain, proper=self.cdf is not None)

    def updated(self, likelihood: Any, given: Any = ()) -> "ContinuousLaw":
        """The posterior, with this law as the prior. The likelihood is a formula, or the law of an observation."""
        work, (factor, conditions) = self._work(likelihood), read(likelihood, given)
        domain = opened(joined(self.domain.conditions, conditions.conditions), self.variable)
        if isinstance(likelihood, ContinuousLaw):
            self._new(likelihood.variable)
            self._within(work, likelihood, joined(self.domain.conditions, read(ZERO, given)[1].conditions))
        else:
            result = work.tried("the likelihood is not negative", ">=", factor, ZERO, domain)
            work.require(result, "the likelihood is negative", "it")
        support, joint = work.range(self.variable, domain), nodes.times(self.density, factor)
        total = _normalizer(work, support.integral(joint), support.rest)
        return built(work, work.shortened("the posterior", nodes.Over(joint, total), domain), support, domain)

    def predictive(self, observation: "ContinuousLaw") -> "ContinuousLaw":
        """The law of an observation whose own law depends on this variable, which is integrated out."""
        domain, work = self._with(observation), self._work(observation)
        self._within(work, observation, self.domain)
        return self._marginal(work, nodes.times(self.density, observation.density), domain, observation.variable)

    def plus(self, other: "ContinuousLaw", variable: Any) -> "ContinuousLaw":
        """The law of the sum of this variable and an independent one."""
        if isinstance(other, ContinuousLaw) and other.variable == self.variable:
            other = other.renamed(nodes.fresh("y", self._symbols() | other._symbols() | {named(variable)}))
        domain, total = self._with(other), other._new(self._new(variable))
        if self.variable in other._symbols():
            raise BadInput(f"the law of {other.variable} depends on {self.variable}, so the two are not independent")
        table = {other.variable: nodes.difference(total, self.variable)}
        joint = nodes.times(self.density, nodes.substitute(other.density, table))
        return self._marginal(
            self._work(other), joint, joined(nodes.substitute(c, table) for c in domain.conditions), total
        )

    def pdf(self, value: Any, at: Values = None, digits: int = DIGITS, timeout: float | None = TIMEOUT) -> Evaluation:
        """The density at a value. `at` has a number for each of the other symbols."""
        return self._value(self._extended(self.density, ZERO, value), at, digits, timeout)

    def below(self, value: Any, at: Values = None, digits: int = DIGITS, timeout: float | None = TIMEOUT) -> Evaluation:
        """The probability that the variable is below a value."""
        return self._value(self._extended(self._proper(), ONE, value), at, digits, timeout)

    def mean(self, at: Values = None, digits: int = DIGITS, timeout: float | None = TIMEOUT) -> Evaluation:
        try:
            return self._value(self.expectation(self.variable), at, digits, timeout)
        except Divergent as error:
            raise Divergent(f"{self.variable} has no mean: {error}") from None

    def quantile(
        self, level: Any, at: Values = None, digits: int = DIGITS, timeout: float | None = TIMEOUT
    ) -> Evaluation:
        """The value below which the variable lies with this probability."""
        settings, table = Settings(digits, timeout, "auto"), self._table(at)
        excess = nodes.substitute(nodes.difference(_level(level), self._proper()), table)
        lower, upper = (nodes.substitute(end, table) for end in (self.support.lower, self.support.upper))
        span = replace(self.support, lower=lower, upper=upper)
        return last_within(timeout, lambda: [Crossing(excess, span, settings).found()])

    def interval(
        self, level: Any = "0.95", at: Values = None, digits: int = DIGITS, timeout: float | None = TIMEOUT
    ) -> tuple[Evaluation, Evaluation]:
        """The interval that has this probability, and equal tails."""
        low, high = (self.quantile(fill(f"(1 {sign} c)/2", c=_level(level)), at, digits, timeout) for sign in "-+")
        return low, high

    def _work(self, other: Any = None) -> Work:
        return Work(self.timeout, *self.checks, *(other.checks if isinstance(other, ContinuousLaw) else ()))

    def _symbols(self) -> set[Formula]:
        return {self.variable, *sympy.Tuple(self.density, *self.domain.conditions).free_symbols}

    def _new(self, variable: Any) -> Formula:
        if (new := named(variable)) in self._symbols():
            raise BadInput(f"{new} already stands in the law of {self.variable}; choose another name")
        return new

    def _proper(self) -> Formula:
        if self.cdf is None:
            raise BadInput(f"the law of {self.variable} is improper, so it gives no probabilities; update it first")
        return self.cdf

    def _with(self, other: "ContinuousLaw") -> Domain:
        if not isinstance(other, ContinuousLaw):
            raise BadInput("the other variable needs a law, such as continuous_law(density, variable='y', given=...)")
        self._proper()
        other._proper()
        self._new(other.variable)
        return joined(self.domain.conditions, other.domain.conditions)

    def _within(self, work: Work, model: "ContinuousLaw", domain: Domain) -> None:
        """Require that the model is defined for every value that this variable takes."""
        t, facts = self.variable, model.support.rest.facts()
        domain = joined(domain.conditions, (fact for fact in facts if t not in fact.free_symbols))
        needed, own = work.range(t, joined(domain.conditions, facts)), self.support
        for mine, theirs, relation in ((own.lower, needed.lower, ">="), (own.upper, needed.upper, "<=")):
            if mine != theirs:
                result = work.tried(f"the law of {model.variable} holds for every {t}", relation, t, theirs, domain)
                work.require(
                    result,
                    f"the law of {model.variable} needs {t} {relation[0]} {theirs}, and the prior goes beyond",
                    "it",
                )

    def _marginal(self, work: Work, joint: Formula, domain: Domain, variable: Formula) -> "ContinuousLaw":
        span, label = work.range(self.variable, domain), f"the density of {variable}"
        density = work.shortened(label, work.integrated(label, span.integral(joint), span.rest), span.rest)
        support = work.range(variable, span.rest)
        return built(work, density, support, joined(support.rest.conditions, support.conditions()))

    def _table(self, at: Values, every: bool = True) -> dict[Formula, Formula]:
        if not isinstance(at, Mapping | None):
            raise BadInput(f"values come as a mapping from symbols to numbers, such as {{'x': 2}}, not as {at!r}")
        table = {named(symbol): as_formula(value) for symbol, value in (at or {}).items()}
        needed = self._symbols() - {self.variable}
        if set(table) - needed or (every and needed - set(table)) or any(v.free_symbols for v in table.values()):
            names = ", ".join(sorted(map(str, needed)))
            raise BadInput(f"give a number for {'each' if every else 'some'} of ({names}), and for nothing else")
        for condition in self.support.rest.facts():
            if condition.free_symbols <= set(table) and not _is_true(nodes.substitute(condition, table)):
                raise BadInput(f"these values do not meet the condition {condition}; choose ones that do")
        return table

    def _extended(self, inside: Formula, above: Formula, value: Any) -> Formula:
        point, ends = as_formula(value), (("<", self.support.lower, ZERO), (">", self.support.upper, above))
        if nodes.is_infinite(point) or point.free_symbols - (self._symbols() - {self.variable}):
            raise BadInput(f"the value of {self.variable} must be a finite number, not {point}")
        edge = "=" * (above == 1)  # a distribution function is known at the ends, where its formula may have no value
        outside = [(y, nodes.Compare(side + edge, point, end)) for side, end, y in ends if not nodes.is_infinite(end)]
        return nodes.Cases(*outside, (nodes.substitute(inside, {self.variable: point}), nodes.All()))

    def _value(self, formula: Formula, at: Values, digits: int, timeout: float | None) -> Evaluation:
        function = Evaluator(nodes.substitute(formula, self._table(at)), [], Settings(digits, timeout, "auto"))
        return last_within(timeout, lambda: [function.detailed()])

    def _title(self) -> str:
        return f"{'improper ' * (self.cdf is None)}density of {self.variable}"

    def __repr__(self) -> str:
        lines = [f"{self._title()}: {self.density}", *[f"given: {self.domain}"] * bool(self.domain.conditions)]
        lines += [
            f"{check.verdict}: {check.claim.label}" + f" ({check.reason})" * (check.verdict is Verdict.UNDECIDED)
            for check in self.checks
            if check.verdict is not Verdict.PROVED
        ] or ["every step is proved"]
        return "\n  ".join(dict.fromkeys(lines))

    def _repr_latex_(self) -> str:
        from finetti.symbolic.latex.display import Typesetter
        from finetti.symbolic.latex.layout import flat

        setter = Typesetter(ems=None)
        parts = [f"p({setter.formula(self.variable)}) = {setter.formula(self.density)}"]
        parts += [flat(setter.listed(self.domain.conditions)), rf"\text{{({self.verdict})}}"]
        return "$\\displaystyle " + r" \qquad ".join(filter(None, parts)) + "$"


def _normalizer(work: Work, integral: Formula, domain: Domain) -> Formula:
    """A closed form is not compared at its poles, and 1/(a divergent integral) is 0, so both are looked for here."""
    total = work.integrated("the normalizing constant", integral, domain)
    if total == integral or work.checks[-1].verdict is not Verdict.PROVED or work.checks[-1].excluded:
        result = work.tried("the posterior is proper", "<", integral, sympy.oo, domain)
        work.require(result, "the posterior is improper", "the integral of prior times likelihood")
    if found := work.tried("", ">", total, ZERO, domain).counterexample:
        at = f", at {point_text(found.point)}" * bool(found.point)
        raise BadInput(f"the likelihood is 0 wherever the prior has mass{at}; check the data, or widen the prior")
    return total


def _is_true(condition: Formula) -> bool:
    indicator = nodes.Cases((ONE, condition), (ZERO, nodes.All()))
    return bool(Evaluator(indicator, [], Settings(1, TIMEOUT, "auto"))())


def _level(level: Any) -> Formula:
    p = as_formula(level)
    if p.free_symbols or not _is_true(nodes.All(nodes.Compare("<", 0, p), nodes.Compare("<", p, 1))):
        raise BadInput(f"a level is a number between 0 and 1, not {p}")
    return p


def built(work: Work, density: Formula, support: Range, domain: Domain, *, proper: bool = True) -> ContinuousLaw:
    cdf = support.integral_so_far(density) if proper else None
    return ContinuousLaw(density, cdf, support, domain, tuple(work.checks), work.settings.timeout)


def from_density(work: Work, density: Formula, variable: Formula, domain: Domain, proper: bool) -> ContinuousLaw:
    support = work.range(variable, domain := opened(domain, variable))
    work.require(
        work.tried("the density is not negative", ">=", density, ZERO, domain), "the density is negative", "it"
    )
    if proper:
        result = work.tried("the density integrates to one", "=", support.integral(density), ONE, support.rest)
        fault = f"the density does not integrate to one over {support.lower} < {variable} < {support.upper}"
        work.require(result, fault, "its integral")
    return built(work, density, support, domain, proper=proper)


def from_cdf(work: Work, cdf: Formula, variable: Formula, domain: Domain) -> ContinuousLaw:
    support = work.range(variable, domain := opened(domain, variable))
    density = work.shortened("the density", derivative(cdf, variable), domain)
    result = work.tried(f"the CDF rises with {variable}", ">=", density, ZERO, domain)
    work.require(result, f"the CDF does not rise with {variable}", "its slope")
    work.sweeps(cdf, True, density, support, domain, "the density does not integrate to one")
    return replace(built(work, density, support, domain), cdf=cdf)
