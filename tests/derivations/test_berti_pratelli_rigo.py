import finetti


def test_berti_pratelli_rigo(tmp_path, typeset):
    checked = finetti.papers("berti-pratelli-rigo", timeout=60)["berti-pratelli-rigo"]
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert [step.result for step in checked.checked if not step.as_expected or not step.result.claim.source] == []
    assert verdicts["second-moment"] == verdicts["identically-distributed"] == verdicts["covariance"] == "proved"
    simulated = [label for label, verdict in verdicts.items() if verdict == "simulated"]
    assert [verdicts[f"{label}-twin"] for label in simulated] == ["refuted"] * 4
    assert "588" in typeset(finetti.report(checked, tmp_path / "paper.tex"))
