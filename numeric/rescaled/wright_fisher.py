"""The Wright-Fisher diffusion's transition law in digits, and draws from it."""

from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

from flint import arb

from finetti.numeric.clock import Clock
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.draws import generator
from finetti.numeric.halting import interruptibly
from finetti.numeric.replicates import replicated
from finetti.numeric.rescaled import transition
from finetti.numeric.rescaled.balls import certified, numbers
from finetti.numeric.rescaled.runs import ShareRuns, afford
from finetti.numeric.runs import frozen, seed_number
from finetti.numeric.species.digits import working
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.rescaled.inputs import Expr, exact, requiring
from finetti.symbolic.rescaled.wright_fisher import WrightFisherFormulas

if TYPE_CHECKING:
    from finetti.numeric.rescaled.urn import RescaledUrn

_SAMPLING_BITS = 64


class WrightFisher(WrightFisherFormulas):
    """dX = rate*(p - X) dt + S dW on the simplex, with S S^T = diag(X) - X X^T.

    `p` is a list, or a mapping from the colours' names. A point may leave out its last share.

    >>> WrightFisher(["1/3", "2/3"], rate="3/2").density("3/10", t="1/2", start="4/5", digits=20)
    0.93605385285738670911
    """

    def density(self, at: Any, t: Any, start: Any, digits: int = 30, *, timeout: float | None = 60) -> Evaluation:
        """Of the first k - 1 shares at time t, at a point inside the simplex."""
        weights, time = numbers(*self._positive_concentration()), _duration(t)
        x, y = (numbers(*self.colours.point(p, name, self.domain)) for p, name in ((start, "start"), (at, "the point")))
        if 0 in y:
            raise BadInput("the density is given inside the simplex, where every share is positive")
        return certified(lambda bits, clock: transition.density(weights, x, y, time, bits, clock), digits, timeout)

    def cdf(
        self, colours: Any, share: Any, t: Any, start: Any, digits: int = 30, *, timeout: float | None = 60
    ) -> Evaluation:
        """The chance that this colour, or these together, have at most this share at time t."""
        places, point, time = (
            self.colours.subset(colours),
            self.colours.point(start, "start", self.domain),
            _duration(t),
        )
        inside = sum(self.concentration[place] for place in places)
        if 0 in (inside, 2 * self.rate - inside):
            raise BadInput("mutation must lead both into these colours and out of them")
        a, b, x, y = numbers(inside, 2 * self.rate - inside, sum(point[i] for i in places), exact(share, "the share"))

        def compute(bits: int, clock: Clock) -> Any:
            return transition.distribution((a, b), x, y, time, bits, clock) if 0 < y < 1 else arb(int(bool(y >= 1)))

        return certified(compute, digits, timeout)

    def simulate(
        self, t: Any, start: Any, runs: int = 10_000, seed: Any = 0, *, executor: Executor | None = None
    ) -> ShareRuns:
        """Independent draws of the shares at time t, with no error from time steps."""
        from finetti.numeric.rescaled.kernels import diffusion_runs

        step = self._step(_duration(t), start, counted(runs, "runs", 1))
        shares = frozen(replicated(diffusion_runs, runs, seed, 1, *step, executor=executor)[:, 0])
        return ShareRuns(f"{self!r} at t = {t}", self.colours, shares, seed_number(seed))

    def path(self, t: Any, start: Any, steps: int = 200, seed: Any = 0) -> Any:
        """The shares at the times 0, t/steps, ..., t, a row for each."""
        import numpy

        from finetti.numeric.rescaled.kernels import diffusion_runs

        step = self._step(_duration(t) / counted(steps, "steps", 1), start, steps)
        return numpy.vstack([step[0], interruptibly(diffusion_runs, generator(seed), 1, int(steps), *step)[0]])

    def urn(self, beta: Any, start: Any = None) -> "RescaledUrn":
        """The balanced urn that tends to this diffusion as beta tends to 1. A draw takes the time (1 - beta)^2."""
        from finetti.numeric.rescaled.urn import RescaledUrn

        beta, point = exact(beta, "beta"), self.p if start is None else self.colours.point(start, "start", self.domain)
        domain = requiring(self.domain, beta, "<", 1, f"beta must be below 1, and it is {beta}")
        b = [self.rate * share for share in self.p]
        B0 = [(self.rate + 1 / (1 - beta)) * share - fixed for share, fixed in zip(point, b, strict=True)]
        for weight in B0:
            requiring(domain, weight, ">=", 0, "the urn never comes so near the edge; move the start, or raise beta")
        fixed, added = (dict(zip(self.colours.labels, weights, strict=True)) for weights in (b, B0))
        return RescaledUrn(fixed, added, 1, beta, domain)

    def _step(self, time: Expr, start: Any, count: int) -> tuple[Any, Any, Any]:
        import numpy

        weights, point = numbers(*self.concentration), numbers(*self.colours.point(start, "start", self.domain))
        with working(_SAMPLING_BITS, 1):
            chances, _ = transition.lineages(sum(weights), time, _SAMPLING_BITS, Clock(None))
        afford(count * (len(chances) + len(weights)), count * len(weights))
        lines = numpy.cumsum([max(float(chance), 0.0) for chance in chances])
        return numpy.array([*map(float, point)]), numpy.array([*map(float, weights)]), lines


def _duration(t: Any) -> Expr:
    (time,) = numbers(exact(t, "t"))
    if not time > 0:
        raise BadInput(f"the time must be positive, and it is {t}")
    return time
