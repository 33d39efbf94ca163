"""Aletti and Crimaldi (2021). Bracketed numbers are those of the paper's displays."""

import math
from functools import partial
from typing import Any

import sympy

from finetti import (
    Derivation,
    RescaledUrn,
    WrightFisher,
    as_printed,
    diffusion_limit,
    evaluate,
    fit_rescaled_urn,
    formula,
    in_law,
    plot_rescaled_urn,
)

paper = Derivation(
    "The rescaled Pólya urn and the Wright-Fisher process with mutation",
    source="G. Aletti and I. Crimaldi, Mathematics 9, 2909, 2021.",
)
DIFFERS = "This differs from the text as transcribed, "
CONTROL = "A control, not in the paper: "
SEED = 1

# Section 2: the urn.

URN = "alpha > 0; b > 0; 0 < beta < 1"
TIME = [URN, "n in Naturals0"]


def rescaled_balls(n: str) -> str:
    return f"beta^({n})*B_0 + alpha*beta^({n})*Sum(beta^(-h)*xi[h], (h, 1, {n}))"


paper.claim(
    "Each draw rescales the added balls of a colour by β, and adds α if that colour was drawn. This sum solves the "
    "recursion.",
    f"{rescaled_balls('n + 1')} = beta*({rescaled_balls('n')}) + alpha*xi[n + 1]",
    given=TIME,
    label="balls",
    source="(2), (3)",
)
paper.claim(
    "Over all colours, starting from B added balls, the sum is geometric.",
    "beta^n*B + alpha*Sum(beta^(n - h), (h, 1, n)) = beta^n*(B - alpha/(1 - beta)) + alpha/(1 - beta)",
    given=TIME,
    label="added-balls",
    source="(4)",
)
urn = RescaledUrn(["b*p", "b*(1 - p)"], ["B_0", "B - B_0"], "alpha", given=[URN, "0 < p < 1; 0 <= B_0 <= B"])
paper.claim(
    "So the number of balls is not random.",
    (urn.total(), "b + alpha/(1 - beta) + beta^n*(B - alpha/(1 - beta))"),
    given=TIME,
    label="total",
    source="(6)",
)
paper.claim(
    "It has a recursion of its own.",
    (urn.total("n + 1"), f"{urn.total()} + (beta - 1)*({urn.total()} - b) + alpha"),
    given=TIME,
    label="total-step",
    source="(5)",
)
paper.claim(
    "The predictive mean gives a draw the weight α, times β for each later draw. "
    "Here the colour came at draws 1 and 3 of four.",
    (
        urn.predictive([0, 1, 0, 1])[0],
        "(b*p + beta^4*B_0 + alpha*(beta^3 + beta))/(b + alpha/(1 - beta) + beta^4*(B - alpha/(1 - beta)))",
    ),
    given=urn.domain,
    label="predictive-mean",
    source="(7), (8)",
)
paper.claim(
    "At any time, the predictive mean ψ is pulled towards p, and pushed by the surprise ξ − ψ of the draw.",
    (
        f"(b*p + beta*(psi*({urn.total()}) - b*p) + alpha*xi)/({urn.total('n + 1')}) - psi",
        f"-({urn.epsilon()})*(psi - p) + ({urn.delta()})*(xi - psi)",
    ),
    given=[*TIME, "B >= 0"],
    label="increment",
    source="(9), (10)",
)

# Section 3: the limit.

balanced = RescaledUrn(["b*p", "b*(1 - p)"], alpha="alpha", given=[URN, "0 < p < 1"])
epsilon, delta = "b*(1 - beta)^2/(alpha + b*(1 - beta))", "alpha*(1 - beta)/(alpha + b*(1 - beta))"
paper.claim(
    "With α/(1 − β) added balls the total is constant, and so is the pull.",
    (balanced.epsilon(), epsilon),
    given=URN,
    label="epsilon",
    source="(11), (12)",
)
paper.claim("So is the push.", (balanced.delta(), delta), given=URN, label="delta", source="(11), (12)")
paper.claim(
    "The pull is of the order of the square of the push.",
    f"Limit(({epsilon})/({delta})^2, beta, 1, '-') = b/alpha",
    given="alpha > 0; b > 0",
    label="scales",
    source="after (12)",
)
small = RescaledUrn(["1/2", 1], ["3/2", "1/2"], 1, "1/2")
paper.claim(
    "The rule is linear, so moments have closed forms. For b = (1/2, 1), B(0) = (3/2, 1/2), α = 1 and β = 1/2, the "
    "formula for the mean square gives at n = 5 what the 32 paths give.",
    (
        formula(small.moment([2, 0], "n")).subs("n", 5),
        sum(chance * psi**2 for (psi, _), chance in small.predictive_law(5).items()),
    ),
    label="urn-moment",
    source="(11)",
)

SHARES = "0 < p_1; 0 < p_2; p_1 + p_2 < 1"
three = RescaledUrn(["b*p_1", "b*p_2", "b*(1 - p_1 - p_2)"], alpha="alpha", given=[URN, SHARES])
limit = diffusion_limit(*three.one_step_rule(), "beta", 1, time_step="(1 - beta)^2", given=URN)
steps = {check.claim.label: check.claim for check in limit.checks}
for prose, label in (
    (
        "Take three colours, and let a draw last the square of 1 − β. Expanding the mean of a step gives the drift.",
        "drift-x_1",
    ),
    ("Its square gives the variance.", "covariance-x_1"),
    ("The product of two colours' steps gives their covariance.", "covariance-x_1-x_2"),
    ("The fourth moment vanishes, so the limit has no jumps.", "jumps-x_1"),
):
    paper.claim(prose, steps[label], label=label.replace("_", ""), source="Theorem 1, (13), (14)")
paper.claim(
    "The generator that was found is the Wright-Fisher one, here applied to a function of both shares.",
    (
        limit.diffusion.generator("exp(u*x_1 + v*x_2)"),
        "(-b/alpha*(u*(x_1 - p_1) + v*(x_2 - p_2)) + (u^2*x_1 + v^2*x_2 - (u*x_1 + v*x_2)^2)/2)*exp(u*x_1 + v*x_2)",
    ),
    given="alpha > 0; b > 0",
    label="generator",
    source="(17)",
)
near = RescaledUrn(["b*p", "b*(1 - p)"], beta="1 - h", given="b > 0; 0 < p < 1; 0 < h < 1")
(x,), rule = near.one_step_rule()
paper.claim(
    "Before the limit, with h = 1 − β and α = 1, the remainder is of the order of h. This is for the cube.",
    (
        (sum(chance * after**3 for chance, (after,) in rule) - x**3) / sympy.Symbol("h") ** 2,
        "-b/(1 + b*h)*3*x_1^2*(x_1 - p) + 3*x_1^2*(1 - x_1)/(1 + b*h)^2 + O(h, (h, 0))",
    ),
    given=[near.domain, "0 < x_1 < 1"],
    label="remainder",
    source="(16)",
)

process = WrightFisher(["p_1", "p_2", "1 - p_1 - p_2"], "c", given=["c > 0", SHARES])
INSIDE = "0 < x_1; 0 < x_2; x_1 + x_2 < 1"
factor, shares = process.noise_factor(), sympy.Matrix(process.state)
gap = factor * factor.T - sympy.diag(*shares) + shares * shares.T
paper.table("The factor Σ of the covariance, for three colours.", ["1", "2", "3"], factor.tolist(), label="factor")
paper.claim(
    "Its product with its transpose is the covariance: the squares of the differences add up to 0.",
    (sum(gap[i, j] ** 2 for i in range(3) for j in range(i + 1)), 0),
    given=INSIDE,
    label="factorisation",
    source="(15)",
)
paper.claim(
    "Its columns add up to 0, so the shares stay on the simplex.",
    (sum(sum(factor[:, j]) ** 2 for j in range(3)), 0),
    given=INSIDE,
    label="columns",
    source="Theorem 1, (15)",
)

BETA, TWO = "y^(2*c*p - 1)*(1 - y)^(2*c*(1 - p) - 1)", "c > 0; 0 < p < 1"
FORWARD = f"c*Derivative({BETA}*(y - p), y) + Derivative(y*(1 - y)*{BETA}, y, 2) = 0"
paper.claim(
    "Put c = b/α. The forward equation has 2c inside its bracket, and for two colours the Beta density solves it.",
    f"2*{FORWARD}",
    given=[TWO, "0 < y < 1"],
    label="stationary",
    source="(18), (19)",
)
paper.claim(
    DIFFERS + "which has c there.",
    FORWARD,
    given=[TWO, "0 < y < 1"],
    label="stationary-as-transcribed",
    source="(18)",
    expected="fails",
)
paper.claim(
    "For three colours, the adjoint of the generator that the expansion gave leaves the Dirichlet density as it is.",
    limit.diffusion.stationarity(
        "x_1^(2*b*p_1/alpha - 1)*x_2^(2*b*p_2/alpha - 1)*(1 - x_1 - x_2)^(2*b*(1 - p_1 - p_2)/alpha - 1)", INSIDE
    ),
    label="stationary-three",
    source="(18), (19)",
)
paper.claim(
    "That law is Dirichlet with the parameters 2cp.",
    f"Integral({BETA}, (y, 0, 1)) = gamma(2*c*p)*gamma(2*c*(1 - p))/gamma(2*c)",
    given=TWO,
    label="constant",
    source="(19)",
)
paper.claim(
    DIFFERS + "whose constant and name, read as a total mass c and a mean p, have the parameters cp.",
    f"Integral({BETA}, (y, 0, 1)) = gamma(c*p)*gamma(c*(1 - p))/gamma(c)",
    given=TWO,
    label="constant-as-transcribed",
    source="(19)",
    expected="fails",
)
SETTLED = "p*(1 - p)*delta^2/(epsilon*(2 - epsilon) + delta^2)"


def in_beta(text: str) -> Any:
    return formula(text).doit().subs({"epsilon": formula(epsilon).doit(), "delta": formula(delta).doit()})


paper.claim(
    "The urn agrees. One draw leaves this variance of its predictive mean unchanged.",
    f"(1 - epsilon)^2*{SETTLED} + delta^2*(p*(1 - p) - {SETTLED}) = {SETTLED}",
    given="0 < epsilon < 1; 0 < delta < 1; 0 < p < 1",
    label="urn-variance",
    source="(11)",
)
paper.claim(
    "It tends to the variance of the Beta law with the total mass 2b/α.",
    f"Limit({in_beta(SETTLED)}, beta, 1, '-') = p*(1 - p)/(2*b/alpha + 1)",
    given="alpha > 0; b > 0; 0 < p < 1",
    label="variance-limit",
    source="(19)",
)

pair = WrightFisher(["p", "1 - p"], "c", given=TWO)
square = pair.moment([2, 0])
paper.claim(
    "The generator does not raise degrees, so moments at time t are finite sums. The mean square solves the backward "
    "equation.",
    (f"Derivative({square}, t)", pair.diffusion().generator(square)),
    given=[TWO, "t > 0; 0 < x_1 < 1"],
    label="moment-equation",
    source="(14)",
)
example, START, T = WrightFisher(["1/3", "2/3"], "3/2"), "4/5", "1/2"
paper.claim(
    "For c = 3/2 and p = 1/3, from 4/5, the mean square at t = 1/2 is the limit of the urn's, with β = 1 − 1/m.",
    (
        f"Limit({example.urn('1 - 1/m', START).moment([2, 0], 'm^2/2')}, m, oo)",
        example.moment([2, 0], T, START),
    ),
    label="moment-limit",
    source="Theorem 1",
)
kernel = sympy.factor(example.kernel_polynomial(3, "x_1", "y"))
paper.claim(
    "The transition density is a series of kernel polynomials, which the generator only rescales. Here is the third.",
    (example.diffusion().generator(kernel), -example.decay_rate(3) * kernel),
    label="kernel-polynomial",
    source="Remark 2",
)
head = sum(
    sympy.exp(-example.decay_rate(n) / 2) * example.kernel_polynomial(n, START, "3/10") for n in range(14)
) * example.stationary_density("3/10")
density = example.density("3/10", T, START, digits=20)
paper.measured(
    f"In that example the density at 3/10 is {density}, with a bound on the tail. Fourteen terms give those digits.",
    as_printed("density", "y", {"3/10": (evaluate(head), density.text)}),
    label="density",
    source="Remark 2",
)


def simulated(prose: str, left: str, draws: Any, laws: dict[str, Any], control: str, label: str, source: str) -> None:
    """The draws have the first of the two laws, and the same test must reject the second."""
    right, wrong = (in_law(left, name, lambda _: draws, law, seed=SEED) for name, law in laws.items())
    paper.measured(prose, right, label=label, source=source)
    paper.measured(CONTROL + control, wrong, label=f"{label}-control", source=source, expected="fails")


simulated(
    "The whole law agrees too: that of the urn with β = 0.99 after 5000 draws, and that of the diffusion at t = 1/2.",
    "psi",
    example.urn("0.99", START).simulate(5000, 5000, SEED).shares[:, 0],
    {
        "X": lambda y: example.cdf(0, y, T, START, 10),
        "X_half": lambda y: WrightFisher(["1/3", "2/3"], "3/4").cdf(0, y, T, START, 10),
    },
    "the diffusion with half the drift is told apart.",
    "urn-law",
    "Theorem 1",
)

# Section 1: Pearson's statistic.

paper.claim(
    "By (11), the counts less their means are about 1 + δ/ε times a martingale, whose steps have the variance "
    "E ψ(1 − ψ). So Pearson's statistic is inflated by this factor λ.",
    (in_beta(f"(1 + delta/epsilon)^2*(1 - {SETTLED}/(p*(1 - p)))"), balanced.inflation()),
    given=balanced.domain,
    label="inflation",
    source="Section 1 (iii)",
)
paper.claim("It is above 1.", f"{balanced.inflation()} > 1", given=URN, label="inflated", source="Section 1 (iii)")
clustered = RescaledUrn([1, 2, 3], beta="1/2")
paper.claim(
    "For b = (1, 2, 3), α = 1 and β = 1/2, the exact mean of the statistic tends to (k − 1)λ.",
    (f"Limit({clustered.chi_squared_mean('n')}, n, oo)", 2 * clustered.inflation()),
    label="statistic-mean",
    source="Section 1 (iii)",
)
simulated(
    "After 2000 draws it has the law of λ times a chi-squared variable.",
    "chi^2",
    clustered.simulate(2000, 5000, SEED).chi_squared,
    {
        "lambda*Q": lambda value: 1 - math.exp(-value / (2 * float(clustered.inflation()))),
        "Q": lambda value: 1 - math.exp(-value / 2),
    },
    "the law for independent draws is told apart.",
    "statistic-law",
    "Section 1 (iii)",
)

# Section 4: groups of colours.

DRAWS = [0, 2, 1, 1]
paper.claim(
    "Colours taken together are again a rescaled urn: it predicts the sum of their chances.",
    (sum(three.predictive(DRAWS)[:2]), three.grouped([[0, 1], [2]]).predictive([colour // 2 for colour in DRAWS])[0]),
    given=three.domain,
    label="grouped-urn",
    source="(20)",
)
paper.claim(
    "On a function of the sum z of two shares, the generator is that of one dimension.",
    (
        process.diffusion().generator("exp(u*(x_1 + x_2))"),
        "Subs((-c*(z - p_1 - p_2)*u + z*(1 - z)*u^2/2)*exp(u*z), z, x_1 + x_2)",
    ),
    label="grouped-diffusion",
    source="Corollaries 1 and 2",
)
SCALE = "z^(-2*c*p)*(1 - z)^(-2*c*(1 - p))"
paper.claim(
    "For a set of colours with the long-run share p, this is the derivative of the scale function.",
    f"c*(p - z)*{SCALE} + z*(1 - z)/2*Derivative({SCALE}, z) = 0",
    given=[TWO, "0 < z < 1"],
    label="scale",
    source="Section 4",
)
paper.claim(
    "Near 0 it is a power. With a = cp below 1/2 its integral is finite, so 0 is reached: the set is recessive.",
    "Integral(z^(-2*a), (z, 0, 1)) = 1/(1 - 2*a)",
    given="0 < a < 1/2",
    label="recessive",
    source="Section 4 (1), (3)",
)
paper.claim(
    "From 1/2 on it is at least 1/z, whose integral diverges, so 0 is never reached.",
    "z^(-2*a) >= 1/z",
    given="a >= 1/2; 0 < z < 1",
    label="not-recessive",
    source="Section 4 (2), (4)",
)


def classified(rate: str) -> list[Any]:
    model = WrightFisher({"A": "1/10", "B": "1/5", "C": "7/10"}, rate)
    sets = ", ".join("".join(map(str, colours)) for colours in model.recessive_sets())
    return [formula(rate), sets or "none", ", ".join(map(str, model.dominant_colours())) or "none"]


paper.table(
    "The largest recessive sets and the dominant colours, for the shares A = 1/10, B = 1/5 and C = 7/10.",
    ["b/α", "Recessive", "Dominant"],
    map(classified, ["1/2", "3/5", "1", "2", "5"]),
    label="recessive-sets",
)
dominated = RescaledUrn(["3/4", "1/4"], beta="0.99")
paper.figure(
    "As in Figure 2, α/b = 1 and p = 3/4. The first colour is dominant, and its chance comes near 1 again and again.",
    partial(plot_rescaled_urn, dominated, 10, seed=SEED),
    label="dominant",
)
tweets = RescaledUrn([1, 1], beta="0.99").sample(50_000, SEED)
paper.figure(
    "As in Figure 1, but with 50000 simulated draws in place of the tweets: the predictive means under the fitted urn, "
    "a new run of that urn, and its diffusion.",
    partial(plot_rescaled_urn, fit_rescaled_urn(tweets).urn, observed=tweets, seed=SEED + 1),
    label="fitted",
)
