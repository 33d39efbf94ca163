"""Text to formulas and conditions. Nothing that is read is ever executed."""

import re
from itertools import islice, pairwise
from typing import Any

import sympy
from lark import Token, Tree

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.functions import checked_name
from finetti.symbolic.formula.grammar import MAX_DEPTH, MAX_LENGTH, Source, too_deep
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.pasted import spelled

MAX_DECIMAL_EXPONENT = 100_000
CONSTANTS = {"pi": sympy.pi, "oo": sympy.oo, "EulerGamma": sympy.EulerGamma}
_RANGED = {"Sum": nodes.Sum, "Product": nodes.Product, "Integral": nodes.Integral}
_RELATIONS = {"Eq": "=", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
_CONNECTIVES = {"both": nodes.All, "And": nodes.All, "either": nodes.Some, "Or": nodes.Some}


def is_latex(written: str) -> bool:
    """By what the formula language never has."""
    return re.search(r"[\\{$]|[)\]]_", written) is not None


def parse_formula(written: str) -> Formula:
    if is_latex(written):
        if isinstance(found := parse_statement(written), nodes.Condition):
            raise BadInput("a relation stands where a value is needed")
        return found
    reader = _Reader(written)
    return within_depth(reader.value(reader.single()))


def parse_statement(written: str) -> Formula:
    """A formula, or a relation between formulas."""
    if is_latex(written):
        from finetti.symbolic.manuscript.single import latex_formula

        return within_depth(latex_formula(written))
    reader = _Reader(written)
    tree = reader.single()
    is_relation = tree.data == "relation" or (tree.data == "call" and tree.children[0] in _RELATIONS)
    return within_depth(reader.condition(tree) if is_relation else reader.value(tree))


def parse_conditions(written: str) -> list[Formula]:
    """Conditions separated by commas or semicolons."""
    if is_latex(written):
        from finetti.symbolic.manuscript.single import latex_conditions

        return [*map(within_depth, latex_conditions(written))]
    reader = _Reader(written)
    found = [within_depth(reader.condition(tree)) for tree in reader.source.tree.children]
    for first, second in pairwise(found) if ";" not in written else ():
        both = isinstance(first, nodes.Compare) and isinstance(second, nodes.Compare)
        if (
            both
            and not first.left.free_symbols
            and first.right.is_Symbol
            and second.left.is_Symbol
            and first.relation[0] == second.relation[0]
        ):
            raise BadInput(
                f"{written!r} can be read in two ways; give each symbol its own condition, and part them by ;"
            )
    return found


def usual_limit(size: Formula) -> tuple[Formula, Formula] | None:
    """What O(size) says by itself: n or N grows, and so does x in O(1/x); in O(x^2), x tends to 0."""
    symbols = size.free_symbols
    for name in "nN":
        if sympy.Symbol(name) in symbols or not symbols:
            return sympy.Symbol(name), sympy.oo
    inverted = isinstance(size, nodes.Over) and not size.numerator.free_symbols
    power = size.denominator if inverted else size
    base, exponent = power.args if isinstance(power, nodes.Power) else (power, sympy.S.One)
    if not base.is_Symbol or not all(map(_is_arithmetic, nodes.walk(exponent))):
        return None
    if not (exponent := exponent.doit()).is_comparable:
        return None
    return base, sympy.oo if bool(exponent < 0) != inverted else sympy.S.Zero


def _is_arithmetic(node: Formula) -> bool:
    """Whether it is cheap to work out, as 9^9^9 is not."""
    if isinstance(node, nodes.Call):
        return bool(node.name == "sqrt")
    return not (node.is_Symbol or isinstance(node, nodes.Power | nodes.Binder | nodes.Cases | nodes.Order))


def within_depth(formula: Formula) -> Formula:
    level = [formula]
    for _ in range(MAX_DEPTH + 1):
        level = list({id(arg): arg for node in level for arg in node.args}.values())
    if level:
        raise too_deep()
    return formula


def within_size(formula: Formula) -> Formula:
    """For what a substitution has made, since each can square the size."""
    if next(islice(nodes.walk(within_depth(formula)), MAX_LENGTH, None), None) is not None:
        raise BadInput(f"with its substitutions, the formula has more than {MAX_LENGTH} parts")
    return formula


class _Reader:
    def __init__(self, written: str) -> None:
        self.source = Source(written)

    def error(self, message: str, tree: Any) -> BadInput:
        position = tree.start_pos if isinstance(tree, Token) else getattr(tree.meta, "start_pos", 0)
        return self.source.error(message, position or 0)

    def single(self) -> Any:
        first, *others = self.source.tree.children
        if others:
            advice = "a decimal takes a point, and conditions are given apart from the formula"
            raise self.error(f"one formula was expected, but a second starts here; {advice}", others[0])
        return first

    def value(self, tree: Any) -> Formula:
        parts = tree.children
        match tree.data:
            case "number":
                return self.number(parts[0])
            case "name":
                name = spelled(str(parts[0]))
                return CONSTANTS[name] if name in CONSTANTS else sympy.Symbol(name)
            case "entry":
                return nodes.Entry(self.symbol(Tree("name", parts[:1], tree.meta)), self.value(parts[1]))
            case "sum":
                return self.sum(parts)
            case "term":
                return self.term(parts)
            case "power":
                return nodes.Power(self.value(parts[0]), self.value(parts[1]))
            case "root":
                return nodes.Call("sqrt", self.value(parts[0]))
            case "call":
                return self.call(spelled(str(parts[0])), parts[1:], tree)
            case "group":
                raise self.error("a list stands where a value is needed; group with round brackets", tree)
        raise self.error("a relation or condition stands where a value is needed", tree)

    def number(self, token: Token) -> Formula:
        if token.isdigit():
            return nodes.integer(str(token))
        exponent = token.lower().partition("e")[2]
        if len(exponent) > 12 or abs(int(exponent or 0)) > MAX_DECIMAL_EXPONENT:
            raise self.error(f"a decimal's exponent is limited to {MAX_DECIMAL_EXPONENT}", token)
        return nodes.Decimal(str(token))

    def sum(self, parts: list[Any]) -> Formula:
        for sign in parts[1:]:
            if isinstance(sign, Token) and self.source.text.startswith(("+-", "-+"), sign.start_pos):
                raise self.error("+- or -+ could mean either sign; write each case on its own, or + -", sign)
        terms = [
            nodes.Minus(self.value(part)) if before == "-" else self.value(part)
            for before, part in pairwise([None, *parts])
            if not isinstance(part, Token)
        ]
        return nodes.Plus(*terms) if len(terms) > 1 else terms[0]

    def term(self, parts: list[Any]) -> Formula:
        def joined() -> Formula:
            return nodes.Times(*factors) if len(factors) > 1 else factors[0]

        factors = [self.value(parts[0])]
        for operator, part in zip(parts[1::2], parts[2::2], strict=True):
            if operator == "*":
                factors.append(self.value(part))
            else:
                factors = [nodes.Over(joined(), self.value(part))]
        return joined()

    def symbol(self, tree: Any) -> Formula:
        symbol = self.value(tree) if tree.data == "name" else None
        if symbol is None or not symbol.is_Symbol:
            raise self.error("the name of a variable is needed here", tree)
        return symbol

    def group(self, tree: Any, size: int | None, shape: str) -> list[Any]:
        if tree.data != "group" or size not in (None, len(tree.children)):
            raise self.error(f"expected {shape}", tree)
        return list(tree.children)

    def call(self, name: str, parts: list[Any], tree: Any) -> Formula:
        if name in _RANGED:
            return self.ranged(name, parts, tree)
        match name, parts:
            case "Limit", [body, variable, point, *sides] if len(sides) < 2:
                if sides and sides[0].data != "side":
                    raise self.error("the side of a limit is '+', '-' or '+-'", sides[0])
                side = "".join(c for c in sides[0].children[0] if c in "+-") if sides else "+"
                return nodes.Limit(self.value(body), self.symbol(variable), self.value(point), side)
            case "Derivative", [body, _, *_]:
                return self.derivative(within_depth(self.value(body)), parts[1:])
            case "O" | "o", [size, *limit] if len(limit) < 2:
                return self.order(name, within_depth(self.value(size)), limit, tree)
            case "Subs", [body, variable, point]:
                inner = within_depth(self.value(body))
                return within_size(nodes.substitute(inner, {self.symbol(variable): within_depth(self.value(point))}))
            case "Piecewise", [_, *_]:
                pairs = (self.group(part, 2, "(value, condition)") for part in parts)
                return nodes.Cases(*((self.value(value), self.condition(test)) for value, test in pairs))
            case "Rational", [numerator, denominator]:
                return nodes.Over(self.value(numerator), self.value(denominator))
            case "hyper", [upper, lower, argument]:
                lists = (self.group(part, None, "a list, as in hyper([a, b], [c], x)") for part in (upper, lower))
                return nodes.Call(name, *([self.value(p) for p in row] for row in lists), self.value(argument))
        usage = {
            "Limit": "Limit(f, x, point)",
            "Derivative": "Derivative(f, x) or Derivative(f, x, order)",
            **dict.fromkeys("Oo", f"{name}(size) or {name}(size, (variable, point))"),
            "Subs": "Subs(f, x, point)",
            "Piecewise": "Piecewise((value, condition), ...)",
            "Rational": "Rational(p, q)",
        }
        if name in usage:
            raise self.error(f"expected {usage[name]}", tree)
        try:
            name = checked_name(name, len(parts))
        except BadInput as error:
            raise self.error(str(error), tree) from None
        return nodes.Call(name, *map(self.value, parts))

    def order(self, kind: str, size: Formula, limit: list[Any], tree: Any) -> Formula:
        if limit:
            variable, point = self.group(limit[0], 2, "(variable, point)")
            return nodes.Order(kind, size, self.symbol(variable), self.value(point))
        if not (usual := usual_limit(size)):
            raise self.error(f"say what tends where, as in {kind}(size, (x, 0)) or {kind}(size, (x, oo))", tree)
        return nodes.Order(kind, size, *usual)

    def ranged(self, name: str, parts: list[Any], tree: Any) -> Formula:
        if len(parts) < 2:
            raise self.error(f"expected {name}(f, (variable, lower, upper))", tree)
        body = self.value(parts[0])
        for part in parts[1:]:  # the innermost range comes first, as in SymPy
            variable, lower, upper = self.group(part, 3, "(variable, lower, upper)")
            body = _RANGED[name](body, self.symbol(variable), self.value(lower), self.value(upper))
        return body

    def derivative(self, body: Formula, parts: list[Any]) -> Formula:
        while parts:
            first, *parts = parts
            order = sympy.S.One
            if first.data == "group":
                first, count = self.group(first, 2, "(variable, order)")
                order = self.value(count)
            elif parts and parts[0].data == "number":
                order = self.value(parts.pop(0))
            variable = self.symbol(first)
            if isinstance(body, nodes.Derivative) and variable not in body.free_symbols:
                raise self.error(
                    f"nothing depends on {variable}; for an order, write ({body.variable}, {variable})", first
                )
            body = within_depth(nodes.Derivative(body, variable, order, variable))
        return body

    def condition(self, tree: Any) -> Formula:
        kind, parts = tree.data, tree.children
        if kind in ("call", "name"):
            kind, parts = str(parts[0]), parts[1:]
            if kind in ("True", "False") and not parts:
                return nodes.All() if kind == "True" else nodes.Some()
            if kind in _RELATIONS and len(parts) == 2:
                return nodes.Compare(_RELATIONS[kind], *map(self.value, parts))
        elif kind == "relation":
            sides = pairwise(map(self.value, parts[::2]))
            links = [
                nodes.Compare(relation.replace("==", "="), left, right)
                for relation, (left, right) in zip(parts[1::2], sides, strict=True)
            ]
            return nodes.All(*links) if len(links) > 1 else links[0]
        elif kind == "member":
            if parts[1] not in nodes.SETS:
                raise self.error(f"the sets are {', '.join(nodes.SETS)}; {parts[1]} is none of them", parts[1])
            return nodes.Member(self.value(parts[0]), str(parts[1]))
        if kind in _CONNECTIVES and parts:
            return _CONNECTIVES[kind](*map(self.condition, parts))
        if kind in ("negated", "Not") and len(parts) == 1:
            return nodes.Not(self.condition(parts[0]))
        raise self.error("a condition is needed here, such as x > 0 or n in Naturals", tree)
