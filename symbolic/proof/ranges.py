"""Sums, products, integrals and limits in the normal form.

A sum or an integral becomes an unknown, once it is shown to have a value. Steps of a proof relate such unknowns.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.claims.domain import counts
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.asymptotics import Asymptotics
from finetti.symbolic.proof.families import family_sum, holds_entry, with_exception
from finetti.symbolic.proof.products import multiplied_out
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.terms import Form, NoValue

if TYPE_CHECKING:
    from finetti.symbolic.proof.normal_form import NormalForm

MINUS_INFINITY = nodes.Minus(sympy.oo)
_MAX_WRITTEN_OUT = 200
_MAX_CASES = 4


def whole(facts: "NormalForm", formula: Formula) -> Ratio:
    if not facts.region.is_integer(ratio := facts.rational(formula)):
        raise Stuck("a limit or an index is not known to be an integer")
    return ratio


def written_out(facts: "NormalForm", node: Formula) -> list[Formula] | None:
    """The terms or factors, if they are a fixed few."""
    if node.upper == sympy.oo:
        return None
    count = (whole(facts, node.upper) - whole(facts, node.lower) + 1).constant
    if count is None or count > _MAX_WRITTEN_OUT:
        return None
    return [nodes.body_at(node, nodes.shifted(node.lower, i)) for i in range(int(count.p))]


def discrete(facts: "NormalForm", node: Formula) -> Form:
    is_sum = isinstance(node, nodes.Sum)
    combine = facts.total if is_sum else facts.product
    if (parts := written_out(facts, node)) is not None:
        return combine(map(facts.of, parts))
    if node.upper == sympy.oo:
        return _series(facts, node) if is_sum else _infinite_product(facts, node)
    lower = whole(facts, node.lower)
    count = whole(facts, node.upper) - lower + 1
    if is_sum and not nodes.families(node.body):
        return facts.form(0) if facts.region.signs(count) <= {-1, 0} else facts.finite_sum(node)
    if not is_sum and nodes.families(node.body) and facts.region.signs(count) == {0, 1}:
        with suppress(Stuck, Split, NoValue), facts.inside(node) as (body, i):
            ratio = facts.with_value(body).rational
            if ratio and ratio.bottom.is_one() and all(holds_entry(facts, p, i) for p, _ in ratio.factors()[1]):
                return multiplied_out(facts, facts.form(ratio), i, lower, count)  # which is right for no factors too
    if not facts.decide(count, {1}):
        return combine([])
    if (form := with_exception(facts, node)) is not None:
        return form
    last = lower + count - 1
    if nodes.families(node.body) and last.offset > facts.choose(("last", last - last.offset), last.offset, min):
        shorter = node.func(*node.args[:3], nodes.shifted(node.upper, -1))
        return combine(map(facts.of, (shorter, nodes.body_at(node, node.upper))))
    with facts.inside(node) as (body, i), _no_split_on(i), facts.setting(inverted=facts.inverted or not is_sum):
        form = facts.of(body)
        excesses = [facts.signs(form - facts.form(least)) for least in (1, 0) if is_sum]
    if not is_sum:
        return multiplied_out(facts, form, i, lower, count)
    total = family_sum(facts, form, i, lower, count)
    for least, signs in zip((1, 0), excesses, strict=True):
        if -1 not in signs and (ratio := total.rational) is not None and not ratio.generators & facts.singular:
            facts.note(ratio, ratio - count * least, signs | {1})
    return total


@contextmanager
def _no_split_on(i: int) -> Iterator[None]:
    try:
        yield
    except Split as split:
        if i in split.scope.inputs(split.ratio):
            raise Stuck("a formula changes its form within a range") from None
        raise


def _unknown(facts: "NormalForm", kind: str, node: Formula, body: Form | None) -> Form:
    ends = [end if nodes.is_infinite(end) else facts.rational(end) for end in (node.lower, node.upper)]
    symbols = [facts.generator(i) for i, symbol in enumerate(facts.symbols) if symbol in node.free_symbols]
    # A form holds the generator of its variable, which depends on the variables around it that the node uses.
    return facts.form(facts.unknown((kind, node if body is None else (facts.level(node), body.key), *ends), symbols))


def each_term(facts: "NormalForm", node: Formula) -> Form | None:
    """Shows that every term has a value. The result is their form, if they share one."""

    def by_cases(body: Formula, i: int, depth: int) -> Form | None:
        try:
            return facts.of(body)
        except Split as split:
            if i not in split.ratio.generators or not depth or not facts.region.is_integer(split.ratio):
                raise
            edge = split.ratio
        slope = edge.derivative(i)
        for sign in (1, -1, 0):
            with facts.setting(region=facts.region.without(set())):
                facts.region.assume(edge, {sign})
                if facts.region.is_empty():
                    continue
                if sign or slope * slope != 1:
                    by_cases(body, i, depth - 1)
                else:
                    root = facts.generator(i) - edge / slope
                    roots[:] = [root] * (depth == _MAX_CASES)
                    facts.of(nodes.substitute(body, {facts.symbols[i]: facts.formula(root)}))
                    roots.clear()
        return None

    roots: list[Ratio] = []
    try:
        with facts.inside(node) as (body, i), _no_split_on(i), facts.setting(inverted=False):
            return by_cases(body, i, _MAX_CASES)
    except NoValue:
        if roots and within(facts, node, roots[0]):
            raise
        raise Stuck("a term may have no value") from None


def within(facts: "NormalForm", node: Formula, point: Ratio) -> bool:
    above = facts.decide(point - whole(facts, node.lower), {0, 1})
    return above and (node.upper == sympy.oo or facts.decide(whole(facts, node.upper) - point, {0, 1}))


def finite_sum(facts: "NormalForm", node: Formula) -> Form:
    body, large = each_term(facts, node), facts.region.large
    if large is not None and facts.symbols[large] in node.upper.free_symbols:
        series = nodes.Sum(node.body, node.variable, node.lower, sympy.oo)
        if facts.symbols[large] not in series.free_symbols:
            facts.of(series)
            return _unknown(facts, "partial sum", node, body)  # of a convergent series, and so bounded
    return facts.form(0) if body is not None and not body else _unknown(facts, "sum", node, body)


def _infinite_product(facts: "NormalForm", node: Formula) -> Form:
    last = nodes.fresh("N", node.free_symbols)
    value = facts.with_value(nodes.Limit(nodes.Product(*node.args[:3], last), last, sympy.oo, "+"))
    if 0 in facts.signs(value):
        raise Stuck("an infinite product is not known to converge")
    return value


def _series(facts: "NormalForm", node: Formula) -> Form:
    whole(facts, node.lower)
    with facts.setting(strict=True):
        body = each_term(facts, node)
        with approaching(facts, node, sympy.oo, -1, integer=True) as (form, asymptotics):
            if not asymptotics.converges(form):
                raise Stuck("a series is not known to converge")
    return facts.form(0) if body is not None and not body else _unknown(facts, "sum", node, body)


@contextmanager
def approaching(
    facts: "NormalForm", node: Formula, point: Formula, side: int, integer: bool = False, weighted: bool = False
) -> Iterator[tuple[Form, Asymptotics]]:
    """The body in a large t, as its variable nears the point from above (1) or below; if weighted, times |dx/dt|."""
    with facts.bound(node, integer) as (t, i), _no_split_on(i), facts.setting(strict=True, inverted=False):
        facts.region.assume(facts.generator(i) - 100, {1})
        facts.region.large = i
        if point in (sympy.oo, MINUS_INFINITY):
            body = nodes.body_at(node, t if point == sympy.oo else nodes.Minus(t))
        else:
            body = nodes.body_at(node, nodes.Plus(point, nodes.Over(nodes.number(side), t)))
            body = nodes.Over(body, nodes.Power(t, 2)) if weighted else body
        with facts.setting(rising_in=i if integer else facts.rising_in, reflect=False):
            yield facts.raised(facts.with_value(body)), Asymptotics(facts, i)


def last_term(facts: "NormalForm", series: Formula) -> Form:
    """The limit of its terms."""
    with approaching(facts, series, sympy.oo, -1, integer=True) as (form, asymptotics):
        return asymptotics.limit(form)


def limit(facts: "NormalForm", node: Formula) -> Form:
    values = []
    for side in (1, -1) if node.side == "+-" else (1 if node.side == "+" else -1,):
        integer = node.point == sympy.oo and counts(node.variable, node.body)
        with approaching(facts, node, node.point, side, integer) as (form, asymptotics):
            values.append(asymptotics.limit(form))
    if values[0] - values[-1]:
        raise Stuck("the limits from the two sides differ")
    return values[0]


def direction(facts: "NormalForm", lower: Formula, upper: Formula) -> int:
    ranks = [1 if end == sympy.oo else -1 if end == MINUS_INFINITY else 0 for end in (lower, upper)]
    if not any(ranks):
        return facts.sign(facts.rational(upper) - facts.rational(lower))
    for end in (lower, upper)[ranks[0] != 0 : 2 - (ranks[1] != 0)]:
        facts.rational(end)
    if ranks[0] == ranks[1]:
        raise Stuck("both ends are the same infinity")
    return 1 if ranks[1] > ranks[0] else -1


def smooth(facts: "NormalForm", node: Formula) -> Form:
    """The form of an integrand, which is then analytic at every point between the ends."""
    with facts.inside(node) as (body, i), _no_split_on(i), facts.setting(strict=True, inverted=False):
        return facts.with_value(body)


def integral(facts: "NormalForm", node: Formula) -> Form:
    if (way := direction(facts, node.lower, node.upper)) <= 0:
        return -facts.of(nodes.Integral(node.body, node.variable, node.upper, node.lower)) if way else facts.form(0)
    body = smooth(facts, node)
    for end, side in ((node.lower, 1), (node.upper, -1)):
        with approaching(facts, node, end, side, weighted=True) as (form, asymptotics):
            if not asymptotics.converges(form):
                raise Stuck("an integral is not known to converge")
    return _unknown(facts, "integral", node, body) if body else body
