"""The value of the next observation of a species sampling sequence on the real line."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.eppf import EPPF
from finetti.symbolic.partitions.layers import atoms_of
from finetti.symbolic.partitions.parameters import Parameters
from finetti.symbolic.shown import Line, Shown


@dataclass(frozen=True)
class Student(Shown):
    """Student's law. `scale2` is the square of its scale."""

    df: Formula
    location: Formula
    scale2: Formula

    def _at(self, template: str, x: Any) -> Formula:
        return fill(template, v=self.df, d=fill("x - m", x=x, m=self.location), s=self.scale2)

    def density(self, x: Any = "x") -> Formula:
        return self._at("gamma((v + 1)/2)/(gamma(v/2)*sqrt(pi*v*s))*(1 + d^2/(v*s))^(-(v + 1)/2)", x)

    def cdf(self, x: Any = "x") -> Formula:
        return self._at("betainc_regularized(v/2, v/2, 0, (1 + d/sqrt(d^2 + v*s))/2)", x)

    def __repr__(self) -> str:
        return f"Student's law with df = {self.df}, location = {self.location}, scale2 = {self.scale2}"

    def _shown(self) -> list[Line]:
        labels = ("degrees of freedom", "location", "squared scale")
        return ["Student's law", *zip(labels, (self.df, self.location, self.scale2), strict=True)]


def _tally(data: Iterable[Any]) -> Counter[Formula]:
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise BadInput("the data are a list of values")
    return Counter(as_sympy(as_formula(value)) for value in data)


def normal_inverse_gamma(
    data: Iterable[Any], mu0: Any = "mu_0", k0: Any = "k_0", alpha0: Any = "alpha_0", beta0: Any = "beta_0"
) -> Student:
    """The law of a new value, if the base is normal with a normal-inverse-gamma prior. A tie tells nothing about it."""
    put = Parameters("k0 > 0, alpha0 > 0, beta0 > 0", mu0=mu0, k0=k0, alpha0=alpha0, beta0=beta0)
    mean, weight, shape, rate = (as_sympy(put(name)) for name in ("mu0", "k0", "alpha0", "beta0"))
    for value in _tally(data):
        rate += weight * (value - mean) ** 2 / (2 * (weight + 1))
        mean, weight, shape = sympy.factor((weight * mean + value) / (weight + 1)), weight + 1, shape + sympy.S.Half
    return Student(2 * shape, mean, sympy.factor(rate * (weight + 1) / (shape * weight)))


def predictive_cdf(model: EPPF, data: Iterable[Any], new: Any, x: Any = "x") -> Formula:
    """P(next <= x) after these data. `new` is the distribution function at x of a new value, which has no atoms."""
    if atoms_of(model.laws):
        raise BadInput("a new value may be an atom of this model's base, so use its method predictive")
    tally = _tally(data)
    *old, fresh = map(as_formula, model.prediction_rule()(*tally.values()))
    steps = (
        nodes.Cases((chance, nodes.Compare(">=", as_formula(x), as_formula(value))), (0, nodes.All()))
        for value, chance in zip(tally, old, strict=True)
    )
    return nodes.Plus(nodes.Times(fresh, as_formula(new)), *steps)
