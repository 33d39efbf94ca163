"""What would twice the sample bring, in a forest and in a novel? The plot needs finetti[plot]."""

from pathlib import Path

import finetti

DATA = Path(__file__).parent / "data"

trees = finetti.species(DATA / "barro-colorado-trees.csv", column="trees", digits=4)
words = finetti.species(DATA / "pride-and-prejudice-spectrum.csv", digits=4)

for name, found in {"trees": trees, "words": words}.items():
    low, high = found.interval
    print(f"{name}: {found.expected_new} new species, {low} to {high}; Good-Toulmin gives {found.good_toulmin}")
    print(found.adequacy.statement)

finetti.plot_species(trees, "Barro Colorado Island").savefig("new_species.png")
