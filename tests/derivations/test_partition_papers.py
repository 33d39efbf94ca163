import finetti
from finetti.terminal import derivation_text


def checked(paper, tmp_path, typeset):
    shown = derivation_text(paper), typeset(finetti.report(paper, tmp_path / "paper.tex"))
    assert "[U+" not in shown[1]
    assert len(list(tmp_path.glob("paper-figure-*.pdf"))) == 1
    return {result.claim.label: result.verdict for result in paper.results}, shown[0]


def test_dolera_favaro(paper, tmp_path, typeset):
    verdicts, text = checked(paper("dolera-favaro"), tmp_path, typeset)
    assert {verdicts[name] for name in ("positive-representation", "negative-representation")} == {"proved"}
    assert [*verdicts.values()].count("refuted") == 9
    assert all(value in text for value in ("217/2187", "1680/4439", "3465/12976", "0.5733", "269.2"))


def test_bassetti_ladelli(paper, tmp_path, typeset):
    verdicts, text = checked(paper("bassetti-ladelli"), tmp_path, typeset)
    assert {verdicts[name] for name in ("eppf", "gibbs-form", "general-base", "spike", "atom-rule")} == {"proved"}
    assert [*verdicts.values()].count("refuted") == 4
    assert all(value in text for value in ("1963/699840", "133763/50388480", "8959/22368", "0.17895743229233931454"))
