"""Predictions from a Lévy intensity of one's own, and what a prior on the largest jump adds to them."""

import finetti

model = finetti.feature_model("alpha*(1 + s)/s", given="alpha > 0")
print(model)

# Ten individuals have shown four features: two of them once, one 4 times and one 9 times.
counts = [1, 1, 4, 9]
model = model.subs({"alpha": 2})
print(model.predict(10, counts, further=5))
print("new features depend on:", *finetti.sufficientness(model).new.statistics)

# Under a scaled process the sample also tells how rich the population is.
scaled = finetti.scaled_process("s^(-3/2)", prior="1/(1 + a^2)")
print(scaled.predict(10, counts, further=5))
print("new features depend on:", *finetti.sufficientness(scaled).new.statistics)

law = scaled.distinct(10).chances(40)
print(finetti.in_law("K_10", "law", lambda random: scaled.simulate(10, 20_000, random).distinct, law))
