"""James (2022). Bracketed numbers are those of the paper's displays."""

from functools import partial
from typing import Any

import numpy

from finetti import (
    Derivation,
    MittagLefflerChain,
    PoissonDirichlet,
    in_law,
    sample_generalized_gamma,
    sample_mittag_leffler,
    size_biased,
)

paper = Derivation(
    "Single-block recursive Poisson-Dirichlet fragmentations of normalized generalized gamma processes",
    source="L. F. James, Mathematics 10, 561, 2022.",
)
DIFFERS = "This differs from the text as transcribed, "
SHAPE = "(1 - alpha)/alpha"
RUNS, SEED = 10_000, 1


def gamma_density(x: str, shape: str) -> str:
    return f"({x})^({shape} - 1)*exp(-({x}))/gamma({shape})"


def simulated(prose: str, left: str, draw: Any, laws: dict[str, Any], *, label: str, source: str) -> None:
    """The draws have the first of the two laws. The second is a control, which the same test must reject."""
    (right, law), (wrong, control) = laws.items()
    draws = draw(numpy.random.default_rng(SEED))
    paper.measured(prose, in_law(left, right, lambda _: draws, law, seed=SEED), label=label, source=source)
    paper.measured(
        "A control, not in the paper: the same draws tell this law apart.",
        in_law(left, wrong, lambda _: draws, control, seed=SEED),
        label=f"{label}-control",
        source=source,
        expected="fails",
    )


# Section 1: the Mittag-Leffler chain.

chain, stable = MittagLefflerChain(), MittagLefflerChain(theta=0)
STEP = [chain.domain, "r in Naturals"]

paper.claim(
    "The positive stable variable T has the density f and this Laplace transform.",
    "Integral(exp(-lambda*t)*stable_pdf(t, alpha), (t, 0, oo)) = exp(-lambda^alpha)",
    given=[stable.domain, "lambda > 0"],
    label="stable",
    source="after (1)",
)
paper.claim(
    "Tilted by the power −θ of its argument, f is again a density.",
    f"Integral({chain.total_density(r=0)}, (t, 0, oo)) = 1",
    given=chain.domain,
    label="polynomial-tilt",
    source="after (1)",
)
paper.claim(
    "The power −α of a variable with that density is Mittag-Leffler, ML(α, θ).",
    (chain.density(r=0), f"{chain.total_density('z^(-1/alpha)', 0)}*z^(-1/alpha - 1)/alpha"),
    given=[chain.domain, "z > 0"],
    label="mittag-leffler",
    source="after (1)",
)
paper.claim(
    "Its moments are ratios of rising factorials.",
    (f"Integral(z^p*{chain.density(r=0)}, (z, 0, oo))", chain.moment(r=0)),
    given=[chain.domain, "p > 0"],
    label="moments",
    source="after (1)",
)
paper.claim(
    "On the left, the chain is at z with the law ML(α, θ + r − 1) and steps to y by its kernel. On the right, y is "
    "ML(α, θ + r), and the ratio B(r) = z/y is an independent beta variable.",
    f"{chain.density(r='r - 1')}*{chain.kernel()} = {chain.density('y')}*{chain.ratio_density('z/y')}/y",
    given=[*STEP, "0 < z < y"],
    label="kernel",
    source="(1)",
)
paper.claim(
    "These are the moments of that ratio.",
    (f"Integral(b^p*{chain.ratio_density()}, (b, 0, 1))", chain.ratio_moment()),
    given=[*STEP, "p > 0"],
    label="ratio-moments",
    source="after (1)",
)
paper.claim(
    "The product Z(r) B(r) has the moments of Z(r − 1), which fix its law. So the kernel has mass 1, and each step "
    "raises θ by 1.",
    f"{chain.moment()}*{chain.ratio_moment()} = {chain.moment(r='r - 1')}",
    given=[*STEP, "p > 0"],
    label="marginals",
    source="(1)",
)
brownian = MittagLefflerChain("1/2", 1)
for name, label, moment, value in [
    ("Z(0)", "z0", brownian.moment(1, 0), "4/sqrt(pi)"),
    ("Z(1)", "z1", brownian.moment(1, 1), "16/(3*sqrt(pi))"),
    ("Z(2)", "z2", brownian.moment(1, 2), "32/(5*sqrt(pi))"),
    ("Z(0) squared", "z0-squared", brownian.moment(2, 0), "6"),
    ("Z(1) squared", "z1-squared", brownian.moment(2, 1), "10"),
    ("Z(0) Z(1)", "z0-z1", brownian.joint_moment([1, 1]), "15/2"),
    ("B(1)", "b1", f"Integral(b*{brownian.ratio_density(r=1)}, (b, 0, 1))", "3/4"),
]:
    paper.claim(f"The mean of {name} at α = 1/2 and θ = 1.", (moment, value), label=f"mean-{label}", source="(1)")

# Sections 1.1 and 1.2: deletion and fragmentation.

masses, deleted = PoissonDirichlet(), PoissonDirichlet(theta="theta + alpha")
pieces, fragmented = PoissonDirichlet(theta="1 - alpha"), PoissonDirichlet(theta="theta + 1")
POWER = [masses.domain, "p > 1"]
picked, kept = masses.stick_moment(r=1), masses.rest_moment(r=1)

simulated(
    "A size-biased pick takes each mass with a chance equal to that mass: here 1/2, 3/8 and 1/8.",
    "P_1",
    lambda random: (8 * size_biased([1 / 2, 3 / 8, 1 / 8], RUNS, seed=random).pick).round() / 8,
    {"P_biased": {x: x for x in (1 / 2, 3 / 8, 1 / 8)}, "P_uniform": dict.fromkeys((1 / 2, 3 / 8, 1 / 8), 1 / 3)},
    label="size-biased-pick",
    source="(2)",
)
paper.claim(
    "The pick from PD(α, θ) is a beta variable. By its definition, its moment of order p − 1 is the mean sum of the "
    "p-th powers of all masses.",
    (f"Integral(v^(p - 1)*{masses.share_density(r=1)}, (v, 0, 1))", masses.power_sum()),
    given=POWER,
    label="power-sum",
    source="(2), 1.1",
)
paper.claim(
    "Deleting the pick leaves an independent PD(α, θ + α). The power sums of the two parts add up to that of all.",
    f"{picked} + {kept}*{deleted.power_sum()} = {masses.power_sum()}",
    given=POWER,
    label="deletion",
    source="(3)",
)
paper.claim(
    "Deletion multiplies the total T by the share that is kept. Here are the moments of order −p of both sides.",
    f"{MittagLefflerChain(theta='theta + alpha').moment('p/alpha', 0)}*{kept} = {chain.moment('p/alpha', 0)}",
    given=[chain.domain, "p > 0"],
    label="deletion-total",
    source="after (3)",
)
paper.claim(
    "Repeated deletion breaks a stick. On average, stick r is what r − 1 sticks leave less what r sticks leave.",
    f"{masses.stick_moment(1)} = {masses.rest_moment(1, 'r - 1')} - {masses.rest_moment(1)}",
    given=[masses.domain, "r in Naturals"],
    label="stick-breaking",
    source="after (3)",
)
paper.claim(
    "Fragmentation shatters the pick by an independent PD(α, 1 − α). The power sums become those of PD(α, θ + 1).",
    f"{picked}*{pieces.power_sum()} + {kept}*{deleted.power_sum()} = {fragmented.power_sum()}",
    given=POWER,
    label="fragmentation",
    source="(5)",
)


def mean_square(law: PoissonDirichlet) -> str:
    """Of F(y), the total of the masses whose independent uniform places are below y."""
    return f"(y^2 + y*(1 - y)*{law.power_sum(2)})"


square = masses.stick_moment(2, 1)
others = f"{masses.rest_moment(2, 1)}*{mean_square(deleted)} + 2*({masses.stick_moment(1, 1)} - {square})*y^2"
paper.claim(
    "Put the masses at uniform places, and let F(y) be their total up to y. It splits into the pick's atom and the "
    "rest. Here are the mean squares.",
    f"{mean_square(masses)} = {others} + {square}*y",
    given=[masses.domain, "0 < y < 1"],
    label="pitman-yor-split",
    source="(4)",
)
paper.claim(
    "Fragmentation puts another such function in the place of the atom.",
    f"{mean_square(fragmented)} = {others} + {square}*{mean_square(pieces)}",
    given=[masses.domain, "0 < y < 1"],
    label="pitman-yor-fragmented",
    source="(5)",
)

ALPHA = 1 / 4
reference = numpy.random.default_rng(SEED + 1)  # for the other side of a comparison


def largest(theta: float) -> Any:
    return PoissonDirichlet(ALPHA, theta).sample(RUNS, sticks=50, seed=reference).largest()[:, 0]


def twice_fragmented(random: Any) -> Any:
    start = PoissonDirichlet(ALPHA, 0).sample(RUNS, sticks=52, seed=random)
    return start.fragmented(ALPHA, seed=random).fragmented(ALPHA, seed=random).largest()[:, 0]


simulated(
    "Each fragmentation raises θ by 1. At α = 1/4 and θ = 0, the largest mass M after two of them is that of PD(α, 2).",
    "M",
    twice_fragmented,
    {"M_2": largest(2), "M_1": largest(1)},
    label="repeated-fragmentation",
    source="(6)",
)

# Section 2: the count N of a Poisson process of rate T, with theta = 0.

none, one, some = stable.given(0), stable.given(1), stable.given("n")
TILT = none.domain


def tilted(power: str, tilt: str, t: str = "t") -> str:
    return f"{t}^({power})*exp(-{tilt}*{t})*stable_pdf({t}, alpha)"


paper.claim(
    "Given T = t the count N by the time λ is Poisson, so the joint law adds up over the counts to f.",
    f"Sum(lambda^j/factorial(j)*{tilted('j', 'lambda')}, (j, 0, oo)) = stable_pdf(t, alpha)",
    given=[TILT, "t > 0"],
    label="joint-count",
    source="(7)",
)
paper.claim(
    "Its integral over t is the chance of a count, and so comes from a derivative of the Laplace transform. For N = 1:",
    (f"-lambda*Derivative({none.chance()}, lambda)", one.chance()),
    given=TILT,
    label="chance-of-one",
    source="(7), 3.3",
)
paper.claim(
    "Point j has come by the time λ unless N < j. The derivative in λ is the joint density of its time and T.",
    "Derivative(lowergamma(j, lambda*t)/gamma(j), lambda)*stable_pdf(t, alpha)"
    f" = lambda^(j - 1)/factorial(j - 1)*{tilted('j', 'lambda')}",
    given=[TILT, "t > 0", "j in Naturals"],
    label="joint-arrival",
    source="(8)",
)
paper.claim(
    "Given N = 0, T has the generalized gamma density.",
    (none.total_density(), "exp(-lambda*t)*exp(lambda^alpha)*stable_pdf(t, alpha)"),
    given=[TILT, "t > 0"],
    label="generalized-gamma",
    source="after (8)",
)
raised = "lambda/(b_1*b_2)^(1/alpha)"
paper.claim(
    "Given N = n and r ratios, T(r) has the same kind of density, with the power n − r and a higher tilt. So for "
    "r = 2 the joint density depends on its last argument in this way.",
    f"{some.joint_density(['b_1', 'b_2'])}/({some.joint_density(['b_1', 'b_2'], 1)})"
    f" = {tilted('n - 2', raised)}/(exp(-{raised})*stable_pdf(1, alpha))",
    given=[some.domain, "t > 0", "0 < b_1 < 1", "0 < b_2 < 1"],
    label="conditioned-total",
    source="Proposition 1",
)

# Section 3: N = 0. The displays for r steps are taken at r = 2.

B, Y = ["0 < b_1 < 1", "0 < b_2 < 1"], ["0 < y_1 < 1", "0 < y_2 < 1"]
lemma = (
    "lambda^2/gamma(1/alpha)^2*exp(-lambda^alpha/(y_1*y_2))*exp(lambda^alpha)"
    "*y_1^(-2/alpha - 1)*(1 - y_1)^(1/alpha - 1)*y_2^(-1/alpha - 1)*(1 - y_2)^(1/alpha - 1)"
)
rises = [gamma_density(rise, "1/alpha") for rise in ("lambda^alpha*(1 - y_1)/y_1", "lambda^alpha*(1 - y_2)/(y_1*y_2)")]
paper.claim(
    "Call the α-th power of the tilt λ the level. Let it rise by independent Gamma(1/α) steps, and let Y(k) be the "
    "level before step k over that after it. The densities of two steps, times the Jacobian, give the joint density "
    "of Y(1) and Y(2). From here on r = 2.",
    f"{'*'.join(rises)}*lambda^(2*alpha)/(y_1^3*y_2^2) = {lemma}",
    given=[TILT, *Y],
    label="levels",
    source="Lemma 1, (9)",
)


def ratio_given_level(b: str, y: str) -> str:
    return f"{SHAPE}*(1 - {b})^({SHAPE} - 1)*(1 - {y})^(1 - 1/alpha)"


paper.claim(
    "Given Y = y, put B = 1 − V(1 − y) for a Beta((1 − α)/α, 1) variable V. This is the density of B on (y, 1).",
    f"Derivative(1 - ((1 - b)/(1 - y))^({SHAPE}), b) = {ratio_given_level('b', 'y')}",
    given=[stable.domain, "0 < y < b < 1"],
    label="ratio-given-level",
    source="Proposition 2 (i)",
)
edges = f"(1 - b_1)^({SHAPE} - 1)*(1 - b_2)^({SHAPE} - 1)/gamma({SHAPE})^2"
paper.claim(
    "Given N = 0, Bayes's rule gives the joint density of B(1), B(2) and T(2).",
    (
        none.joint_density(["b_1", "b_2"]),
        f"alpha^2*b_2^(1/alpha)*{edges}*{tilted('-2', raised)}*exp(lambda^alpha)",
    ),
    given=[TILT, *B, "t > 0"],
    label="conditioned-on-none",
    source="(12)",
)
inner = "exp(-lambda*t/(y_1*y_2)^(1/alpha))*y_1^(-2/alpha - 1)*y_2^(-1/alpha - 1)"
paper.claim(
    "Proposition 2 builds these variables instead. Given the levels they are independent, and T(2) is generalized "
    "gamma at the last level. With the levels, this is their joint density.",
    f"{lemma}*{ratio_given_level('b_1', 'y_1')}*{ratio_given_level('b_2', 'y_2')}"
    f"*{stable.given(0, 'lambda/(y_1*y_2)^(1/alpha)').total_density()}"
    f" = exp(lambda^alpha)*stable_pdf(t, alpha)*lambda^2*{edges}*{inner}",
    given=[TILT, "0 < y_1 < b_1 < 1", "0 < y_2 < b_2 < 1", "t > 0"],
    label="construction",
    source="Proposition 2 (ii)-(v), (13)",
)
plain, outer = "alpha^2*v_1*exp(-lambda*t*v_1*v_2)", "alpha^2/(lambda*t)*exp(-lambda*t*v_1/b_2^(1/alpha))"
paper.claim(
    "To integrate the levels out, take the power −1/α of each as a new variable v. Here is the Jacobian.",
    f"Subs(Subs({inner}, y_1, v_1^(-alpha)), y_2, v_2^(-alpha))*alpha^2/(v_1*v_2)^(alpha + 1) = {plain}",
    given=[TILT, "v_1 > 1", "v_2 > 1", "t > 0"],
    label="levels-changed",
    source="after (13)",
)
paper.claim(
    "The second level goes first.",
    f"Integral({plain}, (v_2, b_2^(-1/alpha), oo)) = {outer}",
    given=[TILT, "v_1 > 1", "0 < b_2 < 1", "t > 0"],
    label="second-level-integrated",
    source="after (13)",
)
paper.claim(
    "The other turns (13) into (12), which proves the proposition.",
    f"Integral({outer}, (v_1, b_1^(-1/alpha), oo)) = alpha^2/(lambda*t)^2*exp(-{raised}*t)*b_2^(1/alpha)",
    given=[TILT, *B, "t > 0"],
    label="first-level-integrated",
    source="Proposition 2, after (13)",
)


def fragmented_given(count: int, random: Any) -> Any:
    """PD(alpha, 0) with its total T, of which only the draws with N(1) = count are kept."""
    start = PoissonDirichlet(ALPHA, 0).sample(8 * RUNS, sticks=3, seed=random)
    total = sample_mittag_leffler(ALPHA, 3 * ALPHA, 8 * RUNS, seed=random) ** (-1 / ALPHA) / start.rest
    points = (random.exponential(size=(2, total.size)).cumsum(axis=0) <= total).sum(axis=0)
    return start.fragmented(ALPHA, seed=random).fragmented(ALPHA, seed=random).pick[points == count]


def mixed_pick(shape: float, count: int) -> Any:
    tilts = (reference.gamma(shape, size=8 * RUNS) + 1) ** (1 / ALPHA)
    return sample_generalized_gamma(ALPHA, tilts.size, tilt=tilts, count=count, sticks=1, seed=reference).pick


simulated(
    "So r fragmentations leave generalized gamma masses, at a level raised by a Gamma(r/α) variable. At α = 1/4 and "
    "λ = 1, PD(α, 0) is kept where N = 0 and fragmented twice. Its pick P is compared with that for r = 2.",
    "P",
    partial(fragmented_given, 0),
    {"P_2": mixed_pick(2 / ALPHA, 0), "P_1": mixed_pick(1 / ALPHA, 0)},
    label="fragmented-given-none",
    source="Corollary 1, (10)",
)

POSITIVE = [stable.domain, "theta > 0"]


def random_tilt(shape: str) -> str:
    """The density of G^(1/alpha) at lambda, for G of the law Gamma(shape/alpha)."""
    return f"alpha*lambda^({shape} - 1)*exp(-lambda^alpha)/gamma(({shape})/alpha)"


paper.claim(
    "Let the α-th power of λ be a Gamma(θ/α) variable G. The mixture is the total of PD(α, θ), for θ > 0.",
    (f"Integral({none.total_density()}*{random_tilt('theta')}, (lambda, 0, oo))", chain.total_density(r=0)),
    given=[*POSITIVE, "t > 0"],
    label="random-tilt",
    source="after Corollary 1",
)
quotient = f"rf(theta, p)*{chain.moment('p/alpha', 0)}"
paper.claim(
    "That tilt, the power 1/α of G, has the moments of a Gamma(θ) variable over an independent total.",
    (quotient, "rf(theta/alpha, p/alpha)"),
    given=[*POSITIVE, "p > 0"],
    label="tilt-moments",
    source="after Corollary 1",
)
paper.claim(
    DIFFERS + "where the tilt is G itself.",
    (quotient, "rf(theta/alpha, p)"),
    given=[*POSITIVE, "p > 0"],
    label="tilt-moments-as-transcribed",
    source="after Corollary 1",
    expected="fails",
)
betas = [
    f"(1 - y_{k})^(1/alpha - 1)*y_{k}^({shape}/alpha - 1)/beta(1/alpha, {shape}/alpha)"
    for k, shape in [(1, "theta"), (2, "(theta + 1)")]
]
paper.claim(
    "At that tilt, the Y(k) are independent beta variables.",
    (f"Integral({lemma}*{random_tilt('theta')}, (lambda, 0, oo))", "*".join(betas)),
    given=[*POSITIVE, *Y],
    label="random-levels",
    source="after Corollary 1",
)
paper.claim(
    "Then 1 − B(r) = V(1 − Y(r)) has the moments that it has in the chain with parameter θ.",
    f"rf({SHAPE}, p)/rf(1/alpha, p)*rf(1/alpha, p)/rf((theta + r)/alpha, p)"
    f" = Integral((1 - b)^p*{chain.ratio_density()}, (b, 0, 1))",
    given=[*POSITIVE, "r in Naturals", "p > 0"],
    label="random-ratios",
    source="after Corollary 1",
)
paper.claim(
    DIFFERS + "which calls these ratios identically distributed. The first two have different means.",
    (chain.ratio_moment(1, 1), chain.ratio_moment(1, 2)),
    given=POSITIVE,
    label="random-ratios-as-transcribed",
    source="after Corollary 1",
    expected="fails",
)

# Section 3.2: N = 1.

front = f"lambda^(1 - alpha)/gamma({SHAPE})*b_1^(-1/alpha)*(1 - b_1)^({SHAPE} - 1)"
first = f"{front}*exp(-lambda^alpha/b_1)*exp(lambda^alpha)"
paper.claim(
    "Given N = 1, Bayes's rule gives the joint density of B(1) and T(1).",
    (one.joint_density(["b_1"]), f"{front}*exp(-lambda*t/b_1^(1/alpha))*exp(lambda^alpha)*stable_pdf(t, alpha)"),
    given=[TILT, "0 < b_1 < 1", "t > 0"],
    label="conditioned-on-one",
    source="(14)",
)
paper.claim(
    "The Laplace transform of f leaves the density of B(1).",
    (f"Integral({one.joint_density(['b_1'])}, (t, 0, oo))", first),
    given=[TILT, "0 < b_1 < 1"],
    label="first-ratio",
    source="(15)",
)
paper.claim(
    "So B(1) is itself a ratio of levels, for a first step with the law Gamma((1 − α)/α).",
    (one.first_ratio_density("b_1"), f"{gamma_density('lambda^alpha*(1 - b_1)/b_1', SHAPE)}*lambda^alpha/b_1^2"),
    given=[TILT, "0 < b_1 < 1"],
    label="first-step",
    source="Proposition 3 (i)",
)
paper.claim(
    "At α = 1/2 and λ = 1 its mean is Gompertz's constant.",
    f"Integral(b_1*{MittagLefflerChain('1/2', 0).given(1, 1).first_ratio_density('b_1')}, (b_1, 0, 1))"
    " = exp(1)*uppergamma(0, 1)",
    label="mean-first-ratio",
    source="(15)",
)
onwards = stable.given(0, "lambda/b_1^(1/alpha)")
paper.claim(
    "From the level that this step reaches, the chain goes on as it does given N = 0.",
    (one.joint_density(["b_1", "b_2"]), f"{first}*{onwards.joint_density(['b_2'])}"),
    given=[TILT, "0 < b_1 < 1", "0 < b_2 < 1", "t > 0"],
    label="later-steps",
    source="Proposition 3 (ii), (iii)",
)
paper.claim(
    "Raise the level by a standard exponential variable, and call the new tilt x. The law for N = 1 becomes that "
    "for N = 0.",
    (
        f"Integral({stable.given(1, 'x').total_density()}*alpha*x^(alpha - 1)*exp(lambda^alpha - x^alpha),"
        " (x, lambda, oo))",
        none.total_density(),
    ),
    given=[TILT, "t > 0"],
    label="one-to-none",
    source="Corollary 2",
)
simulated(
    "So given N = 1, too, r fragmentations raise the level by a Gamma(r/α) variable and keep the kind of law. This is "
    "the earlier experiment, with the draws in which N = 1.",
    "P",
    partial(fragmented_given, 1),
    {"P_2": mixed_pick(2 / ALPHA, 1), "P_1": mixed_pick(1 / ALPHA, 1)},
    label="fragmented-given-one",
    source="Corollary 2, (11)",
)
paper.claim(
    "A Gamma((θ + α)/α) level now gives the total of PD(α, θ) for every θ > −α.",
    (f"Integral({one.total_density()}*{random_tilt('theta + alpha')}, (lambda, 0, oo))", chain.total_density(r=0)),
    given=[chain.domain, "t > 0"],
    label="random-tilt-given-one",
    source="after Corollary 2",
)
paper.claim(
    "That tilt has the moments of a Gamma(1 + θ) variable over an independent total T.",
    f"rf(1 + theta, p)*{chain.moment('p/alpha', 0)} = rf((theta + alpha)/alpha, p/alpha)",
    given=[chain.domain, "p > 0"],
    label="tilt-moments-given-one",
    source="after Corollary 2",
)
