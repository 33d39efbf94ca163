import finetti


def test_berti_pratelli_rigo(paper, tmp_path, typeset):
    checked = paper("berti-pratelli-rigo")
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert verdicts["second-moment"] == verdicts["identically-distributed"] == verdicts["covariance"] == "proved"
    simulated = [label for label, verdict in verdicts.items() if verdict == "simulated"]
    assert [verdicts[f"{label}-twin"] for label in simulated] == ["refuted"] * 4
    assert "588" in typeset(finetti.report(checked, tmp_path / "paper.tex"))
