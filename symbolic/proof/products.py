"""Products of variable length: linear factors make rising factorials, and exponents add up."""

from typing import TYPE_CHECKING

from finetti.symbolic.proof.families import family_sum, holds_entry
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.terms import Atom, Form

if TYPE_CHECKING:
    from finetti.symbolic.proof.normal_form import NormalForm


def multiplied_out(facts: "NormalForm", factor: Form, i: int, lower: Ratio, count: Ratio) -> Form:
    """The product of a form over `count` values of generator i, from `lower` on."""
    if not factor.single or not factor:
        raise Stuck("the factors of a product are not single terms")
    coefficient, powers = factor.single

    def line(ratio: Ratio) -> tuple[Ratio, Ratio]:
        """The first value and the slope."""
        slope = ratio.derivative(i)
        if i in facts.inputs(slope, ratio - slope * facts.generator(i)):
            raise Stuck("a factor of a product is not linear")
        return ratio.at(i, lower), slope

    def over_entries(atom: Atom, exponent: Ratio) -> Form:
        if exponent.constant is None or exponent.constant.q != 1:
            raise Stuck("a product of powers of entries")
        inputs = [facts.generator(j) for j in facts.inputs(atom.argument) - {i}]
        unknown = facts.unknown(("product", atom, i, lower, count), [*inputs, lower, count], singular=True)
        return facts.form(unknown) ** int(exponent.constant.p)

    content, polynomials = coefficient.factors()
    parts = [facts.power(facts.form(facts.one * content), count)]
    for polynomial, multiplicity in polynomials:
        if holds_entry(facts, polynomial, i):
            parts.append(over_entries(Atom("base", polynomial), facts.one * multiplicity))
            continue
        first, slope = line(polynomial)
        with facts.setting(inverted=facts.inverted or multiplicity < 0):
            part = facts.power(facts.form(slope or first), count)
            part *= facts.rising(first / slope, count) if slope else facts.form(1)
        parts.append(facts.power(part, facts.one * multiplicity))
    for atom, exponent in powers:
        if holds_entry(facts, atom.argument, i):
            parts.append(over_entries(atom, exponent))
            continue
        if line(atom.argument)[1] or (atom.kind == "gamma" and facts.is_pole(atom.argument)):
            raise Stuck("a factor of a product is not linear")
        if holds_entry(facts, exponent, i):
            total = facts.ratio(family_sum(facts, facts.form(exponent), i, lower, count))
        else:
            first, slope = line(exponent)
            total = count * (first + slope * (count - 1) / 2)
        if i in facts.inputs(exponent) and not facts.is_positive(atom):
            raise Stuck("the base of a factor is not known to be positive")
        parts.append(facts.form(1, {atom: total}))
    return facts.product(parts)
