"""What the laws of a model are made from, and how a model with no structure gets them: by listing shapes.

Blocks are given to `join` one at a time. It keeps a *state*, which is all that the model needs to know of them, and a
factor. Each chance below is that of the blocks in a state, less the product of those factors. Where blocks can come
about in several ways there are several states, and merging equal ones makes the sum over the ways a convolution.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count, zip_longest
from math import factorial, prod
from typing import Any

import sympy

from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.sizes import Sizes, added, shapes

MAX_LISTED = 24  # observations whose shapes are listed
_MAX_STEPS = 5_000_000
_PLACEHOLDERS = count()

State = Any
Ways = Iterable[tuple[State, Any]]


class Ring:
    """Exact arithmetic on the parameters that factors are made of."""

    def __init__(self, constants: Sequence[Formula]) -> None:
        self.domain, values = sympy.construct_domain([sympy.S.Half, *map(as_sympy, constants)])
        self.one, self.of = self.domain.one, dict(zip(constants, values[1:], strict=True))
        self.kept: dict[Hashable, Any] = {}


def whole(value: Any) -> int:
    number = as_sympy(as_formula(value))
    if not number.is_Integer:
        raise BadInput(f"this model has no formula for that, so {value} must be a number")
    return int(number)


def ways(sizes: Iterable[int]) -> int:
    """The number of set partitions with these block sizes."""
    counts = Counter(sizes)
    return factorial(sum(counts.elements())) // prod(factorial(r) ** x * factorial(x) for r, x in counts.items())


def listed(total: int) -> Iterator[Sizes]:
    if total > MAX_LISTED:
        raise OutOfReach(
            f"a model that is not of Gibbs type lists shapes, of {MAX_LISTED} observations at most; "
            "take fewer, or use sample_partition"
        )
    return shapes(total)


class Laws(ABC):
    closed = True  # whether its chances are formulas, and so take symbols
    consistent = True  # whether the partition of n is what is left of that of n + 1
    empty: State = ()
    constants: tuple[Formula, ...] = ()

    @abstractmethod
    def join(self, state: State, size: int, ring: Ring, label: int | None) -> Ways:
        """The states after one more block. A label says which atom the block sits on, where that is known."""

    @abstractmethod
    def apart(self, state: State, others: Any) -> Formula:
        """The chance of these blocks, with none of that many other observations in them."""

    @abstractmethod
    def followed(self, state: State, further: Any, new: Any) -> Formula:
        """The chance of these blocks, and then of that many new ones in the further observations."""

    def summed(self, stem: str, lower: Any, upper: Any, term: Callable[[Any], Formula]) -> Formula:
        if not self.closed:
            return nodes.plus(*map(term, range(whole(lower), whole(upper) + 1)))
        lower, upper, placeholder = as_formula(lower), as_formula(upper), sympy.Symbol(f"_{next(_PLACEHOLDERS)}")
        if lower == upper:
            return term(lower)
        body = term(placeholder)
        index = nodes.fresh(stem, sympy.Tuple(body, lower, upper).atoms(sympy.Symbol))
        return nodes.Sum(nodes.substitute(body, {placeholder: index}), index, lower, upper)

    def states(self, sizes: Sizes, labels: Sequence[int] | None = None) -> dict[State, Formula]:
        ring, steps = Ring(self.constants), 0
        reached = {self.empty: ring.one}
        for size, label in zip_longest(sizes, labels or ()):
            before, reached = reached, defaultdict(lambda: ring.domain.zero)
            for state, weight in before.items():
                for after, factor in self.join(state, size, ring, label):
                    reached[after] += weight * factor
                    if (steps := steps + 1) > _MAX_STEPS:
                        raise OutOfReach(
                            f"the sum over the ways to make these blocks has over {_MAX_STEPS} terms; "
                            "take fewer observations"
                        )
        return {state: as_formula(ring.domain.to_sympy(weight)) for state, weight in reached.items() if weight}

    def over_states(
        self, sizes: Sizes, chance: Callable[[State], Formula], labels: Sequence[int] | None = None
    ) -> Formula:
        return nodes.plus(*(nodes.times(weight, chance(s)) for s, weight in self.states(sizes, labels).items()))

    def probability(self, sizes: Sizes, labels: Sequence[int] | None = None) -> Formula:
        return self.over_states(sizes, lambda state: self.apart(state, 0), labels)

    def blocks(self, n: Any, k: Any) -> Formula:
        return self.followed(self.empty, n, k)

    def blocks_moment(self, n: Any, order: Any) -> Formula:
        """The falling factorial moment of K_n, from order 1 up."""
        return self.summed("k", order, n, lambda k: fill("ff(k, s)*P", k=k, s=order, P=self.blocks(n, k)))

    def equal_blocks(self, size: Any, number: Any, others: Any) -> Formula:
        """The chance that so many given sets of one size are blocks, among that many other observations."""
        return self.over_states((whole(size),) * whole(number), lambda state: self.apart(state, others))

    def counts_moment(self, n: Any, r: Any, order: Any) -> Formula:
        """The falling factorial moment of M_(r,n), for an order from 1 to n/r."""
        chance = self.equal_blocks(r, order, fill("n - r*s", n=n, r=r, s=order))
        return fill("ff(n, r*s)/factorial(r)^s*P", n=n, r=r, s=order, P=chance)

    def new(self, sizes: Sizes, further: Any, new: Any) -> Formula:
        return nodes.Over(self.over_states(sizes, lambda s: self.followed(s, further, new)), self.probability(sizes))

    def diversity(self, s: Formula) -> Formula:
        raise BadInput("the diversity is known for the Pitman-Yor model with a positive discount, and for the NGG")


class Listed(Laws):
    """Any function of the block sizes. The state is the sizes themselves, in decreasing order."""

    closed = False

    def __init__(self, function: Callable[[Sizes], Formula]) -> None:
        self._function = function
        self._known: dict[Sizes, Formula] = {}

    def _at(self, sizes: Iterable[int]) -> Formula:
        if (shape := tuple(sorted(sizes, reverse=True))) not in self._known:
            self._known[shape] = self._function(shape)
        return self._known[shape]

    def join(self, state: State, size: int, ring: Ring, label: int | None) -> Ways:
        yield tuple(sorted((*state, size), reverse=True)), ring.one

    def split(self, state: State, size: int, ring: Ring) -> Iterator[tuple[State, int, Any]]:
        """The states after a set of this size is cut into blocks, each with the number of those and a factor."""
        for shape in listed(size):
            yield tuple(sorted((*state, *shape), reverse=True)), len(shape), ring.one * ways(shape)

    def beside(self, state: State, others: Any, blocks: Any) -> Formula:
        """The chance of these blocks, while the other observations make that many of their own."""
        fitting = (shape for shape in listed(whole(others)) if len(shape) == whole(blocks))
        return nodes.plus(*(nodes.times(sympy.Integer(ways(shape)), self._at((*state, *shape))) for shape in fitting))

    def apart(self, state: State, others: Any) -> Formula:
        return self.summed("b", 0, others, lambda blocks: self.beside(state, others, blocks))

    def followed(self, state: State, further: Any, new: Any) -> Formula:
        if not state:
            return self.beside(state, further, new)
        listed(whole(further))
        paths, most = Counter({state: 1}), len(state) + whole(new)
        for _ in range(whole(further)):
            before, paths = paths, Counter()
            for sizes, number in before.items():
                for block in range(min(len(sizes) + 1, most)):
                    paths[tuple(sorted(added(sizes, block), reverse=True))] += number
            if len(paths) > 20_000:
                raise OutOfReach(
                    "a model that is not of Gibbs type lists shapes, and these are too many; "
                    "take fewer observations, or use sample_partition"
                )
        ends = (sizes for sizes in paths if len(sizes) == most)
        return nodes.plus(*(nodes.times(sympy.Integer(paths[sizes]), self._at(sizes)) for sizes in ends))
