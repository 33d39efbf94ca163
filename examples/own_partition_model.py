"""From a partition function of one's own to its prediction rule, and from a rule to a verdict on exchangeability."""

import finetti

# Gnedin's model with a random, finite number of species.
model = finetti.EPPF(
    "factorial(k - 1)*rf(1 - g, k - 1)*rf(g, N - k)/(factorial(N - 1)*rf(1 + g, N - 1))"
    "*Product(factorial(n[i]), (i, 1, k))",
    given="0 < g < 1",
)
rule = model.prediction_rule()
print(rule)
for statement in (model.addition_rule(), *model.predicts(rule)):
    print(finetti.check(statement).verdict)
print(finetti.exchangeable(rule, up_to=5))

# Giving every species seen so far the same chance looks harmless, but the order of arrival then matters.
print(finetti.exchangeable(finetti.PredictionRule(old="1/(k + theta)", given="theta > 0")))
