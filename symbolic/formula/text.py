"""Formulas as text in the formula language. The parser reads the text back as the same formula."""

from itertools import pairwise

from flint import fmpz
from sympy import Symbol, Tuple, oo

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import usual_limit

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def text(formula: Formula) -> str:
    return _text(as_formula(formula))


def _strength(node: Formula) -> int:
    if isinstance(node, nodes.Plus | nodes.Minus):
        return _SUM
    if isinstance(node, nodes.Times | nodes.Over):
        return _PRODUCT
    return _POWER if isinstance(node, nodes.Power) else _ATOM


def _at_least(strength: int, node: Formula) -> str:
    return _text(node) if _strength(node) >= strength else f"({_text(node)})"


def _call(name: str, *operands: Formula) -> str:
    return f"{name}({', '.join(map(_text, operands))})"


def _text(node: Formula) -> str:
    match node:
        case nodes.Plus():
            signed = (
                f" - {_at_least(_PRODUCT, term.operand)}"
                if isinstance(term, nodes.Minus)
                else f" + {_at_least(_PRODUCT, term)}"
                for term in node.args[1:]
            )
            first = node.args[0]
            return (_text(first) if isinstance(first, nodes.Minus) else _at_least(_PRODUCT, first)) + "".join(signed)
        case nodes.Minus():
            return "-" + _at_least(_PRODUCT, node.operand)
        case nodes.Times():
            first, *others = node.args
            head = _at_least(_PRODUCT if isinstance(first, nodes.Over) else _POWER, first)
            return "*".join([head, *(_at_least(_POWER, factor) for factor in others)])
        case nodes.Over():
            return f"{_at_least(_PRODUCT, node.numerator)}/{_at_least(_POWER, node.denominator)}"
        case nodes.Power():
            return f"{_at_least(_ATOM, node.base)}**{_at_least(_ATOM, node.exponent)}"
        case nodes.Decimal():
            return str(node.spelling)
        case nodes.Entry():
            return f"{node.family.name}[{_text(node.index)}]"
        case nodes.Call():
            return _call(node.name, *node.operands)
        case nodes.Cases():
            return f"Piecewise({', '.join(_call('', *pair) for pair in node.args)})"
        case nodes.Order():
            plain = usual_limit(node.size) == node.args[2:] == (Symbol("n"), oo)
            return f"{node.kind}({_text(node.size)}{'' if plain else ', ' + _call('', *node.args[2:])})"
        case nodes.Binder():
            return _binder(node)
        case nodes.Condition():
            return _condition(node)
    if isinstance(node, Tuple):
        return f"[{', '.join(map(_text, node))}]"
    return str(fmpz(node.p)) if node.is_Integer else str(node)


def _binder(node: Formula) -> str:
    body, variable = _text(node.body), node.variable.name
    if isinstance(node, nodes.Ranged):
        return f"{type(node).__name__}({body}, {_call('', *node.args[1:])})"
    if isinstance(node, nodes.Limit):
        side = "" if node.side == "+" else f", '{node.side}'"
        return f"Limit({body}, {variable}, {_text(node.point)}{side})"
    by = variable if node.order == 1 else _call("", node.variable, node.order)
    derivative = f"Derivative({body}, {by})"
    return derivative if node.point == node.variable else f"Subs({derivative}, {variable}, {_text(node.point)})"


def chain(node: Formula) -> list[Formula]:
    """The links of a condition such as `0 < x < 1`; empty for any other condition."""
    links = list(node.args) if isinstance(node, nodes.All) else [node]
    if all(isinstance(link, nodes.Compare) for link in links) and all(
        first.right == second.left for first, second in pairwise(links)
    ):
        return links
    return []


def _condition(node: Formula) -> str:
    if links := chain(node):
        return _text(links[0].left) + "".join(f" {link.relation} {_text(link.right)}" for link in links)
    if isinstance(node, nodes.Member):
        return f"{_text(node.element)} in {node.set_name}"
    if not node.args:
        return str(isinstance(node, nodes.All))
    return _call({nodes.All: "And", nodes.Some: "Or", nodes.Not: "Not"}[type(node)], *node.args)
