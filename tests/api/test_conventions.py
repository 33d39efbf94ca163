"""What docs/conventions.md promises of every public name."""

import dataclasses
import enum
import html
import inspect
import json
import re
from pathlib import Path

import pytest
import sympy
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import finetti
from finetti.cli import app, app_for

PUBLIC = {name: getattr(finetti, name) for name in finetti.__all__}
CLASSES = {
    name: kind
    for name, kind in PUBLIC.items()
    if inspect.isclass(kind) and not issubclass(kind, Exception | enum.Enum | sympy.Basic)
}
ORDER = ["level", "at", "given", "steps", "runs", "digits", "seed", "timeout"]
BY_NAME = {"backend", "executor", "notation", "progress"}
DEFAULTS = {"given": {()}, "seed": {0}, "level": {0.95, "0.95"}, "backend": {"auto"}, "executor": {None}}
OTHER_WORDS = {
    "seed": "rng random_state generator",
    "digits": "dps prec precision",
    "timeout": "time_limit deadline max_time",
    "given": "assumptions conditions where",
    "level": "confidence coverage conf_level",
    "runs": "replicates repetitions reps n_runs simulations",
    "steps": "iterations n_steps",
    "executor": "pool workers client",
    "further": "extra additional",
}
HOSTILE = "<img src=x> $x$ [a](b)"


def signatures():
    for name, thing in PUBLIC.items():
        if inspect.isfunction(thing):
            yield name, inspect.signature(thing).parameters
    for name, kind in CLASSES.items():
        for method, function in inspect.getmembers(kind, inspect.isroutine):
            is_written = Path(getattr(getattr(function, "__code__", None), "co_filename", "")).suffix == ".py"
            if is_written and (method == "__init__" or method[0] != "_"):
                yield f"{name}.{method}", inspect.signature(function).parameters


def faults(parameters):
    first = next((name for name in parameters if name != "self"), None)
    placed = [name for name, p in parameters.items() if p.kind is not p.KEYWORD_ONLY]
    shared = [name for name in placed if name in ORDER]
    yield from [f"the order {shared}"] * (shared != sorted(shared, key=ORDER.index))
    yield from (f"{name} is positional" for name in BY_NAME & set(placed) - {first})
    for word, others in OTHER_WORDS.items():
        yield from (f"{name} for {word}" for name in others.split() if name in parameters)
    for name, p in parameters.items():
        if name in DEFAULTS and p.default is not p.empty and p.default not in DEFAULTS[name]:
            yield f"the default of {name}"
    if (
        (limit := parameters.get("timeout"))
        and limit.default is not limit.empty
        and "None" not in str(limit.annotation)
    ):
        yield "timeout cannot be None"
    if "runs" in parameters and "seed" not in parameters:
        yield "runs without a seed"


def test_every_signature_keeps_the_words_and_their_order():
    found = {name: [*faults(parameters)] for name, parameters in signatures()}
    assert len(found) > 250
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


def test_a_signature_that_breaks_them_is_seen():
    def wrong(model, seed=1, runs=5, executor=None, *, rng=None, timeout: float = 1): ...

    assert len([*faults(inspect.signature(wrong).parameters)]) == 5


def test_the_page_names_every_shared_word():
    page = (Path(__file__).parents[2] / "docs" / "conventions.md").read_text(encoding="utf-8")
    assert [word for word in {*ORDER, *BY_NAME, *OTHER_WORDS} if f"`{word}`" not in page] == []


@pytest.mark.parametrize("name", CLASSES)
def test_every_class_shows_itself(name):
    kind = CLASSES[name]
    written = getattr(inspect.unwrap(kind.__repr__), "__code__", None)
    assert written, "it has the repr of object"
    assert written.co_filename.endswith(".py"), "it has the repr of a dataclass"
    assert written.co_filename != dataclasses.__file__
    assert name == "Evaluator" or any(hasattr(kind, f"_repr_{form}_") for form in ("latex", "markdown", "html"))


def _derivation():
    derivation = finetti.Derivation(HOSTILE)
    for number in range(100):
        derivation.claim(HOSTILE, "1 = 2", label=f"{HOSTILE} {number}")
    return derivation


@pytest.mark.parametrize(
    "make",
    [
        _derivation,
        lambda: finetti.ReinforcedUrn({HOSTILE: 1, "b": 2}),
        lambda: finetti.weights_by_colour({HOSTILE: 1}),
        lambda: finetti.Counterexample(((HOSTILE, "1"),), "1", "2"),
        lambda: finetti.Hint(HOSTILE, finetti.claim("1 = 1")),
        lambda: finetti.CheckedLink(HOSTILE, HOSTILE, 1, 0, HOSTILE, None, HOSTILE),
    ],
)
def test_a_label_stays_text_in_a_notebook(make):
    thing = make()
    assert HOSTILE in repr(thing)
    assert len(repr(thing).splitlines()) < 30
    assert "&lt;img" in thing._repr_markdown_()
    assert not re.search(r"<img|(?<!\\)\$x|(?<!\\)\[a\]", thing._repr_markdown_())


@pytest.mark.parametrize("label", ["$x$", "$$x$$", r"\(x\)", r"\[x\]", r"\begin{align}x\end{align}", "a | $b$ | c"])
def test_mathjax_finds_no_formula_in_a_label(label):
    """It looks for pairs of delimiters within one stretch of text of the rendered page."""
    urn = finetti.ReinforcedUrn({label: 1, "b": 2})
    for thing in (urn, urn.simulate(2, 2), finetti.check_derivation(finetti.Derivation(label))):
        page = MarkdownIt().enable("table").render(thing._repr_markdown_())
        stretches = re.split("<.*?>", page)
        assert label in html.unescape("".join(stretches))
        assert not any(re.search(r"\$.*\$|\\[(\[b]", stretch) for stretch in stretches)


def test_formulas_show_as_mathematics():
    assert r"seen m times: $\displaystyle \frac{m - \sigma}{n + c}$" in finetti.stable_beta()._repr_markdown_()
    assert (
        r"- largest mean weight: $\displaystyle 5$" in finetti.ReinforcedUrn([1, 1], [1, 9]).limits()._repr_markdown_()
    )
    assert finetti.latex(finetti.EPPF("1/factorial(N)")) == r"\frac{1}{N!}"
    assert r"$\displaystyle \frac{n_j}{N + \theta}$" in finetti.PredictionRule("n[j]/(N + theta)")._repr_markdown_()
    assert r"given: $\displaystyle \theta > 0$" in finetti.ewens()._repr_markdown_()


def test_a_long_law_shows_its_likeliest_values():
    lines = str(finetti.blocks(finetti.ewens(1), 1000, digits=4)).splitlines()
    assert len(lines) < 30
    assert lines[1] == "  mean: 7.485"  # the harmonic number
    assert "  2      0.007484" in lines  # H_999/1000


def test_a_result_is_the_input_of_the_next_call():
    fit = finetti.features({"oak": 4, "ash": 2, "elm": 1, "yew": 1}, individuals=4)
    mean = finetti.stable_beta(**fit.parameters).distinct(4).mean
    assert float(finetti.evaluate(mean)) == pytest.approx(4)  # at the fitted mass, the mean is the number seen
    assert finetti.evaluate("3*x", {"x": finetti.evaluate("1/3", digits=3)}).exact == "1"
    assert finetti.formula(finetti.evaluate("pi", digits=3)) == finetti.formula("3.14")


def test_the_place_of_a_minimum_is_given_by_name_as_elsewhere():
    def expand(at):
        return finetti.laplace("H(x)", given="x > 0", at=at, order=1, verify=False).coefficients

    assert expand({"x": 0}) == expand(0)
    with pytest.raises(finetti.BadInput, match="one finite value for each of x"):
        expand({"y": 0})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: finetti.evaluate("x", 3), "such as {'x': 2}"),
        (lambda: finetti.evaluate("x", "x=3"), "such as {'x': 2}"),
        (lambda: finetti.ewens().subs("theta", 3), "such as {'x': 2}"),
        (lambda: finetti.stable_beta().subs(3), "such as {'x': 2}"),
        (lambda: finetti.claim("x = y").subs(3), "such as {'x': 2}"),
        (lambda: finetti.latex("x", notation="x=y"), "maps names to LaTeX"),
        (lambda: finetti.latex(finetti.check_derivation(finetti.Derivation("None"))), "write it with report"),
        (lambda: finetti.exchangeable(finetti.ewens(1)), "prediction_rule()"),
        (lambda: finetti.markov_basis("A + B"), "loglinear('A + B', "),
        (lambda: finetti.as_printed("a", "n", {1: "2"}), "each a pair"),
        (lambda: finetti.plot_chances("1/k", 1, (0.1, 0.5)), "LastSuccessGame"),
        (lambda: finetti.plot_curves([1, 2]), "a mapping from names"),
        (lambda: finetti.table([[3, 1], [1, 3]], timeout=0), "above 0, or None"),
    ],
)
def test_a_slip_in_python_gets_its_remedy(call, message):
    with pytest.raises(finetti.BadInput, match=re.escape(message)):
        call()


def test_a_time_out_names_one_remedy():
    assert "longer timeout" in finetti.TimedOut("the time limit passed").__notes__[0]
    assert not hasattr(finetti.TimedOut("the time limit passed; simulate"), "__notes__")
    words = ["table", str(Path(__file__).parents[2] / "examples/data/job-satisfaction.csv"), "--timeout=1e-9", "--json"]
    data = json.loads(CliRunner().invoke(app_for(words), words).stdout)
    assert (data["kind"], data["error"].count("try ")) == ("TimedOut", 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check x=x --digit 5", "Did you mean --digits?"),
        ("eval --time=5 pi", "No such option: --time"),
        ("check x + 1 = 1 + x", "in quotes"),
        ("check counts.csv", "give a manuscript"),
        ("eval x*e", "add --at e=VALUE --at x=VALUE, or write exp(1)"),
        ("eval x+y --at x=1,y=2", "once for each name"),
    ],
)
def test_a_slip_at_the_command_line_gets_its_remedy(line, message):
    done = CliRunner().invoke(app, line.split())
    assert (done.exit_code, message in done.output) == (2, True)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("-theta --at theta=2", "-2"),
        ("n[1]+n[2] --at n=1,2", "3"),
        (r"\alpha+1 --at \alpha=2", "3"),
        ("(3)_2", "12"),
        ("(3)_2 --notation ff=(#1)_{#2}", "6"),
    ],
)
def test_eval_reads(line, value):
    assert json.loads(CliRunner().invoke(app, ["eval", *line.split(), "--json"]).stdout)["exact"] == value


def test_help_and_version():
    assert "--given" in CliRunner().invoke(app, ["check", "-h"]).stdout
    assert re.fullmatch(r"finetti \d+\.\d+\.\d+\n", CliRunner().invoke(app, ["--version"]).stdout)
