"""An asymptotic expansion, and how it is put together from the series of its integrals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import sympy

from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.claims.result import Result, Verdict
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.laplace.field import Expr, Field
from finetti.symbolic.laplace.peaks import Peak, combined, long_enough, summed, with_enough_terms
from finetti.symbolic.laplace.series import Expander, Series


@dataclass(frozen=True, repr=False)
class Expansion(Result):
    """The left side of `claim` is `leading` times the sum of `coefficients[j]/n^(j*step)`; `terms` are those products.

    `minima` hold a value for each variable. `legend` says what the symbols stand for that the user did not write.
    """

    leading: Formula = None
    step: Formula = None
    coefficients: tuple[Formula, ...] = ()
    terms: tuple[Formula, ...] = ()
    minima: tuple[tuple[Formula, ...], ...] = ()
    legend: tuple[str, ...] = ()

    @property
    def expression(self) -> Formula:
        """The sum of the terms, without the remainder."""
        return nodes.plus(*self.terms)

    def __str__(self) -> str:
        where = " and ".join(", ".join(map(text, minimum)) for minimum in self.minima)
        lines = [f"leading: {text(self.leading)}", f"step: {text(self.step)}"]
        lines += [f"c_{j}: {text(c)}" for j, c in enumerate(self.coefficients)]
        lines += [f"sum: {text(self.expression)}"] * (not isinstance(self.claim.lhs, nodes.Integral))
        lines += [f"minimum: {where}", *(f"where: {line}" for line in self.legend)]
        lines += [f"given: {', '.join(map(text, self.claim.domain.stated))}"] * bool(self.claim.domain.stated)
        return "\n".join((*lines, f"{self.verdict}: {'; '.join(filter(None, (self.method, self.reason)))}"))

    __repr__ = __str__


def _decay(field: Field, height: Expr, n: Expr) -> Expr:
    """exp(-n*height), with a^n for exp(n*log(a))."""
    factors = []
    for term in sympy.Add.make_args(sympy.expand(height, log=False)):
        rest, logarithm = term.as_independent(sympy.log, as_Add=False)
        if isinstance(logarithm, sympy.log):
            factors += [(base, -rest * count) for base, count in field.positive_factors(field.of(logarithm.args[0]))]
        else:
            factors.append((sympy.E, field.factored(field.of(-term))))
    bases = dict.fromkeys(base for base, _ in factors)
    return sympy.Mul(*(base ** sympy.factor(n * sum(e for b, e in factors if b == base)) for base in bases))


def _times(value: Formula, n: Formula, exponent: Expr) -> Formula:
    """value*n^exponent, with the power below the line if it is negative."""
    if exponent == 0 or value == 0:
        return value
    if isinstance(value, nodes.Minus):
        return nodes.Minus(_times(value.operand, n, exponent))
    top, bottom = value.args if isinstance(value, nodes.Over) else (value, sympy.S.One)
    below = exponent.could_extract_minus_sign()
    power = as_formula(n ** (-exponent if below else exponent))
    grown = nodes.times(*(part.args if isinstance(part := bottom if below else top, nodes.Times) else [part]), power)
    return nodes.Over(top, grown) if below else grown if bottom == 1 else nodes.Over(grown, bottom)


def assembled(
    formula: Formula,
    large: Formula,
    peaks: Mapping[Formula, Sequence[Peak]],
    field: Field,
    symbols: Mapping[Formula, Expr],
    order: int,
    domain: Domain,
) -> Expansion:
    """Unchecked. `peaks` are those of each integral in the formula."""
    n = sympy.Symbol(large.name, positive=True)
    leaves = {integral: sympy.Dummy() for integral in peaks}
    decays = {each[0].height: sympy.Dummy(positive=True) for each in peaks.values()}
    values = {leaf: leaf * peaks[i][0].f.factor * decays[peaks[i][0].height] for i, leaf in leaves.items()}
    whole = as_sympy(nodes.replaced(formula, leaves)).xreplace({**symbols, large: n, **values})
    outside, inside = sympy.factor_terms(whole).as_independent(*leaves.values(), as_Add=False)
    if not inside.has(*leaves.values()):
        raise OutOfReach("the integrals cancel, and nothing is left to expand")

    def work(count: int) -> tuple[Series, Expr]:
        def combine(each: list[Series], step: Expr) -> Series:
            length = max(1, *(len(series.terms) for series in each))
            size = Series.monomial(field, field.one, -1 / step, length)
            try:
                return Expander(field, {n: size, **dict(zip(leaves.values(), each, strict=True))})(inside, length)
            except OutOfReach:
                if not any(f.has(*leaves.values()) for f in inside.atoms(sympy.Function)):
                    raise
                raise OutOfReach(
                    f"a function of an integral, such as its logarithm, is no series in powers of {n} here; "
                    "expand the integral by itself"
                ) from None

        part = combined([summed(each, count) for each in peaks.values()], combine)
        return long_enough(part.series, order + 1), part.step

    series, step = with_enough_terms(work, order + 1, "the expansion", (0, 1, 2, 6, 12))
    shares = [field.formula(term / series.first) for term in series.terms]
    common = sympy.Mul(*(f for f in sympy.Mul.make_args(field.factored(series.first)) if f.has(*decays.values())))
    if sympy.Tuple(*shares).has(*map(as_formula, decays.values())):
        raise OutOfReach("the parts differ by an exponential factor; expand the largest by itself")
    outside = (outside * common).xreplace({symbol: _decay(field, height, n) for height, symbol in decays.items()})
    exponents = [part.as_base_exp()[1] for part in sympy.Mul.make_args(outside) if part.as_base_exp()[0] == n]
    rest = sympy.Mul(*(part for part in sympy.Mul.make_args(outside) if part.as_base_exp()[0] != n))
    shift, growing = sympy.expand(sum(exponents)).as_independent(n, as_Add=True)
    constant, front = (rest * n**growing).as_independent(n, as_Add=False)
    series = series.scaled(field.of(constant) / field.of(common))
    powers = [sympy.expand(shift - (series.offset + j) * step) for j in range(order + 2)]

    def term(j: int) -> Formula:
        return _times(field.formula(series.terms[j], front), large, powers[j])

    def tidy_log(argument: Expr) -> Expr:
        return sum(count * sympy.log(base) for base, count in field.positive_factors(field.of(argument)))

    terms = tuple(term(j) for j in range(order + 1) if not field.vanishes(series.terms[j]))
    if isinstance(formula, nodes.Integral):
        relative = [_times(c, large, -j * step) for j, c in enumerate([*shares, sympy.S.One])]
        right = nodes.times(terms[0], nodes.plus(*relative[:-1], nodes.Order("O", relative[-1], large, sympy.oo)))
    else:
        right = nodes.plus(*terms, nodes.Order("O", _times(as_formula(front), large, powers[-1]), large, sympy.oo))
    minima = (
        tuple(
            nodes.Compare("=", as_formula(x), as_formula(p.f.at(y, p.spot).replace(sympy.log, tidy_log)))
            for x, y in zip(p.f.variables, p.f.original, strict=True)
        )
        for each in peaks.values()
        for p in each
    )
    unchecked = Expansion(
        Claim(formula, Relation.ASYMPTOTIC, right, domain), Verdict.UNDECIDED, "", "it was not checked"
    )
    found = {"leading": terms[0], "step": as_formula(step), "coefficients": tuple(shares), "terms": terms}
    return replace(unchecked, minima=tuple(dict.fromkeys(minima)), **found)
