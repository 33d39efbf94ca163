"""Berti, Pratelli and Rigo (2021). Bracketed numbers are those of the paper's displays."""

from itertools import product
from statistics import NormalDist
from typing import Any

from finetti import (
    Derivation,
    Measured,
    as_printed,
    evaluate,
    formula,
    in_law,
    predictive_kernel,
    recursive_predictive,
    tends_to,
)

paper = Derivation(
    "A central limit theorem for predictive distributions",
    source="P. Berti, L. Pratelli and P. Rigo, Mathematics 9, 3211, 2021.",
)
TWIN = "The same test rejects "

# Sections 1 and 2
PAIR = predictive_kernel({"a": "p", "b": "1 - p"}, given="0 < p < 1")
BLOCKS = predictive_kernel({"a": "1/6", "b": "1/3", "c": "1/4", "d": "1/4"}, blocks=[["a", "b"], ["c"], ["d"]])
ANY_WEIGHTS = "0 < q0 < 1; 0 < q1 < 1; 0 < q2 < 1"
general = recursive_predictive(["q0", "q1", "q2"], BLOCKS, ANY_WEIGHTS)

mirror = predictive_kernel("2*x", support=(0, 1), moves={"x": "x", "1 - x": "1 - x"})
constant, _, balanced = mirror.condition.checks[-3:]
paper.claim(
    "A kernel is a conditional distribution for the base law if it is the same at each point that it can draw, and in"
    " balance with that law. Take the density 2x on (0, 1), and let the kernel stay at x with chance x or else move to"
    " 1 - x. Its transform is the same at both points.",
    constant.claim,
    label="kernel-constant",
    source="(3)",
)
paper.claim("It weighs the two as the density does.", balanced.claim, label="kernel-balanced", source="(3)")
paper.claim(
    "A fair choice between them does not, and so breaks the condition.",
    predictive_kernel("2*x", support=(0, 1), moves={"x": "1/2", "1 - x": "1/2"}).condition.checks[-1].claim,
    label="kernel-unbalanced",
    source="(3)",
    expected="fails",
)
paper.claim(
    "Under the recursion, the sequence is conditionally identically distributed. With any weights, on four colours in"
    " the blocks {a, b}, {c} and {d}, the third draw is as likely to be b after a first a as the second is.",
    (" + ".join(f"({general.probability(['a', colour, 'b'])})" for colour in "abcd"), general.probability("ab")),
    ANY_WEIGHTS,
    label="identically-distributed",
    source="(2), section 2",
)
paper.claim(
    "So the predictive is a martingale, and converges. If g is the kernel's mean of f at the next draw, its step is",
    "(q*a + (1 - q)*g) - a = (1 - q)*(g - a)",
    label="increment",
    source="(1), (2)",
)
paper.claim(
    "Its mean after two steps, summed over the whole law, is the mass that the base law gives the colour a.",
    (" + ".join(f"({value})*({chance})" for value, chance in general.law("a", 2).items()), "1/6"),
    ANY_WEIGHTS,
    label="martingale",
    source="(8)",
)
paper.claim(
    "With point masses, each step takes a fixed share of the variance under the predictive. For a set of mass p, the"
    " second moment after three steps is",
    (
        recursive_predictive(["q0", "q1", "q2"], PAIR, ANY_WEIGHTS).moment("a", 3),
        "p - p*(1 - p)*(1 - (1 - q0)^2)*(1 - (1 - q1)^2)*(1 - (1 - q2)^2)",
    ),
    label="second-moment",
    source="(2)",
)
listed = recursive_predictive(["2/3", "3/4", "5/7", "9/10"], {"a": "1/3", "b": "2/3"})
paper.claim(
    "At p = 1/3 and the weights 2/3, 3/4, 5/7 and 9/10, the sixteen paths give",
    (" + ".join(f"({value})^2*{chance}" for value, chance in listed.law("a", 4).items()), "97/588"),
    label="second-moment-value",
    source="(2)",
)

# Section 3
THETA = "theta > 0; 0 < p < 1"
dirichlet = recursive_predictive("(n + theta)/(n + theta + 1)", PAIR, "theta > 0")
RATE = dirichlet.theorem.rate
paper.claim(
    "For the weights (n + theta)/(n + theta + 1) of a Dirichlet sequence, the squares are summable. Their tail is the"
    " inverse square of the rate.",
    ("Sum(1/(k + theta + 1)^2, (k, n, oo))", f"1/({RATE})^2"),
    "theta > 0; n in Naturals0",
    label="rate",
    source="Theorem 1",
)
paper.claim(
    "No step dominates. This is the last hypothesis, and it bounds the largest increment in Lemma 1.",
    f"Limit(({RATE})/(n + theta), n, oo) = 0",
    "theta > 0",
    label="negligible",
    source="Theorem 1, (7)",
)
paper.claim(
    "It is needed apart from the first: steps that halve have summable squares, and the same limit is not 0.",
    "Limit(2^(-n)/sqrt(Sum(4^(-k - 1), (k, n, oo))), n, oo) = sqrt(3)",
    label="dominant-step",
    source="remark (iv)",
)
LIMIT = dirichlet.moment("a", "oo")
paper.claim(
    "The squared increments still to come, times the squared rate, have a mean that tends to that of the variance"
    " under mu. Both follow from the second moments.",
    f"Limit(({RATE})^2*(({LIMIT}) - ({dirichlet.moment('a', 'n')})), n, oo) = p - ({LIMIT})",
    THETA,
    label="quadratic-variation",
    source="(6)",
)
paper.claim(
    "Given the data, the mass of a set is beta there, with some mean a. Its kurtosis tends to 3.",
    "Limit(n^2*Sum(binomial(4, j)*(-a)^(4 - j)*rf(n*a, j)/rf(n, j), (j, 0, 4)), n, oo) = 3*(a*(1 - a))^2",
    "0 < a < 1",
    label="fourth-moment",
    source="(5)",
)
SIGMA: Any = general.covariance("a", "c", {"a": "u", "c": "v"}).matrix
paper.claim(
    "The joint limit follows from that of each linear combination, whose variance is the quadratic form of the"
    " covariance. For u times the indicator of a plus v times that of c, on the three blocks:",
    (SIGMA[2][2], f"u^2*({SIGMA[0][0]}) + 2*u*v*({SIGMA[0][1]}) + v^2*({SIGMA[1][1]})"),
    label="covariance",
    source="(4), (9)",
)
paper.claim(
    "The claim that closes the proof is that the kernel keeps mu. It keeps each predictive: after a first c, the chance"
    " of a is its share of the chance of its block.",
    (general.probability("ca"), f"(({general.probability('ca')}) + ({general.probability('cb')}))/3"),
    label="invariance",
    source="Claim",
)
paper.claim(
    "Steps like c/n^b, with b above 1/2, meet both hypotheses. Their tail is a Hurwitz zeta function, and",
    "Limit(n^(b - 1/2)*sqrt(c^2*zeta(2*b, n)), n, oo) = c/sqrt(2*b - 1)",
    "1/2 < b < 5; c > 0",
    label="power-rate",
    source="(10)",
)
POWERS = recursive_predictive("1 - c/(n + 2)^b", BLOCKS, "b > 1/2; 0 < c < 1").theorem
paper.claim(
    "That is the rate which is derived from the weights alone.",
    (POWERS.equivalent, "n^(b - 1/2)*sqrt(2*b - 1)/c"),
    "b > 1/2; 0 < c < 1; n in Naturals",
    label="derived-rate",
    source="(10)",
)

# Example 1
rising = recursive_predictive("(n + 2 - 1/(n + 1))/(n + 3 - 1/(n + 2))", {"a": "1/3", "b": "2/3"})
paper.claim(
    "In Example 1, theta rises with n and is bounded, as 2 - 1/(n + 1) is. The steps are like 1/n.",
    rising.theorem.summable.checks[0].claim,
    label="example-1-steps",
    source="Example 1",
)
paper.claim(
    "So the square root of n can stand for the rate.",
    f"Limit(({RATE})/sqrt(n), n, oo) = 1",
    "theta > 0",
    label="example-1-rate",
    source="Example 1",
)
paper.claim(
    "With a constant theta, the order of the draws does not matter.",
    (dirichlet.probability("aabb"), dirichlet.probability("baba")),
    THETA,
    label="exchangeable",
    source="Example 1",
)
paper.claim(
    "With the rising one it does: aba and baa have different chances.",
    (rising.probability("aba"), rising.probability("baa")),
    label="not-exchangeable",
    source="Example 1",
    expected="fails",
)
paper.claim(
    "With a constant theta the recursion is solved by an average, in which s sums the kernel over the first n draws.",
    "(theta*nu + s + g)/(n + 1 + theta) = (n + theta)/(n + 1 + theta)*(theta*nu + s)/(n + theta) + g/(n + 1 + theta)",
    "theta > 0; n in Naturals0",
    label="average",
    source="Example 1",
)
paper.claim(
    "The limit has the second moment of a stick-breaking mixture, whose j-th weight has this mean square.",
    (LIMIT, "p^2 + p*(1 - p)*Sum(2/((theta + 1)*(theta + 2))*(theta/(theta + 2))^(j - 1), (j, 1, oo))"),
    THETA,
    label="stick-breaking",
    source="Example 1",
)
paper.claim(
    "The share of the base law tends to 0, too slowly to be summable. With point masses, that makes mu discrete.",
    "Product((j + theta)/(j + theta + 1), (j, 0, n)) = theta/(n + theta + 1)",
    "theta > 0; n in Naturals0",
    label="share-of-base",
    source="remark (i)",
)

# Example 2
halves = recursive_predictive("(n + 2)/(n + 3)", predictive_kernel("2*x", support=(0, 1), cuts=["1/2"]))
VARIANCE: Any = halves.covariance("x").matrix
paper.claim(
    "In Example 2 the kernel conditions on a partition. Cut the density 2x at 1/2: the means of x on the two parts are"
    " 1/3 and 7/9, and the variance of the limit is",
    (VARIANCE[0][0], "(1/3)^2*mu[1] + (7/9)^2*mu[2] - (mu[1]/3 + 7*mu[2]/9)^2"),
    label="partition-variance",
    source="Example 2",
)
paper.claim(
    "That is less than the variance of x under mu, which point masses would give.",
    f"{VARIANCE[0][0]} <= Integral(x^2*8*x, (x, 0, 1/2))*mu[1] + Integral(x^2*8*x/3, (x, 1/2, 1))*mu[2]"
    " - (mu[1]/3 + 7*mu[2]/9)^2",
    "mu[1] >= 0; mu[2] >= 0",
    label="smaller-variance",
    source="Example 2",
)
paper.claim(
    "After j draws below the cut and n - j above it, the predictive has a density. So no draw repeats.",
    "Integral(2*x*(theta + 4*j)/(n + theta), (x, 0, 1/2))"
    " + Integral(2*x*(theta + 4*(n - j)/3)/(n + theta), (x, 1/2, 1)) = 1",
    "theta > 0; n in Naturals; j in Naturals0; j <= n",
    label="density",
    source="(11)",
)
paper.claim(
    "In a Dirichlet sequence the chance that none of the first n repeats tends to 0.",
    "Limit(theta^n/rf(theta, n), n, oo) = 0",
    "theta > 0",
    label="ties",
    source="Example 2",
)

# Example 3
STEP = "(1 - exp(-1/(c + k)^2))"
paper.claim(
    "In Example 3 the steps themselves are summable.",
    f"Limit({STEP}*(c + k)^2, k, oo) = 1",
    "c > 0",
    label="example-3-steps",
    source="Example 3",
)
paper.claim(
    "The base law keeps a positive share for ever. At c = 1:",
    "Product(exp(-1/(1 + j)^2), (j, 0, oo)) = exp(-trigamma(1))",
    label="example-3-share",
    source="Example 3",
)
paper.claim(
    "The draws have the rest of mu.",
    "exp(-trigamma(1)) + Sum((1 - exp(-1/i^2))*exp(-trigamma(i + 1)), (i, 1, oo)) = 1",
    label="example-3-masses",
    source="Example 3",
)
paper.measured(
    "The predictive converges faster than an average does.",
    tends_to(
        f"Limit(1/sqrt((c + n)^3*Sum({STEP}^2, (k, n, oo))), n, oo) = sqrt(3)", [2**i for i in range(3, 11)], {"c": 1}
    ),
    label="example-3-rate",
    source="Example 3",
)

fast = recursive_predictive("exp(-1/(n + 1)^2)", BLOCKS)
SEEN, HORIZON = 400, 3200
D = float(evaluate(fast.theorem.rate, {"n": SEEN}, digits=15))
RUNS = fast.simulate({"a": 3, "c": -1}, [SEEN, HORIZON], 8000)
ERRORS = D * (RUNS.means[:, 0] - RUNS.means[:, 1]) / RUNS.variances[:, 0] ** 0.5
HIGH = RUNS.means[:, 0] > 1 / 4
CASES = {
    "normal": ("(4)", ERRORS, "Divided by its estimated standard deviation, the scaled error is standard normal."),
    "stable": ("(5)", ERRORS[HIGH], "So it is among the runs whose predictive mean is then above its start."),
}
paper.table(
    f"No formula gives the law of the error here. It is simulated for c = 1 on the three blocks, at n = {SEEN}."
    f" Step {HORIZON} stands for the limit, which leaves out 0.2% of the variance.",
    ["Rate", "Like", "Runs"],
    [[formula(f"{D:.1f}"), fast.theorem.equivalent, len(ERRORS)]],
    label="simulation",
)


def standard_normal(name: str, draws: Any) -> Measured:
    return in_law(name, "Z", lambda _: draws, NormalDist().cdf)


for (label, (source, errors, prose)), factor in product(CASES.items(), (1, 3)):
    paper.measured(
        prose if factor == 1 else TWIN + "a rate without its factor, the square root of 3.",
        standard_normal("D_n/sigma_n" if factor == 1 else "D_n/(sqrt(3)*sigma_n)", errors / factor**0.5),
        label=label + "-twin" * (factor > 1),
        source=source,
        expected="holds" if factor == 1 else "fails",
    )

# Inference on mu
REACH = "1.959964*sqrt((j + 1)*(101 - j)*trigamma(103))/102"
ENDS = f"Max(0, (j + 1)/102 - {REACH}), Min(1, (j + 1)/102 + {REACH})"
EXACT = evaluate(f"Sum(betainc_regularized(j + 1, 101 - j, {ENDS}), (j, 0, 100))/101", digits=10)
paper.measured(
    "The theorem gives an interval for mu(f). Under a uniform prior on the mass of a set, each count j in 100 draws is"
    " as likely as any other, and the posterior is beta. So the coverage of the 95% interval is a finite sum of"
    f" incomplete beta functions. It is {float(EXACT):.4f}, which rounds to the level.",
    as_printed("coverage", "n", {100: (EXACT, "0.95")}),
    label="exact-coverage",
    source="remark (v)",
)
for name, words, model in (("example-1", "the rising theta of Example 1", rising), ("example-3", "Example 3", fast)):
    found = model.coverage("a", 200, runs=4000)
    paper.measured(
        f"For {words} it is simulated, at n = 200.",
        found.agrees_with("0.95", slack=0.01),
        label=f"{name}-coverage",
        source="remark (v)",
    )
    paper.measured(
        TWIN + "a coverage of 85%.",
        found.agrees_with("0.85", slack=0.01),
        label=f"{name}-coverage-twin",
        source="remark (v)",
        expected="fails",
    )
