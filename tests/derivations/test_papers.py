import json

import finetti
from finetti.terminal import derivation_text


def test_hansen_pitman(run, tmp_path, typeset):
    done = run("papers", "hansen-pitman", "--json", "--report", "papers.tex", "--timeout", "120")
    results = {result["id"]: result for result in json.loads(done.stdout)["results"]}
    assert done.returncode == 0
    assert all(r["paper"] == "hansen-pitman" and r["source"] and r["expected"] == "holds" for r in results.values())
    for rule in ("", "urn-", "fisher-"):
        assert results[f"{rule}old-species"]["verdict"] == results[f"{rule}new-species"]["verdict"] == "proved"
    assert results["addition-rule"]["verdict"] == results["symmetry"]["verdict"] == "proved"
    assert json.loads(done.stdout)["tables"][0]["rows"][0][0] == "4"
    assert "ABA" in typeset(tmp_path / "papers.tex")


def test_gnedin_derbazi(tmp_path, typeset):
    checked = finetti.papers("gnedin-derbazi", timeout=40)["gnedin-derbazi"]
    verdicts = {result.claim.label: result.verdict for result in checked.results}
    assert [step.result for step in checked.checked if not step.as_expected or not step.result.claim.source] == []
    assert verdicts["concave-from-half"] == verdicts["concave-up-to-one"] == verdicts["polya-lundberg"] == "proved"
    assert {verdicts[name] for name in ("bygone-2f1", "next-2f1", "next-integral", "beta-is-next-alpha")} == {"proved"}
    assert verdicts["optimality-as-transcribed"] == "refuted"
    assert verdicts["simulated-optimal"] == "simulated"
    columns = {label: verdict for label, verdict in verdicts.items() if label.startswith("table-")}
    differing = {f"table-{name}" for name in ("1-beta", "1-delta", "1-gamma", "2-v", "3-v", "3-i", "4-v", "4-i")}
    assert len(columns) == 20
    assert columns == {label: "refuted" if label in differing else "verified" for label in columns}
    shown = derivation_text(checked), typeset(finetti.report(checked, tmp_path / "paper.tex"))
    assert all(
        value in text
        for text in shown
        for value in ("0.8503351597863110498095230", "0.8496267275", "0.849635", "0.3663531", "0.3667")
    )
    assert "best z-strategy" in shown[1]
    assert "[U+" not in shown[1]
    assert len(list(tmp_path.glob("paper-figure-*.pdf"))) == 7
