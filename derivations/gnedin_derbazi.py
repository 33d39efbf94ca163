"""Gnedin and Derbazi (2022). Bracketed numbers are those of the paper's displays."""

from functools import partial

from finetti import (
    Derivation,
    Evaluation,
    LastSuccessGame,
    as_printed,
    claim,
    formula,
    geometric_prior,
    hypergeometric,
    karamata_stirling,
    log_series_prior,
    plot_chances,
    plot_concavity,
    plot_traps,
    records,
)

paper = Derivation(
    "Trapping the ultimate success",
    source="A. Gnedin and Z. Derbazi, Mathematics 10, 158, 2022. The figures are redrawn after theirs.",
)
DIFFERS = "This differs from the text as transcribed, "
STATE = ["k in Naturals", "0 < x < 1"]
TRIALS = ["k in Naturals", "n in Naturals"]

best_choice, urn, prior = records(), karamata_stirling(), log_series_prior()
game = LastSuccessGame(best_choice, prior)

# Section 3: a known number of trials.

paper.claim(
    "Trial k succeeds with chance θ/(θ + k − 1). The chance s0 that trials k + 1 to n all fail is a ratio of rising "
    "factorials.",
    urn.product_form(),
    label="no-success",
    source="3.1, (9)",
)
paper.claim(
    "At θ = 1 the successes are records, and that chance is k/n.",
    best_choice.product_form(),
    label="no-record",
    source="Example 1",
)
paper.claim(
    "The chance s1 of exactly one success is s0 times the sum of the odds.",
    urn.odds_form(),
    label="one-success",
    source="3.1, 3.3",
)
paper.claim("It follows from the outcome of its first trial.", urn.recursion(), label="recursion", source="3.1")
paper.claim(
    "So taking in one more trial pays while the later odds add up to less than 1. That is the odds rule.",
    urn.odds_rule(),
    label="odds-rule",
    source="(4), (5)",
)
paper.claim(
    "Of three records the rule accepts from the second on, where the sum of the later odds first falls below 1. "
    "No other start does better.",
    f"{best_choice.one_success(2, 3)} >= Max({best_choice.one_success(1, 3)}, {best_choice.one_success(3, 3)})",
    label="best-start",
    source="Lemma 1",
)
paper.claim(
    DIFFERS + "whose best set starts one trial later.",
    f"{best_choice.one_success(3, 3)} >= {best_choice.one_success(2, 3)}",
    label="best-start-as-transcribed",
    source="Lemma 1",
    expected="fails",
)
s0, s1, odds = best_choice.no_success(), best_choice.one_success(), best_choice.odds()
paper.claim(
    "One more trial at the end changes the chance of a fixed start by p(n + 1) times s0 − s1.",
    f"{best_choice.one_success(last='n + 1')} - {s1} = (1 - {odds})*({s0})/(n + 1)",
    given=[*TRIALS, "k < n"],
    label="one-more-trial",
    source="Lemma 2",
)
paper.claim(
    DIFFERS + "which has the other sign on the left and no p(n + 1) on the right.",
    f"({s1} - {s0})/(n + 1) = (1 - {odds})*({s0})",
    given=[*TRIALS, "k < n"],
    label="one-more-trial-as-transcribed",
    source="Lemma 2",
    expected="fails",
)

BERNSTEIN = ["n in Naturals", "0 < z < 1"]
paper.claim(
    "A z-strategy lets the fraction z of the time pass. It wins with a chance S1 that is a Bernstein polynomial in z, "
    "whose slope has the signs of the odds rule.",
    best_choice.trap_slope(),
    label="trap-slope",
    source="(6), (8)",
)
taylor = "1 - z - Sum((1 - z)^j/(j*(j - 1)), (j, 2, n))"
paper.claim(
    "From the start, S1 of the records is a Taylor polynomial.",
    (best_choice.one_trapped(0), taylor),
    given=BERNSTEIN,
    label="trap-from-start",
    source="(6), 3.3",
)
paper.claim(
    "It falls to −z log z as n grows.",
    "1 - z - Sum((1 - z)^j/(j*(j - 1)), (j, 2, oo)) = -z*log(z)",
    given="0 < z < 1",
    label="trap-limit",
    source="3.3",
)
ranks = "Sum((n - j)*(1 - z)^j/(n*j*(j - 1)), (j, 2, n - 1))"
paper.claim(
    "After one trial it has a similar form.",
    (best_choice.one_trapped(1), f"(n - 1)*(1 - z)/n - {ranks}"),
    given=BERNSTEIN,
    label="trap-after-one",
    source="3.3",
)
paper.claim(
    DIFFERS + "whose first term lacks the factor 1 − z.",
    (best_choice.one_trapped(1), f"(n - 1)/n - {ranks}"),
    given=BERNSTEIN,
    label="trap-after-one-as-transcribed",
    source="3.3",
    expected="fails",
)
paper.claim(
    "The second form of that polynomial starts from the one for k = 0.",
    (best_choice.one_trapped(1), f"{taylor} + Sum((1 - z)^(j + 1)/(n*j), (j, 1, n - 1)) - (1 - z)/n"),
    given=BERNSTEIN,
    label="trap-after-one-from-start",
    source="3.3",
)
paper.claim(
    "The chance S0 that no record falls in the trap is linear in z. Here j trials are to come, and all may be skipped.",
    (best_choice.none_trapped(n="k + j"), "(k + j*z)/(k + j)"),
    given=["k in Naturals", "j in Naturals", "0 < z < 1"],
    label="empty-trap",
    source="3.2, after (10)",
)
paper.claim(
    DIFFERS + "where the sum after (10) stops at j − 1.",
    "Sum(binomial(j, i)*z^i*(1 - z)^(j - i)*(k + i)/(k + j), (i, 0, j - 1)) = (k + j*z)/(k + j)",
    given=["k in Naturals", "j in Naturals", "0 < z < 1"],
    label="empty-trap-as-transcribed",
    source="after (10)",
    expected="fails",
)
paper.figure(
    "The chance that a z-strategy traps the last record.",
    partial(plot_traps, best_choice, k=(0, 1), n=(2, 3, 5, 10, 50)),
    label="Figure 1",
)
urns = {f"θ = {theta}": karamata_stirling(theta) for theta in ("1/4", "1/2", "1", "2", "5")}
paper.figure(
    "The same for other values of θ.",
    partial(plot_traps, {name: urns[name] for name in ("θ = 1/2", "θ = 2", "θ = 5")}, k=1, n=(2, 3, 5, 10, 50)),
    label="Figure 2",
)

# Section 4: concavity.

paper.claim(
    "The second difference of s1 in k is s0(k + 2, n) times a linear function of the sum of the odds.",
    urn.second_difference(),
    label="second-difference",
    source="(11)",
)
A, B = best_choice.curvature()
paper.claim(
    DIFFERS + "which leaves out the positive factor s0. The signs below are not affected.",
    (best_choice.second_difference().lhs, f"{A} + ({B})*{best_choice.odds('k + 2')}"),
    given=best_choice.second_difference().domain,
    label="second-difference-as-transcribed",
    source="(11)",
    expected="fails",
)
constant, coefficient = urn.concavity()
paper.claim(
    "So s1 is concave if both coefficients are at most 0. The first is, from θ = 1/2 on.",
    constant,
    given="theta >= 1/2",
    label="concave-from-half",
    source="(12)",
)
paper.claim("The second is, up to θ = 1.", coefficient, given="theta <= 1", label="concave-up-to-one", source="(12)")
paper.claim(
    "The range is sharp, as the paper says. Below it the first inequality fails.",
    constant,
    given="theta < 1/2",
    label="not-concave-below-half",
    source="(12)",
    expected="fails",
)
paper.claim(
    "Above it the second does.",
    coefficient,
    given="theta > 1",
    label="not-concave-above-one",
    source="(12)",
    expected="fails",
)
paper.figure(
    "The condition keeps consecutive chances between two curves, on which θ = 1/2 and θ = 1 lie.",
    partial(plot_concavity, urns),
    label="Figure 3",
)

# Section 5: a random number of trials, with x = (1 - t) q.

geometric = LastSuccessGame(best_choice, geometric_prior())
paper.claim(
    "Let there be a random number of trials, with weights w(n) = 1, and put x = (1 − t)q. After k trials the number "
    "still to come is negative binomial.",
    geometric.prior.normalization(),
    label="geometric-posterior",
    source="(1)-(3)",
)
paper.claim(
    "The action bygone bets that no record is to come. Its chance, before it is normalized, is the series P.",
    (geometric.bygone_series(), "1/(1 - x)^k"),
    given=STATE,
    label="geometric-bygone",
    source="(13), Example 1",
)
paper.claim(
    "The action next bets on exactly one. Its series Q equals P at x = 1 − 1/e, whatever k is.",
    (geometric.next_series(), "-log(1 - x)/(1 - x)^k"),
    given=STATE,
    label="geometric-next",
    source="(13), Example 1",
)

P, Q = game.bygone_series(), game.next_series()
paper.claim(
    "From here on w(n) = 1/n. The slope in z of the z-strategy's series R, at z = 0, is a multiple of Q − P at k + 1. "
    "So its root β(k) is exactly α(k + 1), the root of P = Q at k + 1. The same shift of the index serves any prior.",
    game.interlacing(),
    label="beta-is-next-alpha",
    source="Lemma 4, (14)",
)
lead = "binomial(k + j, j)/(k + j)*x^j*(k + 1)/(k + j)*(1 - Sum(1/(m - 1), (m, k + 2, k + j)))"
paper.claim(
    DIFFERS + "where the slope has the other sign.",
    (game.opening_slope(), f"Sum(j*{lead}, (j, 1, oo))/(k + 1)"),
    given=STATE,
    label="slope-as-transcribed",
    source="Lemma 4",
    expected="fails",
)
paper.claim(
    DIFFERS + "where the series without the factor j is P − Q at k + 1.",
    f"Sum({lead}, (j, 1, oo)) = {game.bygone_series('k + 1')} - {game.next_series('k + 1')}",
    given=STATE,
    label="shift-as-transcribed",
    source="Lemma 4",
    expected="fails",
)

# Section 6: the best choice under the log-series prior.

PACE = ["0 < q < 1", "0 < t < 1"]
paper.claim(
    "The weights 1/n add up to a logarithm.",
    (prior.total(0, "q"), "-log(1 - q)"),
    given="0 < q < 1",
    label="log-series",
    source="(15)",
)
paper.claim("After a first trial the series is rational.", prior.normalization(), label="normalization", source="6.1")
paper.claim(
    "So the posterior is negative binomial.",
    (prior.posterior(), "binomial(k + j - 1, j)*x^j*(1 - x)^k"),
    given=[*STATE, "j in Naturals0"],
    label="posterior",
    source="(2), Lemma 5",
)
paper.claim(
    "The time of the first trial has this density.",
    f"-Derivative({prior.total(0, '(1 - t)*q')}, t)/(-log(1 - q)) = q/(-log(1 - q)*(1 - (1 - t)*q))",
    given=PACE,
    label="first-trial",
    source="Lemma 5",
)
paper.claim(
    "It comes at this rate.",
    (prior.birth_rate(0), "q/(-log(1 - (1 - t)*q)*(1 - (1 - t)*q))"),
    given=PACE,
    label="first-rate",
    source="Lemma 5",
)
paper.claim(
    "The later trials come at a rate proportional to their number so far: a Pólya-Lundberg process.",
    (prior.birth_rate(), "k/(t + 1/q - 1)"),
    given=[*PACE, "k in Naturals"],
    label="polya-lundberg",
    source="Lemma 5",
)

GAUSS = ["a > 0", "0 < b < c", "0 < x < 1"]
paper.claim(
    "Three facts about Gauss's function are used. The first is its derivative.",
    "Derivative(hyper([a, b], [c], x), x) = a*b/c*hyper([a + 1, b + 1], [c + 1], x)",
    given=GAUSS,
    label="gauss-derivative",
    source="6.1",
)
paper.claim(
    "The second is Euler's transformation.",
    "hyper([a, b], [c], x) = (1 - x)^(c - a - b)*hyper([c - a, c - b], [c], x)",
    given=GAUSS,
    label="euler-transformation",
    source="6.1",
)
paper.claim(
    "The third is Euler's integral, here in the case that is needed.",
    "hyper([k + lambda, k], [k + 1], x) = k*Integral(y^(k - 1)/(1 - x*y)^(k + lambda), (y, 0, 1))",
    given=[*STATE, "0 <= lambda <= 1"],
    label="euler-integral",
    source="6.1, Lemma 6",
)
paper.claim(
    "The number of records to come has a generating function of that kind.",
    "Sum(binomial(k + j - 1, j)*x^j*rf(k + lambda, j)/rf(k + 1, j), (j, 0, oo)) = hyper([k + lambda, k], [k + 1], x)",
    given=[*STATE, "0 <= lambda <= 1"],
    label="generating-function",
    source="6.1",
)
P_k, Q_k = (hypergeometric(series, STATE, timeout=None).claim.rhs for series in (P, Q))
P_next, Q_next = (form.subs("k", formula("k + 1")) for form in (P_k, Q_k))
paper.claim("Its value at 0 gives P.", (P, P_k), STATE, label="bygone-2f1", source="6.1")
paper.claim(
    "Its slope there gives Q, a derivative in the first parameter.",
    (Q, Q_k),
    given=STATE,
    label="next-2f1",
    source="6.1, (18)",
)
paper.claim(
    "The derivative of P in x is k times the next P.",
    f"Derivative({P_k}, x) = k*({P_next})",
    given=STATE,
    label="bygone-recursion",
    source="(16)",
)
paper.claim(
    "That of Q is the next P, and k times the next Q.",
    f"Derivative({Q_k}, x) = {P_next} + k*({Q_next})",
    given=STATE,
    label="next-recursion",
    source="(16)",
)
paper.claim(
    "Euler's transformation gives a form of P that shows the chance of bygone falling to 1 − x as k grows.",
    (P, "(1 - x)^(1 - k)*hyper([1, 1], [k + 1], x)/k"),
    given=STATE,
    label="bygone-transformed",
    source="6.1",
)
paper.claim(
    DIFFERS + "which lacks the factor 1/k.",
    (P, "(1 - x)^(1 - k)*hyper([1, 1], [k + 1], x)"),
    given=STATE,
    label="bygone-transformed-as-transcribed",
    source="6.1",
    expected="fails",
)

P_integral = formula("Integral(y^(k - 1)/(1 - x*y)^k, (y, 0, 1))")
Q_integral = formula("Integral(-y^(k - 1)*log(1 - x*y)/(1 - x*y)^k, (y, 0, 1))")
R_integral = formula("Integral(-y^(k - 1)*(1 - x*y + x*y*z)*log(1 - x*y + x*y*z)/(1 - x*y)^(k + 1), (y, 0, 1))")
paper.claim("As an integral, P is this.", (P, P_integral), STATE, label="bygone-integral", source="Lemma 6")
paper.claim("Q gains a logarithm.", (Q, Q_integral), STATE, label="next-integral", source="Lemma 6")
powers = "binomial(k + j - 1, k)*(1 - z) - Sum(binomial(k + j - r, k)*(1 - z)^r/(r*(r - 1)), (r, 2, j))"
paper.claim(
    "The series R of the z-strategy mixes Bernstein polynomials. In powers of 1 − z, each is a single sum.",
    f"binomial(k + j, j)*{best_choice.one_trapped(n='k + j')} = {powers}",
    given=["k in Naturals", "j in Naturals", "0 < z < 1"],
    label="trap-powers",
    source="(10), (13)",
)
paper.claim(
    "With those coefficients, R is one integral too.",
    (f"Sum(x^j/(k + j)*({powers}), (j, 1, oo))", R_integral),
    given=[*STATE, "0 < z < 1"],
    label="trap-integral",
    source="(17)",
)
paper.claim(
    "Its slope at z = 0 is the series found above.",
    (game.opening_slope(), "Integral(-x*y^k*(1 + log(1 - x*y))/(1 - x*y)^(k + 1), (y, 0, 1))"),
    given=STATE,
    label="slope-integral",
    source="Lemma 4, (17)",
)
paper.claim(
    "The integral holds before the first trial too, with the absolute value of the logarithm.",
    "Sum(x^j/j*(1 - z - Sum((1 - z)^m/(m*(m - 1)), (m, 2, j))), (j, 1, oo))"
    " = Integral(-(1 - x*y + x*y*z)*log(1 - x*y + x*y*z)/(y*(1 - x*y)), (y, 0, 1))",
    given=["0 < x < 1", "0 < z < 1"],
    label="trap-integral-from-start",
    source="after (17)",
)

L = "(-log(1 - x))"
P_2, Q_2 = f"(x - {L} + x*{L})/((1 - x)*x^2)", f"(-2*x + 2*{L} - {L}^2 + x*{L}^2)/((1 - x)*x^2)"
for prose, series, closed, label in (
    ("At k = 1 both series are elementary.", game.bygone_series(1), f"{L}/x", "bygone-1"),
    ("They are equal at α(1) = 1 − exp(−2).", game.next_series(1), "log(1 - x)^2/(2*x)", "next-1"),
    ("So they are at k = 2. This is P.", game.bygone_series(2), P_2, "bygone-2"),
    ("This is Q.", game.next_series(2), f"{Q_2}/2", "next-2"),
):
    paper.claim(prose, (series, closed), "0 < x < 1", label=label, source="6.2")
for prose, series, closed, label in (
    ("which has twice that P.", game.bygone_series(2), f"2*{P_2}", "bygone-2"),
    ("which has twice that Q. Their root is not affected.", game.next_series(2), Q_2, "next-2"),
):
    paper.claim(
        DIFFERS + prose, (series, closed), "0 < x < 1", label=f"{label}-as-transcribed", source="6.2", expected="fails"
    )
paper.claim(
    "The ratio Q/P grows with k. So the roots α(k) fall, and the problem is not monotone.",
    f"{Q_integral}*Integral(y^k/(1 - x*y)^(k + 1), (y, 0, 1))"
    f" < {P_integral}*Integral(-y^k*log(1 - x*y)/(1 - x*y)^(k + 1), (y, 0, 1))",
    given=STATE,
    label="roots-fall",
    source="(18), Lemma 6",
)
paper.claim(
    DIFFERS + "where α(k) is always at most β(k + 1). For k = 1 that would put P above Q at k = 3 and x = α(1).",
    claim(f"{P_k} >= {Q_k}").subs({"k": 3, "x": "1 - exp(-2)"}),
    label="interlacing-as-transcribed",
    source="Theorem 3",
    expected="fails",
)
paper.figure(
    "The chances of bygone and next cross at α(k).",
    partial(plot_chances, game, k=(1, 2, 3), x=(0, 0.99), actions=("bygone", "next"), points=67),
    label="Figure 4",
)

# Section 6.3: the optimality equations.

latest = "Sum(binomial(k + j - 1, j)*(1 - x)^k*x^j*j*y^(j - 1), (j, 1, oo))"
paper.claim(
    "The share y of the time that is left at the next trial is the largest of j uniform variables.",
    (latest, "k*x*(1 - x)^k/(1 - x*y)^(k + 1)"),
    given=[*STATE, "0 < y < 1"],
    label="next-trial",
    source="6.3",
)
paper.claim(
    DIFFERS + "which has the density of 1 − y.",
    (latest, "k*x*(1 - x)^k/(1 - x + x*y)^(k + 1)"),
    given=[*STATE, "0 < y < 1"],
    label="next-trial-as-transcribed",
    source="6.3",
    expected="fails",
)
V, V_next = f"k*(1 - x)^k*({Q_k})", f"(k + 1)*(1 - x)^(k + 1)*({Q_next})"
EARLY = ["k in Naturals", "0 < x < 1 - exp(-1)"]
paper.claim(
    "Up to x = 1 − 1/e, bygone beats next at every k.",
    f"{P_k} > {Q_k}",
    given=EARLY,
    label="bygone-wins-late",
    source="Theorem 4, (21)",
)
paper.claim(
    "There the positive part in the optimality equation can be dropped, and the chance of next solves it. "
    "So that is the optimal value V.",
    f"(1 - x)*Derivative({V}, x) = k/(k + 1)*((k + 1)*(1 - x)^(k + 1)*({P_next}) - {V_next}) + k*({V_next} - {V})",
    given=EARLY,
    label="optimality",
    source="(19), (21)",
)
paper.claim(
    DIFFERS + "where the chance of bygone lacks its factor k + 1.",
    f"(1 - x)*Derivative({V}, x) = k/(k + 1)*Max((1 - x)^(k + 1)*({P_next}) - {V_next}, 0) + k*({V_next} - {V})",
    given=EARLY,
    label="optimality-as-transcribed",
    source="(19)",
    expected="fails",
)
V_0 = "Integral(-log(1 - y)/y, (y, 0, x))/(-log(1 - x))"
paper.claim(
    "Before the first trial, which is a record, the chance of next solves the equation for k = 0 on the same range.",
    f"(1 - x)*{L}*Derivative({V_0}, x) = (1 - x)*{L}/x - {V_0}",
    given="0 < x < 1 - exp(-1)",
    label="optimality-from-start",
    source="(20)",
)
paper.figure(
    "Bygone meets the informed bound at δ(k), the optimal value at γ(k), the best z-strategy at ρ(k) and next at α(k).",
    partial(plot_chances, game, k=(1, 2, 3), x=(0.6, 0.96), points=37),
    label="Figure 5",
)
paper.figure(
    "For k = 3, the last three crossings lie within 0.001 of each other.",
    partial(plot_chances, game, 3, (0.7135, 0.715), ("bygone", "next", "best_trap", "optimal"), points=7, digits=7),
    label="Figure 5, enlarged",
)
paper.figure(
    "Knowing the number of trials is worth less as k grows, and little as x nears 1.",
    partial(plot_chances, game, k=(1, 2, 3), x=(0, 0.98), actions=("optimal", "informed"), points=50),
    label="Figure 6",
)

# The tables as printed. Every other number below is computed on this run.

CRITICAL_POINTS = """
    1   0.756004  0.826893  0.849635  0.850335  0.864665
    2   0.714616  0.718332  0.753621  0.753727  0.755984
    3   0.693549  0.683295  0.713957  0.713995  0.714596
    4   0.680931  0.668986  0.693275  0.693311  0.693529
    5   0.672567  0.661520  0.680687  0.680814  0.680911
    6   0.666632  0.656902  0.672194  0.672499  0.672547
    7   0.662206  0.653656  0.665900  0.666584  0.666611
    8   0.658782  0.651188  0.661005  0.662169  0.662186
    9   0.656055  0.649234  0.657108  0.658751  0.658761
    10  0.653833  0.647653  0.653911  0.656028  0.656034
"""
CHANCES = {
    1: """
        0.60   0.6109  0.2799  0.2799  0.2799  0.2864
        0.65   0.5653  0.2967  0.2967  0.2967  0.3069
        0.70   0.5160  0.3106  0.3106  0.3106  0.3262
        0.75   0.4621  0.3203  0.3203  0.3204  0.3439
        0.80   0.4024  0.3238  0.3269  0.3275  0.3597
        0.85   0.3348  0.3176  0.3342  0.3354  0.3728
        0.90   0.2558  0.2945  0.3428  0.3446  0.3821
        0.95   0.1577  0.2362  0.3532  0.3555  0.3848
        0.995  0.0266  0.0705  0.3659  0.3667  0.3731
    """,
    2: """
        0.60   0.5189  0.3297  0.3297  0.3297  0.3743
        0.65   0.4682  0.3429  0.3429  0.3429  0.3850
        0.70   0.4149  0.3509  0.3509  0.3509  0.3926
        0.75   0.3586  0.3521  0.3541  0.3543  0.3970
        0.80   0.2988  0.3440  0.3570  0.3575  0.3981
        0.85   0.2348  0.3227  0.3600  0.3608  0.3960
        0.90   0.1654  0.2809  0.3630  0.3643  0.3903
        0.95   0.0887  0.2018  0.3659  0.3674  0.3811
        0.995  0.0098  0.0428  0.3678  0.3679  0.3694
    """,
    3: """
        0.60   0.4811  0.3460  0.3460  0.3460  0.3869
        0.65   0.4296  0.3562  0.3562  0.3562  0.3923
        0.70   0.3762  0.3603  0.3604  0.3605  0.3947
        0.75   0.3207  0.3568  0.3620  0.3622  0.3946
        0.80   0.2629  0.3431  0.3635  0.3640  0.3923
        0.85   0.2026  0.3155  0.3649  0.3660  0.3881
        0.90   0.1391  0.2674  0.3663  0.3679  0.3824
        0.95   0.0719  0.1846  0.3673  0.3685  0.3755
        0.995  0.0075  0.0359  0.3679  0.3679  0.3687
    """,
}


def columns(printed: str) -> list[dict[str, str]]:
    rows = [line.split() for line in printed.strip().splitlines()]
    return [{row[0]: row[place] for row in rows} for place in range(1, len(rows[0]))]


def side_by_side(
    prose: str, table: str, variable: str, entries: dict[str, dict[str, tuple[Evaluation, str]]], differing: set[str]
) -> None:
    """A table with each printed value under the computed one, and a claim for each column."""
    rows = []
    for place in next(iter(entries.values())):
        rows.append([place, "computed", *(column[place][0].text for column in entries.values())])
        rows.append(["", "printed", *(column[place][1] for column in entries.values())])
    paper.table(prose, [formula(variable), "", *map(formula, entries)], rows, label=table)
    for name, column in entries.items():
        differs = name in differing
        paper.measured(
            "This column differs from the text as transcribed." if differs else "This column is as printed.",
            as_printed(name, variable, column),
            label=f"{table}-{name}".lower().replace(" ", "-").replace("_k", ""),
            source=table,
            expected="fails" if differs else "holds",
        )


roots = {"beta_k": game.beta, "delta_k": game.delta, "gamma_k": game.gamma, "rho_k": game.rho, "alpha_k": game.alpha}
side_by_side(
    "The critical points. They fall as k grows; what increases, in the words of 6.3, is the time from which to stop.",
    "Table 1",
    "k",
    {
        name: {k: (root(int(k)), printed) for k, printed in column.items()}
        for (name, root), column in zip(roots.items(), columns(CRITICAL_POINTS), strict=True)
    },
    differing={"beta_k", "delta_k", "gamma_k"},
)

paper.table(
    "Two of the columns, to 25 digits.",
    [*map(formula, ("k", "rho_k", "alpha_k"))],
    [(str(k), game.rho(k, digits=25).text, game.alpha(k, digits=25).text) for k in range(1, 11)],
    label="Table 1, further digits",
)

chances = {"bygone": game.bygone, "next": game.next, "trap": game.best_trap, "V": game.optimal, "I": game.informed}
values = {
    k: {
        name: {x: (chance(k, x, digits=7), printed) for x, printed in column.items()}
        for (name, chance), column in zip(chances.items(), columns(CHANCES[k]), strict=True)
    }
    for k in CHANCES
}
for k in CHANCES:
    side_by_side(
        f"At k = {k}: bygone, next, the best z-strategy, the best rule (V) and the informed gambler (I).",
        f"Table {k + 1}",
        "x",
        values[k],
        differing={"V"} if k == 1 else {"V", "I"},
    )

strategies = {"bygone": "bygone", "next": "next", "trap": "trap", "V": "optimal", "I": "informed"}
played = {name: game.simulate(2, "0.85", how, runs=1_000_000, seed=2022) for name, how in strategies.items()}
for name, strategy in strategies.items():
    paper.measured(
        f"The game is played out from k = 2 and x = 0.85 with the strategy {strategy}. It wins as often as computed.",
        played[name].agrees_with(values[2][name]["0.85"][0], name),
        label=f"simulated-{strategy}",
        source="Table 3",
    )
paper.measured(
    "The informed gambler's share of wins, too, differs from the text as transcribed.",
    played["I"].agrees_with(values[2]["I"]["0.85"][1], "I"),
    label="simulated-informed-as-transcribed",
    source="Table 3",
    expected="fails",
)
