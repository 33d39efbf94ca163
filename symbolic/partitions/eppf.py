"""Exchangeable partition probability functions, and the prediction rules that go with them.

The two determine each other: Hansen and Pitman, Prediction rules for exchangeable sequences related to species
sampling (1998), Theorem 2.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar, cast

import sympy

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_values
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula, shifted
from finetti.symbolic.formula.parse import parse_conditions
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.gibbs import Gibbs, recognised
from finetti.symbolic.partitions.laws import Laws, Listed
from finetti.symbolic.partitions.parameters import is_impossible, own_symbols, require_parameters
from finetti.symbolic.partitions.sizes import (
    N,
    Sizes,
    added,
    checked_sizes,
    in_sizes,
    j,
    k,
    n,
    tidy,
    total_of,
    with_sizes,
    written_out,
)
from finetti.symbolic.partitions.statistics import Statistics
from finetti.symbolic.search.proposals import as_rational
from finetti.symbolic.shown import Line, Shown, given_lines

_ANY_PARTITION = "k in Naturals, n[i] in Naturals"
_ANY_BLOCK = "j in Naturals, j <= k"

P = ParamSpec("P")
Model = TypeVar("Model", bound="EPPF")


def _domain(given: Any, *formulas: Any) -> Domain:
    carried = (c for formula in formulas for c in assumptions(formula) if not c.free_symbols & {n, k, N, j})
    return Domain(tuple(dict.fromkeys((*carried, *as_conditions(given)))))


def _is_function(thing: Any) -> bool:
    return callable(thing) and not isinstance(thing, sympy.Basic)


def _entry(index: Formula) -> Formula:
    return nodes.Entry(n, index)


def _claim(sides: Iterable[Formula], domain: Domain, *conditions: str) -> Claim:
    pair = tuple(map(folded, sides))
    total = [nodes.Compare("=", N, total_of(k))] if N in sympy.Tuple(*pair).free_symbols else []
    return claim(pair, [domain.conditions, *conditions, *total])


def _if_equal(index: Formula, other: Formula) -> Formula:
    return nodes.Cases((1, nodes.Compare("=", index, other)), (0, nodes.All()))


class EPPF(Statistics, Shown):
    """The probability of any one partition with given block sizes.

    Give it as a formula in the sizes `n[i]`, their number `k` and their total `N`; or as a Python function of a
    tuple of sizes, which serves for given sizes but not for claims about all of them.
    """

    def __init__(self, probability: Any, given: Any = (), *, _laws: Laws | None = None) -> None:
        self._function = probability if _is_function(probability) else None
        self._formula = None if self._function else in_sizes(probability)
        self.domain = _domain(given, probability)
        self._laws, self.own_symbols = _laws, own_symbols(probability)
        self._source: tuple[Callable[..., EPPF], tuple[Any, ...]] | None = None

    @property
    def laws(self) -> Laws:
        if self._laws is None:
            form = self._formula is not None and self._product_form()
            self._laws = (recognised(*form, self.domain) if form else None) or Listed(self._at)
        return self._laws

    @property
    def parameters(self) -> set[Formula]:
        formulas = (*self.domain.conditions, self._at((2, 1)) if self._formula is None else self._formula)
        return set(sympy.Tuple(*formulas).free_symbols) - {n, k, N}

    @property
    def formula(self) -> Formula:
        if self._formula is None:
            raise BadInput("a claim about every partition needs the model as a formula, not as a Python function")
        return self._formula

    def __repr__(self) -> str:
        return f"EPPF({self._function or self._formula})"

    def _shown(self) -> list[Line]:
        if self._formula is None:
            return [repr(self)]
        return ["EPPF", ("chance of a partition", self._formula), *given_lines(self.domain.conditions)]

    def __call__(self, *sizes: int) -> Formula:
        """An exact SymPy expression."""
        return tidy(self._at(checked_sizes(sizes)), self.domain).xreplace(self.own_symbols)

    def _at(self, sizes: Sizes) -> Formula:
        if self._function:
            return as_formula(self._function(sizes))
        return written_out(self.formula, [*map(sympy.Integer, sizes)])

    def _joining(self, block: Formula) -> Formula:
        def size(index: Formula) -> Formula:
            return nodes.Plus(_entry(index), _if_equal(index, block))

        return with_sizes(self.formula, size, k, shifted(N, 1))

    def _opening(self) -> Formula:
        if form := self._product_form():
            V, W = form
            i = nodes.fresh("i", W.free_symbols)
            blocks = nodes.Product(nodes.substitute(W, {j: i}), i, 1, k)
            single = with_sizes(W, lambda _: sympy.S.One, k, N)
            return nodes.Times(nodes.substitute(V, {N: shifted(N, 1), k: shifted(k, 1)}), single, blocks)

        def size(index: Formula) -> Formula:
            return nodes.Cases((_entry(index), nodes.Compare("<=", index, k)), (1, nodes.All()))

        return with_sizes(self.formula, size, shifted(k, 1), shifted(N, 1))

    def _product_form(self) -> tuple[Formula, Formula] | None:
        """V in N and k, and W in n[j], if this is V times the product of W over the blocks."""
        blocks: list[Formula] = []

        def without_blocks(node: Formula, inverted: bool) -> Formula:
            if isinstance(node, nodes.Times):
                return nodes.times(*(without_blocks(factor, inverted) for factor in node.args))
            if isinstance(node, nodes.Over):
                top, bottom = (without_blocks(node.numerator, inverted), without_blocks(node.denominator, not inverted))
                return top if bottom == 1 else nodes.Over(top, bottom)
            if isinstance(node, nodes.Product) and node.args[2:] == (1, k):
                others = node.body.xreplace({_entry(node.variable): sympy.S.One}).free_symbols
                if n in node.free_symbols and not others & {n, k, N, node.variable}:
                    weight = nodes.substitute(node.body, {node.variable: j})
                    blocks.append(nodes.Over(1, weight) if inverted else weight)
                    return sympy.S.One
            return node

        rest = without_blocks(self.formula, False)
        return None if n in rest.free_symbols else (rest, nodes.times(*blocks))

    def _ratios(self) -> tuple[Formula, Formula]:
        """p(n^j+)/p(n) for an old block and for a new one. In product form the other blocks cancel."""
        if not (form := self._product_form()):
            return nodes.Over(self._joining(j), self.formula), nodes.Over(self._opening(), self.formula)
        V, W = form
        grown = with_sizes(W, lambda index: shifted(_entry(index), 1), k, N)
        single = with_sizes(W, lambda _: sympy.S.One, k, N)
        joined, opened = (nodes.substitute(V, {N: shifted(N, 1), k: blocks}) for blocks in (k, shifted(k, 1)))
        return nodes.times(nodes.Over(joined, V), nodes.Over(grown, W)), nodes.times(nodes.Over(opened, V), single)

    def _for_one_block(self, formula: Formula) -> tuple[Formula, Domain]:
        """In the plain symbols n, k and n_j, which is all that a model in product form depends on."""
        plain = formula.xreplace({_entry(j): sympy.Symbol("n_j")})
        conditions = "n in Naturals, k in Naturals, " + (
            "n_j in Naturals, n_j + k - 1 <= n" if plain != formula else "k <= n"
        )
        return nodes.substitute(plain, {N: n}), Domain((*self.domain.conditions, *parse_conditions(conditions)))

    def prediction_rule(self) -> "PredictionRule":
        """The chances of the next observation: ratios of this function, simplified where they are rational."""
        self.require_sequence()
        if self._formula is None:

            def chances(sizes: Sizes) -> list[Formula]:
                if self(*sizes) == 0:
                    raise Undefined(f"the sizes {sizes} have probability 0, so nothing is predicted from them")
                return [self(*added(sizes, block)) / self(*sizes) for block in range(len(sizes) + 1)]

            return self._rule(chances)

        def simplified(ratio: Formula) -> Formula:
            if not self._product_form() or (short := as_rational(*self._for_one_block(ratio))) is None:
                return ratio
            return as_formula(short).xreplace({n: N}).xreplace({sympy.Symbol("n_j"): _entry(j)})

        old, new = map(simplified, ratios := self._ratios())
        if old == ratios[0] and isinstance(laws := self.laws, Gibbs):
            joined, opened = (nodes.Over(laws.weight("N + 1", blocks), laws.weights) for blocks in ("k", "k + 1"))
            old, new = nodes.Times(fill("n[j] - sigma", sigma=laws.discount), joined), opened
        return self._rule(old, new)

    def _rule(self, old: Any, new: Any = None) -> "PredictionRule":
        rule = PredictionRule(old, new, self.domain)
        rule.own_symbols = self.own_symbols
        return rule

    def predicts(self, rule: "PredictionRule | None" = None) -> tuple[Claim, Claim]:
        """That its ratios are the rule's chances of an old block and of a new one. By default, of its own rule."""
        pairs = list(zip(self._ratios(), (rule or self.prediction_rule()).formulas, strict=True))
        claims = []
        for pair, extra in zip(pairs, ([_ANY_BLOCK], []), strict=True):
            if sympy.Tuple(*pair).xreplace({_entry(j): sympy.S.One}).free_symbols & {n, j}:
                claims.append(_claim(pair, self.domain, _ANY_PARTITION, *extra))
            else:
                sides, domain = self._for_one_block(sympy.Tuple(*pair))
                claims.append(_claim(sides, domain))
        return claims[0], claims[1]

    def normalization(self) -> Claim:
        """p(1) = 1."""
        return claim((self._at((1,)), 1), self.domain)

    def addition_rule(self, blocks: int | None = None) -> Claim:
        """That p(n) is the sum of p over the ways to place one more; for every number of blocks, or for this one."""
        if blocks is None:
            sides = self.formula, nodes.Plus(nodes.Sum(self._joining(j), j, 1, k), self._opening())
            return _claim(sides, self.domain, _ANY_PARTITION)
        sizes = list(sympy.symbols(f"n_1:{checked_sizes([blocks])[0] + 1}"))
        grown = [[*sizes[:i], shifted(size, 1), *sizes[i + 1 :]] for i, size in enumerate(sizes)]
        ways = nodes.Plus(*(written_out(self.formula, way) for way in (*grown, [*sizes, sympy.S.One])))
        return _claim((written_out(self.formula, sizes), ways), self.domain, *(f"{s} in Naturals" for s in sizes))

    def recursion(self) -> Claim:
        """The addition rule as it is for Gibbs weights: V(n, k) = (n - k discount) V(n + 1, k) + V(n + 1, k + 1)."""
        weights = {"V": self.weight("n + 1", "k"), "W": self.weight("n + 1", "k + 1")}
        sides = self.weight(), fill("(n - k*sigma)*V + W", sigma=self.discount, **weights)
        return claim(sides, [self.domain, "n in Naturals, k in Naturals, k <= n"])

    def symmetry(self) -> Claim:
        """That swapping blocks j and j + 1 changes nothing. Such swaps give every order."""

        def size(index: Formula) -> Formula:
            return _entry(nodes.Plus(index, _if_equal(index, j), nodes.Minus(_if_equal(index, shifted(j, 1)))))

        sides = self.formula, with_sizes(self.formula, size, k, N)
        return _claim(sides, self.domain, _ANY_PARTITION, "j in Naturals, j < k")

    def subs(self, values: Mapping[Any, Any], given: Any = ()) -> "EPPF":
        """The model with other parameters. With `given`, the same function on that domain in place of its own."""
        table = as_values(values)
        if unknown := sorted(map(str, table.keys() - self.parameters)):
            raise BadInput(f"{unknown[0]} is not a parameter of the model; leave it out")
        require_parameters(table.values())
        if self._source and not (given and self._function is None):
            changed = self._source[0](*(_with_values(argument, table) for argument in self._source[1]))
            changed.domain = _domain([changed.domain, given], *values.values())
        else:
            kept = [folded(nodes.substitute(condition, table)) for condition in self.domain.conditions]
            if not given and is_impossible(kept):
                raise BadInput(f"the parameters must satisfy {self.domain}")
            changed = EPPF(nodes.substitute(self.formula, table), given or [c for c in kept if c.free_symbols])
            if self._laws and not self._laws.consistent:
                changed.laws.consistent = False
        changed.own_symbols = self.own_symbols | own_symbols(*values.values())
        return changed

    def agrees_with(self, other: "EPPF") -> Claim:
        """That the two agree on every partition."""
        return _claim((self.formula, other.formula), _domain([self.domain, other.domain]), _ANY_PARTITION)


def _with_values(argument: Any, table: Mapping[Formula, Formula]) -> Any:
    if isinstance(argument, EPPF):
        return argument.subs({symbol: table[symbol] for symbol in table.keys() & argument.parameters})
    if isinstance(argument, list):
        return [_with_values(item, table) for item in argument]
    formula = as_formula(argument)
    return folded(nodes.substitute(formula, table)) if formula.free_symbols & table.keys() else argument


def ready_made(make: Callable[P, Model]) -> Callable[P, Model]:
    """The model remembers how it was made, so that `subs` checks the new parameters and keeps its structure."""

    @wraps(make)
    def made(*args: P.args, **kwargs: P.kwargs) -> Model:
        bound = signature(make).bind(*args, **kwargs)
        bound.apply_defaults()
        arguments = tuple([*x] if isinstance(x, Iterable) and not isinstance(x, str) else x for x in bound.args)
        model = cast(Callable[..., Model], make)(*arguments)
        model._source, model.own_symbols = (made, arguments), own_symbols(*arguments)
        return model

    return made


class PredictionRule(Shown):
    """The chance that the next observation joins block j, and the chance that it opens a new block.

    Give formulas in `n[j]`, `j`, `k`, `N` and any other `n[i]`; `new` is what is left if omitted. Or give one Python
    function that takes the sizes in order of appearance and returns the k + 1 chances, the new block's last.
    """

    def __init__(self, old: Any, new: Any = None, given: Any = ()) -> None:
        self.domain, self.own_symbols = _domain(given, old, new), own_symbols(old, new)
        self._function: Callable[[Sizes], Sequence[Any]] | None = old if _is_function(old) else None
        self._formulas = None
        if not self._function:
            old = in_sizes(old)
            self._formulas = (
                old,
                nodes.Plus(1, nodes.Minus(nodes.Sum(old, j, 1, k))) if new is None else in_sizes(new),
            )
            if j in self._formulas[1].free_symbols:
                raise BadInput("the chance of a new block cannot depend on j")

    @property
    def formulas(self) -> tuple[Formula, Formula]:
        if self._formulas is None:
            raise BadInput("a claim about every partition needs the rule as formulas, not as a Python function")
        return self._formulas

    def __repr__(self) -> str:
        return f"PredictionRule({self._function or ', '.join(map(str, self.formulas))})"

    def _shown(self) -> list[Line]:
        if self._formulas is None:
            return [repr(self)]
        chances = zip(("block j", "a new block"), self._formulas, strict=True)
        return ["Prediction rule", *chances, *given_lines(self.domain.conditions)]

    def __call__(self, *sizes: int) -> tuple[Formula, ...]:
        """The k + 1 chances, as exact SymPy expressions."""
        sizes = checked_sizes(sizes)
        if self._function:
            chances = [*map(as_formula, self._function(sizes))]
            if len(chances) != len(sizes) + 1:
                raise BadInput(f"for {sizes} the rule must give {len(sizes) + 1} chances, the last for a new block")
        else:
            old, new = self.formulas
            chosen = [*(nodes.substitute(old, {j: sympy.Integer(i + 1)}) for i in range(len(sizes))), new]
            chances = [written_out(chance, [*map(sympy.Integer, sizes)]) for chance in chosen]
        return tuple(tidy(chance, self.domain).xreplace(self.own_symbols) for chance in chances)

    def probability(self, arrivals: Iterable[Hashable]) -> Formula:
        """The chance of the pattern of ties in a sequence such as "ABAC"."""
        blocks: dict[Hashable, int] = {}
        sizes: Sizes = ()
        chance = sympy.S.One
        for arrival in arrivals:
            block = blocks.setdefault(arrival, len(blocks))
            chance *= self(*sizes)[block] if sizes and chance != 0 else 1
            sizes = added(sizes, block)
        return chance

    def total_mass(self) -> Claim:
        """That the chances add up to 1."""
        old, new = self.formulas
        return _claim((nodes.Plus(nodes.Sum(old, j, 1, k), new), sympy.S.One), self.domain, _ANY_PARTITION)

    def eppf(self) -> EPPF:
        """The chance that the blocks arrive one after another. It is an EPPF exactly if the rule is exchangeable."""
        if self._function:
            return EPPF(
                lambda sizes: self.probability(b for b, size in enumerate(sizes) for _ in range(size)), self.domain
            )
        old, new = self.formulas
        taken = old.atoms(sympy.Symbol) | new.atoms(sympy.Symbol)
        b, m = nodes.fresh("b", taken), nodes.fresh("m", taken)

        def size(index: Formula) -> Formula:
            return m if index == b else nodes.Cases((m, nodes.Compare("=", index, b)), (_entry(index), nodes.All()))

        before = total_of(shifted(b, -1), old, new)
        joins = with_sizes(nodes.substitute(old, {j: b}), size, b, nodes.Plus(before, m))
        opens = with_sizes(new, _entry, shifted(b, -1), before)
        filling = nodes.Product(nodes.Product(joins, m, 1, shifted(_entry(b), -1)), b, 1, k)
        return EPPF(nodes.Times(nodes.Product(opens, b, 2, k), filling), self.domain)
