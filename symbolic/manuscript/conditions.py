"""Conditions as they are typeset: 0 < x < 1, a, b > 0, k = 1, ..., n, x in (0, 1], and the rows of cases."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.grammar import Chain, Factor, Items, Sum, Term, term_of
from finetti.symbolic.manuscript.sets import DOTS, INTERVALS, ends, interval, number_set
from finetti.symbolic.manuscript.tokens import Unreadable

if TYPE_CHECKING:
    from finetti.symbolic.manuscript.reader import Reader

_MAX_PARTS = 500
_EMPTY = Items().chains[0]


def condition(items: Items, reader: "Reader") -> Formula:
    """`and` binds more tightly than `or`. A comma between relations may not."""
    joints = zip(items.separators, pairwise(items.chains), strict=True)
    if "or" in items.separators and any(mark == "," and a.relations and b.relations for mark, (a, b) in joints):
        raise Unreadable("it is not plain how far an 'or' reaches; add brackets")
    if len(items.chains) > _MAX_PARTS:
        raise Unreadable(f"a condition has more than {_MAX_PARTS} parts")
    groups: list[list[tuple[str, Chain]]] = [[]]
    for separator, chain in zip(("", *items.separators), items.chains, strict=True):
        groups += [[]] * (separator == "or")
        if separator in ("given", ":", "&", "row"):
            raise Unreadable("a condition is not a list of relations")
        groups[-1].append((separator, chain))
    either = [_joined(nodes.All, _conjuncts(group, reader)) for group in groups]
    return _joined(nodes.Some, either)


def _joined(kind: type[nodes.Condition], parts: Sequence[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else kind(*parts)


def _conjuncts(group: list[tuple[str, Chain]], reader: "Reader") -> list[Formula]:
    found = [nodes.Some() for separator, _ in group if separator == "false"]
    waiting: list[Sum] = []  # the a of a, b > 0
    rest = [(separator, chain) for separator, chain in group if chain != _EMPTY]
    if any(separator == "not" and chain == _EMPTY for separator, chain in group):
        raise Unreadable("a condition has a 'not' with nothing after it")
    while rest:
        (separator, chain), *rest = rest
        bare = [each for _, each in _until_relation(rest)]
        lead_to_relation = rest[len(bare) :] and _is_names(bare)  # the a of k = 1, a, b > 0
        if (inner := Items((chain,)).lone) and inner.kind == "FENCE":
            part = condition(inner.parts[0], reader)
        elif not chain.relations:
            waiting.append(chain.sides[0])
            continue
        elif chain.relations == ("=",) and bare and not lead_to_relation:
            values = [Chain(chain.sides[1:]), *bare]
            part = _joined(
                nodes.All, [_listed(reader.sum(side), values, reader) for side in (*waiting, chain.sides[0])]
            )
            rest, waiting = rest[len(bare) :], []
        else:
            chains = [Chain((side, *chain.sides[1:]), chain.relations) for side in (*waiting, chain.sides[0])]
            if rest and rest[0][0] == "," and _is_pair(chain, rest[0][1]):
                (_, second), *rest = rest  # 0 < a, b < 1
                relations = (*chain.relations, *second.relations)
                chains = [
                    Chain((chain.sides[0], x, second.sides[1]), relations) for x in (chain.sides[1], second.sides[0])
                ]
            part, waiting = _joined(nodes.All, [_chain(each, reader) for each in chains]), []
        found.append(nodes.Not(part) if separator == "not" else part)
    is_quantified = any(word in ("for", "all", "any", "every", "each") for word, _ in group)  # "for all x" says nothing
    is_names = all([f.kind for f in term_of(side)] == ["NAME"] for side in waiting)
    if waiting and not (is_names and (reader.wary or is_quantified)):
        raise Unreadable("a condition has no relation")
    return found


def _until_relation(rest: list[tuple[str, Chain]]) -> list[tuple[str, Chain]]:
    return rest[: next((i for i, (word, chain) in enumerate(rest) if chain.relations or word != ","), len(rest))]


def _is_names(chains: Sequence[Chain]) -> bool:
    return all([f.kind for f in term_of(chain.sides[0])] == ["NAME"] and chain != DOTS for chain in chains)


def _is_pair(first: Chain, second: Chain) -> bool:
    if len(first.relations) != 1 or len(second.relations) != 1:
        return False
    kinds = [[f.kind for f in term_of(side)] for side in (*first.sides, second.sides[0])]
    return kinds == [["NUM"], ["NAME"], ["NAME"]] and first.relations[0][0] == second.relations[0][0] == "<"


def _chain(chain: Chain, reader: "Reader") -> Formula:
    if chain.relations in (("in",), ("not in",)):
        member = _member(reader.sum(chain.sides[0]), chain.sides[1], reader)
        return member if chain.relations == ("in",) else nodes.Not(member)
    if not {*chain.relations} <= {*nodes.RELATIONS}:
        raise Unreadable("a condition has a relation that is not read")
    sides = pairwise(map(reader.sum, chain.sides))
    return _joined(
        nodes.All, [nodes.Compare(relation, *pair) for relation, pair in zip(chain.relations, sides, strict=True)]
    )


def _listed(element: Formula, values: Sequence[Chain], reader: "Reader") -> Formula:
    """One of 1, 2, ..., n, or of a list without dots."""
    if DOTS not in values:
        return _joined(nodes.Some, [nodes.Compare("=", element, reader.sum(value.sides[0])) for value in values])
    lower, upper = ends(values, reader)
    bounds = [nodes.Compare(">=", element, lower), *[nodes.Compare("<=", element, upper)] * (upper != sympy.oo)]
    if name := next((name for name, least in nodes.INTEGER_SETS.items() if least == lower), None):
        return _joined(nodes.All, [nodes.Member(element, name), *bounds[1:]])
    return nodes.All(nodes.Member(element, "Integers"), *bounds)


def _member(element: Formula, side: Sum, reader: "Reader") -> Formula:
    names = {("N", ""): "Naturals", ("N", "0"): "Naturals0", ("Z", ""): "Integers", ("R", ""): "Reals"}
    names |= dict.fromkeys((("N", "+"), ("N", "*"), ("Z", "+")), "Naturals")
    if number_set(side) in names:
        return nodes.Member(element, names[number_set(side)])
    braces = Items((Chain((side,)),)).lone
    inside = braces.parts[0] if braces and braces.value == "{ }" else None
    if inside and {*inside.separators} <= {","} and not any(chain.relations for chain in inside.chains):
        return _listed(element, inside.chains, reader)
    lower, upper, relations = interval(side, reader)
    links = zip(relations, ((lower, element), (element, upper)), (lower, upper), strict=True)
    return _joined(nodes.All, [nodes.Compare(r, *pair) for r, pair, end in links if not nodes.is_infinite(end)])


def cases(items: Items, reader: "Reader") -> Formula:
    rows: list[list[tuple[str, Chain]]] = [[]]
    for separator, chain in zip(("", *items.separators), items.chains, strict=True):
        rows += [[]] * (separator == "row")
        rows[-1].append((separator, chain))
    pairs = []
    for (_, value), *rest in (row for row in rows if any(chain != _EMPTY for _, chain in row)):
        words = [word for word, _ in rest]
        if "&" not in words and not {"if", "for", "otherwise"} & {*words}:
            raise Unreadable("a row of cases has no condition")
        test = Items((_EMPTY, *(chain for _, chain in rest)), tuple("," if word == "&" else word for word in words))
        pairs.append((reader.value(Items((value,))), condition(test, reader)))
        if pairs[-1][1] == nodes.All() and not {"otherwise", "else", "true"} & {*words}:
            raise Unreadable("a row of cases has no condition")
    if not pairs:
        raise Unreadable("a part of it is empty")
    return nodes.Cases(*pairs)


def is_indicator(term: Term) -> bool:
    """A bold 1 or I is one always, and a plain one if a relation comes with it."""
    first, *others = term[:2]
    if first.value not in ("1", "I"):
        return first.is_name("bf1", "bb1", "bbI", "bfI")
    bracket = others[0].parts[0] if others and others[0].value in ("( )", "[ ]", "{ }") else Items()
    event = first.script("_") or bracket
    event = event.lone.parts[0] if event.lone and event.lone.value == "{ }" else event
    return any(chain.relations for chain in event.chains)


def indicator(first: Factor, rest: Term, reader: "Reader") -> tuple[Formula, Term]:
    """1{A}, 1_{A}, and 1_{(a, b)}(x)."""
    script = first.script("_")
    bracket = rest[0] if rest and rest[0].kind == "FENCE" and (script is None or rest[0].value == "( )") else None
    over_set = script and script.lone and script.lone.value in INTERVALS and script.lone.parts[0].separators == (",",)
    if script and bracket and over_set:
        test = _member(reader.value(bracket.parts[0]), script.chains[0].sides[0], reader)
    elif script is not None:
        test, bracket = condition(script, reader), None
    elif bracket:
        test = condition(bracket.parts[0], reader)
    else:
        raise Unreadable("it has a vector or a set")
    written = script or (bracket.parts[0] if bracket else Items())
    if test == nodes.All() and "true" not in written.separators:
        raise Unreadable("it has the indicator of a set that is not written out")
    posts = bracket.posts if bracket else [post for post in first.posts if post[0] != "_"]
    return reader.scripted(nodes.Cases((1, test), (0, nodes.All())), posts), rest[bool(bracket) :]
