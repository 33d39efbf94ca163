"""Conditions that stand near a display, as in "for $n \\ge 2$". They may belong to it, or to something else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.manuscript.domains import written_conditions
from finetti.symbolic.manuscript.reader import Reader
from finetti.symbolic.manuscript.relations import Approach
from finetti.symbolic.manuscript.tokens import Token

_LONG = 40  # tokens


@dataclass
class Mentions:
    facts: list[Formula] = field(default_factory=list)
    limits: list[Approach] = field(default_factory=list)


def mentions(clauses: Sequence[list[Token]]) -> Mentions:
    found = Mentions()
    for clause in (clause for clause in clauses if len(clause) <= _LONG):
        reader = Reader(wary=True)
        plain = [token._replace(value="=") if token.value == ":=" else token for token in clause]
        try:
            facts, _ = written_conditions([plain], reader)
        except BadInput:
            continue
        found.limits += [reader.limit] if reader.limit else []
        found.facts += [] if reader.functions() else [fact for fact in facts if _is_simple(fact)]
    return found


def _is_simple(fact: Formula) -> bool:
    """Each of its relations has a lone symbol, or a sum of symbols, on a side and not on the other."""
    return bool(fact.free_symbols) and not nodes.families(fact) and all(_bounds(part) for part in _relations(fact))


def _relations(fact: Formula) -> Iterator[Formula]:
    return (node for node in nodes.walk(fact) if isinstance(node, nodes.Compare))


def _bounds(relation: Formula) -> bool:
    left, right = relation.left, relation.right
    is_plain = any(side.free_symbols and not side.has(nodes.Power, nodes.Over, nodes.Binder) for side in (left, right))
    return is_plain and not left.free_symbols & right.free_symbols and not relation.has(nodes.Order)
