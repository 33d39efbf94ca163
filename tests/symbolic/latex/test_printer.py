import pytest
import sympy
from hypothesis import given, settings

import finetti
import strategies
from finetti import latex


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("n - k", "n - k"),
        ("-k + n", "-k + n"),
        ("a - (b - c)", "a - (b - c)"),
        ("rf(x, n) + ff(x + 1, n)", r"(x)_n + (x + 1)^{\underline{n}}"),
        ("hyper([a, b], [c], x)", "{}_2F_1(a, b; c; x)"),
        ("hyper([], [c], x)", "{}_0F_1(-; c; x)"),
        ("digamma(a + j)", r"\psi(a + j)"),
        ("Sum(a + j, (j, 0, n))", r"\sum_{j=0}^n (a + j)"),
        ("Sum(j, (j, 0, n))*x", r"\Biggl(\sum_{j=0}^n j\Biggr)x"),
        ("Sum(j, (j, 0, n)) - 1", r"\Biggl(\sum_{j=0}^n j\Biggr) - 1"),
        ("x*Sum(j, (j, 0, n))", r"x \sum_{j=0}^n j"),
        ("factorial(n - k)*factorial(k)**2", r"(n - k)!\,(k!)^2"),
        ("2*3*x", r"2 \cdot 3x"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("(-1)**j*(x**2)**3", "(-1)^j(x^2)^3"),
        ("x**(1/(a*b))", "x^{1/(a b)}"),
        ("log(x)*y + sin(x)**2", r"\log(x)y + \sin^2 x"),
        ("exp(-x) + e", r"\exp(-x) + \mathit{e}"),
        ("exp(1)**2", "e^2"),
        ("a/b*c/d", r"\frac{a}{b}\frac{c}{d}"),
        ("alpha1*zbar*n[i + 1]", r"\alpha_1\bar{z}n_{i + 1}"),
        ("2.5e-3", r"2.5 \times 10^{-3}"),
        ("Integral(t, (t, 0, oo))", r"\int_0^{\infty} t\,dt"),
        ("Limit(1/x, x, 0)", r"\lim_{x \downarrow 0} \frac{1}{x}"),
        ("x <= y", r"x \le y"),
    ],
)
def test_notation(written, expected):
    assert latex(written) == expected


def test_the_user_can_change_notation():
    notation = {"rf": "[#1]_{#2}", "theta": r"\vartheta", "gamma": r"G[#1]"}
    assert latex("rf(theta, n)/gamma(gamma)", notation=notation) == r"\frac{[\vartheta]_n}{G[\gamma]}"
    for bad in ({"rf": "{#1"}, {"rf": "#3"}, {"rf": "(#1)"}, {"f": "#1"}, {"x": ""}):
        with pytest.raises(finetti.BadInput):
            latex("x", notation=bad)


def test_a_result_that_fails_says_so():
    assert latex(finetti.check("x/x = 1", "x > 0")) == r"\frac{x}{x} = 1, \qquad x > 0"
    assert r"\text{is false at } n = 3" in latex(finetti.check("2**n >= n**2", "n in Naturals"))


def test_long_formulas_break_and_lose_nothing():
    written = " + ".join(f"rf(a, {i})" for i in range(100, 140))
    broken, whole = latex(written), latex(written, width=None)
    assert broken.count(r"\\") >= 3
    assert r"\\" not in whole
    assert all(f"(a)_{{{i}}}" in broken for i in range(100, 140))


def test_everything_fits_the_article_class(tmp_path, typeset):
    long_sum = " + ".join(f"x**{i}*gamma(a + {i})" for i in range(25))
    written = [
        f"1/({long_sum})",
        f"sqrt({long_sum}) = exp({long_sum})",
        "*".join(["rf(a + b, n)"] * 30),
        str(7**400),
    ]

    @settings(max_examples=120)
    @given(strategies.printable(leaves=25))
    def collect(formula):
        if not any(
            word in formula for word in ("Piecewise", "**", "Integral", "Limit", "rf", "ff", "stirling", "binomial")
        ):
            written.append(formula)  # what stands in a script or a stack cannot be broken

    collect()
    body = "\n".join(f"\\begin{{equation}}{latex(formula)}\\end{{equation}}\n" for formula in written)
    path = tmp_path / "pasted.tex"
    path.write_text(
        f"\\documentclass{{article}}\\usepackage{{amsmath,amssymb}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    assert f"({len(written)})" in typeset(path)


def test_a_symbol_with_any_name_stays_text():
    assert latex(sympy.Symbol(r"\input{x}")) == r"\text{\textbackslash{}input\{x\}}"
    assert latex(sympy.Symbol(r"\alpha_{12}")) == r"\alpha_{12}"
