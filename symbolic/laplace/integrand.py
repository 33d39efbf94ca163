"""An integral, read as that of G exp(-nH) over a box."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy

from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.laplace.field import Expr

Spot = tuple[Expr, ...]  # a value for each variable


@dataclass(frozen=True)
class Integrand:
    """`factor` holds n and no variable. `original` gives the variables as written, through those of the box."""

    amplitude: Expr
    phase: Expr
    factor: Expr
    variables: tuple[Expr, ...]
    ranges: tuple[tuple[Expr, Expr], ...]
    original: Spot

    def at(self, expression: Expr, spot: Spot) -> Expr:
        """With a limit in place of 0/0."""
        for x, (low, high), value in zip(self.variables, self.ranges, spot, strict=True):
            plain = expression.subs(x, value)
            if plain.has(sympy.nan, sympy.zoo) or value.is_infinite:
                plain = sympy.limit(expression, x, value, "-" if value == high != low else "+")
            expression = plain
        return expression

    def described(self, spot: Spot) -> str:
        return ", ".join(f"{x} = {text(self.at(y, spot))}" for x, y in zip(self.variables, self.original, strict=True))


def layers(integral: Formula) -> list[Formula]:
    """The integral and those directly inside it, from the outermost."""
    return [integral, *layers(integral.body)] if isinstance(integral, nodes.Integral) else []


def read(integral: Formula, large: Formula, symbols: Mapping[Formula, Expr]) -> Integrand:
    """`symbols` gives the parameters their assumptions. A range that moves is mapped to a fixed one."""
    nested = layers(integral)
    table = {**symbols, **{layer.variable: sympy.Symbol(layer.variable.name, real=True) for layer in nested}}
    n = table[large] = sympy.Symbol(large.name, positive=True)
    if nested[-1].body.has(nodes.Binder, nodes.Entry):
        raise OutOfReach("the integrand holds a sum, a product, a limit or an integral; give it in closed form")

    def converted(formula: Formula) -> Expr:
        return as_sympy(formula).xreplace(table)

    variables = tuple(table[layer.variable] for layer in nested)
    if not variables[1:]:
        return _single(converted(integral.body), n, variables[0], converted(integral.lower), converted(integral.upper))
    moves: dict[Expr, Expr] = {}
    ranges, jacobian = [], sympy.S.One
    for x, layer in zip(variables, nested, strict=True):
        low, high = (converted(end).xreplace(moves) for end in (layer.lower, layer.upper))
        if low.has(n) or high.has(n):
            raise OutOfReach(f"the range of {x} depends on {n}; change the variable so that it does not")
        if not (low.has(*variables) or high.has(*variables)):
            moves[x] = x
        elif low.is_infinite or high.is_infinite:
            moves[x], low, high = (high - x if low.is_infinite else low + x), sympy.S.Zero, sympy.oo
        else:
            moves[x], jacobian = sympy.factor(low + (high - low) * x), jacobian * sympy.factor(high - low)
            low, high = sympy.S.Zero, sympy.S.One
        ranges.append((low, high))
    amplitude, phase, factor = _split(converted(nested[-1].body), n, variables)
    if any(x != y for x, y in moves.items()):
        amplitude, phase = (
            _separated(part.xreplace(moves), variables, ranges) for part in (amplitude * jacobian, phase)
        )
    if idle := [x for x in variables if not phase.has(x)]:
        raise BadInput(
            f"the phase does not depend on {idle[0]}, so it has no isolated minimum; "
            "name the variables that it does depend on"
        )
    return Integrand(amplitude, phase, factor, variables, tuple(ranges), tuple(moves.values()))


def _single(body: Expr, n: Expr, x: Expr, low: Expr, high: Expr) -> Integrand:
    """A peak that moves with n, as that of x^n exp(-x), is held still by measuring x in a power of n."""
    found: list[Integrand] = []
    failures = []
    degrees = [power.exp for power in body.atoms(sympy.Pow) if power.base == x and not power.exp.has(n, x)]
    for unit in (sympy.S.One, n, *(n ** (1 / degree) for degree in sorted(degrees, key=str))):
        try:
            if (ends := sympy.Tuple(low / unit, high / unit)).has(n):
                raise OutOfReach(f"the range of {x} depends on {n}; change the variable so that it does not")
            scaled = body if unit == 1 else sympy.factor_terms(body.xreplace({x: unit * x}) * unit)
            amplitude, phase, factor = _split(scaled, n, (x,))
        except OutOfReach as error:
            failures.append(error)
            continue
        found.append(Integrand(amplitude, phase, factor, (x,), (tuple(ends),), (unit * x,)))
        if phase.has(x) and (ends != (0, sympy.oo) or sympy.expand(x * phase.diff(x)).has(x)):
            return found[-1]
    if not found:
        raise failures[0]
    if not found[0].phase.has(x):
        raise BadInput(
            f"the phase does not depend on {x}, so it has no isolated minimum; "
            "name the variables that it does depend on"
        )
    return found[0]


def _split(body: Expr, n: Expr, variables: Sequence[Expr]) -> tuple[Expr, Expr, Expr]:
    amplitude, phase, factor = sympy.S.One, sympy.S.Zero, sympy.S.One
    waiting = [(part, sympy.S.One) for part in sympy.Mul.make_args(body)]
    while waiting:
        part, power = waiting.pop()
        base, exponent = part.as_base_exp()
        exponent *= power
        slope = sympy.diff(exponent, n)
        if not (base.has(n) or exponent.has(n)):
            amplitude *= part**power
        elif not (base.has(*variables) or exponent.has(*variables)):
            factor *= part**power
        elif base.has(n) and (base.is_Mul or base.as_base_exp()[0] != base):
            waiting += [(inner, exponent) for inner in sympy.Mul.make_args(base)]
        elif base.has(n) or slope.has(n):
            raise OutOfReach(
                f"the integrand is not of the form G*exp(-{n}*H) with G and H free of {n}: it holds {part}"
            )
        else:
            phase, amplitude = phase - slope * sympy.log(base), amplitude * base ** exponent.subs(n, 0)
    return amplitude, phase, factor


def _separated(e: Expr, variables: Sequence[Expr], ranges: Sequence[tuple[Expr, Expr]]) -> Expr:
    """After the map to a box, 1 - x - y is (1 - x)(1 - y). Powers and logarithms are taken of each positive factor."""
    if not e.args or not e.has(*variables):
        return e
    if isinstance(e, sympy.log) or e.is_Pow:
        positive = [
            side
            for x, (low, high) in zip(variables, ranges, strict=True)
            for side in (x - low, high - x)
            if not side.has(sympy.oo)
        ]
        rest, parts = sympy.factor(e.args[0]), list[Expr]()
        for side in positive if rest.is_polynomial(*variables) else ():
            while rest.has(*variables) and (quotient := sympy.cancel(rest / side)).is_polynomial(*variables):
                rest, parts = quotient, [*parts, side]
        if parts:
            each = (e.func(part, *e.args[1:]) for part in (rest, *parts))
            return sympy.Mul(*each) if e.is_Pow else sympy.Add(*each)
    return e.func(*(_separated(arg, variables, ranges) for arg in e.args))


def integral_over(body: Formula, variables: Sequence[Formula], facts: Sequence[Formula]) -> Formula:
    """Over the region that linear inequalities give. The first variable is the outermost."""
    excesses = []
    for fact in facts:
        if isinstance(fact, nodes.Member) and fact.set_name == "Reals":
            continue
        if not isinstance(fact, nodes.Compare) or fact.relation in ("=", "!="):
            raise BadInput(f"{text(fact)} does not give a range; write one such as 0 < {variables[0]} < 1")
        if not fact.left.has(sympy.oo) and not fact.right.has(sympy.oo):
            excess = as_sympy(nodes.difference(fact.left, fact.right))
            excesses.append(excess if fact.relation[0] == ">" else -excess)
    for x in reversed(variables):
        ends: dict[int, list[Expr]] = {1: [], -1: []}
        for excess in (excess for excess in excesses if excess.has(x)):
            if not (slope := excess.diff(x)).is_comparable:
                raise BadInput(
                    f"the condition {text(excess)} > 0 is not solved for {x}; write it as {x} > ... or {x} < ..."
                )
            ends[int(sympy.sign(slope))].append(sympy.expand(x - excess / slope))
        low, high = sympy.Max(*ends[1], -sympy.oo), sympy.Min(*ends[-1], sympy.oo)
        if isinstance(low, sympy.Max) or isinstance(high, sympy.Min):
            raise BadInput(f"{x} has two bounds on one side; keep the one that counts, or split the integral")
        if (high - low).is_nonpositive:
            raise BadInput(f"no {x} lies between {text(low)} and {text(high)}")
        implied = [high - low] * ((high - low).has(*variables) and not (high - low).has(sympy.oo))
        excesses = [excess for excess in excesses if not excess.has(x)] + implied
        body = nodes.Integral(body, x, as_formula(low), as_formula(high))
    return body
