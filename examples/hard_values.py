"""Values that floating point gets wrong."""

import mpmath
import numpy

import finetti

# The chance of 300,000 successes in a million trials under a uniform prior, from the integral itself.
peak = finetti.evaluate("binomial(n, k)*Integral(s^k*(1 - s)^(n - k), (s, 0, 1))", {"n": 10**6, "k": 300_000})
print("sharp peak:", peak)

# Terms that fall like j^(-1.1): a million of them still miss a quarter of the sum.
print("slow series:", finetti.evaluate("Sum(a*rf(1 - a, j - 1)/factorial(j), (j, 1, oo))", {"a": "1/10"}))

# An evaluator is compiled once and broadcasts over arrays.
blocks = finetti.evaluator("rf(theta/alpha, k)*gfc(n, k, alpha)/rf(theta, n)", ["n", "k", "alpha", "theta"], digits=50)
law = blocks(200, numpy.arange(1, 201), "1/3", 2)
with mpmath.workdps(50):
    print("most likely number of blocks:", law.argmax() + 1)
    print("total mass:", mpmath.nstr(mpmath.fsum(law), 45))
