"""The sets that conditions, sums and integrals range over: intervals, runs of integers, and N, Z and R."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.ellipses import fingerprint
from finetti.symbolic.manuscript.grammar import Chain, Factor, Items, Sum, term_of
from finetti.symbolic.manuscript.tokens import Unreadable

if TYPE_CHECKING:
    from finetti.symbolic.manuscript.reader import Reader

DOTS = Items.of(Factor("NAME", r"\dots")).chains[0]
INTERVALS = {"( )": ("<", "<"), "( ]": ("<", "<="), "[ )": ("<=", "<"), "[ ]": ("<=", "<=")}
_POSITIVE = Items((Chain(((), (("+", (Factor("NUM", "0"),)),)), (">",)),))


def ends(values: Sequence[Chain], reader: "Reader") -> tuple[Formula, Formula]:
    cut = values.index(DOTS) if DOTS in values else 0
    first, last = ([reader.sum(value.sides[0]) for value in part] for part in (values[:cut], values[cut + 1 :]))
    if (
        not first
        or any(value.relations for value in values)
        or any(fingerprint(b) - fingerprint(a) != 1 for part in (first, last) for a, b in pairwise(part))
    ):
        raise Unreadable("a list with dots does not go up in steps of 1")
    return first[0], last[-1] if last else sympy.oo


def number_set(side: Sum) -> tuple[str, str]:
    """The letter of a set such as R_+, and its script."""
    term = term_of(side)
    if len(term) != 1 or not term[0].is_name("bbN", "bbZ", "bbR") or len(term[0].posts) > 1:
        return "", ""
    scripts = {Items(): "", Items.of(Factor("NUM", "0")): "0", Items.of(): "+", _POSITIVE: "+"}
    mark, script = term[0].posts[0] if term[0].posts else ("", Items())
    return term[0].value[-1], "*" if mark == "*" else scripts.get(script, "?")


def interval(side: Sum, reader: "Reader") -> tuple[Formula, Formula, tuple[str, str]]:
    if (name := number_set(side)) in (("R", ""), ("R", "+")):
        return sympy.S.Zero if name[1] else nodes.Minus(sympy.oo), sympy.oo, ("<", "<")
    term = term_of(side)
    if len(term) != 1 or term[0].value not in INTERVALS or term[0].posts or term[0].parts[0].separators != (",",):
        raise Unreadable("it ranges over a set that is no interval")
    lower, upper = map(reader.value, term[0].parts[0].each)
    return lower, upper, INTERVALS[term[0].value]


def integer_range(side: Sum, reader: "Reader") -> tuple[Formula, Formula]:
    """Whether N starts at 0 or at 1 depends on the author."""
    term, name = term_of(side), number_set(side)
    if name in (("N", ""), ("N", "0"), ("Z", "")):
        from_one = name == ("N", "") and reader.usually("N as starting at 1")
        return nodes.Minus(sympy.oo) if name[0] == "Z" else sympy.Integer(int(from_one)), sympy.oo
    if len(term) == 1 and term[0].value == "{ }" and not term[0].posts and DOTS in term[0].parts[0].chains:
        return ends(term[0].parts[0].chains, reader)
    raise Unreadable("it ranges over a set that is no run of integers")
