"""Sums, products, integrals, limits and derivatives: what they bind, and how far to the right they reach."""

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.grammar import Chain, Factor, Items, Sum, Term, term_of, walk
from finetti.symbolic.manuscript.tokens import Unreadable

if TYPE_CHECKING:
    from finetti.symbolic.manuscript.reader import Reader

Range = tuple[Formula, Formula, Formula]
Read = tuple[Formula, Term]

_D = ("d", r"\d", r"\dd", "bfd", r"\partial")
_BIG = (r"\sum", r"\prod", r"\int", r"\lim")


def is_operator(factor: Factor) -> bool:
    return factor.is_name(*_BIG) or _is_derivative(factor)


def read(term: Term, reader: "Reader") -> Read | None:
    """An operator at the start of the term with its operand, and the factors beyond its reach."""
    first = term[0]
    if first.is_name(*_BIG) and any(mark not in "_^" for mark, _ in first.posts):
        raise Unreadable(f"{first.value} has a mark of no known meaning")
    if first.is_name(r"\sum", r"\prod"):
        return _series(first, term[1:], reader)
    if first.is_name(r"\int"):
        return _integral(first, term[1:], reader)
    if first.is_name(r"\lim"):
        variable, point, side = approach(first.script("_") or Items(), reader)
        body, rest = _reach(first, term[1:])
        with reader.binding(variable):
            return nodes.Limit(reader.term(body), variable, point, side), rest
    if _is_derivative(first) and not (first.value == "D" and sympy.Symbol("D") in reader.declared):
        return _derivative(first, term[1:], reader) if reader.wary or first.value != "D" or term[1:] else None
    return None


def _letters(operator: Factor) -> set[str]:
    """The names that its subscript may bind."""
    chains = (operator.script("_") or Items()).chains
    sides = [s for c in chains for s in (c.sides[1:-1] if len(c.sides) > 2 else c.sides[:1])]
    sides = sides if any(f.kind == "NAME" for s in sides for f in term_of(s)) else [chains[0].sides[-1]]
    return {term[0].value for side in sides if len(term := term_of(side)) == 1}


def _mentions(term: Term, letters: set[str]) -> bool:
    """Whether one of them stands there, other than under an operator that binds it anew."""
    for i, factor in enumerate(term):
        if factor.is_name(*letters):
            return True
        if factor.is_name(*_BIG) and (own := _letters(factor) & letters) and factor.value != r"\int":
            return _mentions(term[i + 1 :], letters - own)
        for items in (*factor.parts, *(items for _, items in factor.posts)):
            if any(_mentions(inner, letters) for c in items.chains for side in c.sides for _, inner in side):
                return True
    return False


def _reach(operator: Factor, term: Term) -> tuple[Term, Term]:
    """To the end of the term, but not over another operator that divides it or binds the same letter."""
    letters = _letters(operator)
    for i, factor in enumerate(term):
        if i and factor.is_name(*_BIG) and not _mentions(term[i:], letters) and not term[i - 1].is_name(*_BIG):
            if term[i - 1].kind == "OP" and term[i - 1].value == "/":
                return term[: i - 1], term[i - 1 :]
            if _letters(factor) & letters and factor.value != r"\int":
                cut = i - (term[i - 1].kind == "OP")
                return term[:cut], term[cut:]
    return term, ()


def refuse_overreach(term: Term, later: Sum, reader: "Reader") -> None:
    """In the sum over j of a + j, the second j is either bound or a slip."""
    for factor in term:
        if factor.is_name(r"\sum", r"\prod", r"\lim") and any(_mentions(rest, _letters(factor)) for _, rest in later):
            raise Unreadable(
                f"the variable of {factor.value} stands in a later term too; put brackets round its operand"
            )


def _series(operator: Factor, term: Term, reader: "Reader") -> Read:
    ranges = _ranges(operator, reader)
    body, rest = _reach(operator, term)
    if operator.value == r"\prod":
        letters = _letters(operator)
        starts, left = [], body
        with reader.binding(*(variable for variable, _, _ in ranges)):
            while left and not starts[200:]:
                starts.append(len(body) - len(left))
                left = (
                    left[1:] if left[0].kind in ("OP", "EVAL") else () if is_operator(left[0]) else _after(left, reader)
                )
        cut = next((i for i in starts if _mentions(body[:i], letters) and not _mentions(body[i:], letters)), 0)
        if cut and reader.usually("a product as ending with the last factor that holds its index"):
            body, rest = body[:cut], (*body[cut:], *rest)
    with reader.binding(*(variable for variable, _, _ in ranges)):
        value = reader.term(body)
    for variable, lower, upper in reversed(ranges):
        value = (nodes.Sum if operator.value == r"\sum" else nodes.Product)(value, variable, lower, upper)
    return value, rest


def _after(term: Term, reader: "Reader") -> Term:
    """The factors after the first unit. Only a name can take more than itself."""
    return reader.unit(term)[1] if term[0].kind == "NAME" else term[1:]


def _ranges(operator: Factor, reader: "Reader") -> list[Range]:
    """From the outermost."""
    below, above = operator.script("_") or Items(), operator.script("^")
    *heads, last = below.chains
    sides, relations = last.sides, last.relations
    if not relations or any(head.relations for head in heads) or {*below.separators} - {","}:
        raise Unreadable(f"the range of {operator.value} is not written out, as in j = 0 to n")
    upper = above and reader.value(above)

    def variable(side: Sum) -> Formula:
        if len(term := term_of(side)) != 1:
            raise Unreadable(f"the range of {operator.value} is not one of a single index")
        return reader.variable(term[0])

    def bound(side: Sum, relation: str, way: int) -> Formula:
        return reader.sum(side) if "=" in relation else nodes.shifted(reader.sum(side), way)

    if {*relations} <= {">", ">="} and len(relations) > 1:
        sides, relations = sides[::-1], tuple(r.replace(">", "<") for r in relations[::-1])
    if len(relations) == 1 and relations[0] in ("=", ">", ">="):
        if upper is None and relations[0] == "=":
            raise Unreadable(f"{operator.value} has no upper limit")
        indices = [variable(side) for side in (*(head.sides[0] for head in heads), sides[0])]
        return [(index, bound(sides[1], relations[0], 1), sympy.oo if upper is None else upper) for index in indices]
    if len(relations) == 1 and relations[0] == "in" and not heads and upper is None:
        from finetti.symbolic.manuscript.conditions import integer_range

        return [(variable(sides[0]), *integer_range(sides[1], reader))]
    if not {*relations} <= {"<", "<="} or heads or upper is not None or len(relations) < 2:
        raise Unreadable(f"the range of {operator.value} is not one from a lower to an upper limit")
    indices, lower = [*map(variable, sides[1:-1])], bound(sides[0], relations[0], 1)
    uppers = [bound(side, relation, -1) for side, relation in zip(sides[2:], relations[1:], strict=True)]
    return [(index, lower, end) for index, end in zip(indices, uppers, strict=True)][::-1]


def approach(script: Items, reader: "Reader") -> tuple[Formula, Formula, str]:
    """The variable, the point and the side of x \\to 0^+."""
    (chain, *others), sides = script.chains, {"to": "+-", "down": "+", "up": "-"}
    if len(script.term) == 1 and script.term[0].is_name(*"nNmk"):
        return reader.variable(script.term[0]), sympy.oo, "+"
    if (
        others
        or len(chain.relations) != 1
        or chain.relations[0] not in sides
        or len(term_of(chain.sides[0])) != 1
        or not chain.sides[1]
    ):
        raise Unreadable(r"a limit is not of the form x \to a")
    side, (*front, (sign, term)) = sides[chain.relations[0]], chain.sides[1]
    if term and term[-1].posts and (mark := term[-1].posts[-1][1].chains[0].sides[0]) in ((("+", ()),), (("-", ()),)):
        side, term = mark[0][0], (*term[:-1], replace(term[-1], posts=term[-1].posts[:-1]))
    point = reader.sum((*front, (sign, term)))
    return reader.variable(term_of(chain.sides[0])[0]), point, "+" if nodes.is_infinite(point) else side


def _differential(term: Term, i: int) -> bool:
    return (
        term[i].is_name(*_D[:4])
        and not term[i].posts
        and bool(term[i + 1 :])
        and term[i + 1].kind == "NAME"
        and not term[i + 1].is_name(*_BIG, *_D[1:])
    )


def _in_numerator(factor: Factor) -> list[int]:
    top = factor.parts[0].term if factor.value == "frac" and not _is_derivative(factor) and not factor.posts else ()
    return [] if any(f.is_name(r"\int") for f in top) else [i for i in range(len(top)) if _differential(top, i)]


def _own_differential(term: Term) -> tuple[int, int] | None:
    """Its place, and its place in the numerator there or -1. Integrals further right take theirs first."""
    inner = 0
    for i, factor in enumerate(term):
        inner += factor.is_name(r"\int")
        for within in [-1] if _differential(term, i) else _in_numerator(factor):
            if not inner:
                return i, within
            inner -= 1
    return None


def gathered(total: Sum) -> Sum:
    """With brackets round an integrand of several terms, as in \\int x + 1 \\, dx."""
    for i, (sign, term) in enumerate(total):
        open_ends = [k for k, f in enumerate(term) if f.is_name(r"\int") and not _own_differential(term[k + 1 :])]
        for j in range(i + 1, len(total)) if open_ends else ():
            last = total[j][1]
            if (found := _own_differential(last)) and found[0] and found[1] < 0:
                start, end = open_ends[-1] + 1, found[0]
                inner = (*[("+", term[start:])] * bool(term[start:]), *total[i + 1 : j], (total[j][0], last[:end]))
                fence = Factor("FENCE", "( )", (Items((Chain((inner,)),)),))
                return gathered((*total[:i], (sign, (*term[:start], fence, *last[end:])), *total[j + 1 :]))
    return total


def _integral(operator: Factor, term: Term, reader: "Reader") -> Read:
    below, above = operator.script("_"), operator.script("^")
    if not (found := _own_differential(term)):
        raise Unreadable("an integral has no differential such as dx")
    i, within = found
    if within < 0:
        letter, before, after = term[i + 1], term[:i], term[i + 2 :]
    else:
        top, bottom = term[i].parts[0].term, term[i].parts[1]
        kept = (*top[:within], *top[within + 2 :]) or (Factor("NUM", "1"),)
        letter, after = top[within + 1], term[i + 1 :]
        before = (*term[:i], replace(term[i], parts=(Items.of(*kept), bottom)))
    if (
        letter.script("^")
        or letter.script("!")
        or (after and after[0].value == "( )" and len(after[0].parts[0].term) == 1 and before and not after[0].posts)
    ):
        raise Unreadable("it integrates against a measure")
    variable = reader.variable(letter)
    before = before[:-1] if before and before[-1].kind == "OP" and before[-1].value == "*" else before
    free_after = (
        _mentions(after, {letter.value})
        and not any(_differential(after, k) and after[k + 1] == letter for k in range(len(after)))
        and not any(f.is_name(*_D[:4]) for g in after if _in_numerator(g) for f in walk(g))
    )
    if not before or (free_after and (within >= 0 or not reader.usually("an integral as ending at its differential"))):
        leading = not before and after and after[0].kind == "OP" and after[0].value == "/"
        before, after = (
            (
                *before,
                *[Factor("NUM", "1")] * bool(leading),
                *after[bool(not before and after and after[0].value == "*") :],
            ),
            (),
        )
    if below is not None and above is not None:
        ends = below.chains[0].sides
        lower = (
            reader.sum(ends[1])
            if below.chains[0].relations == ("=",) and term_of(ends[0]) == (letter,)
            else reader.value(below)
        )
        upper = reader.value(above)
    else:
        from finetti.symbolic.manuscript.conditions import interval

        if below is None or above is not None:
            raise Unreadable("an integral has no limits")
        lower, upper = interval(
            below.chains[0].sides[0] if len(below.chains) == 1 and not below.chains[0].relations else (), reader
        )[:2]
    with reader.binding(variable):
        return nodes.Integral(reader.term(before) if before else sympy.S.One, variable, lower, upper), after


def _is_derivative(factor: Factor) -> bool:
    if factor.is_name("D", r"\partial"):
        return [f.kind for f in (factor.script("_") or Items()).term] == ["NAME"]
    top, bottom = (part.term for part in factor.parts) if factor.value == "frac" else ((), ())
    return bool(top and bottom[1:]) and top[0].is_name(*_D) and bottom[0].is_name(*_D) and not top[0].script("_")


def _derivative(operator: Factor, term: Term, reader: "Reader") -> Read:
    """Its operand is in its numerator, or in the bracket that follows, or else is the rest of the term."""
    if operator.kind == "NAME":
        script = operator.script("_") or Items()
        by, body = [(script.term[0], operator.script("^"))], ()
    else:
        (head, *body), bottom = (part.term for part in operator.parts)  # type: ignore[assignment]
        if len(bottom) % 2 or not all(f.is_name(*_D) and not f.posts for f in bottom[::2]) or operator.posts:
            raise Unreadable("a derivative is not of the form d/dx")
        by = [(replace(f, posts=tuple(p for p in f.posts if p[0] != "^")), f.script("^")) for f in bottom[1::2]]
        if len(by) == 1 and by[0][1] != head.script("^"):
            raise Unreadable("the orders above and below in a derivative differ")
    rest = term
    if not body:
        end = next((i for i, f in enumerate(term) if f.kind == "EVAL"), len(term))
        enclosed = end > 1 and term[0].kind == "FENCE" and not term[0].posts
        end = 1 if enclosed and reader.usually("a derivative as that of the bracket after it") else end
        body, rest = term[:end], term[end:]
    variables = [reader.variable(letter) for letter, _ in by]
    value = reader.term(tuple(body))
    for variable, (_, order) in zip(variables[::-1], by[::-1], strict=True):
        if variable not in value.free_symbols and (reader.wary or operator.value == "D"):
            raise Unreadable(f"what is differentiated does not show how it depends on {variable}")
        value = nodes.Derivative(value, variable, sympy.S.One if order is None else reader.value(order), variable)
    if rest and rest[0].kind == "EVAL":
        value, rest = evaluated(value, rest[0], reader), rest[1:]
    return value, rest


def evaluated(value: Formula, bar: Factor, reader: "Reader") -> Formula:
    """At x = a, or between x = a and b."""
    below, above = bar.script("_") or Items(), bar.script("^")
    if any(chain.relations != ("=",) or len(term_of(chain.sides[0])) != 1 for chain in below.chains):
        raise Unreadable("a bar does not say which variable it sets, as x = a would")
    table = {reader.variable(term_of(chain.sides[0])[0]): reader.sum(chain.sides[1]) for chain in below.chains}
    if above is None:
        return nodes.substitute(value, table)
    upper = above.chains[0].sides[-1]
    if len(table) > 1 or above.separators:
        raise Unreadable("a bar with two limits sets one variable")
    return nodes.Plus(
        nodes.substitute(value, dict.fromkeys(table, reader.sum(upper))), nodes.Minus(nodes.substitute(value, table))
    )
