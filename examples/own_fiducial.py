"""Fiducial limits and a prediction for a model of one's own: Weibull lifetimes of shape 2, with an unknown scale."""

import finetti

scale = finetti.fiducial(cdf="1 - exp(-(x/t)^2)", parameter="t", given="x > 0; t > 0")
print(scale)
print(scale.as_posterior())
print("scale, 90%: from {} to {}".format(*scale.interval(0.9, {"x": 1200}, digits=6)))

# The fiducial law is a posterior here, so it can be updated by a second lifetime and then predict a third.
updated = scale.updated(scale.model.renamed("y"))
third = updated.predictive(scale.model.renamed("z"))
print(third)
print("the third lasts beyond", third.quantile(0.1, {"x": 1200, "y": 900}, digits=6), "with probability 0.9")
