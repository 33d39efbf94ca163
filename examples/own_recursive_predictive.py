"""A forecast that favours recent days more than an average does, and learns only whether a day was dry or wet."""

import finetti

climate = {"sun": "2/5", "cloud": "3/10", "rain": "1/5", "snow": "1/10"}
kernel = finetti.predictive_kernel(climate, blocks=[["sun", "cloud"], ["rain", "snow"]])
model = finetti.recursive_predictive("1 - 1/(2*(n + 2)^(4/5))", kernel)
print(model.theorem, end="\n\n")

days = model.sample(365, seed=1)
print(model.covariance("rain", "sun", observed=days), end="\n\n")
print(model.interval("rain", days))
coverage = model.coverage("rain", 365, runs=2000)
print(coverage)
print(coverage.agrees_with("0.95", slack=0.02), end="\n\n")

# A kernel that blurs each day into the others is no conditional distribution.
blur = {day: {other: f"({chance} + {int(other == day)})/2" for other, chance in climate.items()} for day in climate}
print(finetti.predictive_kernel(climate, rows=blur).condition)
