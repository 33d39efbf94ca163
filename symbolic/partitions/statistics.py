"""The laws and moments that every partition model offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.gibbs import Gibbs
from finetti.symbolic.partitions.laws import Laws, ways
from finetti.symbolic.partitions.sizes import checked_sizes, exactly

WRITTEN_OUT_UP_TO = 20


class Statistics(ABC):
    """Each argument is a whole number or, in a model made of Gibbs types and atoms, a symbol.

    The answer is a formula. If the arguments are numbers up to 20, it is worked out to a plain SymPy expression.
    """

    domain: Domain
    own_symbols: dict[Formula, Formula]

    @property
    @abstractmethod
    def laws(self) -> Laws: ...

    @property
    @abstractmethod
    def parameters(self) -> set[Formula]: ...

    @abstractmethod
    def __call__(self, *sizes: int) -> Formula: ...

    def _arguments(self, **named: tuple[Any, int]) -> list[Formula]:
        """Each is given with its least value."""
        found = []
        for name, (given, least) in named.items():
            value = as_formula(given)
            if clash := sorted(map(str, value.free_symbols & self.parameters)):
                raise BadInput(f"{clash[0]} is a parameter of the model; give {name} another symbol")
            if not value.free_symbols and not ((value := as_sympy(value)).is_Integer and value >= least):
                raise BadInput(f"{name} is a whole number from {least} up, or a symbol, and not {given}")
            found.append(value)
        return found

    def _answer(self, formula: Formula, *arguments: Formula) -> Formula:
        small = all(argument.is_Integer and argument <= WRITTEN_OUT_UP_TO for argument in arguments)
        return exactly(formula).xreplace(self.own_symbols) if small else formula

    def _gibbs(self, what: str) -> Gibbs:
        if not isinstance(self.laws, Gibbs):
            raise BadInput(f"{what} needs a model of Gibbs type")
        return self.laws

    def require_sequence(self) -> None:
        if not self.laws.consistent:
            raise BadInput("in this model the samples of n and n + 1 are not consistent, so nothing can be predicted")

    @property
    def discount(self) -> Formula:
        return self._gibbs("a discount").discount

    def weight(self, n: Any = "n", k: Any = "k") -> Formula:
        """The Gibbs weight V(n, k), for k <= n."""
        n, k = self._arguments(n=(n, 1), k=(k, 1))
        if _exceeds(k, n):
            raise BadInput(f"{n} observations cannot make {k} blocks; k is from 1 to n")
        return self._answer(self._gibbs("a weight").weight(n, k), n, k)

    def frequency_law(self, counts: Any = "x") -> Formula:
        """The chance of x_r blocks of size r, for every r: a list from r = 1, a mapping, or the name of a family."""
        if isinstance(counts, str | sympy.Symbol):
            (x,), gibbs = self._arguments(counts=(counts, 0)), self._gibbs("a formula in the counts")
            if not x.is_Symbol or x.name in ("n", "i"):
                raise BadInput(f"the counts are a list, a mapping or a name such as x, and not {counts}")
            each = "Product((rf(1 - sigma, i - 1)/factorial(i))^x[i]/factorial(x[i]), (i, 1, n))"
            weight = gibbs.weight("n", fill("Sum(x[i], (i, 1, n))", x=x))
            return fill(f"factorial(n)*V*{each}", V=weight, sigma=gibbs.discount, x=x)
        if not isinstance(counts, Iterable):
            raise BadInput(f"the counts are a list, a mapping or a name such as x, and not {counts}")
        pairs = [*(counts.items() if isinstance(counts, Mapping) else enumerate(counts, 1))]
        if not all(hasattr(number, "__index__") and number >= 0 for _, number in pairs):
            raise BadInput(f"the numbers of blocks of each size are whole numbers from 0 up, not {counts}")
        sizes = checked_sizes(Counter(dict(pairs)).elements())
        return ways(sizes) * self(*sizes)

    def block_law(self, n: Any = "n", k: Any = "k") -> Formula:
        """P(K_n = k), the chance of k blocks. As a formula, it is for k <= n."""
        n, k = self._arguments(n=(n, 1), k=(k, 1))
        return sympy.S.Zero if _exceeds(k, n) else self._answer(self.laws.blocks(n, k), n, k)

    def block_moment(self, n: Any = "n", order: Any = 1, *, factorial: bool = False) -> Formula:
        """The mean of K_n^order, or of its falling factorial."""
        n, order = self._arguments(n=(n, 1), order=(order, 1))
        return self._answer(self._moment(lambda s: self.laws.blocks_moment(n, s), order, factorial), n, order)

    def count_law(self, n: Any = "n", r: Any = "r", m: Any = "m") -> Formula:
        """P(M_(r,n) = m), the chance of m blocks of size r, by inclusion and exclusion."""
        n, r, m = self._arguments(n=(n, 1), r=(r, 1), m=(m, 0))

        def term(s: Any) -> Formula:
            moment = self.laws.counts_moment(n, r, s)
            return fill("(-1)^(s - m)*binomial(s, m)/factorial(s)*M", s=s, m=m, M=moment)

        most = n // r if n.is_Integer and r.is_Integer else fill("floor(n/r)", n=n, r=r)
        if m.is_Integer:
            return self._answer(nodes.plus(sympy.Integer(m == 0), self._terms(max(m, 1), most, term)), n, r, m)
        none = nodes.Cases((1, nodes.Compare("=", m, 0)), (0, nodes.All()))
        return nodes.plus(none, self._terms(nodes.Call("Max", m, 1), most, term))

    def count_moment(self, n: Any = "n", r: Any = "r", order: Any = 1, *, factorial: bool = False) -> Formula:
        """The mean of M_(r,n)^order, or of its falling factorial."""
        n, r, order = self._arguments(n=(n, 1), r=(r, 1), order=(order, 1))

        def falling(s: Any) -> Formula:
            room = nodes.Compare("<=", fill("r*s", r=r, s=s), n)
            if (fits := as_sympy(room)) == sympy.false:
                return sympy.S.Zero
            moment = self.laws.counts_moment(n, r, s)
            return moment if fits == sympy.true else nodes.Cases((moment, room), (0, nodes.All()))

        return self._answer(self._moment(falling, order, factorial), n, r, order)

    def new_law(self, m: Any = "m", j: Any = "j", *, n: Any = "n", k: Any = "k", sizes: Any = None) -> Formula:
        """The chance of j <= m new blocks in m more observations, after those `sizes`; or, if Gibbs, after n and k."""
        self.require_sequence()
        m, j = self._arguments(m=(m, 0), j=(j, 0))
        if sizes is not None:
            if (n, k) != ("n", "k"):
                raise BadInput("give the sizes, or n and k, but not both")
            n, k = sum(sizes := checked_sizes(sizes)), len(sizes)
        n, k = self._arguments(n=(n, 1), k=(k, 1))
        if _exceeds(k, n):
            raise BadInput(f"{n} observations cannot make {k} blocks; k is from 1 to n")
        if _exceeds(j, m):
            return sympy.S.Zero
        if sizes is None:
            return self._answer(self._gibbs("a prediction without the sizes").new_after(n, k, m, j), n, k, m, j)
        return self._answer(self.laws.new(sizes, m, j), n, m, j)

    def diversity(self, s: Any = "s") -> Formula:
        """The density at s of the limit of K_n / n^discount."""
        if as_formula(s).free_symbols:
            self._arguments(s=(s, 0))
        return self.laws.diversity(as_formula(s))

    def _terms(self, lower: Any, upper: Any, term: Callable[[Any], Formula]) -> Formula:
        """Only a Gibbs model has a moment of M_(r,n) as a formula in its order."""
        lower, upper = as_formula(lower), as_formula(upper)
        if lower.is_Integer and upper.is_Integer and (upper <= 4 or not isinstance(self.laws, Gibbs)):
            return nodes.plus(*map(term, map(sympy.Integer, range(lower, upper + 1))))
        return self.laws.summed("s", lower, upper, term)

    def _moment(self, falling: Callable[[Any], Formula], order: Formula, factorial: bool) -> Formula:
        def term(s: Any) -> Formula:
            return fill("c*M", c=as_formula(exactly(fill("stirling2(p, s)", p=order, s=s))), M=falling(s))

        return falling(order) if factorial else self._terms(1, order, term)


def _exceeds(a: Formula, b: Formula) -> bool:
    return bool(a.is_Integer and b.is_Integer and a > b)
