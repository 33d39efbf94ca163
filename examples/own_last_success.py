"""When to bet that a success is the last, for a profile and a prior of your own. The plot needs finetti[plot]."""

import finetti

profile = finetti.Profile("2/(3*k + 1)")
prior = finetti.Prior("1/sqrt(n + 1)", radius=1)
game = finetti.LastSuccessGame(profile, prior)

# If both inequalities hold, no trap is better than a final stretch of the time.
print("concave:", [finetti.check(claim).verdict for claim in profile.concavity()])
print("P_k(x) =", game.bygone_series())

for k in (1, 2, 3):
    print(f"k = {k}: stop below x = {game.gamma(k)}; the myopic rule stops below {game.alpha(k)}")

value = game.optimal(1, "0.9")
print("best z-strategy:", game.best_trap(1, "0.9"), "at z =", game.best_z(1, "0.9", digits=4))
print(game.simulate(1, "0.9", "optimal", runs=200_000, seed=1).agrees_with(value, "V"))

finetti.plot_chances(game, k=(1, 2), x=(0.5, 0.95), points=19).savefig("own_last_success.png")
