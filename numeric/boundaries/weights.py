"""The probability of a single path, as a fraction or a ball."""

from collections.abc import Mapping
from functools import cache, lru_cache

import sympy
from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ONE, ZERO, Exact, Value
from finetti.numeric.checker.verdict import decide
from finetti.numeric.clock import Clock
from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.boundaries.prior import Atoms, Belief, Beta, Density
from finetti.symbolic.boundaries.rule import Point, c, d
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import point_text
from finetti.symbolic.errors import BadInput, Divergent, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula

SPARE_DIGITS = 8
_SIGN_SECONDS = 2.0


def fraction(formula: Formula) -> Exact | None:
    """Its value, if arithmetic alone makes a fraction of it."""
    if formula.free_symbols or formula.has(nodes.Binder):
        return None
    value = as_sympy(formula)
    return fmpq(value.p, value.q) if value.is_Rational else None


def enclosure(found: Evaluation) -> Value:
    if found.exact is not None:
        return fmpq(found.exact)
    return arb(found.text) * (1 + arb(0, f"1e{1 - found.digits}"))


@lru_cache(maxsize=64)
def refuse_negative(prior: Formula, where: str = "0 < p < 1") -> None:
    stated = claim(nodes.Compare(">=", prior, 0), where)
    if found := decide(stated, Settings(15, _SIGN_SECONDS, "auto")).counterexample:
        raise BadInput(f"the prior is no density: at {point_text(found.point)} its value is {found.lhs}")


class Weights:
    """Use it under `working`, at a precision above that of the digits."""

    def __init__(self, belief: Belief, settings: Settings, clock: Clock) -> None:
        if symbols := belief.path(1, 1).free_symbols:
            names = ", ".join(sorted(map(str, symbols)))
            raise BadInput(f"put in a number for {names}; only `probability` takes a prior with symbols")
        self.belief, self._clock = belief, clock
        self._settings = Settings(settings.digits + SPARE_DIGITS, settings.timeout, settings.backend)
        self._total: Value = ONE
        self._rising: list[list[Exact]] = [[ONE], [ONE], [ONE]]
        self._shapes = [fraction(belief.alpha), fraction(belief.beta)] if isinstance(belief, Beta) else [None]
        self._path = Evaluator(
            (belief.moment if isinstance(belief, Density) else belief.path)(c, d), (c, d), self._settings
        )
        self.number = cache(self._number)
        if isinstance(belief, Density):
            refuse_negative(belief.prior)
            self._total = self._mass(belief)

    def _mass(self, belief: Density) -> Value:
        try:
            total = self.number(belief.total)
        except Divergent:
            raise BadInput(
                "the prior has infinite mass, and the trials seen leave it so; give a proper prior, or more trials seen"
            ) from None
        except Undefined as error:
            raise BadInput(f"the prior is no density from 0 to 1: {error}") from None
        if not total > 0:
            raise BadInput("the prior has no mass from 0 to 1; give a density in p that is positive there")
        return total

    def _number(self, formula: Formula) -> Value:
        self._clock.tick()
        exact = fraction(formula := as_formula(sympy.sympify(formula, strict=True)))
        return enclosure(Evaluator(formula, (), self._settings).detailed()) if exact is None else exact

    def path(self, point: Point) -> Value:
        self._clock.tick()
        if isinstance(self.belief, Atoms):
            atoms = [(self.number(chance), self.number(weight)) for chance, weight in self.belief.atoms]
            if all(isinstance(value, fmpq) for atom in atoms for value in atom):
                return sum(w * x ** point[0] * (1 - x) ** point[1] for x, w in atoms) / sum(w for _, w in atoms)
        if any(shape is None for shape in self._shapes):
            return enclosure(self._path.detailed(*point)) / self._total
        factors = []
        for known, x, k in zip(self._rising, (*self._shapes, sum(self._shapes)), (*point, sum(point)), strict=True):  # type: ignore[arg-type]
            while len(known) <= k:
                known.append(known[-1] * (x + len(known) - 1))
            factors.append(known[k])
        return factors[0] * factors[1] / factors[2]

    def of(self, paths: Mapping[Point, int]) -> Value:
        return sum((count * self.path(point) for point, count in paths.items()), ZERO)
