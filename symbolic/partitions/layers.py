"""Models in two layers: the blocks of a latent partition take values, and those with equal values merge.

F. Bassetti and L. Ladelli, Mixture of species sampling models, Mathematics 9 (2021), section 4.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.gibbs import Gibbs
from finetti.symbolic.partitions.laws import Laws, Listed, Ring, State, Ways

MAX_ATOMS = 12


class Layered(Laws):
    """The base partitions the latent blocks. The state is a pair of theirs."""

    def __init__(self, latent: Gibbs | Listed, base: Laws) -> None:
        self.latent, self.base = latent, base
        self.closed, self.consistent = latent.closed and base.closed, latent.consistent
        self.empty, self.constants = (latent.empty, base.empty), latent.constants + base.constants

    def join(self, state: State, size: int, ring: Ring, label: int | None) -> Ways:
        for latent, blocks, factor in self.latent.split(state[0], size, ring):
            for base, other in self.base.join(state[1], blocks, ring, label):
                yield (latent, base), factor * other

    def apart(self, state: State, others: Any) -> Formula:
        def term(blocks: Any) -> Formula:
            return nodes.times(self.latent.beside(state[0], others, blocks), self.base.apart(state[1], blocks))

        return self.summed("b", 0, others, term)

    def followed(self, state: State, further: Any, new: Any) -> Formula:
        def term(blocks: Any) -> Formula:
            return nodes.times(
                self.latent.followed(state[0], further, blocks), self.base.followed(state[1], blocks, new)
            )

        return self.summed("t", new, further, term)

    def blocks_moment(self, n: Any, order: Any) -> Formula:
        return self.summed(
            "t", order, n, lambda t: nodes.times(self.latent.blocks(n, t), self.base.blocks_moment(t, order))
        )


class Atoms(Laws):
    """Ties among independent draws from a law with these atoms and a diffuse rest. The state is the atoms met."""

    def __init__(self, masses: tuple[Formula, ...]) -> None:
        self.masses = masses
        self.diffuse = self._outside(range(len(masses)))
        self.constants = (*masses, self.diffuse)

    def _outside(self, atoms: Any) -> Formula:
        rest = fill(nodes.plus(sympy.S.One, *(nodes.minus(self.masses[atom]) for atom in atoms)))
        return sympy.S.Zero if sympy.expand(as_sympy(rest)) == 0 else rest

    def join(self, state: State, size: int, ring: Ring, label: int | None) -> Ways:
        if size == 1 and not label:
            yield state, ring.of[self.diffuse]
        for atom, mass in enumerate(self.masses):
            if atom not in state and label in (None, atom + 1):
                yield tuple(sorted((*state, atom))), ring.of[mass] ** size

    def apart(self, state: State, others: Any) -> Formula:
        return sympy.S.One if others == 0 else fill("p^m", p=self._outside(state), m=others)

    def subsets(self, state: State) -> Iterator[tuple[int, int, Formula]]:
        """For each set of atoms not yet met: its size, the number left out, and its mass with that of the state.

        With d the diffuse mass, u^size (1 - u)^left (mass + d u)^m adds up to the generating function of the number of
        new values in m draws.
        """
        unseen = [atom for atom in range(len(self.masses)) if atom not in state]
        for size in range(len(unseen) + 1):
            for chosen in combinations(unseen, size):
                yield size, len(unseen) - size, nodes.plus(*(self.masses[atom] for atom in (*state, *chosen)))

    def followed(self, state: State, further: Any, new: Any) -> Formula:
        term = "c*binomial(m, i)*d^Max(i, 0)*p^Max(m - i, 0)"  # where a Max acts, the binomial coefficient is 0
        terms = []
        for size, left, mass in self.subsets(state):
            for extra in range(left + 1):
                coefficient, diffuse = (-1) ** extra * sympy.binomial(left, extra), fill("j - a", j=new, a=size + extra)
                terms.append(fill(term, c=coefficient, m=further, i=diffuse, d=self.diffuse, p=mass))
        return nodes.plus(*terms)


def atoms_of(laws: Laws) -> Atoms | None:
    """Those of the last base."""
    return atoms_of(laws.base) if isinstance(laws, Layered) else laws if isinstance(laws, Atoms) else None
