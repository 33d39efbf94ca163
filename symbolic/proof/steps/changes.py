"""Steps that write a sum or an integral in another way, which has a value only if the first has."""

from dataclasses import dataclass

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.nodes import Formula, body_at, difference, minus, shifted, times
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.steps.base import Step, require, same_end


@dataclass(frozen=True)
class Substitute(Step):
    """A change of variable: monotone and smooth in an integral, a shift or a reversal in a sum."""

    node: Formula
    variable: Formula
    value: Formula
    lower: Formula
    upper: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        node, u = self.node, self.variable
        require(isinstance(node, nodes.Ranged) and u.is_Symbol and u not in goal.symbols, "the variable is in use")
        goal.known(change := node.func(self.value, u, self.lower, self.upper))
        facts = goal.everywhere()
        slope = by_rules(nodes.Derivative(self.value, u, 1, u))
        require(slope is not None, "the derivative is not known")
        if isinstance(node, nodes.Integral):
            require(ranges.direction(facts, self.lower, self.upper) > 0, "the ends are reversed")
            ranges.smooth(facts, change)
            with facts.inside(nodes.Integral(slope, *change.args[1:])) as (body, _):
                signs = facts.signs(facts.with_value(body))
            require(signs in ({1}, {-1}), "the change of variable is not monotone")
            way = min(signs)
            images = [nodes.Limit(self.value, u, self.lower, "+"), nodes.Limit(self.value, u, self.upper, "-")]
            body = times(body_at(node, self.value), slope if way > 0 else minus(slope))
        else:
            with facts.bound(change, True) as (symbol, i):
                rate = (value := ranges.whole(facts, body_at(change, symbol))).derivative(i)
            require(rate * rate == 1 and not facts.has_unknown(value), "the change of variable is no shift")
            way, body = int(rate.constant.p), body_at(node, self.value)
            images = [end if nodes.is_infinite(end) else body_at(change, end) for end in (self.lower, self.upper)]
            images = [minus(image) if way < 0 and nodes.is_infinite(image) else image for image in images]
        for image, end, infinity in zip(images[::way], node.args[2:], (ranges.MINUS_INFINITY, sympy.oo), strict=True):
            if isinstance(image, nodes.Limit):
                image = nodes.Limit(nodes.Over(1, image.body), *image.args[1:]) if end == infinity else image
                require(not facts.settled(image if end == infinity else difference(image, end)), "the ends differ")
            else:
                require(same_end(facts, image, end), "the ends differ")
        return [goal.rewritten(node, node.func(body, u, self.lower, self.upper))]


@dataclass(frozen=True)
class Cut(Step):
    """A range in two, the second from `point` on."""

    node: Formula
    point: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        node, facts = self.node, goal.everywhere()
        goal.known(self.point)
        require(isinstance(node, nodes.Ranged), "the step needs a range")
        if not nodes.is_infinite(self.point):
            facts.with_value(self.point)
        last = self.point  # an integral is additive wherever both parts converge
        if not isinstance(node, nodes.Integral):
            ranges.whole(facts, last := shifted(self.point, -1))
            for low, high in ((node.lower, self.point), (last, node.upper)):
                if (low, high) not in ((ranges.MINUS_INFINITY, self.point), (last, sympy.oo)):
                    require(facts.decide(ranges.whole(facts, high) - ranges.whole(facts, low), {0, 1}), "it is outside")
        halves = node.func(*node.args[:3], last), node.func(*node.args[:2], self.point, node.upper)
        return [goal.rewritten(node, (nodes.Times if isinstance(node, nodes.Product) else nodes.Plus)(*halves))]


@dataclass(frozen=True)
class Swap(Step):
    """A finite sum comes out of a sum or an integral. The ends are those of the new outer and inner ranges."""

    node: Formula
    first: Formula
    last: Formula
    lower: Formula
    upper: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        outer, inner = self.node, self.node.args[0] if self.node.args else self.node
        require(isinstance(outer, nodes.Sum | nodes.Integral) and isinstance(inner, nodes.Sum), "nothing is nested")
        x, j = outer.variable, inner.variable
        require(x != j and not {x, j} & goal.symbols, "a variable is in use")
        goal.known(new := nodes.Sum(outer.func(inner.body, x, self.lower, self.upper), j, self.first, self.last))
        require(not sympy.Tuple(*inner.args[2:], self.first, self.last).has(sympy.oo), "the inner sum is not finite")
        if (inner.args[2:], outer.args[2:]) != ((self.first, self.last), (self.lower, self.upper)):
            require(isinstance(outer, nodes.Sum) and not nodes.is_infinite(outer.upper), "the range is not a rectangle")
            for a, b in ((outer, new), (new, outer)):  # each pair of indices of one is a pair of the other
                scope = goal.within(a.body, a.variable, a.lower, a.upper, True)
                facts = scope.within(a.body.body, a.body.variable, a.body.lower, a.body.upper, True).normal_form(x, j)
                for part in (b, b.body):
                    require(ranges.within(facts, part, facts.rational(part.variable)), "the ranges differ")
        return [goal.rewritten(outer, new)]
