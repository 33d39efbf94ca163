import doctest
import importlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from finetti.cli import app_for
from finetti.symbolic.proof.steps import Step
from finetti.symbolic.proof.table import FACTS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [
    ".".join(("finetti", *file.relative_to(ROOT).with_suffix("").parts)).replace(".api.", ".")
    for folder in ("api", "numeric", "symbolic")
    for file in sorted((ROOT / folder).rglob("*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]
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
    "new_species.py": ["trees: 24.21 new species, 15 to 36", "words: 2109 new species", "The fit is poor"],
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


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def invoked(line):
    words = shlex.split(line.replace("\\\n", " "), comments=True)[1:]
    return CliRunner().invoke(app_for(words), words, catch_exceptions=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_docs_show_what_really_happens(page, tmp_path, monkeypatch):
    """A page runs in a folder that holds the examples, as a checkout does."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for block in blocks(page, "console"):
        for line, output in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            assert line.startswith("finetti ")
            assert invoked(line).stdout == output
    for line in re.findall(r"^(?:.*\\\n)*.+", "".join(blocks(page, "sh")), re.MULTILINE):
        if line.startswith("finetti "):
            assert invoked(line).exit_code == 0, line
        else:  # these install finetti or run these very tests
            assert re.match(r"make \w+|pip install|source ", line)
            assert not line.startswith("make") or f"\n{line.split()[1]}:" in (ROOT / "Makefile").read_text()
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples, clear_globs=False).failed == 0
    for block in blocks(page, "python"):
        exec(block, examples.globs)
    for thing in examples.globs.values():
        if type(thing).__module__.startswith("finetti."):
            assert len(repr(thing).splitlines()) < 60
            for form in ("latex", "markdown", "html"):
                assert getattr(thing, f"_repr_{form}_", lambda: None)() != ""


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_a_page_has_no_dead_link_and_no_code_that_is_not_run(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^()#\s]*)#?([^()\s]*)\)", re.sub("`.*?`", "", prose(page))):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    kinds = re.findall(r"^```(.*)", page.read_text(encoding="utf-8"), re.MULTILINE)[::2]
    assert set(kinds) <= {"console", "sh", "pycon", "python", "text", "csv", "latex"}


def test_every_picture_is_small_described_and_shown():
    shown = {file for page in PAGES for file in re.findall(r"!\[.{20,}?\]\((?:docs/)?pictures/(.*?)\)", prose(page))}
    sizes = {file.name: file.stat().st_size for file in (ROOT / "docs" / "pictures").iterdir()}
    assert shown == set(sizes)
    assert max(sizes.values()) < 60_000


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstrings(module):
    found = doctest.testmod(importlib.import_module(module))
    assert found.attempted
    assert not found.failed


def test_the_docs_print_every_fact_and_name_every_step():
    page = (ROOT / "docs" / "proving.md").read_text(encoding="utf-8")
    assert [name for name, (fact, given) in FACTS.items() if f"`{fact}` | `{given}`" not in page] == []
    assert [step.__name__ for step in Step.__subclasses__() if f"`{step.__name__}`" not in page] == []
