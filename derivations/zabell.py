"""Zabell (2022). The paper numbers no display, so a source is a section."""

from functools import partial
from typing import Any

from finetti import Derivation, StoppingBoundary, as_printed, continuous_law, evaluator, fiducial, plot_curves

paper = Derivation("Fisher, Bayes, and predictive inference", source="S. Zabell, Mathematics 10, 1634, 2022.")
DIFFERS = "This differs from the text as transcribed, "
COUNTS = "a in Naturals0; b in Naturals0"

# Section 2.1: a flat prior is flat on one scale only.

flat = continuous_law("1", variable="p", given="0 < p < 1")
angle = flat.rescaled("sin(theta) = 2*p - 1", "theta")
paper.claim(
    "The flat prior on a chance p is not flat on the scale of the angle θ, where sin θ = 2p − 1. The density of θ is "
    "the derivative of p.",
    ("Derivative((1 + sin(theta))/2, theta)", angle.density),
    angle.domain,
    label="angle",
    source="2.1",
)
weight = continuous_law("1/(v - u)", variable="sigma", given="0 < u < sigma < v")
volume = weight.rescaled("omega = 1/sigma", "omega")
paper.claim(
    "Von Kries: if a specific weight is uniform between u and v, the specific volume ω has this density.",
    (f"Derivative(Integral({weight.density}, (sigma, 1/omega, v)), omega)", volume.density),
    volume.domain,
    label="specific-volume",
    source="2.1",
)

# Section 3.2: the fiducial argument.

exponential = fiducial(cdf="1 - exp(-theta*t)", variable="t", parameter="theta", given="t > 0; theta > 0")
paper.claim(
    "An exponential variable with rate θ has the quantile −log(1 − p)/θ.",
    (f"Subs({exponential.model.cdf}, t, -log(1 - p)/theta)", "p"),
    "theta > 0; 0 < p < 1",
    label="quantile",
    source="3.2",
)
paper.claim(
    "The fiducial limit −log(1 − p)/t is its inverse: taken at that quantile, it gives θ back.",
    "Subs(-log(1 - p)/t, t, -log(1 - p)/theta) = theta",
    "theta > 0; 0 < p < 1",
    label="inverse",
    source="3.2",
)
paper.claim(
    "Read as a function of θ, the same CDF runs from 0 to 1. Its derivative is the fiducial density.",
    (exponential.expectation(1), 1),
    "t > 0",
    label="fiducial-exponential",
    source="3.2",
)
paper.claim(
    "The true θ lies below its limit with probability p, so that limit is a confidence limit.",
    (f"Integral({exponential.model.density}, (t, 0, -log(1 - p)/theta))", "p"),
    "theta > 0; 0 < p < 1",
    label="coverage",
    source="3.1, 3.2",
)

HOTELLING = "4*(1 - rho^2)^(3/2)*hyper([1/2, 1/2], [7/2], (1 + rho*r)/2)/(sqrt(2*pi)*gamma(7/2)*(1 - rho*r)^(5/2))"
ARC = "(1/(1 - ({u})^2) + {u}*acos(-({u}))/(1 - ({u})^2)^(3/2))"
FOUR_PAIRS = f"(1 - rho^2)^(3/2)/(pi*rho)*({ARC.format(u='rho*r')} - {ARC.format(u='(-rho)')})"
CORRELATIONS = "-1 < r < 1; -1 < rho < 1"
paper.claim(
    "The correlation r of four normal pairs has an elementary CDF, which the paper does not print. Its derivative is "
    "Hotelling's density.",
    (f"Derivative({FOUR_PAIRS}, r)", HOTELLING),
    [CORRELATIONS, "rho != 0"],
    label="correlation",
)
correlation = fiducial(cdf=FOUR_PAIRS, variable="r", parameter="rho", given=CORRELATIONS)
paper.measured(
    f"From r = 0.99, the fiducial 5 per cent ρ is {(lowest := correlation.quantile('0.05', {'r': '0.99'}, 25))}, "
    "which rounds to Fisher's 0.765.",
    as_printed("rho", "r", {"0.99": (lowest, "0.765")}),
    label="fisher-rho",
    source="3.2",
)

# Section 4.1: Bayes' table, and its four consequences.

TRIALS = "binomial(n, a)*p^a*(1 - p)^(n - a)"
SAMPLE = "n in Naturals0; a in Naturals0; a <= n"
BAYES = "factorial(a + b + 1)/(factorial(a)*factorial(b))"
posterior = flat.updated("p^a*(1 - p)^b", COUNTS)
paper.claim(
    "If p is uniform, so is the number of successes in n trials.",
    (flat.expectation(TRIALS), "1/(n + 1)"),
    SAMPLE,
    label="uniform-count",
    source="4.1, 1",
)
paper.claim(
    "After a successes and b failures, p has this density.",
    (posterior.density, f"{BAYES}*p^a*(1 - p)^b"),
    posterior.domain,
    label="posterior",
    source="4.1, 2",
)
paper.claim(
    "Its mean is Laplace's rule of succession.",
    (posterior.expectation("p"), "(a + 1)/(a + b + 2)"),
    COUNTS,
    label="succession",
    source="4.1, 3",
)
paper.claim(
    "The next c + d trials bring c successes with this probability.",
    (
        posterior.expectation("binomial(c + d, c)*p^c*(1 - p)^d"),
        f"{BAYES}*factorial(a + c)*factorial(b + d)/factorial(a + b + c + d + 1)"
        "*factorial(c + d)/(factorial(c)*factorial(d))",
    ),
    [COUNTS, "c in Naturals0; d in Naturals0"],
    label="further-trials",
    source="4.1, 4",
)

# Sections 4.1.1 and 4.1.2: what Pearson found, and Fisher's radioactive source.

paper.claim(
    "Pearson held that any continuous prior gives the same result. It does not: here p has the density 2p.",
    (f"Integral(2*p*{TRIALS}, (p, 0, 1))", "1/(n + 1)"),
    SAMPLE,
    label="any-prior",
    source="4.1.1",
    expected="fails",
)
position = continuous_law(cdf="1 - (1 + x)^(-k)", given="x > 0; k > 0")
chance = position.rescaled(f"p = {position.cdf}", "p")
paper.claim(
    "What may be arbitrary is the law of the first ball's position x. The chance is then p = F(x), the probability "
    "integral, whose density is 1. Here F is a Pareto law.",
    (f"Subs({position.density}, x, (1 - p)^(-1/k) - 1)*Derivative((1 - p)^(-1/k) - 1, p)", chance.density),
    chance.domain,
    label="probability-integral",
    source="4.1.1",
)
paper.claim(
    "So the number of later balls to its left is uniform, as on Bayes' table.",
    (position.expectation(f"binomial(n, a)*({position.cdf})^a*(1 + x)^(-k*(n - a))"), "1/(n + 1)"),
    [SAMPLE, "k > 0"],
    label="any-position",
    source="4.1.1",
)
survival = exponential.model.rescaled("p = exp(-c*theta*t)", "p", "c > 0")
paper.claim(
    "Fisher observes one waiting time t, and takes the chance p of no decay in the time ct. Its density is free of "
    "the rate, and at c = 1 it is flat.",
    (f"Derivative(Integral({exponential.model.density}, (t, -log(p)/(c*theta), oo)), p)", survival.density),
    survival.domain,
    label="radioactive",
    source="4.1.2",
)

# Section 4.2: three posterior means, after a successes and b = N − a failures.

SHARE = "0 < f < 1"


def series(*coefficients: str) -> str:
    """With a = fN, so that b − a = (1 − 2f)N."""
    terms = " + ".join(f"({c})/N^{j}" for j, c in enumerate(coefficients, start=1)).replace("+ (-", "- (")
    return f"f + (1 - 2*f)*({terms}) + O(N^-{len(coefficients) + 1})"


paper.claim(
    "The rule of succession differs from a/N by a multiple of b − a = N − 2a. The last term here is the remainder.",
    "(a + 1)/(N + 2) = a/N + (N - 2*a)/N^2 - 2*(N - 2*a)/N^3 + 4*(N - 2*a)/(N^3*(N + 2))",
    "a in Naturals; N in Naturals; a <= N",
    label="flat-remainder",
    source="4.2",
)
paper.claim(
    DIFFERS + "whose third term has a 2 in the denominator.",
    "(a + 1)/(N + 2) = a/N + (N - 2*a)/N^2 - 2*(N - 2*a)/(2*N^3) + 4*(N - 2*a)/(N^3*(N + 2))",
    "a in Naturals; N in Naturals; a <= N",
    label="flat-remainder-as-transcribed",
    source="4.2",
    expected="fails",
)
paper.claim(
    "Hold the share f = a/N fixed as N grows. Then the series goes on like this.",
    f"(f*N + 1)/(N + 2) = {series('1', '-2', '4', '-8')}",
    [SHARE, "N > 0"],
    label="flat-series",
    source="4.2",
)
JEFFREYS = "Integral({}p^a*(1 - p)^b/(pi*sqrt(p*(1 - p))), (p, 0, 1))"
paper.claim(
    "Jeffreys' prior has this posterior mean,",
    (f"{JEFFREYS.format('p*')}/{JEFFREYS.format('')}", "(a + 1/2)/(a + b + 1)"),
    COUNTS,
    label="jeffreys-mean",
    source="4.2",
)
paper.claim(
    "and this series.",
    f"(f*N + 1/2)/(N + 1) = {series('1/2', '-1/2', '1/2', '-1/2')}",
    [SHARE, "N > 0"],
    label="jeffreys-series",
    source="4.2",
)
ROOT = "(f*N + z^2/2 {} z*sqrt(f*(1 - f)*N + z^2/4))/(N + z^2)"
paper.claim(
    "The paper does not say how the fiducial approximation arises. Its three terms follow if (Np − a)/√(Npq) is taken "
    "for a standard normal z. This root is the p that belongs to z.",
    f"Subs((N*p - f*N)^2/(N*p*(1 - p)), p, {ROOT.format('+')}) = z^2",
    [SHARE, "N > 0"],
    label="pivot",
    source="4.2",
)
paper.claim(
    "The roots for z and −z are equally likely, and this is their mean.",
    f"({ROOT.format('+')} + {ROOT.format('-')})/2 = f + (1 - 2*f)/2*z^2/(N + z^2)",
    [SHARE, "N > 0"],
    label="mean-of-roots",
    source="4.2",
)
paper.claim(
    "Its mean over z is the fiducial mean. The series diverges: its coefficients are the normal moments 1, 3, 15, 105.",
    "f + (1 - 2*f)/2*Integral(z^2/(N + z^2)*exp(-z^2/2)/sqrt(2*pi), (z, -oo, oo)) = "
    + series("1/2", "-3/2", "15/2", "-105/2"),
    [SHARE, "N > 0"],
    label="fiducial-series",
    source="4.2",
)

# Section 4.3: the arithmetical triangle, extended to any boundary.

ONE_PATH = (
    "factorial(a + b + 1)/(factorial(a)*factorial(b))*factorial(a + {c})*factorial(b + {d})/factorial(a + b + {n} + 1)"
)

paper.claim(
    "A fixed number of trials stops on the base of the arithmetical triangle, whose polynomial is 1.",
    "Sum(binomial(n, c)*p^c*(1 - p)^(n - c), (c, 0, n)) = 1",
    "n in Naturals; 0 < p < 1",
    label="triangle",
    source="4.3",
)
paper.claim(
    "Under Bayes' postulate, and after a successes and b failures, every single path to (c, d) has this probability.",
    (
        "Integral(p^(a + c)*(1 - p)^(b + d), (p, 0, 1))/Integral(p^a*(1 - p)^b, (p, 0, 1)) = "
        + ONE_PATH.format(c="c", d="d", n="c + d")
    ),
    f"{COUNTS}; c in Naturals0; d in Naturals0",
    label="one-path",
    source="4.3",
)

# Our text has only the first three of Fisher's thirteen totals, and not his diagram.
uneven = StoppingBoundary("((c >= 4) & (d = 0)) | (c >= 6) | (d >= 4)")
ends = uneven.points()
paper.table(
    "Any boundary will do. This one stops at four successes before any failure, at six successes, or at four failures. "
    "It is our own, chosen so that its totals begin 1, 4, 18 as Fisher's do. The last column follows a = 3, b = 2.",
    ["Successes", "Failures", "Paths", "Probability"],
    [[c, d, ends[c, d], uneven.probability(c, d, seen=(3, 2))] for c, d in sorted(ends, key=lambda at: at[::-1])],
    label="totals",
)
paper.claim(
    "The totals are the coefficients of another polynomial whose value is 1 for every p.",
    (uneven.polynomial(), 1),
    label="boundary-polynomial",
    source="4.3",
)
paper.claim(
    "The probability of an end point is its total times the probability of one path, as here for (6, 2).",
    (uneven.probability(6, 2, seen=("a", "b")), "18*" + ONE_PATH.format(c=6, d=2, n=8)),
    COUNTS,
    label="end-point",
    source="4.3",
)
paper.claim(
    "Every path ends somewhere, so these probabilities add up to 1, whatever was seen before.",
    (" + ".join(str(uneven.probability(c, d, seen=("a", "b"))) for c, d in ends), 1),
    COUNTS,
    label="end-points-total",
    source="4.3",
)
paper.claim(
    "Not in the paper: a boundary without an end can let paths escape. Stopping when the successes first lead fails "
    "with probability 1 - p/(1 - p) if p < 1/2, which has this mean under Bayes' postulate.",
    "Integral(1 - p/(1 - p), (p, 0, 1/2)) = 1 - log(2)",
    label="escape",
)
paper.claim(
    "The paths that do stop are counted by the Catalan numbers, and have the rest of the mass.",
    "Sum(binomial(2*d, d)/(d + 1)*beta(d + 2, d + 1), (d, 0, oo)) = log(2)",
    label="first-lead",
)

# Sections 4.4 and 4.5: fiducial prediction.


def total(j: int) -> Any:
    """The sum of N_j exponential variables with the rate θ."""
    density = f"theta^N_{j}*x_{j}^(N_{j} - 1)*exp(-theta*x_{j})/gamma(N_{j})"
    return continuous_law(density, variable=f"x_{j}", given=f"x_{j} > 0; theta > 0; N_{j} in Naturals")


first, second = total(1), total(2)
paper.claim(
    "For a sum of exponential variables, twice the rate times the sum is chi-squared, whatever the rate.",
    (f"Subs({first.density}, x_1, u/(2*theta))/(2*theta)", "u^(N_1 - 1)*exp(-u/2)/(2^N_1*gamma(N_1))"),
    "u > 0; theta > 0; N_1 in Naturals",
    label="chi-squared",
    source="4.4",
)
rate = fiducial(first, parameter="theta")
paper.claim(
    "So the fiducial law of the rate is a gamma law.",
    (rate.density, "x_1^N_1/factorial(N_1 - 1)*theta^(N_1 - 1)*exp(-x_1*theta)"),
    rate.domain,
    label="fiducial-gamma",
    source="4.4",
)
prior = rate.as_posterior().prior
paper.claim(
    f"Lindley's criterion finds the prior {prior}, which is Jeffreys'. Its posterior is the fiducial law.",
    (f"({prior})*{first.density}/Integral(({prior})*{first.density}, (theta, 0, oo))", rate.density),
    rate.domain,
    label="jeffreys-posterior",
    source="4.4",
)
predicted = rate.predictive(second)
KERNEL = "/(factorial(N_1 - 1)*factorial(N_2 - 1))*x_1^N_1*x_2^(N_2 - 1)/(x_1 + x_2)^(N_1 + N_2)"
paper.claim(
    "Mixed over that law, a second sum has this density.",
    (rate.expectation(second.density), f"factorial(N_1 + N_2 - 1){KERNEL}"),
    predicted.domain,
    label="predictive",
    source="4.4",
)
paper.claim(
    DIFFERS + "in which the factorial sign covers only the 1.",
    (predicted.density, f"(N_1 + N_2 - factorial(1)){KERNEL}"),
    predicted.domain,
    label="predictive-as-transcribed",
    source="4.4",
    expected="fails",
)


def snedecor(m: str, n: str) -> str:
    """The density of F on m and n degrees of freedom."""
    return f"({m}/({n}))^({m}/2)*w^({m}/2 - 1)/(beta({m}/2, {n}/2)*(1 + {m}*w/({n}))^(({m} + {n})/2))"


RATIO = f"N_2*x_1/N_1*Subs({predicted.density}, x_2, w*N_2*x_1/N_1)"
SIZES = "N_1 in Naturals; N_2 in Naturals; x_1 > 0; w > 0"
paper.claim(
    "The ratio w of the second mean to the first is then F, on twice as many degrees of freedom as there are terms.",
    (RATIO, snedecor("2*N_2", "2*N_1")),
    SIZES,
    label="ratio",
    source="4.5",
)
paper.claim(
    DIFFERS + "which does not double them.",
    (RATIO, snedecor("N_2", "N_1")),
    SIZES,
    label="ratio-as-transcribed",
    source="4.5",
    expected="fails",
)
TWICE = "Integral(gamma({0})/gamma({1})^2*w^{2}/(1 + w)^{0}, (w, 0, 2))"
paper.claim(
    "With ten terms in each, the second sum is below twice the first with probability "
    f"{predicted.below(2, {'x_1': 1, 'N_1': 10, 'N_2': 10}, 4)}.",
    (TWICE.format(20, 10, 9), "1086986240/1162261467"),
    label="twice",
    source="4.5",
)
paper.claim(
    DIFFERS + "which has 0.8552. That is this fraction, to four places.",
    (TWICE.format(20, 10, 9), "16832/19683"),
    label="twice-as-transcribed",
    source="4.5",
    expected="fails",
)
paper.claim(
    "It is the probability for F on 10 and 10 degrees of freedom, which belongs to five terms in each sum.",
    (TWICE.format(10, 5, 4), "16832/19683"),
    label="twice-of-five",
    source="4.5",
)

# Section 5.2: an observed value cannot be put into a probability statement.

EXCEEDS = "(Piecewise((1, b > {0}), (0, True)) + Piecewise((1, c > {0}), (0, True)))/2"
for label, prose, event, value in (
    (
        "either",
        "X is a or d, and Y is b or c, each by a fair coin. Y exceeds X half the time,",
        "(({}) + ({}))/2",
        "1/2",
    ),
    ("lowest", "but it always exceeds a,", "{0}", "1"),
    ("highest", "and never d.", "{1}", "0"),
):
    statement = event.format(EXCEEDS.format("a"), EXCEEDS.format("d")), value
    paper.claim(prose, statement, "a < b < c < d", label=f"substitution-{label}", source="5.2")

# Section 5.6: Lindley's example.

LINDLEY = "theta^2/(theta + 1)*(x + 1)*exp(-x*theta)"
from_x = fiducial(density=LINDLEY, parameter="theta", given="x > 0; theta > 0")
x, y = from_x.model, from_x.model.renamed("y")
paper.claim(
    "Lindley's family consists of densities.", (x.expectation(1), 1), "theta > 0", label="lindley", source="5.6"
)
paper.claim(
    "One observation gives this fiducial density.",
    (f"Derivative({x.cdf}, theta)", from_x.density),
    from_x.domain,
    label="lindley-fiducial",
    source="5.6",
)
criterion = from_x.as_posterior().result.claim
paper.claim(
    "It is no posterior. If it were, fiducial density over likelihood would give the same prior ratio of two values "
    "of θ after every observation.",
    criterion,
    label="lindley-criterion",
    source="5.6",
    expected="fails",
)
z = x.plus(y, "z")
paper.claim(
    "The sum z of two observations is sufficient: their joint density, over that of z, is free of θ.",
    (f"{x.density}*{y.density}/Subs({z.density}, z, x + y)", "6*(x + 1)*(y + 1)/((x + y)*((x + y)^2 + 6*(x + y) + 6))"),
    "x > 0; y > 0; theta > 0",
    label="sufficient",
    source="5.6",
)
psi = fiducial(z, parameter="theta")
paper.claim(
    "It gives the fiducial density ψ.",
    (f"Derivative({z.cdf}, theta)", psi.density),
    psi.domain,
    label="psi",
    source="5.6",
)
in_turn = from_x.updated(y)
LAWS = {
    "x, then y": in_turn.at({"x": 1, "y": 3}),
    "y, then x": in_turn.at({"x": 3, "y": 1}),
    "ψ, from the sum": psi.at({"z": 4}),
}
paper.table(
    "Or one observation gives a fiducial law, which is the prior for the other. With x = 1 and y = 3:",
    ["Order", "Density at θ = 1", "Mean"],
    [[name, law.pdf(1, digits=20).text, law.mean(digits=20).text] for name, law in LAWS.items()],
    label="three-densities",
)
xy, yx, both = (law.density for law in LAWS.values())
for label, prose, sides in (
    ("order", "The order matters: the two densities are not equal.", (xy, yx)),
    ("xy-psi", "The first is not ψ,", (xy, both)),
    ("yx-psi", "and nor is the second.", (yx, both)),
):
    paper.claim(prose, sides, "theta > 0", label=f"lindley-{label}", source="5.6", expected="fails")


def three_densities(less: Any) -> Any:
    thetas = [i / 40 for i in range(1, 121)]
    curves = {name: (thetas, evaluator(f"{law.density} - ({less})", "theta", 6)(thetas)) for name, law in LAWS.items()}
    return partial(plot_curves, curves, "θ", "Density" if less == 0 else "Density minus ψ")


paper.figure("The three densities for x = 1 and y = 3 are close,", three_densities(0), label="lindley-plot")
paper.figure("but no two are equal.", three_densities(both), label="lindley-differences")
