from dataclasses import replace

import pytest
from hypothesis import given, settings

import finetti
import strategies

HOSTILE = r"100% of $x$ & \input{secret} #1 a_b^c ~ <script> [link](http://x) **bold** Müller θ 漢 \end{document}"


@pytest.fixture(scope="module")
def checked():
    derivation = finetti.Derivation(HOSTILE, source=HOSTILE)
    derivation.claim(HOSTILE + " " + "W" * 200, "Sum(j, (j, 1, n)) = n*(n + 1)", label=HOSTILE, source=HOSTILE)
    derivation.claim("Removable.", "x/x = 1")
    derivation.claim("Very near.", "1 + exp(-400) = 1", expected="fails")
    derivation.claim("Divergent.", "Sum(1/j, (j, 1, oo)) = 1")
    derivation.claim("Unknown.", "sqrt(x) = sqrt(x)")
    derivation.table(HOSTILE, ["[a]", HOSTILE], [["*", finetti.formula("1/(x + 1)")]] * 70, label="long")
    derivation.table("Wide.", range(40), [[10**9] * 40])
    return finetti.check_derivation(derivation)


def test_the_document_compiles_and_text_stays_text(checked, tmp_path, typeset):
    text = " ".join(typeset(finetti.report(checked, tmp_path / "report.tex")).split())
    for expected in (
        r"100% of $x$ & \input{secret} #1",
        "<script>",
        "[U+6F22]",
        "(5)",
        "Refuted, as expected",
        "Undecided",
    ):
        assert expected in text
    assert "At n = 1, the left side is 1 and the right side is 2" in text
    assert "It is assumed that" in text


def test_no_formula_makes_an_overfull_line(tmp_path, typeset):
    results = []
    base = finetti.check("1 = 1")

    @settings(max_examples=120)
    @given(strategies.printable(leaves=30), strategies.printable(leaves=8))
    def collect(left, right):
        results.append(replace(base, claim=finetti.claim(f"{left} = {right}", f"{right} > 0")))

    collect()
    assert f"({len(results)})" in typeset(finetti.report(results, tmp_path / "random.tex"))


def test_markdown(checked, tmp_path):
    text = finetti.report(checked, tmp_path / "report.md").read_text(encoding="utf-8")
    assert r"\tag{5}" in text
    assert r"<span>\$</span>x<span>\$</span> &amp; <span>\\</span>input\{secret\}" in text
    assert not any(alive in text for alive in ("<script>", "[link](", "**bold**", "http://"))


def test_a_report_takes_derivations_by_name(checked, tmp_path):
    by_name, alone = finetti.report({"mine": checked}, tmp_path / "a.md"), finetti.report(checked, tmp_path / "b.md")
    assert by_name.read_bytes() == alone.read_bytes()


def test_a_report_replaces_only_a_report(checked, tmp_path):
    mine = tmp_path / "paper.tex"
    mine.write_text("years of work")
    with pytest.raises(finetti.BadInput, match="not a finetti report"):
        finetti.report(checked, mine)
    assert mine.read_text() == "years of work"
    finetti.report(checked, tmp_path / "again.tex")
    assert "Removable" not in finetti.report(finetti.check("1 = 1"), tmp_path / "again.tex").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"paper.tex", "again.tex"}


def test_notebooks_show_mathematics(checked):
    assert checked.results[1]._repr_markdown_().startswith("$$\n\\frac{x}{x} = 1\n$$")
    assert checked.results[1].claim._repr_latex_() == r"$\displaystyle \frac{x}{x} = 1$"
    assert finetti.formula("rf(x, n)")._repr_latex_() == r"$\displaystyle (x)_n$"
    assert finetti.evaluate("2**-100", digits=3)._repr_latex_() == r"$7.89\times 10^{-31}$"
    assert "| --- |" in checked._repr_markdown_()
