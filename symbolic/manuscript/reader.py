"""From the structure of a LaTeX formula to its meaning.

Where authors differ, as on 1/2n, the reader follows one convention and records that. It can be asked for the other.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.functions import ARITY
from finetti.symbolic.formula.grammar import MAX_DEPTH, too_deep
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula, within_depth, within_size
from finetti.symbolic.manuscript import conditions, names, operators
from finetti.symbolic.manuscript.ellipses import DOTS, spelled_out
from finetti.symbolic.manuscript.grammar import PROBABILITY, RANDOM, Factor, Items, Sum, Term, walk
from finetti.symbolic.manuscript.patterns import Definition, Holes, Pattern, built_in, matches
from finetti.symbolic.manuscript.tokens import Unreadable, is_letter

Posts = Sequence[tuple[str, Items]]

_BRACKETS = {
    "( )": "",
    "[ ]": "",
    "{ }": "",
    "stack stack": "",
    "| |": "Abs",
    "floor floor": "floor",
    "ceiling ceiling": "ceiling",
}
_DOTS = Factor("NAME", r"\dots")
_ARGUMENT = sympy.Symbol("#")
_MAX_STEPS = 200_000  # definitions that rest on each other can double a formula at each level

_meaning = cache(parse_formula)


@dataclass
class Reader:
    """`declared` symbols have a condition. Under `wary`, a letter may be a function that was never defined."""

    patterns: Sequence[Pattern] = ()
    declared: Collection[Formula] = ()
    flipped: Collection[str] = ()
    limit: tuple[Formula, Formula] | None = None  # what the display says tends where
    values: Mapping[Formula, Definition] = field(default_factory=dict)  # the symbols that := has defined
    wary: bool = False

    conventions: list[str] = field(default_factory=list)  # those that it had to follow
    unsure: list[str] = field(default_factory=list)  # the notation that it took for granted
    needs: list[Formula] = field(default_factory=list)  # the conditions of the definitions that it used
    alone: set[Formula] = field(default_factory=set)  # letters that were plainly no functions
    applied: dict[Formula, bool] = field(default_factory=dict)  # those before a bracket, and if that held one symbol
    quoted: set[Formula] = field(default_factory=set)  # written in \mathit, which leaves the plain letter to us
    families: set[Formula] = field(default_factory=set)  # letters seen with an index, as in n_i
    numbered: set[Formula] = field(default_factory=set)  # those whose n_1 it took for a symbol
    bound: list[Formula] = field(default_factory=list)
    _expanding: list[Definition] = field(default_factory=list)
    _depth: int = 0
    _steps: int = 0

    def usually(self, convention: str) -> bool:
        self.conventions += [convention] * (convention not in self.conventions)
        return convention not in self.flipped

    @contextmanager
    def binding(self, *symbols: Formula) -> Iterator[None]:
        self.bound += symbols
        try:
            yield
        finally:
            del self.bound[len(self.bound) - len(symbols) :]

    def value(self, items: Items) -> Formula:
        if "given" in items.separators or any(chain.relations for chain in items.chains):
            raise Unreadable("it has probability notation, or a relation inside brackets")
        if items.separators:
            raise Unreadable("it has a list, a vector or a set")
        return self.sum(items.chains[0].sides[0])

    def sum(self, total: Sum) -> Formula:
        if self._depth:
            return self._sum(total)
        try:
            return within_depth(self._sum(total))
        except RecursionError:
            raise too_deep() from None
        except Unreadable:
            if any(factor.is_name(*RANDOM) for _, term in total for factor in walk(*term)):
                raise Unreadable(PROBABILITY) from None
            raise

    def _sum(self, total: Sum) -> Formula:
        if not total or not total[0][1]:
            raise Unreadable("a part of it is empty")
        signed = operators.gathered(total)
        if (loose := self._loose_wedge(signed)) is not None:
            return loose
        operators.refuse_overreach(signed)
        values = [(sign, DOTS if term == (_DOTS,) else self.term(term)) for sign, term in signed]
        terms = spelled_out([nodes.Minus(x) if sign == "-" and x != DOTS else x for sign, x in values], nodes.Sum)
        return nodes.Plus(*terms) if terms[1:] else terms[0]

    def _loose_wedge(self, total: Sum) -> Formula | None:
        """Some authors let the minimum in a + b ∧ c take all on either side of it."""
        for i, (sign, term) in enumerate(total if total[1:] or total[0][0] == "-" else ()):
            k = next((k for k, factor in enumerate(term) if factor.is_op("min", "max")), 0)
            if k and not any(map(operators.is_operator, term[:k])) and not self.usually("a + b ∧ c as a + (b ∧ c)"):
                sides = (*total[:i], (sign, term[:k])), (("+", term[k + 1 :]), *total[i + 1 :])
                return nodes.Call(term[k].value.title(), *map(self.sum, sides))
        return None

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self._depth > MAX_DEPTH:
            raise too_deep()
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def term(self, term: Term) -> Formula:
        if not term or term[0].kind == "OP" or term[-1].kind == "OP":
            raise Unreadable("an operator has nothing to work on")
        with self.deeper():
            return self._product(term)

    def _product(self, term: Term) -> Formula:
        factors: list[Formula] = []
        whole = term
        while term:
            if term[0].is_op("/"):
                below, term = self._divisor(term[1:])
                factors = [nodes.Over(_times(factors), below)]
            elif term[0].is_op("min", "max"):
                is_single = len(factors) == 1 and not any(f.is_op("/") for f in whole[: -len(term)])
                return self._extreme(factors if is_single else [], term)
            elif term[0].is_op("*", "+"):
                term = term[1:]
            elif term[0].kind == "EVAL":
                factors, term = [operators.evaluated(_times(factors), term[0], self)], term[1:]
            else:
                if term[0].kind == "NUM" and not term[0].posts and term[1:] and _is_plain_fraction(term[1]):
                    raise Unreadable("a number before a fraction of numbers may be a mixed number")
                value, term = self._factor(term)
                factors.append(value)
        return _times(factors)

    def _factor(self, term: Term) -> tuple[Formula, Term]:
        return (DOTS, term[1:]) if term[:1] == (_DOTS,) else self.unit(term)

    def _extreme(self, first: list[Formula], term: Term) -> Formula:
        operands, kind = [*first], term[0].value
        while first and term and term[0].is_op(kind):
            value, term = self.unit(term[1:])
            operands.append(value)
        if term:
            raise Unreadable(r"it is not plain how far \wedge or \vee reaches; add brackets")
        return nodes.Call(kind.title(), *operands)

    def _divisor(self, term: Term) -> tuple[Formula, Term]:
        below, term = self.unit(term)
        factors = [below]
        while term and term[0].kind not in ("OP", "EVAL") and self.usually("a/bc as a/(bc)"):
            value, term = self._factor(term)
            factors.append(value)
        return _times(factors), term

    def unit(self, term: Term) -> tuple[Formula, Term]:
        """The first thing in a product, and the factors after it."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Unreadable("its definitions make it too long")
        if term and term[0].is_op("-"):
            value, term = self.unit(term[1:])
            return nodes.Minus(value), term
        if not term or term[0].kind in ("OP", "EVAL"):
            raise Unreadable("an operator has nothing to work on")
        first = term[0]
        if operators.is_between(first) and not any(any(matches(pattern, term)) for pattern in self.patterns):
            return operators.evaluated(self.value(first.parts[0]), first, self), term[1:]
        if found := self._by_pattern(term) or self._primed(term) or operators.read(term, self):
            return found
        if conditions.is_indicator(term):
            return conditions.indicator(first, term[1:], self)
        if first.kind == "NAME":
            return names.read(first, term[1:], self)
        return self.scripted(self._atom(first), first.posts), term[1:]

    def _matching(self, term: Term) -> Iterator[tuple[Pattern, Holes, Posts]]:
        head = term[0]
        symbol = names.indexed(head) if head.kind == "NAME" else None
        if symbol in self.values and symbol != names.plain(head) and not (term[1:] and term[1].value == "( )"):
            return  # a_0 has a definition of its own
        for is_ours, patterns in enumerate((self.patterns, built_in())):
            for pattern in patterns:
                if pattern.template[0].kind == "HOLE" or pattern.template[0].value == head.value:
                    for holes, posts in matches(pattern, term):
                        if self._is_plausible(pattern, head, bool(is_ours)):
                            yield pattern, holes, posts

    def _operands(self, pattern: Pattern, holes: Holes) -> list[Formula]:
        self.unsure += [pattern.unsure] * bool(pattern.unsure)
        return [self.value(holes[number]) for number in sorted(holes, key=int)]

    def _by_pattern(self, term: Term) -> tuple[Formula, Term] | None:
        for pattern, holes, posts in self._matching(term):
            value = self.filled(pattern, self._operands(pattern, holes))
            return self.scripted(value, posts), term[len(pattern.template) :]
        return None

    def _primed(self, term: Term) -> tuple[Formula, Term] | None:
        """f'(x) and f^{(n)}(x), where f is a known function of one argument."""
        head, primes = term[0], sum(mark == "'" for mark, _ in term[0].posts)
        script = (head.script("^") or Items()).lone
        is_marked = primes or (script and script.value == "( )")
        if (
            not is_marked
            or head.kind != "NAME"
            or not term[1:]
            or term[1].value != "( )"
            or term[1].parts[0].separators
        ):
            return None
        for pattern, holes, posts in self._matching((head.without("'" if primes else "^"), term[1])):
            if len(pattern.template) == 2 and (argument := pattern.template[1].parts[0].lone):
                operands, place = self._operands(pattern, holes), sorted(holes, key=int).index(argument.value)
                point, operands[place], known = operands[place], _ARGUMENT, len(self.needs)
                body = self.filled(pattern, operands)
                self.needs[known:] = [nodes.substitute(need, {_ARGUMENT: point}) for need in self.needs[known:]]
                variable = nodes.fresh(point.name if point.is_Symbol else "t", body.atoms(sympy.Symbol))
                order = self.value(script.parts[0]) if script and not primes else primes
                value = nodes.Derivative(nodes.substitute(body, {_ARGUMENT: variable}), variable, order, point)
                return self.scripted(value, posts), term[2:]
        return None

    def is_variable(self, head: Factor) -> bool:
        letter = names.plain(head)
        return (letter in self.declared or letter in self.bound) and letter not in self.quoted

    def is_function(self, factor: Factor) -> bool:
        """Such as \\sin, whose argument needs no brackets."""
        return factor.is_name(*names.ELEMENTARY)

    def is_applied(self, term: Term) -> bool:
        """Whether the first factor takes the second as its argument."""
        is_ours = term[0].kind == "NAME" and (not is_letter(term[0].value) or term[0].value in ("O", "o"))
        return is_ours or any(pattern.template[1:] for pattern, _, _ in self._matching(term))

    def _is_plausible(self, pattern: Pattern, head: Factor, is_ours: bool) -> bool:
        """A letter that is a variable here names no function of ours; nor does f_k, in a manuscript.

        S(n, k) is a guess, which only a manuscript can report as one.
        """
        if is_ours and pattern.unsure.startswith("stirling") and not self.wary:
            return False
        if head.kind != "NAME" or not is_ours or pattern.template[0].kind == "HOLE":
            is_constant = isinstance(pattern.meaning, Definition) and pattern.template == (replace(head, posts=()),)
            return not (is_constant and names.plain(head) in self.bound)
        one_argument = (
            len(pattern.template) == 2 and not pattern.template[1].parts[0].separators and not head.script("_")
        )
        if (one_argument or (len(pattern.template) == 1 and head.value == "H")) and self.is_variable(head):
            return False
        index = (head.script("_") or Items()).each[0].term
        return not (self.wary and pattern.unsure and index and (index[0].kind == "NUM" or index[0].is_name(*"ijklmn")))

    def filled(self, pattern: Pattern, operands: Sequence[Formula]) -> Formula:
        if isinstance(pattern.meaning, Definition):
            return self.expanded(pattern.meaning, operands)
        if pattern.meaning in ARITY and operands:
            return nodes.Call(pattern.meaning, *operands)
        return nodes.substitute(
            _meaning(pattern.meaning), {sympy.Symbol(f"x{i}"): x for i, x in enumerate(operands, 1)}
        )

    def expanded(self, definition: Definition, operands: Sequence[Formula]) -> Formula:
        if isinstance(definition.body, str) or definition in self._expanding:
            why = definition.body if isinstance(definition.body, str) else "it refers to itself"
            raise Unreadable(f"the definition of {definition.name} cannot be used: {why}")
        table = {
            p: nodes.shifted(x, -shift) if shift else x
            for (p, shift), x in zip(definition.parameters, operands, strict=True)
        }
        self._expanding.append(definition)
        try:
            with self.binding(*table):
                body = within_size(nodes.substitute(self.value(definition.body), table))
        finally:
            self._expanding.pop()
        needs = [nodes.substitute(condition, table) for condition in definition.conditions]
        local = [need for need in needs if need.free_symbols & set(self.bound)]
        self.needs += [need for need in needs if need not in local]
        specials = [  # a_0 := 1 beside a_n := ...
            (self.expanded(special, ()), nodes.Compare("=", operands[0], int(number[1])))
            for symbol, special in self.values.items()
            if len(operands) == 1 and (number := re.fullmatch(rf"{definition.name}(\d+)", symbol.name))
        ]
        return nodes.Cases(*specials, (body, nodes.All(*local))) if specials or local else folded(body)

    def _atom(self, factor: Factor) -> Formula:
        parts = factor.parts
        match factor.kind:
            case "NUM":
                return nodes.Decimal(factor.value) if "." in factor.value else nodes.integer(factor.value)
            case "STACK" if factor.value != "atop":
                both = [*map(self.value, parts)]
                return nodes.Over(*both) if factor.value == "frac" else nodes.Call(factor.value, *both)
            case "SQRT":
                inner = self.value(parts[1])
                return (
                    nodes.Call("sqrt", inner)
                    if parts[0] == Items()
                    else nodes.Power(inner, nodes.Over(1, self.value(parts[0])))
                )
            case "FENCE" if factor.value == "cases cases":
                return conditions.cases(parts[0], self)
            case "FENCE" if factor.value == "{ }" and parts[0].lone and parts[0].lone.kind == "NAME":
                raise Unreadable("braces round a symbol may mean a set or a fractional part")
            case "FENCE" if factor.value in _BRACKETS:
                inner = self.value(parts[0])
                return nodes.Call(_BRACKETS[factor.value], inner) if _BRACKETS[factor.value] else inner
            case "WRAP" if factor.value == "overline" and (inside := parts[0].lone) and inside.kind == "NAME":
                return names.read(Factor("NAME", f"{names.plain(inside)}bar"), (), self)[0]
        if factor.value in ("array array", "matrix matrix", "atop"):
            raise Unreadable("it has a matrix or a table")
        unknown = {"FENCE": "brackets that do not match", "HOLE": "a #"}
        raise Unreadable(f"it has {unknown.get(factor.kind, f'an {factor.value} of no known meaning')}")

    def scripted(self, value: Formula, posts: Posts) -> Formula:
        for mark, items in posts:
            if mark == "!":
                value = nodes.Call("factorial", value)
            elif mark != "^":
                raise Unreadable(f"it has {'a subscript' if mark == '_' else 'a prime or a star'} of no known meaning")
            elif items.lone and items.lone.kind == "WRAP":
                name = "rf" if items.lone.value == "overline" else "ff"
                value = nodes.Call(name, value, self.value(items.lone.parts[0]))
            elif _is_bracketed_count(items) and value.free_symbols:
                raise Unreadable("a superscript in brackets may be a derivative, a factorial power or an index")
            else:
                value = nodes.Power(value, self.value(items))
        return value

    def variable(self, factor: Factor) -> Formula:
        """The symbol that an operator binds."""
        symbol = names.indexed(factor) if factor.kind == "NAME" and is_letter(factor.value) else None
        if symbol is None or factor.script("^") or factor.script("!"):
            raise Unreadable("an operator's variable is no plain symbol")
        if factor.value[0] == "'":
            self.quoted.add(symbol)
        return self.respelled(factor) or symbol

    def respelled(self, factor: Factor) -> Formula | None:
        """The symbol that the notation table writes so."""
        spelled = (p.meaning for p in self.patterns if p.template == (factor,) and isinstance(p.meaning, str))
        return next(map(sympy.Symbol, spelled), None)

    def functions(self, known: Collection[Formula] = ()) -> list[Formula]:
        """The letters that stood only before brackets, and look like functions or are known to be."""
        suspects = (s for s in self.applied if s not in self.alone and s not in self.declared)
        return [
            s for s in suspects if self.applied[s] or s in known or (self.wary and s.name in ("f", "g", "h", "P", "E"))
        ]


def _is_bracketed_count(script: Items) -> bool:
    """As in x^{(a)} and x^{(n - 1)}, but not x^{(1 - a)}."""
    if not script.lone or script.lone.value not in ("( )", "[ ]"):
        return False
    inside = script.lone.parts[0]
    return inside.lone is not None or all(f.kind == "NUM" or f.is_name(*"ijklmnr") for f in inside.factors)


def _is_plain_fraction(factor: Factor) -> bool:
    return factor.value == "frac" and all([(f.kind, f.posts) for f in p.term] == [("NUM", ())] for p in factor.parts)


def _times(factors: Sequence[Formula]) -> Formula:
    if not factors:
        raise Unreadable("an operator has nothing to work on")
    factors = spelled_out(factors, nodes.Product)
    return nodes.Times(*factors) if factors[1:] else factors[0]
