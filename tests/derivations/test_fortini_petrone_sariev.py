import finetti


def test_fortini_petrone_sariev(paper, tmp_path, typeset):
    checked = paper("fortini-petrone-sariev")
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert verdicts["frequency-variance"] == verdicts["frequency-factor"] == verdicts["martingale"] == "proved"
    assert verdicts["frequency-variance-as-transcribed"] == verdicts["distinct-as-transcribed"] == "refuted"
    for label in (label for label, verdict in verdicts.items() if verdict == "simulated"):
        assert "refuted" in (verdicts.get(f"{label}-control"), verdicts.get(f"{label}-as-transcribed"))
    assert "0.6974" in typeset(finetti.report(checked, tmp_path / "paper.tex"))
