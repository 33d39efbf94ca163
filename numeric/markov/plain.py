"""Buchberger's completion on lattice vectors in Python integers: for small problems, and for very large entries."""

import heapq
import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from finetti.numeric.markov.lattice import Integers
from finetti.numeric.markov.limits import Limits
from finetti.numeric.markov.problem import Problem

_INPUT = sys.maxsize  # in place of a pair's first index, so that an input follows the pairs of its degree
_PAIR_BYTES = 150


class Move(NamedTuple):
    vector: list[int]
    lead: list[tuple[int, int]]  # the positive entries in the signed columns, as (column, entry)
    head: int  # their columns, as bits
    tail: int  # the graded columns with a negative entry, as bits


class TooLong(Exception):
    """The completion used up the work it was allowed."""


class PlainCompletion:
    def __init__(self, problem: Problem, limits: Limits, allowance: float = math.inf) -> None:
        self.problem, self.limits, self.allowance = problem, limits, allowance
        self.signed = len(problem.weights)
        self.moves: list[Move] = []
        self.work = self.bytes = 0

    def run(self) -> Integers:
        problem = self.problem
        inputs = problem.vectors.tolist()
        queue = sorted((self._degree(self._oriented(vector)), _INPUT, k) for k, vector in enumerate(inputs))
        ceiling = queue[-1][0] if problem.minimise else math.inf
        needed = []
        while queue and queue[0][0] <= ceiling:
            _, first, second = heapq.heappop(queue)
            if first == _INPUT:
                vector = self._reduced(inputs[second])
            else:
                pair = zip(self.moves[first].vector, self.moves[second].vector, strict=True)
                vector = self._reduced([a - b for a, b in pair])
            if vector is None:
                continue
            move = self._move(self._oriented(vector))
            for degree, partner in self._pairs(move):
                heapq.heappush(queue, (degree, len(self.moves), partner))
            self.moves.append(move)
            if first == _INPUT:
                needed.append(move)
            self.bytes += 3 * sum(map(sys.getsizeof, vector))
            self.limits.claim(self.bytes + _PAIR_BYTES * len(queue))
        if not problem.minimise:
            needed = [move for k, move in enumerate(self.moves) if not self._divisor(move.vector, k + 1)]
        return np.array([move.vector for move in needed], dtype=object).reshape(-1, problem.vectors.shape[1])

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > self.allowance:
            raise TooLong
        self.limits.tick(len(self.moves))

    def _degree(self, vector: list[int]) -> int:
        return sum(weight * entry for weight, entry in zip(self.problem.weights, vector, strict=False) if entry > 0)

    def _oriented(self, vector: list[int]) -> list[int]:
        deciding = next(filter(None, vector[self.problem.deciding :: -1]), 0)
        return vector if deciding < 0 else [-entry for entry in vector]

    def _move(self, vector: list[int]) -> Move:
        lead = [(j, entry) for j, entry in enumerate(vector[: self.signed]) if entry > 0]
        return Move(vector, lead, _positive(vector, self.signed), _positive([-a for a in vector], self.problem.graded))

    def _divisor(self, vector: list[int], start: int = 0) -> Move | None:
        self._spend(len(vector) + len(self.moves) // 4)
        outside = ~_positive(vector, self.signed)
        for move in self.moves[start:]:
            if not move.head & outside and all(entry <= vector[j] for j, entry in move.lead):
                return move
        return None

    def _reduced(self, vector: list[int]) -> list[int] | None:
        """The vector between the normal forms of its two ends, or None if the ends are seen to be joined."""
        other = _positive([-entry for entry in vector], self.problem.graded)
        for _ in range(2):
            reached = _positive(vector, self.problem.graded)
            while move := self._divisor(vector):
                if move.tail & other:
                    return None
                reached |= move.tail
                times = min(vector[j] // entry for j, entry in move.lead)
                vector = [a - times * b for a, b in zip(vector, move.vector, strict=True)]
            vector, other = [-entry for entry in vector], reached
        return vector if any(vector[: self.signed]) else None

    def _pairs(self, new: Move) -> Iterator[tuple[int, int]]:
        """The degree and partner of each critical pair with an earlier move that no criterion excuses."""
        self._spend(4 * len(self.moves))
        point = [max(entry, 0) for entry in new.vector]
        candidates = []
        for k, move in enumerate(self.moves):
            excess = {j: entry - point[j] for j, entry in move.lead if entry > point[j]}
            critical = bool(move.head & new.head) and not move.tail & new.tail
            candidates.append((sum(excess.values()), critical, k, excess))
        minimal: list[dict[int, int]] = []
        linear: set[int] = set()
        for size, critical, k, excess in sorted(candidates):
            if not linear.isdisjoint(excess):
                continue
            self._spend(1 + len(minimal))
            if any(low.keys() <= excess.keys() and all(a <= excess[j] for j, a in low.items()) for low in minimal):
                continue
            if size == 1:
                linear.update(excess)
            else:
                minimal.append(excess)
            if critical:
                yield self._degree(point) + sum(self.problem.weights[j] * a for j, a in excess.items()), k


def _positive(vector: list[int], columns: int) -> int:
    return sum(1 << j for j in range(columns) if vector[j] > 0)
