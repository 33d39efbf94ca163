"""Which points to try, in the order in which a counterexample is likeliest to turn up."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, product

import sympy
from flint import fmpq

from finetti.numeric.arithmetic.values import Exact
from finetti.numeric.checker.picks import Pick, nth
from finetti.numeric.checker.sampler import Sample, Sampler
from finetti.numeric.compiler.printer import literal
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula

Points = Iterator[Sample | None]  # None where no point of the domain was found

LARGE = (13, 20, 31, 64, 67, 128, 201, 300)
LARGER = (701, 2000, 9001)
_CORNERS = 64
_SPECIAL = tuple(map(fmpq, ("0", "1", "-1", "1/2", "2", "-1/2", "-2", "3", "3/2", "1/3", "-3")))


def _with(sampler: Sampler, chosen: dict[Formula, Pick], size: int = 8, special: bool = True) -> Sample | None:
    return sampler.sample(lambda symbol: chosen.get(symbol) or sampler.picks.ordinary(size), special)


def smallest(sampler: Sampler) -> Points:
    """The integer symbols at their smallest values first, by the sum of their steps from the edge."""
    whole = sampler.integers[:5]
    for total in count():
        for steps in product(range(total + 1), repeat=len(whole)):
            if sum(steps) == total or not whole:
                yield _with(sampler, dict(zip(whole, map(nth, steps), strict=True)), 3, special=False)


def corners(sampler: Sampler) -> Points:
    """Every real symbol at once at an end of its range, at 0 or at 1, with the integers at their smallest."""

    def pick(place: int) -> Pick:
        def chosen(low: Exact | None, high: Exact | None, whole: bool) -> Exact:
            inner = [x for x in _SPECIAL[:3] if (low is None or x > low) and (high is None or x < high)]
            values = sorted((x for x in (low, high, *inner) if x is not None), key=lambda x: (x != 0, x in inner))
            return values[place % len(values)]

        return chosen

    reals = [symbol for symbol in sampler.scalars if symbol not in sampler.integers]
    if not reals[1:]:
        return
    orders = chain(
        ((place,) * len(reals) for place in range(3)), *(product(range(n), repeat=len(reals)) for n in (2, 3))
    )
    for places in islice(orders, _CORNERS):
        chosen = dict(zip(reals, map(pick, places), strict=True))
        yield _with(sampler, dict.fromkeys(sampler.integers, nth(0)) | chosen)


def mixed(sampler: Sampler, pick: Pick, special: bool) -> Points:
    """`pick` for one symbol after another, and for several at once; ordinary values for the rest."""
    for turn in count():
        some = [s for s in sampler.symbols if turn % 2 and sampler.picks.random.random() < 0.6]
        some.append(sampler.symbols[turn // 2 % len(sampler.symbols)])
        yield _with(sampler, dict.fromkeys(some, pick), special=special)


def early(sampler: Sampler) -> Points:
    """The points that decide most claims, with the kinds taking turns after the very smallest."""
    picks, small = sampler.picks, smallest(sampler)
    yield from islice(small, 4)
    kinds = [small, mixed(sampler, picks.edge, True), small, mixed(sampler, picks.ordinary(12), False)]
    kinds += [mixed(sampler, picks.among(_SPECIAL), True), small, mixed(sampler, picks.spread, False)]
    while True:
        yield from (next(kind) for kind in kinds)


def thresholds(sampler: Sampler, claim: Claim) -> Points:
    """Where a condition inside the claim switches, and at and beside each number that the claim mentions."""
    free = claim.statement.free_symbols
    for test in [
        node for side in (claim.lhs, claim.rhs) for node in nodes.walk(side) if isinstance(node, nodes.Compare)
    ][:8]:
        if test.free_symbols and test.free_symbols <= free:
            yield from islice(smallest(Sampler(claim, sampler.A, [nodes.Compare("=", test.left, test.right)])), 3)
    written = map(literal, nodes.walk(sympy.Tuple(claim.statement, *claim.domain.conditions)))
    for x in sorted({x for x in written if x is not None and x not in _SPECIAL and x.height_bits() < 200})[-12:]:
        for symbol in sampler.scalars:
            for value in (x, x + 1, x + 2 if symbol in sampler.integers else -x):
                yield _with(sampler, {symbol: sampler.picks.among([value])})


def large(sampler: Sampler, sizes: Sequence[int]) -> Points:
    """Each integer symbol at these sizes, with the others small or large."""
    for size in sizes:
        for leader in sampler.integers[:4]:
            for others in (3, size)[: len(sampler.integers)]:
                yield _with(sampler, {leader: sampler.picks.among([fmpq(size), fmpq(-size)])}, others, special=False)


def extreme(sampler: Sampler) -> Points:
    """Very large values and very small ones, for a claim whose cost does not grow with them."""
    for power in (3, 6, 12, 40, 150):
        for symbol in sampler.scalars[:8]:
            for distance in (fmpq(10) ** power + 1, fmpq(10) ** -power):
                yield _with(sampler, {symbol: sampler.picks.at_distance(distance)})
