"""Derivatives by the textbook rules. The result is right wherever both it and the formula have a value."""

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Call, Formula, Minus, Over, Plus, Power, minus, plus, shifted, times
from finetti.symbolic.formula.parse import parse_formula

_MAX_ORDER = 4  # the tree grows quickly with the order

# Partial derivatives in the operands x, y, z, w; None where the language has no closed form.
_PARTIALS: dict[str, tuple[str | None, ...]] = {
    "exp": ("exp(x)",),
    "log": ("1/x",),
    "sqrt": ("1/(2*sqrt(x))",),
    "sin": ("cos(x)",),
    "cos": ("-sin(x)",),
    "tan": ("1/cos(x)^2",),
    "cot": ("-1/sin(x)^2",),
    "asin": ("1/sqrt(1 - x^2)",),
    "acos": ("-1/sqrt(1 - x^2)",),
    "atan": ("1/(1 + x^2)",),
    "sinh": ("cosh(x)",),
    "cosh": ("sinh(x)",),
    "tanh": ("1/cosh(x)^2",),
    "asinh": ("1/sqrt(1 + x^2)",),
    "acosh": ("1/sqrt(x^2 - 1)",),
    "atanh": ("1/(1 - x^2)",),
    "erf": ("2*exp(-x^2)/sqrt(pi)",),
    "erfc": ("-2*exp(-x^2)/sqrt(pi)",),
    "erfinv": ("sqrt(pi)*exp(erfinv(x)^2)/2",),
    "gamma": ("gamma(x)*digamma(x)",),
    "factorial": ("factorial(x)*digamma(x + 1)",),
    "loggamma": ("digamma(x)",),
    "digamma": ("polygamma(1, x)",),
    "trigamma": ("polygamma(2, x)",),
    "harmonic": ("polygamma(1, x + 1)",),
    "polygamma": (None, "polygamma(x + 1, y)"),
    "beta": ("beta(x, y)*(digamma(x) - digamma(x + y))", "beta(x, y)*(digamma(y) - digamma(x + y))"),
    "rf": ("rf(x, y)*(digamma(x + y) - digamma(x))", "rf(x, y)*digamma(x + y)"),
    "uppergamma": (None, "-y^(x - 1)*exp(-y)"),
    "lowergamma": (None, "y^(x - 1)*exp(-y)"),
    "betainc": (None, None, "-z^(x - 1)*(1 - z)^(y - 1)", "w^(x - 1)*(1 - w)^(y - 1)"),
    "wright": (None, None, "wright(x, x + y, z)"),
    "stable_pdf": ("Piecewise((wright(-y, -1, -x^(-y))/x^2, x > 0), (0, True))", None),
    "mittag_leffler_pdf": (
        "Piecewise((z*mittag_leffler_pdf(x, y, z)/(y*x) - gamma(z + 1)*x^(z/y)*wright(-y, 1 - 2*y, -x)/gamma(z/y + 1),"
        " x > 0), (0, x < 0))",
        None,
        None,
    ),
    "ngg_weight": (None, None, None, "(1 + y/w)*ngg_weight(x, y, z, w) - ngg_weight(x, y + 1, z, w)/(z*w)"),
}


class _NoRule(Exception):
    pass


def by_rules(node: nodes.Derivative) -> Formula | None:
    """The derivative as a formula in `node.variable`, or None if the rules do not reach it."""
    try:
        return _repeated(node)
    except _NoRule:
        return None


def _repeated(node: nodes.Derivative) -> Formula:
    if not node.order.is_Integer or node.order > _MAX_ORDER:
        raise _NoRule
    result = node.body
    for _ in range(node.order):
        result = _derivative(result, node.variable)
        if sum(1 for _ in nodes.walk(result)) > 3000:
            raise _NoRule
    return result


def _derivative(node: Formula, x: Formula) -> Formula:
    if x not in node.free_symbols:
        return sympy.S.Zero
    match node:
        case Plus():
            return plus(*(_derivative(term, x) for term in node.args))
        case Minus():
            return minus(_derivative(node.operand, x))
        case nodes.Times():
            parts = node.args
            return plus(*(times(*parts[:i], _derivative(f, x), *parts[i + 1 :]) for i, f in enumerate(parts)))
        case Over():
            top, bottom = node.args
            return Over(plus(_derivative(top, x), minus(times(node, _derivative(bottom, x)))), bottom)
        case Power():
            base, exponent = node.args
            in_base = times(exponent, Power(base, shifted(exponent, -1)), _derivative(base, x))
            return plus(in_base, times(node, Call("log", base), _derivative(exponent, x)))
        case Call():
            return _chain_rule(node, x)
        case nodes.Sum() if x not in sympy.Tuple(*node.args[2:]).free_symbols and not node.has(sympy.oo):
            return nodes.Sum(_derivative(node.body, x), *node.args[1:])
        case nodes.Integral() if x not in node.body.free_symbols - {node.variable} and _is_continuous(
            node.body, node.variable
        ):
            ends = (times(nodes.body_at(node, end), _derivative(end, x)) for end in (node.upper, node.lower))
            return nodes.difference(*ends)
        case nodes.Derivative():
            return _derivative(nodes.substitute(_repeated(node), {node.variable: node.point}), x)
    if node == x:
        return sympy.S.One
    raise _NoRule


def _is_continuous(node: Formula, variable: Formula) -> bool:
    """Wherever it has a value."""
    match node:
        case Call() if node.name not in _PARTIALS or node.name in ("rf", "mittag_leffler_pdf"):
            return False
        case Power() if variable in node.exponent.free_symbols:  # 0^y jumps at 0
            return False
        case nodes.Binder() | nodes.Cases():
            return False
    return all(_is_continuous(arg, variable) for arg in node.args)


def _chain_rule(node: Call, x: Formula) -> Formula:
    if node.name == "hyper":
        upper, lower, z = node.operands
        if x in upper.free_symbols | lower.free_symbols:
            raise _NoRule
        raised = Call("hyper", [shifted(a, 1) for a in upper], [shifted(b, 1) for b in lower], z)
        return times(Over(times(*upper), times(*lower)), raised, _derivative(z, x))
    partials = _PARTIALS.get(node.name, ())
    if len(partials) != len(node.operands):
        raise _NoRule
    values = dict(zip(sympy.symbols("x y z w"), node.operands, strict=False))
    terms = []
    for partial, operand in zip(partials, node.operands, strict=True):
        if x in operand.free_symbols:
            if partial is None:
                raise _NoRule
            terms.append(times(nodes.substitute(parse_formula(partial), values), _derivative(operand, x)))
    return plus(*terms)
