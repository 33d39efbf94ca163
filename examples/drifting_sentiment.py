"""Fit a rescaled urn to a stream of labels whose mood drifts, and forecast it. The plot needs finetti[plot]."""

import finetti

# Simulated here; any list of labels in their order will do.
posts = finetti.RescaledUrn({"for": 2, "against": 1.5, "neutral": 0.3}, beta=0.97).sample(50_000, seed=1)

fit = finetti.fit_rescaled_urn(posts)
print(fit)

# Are the long-run shares 50, 40 and 10 per cent? Taken as independent, the posts would say no for certain.
null = finetti.fit_rescaled_urn(posts, p={"for": 0.5, "against": 0.4, "neutral": 0.1})
print(null.urn.pearson_test(posts, digits=4))

limit = fit.urn.diffusion()
print("recessive:", limit.recessive_sets())
now = [round(share, 4) for share in fit.urn.predictive_path(posts)[-1, :-1]]
chance = limit.cdf("for", "1/2", t=200 * (1 - fit.urn.beta) ** 2, start=now, digits=2)
print("in the diffusion, 'for' is a minority 200 posts from now with the chance", chance)

finetti.plot_rescaled_urn(fit.urn, colours="for", observed=posts[:5000]).savefig("drifting_sentiment.png")
