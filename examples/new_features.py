"""How many new tree species would 50 more plots hold? The plot needs finetti[plot]."""

from pathlib import Path

import finetti

DATA = Path(__file__).parent / "data"

found = finetti.features(DATA / "barro-colorado-trees.csv", column="plots", individuals=50, digits=4)
low, high = found.interval
print(f"{found.expected_new} new species, {low} to {high}; Chao2 gives {found.chao2_new}, and {found.chao2} in all")
print(found.adequacy.statement)

finetti.plot_features(found, "Barro Colorado Island").savefig("new_features.png")
