"""Dolera (2022). Bracketed numbers are those of the paper's displays."""

from functools import partial
from typing import Any

from finetti import (
    Derivation,
    as_printed,
    compatibility,
    empirical_bayes,
    formula,
    laplace,
    plot_empirical_bayes,
    posterior_terms,
    prior_free_conditions,
    risk_terms,
)

paper = Derivation(
    "Asymptotic efficiency of point estimators in Bayesian predictive inference",
    source="E. Dolera, Mathematics 10, 1136, 2022.",
)
DIFFERS = "This differs from the text as transcribed, "


def value(function: Any, **values: Any) -> Any:
    return function.subs({name: formula(str(number)) for name, number in values.items()})


def at_diagonal(distance: Any, in_t: int, in_tau: int) -> str:
    """A derivative of the squared distance, at tau = t."""
    inner = f"Derivative({distance}, (t, {in_t}))" if in_t else distance
    return f"Subs(Derivative({inner}, (tau, {in_tau})), tau, t)" if in_tau else f"Subs({inner}, tau, t)"


def second_equation(m: Any, v: Any, distance: Any) -> tuple[str, str]:
    """The sides of (44)."""
    left = f"Derivative({v}, (t, 2))/2 + Derivative({m}, t)^2"
    third = f"{at_diagonal(distance, 2, 1)}*Derivative({v}, t)/(2*{at_diagonal(distance, 0, 2)})"
    return left, f"{at_diagonal(distance, 2, 0)}/2 - {third}"


# Section 2.2
paper.claim(
    "The Kullback-Leibler divergence is the mean of the logarithm of a ratio. For the exponential law:",
    "Integral(((log(t) - t*x) - (log(tau) - tau*x))*t*exp(-t*x), (x, 0, oo)) = log(t/tau) + tau/t - 1",
    "t > 0; tau > 0",
    label="divergence",
    source="(22)",
)
paper.claim(
    DIFFERS + "which has a ratio of logarithms, and so gives 1 at equal parameters.",
    "Integral((log(t) - t*x)/(log(tau) - tau*x)*t*exp(-t*x), (x, 0, oo)) = log(t/tau) + tau/t - 1",
    "t > 0; 0 < tau < 1",
    label="divergence-as-transcribed",
    source="(22)",
    expected="fails",
)

MODELS = {
    "Gaussian": ("4.1", "exp(-(x - t)^2/(2*sigma^2))/(sigma*sqrt(2*pi))", "sigma > 0", "-oo"),
    "exponential": ("4.2", "t*exp(-t*x)", "t > 0", "0"),
    "Pareto": ("4.3", "alpha*t^alpha/x^(alpha + 1)", "alpha > 2; t > 0", "t"),
}
derived = {
    name: compatibility(density=density, given=f"{conditions}; x > {low}")
    for name, (_, density, conditions, low) in MODELS.items()
}
NORMAL = "exp(-t^2/2)/sqrt(2*pi)"
GAMMA = value(risk_terms(derived["Gaussian"], NORMAL).correction, sigma=1).doit()
paper.claim(
    "Lemma 1 corrects the law of the sample mean by a factor 1 + Gamma/n. With a standard normal prior and unit"
    " variance, that law is normal with variance 1 + 1/n, so the second moment must gain exactly 1/n.",
    f"Integral(t^2*({GAMMA})*{NORMAL}, (t, -oo, oo)) = 1",
    label="correction",
    source="Lemma 1, (26)",
)
paper.claim(
    DIFFERS + "whose Gamma lacks the factor 1/2 that its proof carries.",
    f"Integral(2*t^2*({GAMMA})*{NORMAL}, (t, -oo, oo)) = 1",
    label="correction-as-transcribed",
    source="Lemma 1",
    expected="fails",
)

# Section 3. The posterior is proportional to s^2 exp(-2 s) exp(-n (s - log s)), a gamma density that gathers at 1.
power = compatibility(cdf="x^t", given="t > 0")
terms = posterior_terms(power, prior="t^2*exp(-2*t)", phase="t - log(t)", at=1)


def posterior_mean(function: Any) -> str:
    body = formula(str(function)).subs("t", formula("s"))
    return f"Integral(({body})*s^(n + 2)*exp(-(n + 2)*s), (s, 0, oo))*(n + 2)^(n + 3)/gamma(n + 3)"


def expansion(prose: str, exact: Any, leading: Any, coefficient: Any, label: str, source: str) -> None:
    parts = [str(leading)] * (leading != 0) + [f"({coefficient})/n"] * (coefficient != 0)
    paper.claim(prose, f"{exact} = {' + '.join([*parts, 'O(n^-2)'])}", label=label, source=source)


m, v, distance = power.mean, power.variance, power.distance_squared
SQUARE, SQUARED_MEAN = formula(f"{v} + ({m})^2").doit().factor(), f"({posterior_mean(m)})^2"
BEST = f"1 + ({terms.shift})/n"
expansion(
    "The expansions are tested on the CDF x^t, with the prior t^2 exp(-2t) and the phase t - log t, whose minimum is"
    " at 1. First, the variance of the next observation.",
    f"{posterior_mean(SQUARE)} - {SQUARED_MEAN}",
    value(v, t=1).doit(),
    terms.risk,
    "predictive-variance",
    "(34)",
)
expansion(
    "The posterior mean of the squared distance to tau = 2.",
    posterior_mean(value(distance, tau=2)),
    value(distance, t=1, tau=2).doit(),
    value(terms.distance, tau=2).doit(),
    "mean-distance",
    "(35)",
)
SPREAD = "Integral((y - tau)^2*exp(-n*a0*y^2), (y, -oo, oo))*sqrt(n*a0/pi)"
paper.claim(
    "For the phase a0 y^2 and the squared distance (y - tau)^2, (35) is exact. The second derivative, 2, enters with a"
    " factor 1/4.",
    f"{SPREAD} = tau^2 + 1/(2*n*a0)",
    "n in Naturals; a0 > 0",
    label="gaussian-mean-distance",
    source="5.5, last display",
)
paper.claim(
    DIFFERS + "which has the factor 1/2 there.",
    f"{SPREAD} = tau^2 + 1/(n*a0)",
    "n in Naturals; a0 > 0",
    label="gaussian-mean-distance-as-transcribed",
    source="5.5, last display",
    expected="fails",
)
paper.claim(
    "The squared distance is least on the diagonal.",
    f"{at_diagonal(distance, 0, 1)} = 0",
    "t > 0",
    label="stationary",
    source="(37)",
)
paper.claim(
    "Near the diagonal, (35) is a quadratic in the shift of tau. Its minimum, -B/(2(na + A)), expands as follows.",
    "Limit(n^2*(-B/(2*(n*a + A)) + B/(2*n*a)*(1 - A/(n*a))), n, oo) = 0",
    "a > 0; A > 0; B > 0",
    label="minimiser",
    source="before (39)",
)
paper.claim(
    DIFFERS + "which has 1 + A/(na). The first order, which is all that (39) uses, is the same.",
    "Limit(n^2*(-B/(2*(n*a + A)) + B/(2*n*a)*(1 + A/(n*a))), n, oo) = 0",
    "a > 0; A > 0; B > 0",
    label="minimiser-as-transcribed",
    source="before (39)",
    expected="fails",
)
SLOPE = formula(str(distance)).doit().diff(formula("tau")).factor()
expansion(
    "At the corrected estimator, the posterior mean of the squared distance is stationary up to the second order. Any"
    " other shift would leave a term in 1/n.",
    posterior_mean(value(formula(str(SLOPE)), tau=BEST)),
    0,
    0,
    "estimator",
    "(36), (39)",
)
LEAST = value(distance, tau=BEST)
expansion(
    "The mean squared distance at that estimator.",
    posterior_mean(LEAST),
    0,
    terms.least_distance,
    "least-distance",
    "(40)",
)
expansion(
    "The variance at that estimator.",
    value(v, t=BEST),
    value(v, t=1).doit(),
    f"({terms.shift})*Subs(Derivative({v}, t), t, 1)",
    "plug-in-variance",
    "(41)",
)
expansion(
    "The sides of (45) differ by the residual of (44) over n times the curvature of the phase. This model fails (44).",
    f"{posterior_mean(f'{SQUARE} - ({LEAST})')} - {SQUARED_MEAN} - {value(v, t=BEST)}",
    0,
    terms.gap,
    "gap",
    "(45)",
)

# The residual of (44) in general.
paper.claim(
    "The paper leaves open when (44) holds. Write the quantile function near t as Q + h Q' + h^2 Q''/2, and let a, b, c"
    " be the products in L2(0, 1) of Q - m with Q', of Q - m with Q'', and of Q' with Q''. With g and k the squared"
    " norms of Q' and Q'', and m1, m2 the derivatives of the mean, the variance and the squared distance are"
    " polynomials in h. The residual is then b - a c/g, the covariance of Q with the part of Q'' normal to Q'.",
    "Subs({} - ({}), t, 0) = b - a*c/g".format(
        *second_equation(
            "m1*t + m2*t^2/2",
            "v + 2*a*t + (b + g)*t^2 + c*t^3 + k*t^4/4 - (m1*t + m2*t^2/2)^2",
            "(t - tau)^2*(g + c*(t + tau) + k*(t + tau)^2/4)",
        )
    ),
    "g > 0",
    label="residual",
    source="(44)",
)
paper.claim(
    "Equation (43) holds for every such model.",
    "{} = -{}".format(
        *(at_diagonal("(t - tau)^2*(g + c*(t + tau) + k*(t + tau)^2/4)", *orders) for orders in ((0, 2), (1, 1)))
    ),
    label="first-equation",
    source="(43)",
)
MU, SIGMA = "m1*t + m2*t^2/2", "s + s1*t + s2*t^2/2"
SHIFTED = f"({MU} - ({MU.replace('t', 'tau')}))^2 + ({SIGMA} - ({SIGMA.replace('t', 'tau')}))^2"
paper.claim(
    "For a location and a scale that both move, with the derivatives m1, m2 and s1, s2, the residual measures how their"
    " path bends. It is 0 for a location family, for a scale family, and along any straight line.",
    "Subs({} - ({}), t, 0) = s*m1*(m1*s2 - m2*s1)/(m1^2 + s1^2)".format(*second_equation(MU, f"({SIGMA})^2", SHIFTED)),
    "s > 0; m1^2 + s1^2 > 0",
    label="location-scale",
    source="(44)",
)
SPIRAL = "exp(2*t)/4 + exp(2*tau)/4 - exp(t + tau)*cos(t - tau)/2"
paper.claim(
    "A straight path is not needed. Let Q - m be exp(t)/2 times a unit vector that turns by the angle t, in the plane"
    " of the first two Legendre polynomials, and let the mean m keep the speed at 1. This family satisfies (44).",
    "{} = {}".format(
        *second_equation(
            "Integral(sqrt(1 - exp(2*s)/2), (s, 0, t))",
            "exp(2*t)/4",
            f"Integral(sqrt(1 - exp(2*s)/2), (s, tau, t))^2 + {SPIRAL}",
        )
    ),
    "-1/4 < t < 1/4",
    label="curved",
    source="(44)",
)

# Sections 4.1 to 4.3
STATED = {
    "Gaussian": ("t", "sigma^2", "(t - tau)^2"),
    "exponential": ("1/t", "1/t^2", "2*(1/t - 1/tau)^2"),
    "Pareto": ("alpha/(alpha - 1)*t", "alpha/((alpha - 2)*(alpha - 1)^2)*t^2", "alpha/(alpha - 2)*(t - tau)^2"),
}
for name, (section, density, conditions, low) in MODELS.items():
    m, v, distance = STATED[name]
    for prose, label, statement in (
        (f"The mean in the {name} model.", "mean", f"Integral(x*{density}, (x, {low}, oo)) = {m}"),
        ("Its variance.", "variance", f"Integral(x^2*{density}, (x, {low}, oo)) - ({m})^2 = {v}"),
        (
            "The squared distance, as derived from the density and as stated.",
            "distance",
            f"{derived[name].distance_squared} = {distance}",
        ),
        ("It satisfies (43).", "43", f"{at_diagonal(distance, 0, 2)} = -{at_diagonal(distance, 1, 1)}"),
        ("It satisfies (44).", "44", " = ".join(second_equation(m, v, distance))),
    ):
        paper.claim(prose, statement, conditions, label=f"{name.lower()}-{label}", source=section)

paper.claim(
    "In the exponential model, (44) reads as follows.",
    "3/t^4 + (1/t^2)^2 = 1/2*4/t^4 - 1/2*(8/t^5)*(4/t^4)^(-1)*(-2/t^3)",
    "t > 0",
    label="exponential-display",
    source="4.2",
)
paper.table(
    "The residuals of (48), (49) and (50) at the maximum likelihood estimate. A shift of order 1/n cannot mend a"
    " constant term, so the conditions have a solution only where the variance is stationary.",
    ["Model", "(48)", "(49)", "(50)"],
    [[name.capitalize(), *prior_free_conditions(model).residuals] for name, model in derived.items()],
    label="prior-free",
)

FURTHER = {
    "Uniform on (0, t)": compatibility(quantile="t*u", given="t > 0"),
    "Rayleigh, scale t": compatibility(cdf="1 - exp(-x^2/(2*t^2))", given="t > 0"),
    "Laplace, location t": compatibility(density="exp(-Abs(x - t))/2"),
    "CDF x^t on (0, 1)": power,
    "Normal, mean and variance t": compatibility(density="exp(-(x - t)^2/(2*t))/sqrt(2*pi*t)", given="t > 0"),
    "Pareto, index t > 2": compatibility(quantile="(1 - u)^(-1/t)", given="t > 2"),
}
paper.table(
    "Further models, not in the paper. All satisfy (43), but only the location and scale families (44).",
    ["Model", "Metric", "Residual of (44)", "Verdict"],
    [[name, model.metric, model.residuals[1], str(model.verdicts[1])] for name, model in FURTHER.items()],
    label="further-models",
)
shape = compatibility(density="x^(t - 1)*exp(-x)/gamma(t)", given="t > 0; x > 0")
paper.table(
    "The gamma law with shape t has no closed quantile function, and fails (44) too.",
    ["Shape", "Metric", "Residual of (44)"],
    [[t, str((row := shape.at({"t": t}, digits=10)).metric), str(row.residual)] for t in ("1/2", "1", "2", "5")],
    label="gamma-shape",
)

# The Bayes risk of predicting an exponential observation, under a gamma prior with shape a and rate b.
PRIOR, CONJUGATE = "b^a*t^(a - 1)*exp(-b*t)/gamma(a)", "a > 2; b > 0"
SIZE = CONJUGATE + "; n in Naturals"
risk = risk_terms(derived["exponential"], PRIOR, CONJUGATE)
LEADING = "b^2/((a - 1)*(a - 2))"


def plug_in(weight: str, offset: str) -> str:
    """The risk of predicting by offset + weight*S, where the sum S of the data has the mean n/t and variance n/t^2."""
    bias = f"({weight})*n - 1"
    return f"(1 + ({weight})^2*n + ({bias})^2)*{LEADING} + 2*({offset})*({bias})*b/(a - 1) + ({offset})^2"


paper.claim(
    "In the exponential model with a gamma prior of shape a and rate b, the leading term of the Bayes risk is the prior"
    " mean of the variance.",
    f"Integral({PRIOR}/t^2, (t, 0, oo)) = {risk.leading}",
    CONJUGATE,
    label="leading-risk",
    source="(46)",
)
paper.claim(
    "The term in 1/n, with Gamma from Lemma 1. It equals the prior mean of the squared slope of m over the Fisher"
    " information.",
    f"Integral(({risk.integrand})*{PRIOR}, (t, 0, oo)) = {risk.first_order}",
    CONJUGATE,
    label="first-order-risk",
    source="(47)",
)
BAYES = plug_in("1/(a + n - 1)", "b/(a + n - 1)")
paper.claim(
    "With S the sum of the data, the Bayes predictor is (b + S)/(a + n - 1). Its exact risk follows from the first two"
    " moments of S.",
    f"{BAYES} = {LEADING}*(1 + 1/(a + n - 1))",
    SIZE,
    label="bayes-risk",
    source="(19)",
)
paper.claim(
    "It has the two terms above.",
    f"Limit(n*({BAYES} - {risk.leading}), n, oo) = {risk.first_order}",
    CONJUGATE,
    label="bayes-risk-expansion",
    source="(2), (46), (47)",
)
DENSITY = "(b + S)^(a + n)*t^(a + n - 1)*exp(-(b + S)*t)/gamma(a + n)"
paper.claim(
    "The squared distance is 2(1/t - 1/tau)^2, so the best 1/tau is the posterior mean of 1/t. The paper's plug-in"
    " predictor is therefore the Bayes predictor itself.",
    f"Integral({DENSITY}/t, (t, 0, oo)) = (b + S)/(a + n - 1)",
    SIZE + "; S > 0",
    label="plug-in",
    source="(13), (15)",
)
paper.claim(
    "Plugging in the maximum likelihood estimate predicts S/n, and loses only at the second order.",
    f"{plug_in('1/n', '0')} - ({BAYES}) = b^2/((a - 2)*n*(a + n - 1))",
    SIZE,
    label="likelihood-plug-in",
    source="(10)",
)
paper.claim(
    "So does plugging in the posterior mean of t, which predicts (b + S)/(a + n).",
    f"{plug_in('1/(a + n)', 'b/(a + n)')} - ({BAYES}) = {LEADING}*(a + n - 2)/((a + n - 1)*(a + n)^2)",
    SIZE,
    label="posterior-mean-plug-in",
    source="(3)",
)

# Section 4.4: Robbins' approach to empirical Bayes.


def poisson(count: str) -> str:
    return f"exp(-z)*z^({count})/factorial({count})"


def mixed(integrand: str) -> str:
    """Averaged over an exponential law of the rate z."""
    return f"Integral({integrand}*beta*exp(-beta*z), (z, 0, oo))"


def risk_slope(tau: str) -> str:
    """The derivative of the criterion (55), up to a factor, if the posterior of beta is uniform on 1 and 3."""
    return f"Subs(Derivative((1/2 - 1/(tau + 1))^2 + (1/4 - 1/(tau + 1))^2, tau), tau, {tau})"


RATE = "k in Naturals0; beta > 0"

paper.claim(
    "A policy has k claims this year and h in the next, both Poisson at its own rate z. If the rates are exponential:",
    f"{mixed(poisson('k') + '*' + poisson('h'))} = binomial(k + h, k)*beta/(beta + 2)^(k + h + 1)",
    f"{RATE}; h in Naturals0",
    label="claims-model",
    source="(51)",
)
paper.claim(
    "Robbins' formula holds at each rate, and so for any law of the rates: average both sides, and divide by p(k).",
    f"Sum(h*{poisson('k')}*{poisson('h')}, (h, 0, oo)) = (k + 1)*{poisson('k + 1')}",
    "k in Naturals0; z > 0",
    label="robbins-formula",
    source="(52)",
)
paper.claim(
    "With y[k] policies in class k, and no class empty up to the last, his estimates add up to the claims seen.",
    "Sum(y[k]*(k + 1)*y[k + 1]/y[k], (k, 0, K - 1)) = Sum(k*y[k], (k, 1, K))",
    "K in Naturals; y[i] in Naturals",
    label="robbins-estimator",
    source="(53)",
)
paper.claim(
    "The paper puts an estimated law of the rates into Robbins' formula. An exponential one gives:",
    f"(k + 1)*{mixed(poisson('k + 1'))}/{mixed(poisson('k'))} = (k + 1)/(beta + 1)",
    RATE,
    label="plug-in-estimator",
    source="(54)",
)
paper.claim(
    "That law is estimated through the posterior of a policy's rate, which is then a gamma law of scale 1/(beta + 1).",
    f"{poisson('k')}*beta*exp(-beta*z)/{mixed(poisson('k'))} = (beta + 1)^(k + 1)*z^k*exp(-(beta + 1)*z)/factorial(k)",
    f"{RATE}; z > 0",
    label="rate-posterior",
    source="(55)",
)
paper.claim(
    "Two such laws differ only in scale, so this is their squared Wasserstein distance.",
    "Integral((z/(beta + 1) - z/(tau + 1))^2*z^k*exp(-z)/factorial(k), (z, 0, oo))"
    " = (k + 1)*(k + 2)*(1/(beta + 1) - 1/(tau + 1))^2",
    f"{RATE}; tau > 0",
    label="rate-distance",
    source="(55)",
)

# Section 4.5: the data.

paper.claim(
    "Its posterior mean is least where tau + 1 is the harmonic mean of beta + 1: at 5/3, if beta is 1 or 3 alike.",
    f"{risk_slope('5/3')} = 0",
    label="harmonic-mean",
    source="4.5",
)
paper.claim(
    f"{DIFFERS}which takes the harmonic mean of beta itself, here 3/2.",
    f"{risk_slope('3/2')} = 0",
    label="harmonic-mean-transcribed",
    source="4.5",
    expected="fails",
)
paper.claim(
    "After S claims on n policies, the posterior mean of 1/(beta + 1) is near S/(S + n). For the hyperprior 1/beta "
    "it is just that.",
    "Integral(beta^(n - 1)/(beta + 1)^(S + n + 1), (beta, 0, oo))"
    "/Integral(beta^(n - 1)/(beta + 1)^(S + n), (beta, 0, oo)) = S/(S + n)",
    "n in Naturals; S in Naturals",
    label="exponential-estimator",
    source="4.5",
)

POLICIES = [7840, 1317, 239, 42, 14, 4, 4, 1]
motor, brief = empirical_bayes(POLICIES, digits=20), empirical_bayes(POLICIES, digits=4)

paper.table(
    f"Tables 1 and 2, recomputed from {motor.policies} policies with {motor.claims} claims. The likeliest gamma law of "
    f"the rates has shape {brief.shape} and scale {brief.scale}.",
    ["Claims", "Policies", "Robbins", "Gamma", "Exponential"],
    [
        [k, size, brief.robbins[k].text, brief.gamma[k].text, brief.exponential[k].text]
        for k, size in enumerate(POLICIES)
    ],
    label="claims-table",
)
for name, estimates, source, printed, mended in (
    ("robbins", motor.robbins, "Table 1", "0.168 0.363 0.527 1.33 1.43 6.00 1.25 0", {6: "1.75"}),
    ("gamma", motor.gamma, "Table 1", "0.164 0.398 0.633 0.87 1.10 1.34 1.57 0", {2: "0.632", 5: "1.33", 7: "1.80"}),
    (
        "exponential",
        motor.exponential,
        "Table 2",
        "0.176 0.353 0.53 0.706 0.882 1.06 1.23 1.41",
        {0: "0.177", 4: "0.883", 6: "1.24"},
    ),
):
    entries = dict(enumerate(printed.split()))
    paper.measured(
        f"The column {name.capitalize()}, with " + ", ".join(f"{x} at k = {k}" for k, x in mended.items()) + ".",
        as_printed("U", "k", {k: (estimates[k], entry) for k, entry in (entries | mended).items()}),
        label=f"{name}-column",
        source=source,
    )
    paper.measured(
        f"{DIFFERS}which has " + ", ".join(f"{entries[k]} at k = {k}" for k in mended) + ".",
        as_printed("U", "k", {k: (estimates[k], entry) for k, entry in entries.items()}),
        label=f"{name}-column-transcribed",
        source=source,
        expected="fails",
    )

for name, estimates, printed_total in (("robbins", motor.robbins, 2019), ("exponential", motor.exponential, 2033)):
    total = " + ".join(f"{size}*({estimates[k].exact})" for k, size in enumerate(POLICIES))
    paper.claim(
        f"The column {name.capitalize()} predicts just as many claims for the next year as were seen.",
        f"{total} = 2028",
        label=f"{name}-total",
        source="4.5",
    )
    paper.claim(
        f"{DIFFERS}which has {printed_total}.",
        f"{total} = {printed_total}",
        label=f"{name}-total-transcribed",
        source="4.5",
        expected="fails",
    )

paper.figure(
    "Robbins' estimates scatter where the classes are small. The other two are linear in the claims.",
    partial(plot_empirical_bayes, motor),
    label="claims-figure",
)

# Section 5.5. Only the Taylor coefficients at the minimum count, so kappa and phi may be polynomials in y = theta - t.
KAPPA, ONE_WELL = "a0*y^2 + a1*y^3 + a2*y^4", "a0 > 0; a2 > 0; a1^2 < 3*a0*a2"


def weighted(phi: str) -> str:
    return f"Integral(({phi})*exp(-n*({KAPPA})), (y, -oo, oo))"


def regular(a1_b1: str) -> str:
    c2 = f"(b2/2 - {a1_b1} + (5*a1^2 - 4*a0*a2)*3*b0/(16*a0^2))/a0^(3/2)"
    return f"{weighted('b0 + b1*y + b2*y^2')} = 2*sqrt(pi/n)*(b0/(2*sqrt(a0)) + {c2}/(2*n) + o(1/n))"


def vanishing(c1: str) -> str:
    return f"{weighted('b0*y + b1*y^2')} = sqrt(pi)*({c1}/n^(3/2) + o(1/n^(3/2)))"


paper.table(
    "Laplace's method gives these two terms for the integral of phi exp(-n kappa). A digit counts derivatives at t.",
    ["j", "term"],
    enumerate(laplace("kappa(y)", "phi(y)", "y", at="t", order=1, verify=False).terms),
    label="laplace-terms",
)
paper.claim(
    "In the Taylor coefficients a of kappa and b of phi, they are c_0 and c_2.",
    regular("3*a1*b1/(4*a0)"),
    ONE_WELL,
    label="laplace",
    source="5.5, c_0 and c_2",
)
paper.claim(
    DIFFERS + "where the term in a_1 b_1 lacks its factor 1/4.",
    regular("3*a1*b1/a0"),
    ONE_WELL,
    label="laplace-as-transcribed",
    source="5.5, c_2",
    expected="fails",
)
paper.claim(
    DIFFERS + "also in the exponent, which has no n there. The simplest case shows that it is needed.",
    "Integral(exp(-y^2), (y, -oo, oo)) = sqrt(pi/n)",
    "n in Naturals",
    label="exponent-as-transcribed",
    source="5.5",
    expected="fails",
)
paper.claim(
    "If phi has a simple zero at the minimum, the expansion starts with c_1.",
    vanishing("(b1/2 - 3*a1*b0/(4*a0))/a0^(3/2)"),
    ONE_WELL,
    label="laplace-at-a-zero",
    source="5.5, c_1",
)
paper.claim(
    DIFFERS + "in a factor and in the power of a_0.",
    vanishing("(b1/2 - a1*b0/(2*a0))/a0"),
    ONE_WELL,
    label="laplace-at-a-zero-as-transcribed",
    source="5.5, c_1",
    expected="fails",
)
POSITIVE = "p0 + p1*y + p1^2*y^2/p0"  # a prior with the value p0 and the slope p1
paper.claim(
    "A ratio of two such integrals is a posterior mean. The function g, with derivatives g_0, g_1 and g_2, may be m,"
    " its square, v or the squared distance.",
    f"{weighted(f'(g0 + g1*y + g2*y^2/2)*({POSITIVE})')}/{weighted(POSITIVE)}"
    " = g0 + (g2/4 + g1*p1/(2*p0) - 3*a1*g1/(4*a0))/(n*a0) + o(1/n)",
    f"{ONE_WELL}; p0 > 0",
    label="laplace-ratio",
    source="5.5",
)
