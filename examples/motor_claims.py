"""What will a motor policy claim next year? Thyrion's data (ASTIN Bulletin 1, 1960), as Dolera (2022) gives them."""

import finetti

policies = {0: 7840, 1: 1317, 2: 239, 3: 42, 4: 14, 5: 4, 6: 4, 7: 1}
found = finetti.empirical_bayes(policies, digits=4)
print(found)

for claims in (0, 1, 2):
    print(f"after {claims} claims: {float(found.gamma[claims]) / float(found.mean):.0%} of the flat premium")
