"""The tree of a formula: SymPy expressions that never rewrite themselves.

SymPy's own classes reorder terms, cancel `x/x` and drop parameters of `hyper`, also on `subs` and on
unpickling. These keep what the author wrote. The leaves are SymPy's: a `Symbol` without assumptions, an
`Integer` from 0 up, `pi`, `oo` and `EulerGamma`.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeAlias

import sympy
from sympy.core.symbol import Str

Formula: TypeAlias = Any  # a Node or a leaf; SymPy has no types to say so


class Node(sympy.Expr):
    """The base of the tree. Python strings, integers and lists among the arguments are wrapped."""

    __slots__ = ("_free",)
    is_commutative = True

    def __new__(cls, *args: Any) -> Self:
        node: Self = sympy.Expr.__new__(cls, *map(_wrap, args))
        node._free = None
        return node

    @property
    def free_symbols(self) -> set[Formula]:
        """Found once, since a node never changes."""
        if self._free is None:
            self._free: frozenset[Formula] | None = frozenset(self._find_free())
        return {*self._free}

    def _find_free(self) -> set[Formula]:
        return set[Formula]().union(*(arg.free_symbols for arg in self.args))

    def _sympystr(self, printer: object) -> str:
        from finetti.symbolic.formula.text import text

        return text(self)

    def _latex(self, printer: object) -> str:
        from finetti.symbolic.latex.printer import formula_latex

        return formula_latex(self)

    def doit(self, **hints: Any) -> Formula:
        """The same formula in SymPy's own classes, which SymPy is then free to rewrite."""
        from finetti.symbolic.formula.convert import as_sympy

        return as_sympy(self)


def _wrap(arg: Any) -> Formula:
    if isinstance(arg, sympy.Basic):
        return arg
    if isinstance(arg, str):
        return Str(arg)
    if isinstance(arg, list | tuple):
        return sympy.Tuple(*map(_wrap, arg))
    return sympy.sympify(arg, strict=True)


def _argument(position: int) -> Any:
    return property(lambda node: node.args[position])


def _word(position: int) -> Any:
    return property(lambda node: node.args[position].name)


class Decimal(Node):
    """`Decimal("2.50")`: an exact number that keeps its spelling."""

    spelling = _word(0)

    @property
    def value(self) -> Formula:
        mantissa, _, exponent = self.spelling.lower().partition("e")
        whole, _, fraction = mantissa.partition(".")
        return integer(whole + fraction) * sympy.Integer(10) ** (int(exponent or 0) - len(fraction))


class Plus(Node):
    """Terms in the author's order. `a - b` is `Plus(a, Minus(b))`."""


class Minus(Node):
    operand = _argument(0)


class Times(Node):
    """Factors in the author's order."""


class Over(Node):
    numerator, denominator = _argument(0), _argument(1)


class Power(Node):
    base, exponent = _argument(0), _argument(1)


class Call(Node):
    """`Call("rf", x, n)`. The first two operands of `hyper` are tuples."""

    name = _word(0)

    @property
    def operands(self) -> tuple[Formula, ...]:
        return tuple(self.args[1:])


class Entry(Node):
    """`n[i]`: one of an indexed family of symbols."""

    family, index = _argument(0), _argument(1)


class Cases(Node):
    """`Piecewise`: pairs of a value and a condition, of which the first that holds counts."""


class Order(Node):
    """`Order("O", size, variable, point)`, or with "o": a remainder, as the variable nears the point."""

    kind, size, variable, point = _word(0), _argument(1), _argument(2), _argument(3)


class Condition(Node):
    """Something true or false."""


class Compare(Condition):
    """`Compare("<", a, b)`, with one of `=`, `!=`, `<`, `<=`, `>`, `>=`."""

    relation, left, right = _word(0), _argument(1), _argument(2)


class Member(Condition):
    """`Member(n, "Naturals")`, with a key of `SETS`."""

    element, set_name = _argument(0), _word(1)


class All(Condition):
    """A conjunction. `All()` is true."""


class Some(Condition):
    """A disjunction. `Some()` is false."""


class Not(Condition):
    operand = _argument(0)


# The least member of each set of integers, if it has one.
INTEGER_SETS = {"Naturals": 1, "Naturals0": 0, "Integers": None}
SETS = (*INTEGER_SETS, "Reals")

# The signs of left - right under which each relation holds.
RELATIONS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


class Binder(Node):
    """A node whose `variable` is bound in its `body`, and not in its other arguments."""

    body, variable = _argument(0), _argument(1)

    def _find_free(self) -> set[Formula]:
        inside: set[Formula] = self.body.free_symbols - {self.variable}
        return inside.union(*(arg.free_symbols for arg in self.args[2:]))

    def _eval_subs(self, old: Formula, new: Formula) -> Formula:
        outside = [arg._subs(old, new) for arg in self.args[2:]]
        if self.variable in old.free_symbols or not self.body.has(old):
            return self.func(self.body, self.variable, *outside)
        body, variable = self.avoiding(new.free_symbols)
        return self.func(body._subs(old, new), variable, *outside)

    def avoiding(self, taken: set[Formula]) -> tuple[Formula, Formula]:
        """The body and its variable, renamed if a symbol of `taken` would be captured."""
        if self.variable not in taken:
            return self.body, self.variable
        variable = fresh(self.variable.name, taken | self.body.atoms(sympy.Symbol))
        return substitute(self.body, {self.variable: variable}), variable


class Ranged(Binder):
    """`(body, variable, lower, upper)`."""

    lower, upper = _argument(2), _argument(3)


class Sum(Ranged):
    pass


class Product(Ranged):
    pass


class Integral(Ranged):
    pass


class Limit(Binder):
    """`(body, variable, point, side)`, where the side is `+`, `-` or `+-`."""

    point, side = _argument(2), _word(3)


class Derivative(Binder):
    """`(body, variable, order, point)`. The point is the variable itself until something is put for it."""

    order, point = _argument(2), _argument(3)


def integer(digits: str) -> Formula:
    """Python's `int` refuses more than 4300 digits; FLINT does not."""
    from flint import fmpz

    return sympy.Integer(int(fmpz(digits)))


def number(value: Any) -> Formula:
    """A rational (anything with a numerator and a denominator) as the parser would build it."""
    p, q = int(value.numerator), int(value.denominator)
    size = sympy.Integer(abs(p)) if q == 1 else Over(abs(p), q)
    return Minus(size) if p < 0 else size


def plus(*terms: Formula) -> Formula:
    kept = [term for term in terms if term != 0]
    return Plus(*kept) if len(kept) > 1 else kept[0] if kept else sympy.S.Zero


def times(*factors: Formula) -> Formula:
    if any(factor == 0 for factor in factors):
        return sympy.S.Zero
    kept = [factor for factor in factors if factor != 1]
    return Times(*kept) if len(kept) > 1 else kept[0] if kept else sympy.S.One


def minus(operand: Formula) -> Formula:
    return operand.operand if isinstance(operand, Minus) else operand if operand == 0 else Minus(operand)


def shifted(formula: Formula, step: int) -> Formula:
    """`formula + step`, merged with an integer that ends the formula."""
    *head, last = formula.args if isinstance(formula, Plus) else (formula,)
    if last.is_Integer:
        return plus(*head, number(int(last) + step))
    if isinstance(last, Minus) and last.operand.is_Integer:
        return plus(*head, number(step - int(last.operand)))
    return plus(*head, last, number(step))


def fresh(stem: str, taken: set[Formula]) -> Formula:
    names = {symbol.name for symbol in taken}
    candidates = (stem, *(f"{stem}{i}" for i in range(1, len(names) + 2)))
    return sympy.Symbol(next(name for name in candidates if name not in names))


def substitute(formula: Formula, values: Mapping[Formula, Formula]) -> Formula:
    """Put values for free symbols, all at once and without capture."""
    if formula.is_Symbol:
        return values.get(formula, formula)
    if isinstance(formula, Binder):
        free = formula.body.free_symbols - {formula.variable}
        inner = {symbol: value for symbol, value in values.items() if symbol in free}
        body, variable = formula.avoiding(set().union(*(value.free_symbols for value in inner.values())))
        outside = (substitute(arg, values) for arg in formula.args[2:])
        return formula.func(substitute(body, inner), variable, *outside)
    return formula.func(*(substitute(arg, values) for arg in formula.args)) if formula.args else formula


def walk(formula: Formula) -> Iterator[Formula]:
    """Every node, parents first and left to right."""
    stack = [formula]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.args))


def exposed(formula: Formula) -> Iterator[Formula]:
    """Every node that is not in the body of a binder, parents first."""
    yield formula
    for arg in formula.args[2:] if isinstance(formula, Binder) else formula.args:
        yield from exposed(arg)


def replaced(formula: Formula, table: Mapping[Formula, Formula]) -> Formula:
    """With some of its exposed nodes exchanged for others."""
    if formula in table or not formula.args:
        return table.get(formula, formula)
    kept = 2 * isinstance(formula, Binder)
    return formula.func(*formula.args[:kept], *(replaced(arg, table) for arg in formula.args[kept:]))


def is_infinite(end: Formula) -> bool:
    return end in (sympy.oo, Minus(sympy.oo))


def body_at(binder: Formula, point: Formula) -> Formula:
    return substitute(binder.body, {binder.variable: point})


def difference(left: Formula, right: Formula) -> Formula:
    return plus(left, minus(right))


def families(formula: Formula) -> set[Formula]:
    """The symbols that are indexed somewhere in the formula."""
    return {node.family for node in walk(formula) if isinstance(node, Entry)}
