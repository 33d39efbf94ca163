"""Project-and-lift (Hemmecke and Malkin, arXiv:math/0508359): impose the signs a few columns at a time."""

import numpy as np

from finetti.numeric.markov.completion import Completer
from finetti.numeric.markov.cones import farkas, grading_or_ray
from finetti.numeric.markov.lattice import Integers, height, narrowed, positive_combination, rank, shortened, split
from finetti.numeric.markov.limits import Limits
from finetti.numeric.markov.problem import Problem

_DRIFT = 2**15  # how far the columns without a sign may stray before they are brought back


class Lifting:
    """Invariant: `moves` is a Groebner basis of the lattice projected on the columns `signed`, which have the positive
    grading `weights`, and `hidden` is a basis of the lattice vectors that are zero on those columns.
    """

    def __init__(self, basis: Integers, limits: Limits) -> None:
        self.basis, self.limits, self.complete = basis, limits, Completer(limits)
        self.signed: list[int] = []
        self.weights: list[int] = []
        self.hidden = basis
        self.moves = narrowed(basis[:0])

    def minimal_moves(self, bounded: list[int]) -> Integers:
        """Lattice vectors whose projection on the bounded columns is a minimal Markov basis there."""
        waiting = [column for column in bounded if self.basis[:, column].any()]
        if not waiting:
            return self.moves
        # Each lift accounts for one linear relation among the columns. Minimising counts as one more.
        self.limits.lifts = len(waiting) - self.limits.guard(rank, self.basis[:, waiting]) + 1
        while waiting:
            if free := [column for column in waiting if self.hidden[:, column].any()]:
                self._lift_circuit(free)
            else:
                self._lift_column(waiting)
            waiting = [column for column in waiting if column not in self.signed]
            self.limits.done += 1
            self.limits.tick(len(self.moves))
        self._complete(self.moves, self.signed, self.weights, minimise=True)
        self.limits.done += 1
        return self.moves

    def _lift_circuit(self, free: list[int]) -> None:
        """Take in a minimal set of columns that bound each other. Without any one of them the rest are unbounded,
        and a lattice basis with one positive vector connects them; so only that one needs a completion.
        """
        _, relation = farkas(self.hidden[:, free], self.limits)
        sizes = {column: size for column, size in zip(free, relation, strict=True) if size}
        circuit = sorted(sizes, key=lambda column: -sizes[column])  # the least size leaves the fewest cosets
        metric = np.array([sizes[column] for column in circuit], dtype=object)
        new, self.hidden = self.limits.guard(split, self.hidden, self.hidden[:, circuit] * metric)
        rising = self.limits.guard(positive_combination, (new[:, circuit] * metric)[:, :-1]) @ new
        columns = self.signed + circuit
        _, weights = grading_or_ray(self.basis, columns, self.limits)
        self._complete(np.vstack([narrowed(new), narrowed(rising), self.moves]), columns, weights[:-1].tolist())
        self.signed, self.weights = columns, weights.tolist()

    def _lift_column(self, waiting: list[int]) -> None:
        """Take in the column that the fewest moves lower. If none does, they are already the basis we want."""
        lowering = (self.moves[:, waiting] > 0).sum(axis=0)
        columns = [*self.signed, waiting[int(lowering.argmin())]]
        if lowering.min():
            self._complete(self.moves, columns, self.weights)
        self.signed, self.weights = columns, grading_or_ray(self.basis, columns, self.limits)[1].tolist()

    def _complete(self, vectors: Integers, columns: list[int], weights: list[int], *, minimise: bool = False) -> None:
        order = columns + sorted(set(range(vectors.shape[1])) - set(columns))
        found = self.complete(Problem(narrowed(vectors[:, order]), tuple(weights), len(self.signed), minimise))
        self.moves = found[:, np.argsort(order)]
        if len(self.hidden) and (minimise or height(self.moves) > _DRIFT):
            self.moves = narrowed(self.limits.guard(shortened, self.moves, self.hidden))
