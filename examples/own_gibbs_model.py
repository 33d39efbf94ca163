"""From Gibbs weights of one's own to their laws, a prediction and a sampler."""

import finetti

# An even mixture of two Pitman-Yor models with discount 1/2. The recursion of the weights is checked here.
weights = "(factorial(k - 1)/factorial(n - 1) + rf(11, k - 1)/rf(6, n - 1))/2^k"
model = finetti.gibbs(weights, discount="1/2")
print(finetti.check(model.recursion()).verdict)
print(finetti.latex(model.block_law()))

law = finetti.new_blocks(model, 100, n=50, k=12, digits=8)
print(f"new species in 100 more: mean {law.mean}, 95% from {law.quantile(0.025)} to {law.quantile(0.975)}")


def species_seen(random):
    return finetti.sample_partition(model, 50, runs=20_000, seed=random).max(axis=1) + 1


print(finetti.in_law("K_50", "law", species_seen, finetti.blocks(model, 50)))
