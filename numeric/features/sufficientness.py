"""Which statistics of a sample a prediction depends on: Johnson's sufficientness, for features and for species."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement

import sympy

from finetti.numeric.features.intensity import SCALING, is_kinked
from finetti.numeric.features.model import FeatureModel
from finetti.numeric.fiducial.work import Work
from finetti.numeric.layout import Grid, Report
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Result, Verdict, point_text, weakest
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.eppf import EPPF, PredictionRule
from finetti.symbolic.partitions.sizes import N, Sizes, added, j, k, n
from finetti.symbolic.search.prover import prove

MAX_SIZE = 9
COUNTS = "counts"
_NAMES = {"new": ("n", "k"), "old": ("n", "k", "m")}
_DIGITS = 8  # a witness needs few, and a double integral is dear


@dataclass(frozen=True)
class Case:
    """A sample of `n` with these counts. `about` is the place among them of the old feature or species in question."""

    n: int
    counts: Sizes
    about: int | None = None

    def statistics(self, names: Sequence[str]) -> tuple[int, ...]:
        known = {"n": self.n, "k": len(self.counts), "m": 0 if self.about is None else self.counts[self.about]}
        return tuple(known[name] for name in names)

    def __str__(self) -> str:
        counts = (f"[{count}]" if place == self.about else str(count) for place, count in enumerate(self.counts))
        return f"n = {self.n}: {', '.join(counts) or 'nothing'}"


@dataclass(frozen=True)
class Witness:
    """Two samples that predict differently, though they agree on the other statistics. `evidence` refutes equality."""

    statistic: str
    samples: tuple[Case, Case]
    evidence: Result


@dataclass(frozen=True)
class Dependence:
    """The `verdict` is on whether the statistics suffice. Each witness shows that one is needed."""

    statistics: tuple[str, ...]
    verdict: Verdict
    method: str
    witnesses: tuple[Witness, ...]


@dataclass(frozen=True, repr=False)
class Sufficientness(Report):
    """What the prediction of something `new` depends on, and that of an `old` feature or species."""

    new: Dependence
    old: Dependence

    def _headline(self) -> tuple[str, list[str]]:
        def line(name: str, part: Dependence) -> str:
            listed = "the counts themselves" if COUNTS in part.statistics else ", ".join(part.statistics)
            return f"{name}: {listed or 'nothing'} ({part.verdict}: {part.method})"

        title = "The prediction depends on (n individuals, k kinds, the count m of the one in question)"
        return title, [line("new", self.new), line("old", self.old)]

    def _sections(self) -> list[tuple[str, Grid]]:
        rows: Grid = []
        for name, part in (("new", self.new), ("old", self.old)):
            for witness in part.witnesses:
                found = witness.evidence.counterexample
                assert found
                one, other = map(str, witness.samples)
                rows.append((name, witness.statistic, one, found.lhs, other, found.rhs, point_text(found.point)))
        header = ("part", "needs", "sample", "gives", "sample", "gives", "at" * any(row[-1] for row in rows))
        return [("Witnesses, with m in brackets:", [header, *rows])] if rows else []


@dataclass
class _Search:
    """`value` is None for a sample that cannot occur. `possible` keeps a witness away from parameters that bar it."""

    work: Work
    domain: Domain
    cases: Sequence[Case]
    value: Callable[[Case], Formula | None]
    possible: Callable[[Case], Sequence[Formula]] = lambda _: ()
    doubt: str = ""

    def _differ(self, one: Case, other: Case) -> Result | None:
        left, right = self.value(one), self.value(other)
        if left == right:
            return None
        domain = Domain((*self.domain.conditions, *self.possible(one), *self.possible(other)))
        stated = claim((left, right), domain)
        if not stated.statement.has(nodes.Integral) and prove(stated, lambda: None, True):
            return None
        with suppress(BadInput):  # no parameters allow both samples
            result = self.work.tried("", "=", stated.lhs, stated.rhs, domain)
            self.doubt = self.doubt or result.reason * (result.verdict is Verdict.UNDECIDED)
            return result if result.counterexample else None
        return None

    def witness(self, statistic: str, others: Sequence[str]) -> Witness | None:
        firsts: dict[tuple[int, ...], Case] = {}
        for case in self.cases:
            if self.doubt:
                break
            if self.value(case) is not None:
                first = firsts.setdefault(case.statistics(others), case)
                if first is not case and (evidence := self._differ(first, case)) is not None:
                    return Witness(statistic, (first, case), evidence)
        return None

    def dependence(self, names: Sequence[str], known: Dependence | None, whole: bool) -> Dependence:
        """From statistics that are `known` to suffice, or else from the names. Only a `whole` search may drop one."""
        tried = Dependence(tuple(names), Verdict.VERIFIED, f"every sample of up to {self.cases[-1].n}", ())
        if known is None and (found := self.witness(COUNTS, names)):
            return Dependence((COUNTS,), Verdict.PROVED, "by a witness", (found,))
        if known is None and not whole:
            return Dependence((COUNTS,), Verdict.UNDECIDED, f"no witness was found; {self.doubt}".strip("; "), ())
        best = tried if known is None else known
        for name in best.statistics[::-1]:
            others = tuple(other for other in best.statistics if other != name)
            if found := self.witness(name, others):
                best = replace(best, witnesses=(found, *best.witnesses))
            elif whole and not self.doubt:
                best = replace(tried, statistics=others, witnesses=best.witnesses)
            else:
                return replace(
                    best, verdict=Verdict.UNDECIDED, method=f"{name} may not be needed; {self.doubt}".strip("; ")
                )
        return replace(best, verdict=Verdict.UNDECIDED, method=self.doubt) if self.doubt else best


def _about_each(cases: Sequence[Case]) -> list[Case]:
    return [replace(case, about=place) for case in cases for place in range(len(case.counts))]


def of_features(model: FeatureModel, timeout: float | None) -> Sufficientness:
    """Theorems 1 to 4 say what suffices. The witnesses are among samples of up to three, and compare means."""
    jumps, work = model.jumps, Work(timeout)
    work.settings = replace(work.settings, digits=_DIGITS)
    counts = (
        (size, combinations_with_replacement(range(1, size + 1), kinds)) for kinds in (1, 2) for size in (1, 2, 3)
    )
    cases = [Case(size, each) for size, listed in counts for each in listed]

    @cache
    def value(case: Case) -> Formula:
        prediction = model.predict(case.n, case.counts)
        return prediction.new.mean if case.about is None else prediction.old[case.about]

    new = old = None
    if not jumps.is_entangled:
        verdict = weakest(check for check in model.checks if check.claim.label in SCALING)
        effect = "leaves the intensity as it is" if jumps.scale == 1 else "only multiplies the intensity"
        method = f"the largest jump {effect}" if jumps.largest else "the measure is completely random"
        new = Dependence(("n",) if jumps.scale == 1 else ("n", "k"), verdict, method, ())
        old = Dependence(("n", "m"), verdict, method, ())
    return Sufficientness(
        _Search(work, model.domain, cases, value).dependence(_NAMES["new"], new, False),
        _Search(work, model.domain, _about_each(cases), value).dependence(_NAMES["old"], old, False),
    )


def _orders(up_to: int) -> Iterator[Case]:
    """Block sizes in order of appearance, since a rule need not be exchangeable."""
    level: list[Sizes] = [(1,)]
    for size in range(1, up_to + 1):
        yield from (Case(size, sizes) for sizes in level)
        level = [*dict.fromkeys(added(sizes, block) for sizes in level for block in range(len(sizes) + 1))]


def _written_in(formula: Formula, verdict: Verdict) -> Dependence | None:
    own = sympy.Dummy()
    symbols = nodes.replaced(formula, {nodes.Entry(n, j): own}).free_symbols
    if symbols & {n, j} or verdict not in (Verdict.PROVED, Verdict.VERIFIED):
        return None
    names = tuple(name for name, symbol in (("n", N), ("k", k), ("m", own)) if symbol in symbols)
    return Dependence(names, verdict, "its formula holds no other statistic", ())


def of_species(model: EPPF | PredictionRule, up_to: int, timeout: float | None) -> Sufficientness:
    counted(up_to, "up_to", 5, MAX_SIZE)
    rule, work = model.prediction_rule() if isinstance(model, EPPF) else model, Work(timeout)
    old = new = None
    with suppress(BadInput):  # a Python function has no formulas
        verdicts = [Verdict.PROVED] * 2
        if isinstance(model, EPPF) and any(_written_in(formula, Verdict.PROVED) for formula in rule.formulas):
            verdicts = [work.tried("", "=", c.lhs, c.rhs, c.domain).verdict for c in model.predicts(rule)]
        old, new = map(_written_in, rule.formulas, verdicts)

    @cache
    def chance(sizes: Sizes) -> Formula:
        return model(*sizes) if isinstance(model, EPPF) else reached(sizes)

    def reached(sizes: Sizes) -> Formula:
        """The sum over all orders of arrival."""
        earlier = [(sizes[:-1], len(sizes) - 1)] * (sizes[-1] == 1)
        earlier += [((*sizes[:i], size - 1, *sizes[i + 1 :]), i) for i, size in enumerate(sizes) if size > 1]
        steps = (chance(before) * chances(before)[block] for before, block in earlier if before and chance(before) != 0)
        return sympy.S.One if sizes == (1,) else sympy.Add(*steps)

    @cache
    def chances(sizes: Sizes) -> tuple[Formula, ...]:
        return rule(*sizes)

    def value(case: Case) -> Formula | None:
        with suppress(Undefined):
            if chance(case.counts) != 0:
                return chances(case.counts)[-1 if case.about is None else case.about]
        return None

    def possible(case: Case) -> list[Formula]:
        found = chance(case.counts)
        return (
            [nodes.Compare("!=", as_formula(found), 0)] if found.free_symbols and found.is_rational_function() else []
        )

    def whole(known: Dependence | None, place: int) -> bool:
        """A formula by cases may need a statistic only in larger samples."""
        return known is None or not is_kinked(rule.formulas[place])

    cases = [*_orders(up_to)]
    return Sufficientness(
        _Search(work, rule.domain, cases, value, possible).dependence(_NAMES["new"], new, whole(new, 1)),
        _Search(work, rule.domain, _about_each(cases), value, possible).dependence(_NAMES["old"], old, whole(old, 0)),
    )
