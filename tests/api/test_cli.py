import json
from decimal import Decimal

import pytest

SCRIPT = """\
import finetti
from helper import DOMAIN

print("chatter")
work = finetti.Derivation("Mine")
work.claim("First.", "rf(x, 2) = x*(x + 1)", DOMAIN, label="fine")
work.claim("Second.", "rf(x, 2) = x**2", DOMAIN)
extra = finetti.claim("0/0 = 1")
"""


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        (["gamma(x + 1) = x*gamma(x)", "--given", "x > 0"], 0, "proved"),
        (["-Sum(1/j**2, (j, 1, n)) > -2"], 0, "verified"),
        (["sqrt(x**2) = x", "--backend", "mpmath"], 1, "refuted"),
        (["0/0 = 1"], 3, "undecided"),
    ],
)
def test_check(run, arguments, status, verdict):
    done, readable = run("check", *arguments, "--json"), run("check", *arguments)
    [result] = json.loads(done.stdout)["results"]
    assert (done.returncode, readable.returncode, done.stderr, result["verdict"]) == (
        status,
        status,
        "",
        verdict,
    )
    assert {"id", "method", "counterexample", "reason"} <= set(result)
    assert bool(result["counterexample"]) == (verdict == "refuted")
    assert readable.stdout.startswith(verdict)
    assert ("assumed: n in Naturals" in readable.stdout) == (verdict == "verified")


@pytest.mark.parametrize(
    "save", [str.encode, lambda s: s.replace("\n", "\r\n").encode("utf-8-sig")], ids=["plain", "windows"]
)
def test_check_runs_a_script(run, tmp_path, save):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "helper.py").write_text("DOMAIN = ['x > 0']")
    (tmp_path / "scripts" / "mine.py").write_bytes(save(SCRIPT))
    done = run("check", "scripts/mine.py", "--json")
    found = [(result["id"], result["verdict"]) for result in json.loads(done.stdout)["results"]]
    assert found == [("fine", "proved"), ("2", "refuted"), ("extra", "undecided")]
    assert (done.returncode, done.stderr) == (1, "chatter\n")


def test_eval(run):
    assert run("eval", "-x/3", "--at", "x=-1", "--digits", "5").stdout == "0.33333\n"
    found = json.loads(run("eval", "gamma(1/2)**2", "--digits", "12", "--json").stdout)
    assert found == {
        "formula": "gamma(1/2)**2",
        "value": "3.14159265359",
        "digits": 12,
        "certified": True,
        "backend": "arb",
        "exact": None,
    }
    near = run("eval", "asin(1/3) + acos(1/3) - pi/2", "--json")
    assert near.returncode == 3
    assert Decimal(json.loads(near.stdout)["smaller_than"]) < Decimal("1e-30")


def test_latex(run):
    done = run("latex", "rf(x, n) = 1", "--given", "x > 0", "--notation", "rf=[#1]_{#2}", "--json")
    assert json.loads(done.stdout) == {"latex": r"[x]_n = 1, \qquad x > 0"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["check", "x +* 1 = 2"], 2, "column 4"),
        (["check", "x = 1", "--given", "1 < x < 0"], 2, "no point"),
        (["check", "x = 1", "--timeout", "0"], 2, "timeout"),
        (["check", "x = 1", "--report", "out.pdf"], 2, ".tex or .md"),
        (["eval", r"\foo{2}"], 2, "which is not read; retype that part"),
        (["check", "x = 1", "--report", "missing/out.tex"], 2, "folder"),
        (["check", "missing.py"], 2, "no file"),
        (["check", "broken.py"], 2, "broken.py:2: "),
        (["check", "empty.py"], 2, "no claim"),
        (["check", "paper.tex"], 2, "paper.tex cannot be read"),
        (["check", "paper.pdf"], 2, ".tex"),
        (["eval", "x"], 2, "no value is given for x"),
        (["eval", "x", "--at", "x"], 2, "NAME=VALUE"),
        (["eval", "besselj(1, 1/2)"], 2, "besselj"),
        (["eval", "1", "--digits", "1000000000"], 2, "digits"),
        (["eval", "1", "--backend", "numpy"], 2, "numpy"),
        (["eval", "Sum(1/j, (j, 1, oo))"], 3, "diverges"),
        (["eval", "Sum(Sum(sin(i*j), (i, 1, 10**4)), (j, 1, 10**4))", "--timeout", "0.5"], 3, "time limit"),
        (["papers", "nobody"], 2, "hansen-pitman"),
    ],
)
def test_errors_are_one_message(run, tmp_path, arguments, status, message):
    (tmp_path / "broken.py").write_text("import finetti\nfinetti.claim('2x = 1')\n")
    (tmp_path / "empty.py").write_text("")
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
