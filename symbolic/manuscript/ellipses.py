"""Sums and products with dots, such as 1 + 1/2 + ... + 1/n. They are read only if one pattern alone fits."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.tokens import Unreadable

DOTS = sympy.Symbol("...")

_MAX_PARTS = 60  # of the term after the dots
_MAX_RUNS = 8
_MAX_BITS = 20_000
_STARTS = range(9)  # the values that the index may have just before the dots


class _Run(NamedTuple):
    """The general term, its index just before the dots, and its index just after them."""

    term: Formula
    before: int
    after: Formula


def spelled_out(parts: Sequence[Formula], kind: type[nodes.Ranged]) -> list[Formula]:
    """The terms or factors, with a sum or product for each run that has `DOTS` in it."""
    parts = [*parts]
    if parts.count(DOTS) > _MAX_RUNS:
        raise Unreadable(f"it has dots more than {_MAX_RUNS} times in a row of terms")
    while DOTS in parts:
        cut = parts.index(DOTS)
        parts = _closed(parts[:cut], parts[cut + 1 :], kind)
    return parts


def _closed(first: list[Formula], last: list[Formula], kind: type[nodes.Ranged]) -> list[Formula]:
    if not first or not last or last[0] == DOTS:
        raise Unreadable(r"it has dots without a first and a last term; write \sum or \prod")
    index = nodes.fresh("j", sympy.Tuple(*first, *last).atoms(sympy.Symbol))
    shown = [fingerprint(part) for part in reversed(first[-len(_STARTS) :])]

    def at(run: _Run, place: Formula) -> Fraction:
        return fingerprint(nodes.substitute(run.term, {index: place}))

    fitting: dict[Fraction, tuple[_Run, int]] = {}  # by the number of terms that the dots stand for
    for run in _runs(first, last[0], index):
        fits = (at(run, nodes.number(run.before - i)) == value for i, value in enumerate(shown))
        count = next((i for i, fit in enumerate(fits) if not fit), len(shown))
        steps = fingerprint(run.after) - run.before
        if (
            count >= min(2, len(shown))
            and (steps > 0 or run.after.free_symbols)
            and at(run, nodes.shifted(run.after, 1)) != shown[0]
        ):
            fitting.setdefault(steps, (run, count))
    if len(fitting) != 1:
        raise Unreadable(r"it has dots whose pattern is not certain; write \sum or \prod")
    ((run, count),) = fitting.values()
    upper, rest = run.after, last[1:]
    while rest and fingerprint(rest[0]) == at(run, nodes.shifted(upper, 1)):
        upper, rest = nodes.shifted(upper, 1), rest[1:]
    if rest == [DOTS]:
        upper, rest = sympy.oo, []
    return [*first[:-count], kind(run.term, index, nodes.number(run.before - count + 1), upper), *rest]


def _runs(first: Sequence[Formula], last: Formula, index: Formula) -> Iterator[_Run]:
    """Some part of the last term counts, or else the terms themselves go up or down by 1."""
    parts = [*nodes.walk(last)]
    if len(parts) > _MAX_PARTS or last.has(nodes.Binder, nodes.Cases, nodes.Order):
        return
    counters = [p for p in dict.fromkeys(parts) if isinstance(p, sympy.Expr) and p not in nodes.families(last)]
    for part in sorted(counters, key=lambda part: not part.is_Symbol):
        if part.free_symbols or part.is_Integer:
            for term in dict.fromkeys((nodes.replaced(last, {part: index}), *_once(last, part, index))):
                yield from (_Run(term, before, part) for before in _STARTS)
    if first[1:] and abs(step := fingerprint(first[-1]) - fingerprint(first[-2])) == 1:
        low, high = (first[-2], last)[:: int(step)]
        term = nodes.plus(first[-2], index if step > 0 else nodes.Minus(index))
        yield _Run(folded(term), 1, nodes.difference(high, low))


def _once(node: Formula, old: Formula, new: Formula) -> Iterator[Formula]:
    """With one occurrence replaced."""
    if node == old:
        yield new
    for i, arg in enumerate(node.args):
        yield from (node.func(*node.args[:i], other, *node.args[i + 1 :]) for other in _once(arg, old, new))


def fingerprint(node: Formula) -> Fraction:
    """Its exact value, with a large arbitrary number for each symbol and for whatever is not cheap to work out."""
    if node.is_Integer:
        return Fraction(int(node))
    name, args = (node.name, node.operands) if isinstance(node, nodes.Call) else (type(node).__name__, node.args)
    values = [*map(fingerprint, args)]
    if sum(map(_bits, values)) < _MAX_BITS and (value := _worked_out(name, values)) is not None:
        return value
    key = (name, [(hex(v.numerator), hex(v.denominator)) for v in values] if args else str(node))
    return Fraction(int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:12]))


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _worked_out(name: str, values: list[Fraction]) -> Fraction | None:
    is_small = bool(values) and values[-1].denominator == 1 and abs(values[-1]) <= 20
    match name, values:
        case "Plus", _:
            return sum(values, Fraction(0))
        case "Times", _:
            return Fraction(math.prod(values))
        case "Minus", [x]:
            return -x
        case "Over", [x, y] if y:
            return x / y
        case "Power", [x, k] if x == 1 or (is_small and (x or k >= 0)):
            return x if x == 1 else x ** int(k)
        case "sqrt", [x] if x in (0, 1):
            return x
        case "factorial", [k] if is_small and k >= 0:
            return Fraction(math.factorial(int(k)))
        case "rf" | "ff" | "binomial", [x, k] if is_small and k >= 0:
            product = Fraction(math.prod(x + i if name == "rf" else x - i for i in range(int(k))))
            return product / math.factorial(int(k)) if name == "binomial" else product
    return None
