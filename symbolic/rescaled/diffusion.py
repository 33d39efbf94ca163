"""A diffusion by its drift and covariance: its generator, its forward equation and its moments."""

from dataclasses import dataclass
from math import prod
from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.rescaled.inputs import Expr, Vector, exact, is_single, known, listed, requiring
from finetti.symbolic.rescaled.moments import raised
from finetti.symbolic.rescaled.triangular import Powers, Row, closure, solved


def entries(things: Any, name: str, length: int | None = None) -> Vector:
    """A list of formulas, where one may stand alone."""
    found = tuple(exact(thing, name) for thing in ([things] if is_single(things) else listed(things, name)))
    if length is not None and len(found) != length:
        raise BadInput(f"{name} needs {length} entries, one for each variable of the state, and has {len(found)}")
    return found


def variables(state: Any) -> Vector:
    found = entries(state, "the state")
    if not found or len(set(found)) < len(found) or not all(x.is_Symbol for x in found):
        raise BadInput("the state is a symbol, or a list of different symbols")
    return found


@dataclass(frozen=True, repr=False, init=False)
class Diffusion:
    """dX = drift dt + S dW, where S S^T is the covariance. In one dimension the lists may be left out.

    >>> Diffusion("x", "-x", 2).moment("x^2", start=0)
    1 - exp(-2*t)
    """

    state: Vector
    drift: Vector
    covariance: tuple[Vector, ...]
    domain: Domain

    def __init__(self, state: Any, drift: Any, covariance: Any, given: Any = ()) -> None:
        domain, size = known(given, state, drift, covariance), len(symbols := variables(state))
        rows = covariance.tolist() if hasattr(covariance, "tolist") else covariance
        matrix = tuple(
            entries(row, "a row of the covariance", size)
            for row in (rows if isinstance(rows, list | tuple) else [rows])
        )
        if len(matrix) != size or any(sympy.cancel(matrix[i][j] - matrix[j][i]) for i in range(size) for j in range(i)):
            raise BadInput(f"the covariance must be a symmetric matrix with {size} rows")
        for i in range(size):
            requiring(domain, matrix[i][i], ">=", 0, f"the variance {matrix[i][i]} is negative")
        vars(self).update(state=symbols, drift=entries(drift, "the drift", size), covariance=matrix, domain=domain)

    def __repr__(self) -> str:
        return f"Diffusion({[*self.state]}, drift={[*self.drift]}, covariance={[*map(list, self.covariance)]})"

    def _repr_latex_(self) -> str:
        x, drift, spread = (sympy.latex(sympy.Matrix(part)) for part in (self.state, self.drift, self.covariance))
        return rf"$d{x} = {drift} dt + \Sigma\, dW,\quad \Sigma\Sigma^\top = {spread}$"

    def _terms(self) -> list[tuple[Expr, Vector]]:
        """The coefficients of the generator, each with the variables of its derivative."""
        x = self.state
        mixed = [(self.covariance[i][j], (x[j], x[i])) for i in range(len(x)) for j in range(i)]
        pure = [(self.covariance[i][i] / 2, (x[i], x[i])) for i in range(len(x))]
        return [term for term in (*((drift, (x[i],)) for i, drift in enumerate(self.drift)), *pure, *mixed) if term[0]]

    def generator(self, f: Any) -> Formula:
        """Applied to a formula in the state. The derivatives are left to `check`, or to `doit`."""
        terms = (nodes.times(as_formula(size), _derivative(as_formula(f), by)) for size, by in self._terms())
        return nodes.plus(*terms)

    def forward(self, density: Any) -> Formula:
        """The right side of Kolmogorov's forward equation."""
        terms = [(_derivative(nodes.times(as_formula(c), as_formula(density)), by), by) for c, by in self._terms()]
        return nodes.plus(*(term if len(by) == 2 else nodes.minus(term) for term, by in terms))

    def stationarity(self, density: Any, given: Any = ()) -> Claim:
        """The claim that the forward equation leaves the density as it is. It says nothing of the boundary."""
        return claim((self.forward(density), 0), [self.domain, given])

    def moment(self, f: Any, t: Any = "t", start: Any = None) -> Expr:
        """The mean of a polynomial in the state at time t. By default the state itself stands for the start."""
        f, t = exact(f, "the polynomial"), exact(t, "t")
        requiring(self.domain, t, ">=", 0, f"the time cannot be negative, and it is {t}")
        point = self.state if start is None else entries(start, "the start", len(self.state))
        terms = self._terms()
        if not all(part.is_polynomial(*self.state) for part in (f, *(size for size, _ in terms))):
            raise OutOfReach("exact moments need polynomials: the function, the drift and the covariance")
        if t.free_symbols & sympy.Tuple(*(size for size, _ in terms), *self.state).free_symbols:
            raise BadInput(f"{t} occurs in the drift or the covariance, so the time needs another name")
        polynomials = [sympy.Poly(part, *self.state) for part in (f, *(size for size, _ in terms))]
        if any(part.total_degree() > len(by) for part, (_, by) in zip(polynomials[1:], terms, strict=True)):
            raise OutOfReach(
                "each moment leans on higher ones, unless the drift is linear and the covariance quadratic"
            )
        field, numbers = sympy.construct_domain([*point, *(c for p in polynomials for c in p.coeffs())], field=True)
        ring, rest = sympy.ring([sympy.Dummy() for _ in point], field)[0], iter(numbers[len(point) :])
        wanted, *sizes = (ring.from_dict({powers: next(rest) for powers in p.monoms()}) for p in polynomials)

        def row(powers: Powers) -> Row:
            image = ring.zero
            for size, (_, by) in zip(sizes, terms, strict=True):
                monomial = ring.from_dict({powers: field.one})
                for x in by:
                    monomial = monomial.diff(ring.gens[self.state.index(x)])
                image += size * monomial
            return dict(image)

        modes = solved(closure(row, wanted), lambda powers: prod(map(raised, numbers, powers)), wanted, field)
        return sum((c * t**j * sympy.exp(rate * t) / sympy.factorial(j) for rate, j, c in modes), sympy.S.Zero)


def _derivative(f: Formula, by: Vector) -> Formula:
    for x in dict.fromkeys(by):
        f = nodes.Derivative(f, x, by.count(x), x)
    return f
