"""Exact laws after n draws. Paths that lead to the same contents and the same record are merged."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import sympy
from gmpy2 import mpq

from finetti.symbolic.errors import OutOfReach, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.special.wright import stable_pdf
from finetti.symbolic.urns.quotients import quotients
from finetti.symbolic.urns.scheme import Outcome, Scheme
from finetti.symbolic.urns.weights import Stable, is_drawn, u, v

MAX_STATES = 1_000_000
_MAX_INTEGRALS = 6

Tick = Callable[[], None]
Note = Callable[[Any, int, Outcome], Hashable]  # the record after one more draw; None drops the path
States = dict[tuple[int, tuple[Any, ...], Any], Any]  # the chance of a regime, with contents and a record


def named(value: Formula, step: int, indices: dict[Formula, Formula]) -> Formula:
    """With the random variables of this step under names of their own. `indices` gains those of the stable ones."""
    for stable in value.atoms(Stable):
        known = [*dict.fromkeys([*indices.values(), stable.args[0]])].index(stable.args[0])
        name = sympy.Symbol(f"z_{step}" + f"_{known}" * bool(known))
        indices[name], value = stable.args[0], value.xreplace({stable: name})
    return value.xreplace({u: sympy.Symbol(f"u_{step}")})


def integrated(value: Formula, indices: dict[Formula, Formula]) -> Formula:
    """The mean over v and over the variables that `named` made."""
    for name in sorted(value.free_symbols, key=lambda symbol: (symbol == v, str(symbol))):
        if name in indices:
            value = sympy.Integral(value * stable_pdf(name, indices[name]), (name, 0, sympy.oo))
        elif name == v or name.name.startswith("u_"):
            value = sympy.Integral(value, (name, 0, 1))
    return value


class Paths:
    """Numbers are fractions, or rational functions of the parameters. Continuous weights stay under integrals."""

    def __init__(self, scheme: Scheme, tick: Tick) -> None:
        self.scheme, self.tick = scheme, tick
        values = [*set(scheme.values())]
        self.continuous = any(is_drawn(value) or value.has(v) for value in values)
        self._numbers: dict[Formula, Any] = {}
        if all(value.is_Rational for value in values):
            self._numbers = {value: mpq(value.p, value.q) for value in values}
        elif not self.continuous:
            self._numbers = dict(zip(values, quotients(values), strict=True))
        self._indices: dict[Formula, Formula] = {}

    def number(self, value: Formula, step: int = 0) -> Any:
        return named(value, step, self._indices) if self.continuous else self._numbers[value]

    def formula(self, number: Any) -> Formula:
        if hasattr(number, "as_expr"):
            return number.as_expr()
        return sympy.Rational(int(number.numerator), int(number.denominator))

    def mean(self, number: Any) -> Formula:
        """With the continuous weights integrated out."""
        value = self.formula(number)
        return integrated(value, self._indices) if self.continuous else value

    def start(self, record: Hashable) -> States:
        masses = tuple(map(self.number, self.scheme.masses))
        return {(r, masses, record): self.number(chance) for r, (chance, _) in enumerate(self.scheme.regimes)}

    def step(self, states: States, number: int, note: Note) -> States:
        if self.continuous and number > _MAX_INTEGRALS:
            raise OutOfReach(f"with continuous weights, exact laws reach {_MAX_INTEGRALS} draws; simulate the urn")
        after: States = defaultdict(int)
        for (regime, masses, record), chance in states.items():
            total = sum(masses)
            for colour, row in enumerate(self.scheme.regimes[regime][1]):
                self.tick()
                for outcome in row if masses[colour] != 0 else ():
                    if (noted := note(record, colour, outcome)) is None:
                        continue
                    grown = [*masses]
                    for other, amount in ((colour, outcome.own), *outcome.spread):
                        grown[other] += self.number(amount, number)
                    after[regime, tuple(grown), noted] += masses[colour] / total * self.number(outcome.chance) * chance
            if len(after) * len(masses) > 2 * MAX_STATES:
                raise OutOfReach(f"the urn has too many states after {number} draws; take fewer, or simulate it")
        return after

    def after(self, n: int, record: Hashable, note: Note) -> States:
        states = self.start(record)
        for number in range(1, n + 1):
            states = self.step(states, number, note)
        return states

    def totals(self, states: States) -> dict[Any, Any]:
        """The chance of each record, before `mean`."""
        found: dict[Any, Any] = defaultdict(int)
        for (_, _, record), chance in states.items():
            self.tick()
            found[record] += chance
        return dict(found)

    def law(self, n: int, record: Hashable, note: Note) -> dict[Any, Formula]:
        return {key: self.mean(chance) for key, chance in sorted(self.totals(self.after(n, record, note)).items())}


def sequence_chance(scheme: Scheme, sequence: Sequence[int], tick: Tick) -> Formula:
    law = Paths(scheme, tick).law(len(sequence), 0, lambda at, colour, _: at + 1 if colour == sequence[at] else None)
    return law.get(len(sequence), sympy.S.Zero)


def counts_law(scheme: Scheme, n: int, tick: Tick) -> dict[tuple[int, ...], Formula]:
    return Paths(scheme, tick).law(n, (0,) * len(scheme.colours), lambda c, i, _: (*c[:i], c[i] + 1, *c[i + 1 :]))


def summaries(
    scheme: Scheme, n: int, chosen: Sequence[int], wanted: set[str], tick: Tick
) -> tuple[Paths, dict[tuple[Formula, ...], Any]]:
    """The joint law of those that are wanted of P, F, L and T, in that order; the others are left at 0."""
    k, counting = len(scheme.colours), "L" in wanted
    paths, zero = Paths(scheme.unfolded() if counting else scheme, tick), sympy.S.Zero

    def note(record: tuple[int, int], colour: int, _: Outcome) -> tuple[int, int]:
        hits, seen = record  # `seen` counts the new values of a diffuse urn, and else has a bit for each colour
        if counting:
            seen = seen + (colour < k) if scheme.diffuse else seen | 1 << colour
        return hits + ("F" in wanted and colour % k in chosen), seen

    found: dict[tuple[Formula, ...], Any] = defaultdict(int)
    for (_, masses, (hits, seen)), chance in paths.after(n, (0, 0), note).items():
        tick()
        total = sum(masses)
        share = sum(mass for colour, mass in enumerate(masses) if colour % k in chosen) / total
        distinct = sympy.Integer(seen if scheme.diffuse else seen.bit_count())
        predictive = paths.formula(share) if "P" in wanted else zero
        mass = paths.formula(total) if "T" in wanted else zero
        found[predictive, sympy.Rational(hits, n or 1), distinct, mass] += chance
    return paths, found


def marginal(scheme: Scheme, name: str, n: int, chosen: Sequence[int], tick: Tick) -> dict[Any, Formula]:
    """The law of P or of L."""
    paths, law = summaries(scheme, n, chosen, {name}, tick)
    if name == "P" and paths.continuous:
        raise OutOfReach("with continuous weights the prediction has no discrete law; ask for an expectation")
    found: dict[Any, Any] = defaultdict(int)
    for values, chance in law.items():
        found[int(values[2]) if name == "L" else values[0]] += chance
    ordered = all(isinstance(key, int) or key.is_number for key in found)
    return {key: paths.mean(found[key]) for key in (sorted(found) if ordered else found)}


def expectation(scheme: Scheme, body: Formula, n: int, chosen: Sequence[int], tick: Tick) -> Formula:
    paths, law = summaries(scheme, n, chosen, {symbol.name for symbol in body.free_symbols}, tick)
    terms, names = [], sympy.symbols("P F L T n")
    for values, chance in law.items():
        tick()
        value = body.xreplace(dict(zip(names, (*values, sympy.Integer(n)), strict=True)))
        if value.has(sympy.nan, sympy.zoo) or value.is_extended_real is False or value.is_infinite:
            raise Undefined(f"{body} has no finite real value on some of the paths")
        terms.append(value * paths.formula(chance))
    total = sympy.Add(*terms)
    if not (total.is_Rational or paths.continuous) and body.is_rational_function():
        return paths.mean(sum(quotients(terms)))
    return paths.mean(total)


def second_moments(scheme: Scheme, n: int, chosen: Sequence[int], tick: Tick) -> tuple[Formula, Formula]:
    """E P^2 and n E (P - F)^2 for colour-free weights, at a cost that depends on the sums of the weights alone.

    Let a be the last weight over the new total, and e the draw's indicator less the old P. Then P moves by a e, and
    n (P - F) by (n a - 1) e. Given all the weights, e has the mean 0 and the variance P (1 - P).
    """
    paths = Paths(scheme, tick)
    masses = [*map(paths.number, scheme.masses)]
    p = sum(masses[colour] for colour in chosen) / sum(masses)
    spread, gap = 0, 0
    for chance, rows in scheme.regimes:
        states = {sum(masses): paths.number(chance) * p * (1 - p)}  # the mean of P (1 - P) on each total
        for number in range(1, n + 1):
            if paths.continuous and number > _MAX_INTEGRALS:
                raise OutOfReach(f"with continuous weights, exact moments reach {_MAX_INTEGRALS} draws")
            after: dict[Any, Any] = defaultdict(int)
            for outcome in rows[scheme.reachable(rows)[0]]:
                weight, odds = paths.number(outcome.own, number), paths.number(outcome.chance)
                for total, variance in states.items():
                    tick()
                    a = weight / (total + weight)
                    after[total + weight] += variance * (odds * (1 - a * a))
                    gap += variance * (odds * (number * a - 1) ** 2)
            states = after
        spread += sum(states.values())
    return paths.mean(p - spread), paths.mean(gap / n)


def expected_distinct(scheme: Scheme, n: Formula) -> Formula:
    """For colour-free weights on a diffuse base, since 1/(theta + S) is the integral of exp(-t (theta + S))."""
    theta, t = sum(scheme.masses), nodes.fresh("t", scheme.parameters | n.free_symbols)

    def terms() -> Iterator[Formula]:
        for chance, rows in scheme.regimes:
            transform = sum(o.chance * _laplace(o.own, t) for o in rows[scheme.reachable(rows)[0]])
            series = n if transform == 1 else (1 if n is sympy.oo else 1 - transform**n) / (1 - transform)
            value = n if transform == 1 else sympy.Integral(theta * sympy.exp(-theta * t) * series, (t, 0, sympy.oo))
            yield chance * (sympy.Integral(value, (v, 0, 1)) if value.has(v) else value)

    return sympy.Add(*terms())


def _laplace(weight: Formula, t: Formula) -> Formula:
    exponent = weight * t
    for stable in weight.atoms(Stable):
        scale = weight.coeff(stable)
        exponent = weight.xreplace({stable: 0}) * t + (scale * t) ** stable.args[0]
    return sympy.Integral(sympy.exp(-exponent), (u, 0, 1)) if exponent.has(u) else sympy.exp(-exponent)
