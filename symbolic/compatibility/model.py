"""A one-parameter model as its user gave it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.fiducial.ranges import range_of
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text

X, Y, U = sympy.symbols("x y u")
DENSITY, CDF, QUANTILE = "density", "CDF", "quantile function"


@dataclass(frozen=True)
class Model:
    """`quantity` is a function of x. `support` holds the conditions on x, and `conditions` those on the parameters."""

    kind: str
    formula: Formula
    parameter: Formula
    other: Formula  # a second value of the parameter
    quantity: Formula
    support: tuple[Formula, ...]
    conditions: tuple[Formula, ...]

    @property
    def variable(self) -> Formula:
        return U if self.kind == QUANTILE else X

    @property
    def symbols(self) -> set[Formula]:
        found: set[Formula] = sympy.Tuple(self.formula, self.quantity, *self.support, *self.conditions).free_symbols
        return found - {X, self.variable} | {self.parameter}


def valued(thing: Any, what: str) -> Formula:
    formula = as_formula(thing)
    if isinstance(formula, nodes.Condition) or not isinstance(formula, sympy.Expr) or nodes.families(formula):
        raise BadInput(f"the {what} must be a formula with a value, in symbols without an index")
    return formula


def model(laws: dict[str, Any], parameter: Any, quantity: Any, given: Any) -> Model:
    chosen = {kind: law for kind, law in laws.items() if law is not None}
    if len(chosen) != 1:
        raise BadInput("give exactly one of a density, a CDF and a quantile function")
    ((kind, law),) = chosen.items()
    formula, t, variable = valued(law, kind), as_formula(parameter), U if kind == QUANTILE else X
    if not t.is_Symbol or t in (X, variable):
        raise BadInput(f"the parameter must be one symbol other than {' and '.join(sorted({'x', variable.name}))}")
    predicted = valued(X if quantity is None else quantity, "quantity")
    if t != Y and Y not in formula.free_symbols:
        predicted = nodes.substitute(predicted, {Y: X})
    stated = (*(c for thing in (law, parameter, quantity) for c in assumptions(thing)), *as_conditions(given))
    facts = [
        f for f in dict.fromkeys(Domain(stated).facts()) if not (isinstance(f, nodes.Member) and f.set_name == "Reals")
    ]
    support = tuple(fact for fact in facts if fact.free_symbols & {X, variable})
    used = sympy.Tuple(formula, predicted, *support).free_symbols
    if kind == QUANTILE and X in formula.free_symbols:
        raise BadInput("a quantile function is written in u, the level from 0 to 1, and not in x")
    if variable not in formula.free_symbols and not (kind == DENSITY and support) and len(used - {X, t}) > 0:
        raise BadInput(f"the {kind} must be written in {variable}, which {text(formula)} does not hold")
    if t not in used:
        raise BadInput(
            f"the parameter {t} is not in the {kind}, its support or the quantity; name the parameter that is"
        )
    if any(fact.has(nodes.Member) for fact in support):
        raise BadInput("the law must be continuous: between discrete laws the distance has no second derivative")
    if any(fact.has(nodes.Member) and t in fact.free_symbols for fact in facts):
        raise BadInput(f"the equations differentiate in {t}, so it must range over an interval")
    other = nodes.fresh("tau", used)
    conditions = [fact for fact in facts if fact not in support and other not in fact.free_symbols]
    plain = [f for f in support if isinstance(f, nodes.Compare) and f.relation[0] in "<>" and X in f.args]
    with suppress(BadInput):  # 0 < x < t also says that t > 0
        conditions += [c for c in range_of(X, Domain(tuple(plain)), lambda: None).rest.conditions if c.free_symbols]
    return Model(kind, formula, t, other, predicted, support, tuple(dict.fromkeys(conditions)))
