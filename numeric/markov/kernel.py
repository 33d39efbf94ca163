"""Buchberger's completion on lattice vectors, in machine integers. One file, since Numba's cache watches only one.

Invariant: `moves[:count]` are oriented lattice vectors with entries within `limit`; bit k of the index at
(level, column) says that `_level(moves[k, column]) > level`; and the heap holds every input and every critical pair
that is neither reduced nor excused, but for the one in `vector` while `BUSY` is set.
"""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64

from finetti.numeric.markov.jit import entry, inner
from finetti.numeric.markov.lattice import Integers

DONE, PAUSED, FULL, OVERFLOW = range(4)  # why `advance` returned
COUNT, QUEUED, BUSY, WORK = range(4)  # the places in `counters`
FROM_PAIR, FROM_INPUT = 1, 2  # the values of `BUSY`, besides 0
INPUT = 2**31 - 1  # in place of a pair's first index, so that an input follows the pairs of its degree
WORDS = 4
BLOCK = 64 * WORDS  # the index is read for this many moves at a time
_SAFE = 2**61  # a sum of two numbers within this is within int64


class State(NamedTuple):
    inputs: Integers
    weights: Integers
    graded: int
    deciding: int
    ceiling: int  # the greatest degree wanted
    limit: int
    counters: Integers
    moves: Integers
    origins: Integers  # for each move, FROM_PAIR or FROM_INPUT
    exceeds: Integers  # the index: flat, of the shape (level, block, column, word)
    heap: Integers  # rows (degree, first << 32 | second)
    vector: Integers
    sides: Integers  # for each graded column: 1 if the end being reduced has reached it, -1 if the other has
    rows: Integers  # for each signed column, a place in the index
    later: Integers  # as bits, the moves that exceed the vector in two columns or more
    rivals: Integers  # rows (move, columns of its excess as bits, whether the pair is critical)


@inner
def _level(size: int) -> int:
    """Non-decreasing, exact up to 7, and then four steps an octave."""
    level = 0
    while size > 7:
        size >>= 1
        level += 4
    return level + max(size, 0)


def levels(limit: int) -> int:
    """More than the level of any number within the limit."""
    return 4 * limit.bit_length()


@inner
def _row(s: State, column: int, level: int) -> int:
    return (level * (len(s.moves) // BLOCK) * len(s.weights) + column) * WORDS


@inner
def _lowest(bits: int) -> int:
    return -1 if bits >= 64 else (1 << max(bits, 0)) - 1


@inner
def _words(index: Integers, place: int) -> tuple[int, int, int, int]:
    at = uint64(place)  # spares Numba's test for a negative subscript
    return index[at], index[at + uint64(1)], index[at + uint64(2)], index[at + uint64(3)]


@inner
def _within(index: Integers, rows: Integers, used: int, offset: int) -> tuple[int, int, int, int]:
    """The moves of a block that are in none of the first `used` rows."""
    a = b = c = d = 0
    for j in range(used):
        p, q, r, t = _words(index, rows[j] + offset)
        a, b, c, d = a | p, b | q, c | r, d | t
    return ~a, ~b, ~c, ~d


@inner
def _beyond_one(index: Integers, rows: Integers, offset: int) -> tuple[int, int, int, int]:
    """The moves of a block that are in two of the rows or more."""
    a = b = c = d = a2 = b2 = c2 = d2 = 0
    for j in range(len(rows)):
        p, q, r, t = _words(index, rows[j] + offset)
        a2, b2, c2, d2 = a2 | a & p, b2 | b & q, c2 | c & r, d2 | d & t
        a, b, c, d = a | p, b | q, c | r, d | t
    return a2, b2, c2, d2


@inner
def _push(s: State, degree: int, pair: int) -> None:
    heap, at = s.heap, s.counters[QUEUED]
    s.counters[QUEUED] += 1
    while at and _before(degree, pair, heap, (at - 1) >> 1):
        heap[at, 0], heap[at, 1] = heap[(at - 1) >> 1, 0], heap[(at - 1) >> 1, 1]
        at = (at - 1) >> 1
    heap[at, 0], heap[at, 1] = degree, pair


@inner
def _before(degree: int, pair: int, heap: Integers, at: int) -> bool:
    return bool((degree < heap[at, 0]) | ((degree == heap[at, 0]) & (pair < heap[at, 1])))


@inner
def _pop(s: State) -> int:
    s.counters[QUEUED] -= 1
    heap, last, at = s.heap, s.counters[QUEUED], 0
    first: int = heap[0, 1]
    while 2 * at + 1 < last:
        left = 2 * at + 1
        child = left + _before(heap[left + 1, 0], heap[left + 1, 1], heap, left)
        if _before(heap[last, 0], heap[last, 1], heap, child):
            break
        heap[at, 0], heap[at, 1] = heap[child, 0], heap[child, 1]
        at = child
    heap[at, 0], heap[at, 1] = heap[last, 0], heap[last, 1]
    return first


@inner
def _load(s: State, pair: int) -> None:
    first, second = pair >> 32, pair & INPUT
    if first == INPUT:
        s.counters[BUSY] = FROM_INPUT
        for j in range(len(s.vector)):
            s.vector[j] = s.inputs[second, j]
    else:
        s.counters[BUSY] = FROM_PAIR
        for j in range(len(s.vector)):
            s.vector[j] = s.moves[first, j] - s.moves[second, j]
    for j in range(s.graded):
        s.sides[j] = (s.vector[j] > 0) - (s.vector[j] < 0)


@inner
def _covers(s: State, k: int) -> bool:
    short = False
    for j in range(len(s.weights)):
        short |= s.moves[k, j] > max(s.vector[j], 0)
    return not short


@inner
def _divisor(s: State) -> int:
    """The first move that applies at the positive end of the vector, or -1."""
    signed, count = len(s.weights), s.counters[COUNT]
    for j in range(signed):
        s.rows[j] = _row(s, j, _level(s.vector[j]))
    for block in range((count + BLOCK - 1) // BLOCK):
        s.counters[WORK] += signed
        words = _within(s.exceeds, s.rows, signed, block * signed * WORDS)
        if words[0] | words[1] | words[2] | words[3]:
            for place in range(WORDS):
                first = block * BLOCK + 64 * place
                word = words[place] & _lowest(count - first)
                while word:
                    k = first + trailing_zeros(word)
                    s.counters[WORK] += signed
                    if _covers(s, k):
                        return int(k)
                    word &= word - 1
    return -1


@inner
def _meets(s: State, k: int) -> bool:
    """Whether move k leads to a column that the other end has reached. Marks where it leads."""
    met = False
    for j in range(s.graded):
        reached = s.moves[k, j] < 0
        met |= reached & (s.sides[j] < 0)
        s.sides[j] = 1 if reached else s.sides[j]
    return met


@inner
def _subtract(s: State, k: int) -> bool:
    """Apply move k as often as it applies. False if that may overflow."""
    times, size, largest = _SAFE, 1, 0
    for j in range(len(s.vector)):
        size = max(size, abs(s.moves[k, j]))
        largest = max(largest, abs(s.vector[j]))
    for j in range(len(s.weights)):
        if s.moves[k, j] > 0:
            times = min(times, s.vector[j] // s.moves[k, j])
            if times == 1:
                break
    if largest > _SAFE or times > _SAFE // size:
        return False
    for j in range(len(s.vector)):
        s.vector[j] -= times * s.moves[k, j]
    return True


@inner
def _turn(s: State) -> None:
    for j in range(len(s.vector)):
        s.vector[j] = -s.vector[j]
    for j in range(s.graded):
        s.sides[j] = -s.sides[j]


@inner
def _reduce(s: State, budget: int) -> int:
    """Bring both ends of the vector to normal form, or clear `BUSY` on seeing that they are joined."""
    for _ in range(2):
        while True:
            k = _divisor(s)
            if k < 0:
                break
            if _meets(s, k):
                s.counters[BUSY] = 0
                return DONE
            if not _subtract(s, k):
                return OVERFLOW
            if s.counters[WORK] > budget:
                return PAUSED
        _turn(s)
    return DONE


@inner
def _divides(s: State, low: int, high: int) -> bool:
    """Whether the excess of move `low` over the vector's positive end is nowhere above that of move `high`."""
    above = False
    for j in range(len(s.weights)):
        above |= s.moves[low, j] > max(s.moves[high, j], s.vector[j], 0)
    return not above


@inner
def _offer(s: State, k: int, rivals: int) -> int:
    """Keep the first `rivals` rows the moves of minimal excess so far (Gebauer and Moeller). Their new number."""
    bits, heads, tails = 0, False, False
    for j in range(len(s.weights)):
        bits |= (s.moves[k, j] > max(s.vector[j], 0)) << (j & 63)
        heads |= (s.moves[k, j] > 0) & (s.vector[j] > 0)
        tails |= (s.moves[k, j] < 0) & (s.vector[j] < 0) & (j < s.graded)
    s.counters[WORK] += len(s.weights) + rivals
    critical, kept = heads and not tails, 0
    for r in range(rivals):
        if not s.rivals[r, 1] & ~bits and _divides(s, s.rivals[r, 0], k):
            if s.rivals[r, 2] > critical and s.rivals[r, 1] == bits and _divides(s, k, s.rivals[r, 0]):
                s.rivals[r, 2] = False  # an equal pair is excused, and stands for both
            return rivals
    for r in range(rivals):
        if bits & ~s.rivals[r, 1] or not _divides(s, k, s.rivals[r, 0]):
            s.rivals[kept, 0], s.rivals[kept, 1], s.rivals[kept, 2] = s.rivals[r, 0], s.rivals[r, 1], s.rivals[r, 2]
            kept += 1
    s.rivals[kept, 0], s.rivals[kept, 1], s.rivals[kept, 2] = k, bits, critical
    return kept + 1


@inner
def _pure_powers(s: State, rivals: int) -> int:
    """Put in `rows` the index rows of multiples of the rivals whose excess is in one column. Their number."""
    used = 0
    for r in range(rivals):
        columns = column = 0
        for j in range(len(s.weights)):
            if s.moves[s.rivals[r, 0], j] > max(s.vector[j], 0):
                columns, column = columns + 1, j
        if columns == 1:
            s.rows[used] = _row(s, column, _level(s.moves[s.rivals[r, 0], column] - 1))
            used += 1
    return used


@inner
def _rivals(s: State) -> int:
    """Offer the moves that exceed the vector in one column, then the others that those do not rule out."""
    signed, count, rivals, used = len(s.weights), s.counters[COUNT], 0, 0
    for j in range(signed):
        s.rows[j] = _row(s, j, _level(s.vector[j]))
    for block in range((count + BLOCK - 1) // BLOCK):
        words = _beyond_one(s.exceeds, s.rows, block * signed * WORDS)
        for place in range(WORDS):
            s.later[block * WORDS + place] = words[place]
    for sweep in range(2):
        for block in range((count + BLOCK - 1) // BLOCK):
            s.counters[WORK] += signed
            words = _within(s.exceeds, s.rows, used, block * signed * WORDS)
            for place in range(WORDS):
                first, later = block * BLOCK + 64 * place, s.later[block * WORDS + place]
                word = words[place] & _lowest(count - first) & (later if sweep else ~later)
                while word:
                    rivals = _offer(s, first + trailing_zeros(word), rivals)
                    word &= word - 1
        used = _pure_powers(s, rivals)
    return rivals


@inner
def _insert(s: State) -> None:
    """Make the vector a move, and queue its critical pairs."""
    signed, new = len(s.weights), s.counters[COUNT]
    for r in range(_rivals(s)):
        if s.rivals[r, 2]:
            degree = 0
            for j in range(signed):
                degree += s.weights[j] * max(s.moves[s.rivals[r, 0], j], s.vector[j], 0)
            if degree <= s.ceiling:
                _push(s, degree, new << 32 | s.rivals[r, 0])
    for j in range(len(s.vector)):
        s.moves[new, j] = s.vector[j]
    offset = new // BLOCK * signed * WORDS + new % BLOCK // 64
    for j in range(signed):
        for level in range(_level(s.vector[j])):
            s.exceeds[_row(s, j, level) + offset] |= 1 << (new & 63)
    s.origins[new] = s.counters[BUSY]
    s.counters[COUNT] += 1


@inner
def _deciding_entry(s: State) -> int:
    j = s.deciding
    while j and not s.vector[j]:
        j -= 1
    return int(s.vector[j])


@inner
def _fits(s: State) -> bool:
    largest = 0
    for j in range(len(s.vector)):
        largest = max(largest, abs(s.vector[j]))
    return largest <= s.limit


@entry
def advance(s: State, budget: int) -> int:
    """Work until the heap is empty, the budget is spent, an array is full or a number is too large."""
    s.counters[WORK] = 0
    while s.counters[BUSY] or s.counters[QUEUED]:
        if s.counters[WORK] > budget:
            return PAUSED
        if s.counters[COUNT] == len(s.moves) or s.counters[QUEUED] + s.counters[COUNT] > len(s.heap):
            return FULL
        if not s.counters[BUSY]:
            _load(s, _pop(s))
        status = _reduce(s, budget)
        if status != DONE:
            return status
        sign = _deciding_entry(s)
        if s.counters[BUSY] and sign:
            if sign > 0:
                _turn(s)
            if not _fits(s):
                return OVERFLOW
            _insert(s)
        s.counters[BUSY] = 0
    return DONE
