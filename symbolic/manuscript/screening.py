"""Relations that are not meant to hold throughout their domain: definitions, constraints and equations to solve."""

import re
from collections.abc import Sequence

import sympy

from finetti.symbolic.claims.domain import Domain, counts
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.manuscript.tokens import Unreadable

MAY_BE_POSED = "it may be a condition, or an equation to solve; a 'given' comment marks it as a claim"

_POSES = re.compile(
    r"\b(solv(e|es|ed|ing)|solutions?|roots?|zeros? of|fixed point|system|such that|suppos\w+|assum\w+|conditions?"
    r"|constraints?|iff|provided|subject to|unless|requir\w+|equat(e|ing)|(determined|defined) (implicitly )?by"
    r"|for which|(likelihood|estimating|score) equations?|(if|when|whenever)(?=\W*$))\b"
)
_HEDGES = re.compile(
    r"\b(sufficiently|eventually|approximately|provided|for some|up to|leading order|(large|small) enough"
    r"|(large|small|even|odd)(?= (\$|\\\(|integer|values))|(?<=[$)] )(is )?(large|small|even|odd)|converges?(?=\W*$))\b"
)
_CONCLUDES = re.compile(r"\b(then|we (\w+ )?(have|get|obtain|find|see)|one (has|gets)|gives?|yields?|follows|shows)\b")
_NARROWS = re.compile(
    r"\b(if|when\w*|for|where|with|even|odd|integers?|whole|prime|large|small|some|positive|negative|non\w+|unless|only"
    r"|except|provided|otherwise|else|or|not|case|as|at|on|mod\w*|up to|near|const\w*|approx\w*|[b-z])\b"
)


def hedge(lead_in: str, follow_up: str) -> str:
    """A doubt, if the sentence around a display poses it as a problem, or narrows it in words."""
    lead_in, follow_up = (" ".join(part.lower().split()) for part in (lead_in, follow_up))
    if _POSES.search(_CONCLUDES.split(lead_in)[-1]):
        return MAY_BE_POSED
    found = _HEDGES.search(lead_in) or _HEDGES.search(follow_up)
    return f"the text says {found[0]!r}; a 'given' comment says which domain is meant" if found else ""


def narrows(remark: str) -> bool:
    return bool(_NARROWS.search(remark.lower()))


def refuse_definitions(relation: str, sides: Sequence[Formula], stated: Sequence[Formula], annotated: bool) -> None:
    """Raises for what plainly defines or restricts its symbols."""
    left, right = (side.free_symbols for side in sides)
    declared = {symbol for fact in stated for symbol in fact.free_symbols}
    is_tied = annotated and any(fact.free_symbols & left and fact.free_symbols & right for fact in stated)
    for side, others in zip(sides, (right, left), strict=True):
        is_alone = side.is_Symbol and side not in others and not (is_tied and relation != "=")
        is_bounded = side.is_Symbol and relation != "=" and others - declared - {side} and not annotated
        if is_alone or is_bounded or isinstance(side, nodes.Entry):
            raise Unreadable(f"it defines {text(side)}" if relation == "=" else f"it is a condition on {text(side)}")
    if left and right and not left & right and not is_tied and not sides[1].has(nodes.Order):
        raise Unreadable("its two sides have no symbol in common")
    is_linear = not sympy.Tuple(*sides).has(nodes.Call, nodes.Power, nodes.Times, nodes.Over, nodes.Binder, nodes.Order)
    if bool(left) != bool(right) and is_linear and not annotated:
        raise Unreadable("it is a condition on its symbols")


def looks_posed(relation: str, sides: Sequence[Formula]) -> bool:
    """Like x e^x = 1, like x = 1 - e^(-2x), or with a symbol on each side that the other lacks."""
    left, right = (side.free_symbols for side in sides)
    whole = sympy.Tuple(*sides)
    if whole.has(nodes.Order):
        return False
    if bool(left) != bool(right):  # a sum that is 0 or 1 is more likely an identity
        is_total = whole.has(nodes.Sum, nodes.Product, nodes.Integral) and any(side in (0, 1) for side in sides)
        return not (is_total or whole.has(nodes.Limit) or any(map(nodes.is_infinite, sides)))
    return (relation == "=" and any(side.is_Symbol for side in sides)) or bool(left - right and right - left)


def refuse_complex(whole: Formula, stated: Sequence[Formula]) -> None:
    unit = sympy.Symbol("i")
    is_free = unit in whole.free_symbols and not any(unit in fact.free_symbols for fact in stated)
    in_exponent = any(call.name == "exp" and call.has(unit) for call in whole.atoms(nodes.Call))
    if is_free and (in_exponent or whole.has(nodes.Power(unit, 2))) and not counts(unit, whole):
        raise Unreadable("its i may be the imaginary unit, and only real numbers are checked")


def constants(relation: str, sides: Sequence[Formula], stated: Sequence[Formula]) -> list[Formula]:
    """Letters such as C, on one side only, of which no more is said than their sign."""
    names = r"C(prime|star)*\d*" if relation == "=" else r"[CcKM](prime|star)*\d*"
    signs = (sympy.S.Zero, sympy.oo)
    facts = [fact for fact in Domain(tuple(stated)).facts() if not any(end in fact.args for end in signs)]
    lopsided = (sides[0].free_symbols ^ sides[1].free_symbols) - {s for fact in facts for s in fact.free_symbols}
    return sorted((symbol for symbol in lopsided if re.fullmatch(names, symbol.name)), key=str)


def may_be_rounded(sides: Sequence[Formula]) -> bool:
    """A decimal such as 0.5 or 1.25 beside symbols is taken as exact."""
    whole = sympy.Tuple(*sides)
    exact = r"\d*\.(0|5|25|75)" if whole.free_symbols else ""
    return any(not re.fullmatch(exact, text(decimal)) for decimal in whole.atoms(nodes.Decimal))
