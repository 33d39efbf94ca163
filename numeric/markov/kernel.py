"""Buchberger's completion on lattice vectors, in machine integers. One file, since Numba's cache watches only one.

Invariant: the first COUNT `moves` are oriented lattice vectors that `_fits` accepts; bit k of `exceeds` at
(level, column) says that `moves[k, column]` has a higher level; and the heap holds every input and critical pair
that is neither reduced nor excused, but for the one in `vector` while BUSY is set.
"""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64

from finetti.numeric.jit import entry, inner
from finetti.numeric.markov.lattice import Integers

DONE, PAUSED, FULL, OVERFLOW = range(4)  # why `advance` returned
COUNT, QUEUED, BUSY, WORK, RIVALS = range(5)  # the places in `counters`
FROM_PAIR, FROM_INPUT = 1, 2  # the values of BUSY, besides 0
INPUT = 2**31 - 1  # in place of a pair's first index, so that an input follows the pairs of its degree
WORDS = 4
BLOCK = 64 * WORDS  # the index is read for this many moves at a time
SAFE = 2**61  # a sum of two numbers within this is within int64

Block = tuple[int, int, int, int]


class State(NamedTuple):
    inputs: Integers
    weights: Integers
    graded: int
    deciding: int
    ceiling: int  # the greatest degree wanted
    limit: int  # the largest entry that `moves` can hold
    levels: int
    counters: Integers
    moves: Integers
    leads: Integers  # for each move, how many signed columns are positive, then which
    origins: Integers  # for each move, FROM_PAIR or FROM_INPUT
    exceeds: Integers  # the index: flat, of the shape (level, block, column, word)
    heap: Integers  # rows (degree, first << 32 | second)
    vector: Integers
    sides: Integers  # for each graded column: 1 if the end being reduced has reached it, -1 if the other has
    rows: Integers  # places in the index
    later: Integers  # as bits, the moves that exceed the vector in two columns or more
    rivals: Integers  # the moves whose excess over the vector is minimal
    masks: Integers  # for each rival, the columns of its excess as bits modulo 64
    critical: Integers  # for each rival, whether its pair with the vector needs reducing


# The heap


@inner
def _before(degree: int, pair: int, heap: Integers, at: int) -> bool:
    return bool((degree < heap[at, 0]) | ((degree == heap[at, 0]) & (pair < heap[at, 1])))


@inner
def _push(heap: Integers, at: int, degree: int, pair: int) -> None:
    while at and _before(degree, pair, heap, (at - 1) >> 1):
        heap[at, 0], heap[at, 1] = heap[(at - 1) >> 1, 0], heap[(at - 1) >> 1, 1]
        at = (at - 1) >> 1
    heap[at, 0], heap[at, 1] = degree, pair


@inner
def _pop(heap: Integers, last: int) -> int:
    first: int = heap[0, 1]
    at = 0
    while 2 * at + 1 < last:
        left = 2 * at + 1
        child = left + _before(heap[left + 1, 0], heap[left + 1, 1], heap, left)
        heap[at, 0], heap[at, 1] = heap[child, 0], heap[child, 1]
        at = child
    _push(heap, at, heap[last, 0], heap[last, 1])
    return first


# The index


@inner
def _level(size: int, levels: int) -> int:
    """Non-decreasing and below `levels`: exact up to 7, and then four steps an octave."""
    level = 0
    while size > 7:
        size >>= 1
        level += 4
    return min(level + max(size, 0), levels - 1)


@inner
def _row(column: int, level: int, signed: int, room: int) -> int:
    return (level * (room // BLOCK) * signed + column) * WORDS


@inner
def _words(index: Integers, place: int) -> Block:
    at = uint64(place)  # spares Numba's test for a negative subscript
    return index[at], index[at + uint64(1)], index[at + uint64(2)], index[at + uint64(3)]


@inner
def _in_none(index: Integers, rows: Integers, used: int, offset: int) -> Block:
    """The moves of a block that are in none of the first `used` rows."""
    a = b = c = d = 0
    for j in range(used):
        p, q, r, t = _words(index, rows[j] + offset)
        a, b, c, d = a | p, b | q, c | r, d | t
    return ~a, ~b, ~c, ~d


@inner
def _in_two(index: Integers, rows: Integers, offset: int) -> Block:
    """The moves of a block that are in two of the rows or more."""
    a = b = c = d = a2 = b2 = c2 = d2 = 0
    for j in range(len(rows)):
        p, q, r, t = _words(index, rows[j] + offset)
        a2, b2, c2, d2 = a2 | a & p, b2 | b & q, c2 | c & r, d2 | d & t
        a, b, c, d = a | p, b | q, c | r, d | t
    return a2, b2, c2, d2


@inner
def _lowest(bits: int) -> int:
    return -1 if bits >= 64 else (1 << max(bits, 0)) - 1


@inner
def _aim(s: State) -> None:
    """Point `rows` at the moves that exceed the positive end of the vector, column by column."""
    for j in range(len(s.rows)):
        s.rows[j] = _row(j, _level(s.vector[j], s.levels), len(s.rows), len(s.moves))


# Reduction


@inner
def _load(s: State, pair: int) -> None:
    first, second = pair >> 32, pair & INPUT
    s.counters[BUSY] = FROM_INPUT if first == INPUT else FROM_PAIR
    for j in range(len(s.vector)):
        s.vector[j] = s.inputs[second, j] if first == INPUT else s.moves[first, j] - s.moves[second, j]
    for j in range(s.graded):
        s.sides[j] = (s.vector[j] > 0) - (s.vector[j] < 0)


@inner
def _times(moves: Integers, leads: Integers, vector: Integers, k: int) -> int:
    """How often move k applies at the positive end of the vector."""
    times = SAFE
    for place in range(leads[k, 0]):
        j = leads[k, place + 1]
        if vector[j] < moves[k, j]:
            return 0
        times = min(times, 1 if vector[j] == moves[k, j] else vector[j] // moves[k, j])
    return times


@inner
def _divisor(s: State) -> tuple[int, int]:
    """The first move that applies at the positive end of the vector and how often, or (0, 0)."""
    signed, count = len(s.rows), s.counters[COUNT]
    _aim(s)
    for block in range((count + BLOCK - 1) // BLOCK):
        s.counters[WORK] += signed
        words = _in_none(s.exceeds, s.rows, signed, block * signed * WORDS)
        for place in range(WORDS):
            first = block * BLOCK + 64 * place
            word = words[place] & _lowest(count - first)
            while word:
                s.counters[WORK] += signed
                times = _times(s.moves, s.leads, s.vector, first + trailing_zeros(word))
                if times:
                    return first + trailing_zeros(word), times
                word &= word - 1
    return 0, 0


@inner
def _meets(moves: Integers, sides: Integers, k: int) -> bool:
    """Whether move k leads to a column that the other end has reached. Marks where it leads."""
    met = False
    for j in range(len(sides)):
        met |= (moves[k, j] < 0) & (sides[j] < 0)
        sides[j] = 1 if moves[k, j] < 0 else sides[j]
    return met


@inner
def _height(vector: Integers) -> int:
    largest = 1
    for j in range(len(vector)):
        largest = max(largest, abs(vector[j]))
    return largest


@inner
def _turn(vector: Integers) -> None:
    for j in range(len(vector)):
        vector[j] = -vector[j]


@inner
def _reduce(s: State, budget: int) -> int:
    """Bring both ends of the vector to normal form, or clear BUSY on seeing that they are joined."""
    ends = 0
    while ends < 2:
        k, times = _divisor(s)
        if not times:
            _turn(s.vector)
            _turn(s.sides)
            ends += 1
            continue
        if _meets(s.moves, s.sides, k):
            s.counters[BUSY] = 0
            return DONE
        if _height(s.vector) > SAFE or times > SAFE // _height(s.moves[k]):
            return OVERFLOW
        for j in range(len(s.vector)):
            s.vector[j] -= times * s.moves[k, j]
        if s.counters[WORK] > budget:
            return PAUSED
    return DONE


# Critical pairs. A move's excess is what its positive end has beyond the vector's.


@inner
def _excess(moves: Integers, leads: Integers, vector: Integers, k: int) -> tuple[int, int, int]:
    """The columns of the excess as bits modulo 64, their number, and one of them."""
    bits = columns = column = 0
    for place in range(leads[k, 0]):
        j = leads[k, place + 1]
        beyond = moves[k, j] > vector[j]
        bits, columns, column = bits | beyond << (j & 63), columns + beyond, j if beyond else column
    return bits, columns, column


@inner
def _divides(moves: Integers, leads: Integers, vector: Integers, low: int, high: int) -> bool:
    """Whether the excess of move `low` is nowhere above that of move `high`."""
    above = False
    for place in range(leads[low, 0]):
        j = leads[low, place + 1]
        above |= moves[low, j] > max(moves[high, j], vector[j])
    return not above


@inner
def _critical(moves: Integers, vector: Integers, k: int, signed: int, graded: int) -> bool:
    """Whether the positive ends meet, and the negative ends do not in a graded column."""
    heads = tails = False
    for j in range(signed):
        heads |= (moves[k, j] > 0) & (vector[j] > 0)
        tails |= (moves[k, j] < 0) & (vector[j] < 0) & (j < graded)
    return heads and not tails


@inner
def _comparable(masks: Integers, stop: int, bits: int) -> int:
    """The last mask before `stop` that is a subset or superset of `bits`, or -1. No early exit, so it vectorises."""
    found = -1
    for r in range(stop):
        found = max(found, r if (masks[r] & bits == bits) | (masks[r] & bits == masks[r]) else -1)
    return found


@inner
def _offer(s: State, k: int) -> None:
    """Keep as rivals the moves of minimal excess so far: by the chain criterion, only their pairs matter."""
    moves, leads, vector, rivals, masks, critical = s.moves, s.leads, s.vector, s.rivals, s.masks, s.critical
    bits = _excess(moves, leads, vector, k)[0]
    s.counters[WORK] += len(s.rows) + s.counters[RIVALS]
    r = size = s.counters[RIVALS]
    while True:
        r = _comparable(masks, r, bits)
        if r < 0:
            break
        if _divides(moves, leads, vector, rivals[r], k):
            if critical[r] and masks[r] == bits and _divides(moves, leads, vector, k, rivals[r]):
                critical[r] = _critical(moves, vector, k, len(s.rows), s.graded)  # one excuse serves equal pairs
            return
        if _divides(moves, leads, vector, k, rivals[r]):
            size -= 1
            rivals[r], masks[r], critical[r] = rivals[size], masks[size], critical[size]
    rivals[size], masks[size], critical[size] = k, bits, _critical(moves, vector, k, len(s.rows), s.graded)
    s.counters[RIVALS] = size + 1


@inner
def _aim_at_multiples(s: State) -> int:
    """Point `rows` at multiples of the rivals whose excess is in a single column. The number of rows."""
    used = 0
    for r in range(s.counters[RIVALS]):
        _, columns, j = _excess(s.moves, s.leads, s.vector, s.rivals[r])
        if columns == 1:
            s.rows[used] = _row(j, _level(s.moves[s.rivals[r], j] - 1, s.levels), len(s.rows), len(s.moves))
            used += 1
    return used


@inner
def _find_rivals(s: State) -> None:
    """Offer the moves that exceed the vector in one column, then the others that those do not rule out."""
    signed, count = len(s.rows), s.counters[COUNT]
    s.counters[RIVALS] = 0
    _aim(s)
    for block in range((count + BLOCK - 1) // BLOCK):
        words = _in_two(s.exceeds, s.rows, block * signed * WORDS)
        for place in range(WORDS):
            s.later[block * WORDS + place] = words[place]
    for sweep in range(2):
        used = _aim_at_multiples(s)
        for block in range((count + BLOCK - 1) // BLOCK):
            s.counters[WORK] += signed
            words = _in_none(s.exceeds, s.rows, used, block * signed * WORDS)
            for place in range(WORDS):
                first, later = block * BLOCK + 64 * place, s.later[block * WORDS + place]
                word = words[place] & _lowest(count - first) & (later if sweep else ~later)
                while word:
                    _offer(s, first + trailing_zeros(word))
                    word &= word - 1


@inner
def _queue_pairs(s: State) -> None:
    for r in range(s.counters[RIVALS]):
        if s.critical[r]:
            degree = 0
            for j in range(len(s.weights)):
                degree += s.weights[j] * max(s.moves[s.rivals[r], j], s.vector[j], 0)
            if degree <= s.ceiling:
                _push(s.heap, s.counters[QUEUED], degree, s.counters[COUNT] << 32 | s.rivals[r])
                s.counters[QUEUED] += 1


# The completion


@inner
def _insert(s: State) -> None:
    signed, new = len(s.rows), s.counters[COUNT]
    offset = new // BLOCK * signed * WORDS + new % BLOCK // 64
    for j in range(len(s.vector)):
        s.moves[new, j] = s.vector[j]
        if j < signed and s.vector[j] > 0:
            s.leads[new, 0] += 1
            s.leads[new, s.leads[new, 0]] = j
            for level in range(_level(s.vector[j], s.levels)):
                s.exceeds[_row(j, level, signed, len(s.moves)) + offset] |= 1 << (new & 63)
    s.origins[new] = s.counters[BUSY]
    s.counters[COUNT] += 1


@inner
def _deciding_entry(vector: Integers, j: int) -> int:
    while j and not vector[j]:
        j -= 1
    return int(vector[j])


@inner
def _fits(vector: Integers, weights: Integers, limit: int) -> bool:
    """Whether the entries can be stored, and the degree of any pair can. SAFE leaves room for the rounding."""
    degree = 0.0
    for j in range(len(weights)):
        degree += weights[j] * float(abs(vector[j]))
    return degree <= SAFE and _height(vector) <= limit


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
            s.counters[QUEUED] -= 1
            _load(s, _pop(s.heap, s.counters[QUEUED]))
        status = _reduce(s, budget)
        if status != DONE:
            return status
        sign = _deciding_entry(s.vector, s.deciding)
        if s.counters[BUSY] and sign:
            if not _fits(s.vector, s.weights, s.limit):
                return OVERFLOW
            if sign > 0:
                _turn(s.vector)
            _find_rivals(s)
            _queue_pairs(s)
            _insert(s)
        s.counters[BUSY] = 0
    return DONE
