"""A derivation with a slip in it. Run: finetti check examples/my_derivation.py --report mine.tex"""

from finetti import Derivation

work = Derivation("The number of blocks in a Pitman-Yor sample")
domain = ["0 < alpha < 1", "theta > -alpha", "n in Naturals"]

work.claim(
    "The weights obey the Gibbs recursion.",
    "rf(theta/alpha + 1, k - 1)/rf(theta + 1, n - 1)"
    " = ((n - k*alpha)*rf(theta/alpha + 1, k - 1) + alpha*rf(theta/alpha + 1, k))/rf(theta + 1, n)",
    [domain, "k in Naturals", "k <= n"],
    label="recursion",
)
work.claim(
    "Averaging over the law of the number of blocks gives its mean.",
    "Sum(k*alpha^(k - 1)*rf(theta/alpha + 1, k - 1)*gstirling(n, k, alpha), (k, 1, n))/rf(theta + 1, n - 1)"
    " = rf(theta + alpha, n)/(alpha*rf(theta + 1, n - 1)) - theta/alpha",
    domain,
    label="mean",
)
work.claim(
    "Without discount the mean is a difference of digamma values.",
    "Sum(theta/(theta + j), (j, 1, n - 1)) = theta*(digamma(theta + n) - digamma(theta))",
    ["theta > 0", "n in Naturals"],
    label="no-discount",
)
