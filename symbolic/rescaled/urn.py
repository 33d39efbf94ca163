"""The rescaled Polya urn of Aletti and Crimaldi (Mathematics 9, 2909, 2021): its recursions, laws and moments."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import comb, prod
from typing import Any, Self

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.rescaled.inputs import (
    Colours,
    Expr,
    Vector,
    decided,
    exact,
    known,
    not_negative,
    requiring,
)
from finetti.symbolic.rescaled.moments import Moment, Move, count_row, moves, predictive_row
from finetti.symbolic.rescaled.triangular import Powers, Row, solved

_MOST_STATES, _MOST_SYMBOLIC_STATES = 2**15, 2**6
_MOST_BITS, _MOST_SYMBOLIC_DRAWS = 400_000, 8


@dataclass(frozen=True, repr=False, init=False)
class UrnFormulas:
    colours: Colours
    b: Vector
    B0: Vector
    alpha: Expr
    beta: Expr
    domain: Domain

    def __init__(self, b: Any, B0: Any = None, alpha: Any = 1, beta: Any = "beta", given: Any = ()) -> None:
        colours, domain = Colours.of(b, "b"), known(given, b, B0, alpha, beta)
        fixed, alpha, beta = colours.vector(b, "b"), exact(alpha, "alpha"), exact(beta, "beta")
        domain = requiring(domain, alpha, ">", 0, f"alpha cannot be a negative weight or 0, and it is {alpha}")
        domain = requiring(domain, beta, ">=", 0, f"beta = {beta} would make weights negative; it must be 0 or more")
        domain = not_negative(domain, "b", colours, fixed)
        domain = requiring(domain, sympy.factor(sum(fixed)), ">", 0, "b needs a positive weight for some colour")
        if B0 is None:
            domain = requiring(domain, beta, "<", 1, "with beta of 1 or more no start keeps the total fixed; give B0")
            scale = sympy.factor(1 / sum(fixed)) * alpha / (1 - beta)
            start = tuple(scale * weight for weight in fixed)
        else:
            domain = not_negative(domain, "B0", colours, start := colours.vector(B0, "B0"))
        vars(self).update(colours=colours, b=fixed, B0=start, alpha=alpha, beta=beta, domain=domain)

    def __repr__(self) -> str:
        b, B0 = self.colours.shown(self.b), self.colours.shown(self.B0)
        return f"{type(self).__name__}(b={b}, B0={B0}, alpha={self.alpha}, beta={self.beta})"

    def _repr_latex_(self) -> str:
        beta, alpha, b, B0 = map(sympy.latex, (self.beta, self.alpha, self.b, self.B0))
        return rf"$N_n = {b} + B_n,\quad B_{{n+1}} = ({beta}) B_n + ({alpha}) \xi_{{n+1}},\quad B_0 = {B0}$"

    @property
    def p(self) -> Vector:
        """The shares of the fixed balls, which for beta < 1 are the long-run frequencies."""
        fixed = self._fixed
        return tuple(weight / fixed for weight in self.b)

    @property
    def _fixed(self) -> Expr:
        return sympy.factor(sum(self.b))

    @property
    def is_balanced(self) -> bool:
        """Whether the number of balls stays the same."""
        return bool(sympy.cancel((1 - self.beta) * sum(self.B0) - self.alpha) == 0)

    def total(self, n: Any = "n") -> Expr:
        """The number of balls after n draws. For a symbol beta, it is the formula away from 1."""
        n, b, start = self._time(n), self._fixed, sum(self.B0)
        if self.beta == 1:
            return b + start + n * self.alpha
        rest = self.alpha / (1 - self.beta)
        if self.is_balanced:
            return b + rest
        self._afford(n, 1)
        return b + rest + self.beta**n * (start - rest)

    def epsilon(self, n: Any = "n") -> Expr:
        """How far draw n + 1 pulls the predictive means back to p."""
        return self._fixed * (1 - self.beta) / self.total(self._time(n) + 1)

    def delta(self, n: Any = "n") -> Expr:
        """How far draw n + 1 moves them towards the colour that was drawn."""
        return self.alpha / self.total(self._time(n) + 1)

    def balls(self, sequence: Any = ()) -> Vector:
        """The weight of each colour after these draws."""
        drawn = self.colours.drawn(sequence)
        self._afford(len(drawn), 1 + len(drawn) // 2000)
        field, alpha, beta, b, state = self._in_field()
        for place in drawn:
            state = _added(state, place, alpha, beta)
        return tuple(field.to_sympy(fixed + more) for fixed, more in zip(b, state, strict=True))

    def predictive(self, sequence: Any = ()) -> Vector:
        """The chance of each colour at the next draw."""
        total = sum(balls := self.balls(sequence))
        return tuple(sympy.factor(weight / total) for weight in balls)

    def probability(self, sequence: Any) -> Expr:
        """Of these first draws, in this order."""
        drawn = self.colours.drawn(sequence)
        self._afford(len(drawn), len(drawn) // 2)
        field, alpha, beta, b, state = self._in_field()
        chance = field.one
        for place in drawn:
            chance *= (b[place] + state[place]) / (sum(b) + sum(state))
            state = _added(state, place, alpha, beta)
        return sympy.factor(field.to_sympy(chance))

    def predictive_law(self, n: int) -> dict[Vector, Expr]:
        """The values of the predictive means after n draws, with their chances."""
        return self._law(n, lambda counts, balls: tuple(weight / sum(balls) for weight in balls))

    def counts_law(self, n: int) -> dict[tuple[int, ...], Expr]:
        """The numbers of draws of each colour among the first n, with their chances."""
        return self._law(n, lambda counts, balls: counts)

    def _law(self, n: int, outcome: Callable[[Any, Any], tuple[Any, ...]]) -> dict[Any, Expr]:
        n, k = counted(n, "n"), len(self.b)
        field, alpha, beta, b, start = self._in_field()
        most = _MOST_STATES if field.is_QQ else _MOST_SYMBOLIC_STATES
        # With beta 0 or 1, paths with the same counts meet again, and the states of all the steps are counted.
        if n > most or (comb(n + k, k) * k ** (not beta) // 4 if self.beta in (0, 1) else k**n) > most:
            raise OutOfReach(f"the law has more than {most} states; ask for moments, or simulate")
        states = {((0,) * k, tuple(start)): field.one}
        for _ in range(n):
            later: dict[Any, Any] = defaultdict(lambda: field.zero)
            for (counts, state), chance in states.items():
                share = chance / (sum(b) + sum(state))
                for place in range(k):
                    if weight := b[place] + state[place]:
                        later[_added(counts, place, 1, 1), _added(state, place, alpha, beta)] += share * weight
            states = later
        law: dict[Any, Any] = defaultdict(lambda: field.zero)
        for (counts, state), chance in states.items():
            law[outcome(counts, [fixed + more for fixed, more in zip(b, state, strict=True)])] += chance
        return {
            tuple(value if isinstance(value, int) else field.to_sympy(value) for value in key): field.to_sympy(chance)
            for key, chance in law.items()
        }

    def moment(self, powers: Any, n: Any = "n") -> Expr:
        """The mean of a product of powers of the predictive means. n may be a symbol if the urn is balanced."""
        orders = self.colours.powers(powers) or {0: 0}
        return self._mean(predictive_row, tuple(orders.values()), [[place] for place in orders], n)

    def count_mean(self, colours: Any, n: Any = "n") -> Expr:
        """Of the number of draws, among the first n, that have this colour or one of these."""
        return self._mean(count_row, (0, 1), [self.colours.subset(colours)], n)

    def count_variance(self, colours: Any, n: Any = "n") -> Expr:
        return self._mean(count_row, (0, 2), [self.colours.subset(colours)], n) - self.count_mean(colours, n) ** 2

    def chi_squared_mean(self, n: Any = "n") -> Expr:
        """Of Pearson's statistic for the first n draws against p."""
        if (n := self._time(n)) == 0 or 0 in self.p:
            raise BadInput("Pearson's statistic needs a draw, and a positive weight in b for every colour")
        b, B0, mean = self._fixed, sum(self.B0), -n
        for (fixed, more), alike in Counter(zip(self.b, self.B0, strict=True)).items():
            pair = UrnFormulas([fixed, b - fixed], [more, B0 - more], self.alpha, self.beta, self.domain)
            mean += alike * pair._mean(count_row, (0, 2), [[0]], n) * b / (n * fixed)
        return mean

    def inflation(self) -> Expr:
        """Pearson's statistic against p tends in law to this multiple of a chi-squared variable."""
        self._require_forgetting("Pearson's statistic has no limit law")
        e, d = self._settled_steps()
        # The counts are (1 + d/e) times a martingale, whose steps have e(2 - e)/(e(2 - e) + d^2) of the usual variance.
        return sympy.factor((1 + d / e) ** 2 * e * (2 - e) / (e * (2 - e) + d**2))

    def grouped(self, groups: Any) -> Self:
        """The urn that sees only the group of each colour. `groups` lists them, or maps names to them."""
        b, B0 = (self.colours.merged(groups, weights) for weights in (self.b, self.B0))
        return type(self)(b, B0, self.alpha, self.beta, self.domain)

    def one_step_rule(self) -> tuple[Vector, list[tuple[Expr, Vector]]]:
        """The first k - 1 predictive means as symbols, and each chance with the state that it leads to."""
        if not self.is_balanced:
            raise BadInput("the rule changes with time unless B0 adds up to alpha/(1 - beta), as it does by default")
        *state, _ = self.colours.variables(self.parameters)
        (e, d), p = self._settled_steps(), self.p
        return tuple(state), [
            (chance, tuple(x - e * (x - p[i]) + d * (int(i == drawn) - x) for i, x in enumerate(state)))
            for drawn, chance in enumerate([*state, 1 - sum(state)])
        ]

    @property
    def parameters(self) -> Vector:
        return (self.alpha, self.beta, *self.b, *self.B0)

    def _settled_steps(self) -> tuple[Expr, Expr]:
        """epsilon and delta of the balanced urn."""
        lost = 1 - self.beta
        scale = self.alpha + self._fixed * lost
        return self._fixed * lost**2 / scale, self.alpha * lost / scale

    def _by_colour(self, values: Sequence[Expr]) -> dict[Hashable, Expr]:
        return dict(zip(self.colours.labels, values, strict=True))

    def _require_forgetting(self, otherwise: str) -> None:
        if decided(self.beta, "<", 1, self.domain) is False:
            raise BadInput(f"with beta of 1 or more the urn forgets nothing, and {otherwise}")

    def _time(self, n: Any) -> Expr:
        n = exact(n, "n")
        return n if n.free_symbols else sympy.Integer(counted(n, "n"))

    def _afford(self, n: Any, growth: int) -> None:
        """Exact values have about n*growth times as many digits as the parameters."""
        if sympy.S(n).free_symbols:
            return
        if all(value.is_Rational for value in self.parameters):
            if n * growth * max(self.beta.p, self.beta.q).bit_length() <= _MOST_BITS:
                return
        elif growth <= 1 or n <= _MOST_SYMBOLIC_DRAWS:
            return
        raise OutOfReach(
            f"the exact value after {n} draws is too long; moment_value and predictive_path give numbers, "
            "and a balanced urn has formulas for a symbol n"
        )

    def _in_field(self) -> tuple[Any, Any, Any, Any, Any]:
        field, (alpha, beta, *weights) = sympy.construct_domain(self.parameters, field=True)
        return field, alpha, beta, weights[: len(self.b)], weights[len(self.b) :]

    def _problem(
        self, row: Callable[[Powers, Move], Row], powers: Powers, parts: list[list[int]], numbers: Sequence[Any]
    ) -> tuple[Moment, Iterator[Move]]:
        """For these groups of colours, with `numbers` for the parameters."""
        (alpha, beta, *b), start = numbers[: -len(self.b)], numbers[-len(self.b) :]
        total, zero = sum(b) + sum(start), alpha * 0
        shares = [sum((b[i] + start[i] for i in part), zero) / total for part in parts]
        steps = moves(alpha, beta, sum(b), total, [sum((b[i] for i in part), zero) for part in parts])
        return Moment(row, powers, [*shares, zero][: len(powers)]), steps

    def _mean(self, row: Callable[[Powers, Move], Row], powers: Powers, parts: list[list[int]], n: Any) -> Expr:
        n = self._time(n)
        if prod(power + 1 for power in powers) > 300:
            raise OutOfReach("this moment leans on more than 300 others; ask for lower powers")
        field, numbers = sympy.construct_domain(self.parameters, field=True)
        moment, steps = self._problem(row, powers, parts, numbers)
        if self.is_balanced:
            terms = solved(moment.rows(next(steps)), moment.first, {powers: field.one}, field)
            for rate, _, _ in terms:
                if rate.is_Rational and n.is_Integer and n * (rate.q.bit_length() - 1) > 4 * _MOST_BITS:
                    self._afford(n, _MOST_BITS)
            return sum((size * _mode(rate, j, n) for rate, j, size in terms), sympy.S.Zero)
        if n.free_symbols:
            raise OutOfReach("there is a formula in n only if B0 adds up to alpha/(1 - beta); give n as a number")
        self._afford(n, sum(powers) * (8 if self.beta in (0, 1) else int(n) // 2 + 1))
        return sympy.factor(field.to_sympy(field.convert(moment.after(steps, int(n)))))


def _mode(rate: Expr, j: int, n: Expr) -> Expr:
    if rate == 0:
        return sympy.Piecewise((1, sympy.Eq(n, j)), (0, True))
    return sympy.expand_func(sympy.binomial(n, j)) * rate ** (n - j)


def _added(state: Sequence[Any], place: int, alpha: Any, beta: Any) -> tuple[Any, ...]:
    return tuple(beta * weight + alpha if i == place else beta * weight for i, weight in enumerate(state))
