"""Comparisons and moments on an urn's domain."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import sympy

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.domain import as_conditions
from finetti.symbolic.claims.result import Result, Verdict, point_text
from finetti.symbolic.errors import BadInput, Divergent, EvaluationError, FinettiError, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.urns.weights import Stable, u, v

HOLDS = (Verdict.PROVED, Verdict.VERIFIED)
_UNIFORM = (u, v, sympy.Symbol("u_0"))
_SETTINGS = Settings(15, 8, "auto")


def compared(left: Formula, relation: str, right: Formula, given: Sequence[Formula]) -> Result:
    statement = nodes.Compare(relation, as_formula(left), as_formula(right))
    ranges = [f"0 < {name} < 1" for name in _UNIFORM if name in statement.free_symbols]
    return decide(claim(statement, (*given, *as_conditions(ranges))), _SETTINGS)


def require_signs(amounts: Mapping[Formula, str], given: Sequence[Formula]) -> None:
    for amount, name in amounts.items():
        if is_evidently_positive(amount):
            continue
        result = compared(amount, ">=", 0, given)
        if found := result.counterexample:
            where = f" at {point_text(found.point)}" * bool(found.point)
            advice = "; if that point is not meant, add a condition" * bool(amount.free_symbols - {*_UNIFORM})
            raise BadInput(f"{name} is negative: {amount} is {found.lhs}{where}{advice}")
        if result.verdict not in HOLDS:
            raise BadInput(f"{name}, {amount}, may be negative or have no value: {result.reason}")


def _on_odds(amount: Formula) -> Formula:
    return amount.xreplace({name: 1 / (1 + sympy.Dummy(positive=True)) for name in _UNIFORM})


def is_evidently_positive(amount: Formula) -> bool:
    return not amount.has(sympy.Integral) and bool(_on_odds(amount).is_positive)


def is_bounded(amount: Formula) -> bool:
    """In u, by the form of the expression. False is no claim."""
    if amount.has(Stable):
        return False
    if not amount.has(u) or amount == u or isinstance(amount, sympy.sin | sympy.cos | sympy.atan):
        return True
    if isinstance(amount, sympy.Piecewise):
        return all(is_bounded(value) for value, _ in amount.args)
    if amount.is_Pow and amount.exp.is_negative and not amount.exp.has(u):
        return any(is_evidently_positive(amount.base - sympy.Rational(1, 10**digits)) for digits in (0, 30))
    if amount.is_Pow:
        return bool(amount.exp.is_positive or amount.base.is_positive) and all(map(is_bounded, amount.args))
    closed = sympy.Add | sympy.Mul | sympy.exp | sympy.Abs | sympy.floor | sympy.ceiling | sympy.Min | sympy.Max
    return isinstance(amount, closed) and all(map(is_bounded, amount.args))


def _proposal(body: Formula) -> Formula:
    found = sympy.integrate(body, (u, 0, 1), conds="none")
    return found.replace(lambda node: node.is_Pow and node.base == 0, lambda _: sympy.S.Zero)


def moment(amount: Formula, order: int, given: Sequence[Formula], evidence: list[Result]) -> Formula:
    """The mean of a power, over u. A closed form that SymPy proposes is kept only if the checker accepts it."""
    if amount.has(Stable):
        return sympy.oo
    if not amount.has(u):
        return amount**order
    factor, body = (amount**order).as_independent(u, as_Add=False)
    integral = sympy.Integral(body, (u, 0, 1))
    if not integral.free_symbols and not is_bounded(body):
        try:
            last_within(20, lambda: [Evaluator(as_formula(integral), (), Settings(10, 20, "auto")).detailed()])
        except Divergent:
            return sympy.oo
        except EvaluationError as error:
            raise OutOfReach(f"{integral}, a moment of the weights, may be infinite: {error}") from None
    with suppress(FinettiError):
        proposal = last_within(4, lambda: [as_formula(_proposal(body))])
        result = compared(integral, "=", proposal, given) if not proposal.has(nodes.Integral, sympy.oo) else None
        if result is not None and result.verdict in HOLDS:
            evidence.append(result)
            return factor * proposal.doit()
    if integral.free_symbols and not is_bounded(body):
        raise OutOfReach(f"{integral}, a moment of the weights, may be infinite; give numbers or more conditions")
    if body.has(sympy.floor, sympy.ceiling):  # SymPy fails on any sum that holds such an integral
        raise OutOfReach(f"no closed form was found for the mean of {body}; list the weights with their chances")
    return factor * integral
