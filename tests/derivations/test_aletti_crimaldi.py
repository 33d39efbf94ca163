import finetti


def test_aletti_crimaldi(paper, tmp_path, typeset):
    checked = paper("aletti-crimaldi")
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    exact = ("increment", "drift-x1", "factorisation", "stationary", "stationary-three", "moment-limit", "inflation")
    assert {verdicts[label] for label in exact} == {"proved"}
    assert verdicts["stationary-as-transcribed"] == verdicts["constant-as-transcribed"] == "refuted"
    simulated = [label for label, verdict in verdicts.items() if verdict == "simulated"]
    assert [verdicts[f"{label}-control"] for label in simulated] == ["refuted", "refuted"]
    shown = typeset(finetti.report(checked, tmp_path / "paper.tex"))
    assert "0.93605385285738670911" in shown
    assert "[U+" not in shown
    assert len(list(tmp_path.glob("paper-figure-*.pdf"))) == 2
