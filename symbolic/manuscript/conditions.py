"""Conditions as they are typeset: 0 < x < 1, a, b > 0, k = 1, ..., n, x in (0, 1], and the rows of cases."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.grammar import Chain, Factor, Items, Sum, Term, term_of
from finetti.symbolic.manuscript.tokens import Unreadable

if TYPE_CHECKING:
    from finetti.symbolic.manuscript.reader import Reader

_DOTS = Chain(((("+", (Factor("NAME", r"\dots"),)),),))
_EMPTY = Items().chains[0]
_INTERVALS = {"( )": ("<", "<"), "( ]": ("<", "<="), "[ )": ("<=", "<"), "[ ]": ("<=", "<=")}


def condition(items: Items, reader: "Reader") -> Formula:
    """Commas and `and` bind more tightly than `or`."""
    groups: list[list[tuple[str, Chain]]] = [[]]
    for separator, chain in zip(("", *items.separators), items.chains, strict=True):
        groups += [[]] * (separator == "or")
        if separator in ("given", ":", "&", "row"):
            raise Unreadable("a condition is not a list of relations")
        groups[-1] = [*groups[-1], (separator, chain)]
    either = [_joined(nodes.All, _conjuncts(group, reader)) for group in groups]
    return _joined(nodes.Some, either)


def _joined(kind: type[nodes.Condition], parts: Sequence[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else kind(*parts)


def _conjuncts(group: list[tuple[str, Chain]], reader: "Reader") -> list[Formula]:
    found = [nodes.Some() for separator, _ in group if separator == "false"]
    waiting: list[Sum] = []  # the a of a, b > 0
    rest = [(separator, chain) for separator, chain in group if chain != _EMPTY]
    while rest:
        (separator, chain), *rest = rest
        bare = [each for _, each in _until_relation(rest)]
        inner = term_of(chain.sides[0])
        if not chain.relations and len(inner) == 1 and inner[0].kind == "FENCE" and not inner[0].posts:
            part = condition(inner[0].parts[0], reader)
        elif not chain.relations:
            waiting.append(chain.sides[0])
            continue
        elif (
            chain.relations == ("=",)
            and bare
            and not (bare == [each for _, each in rest[: len(bare)]] and rest[len(bare) :] and _is_names(bare))
        ):
            values = [Chain(chain.sides[1:]), *bare]
            part = _joined(
                nodes.All, [_listed(reader.sum(side), values, reader) for side in (*waiting, chain.sides[0])]
            )
            rest, waiting = rest[len(bare) :], []
        else:
            chains = [Chain((side, *chain.sides[1:]), chain.relations) for side in (*waiting, chain.sides[0])]
            if len(chain.relations) == 1 and rest and len(rest[0][1].relations) == 1 and _is_pair(chain, rest[0][1]):
                (_, second), *rest = rest  # 0 < a, b < 1
                relations = (*chain.relations, *second.relations)
                chains = [
                    Chain((chain.sides[0], x, second.sides[1]), relations) for x in (chain.sides[1], second.sides[0])
                ]
            part, waiting = _joined(nodes.All, [_chain(each, reader) for each in chains]), []
        found.append(nodes.Not(part) if separator == "not" else part)
    if any(len(term_of(side)) != 1 or term_of(side)[0].kind != "NAME" for side in waiting):
        raise Unreadable("a condition has no relation")
    return found


def _until_relation(rest: list[tuple[str, Chain]]) -> list[tuple[str, Chain]]:
    return rest[: next((i for i, (word, chain) in enumerate(rest) if chain.relations or word != ","), len(rest))]


def _is_names(chains: Sequence[Chain]) -> bool:
    return all([f.kind for f in term_of(chain.sides[0])] == ["NAME"] and chain != _DOTS for chain in chains)


def _is_pair(first: Chain, second: Chain) -> bool:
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
    if _DOTS not in values:
        return _joined(nodes.Some, [nodes.Compare("=", element, reader.sum(value.sides[0])) for value in values])
    lower, upper = _ends(values, reader)
    bounds = [nodes.Compare(">=", element, lower), *[nodes.Compare("<=", element, upper)] * (upper != sympy.oo)]
    if name := next((name for name, least in nodes.INTEGER_SETS.items() if least == lower), None):
        return _joined(nodes.All, [nodes.Member(element, name), *bounds[1:]])
    return nodes.All(nodes.Member(element, "Integers"), *bounds)


def _ends(values: Sequence[Chain], reader: "Reader") -> tuple[Formula, Formula]:
    cut = values.index(_DOTS) if _DOTS in values else 0
    first, last = ([reader.sum(value.sides[0]) for value in part] for part in (values[:cut], values[cut + 1 :]))
    if not first or any((b.doit() - a.doit()).expand() != 1 for part in (first, last) for a, b in pairwise(part)):
        raise Unreadable("a list with dots does not go up in steps of 1")
    return first[0], last[-1] if last else sympy.oo


def _number_set(side: Sum) -> tuple[str, str]:
    """The letter of a set such as R_+, and its script."""
    term = term_of(side)
    if len(term) != 1 or not term[0].is_name("bbN", "bbZ", "bbR") or len(term[0].posts) > 1:
        return "", ""
    scripts = {Items(): "", Items.of(Factor("NUM", "0")): "0", Items.of(): "+"}
    mark, script = term[0].posts[0] if term[0].posts else ("", Items())
    return term[0].value[-1], "*" if mark == "*" else scripts.get(script, "?")


def _member(element: Formula, side: Sum, reader: "Reader") -> Formula:
    names = {("N", ""): "Naturals", ("N", "0"): "Naturals0", ("Z", ""): "Integers", ("R", ""): "Reals"}
    names |= dict.fromkeys((("N", "+"), ("N", "*"), ("Z", "+")), "Naturals")
    if _number_set(side) in names:
        return nodes.Member(element, names[_number_set(side)])
    term = term_of(side)
    if (
        len(term) == 1
        and term[0].value == "{ }"
        and not term[0].posts
        and not any(c.relations for c in term[0].parts[0].chains)
    ):
        return _listed(element, term[0].parts[0].chains, reader)
    lower, upper, relations = interval(side, reader)
    links = zip(relations, ((lower, element), (element, upper)), (lower, upper), strict=True)
    return _joined(nodes.All, [nodes.Compare(r, *pair) for r, pair, end in links if not nodes.is_infinite(end)])


def interval(side: Sum, reader: "Reader") -> tuple[Formula, Formula, tuple[str, str]]:
    if (name := _number_set(side)) in (("R", ""), ("R", "+")):
        return sympy.S.Zero if name[1] else nodes.Minus(sympy.oo), sympy.oo, ("<", "<")
    term = term_of(side)
    if len(term) != 1 or term[0].value not in _INTERVALS or term[0].posts or term[0].parts[0].separators != (",",):
        raise Unreadable("it ranges over a set that is no interval")
    lower, upper = map(reader.value, term[0].parts[0].each)
    return lower, upper, _INTERVALS[term[0].value]


def integer_range(side: Sum, reader: "Reader") -> tuple[Formula, Formula]:
    """Whether N starts at 0 or at 1 depends on the author."""
    term, name = term_of(side), _number_set(side)
    if name in (("N", ""), ("N", "0"), ("Z", "")):
        from_one = name == ("N", "") and reader.usually("N as starting at 1")
        return nodes.Minus(sympy.oo) if name[0] == "Z" else sympy.Integer(int(from_one)), sympy.oo
    if len(term) == 1 and term[0].value == "{ }" and not term[0].posts and _DOTS in term[0].parts[0].chains:
        return _ends(term[0].parts[0].chains, reader)
    raise Unreadable("it ranges over a set that is no run of integers")


def cases(items: Items, reader: "Reader") -> Formula:
    rows: list[list[tuple[str, Chain]]] = [[]]
    for separator, chain in zip(("", *items.separators), items.chains, strict=True):
        rows = [*rows, [("", chain)]] if separator == "row" else [*rows[:-1], [*rows[-1], (separator, chain)]]
    pairs = []
    for (_, value), *rest in (row for row in rows if any(chain != _EMPTY for _, chain in row)):
        words = [word for word, _ in rest]
        if "&" not in words and not {"if", "for", "otherwise"} & {*words}:
            raise Unreadable("a row of cases has no condition")
        test = Items((_EMPTY, *(chain for _, chain in rest)), tuple("," if word == "&" else word for word in words))
        pairs.append((reader.value(Items((value,))), condition(test, reader)))
    if not pairs:
        raise Unreadable("a part of it is empty")
    return nodes.Cases(*pairs)


def indicator(first: Factor, rest: Term, reader: "Reader") -> tuple[Formula, Term]:
    """1{A}, 1_{A}, and 1_{(a, b)}(x)."""
    script = first.script("_")
    bracket = rest[0] if rest and rest[0].kind == "FENCE" and (script is None or rest[0].value == "( )") else None
    if (
        script is not None
        and bracket
        and [f.value in _INTERVALS and bool(f.parts[0].separators) for f in script.term] == [True]
    ):
        test = _member(reader.value(bracket.parts[0]), script.chains[0].sides[0], reader)
    elif script is not None:
        test, bracket = condition(script, reader), None
    elif bracket:
        test = condition(bracket.parts[0], reader)
    else:
        raise Unreadable("it has a vector or a set")
    if test == nodes.All() and reader.wary:
        raise Unreadable("it has the indicator of a set that is not written out")
    posts = bracket.posts if bracket else [post for post in first.posts if post[0] != "_"]
    return reader.scripted(nodes.Cases((1, test), (0, nodes.All())), posts), rest[bool(bracket) :]
