"""Measure-valued Pólya urns: exact laws, properties, limits and simulation."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, TypeVar

import sympy

from finetti.numeric.clock import Clock
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.numeric.masses.arguments import whole
from finetti.numeric.urns import limits, properties
from finetti.numeric.urns.judge import require_signs
from finetti.numeric.urns.limits import UrnLimits
from finetti.numeric.urns.properties import UrnProperty
from finetti.numeric.urns.runs import ContinuumRuns, UrnRuns
from finetti.symbolic.claims.domain import Domain, as_conditions
from finetti.symbolic.claims.result import Verdict
from finetti.symbolic.errors import BadInput, TimedOut
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.shown import Shown
from finetti.symbolic.urns import laws
from finetti.symbolic.urns.continuum import Continuum, continuum_of
from finetti.symbolic.urns.scheme import Scheme, places, scheme_of, subset
from finetti.symbolic.urns.weights import (
    Reader,
    is_list,
    u,
    x,
)

TIMEOUT = 20.0
T = TypeVar("T")


def _exact(timeout: float | None, work: Callable[..., T], *arguments: Any) -> T:
    """In a process of its own, since one step on rational functions may outlast the time limit."""
    Settings(15, timeout, "auto")  # refuses a bad timeout
    clock = Clock(timeout, "the time limit of {:g} s passed; take fewer draws or a longer timeout, or simulate")
    return last_within(timeout, lambda: [work(*arguments, clock.tick)])


def _decided(timeout: float | None, work: Callable[..., UrnProperty], *arguments: Any) -> UrnProperty:
    try:
        return _exact(timeout, work, *arguments)
    except TimedOut as error:
        return UrnProperty(Verdict.UNDECIDED, str(error))


@dataclass(frozen=True, init=False, repr=False)
class ReinforcedUrn(Shown):
    """A colour is drawn in proportion to the masses. It gains a weight, and its row of `replacement` is added.

    With `diffuse=True` each colour is a cell of a base without atoms: the weight goes to the very value that was drawn,
    and the row adds multiples of the base. `colours=None`, in the methods, means the first colour.

    >>> urn = ReinforcedUrn({"red": 1, "blue": 1}, weights=[1, 9])
    >>> urn.expectation("P^2", 3), urn.martingale().verdict, urn.exchangeable().verdict
    (50411/124410, 'proved', 'refuted')
    """

    scheme: Scheme

    def __init__(
        self, initial: Any, weights: Any = None, *, replacement: Any = None, diffuse: bool = False, given: Any = ()
    ) -> None:
        reader = Reader(as_conditions(given), ())
        object.__setattr__(self, "scheme", scheme_of(initial, weights, replacement, bool(diffuse), reader))
        require_signs(reader.unsigned, self.scheme.given)

    @property
    def colours(self) -> tuple[Any, ...]:
        return self.scheme.colours

    @property
    def domain(self) -> Domain:
        """The conditions on the parameters, to pass as `given`."""
        return Domain(self.scheme.given)

    def __repr__(self) -> str:
        shown = ", ".join(f"{c}: {m}" for c, m in zip(self.colours[:12], self.scheme.masses, strict=False))
        given = f" given {self.domain}" * bool(self.scheme.given)
        return f"<{'diffuse ' * self.scheme.diffuse}urn of {shown}{', ...' * (len(self.colours) > 12)}{given}>"

    def chance(self, sequence: Iterable[Any], *, timeout: float | None = TIMEOUT) -> Formula:
        """The chance that the first draws have these colours, in this order."""
        if not is_list(sequence):
            raise BadInput(f"a sequence is a list of colours, not {sequence!r}")
        return _exact(timeout, laws.sequence_chance, self.scheme, places(self.colours, [*sequence]))

    def counts_law(self, n: int, *, timeout: float | None = TIMEOUT) -> dict[tuple[int, ...], Formula]:
        """The chance of each tuple of the colours' counts in n draws."""
        return _exact(timeout, laws.counts_law, self.scheme, whole("n", n, 0))

    def predictive_law(self, n: int, colours: Any = None, *, timeout: float | None = TIMEOUT) -> dict[Any, Formula]:
        """The law, after n draws, of the chance that the next is of these colours."""
        return _exact(timeout, laws.marginal, self.scheme, "P", whole("n", n, 0), subset(self.colours, colours))

    def distinct_law(self, n: int, *, timeout: float | None = TIMEOUT) -> dict[int, Formula]:
        """The law of the number of distinct values in n draws."""
        return _exact(timeout, laws.marginal, self.scheme, "L", whole("n", n, 0), [])

    def expectation(self, quantity: Any, n: int, colours: Any = None, *, timeout: float | None = TIMEOUT) -> Formula:
        """The exact mean after n draws of a formula in `n`, the prediction `P` and the frequency `F` of these colours,
        the number `L` of distinct values, and the total mass `T`."""
        body = as_sympy(as_formula(quantity))
        wanted = {symbol.name for symbol in body.free_symbols}
        if not isinstance(body, sympy.Expr) or wanted & {"u", "v", "x"}:
            raise BadInput("the quantity is a formula in P, F, L, T and n; for an event, write Piecewise")
        size = whole("n", n, int("F" in wanted))
        return _exact(timeout, laws.expectation, self.scheme, body, size, subset(self.colours, colours))

    def _require_colour_free(self, name: str, instead: str) -> None:
        if not all(self.scheme.is_colour_free(rows) for _, rows in self.scheme.regimes):
            raise BadInput(f"{name} needs weights of one law, added to the drawn value only; use {instead}")

    def second_moments(
        self, n: int, colours: Any = None, *, timeout: float | None = TIMEOUT
    ) -> tuple[Formula, Formula]:
        """The means of `P^2` and of `n*(P - F)^2`, by a recursion that reaches hundreds of draws."""
        self._require_colour_free("second_moments", "expectation")
        return _exact(timeout, laws.second_moments, self.scheme, whole("n", n), subset(self.colours, colours))

    def expected_distinct(self, n: Any = "n") -> Formula:
        """The mean number of distinct values on a diffuse base, as an integral. n may be a symbol, or `oo`."""
        if not self.scheme.diffuse:
            raise BadInput("expected_distinct needs a diffuse base; use expectation('L', n)")
        self._require_colour_free("expected_distinct", "expectation('L', n)")
        size = sympy.oo if n == math.inf else as_sympy(as_formula(n))
        if not (size.is_Symbol or size is sympy.oo):
            whole("n", size, 0)
        return laws.expected_distinct(self.scheme, size)

    def martingale(self, up_to: int = 4, *, timeout: float | None = TIMEOUT) -> UrnProperty:
        """Whether the predictions are a martingale, given the draws and all that was added after them."""
        return _decided(timeout, properties.martingale, self.scheme, whole("up_to", up_to, 2))

    def cid(self, up_to: int = 4, *, timeout: float | None = TIMEOUT) -> UrnProperty:
        """Whether, given the draws so far, all later draws have one law."""
        draws = whole("up_to", up_to, 2)
        return _decided(timeout, properties.identically_distributed, self.scheme, draws)

    def exchangeable(
        self, up_to: int = 4, *, with_weights: bool = False, timeout: float | None = TIMEOUT
    ) -> UrnProperty:
        """Whether all orders of the draws, or of the pairs of a draw and what it added, are equally likely."""
        draws = whole("up_to", up_to, 2)
        return _decided(timeout, properties.exchangeable, self.scheme, draws, with_weights)

    def limits(self, colours: Any = None) -> UrnLimits:
        """The dominant colours, the growth of the number of distinct values, and both variances for these colours."""
        return limits.limits(self.scheme, subset(self.colours, colours))

    def simulate(
        self, n: Any, runs: int = 1000, *, seed: Any = 0, path: bool = False, executor: Executor | None = None
    ) -> UrnRuns:
        """Independent urns, recorded after n draws, or after each number in an increasing list."""
        from finetti.numeric.urns.simulation import simulate

        stops = [whole("n", stop) for stop in (n if is_list(n) else [n])]
        return simulate(self.scheme, stops, whole("runs", runs), seed, path, executor)


@dataclass(frozen=True, init=False, repr=False)
class ContinuumUrn(Shown):
    """An urn on the real line that starts with `theta` times the law of `base`, a formula in a uniform u.

    A draw x adds a weight at x itself, and `spread` times the law of `kernel`. All three may depend on x.

    >>> walk = ContinuumUrn(1, weights=0, spread=1, kernel="x + 2*u - 1")
    >>> walk.simulate(50, runs=3).new_values.tolist()
    [50, 50, 50]
    """

    scheme: Continuum

    def __init__(
        self, theta: Any, weights: Any = 1, *, base: Any = "u", kernel: Any = None, spread: Any = None, given: Any = ()
    ) -> None:
        reader = Reader(as_conditions(given), [x])
        object.__setattr__(self, "scheme", continuum_of(theta, weights, base, kernel, spread, reader))
        # A kernel may take x anywhere, so then the simulator watches the signs that depend on it.
        first = {x: self.scheme.base.xreplace({u: sympy.Symbol("u_0")})}
        amounts = {amount.xreplace(first): name for amount, name in reader.unsigned.items()}
        require_signs(amounts, self.scheme.given)

    def __repr__(self) -> str:
        return f"<urn of {self.scheme.theta} times the law of {self.scheme.base}>"

    def martingale(self, *, timeout: float | None = TIMEOUT) -> UrnProperty:
        """As for `ReinforcedUrn`. If anything depends on x, only the laws of the first two draws are compared."""
        return _decided(timeout, properties.on_continuum, self.scheme, "martingale")

    def cid(self, *, timeout: float | None = TIMEOUT) -> UrnProperty:
        return _decided(timeout, properties.on_continuum, self.scheme, "cid")

    def exchangeable(self, *, timeout: float | None = TIMEOUT) -> UrnProperty:
        return _decided(timeout, properties.on_continuum, self.scheme, "exchangeable")

    def simulate(
        self,
        n: int,
        runs: int = 1000,
        *,
        seed: Any = 0,
        window: tuple[Any, Any] = (-math.inf, 0.5),
        path: bool = False,
        executor: Executor | None = None,
    ) -> ContinuumRuns:
        """Independent urns of n draws. Those with `window[0] < x <= window[1]` are counted."""
        from finetti.numeric.urns.simulation import simulate_continuum

        try:
            low, high = (float(end if isinstance(end, float) else as_sympy(as_formula(end))) for end in window)
        except (TypeError, ValueError):
            low = high = math.nan
        if not low < high:
            raise BadInput(f"the window is a pair of numbers in increasing order, not {window!r}")
        return simulate_continuum(self.scheme, whole("n", n), whole("runs", runs), seed, (low, high), path, executor)
