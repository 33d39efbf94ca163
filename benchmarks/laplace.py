"""Laplace's method beside the textbook recipe in SymPy: rescale, take `series`, and integrate by Gaussian moments."""

import time

import sympy

import finetti

x, t = sympy.symbols("x t")


def by_sympy(order):
    """The coefficients of Stirling's series."""
    rise = sympy.expand(sympy.series(t * x - sympy.log(1 + t * x), t, 0, 2 * order + 3).removeO() / t**2 - x**2 / 2)
    terms = sympy.expand(sympy.series(sympy.exp(-rise), t, 0, 2 * order + 1).removeO())
    parts = (sympy.Poly(terms.coeff(t, 2 * j), x).terms() for j in range(order + 1))
    return [sum(c * sympy.factorial2(k - 1) for (k,), c in part if k % 2 == 0) for part in parts]


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def stirling(order, verify):
    return finetti.laplace("x - log(1 + x)", given="x > -1", order=order, verify=verify)


(theirs, peer), (ours, own) = timed(lambda: by_sympy(4)), timed(lambda: stirling(4, False))
assert theirs == [c.doit() for c in ours.coefficients]
print(f"Stirling's series to order 4: {own:.2f} s, SymPy {peer:.2f} s, ratio {own / peer:.2f}")
CASES = {
    "to order 10, checked": lambda: stirling(10, True),
    "three variables, order 2, checked": lambda: finetti.laplace(
        "x^2 + y^2 + z^2 + x*y + x*y*z/4 + x^4 + y^4 + z^4", "exp(x + z)", "x y z"
    ),
    "H(x) and G(x), order 10, unchecked": lambda: finetti.laplace("H(x)", "G(x)", order=10, verify=False),
}
for name, work in CASES.items():
    print(f"{name}: {timed(work)[1]:.1f} s")
