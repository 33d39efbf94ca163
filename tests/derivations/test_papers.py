import json


def test_hansen_pitman(run, tmp_path, typeset):
    done = run("papers", "hansen-pitman", "--json", "--report", "papers.tex", "--timeout", "120")
    results = {result["id"]: result for result in json.loads(done.stdout)["results"]}
    assert done.returncode == 0
    assert all(r["paper"] == "hansen-pitman" and r["source"] and r["expected"] == "holds" for r in results.values())
    for rule in ("", "urn-", "fisher-"):
        assert results[f"{rule}old-species"]["verdict"] == results[f"{rule}new-species"]["verdict"] == "proved"
    assert {results[name]["verdict"] for name in ("addition-rule", "rebuilt")} <= {"proved", "verified"}
    assert "ABA" in typeset(tmp_path / "papers.tex")
