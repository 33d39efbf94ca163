"""A feature model, and what can be asked of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from finetti.numeric.features.laws import FeatureCount, FeaturePrediction, whole
from finetti.numeric.features.values import plain
from finetti.numeric.layout import Report
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.claims.result import Result, Verdict, weakest
from finetti.symbolic.errors import BadInput
from finetti.symbolic.features.jumps import ZERO, Jumps, refuse_reserved
from finetti.symbolic.features.posterior import Observed
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_values
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.parameters import is_impossible
from finetti.symbolic.shown import typeset

if TYPE_CHECKING:
    from finetti.numeric.features.sampling import FeatureDraws


def _count(value: Any, size: Formula) -> Formula:
    count = whole(value, "the count of a feature", 1)
    if count.is_Integer and size.is_Integer and count > size:
        raise BadInput(f"a feature cannot be shown by {count} of {size} individuals; each count is from 1 to n")
    return count


@dataclass(frozen=True, repr=False)
class FeatureModel(Report):
    """A completely random measure or a scaled process. `checks` are the claims on which its formulas rest."""

    name: str
    jumps: Jumps
    checks: tuple[Result, ...] = ()

    @property
    def domain(self) -> Domain:
        return self.jumps.domain

    @property
    def verdict(self) -> Verdict:
        """The weakest among the checks."""
        return weakest(self.checks)

    @property
    def intensity(self) -> Formula:
        """The Lévy intensity, in `s`."""
        return plain(self.jumps.levy)

    @property
    def new_mean(self) -> Formula:
        """The Poisson mean of the new features of individual `n` + 1; given the largest jump `a`, if there is one."""
        return plain(nodes.times(self.jumps.new, self.jumps.scale))

    @property
    def old_chance(self) -> Formula:
        """That it shows a feature which `m` of the first `n` show; given the largest jump `a`, if there is one."""
        return plain(self.jumps.old)

    def subs(self, values: Mapping[Any, Any], given: Any = ()) -> "FeatureModel":
        """The model with these values for its parameters. `given` are conditions on any new symbols."""
        table = as_values(values)
        for symbol, value in table.items():
            if symbol not in self.jumps.parameters:
                raise BadInput(f"{symbol} is not a parameter of the model; leave it out")
            refuse_reserved(value)
        conditions = [nodes.substitute(condition, table) for condition in self.domain.conditions]
        conditions += [*as_conditions(given), *(c for value in values.values() for c in assumptions(value))]
        if is_impossible(conditions):
            raise BadInput(f"the parameters must satisfy {self.domain}")
        domain = Domain(tuple(condition for condition in conditions if condition.free_symbols))
        return replace(self, jumps=self.jumps.changed(lambda formula: plain(nodes.substitute(formula, table)), domain))

    def _observed(self, size: Any, counts: Iterable[Any]) -> Observed:
        n = whole(size, "the number of individuals")
        if isinstance(counts, str) or not isinstance(counts, Iterable):
            raise BadInput("the counts are a list: for each feature, how many individuals show it")
        listed = counts.values() if isinstance(counts, Mapping) else counts
        return Observed(self.jumps, n, tuple(_count(count, n) for count in listed))

    def predict(self, n: Any, counts: Iterable[Any] = (), further: Any = 1) -> FeaturePrediction:
        """From n individuals, of whom `counts[i]` show feature i, to the next one and the next `further`."""
        observed, more = self._observed(n, counts), whole(further, "further", 1)
        sample = f"n = {observed.size} with k = {len(observed.counts)}"
        rate = self.jumps.gained(observed.size, more)
        return FeaturePrediction(FeatureCount(f"New features of {more} more, after {sample}", observed, rate), observed)

    def distinct(self, n: Any) -> FeatureCount:
        """The law of the number of features that n individuals show."""
        size = whole(n, "the number of individuals", 1)
        return FeatureCount(f"Features of a sample of {size}", self._observed(0, ()), self.jumps.gained(ZERO, size))

    def shown_by(self, n: Any, count: Any) -> FeatureCount:
        """The law of the number of features that exactly `count` of n individuals show."""
        size = whole(n, "the number of individuals", 1)
        rate = self.jumps.shown_by(size, _count(count, size))
        return FeatureCount(f"Features shown by exactly {count} in a sample of {size}", self._observed(0, ()), rate)

    def probability(self, n: Any, counts: Iterable[Any]) -> Formula:
        """Of any one matrix with n rows and these column sums, when the features are listed in a random order."""
        return plain(self._observed(n, counts).probability())

    def sample(self, n: int, seed: Any = 0) -> Any:
        """A boolean matrix with a row for each individual, and a column for each feature in order of appearance."""
        from finetti.numeric.features import sampling

        return sampling.matrix(self.jumps, n, seed)

    def simulate(self, n: int, runs: int, seed: Any = 0, *, up_to: int = 0, executor: Any = None) -> "FeatureDraws":
        """For each run, the number of features of n individuals, and how many are shown 1, ..., `up_to` times."""
        from finetti.numeric.features import sampling

        return sampling.spectra(self.jumps, n, up_to, runs, seed, executor)

    def paths(self, sizes: Iterable[int], runs: int, seed: Any = 0, *, executor: Any = None) -> Any:
        """An array with a row for each run: the number of features as the sample grows through these sizes."""
        from finetti.numeric.features import sampling

        return sampling.paths(self.jumps, sizes, runs, seed, executor)

    def _headline(self) -> tuple[str, list[str]]:
        lines = [typeset("intensity: {}", self.intensity)]
        if largest := self.jumps.largest:
            parts = largest.lower, largest.upper, plain(largest.density)
            lines.append(typeset("prior of the largest jump a, from {} to {}: {}", *parts))
        lines += [typeset("given: {}", self.domain)] * bool(self.domain.conditions)
        lines.append(typeset("new features of individual n + 1: Poisson with mean {}", self.new_mean))
        lines.append(typeset("chance of a feature seen m times: {}", self.old_chance))
        for verdict in (Verdict.PROVED, Verdict.VERIFIED, Verdict.UNDECIDED):
            labels = [check.claim.label for check in self.checks if check.verdict is verdict]
            lines += [f"{verdict}: {'; '.join(dict.fromkeys(labels))}"] * bool(labels)
        return self.name, lines
