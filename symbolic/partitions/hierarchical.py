"""Models whose base measure is not diffuse, so that blocks merge."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy

from finetti.symbolic.errors import BadInput, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.eppf import EPPF, ready_made
from finetti.symbolic.partitions.gibbs import Gibbs
from finetti.symbolic.partitions.laws import Laws, Listed
from finetti.symbolic.partitions.layers import MAX_ATOMS, Atoms, Layered, atoms_of
from finetti.symbolic.partitions.parameters import Parameters
from finetti.symbolic.partitions.sizes import Sizes, added, checked_sizes, exactly


class Hierarchical(EPPF):
    """A model whose values come from its laws. Only spike-and-slab over Gibbs weights also has a formula."""

    def __init__(self, laws: Laws, given: Any, description: str) -> None:
        super().__init__(self._probability, given, _laws=laws)
        self._formula, self._description = _spike_formula(laws), description

    def __repr__(self) -> str:
        return self._description

    def _probability(self, sizes: Sizes) -> Formula:
        return self.laws.probability(sizes)

    def __call__(self, *sizes: int) -> Formula:
        return exactly(self._probability(checked_sizes(sizes))).xreplace(self.own_symbols)

    def predictive(self, sizes: Iterable[int], atoms: Sequence[int]) -> tuple[Formula, ...]:
        """The chances of each value seen and of a new one, if it is known which of them are atoms of the base.

        `atoms` has an entry for each block: the number of its atom, from 1, or 0 for a value from the diffuse part.
        """
        self.require_sequence()
        sizes, labels = checked_sizes(sizes), list(atoms)
        if (base := atoms_of(self.laws)) is None:
            raise BadInput("the base of this model has no atoms to tell apart, so use prediction_rule")
        met = [label for label in labels if label != 0]
        if len(labels) != len(sizes) or len(set(met)) < len(met) or not set(met) <= {*range(1, len(base.masses) + 1)}:
            raise BadInput(f"each block has its own atom, from 1 to {len(base.masses)}, or 0 if it has none")
        if (seen := exactly(self.laws.probability(sizes, labels))) == 0:
            raise Undefined("what was seen has probability 0, so nothing is predicted from it")
        joined = (self.laws.probability(added(sizes, block), labels) for block in range(len(sizes)))
        chances = [exactly(nodes.Over(chance, as_formula(seen))) for chance in joined]
        chances.append(exactly(as_formula(1 - sympy.Add(*chances))))
        return tuple(chance.xreplace(self.own_symbols) for chance in chances)


def _spike_formula(laws: Laws) -> Formula | None:
    """Either no block is the spike, or block i is, and is made of r latent blocks."""
    if not isinstance(laws, Layered) or not isinstance(latent := laws.latent, Gibbs):
        return None
    if not isinstance(laws.base, Atoms) or len(laws.base.masses) != 1:
        return None
    values = {"a": laws.base.masses[0], "sigma": latent.discount}

    def spiked(i: Formula) -> Formula:
        def term(r: Formula) -> Formula:
            weight = latent.weight("N", fill("k - 1 + r", r=r))
            return fill("a^r*V*gstirling(n[i], r, sigma)", i=i, r=r, V=weight, **values)

        return fill("S/rf(1 - sigma, n[i] - 1)", i=i, S=laws.summed("r", 1, fill("n[i]", i=i), term), **values)

    formula = "(1 - a)^(k - 1)*Product(rf(1 - sigma, n[i] - 1), (i, 1, k))*((1 - a)*V + S)"
    return fill(formula, V=latent.weights, S=laws.summed("h", 1, "k", spiked), **values)


def _over(latent: Laws, base: Laws) -> Layered:
    if isinstance(latent, Layered):  # merging is associative
        return _over(latent.latent, _over(latent.base, base))
    return Layered(latent if isinstance(latent, Gibbs | Listed) else Listed(latent.probability), base)


@ready_made
def hierarchical(latent: EPPF, base: EPPF) -> Hierarchical:
    """Each block of `latent` takes a value, and the ties among those values are a partition from `base`."""
    if not isinstance(latent, EPPF) or not isinstance(base, EPPF):
        raise BadInput("a hierarchical model is made of two models, such as pitman_yor() and ewens('theta_0')")
    if not base.laws.consistent:
        raise BadInput("the base must be a model of a whole sequence, and this one is for a fixed size")
    laws = _over(latent.laws, base.laws)
    return Hierarchical(laws, [latent.domain, base.domain], f"hierarchical({latent!r}, {base!r})")


@ready_made
def paintbox(atoms: Iterable[Any]) -> Hierarchical:
    """The ties among independent draws from a law whose atoms have these masses. The rest of it is diffuse."""
    masses = list(atoms) if isinstance(atoms, Iterable) and not isinstance(atoms, str) else []
    if not 1 <= len(masses) <= MAX_ATOMS:
        raise BadInput(f"the atoms are a list of 1 to {MAX_ATOMS} masses")
    named = {f"a_{place}": mass for place, mass in enumerate(masses, 1)}
    put = Parameters(", ".join([*(f"{name} > 0" for name in named), f"{' + '.join(named)} <= 1"]), **named)
    laws = Atoms(tuple(map(put, named)))
    return Hierarchical(laws, put.given, f"paintbox([{', '.join(map(str, laws.masses))}])")


def with_atoms(latent: EPPF, atoms: Iterable[Any]) -> Hierarchical:
    """The model with a base measure whose atoms have these masses."""
    return hierarchical(latent, paintbox(atoms))


def spike_and_slab(latent: EPPF, a: Any = "a") -> Hierarchical:
    """The model with a base measure that has one atom, of mass a."""
    return with_atoms(latent, [a])
