"""Fisher's fiducial argument for one parameter, and Lindley's test of whether it gives a posterior."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import methodcaller

from finetti.numeric.fiducial.law import ContinuousLaw, built
from finetti.numeric.fiducial.work import ONE, ZERO, Work, derivative, holds
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Judged, Result, Verdict, point_text, weakest
from finetti.symbolic.errors import BadInput
from finetti.symbolic.fiducial.ranges import Range, gathered, joined, opened, step_of
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill

_NO_DENSITY = "the fiducial density does not integrate to one"


@dataclass(frozen=True, repr=False)
class LindleyCriterion(Judged):
    """Whether fiducial density over likelihood is a function of the parameter times one of the observation.

    `result` is the check of that. Where it holds, `prior` is the first factor, known up to a constant.
    """

    verdict: Verdict
    result: Result
    prior: Formula | None

    def __repr__(self) -> str:
        if found := self.result.counterexample:
            return "\n  ".join(
                (
                    "refuted: no prior has the fiducial law as its posterior",
                    f"at: {point_text(found.point)}",
                    f"{self.result.claim.label} is {found.lhs} after one observation and {found.rhs} after the other",
                )
            )
        if self.verdict is Verdict.UNDECIDED:
            return f"undecided: whether the fiducial law is a posterior\n  reason: {self.result.reason}"
        prior = "a prior whose formula was not found" if self.prior is None else f"the prior {self.prior}"
        return f"{self.verdict}: the fiducial law is the posterior under {prior}"

    def _repr_markdown_(self) -> str:
        from finetti.symbolic.latex.display import Typesetter

        if self.prior is None:
            return self.result._repr_markdown_()
        return f"**{self.verdict}**: the posterior under the prior ${Typesetter(ems=None).formula(self.prior)}$"


@dataclass(frozen=True, repr=False)
class Fiducial(ContinuousLaw):
    """The fiducial law of a parameter. Its quantiles are the fiducial limits; `model` is the law of the observation."""

    model: ContinuousLaw

    def _title(self) -> str:
        return f"fiducial density of {self.variable}"

    def as_posterior(self) -> LindleyCriterion:
        """Lindley's criterion (J. R. Stat. Soc. B 20, 1958): the prior that gives this law, or a witness of none."""
        work, x, t = self._work(), self.model.variable, self.variable
        ratio = work.shortened(
            "fiducial density over likelihood", nodes.Over(self.density, self.model.density), self.domain
        )
        taken = self._symbols() | self.model._symbols()
        xs, ts = ([nodes.fresh(f"{v}_{i}", taken) for i in (1, 2)] for v in (x, t))

        def at(formula: Formula, i: int, j: int) -> Formula:
            return nodes.substitute(formula, {x: xs[i], t: ts[j]})

        corners = joined(at(c, i, j) for c in self.domain.conditions for i in (0, 1) for j in (0, 1))
        odds = [nodes.Over(at(ratio, i, 0), at(ratio, i, 1)) for i in (0, 1)]
        result = work.tried(f"the prior ratio of {ts[0]} to {ts[1]}", "=", odds[0], odds[1], corners)
        if not holds(result):
            return LindleyCriterion(result.verdict, result, None)
        for prior in self._priors(work, ratio):
            positive = work.tried("the prior is not negative", ">=", prior, ZERO, self.domain)
            same = work.tried("the prior", "=", odds[0], nodes.Over(at(prior, 0, 0), at(prior, 0, 1)), corners)
            if holds(positive) and holds(same):
                return LindleyCriterion(weakest([*work.checks, positive, same]), same, prior)
        return LindleyCriterion(weakest([*work.checks, result]), result, None)

    def _priors(self, work: Work, ratio: Formula) -> Iterator[Formula]:
        """The factors that hold the parameter; or else a constant, or the ratio at one observation."""
        x, t = self.model.variable, self.variable
        factors = work.proposed(self.domain, methodcaller("factor_in", ratio, t))
        yield from (p for p in factors if x not in p.free_symbols)
        yield ONE
        span = work.range(x, self.domain)
        yield work.shortened("the prior", nodes.substitute(ratio, {x: span.chart(ONE)}), span.rest)


def fiducial_law(model: ContinuousLaw, parameter: Formula, observed: Domain) -> Fiducial:
    """The CDF, or its complement, read as a distribution function of the parameter."""
    work, x = model._work(), model.variable
    if parameter not in model._symbols() - {x}:
        others = ", ".join(sorted(map(str, model._symbols() - {x}))) or "none"
        raise BadInput(f"the law of {x} has no parameter {parameter}; its other symbols are: {others}")
    cdf, domain = model._proper(), opened(joined(model.domain.conditions, observed.conditions), x, parameter)
    support = work.range(parameter, domain)
    if isinstance(cdf, nodes.Integral):
        cdf = work.integrated("the CDF", cdf, model.domain)
    if cdf.has(nodes.Integral):
        own, density = _from_integral(work, model, support, domain)
    else:
        rises, density = work.slope("the CDF", cdf, parameter, domain)
        own = cdf if rises else work.shortened("the fiducial CDF", nodes.difference(ONE, cdf), domain, thorough=False)
        work.sweeps(cdf, rises, density, support, domain, _NO_DENSITY)
    return Fiducial(**vars(built(work, density, support, domain)) | {"cdf": own}, model=replace(model, cdf=cdf))


def _from_integral(work: Work, model: ContinuousLaw, span: Range, domain: Domain) -> tuple[Formula, Formula]:
    """Derivatives and limits of an integral are slow, so the checks are on its steps between two parameters."""
    cdf, t = model._proper(), span.variable
    step, later, pairs = step_of(cdf, t, domain)
    for slope in _slopes(work, model, t):
        if holds(
            result := work.tried(f"the derivative of the CDF in {t}", "=", step, gathered(slope, t, later), pairs)
        ):
            work.checks.append(result)
            rises, density = work.size("the CDF", t, work.shortened("the fiducial density", slope, domain), domain)
            total = work.tried("the fiducial density integrates to one", "=", span.integral(density), ONE, span.rest)
            work.require(total, _NO_DENSITY, "its integral")
            return cdf if rises else nodes.difference(ONE, cdf), density
    rises = work.rises("the CDF", t, step, pairs, "its step")
    own = cdf if rises else nodes.difference(ONE, cdf)
    work.ends(cdf, rises, span, _NO_DENSITY)
    return own, derivative(own, t)


def _slopes(work: Work, model: ContinuousLaw, t: Formula) -> Iterator[Formula]:
    """Guesses at the CDF's derivative in t: those of a location, a scale and a rate, and then Leibniz's rule."""
    f, x, scratch = model.density, model.variable, Work(work.settings.timeout)
    for form in ("-f", "-x*f/t", "x*f/t"):
        guess = fill(form, f=f, x=x, t=t)
        if holds(scratch.tried("", "=", derivative(guess, x), derivative(f, t), model.domain)):
            yield guess
    inside = model.support.integral_so_far(scratch.shortened("", derivative(f, t), model.domain))
    if not (guess := scratch.integrated("", inside, model.domain)).has(nodes.Integral):
        yield guess
