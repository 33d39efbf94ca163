"""Formulas to normal form, by the facts that are allowed and nothing else."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from operator import add

import sympy
from flint import fmpq

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula
from finetti.symbolic.proof.facts import Facts, Split
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.terms import Form, NoValue, Powers

_MAX_WRITTEN_OUT = 200

# Functions that are defined through others, in the operands x and y.
_DEFINITIONS = {
    ("sqrt", 1): "x^(1/2)",
    ("log", 2): "log(x)/log(y)",
    ("cos", 1): "sin(x + pi/2)",
    ("tan", 1): "sin(x)/cos(x)",
    ("cot", 1): "cos(x)/sin(x)",
    ("sec", 1): "1/cos(x)",
    ("csc", 1): "1/sin(x)",
    ("sinh", 1): "(exp(x) - exp(-x))/2",
    ("cosh", 1): "(exp(x) + exp(-x))/2",
    ("tanh", 1): "sinh(x)/cosh(x)",
    ("coth", 1): "cosh(x)/sinh(x)",
    ("erfc", 1): "1 - erf(x)",
    ("factorial", 1): "gamma(x + 1)",
    ("beta", 2): "gamma(x)*gamma(y)/gamma(x + y)",
    ("ff", 2): "rf(x - y + 1, y)",
}


def unfolded(node: Formula) -> Formula:
    """A derivative, or a function that has a definition above, written out; any other node as it is."""
    if isinstance(node, nodes.Derivative) and (derivative := by_rules(node)) is not None:
        # The body stays as a factor of 0, since there is no derivative where the body has no value.
        return nodes.substitute(nodes.Plus(derivative, nodes.Times(0, node.body)), {node.variable: node.point})
    if isinstance(node, nodes.Call) and (definition := _DEFINITIONS.get((node.name, len(node.operands)))):
        return nodes.substitute(parse_formula(definition), dict(zip(sympy.symbols("x y"), node.operands, strict=False)))
    return node


class NormalForm(Facts):
    def __init__(self, formulas: Sequence[Formula], domain: Domain, reflect: bool, tick: Callable[[], None]) -> None:
        whole = sympy.Tuple(*formulas, *domain.conditions)
        free = sorted(whole.free_symbols - nodes.families(whole), key=str)
        depth = sum(isinstance(node, nodes.Ranged) for node in nodes.walk(whole))
        self._indices = [sympy.Symbol(f"#{i}") for i in range(min(depth, 6))]  # for the variables of products
        super().__init__([*free, *self._indices], domain.integers() | set(self._indices), reflect)
        self.tick = tick
        for fact in domain.facts():
            self._assume(fact)

    def _assume(self, fact: Formula) -> None:
        """A condition that is not understood is dropped, which only makes the claim more general."""
        if fact == nodes.Some():
            self.region.assume(self.one, {-1})
        if isinstance(fact, nodes.Member) and fact.set_name in nodes.INTEGER_SETS:
            with suppress(Stuck, Split, NoValue):
                if self.never_integer(self.rational(fact.element)):
                    self.region.assume(self.one, {-1})
        if isinstance(fact, nodes.Member) and (least := nodes.INTEGER_SETS.get(fact.set_name)) is not None:
            fact = nodes.Compare(">=", fact.element, least)
        if isinstance(fact, nodes.Compare):
            with suppress(Stuck, Split, NoValue):
                self.region.assume(self.rational(fact.left) - self.rational(fact.right), nodes.RELATIONS[fact.relation])

    def settled(self, node: Formula) -> Form:
        """The normal form, computed again until the gamma functions of each family are counted in one unit."""
        while True:
            units = dict(self.units)
            form = self.of(node)
            if self.units == units:
                return form

    def rational(self, node: Formula) -> Ratio:
        return self.ratio(self.of(node))

    def of(self, node: Formula) -> Form:
        self.tick()
        if isinstance(node, nodes.Derivative) and (written_out := unfolded(node)) is not node:
            return self._with_value(written_out)  # a rule may have no value where the derivative has one
        node = unfolded(node)
        node = node.value if isinstance(node, nodes.Decimal) else node
        match node:
            case nodes.Plus():
                return reduce(add, map(self.of, node.args))
            case nodes.Minus():
                return -self.of(node.operand)
            case nodes.Times():
                return self.product([*map(self.of, node.args)])
            case nodes.Over():
                return self.of(node.numerator) * self._reciprocal(node.denominator)
            case nodes.Power():
                exponent = self.rational(node.exponent)
                if self.region.is_integer(exponent) and (exponent.constant or 0) < 0:
                    return self.power(self._reciprocal(node.base), -exponent)
                return self.power(self._with_value(node.base), exponent)
            case nodes.Call():
                return self._call(node.name, node.operands)
            case nodes.Cases():
                for value, test in node.args:
                    if self._holds(test):
                        return self.of(value)
            case nodes.Sum() | nodes.Product():
                return self._ranged(node)
        if node.is_Rational:
            return self.form(self.one * fmpq(node.p, node.q))
        if node in self.symbols:
            return self.form(self.generators[self.symbols.index(node)])
        if node in (sympy.pi, sympy.EulerGamma):
            return self.form(self.pi if node == sympy.pi else self.unknown(node))
        raise Stuck(f"{type(node).__name__} has no normal form")

    def _reciprocal(self, node: Formula) -> Form:
        """1/gamma is entire, also as one factor among several."""
        node = node if isinstance(node, nodes.Derivative) else unfolded(node)
        if isinstance(node, nodes.Times):
            return self.product([*map(self._reciprocal, node.args)])
        if isinstance(node, nodes.Power) and node.exponent.is_Integer and node.exponent:
            return self._reciprocal(node.base) ** int(node.exponent)
        if isinstance(node, nodes.Call) and node.name == "gamma":
            return self.reciprocal_gamma(self.rational(node.operands[0]))
        return self._with_value(node) ** -1

    def _with_value(self, node: Formula) -> Form:
        """For a part whose pole need not leave the whole without a value: dividing by a pole of gamma gives 0."""
        try:
            return self.of(node)
        except NoValue:
            raise Stuck("a pole may be cancelled") from None

    def _call(self, name: str, operands: Sequence[Formula]) -> Form:
        if name in ("log", "Abs"):
            x = self.of(operands[0])
            return self.log(x) if name == "log" else x if self.decide(self.ratio(x), {0, 1}) else -x
        if name not in ("exp", "sin", "gamma", "rf", "binomial", "sign", "Min", "Max", "erf", "atan"):
            raise Stuck(f"{name} has no normal form")
        values = [*map(self.rational, operands)]
        match name:
            case "exp":
                return self.exp(values[0])
            case "sin":
                return self.sin_pi(values[0] / self.pi)
            case "gamma":
                return self.gamma(values[0])
            case "rf":
                return self.rising(*values)
            case "binomial":
                return self.binomial(*values)
            case "sign":
                return self.form(self.sign(values[0]))
            case "Min" | "Max":
                keep = {0, 1 if name == "Max" else -1}
                return self.form(reduce(lambda best, other: best if self.decide(best - other, keep) else other, values))
        return self.form(self.unknown((name, values[0])))  # continuous on the whole line

    def _holds(self, test: Formula) -> bool:
        if isinstance(test, nodes.Compare):
            return self.decide(self.rational(test.left) - self.rational(test.right), nodes.RELATIONS[test.relation])
        if isinstance(test, nodes.Not):
            return not self._holds(test.operand)
        if isinstance(test, nodes.Member):
            raise Stuck("membership is not decided")
        return (all if isinstance(test, nodes.All) else any)(map(self._holds, test.args))

    @contextmanager
    def inside(self, node: Formula) -> Iterator[tuple[Formula, int]]:
        """The body of a sum or product, with its variable as a generator that the region keeps in range."""
        if not self._indices:
            raise Stuck("sums and products are nested too deeply")
        outer, index = self.region, self._indices.pop()
        self.region = outer.copy()
        try:
            self._assume(nodes.Compare(">=", index, node.lower))
            self._assume(nodes.Compare("<=", index, node.upper))
            yield nodes.substitute(node.body, {node.variable: index}), self.symbols.index(index)
        finally:
            self.region = outer
            self._indices.append(index)

    def _ranged(self, node: Formula) -> Form:
        lower, upper = self.rational(node.lower), self.rational(node.upper)
        if not (self.region.is_integer(lower) and self.region.is_integer(upper)):
            raise Stuck("the limits are not known to be integers")
        count, is_sum = upper - lower + 1, isinstance(node, nodes.Sum)
        if count.constant is not None and count.constant <= _MAX_WRITTEN_OUT:
            points = (nodes.plus(node.lower, sympy.Integer(i)) for i in range(int(count.constant.p)))
            parts = [self.of(nodes.substitute(node.body, {node.variable: point})) for point in points]
            return reduce(add, parts, self.form(0)) if is_sum else self.product(parts)
        if is_sum:
            raise Stuck("a sum of variable length has no normal form")
        if not self.decide(count, {1}):
            return self.form(1)
        with self.inside(node) as (body, i):
            try:
                single = self.of(body).single
            except Split as split:
                raise (
                    Stuck("the factors change form within a product") if i in split.ratio.generators else split
                ) from None
        if not single or not single[0]:
            raise Stuck("the factors of a product are not single terms")
        return self._multiplied_out(*single, i, lower, count)

    def _multiplied_out(self, coefficient: Ratio, powers: Powers, i: int, lower: Ratio, count: Ratio) -> Form:
        """The product over i of linear factors, and of powers whose exponents are linear."""

        def line(ratio: Ratio) -> tuple[Ratio, Ratio]:
            """The first value and the slope."""
            slope = ratio.derivative(i)
            if i in slope.generators or self.has_unknown(ratio):
                raise Stuck("a factor of a product is not linear")
            return ratio + slope * (lower - self.generators[i]), slope

        content, factors = coefficient.factors()
        parts = [self.power(self.form(self.one * content), count)]
        for factor, multiplicity in factors:
            first, slope = line(factor)
            scale = self.power(self.form(slope or first), count)
            parts.append((scale * self.rising(first / slope, count) if slope else scale) ** multiplicity)
        for atom, exponent in powers:
            first, slope = line(exponent)
            if line(atom.argument)[1] or (atom.kind != "e" and slope and self.region.signs(atom.argument) != {1}):
                raise Stuck("a factor of a product is not linear")
            parts.append(self.form(1, {atom: count * (first + slope * (count - 1) / 2)}))
        return self.product(parts)
