"""Short forms of SymPy expressions. They are proposals, like everything that SymPy rewrites."""

from collections.abc import Iterable

import sympy

from finetti.symbolic.compatibility.inverses import Expr, Piece
from finetti.symbolic.formula import nodes

_LONGEST = 900  # operations; past that, factoring can take minutes


def _size(form: Expr) -> int:
    """Products read better than sums, unless they hide a fraction inside a bracket."""
    inner = [term for node in form.atoms(sympy.Add) - {form} for term in node.args]
    fractions = sum(not term.as_coeff_Mul()[0].is_Integer for term in inner)
    return int((sympy.count_ops(form) + 2 * fractions) * (3 if form.is_Add else 2))


def _divides_by_sum(form: Expr) -> bool:
    """To expand would then multiply out the denominators, which is slow and makes nothing shorter."""
    return any(power.base.is_Add and power.exp.is_negative for power in form.atoms(sympy.Pow))


def tidy(expression: Expr) -> Expr:
    if expression.has(sympy.Piecewise):
        return expression
    names = {node: sympy.Dummy(real=True) for node in expression.atoms(sympy.Integral, nodes.Node)}
    plain = expression.xreplace(names)
    forms = [plain]
    if sympy.count_ops(plain) < _LONGEST:
        plain = plain.replace(
            lambda node: isinstance(node, sympy.Function),
            lambda node: node.func(*(sympy.expand(arg) if isinstance(arg, sympy.Expr) else arg for arg in node.args)),
        )
        for form in dict.fromkeys((plain, sympy.expand_func(plain) if plain.has(sympy.gamma) else plain)):
            form = sympy.expand_log(sympy.expand_power_base(form))
            forms += [form, factored := sympy.factor(form), sympy.powsimp(factored)]
            if form.is_Add and sympy.count_ops(form) < _LONGEST // 10 and not _divides_by_sum(form):
                forms.append(sympy.powsimp(sympy.expand(form)))
        if forms[-1].has(sympy.sin, sympy.cos) and sympy.count_ops(plain) < _LONGEST // 3:
            squares = {node**2: 1 - sympy.cos(node.args[0]) ** 2 for node in plain.atoms(sympy.sin)}
            forms.append(sympy.factor(sympy.expand(plain).subs(squares)))
    best = min(reversed(forms), key=_size)
    return best.xreplace({name: node for node, name in names.items()})


def integral(pieces: Iterable[Piece], z: Expr) -> Expr:
    return sympy.Add(*(sympy.Integral(body, (z, low, high)) for low, high, body in pieces if body != 0))


def slope(expression: Expr, t: Expr, order: int = 1) -> Expr:
    """The derivative. That of an integral stays outside if an end moves, since the integrand may be infinite there."""
    moving = [
        node for node in expression.atoms(sympy.Integral) if node.function.has(t) and sympy.Tuple(*node.limits).has(t)
    ]
    return (
        sympy.Derivative(expression, (t, order))
        if moving or expression.has(sympy.Derivative)
        else expression.diff(t, order)
    )
