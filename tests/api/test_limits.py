"""Oversized input, time-outs, interrupted writing and labels that look like markup."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sympy

import finetti
from finetti.figures import write_plot
from finetti.numeric.laplace.bounds import bounds

MEMORY, SECONDS = 3 * 10**9, 60
TOWER = "9^9^9^9"
LABEL = r"=1+1 $\bad{$ **b** <i> 5% & #"

# Each call with the start of its value, or a part of its refusal.
CALLS = {
    "evaluate('9**9**9**9')": "OutOfReach: the logarithm of a number is too large (the limit is 10^19000)",
    "evaluate('2^(10^30)/2^(10^30 - 3)', digits=5)": "8.0000",
    "evaluate('factorial(10^100)/factorial(10^100 - 1)', digits=5)": "1.0000e+100",
    "evaluate('pi', digits=10**9)": "from 1 to 100000",
    "evaluate('sin(' * 5000 + '1' + ')' * 5000)": "64",
    "evaluate('1+' * 10**6 + '1')": "100",
    "check('9**9**9**9 = 1').verdict.value": "undecided",
    "check('rf(x, 10^12) = x').verdict.value": "refuted",
    f"latex('{TOWER}')": "9^{9^{9^9}}",
    "blocks(pitman_yor('1/2', 1), 10**12)": "from 1 to 100000",
    f"pitman_yor('1/2', '{TOWER}')": "1,000,000 digits",
    "laplace('x^2', order=10**9)": "from 0 to 60",
    "laplace('x^(10^9)')": "10,000 at most",
    f"laplace('x^2*{TOWER}')": "1,000,000 digits",
    "compatibility(cdf='x^(t*factorial(10^100))', given=['0 < x < 1', 't > 0'])": "factorial may be 1,000,000",
    "fiducial(cdf='1 - exp(-x*t*2^(10^30))', given=['x > 0', 't > 0'])": "1,000,000 digits",
    "fiducial(cdf='1 - exp(-x*rf(t, 10^12))', given=['x > 0', 't > 0'])": "rf may be 10,000",
    **{
        f"formula('{text}').doit()": "in exact algebra"
        for text in (
            *("(2*x)^(10^30)", "sqrt(2)^(10^30)", "(1/3)^(-10^30)", "2^(x + 10^30)", "exp(10^30*log(2))"),
            *("gamma(10^30 + 1/2)", "binomial(10^30, 10^15)", "harmonic(10^12)", "zeta(10^12)", "digamma(10^12)"),
            *("uppergamma(10^12, x)", "stirling1(10^12, 1)", "ff(1/3, 10^12)", "beta(10^12, 10^12)"),
        )
    },
    "formula('(-1)^(10^30) + x^(10^30)').doit()": f"x**{10**30} + 1",
    "formula('binomial(10^30, 10^30 - 1) + rf(10^30, 1)').doit()": str(2 * 10**30),
    "species('huge.csv')": "50,000,000",
    "features('huge.csv')": "50,000,000",
    "table('huge.csv')": "50,000,000",
    "check_manuscript('huge.tex')": "5 MB",
    "recheck('huge.json')": "20 MB",
    "report(check('1 < 2'), 'huge.tex')": "not a finetti report",
}
CALLER = """
import json, sys, finetti

class Names(dict):
    def __missing__(self, name):
        return getattr(finetti, name)

for call in sys.argv[1:]:
    try:
        print(json.dumps(str(eval(call, {}, Names()))))
    except finetti.FinettiError as error:
        print(json.dumps(f"{type(error).__name__}: {error}"))
"""


def capped(*arguments, folder=None):
    """The status and output of Python under the caps. It fails if a process of that run outlives it."""
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
    ) as process:
        try:
            status = process.wait(SECONDS)
        finally:
            try:
                os.killpg(process.pid, signal.SIGKILL)
                is_left = True
            except ProcessLookupError:
                is_left = False
        output, errors = process.communicate()
    assert not is_left
    assert "Traceback" not in output + errors, output + errors
    return status, output + errors


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for suffix in ("csv", "tex", "json"):
        with open(folder / f"huge.{suffix}", "wb") as file:
            file.truncate(2 * MEMORY)  # a hole, which takes no room on the disk
    _, output = capped("-W", "ignore", "-c", CALLER, *CALLS, folder=folder)
    for file in folder.glob("huge.*"):
        file.unlink()
    return dict(zip(CALLS, map(json.loads, output.splitlines()), strict=True))


@pytest.mark.parametrize("call", CALLS)
def test_oversized_input_gets_its_value_or_the_limit(call, answers):
    assert CALLS[call] in answers[call]


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("markov --levels 10000,10000,10000 --model A+B+C", 2, "1,000,000"),
        (f"blocks -n 5 --set alpha=1/2 --set theta={TOWER}", 2, "1,000,000 digits"),
        ("eval Sum(sin(j^2),(j,1,10^7)) --digits 1000 --timeout 0.3", 3, "time"),
    ],
)
def test_a_command_stops_and_leaves_no_process(command, status, message):
    found, output = capped("-m", "finetti", *command.split())
    assert found == status
    assert message in output


@pytest.mark.parametrize(("power", "low"), [(2000, 0), (2001, -float("inf"))])
def test_a_high_power_overflows_to_infinity(power, low):
    x = sympy.Symbol("x")
    assert bounds(x**power, [x])(((-3.0, 3.0),)) == (low, float("inf"))


@pytest.mark.parametrize("trouble", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("name", ["report.md", "plot.svg"])
def test_a_file_is_written_whole_or_not_at_all(name, trouble, tmp_path, monkeypatch):
    def write(number):
        if name == "plot.svg":
            return write_plot(finetti.plot_curves({"a": ([0, 1], [0, number])}), tmp_path / name)
        return finetti.report(finetti.check(f"0 < {number}"), tmp_path / name)

    def half(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise trouble

    write(1)
    before = (tmp_path / name).read_bytes()
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises((finetti.BadInput, KeyboardInterrupt)):
        write(2)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: before}


COUNTS = {f"s{place}": count for place, count in enumerate([1, 1, 1, 1, 2, 2, 3, 5, 9])}
PLOTS = {
    "curves": lambda: finetti.plot_curves({LABEL: {LABEL: ([0, 1], [0, 1])}}, LABEL, LABEL),
    "underscore": lambda: finetti.plot_curves({"_" + LABEL: ([0, 1], [0, 1])}),
    "concavity": lambda: finetti.plot_concavity({LABEL: "1/(k + 1)"}, trials=2),
    "species": lambda: finetti.plot_species(finetti.species(COUNTS, digits=4), LABEL),
    "features": lambda: finetti.plot_features(finetti.features(COUNTS, individuals=10, digits=4), LABEL),
    "empirical": lambda: finetti.plot_empirical_bayes(finetti.empirical_bayes({0: 70, 1: 13, 2: 4, 3: 2}), LABEL),
    "rescaled": lambda: finetti.plot_rescaled_urn(finetti.RescaledUrn({LABEL: 2, "b": 1}, beta=0.5), t=0.25),
    "table": lambda: finetti.plot_null_law(finetti.table([[3, 1], [1, 3]]), LABEL),
}


@pytest.mark.parametrize("name", PLOTS)
def test_a_label_in_a_plot_stays_text(name, tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        write_plot(PLOTS[name](), tmp_path / "plot.svg")
    assert LABEL in "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())


def test_the_id_of_a_display_stays_text(tmp_path, typeset):
    label = "=a_b^c&$x$**d**<i>"
    (paper := tmp_path / "paper.tex").write_text(rf"\begin{{equation}}\label{{{label}}} 1 + 1 = 2 \end{{equation}}")
    checked = finetti.check_manuscript(paper)
    assert "&$x$**d**<i>" in "".join(typeset(finetti.report(checked, tmp_path / "report.tex")).split())
    markdown = finetti.report(checked, tmp_path / "report.md").read_text(encoding="utf-8")
    assert r"<span>\$</span>x<span>\$</span>" in markdown
    assert not any(alive in markdown for alive in ("$x$", "**d**", "<i>"))


@pytest.mark.parametrize("backend", ["arb", "mpmath"])
@pytest.mark.parametrize(
    ("body", "value"),
    [("2 + tanh(t*(2 + t)^(10^4))", 2), ("2 + exp(-rf(t, 1000))", 3), ("2 + 2^(-t*(2 + t)^(10^4))", 3)],
)
def test_a_limit_is_followed_past_a_large_power(body, value, backend):
    assert float(finetti.evaluate(f"Limit({body}, t, 0)", digits=10, backend=backend)) == value


def test_an_integral_and_a_series_are_followed_past_a_large_power():
    # The integral of tanh(u)/u up to U is log(4*U/pi) + EulerGamma + o(1), and a harmonic sum adds EulerGamma.
    integral = 10**4 * sympy.log(2) + sympy.log(4 / sympy.pi) + sympy.EulerGamma
    for text, value in (
        ("Integral(tanh(t*(2 + t)^(10^4))/t, (t, 0, 1))", integral),
        ("Sum(tanh((2 + 1/j)^(10^4)/j)/j, (j, 1, oo))", integral + sympy.EulerGamma),
    ):
        assert float(finetti.evaluate(text, digits=8)) == pytest.approx(float(value), abs=1e-4)
