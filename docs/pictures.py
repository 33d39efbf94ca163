"""Draw the manual's pictures into docs/pictures, with finetti's own plots and fixed seeds. `make docs` runs this."""

import io
from pathlib import Path

from PIL import Image

import finetti

DOCS = Path(__file__).parent
DATA = DOCS.parent / "examples" / "data"


def species():
    found = finetti.species(DATA / "barro-colorado-trees.csv", column="trees", digits=4)
    return finetti.plot_species(found, "Trees of Barro Colorado Island")


def features():
    found = finetti.features(DATA / "barro-colorado-trees.csv", column="plots", individuals=50, digits=4)
    return finetti.plot_features(found, "Tree species in 50 plots")


def exact_test():
    found = finetti.table(DATA / "job-satisfaction.csv", method="monte-carlo", samples=100_000, seed=1)
    return finetti.plot_null_law(found, "Income and job satisfaction")


def empirical_bayes():
    return finetti.plot_empirical_bayes(finetti.empirical_bayes([7840, 1317, 239, 42, 14, 4, 4, 1], digits=4))


def last_success():
    return finetti.plot_chances(finetti.LastSuccessGame("1/k", "1/n"), [1, 2], x=("0.3", "0.95"), points=27)


def rescaled_urn():
    posts = finetti.RescaledUrn({"for": 2, "against": 1}, beta=0.95).sample(20_000, seed=1)
    return finetti.plot_rescaled_urn(finetti.fit_rescaled_urn(posts).urn, colours="for", observed=posts[:1600], seed=2)


def blocks():
    models = {
        "ewens(5)": finetti.ewens(5),
        "pitman_yor(1/2, 1)": finetti.pitman_yor("1/2", 1),
        "ngg(1/2, 4)": finetti.ngg("1/2", 4),
    }
    laws = {name: finetti.blocks(model, 100, digits=4) for name, model in models.items()}
    curves = {name: (range(1, 61), law.pmf[:60]) for name, law in laws.items()}
    return finetti.plot_curves(curves, "blocks among 100 observations", "chance")


def urns():
    stops = range(1, 301)
    runs = finetti.ReinforcedUrn({"red": 1, "blue": 1}, weights=[1, 9]).simulate([*stops], runs=4, seed=3)
    curves = {f"run {run + 1}": (stops, [runs.predictive("red", n)[run] for n in stops]) for run in range(4)}
    return finetti.plot_curves(curves, "draws", "chance that the next draw is red")


(DOCS / "pictures").mkdir(exist_ok=True)
for draw in (species, features, exact_test, empirical_bayes, last_success, rescaled_urn, blocks, urns):
    draw().savefig(image := io.BytesIO(), format="png", dpi=100)
    small = Image.open(image).convert("RGB").quantize()
    small.save(DOCS / "pictures" / f"{draw.__name__.replace('_', '-')}.png", optimize=True)
