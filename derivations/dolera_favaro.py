"""Dolera and Favaro (2021). Bracketed numbers are those of the paper's displays."""

from functools import partial
from itertools import accumulate
from typing import Any

import mpmath

from finetti import (
    EPPF,
    Derivation,
    blocks,
    evaluate,
    evaluator,
    ewens,
    formula,
    log_series_compound,
    negative_binomial_compound,
    pitman_yor,
    plot_curves,
    tends_to,
)

paper = Derivation(
    "A compound Poisson perspective of Ewens-Pitman sampling model",
    source="E. Dolera and S. Favaro, Mathematics 9 (2021), 2820.",
)

POSITIVE = ["0 < alpha < 1", "z > 0"]
NEGATIVE = ["alpha < 0", "z < 0"]
DIVERSE = ["0 < alpha < 1", "theta > -alpha"]
COUNTS = ["n in Naturals", "x[i] in Naturals0", "k in Naturals", "k = Sum(x[i], (i, 1, n))"]
BLOCKS = ["n in Naturals", "k in Naturals", "k <= n"]

model, compound = pitman_yor(), negative_binomial_compound()


def total(n: str = "n", z: str = "z") -> str:
    """The normalizing constant of (5)."""
    return f"Sum(gfc({n}, j, alpha)*({z})^j, (j, 0, {n}))"


def series(n: str = "n", z: str = "z") -> str:
    """The same constant, in a form that is quick at any n."""
    return f"(exp({z})*Sum(rf(-i*alpha, {n})*(-({z}))^i/factorial(i), (i, 1, oo)))"


# The three sampling formulas

paper.claim(
    "Counting the partitions with so many blocks of each size, k in all, turns the EPPF into a sampling formula.",
    (
        model.frequency_law(),
        "factorial(n)*rf(theta/alpha, k)/rf(theta, n)"
        "*Product((alpha*rf(1 - alpha, i - 1)/factorial(i))^x[i]/factorial(x[i]), (i, 1, n))",
    ),
    given=["0 < alpha < 1", "theta > 0", *COUNTS],
    label="ewens-pitman",
    source="(1)",
)
paper.claim(
    "Summed over the counts with k blocks it is the law of the number of blocks, whose mass is 1.",
    f"Sum({model.block_law()}, (k, 1, n)) = 1",
    given=[model.domain, "n in Naturals"],
    label="ewens-pitman-mass",
    source="(1)",
)
paper.table(
    "The law of the number of blocks among six observations, in each model.",
    ["k", "Ewens-Pitman, α = 1/3, θ = 2", "Compound, α = 1/2, z = 3/2", "Compound, α = −2, z = −1/2"],
    [
        (str(k), pitman_yor("1/3", 2).block_law(6, k), *(m.block_law(6, k) for m in compounds))
        for compounds in [(negative_binomial_compound("1/2", "3/2"), negative_binomial_compound(-2, "-1/2"))]
        for k in range(1, 7)
    ],
    label="six-observations",
)
paper.claim(
    "The log-series law gives each species its count.",
    "Sum(-q^x/(x*log(1 - q)), (x, 1, oo)) = 1",
    given="0 < q < 1",
    label="log-series",
    source="(2)",
)
paper.claim(
    "With a Poisson number of species, the total of the population is negative binomial.",
    "exp(-z*log(1 - q)*(log(1 - q*s)/log(1 - q) - 1)) = Sum((1 - q)^z*rf(z, n)/factorial(n)*(q*s)^n, (n, 0, oo))",
    given=["0 < q < 1", "0 < s < 1", "z > 0"],
    label="log-series-total",
    source="(3)",
)
paper.claim(
    "Given the total, q drops out, and the counts have this law.",
    (log_series_compound().frequency_law(), "factorial(n)/rf(z, n)*Product((z/i)^x[i]/factorial(x[i]), (i, 1, n))"),
    given=["z > 0", *COUNTS[:2]],
    label="log-series-counts",
    source="(3)",
)
paper.claim(
    "That is the two-parameter model without discount.",
    log_series_compound("theta").agrees_with(pitman_yor(alpha=0)),
    label="log-series-is-ewens",
    source="(3)",
)
paper.claim(
    "The extended negative binomial law takes the place of the log-series.",
    "Sum(-binomial(alpha, x)*(-q)^x/(1 - (1 - q)^alpha), (x, 1, oo)) = 1",
    given=["0 < q < 1", "alpha < 1", "alpha != 0"],
    label="negative-binomial",
    source="(4)",
)
paper.claim(
    "The total of the population then has a generating function whose coefficients are sums of generalized factorial "
    "coefficients.",
    "Derivative(exp(z*(1 - (1 - q)^alpha)), (q, n))"
    f" = exp(z*(1 - (1 - q)^alpha))/(1 - q)^n*{total(z='z*(1 - q)^alpha')}",
    given=[*POSITIVE, "0 < q < 1", "n in Naturals", "n <= 6"],
    label="total",
    source="(5)",
)
paper.claim(
    "Conditioning on that total gives the sampling formula of the compound model.",
    (
        compound.frequency_law(),
        f"factorial(n)/{total()}*Product((-z*binomial(alpha, i)*(-1)^i)^x[i]/factorial(x[i]), (i, 1, n))",
    ),
    given=[*POSITIVE, *COUNTS],
    label="compound",
    source="(4), (5)",
)
paper.claim(
    "As the discount vanishes, the law of a count tends to the log-series.",
    "Limit(-binomial(alpha, x)*(-q)^x/(1 - (1 - q)^alpha), alpha, 0) = -q^x/(x*log(1 - q))",
    given=["0 < q < 1", "x in Naturals"],
    label="counts-at-zero",
    source="after (5)",
)
paper.claim(
    "The partition follows only if αz is held fixed. This is the chance of one block among four observations.",
    f"Limit({negative_binomial_compound('alpha', 'z/alpha').block_law(4, 1)}, alpha, 0) = {ewens('z').block_law(4, 1)}",
    given="z > 0",
    label="compound-at-zero",
    source="after (5)",
)
paper.claim(
    "With z itself fixed, as in the text as transcribed, there is one block in the limit.",
    f"Limit({compound.block_law(4, 1)}, alpha, 0) = {ewens('z').block_law(4, 1)}",
    given="z > 0",
    label="compound-at-zero-as-transcribed",
    source="after (5)",
    expected="fails",
)

# Theorem 1, for a positive discount

poisson = "Sum(exp(-z)*z^k*s^k/factorial(k), (k, 0, oo))"
paper.claim(
    "Limits are recognised by their generating functions. This is that of the Poisson law.",
    f"{poisson} = exp(z*(s - 1))",
    given=["z > 0", "s > 0"],
    label="poisson",
    source="proof of (6)",
)
paper.claim(
    "The text as transcribed has the opposite sign.",
    f"{poisson} = exp(-z*(s - 1))",
    given=["z > 0", "s > 0"],
    label="poisson-as-transcribed",
    source="proof of (6)",
    expected="fails",
)


def incomplete(n: str, weight: str = "/factorial(i)") -> str:
    """The constant over exp(z) (-alpha)_n."""
    term = f"(-1)^i*rf(-i*alpha, {n})/rf(-alpha, {n})*z^i*uppergamma({n} - i + 1, z)/gamma({n} - i + 1){weight}"
    return f"(-z*uppergamma({n}, z)/gamma({n}) + Sum({term}, (i, 2, {n})))"


paper.claim(
    "The definition of the coefficients writes the constant through incomplete gamma functions.",
    f"{total()} = exp(z)*rf(-alpha, n)*{incomplete('n')}",
    given=[*POSITIVE, "n in Naturals"],
    label="constant",
    source="proof of (6)",
)
paper.claim(
    "It is also a series, which serves below for sizes that no finite sum would reach.",
    f"{total()} = {series()}",
    given=[*POSITIVE, "n in Naturals"],
    label="constant-series",
    source="(5), (12)",
)
reflected = "gamma(n - i*alpha)/gamma(n - alpha)*sin(i*pi*alpha)/pi*gamma(i*alpha + 1)*gamma(-alpha)"
terms = ["0 < alpha < 1", "n in Naturals", "i in Naturals", "i <= n"]
paper.claim(
    "The reflection formula gives the size of each term.",
    f"rf(-i*alpha, n)/rf(-alpha, n) = -{reflected}",
    given=terms,
    label="reflection",
    source="before (11)",
)
paper.claim(
    "The text as transcribed lacks the minus sign, which the next step does not need.",
    f"rf(-i*alpha, n)/rf(-alpha, n) = {reflected}",
    given=terms,
    label="reflection-as-transcribed",
    source="before (11)",
    expected="fails",
)
paper.claim(
    "So from the second on, the terms have a common bound.",
    "Abs(rf(-i*alpha, n)/rf(-alpha, n))"
    " <= Abs(gamma(-alpha))/pi*gamma(n - 2*alpha)/gamma(n - alpha)*gamma(i*alpha + 1)",
    given=[*terms, "i >= 2", "n > 1/(1 - alpha)"],
    label="bound",
    source="(11)",
)
paper.claim(
    "That bound falls as a power of n.",
    "Limit(n^alpha*gamma(n - 2*alpha)/gamma(n - alpha), n, oo) = 1",
    given="0 < alpha < 1",
    label="bound-falls",
    source="after (11)",
)
paper.claim(
    "Its sum over the terms is finite.",
    "Sum(t^i*gamma(i*alpha + 1)/factorial(i), (i, 0, oo)) = Integral(exp(t*z^alpha - z), (z, 0, oo))",
    given=["1/4 <= alpha <= 1/2", "0 < t < 3"],
    label="bound-sum",
    source="after (11)",
)

LARGE = [8**power for power in range(3, 10)]
POINT = {"alpha": "1/3", "z": "3/2"}
paper.measured(
    "Hence only the first term is left in the limit.",
    tends_to(f"Limit({series()}/(exp(z)*rf(-alpha, n)), n, oo) = -z", LARGE, POINT),
    label="first-term",
    source="(10)",
)
paper.measured(
    "The generating function of the number of blocks tends to that of 1 plus a Poisson variable.",
    tends_to(f"Limit({series(z='s*z')}/{series()}, n, oo) = s*exp(z*(s - 1))", LARGE, POINT | {"s": "2/5"}),
    label="blocks-limit",
    source="(6)",
)
moment = f"(-1)^(r*s)*ff(n, r*s)*binomial(alpha, r)^s*(-z)^s*{total('n - r*s')}/{total()}"
paper.claim(
    "The factorial moments of the number of blocks of size r are ratios of the same constants.",
    (compound.count_moment(order="s", factorial=True), moment),
    given=[*POSITIVE, "n in Naturals", "r in Naturals", "s in Naturals", "r*s <= n <= 30"],
    label="count-moments",
    source="proof of (7)",
)
ratio = f"{total()}/{total('n + m')}"
paper.claim(
    "Such a ratio is one of rising factorials, times a factor that tends to 1.",
    f"{ratio} = rf(-alpha, n)/rf(-alpha, n + m)*{incomplete('n')}/{incomplete('n + m')}",
    given=[*POSITIVE, "n in Naturals", "m in Naturals"],
    label="ratio",
    source="proof of (7)",
)
paper.claim(
    "In the text as transcribed one line lacks those rising factorials, and the lower sum lacks its factorial.",
    f"{ratio} = {incomplete('n')}/{incomplete('n + m', '')}",
    given=[*POSITIVE, "n in Naturals", "m in Naturals"],
    label="ratio-as-transcribed",
    source="proof of (7)",
    expected="fails",
)
paper.claim(
    "The rising factorials cancel the falling one.",
    "Limit(ff(n, m)*rf(-alpha, n - m)/rf(-alpha, n), n, oo) = 1",
    given=["0 < alpha < 1", "m in Naturals"],
    label="factorials",
    source="proof of (7)",
)
paper.claim(
    "The text as transcribed has their ratio upside down.",
    "Limit(rf(-alpha, n - m)/(rf(-alpha, n)*ff(n, m)), n, oo) = 1",
    given=["0 < alpha < 1", "m in Naturals"],
    label="factorials-as-transcribed",
    source="proof of (7)",
    expected="fails",
)
poisson_moments = (
    f"Limit((-1)^(r*s)*ff(n, r*s)*binomial(alpha, r)^s*(-z)^s*{series('n - r*s')}/{series()}, n, oo)"
    " = (alpha*rf(1 - alpha, r - 1)*z/factorial(r))^s"
)
paper.measured(
    "So the moments tend to those of a Poisson law.",
    tends_to(poisson_moments, LARGE, POINT | {"r": 3, "s": 2}),
    label="counts-limit",
    source="(7)",
)

# Theorem 1, for a negative discount: alpha = -sigma and z = -w

B = "Sum(gfc(n, j, -sigma)*(-w)^j, (j, 0, n))"
BELOW = ["sigma > 0", "w > 0", "n in Naturals"]
paper.claim(
    "For a negative discount −σ and z = −w, the constant is a polynomial with Stirling numbers of both kinds.",
    f"{B} = Sum(stirling1(n, v)*sigma^v*Sum(w^j*stirling2(v, j), (j, 0, v)), (v, 0, n))",
    given=[*BELOW, "n <= 12"],
    label="stirling",
    source="before (12)",
)
paper.claim(
    "It is the moment of order n of a gamma variable whose shape is σ times a Poisson variable.",
    f"{B} = Sum(exp(-w)*w^j/factorial(j)*rf(sigma*j, n), (j, 0, oo))",
    given=BELOW,
    label="poisson-gamma",
    source="(12), (13)",
)
paper.claim(
    "In the text as transcribed the shape is σ alone.",
    f"{B} = Sum(exp(-w)*w^j/factorial(j)*rf(sigma, n), (j, 0, oo))",
    given=BELOW,
    label="poisson-gamma-as-transcribed",
    source="(12)",
    expected="fails",
)
paper.claim(
    "Away from 0, that variable's density is a Wright function.",
    "Sum(exp(-w)*w^j/factorial(j)*exp(-t)*t^(j*sigma - 1)/gamma(j*sigma), (j, 1, oo))"
    " = exp(-w - t)/t*wright(sigma, 0, w*t^sigma)",
    given=["sigma > 0", "w > 0", "t > 0"],
    label="wright-density",
    source="before (14)",
)
paper.claim(
    "This gives the constant as an integral.",
    f"{B} = Integral(t^(n - 1)*exp(-w - t)*wright(sigma, 0, w*t^sigma), (t, 0, oo))",
    given=BELOW,
    label="wright-integral",
    source="(14)",
)
CONSTANT = "sigma^(1/(2 + 2*sigma))/sqrt(2*pi*(1 + sigma))"
paper.measured(
    "Wright's asymptotic form holds with this constant c(σ).",
    tends_to(
        "Limit(wright(sigma, 0, y)/(y^(1/(2 + 2*sigma))*exp((sigma + 1)/sigma*(sigma*y)^(1/(1 + sigma)))), y, oo)"
        f" = {CONSTANT}",
        LARGE,
        {"sigma": 2},
    ),
    label="wright-asymptotics",
    source="after (14)",
)
power = "gamma(n + sigma/(2 + 2*sigma))/gamma(n)"
paper.claim(
    "It puts a power of t into the integral, which comes out as a power of n. Without the exponential, that is exact.",
    f"Limit({power}/n^(sigma/(2 + 2*sigma)), n, oo) = 1",
    given="sigma > 0",
    label="power",
    source="(15)",
)
paper.claim(
    "The text as transcribed drops that power.",
    f"Limit(1/({power}), n, oo) = 1",
    given="sigma > 0",
    label="power-as-transcribed",
    source="(15)",
    expected="fails",
)
MOMENT = "Sum(exp(-w)*w^j/factorial(j)*rf(sigma*j, n), (j, 1, oo))"
printed = "exp(-w)*w^(1/(2 + 2*sigma))*gamma(n)*exp((sigma + 1)/sigma*(sigma*w)^(1/(1 + sigma))*n^(sigma/(1 + sigma)))"
paper.measured(
    "With it, the asymptotic form holds for σ < 1.",
    tends_to(
        f"Limit({MOMENT}/({printed}*n^(sigma/(2 + 2*sigma))), n, oo) = {CONSTANT}",
        LARGE,
        {"sigma": "1/2", "w": "3/2"},
    ),
    label="asymptotics",
    source="(15)",
)
paper.measured(
    "At σ = 1 a factor exp(w/2) joins it, and beyond that the exponent needs more terms.",
    tends_to(
        f"Limit({MOMENT}/({printed}*n^(1/4)), n, oo) = exp(w/2)*{CONSTANT}",
        [4**power for power in range(3, 10)],
        {"sigma": 1, "w": "3/2"},
    ),
    label="asymptotics-at-one",
    source="(15)",
)
paper.table(
    "The constant over its asymptotic form as transcribed, at w = 3/2 and with c(σ) = 1. No column settles.",
    ["n", "σ = 1/2", "σ = 1", "σ = 2"],
    [
        (str(n), *(evaluate(f"{MOMENT}/({printed})", {"n": n, "sigma": s, "w": "3/2"}, 4).text for s in ("1/2", 1, 2)))
        for n in (100, 1000, 10_000)
    ],
    label="asymptotics-as-transcribed",
)
paper.measured(
    "For σ < 1 the lost power cancels from the generating function.",
    tends_to(
        f"Limit(Sum(exp(-s*w)*(s*w)^j/factorial(j)*rf(sigma*j, n), (j, 1, oo))/{MOMENT}"
        "/exp(n^(sigma/(1 + sigma))*(sigma + 1)/sigma*(sigma*w)^(1/(1 + sigma))*(s^(1/(1 + sigma)) - 1)), n, oo)"
        " = exp(-w*(s - 1))*s^(1/(2 + 2*sigma))",
        LARGE,
        {"sigma": "1/2", "w": "3/2", "s": 2},
    ),
    label="generating-function",
    source="(16)",
)
paper.measured(
    "The limit of the number of blocks is not affected, even at σ = 2. Here is its mean.",
    tends_to(
        f"Limit((Sum(j*exp(-w)*w^j/factorial(j)*rf(sigma*j, n), (j, 1, oo))/{MOMENT} - w)"
        "/n^(sigma/(1 + sigma)), n, oo) = (sigma*w)^(1/(1 + sigma))/sigma",
        [2**power for power in range(6, 17)],
        {"sigma": 2, "w": "1/2"},
    ),
    label="blocks-limit-negative",
    source="(8), (23), (26)",
)
paper.measured(
    "The blocks of a given size again have a Poisson limit.",
    tends_to(poisson_moments, LARGE, {"alpha": "-1/2", "z": "-3/2", "r": 2, "s": 1}),
    label="counts-limit-negative",
    source="(9)",
)

# Theorem 2

paper.claim(
    "The diversity has a scaled Mittag-Leffler law, a tilted power of a stable one.",
    f"{model.diversity()} = gamma(theta + 1)/(alpha*gamma(theta/alpha + 1))*s^((theta - 1)/alpha - 1)"
    "*stable_pdf(s^(-1/alpha), alpha)",
    given=[*DIVERSE, "s > 0"],
    label="diversity",
    source="before (17)",
)
paper.claim(
    "For a positive discount, the constant is a moment of an exponentially tilted stable law.",
    f"{total()} = exp(z)*z^(n/alpha)*Integral(y^n*exp(-y*z^(1/alpha))*stable_pdf(y, alpha), (y, 0, oo))",
    given=[*POSITIVE, "n in Naturals"],
    label="tilted-stable",
    source="proof of Theorem 2",
)
mixing = "gamma(theta + 1)/(alpha*gamma(theta + n)*gamma(theta/alpha + 1))*z^(theta/alpha - 1)*exp(-z)"
paper.claim(
    "So a gamma variable to the power α, times the diversity, has as its density the constant times that of a "
    "gamma law. Their moments agree.",
    "Sum(gfc(n, j, alpha)*gamma(theta/alpha + j + p), (j, 1, n))*gamma(theta + 1)"
    "/(alpha*gamma(theta + n)*gamma(theta/alpha + 1))"
    " = gamma(theta + n + alpha*p)/gamma(theta + n)"
    "*gamma(theta + 1)*gamma(theta/alpha + p + 1)/(gamma(theta/alpha + 1)*gamma(theta + alpha*p + 1))",
    given=[*DIVERSE, "n in Naturals", "p >= 0"],
    label="mixing-moments",
    source="(17)",
)
paper.claim(
    "Mixing z over that density turns the Gibbs weights of the compound model into those of the two-parameter model. "
    "The constants cancel, and the factors of the blocks are the same in both.",
    f"Integral((alpha*z)^k*{mixing}, (z, 0, oo)) = {model.weight()}",
    given=[*DIVERSE, *BLOCKS],
    label="positive-representation",
    source="Theorem 2(i)",
)
tilted = "exp(z)*(-z)^m*rf(-m*alpha, n)/factorial(m)"
paper.claim(
    "For a negative discount, the number m of species gets a tilted Poisson law.",
    f"Sum({tilted}, (m, 1, oo))/{total()} = 1",
    given=[*NEGATIVE, "n in Naturals"],
    label="tilted-poisson",
    source="(18)",
)
paper.claim(
    "Mixing m over it turns the weights of the finite model into those of the compound one. Both sides are times the "
    "constant.",
    f"Sum(factorial(m)/factorial(m - k)*(-alpha)^k/rf(-m*alpha, n)*{tilted}, (m, k, oo)) = (alpha*z)^k",
    given=[*NEGATIVE, *BLOCKS],
    label="negative-representation",
    source="(19), Theorem 2(ii)",
)
generating = "exp(z)*Sum((-s*z)^m*rf(-m*alpha, n)/factorial(m), (m, 0, oo))"
paper.claim(
    "The number of species is that of the blocks plus an independent Poisson variable. Again times the constant:",
    f"{generating} = exp(z*(1 - s))*{total(z='s*z')}",
    given=[*NEGATIVE, "0 < s < 1", "n in Naturals0"],
    label="species",
    source="before (26)",
)
paper.claim(
    "The text as transcribed gives it the generating function of the blocks alone.",
    f"{generating} = {total(z='s*z')}",
    given=[*NEGATIVE, "0 < s < 1", "n in Naturals"],
    label="species-as-transcribed",
    source="before (26)",
    expected="fails",
)

# The diversity

moments = "gamma(theta + 1)*gamma(theta/alpha + p + 1)/(gamma(theta/alpha + 1)*gamma(theta + alpha*p + 1))"
paper.claim(
    "These are the moments of the diversity.",
    f"Integral(s^p*{model.diversity()}, (s, 0, oo)) = {moments}",
    given=[*DIVERSE, "p >= 0"],
    label="diversity-moments",
    source="(20)",
)
for order in (1, 2, 3):
    paper.claim(
        f"The factorial moment of order {order} of the number of blocks, scaled, tends to one of them.",
        (
            f"Limit(({model.block_moment(order=order, factorial=True)})/n^({order}*alpha), n, oo)",
            formula(moments).subs("p", order),
        ),
        given=DIVERSE,
        label=f"diversity-limit-{order}",
        source="(20), (22)",
    )
paper.claim(
    "Without discount the mean grows as a logarithm.",
    f"Limit({ewens().block_moment()}/log(n), n, oo) = theta",
    given="theta > 0",
    label="logarithm",
    source="after (3)",
)
paper.measured(
    "With a negative one, all m species are seen in the end.",
    tends_to(
        "Limit(Sum((-1)^(m - i)*binomial(m, i)*rf(-i*alpha, n), (i, 1, m))/rf(-m*alpha, n), n, oo) = 1",
        LARGE,
        {"alpha": "-1/2", "m": 5},
    ),
    label="finite",
    source="(21)",
)
paper.claim(
    "The first step of the bound on the Kolmogorov distance ends in a ratio of gamma functions.",
    "Sum(gfc(n, k, alpha)*gamma(k + theta/alpha), (k, 1, n))*gamma(theta + 1)/(alpha*gamma(theta/alpha + 1))"
    "*(1/gamma(n + theta) - 1/(factorial(n - 1)*n^theta)) = 1 - gamma(n + theta)/(gamma(n)*n^theta)",
    given=[*DIVERSE, "n in Naturals"],
    label="first-summand",
    source="after (25)",
)

paper.claim(
    "The Poisson law that approximates the blocks has its mean moved by t M′/M, where M is the Wright-Mainardi "
    "function. At α = 1/2 that is negative.",
    "t*Derivative(mittag_leffler_pdf(t, 1/2, 0), t)/mittag_leffler_pdf(t, 1/2, 0) = -t^2/2",
    given="t > 0",
    label="centring",
    source="proof of (24)",
)
shifted = "Sum(Abs(exp(-c)*c^k - exp(-c + t^2/2)*(c - t^2/2)^k)/factorial(k), (k, 0, 60))/2"
near = ["c = 10", "1/2 <= t <= 2"]
paper.claim(
    "So the bound on the distance between the two Poisson laws needs a modulus. Here t n^α is 10, and the sum is cut "
    "where its terms are below 1e-25.",
    f"{shifted} <= Abs(-t^2/2)*Min(1, sqrt(2/exp(1))/(sqrt(c - t^2/2) + sqrt(c)))",
    given=near,
    label="poisson-distance",
    source="proof of (24)",
)
paper.claim(
    "As transcribed, the bound is negative.",
    f"{shifted} <= -t^2/2*Min(1, sqrt(2/exp(1))/sqrt(c - t^2/2 + sqrt(c)))",
    given=near,
    label="poisson-distance-as-transcribed",
    source="proof of (24)",
    expected="fails",
)
DISTRIBUTION = "lowergamma(3/2, x^2/4)/gamma(3/2)"
paper.claim(
    "At α = 1/2 and θ = 1 the diversity has a distribution function in closed form.",
    f"Derivative({DISTRIBUTION}, x) = {pitman_yor('1/2', 1).diversity('x')}",
    given="x > 0",
    label="distribution",
    source="(22)",
)


def kolmogorov(n: int) -> Any:
    """Between K_n / sqrt(n) and its limit. Past 20 sqrt(n), both distribution functions are within 1e-30 of 1."""
    limit = evaluator(DISTRIBUTION.replace("x^2", f"k^2/{n}"), ["k"], digits=15)
    steps = [0, *accumulate(blocks(pitman_yor("1/2", 1), n, digits=15).values())][: 20 * round(n**0.5)]
    return max(max(height - steps[k - 1], steps[k] - height) for k in range(1, len(steps)) for height in [limit(k)])


def variation(one: EPPF, n: int, mean: Any) -> Any:
    """Between the number of blocks and 1 plus a Poisson variable."""
    chances = {k: mpmath.exp(-mean) * mpmath.mpf(mean) ** (k - 1) / mpmath.factorial(k - 1) for k in range(1, n + 1)}
    return sum(max(chance - chances[k], 0) for k, chance in blocks(one, n, digits=15).items())


SIZES = [16, 64, 256, 1024, 4096]
distances = {
    "(6): K and 1 + Poisson(1)": [variation(negative_binomial_compound("1/2", 1), n, 1) for n in SIZES],
    "(24): K and 1 + Poisson(√n)": [
        variation(negative_binomial_compound("1/2", round(n**0.5)), n, round(n**0.5)) for n in SIZES
    ],
    "(22): K/√n and the diversity": [*map(kolmogorov, SIZES)],
}
paper.table(
    "The distances at α = 1/2, from the exact laws: in total variation for the compound model with z = 1 and z = √n, "
    "and Kolmogorov's for θ = 1.",
    ["n", *distances],
    [(str(n), *(f"{float(column[row]):.3e}" for column in distances.values())) for row, n in enumerate(SIZES)],
    label="distances",
)
paper.figure(
    "In that order, they fall as the powers −1, −1/4 and −1/2 of n.",
    partial(plot_curves, {name: (SIZES, column) for name, column in distances.items()}, "n", "distance", log=True),
    label="distances-plot",
)
