import finetti


def test_dolera(tmp_path, typeset):
    checked = finetti.papers("dolera", timeout=60)["dolera"]
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert [step.result for step in checked.checked if not step.as_expected or not step.result.claim.source] == []
    assert verdicts["residual"] == verdicts["robbins-formula"] == "proved"
    assert verdicts["laplace"] == verdicts["laplace-at-a-zero"] == "verified"
    assert verdicts["laplace-as-transcribed"] == verdicts["laplace-at-a-zero-as-transcribed"] == "refuted"
    assert "2028" in typeset(finetti.report(checked, tmp_path / "paper.tex"))
