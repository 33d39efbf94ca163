"""Laplace's method on an integral of your own, and the check of an expansion that was done by hand."""

import finetti

# The normalising constant of a posterior for a log-rate, under a normal prior.
print(finetti.laplace(phase="exp(x) - x", amplitude="exp(-(x - a)^2/2)", order=1))

# Its variance, to the second term.
variance = finetti.laplace_variance("x", phase="exp(x) - x", prior="exp(-x^2/2)", order=1)
print(finetti.latex(variance.claim.rhs))

# Here 1/12 has been miscopied.
print(finetti.check("Integral(exp(-n*(exp(x) - 1 - x)), (x, -oo, oo))*sqrt(n/(2*pi)) = 1 + 1/(24*n) + O(1/n^2)"))
