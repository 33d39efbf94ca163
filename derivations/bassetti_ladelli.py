"""Bassetti and Ladelli (2021). Bracketed numbers are those of the paper's displays."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations, product
from math import factorial, prod
from typing import Any

import sympy
from sympy.utilities.iterables import multiset_partitions

from finetti import (
    EPPF,
    Derivation,
    PredictionRule,
    dirichlet_mixture,
    evaluate,
    evaluator,
    ewens,
    gstirling,
    hierarchical,
    normal_inverse_gamma,
    paintbox,
    pitman_yor,
    plot_curves,
    predictive_cdf,
    shapes,
    spike_and_slab,
    with_atoms,
)

paper = Derivation(
    "Mixture of species sampling models", source="F. Bassetti and L. Ladelli, Mathematics 9 (2021), 3127."
)

sigma, a, a_1, a_2 = sympy.symbols("sigma a a_1 a_2")
latent, base = pitman_yor("sigma", "theta"), pitman_yor("sigma_0", "theta_0")
example, SIZES = pitman_yor("1/3", 2), (3, 2, 1)


def brute_force(sizes: Sequence[int], ties: Callable[..., Any], first: EPPF = latent) -> Any:
    """Every set partition that refines the observed one, times the chance that its blocks' values tie as they must."""
    cuts = product(*(multiset_partitions(size) for size in sizes))
    return sympy.factor(sum(first(*(len(b) for cut in way for b in cut)) * ties(*map(len, way)) for way in cuts))


def cuts_by_shape(sizes: Sequence[int]) -> Iterator[tuple[tuple[int, ...], ...]]:
    return product(*map(shapes, sizes))


def count(shape: Sequence[int], up_to: int) -> Any:
    """c(lambda) for one block, with the product in its denominator taken up to that size."""
    below = prod(factorial(x) * factorial(r) ** x for r, x in Counter(shape).items() if r <= up_to)
    return sympy.Rational(factorial(sum(shape)), below)


# Prediction from an EPPF

joins, opens = latent.predicts(PredictionRule("(n[j] - sigma)/(N + theta)", "(theta + k*sigma)/(N + theta)"))
paper.claim("A new block opens with a ratio of two values of the EPPF.", opens, label="new", source="(6), (23)")
paper.claim("An old block is joined with another.", joins, label="old", source="(7), (23)")
paper.claim(
    "The two-parameter weights obey the recursion of a Gibbs model.", latent.recursion(), label="gibbs", source="(22)"
)
paper.claim(
    "The Dirichlet process is the case without discount.",
    ewens().agrees_with(pitman_yor(0)),
    label="dirichlet",
    source="(12), (14)",
)
mixture = dirichlet_mixture("exp(-theta)")
paper.claim(
    "A mixture over its total mass, here with an exponential prior, is again of Gibbs type.",
    mixture.recursion(),
    label="mixture",
    source="(15)",
)
paper.claim(
    "So it joins a block in proportion to its size, and the chances add up to 1.",
    (sum(mixture.prediction_rule()(3)), 1),
    label="mixture-rule",
    source="after (32)",
)

# The partition of a hierarchical model


def formula_18(last: Callable[[Sequence[int]], int]) -> Any:
    return sympy.factor(
        sum(
            base(*map(len, way)) * prod(count(shape, last(shape)) for shape in way) * latent(*sum(way, ()))
            for way in cuts_by_shape((2, 2))
        )
    )


both = [latent.domain, base.domain]
paper.claim(
    "Latent blocks merge if their values tie. Grouping the latent partitions by their shapes gives the EPPF on the "
    "left. On the right they are listed one by one. Here are two blocks of two, and both layers are two-parameter.",
    (formula_18(sum), brute_force((2, 2), base)),
    given=both,
    label="eppf",
    source="(18)",
)
paper.claim(
    "In the text as transcribed, the product in c(λ) stops at the number of latent blocks, so it overcounts.",
    (formula_18(len), brute_force((2, 2), base)),
    given=both,
    label="eppf-as-transcribed",
    source="before Proposition 4",
    expected="fails",
)
paper.claim(
    "For a Gibbs model the sum over shapes is a generalized Stirling number. Here n = 7 and k = 3.",
    (
        sympy.factor(sum(count(s, 7) * prod(sympy.rf(1 - sigma, r - 1) for r in s) for s in shapes(7) if len(s) == 3)),
        gstirling(7, 3, sigma),
    ),
    given="sigma < 1",
    label="stirling",
    source="(24)",
)
layered = hierarchical(latent, base)
paper.claim(
    "What is left is a convolution, which is how the library computes. It agrees with the list for sizes 3 and 1.",
    (layered(3, 1), brute_force((3, 1), base)),
    given=both,
    label="gibbs-form",
    source="Corollary 3",
)
paper.claim(
    "The number of distinct values is that of the base among the latent blocks. Its law has mass 1.",
    f"Sum({layered.block_law()}, (k, 1, n)) = 1",
    given=[*both, "n in Naturals", "n <= 4"],
    label="blocks",
    source="Corollary 3",
)

# A base measure with atoms


def draws(masses: Sequence[Any], known: Sequence[int] | None = None) -> Callable[..., Any]:
    """H#: each group of tied draws takes its own atom, or is one draw from the diffuse part, which is number 0."""

    def chance(*groups: int) -> Any:
        choices = [known] if known else product(range(len(masses) + 1), repeat=len(groups))
        return sum(
            prod(masses[z - 1] ** m if z else (1 - sum(masses)) * int(m == 1) for z, m in zip(zs, groups, strict=True))
            for zs in choices
            if len(set(zs) - {0}) == sum(z > 0 for z in zs)
        )

    return chance


atoms, two = [a_1, a_2], with_atoms(latent, [a_1, a_2])
paper.claim(
    "Independent draws from a base with two atoms tie in groups of 3, 1 and 1 with this chance. "
    "On the right it is split by the number of single draws that meet an atom.",
    (
        paintbox(atoms)(3, 1, 1),
        sum(
            (1 - a_1 - a_2) ** (2 - met) * sympy.binomial(2, met) * first**3 * prod(others)
            for met in range(3)
            for first, *others in permutations(atoms, 1 + met)
        ),
    ),
    given=paintbox(atoms).domain,
    label="ties",
    source="(25), before Proposition 5",
)
paper.claim(
    "If nothing is diffuse, that is Kingman's formula for fixed frequencies.",
    (paintbox([a, 1 - a])(3, 2), "a^3*(1 - a)^2 + (1 - a)^3*a^2"),
    given="0 < a < 1",
    label="kingman",
    source="(5)",
)
paper.claim(
    "Those ties in place of the base give the EPPF for a general base measure. Here σ = 1/3 and θ = 2, and the "
    "sizes are 3, 2 and 1.",
    (with_atoms(example, atoms)(*SIZES), brute_force(SIZES, draws(atoms), example)),
    given=paintbox(atoms).domain,
    label="general-base",
    source="Proposition 5",
)
spiked = spike_and_slab(latent)
paper.claim(
    "As the atoms vanish, the latent partition is the observed one.",
    (spiked(*SIZES).subs(a, 0), latent(*SIZES)),
    given=latent.domain,
    label="diffuse",
    source="Corollary 2, Remark 4",
)
at_most_one = "Sum(binomial(k, j)*a^j*(1 - a)^(k - j), (j, 0, 1))"
paper.claim(
    "With one spike, k draws all differ if at most one meets it.",
    f"{at_most_one} = (1 - a)^k + k*(1 - a)^(k - 1)*a",
    given=["0 < a < 1", "k in Naturals"],
    label="all-differ",
    source="(26), proof of Proposition 6",
)
paper.claim(
    "One line of the text as transcribed lacks the last factor.",
    f"{at_most_one} = (1 - a)^k + k*(1 - a)^(k - 1)",
    given=["0 < a < 1", "k in Naturals"],
    label="all-differ-as-transcribed",
    source="proof of Proposition 6",
    expected="fails",
)


def formula_27(made_of: Callable[[int, int, tuple[int, ...]], Any]) -> Any:
    """Either no block is the spike, or one is, and is made of r latent blocks."""
    total = (1 - a) ** 3 * latent(*SIZES)
    for i, size in enumerate(SIZES):
        others = SIZES[:i] + SIZES[i + 1 :]
        total += (1 - a) ** 2 * latent(*others) * sum(a**r * made_of(size, r, others) for r in range(1, size + 1))
    return sympy.factor(total)


def apart(size: int, r: int, others: tuple[int, ...]) -> Any:
    return sum(count(s, size) * latent(*others, *s) for s in shapes(size) if len(s) == r) / latent(*others)


spike = brute_force(SIZES, draws([a]))
paper.claim(
    "This is the spike-and-slab EPPF. Its q(r) is the chance that the members of the spike make r new blocks, and "
    "that none of them joins an old one.",
    (formula_27(apart), spike),
    given=spiked.domain,
    label="spike",
    source="(27)",
)
paper.claim(
    "The text as transcribed asks only for r new blocks.",
    (formula_27(lambda size, r, others: latent.new_law(size, r, sizes=others)), spike),
    given=spiked.domain,
    label="spike-as-transcribed",
    source="(27)",
    expected="fails",
)
paper.claim(
    "For Gibbs weights it is one formula in all the sizes. Here is its value at 3, 2 and 1.",
    (EPPF(spiked.formula, spiked.domain)(*SIZES), spike),
    given=spiked.domain,
    label="spike-gibbs",
    source="Proposition 6",
)
paper.claim(
    "That formula obeys the addition rule, for a block of any size.",
    spiked.addition_rule(blocks=1),
    label="spike-addition",
    source="Proposition 6",
)
paper.table(
    "The probability of a partition with sizes 3, 2 and 1, if the latent model has σ = 1/3 and θ = 2.",
    ["Base", "Probability"],
    [
        ("Diffuse", example(*SIZES)),
        ("Two-parameter, σ = 1/2, θ = 1", hierarchical(example, pitman_yor("1/2", 1))(*SIZES)),
        ("A spike of mass 1/4", spike_and_slab(example, "1/4")(*SIZES)),
        ("Atoms of mass 1/4 and 1/6", with_atoms(example, ["1/4", "1/6"])(*SIZES)),
    ],
    label="values",
)

# Predictive laws


def repeats_first(sizes: Sequence[int]) -> Any:
    """Given the latent partition, the next observation joins a block with that value, or opens one that takes it."""
    total = 0
    for way in product(*(multiset_partitions(size) for size in sizes)):
        blocks, groups = [len(block) for cut in way for block in cut], [*map(len, way)]
        *old, new = latent.prediction_rule()(*blocks)
        total += latent(*blocks) * base(*groups) * (sum(old[: groups[0]]) + new * base.prediction_rule()(*groups)[0])
    return sympy.factor(total / brute_force(sizes, base))


paper.claim(
    "Given the latent partition, the next value repeats a latent block's or comes from the base. Averaged over that "
    "partition, this is a ratio of values of the EPPF. Here is the chance of the first value after sizes 2 and 1.",
    (repeats_first((2, 1)), layered.prediction_rule()(2, 1)[0]),
    given=both,
    label="latent-rule",
    source="(28)",
)
for block, words in enumerate(("The chance of an atom that was seen twice", "That of a value from the diffuse part")):
    grown = [size + (place == block) for place, size in enumerate((2, 1))]
    paper.claim(
        f"{words}, when it is known which value is which atom, against the list of latent partitions.",
        (
            two.predictive((2, 1), (2, 0))[block],
            sympy.factor(brute_force(grown, draws(atoms, (2, 0))) / brute_force((2, 1), draws(atoms, (2, 0)))),
        ),
        given=two.domain,
        label=("atom-rule", "diffuse-rule")[block],
        source="Proposition 8",
    )
unseen = sum(brute_force((2, 1, 1), draws(atoms, (2, 0, z))) for z in (0, 1))
paper.claim(
    "A new value is the other atom, or diffuse.",
    (two.predictive((2, 1), (2, 0))[2], sympy.factor(unseen / brute_force((2, 1), draws(atoms, (2, 0))))),
    given=two.domain,
    label="new-value-rule",
    source="Proposition 8",
)
paper.table(
    "The next value after sizes 3, 2 and 1 in the spike-and-slab example, if the first block is the spike.",
    ["The spike", "Block 2", "Block 3", "A new value"],
    [spike_and_slab(example, "1/4").predictive(SIZES, (1, 0, 0))],
    label="spike-rule",
)

# The normal-inverse-gamma example

kernel = "exp(-k_0*(u - mu_0)^2/2 - k*(u - z)^2/2)"
posterior_mean = f"Integral(u*{kernel}, (u, -oo, oo))/Integral({kernel}, (u, -oo, oo))"
tied = ["k_0 > 0", "k in Naturals", "n in Naturals", "k < n"]
paper.claim(
    "A base without atoms learns from the k distinct values alone. If it is normal with unit variance and they "
    "have the mean z, this is the posterior mean of its centre.",
    f"{posterior_mean} = (k_0*mu_0 + k*z)/(k_0 + k)",
    given=tied,
    label="update",
    source="Example 1",
)
paper.claim(
    "The text as transcribed divides by k₀ + n, which is right only without ties.",
    f"{posterior_mean} = (k_0*mu_0 + k*z)/(k_0 + n)",
    given=tied,
    label="update-as-transcribed",
    source="Example 1",
    expected="fails",
)
paper.claim(
    "Under a normal-inverse-gamma law with m, κ, α and β, integrating out the centre leaves a normal density.",
    "Integral(exp(-(x - u)^2/(2*v) - kappa*(u - m)^2/(2*v))*sqrt(kappa)/(2*pi*v), (u, -oo, oo))"
    " = exp(-kappa*(x - m)^2/(2*v*(kappa + 1)))*sqrt(kappa/(2*pi*v*(kappa + 1)))",
    given=["v > 0", "kappa > 0"],
    label="centre",
    source="(32)",
)
paper.claim(
    "Integrating out the precision p leaves Student's density.",
    (
        "Integral(exp(-p*kappa*(x - m)^2/(2*(kappa + 1)))*sqrt(p*kappa/(2*pi*(kappa + 1)))"
        "*beta^alpha*p^(alpha - 1)*exp(-beta*p)/gamma(alpha), (p, 0, oo))",
        normal_inverse_gamma([], "m", "kappa", "alpha", "beta").density(),
    ),
    given=["kappa > 0", "alpha > 0", "beta > 0"],
    label="student",
    source="(32), (33)",
)
mean = "((z_1 + z_2)/2)"
paper.claim(
    "The library updates one value at a time. After two distinct ones its squared scale is the paper's, with k for n.",
    (
        normal_inverse_gamma(["z_1", "z_2", "z_1"]).scale2,
        f"(beta_0 + ((z_1 - {mean})^2 + (z_2 - {mean})^2)/2 + 2*k_0*({mean} - mu_0)^2/(2*(2 + k_0)))"
        "*(k_0 + 3)/((alpha_0 + 1)*(k_0 + 2))",
    ),
    given=["k_0 > 0", "alpha_0 > 0", "beta_0 > 0"],
    label="scale",
    source="Example 1",
)
student = normal_inverse_gamma([1, 1, 1, 2, 2, 4], 0, 1, 2, 1)
paper.table(
    "The law of a new value after 1, 1, 1, 2, 2, 4, for μ₀ = 0, k₀ = 1, α₀ = 2 and β₀ = 1.",
    ["Degrees of freedom", "Location", "Squared scale", "Density at 3"],
    [(student.df, student.location, student.scale2, evaluate(student.density(3), digits=20).text)],
    label="new-value",
)
paper.claim(
    "The predictive law has a step at each value seen, and gives the rest to that density. Here is its mass up to 3.",
    (
        predictive_cdf(example, [1, 1, 1, 2, 2, 4], student.cdf(3), 3),
        f"(3 - 1/3 + 2 - 1/3)/8 + (2 + 3/3)/8*Integral({student.density()}, (x, -oo, 3))",
    ),
    label="predictive-law",
    source="(29), (30), (31), (33)",
)


def predictive_curves() -> Any:
    draw = random.Random(2021).normalvariate
    data = [round(draw(-0.05, 0.13), 2) for _ in range(90)]
    grid = [step / 400 for step in range(-240, 241, 2)]
    bases = {
        "base learned": normal_inverse_gamma(data, 0, 0.1, 0.1, 0.1),
        "base fixed": normal_inverse_gamma([], 0, 0.1, 0.1, 0.1),
    }
    panels = {}
    for discount, theta in product((0.1, 0.7), (1, 20)):
        model = pitman_yor(discount, theta)
        curves = {"empirical": (grid, [sum(value <= x for value in data) / len(data) for x in grid])}
        for name, new in bases.items():
            curves[name] = grid, evaluator(predictive_cdf(model, data, new.cdf()), ["x"], digits=4)(grid)
        panels[f"σ = {discount}, θ = {theta}"] = curves
    return panels


paper.figure(
    "Predictive distribution functions with μ₀ = 0 and k₀ = α₀ = β₀ = 0.1. The paper's 90 larceny rates are not at "
    "hand, so these are 90 seeded normal draws, rounded to two decimals. If the base learns, σ and θ matter far less.",
    partial(plot_curves, predictive_curves(), "x", "distribution function"),
    label="predictive-plot",
)
