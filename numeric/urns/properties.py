"""Whether an urn's predictions are a martingale, and whether its draws are c.i.d. or exchangeable."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy

from finetti.numeric.layout import Report
from finetti.numeric.urns.judge import HOLDS, compared, is_bounded
from finetti.symbolic.claims.result import Judged, Result, Verdict, point_text
from finetti.symbolic.errors import OutOfReach, TimedOut
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.shown import typeset
from finetti.symbolic.urns import structure
from finetti.symbolic.urns.continuum import Continuum
from finetti.symbolic.urns.laws import Paths, States, Tick, sequence_chance
from finetti.symbolic.urns.scheme import Outcome, Scheme
from finetti.symbolic.urns.weights import Stable, u, v, x

# Two quantities that the property makes equal: their names, their values, and the draws that they speak of.
Pair = tuple[tuple[str, str], tuple[Any, Any], tuple[tuple[Any, ...], ...]]
Search = Callable[[Paths, int], Iterator[Pair]]


@dataclass(frozen=True, repr=False)
class UrnProperty(Judged, Report):
    """`proved` is for every n, and `verified` is exact for the first `draws` draws only.

    If it is `refuted`, the two `quantities` should be equal, but have these `values`. They speak of the `sequences`.
    """

    verdict: Verdict
    reason: str
    draws: int | None = None
    quantities: tuple[str, ...] = ()
    values: tuple[Formula, ...] = ()
    sequences: tuple[tuple[Any, ...], ...] = ()
    evidence: Result | None = None

    def _headline(self) -> tuple[str, list[str]]:
        lines = [typeset("{} = {}", name, value) for name, value in zip(self.quantities, self.values, strict=True)]
        if self.evidence is not None and (found := self.evidence.counterexample):
            lines.append(
                f"at {point_text(found.point)} " * bool(found.point) + f"these are {found.lhs} and {found.rhs}"
            )
        return f"{self.verdict}: {self.reason}", lines


def _shown(scheme: Scheme, history: Any) -> str:
    def draw(item: Any) -> str:
        if isinstance(item, int):
            return str(scheme.colours[item])
        colour, outcome = item
        added = ", ".join(f"{amount} {scheme.colours[j]}" for j, amount in outcome.added(colour).items())
        return f"{scheme.colours[colour]} (+{added if outcome.spread else outcome.own})"

    return ", ".join(map(draw, history))


def _labels(scheme: Scheme, *histories: Any) -> tuple[tuple[Any, ...], ...]:
    return tuple(tuple(scheme.colours[i if isinstance(i, int) else i[0]] for i in history) for history in histories)


def _with_rows(history: Any, colour: int, outcome: Outcome) -> Any:
    return (*history, (colour, outcome._replace(chance=sympy.S.One)))


def _plain(history: Any, colour: int, _: Outcome) -> Any:
    return (*history, colour)


def _predicted(paths: Paths, states: States) -> dict[Any, Any]:
    """The chance of each record together with each colour next."""
    found: dict[Any, Any] = defaultdict(int)
    for (_, masses, record), chance in states.items():
        paths.tick()
        total = sum(masses)
        for colour, mass in enumerate(masses):
            found[record, colour] += chance * mass / total
    return found


def _next_two(note: Callable[..., Any]) -> Search:
    """Given the past that `note` keeps, the next two draws have one law. A failure given less of it is one too."""

    def search(paths: Paths, draws: int) -> Iterator[Pair]:
        states = paths.after(draws - 2, (), _plain if paths.continuous else note)
        chances, later = paths.totals(states), _predicted(paths, paths.step(states, draws - 1, lambda past, *_: past))
        for (past, colour), first in _predicted(paths, states).items():
            if first != (second := later[past, colour]):
                shown, name = _shown(paths.scheme, past), paths.scheme.colours[colour]
                condition = f"{', after' if paths.continuous else ' |'} {shown}" * bool(past)
                scale = 1 if paths.continuous else chances[past]
                names = (f"P(X_{draws - 1} = {name}{condition})", f"P(X_{draws} = {name}{condition})")
                yield names, (first / scale, second / scale), _labels(paths.scheme, past)

    return search


def _orders(note: Callable[..., Any]) -> Search:
    """Swaps of neighbours generate all orders."""

    def search(paths: Paths, draws: int) -> Iterator[Pair]:
        chances = paths.totals(paths.after(draws, (), note))
        for one, chance in chances.items():
            for i in range(draws - 1):
                paths.tick()
                if chance != chances.get(other := (*one[:i], one[i + 1], one[i], *one[i + 2 :]), 0):
                    names = (f"P({_shown(paths.scheme, one)})", f"P({_shown(paths.scheme, other)})")
                    yield names, (chance, chances.get(other, 0)), _labels(paths.scheme, one, other)

    return search


def _halved(scheme: Scheme) -> Scheme:
    return scheme.refined([sympy.S.Half] * len(scheme.colours)) if scheme.diffuse else scheme


def _searched(scheme: Scheme, subject: str, predicate: str, search: Search, up_to: int, tick: Tick) -> UrnProperty:
    paths, done, doubt = Paths(_halved(scheme), tick), 1, ""
    try:
        for draws in range(2, (min(up_to, 3) if paths.continuous else up_to) + 1):
            for names, numbers, sequences in search(paths, draws):
                tick()
                left, right = map(paths.mean, numbers)
                rational = left.is_Rational and right.is_Rational
                result = None if rational else compared(left, "=", right, scheme.given)
                if left != right if result is None else result.verdict is Verdict.REFUTED:
                    reason = f"{subject} not {predicate}"
                    return UrnProperty(Verdict.REFUTED, reason, draws, names, (left, right), sequences, result)
                if result is not None and result.verdict not in HOLDS:
                    doubt = doubt or f"{names[0]} could not be compared with {names[1]}: {result.reason}"
            done = draws
    except (OutOfReach, TimedOut) as error:
        doubt = doubt or f"no witness was found in {done} draws, and then {error}"
    if doubt or paths.continuous:
        return UrnProperty(Verdict.UNDECIDED, doubt or f"no witness is among the colours of the first {done} draws")
    sets = ", on halves of the cells" * scheme.diffuse
    return UrnProperty(Verdict.VERIFIED, f"{subject} {predicate} for the first {done} draws{sets}", done)


def martingale(scheme: Scheme, up_to: int, tick: Tick) -> UrnProperty:
    if structure.is_martingale(scheme, tick):
        return UrnProperty(Verdict.PROVED, "the predictions are a martingale, for every n")
    return _searched(scheme, "the predictions are", "a martingale", _next_two(_with_rows), up_to, tick)


def identically_distributed(scheme: Scheme, up_to: int, tick: Tick) -> UrnProperty:
    if structure.is_martingale(scheme, tick):
        return UrnProperty(Verdict.PROVED, "the draws are c.i.d., for every n")
    return _searched(scheme, "the draws are", "c.i.d.", _next_two(_plain), up_to, tick)


def exchangeable(scheme: Scheme, up_to: int, with_weights: bool, tick: Tick) -> UrnProperty:
    subject = "the draws with their weights are" if with_weights else "the draws are"
    if structure.is_exchangeable(scheme, tick):
        return UrnProperty(Verdict.PROVED, f"{subject} exchangeable, for every n")
    continuous = Paths(scheme, tick).continuous
    if (continuous or not with_weights) and (found := _uneven_weights(_halved(scheme), subject, tick)) is not None:
        return found
    note = _with_rows if with_weights and not continuous else _plain
    return _searched(scheme, subject, "exchangeable", _orders(note), up_to, tick)


def _uneven_weights(scheme: Scheme, subject: str, tick: Tick) -> UrnProperty | None:
    """For colour-free weights, P(b, a, a) - P(a, a, b) is a positive multiple of E (W_1 - W_2)^2 g(W_1, W_2), g > 0."""
    if not all(scheme.is_colour_free(rows) for _, rows in scheme.regimes):
        return None
    a, b = scheme.reachable(scheme.regimes[0][1])[:2]
    for _, rows in scheme.regimes:
        if _vary([outcome.own for outcome in rows[a]], scheme.given, tick):
            orders = ((a, a, b), (b, a, a))
            names = tuple(f"P({_shown(scheme, order)})" for order in orders)
            values = tuple(sequence_chance(scheme, order, tick) for order in orders)
            reason = f"{subject} not exchangeable: the weights vary, which makes the second order the likelier"
            return UrnProperty(Verdict.REFUTED, reason, 3, names, values, _labels(scheme, *orders))
    return None


def _vary(weights: list[Formula], given: tuple[Formula, ...], tick: Tick) -> bool:
    """Away from the jumps of a formula, two values that differ do so with positive chance."""
    if any(weight.has(Stable) for weight in weights):
        return True
    marks = {mark for weight in weights if weight.has(u, v) for mark in weight.atoms(sympy.Rational) if 0 < mark < 1}
    pieces = pairwise(sorted({0, 1, *marks}))
    inside = [low + (high - low) * sympy.Rational(k, 10007) for low, high in pieces for k in (977, 4001, 9311)]
    for latent in inside:
        first, *others = dict.fromkeys(weight.xreplace({u: at, v: latent}) for weight in weights for at in inside)
        for other in others:
            tick()
            if (other - first).is_Rational or compared(other, "=", first, given).verdict is Verdict.REFUTED:
                return True
    return False


def on_continuum(urn: Continuum, name: str, tick: Tick) -> UrnProperty:
    """Each of the three properties gives the first two draws one law."""
    if (scheme := urn.as_cell()) is not None:
        searches = {"martingale": martingale, "cid": identically_distributed}
        found = searches[name](scheme, 4, tick) if name in searches else exchangeable(scheme, 4, False, tick)
        # The witness speaks of the halves of the base, which it has only if it is one to one.
        if found.verdict is Verdict.PROVED or urn.has_monotone_base():
            return found
    if sympy.Tuple(*urn.first_means(x)).has(sympy.floor, sympy.ceiling):
        return UrnProperty(Verdict.UNDECIDED, "moments are not taken through floor or ceiling; use Piecewise")
    bounded = is_bounded(urn.base) and is_bounded(urn.kernel.xreplace({x: urn.base}))
    for test in (x, x**2) if bounded else (sympy.atan(x), sympy.atan(x) ** 2):
        tick()
        values = urn.first_means(test)
        if (result := compared(values[0], "=", values[1], urn.given)).verdict is Verdict.REFUTED:
            names = tuple(f"E {test.xreplace({x: sympy.Symbol(draw)})}" for draw in ("X_1", "X_2"))
            return UrnProperty(Verdict.REFUTED, "the first two draws differ in law", 2, names, values, (), result)
    return UrnProperty(
        Verdict.UNDECIDED, "two moments did not tell the first two draws apart; try cells, in a ReinforcedUrn"
    )
