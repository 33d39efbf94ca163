import finetti


def test_aletti_crimaldi(tmp_path, typeset):
    checked = finetti.papers("aletti-crimaldi", timeout=60)["aletti-crimaldi"]
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert [step.result for step in checked.checked if not step.as_expected or not step.result.claim.source] == []
    exact = ("increment", "drift-x1", "factorisation", "stationary", "stationary-three", "moment-limit", "inflation")
    assert {verdicts[label] for label in exact} == {"proved"}
    assert verdicts["stationary-as-transcribed"] == verdicts["constant-as-transcribed"] == "refuted"
    simulated = [label for label, verdict in verdicts.items() if verdict == "simulated"]
    assert [verdicts[f"{label}-control"] for label in simulated] == ["refuted", "refuted"]
    shown = typeset(finetti.report(checked, tmp_path / "paper.tex"))
    assert "0.93605385285738670911" in shown
    assert "[U+" not in shown
    assert len(list(tmp_path.glob("paper-figure-*.pdf"))) == 2
