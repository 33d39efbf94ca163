"""Hansen and Pitman (1998). Bracketed numbers are those of the paper's displays."""

from finetti import Derivation, PredictionRule, ewens, exchangeable, fisher, pitman_yor, shapes

paper = Derivation(
    "Prediction rules for exchangeable sequences related to species sampling",
    source="B. Hansen and J. Pitman, Technical Report 520, Department of Statistics, Berkeley, 1998.",
)

model = pitman_yor()
rule = PredictionRule(old="(n[j] - alpha)/(N + theta)", new="(theta + k*alpha)/(N + theta)", given=model.domain)

paper.claim(
    "A sample of one has only one partition, so the two-parameter function gives it probability 1.",
    model.normalization(),
    label="normalization",
    source="(6), (16)",
)
paper.claim(
    "It is symmetric: two neighbouring blocks may change places.",
    model.symmetry(),
    label="symmetry",
    source="(5), (16)",
)
paper.claim(
    "The next observation joins one of the k blocks or opens another. That is the addition rule.",
    model.addition_rule(),
    label="addition-rule",
    source="(6), (16)",
)
paper.claim(
    "For two blocks of any sizes, the rule has three terms.",
    model.addition_rule(blocks=2),
    label="addition-rule-two-blocks",
    source="(6), (16)",
)

joins, opens = model.predicts(rule)
paper.claim(
    "The chance of joining a block is a ratio of two values of the function, in which the other blocks cancel.",
    joins,
    label="old-species",
    source="(9), (13)",
)
paper.claim("So is the chance of a new species.", opens, label="new-species", source="(9), (13)")
paper.claim("These chances add up to 1.", rule.total_mass(), label="total-mass", source="(3), (13)")
paper.claim(
    "On the stated range of the parameters, a new species is always possible.",
    "(theta + k*alpha)/(n + theta) > 0",
    given=[model.domain, "k in Naturals", "n in Naturals", "k <= n"],
    label="range",
    source="(15)",
)
paper.claim(
    "Conversely, multiplying the chances as the blocks arrive one after another gives the function back.",
    rule.eppf().agrees_with(model),
    label="rebuilt",
    source="(13), (16)",
)
paper.claim(
    "If a species keeps the share x of the sample, its chance of coming next tends to x.",
    "Limit((x*n - alpha)/(n + theta), n, oo) = x",
    given=[model.domain, "0 < x <= 1"],
    label="limit-frequency",
    source="(10), (11)",
)
paper.table(
    "The probability of one partition of four observations, for each shape.",
    ["Block sizes", "Probability", "At α = 1/3, θ = 2"],
    [(", ".join(map(str, sizes)), model(*sizes), pitman_yor("1/3", 2)(*sizes)) for sizes in shapes(4)],
    label="shapes",
)

urn = ewens()
joins, opens = urn.predicts(PredictionRule(old="n[j]/(N + theta)", new="theta/(N + theta)"))
paper.claim(
    "Without discount the function is that of the Ewens sampling formula.",
    pitman_yor(alpha=0).agrees_with(urn),
    label="ewens",
    source="(16)",
)
paper.claim(
    "Its rule is the Blackwell-MacQueen urn: each earlier observation has weight 1.",
    joins,
    label="urn-old-species",
    source="(1)",
)
paper.claim("A new value has weight θ.", opens, label="urn-new-species", source="(1)")

finite = fisher()
joins, opens = finite.predicts(PredictionRule(old="(n[j] + kappa)/(N + m*kappa)", new="(m - k)*kappa/(N + m*kappa)"))
negative_discount = model.subs({"alpha": "-kappa", "theta": "m*kappa"}, given=finite.domain)
paper.claim(
    "With α = −κ and θ = mκ the function is Fisher's: a moment of m symmetric Dirichlet frequencies, "
    "times the number of ways to name the k species seen.",
    negative_discount.agrees_with(finite),
    label="fisher",
    source="(14), (16)",
)
paper.claim(
    "For two species that moment is a beta integral.",
    "2*Integral(p^(n_1 + kappa - 1)*(1 - p)^(n_2 + kappa - 1), (p, 0, 1))/beta(kappa, kappa)"
    " = kappa*rf(1 + kappa, n_1 - 1)*rf(1 + kappa, n_2 - 1)/rf(1 + 2*kappa, n_1 + n_2 - 1)",
    given=["kappa > 0", "n_1 in Naturals", "n_2 in Naturals"],
    label="fisher-two-species",
    source="(12), (14)",
)
paper.claim(
    "A species that has been seen gains κ over its count.",
    joins,
    given=["k <= m"],
    label="fisher-old-species",
    source="(13), (14)",
)
paper.claim(
    "The chance of a new one falls to 0 once all m have appeared.",
    opens,
    given=["k <= m"],
    label="fisher-new-species",
    source="(13), (14)",
)

# Theorem 2 says which rules are exchangeable. Weights that grow as the square of a block's size are not.
squares = exchangeable(PredictionRule(old="n[j]^2/(Sum(n[i]^2, (i, 1, k)) + theta)", given="theta > 0"))
paper.table(
    "Not every rule comes from such a function. If a block attracts in proportion to the square of its size, "
    "two orders of arrival with the same block sizes have different probabilities.",
    ["Order of arrival", "Probability"],
    zip(squares.orders, squares.probabilities, strict=True),
    label="not-exchangeable",
)
