import finetti


def test_camerlenghi_favaro(paper, tmp_path, typeset):
    checked = paper("camerlenghi-favaro")
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    for label in ("bernoulli", "stable-beta-new", "exponent", "stable-exponent"):
        assert (verdicts[label], verdicts[f"{label}-as-transcribed"]) == ("proved", "refuted")
    for label in ("features", "new-features"):
        assert (verdicts[label], verdicts[f"{label}-control"]) == ("simulated", "refuted")
    assert "429" in typeset(finetti.report(checked, tmp_path / "paper.tex"))
