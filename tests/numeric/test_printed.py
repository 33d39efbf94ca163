import pytest

import finetti


def column(printed, digits=10):
    return finetti.as_printed("f", "x", {"1/2": (finetti.evaluate("sqrt(1/2)", digits=digits), printed)})


@pytest.mark.parametrize(
    ("printed", "digits", "verdict"),
    [
        ("0.7071", 10, "verified"),
        ("7.07e-1", 10, "verified"),
        ("0.70710", 10, "refuted"),
        ("0.7072", 10, "refuted"),
        ("0.70711", 3, "undecided"),
    ],
)
def test_an_entry_is_right_if_the_value_rounds_to_it(printed, digits, verdict):
    assert column(printed, digits).verdict == verdict


@pytest.mark.parametrize("printed", [0.7071, "about 0.7", "nan"])
def test_a_printed_entry_is_a_decimal_as_text(printed):
    with pytest.raises(finetti.BadInput, match="decimal"):
        column(printed)


def test_a_script_keeps_the_verdict_of_a_measurement(tmp_path):
    script = tmp_path / "mine.py"
    script.write_text("import finetti\nroot = finetti.as_printed('f', 'n', {2: (finetti.evaluate('sqrt(2)'), '1.41')})")
    assert [result.verdict for result in finetti.check_script(script)[0].results] == ["verified"]
    with pytest.raises(finetti.BadInput, match="measured"):
        finetti.Derivation("").measured("", finetti.check("1 = 1"))
