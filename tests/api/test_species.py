import dataclasses
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import finetti
from finetti.figures import plot_path, write_plot

ROOT = Path(__file__).parents[2]
DATA = ROOT / "examples" / "data"
KNOWN = json.loads((ROOT / "tests" / "data" / "species.json").read_text())


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.fixture(scope="module")
def small():
    return finetti.species({1: 30, 2: 12, 3: 8, 5: 6, 9: 4, 40: 2}, "spectrum", further=20)


@pytest.mark.parametrize("row", KNOWN["fits"], ids=lambda row: row["data"])
def test_the_known_fits(row, run):
    found = strict(
        run("species", DATA / row["data"], "--json", *["--column", row["column"]] * bool(row["column"])).stdout
    )
    found |= found["parameters"] | {"data": row["data"], "column": row["column"]}
    assert {key: found[key] for key in row} == row
    (low, high), (near, far) = found["interval"], found["plug_in_interval"]
    assert low <= near < float(row["expected_new"]) < far < high
    assert found["allows_for_fit"]
    assert [fit["model"] for fit in found["comparison"]] == ["dirichlet", "pitman-yor", "ngg"]


def test_known_rarefaction():
    row = KNOWN["rarefaction"]
    [(_, mean)] = finetti.species(row["counts"], "counts", subsample=row["size"], digits=30).rarefaction
    assert mean.text == row["species"]


def test_known_singletons_and_a_doubleton():
    row = KNOWN["singletons"]
    found = finetti.species(row["spectrum"], "spectrum", model="dirichlet", further=row["further"], digits=20)
    assert (found.parameters["theta"].text, found.expected_new.text) == (row["theta"], row["expected_new"])


def test_known_quantiles():
    row = KNOWN["quantiles"]
    given = {name: row[name] for name in ("alpha", "theta")}
    found = finetti.species(row["counts"], "counts", further=row["further"], parameters=given, digits=30)
    assert (found.expected_new.text, [*found.interval]) == (row["mean"], row["quantiles"])
    assert (found.plug_in_interval, found.allows_for_fit) == (found.interval, False)


@pytest.mark.parametrize(
    ("text", "parameters", "discovery", "new", "note"),
    [
        ("a,1\nb,1\nc,1\n", {"alpha": None, "theta": "oo"}, 1, 3, "No species was seen twice"),
        ("a,7\n", {"alpha": "0", "theta": "0"}, 0, 0, "Only one species"),
    ],
)
def test_a_likelihood_without_a_maximum(text, parameters, discovery, new, note, run, tmp_path):
    (tmp_path / "data.csv").write_text(text)
    found = strict(run("species", "data.csv", "--json", "--plot", "plot.pdf").stdout)
    assert found["parameters"] == parameters
    assert (float(found["discovery_probability"]), float(found["expected_new"])) == (discovery, new)
    assert found["plug_in_interval"] == [new, new] != found["interval"]
    assert found["interval"][0] <= new <= found["interval"][1]
    assert found["notes"][0].startswith(note)
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_one_observation_is_out_of_reach():
    with pytest.raises(finetti.OutOfReach, match="one observation"):
        finetti.species(["a"])
    given = finetti.species(["a"], parameters={"alpha": "1/2", "theta": 1})
    assert (given.expected_new.value, given.interval, given.comparison) == (0.75, (0, 1), ())


def test_two_numeric_columns_are_asked_about(run):
    done = run("species", DATA / "barro-colorado-trees.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.endswith("the columns 'trees', 'plots' all hold numbers; choose the counts with --column\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "gnedin"}, "the model is"),
        ({"layout": "wide"}, "the layout is"),
        ({"further": -1}, "further must be"),
        ({"further": "1e13"}, "further must be"),
        ({"further": 2.5}, "further must be"),
        ({"level": 95.0}, "the level"),
        ({"digits": 0}, "digits"),
        ({"subsample": 5}, "from 0 to 4"),
        ({"parameters": {"alpha": "1/2"}}, "alpha and theta"),
        ({"parameters": {"alpha": 1, "theta": 1}}, "0 <= alpha < 1"),
        ({"parameters": {"alpha": "1/pi", "theta": 1}}, "a fraction"),
        ({"model": "ngg", "parameters": {"sigma": 0, "b": 1}}, "0 < sigma"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(finetti.BadInput, match=message):
        finetti.species({"a": 3, "b": 1}, **options)


def test_the_result_is_data(small):
    assert pickle.loads(pickle.dumps(small)) == small
    assert hash(small) == hash(dataclasses.replace(small))
    with pytest.raises(dataclasses.FrozenInstanceError):
        small.n = 0
    assert f"| {small.comparison[2].aic} |" in small._repr_markdown_()
    assert "<script>" not in dataclasses.replace(small, read_as="column '<script>'")._repr_markdown_()


def test_the_plot_shows_the_result(small):
    curve, spectrum = finetti.plot_species(small).axes
    rarefied, predicted, _ = (line.get_xydata() for line in curve.lines)
    assert [*rarefied[-1]] == [*predicted[0]] == [small.n, small.k]
    assert [*predicted[-1]] == pytest.approx([small.n + 20, small.k + float(small.expected_new.value)])
    assert curve.collections[0].get_paths()[0].vertices[:, 1].max() == small.k + small.interval[1]
    assert [bar.get_height() for bar in spectrum.patches] == [group.observed for group in small.adequacy.classes]


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_a_plot_replaces_only_a_plot(kind, small, tmp_path):
    figure, path = (
        finetti.plot_species(dataclasses.replace(small, further=0), r"$\nonsense$ <b>"),
        tmp_path / f"a.{kind}",
    )
    write_plot(figure, path)
    assert plot_path(path) == path
    figure.savefig(path)
    before = path.read_bytes()
    with pytest.raises(finetti.BadInput, match="not a finetti plot"):
        write_plot(figure, path)
    assert path.read_bytes() == before


def test_a_plot_never_replaces_the_input(run, tmp_path):
    text = "A plot drawn by finetti,3\nb,1\n"
    (tmp_path / "data.svg").write_text(text)
    assert run("species", "data.svg", "--plot", "./data.svg").returncode == 2
    assert (tmp_path / "data.svg").read_text() == text


def test_starting_up_loads_nothing_heavy():
    program = (
        "import sys, finetti.cli; print({'numpy', 'openpyxl', 'matplotlib', 'finetti.reading.sheets'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
