import json
import os

import finetti
from finetti.numeric.workers import processes
from finetti.terminal import derivation_text


def test_hansen_pitman(run, tmp_path, typeset):
    done = run("papers", "hansen-pitman", "--json", "--report", "papers.tex")
    results = {result["id"]: result for result in json.loads(done.stdout)["results"]}
    assert done.returncode == 0
    assert all(r["paper"] == "hansen-pitman" and r["source"] and r["expected"] == "holds" for r in results.values())
    for rule in ("", "urn-", "fisher-"):
        assert results[f"{rule}old-species"]["verdict"] == results[f"{rule}new-species"]["verdict"] == "proved"
    assert results["addition-rule"]["verdict"] == results["symmetry"]["verdict"] == "proved"
    assert json.loads(done.stdout)["tables"][0]["rows"][0][0] == "4"
    assert "ABA" in typeset(tmp_path / "papers.tex")


def test_gnedin_derbazi(paper, tmp_path, typeset):
    checked = paper("gnedin-derbazi")
    verdicts = {result.claim.label: result.verdict for result in checked.results}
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


def test_workers_derive_the_papers_and_the_progress_counts_over_all(monkeypatch, tmp_path):
    for name, claims in (("short", ["x = x"]), ("long", ["2*x = x + x", "x = x + 1"])):
        (tmp_path / f"{name}.py").write_text(
            f"import os, finetti\npaper = finetti.Derivation(str(os.getpid()))\nfor c in {claims}: paper.claim('', c)"
        )
    monkeypatch.setattr("finetti.scripts._paper_files", lambda: {file.stem: file for file in tmp_path.glob("*.py")})
    seen = []
    with processes(2) as executor:
        found = finetti.papers(["short", "long"], executor=executor, progress=lambda *at: seen.append(at))
    assert [[r.verdict for r in paper.results] for paper in found.values()] == [["proved"], ["proved", "refuted"]]
    assert str(os.getpid()) not in {paper.title for paper in found.values()}
    assert [f"{done}/{total} {stage.label}" for done, total, stage in seen] == [
        "0/2 deriving long",
        "1/2 deriving short",
        "0/3 long: 1",
        "1/3 long: 2",
        "2/3 short: 1",
    ]
