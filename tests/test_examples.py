import doctest
import importlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from finetti.symbolic.proof.steps import Step
from finetti.symbolic.proof.table import FACTS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRINTS = {
    "hard_values.py": ["sharp peak: 9.99999000000999999000000999999e-7", "slow series: 1.0000000000", "mass: 1.0\n"],
    "own_partition_model.py": ["proved\nproved\nproved\nproved: exchangeable up to 5", "P(AAB) = ", "P(ABA) = "],
    "own_fiducial.py": ["the posterior under the prior 1/t", "from 693.314 to 5298.48", "beyond 348.867"],
    "own_gibbs_model.py": ["proved\n", "new species in 100 more: mean ", "simulated: K_50 =d law"],
    "admissions.py": ["pooled: p = 6.481", "p = 0.001977694255, from 3,857,371,856 tables", "B to F: p = 0.7498"],
    "motor_claims.py": ["robbins 2028, gamma 2028"],
    "sequential_trial.py": ["stops early: 767/3059", "0.834810"],
    "own_expansion.py": ["c_1: (6*a**2 - 6*a - 5)/12", "verified: the remainder", "is of order n^-1, not n^-2"],
    "drifting_sentiment.py": ["fitted to 50000 draws", "p-value in the limit law: 0.134", "recessive: [('neutral',)]"],
    "own_recursive_predictive.py": ["d_n ~ 2*sqrt(15)*n**(3/10)/5", "simulated: coverage = 0.95", "can draw cloud"],
    "own_feature_model.py": ["mean alpha*(n + 3)/((n + 1)*(n + 2))", "depend on: n k\n", "simulated: K_10"],
    "own_urn.py": ["Dominant: new, usual.", "proved: the draws are c.i.d.", "draws: 4.1095578", "simulated: L =d law"],
    "new_features.py": ["25.69 new species, 16 to 3", "236.4 in all", "The fit is poor"],
    "my_derivation.py": [],
    "own_compatibility.py": ["(44) refuted", "residual: -0.1207356404", "estimator: "],
    "new_species.py": ["trees: 24.21 new species, 15 to 34", "words: 2109 new species", "The fit is poor"],
    "own_last_success.py": ["concave: ['proved', 'proved']", "k = 3: stop below x = ", "simulated: V = "],
}


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
def test_an_example_runs(script, tmp_path):
    printed = subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True)
    assert [line for line in PRINTS[script.name] if line not in printed] == []


def test_the_notebook_runs(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "examples" / "own_model.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    formula, derived, draft, mended, value, code = (cell.outputs[0] for cell in notebook.cells if "outputs" in cell)
    assert "text/latex" in formula.data.keys() & value.data.keys()
    verdicts = [shown.data["text/plain"].partition(":")[0] for shown in (derived, draft, mended)]
    assert verdicts == ["proved", "refuted", "proved"]
    assert all("text/markdown" in shown.data for shown in (derived, draft, mended))
    assert "(a + s)_k" in code.text


def test_the_slip_in_the_example_derivation_is_found(run, tmp_path, typeset):
    done = run("check", ROOT / "examples" / "my_derivation.py", "--report", "mine.tex")
    assert done.returncode == 1
    assert "the argument theta should be theta + 1" in done.stdout
    assert "2 proved, 1 refuted" in typeset(tmp_path / "mine.tex")


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_docs_show_what_really_happens(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    for command, output in re.findall(r"^\$ finetti ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", text, re.MULTILINE):
        assert run(*shlex.split(command.replace("\\\n", " "))).stdout == output
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0
    assert all((page.parent / link).exists() for link in re.findall(r"\]\(([\w/.-]+)(?:#.*?)?\)", text))


@pytest.mark.parametrize(
    "module",
    [
        "boundaries",
        "empirical",
        "expanding",
        "rescaled",
        "numeric.rescaled.urn",
        "numeric.rescaled.wright_fisher",
        "symbolic.rescaled.diffusion",
        "recursive",
        "urns",
        "incidence",
        "manuscripts",
        "checking",
        "contingency",
        "continuous",
        "deriving",
        "diversity",
        "evaluation",
        "exchangeability",
        "export",
        "partitions",
        "markov",
        "numeric.masses.chain",
        "numeric.masses.stable",
        "numeric.masses.sticks",
        "numeric.stopping.game",
        "symbolic.exchangeability.laws",
        "symbolic.special.stirling",
        "symbolic.tables.models",
    ],
)
def test_docstrings(module):
    found = doctest.testmod(importlib.import_module(f"finetti.{module}"))
    assert found.attempted
    assert not found.failed


def test_the_docs_print_every_fact_and_name_every_step():
    page = (ROOT / "docs" / "proving.md").read_text(encoding="utf-8")
    assert [name for name, (fact, given) in FACTS.items() if f"`{fact}` | `{given}`" not in page] == []
    assert [step.__name__ for step in Step.__subclasses__() if f"`{step.__name__}`" not in page] == []
