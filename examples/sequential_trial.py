"""A trial in two stages: stop for futility if at most 1 of the first 10 patients responds, and else treat 29."""

import finetti

design = finetti.StoppingBoundary("((c + d = 10) & (c <= 1)) | (c + d = 29)")
forecast = design.predict(seen=(3, 9), digits=4)  # a pilot study had 3 responses in 12
early = sum(end.exact for end in forecast.ends if end.successes + end.failures == 10)
print(f"stops early: {early}; patients on average: {forecast.mean_trials}")

# A rule without a last trial may never stop.
print(finetti.StoppingBoundary("c - d >= 3").escape(seen=(3, 9), digits=6))
