"""An urn of your own: exact laws, its properties and limits, and a simulation that is tested against them."""

import finetti

# Three treatments. Each patient's response reinforces the one that was given.
responses = finetti.weights_by_colour({"new": {0: "1/5", 5: "4/5"}, "usual": [3, 5], "placebo": "2*u"})
trial = finetti.ReinforcedUrn({"new": 1, "usual": 1, "placebo": 1}, responses)
print(trial.martingale())
print(trial.limits("new"))

# Species that are reinforced by a weight of 1 or 9, on a diffuse base.
species = finetti.ReinforcedUrn(2, [1, 9], diffuse=True)
print(species.cid())
print(species.exchangeable())
print("distinct values in 1000 draws:", finetti.evaluate(species.expected_distinct(1000), digits=8))

law = species.distinct_law(12)
print(finetti.in_law("L", "law", lambda random: species.simulate(12, 20_000, seed=random).distinct(), law))
