import finetti


def test_dolera(paper, tmp_path, typeset):
    checked = paper("dolera")
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert verdicts["residual"] == verdicts["robbins-formula"] == "proved"
    assert verdicts["laplace"] == verdicts["laplace-at-a-zero"] == "verified"
    assert verdicts["laplace-as-transcribed"] == verdicts["laplace-at-a-zero-as-transcribed"] == "refuted"
    assert "2028" in typeset(finetti.report(checked, tmp_path / "paper.tex"))
