"""Fortini, Petrone and Sariev (2021). Bracketed numbers are those of the paper's displays."""

import math
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy

from finetti import (
    Derivation,
    ReinforcedUrn,
    UrnProperty,
    as_printed,
    evaluate,
    exchangeable_weights,
    formula,
    in_law,
    in_mean,
    plot_curves,
    stable_weights,
    weights_by_colour,
)

paper = Derivation(
    "Predictive constructions based on measure-valued Pólya urn processes",
    source="S. Fortini, S. Petrone and H. Sariev, Mathematics 9, 2845, 2021.",
)
DIFFERS = "This differs from the text as transcribed, "
CONTROL = "A control, not in the paper: the same draws tell this apart."
SEED = 1


def mean_is(
    prose: str, name: str, draws: Any, right: Any, wrong: Any, *, slack: float, label: str, source: str
) -> None:
    """The draws have the first mean. The second is a control, which the same test must reject."""
    found, control = (in_mean(name, mean, lambda _: draws, slack=slack, seed=SEED) for mean in (right, wrong))
    paper.measured(prose, found, label=label, source=source)
    paper.measured(CONTROL, control, label=f"{label}-control", source=source, expected="fails")


def normal(name: str, draws: Any, variance: Any) -> Any:
    return in_law(name, f"sqrt({variance})*Z", lambda _: draws, NormalDist(0, math.sqrt(variance)).cdf, seed=SEED)


def witness(prose: str, found: UrnProperty, urn: ReinforcedUrn, *, label: str, source: str) -> None:
    sides = f"{prose} These are {' and '.join(found.quantities)}."
    paper.claim(sides, found.values, urn.domain, label=label, source=source, expected="fails")


# Sections 1 and 2: urns and their predictions.

paper.claim(
    "The prediction is a probability: the weighted draws and the base share the whole mass.",
    "Sum(W[i]/(theta + Sum(W[j], (j, 1, n))), (i, 1, n)) + theta/(theta + Sum(W[j], (j, 1, n))) = 1",
    given="theta > 0; W[i] >= 0; n in Naturals",
    label="prediction",
    source="(6), (18), (36), (38)",
)
polya = ReinforcedUrn(["theta*p", "theta*(1 - p)"], given="theta > 0; 0 < p < 1")
paper.claim(
    "With unit weights, a set A of base chance p is met as under a Dirichlet process. Here, twice in five draws.",
    (polya.counts_law(5)[2, 3], "binomial(5, 2)*beta(theta*p + 2, theta*(1 - p) + 3)/beta(theta*p, theta*(1 - p))"),
    given=polya.domain,
    label="polya-sequence",
    source="(1), (8)",
)
paper.claim(
    "After those draws, the prediction of A is the posterior mean of the directing measure.",
    (
        polya.chance([0, 0, 1, 1, 1, 0]) / polya.chance([0, 0, 1, 1, 1]),
        "beta(theta*p + 3, theta*(1 - p) + 3)/beta(theta*p + 2, theta*(1 - p) + 3)",
    ),
    given=polya.domain,
    label="posterior-mean",
    source="(3)",
)
general = ReinforcedUrn(["a", "b"], replacement=[[("q", ["r", 0]), ("1 - q", [0, "s"])], ["s", "r"]])
paper.claim(
    "One step of an urn with a random replacement: draw a colour, then its row, and add the row.",
    (
        general.chance([0, 0]) + general.chance([1, 0]),
        "a/(a + b)*(q*(a + r)/(a + b + r) + (1 - q)*a/(a + b + s)) + b/(a + b)*(a + s)/(a + b + r + s)",
    ),
    given=general.domain,
    label="transition",
    source="(4), (5), (10)-(15)",
)
random = ReinforcedUrn([1, 2], {1: "1/2", "w": "1/2"})
rows = [["1/2", "1/2", 0, 0], ["w/2", "w/2", 0, 0], [0, 0, "1/2", "1/2"], [0, 0, "w/2", "w/2"]]
coupled = ReinforcedUrn(["1/2", "1/2", 1, 1], replacement=rows)
paper.claim(
    "A random urn is a deterministic one whose colours carry a uniform mark. Both give this mean square at n = 3.",
    (random.expectation("P^2", 3), coupled.expectation("P^2", 3, [0, 1])),
    given=random.domain,
    label="coupling",
    source="(16)",
)

URNS = {
    "unit weights": ReinforcedUrn([1, 1]),
    "weights 1 or 9": ReinforcedUrn([1, 1], [1, 9]),
    "weights by colour": ReinforcedUrn([1, 1], weights_by_colour({0: 2, 1: 1})),
    "exchangeable weights": ReinforcedUrn([1, 1], exchangeable_weights([("1/2", [1, 2]), ("1/2", [1, 9])])),
    "one random weight": ReinforcedUrn([1, 1], exchangeable_weights([("1/2", 1), ("1/2", 9)])),
    "stable weights": ReinforcedUrn(1, stable_weights("1/2"), diffuse=True),
    "the other colour gains": ReinforcedUrn([1, 1], replacement=[[0, 1], [1, 0]]),
}
paper.table(
    "Which urns have which property. A proof is for every n, and each refutation has a witness.",
    ["Urn", "Martingale", "C.i.d.", "Exchangeable", "With its weights"],
    [
        [
            name,
            *(str(p.verdict) for p in (u.martingale(), u.cid(), u.exchangeable(), u.exchangeable(with_weights=True))),
        ]
        for name, u in URNS.items()
    ],
    label="properties",
)

# Section 3.1: distinct values.

dirichlet = ReinforcedUrn("theta", diffuse=True)
paper.claim(
    "L counts the draws that are new. With unit weights, three of six are new with this chance.",
    (dirichlet.distinct_law(6)[3], "stirling1(6, 3)*theta^3/rf(theta, 6)"),
    given=dirichlet.domain,
    label="distinct-law",
    source="Section 3.1",
)
paper.claim(
    "Its mean adds up the chances of a new value. For θ = 1 and unit weights, draw k is new with chance 1/k.",
    (ReinforcedUrn(1, diffuse=True).expectation("L", 8), "Sum(1/k, (k, 1, 8))"),
    label="distinct-mean",
    source="Section 3.1",
)
LAST = "1/k*Product(1 - 1/j, (j, k + 1, n))"
paper.claim(
    "In that urn the place k of the last new draw is uniform.",
    f"{LAST} = 1/n",
    given="k in Naturals; n in Naturals; k <= n",
    label="last-new",
    source="Section 3.1",
)
paper.claim(
    DIFFERS + "where L is that place and not the count. Its mean is then (n + 1)/2, and (22) fails.",
    f"Sum(k*{LAST}, (k, 1, n)) = Sum(1/k, (k, 1, n))",
    given="n in Naturals",
    label="distinct-as-transcribed",
    source="Section 3.1",
    expected="fails",
)

# Section 3.2: dominant colours.

favoured = ReinforcedUrn(["a", "b"], weights_by_colour({0: "r", 1: "s"}))
paper.claim(
    "With fixed weights r and s, the prediction drifts towards the colour of the larger weight.",
    (
        favoured.expectation("P - a/(a + b)", 1),
        "a*b*(r - s)/((a + b)*(a + b + r)*(a + b + s))",
    ),
    given=favoured.domain,
    label="drift",
    source="Theorem 2",
)
witness("So it is no martingale.", favoured.martingale(), favoured, label="drift-witness", source="Section 3")

three = ReinforcedUrn(
    {"a": 5, "b": 5, "c": 1}, weights_by_colour({"a": [1, 9], "b": [4, 6], "c": ["1/4", "3/4"]}), diffuse=True
)
dominance = three.limits("a")
early, late = 400, 4000
mixed = three.simulate([early, late], 8000, seed=SEED)
mean_is(
    "Three cells of a diffuse base, of masses 5, 5 and 1, have weights 1 or 9, 4 or 6, and 1/4 or 3/4. "
    f"The dominant cells, {' and '.join(dominance.dominant)}, take all the mass of the prediction; n = {late}.",
    "P_D",
    mixed.predictive(dominance.dominant),
    1,
    "10/11",
    slack=0.01,
    label="dominant",
    source="Theorem 2",
)
paper.claim(
    "With a fixed weight w, the mean number of distinct values grows like θ/w times log n.",
    "theta/w*(digamma(theta/w + n) - digamma(theta/w)) = theta/w*log(n) + O(1)",
    given="theta > 0; w > 0",
    label="growth",
    source="(22)",
)
paper.claim(
    "That expression is the sum of the chances of a new value.",
    "Sum(theta/(theta + w*i), (i, 0, n - 1)) = theta/w*(digamma(theta/w + n) - digamma(theta/w))",
    given="theta > 0; w > 0; n in Naturals",
    label="growth-sum",
    source="(22)",
)
mean_is(
    f"In the three cells the rate has the largest mean weight below the line. It is the gain in L from n = {early} to "
    f"{late}, over the gain in log n. The control has the average of the three mean weights.",
    "rate",
    (mixed.distinct(late) - mixed.distinct(early)) / math.log(late / early),
    dominance.distinct_rate,
    "11/(7/2)",
    slack=0.05,
    label="growth-by-colour",
    source="(22)",
)
paper.claim(
    "Times n, a step of the prediction is W/w times the draw's indicator less P. Let W have the mean w and the mean "
    "squares r inside A and s outside it. Taking 1 from W/w takes P(1 − P) from the variance, which turns V into U.",
    "P*(1 - P)^2*(r/w^2 - 2 + 1) + (1 - P)*P^2*(s/w^2 - 2 + 1) = ((1 - P)^2*r*P + P^2*s*(1 - P))/w^2 - P*(1 - P)",
    given="w > 0; 0 < P < 1",
    label="two-variances",
    source="Theorem 3",
)
paper.claim(
    "For the cell a, q is 41 P inside and 26 (1 − P) outside.",
    (dominance.limit_variance, "((1 - P)^2*41*P + P^2*26*(1 - P))/5^2"),
    label="variance-by-colour",
    source="Theorem 3",
)


def at(variance: Any, shares: Any) -> Any:
    """A variance, which is a cubic in the limit share, at each of these."""
    return numpy.polyval([float(c) for c in variance.as_poly(formula("P")).all_coeffs()], shares)


before, after = mixed.predictive("a", early), mixed.predictive("a", late)
mean_is(
    "The mean of n times the squared gap between prediction and frequency, over the mean of U, tends to 1.",
    "ratio",
    late * (after - mixed.frequency("a")) ** 2 / at(dominance.frequency_variance, after).mean(),
    1,
    2,
    slack=0.05,
    label="frequency-by-colour",
    source="Theorem 3",
)
mean_is(
    "So does that for the gap to the limit, over V. The prediction at 10 n stands for the limit, and has 9/10 of V.",
    "ratio",
    early * (before - after) ** 2 / (0.9 * at(dominance.limit_variance, before).mean()),
    1,
    "1/2",
    slack=0.05,
    label="limit-by-colour",
    source="Theorem 3",
)

# Section 3.3: independent weights.

paper.claim(
    "Whatever the weight W, if it is blind to the colour then the next prediction has the mean of this one.",
    "m/T*(m + W)/(T + W) + (1 - m/T)*m/(T + W) = m/T",
    given="0 <= m <= T; T > 0; W >= 0",
    label="martingale",
    source="(25), Proposition 2",
)
paper.claim(
    "So later draws have one law given the past. Here the second and the fourth, after a first draw in A.",
    (random.chance([0, 0]), sum(random.chance([0, i, j, 0]) for i in (0, 1) for j in (0, 1))),
    given=random.domain,
    label="cid",
    source="(25)",
)
witness("The draws are not exchangeable.", random.exchangeable(), random, label="orders", source="Section 3.3")
paper.claim(
    "The mass grows by the mean weight at each draw.",
    (random.expectation("T", 4), "3 + 4*(1 + w)/2"),
    given=random.domain,
    label="mass",
    source="(23), (26)",
)
paper.claim(
    "The mean number of distinct values is one integral of the weights' Laplace transform. Here θ = 2, W is 1 or 9 "
    "and n = 5, beside the sum over all paths.",
    ((uneven := ReinforcedUrn(2, [1, 9], diffuse=True)).expected_distinct(5), uneven.expectation("L", 5)),
    label="distinct-integral",
    source="Proposition 3",
)
gain = evaluate(f"({uneven.expected_distinct(10**7)} - {uneven.expected_distinct(10**6)})/log(10)", digits=8)
paper.measured(
    "From n = 10^6 to n = 10^7 it gains log 10 times θ/E W, which is 2/5, to five places.",
    as_printed("rate", "n", {10**7: (gain, f"{float(uneven.limits().distinct_rate):.5f}")}),
    label="growth-independent",
    source="Proposition 3",
)

paper.claim(
    "Stable weights have the Laplace transform exp(−t^α), so their reciprocal has a finite mean.",
    "Integral(exp(-t^alpha), (t, 0, oo)) = gamma(1 + 1/alpha)",
    given="0 < alpha < 1",
    label="reciprocal",
    source="Proposition 4",
)
paper.claim(
    "After n draws, the mean chance of a new value is this integral with one more factor, exp(−θt). So it is less.",
    "Integral(theta*exp(-n*t^alpha), (t, 0, oo)) = theta*gamma(1 + 1/alpha)/n^(1/alpha)",
    given="0 < alpha < 1; theta > 0; n > 0",
    label="stable-bound",
    source="Proposition 4",
)
stable = URNS["stable weights"]
paper.table(
    "Those bounds have a finite sum, so the number of distinct values stays finite. Its mean, for θ = 1 and α = 1/2:",
    ["n", "Mean of L"],
    [[n, evaluate(stable.expected_distinct(n), digits=6).text] for n in (1, 10, 200, formula("oo"))],
    label="stable-means",
)
paper.claim(
    "For the limit, the powers of the Laplace transform φ are summed from n = 0, which stands for the first draw.",
    "Sum(phi^n, (n, 0, oo)) = 1/(1 - phi)",
    given="0 < phi < 1",
    label="stable-total",
    source="Proposition 4",
)
paper.claim(
    DIFFERS + "whose sum starts at n = 1 and so falls short by 1. The conclusion stands.",
    "Sum(phi^n, (n, 1, oo)) = 1/(1 - phi)",
    given="0 < phi < 1",
    label="stable-total-as-transcribed",
    source="Proposition 4",
    expected="fails",
)
heavy = stable.simulate(200, 5000, seed=SEED)


def stable_law(name: str, scale: int) -> Any:
    sums = (heavy.total() - 1) / 200**2
    return in_law("(T - 1)/n^2", name, lambda _: sums, lambda x: math.erfc(math.sqrt(scale / x) / 2), seed=SEED)


paper.measured(
    "A sum of n stable weights is n^(1/α) times one. So is the mass T that a simulated urn has gained at n = 200.",
    stable_law("W", 1),
    label="stable-scaling",
    source="Proposition 4",
)
paper.measured(CONTROL, stable_law("2*W", 2), label="stable-scaling-control", source="Proposition 4", expected="fails")

paper.claim(
    "Let the weights have the mean w and the variance v. By Theorem 3, U is V less P(1 − P).",
    "((w^2 + v)/w^2 - 1)*p*(1 - p) = v/w^2*p*(1 - p)",
    given="w > 0; v > 0; 0 < p < 1",
    label="frequency-variance",
    source="(29)",
)
paper.claim(
    DIFFERS + "which has the mean square of W below the line, and not its squared mean.",
    "((w^2 + v)/w^2 - 1)*p*(1 - p) = v/(w^2 + v)*p*(1 - p)",
    given="w > 0; v > 0; 0 < p < 1",
    label="frequency-variance-as-transcribed",
    source="(29)",
    expected="fails",
)
paper.claim(
    "The martingale differences behind U: the k-th weight has the share a of the mass, and d is the draw's indicator.",
    "d - k*(P + a*(d - P)) + (k - 1)*P = (1 - k*a)*(d - P)",
    label="differences",
    source="(31)",
)
urn = URNS["weights 1 or 9"]
limits = urn.limits()
paper.claim(
    "For W uniform on {1, 9}, the factor of U is 0.640.",
    (limits.frequency_variance, "0.640*P*(1 - P)"),
    label="frequency-factor",
    source="(29)",
)
paper.claim(
    "That of V is the mean square over the squared mean.",
    (limits.limit_variance, "(1^2 + 9^2)/2/5^2*P*(1 - P)"),
    label="limit-factor",
    source="(30)",
)
paper.claim(
    "The differences give a recursion for n times the mean squared gap. At n = 3 it agrees with the 64 paths.",
    (urn.second_moments(3)[1], urn.expectation("n*(P - F)^2", 3)),
    label="gap",
    source="(29)",
)
paper.claim(
    "So does the recursion for the mean square of the prediction.",
    (urn.second_moments(3)[0], urn.expectation("P^2", 3)),
    label="square",
    source="(30)",
)
SIZES = [3, 10, 30, 100, 200]
RATIOS = [gap / (urn.expectation("P", 0) - square) for square, gap in map(urn.second_moments, SIZES)]
paper.table(
    "The exact factor at finite n: that mean squared gap over the mean of P(1 − P).",
    ["n", "Factor"],
    [[n, evaluate(ratio, digits=4).text] for n, ratio in zip(SIZES, RATIOS, strict=True)],
    label="exact-factors",
)
LINES = {"exact": RATIOS, "16/25": [16 / 25] * len(SIZES), "16/41, as transcribed": [16 / 41] * len(SIZES)}
paper.figure(
    "From n = 10 on, it falls towards 16/25.",
    partial(plot_curves, {name: (SIZES, line) for name, line in LINES.items()}, "n", "factor of U"),
    label="factors",
)

early, late = 250, 2500
runs = urn.simulate([early, late], 25_000, seed=SEED)
before, after = runs.predictive(0, early), runs.predictive(0, late)
middle = abs(before - 0.5) < 0.4
gaps = ((after - runs.frequency(0)) * numpy.sqrt(late / (after * (1 - after))))[middle]
moves = ((before - after) * numpy.sqrt(early / (0.9 * before * (1 - before))))[middle]
U, V = (
    (variance / formula("P*(1 - P)").doit()).cancel() for variance in (limits.frequency_variance, limits.limit_variance)
)
paper.measured(
    f"G is √n times the gap to the frequency, over √(P(1 − P)), at n = {late}. It is normal, like Z, in the urns whose "
    "early prediction lies between 0.1 and 0.9.",
    normal("G", gaps, U),
    label="frequency-normal",
    source="(29)",
)
paper.measured(
    DIFFERS + "whose factor is 16/41 = 0.390. The same draws reject it.",
    normal("G", gaps, U / V),
    label="frequency-normal-as-transcribed",
    source="(29)",
    expected="fails",
)
paper.measured(
    f"H is the same for the gap to the limit, at n = {early}; the prediction at 10 n stands for the limit, as above.",
    normal("H", moves, V),
    label="limit-normal",
    source="(30)",
)
paper.measured(CONTROL, normal("H", moves, 1), label="limit-normal-control", source="(30)", expected="fails")

# Section 4: exchangeable weights.

laws: list[tuple[str, Any]] = [("q", [1, 2]), ("1 - q", [1, "w"])]
mixture = ReinforcedUrn([1, 2], exchangeable_weights(laws))
paper.claim(
    "An urn with exchangeable weights is a mixture of urns with independent ones.",
    (
        mixture.chance([0, 1, 0]),
        " + ".join(f"({chance})*({ReinforcedUrn([1, 2], law).chance([0, 1, 0])})" for chance, law in laws),
    ),
    given=mixture.domain,
    label="mixture",
    source="(32)-(38), Theorem 6",
)
paper.claim(
    "The next weight is independent of the next colour, so the prediction is uncorrelated with the mass.",
    (mixture.expectation("P*T", 2), mixture.expectation("P", 0) * mixture.expectation("T", 2)),
    given=mixture.domain,
    label="product",
    source="(39), (42)",
)
paper.claim(
    "Given any function of the weights, here the square of the mass, later draws keep the law of the first.",
    (mixture.expectation("F*T^2", 3), mixture.chance([0]) * mixture.expectation("T^2", 3)),
    given=mixture.domain,
    label="partially-cid",
    source="(43), (44)",
)
paper.claim(
    "Two pairs of a colour and a weight cannot change places unless the weights r and s agree, or p is 0 or 1.",
    "p*theta*(1 - p)/(theta + r) - (1 - p)*theta*p/(theta + s) = theta*p*(1 - p)*(s - r)/((theta + r)*(theta + s))",
    given="theta > 0; r >= 0; s >= 0; 0 <= p <= 1",
    label="swap",
    source="Proposition 5",
)
witness(
    "So the pairs of this mixture are not exchangeable.",
    mixture.exchangeable(with_weights=True),
    mixture,
    label="pairs",
    source="Proposition 5",
)
two = ReinforcedUrn(4, exchangeable_weights([("1/2", [1, 3]), ("1/2", [1, 9])]), diffuse=True)
grown = two.simulate([early, late], 6000, seed=SEED)
mean_is(
    "Let θ = 4, and the weights be all from {1, 3} or all from {1, 9}. In the first kind of urn, L grows at θ over "
    "their own mean. The control has the overall mean.",
    "rate",
    ((grown.distinct(late) - grown.distinct(early)) / math.log(late / early))[grown.regime == 1],
    two.limits().distinct_rate.subs("V", 1),
    "4/(7/2)",
    slack=0.02,
    label="growth-exchangeable",
    source="Section 4.2",
)
paper.claim(
    "A random scale V of stable weights divides the bound on the chance of a new value by V.",
    "Integral(theta*exp(-n*V^alpha*t^alpha), (t, 0, oo)) = theta*gamma(1 + 1/alpha)/(V*n^(1/alpha))",
    given="0 < alpha < 1; theta > 0; n > 0; V > 0",
    label="stable-mixture",
    source="Proposition 6",
)
