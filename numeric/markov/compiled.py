"""The arrays of the compiled completion, and the loop that feeds it and watches the limits."""

from typing import Any

import numpy as np

from finetti.numeric.jit import while_compiling
from finetti.numeric.markov import kernel
from finetti.numeric.markov.lattice import Integers, height
from finetti.numeric.markov.limits import Limits
from finetti.numeric.markov.problem import Problem

_SLICE = 10**7  # units of work between two looks at the clock: some tens of milliseconds


def complete(problem: Problem, limits: Limits, dtype: type[np.signedinteger[Any]]) -> Integers | None:
    """The answer to the problem, or None if its entries or degrees outgrow `dtype`."""
    limit = min(int(np.iinfo(dtype).max), kernel.SAFE)
    if height(problem.vectors) > limit or max(problem.weights) > kernel.SAFE:
        return None
    sizes = abs(problem.vectors[:, : len(problem.weights)])
    if np.einsum("kj,j->k", sizes, np.array(problem.weights, dtype=float)).max() > kernel.SAFE:
        return None
    state = _start(problem, dtype, limit, limits)
    while True:
        limits.tick(max(int(state.counters[kernel.COUNT]), len(problem.vectors)))
        with while_compiling(limits.tick):
            status = kernel.advance(state, _SLICE)
        if status == kernel.OVERFLOW:
            return None
        if status == kernel.FULL:
            state = _grown(state, limits)
        if status == kernel.DONE:
            count = state.counters[kernel.COUNT]
            moves = state.moves[:count]
            return moves[state.origins[:count] == kernel.FROM_INPUT] if problem.minimise else moves


def _start(problem: Problem, dtype: type[np.signedinteger[Any]], limit: int, limits: Limits) -> kernel.State:
    limits.claim(6 * problem.vectors.size * np.dtype(dtype).itemsize)
    inputs, weights = np.ascontiguousarray(problem.vectors, dtype=dtype), np.array(problem.weights, dtype=np.int64)
    ends = (inputs[:, : len(weights)].clip(min=0), (-inputs[:, : len(weights)]).clip(min=0))
    degrees = np.maximum(*(np.einsum("kj,j->k", end, weights) for end in ends))
    order = np.argsort(degrees, kind="stable")  # a sorted array is a heap
    return kernel.State(
        inputs=inputs,
        weights=weights,
        graded=problem.graded,
        deciding=problem.deciding,
        ceiling=int(degrees.max()) if problem.minimise else 2**63 - 1,
        limit=limit,
        levels=4 * height(inputs).bit_length() + 16,  # what lies above them is only found more slowly
        counters=np.array([0, len(inputs), 0, 0, 0], dtype=np.int64),
        moves=inputs[:0],
        leads=np.zeros((0, len(weights) + 1), dtype=np.int32),
        origins=_zeros(0),
        exceeds=_zeros(0),
        heap=np.column_stack([degrees[order], kernel.INPUT << 32 | order.astype(np.int64)]),
        vector=_zeros(inputs.shape[1]),
        sides=_zeros(problem.graded),
        rows=_zeros(len(weights)),
        later=_zeros(0),
        rivals=_zeros(0),
        masks=_zeros(0),
        critical=_zeros(0),
    )


def _grown(state: kernel.State, limits: Limits) -> kernel.State:
    count, queued = (int(state.counters[place]) for place in (kernel.COUNT, kernel.QUEUED))
    blocks = max(len(state.moves), 3 * max(count, len(state.inputs)) // 2 + kernel.BLOCK) // kernel.BLOCK
    room, pairs = blocks * kernel.BLOCK, max(len(state.heap), 2 * (queued + count))
    levels, block_words = state.levels, len(state.weights) * kernel.WORDS
    held = sum(array.nbytes for array in state if isinstance(array, np.ndarray)) + 2 * state.inputs.nbytes
    wanted = room * state.moves.shape[1] * (state.moves.itemsize + 4) + 8 * (levels * blocks * block_words + 5 * room)
    limits.claim(held + wanted + 16 * pairs)
    index = _zeros(levels, blocks * block_words)
    index[:, : len(state.exceeds) // levels] = state.exceeds.reshape(levels, -1)
    return state._replace(
        moves=_longer(state.moves, room),
        leads=_longer(state.leads, room),
        origins=_longer(state.origins, room),
        exceeds=index.ravel(),
        heap=_longer(state.heap, pairs),
        later=_zeros(blocks * kernel.WORDS),
        rivals=_zeros(room),
        masks=_zeros(room),
        critical=_zeros(room),
    )


def _zeros(*shape: int) -> Integers:
    return np.zeros(shape, dtype=np.int64)


def _longer(array: Integers, length: int) -> Integers:
    longer = np.zeros((length, *array.shape[1:]), dtype=array.dtype)
    longer[: len(array)] = array
    return longer
