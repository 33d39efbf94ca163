"""Formulas in the block sizes n[1], ..., n[k] of a partition, whose total is N."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.search.proposals import as_rational

n, k, N, j = sympy.symbols("n k N j")

Sizes = tuple[int, ...]


def checked_sizes(sizes: Iterable[Any]) -> Sizes:
    listed = tuple(sizes) if isinstance(sizes, Iterable) else ()
    if not listed or not all(hasattr(size, "__index__") and size > 0 for size in listed):
        raise BadInput(f"block sizes are one or more positive integers, not {listed or sizes}")
    return tuple(map(int, listed))


def in_sizes(thing: Any) -> Formula:
    """A user's formula. A plain n in it can only mean the total."""

    def with_total(node: Formula) -> Formula:
        if isinstance(node, nodes.Entry):
            return nodes.Entry(node.family, with_total(node.index))
        return N if node == n else node.func(*map(with_total, node.args)) if node.args else node

    formula = as_formula(thing)
    if any(node.variable in (n, k, N) for node in formula.atoms(nodes.Binder)):
        raise BadInput("n, k and N stand for the partition, so a sum or product needs another variable")
    return with_total(formula)


def with_sizes(formula: Formula, size: Callable[[Formula], Formula], blocks: Formula, total: Formula) -> Formula:
    """The formula for another partition, whose block of a given index has `size(index)`."""
    taken = {j, *size(sympy.S.One).free_symbols, *blocks.free_symbols, *total.free_symbols}

    def changed(node: Formula) -> Formula:
        if isinstance(node, nodes.Entry) and node.family == n:
            return size(changed(node.index))
        if isinstance(node, nodes.Binder):
            node = node.func(*node.avoiding(taken), *node.args[2:])
        return node.func(*map(changed, node.args)) if node.args else {k: blocks, N: total}.get(node, node)

    return changed(formula)


def total_of(count: Formula, *others: Formula) -> Formula:
    """n[1] + ... + n[count]."""
    i = nodes.fresh("i", set().union(count.free_symbols, *(other.free_symbols for other in others)))
    return nodes.Sum(nodes.Entry(n, i), i, 1, count)


def written_out(formula: Formula, sizes: Sequence[Formula]) -> Formula:
    """The formula for these blocks, with each sum or product over them written term by term."""

    def whole(node: Formula) -> int | None:
        value = as_sympy(expanded(node))
        return int(value) if value.is_Integer else None

    def expanded(node: Formula) -> Formula:
        if isinstance(node, nodes.Entry) and node.family == n:
            if (index := whole(node.index)) is None or not 1 <= index <= len(sizes):
                raise BadInput(f"{node} is not one of the {len(sizes)} blocks")
            return sizes[index - 1]
        if isinstance(node, nodes.Sum | nodes.Product) and None not in (ends := (whole(node.lower), whole(node.upper))):
            indices = map(nodes.number, range(ends[0] or 0, (ends[1] or 0) + 1))
            parts = [expanded(nodes.substitute(node.body, {node.variable: index})) for index in indices]
            return (nodes.plus if isinstance(node, nodes.Sum) else nodes.times)(*parts)
        if isinstance(node, nodes.Cases):
            value, test = node.args[0]
            known = as_sympy(expanded(test))
            if known == sympy.true or (known == sympy.false and len(node.args) > 1):
                return expanded(value if known else nodes.Cases(*node.args[1:]))
        return node.func(*map(expanded, node.args)) if node.args else node

    total = sympy.Add(*sizes) if all(size.is_Integer for size in sizes) else nodes.plus(*sizes)
    return expanded(nodes.substitute(formula, {k: sympy.Integer(len(sizes)), N: total}))


def tidy(formula: Formula, domain: Domain) -> Formula:
    """A probability as an ordinary SymPy expression: a factored rational function where it is one."""
    value = as_rational(formula, domain)
    value = as_sympy(formula) if value is None else value
    if value.has(sympy.nan, sympy.zoo):
        raise Undefined(f"{formula} has no value")
    return value


def exactly(formula: Formula) -> Formula:
    """With its finite sums and products worked out, as an ordinary SymPy expression."""
    value = as_sympy(written_out(formula, ()))
    if value.has(sympy.nan, sympy.zoo):
        raise Undefined("the model has no value there, or what was seen has probability 0")
    if value.has(sympy.polygamma):  # SymPy leaves these at fractions, where only their differences are rational
        return tidy(as_formula(value), Domain())
    if not value.free_symbols:
        return value
    value = sympy.expand_func(value)
    return value if value.has(sympy.Function, sympy.Integral, sympy.Sum, sympy.Product) else sympy.factor(value)


def added(sizes: Sizes, block: int) -> Sizes:
    """One more member for a block, counted from 0; for a new block if there is no such block yet."""
    return (*sizes[:block], sum(sizes[block : block + 1]) + 1, *sizes[block + 1 :])


def shapes(total: int) -> Iterator[Sizes]:
    """The block sizes that a partition of `total` things can have, in decreasing order."""
    for counts in sympy.utilities.iterables.partitions(total):
        yield tuple(sorted((size for size, count in counts.items() for _ in range(count)), reverse=True))
