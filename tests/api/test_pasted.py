"""What is pasted from a PDF or a word processor means what its typed twin does, or is refused."""

import json

import pytest
import sympy
from typer.testing import CliRunner

import finetti
from finetti.cli import app_for


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("α − 2×θ·x\u00a0÷\u20093", "alpha - 2*theta*x/3"),
        ("−x² + 1.5×10⁻³ + xⁿ⁺¹ + x²ⁿ + 2^x²", "-x^2 + 1.5*10^(-3) + x^(n + 1) + x^(2*n) + 2^(x^2)"),
        ("Γ(½)/√π + √(x + 1)", "gamma((1/2))/sqrt(pi) + sqrt(x + 1)"),
        ("𝛼\u2062𝑥 + ϑ + ϵ + µ + ∆", "alpha*x + theta + epsilon + mu + Delta"),
        ("θ₀² + x₁₂ + n_α", "theta0^2 + x12 + n_alpha"),
        ("（１２＋x）ˆ2 + ﬀ(x, 2) + ⌊x⌋", "(12 + x)^2 + ff(x, 2) + floor(x)"),
        ("⌊⌈x⌉/2 + ⌊y⌋⌋² + 2·𝑒 + 1e−1", "floor(ceiling(x)/2 + floor(y))^2 + 2*e + 1e-1"),
        ("Limit(1/x, x, ∞, ‘−’) + 10·3", "Limit(1/x, x, oo, '-') + 10*3"),
    ],
)
def test_a_pasted_formula_is_its_typed_twin(pasted, typed):
    assert finetti.formula(pasted) == finetti.formula(typed)


@pytest.mark.parametrize(
    "pasted",
    [
        *("x⁽ⁿ⁾", "(x)ₙ", "nᵢ", "x²^3", "x²3", "√x²", "2√x", "0·5", "1·05", "1½", "αβ", "𝐱", "1\u200b2", "x₁2"),
        *("\u03a2", "2𝑒−1", "2e₁", "xⁿ²", "⌊x⌉", "⌈⌊x⌋⌋", "⌊x)", "exp(\u00adx)", "a −+ b"),
    ],
)
def test_what_may_mean_two_things_is_refused(pasted):
    with pytest.raises(finetti.BadInput, match="column"):
        finetti.formula(pasted)


def test_pasted_conditions_and_names_in_python():
    typed = finetti.claim("alpha^2 >= n", ["0 <= alpha <= 1", "n in Naturals0", "n != 2"])
    assert finetti.claim("α² ⩾ n", ["0 ≤ α ⩽ 1", "n ∈ ℕ₀", "n ≠ 2"]) == typed
    assert finetti.claim((sympy.Symbol("α"), 1), "α > 0") == finetti.claim("alpha = 1", "alpha > 0")
    assert finetti.evaluate("theta0 + α", {"θ₀": "−½", "alpha": "2²"}).exact == "7/2"
    with pytest.raises(finetti.BadInput, match="twice"):
        finetti.species({"a": 2, "b": 1}, parameters={"θ": 1, "theta": 2, "α": 0})


def test_a_variable_of_a_table_keeps_its_signs():
    levels = {"m²": 2, "a×b": 2, "Eye colour": 2}
    assert finetti.loglinear("m²×a×b\u00a0+ Eye\u00a0colour", levels).facets == ((0, 1), (2,))
    assert finetti.loglinear("(A + B + C)²", (2, 2, 2)).facets == ((0, 1), (0, 2), (1, 2))


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("eval α²−θ --at α=−1/2 --at θ＝１", "eval alpha^2-theta --at alpha=-1/2 --at theta=1"),
        ("eval n[1]*n[2] --at n=−3,½", "eval n[1]*n[2] --at n=-3,1/2"),
        ("blocks -n 3 --set α=½ --set θ=−¼", "blocks -n 3 --set alpha=1/2 --set theta=-1/4"),
        ("latex α×x --notation α=a", "latex alpha*x --notation alpha=a"),
        ("markov --levels 2×2×2 --model A×B+C", "markov --levels 2,2,2 --model A*B+C"),
        ("markov --levels 3,3 --model quasi–symmetry", "markov --levels 3,3 --model quasi-symmetry"),
        (
            "species FILE --set α=½ --set θ=1 --further 2×10²",
            "species FILE --set alpha=1/2 --set theta=1 --further 200",
        ),
    ],
)
def test_flags_take_what_is_pasted(pasted, typed, tmp_path):
    (file := tmp_path / "trees.csv").write_text("species,count\noak,4\nash,1\nelm,1\n")
    first, second = (
        CliRunner().invoke(app_for(words), [*(str(file) if word == "FILE" else word for word in words), "--json"])
        for words in (pasted.split(), typed.split())
    )
    assert first.exit_code == 0, first.output
    assert json.loads(first.stdout) == json.loads(second.stdout)
