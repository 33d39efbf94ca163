"""Models of Gibbs type: a weight V(n, k) times (1 - sigma)_(n_i - 1) for each block. The state is (n, k)."""

from collections.abc import Iterator
from typing import Any

import sympy

from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import Domain, as_conditions
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.laws import Laws, Ring, State, Ways, whole
from finetti.symbolic.partitions.sizes import N, Sizes, j, k, n
from finetti.symbolic.search.proposals import as_rational
from finetti.symbolic.search.prover import prove


class Gibbs(Laws):
    """`weights` is V as a formula in N and k."""

    empty = (0, 0)

    def __init__(self, weights: Formula, discount: Formula) -> None:
        self.weights, self.discount, self.constants = weights, discount, (discount,)

    def weight(self, total: Any, blocks: Any) -> Formula:
        return fill(self.weights, N=total, k=blocks)

    def eppf(self) -> Formula:
        i = nodes.fresh("i", self.discount.free_symbols)
        each = fill("rf(1 - sigma, size - 1)", sigma=self.discount, size=nodes.Entry(n, i))
        return nodes.times(self.weights, nodes.Product(each, i, 1, k))

    def _stirling(self, row: Any, column: Any) -> Formula:
        if self.discount == 0:
            return fill("stirling1(n, k)", n=row, k=column)
        return fill("gstirling(n, k, sigma)", n=row, k=column, sigma=self.discount)

    def join(self, state: State, size: int, ring: Ring, label: int | None) -> Ways:
        sigma = ring.of[self.discount]
        factors = ring.kept.setdefault(("rising", self.discount), [ring.one])
        while len(factors) < size:
            factors.append(factors[-1] * (len(factors) - sigma))
        yield (state[0] + size, state[1] + 1), factors[size - 1]

    def split(self, state: State, size: int, ring: Ring) -> Iterator[tuple[State, int, Any]]:
        """As in `Listed`. The sum over the shapes with a given number of blocks is a generalized Stirling number."""
        if (key := ("row", self.discount, size)) not in ring.kept:
            sigma, row = ring.of[self.discount], [ring.one]
            for m in range(1, size):
                row = [(m - i * sigma) * a + b for i, (a, b) in enumerate(zip([*row, 0], [0, *row], strict=True), 1)]
            ring.kept[key] = row
        for blocks, factor in enumerate(ring.kept[key], 1):
            yield (state[0] + size, state[1] + blocks), blocks, factor

    def _grown(self, state: State, further: Any, new: Any) -> Formula:
        return self.weight(fill("a + b", a=state[0], b=further), fill("a + b", a=state[1], b=new))

    def beside(self, state: State, others: Any, blocks: Any) -> Formula:
        cut = self._stirling(others, blocks) if others != 0 else 1
        return fill("V*S", V=self._grown(state, others, blocks), S=cut)

    def apart(self, state: State, others: Any) -> Formula:
        return self.summed("b", 0, others, lambda blocks: self.beside(state, others, blocks))

    def _noncentral(self, state: State, further: Any, new: Any) -> Formula:
        """Of the further observations, s go to the new blocks."""
        seen = fill("n - k*sigma", n=state[0], k=state[1], sigma=self.discount)
        term = "binomial(m, s)*S*rf(seen, m - s)"
        return self.summed("s", new, further, lambda s: fill(term, m=further, s=s, seen=seen, S=self._stirling(s, new)))

    def followed(self, state: State, further: Any, new: Any) -> Formula:
        if state == self.empty:
            return self.beside(state, further, new)
        return nodes.times(self._grown(state, further, new), self._noncentral(state, further, new))

    def equal_blocks(self, size: Any, number: Any, others: Any) -> Formula:
        chance = self.apart((fill("r*s", r=size, s=number), number), others)
        return fill("rf(1 - sigma, r - 1)^s*P", sigma=self.discount, r=size, s=number, P=chance)

    def new_after(self, total: Any, blocks: Any, further: Any, new: Any) -> Formula:
        ratio = nodes.Over(self._grown((total, blocks), further, new), self.weight(total, blocks))
        return nodes.times(ratio, self._noncentral((total, blocks), further, new))

    def new(self, sizes: Sizes, further: Any, new: Any) -> Formula:
        return self.new_after(sum(sizes), len(sizes), further, new)


class PitmanYor(Gibbs):
    """The two-parameter model, whose sums have closed forms."""

    def __init__(self, weights: Formula, discount: Formula, theta: Formula) -> None:
        super().__init__(weights, discount)
        self.theta = theta

    def _filled(self, template: str, **values: Any) -> Formula:
        return fill(template, alpha=self.discount, theta=self.theta, **values)

    def apart(self, state: State, others: Any) -> Formula:
        return self._filled("V*rf(theta + k*alpha, m)", V=self._grown(state, others, 0), k=state[1], m=others)

    def blocks_moment(self, n: Any, order: Any) -> Formula:
        if as_sympy(self.discount) == 0:
            if not as_formula(order).is_Integer:
                return super().blocks_moment(n, order)
            # The generating function of K_n is (theta x)_n / (theta)_n, and these are its derivatives at 1.
            t, size = sympy.symbols("t N")
            moment = slope = sympy.digamma(t + size) - sympy.digamma(t)
            for _ in range(whole(order) - 1):
                moment = moment.diff(t) + slope * moment
            return fill("t^s*M", t=self.theta, s=order, M=fill(as_formula(moment), t=self.theta, N=n))
        if order == 1:
            return self._filled("rf(theta + alpha, n)/(alpha*rf(theta + 1, n - 1)) - theta/alpha", n=n)
        term = "(-1)^(s - i)*binomial(s, i)*rf(theta + i*alpha, n)"
        differences = self.summed("i", 0, order, lambda i: self._filled(term, s=order, i=i, n=n))
        return self._filled("rf(theta/alpha + 1, s - 1)/(alpha*rf(theta + 1, n - 1))*D", s=order, n=n, D=differences)

    def diversity(self, s: Formula) -> Formula:
        if as_sympy(self.discount).is_nonpositive:
            return super().diversity(s)
        return self._filled("mittag_leffler_pdf(s, alpha, theta)", s=s)


class GeneralizedGamma(Gibbs):
    def __init__(self, discount: Formula, b: Formula) -> None:
        super().__init__(nodes.Call("ngg_weight", N, k, discount, b), discount)
        self.b = b

    def diversity(self, s: Formula) -> Formula:
        density = "exp(b - (b/s)^(1/sigma))*mittag_leffler_pdf(s, sigma, 0)"
        return fill(density, s=s, sigma=self.discount, b=self.b)


class Conditioned(Gibbs):
    """A compound Poisson population given its size: each block has the weight `tilt`, and the sum is made 1."""

    consistent = False

    def __init__(self, weights: Formula, discount: Formula, tilt: Formula) -> None:
        super().__init__(weights, discount)
        self.tilt = tilt


def recognised(V: Formula, W: Formula, domain: Domain) -> Gibbs | None:
    """V(N, k) times the product of W(n[j]) is of Gibbs type if W(x + 1)/W(x) = b (x - sigma), which is proved."""
    x = nodes.fresh("x", sympy.Tuple(V, W, *domain.conditions).atoms(sympy.Symbol))
    here, after, first = (W.xreplace({nodes.Entry(n, j): size}) for size in (x, nodes.shifted(x, 1), sympy.S.One))
    whole_sizes = Domain((*domain.conditions, *as_conditions(f"{x} in Naturals")))
    ratio = as_rational(nodes.Over(after, here), whole_sizes)
    if ratio is None or not ratio.is_polynomial(x) or sympy.degree(ratio, x) != 1:
        return None
    scale, constant = sympy.Poly(ratio, x).all_coeffs()
    if not prove(claim((after, nodes.Times(as_formula(ratio), here)), whole_sizes), lambda: None):
        return None
    factors = [(first, k), (as_formula(scale), fill("N - k"))]
    powers = [nodes.Power(fill(base), exponent) for base, exponent in factors if as_sympy(base) != 1]
    return Gibbs(nodes.times(V, *powers), as_formula(sympy.cancel(-constant / scale)))
