import json
import subprocess
import sys
from pathlib import Path

import pytest

import finetti

VANDERMONDE = ["Sum(binomial(n, j)*rf(a, j)*rf(b, n - j), (j, 0, n)) = rf(a + b, n)", "--given", "n in Naturals0"]
STORED = Path(__file__).parent.parent / "data" / "proofs-1.json"


def test_derive_from_the_shell(run):
    done = run("derive", "closed-form", "Sum(j, (j, 1, n))", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["expression"], found["verdict"]) == (0, "n*(n + 1)/2", "proved")
    found = json.loads(run("derive", "recurrence", "rf(a, m)", "--in", "m", "--json").stdout)
    assert (found["recurrence"], found["first_values"]) == ("S[m] = (a + m - 1)*S[m - 1]", ["S[1] = a"])
    none = run("derive", "hypergeometric", "x + 1", "--json")
    assert (none.returncode, json.loads(none.stdout)["expression"]) == (3, None)
    assert run("derive", "simplify", "x", "--in", "n").returncode == 2


def test_a_saved_proof_is_checked_again_and_a_changed_one_is_not_accepted(run, tmp_path):
    assert run("check", *VANDERMONDE, "--save-proofs", "p.json").returncode == 0
    assert run("recheck", "p.json").stdout.startswith("proved")
    saved = (tmp_path / "p.json").read_text()
    for old, new, status in (('"a + b + n - 1"', '"a + b + n"', 3), ("= rf(a + b, n)", "= rf(a - b, n)", 1)):
        assert old in saved
        (tmp_path / "q.json").write_text(saved.replace(old, new))
        done = run("recheck", "q.json")
        assert (done.returncode, "proved" in done.stdout) == (status, False)


def test_the_first_format_still_opens_and_needs_no_search():
    program = f"""
import finetti
from finetti.symbolic.search import prover
prover.Search = None
print(*(result.verdict for result in finetti.recheck({str(STORED)!r}, timeout=120)))
"""
    verdicts = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert verdicts == ["proved"] * len(json.loads(STORED.read_text())["proofs"])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "[" * 100_000,
        lambda text: text.replace("proofs 1", "proofs 99"),
        lambda text: text.replace('"Induct"', '"__import__"'),
        lambda text: text.replace('"variable": "n"', '"variable": 7'),
        lambda text: text.replace('"variable": "n"', "\"variable\": \"open('x', 'w')\""),
    ],
    ids=["empty", "cut short", "deep", "later format", "unknown step", "wrong kind", "code"],
)
def test_a_damaged_file_is_bad_input(change, tmp_path):
    (tmp_path / "p.json").write_text(change(STORED.read_text()))
    with pytest.raises(finetti.BadInput, match="cannot be read"):
        finetti.recheck(tmp_path / "p.json")


def test_a_file_of_somebody_else_is_not_replaced(tmp_path):
    result = finetti.check("x = x")
    (mine := tmp_path / "mine.json").write_text("{}")
    with pytest.raises(finetti.BadInput, match="exists"):
        finetti.save_proofs(result, mine)
    assert mine.read_text() == "{}"
    assert finetti.save_proofs(result, finetti.save_proofs(result, tmp_path / "new.json")).exists()


def test_every_kind_of_step_is_typeset(tmp_path, typeset):
    results = finetti.recheck(STORED, timeout=120)
    text = typeset(finetti.report(results, tmp_path / "all.tex", proofs=True))
    assert text.count("Step 1.") == len(results)
    body = finetti.latex(finetti.proof(results[0]), width=30)
    preamble = "\\documentclass{article}\\usepackage{amsmath, amssymb}\\begin{document}\\raggedright\n"
    (tmp_path / "own.tex").write_text(f"{preamble}{body}\n\\end{{document}}\n")
    assert "Use induction on n" in typeset(tmp_path / "own.tex")


def test_only_a_proved_claim_has_a_proof(run):
    assert "Step 2." in run("check", *VANDERMONDE, "--proof").stdout
    assert run("latex", *VANDERMONDE, "--proof").stdout.startswith(r"\textbf{Step 1.}")
    assert run("latex", "x = 2*x", "--proof").returncode == 1
    with pytest.raises(finetti.BadInput):
        finetti.proof(finetti.check("exp(x) >= 1 + x"))
