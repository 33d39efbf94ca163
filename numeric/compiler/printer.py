"""The printer that `lambdify` is given. It writes calls on an arithmetic `A`, and no text of the user's.

The arithmetic is the first argument of the compiled function, so one printed formula runs on mpmath intervals,
on Arb balls, on complex boxes and under a tracer.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

import sympy
from flint import fmpq

from finetti.numeric.arithmetic.values import INFINITY
from finetti.numeric.calculus.body import Body, Wave
from finetti.numeric.calculus.derivatives import derivative
from finetti.numeric.calculus.integrals import integral
from finetti.numeric.calculus.limits import limit
from finetti.numeric.calculus.ratios import ratio_of
from finetti.numeric.calculus.series import product, summation
from finetti.numeric.functions import (
    elementary,
    gamma,
    hypergeometric,
    incomplete,
    mittag_leffler,
    ngg,
    triangles,
    wright,
)
from finetti.symbolic.errors import BadInput, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.terms import hypergeometric_factors
from finetti.symbolic.formula.waves import majorant, waves

_LIBRARIES = (elementary, gamma, incomplete, hypergeometric, triangles, wright, mittag_leffler, ngg)
_QUOTIENTS = {"tan": ("sin", "cos"), "cot": ("cos", "sin"), "sec": (None, "cos"), "csc": (None, "sin")}
_SITES = count()  # shared, since one evaluation may run several compiled formulas


def _no_case() -> None:
    raise Undefined("no case of a Piecewise applies")


def compiled(formula: Formula, symbols: Sequence[Formula]) -> Callable[..., Any]:
    """A function of an arithmetic and a value for each symbol. A condition compiles to one that gives a bool."""
    printer = Printer(symbols)
    arguments = sympy.symbols(["A", *printer.names.values()])
    try:
        function: Callable[..., Any] = sympy.lambdify(
            arguments, _Opaque(formula), modules=[printer.namespace], printer=printer, use_imps=False, docstring_limit=0
        )
    except (SyntaxError, RecursionError, MemoryError):
        raise BadInput("the formula is nested too deeply to be compiled") from None
    function.__globals__.update(printer.namespace)  # lambdify copied it before the printer had filled it
    return function


class _Opaque:
    """Keeps `lambdify` from walking the tree, or renaming what is in it."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula


class Printer:
    def __init__(self, symbols: Sequence[Formula]) -> None:
        self.names = {symbol: f"x{i}" for i, symbol in enumerate(symbols)}
        self.namespace: dict[str, Any] = {}
        self._known: dict[Any, str] = {}
        self._bound: list[Formula] = []
        self._hoisting = False
        self._counts: Counter[Formula] = Counter()
        self._shared: dict[Formula, str] = {}  # the parts that are sure to have been computed by now, and their names

    def doprint(self, thing: Any) -> str:
        if not isinstance(thing, _Opaque):
            return str(thing)
        self._counts = Counter(nodes.walk(thing.formula))
        return self._print(thing.formula)

    def _refer(self, thing: Any) -> str:
        name = self._known.setdefault(thing, f"c{len(self._known)}")
        self.namespace[name] = thing
        return name

    def _list(self, parts: Sequence[Formula]) -> str:
        return ", ".join(map(self._print, parts))

    def _inputs(self, symbols: set[Formula]) -> str:
        return f"({''.join(sorted(f'{self.names[symbol]}, ' for symbol in symbols))})"

    def _lazy(self, node: Formula) -> str:
        return f"lambda A: {self._apart(node, {})}"

    def _apart(self, node: Formula, shared: dict[Formula, str]) -> str:
        """A part that may not run, or runs later: it uses only what is `shared`, and leaves nothing for others."""
        before, self._shared = self._shared, dict(shared)
        code = self._print(node)
        self._shared = before
        return code

    def _print(self, node: Formula) -> str:
        """A part that stands more than once is computed once. Parts are printed in the order in which they run."""
        if node in self._shared:
            return self._shared[node]
        code = self._code(node)
        if self._counts[node] < 2 or code.isidentifier():
            return code
        self._shared[node] = f"s{next(_SITES)}"
        return f"({self._shared[node]} := {code})"

    def _code(self, node: Formula) -> str:
        if node.is_Symbol:
            return self.names[node]
        if (value := literal(node)) is not None:
            return self._refer(value)
        if not node.args and not isinstance(node, nodes.Condition):
            return (
                self._refer(INFINITY) if node == sympy.oo else f"A.constant({'pi' if node == sympy.pi else 'euler'!r})"
            )
        if self._hoisting and self._bound[-1] not in node.free_symbols and not isinstance(node, nodes.Condition):
            self._hoisting = False
            code = f"A.once({next(_SITES)}, {self._inputs(node.free_symbols)}, {self._lazy(node)})"
            self._hoisting = True
            return code
        match node:
            case nodes.Plus() | nodes.Times() | nodes.Minus() | nodes.Over() | nodes.Power():
                operation = {"Plus": "add", "Times": "mul", "Minus": "neg", "Over": "div", "Power": "pow"}
                return f"A.{operation[type(node).__name__]}({self._list(node.args)})"
            case nodes.Call():
                return self._call(node.name, node.operands)
            case nodes.Entry():
                return f"A.call({self._refer(elementary.entry)}, {self._list(node.args)})"
            case nodes.Cases():
                cases = "".join(f"{self._perhaps(value)} if {self._perhaps(test)} else " for value, test in node.args)
                return f"({cases}{self._refer(_no_case)}())"
            case nodes.Condition():
                return self._condition(node)
            case nodes.Order():
                raise BadInput(f"{node} has no value; it can only end the right side of a claim")
        return self._binder(node)

    def _perhaps(self, node: Formula) -> str:
        return self._apart(node, self._shared)

    def _call(self, name: str, operands: Sequence[Formula]) -> str:
        if name in _QUOTIENTS:
            top, bottom = (self._call(part, operands) if part else self._refer(fmpq(1)) for part in _QUOTIENTS[name])
            return f"A.div({top}, {bottom})"
        if name in ("sin", "cos") and (turns := _over_pi(operands[0])) is not None:
            name, operands = f"{name}_pi", [turns]
        function = next(getattr(library, name) for library in _LIBRARIES if hasattr(library, name))
        if name == "hyper":
            upper, lower, z = operands
            return f"A.call({self._refer(function)}, {len(upper)}, {self._list([*upper, *lower, z])})"
        return f"A.call({self._refer(function)}, {self._list(operands)})"

    def _condition(self, node: Formula) -> str:
        if isinstance(node, nodes.Compare):
            return f"A.compare({node.relation!r}, {self._list(node.args[1:])})"
        if isinstance(node, nodes.Member):
            member = f"A.call({self._refer(elementary.member)}, {self._print(node.element)}, {node.set_name!r})"
            return f"A.compare('>', {member}, {self._refer(fmpq(0))})"
        if isinstance(node, nodes.Not):
            return f"(not {self._print(node.operand)})"
        conjunction = isinstance(node, nodes.All)
        return f"({(' and ' if conjunction else ' or ').join(map(self._perhaps, node.args)) or conjunction})"

    def _function(self, body: Formula, variable: Formula) -> str:
        before = self.names, self._hoisting
        name = f"t{len(self._bound)}"
        self.names, self._hoisting = {**self.names, variable: name}, True
        self._bound.append(variable)
        code = f"lambda A, {name}: {self._apart(body, {})}"
        self._bound.pop()
        self.names, self._hoisting = before
        return code

    def _body(self, node: Formula) -> str:
        body, variable = node.body, node.variable
        fields = [self._function(body, variable)]
        parts = _factors(body)
        groups = {
            "constants": [c for part in parts if variable in part.free_symbols for c in constants(part, {variable})],
            "factors": [part for part in parts if variable not in part.free_symbols],
        }
        for field, group in groups.items():
            fields.append(f"{field}=({''.join(f'{self._lazy(constant)}, ' for constant in dict.fromkeys(group))})")
        if isinstance(node, nodes.Sum | nodes.Integral):
            listed = (
                f"{self._refer(Wave)}({self._function(size, variable)}, {self._function(phase, variable)}, {sine}), "
                for size, phase, sine in waves(body, variable)
            )
            fields.append(f"waves=({''.join(listed)})")
            if (bound := majorant(body, variable)) is not None:
                fields.append(f"majorant={self._function(bound, variable)}")
        fields.append(
            f"closed={not any(_is_infinite(part) and variable in part.free_symbols for part in nodes.walk(body))}"
        )
        if isinstance(node, nodes.Sum | nodes.Product):
            fixed = not set(self._bound) & (node.lower.free_symbols | node.upper.free_symbols)
            fields.append(f"fixed={fixed}, site={next(_SITES)}, inputs={self._inputs(body.free_symbols - {variable})}")
        if isinstance(node, nodes.Sum) and (factors := hypergeometric_factors(body, variable)):
            listed = (
                f"({kind!r}, {power}, {self._apart(slope, {})}, {self._apart(rest, {})})"
                for kind, power, slope, rest in factors
            )
            fields.append(f"ratio={self._refer(partial)}({self._refer(ratio_of)}, lambda A: [{', '.join(listed)}])")
        return f"{self._refer(Body)}({', '.join(fields)})"

    def _binder(self, node: Formula) -> str:
        routine: Callable[..., Any]
        match node:
            case nodes.Integral():
                routine, rest = integral, f"{self._lazy(node.lower)}, {self._lazy(node.upper)}"
            case nodes.Limit():
                routine, rest = limit, f"{self._lazy(node.point)}, {node.side!r}"
            case nodes.Derivative():
                known = by_rules(node)
                function = None if known is None else self._function(known, node.variable)
                routine, rest = derivative, f"{self._lazy(node.point)}, {self._print(node.order)}, {function}"
            case _:
                routine, rest = (summation if isinstance(node, nodes.Sum) else product, self._list(node.args[2:]))
        return f"A.run({self._refer(routine)}, {self._body(node)}, {rest})"


def literal(node: Formula) -> Any:
    """The value of a written number such as 3, -2.5 or 1/3; else None."""
    if isinstance(node, nodes.Decimal):
        node = node.value
    if node.is_Rational:
        return fmpq(node.p, node.q)
    if isinstance(node, nodes.Minus) and (size := literal(node.operand)) is not None:
        return -size
    if isinstance(node, nodes.Over) and all(arg.is_Integer for arg in node.args) and node.denominator != 0:
        return fmpq(node.numerator.p, node.denominator.p)
    return None


def _over_pi(node: Formula) -> Formula | None:
    """The formula divided by pi, if pi is a factor of it as written."""
    if node == sympy.pi:
        return sympy.S.One
    if isinstance(node, nodes.Plus):
        parts = [_over_pi(term) for term in node.args]
        return None if any(part is None for part in parts) else nodes.Plus(*parts)
    if isinstance(node, nodes.Times | nodes.Minus | nodes.Over):
        for i, factor in enumerate(node.args[:1] if isinstance(node, nodes.Over) else node.args):
            if (rest := _over_pi(factor)) is not None:
                return node.func(*node.args[:i], rest, *node.args[i + 1 :])
    return None


def _is_infinite(node: Formula) -> bool:
    """Whether the node is computed by a limiting process."""
    if isinstance(node, nodes.Sum | nodes.Product):
        return bool(node.lower.has(sympy.oo) or node.upper.has(sympy.oo))
    return isinstance(node, nodes.Binder)


def _factors(node: Formula) -> list[Formula]:
    if isinstance(node, nodes.Times | nodes.Over | nodes.Minus):
        return [factor for arg in node.args for factor in _factors(arg)]
    return [node]


def constants(node: Formula, bound: set[Formula]) -> list[Formula]:
    """The largest parts without a bound variable."""
    if isinstance(node, sympy.Expr) and not isinstance(node, nodes.Condition) and not node.free_symbols & bound:
        return [node]
    if isinstance(node, nodes.Binder):
        outside = [part for arg in node.args[2:] for part in constants(arg, bound)]
        return constants(node.body, bound | {node.variable}) + outside
    args = node.args[1:] if isinstance(node, nodes.Entry) else node.args
    return [part for arg in args for part in constants(arg, bound)]
