"""The classical integrals and series that a proof may cite."""

from functools import cache

import sympy

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.formula import nodes
from finetti.symbolic.proof.definitions import hyper_series
from finetti.symbolic.proof.ratio import Stuck

# Each holds where its conditions do and both sides have a value.
FACTS = {
    "the gamma integral": ("Integral(t^(a - 1)*exp(-b*t), (t, 0, oo)) = gamma(a)/b^a", "a > 0; b > 0"),
    "the upper incomplete gamma integral": (
        "Integral(t^(a - 1)*exp(-b*t), (t, x, oo)) = uppergamma(a, b*x)/b^a",
        "b > 0; x > 0",
    ),
    "the lower incomplete gamma integral": (
        "Integral(t^(a - 1)*exp(-b*t), (t, 0, x)) = lowergamma(a, b*x)/b^a",
        "a > 0; b > 0; x > 0",
    ),
    "the beta integral": ("Integral(t^(a - 1)*(1 - t)^(b - 1), (t, 0, 1)) = beta(a, b)", "a > 0; b > 0"),
    "the beta integral of the second kind": (
        "Integral(t^(a - 1)/(x + t)^(a + b), (t, 0, oo)) = beta(a, b)/x^b",
        "a > 0; b > 0; x > 0",
    ),
    "the Gaussian integral": ("Integral(exp(-a*t^2 + b*t), (t, -oo, oo)) = sqrt(pi/a)*exp(b^2/(4*a))", "a > 0"),
    "the Gaussian tail": (
        "Integral(exp(-a*t^2 + b*t), (t, x, oo)) = sqrt(pi/a)*exp(b^2/(4*a))*erfc((2*a*x - b)/(2*sqrt(a)))/2",
        "a > 0",
    ),
    "the Cauchy-Schlömilch integral": (
        "Integral(exp(-a*t - b/t)/sqrt(t), (t, 0, oo)) = sqrt(pi/a)*exp(-2*sqrt(a*b))",
        "a > 0; b > 0",
    ),
    "the Laplace transform of Lévy's law": (
        "Integral(exp(-a*t - b/t)/t^(3/2), (t, 0, oo)) = sqrt(pi/b)*exp(-2*sqrt(a*b))",
        "a > 0; b > 0",
    ),
    "Euler's integral": (
        "Integral(t^(a - 1)*(1 - t)^(b - 1)/(1 - x*t)^c, (t, 0, 1)) = beta(a, b)*hyper([c, a], [a + b], x)",
        "a > 0; b > 0; x < 1",
    ),
    "Kummer's integral": (
        "Integral(t^(a - 1)*(1 - t)^(b - 1)*exp(x*t), (t, 0, 1)) = beta(a, b)*hyper([a], [a + b], x)",
        "a > 0; b > 0",
    ),
    "Frullani's integral": ("Integral((exp(-t) - exp(-b*t))/t, (t, 0, oo)) = log(b)", "b > 0"),
    "the integral of digamma": ("Integral((1 - t^(a - 1))/(1 - t), (t, 0, 1)) = digamma(a) + EulerGamma", "a > 0"),
    "the series of zeta": ("Sum(1/(t + a)^b, (t, 0, oo)) = zeta(b, a)", "a > 0; b > 1"),
    "the logarithmic series": ("hyper([1, 1], [2], x) = -log(1 - x)/x", "x < 1"),
    "the series of atanh": ("hyper([1/2, 1], [3/2], x) = atanh(sqrt(x))/sqrt(x)", "0 < x < 1"),
    "the series of atan": ("hyper([1/2, 1], [3/2], x) = atan(sqrt(-x))/sqrt(-x)", "x < 0"),
    "the series of cosh": ("hyper([], [1/2], x) = cosh(2*sqrt(x))", "x > 0"),
    "the series of sinh": ("hyper([], [3/2], x) = sinh(2*sqrt(x))/(2*sqrt(x))", "x > 0"),
    "the series of cos": ("hyper([], [1/2], x) = cos(2*sqrt(-x))", "x < 0"),
    "the series of sin": ("hyper([], [3/2], x) = sin(2*sqrt(-x))/(2*sqrt(-x))", "x < 0"),
    "the series of the incomplete gamma function": (
        "hyper([1], [a + 1], x) = a*exp(x)*lowergamma(a, x)/x^a",
        "a > 0; x > 0",
    ),
    "Gauss's sum": ("hyper([a, b], [c], 1) = gamma(c)*gamma(c - a - b)/(gamma(c - a)*gamma(c - b))", "c > a + b"),
    "Kummer's sum": (
        "hyper([a, b], [1 + a - b], -1) = gamma(1 + a - b)*sqrt(pi)/(2^a*gamma((1 + a)/2)*gamma(1 + a/2 - b))",
        "1 + a > b",
    ),
    "Gauss's second sum": (
        "hyper([a, b], [(a + b + 1)/2], 1/2) = sqrt(pi)*gamma((a + b + 1)/2)/(gamma((a + 1)/2)*gamma((b + 1)/2))",
        "a + b > -1",
    ),
    "Bailey's sum": (
        "hyper([a, 1 - a], [c], 1/2) = 2^(1 - c)*sqrt(pi)*gamma(c)/(gamma((a + c)/2)*gamma((c - a + 1)/2))",
        "c > 0",
    ),
    "Dixon's sum": (
        "hyper([a, b, c], [1 + a - b, 1 + a - c], 1) = gamma(1 + a/2)*gamma(1 + a - b)*gamma(1 + a - c)"
        "*gamma(1 + a/2 - b - c)/(gamma(1 + a)*gamma(1 + a/2 - b)*gamma(1 + a/2 - c)*gamma(1 + a - b - c))",
        "a + 2 > 2*b + 2*c; 1 + a > b; 1 + a > c; a > -1",
    ),
}

# Each converges, and holds, wherever its conditions do. The normal form could not show that.
TRANSFORMS = {
    "the Laplace transform of the stable law": (
        "Integral(exp(-b*t)*stable_pdf(t, c), (t, 0, oo)) = exp(-b^c)",
        "b > 0; 0 < c < 1",
    ),
    "the moments of the tilted stable law": (
        "Integral(t^(a - 1)*exp(-b*t)*stable_pdf(t, c), (t, 0, oo))"
        " = exp(-b^c)/b^(a - 1)*Sum(gfc(a - 1, j, c)*b^(c*j), (j, 0, a - 1))",
        "a in Naturals; b > 0; 0 < c < 1",
    ),
    "the moments of the stable law": (
        "Integral(t^(a - 1)*stable_pdf(t, c), (t, 0, oo)) = gamma(1 + (1 - a)/c)/gamma(2 - a)",
        "0 < c < 1; a < 1 + c",
    ),
    "the moments of the Mittag-Leffler law": (
        "Integral(t^(a - 1)*mittag_leffler_pdf(t, c, d), (t, 0, oo))"
        " = gamma(d + 1)*gamma(d/c + a)/(gamma(d/c + 1)*gamma(d + (a - 1)*c + 1))",
        "0 < c < 1; d > -c; d + a*c > 0",
    ),
    "the Laplace transform of the Mittag-Leffler law": (
        "Integral(exp(-b*t)*mittag_leffler_pdf(t, c, 0), (t, 0, oo)) = mittag_leffler(c, -b)",
        "0 < c < 1",
    ),
    "the Laplace transform of the Mittag-Leffler function": (
        "Integral(exp(-b*t)*mittag_leffler(c, x*t^c), (t, 0, oo)) = b^(c - 1)/(b^c - x)",
        "b > 0; 0 < c < 2; x < b^c",
    ),
    "the Laplace transform of Wright's function": (
        "Integral(t^(a - 1)*exp(-b*t)*wright(c, a, x*t^c), (t, 0, oo)) = exp(x/b^c)/b^a",
        "a > 0; b > 0; c > 0",
    ),
    "the gamma mixture of Wright's function": (
        "Integral(t^(a - 1)*exp(-t)*wright(c, 0, x*t^c), (t, 0, oo)) = exp(x)*Sum(gfc(a, j, -c)*(-x)^j, (j, 1, a))",
        "a in Naturals; c > 0",
    ),
    "the series of Wright's function": (
        "Sum(x^t/(factorial(t)*gamma(c*t + a)), (t, 0, oo)) = wright(c, a, x)",
        "c > -1",
    ),
    "the series of the Mittag-Leffler function": (
        "Sum(x^t/gamma(c*t + 1), (t, 0, oo)) = mittag_leffler(c, x)",
        "c > 0",
    ),
    "the definition of the NGG weights": (
        "Integral(t^(k - 1)*(1 - (b/t)^(1/c))^(n - 1)*exp(-t), (t, b, oo))"
        " = gamma(n)*ngg_weight(n, k, c, b)/(exp(b)*c^(k - 1))",
        "n in Naturals; k in Integers; 0 < c < 1; b > 0",
    ),
    "the NGG weights as a mixture": (
        "Integral(t^(n - 1)*(1 + t)^(k*c - n)*exp(-b*(1 + t)^c), (t, 0, oo))"
        " = gamma(n)*ngg_weight(n, k, c, b)/(exp(b)*(b*c)^k)",
        "n in Naturals; k in Integers; 0 < c < 1; b > 0",
    ),
}


def definition(p: int, q: int) -> str:
    return f"the definition of {p}F{q}"


_DEFINITIONS = {definition(p, q): (p, q) for q in range(10) for p in range(q + 2)}


@cache
def fact(name: str) -> Claim:
    if name in _DEFINITIONS:
        upper, lower = (
            [sympy.Symbol(f"{x}{i + 1}") for i in range(n)] for x, n in zip("ab", _DEFINITIONS[name], strict=True)
        )
        function = nodes.Call("hyper", upper, lower, sympy.Symbol("x"))
        return claim((hyper_series(function, sympy.oo), function))
    if not (row := FACTS.get(name) or TRANSFORMS.get(name)):
        raise Stuck("a step cites what is not a known fact")
    return claim(*row)
