import finetti

MEANS = {
    "z0": "4/sqrt(pi)",
    "z1": "16/(3*sqrt(pi))",
    "z2": "32/(5*sqrt(pi))",
    "z0-squared": "6",
    "z1-squared": "10",
    "z0-z1": "15/2",
    "b1": "3/4",
    "first-ratio": "exp(1)*expint(1, 1)",
}


def test_james(paper, tmp_path, typeset, agrees):
    checked = paper("james")
    results = {result.claim.label: result for result in checked.results}
    verdicts = {label: result.verdict for label, result in results.items()}

    sources = " ".join(result.claim.source for result in checked.results)
    places = [f"({number})" for number in range(1, 16)] + ["Lemma 1", "Corollary 1", "Corollary 2"]
    assert [place for place in places + [f"Proposition {n}" for n in (1, 2, 3)] if place not in sources] == []

    simulated = {label for label, verdict in verdicts.items() if verdict == "simulated"}
    differing = {"tilt-moments-as-transcribed", "random-ratios-as-transcribed"}
    assert {"repeated-fragmentation", "fragmented-given-none", "fragmented-given-one"} <= simulated
    assert {label for label, verdict in verdicts.items() if verdict == "refuted"} == differing | {
        f"{label}-control" for label in simulated
    }
    assert {verdicts[label] for label in ("marginals", "fragmentation", "levels", "first-step")} == {"proved"}
    for name, value in MEANS.items():
        assert agrees(finetti.evaluator(results[f"mean-{name}"].claim.lhs)(), value, 25)

    assert "[U+" not in typeset(finetti.report(checked, tmp_path / "james.tex"))
