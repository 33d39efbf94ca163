"""Between our formulas and everything else a caller may hold: text, numbers and SymPy's own classes."""

import decimal
import numbers
from fractions import Fraction
from typing import Any, Protocol, runtime_checkable

import sympy
from sympy.core.symbol import Str

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.functions import checked_name
from finetti.symbolic.formula.magnitudes import require_writable_call, require_writable_power
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import CONSTANTS, parse_formula, within_depth
from finetti.symbolic.formula.pasted import spelled
from finetti.symbolic.special import ngg, stirling, wright

_RANGED = {sympy.Sum: nodes.Sum, sympy.Product: nodes.Product, sympy.Integral: nodes.Integral}
_CONNECTIVES = {sympy.And: nodes.All, sympy.Or: nodes.Some, sympy.Not: nodes.Not}


@runtime_checkable
class Computed(Protocol):
    """A number that finetti found. It stands for its fraction, if it has one, or else for the decimal it prints as."""

    @property
    def text(self) -> str: ...

    @property
    def exact(self) -> str | None: ...


def as_formula(thing: Any) -> Formula:
    """Text, a number or a SymPy object as our tree. A float stands for the decimal it prints as."""
    if isinstance(thing, str):
        return parse_formula(thing)
    if isinstance(thing, sympy.Basic):
        _refuse_namesakes(within_depth(thing))
        return _convert(thing)
    if isinstance(thing, bool):
        raise BadInput(f"{thing} is not a formula; Python's == gives it, so write the claim as text")
    if isinstance(thing, numbers.Rational):
        return nodes.number(thing)
    if hasattr(thing, "_mpf_"):
        sign, mantissa, exponent, _ = thing._mpf_
        if (mantissa or not exponent) and abs(exponent) < 10**7:
            return nodes.number((-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent))
    elif isinstance(thing, numbers.Real | decimal.Decimal):
        return _decimal(str(thing))
    elif isinstance(thing, Computed):
        return parse_formula(thing.exact or thing.text)
    raise BadInput(f"{thing!r} is not a formula or a finite real number; give text, a number or a SymPy expression")


def as_mapping(values: Any) -> dict[Any, Any]:
    """Values for symbols, from whatever `dict` takes."""
    try:
        return dict(values)
    except (TypeError, ValueError):
        raise BadInput(f"values come as a mapping from symbols, such as {{'x': 2}}, not as {values!r}") from None


def as_values(values: Any) -> dict[Formula, Formula]:
    return {as_formula(symbol): as_formula(value) for symbol, value in as_mapping(values).items()}


def _decimal(spelling: str) -> Formula:
    if not decimal.Decimal(spelling).is_finite():
        raise BadInput(f"{spelling} is not a finite number")
    return parse_formula(spelling)


def _name(symbol: Formula) -> str:
    return f"{symbol.name}_{symbol.dummy_index}" if symbol.is_Dummy else spelled(symbol.name)


def _refuse_namesakes(expression: Formula) -> None:
    """Symbols are known by name here, but SymPy tells `x` from `Symbol("x", positive=True)`."""
    symbols = expression.atoms(sympy.Symbol)
    for name in {_name(s) for s in symbols if _name(s) in CONSTANTS}:
        raise BadInput(f"a symbol cannot be called {name}, which is a constant in formulas; rename it")
    if expression.has(nodes.Node):
        return
    seen: dict[str, Formula] = {}
    for symbol in symbols - {base.label for base in expression.atoms(sympy.IndexedBase)}:
        if seen.setdefault(_name(symbol), symbol) != symbol:
            raise BadInput(f"two different SymPy symbols are both called {symbol.name}; rename one")


def _convert(node: Formula) -> Formula:
    if isinstance(node, nodes.Node | sympy.Tuple):
        return node.func(*map(_convert, node.args))
    if isinstance(node, Str) or node in CONSTANTS.values():
        return node
    if isinstance(node, sympy.Indexed) and len(node.indices) == 1:
        return nodes.Entry(_convert(node.base), _convert(node.indices[0]))
    if isinstance(node, sympy.Symbol | sympy.IndexedBase | sympy.Idx):
        return sympy.Symbol(_name(node))
    if node.is_Number and node is not sympy.nan:
        return _number(node)
    if node is sympy.E:
        return nodes.Call("exp", 1)
    if node.is_Add:
        # To order the terms, SymPy would compute a constant integral, and may fail at it.
        ordered = node.args if any(i.is_number for i in node.atoms(sympy.Integral)) else node.as_ordered_terms()
        terms = [_convert(term) for term in ordered]
        first = next((i for i, term in enumerate(terms) if not isinstance(term, nodes.Minus)), 0)
        return nodes.Plus(terms.pop(first), *terms)
    if node.is_Mul or node.is_Pow:
        return _product(node)
    if isinstance(node, sympy.logic.boolalg.Boolean):
        return _condition(node)
    return _construct(node)


def _number(node: Formula) -> Formula:
    if node.is_Rational:
        return nodes.number(node)
    if node.is_Float:
        exact = node == sympy.Float(float(node), precision=node._prec) and node._prec <= 53
        return _decimal(repr(float(node)) if exact else str(node))
    return nodes.Minus(sympy.oo)


def _product(node: Formula) -> Formula:
    above, below, negative = [], [], False
    for factor in node.as_ordered_factors() if node.is_Mul else [node]:
        if factor.is_Number and factor.is_extended_negative:
            factor, negative = -factor, not negative
        if factor.is_Rational:
            above.append(sympy.Integer(factor.p))
            below.append(sympy.Integer(factor.q))
        elif not factor.is_Pow:
            above.append(_convert(factor))
        elif factor.exp.is_Rational and factor.exp < 0:
            below.append(_power(factor.base, -factor.exp))
        else:
            above.append(_power(factor.base, factor.exp))

    def joined(factors: list[Formula]) -> Formula:
        kept = [factor for factor in factors if factor != 1] or [sympy.S.One]
        return nodes.Times(*kept) if len(kept) > 1 else kept[0]

    size = joined(above) if joined(below) == 1 else nodes.Over(joined(above), joined(below))
    return nodes.Minus(size) if negative else size


def _power(base: Formula, exponent: Formula) -> Formula:
    if exponent == sympy.S.Half:
        return nodes.Call("sqrt", _convert(base))
    return _convert(base) if exponent == 1 else nodes.Power(_convert(base), _convert(exponent))


def _condition(node: Formula) -> Formula:
    if node.is_Relational:
        return nodes.Compare(node.rel_op.replace("==", "="), _convert(node.lhs), _convert(node.rhs))
    if node in (sympy.true, sympy.false):
        return nodes.All() if node else nodes.Some()
    if type(node) in _CONNECTIVES:
        return _CONNECTIVES[type(node)](*map(_convert, node.args))
    if isinstance(node, sympy.Contains) and str(node.args[1]) in nodes.SETS:
        return nodes.Member(_convert(node.args[0]), str(node.args[1]))
    raise BadInput(
        f"the condition {node} is not one that finetti knows; write it with <, <=, =, != or a set such as Naturals"
    )


def _construct(node: Formula) -> Formula:
    if type(node) in _RANGED:
        body = _convert(node.function)
        for limits in node.limits:
            if len(limits) != 3:
                raise BadInput(f"{node} needs a lower and an upper limit")
            body = _RANGED[type(node)](body, *map(_convert, limits))
        return body
    if isinstance(node, sympy.Limit):
        side = "+" if node.args[2].is_infinite else str(node.args[3])
        return nodes.Limit(*map(_convert, node.args[:3]), side)
    if isinstance(node, sympy.Order):
        if len(node.variables) != 1:
            raise BadInput(f"{node} needs one variable, as in O(1/n, (n, oo))")
        return nodes.Order("O", *map(_convert, (node.expr, *node.variables, *node.point)))
    if isinstance(node, sympy.Derivative):
        body = _convert(node.expr)
        for by, order in node.variable_count:
            if not isinstance(by, sympy.Symbol):
                raise BadInput(f"a derivative is taken in a symbol, not in {by}")
            body = nodes.Derivative(body, _convert(by), _convert(order), _convert(by))
        return body
    if isinstance(node, sympy.Subs):
        values = zip(map(_convert, node.variables), map(_convert, node.point), strict=True)
        return nodes.substitute(_convert(node.expr), dict(values))
    if isinstance(node, sympy.Piecewise):
        return nodes.Cases(*((_convert(value), _convert(test)) for value, test in node.args))
    if isinstance(node, sympy.hyper):
        return nodes.Call("hyper", *([*map(_convert, row)] for row in (node.ap, node.bq)), _convert(node.argument))
    if isinstance(node, sympy.expint):  # what SymPy makes of uppergamma(0, x), uppergamma(-1, x), ...
        order, x = node.args
        return nodes.times(_convert(x ** (order - 1)), nodes.Call("uppergamma", _convert(1 - order), _convert(x)))
    if isinstance(node, sympy.Ei):  # what it makes of uppergamma(0, 4); ours has no value where they would differ
        return nodes.Minus(nodes.Call("uppergamma", 0, _convert(-node.args[0])))
    if isinstance(node, sympy.core.function.AppliedUndef):
        raise BadInput(f"the function {node.func} has no definition; put its formula in its place")
    if not node.args:
        raise BadInput(f"SymPy's {node} is not a real number that finetti knows")
    return nodes.Call(checked_name(type(node).__name__, len(node.args)), *map(_convert, node.args))


def hyper(upper: Any, lower: Any, argument: Any) -> Formula:
    """The hypergeometric function with every parameter kept; SymPy's drops the -n from `hyper([-n, b], [-n], x)`."""

    def kept(thing: Any) -> Formula:
        return thing if isinstance(thing, sympy.Basic) else as_formula(thing)

    return nodes.Call("hyper", [*map(kept, upper)], [*map(kept, lower)], kept(argument))


def as_sympy(node: Formula) -> Formula:
    """A formula in SymPy's own classes, under SymPy's conventions. Only `hyper` stays ours, where it must."""
    if isinstance(node, nodes.Decimal):
        return node.value
    if not node.args and not isinstance(node, nodes.Condition):
        return node
    parts = [as_sympy(arg) for arg in node.args]
    match node:
        case nodes.Call() if node.name == "hyper":
            return node.func(*parts) if set(parts[1]) & set(parts[2]) else sympy.hyper(*parts[1:])
        case nodes.Call():
            require_writable_call(node.name, parts[1:])
            library = next((ours for ours in (stirling, wright, ngg) if hasattr(ours, node.name)), sympy)
            return getattr(library, node.name)(*parts[1:])
        case nodes.Power():
            require_writable_power(*parts)
            return sympy.Pow(*parts)
        case nodes.Minus():
            return -parts[0]
        case nodes.Over():
            return parts[0] / parts[1]
        case nodes.Entry():
            return sympy.IndexedBase(parts[0])[parts[1]]
        case nodes.Ranged():
            return getattr(sympy, type(node).__name__)(parts[0], tuple(parts[1:]))
        case nodes.Limit():
            return sympy.Limit(*parts[:3], node.side)
        case nodes.Derivative():
            derivative = sympy.Derivative(parts[0], (parts[1], parts[2]))
            return derivative if parts[1] == parts[3] else sympy.Subs(derivative, parts[1], parts[3])
        case nodes.Order() if node.kind == "O":
            return sympy.Order(parts[1], tuple(parts[2:]))
        case nodes.Compare():
            return sympy.Rel(parts[1], parts[2], "==" if node.relation == "=" else node.relation)
        case nodes.Member():
            return sympy.Contains(parts[0], getattr(sympy.S, node.set_name))
    plain = {nodes.Plus: sympy.Add, nodes.Times: sympy.Mul, nodes.Cases: sympy.Piecewise}
    plain |= {ours: theirs for theirs, ours in _CONNECTIVES.items()}
    return plain.get(type(node), node.func)(*parts)
