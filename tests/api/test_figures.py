import subprocess
import sys

import pytest

import finetti

GAME = finetti.LastSuccessGame("1/k", finetti.geometric_prior())


def with_figure(draw=lambda: finetti.plot_traps({r"$\bad{$": "1/k"}, 0, 3, points=5)):
    derivation = finetti.Derivation("Drawn")
    derivation.claim("A claim.", "1 < 2")
    derivation.figure("A picture.", draw, label="first")
    return finetti.check_derivation(derivation)


def test_a_figure_is_typeset_whatever_the_report_is_called(tmp_path, typeset):
    report = finetti.report(with_figure(), tmp_path / "my_draft v1.2.tex")
    assert "n=3" in typeset(report).replace(" ", "")


def test_figures_replace_only_figures(tmp_path):
    mine = tmp_path / "x-figure-1.png"
    mine.write_text("a photograph")
    for _ in range(2):
        assert "![Figure](x-figure-2.png)" in finetti.report(with_figure(), tmp_path / "x.md").read_text()
    assert mine.read_text() == "a photograph"
    assert (tmp_path / "x-figure-2.png").read_bytes().startswith(b"\x89PNG")
    assert {path.name for path in tmp_path.iterdir()} == {"x.md", "x-figure-1.png", "x-figure-2.png"}


@pytest.mark.parametrize("draw", [lambda: None, lambda: 1 / 0])
def test_a_figure_that_fails_leaves_no_report(draw, tmp_path):
    checked = with_figure(draw)
    assert "drawn when a report is written" in checked._repr_markdown_()
    with pytest.raises(finetti.BadInput, match="the figure first cannot be drawn"):
        finetti.report(checked, tmp_path / "x.tex")
    assert list(tmp_path.iterdir()) == []


def test_without_matplotlib_the_report_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "needs Matplotlib" in finetti.report(with_figure(), tmp_path / "x.tex").read_text()
    with pytest.raises(finetti.BadInput, match=r"finetti\[plot\]"):
        finetti.plot_concavity()


def test_importing_finetti_loads_neither_matplotlib_nor_numpy():
    program = "import sys, finetti; print({'matplotlib', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_curves_are_the_chances():
    bygone, trap = finetti.plot_chances(GAME, 2, (0.7, "9/10"), ["bygone", "best_trap"], points=3).axes[0].lines
    assert list(bygone.get_ydata()) == pytest.approx([0.3, 0.2, 0.1], abs=1e-4)
    assert list(trap.get_ydata()) == pytest.approx([0.36788] * 3, abs=1e-4)
    (curve,) = finetti.plot_traps(finetti.records(), 0, 2, points=3).axes[0].lines
    assert list(curve.get_ydata()) == pytest.approx([1 / 2, 3 / 8, 0], abs=1e-4)


@pytest.mark.parametrize("theta", ["2/5", "3/5", "9/10", "6/5"])
def test_the_shaded_region_is_the_concavity_condition(theta):
    profile = finetti.karamata_stirling(theta)
    panel = finetti.plot_concavity(profile).axes[0]
    inside = panel.collections[0].get_paths()[0].contains_point(panel.lines[0].get_xydata()[1])
    assert inside == all(finetti.evaluate(part, {"k": 2}).value < 0 for part in profile.curvature())


@pytest.mark.parametrize("arguments", [(1, (0.9, 0.1)), (1, 0.5), ((), (0, 0.5)), (1, (0, 0.5), "best"), (1, (0, 2))])
def test_bad_input(arguments):
    with pytest.raises(finetti.BadInput):
        finetti.plot_chances(GAME, *arguments, points=2)
