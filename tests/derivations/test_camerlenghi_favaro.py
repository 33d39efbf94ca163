import finetti


def test_camerlenghi_favaro(tmp_path, typeset):
    checked = finetti.papers("camerlenghi-favaro", timeout=60)["camerlenghi-favaro"]
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert [step.result for step in checked.checked if not step.as_expected or not step.result.claim.source] == []
    for label in ("bernoulli", "stable-beta-new", "exponent", "stable-exponent"):
        assert (verdicts[label], verdicts[f"{label}-as-transcribed"]) == ("proved", "refuted")
    for label in ("features", "new-features"):
        assert (verdicts[label], verdicts[f"{label}-control"]) == ("simulated", "refuted")
    assert "429" in typeset(finetti.report(checked, tmp_path / "paper.tex"))
