"""Arrows, equivalences, expansions that end in dots and rounded decimals, as equations and inequalities."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import sympy

from finetti.symbolic.claims.domain import Domain, counts
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.manuscript.statements import trimmed
from finetti.symbolic.manuscript.tokens import Token, Unreadable

Approach = tuple[Formula, Formula]

NO_CLAIM = {
    "random": "it is an equality in law, or a convergence of random variables",
    "to": r"it is a limit that does not say what tends where, as \quad n \to \infty would",
    "sim": r"it gives a law, or an equivalence without its limit, such as \quad n \to \infty",
    "approx": "it is an approximation",
    "!=": "it says that two things differ",
}
SIZES = ("n", "N")
_SMALL = ("x", "z", "t", "h", "epsilon", "varepsilon")
_MAX_POWER = 100  # of a term of an expansion


def composed(relations: Sequence[str]) -> str | None:
    """What a run of links says of its ends."""
    kinds = set(relations) - {"="}
    if len(relations) == 1 or not kinds:
        return relations[0]
    return next((min(kinds, key=len) for way in ({"<", "<="}, {">", ">="}) if kinds <= way), None)


def without_dots(side: list[Token]) -> tuple[list[Token], bool]:
    """Without the dots of 0.577... or of 1 + x + ..., and whether terms are left out."""
    if side[-1].value != r"\dots" or not (rest := trimmed(side[:-1])):
        return side, False
    if rest[-1].kind == "NUM" and "." in rest[-1].value:
        return rest, False
    if rest[-1].kind != "SIGN":
        return side, False
    while rest and rest[-1].kind == "SIGN":
        rest = trimmed(rest[:-1])
    return rest, True


def growing(relation: str, sides: Sequence[Formula], mentioned: Sequence[Approach]) -> Approach:
    """The limit of an arrow or an equivalence that states none: one from the text beside it, or else n -> oo."""
    for variable, point in (*mentioned, *((sympy.Symbol(name), sympy.oo) for name in SIZES)):
        stays = relation == "to" and variable in sides[1].free_symbols
        if variable in sides[0].free_symbols and not sides[0].is_Symbol and not stays:
            return variable, point
    raise Unreadable(NO_CLAIM[relation])


def as_limit(relation: str, sides: Sequence[Formula], variable: Formula, point: Formula) -> list[Formula]:
    body, value = sides if relation == "to" else (nodes.Over(*sides), sympy.S.One)
    if variable in value.free_symbols or variable not in body.free_symbols:
        raise Unreadable(f"it does not show how it depends on {variable}, or its limit depends on it too")
    return [nodes.Limit(body, variable, point, "+" if nodes.is_infinite(point) else "+-"), value]


def in_limit(order: Formula, mentioned: Sequence[Approach]) -> Formula:
    """The O or o in the limit that the text gives for its variable, if it gives one."""
    points = (point for variable, point in mentioned if variable == order.variable)
    return order.func(*order.args[:-1], next(points, order.point))


def without_remainder(sides: Sequence[Formula]) -> Formula | None:
    """The A of A + O(f) = B + O(g). If A = B + O(g) fails, so does that."""
    terms = sides[0].args if isinstance(sides[0], nodes.Plus) and sides[1].has(nodes.Order) else ()
    kept = [term for term in terms if not isinstance(term, nodes.Order)]
    if not kept or len(kept) == len(terms):
        return None
    return nodes.Plus(*kept) if kept[1:] else kept[0]


def one_sided(formula: Formula, conditions: Sequence[Formula]) -> Formula:
    """Where x > 0, a limit at 0 is taken from above."""
    facts, table = Domain(tuple(conditions)).facts(), {}
    for limit in formula.atoms(nodes.Limit):
        for side, ends in (("+", (limit.point, limit.variable)), ("-", (limit.variable, limit.point))):
            orders = [nodes.Compare(r, *ends) for r in ("<", "<=")]
            orders += [nodes.Compare(r, *ends[::-1]) for r in (">", ">=")]
            if limit.side == "+-" and any(order in facts for order in orders):
                table[limit] = nodes.Limit(limit.body, limit.variable, limit.point, side)
    return nodes.replaced(formula, table)


def remainders(terms: Formula, stated: Approach | None) -> list[Formula]:
    """The o(...) that dots after these terms may stand for: in each limit in which the terms fall off as powers."""
    symbols = sorted(terms.free_symbols, key=lambda s: (s.name not in SIZES, s.name not in _SMALL, s.name))
    approaches = [stated] if stated else [(s, point) for s in symbols for point in (sympy.S.Zero, sympy.oo)]
    found = []
    for variable, point in approaches if isinstance(terms, nodes.Plus) else ():
        if point == sympy.oo or (point == 0 and variable.name not in SIZES and not counts(variable, terms)):
            powers = [*_powers(terms.args, variable, point)]
            steps = [(b - a) * (1 if point == 0 else -1) for a, b in pairwise(powers)]
            if len(powers) == len(terms.args) and min(steps) >= 0 and steps[-1] > 0:
                found.append(nodes.Order("o", nodes.Power(variable, sympy.Integer(powers[-1])), variable, point))
    if not found:
        raise Unreadable("it has dots, and the terms before them do not fall off as powers of one symbol")
    return found


def _powers(terms: Sequence[Formula], variable: Formula, point: Formula) -> Iterator[int]:
    """The leading power of each term, as long as they are rational in the variable."""
    for term in terms:
        exponents = (abs(number) for power in term.atoms(nodes.Power) for number in power.atoms(sympy.Integer))
        if term.has(nodes.Binder) or max(exponents, default=0) > _MAX_POWER:
            return
        if (value := term.doit()) == 0 or not value.is_rational_function(variable):
            return
        above, below = (sympy.Poly(part, variable).monoms()[-1 if point == 0 else 0] for part in value.as_numer_denom())
        yield above[0] - below[0]


def as_rounded(sides: Sequence[Formula]) -> list[Formula] | None:
    """The sides of a < that says: the decimal on one side is off by less than its last place."""
    decimals = [
        side for side in sides if isinstance(nodes.minus(side), nodes.Decimal) or isinstance(side, nodes.Decimal)
    ]
    if len(decimals) != 1:
        return None
    places = len(text(decimals[0]).partition(".")[2])
    return [nodes.Call("Abs", nodes.Plus(sides[0], nodes.Minus(sides[1]))), nodes.Decimal(f"1e-{places}")]
