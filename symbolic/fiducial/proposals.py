"""What SymPy suggests for a formula. Nothing here is believed until a claim that states it has been checked."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.fiducial.ranges import Range, Tick, follows
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula


def size(formula: Formula) -> int:
    """A derivative that is left undone is dear to read and to evaluate."""
    return sum(1000 if isinstance(node, nodes.Derivative) else 1 for node in nodes.walk(formula))


class Proposer:
    """SymPy, told which symbols are positive on the domain. It may fail in any way, and then proposes nothing."""

    def __init__(self, domain: Domain, tick: Tick) -> None:
        self.domain, self.tick = domain, tick
        self._symbol, self._theirs = cache(self._signed), cache(self._converted)

    def _signed(self, symbol: Formula) -> Formula:
        positive = follows(">", symbol, sympy.S.Zero, self.domain, self.tick)
        return sympy.Symbol(symbol.name, real=True, **({"positive": True} if positive else {}))

    def _converted(self, formula: Formula) -> Formula:
        expression = as_sympy(formula).xreplace({s: self._symbol(s) for s in formula.free_symbols})
        return expression.replace(sympy.Derivative, sympy.diff)

    def forms(self, formula: Formula, thorough: bool = True) -> Iterator[Formula]:
        """Ever shorter forms, with the derivatives taken. Unless `thorough`, common factors are all that is sought."""
        best, simplify, factor = formula, cache(sympy.simplify), cache(lambda e: sympy.powsimp(sympy.factor(e)))
        light = (lambda e: e, sympy.piecewise_fold, lambda e: sympy.powsimp(sympy.factor_terms(e)))
        heavy = (factor, simplify, lambda e: simplify(sympy.powdenest(e, force=True)), factor)
        for rewrite in light + heavy * thorough:
            with suppress(Exception):
                if size(form := as_formula(_around_integrals(rewrite, self._theirs(best)))) < size(best):
                    yield (best := form)

    def integrals(self, integral: Formula) -> Iterator[Formula]:
        with suppress(Exception):
            found = self._theirs(integral).doit(conds="none", meijerg=False)
            if not found.has(sympy.Integral, sympy.oo):
                yield as_formula(found)

    def factor_in(self, formula: Formula, variable: Formula) -> Iterator[Formula]:
        """The factors that hold the variable, if the formula is written as a product; up to their sign."""
        with suppress(Exception):
            split = sympy.separatevars(sympy.factor(self._theirs(formula)), force=True)
            part = split.as_independent(self._symbol(variable), as_Add=False)[1]
            yield from (as_formula(sympy.powsimp(sign * part)) for sign in (1, -1))

    def solutions(self, equation: Formula, variable: Formula) -> Iterator[Formula]:
        roots = []
        with suppress(Exception):
            roots = sympy.solve(self._theirs(nodes.difference(equation.left, equation.right)), self._symbol(variable))
        for root in sorted(roots, key=sympy.count_ops):  # the principal branch is the shortest
            with suppress(Exception):
                yield as_formula(root)

    def images(self, equation: Formula, old: Range, new: Formula) -> Iterator[Range]:
        """Where the new variable may range, as the old one runs through its own."""
        for root in self.solutions(equation, new):
            with suppress(Exception):
                ends = [as_formula(self._theirs(limit).doit()) for limit in old.limits(root)]
                for lower, upper in (ends, ends[::-1]):
                    infinite = nodes.is_infinite(lower) or nodes.is_infinite(upper)
                    if (lower == nodes.Minus(sympy.oo) or upper == sympy.oo) or (
                        not infinite and follows("<", lower, upper, old.rest, self.tick)
                    ):
                        yield Range(new, lower, upper, old.rest)


def _around_integrals(rewrite: Callable[[Formula], Formula], expression: Formula) -> Formula:
    """SymPy would try to do each integral, and take long over it."""
    names = {node: sympy.Dummy() for node in expression.atoms(sympy.Integral)}
    return rewrite(expression.xreplace(names)).xreplace({name: node for node, name in names.items()})
