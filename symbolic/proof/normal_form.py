"""Formulas to normal form, by the facts that are allowed and nothing else."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, reduce

import sympy
from flint import fmpq

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.definitions import hyper_series, unfolded
from finetti.symbolic.proof.families import EVERY
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.special import Special
from finetti.symbolic.proof.terms import Form, NoValue

FAILURES = (Stuck, Split, NoValue)

# For bound variables: a real and an integer one for each level of nesting.
_BOUND = [(sympy.Dummy("t"), sympy.Dummy("j")) for _ in range(4)]
_spelling = lru_cache(maxsize=1000)(str)


class NormalForm(Special):
    def __init__(self, formulas: Sequence[Formula], domain: Domain, tick: Callable[[], None]) -> None:
        whole = sympy.Tuple(*formulas, *domain.conditions)
        families = nodes.families(whole)
        free = sorted(whole.free_symbols - families - {EVERY}, key=_spelling)
        integers = (domain.integers() - families) | {integer for _, integer in _BOUND}
        super().__init__([*free, *(symbol for pair in _BOUND for symbol in pair)], integers)
        self._tick = tick
        self._laws = [fact for fact in domain.facts() if EVERY in fact.free_symbols]
        for fact in sorted(domain.facts(), key=lambda fact: fact.has(nodes.Call, nodes.Binder)):
            if fact not in self._laws:
                self.assume(fact)

    def tick(self) -> None:
        self._tick()

    def assume(self, fact: Formula) -> None:
        """A condition that is not understood is dropped, which only makes the claim more general."""
        if fact == nodes.Some():
            self.region.assume(self.one, {-1})
        with suppress(*FAILURES):
            if isinstance(fact, nodes.Member) and fact.set_name in nodes.INTEGER_SETS:
                if isinstance(fact.element, nodes.Entry):
                    self.region.integers |= self.rational(fact.element).generators
                if self.never_integer(self.rational(fact.element)):
                    self.region.assume(self.one, {-1})
                if (least := nodes.INTEGER_SETS[fact.set_name]) is not None:
                    self.assume(nodes.Compare(">=", fact.element, least))
            if isinstance(fact, nodes.Compare):
                self.region.assume(self.rational(fact.left) - self.rational(fact.right), nodes.RELATIONS[fact.relation])

    def settled(self, node: Formula) -> Form:
        return self.raised(self.repeated(lambda: self.of(node)))

    def rational(self, node: Formula) -> Ratio:
        return self.ratio(self.of(node))

    def of(self, node: Formula) -> Form:
        self.tick()
        if (written_out := unfolded(node)) is not node:
            if isinstance(node, nodes.Derivative) or node.name in ("gfc", "harmonic", "betainc_regularized"):
                # What is written out may have no value where the node has one: the rule for hyper divides.
                with self.setting(strict=self.strict or any(c.name == "hyper" for c in node.atoms(nodes.Call))):
                    return self.with_value(written_out)
            return self.of(written_out)
        node = node.value if isinstance(node, nodes.Decimal) else node
        match node:
            case nodes.Plus():
                return self.total(map(self.of, node.args))
            case nodes.Minus():
                return -self.of(node.operand)
            case nodes.Times():
                return self.product(map(self.of, node.args))
            case nodes.Over():
                return self.of(node.numerator) * self._reciprocal(node.denominator)
            case nodes.Power():
                return self._power(node.base, self.rational(node.exponent))
            case nodes.Call():
                return self._hyper(node) if node.name == "hyper" else self._call(node.name, node.operands)
            case nodes.Cases():
                for value, test in node.args:
                    if self.holds(test):
                        return self.of(value)
            case nodes.Entry():
                return self.form(self._entry(node))
            case nodes.Sum() | nodes.Product():
                return ranges.discrete(self, node)
            case nodes.Integral():
                return ranges.integral(self, node)
            case nodes.Limit():
                return ranges.limit(self, node)
        if node.is_Rational:
            return self.form(self.one * (node.p if node.q == 1 else fmpq(node.p, node.q)))
        if node in self.symbols:
            return self.form(self.generator(self.symbols.index(node)))
        if node in (sympy.pi, sympy.EulerGamma):
            return self.form(self.pi if node == sympy.pi else -self.polygamma(self.one * 0, self.one))
        raise Stuck(f"{type(node).__name__} has no normal form")

    def finite_sum(self, node: Formula) -> Form:
        return ranges.finite_sum(self, node)

    def _power(self, base: Formula, exponent: Ratio) -> Form:
        if exponent.constant is not None and exponent.constant.q == 1:
            return (self._reciprocal if exponent.constant < 0 else self.with_value)(base) ** abs(
                int(exponent.constant.p)
            )
        with self.setting(inverted=True):
            return self.power(self.with_value(base), exponent)

    def _reciprocal(self, node: Formula) -> Form:
        """1/gamma is entire, also as one factor among several."""
        node = unfolded(node) if isinstance(node, nodes.Call) and node.name == "factorial" else node
        if isinstance(node, nodes.Times):
            return self.product(map(self._reciprocal, node.args))
        if isinstance(node, nodes.Power) and node.exponent.is_Integer and node.exponent:
            return self._reciprocal(node.base) ** int(node.exponent)
        if isinstance(node, nodes.Call) and node.name == "gamma":
            return self.reciprocal_gamma(self.rational(node.operands[0]))
        with self.setting(inverted=True):
            form = self.with_value(node)
        of_gammas = isinstance(node, nodes.Call) and node.name in ("beta", "rf", "ff", "binomial")
        if of_gammas and (node.name == "beta" or self.rational(node.operands[1]).constant is None):
            return form**-1  # they were all shown to keep off their poles
        return self.inverse(form)

    def with_value(self, node: Formula) -> Form:
        """For a part whose pole need not leave the whole without a value: dividing by a pole of gamma gives 0."""
        try:
            return self.of(node)
        except NoValue:
            raise Stuck("a pole may be cancelled") from None

    def _call(self, name: str, operands: Sequence[Formula]) -> Form:
        if name == "log":
            with self.setting(inverted=True):
                return self.form(self.log(self.of(operands[0])))
        if name == "Abs":
            x = self.of(operands[0])
            signs = self.signs(x)
            return x if -1 not in signs or (1 in signs and self.decide(self.ratio(x), {0, 1})) else -x
        if name not in _CALLS:
            raise Stuck(f"{name} has no normal form")
        value = _CALLS[name](self, *map(self.rational, operands))
        return value if isinstance(value, Form) else self.form(value)

    def floor(self, x: Ratio) -> Ratio:
        whole: Ratio = x - x.offset
        if not self.region.is_integer(whole):
            raise Stuck("floor is known only of an integer plus a number")
        return whole + self.one * int(x.offset.floor())

    def _extreme(self, way: int, *values: Ratio) -> Ratio:
        return reduce(lambda best, other: best if self.decide(best - other, {0, way}) else other, values)

    def series_of(self, node: Formula) -> Formula | None:
        """The sum that a `hyper` stands for, if it stops or is taken at 1."""
        upper, lower = ([*map(self.rational, row)] for row in node.operands[:2])
        for position, a in enumerate(upper):
            if self.is_pole(a):
                self.check_lower(upper[:position] + upper[position + 1 :], lower, -a)
                return hyper_series(node, nodes.minus(node.operands[0][position]))
        self.check_lower(upper, lower, None)
        at_one = len(upper) == len(lower) + 1 and self.rational(node.operands[2]) == 1
        return hyper_series(node, sympy.oo) if at_one else None

    def _hyper(self, node: Formula) -> Form:
        if (series := self.series_of(node)) is not None:
            return self.with_value(series)
        upper, lower = ([*map(self.rational, row)] for row in node.operands[:2])
        return self.hyper(upper, lower, self.rational(node.operands[2]))

    def _entry(self, node: Formula) -> Ratio:
        """Like an integer symbol, an entry is fixed before the real symbols move."""
        index = ranges.whole(self, node.index)
        entry = self.unknown(("entry", node.family, index), [index])
        if not entry.generators <= self.region.noted:
            self.region.noted |= entry.generators
            for law in self._laws:
                if nodes.families(law) == {node.family}:
                    self.assume(nodes.substitute(law, {EVERY: node.index}))
        return entry

    def holds(self, test: Formula) -> bool:
        if isinstance(test, nodes.Compare):
            return self.decide(self.rational(test.left) - self.rational(test.right), nodes.RELATIONS[test.relation])
        if isinstance(test, nodes.Not):
            return not self.holds(test.operand)
        if isinstance(test, nodes.Member):
            if test.set_name in nodes.INTEGER_SETS and not self.region.is_integer(self.rational(test.element)):
                raise Stuck("membership is not decided")
            least = nodes.INTEGER_SETS.get(test.set_name)
            return least is None or self.holds(nodes.Compare(">=", test.element, least))
        return (all if isinstance(test, nodes.All) else any)(map(self.holds, test.args))

    def level(self, node: Formula) -> int:
        """The first level of nesting past those whose variables the node uses."""
        free = node.free_symbols
        return max((level + 1 for level, pair in enumerate(_BOUND) if free & set(pair)), default=0)

    @contextmanager
    def bound(self, node: Formula, integer: bool) -> Iterator[tuple[Formula, int]]:
        """A symbol for the variable of a binder, of which nothing is known yet, and its generator."""
        if (level := self.level(node)) == len(_BOUND):
            raise Stuck("sums and integrals are nested too deeply")
        reused = {self.symbols.index(symbol) for pair in _BOUND[level:] for symbol in pair}
        reused |= {i for i in self.keys if self.inputs(self.generator(i)) & reused}
        i = self.symbols.index(symbol := _BOUND[level][integer])
        with self.setting(region=self.region.without(reused), swept=self.swept | ({i} - self.region.integers)):
            yield symbol, i

    @contextmanager
    def inside(self, node: Formula) -> Iterator[tuple[Formula, int]]:
        """The body of a sum, product or integral, with its variable as a generator that the region keeps in range."""
        integer = not isinstance(node, nodes.Integral)
        with self.bound(node, integer) as (symbol, i):
            for relation, end in ((">", node.lower), ("<", node.upper)):
                self.assume(nodes.Compare(relation + "=" * integer, symbol, end))
            yield nodes.body_at(node, symbol), i


_CALLS: dict[str, Callable[..., Form | Ratio | int]] = {
    "exp": NormalForm.exp,
    "sin": lambda facts, x: facts.sin_pi(x / facts.pi),
    "gamma": NormalForm.gamma,
    "rf": NormalForm.rising,
    "binomial": NormalForm.binomial,
    "sign": NormalForm.sign,
    "floor": NormalForm.floor,
    "ceiling": lambda facts, x: -facts.floor(-x),
    "Min": lambda facts, *values: facts._extreme(-1, *values),
    "Max": lambda facts, *values: facts._extreme(1, *values),
    "erf": lambda facts, x: facts.odd("erf", x),
    "atan": lambda facts, x: facts.odd("atan", x),
    "polygamma": NormalForm.polygamma,
    "zeta": NormalForm.zeta,
    "uppergamma": NormalForm.uppergamma,
    "wright": NormalForm.wright,
    "mittag_leffler": NormalForm.mittag_leffler,
    "stable_pdf": NormalForm.stable_pdf,
    "mittag_leffler_pdf": NormalForm.mittag_leffler_pdf,
    "ngg_weight": NormalForm.ngg_weight,
    "gstirling": lambda facts, n, k, sigma: facts.triangle(1, sigma, n, k),
    "stirling2": lambda facts, n, k: facts.triangle(0, -facts.one, n, k),
}
