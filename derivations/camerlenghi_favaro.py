"""Camerlenghi and Favaro (2021). Bracketed numbers are those of the paper's displays."""

from typing import Any

import numpy

from finetti import (
    Derivation,
    evaluate,
    ewens,
    in_law,
    indian_buffet,
    pitman_yor,
    stable_beta,
    stable_scaled,
    sufficient_intensity,
    sufficientness,
)

paper = Derivation(
    "On Johnson's “sufficientness” postulates for feature-sampling models",
    source="F. Camerlenghi and S. Favaro, Mathematics 9, 2891, 2021.",
)
DIFFERS = "This differs from the text as transcribed, "
RUNS, SEED = 20_000, 1
SIZE, COUNT = "n in Naturals0", "n in Naturals, m in Naturals, m <= n"


def moment(intensity: Any, shows: str, lacks: str) -> str:
    weight = ("s" if shows == "1" else f"s^({shows})") + f"*(1 - s)^({lacks})" * (lacks != "0")
    return f"Integral({weight}*({intensity}), (s, 0, 1))"


def simulated(
    prose: str, left: str, draws: Any, laws: dict[str, Any], control: str, *, label: str, source: str
) -> None:
    """The draws have the first of the two laws. The same test must reject the second."""
    for (right, law), line, suffix in zip(laws.items(), (prose, control), ("", "-control"), strict=True):
        found = in_law(left, right, lambda _: draws, law, seed=SEED)
        paper.measured(line, found, label=label + suffix, source=source, expected="fails" if suffix else "holds")


# Section 2: species.

dirichlet, two_parameter = ewens(), pitman_yor("sigma", "theta")

paper.claim(
    "The weights of the Dirichlet process obey the recursion of Gibbs type.",
    dirichlet.recursion(),
    label="dirichlet",
    source="after (6)",
)
paper.claim("So do those of Pitman and Yor.", two_parameter.recursion(), label="pitman-yor", source="after (6)")
paper.claim(
    "Their chances of the old species and of a new one add up to 1.",
    two_parameter.prediction_rule().total_mass(),
    label="prediction-rule",
    source="(5), (6)",
)

# Section 3.1: completely random measures.

beta, buffet = stable_beta(), indian_buffet(c="c")
BETA = "alpha > 0, c > 0, 0 < sigma < 1"
CONSTANT = "alpha*gamma(1 + c)/(gamma(1 - sigma)*gamma(c + sigma))"

paper.claim(
    "The stable beta intensity is integrable: an individual shows α features on average.",
    f"{moment(beta.intensity, '1', '0')} = alpha",
    given=beta.domain,
    label="stable-beta",
    source="(11), (12)",
)
paper.claim(
    "A feature of chance p is shown or not, and this is the Laplace transform of that.",
    "Sum(exp(-t*j)*p^j*(1 - p)^(1 - j), (j, 0, 1)) = exp(-t)*p + 1 - p",
    given="t > 0, 0 < p < 1",
    label="bernoulli",
    source="proof of Theorem 1",
)
paper.claim(
    f"{DIFFERS}which has the chance in the exponent.",
    "Sum(exp(-t*j)*p^j*(1 - p)^(1 - j), (j, 0, 1)) = exp(-t*p) + 1 - p",
    given="t > 0, 0 < p < 1",
    label="bernoulli-as-transcribed",
    source="proof of Theorem 1",
    expected="fails",
)
paper.claim(
    "The Laplace functional then gives the new features the transform of a Poisson law, whose mean is C.",
    "Sum(exp(-t*y)*C^y*exp(-C)/factorial(y), (y, 0, oo)) = exp(-(1 - exp(-t))*C)",
    given="t > 0, C > 0",
    label="poisson",
    source="(9), (13)",
)
paper.claim(
    "Under the stable beta process that mean is a ratio of rising factorials.",
    (f"{CONSTANT}*Integral(s^(-sigma)*(1 - s)^(n + c + sigma - 1), (s, 0, 1))", beta.new_mean),
    given=[beta.domain, SIZE],
    label="stable-beta-new",
    source="(15)",
)
paper.claim(
    f"{DIFFERS}where the exponent of 1 − s is larger by 1. The result (15) is not affected.",
    (f"{CONSTANT}*Integral(s^(-sigma)*(1 - s)^(n + c + sigma), (s, 0, 1))", beta.new_mean),
    given=[BETA, "n in Naturals"],
    label="stable-beta-new-as-transcribed",
    source="proof of Corollary 1",
    expected="fails",
)
paper.claim(
    "A feature that m of n individuals show is shown by the next with this chance.",
    (f"{moment(beta.intensity, 'm + 1', 'n - m')}/{moment(beta.intensity, 'm', 'n - m')}", beta.old_chance),
    given=[beta.domain, COUNT],
    label="stable-beta-old",
    source="(13), (15)",
)
paper.claim(
    "The means add up to that of the number of features of n individuals.",
    (f"Sum({beta.new_mean.subs('n', 'i')}, (i, 0, n - 1))", beta.distinct("n").mean),
    given=[beta.domain, "n in Naturals"],
    label="stable-beta-features",
    source="from (15)",
)
paper.claim(
    "With σ = 0 this is the Indian buffet.",
    (moment(buffet.intensity, "1", "n"), buffet.new_mean),
    given=[buffet.domain, SIZE],
    label="buffet",
    source="Remark 2",
)

# Section 3.2: scaled processes.

stable = stable_scaled(shape="c", rate="b")
SCALED = "a*sigma*(a*s)^(-1 - sigma)"
STABLE = "0 < sigma < 1, a > 0"
SEEN = f"Integral((1 - (1 - s)^n)*{SCALED}, (s, 0, 1))"

paper.claim(
    "Given the largest jump a, the chance of no feature in n individuals has an exponent with a term for each. "
    "For any intensity that rests on a geometric sum.",
    "1 - (1 - s)^n = Sum(s*(1 - s)^(i - 1), (i, 1, n))",
    given="0 < s < 1, n in Naturals",
    label="exponent",
    source="(18), (23)",
)
paper.claim(
    f"{DIFFERS}where every term has the power n − 1. Here the intensity is the stable one.",
    f"{SEEN} = Sum({moment(SCALED, '1', 'n - 1')}, (i, 1, n))",
    given=[STABLE, "n in Naturals"],
    label="exponent-as-transcribed",
    source="(18)",
    expected="fails",
)
paper.claim(
    "For the stable intensity the terms are beta functions, one for each individual.",
    f"Sum({moment(SCALED, '1', 'i - 1')}, (i, 1, n)) = sigma*a^(-sigma)*Sum(beta(1 - sigma, i), (i, 1, n))",
    given=[STABLE, "n in Naturals"],
    label="stable-exponent",
    source="(21)",
)
paper.claim(
    f"{DIFFERS}whose sum ends at the number of features k.",
    f"{SEEN} = sigma*a^(-sigma)*Sum(beta(1 - sigma, i), (i, 1, k))",
    given=[STABLE, "n in Naturals, k in Naturals"],
    label="stable-exponent-as-transcribed",
    source="(21)",
    expected="fails",
)
paper.claim(
    "Each feature multiplies the posterior by the same power of a, whatever its count.",
    f"{moment(SCALED, 'm', 'n - m')} = a^(-sigma)*sigma*beta(m - sigma, n - m + 1)",
    given=[STABLE, COUNT],
    label="stable-likelihood",
    source="(21)",
)
paper.claim(
    "The mean number of new features, given a.",
    (moment(SCALED, "1", "n"), stable.new_mean),
    given=[STABLE, SIZE],
    label="stable-new",
    source="(19), (22)",
)
paper.claim(
    "The chance of an old feature is free of a.",
    (f"{moment(SCALED, 'm + 1', 'n - m')}/{moment(SCALED, 'm', 'n - m')}", stable.old_chance),
    given=[STABLE, COUNT],
    label="stable-old",
    source="(19), (22)",
)
paper.claim(
    "If the power −σ of a has a gamma prior, it has a gamma posterior, with a shape c and a rate b say. "
    "The mixture of Poisson laws is then negative binomial.",
    "Integral((r*x)^y*exp(-r*x)/factorial(y)*b^c*x^(c - 1)*exp(-b*x)/gamma(c), (x, 0, oo))"
    " = rf(c, y)/factorial(y)*(b/(b + r))^c*(r/(b + r))^y",
    given="b > 0, c > 0, r > 0, y in Naturals0",
    label="negative-binomial",
    source="Remark 1",
)

examples = {"Stable beta": stable_beta(3, 2, "1/2"), "Stable scaled": stable_scaled("1/2", shape=2)}
predictions = {name: model.predict(5, [1, 3, 5]) for name, model in examples.items()}
paper.table(
    "Five individuals show three features, 1, 3 and 5 times. Here σ = 1/2; the first model has α = 3 and c = 2, "
    "and the second a gamma prior of shape 2 and rate 1.",
    ["Model", "Mean of new", "Seen once", "Seen 3 times", "Seen 5 times"],
    [[name, after.new.mean, *after.old] for name, after in predictions.items()],
    label="predictions",
)

# Section 4: the characterizations.

by_size, by_features = sufficient_intensity("n"), sufficient_intensity("n", "k")

paper.claim(
    "If the posterior depends on n alone, then this integral is a constant c. "
    "Differentiated once, that leaves one intensity.",
    f"Integral(s^n/a^n*({by_size.solution.subs('a', 's')}), (s, 0, a)) = c",
    given="a > 0, c > 0, n in Naturals",
    label="beta-process",
    source="(25)-(28)",
)
paper.claim(
    "Conversely, under that intensity the likelihood of every count is free of a.",
    f"{moment('a*C/(a*s)', 'm', 'n - m')} = C*beta(m, n - m + 1)",
    given=["a > 0, C > 0", COUNT],
    label="beta-process-suffices",
    source="Theorem 3",
)
paper.claim(
    "If it depends on n and k alone, two likelihoods have a constant ratio c. "
    "Differentiated twice, that is a linear equation, with this solution.",
    f"({by_features.solution})*(1 - n*c) = a*c*Derivative({by_features.solution}, a)",
    given="a > 0, c > 0, C > 0, n in Naturals",
    label="differential-equation",
    source="(29)-(34)",
)
POWER = f"({by_features.intensity})"
paper.claim(
    "The power that it gives is integrable for these σ.",
    f"Integral(s*{POWER}, (s, 0, 1)) + Integral({POWER}, (s, 1, oo)) = C/(sigma*(1 - sigma))",
    given=by_features.domain,
    label="integrable",
    source="(16), Theorem 4",
)
paper.claim(
    "And it has the constant ratio.",
    by_features.checks[-1].claim,
    label="stable-suffices",
    source="Theorem 4",
)

compared: dict[str, Any] = {
    "Dirichlet": ewens(1),
    "Pitman-Yor": pitman_yor("1/2", 1),
    "Indian buffet": indian_buffet(3),
    **examples,
}
paper.table(
    "The statistics on which each prediction depends: the sample size n, the number of kinds k, and the count m.",
    ["Model", "New", "Old"],
    [
        [name, ", ".join((found := sufficientness(model)).new.statistics), ", ".join(found.old.statistics)]
        for name, model in compared.items()
    ],
    label="sufficientness",
)

# Definition 3 itself, simulated. With σ = 1/4 the jumps left out would add a feature to under one run in 10,000.

random, JUMPS = numpy.random.default_rng(SEED), 150
scales = random.gamma(2, size=RUNS)
chances = (1 + random.exponential(size=(RUNS, JUMPS)).cumsum(axis=1) / scales[:, None]) ** -4
shows = random.random((4, RUNS, JUMPS), dtype=numpy.float32) < chances
before = shows[:3].any(axis=0)
features, new = before.sum(axis=1), (shows[3] & ~before).sum(axis=1)
quarter = stable_scaled("1/4", shape=2)


def mixed_poisson(exponent: str) -> dict[int, float]:
    """The law of K when its Poisson mean is the exponent times a gamma variable of shape 2."""
    mean = float(evaluate(exponent))
    return {k: (k + 1) * mean**k / (1 + mean) ** (k + 2) for k in range(30)}


simulated(
    "Stable jumps, divided by the largest and tossed as coins, give three individuals the number of features "
    "that the exponent implies. Here σ = 1/4, and the gamma prior has shape 2.",
    "K_3",
    features,
    {"K": quarter.distinct(3).chances(30), "K_printed": mixed_poisson("3/4*beta(3/4, 3)")},
    "The same draws reject the law that (18) would give as transcribed.",
    label="features",
    source="(17), (18)",
)
simulated(
    "Among the runs with two features, the fourth individual adds as many as the posterior predicts.",
    "Y_4",
    new[features == 2],
    {"Y": quarter.predict(3, [1, 1]).new.chances(30), "Y_empty": quarter.predict(3, []).new.chances(30)},
    "A control, not in the paper: they reject the prediction from a sample with no features.",
    label="new-features",
    source="(21), (22)",
)
