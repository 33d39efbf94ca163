"""The rescaled urn with its numbers: moments in digits, simulation, and its diffusion."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Executor
from typing import Any

import sympy

from finetti.numeric.clock import Clock
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.draws import generator
from finetti.numeric.halting import interruptibly
from finetti.numeric.replicates import replicated
from finetti.numeric.rescaled.balls import ball, certified, numbers
from finetti.numeric.rescaled.pearson import InflatedPearsonTest, pearson_test
from finetti.numeric.rescaled.runs import RescaledUrnRuns, afford
from finetti.numeric.rescaled.wright_fisher import WrightFisher
from finetti.numeric.runs import frozen, seed_number
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.rescaled.moments import predictive_row
from finetti.symbolic.rescaled.urn import UrnFormulas

_MOST_STEPS = 10**6  # of the recursion for moments
_FEW = 128  # colours up to which a pass over all of them beats a tree


class RescaledUrn(UrnFormulas):
    """An urn of b + B_n balls, where B_(n+1) = beta*B_n + alpha*[the colour drawn].

    `b` is a list, or a mapping from the colours' names. By default B0 is proportional to it and adds up to
    alpha/(1 - beta), so that the urn is balanced: its number of balls never changes.

    >>> RescaledUrn(["1/2", 1], B0=["3/2", "1/2"], beta="1/2").moment([1, 0], 5)
    1523341/3764768
    """

    def diffusion(self) -> WrightFisher:
        """The limit of the balanced urn's predictive means as beta tends to 1, in the time n*(1 - beta)^2."""
        if self.beta.free_symbols & sympy.Tuple(self.alpha, *self.b).free_symbols:
            raise BadInput("alpha or b moves with beta; give the urn's one_step_rule to diffusion_limit")
        self._require_forgetting("it has no diffusion limit")
        others = [fact for fact in self.domain.facts() if not fact.free_symbols & self.beta.free_symbols]
        return WrightFisher(self._by_colour(self.p), self._fixed / self.alpha, others)

    def moment_value(self, powers: Any, n: int, digits: int = 30, *, timeout: float | None = 60) -> Evaluation:
        """The value of `moment`, for an n at which the exact fraction is too long."""
        orders, n, values = self.colours.powers(powers) or {0: 0}, counted(n, "n"), numbers(*self.parameters)
        if self.is_balanced:
            formula = fill(as_formula(self.moment(powers, "n")), n=n)
            return certified(lambda bits, _: ball(formula, bits + n.bit_length()), digits, timeout)
        if n > _MOST_STEPS:
            raise OutOfReach("an urn that is not balanced is followed draw by draw, for at most 10^6 draws")

        def compute(bits: int, clock: Clock) -> Any:
            balls = [ball(value, bits) for value in values]
            moment, steps = self._problem(predictive_row, (*orders.values(),), [[place] for place in orders], balls)
            return moment.after(steps, n, clock.tick)

        return certified(compute, digits, timeout)

    def pearson_test(self, data: Any, digits: int = 10) -> InflatedPearsonTest:
        """Test a sequence of draws, or a mapping from colours to their counts, against p."""
        if isinstance(data, Mapping) or (hasattr(data, "keys") and len(data) <= len(self.b)):  # a column has keys too
            counts = [counted(count, "a count") for count in self.colours.entries(data, "the counts")]
        else:
            tally = Counter(self.colours.drawn(data))
            counts = [tally[place] for place in range(len(self.b))]
        inflation, *p = numbers(self.inflation(), *self.p)
        return pearson_test(counts, p, inflation, digits)

    def simulate(
        self, n: int, runs: int = 10_000, seed: Any = 0, *, executor: Executor | None = None
    ) -> RescaledUrnRuns:
        """The predictive means and the counts after n draws, in independent runs."""
        n, runs, k = counted(n, "n"), counted(runs, "runs", 1), len(self.b)
        afford(n * runs * min(k - 1, _FEW), runs * k)
        kernel, arguments = self._simulator()
        shares, counts, *_ = replicated(kernel, runs, seed, 1, n, *arguments, executor=executor)
        title, p = f"{self!r} after {n} draws", (*map(float, self.p),)
        return RescaledUrnRuns(title, self.colours, frozen(shares[:, 0]), seed_number(seed), frozen(counts), p)

    def path(self, n: int, every: int = 1, seed: Any = 0) -> Any:
        """The predictive means of one run after 0, every, 2*every, ... draws up to n, a row for each."""
        import numpy

        n, every, k = counted(n, "n"), counted(every, "every", 1), len(self.b)
        afford(n * min(k - 1, _FEW), n // every * k)
        kernel, arguments = self._simulator()
        shares, *_ = interruptibly(kernel, generator(seed), 1, n // every, every, *arguments)
        return numpy.vstack([self._in_floats()[0], shares[0]])

    def sample(self, n: int, seed: Any = 0) -> list[Hashable]:
        """The colours of the first n draws: those of `path` with the same seed."""
        afford(0, n := counted(n, "n"))
        kernel, arguments = self._simulator(in_trees=True)
        *_, drawn = kernel(generator(seed), 1, 1, n, *arguments, kept=True)
        return [self.colours.labels[place] for place in drawn.tolist()]

    def predictive_path(self, sequence: Any) -> Any:
        """The predictive means before each of these draws and after the last, in floating point."""
        import numpy

        from finetti.numeric.rescaled.kernels import follow

        drawn = numpy.array(self.colours.drawn(sequence), numpy.int64)
        afford(0, len(drawn) * len(self.b))
        path = numpy.empty((len(drawn) + 1, len(self.b)))
        path[0], *rule = self._in_floats()
        follow(drawn, path, *rule)
        return path

    def _in_floats(self) -> tuple[Any, Any, float, float, float]:
        import numpy

        alpha, beta, *_ = numbers(*self.parameters)
        total = sum(self.b) + sum(self.B0)
        start = numpy.array([float((fixed + more) / total) for fixed, more in zip(self.b, self.B0, strict=True)])
        refill = numpy.array([float((1 - beta) * fixed / alpha) for fixed in self.b])
        rule = float(beta), float((1 - beta) * sum(self.b) / alpha + 1), float(alpha / total)
        if not (1e-100 < rule[2] < 1e100 and abs(rule[1]) < 1e100 and rule[0] < 1e100):
            raise OutOfReach("for floating point, the weights must be within a factor of 10^100 of alpha")
        return start, refill, *rule

    def _simulator(self, in_trees: bool = False) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        """A kernel and its last arguments. Both kernels turn the same uniform numbers into the same colours."""
        from finetti.numeric.rescaled.kernels import urn_runs
        from finetti.numeric.rescaled.many_colours import tree_runs
        from finetti.numeric.urns.trees import tree_of

        start, refill, beta, gain, share = self._in_floats()
        if len(self.b) <= _FEW and not in_trees:
            return urn_runs, (start.cumsum()[:-1], refill.cumsum()[:-1], beta, gain, share)
        trees = (tree_of([float(weight / self.alpha) for weight in weights]) for weights in (self.b, self.B0))
        return tree_runs, (*trees, beta, len(self.b))
