"""Whether plugging in the best estimate of a parameter predicts as well as Bayes' rule, in models of your own."""

import finetti

lomax = finetti.compatibility(cdf="1 - (1 + x)^(-t)", given="t > 2")
print(lomax)
print("Fisher information:", finetti.fisher_information(lomax).expression)
print(finetti.posterior_terms(lomax, prior="1/t"))

# The gamma law has no quantile function in closed form, so its geometry comes as numbers.
gamma = finetti.compatibility(density="x^(t - 1)*exp(-x)/gamma(t)", given="t > 0; x > 0")
print(gamma.at({"t": 2, "tau": 3}, digits=10))
