"""Warm evaluators, error control included, beside plain `lambdify` into mpmath. The target at 50 digits is 2."""

import statistics
import time
from fractions import Fraction

import mpmath
import sympy

import finetti

a, b, c, x, t = sympy.symbols("a b c x t")
n, j = sympy.symbols("n j")
POINT = {a: Fraction(3, 7), b: Fraction(11, 5), c: Fraction(10, 3), x: Fraction(5, 13), n: 100}
CASES = {
    "gamma ratio": sympy.gamma(n + a) * sympy.gamma(b) / (sympy.gamma(n + b) * sympy.gamma(a)),
    "2F1": sympy.hyper([a, b], [c], x),
    "incomplete gamma": sympy.uppergamma(b, c),
    "finite sum": sympy.Sum(sympy.binomial(n, j) * sympy.rf(a, j) * x**j / sympy.rf(c, j), (j, 0, n)),
    "series": sympy.Sum(sympy.rf(a, j) * x**j / (sympy.factorial(j) * (j + b)), (j, 0, sympy.oo)),
    "smooth integral": sympy.Integral(sympy.exp(-a * t**2) / (1 + x * t), (t, 0, 1)),
    "singular integral": sympy.Integral(t ** (b - 1) * (1 - t) ** (c - 1) * sympy.exp(x * t), (t, 0, 1)),
}


def plain(symbols, formula):
    """`lambdify` cannot print an infinite sum, so its terms go to mpmath's `nsum`."""
    if not formula.has(sympy.oo):
        return sympy.lambdify(symbols, formula, "mpmath")
    term = sympy.lambdify([j, *symbols], formula.function, "mpmath")
    return lambda *values: mpmath.nsum(lambda k: term(k, *values), [0, mpmath.inf])


def seconds(function, values):
    """Processor time for one call, after one to warm it up."""
    function(*values)
    calls, start = 0, time.process_time()
    while not calls or time.process_time() - start < 0.3:
        value, calls = function(*values), calls + 1
    return (time.process_time() - start) / calls, value


for digits in (50, 500):
    ratios = []
    for name, formula in CASES.items():
        symbols = sorted(formula.free_symbols, key=str)
        exact = [POINT[symbol] for symbol in symbols]
        own, ours = seconds(finetti.evaluator(formula, symbols, digits, timeout=600), exact)
        with mpmath.workdps(digits):
            rounded = [v if isinstance(v, int) else mpmath.mpf(v.numerator) / v.denominator for v in exact]
            peer, theirs = seconds(plain(symbols, formula), rounded)
            assert abs(theirs / ours - 1) < mpmath.mpf(10) ** (10 - digits)
        ratios.append(peer / own)
        print(f"{digits} digits, {name:18} {1e3 * own:9.3f} ms, peer {1e3 * peer:9.3f} ms, ratio {peer / own:6.2f}")
    print(f"{digits} digits, geometric mean: {statistics.geometric_mean(ratios):.2f}")
