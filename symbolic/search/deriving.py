"""Guesses at another form of an expression, the best first. Each is a claim that has yet to be checked."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy

from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.linear import weights
from finetti.symbolic.formula.nodes import Formula, plus, shifted, times
from finetti.symbolic.formula.text import text
from finetti.symbolic.proof.exclusions import exclusions
from finetti.symbolic.proof.families import with_laws
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search import recurrences, reshaping
from finetti.symbolic.search.closed_forms import lower_bounds, reduced
from finetti.symbolic.search.hypergeometric import as_hyper
from finetti.symbolic.search.parts import exposed, hypers, is_hard
from finetti.symbolic.search.prover import Search, prove
from finetti.symbolic.search.shortest import shortest
from finetti.symbolic.search.sketch import Sketch
from finetti.symbolic.search.writer import size

_LAST_POLE = 24  # how far from its start a recurrence is searched for poles
_FIRST_VALUES = 4  # of an integer symbol, at which a closed form may need a case of its own


@dataclass(frozen=True)
class Guess:
    claim: Claim
    recurrence: Formula | None = None  # the same, with S[n] for the expression
    first_values: tuple[Formula, ...] = ()
    poor: bool = False  # an earlier guess that holds is better than this one, even without a proof


class Deriver:
    """Its methods raise `OutOfReach`, with the reason, when they have no more to offer."""

    def __init__(self, expression: Formula, domain: Domain, tick: Callable[[], None]) -> None:
        self.expression, self.domain, self.tick = expression, domain, tick
        self.goal = Goal(_unrounded(expression), "=", with_laws(self._claim(sympy.S.Zero)), tick)
        self.tactics = Search(quick=False).tactics
        self.closed = self.tactics.closed

    def _claim(self, value: Formula, *conditions: Formula) -> Claim:
        return Claim(
            self.expression, Relation.EQUAL, value, replace(self.domain, stated=(*self.domain.stated, *conditions))
        )

    def _short(self, formula: Formula, goal: Goal | None = None) -> Formula:
        goal = goal or self.goal
        if isinstance(formula, nodes.Cases):
            return nodes.Cases(*((self._short(value, goal.given(test)), test) for value, test in formula.args))
        return min([*shortest(goal, formula), formula], key=lambda form: (self._gaps(form, goal), size(form)))

    def _gaps(self, formula: Formula, goal: Goal) -> int:
        """How many conditions mark the points of the domain where it has no value."""
        return len(exclusions(Claim(formula, Relation.EQUAL, sympy.S.Zero, goal.domain), self.tick))

    def _with_first_values(self, value: Formula) -> Iterator[Guess]:
        """A form that is right from some n on gets a case for each n before that."""
        cases = []
        for n in sorted(
            self.domain.integers() & self.expression.free_symbols - nodes.families(self.expression), key=str
        ):
            for start in [*lower_bounds(self.goal, n)][:1]:
                for point in (shifted(start, i) for i in range(_FIRST_VALUES)):
                    there = self.goal.at({n: point})
                    if (
                        there.normal_form().region.is_empty()
                        or (actual := self.closed.of(there.inner(there.difference))) is None
                    ):
                        continue
                    if not self._agrees(there, actual, nodes.substitute(value, {n: point})):
                        cases.append((self._short(actual, there), nodes.Compare("=", n, point)))
        forms = [value, nodes.Cases(*cases, (value, nodes.All()))][: 1 + (0 < len(cases) <= _FIRST_VALUES)]
        has_gaps = self._gaps(value, self.goal) > self._gaps(self.expression, self.goal)
        yield from (Guess(self._claim(form), poor=bool(hypers(value))) for form in forms[:: -1 if has_gaps else 1])

    def _agrees(self, goal: Goal, actual: Formula, guess: Formula) -> bool:
        with suppress(*FAILURES):
            return bool(reduced(goal, nodes.difference(actual, guess)) == 0)
        return is_hard(guess)

    def simplify(self) -> Iterator[Guess]:
        shorter = (form for form in shortest(self.goal, self.expression) if size(form) < size(self.expression))
        for value in [
            form for form in shorter if self._gaps(form, self.goal) <= self._gaps(self.expression, self.goal)
        ][:3]:
            yield from self._with_first_values(value) if not is_hard(self.expression) else [Guess(self._claim(value))]
        yield Guess(self._claim(self.expression), poor=True)

    def closed_form(self) -> Iterator[Guess]:
        whole = self.goal.inner(self.goal.difference)
        value = self.closed.of(whole)
        if value is not None:
            for better in self._without_hyper(value):
                yield from self._with_first_values(self._short(better))
        with suppress(*FAILURES):
            if value is None and (value := self.closed.by_recurrence(whole)) is not None and self._simpler_sums(value):
                yield from self._with_first_values(folded(value))
        signs = " and of ".join(dict.fromkeys(map(text, self.closed.assumed)))
        advice = f"; it depends on the sign of {signs}, so give a condition on that" if signs else ""
        raise OutOfReach(f"no closed form was found{advice or '; a hypergeometric form or a recurrence may exist'}")

    def _simpler_sums(self, value: Formula) -> bool:
        """Whether the sums that were solved for have given way to ones whose terms do not depend on the limits."""

        def definite(formula: Formula) -> bool:
            return any(n.body.free_symbols & n.upper.free_symbols - {n.variable} for n in exposed(formula, nodes.Sum))

        return not definite(value) and (definite(self.expression) or not self.expression.has(nodes.Sum))

    def _without_hyper(self, value: Formula) -> Iterator[Formula]:
        """SymPy knows many special cases of hyper. What it proposes is checked like any other guess."""
        if functions := hypers(value):
            expanded = {f: f for f in functions}
            with suppress(Exception):  # SymPy may fail in any way, or answer with a function that we lack
                expanded = {f: as_formula(sympy.hyperexpand(as_sympy(f), allow_hyper=True)) for f in functions}
            if not any(map(is_hard, expanded.values())):
                yield nodes.replaced(value, expanded)
        if not functions or not hypers(self.expression):
            yield value

    def hypergeometric(self) -> Iterator[Guess]:
        goal, values = self.goal.inner(self.goal.difference), {}
        try:
            while plan := next(self.tactics.inside(goal), None):
                goal = self.tactics.goals(plan[0], goal)[-1]
            for node in exposed(goal.difference, nodes.Sum, nodes.Integral):
                values[node] = (
                    self._as_hyper(goal, node) if isinstance(node, nodes.Sum) else self.closed.of(goal.inner(node))
                )
                if values[node] is None:
                    raise Stuck("an integral is not of Euler's or Kummer's form")
        except FAILURES as error:
            raise OutOfReach(
                f"it was not recognised as hypergeometric{f': {error}' if isinstance(error, Stuck) else ''}"
            ) from None
        if not values and not hypers(self.expression):
            raise OutOfReach("it holds no sum, series or integral to recognise")
        value = self._collected(nodes.replaced(goal.difference, values))
        yield Guess(self._claim(value))
        yield from self._with_first_values(value)
        raise OutOfReach("the hypergeometric form that was found does not hold on the whole domain")

    def _as_hyper(self, goal: Goal, node: Formula) -> Formula:
        options = [self._collected(as_hyper(goal, node, 0))]
        for earlier in (1, 2):
            with suppress(*FAILURES):
                goal.normal_form().of(nodes.substitute(node.body, {node.variable: shifted(node.lower, -earlier)}))
                options.append(self._collected(as_hyper(goal, node, earlier)))
        return min(options, key=size)

    def _collected(self, formula: Formula) -> Formula:
        """With one short coefficient for each function."""
        functions = [
            n
            for n in exposed(formula, nodes.Call, nodes.Derivative)
            if n in hypers(n) or isinstance(n, nodes.Derivative)
        ]
        if not functions or not (linear := weights(formula, functions)):
            return formula
        rest = self._short(nodes.replaced(formula, dict.fromkeys(functions, sympy.S.Zero)))
        return folded(plus(*(_product(self._short(weight), f) for f, weight in linear.items()), rest))

    def recurrence(self, n: Formula) -> Iterator[Guess]:
        goal = self.goal.inner(self.goal.difference)
        if (start := next(lower_bounds(goal, n), None)) is None:
            raise BadInput(f"{n} needs a least value, as in {n} in Naturals0")
        with suppress(*FAILURES):
            while plan := next(self.tactics.inside(goal), None) or next(reshaping.tidying(goal), None):
                goal = self.tactics.goals(plan[0], goal)[-1]
        found = None
        with suppress(*FAILURES):
            found = self.closed.recurrence(goal, n)
            if not found and is_hard(goal.difference) and (value := self.closed.of(goal)) is not None:
                found = self.closed.recurrence(replace(goal, difference=value), n) or ([], value)
        if not found:
            raise OutOfReach(f"no recurrence in {n} of order up to {recurrences.MAX_ORDER} was found")
        factors, rest = [*map(self._short, found[0])], self._short(found[1])
        family = nodes.fresh("S", self.goal.symbols)

        def combination(value: Callable[[Formula], Formula]) -> Formula:
            return plus(*(_product(w, value(shifted(n, -i - 1))) for i, w in enumerate(factors)), rest)

        earlier = combination(lambda m: folded(nodes.substitute(self.expression, {n: m})))
        short = nodes.Compare("=", nodes.Entry(family, n), combination(lambda m: nodes.Entry(family, m)))
        least = max(len(factors), self._last_pole(goal, n, start, [*factors, rest]) + 1)
        for skipped in range(least, least + _FIRST_VALUES):
            later = nodes.Compare(">=", n, shifted(start, skipped))
            points = [shifted(start, i) for i in range(skipped)]
            firsts = [nodes.Compare("=", nodes.Entry(family, p), self._value_at(n, p)) for p in points]
            yield Guess(self._claim(earlier, later), short, tuple(firsts))
        raise OutOfReach("the recurrence that was found could not be confirmed")

    def _value_at(self, n: Formula, point: Formula) -> Formula:
        """A short form of the expression there if one is proved, and else the expression itself."""
        there = replace(self.goal, difference=self.expression).at({n: point})
        if (value := self.closed.of(there.inner(there.difference))) is not None:
            value = self._short(value, there)
            if prove(Claim(there.difference, Relation.EQUAL, value, there.domain), self.tick):
                return value
        return folded(there.difference)

    def _last_pole(self, goal: Goal, n: Formula, start: Formula, formulas: list[Formula]) -> int:
        """How far past the start one of them has no value for the last time; -1 if none is seen."""

        def has_value(formula: Formula, skipped: int) -> bool:
            there = replace(goal, difference=formula).at({n: shifted(start, skipped)})
            try:
                Sketch(there).of(there.difference)
            except (Stuck, NoValue) as error:
                return isinstance(error, Stuck)
            return True

        return max((i for i in range(_LAST_POLE) for formula in formulas if not has_value(formula, i)), default=-1)


def _unrounded(formula: Formula) -> Formula:
    """A sum up to floor(n/2) mostly has no terms beyond it, and is easier to sum up to n. The check decides."""
    longer = {}
    for node in exposed(formula, nodes.Sum):
        if (
            isinstance(node.upper, nodes.Call)
            and node.upper.name == "floor"
            and isinstance(x := node.upper.operands[0], nodes.Over)
        ):
            longer[node] = nodes.Sum(*node.args[:3], x.numerator)
    return nodes.replaced(formula, longer)


def _product(weight: Formula, function: Formula) -> Formula:
    if isinstance(weight, nodes.Minus):
        return nodes.minus(_product(weight.operand, function))
    if isinstance(weight, nodes.Over) and weight.numerator == 1:
        return nodes.Over(function, weight.denominator)
    return times(*(weight.args if isinstance(weight, nodes.Times) else [weight]), function)
