"""The symbols that a reader would take for something else, such as e, or psi beside the digamma function."""

import re

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.latex.notation import Notation


def stem(symbol: Formula) -> str:
    """Its name without a subscript."""
    return str(re.split(r"[_\d]", symbol.name)[0])


def quoted(whole: Formula, notation: Notation) -> set[str]:
    """The letters and names to set in \\mathit."""
    symbols, families, d = whole.atoms(sympy.Symbol), nodes.families(whole), sympy.Symbol("d")
    found = {"gamma_E", *(["e"] if sympy.Symbol("e") in symbols else [])}
    found |= {notation.head(call.name, len(call.operands)) for call in whole.atoms(nodes.Call)}
    found |= {order.kind for order in whole.atoms(nodes.Order)}
    found |= {stem(s) for s in symbols if stem(s) in ("H", "D") and (s in families or s.name != stem(s))}
    found |= {s.name for s in symbols if s.name[len(stem(s)) :].isdigit() and sympy.Symbol(stem(s)) in families}
    found |= {code.lstrip("\\") for code in notation.symbols.values()}
    if whole.has(nodes.Integral, nodes.Derivative) or any(
        x.numerator.has(d) and x.denominator.has(d) for x in whole.atoms(nodes.Over)
    ):
        found.add("d")
    return found


def indexed(whole: Formula) -> set[Formula]:
    """The families that show themselves as such, so that n_1 is plainly an entry."""
    return {entry.family for entry in whole.atoms(nodes.Entry) if not entry.index.is_Integer}


def shown(node: Formula, hidden: tuple[type[nodes.Binder], ...]) -> set[Formula]:
    """Its symbols, but for the variables that the `hidden` kinds of operator bind."""
    if node.is_Symbol:
        return {node}
    if isinstance(node, hidden):
        return shown(node.body, hidden) - {node.variable} | shown(sympy.Tuple(*node.args[2:]), hidden)
    return set().union(*(shown(arg, hidden) for arg in node.args))
