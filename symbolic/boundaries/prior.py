"""What is believed about the chance p of a success, once the earlier trials have been seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from finetti.symbolic.boundaries.rule import p
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.formula.text import text
from finetti.symbolic.partitions.parameters import is_impossible


@dataclass(frozen=True)
class Beta:
    alpha: Formula
    beta: Formula

    @property
    def density(self) -> Formula:
        return fill("p^(x - 1)*(1 - p)^(y - 1)", x=self.alpha, y=self.beta)

    @property
    def total(self) -> Formula:
        return nodes.Call("beta", self.alpha, self.beta)

    def path(self, successes: Any, failures: Any) -> Formula:
        """The probability of one sequence with so many successes and failures."""
        return fill("rf(x, s)*rf(y, f)/rf(x + y, s + f)", x=self.alpha, y=self.beta, s=successes, f=failures)


@dataclass(frozen=True)
class Density:
    """`density` need not integrate to 1."""

    prior: Formula
    density: Formula

    @property
    def total(self) -> Formula:
        return nodes.Integral(self.density, p, 0, 1)

    def moment(self, successes: Any, failures: Any) -> Formula:
        return nodes.Integral(fill("p^s*(1 - p)^f*w", s=successes, f=failures, w=self.density), p, 0, 1)

    def path(self, successes: Any, failures: Any) -> Formula:
        return nodes.Over(self.moment(successes, failures), self.total)


@dataclass(frozen=True)
class Atoms:
    """Pairs of a chance and its weight. The weights need not add up to 1."""

    atoms: tuple[tuple[Formula, Formula], ...]

    def path(self, successes: Any, failures: Any) -> Formula:
        terms = [fill("x^s*(1 - x)^f", x=chance, s=successes, f=failures) for chance, _ in self.atoms]
        if len(terms) == 1:
            return terms[0]
        weights = [weight for _, weight in self.atoms]
        return nodes.Over(nodes.plus(*map(nodes.times, weights, terms)), nodes.plus(*weights))


Belief = Beta | Density | Atoms


def as_belief(prior: Any, chance: Any, seen: Any) -> Belief:
    """The posterior after `seen`. With neither a prior nor a chance, the prior is uniform."""
    if prior is not None and chance is not None:
        raise BadInput("give a prior or a known chance, not both")
    a, b = _pair(seen, "seen is the pair of the earlier successes and failures")
    for count in (a, b):
        _require(nodes.Member(count, "Naturals0"), f"seen holds whole numbers from 0, not {text(count)}")
    if chance is not None or isinstance(prior, Mapping):
        return _atoms({chance: 1} if prior is None else prior, a, b)
    if prior is None or isinstance(prior, tuple | list):
        shapes = _pair((1, 1) if prior is None else prior, "a beta prior is the pair of its two parameters")
        after = [fill("x + n", x=shape, n=count) for shape, count in zip(shapes, (a, b), strict=True)]
        for shape, later in zip(shapes, after, strict=True):
            _require(nodes.Compare(">=", shape, 0), f"the parameter {text(shape)} of the beta prior is negative")
            _require(nodes.Compare(">", later, 0), "the beta prior is improper, and the trials seen leave it so")
        return Beta(*after)
    if p not in (density := _value(prior)).free_symbols and density != 1:
        raise BadInput(f"a density is a formula in p, and {text(density)} is none; give a known chance as chance=")
    if p in a.free_symbols | b.free_symbols:
        raise BadInput("p is the chance, so the trials seen need other names")
    return Density(density, fill("p^a*(1 - p)^b*w", a=a, b=b, w=density) if (a, b) != (0, 0) else density)


def _atoms(prior: Mapping[Any, Any], a: Formula, b: Formula) -> Atoms:
    atoms = []
    for chance, weight in ((_value(key), _value(value)) for key, value in prior.items()):
        inside = nodes.All(nodes.Compare(">=", chance, 0), nodes.Compare("<=", chance, 1))
        _require(inside, f"a chance lies from 0 to 1, and {text(chance)} does not")
        _require(nodes.Compare(">=", weight, 0), f"the weight {text(weight)} is negative")
        if as_sympy(later := fill("w*x^a*(1 - x)^b", w=weight, x=chance, a=a, b=b)) != 0:
            atoms.append((chance, weight if (a, b) == (0, 0) else later))
    if not atoms:
        raise BadInput(
            "the prior has no weight on a chance under which the trials seen could happen; "
            "check them, or widen the prior"
        )
    return Atoms(tuple(atoms))


def _pair(thing: Any, message: str) -> tuple[Formula, Formula]:
    if not isinstance(thing, tuple | list) or len(thing) != 2:
        raise BadInput(f"{message}, not {thing!r}")
    return _value(thing[0]), _value(thing[1])


def _value(thing: Any) -> Formula:
    value = as_formula(thing)
    if isinstance(value, nodes.Condition) or not isinstance(value, sympy.Expr) or nodes.is_infinite(value):
        raise BadInput(f"{text(value)} is not a finite number or a formula")
    return value


def _require(condition: Formula, message: str) -> None:
    if is_impossible([condition]):
        raise BadInput(message)
