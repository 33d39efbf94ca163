"""Sums and products over the entries n[1], ..., n[k] of a family, for every k."""

from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.terms import Form

if TYPE_CHECKING:
    from finetti.symbolic.proof.normal_form import NormalForm

EVERY = sympy.Dummy("i")  # the index of a condition that holds for every entry


def with_laws(claim: Claim) -> Domain:
    """The domain, with EVERY as the index of each condition on all entries.

    One that links several entries, or that depends on the index, is dropped.
    """
    facts = claim.domain.facts()
    indexed = {
        s for fact in facts for e in nodes.exposed(fact) if isinstance(e, nodes.Entry) for s in e.index.free_symbols
    }
    every = indexed - claim.statement.free_symbols
    guarded = {s for fact in facts if not nodes.families(fact) for s in fact.free_symbols & every}
    kept = []
    for fact in facts:
        indices = {entry.index for entry in fact.atoms(nodes.Entry)}
        outside = fact.xreplace(dict.fromkeys(fact.atoms(nodes.Entry), sympy.S.One)).free_symbols
        if not fact.free_symbols & every:
            kept.append(fact)
        elif len(indices) == 1 and indices == fact.free_symbols & every and not indices & (guarded | outside):
            kept.append(nodes.substitute(fact, {indices.pop(): EVERY}))
    return Domain(tuple(kept))


def holds_entry(facts: "NormalForm", ratio: Ratio, i: int) -> bool:
    """Whether generator i is in it through an unknown."""
    return any(j in facts.keys and i in facts.inputs(facts.generator(j)) for j in ratio.generators)


def with_exception(facts: "NormalForm", node: Formula) -> Form | None:
    """A sum or product with a test such as i = j in its body: as if the test failed, and then mended at j."""
    for test in nodes.exposed(node.body):
        if isinstance(test, nodes.Compare) and test.relation == "=" and node.variable in (test.left, test.right):
            point = test.right if test.left == node.variable else test.left
            if node.variable in point.free_symbols or not facts.region.is_integer(at := facts.rational(point)):
                continue
            usual = node.func(nodes.replaced(node.body, {test: nodes.Some()}), *node.args[1:])
            if not all(
                facts.decide(gap, {0, 1}) for gap in (at - facts.rational(node.lower), facts.rational(node.upper) - at)
            ):
                return facts.of(usual)
            actual, assumed = nodes.body_at(node, point), nodes.body_at(usual, point)
            with facts.setting(strict=True):  # what is assumed at j must have a value there
                if isinstance(node, nodes.Sum):
                    return facts.with_value(nodes.Plus(usual, actual, nodes.Minus(assumed)))
                return facts.with_value(nodes.Times(usual, nodes.Over(actual, assumed)))
    return None


def family_sum(facts: "NormalForm", term: Form, i: int, lower: Ratio, count: Ratio) -> Form:
    """By linearity: what does not depend on generator i comes out, and each sum that is left is an unknown."""
    bottom = facts.total(term.parts(term.bottom))
    if i in facts.inputs(*bottom.ratios):
        raise Stuck("a sum over entries has them in a denominator")

    def monomials(p: Ratio, monomial: Ratio) -> list[tuple[Ratio, Ratio]]:
        j = next((j for j in p.generators if i in facts.inputs(facts.generator(j))), None)
        if j is None:
            return [(p, monomial)] if p else []
        return [
            pair for e, c in enumerate(p.coefficients(j)) for pair in monomials(c, monomial * facts.generator(j) ** e)
        ]

    total = facts.form(0)
    for powers, coefficient in term.top.items():
        moving = frozenset((atom, e) for atom, e in powers if i in facts.inputs(atom.argument, e))
        below = facts.one
        for factor, multiplicity in coefficient.denominator.factors()[1]:
            below *= factor**multiplicity if i in facts.inputs(factor) else facts.one
        for constant, monomial in monomials(coefficient * below, below**-1):
            summed = _summed(facts, facts.form(monomial, dict(moving)), i, lower, count)
            total += facts.form(constant * summed, dict(powers - moving))
    return total / bottom


def _summed(facts: "NormalForm", term: Form, i: int, lower: Ratio, count: Ratio) -> Ratio:
    ratio = term.rational
    if ratio is not None and ratio == 1:
        return count
    plain = ratio is not None and bool(ratio.bottom.is_one()) and not ratio.generators & facts.singular
    inputs = [facts.generator(j) for j in facts.inputs(*term.ratios) - {i}]
    unknown = facts.unknown(("family sum", term.key, i, lower, count), [*inputs, lower, count], singular=not plain)
    if ratio is not None and plain and facts.region.is_integer(ratio):
        facts.region.integers |= unknown.generators
    return unknown
