"""The parameters of an integral: their signs, and points at which to look."""

import random
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

import sympy
from sympy.core.evalf import PrecisionExhausted

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.checker import plans
from finetti.numeric.checker.sampler import Sampler
from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.laplace.field import Expr
from finetti.symbolic.search.prover import prove

Values = dict[Expr, Expr]

ROOT_DIGITS = 600  # of a minimum that has no closed form
_ORDINARY = 3


class Parameters:
    """`points` start with ordinary ones. `roots` are symbols for numbers that have no closed form."""

    def __init__(self, symbols: Iterable[Formula], domain: Domain, tick: Callable[[], None]) -> None:
        self.domain, self.tick = domain, tick
        self.roots: Values = {}
        self._positive: dict[Expr, bool] = {}
        self._random = random.Random(0)
        self._others: dict[Expr, list[Expr]] = {}
        sampler = Sampler(Claim(nodes.Plus(0, *symbols), Relation.EQUAL, sympy.S.Zero, domain), ArbArithmetic())
        self.symbols = {
            s: sympy.Symbol(s.name, **{"positive" if self.is_positive(s) else "real": True}) for s in sampler.scalars
        }
        samples = [sampler.sample(lambda _: sampler.picks.ordinary(6)) for _ in range(_ORDINARY)]
        samples += islice(plans.early(sampler), 25) if sampler.symbols else ()
        distinct = dict.fromkeys(sample.values for sample in samples if sample)
        if not distinct:
            raise BadInput(
                f"no point was found that satisfies the conditions {domain}; see that they do not contradict each other"
            )
        self.points: list[Values] = [
            {s: sympy.Rational(int(x.p), int(x.q)) for s, x in zip(self.symbols.values(), values, strict=False)}
            for values in distinct
        ]

    def is_positive(self, expression: Expr) -> bool:
        if expression.is_positive is not None:
            return bool(expression.is_positive)
        if expression not in self._positive:
            self._positive[expression] = False
            with suppress(BadInput, ArithmeticError):
                claim = Claim(as_formula(expression), Relation.GREATER, sympy.S.Zero, self.domain)
                self._positive[expression] = prove(claim, self.tick, quick=True) is not None
        return self._positive[expression]

    def value(self, expression: Expr, point: Values, digits: int = 20) -> Expr:
        """A float, or 0 if it cancels beyond 300 digits."""
        exact = expression.xreplace({**point, **self.roots})
        try:
            value = exact.evalf(digits, strict=True, maxn=300 + digits)
        except PrecisionExhausted:
            value = exact.evalf(400)
            return sympy.S.Zero if abs(value) < 10**-300 else value
        return sympy.S.Zero if value.is_zero or (self.roots and value.is_Float and abs(value) < 10**-300) else value

    def sign(self, expression: Expr) -> int:
        for turn, point in enumerate(self.points[:_ORDINARY]):
            for symbol in sorted(expression.free_symbols - {*point, *self.roots, *self._others}, key=str):
                self._others[symbol] = [
                    sympy.Rational(self._random.randint(10**5, 10**6), 10**6 + 3) for _ in range(_ORDINARY)
                ]
            value = self.value(expression, point | {symbol: xs[turn] for symbol, xs in self._others.items()})
            if not value.is_extended_real:
                advice = "; add a condition that rules this out" * bool(point)
                raise OutOfReach(f"{expression} is not a real number{self.where(point)}{advice}")
            if value:
                return 1 if value > 0 else -1
        return 0

    @staticmethod
    def where(point: Values) -> str:
        return f" at {', '.join(f'{symbol} = {value}' for symbol, value in point.items())}" if point else ""
