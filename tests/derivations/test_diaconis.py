from fractions import Fraction

import pytest

import finetti


@pytest.fixture(scope="module")
def checked(paper):
    return paper("diaconis")


def test_every_claim_is_as_expected_and_only_the_samplers_are_simulated(checked):
    unproved = {s.result.claim.label for s in checked.checked if s.expected == "holds" and s.result.verdict != "proved"}
    assert unproved == {"almost", "almost-limit", "exchange"}
    assert {f"{label}-control" for label in unproved} <= {result.claim.label for result in checked.results}


def test_the_counterexamples(checked):
    found = {
        r.claim.label.removesuffix("-as-transcribed"): r.counterexample for r in checked.results if r.counterexample
    }
    assert {"cross-multiplied", "first-kind", "second-kind", "conditional", "given-tail", "walk"} <= set(found)
    for label, sides in {
        "labels-necessary": ("1/60", "1/30"),
        "labels-sufficient": ("1/360", "1/720"),
        "layers": ("17/8192", "25/16384"),
        "positive": ("1/8", "1"),
    }.items():
        assert (found[label].lhs, found[label].rhs) == sides


def test_the_tables(checked):
    tables = {step.label: step.rows for step in checked.steps if hasattr(step, "rows")}
    _, conditional, staying, redrawing = zip(*tables["fiber"], strict=True)
    assert [10 * Fraction(str(chance)) for chance in conditional] == [1, 4, 2, 1, 2]
    assert [5 * Fraction(str(chance)) for chance in staying] == [1] * 5
    assert [14 * Fraction(str(chance)) for chance in redrawing] == [2, 4, 3, 2, 3]
    assert ["".join(verdict[0] for verdict in row[1:]) for row in tables["laws"]] == [
        "pppp",
        "rrrr",
        "rrpp",
        "rrrp",
        "pppp",
    ]


def test_the_report_is_typeset(checked, tmp_path, typeset):
    text = typeset(finetti.report(checked, tmp_path / "paper.tex"))
    assert "Latin squares" in text
    assert "[U+" not in text
