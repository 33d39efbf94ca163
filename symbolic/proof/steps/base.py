"""What the steps of a proof share."""

from dataclasses import dataclass

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, difference
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import NormalForm
from finetti.symbolic.proof.ratio import Stuck

Pairs = tuple[tuple[Formula, Formula], ...]


def require(condition: object, why: str) -> None:
    if not condition:
        raise Stuck(why)


@dataclass(frozen=True)
class Step:
    def goals(self, goal: Goal) -> list[Goal]:
        """Raises `Stuck` or `NoValue` if the step does not apply, and `Split` if a sign is needed first."""
        raise NotImplementedError


def same_end(facts: NormalForm, first: Formula, second: Formula) -> bool:
    return first == second or not (
        nodes.is_infinite(first) or nodes.is_infinite(second) or facts.settled(difference(first, second))
    )
