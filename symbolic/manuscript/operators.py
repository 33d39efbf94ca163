"""Sums, products, integrals, limits and derivatives: what they bind, and how far to the right they reach."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import within_size
from finetti.symbolic.manuscript.ellipses import fingerprint
from finetti.symbolic.manuscript.grammar import BIG, Chain, Factor, Items, Sum, Term, term_of
from finetti.symbolic.manuscript.sets import DOTS, ends, integer_range, interval
from finetti.symbolic.manuscript.tokens import Unreadable, is_letter

if TYPE_CHECKING:
    from finetti.symbolic.manuscript.reader import Reader

Range = tuple[Formula, Formula, Formula]
Read = tuple[Formula, Term]

_MAX_INDICES = 8
_ONE = Factor("NUM", "1")
_D = ("d", r"\d", r"\dd", "bfd", r"\partial")


def is_operator(factor: Factor) -> bool:
    return factor.is_name(*BIG) or _is_derivative(factor)


def read(term: Term, reader: "Reader") -> Read | None:
    """An operator at the start of the term with its operand, and the factors beyond its reach."""
    first = term[0]
    if first.is_name(*BIG) and any(mark not in "_^" for mark, _ in first.posts):
        raise Unreadable(f"{first.value} has a mark of no known meaning")
    if first.is_name(r"\sum", r"\prod"):
        return _series(first, term[1:], reader)
    if first.is_name(r"\int"):
        return _integral(first, term[1:], reader)
    if first.is_name(r"\lim"):
        if first.script("^"):
            raise Unreadable(r"\lim has a mark of no known meaning")
        variable, point, side = approach(first.script("_") or Items(), reader)
        body, rest = _reach(first, term[1:])
        with reader.binding(variable):
            return nodes.Limit(reader.term(body), variable, point, side), rest
    if _is_derivative(first) and not (first.value == "D" and (reader.is_variable(first) or not term[1:])):
        return _derivative(first, term[1:], reader)
    return None


def _letter(factor: Factor) -> str:
    """With a subscript that is part of its name."""
    script = (factor.script("_") or Items()).each[0].lone
    is_label = script and (script.kind == "NUM" or (script.kind == "NAME" and not is_letter(script.value)))
    return f"{factor.value}_{script.value}" if script and is_label else factor.value


def _letters(operator: Factor) -> set[str]:
    """The names that its subscript may bind."""
    sides: list[Sum] = []
    for chain in (operator.script("_") or Items()).chains:
        is_lower_bound = chain.relations in (("<",), ("<=",)) and [f.kind for f in term_of(chain.sides[0])] != ["NAME"]
        sides += chain.sides[1:-1] if chain.sides[2:] else [chain.sides[is_lower_bound]]
    return {_letter(term[0]) for side in sides if len(term := term_of(side)) == 1 and term[0].kind == "NAME"}


def _within(factor: Factor) -> set[str]:
    inside = (*factor.parts, *(items for _, items in factor.posts))
    terms = (term for items in inside for chain in items.chains for side in chain.sides for _, term in side)
    return set().union(*map(_free, terms))


def _free(term: Term) -> set[str]:
    """The names that stand there, other than under an operator that binds them anew."""
    free: set[str] = set()
    bound: set[str] = set()
    for i, factor in enumerate(term):
        if factor.is_name(r"\int"):
            free |= _within(factor) - bound
            if found := _own_differential(term[i + 1 :]):
                place, within = i + 1 + found[0], found[1]
                bound.add(_letter(term[place + 1] if within < 0 else term[place].parts[0].term[within + 1]))
            continue
        if factor.is_name(*BIG):
            bound |= _letters(factor)
        free |= ({_letter(factor)} if factor.kind == "NAME" else set()) - bound | _within(factor) - bound
    return free


def _mentions(term: Term, letters: set[str]) -> bool:
    return bool(_free(term) & letters)


def _reach(operator: Factor, term: Term) -> tuple[Term, Term]:
    """To the end of the term, but not over another operator that divides it or binds the same letter."""
    letters = _letters(operator)
    for i, factor in enumerate(term):
        if not i or not factor.is_name(*BIG) or term[i - 1].is_name(*BIG):
            continue
        rebinds = _letters(factor) & letters and factor.value != r"\int"
        if (rebinds or term[i - 1].is_op("/")) and not _mentions(term[i:], letters):
            cut = i - (term[i - 1].kind == "OP")
            return term[:cut], term[cut:]
    return term, ()


def refuse_overreach(total: Sum) -> None:
    """In the sum over j of a + j, the second j is either bound or a slip. So it is in x + y at x = 0."""
    terms = [term for _, term in total]
    if not terms[1:] or not any(f.is_name(*BIG) or f.kind == "EVAL" for term in terms for f in term):
        return
    later: set[str] = set()
    for term in reversed(terms):
        for i, factor in enumerate(term):
            is_open = factor.is_name(r"\sum", r"\prod", r"\lim") and not _in_integrand(term, i)
            if is_open and later & _letters(factor):
                raise Unreadable(
                    f"the variable of {factor.value} stands in a later term too; put brackets round its operand"
                )
        later |= _free(term)
    earlier: set[str] = set()
    for term in terms:
        bars = [factor for factor in term if factor.kind == "EVAL"]
        is_enclosed = term[0].value == "stack stack" or any(map(_is_derivative, term))
        if not bars:
            earlier |= _free(term)
        elif not is_enclosed and any(earlier & (_letters(bar) or _free(term)) for bar in bars):
            raise Unreadable("a bar may apply to the earlier terms too; put brackets round what it applies to")


def _in_integrand(term: Term, i: int) -> bool:
    return any(factor.is_name(r"\int") for factor in term[:i]) and _own_differential(term[i:]) is not None


def _product_end(body: Term, letters: set[str], reader: "Reader") -> int:
    """Just after the last factor that holds the index, unless that is in the reach of something else."""
    last = max((i for i, factor in enumerate(body) if _mentions((factor,), letters)), default=len(body))
    takes_more = (
        is_operator(factor) or factor.is_op("min", "max") or (reader.is_function(factor) and following.kind != "FENCE")
        for factor, following in pairwise(body[: last + 2])
    )
    if not body[last + 1 :] or any(takes_more) or body[last + 1].kind == "EVAL" or body[last + 1].is_op("min", "max"):
        return len(body)
    return last + 1 + (body[last + 1].kind == "FENCE" and reader.is_applied(body[last:]))


def _series(operator: Factor, term: Term, reader: "Reader") -> Read:
    ranges = _ranges(operator, reader)
    body, rest = _reach(operator, term)
    cut = _product_end(body, _letters(operator), reader) if operator.value == r"\prod" else len(body)
    if body[cut:] and reader.usually("a product as ending with the last factor that holds its index"):
        body, rest = body[:cut], (*body[cut:], *rest)
    with reader.binding(*(variable for variable, _, _ in ranges)):
        value = reader.term(body)
    for variable, lower, upper in reversed(ranges):
        value = (nodes.Sum if operator.value == r"\sum" else nodes.Product)(value, variable, lower, upper)
    return value, rest


def _ranges(operator: Factor, reader: "Reader") -> list[Range]:
    """From the outermost. Each row of a \\substack is a range."""
    below = operator.script("_") or Items()
    is_list = all(chain.relations[1:] or chain.relations in ((">=",), (">",)) for chain in below.chains)
    rows: list[list[Chain]] = [[]]
    for separator, chain in zip(("", *below.separators), below.chains, strict=True):
        if separator not in ("", ",", ";"):
            raise Unreadable(f"the range of {operator.value} has a further condition")
        rows += [[]] * (separator == ";" or (separator == "," and is_list))
        rows[-1].append(chain)
    ranges = [found for row in rows for found in _row(operator, row, reader)]
    if len(ranges) > _MAX_INDICES:
        raise Unreadable(f"{operator.value} has more than {_MAX_INDICES} indices")
    for i, (index, _, _) in enumerate(ranges):
        if any(index in sympy.Tuple(*outer).free_symbols for outer in ranges[:i]):
            raise Unreadable(f"the range of {operator.value} has a further condition")
    return ranges


def _row(operator: Factor, chains: list[Chain], reader: "Reader") -> list[Range]:
    above = operator.script("^")
    if above is None and chains[0].relations == ("=",) and DOTS in chains and len(term_of(chains[0].sides[0])) == 1:
        index = reader.variable(term_of(chains[0].sides[0])[0])
        return [(index, *ends([Chain(chains[0].sides[1:]), *chains[1:]], reader))]
    if len(chains) == 2 and all(chain.relations == ("<=",) for chain in chains):  # 1 <= i, j <= n
        (low, i), (j, high) = (chain.sides for chain in chains)
        if [f.kind for f in term_of(low)] == ["NUM"]:
            return [r for k in (i, j) for r in _row(operator, [Chain((low, k, high), ("<=", "<="))], reader)]
    *heads, last = chains
    sides, relations = last.sides, last.relations
    if not relations or any(head.relations for head in heads):
        raise Unreadable(f"the range of {operator.value} is not written out, as in j = 0 to n")
    if above and above.lone and above.lone.value == "[ ]":
        raise Unreadable(r"square brackets round a limit may mean its integer part; write \lfloor and \rfloor")
    upper = above and reader.value(above)

    def variable(side: Sum) -> Formula:
        if len(term := term_of(side)) != 1:
            raise Unreadable(f"the range of {operator.value} is not one of a single index")
        return reader.variable(term[0])

    def bound(side: Sum, relation: str, way: int) -> Formula:
        end = reader.sum(side)
        if relation != "=" and end.has(nodes.Over, nodes.Decimal):  # as in k > n/2
            end = nodes.Call("ceiling" if (way > 0) == ("=" in relation) else "floor", end)
        return end if "=" in relation else nodes.shifted(end, way)

    if {*relations} <= {">", ">="} and len(relations) > 1:
        sides, relations = sides[::-1], tuple(r.replace(">", "<") for r in relations[::-1])
    if len(relations) == 1 and relations[0] in ("=", ">", ">="):
        if upper is None and relations[0] == "=":
            raise Unreadable(f"{operator.value} has no upper limit")
        indices = [variable(side) for side in (*(head.sides[0] for head in heads), sides[0])]
        return [(index, bound(sides[1], relations[0], 1), sympy.oo if upper is None else upper) for index in indices]
    if len(relations) == 1 and relations[0] == "in" and not heads and upper is None:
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
    is_arrow = len(chain.relations) == 1 and chain.relations[0] in sides
    if others or not is_arrow or len(term_of(chain.sides[0])) != 1 or not chain.sides[1]:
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
        and not term[i + 1].is_name(*BIG, *_D[1:])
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
    terms: list[tuple[str, Term]] = []
    waiting: list[tuple[int, int]] = []  # the term and the place of each integral that lacks its differential
    for sign, term in total:
        if waiting and (found := _own_differential(term)) and found[0] and found[1] < 0:
            i, start = waiting.pop()
            head = terms[i][1]
            inner = (*[("+", head[start:])] * bool(head[start:]), *terms[i + 1 :], (sign, term[: found[0]]))
            fence = Factor("FENCE", "( )", (Items((Chain((inner,)),)),))
            sign, term = terms[i][0], (*head[:start], fence, *term[found[0] :])
            del terms[i:]
        starts = [k + 1 for k, f in enumerate(term) if f.is_name(r"\int") and not _own_differential(term[k + 1 :])]
        waiting += [(len(terms), start) for start in starts[-1:]]
        if len(waiting) > _MAX_INDICES:
            raise Unreadable("an integral has no differential such as dx")
        terms.append((sign, term))
    return tuple(terms)


def _integral(operator: Factor, term: Term, reader: "Reader") -> Read:
    if not (found := _own_differential(term)):
        raise Unreadable("an integral has no differential such as dx")
    i, within = found
    if within < 0:
        letter, before, after = term[i + 1], term[:i], term[i + 2 :]
    else:
        top, bottom = term[i].parts[0].term, term[i].parts[1]
        kept = (*top[:within], *top[within + 2 :]) or (_ONE,)
        letter, after = top[within + 1], term[i + 1 :]
        before = (*term[:i], replace(term[i], parts=(Items.of(*kept), bottom)))
    argument = after[0].parts[0].lone if after and after[0].value == "( )" and not after[0].posts else None
    if letter.script("^") or letter.script("!") or (argument and argument.kind == "NAME"):
        raise Unreadable("it integrates against a measure")
    variable = reader.variable(letter)
    before = before[:-1] if before and before[-1].is_op("*") else before
    goes_on = _mentions(after, {_letter(letter)})
    if not before:
        before, after = (_ONE, *after) if after and after[0].kind == "OP" else after, ()
        if _own_differential(before):
            raise Unreadable("it has more differentials than integrals")
    elif goes_on and (within >= 0 or not reader.usually("an integral as ending at its differential")):
        before, after = (*before, *after), ()
    lower, upper = _integral_ends(operator, letter, reader)
    with reader.binding(variable):
        return nodes.Integral(reader.term(before or (_ONE,)), variable, lower, upper), after


def _integral_ends(operator: Factor, letter: Factor, reader: "Reader") -> tuple[Formula, Formula]:
    below, above = operator.script("_"), operator.script("^")
    if below is None:
        raise Unreadable("an integral has no limits")
    chain = below.chains[0]
    if above is None:
        return interval(() if below.separators or chain.relations else chain.sides[0], reader)[:2]
    names_variable = chain.relations == ("=",) and term_of(chain.sides[0]) == (letter,) and not below.separators
    return reader.sum(chain.sides[1]) if names_variable else reader.value(below), reader.value(above)


def _is_derivative(factor: Factor) -> bool:
    if factor.is_name("D", r"\partial"):
        return [f.kind for f in (factor.script("_") or Items()).term] == ["NAME"]
    top, bottom = (part.term for part in factor.parts) if factor.value == "frac" else ((), ())
    return bool(top and bottom[1:]) and all(d.is_name(*_D) and not d.script("_") for d in (top[0], bottom[0]))


def _derivative(operator: Factor, term: Term, reader: "Reader") -> Read:
    """Its operand is in its numerator, or in the bracket that follows, or else is the rest of the term."""
    if operator.kind == "NAME":
        script = operator.script("_") or Items()
        by = [(script.term[0], operator.script("^"))]
        body: Term = ()
    else:
        top, bottom = (part.term for part in operator.parts)
        head, body = top[0], top[1:]
        if len(bottom) % 2 or not all(f.is_name(*_D) and not f.posts for f in bottom[::2]) or operator.posts:
            raise Unreadable("a derivative is not of the form d/dx")
        by = [(f.without("^"), f.script("^")) for f in bottom[1::2]]
        if len(by) > _MAX_INDICES:
            raise Unreadable(f"a derivative has more than {_MAX_INDICES} variables")
        orders = [reader.value(order or Items.of(_ONE)) for order in (head.script("^"), *(order for _, order in by))]
        if fingerprint(orders[0]) != fingerprint(nodes.Plus(*orders[1:])):
            raise Unreadable("the orders above and below in a derivative differ")
    rest, must_depend = term, reader.wary or operator.value == "D" or bool(body)
    if not body:
        end = next((i for i, f in enumerate(term) if f.kind == "EVAL"), len(term))
        enclosed = end > 1 and term[0].kind == "FENCE" and not term[0].posts
        if enclosed and not _mentions(term[1:end], {_letter(letter) for letter, _ in by}):
            end = end if term[end:] else 1
        elif enclosed and reader.usually("a derivative as that of the bracket after it"):
            end = 1
        body, rest = term[:end], term[end:]
    variables = [reader.variable(letter) for letter, _ in by]
    value = reader.term(body)
    for variable, (_, order) in zip(variables[::-1], by[::-1], strict=True):
        if variable not in value.free_symbols and must_depend:
            raise Unreadable(f"what is differentiated does not show how it depends on {variable}")
        value = nodes.Derivative(value, variable, sympy.S.One if order is None else reader.value(order), variable)
    if rest and rest[0].kind == "EVAL" and not rest[0].script("^"):
        value, rest = evaluated(value, rest[0], reader), rest[1:]
    return value, rest


def evaluated(value: Formula, bar: Factor, reader: "Reader") -> Formula:
    """At x = a, or between a and b. The variable need not be named if only one can be meant."""
    below, above = bar.script("_") or Items(), bar.script("^")
    if bar.without("_^").posts or (above and (above.separators or below.separators)):
        raise Unreadable("a bar with two limits sets one variable")
    if above and not below.chains[0].relations:
        lower, upper = reader.value(below), reader.value(above)
        candidates = value.free_symbols - lower.free_symbols - upper.free_symbols - {*reader.bound}
        if len(candidates) != 1 or nodes.families(value):
            raise Unreadable("its limits do not say which variable they set, as x = a would")
        return _between(value, candidates.pop(), lower, upper)
    if any(chain.relations != ("=",) or len(term_of(chain.sides[0])) != 1 for chain in below.chains):
        raise Unreadable("a bar does not say which variable it sets, as x = a would")
    table = {reader.variable(term_of(chain.sides[0])[0]): reader.sum(chain.sides[1]) for chain in below.chains}
    if above is None:
        return within_size(nodes.substitute(value, table))
    if above.chains[0].sides[:-1] not in ((), below.chains[0].sides[:1]):
        raise Unreadable("a bar with two limits sets one variable")
    return _between(value, *table.popitem(), reader.sum(above.chains[0].sides[-1]))


def _between(value: Formula, variable: Formula, lower: Formula, upper: Formula) -> Formula:
    start, end = (
        nodes.Limit(value, variable, x, "+") if nodes.is_infinite(x) else nodes.substitute(value, {variable: x})
        for x in (lower, upper)
    )
    return within_size(nodes.Plus(end, nodes.Minus(start)))


def is_between(factor: Factor) -> bool:
    """[F]_a^b, unless it may well be a power of the rising factorial [x]_n."""
    below, above = factor.script("_"), factor.script("^")
    if factor.value != "[ ]" or not below or not above:
        return False
    counts = any(f.is_name(*"ijklmnN") for f in below.factors) and not below.chains[0].relations
    return not (counts and above.lone and above.lone.kind == "NUM")
