"""The whole law of a number of blocks, as Arb balls. These are fast paths for the formulas of `symbolic.partitions`."""

from collections.abc import Callable, Iterator, Sequence
from operator import mul

import sympy
from flint import arb, arb_poly, fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ZERO, Ball, Imprecise, Infinite, Value
from finetti.numeric.compiler.printer import compiled
from finetti.numeric.partitions.ngg_row import ngg_row
from finetti.numeric.partitions.rows import stirling_row
from finetti.symbolic.errors import BadInput, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.gibbs import Conditioned, GeneralizedGamma, Gibbs
from finetti.symbolic.partitions.laws import Laws, State
from finetti.symbolic.partitions.layers import Atoms, Layered
from finetti.symbolic.partitions.sizes import N, Sizes, k

_ROWS_KEPT = 64


def _finite(value: Value) -> Value:
    if isinstance(value, Infinite):
        raise Undefined(f"the model has no value there: {value.reason}")
    return value


def value_of(A: Arithmetic, formula: Formula) -> Value:
    return _finite(compiled(formula, ())(A))


def discount_of(A: Arithmetic, laws: Gibbs) -> Value:
    if A.sign(1 - (sigma := value_of(A, laws.discount))) <= 0:
        raise BadInput("the discount of a Gibbs model is below 1")
    return sigma


def _factors(formula: Formula) -> list[Formula]:
    if isinstance(formula, nodes.Times | nodes.Over):
        return [factor for part in formula.args for factor in _factors(part)]
    return [formula] if formula.args else []


def _weights(A: Arithmetic, laws: Gibbs) -> Callable[[int, int, int], list[Ball]]:
    """A function that gives V(n, k) for a range of k."""
    if isinstance(laws, GeneralizedGamma):
        sigma, b = (A.ball(value_of(A, formula)) for formula in (laws.discount, laws.b))
        if A.sign(sigma) <= 0 or A.sign(b) <= 0:
            raise BadInput("the parameters must satisfy 0 < sigma < 1, b > 0")
        return lambda n, low, high: ngg_row(n, low, high, sigma, b, A.tick)
    formula = nodes.Power(laws.tilt, k) if isinstance(laws, Conditioned) else laws.weights
    factors = [part for part in _factors(formula) if k not in part.free_symbols]  # found once for a row
    names = {part: sympy.Symbol(f"_{place}") for place, part in enumerate(dict.fromkeys(factors))}
    function = compiled(nodes.replaced(formula, names), (N, k, *names.values()))
    parts = [compiled(part, (N,)) for part in names]

    def row(n: int, low: int, high: int) -> list[Ball]:
        total, found = fmpq(n), []
        fixed = [part(A, total) for part in parts]
        for blocks in range(low, high + 1):
            A.tick()
            found.append(A.ball(_finite(function(A, total, fmpq(blocks), *fixed))))
        return found

    return row


def _after(A: Arithmetic, laws: Gibbs, n: int, blocks: int, further: int) -> list[Ball]:
    """Entry j is the weight of j new blocks in the further observations."""
    sigma = discount_of(A, laws)
    weights = [arb(0)] * (not blocks) + _weights(A, laws)(n + further, max(blocks, 1), blocks + further)
    last = max((j for j, weight in enumerate(weights) if not weight.is_zero()), default=0)
    row = stirling_row(further, sigma, n - blocks * sigma if blocks else ZERO, last, A.tick)
    law = [*map(mul, weights, row), *weights[last + 1 :]]
    return _scaled(law, sum(law)) if isinstance(laws, Conditioned) else law


def _scaled(law: Sequence[Ball], total: Ball) -> list[Ball]:
    if total.is_zero():
        raise Undefined("what was seen has probability 0, so nothing is predicted from it")
    if total.contains(0):
        raise Imprecise("the probability of what was seen cannot be told from 0")
    return [chance / total for chance in law]


def _weight_rows(A: Arithmetic, laws: Gibbs, sigma: Value, n: int) -> Iterator[list[Ball]]:
    """V(m, 1..m) for m = 1..n. The recursion adds positive terms if it runs backwards, so it is run in stretches."""
    weights, steps = _weights(A, laws), [A.ball(j * sigma) for j in range(1, n + 1)]
    for start in range(1, n + 1, _ROWS_KEPT):
        rows = [weights(end := min(n, start + _ROWS_KEPT - 1), 1, end)]
        for m in range(end - 1, start - 1, -1):
            A.tick()
            rows.append([(m - step) * a + b for step, a, b in zip(steps, rows[-1], rows[-1][1:], strict=False)])
        yield from reversed(rows)


def _mixed(A: Arithmetic, laws: Laws, chances: Sequence[Ball]) -> list[Ball]:
    """The law of the number of blocks among m observations, where m = 1, 2, ... has these chances from entry 1 on."""
    n = len(chances) - 1
    last = max(m for m, chance in enumerate(chances) if not chance.is_zero())
    law = [arb(0)] * (n + 1)
    if isinstance(laws, Layered):
        return _mixed(A, laws.base, _mixed(A, laws.latent, chances))
    if isinstance(laws, Atoms):
        diffuse, total = A.ball(value_of(A, laws.diffuse)), arb_poly()
        for size, left, mass in laws.subsets(()):
            A.tick()
            inner = _composed(chances[: last + 1], arb_poly([A.ball(value_of(A, mass)), diffuse]))
            total += (inner * arb_poly([1, -1]) ** left).left_shift(size)
        return [arb(0), *(total[blocks] if blocks <= last else arb(0) for blocks in range(1, n + 1))]
    if isinstance(laws, Gibbs):
        sigma = discount_of(A, laws)
        steps, row = [A.ball(j * sigma) for j in range(1, n + 1)], [arb(1)]
        for m, weights in enumerate(_weight_rows(A, laws, sigma, last), 1):
            A.tick()
            law[1 : m + 1] = [x + chances[m] * v * s for x, v, s in zip(law[1:], weights, row, strict=False)]
            row = [(m - step) * a + b for step, a, b in zip(steps, [*row, 0], [0, *row], strict=False)]
        return law
    for m in range(last, 0, -1):
        for blocks, chance in enumerate(prior(A, laws, m)):
            law[blocks] += chances[m] * chance
    return law


def _composed(coefficients: Sequence[Ball], line: arb_poly) -> arb_poly:
    """Horner's rule, which keeps the relative accuracy of every coefficient since none is negative."""
    total = arb_poly()
    for coefficient in reversed(coefficients):
        total = total * line + coefficient
    return total


def prior(A: Arithmetic, laws: Laws, n: int) -> list[Ball]:
    """P(K_n = k) for k = 0..n."""
    if isinstance(laws, Gibbs):
        return _after(A, laws, 0, 0, n)
    if isinstance(laws, Layered):
        return _mixed(A, laws.base, prior(A, laws.latent, n))
    if isinstance(laws, Atoms):
        return _mixed(A, laws, [arb(0)] * n + [arb(1)])
    return [arb(0), *(A.ball(value_of(A, laws.blocks(n, blocks))) for blocks in range(1, n + 1))]


def gibbs_posterior(A: Arithmetic, laws: Gibbs, n: int, blocks: int, further: int) -> list[Ball]:
    """The chances of 0, 1, ... new blocks."""
    law = _after(A, laws, n, blocks, further)
    return _scaled(law, _weights(A, laws)(n, blocks, blocks)[0])


def posterior(A: Arithmetic, laws: Laws, sizes: Sizes, further: int) -> list[Ball]:
    if isinstance(laws, Gibbs):
        return gibbs_posterior(A, laws, sum(sizes), len(sizes), further)
    law, seen = [arb(0)] * (further + 1), arb(0)
    for state, factor in laws.states(sizes).items():
        weight = A.ball(value_of(A, factor))
        seen += weight * value_of(A, laws.apart(state, 0))
        start = [arb(0)] * further + [weight]
        law = [x + y for x, y in zip(law, _followed(A, laws, state, start), strict=True)]
    return _scaled(law, seen)


def _followed(A: Arithmetic, laws: Laws, state: State, chances: Sequence[Ball]) -> list[Ball]:
    """`laws.followed`, summed over numbers m of further observations with these chances."""
    if isinstance(laws, Layered):
        return _followed(A, laws.base, state[1], _followed(A, laws.latent, state[0], chances))
    law = [arb(0)] * len(chances)
    general = laws.closed and not isinstance(laws, Gibbs)
    m, j = sympy.symbols("m j")
    function = compiled(laws.followed(state, m, j), (m, j)) if general else None
    for further, chance in enumerate(chances):
        if chance.is_zero():
            continue
        if isinstance(laws, Gibbs):
            row = _after(A, laws, state[0], state[1], further)
        elif function:
            row = [function(A, fmpq(further), fmpq(new)) for new in range(further + 1)]
        else:
            row = [value_of(A, laws.followed(state, further, new)) for new in range(further + 1)]
        A.tick()
        law[: further + 1] = [x + chance * y for x, y in zip(law, row, strict=False)]
    return law
