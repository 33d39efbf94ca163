"""What the printer writes reads back as the same formula, but for the grouping of products and fractions."""

import random
import re
from contextlib import suppress

import pytest

import finetti
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.functions import ARITY
from finetti.symbolic.formula.parse import parse_statement
from finetti.symbolic.latex.display import Typesetter
from finetti.symbolic.latex.layout import flat
from finetti.symbolic.latex.notation import Notation
from finetti.symbolic.manuscript.single import latex_claims

NAMES = [*"xynijtedBFHOoDEPfI", "K1", "Phi", "psi", "zeta", "Gamma", "gamma", "zbar", "rate", "a1b"]
NAMES += ["x_a", "n1", "m1", "x_1", "x_max", "H1", "t_alpha", "gamma_E"]
FAMILIES = ["m", "m", "p", "H", "D", "f", "q1", "q_a"]
NUMBERS = ["0", "1", "2", "10", "0.25", "2.5e-3", "1e6", "pi", "EulerGamma", str(7**70)]
SHAPES = [
    *("(@ + @)", "(@ - @ + @)", "(-@)", "(@*@)", "(@*@*@)", "(@/@)", "(@*(@ + @))", "(@**@)", "(@**2)") * 4,
    *("Sum(@, ($, @, @))", "Product(@, ($, 1, @))", "Product($*@, ($, 1, n))", "Integral(@, ($, @, oo))") * 2,
    *("Limit(@, $, @)", "Limit(@, $, 0, '-')", "Limit(@, $, 1, '+-')", "Limit(@, $, -oo)", "O(@, ($, 0))", "o(1/n)"),
    *("Derivative(@, $)", "Derivative(@, ($, @))", "Subs(Derivative(@*x, x), x, 2)", "%[@]", "%[1]", "%[j]"),
    *("Piecewise((@, ?), (@, True))", "Piecewise((1, ?), (0, True))", "Piecewise((@, ?), (@, ?))"),
    *("hyper([@, @], [@], @)", "hyper([], [@], @)", "hyper([@], [], @)", "exp(@)", "log(@)", "sqrt(@)", "Abs(@)"),
]
CALLS = [f"{name}({', '.join('@' * k)})" for name, counts in ARITY.items() if name != "hyper" for k in counts[:2]]
CONDITIONS = [
    "@ < @",
    "@ = @",
    "@ != @",
    "0 < @ <= @",
    "$ in Naturals",
    "@ in Integers",
    "And(?, ?)",
    "Or(?, ?)",
    "Not(?)",
]
CHOSEN = {"rf": "[#1]_{#2}", "gamma": "G[#1]", "beta": r"\mathrm{Be}(#1; #2)", "t": r"\tau", "y": "Y"}


def drawn(draw, shape, depth):
    def part(match):
        if match[0] in "$%":
            return draw.choice(NAMES if match[0] == "$" else FAMILIES)
        if match[0] == "?":
            return drawn(draw, draw.choice(CONDITIONS if depth > 0 else CONDITIONS[:5]), depth - 1)
        if depth <= 0 or draw.random() < 0.25:
            return draw.choice(NAMES if draw.random() < 0.7 else NUMBERS)
        return drawn(draw, draw.choice(SHAPES if draw.random() < 0.75 else CALLS), depth - 1)

    return re.sub(r"[@$%?]", part, shape)


def factors(node, power=1):
    """Each with 1 or -1, for above or below the bar."""
    if isinstance(node, nodes.Times):
        return [pair for arg in node.args for pair in factors(arg, power)]
    if isinstance(node, nodes.Over):
        return factors(node.numerator, power) + factors(node.denominator, -power)
    if isinstance(node, nodes.Power) and node.exponent == nodes.Minus(1):
        return factors(node.base, -power)
    if isinstance(node, nodes.Decimal) and "e" in node.spelling:
        mantissa, exponent = node.spelling.split("e")
        return factors(parse_statement(f"{mantissa}*10**({exponent})"), power)
    if isinstance(node, nodes.Power) and node.base == nodes.Call("exp", 1):  # both are e^x
        return factors(nodes.Call("exp", node.exponent), power)
    shape = (type(node).__name__, *map(ungrouped, node.args)) if node.args else repr(node)
    return [] if node == 1 else [(power, shape)]


def ungrouped(node):
    return sorted(factors(node), key=lambda pair: -pair[0])


def round_trip(seed):
    """The formula, its LaTeX, and the notation that this is in."""
    draw = random.Random(seed)
    formula = None
    while formula is None:
        with suppress(finetti.BadInput):  # a second derivative by a variable that is not there
            formula = parse_statement(drawn(draw, draw.choice(["@", "@*@", "@ + @", "@ = @"]), draw.randint(1, 3)))
    notation = CHOSEN if seed % 5 == 0 else None
    setter = Typesetter(Notation(notation), draw.choice([None, 33, 16, 10]))
    return formula, flat(setter.inline(formula)) if seed % 4 == 0 else setter.formula(formula), notation


@pytest.mark.parametrize("start", range(0, 1000, 250))
def test_formulas_read_back(start):
    for seed in range(start, start + 250):
        formula, code, notation = round_trip(seed)
        assert ungrouped(finetti.read_latex(code, notation=notation)) == ungrouped(formula), code


@pytest.mark.parametrize(
    "written",
    [
        "factorial(zeta)*(1 + x) + factorial(O)*(1 + x)",
        "Integral(Limit(x, j, 0), (x, 0, 1)) + j*x",
        "ff(zeta(x), n)*ff(EulerGamma, n)",
        "harmonic(H1) + d/(d*x) + exp(i*t)",
        "n1*n[1]",
    ],
)
def test_rare_clashes_read_back(written):
    assert finetti.read_latex(finetti.latex(written)) == parse_statement(written)


def test_a_different_formula_is_told_apart():
    for first, second in (("a/b*c", "a/(b*c)"), ("n1", "n[1]"), ("e", "exp(1)"), ("a*b", "b*a")):
        assert ungrouped(parse_statement(first)) != ungrouped(parse_statement(second))


@pytest.mark.parametrize("width", [None, 33, 12])
@pytest.mark.parametrize(
    ("written", "given"),
    [
        ("digamma(psi) <= psi*(1 + e) + exp(x)", "psi > 0; e > 0"),
        ("a*b < 1", "0 < a; b < 1"),
        ("a*b <= 1/4", "a + b = 1; 0 < a < 1"),
        ("x**2 > x", "Or(x < 0, x > 1)"),
        ("harmonic(n) <= H", "n in Naturals; H >= 1 + log(n)*gamma(n + 1)/gamma(n + 2)"),
        ("m[1] <= Sum(m[i], (i, 1, k))", "m[i] in Naturals0; k in Naturals"),
    ],
)
def test_claims_read_back_with_their_domain(written, given, width):
    claim = finetti.claim(written, given)
    (back,) = latex_claims(finetti.latex(claim, width=width))
    assert ungrouped(back.statement) == ungrouped(claim.statement)
    assert [*map(ungrouped, back.domain.conditions)] == [*map(ungrouped, claim.domain.conditions)]
