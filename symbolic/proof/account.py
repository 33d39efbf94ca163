"""A proof in words and formulas, for a reader who checks it by hand. The checker supplies each goal."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Compare, Formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.proof import steps
from finetti.symbolic.proof.certificate import Certificate
from finetti.symbolic.proof.families import EVERY
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.terms import NoValue


@dataclass(frozen=True)
class Display:
    formula: Formula


Words: TypeAlias = list[str | Formula | Display]  # text, formulas within it, and formulas on a line of their own

_METHODS: dict[type, str] = {
    steps.Induct: "induction",
    steps.Telescope: "telescoping",
    steps.Antiderivative: "an antiderivative",
    steps.Substitute: "a change of variable",
    steps.Swap: "a change of order",
    steps.Coefficients: "comparing coefficients",
    steps.DifferentialEquation: "a differential equation",
}


def method(claim: Claim, certificate: Certificate) -> str:
    """In a few words."""
    names = []
    for step in certificate.steps:
        if isinstance(step, steps.Cite | steps.Lookup):
            names.append(step.name)
        elif type(step) in _METHODS and getattr(step, "antiderivative", None) != 0:
            names.append(_METHODS[type(step)] + (f" on {step.variable}" if isinstance(step, steps.Induct) else ""))
    if names:
        *first, last = dict.fromkeys(names)
        return f"{', '.join(first)} and {last}" if first else last
    splits = ", ".join(dict.fromkeys(text(step.split) for step in certificate.steps if isinstance(step, steps.Cases)))
    return (
        "sign of the " * (claim.relation != "=")
        + "normal form"
        + (f", by cases on the sign of {splits}" if splits else "")
    )


@dataclass(frozen=True, repr=False)
class Proof:
    """Each paragraph proves one statement, from those of later paragraphs that it names by number."""

    claim: Claim
    paragraphs: tuple[tuple[str | Formula | Display, ...], ...]

    @staticmethod
    def of(claim: Claim, certificate: Certificate) -> "Proof":
        writer = _Account()
        writer.prove(Goal.of(claim, lambda: None), certificate, None)
        return Proof(claim, tuple(map(tuple, writer.paragraphs)))

    def __str__(self) -> str:
        def written(word: str | Formula | Display) -> str:
            return (
                f"\n    {text(word.formula)}\n"
                if isinstance(word, Display)
                else word
                if isinstance(word, str)
                else text(word)
            )

        return "\n".join(
            f"Step {i}. {''.join(map(written, words)).rstrip()}" for i, words in enumerate(self.paragraphs, 1)
        )

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        from finetti.symbolic.latex.display import Typesetter
        from finetti.symbolic.latex.markdown import Markdown

        return "\n\n".join(Markdown(Typesetter()).proof(self))


def _tidy(formula: Formula) -> Formula:
    """Without what substitution leaves in an argument, such as n - (j + 1) + j."""

    def collected(node: Formula) -> Formula:
        plain = nodes.Plus | nodes.Minus | nodes.Times | sympy.Symbol | sympy.Integer
        if isinstance(node, nodes.Plus) and all(isinstance(part, plain) for part in nodes.walk(node)):
            return min(node, as_formula(as_sympy(node)), key=lambda form: len(text(form)))
        return node.func(*map(collected, node.args)) if node.args else node

    return folded(collected(folded(formula)))


def _case(split: Formula, relation: str, is_equation: bool) -> Formula:
    """With the negative terms on the right."""
    if is_equation:
        split, relation = folded(nodes.shifted(split, {"<": 1, ">": -1}.get(relation, 0))), "="
    terms = split.args if isinstance(split, nodes.Plus) else [split]
    right = [term.operand for term in terms if isinstance(term, nodes.Minus)]
    return Compare(
        relation, nodes.plus(*(term for term in terms if not isinstance(term, nodes.Minus))), nodes.plus(*right)
    )


def _statement(goal: Goal) -> Formula:
    difference = goal.difference
    if isinstance(difference, nodes.Plus) and len(difference.args) == 2 and isinstance(difference.args[1], nodes.Minus):
        return Compare(goal.relation, _tidy(difference.args[0]), _tidy(difference.args[1].operand))
    return Compare(goal.relation, _tidy(difference), 0)


def _listed(items: list[Words]) -> Words:
    return [word for i, item in enumerate(items) for word in ([", "] * bool(i) + item)]


class _Account:
    def __init__(self) -> None:
        self.paragraphs: list[Words] = []

    def prove(self, goal: Goal, certificate: Certificate, before: Goal | None, case: Formula | None = None) -> int:
        words: Words = []
        self.paragraphs.append(words)
        number = len(self.paragraphs)
        known = before.domain.facts() if before else []
        conditions = (
            [case] if case else [fact for fact in goal.domain.facts() if fact not in known and fact.free_symbols]
        )
        conditions = [nodes.substitute(fact, {EVERY: nodes.fresh("i", goal.symbols - {EVERY})}) for fact in conditions]
        words += ["For ", *_listed([[_tidy(fact)] for fact in conditions])] if conditions else []
        if before and goal.difference == before.difference:
            words.append(". " if words else "")
        else:
            words += [", we show that" if words else "We show that", Display(_statement(goal))]
        while True:
            step, goals = certificate.step, certificate.step.goals(goal)
            if isinstance(step, steps.Cases):
                words += self._cases(goal, step, goals, certificate)
                return number
            if isinstance(step, steps.Residues):
                numbers = [
                    str(self.prove(case, part, None)) for case, part in zip(goals, certificate.parts, strict=True)
                ]
                words += [
                    "Steps " + ", ".join(numbers) + " take each remainder of ",
                    step.symbol,
                    " on division by ",
                    step.modulus,
                    ".",
                ]
                return number
            if not goals:
                words.append(_settled(goal, step))
                return number
            lemmas = [f"step {self.prove(*pair, goal)}" for pair in zip(goals[:-1], certificate.parts, strict=False)]
            words += _described(step, goal, goals[-1], "".join(lemmas))
            if isinstance(
                step, steps.Telescope | steps.Antiderivative | steps.Coefficients | steps.DifferentialEquation
            ):
                words.append(Display(_statement(goals[-1])))
            goal, certificate = goals[-1], certificate.parts[-1]

    def _cases(self, goal: Goal, step: steps.Cases, goals: list[Goal], certificate: Certificate) -> Words:
        cases: list[Words] = []
        for relation, case, part in zip(step.relations, goals, certificate.parts, strict=True):
            if not case.normal_form().region.is_empty():
                condition = _case(step.split, relation, not step.split.free_symbols <= case.symbols)
                cases.append([condition, f" (step {self.prove(case, part, goal, condition)})"])
        return ["There are these cases: ", *_listed(cases), "."]


def _settled(goal: Goal, step: steps.Step) -> str:
    try:
        goal.normal_form().settled(goal.difference)
    except NoValue:
        return "A side has no value here."
    if goal.relation != "=":
        return "In normal form the difference of the sides has this sign."
    return (
        "In normal form the sides are the same" + ", by the reflection formula" * getattr(step, "reflect", False) + "."
    )


def _described(step: steps.Step, goal: Goal, after: Goal, lemma: str) -> Iterator[str | Formula | Display]:
    match step:
        case steps.Rewrite():
            yield f"Put in the identity of {lemma}. "
        case steps.Inside():
            yield f"Put in the identity of {lemma}, for each value of "
            yield from (step.variable, ". ")
        case steps.Cite():
            how = ", differentiated in its parameters" * bool(step.derivatives)
            yield from (
                "Take away ",
                *[_tidy(step.multiplier), " times "] * (step.multiplier != 1),
                f"{step.name}{how}:",
            )
            yield Display(Compare("=", *map(_tidy, step.sides())))
        case steps.Lookup():
            yield f"By {lemma}, use {step.name}:"
            yield Display(Compare("=", *map(_tidy, step.sides())))
        case steps.Widen():
            yield from ("Let ", step.symbol, " be any real number. ")
        case steps.Induct():
            yield from ("Use induction on ", step.variable, ". ")
        case steps.Recall():
            yield "By the hypothesis, we may take away the same difference of the sides "
            for i, (multiplier, pairs) in enumerate(step.terms):
                places = _listed([[nodes.shifted(symbol, -int(lowered))] for symbol, lowered in pairs])
                yield from ("; and at " if i else "at ", *places, ", times ", _tidy(multiplier))
            yield ". "
        case steps.Telescope() if step.antidifference == 0:
            yield f"By {lemma} the terms of the sums cancel, but for any at the ends. What is left is"
        case steps.Telescope():
            yield from (f"By {lemma} the terms of the sums add up to the forward difference in ", step.variable, " of")
            yield Display(step.antidifference)
            yield "which has no pole in the range" + " and tends to 0" * (step.upper == sympy.oo) + ". What is left is"
        case steps.Antiderivative():
            how = "cancel" if step.antiderivative == 0 else "add up to a derivative"
            yield f"Each integral converges, and by {lemma} the integrands {how}. What is left is"
        case steps.Substitute():
            yield from ("Substitute ", step.value, " for ", step.node.variable, ". ")
        case steps.Cut():
            yield from ("Cut the range of ", step.node.variable, " at ", step.point, ". ")
        case steps.Swap():
            yield from ("Take the sum over ", step.node.body.variable, " outside. ")
        case steps.Coefficients():
            yield from ("Both sides are analytic from 0 up to ", step.variable, ". The coefficients of ")
            yield from (nodes.Power(step.variable, step.index), " agree if")
        case steps.DifferentialEquation():
            yield from ("The difference of the sides is analytic between 0 and ", step.variable)
            yield ". No exponent of the following equation at 0 is among those of its expansion there, so it is 0 if"
