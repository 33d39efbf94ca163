"""Compiled loops: hypergeometric draws, tables with given margins, and the Metropolis walk."""

import math
from typing import Any

from finetti.numeric.jit import entry, inner

_WIDE = 200.0  # the variance above which rejection is quicker than a search from the mode
_SHORT = 6  # factors that are multiplied sooner than two log factorials are found


@inner
def _log_rise(start: int, change: int) -> float:
    """The log of (start + change)! / start!, without the cancellation of two large logs."""
    end = start + change
    if min(start, end) < 1000:
        return math.lgamma(end + 1.0) - math.lgamma(start + 1.0)
    return (end + 0.5) * math.log1p(change / start) + change * (math.log(start) - 1) + (1 / end - 1 / start) / 12


@inner
def _by_search(uniform: float, peak: float, good: float, bad: float, taken: float, mode: float) -> int:
    """Inversion, outward from the mode, whose chance is `peak`. It gives -1 if rounding has left some mass over."""
    left, low, high, at_low, at_high = uniform - peak, mode, mode, peak, peak
    while left > 0:
        at_high *= (good - high) * (taken - high) / ((high + 1) * (bad - taken + high + 1))
        high += 1
        if left <= at_high:
            return int(high)
        at_low *= low * (bad - taken + low) / ((good - low + 1) * (taken - low + 1))
        low -= 1
        left -= at_high + at_low
        if at_low + at_high == 0:
            return -1
    return int(low)


@inner
def _by_rejection(random: Any, good: int, bad: int, taken: int, mode: int, variance: float) -> int:
    """The ratio of uniforms, under a hat that covers any hypergeometric law of at most half the urn."""
    centre = taken * (good / (good + bad)) + 0.5
    width = 2 * math.sqrt(2 / math.e * (variance + 0.5)) + 3 - 2 * math.sqrt(3 / math.e)
    while True:
        height = 1 - random.random()
        point = centre + width * (random.random() - 0.5) / height
        if 0 <= point < min(good, taken) + 1:
            gap = int(point) - mode
            fall = _log_rise(mode, gap) + _log_rise(good - mode, -gap)
            if 2 * math.log(height) <= -fall - _log_rise(taken - mode, -gap) - _log_rise(bad - taken + mode, gap):
                return int(point)


@inner
def _hypergeometric(random: Any, logs: Any, good: int, total: int, taken: int) -> int:
    """The good balls among those taken, with `logs` those of the factorials.

    By symmetry, at most half the urn is good and at most half is taken.
    """
    few, part = min(good, total - good), min(taken, total - taken)
    bad, found = total - few, -1
    mode = int((part + 1.0) * (few + 1.0) / (total + 2.0))
    variance = float(part) * few * bad * (total - part) / (float(total) * total * (total - 1))
    if total < len(logs) and variance < _WIDE:
        above = logs[few] + logs[bad] + logs[part] + logs[total - part] - logs[total]
        peak = math.exp(above - logs[mode] - logs[few - mode] - logs[part - mode] - logs[bad - part + mode])
        found = _by_search(random.random(), peak, float(few), float(bad), float(part), float(mode))
    if found < 0:
        found = _by_rejection(random, few, bad, part, mode, variance)
    found = found if few == good else part - found
    return found if part == taken else good - found


@entry
def pair_off(random: Any, logs: Any, rows: Any, columns: Any, tables: Any, left: Any) -> None:
    """Fill the zeros `tables[draw, layer]` at random, to the sums `rows[draw, layer]` and `columns[layer]`.

    `left` is room for one layer's columns.
    """
    for draw in range(len(tables)):
        for layer in range(len(columns)):
            unplaced = 0
            for column in range(len(left)):
                left[column] = columns[layer, column]
                unplaced += left[column]
            for row in range(rows.shape[2]):
                wanted, urn, column = rows[draw, layer, row], unplaced, 0
                unplaced -= wanted
                while wanted:
                    count = min(left[column], wanted)
                    if count and max(left[column], wanted) < urn:
                        count = _hypergeometric(random, logs, left[column], urn, wanted)
                    tables[draw, layer, row, column] = count
                    urn -= left[column]
                    left[column] -= count
                    wanted -= count
                    column += 1


@entry
def deal(random: Any, rows: Any, columns: Any, tables: Any, cards: Any) -> None:
    """As `pair_off`, but one observation at a time, which is quicker when there are few for each cell.

    `cards` holds the column of each observation, layer after layer.
    """
    for layer in range(len(columns)):
        size = 0
        for column in range(columns.shape[1]):
            size += columns[layer, column]
        deck, cards = cards[:size], cards[size:]
        for draw in range(len(tables)):
            dealt = 0
            for row in range(rows.shape[2]):
                for _ in range(rows[draw, layer, row]):
                    card = dealt + int(random.random() * (len(deck) - dealt))
                    deck[dealt], deck[card] = deck[card], deck[dealt]
                    tables[draw, layer, row, deck[dealt]] += 1
                    dealt += 1


@inner
def _multiple(means: Any, cells: Any, steps: Any, is_uniform: bool, uniform: float) -> int:
    """Of a move: up to a few standard deviations along it. It ignores the current table, so the walk is reversible."""
    tightness = 0.0
    for place in range(len(cells)):
        if steps[place]:
            mean = means[cells[place]]
            tightness += float(steps[place]) ** 2 / (mean * mean if is_uniform else mean)
    return 1 + int(uniform * uniform * 4 / math.sqrt(tightness))


@inner
def _moved(table: Any, cells: Any, steps: Any, multiple: int, allowance: float) -> bool:
    """Apply a move, unless a count falls below 0 or the log of the weight falls by more than `allowance`."""
    fall, gained, lost, is_table = 0.0, 1.0, 1.0, True
    for place in range(len(cells)):
        count, change = table[cells[place]], steps[place] * multiple
        table[cells[place]] += change
        is_table = is_table and count + change >= 0
        if not (is_table and change and allowance < math.inf):
            continue
        if abs(change) > _SHORT:
            fall += _log_rise(count, change)
            continue
        for step in range(change):
            gained *= count + step + 1
        for step in range(-change):
            lost *= count - step
        if gained + lost > 1e200:  # the next factors stay below 10^96
            fall, gained, lost = fall + math.log(gained / lost), 1.0, 1.0
    if is_table and fall + math.log(gained / lost) <= allowance:
        return True
    for place in range(len(cells)):
        table[cells[place]] -= steps[place] * multiple
    return False


@entry
def walk(random: Any, table: Any, means: Any, is_uniform: bool, cells: Any, steps: Any, marks: Any, seen: Any) -> int:
    """Try each move on `table`, and copy it to `seen[k]` after move `marks[k]`. Returns the number accepted."""
    accepted = kept = 0
    for move in range(len(cells)):
        multiple = _multiple(means, cells[move], steps[move], is_uniform, random.random())
        allowance = math.inf if is_uniform else -math.log(1 - random.random())
        accepted += _moved(table, cells[move], steps[move], multiple, allowance)
        if kept < len(marks) and marks[kept] == move:
            for cell in range(len(table)):
                seen[kept, cell] = table[cell]
            kept += 1
    return accepted
