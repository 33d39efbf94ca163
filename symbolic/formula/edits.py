"""The small changes that undo a typo."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula, minus, shifted
from finetti.symbolic.formula.text import text


class Edit(NamedTuple):
    description: str
    result: Formula


def shifts(formula: Formula, integers: set[Formula]) -> Iterator[Edit]:
    """One index moved by 1 wherever it occurs."""
    for symbol in sorted(formula.free_symbols & integers - nodes.families(formula), key=str):
        for step in (1, -1):
            new = shifted(symbol, step)
            yield Edit(f"{symbol} should be {text(new)} throughout", folded(nodes.substitute(formula, {symbol: new})))


def local_edits(node: Formula, counters: set[Formula], whole: bool = True) -> Iterator[Edit]:
    """One limit, exponent, argument or index moved by 1, or one sign flipped."""
    places: dict[int, str] = {}
    if isinstance(node, nodes.Ranged):
        places = {2: "the lower limit", 3: "the upper limit"}
        counters = counters | {node.variable} if not isinstance(node, nodes.Integral) else counters
    elif isinstance(node, nodes.Power):
        places = {1: "the exponent"}
    elif isinstance(node, nodes.Call | nodes.Entry):
        places = dict.fromkeys(
            range(1, len(node.args)), "the argument" if isinstance(node, nodes.Call) else "the index"
        )
    elif isinstance(node, sympy.Tuple) and not node.has(nodes.Condition):
        places = dict.fromkeys(range(len(node.args)), "the parameter")
    for i, arg in enumerate(node.args):

        def rebuilt(new: Formula, i: int = i) -> Formula:
            return node.func(*node.args[:i], new, *node.args[i + 1 :])

        if not isinstance(arg, sympy.Expr | sympy.Tuple) or isinstance(arg, nodes.Condition):
            continue
        if (isinstance(node, nodes.Binder) and i == 1) or (isinstance(node, nodes.Entry) and i == 0) or arg == sympy.oo:
            continue
        changes = []
        inside_place = isinstance(node, nodes.Plus) and not whole
        if (
            isinstance(arg, sympy.Expr)
            and (i in places or arg in counters or isinstance(arg, nodes.Plus))
            and not inside_place
        ):
            changes = [shifted(arg, 1), shifted(arg, -1)]
        if isinstance(node, nodes.Plus) or (
            isinstance(arg, sympy.Expr) and i in places and not isinstance(node, nodes.Ranged)
        ):
            changes.append(nodes.Plus(*map(minus, arg.args)) if isinstance(arg, nodes.Plus) else minus(arg))
        for new in changes:
            if isinstance(node, nodes.Plus):
                yield Edit(f"{_brief(node)} should be {_brief(rebuilt(new))}", rebuilt(new))
            else:
                place = places.get(i, "the part")
                yield Edit(f"{place} {_brief(arg)} should be {_brief(new)} in {_brief(node)}", rebuilt(new))
        for description, new in local_edits(
            arg, counters, whole and i not in places and not isinstance(arg, nodes.Plus)
        ):
            yield Edit(description, rebuilt(new))


def _brief(formula: Formula) -> str:
    written = text(formula)
    return written if len(written) <= 60 else f"{written[:28]} ... {written[-27:]}"
