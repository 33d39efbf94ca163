"""Random formulas, as text in the symbols x and y (positive reals) and n (a natural number)."""

from hypothesis import strategies as st

LEAVES = st.sampled_from(["x", "y", "n", "1", "2", "3", "7", "pi", "0.25", "(1/3)"])

_ANY = [
    *("({} + {})", "({} - {})", "({}*{})", "({}/(1 + {}**2))", "(-{} + {})", "Max({}, {})", "Min({}, {})"),
    *("(sin({})*{})", "(exp(-({})**2) + {})", "(log(1 + ({})**2) - {})", "(atan({})*{})", "(erf({}) + {})"),
    *("(sqrt(2 + cos({}))*{})", "(gamma(1 + sin({})**2) + {})", "(rf({}, n) - {})", "(binomial({}, 3)*{})"),
    *("(Abs({})**(1/3) + {})", "(digamma(2 + tanh({})) + {})", "(hyper([1/3, y], [x + 1], sin({})/2)*{})"),
    *("(uppergamma(x, 2 + cos({})) - {})", "(Sum({}/(j + x), (j, 0, n)) + {})", "(beta(y, 2 + sin({}))*{})"),
    *("(Product(j + {}, (j, 1, n))/(2 + cos({})))", "Piecewise(({}, x < y), ({}, True))"),
]
_FOR_PRINTING = [
    *("({}/{})", "({}**{})", "Integral({}, (t, 0, {}))", "Derivative({}*{}, x)", "Limit({}/{}, x, oo)"),
    *(
        "(factorial({})*{})",
        "ff({}, {})",
        "gfc(n, {}, {})",
        "stirling2({}, {})",
        "(floor({})*{})",
        "exp({}*{})",
    ),
]


def _formulas(shapes, leaves):
    def grown(parts):
        return st.builds(str.format, st.sampled_from(shapes), parts, parts)

    return st.recursive(LEAVES, grown, max_leaves=leaves)


def evaluable(leaves=6):
    return _formulas(_ANY, leaves)


def printable(leaves=12):
    return _formulas(_ANY + _FOR_PRINTING, leaves)


positive = st.fractions(min_value="1/20", max_value=9, max_denominator=20)
points = st.fixed_dictionaries({"x": positive, "y": positive, "n": st.integers(1, 6)})
