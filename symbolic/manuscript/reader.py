"""From the structure of a LaTeX formula to its meaning.

Where authors differ, as on 1/2n, the reader follows one convention and records that it did. It can be asked for the other.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.functions import ARITY
from finetti.symbolic.formula.grammar import MAX_DEPTH
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula, usual_limit
from finetti.symbolic.latex.escape import GREEK
from finetti.symbolic.manuscript import conditions, operators
from finetti.symbolic.manuscript.grammar import Factor, Items, Sum, Term
from finetti.symbolic.manuscript.patterns import Definition, Pattern, built_in, matches
from finetti.symbolic.manuscript.tokens import Unreadable

Posts = Sequence[tuple[str, Items]]

_INVERTIBLE = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_OPERATORS = {
    **{"\\" + name: name for name in (*_INVERTIBLE, "cot", "sec", "csc", "coth", "log", "exp", "erf", "erfc")},
    **{f"\\{prefix}{name}": f"a{name}" for name in _INVERTIBLE for prefix in ("arc", "ar", "a")},
    r"\ln": "log",
}
_BRACKETS = {"( )": "", "[ ]": "", "{ }": "", "| |": "Abs", "floor floor": "floor", "ceiling ceiling": "ceiling"}
_INDICATORS = ("bf1", "bb1", "bbI", "bfI")
_RANDOM = ("bbE", "bbP", "bfE", "bfP", r"\Pr", r"\E", r"\P", r"\Var", r"\var", r"\Cov", r"\cov", r"\Prob")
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
        if not total or not total[0][1]:
            raise Unreadable("a part of it is empty")
        signed, terms = operators.gathered(total), []
        for i, (sign, term) in enumerate(signed):
            value = self.term(term)
            operators.refuse_overreach(term, signed[i + 1 :], self)
            terms.append(nodes.Minus(value) if sign == "-" else value)
        return nodes.Plus(*terms) if terms[1:] else terms[0]

    def term(self, term: Term) -> Formula:
        if not term or term[0].kind == "OP" or term[-1].kind == "OP":
            raise Unreadable("an operator has nothing to work on")
        self._depth += 1
        if self._depth > 2 * MAX_DEPTH:
            raise BadInput(f"the formula is nested more than {MAX_DEPTH} deep")
        try:
            return self._product(term)
        finally:
            self._depth -= 1

    def _product(self, term: Term) -> Formula:
        factors: list[Formula] = []
        while term:
            if term[0].kind == "OP" and term[0].value == "/":
                below, term = self._divisor(term[1:])
                factors = [nodes.Over(_times(factors), below)]
            elif term[0].kind == "OP":
                term = term[1:]
            elif term[0].kind == "EVAL":
                factors, term = [operators.evaluated(_times(factors), term[0], self)], term[1:]
            else:
                if term[0].kind == "NUM" and not term[0].posts and term[1:] and _is_plain_fraction(term[1]):
                    raise Unreadable("a number before a fraction of numbers may be a mixed number")
                value, term = self.unit(term)
                factors.append(value)
        return _times(factors)

    def _divisor(self, term: Term) -> tuple[Formula, Term]:
        below, term = self.unit(term)
        factors = [below]
        while term and term[0].kind not in ("OP", "EVAL") and self.usually("a/bc as a/(bc)"):
            value, term = self.unit(term)
            factors.append(value)
        return _times(factors), term

    def unit(self, term: Term) -> tuple[Formula, Term]:
        """The first thing in a product, and the factors after it."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Unreadable("its definitions make it too long")
        if not term or term[0].kind in ("OP", "EVAL"):
            raise Unreadable("an operator has nothing to work on")
        first = term[0]
        if (found := self._by_pattern(term)) or (found := operators.read(term, self)):
            return found
        if first.kind == "NAME":
            return self._named(first, term[1:])
        return self.scripted(self._atom(first), first.posts), term[1:]

    def _by_pattern(self, term: Term) -> tuple[Formula, Term] | None:
        if term[0].kind == "NAME" and (symbol := self._indexed_name(term[0])) in self.values:
            if symbol.name != term[0].value.lstrip("\\") and not (term[1:] and term[1].value == "( )"):
                return None
        for pattern in (*self.patterns, *built_in()):
            if pattern.template[0].kind == "NAME" and pattern.template[0].value != term[0].value:
                continue
            for holes, posts in matches(pattern, term):
                if self._is_plausible(pattern, term[0]):
                    self.unsure += [pattern.unsure] * bool(pattern.unsure)
                    operands = [self.value(holes[number]) for number in sorted(holes, key=int)]
                    return self.scripted(self.filled(pattern, operands), posts), term[len(pattern.template) :]
        return None

    def _is_plausible(self, pattern: Pattern, head: Factor) -> bool:
        """A letter that is a variable here names no function of ours; nor does f_k, in a manuscript."""
        if head.kind != "NAME" or pattern not in built_in():
            return pattern.template != (replace(head, posts=()),) or self._plain(head) not in self.bound
        letter = self._plain(head)
        one_argument = len(pattern.template) == 2 and not pattern.template[1].parts[0].separators and not head.posts
        if (one_argument or len(pattern.template) == 1) and (letter in self.declared or letter in self.bound):
            return False
        index = (head.script("_") or Items()).each[0].term
        return not (self.wary and pattern.unsure and index and (index[0].kind == "NUM" or index[0].value in "ijklmn"))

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
                body = nodes.substitute(self.value(definition.body), table)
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
            case "STACK":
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
            case "FENCE" if factor.value in _BRACKETS:
                inner = self.value(parts[0])
                return nodes.Call(_BRACKETS[factor.value], inner) if _BRACKETS[factor.value] else inner
            case "WRAP" if factor.value == "overline" and [(f.kind, f.posts) for f in parts[0].term] == [("NAME", ())]:
                return self._symbol(sympy.Symbol(f"{self._plain(parts[0].term[0])}bar"))
        kinds = {"array array": "a matrix or a table"}
        raise Unreadable(
            f"it has {kinds.get(factor.value, 'brackets that do not match' if factor.kind == 'FENCE' else factor.value)}"
        )

    def scripted(self, value: Formula, posts: Posts) -> Formula:
        for mark, items in posts:
            if mark == "!":
                value = nodes.Call("factorial", value)
            elif mark != "^":
                raise Unreadable(f"it has {'a subscript' if mark == '_' else 'a prime or a star'} of no known meaning")
            elif [(f.value, f.posts) for f in items.term] in ([("( )", ())], [("[ ]", ())]) and len(
                items.term[0].parts[0].chains[0].sides[0]
            ) < 2:
                raise Unreadable("a superscript in brackets may be a derivative, a factorial power or an index")
            else:
                value = nodes.Power(value, self.value(items))
        return value

    def _plain(self, factor: Factor) -> Formula:
        return sympy.Symbol(factor.value.lstrip("\\'"))

    def _indexed_name(self, factor: Factor) -> Formula | None:
        """With its stars, its primes and a subscript that is a number or a word."""
        name = self._plain(factor).name + "".join({"*": "star", "'": "prime"}.get(mark, "") for mark, _ in factor.posts)
        if (script := factor.script("_")) is None:
            return sympy.Symbol(name)
        match script.term:
            case [Factor("NUM", digits, posts=())] if digits.isdigit():
                return sympy.Symbol(name + digits)
            case [Factor("NAME", word, posts=())] if word[0] in "\\'" and word[1:] not in GREEK and word != r"\infty":
                return sympy.Symbol(f"{name}_{word[1:]}")
        return None

    def variable(self, factor: Factor) -> Formula:
        """The symbol that an operator binds."""
        if (
            factor.kind != "NAME"
            or not _is_letter(factor.value)
            or factor.script("^")
            or not (symbol := self._indexed_name(factor))
        ):
            raise Unreadable("an operator's variable is no plain symbol")
        return symbol

    def _symbol(self, symbol: Formula) -> Formula:
        self.alone.add(symbol)
        return symbol

    def _named(self, first: Factor, rest: Term) -> tuple[Formula, Term]:
        name, posts = first.value, first.posts
        bracket = rest[0] if rest and rest[0].kind == "FENCE" else None
        if name in _OPERATORS:
            return self._operator(first, rest)
        if name in (r"\max", r"\min") and bracket and not posts and {*bracket.parts[0].separators} <= {","}:
            return self.scripted(
                nodes.Call(name[1:].title(), *map(self.value, bracket.parts[0].each)), bracket.posts
            ), rest[1:]
        if re.fullmatch(r"\dF\d", name) and bracket and not posts:
            return self.scripted(self._hyper(int(name[0]), int(name[2]), bracket.parts[0]), bracket.posts), rest[1:]
        if (
            name in ("O", "o", "calO")
            and bracket
            and bracket.value in ("( )", "[ ]")
            and self._plain(first) not in self.declared
        ):
            return self.scripted(self._order(first, bracket), bracket.posts), rest[1:]
        if name in _INDICATORS:
            return conditions.indicator(first, rest, self)
        if name == r"\infty":
            return self.scripted(sympy.oo, posts), rest
        if name in _RANDOM or (name in "PE" and bracket and any(chain.relations for chain in bracket.parts[0].chains)):
            raise Unreadable("it has probability notation")
        if not _is_letter(name):
            known = {r"\dots": "dots", r"\max": "a maximum over a set", r"\min": "a minimum over a set"}
            raise Unreadable(
                f"it has {known.get(name, 'a vector or a set' if name[:2] in ('bf', 'bb') else name + ', which is not read')}"
            )
        return self._letter(first, bracket), rest

    def _letter(self, first: Factor, bracket: Factor | None) -> Formula:
        symbol, posts = self._indexed_name(first), [post for post in first.posts if post[0] in "^!"]
        is_own = symbol in self.declared or symbol in self.bound or first.value[0] == "'"
        letter = self._indexed_name(replace(first, posts=tuple(p for p in first.posts if p[0] != "_")))
        constant = symbol is not None and not is_own and symbol.name in ("e", "pi")
        before_bracket = (
            bracket and bracket.value in ("( )", "[ ]") and not (bracket.script("_") or bracket.script("!"))
        )
        if bracket and before_bracket and "given" in bracket.parts[0].separators:
            raise Unreadable("it has a conditional law")
        if bracket and before_bracket and bracket.parts[0].separators:
            raise Unreadable(f"the function {symbol or letter} is not defined")
        if symbol is None:
            script = first.script("_")
            if script is None or script.separators:
                raise Unreadable(f"the array {letter} is not defined")
            return self.scripted(nodes.Entry(letter, self.value(script)), posts)
        if constant and symbol.name == "e":
            power = posts[0][1] if posts and posts[0][0] == "^" else None
            return self.scripted(
                nodes.Call("exp", 1 if power is None else self.value(power)), posts[power is not None :]
            )
        if bracket and before_bracket and not posts:
            inside = bracket.parts[0].term
            lone = (
                len(inside) == 1
                and inside[0].kind in ("NAME", "NUM")
                and not inside[0].script("^")
                and not inside[0].script("!")
            )
            if constant and lone:
                raise Unreadable("the function pi is not defined")
            if not constant:
                self.applied[symbol] = (
                    self.applied.get(symbol, False) or lone or (self.wary and bool(inside) and not bracket.posts)
                )
        else:
            self._symbol(symbol)
        if (
            self.wary
            and symbol.name == "gamma"
            and not is_own
            and not self.usually("gamma as a variable, not Euler's constant")
        ):
            return self.scripted(sympy.EulerGamma, posts)
        return self.scripted(sympy.pi if symbol.name == "pi" else symbol, posts)

    def _operator(self, first: Factor, rest: Term) -> tuple[Formula, Term]:
        """\\sin x and its like."""
        name, power, base = _OPERATORS[first.value], first.script("^"), first.script("_")
        if any(mark not in "_^" for mark, _ in first.posts) or (base and name != "log"):
            raise Unreadable(f"{first.value} has a script of no known meaning")
        exponent = power and self.value(power)
        if exponent == nodes.Minus(1):
            if name not in _INVERTIBLE:
                raise Unreadable(f"{first.value}^{{-1}} may be an inverse or a reciprocal")
            name, exponent = "a" + name, None
        after: Posts = ()
        if rest and rest[0].kind == "FENCE" and not (rest[0].script("_") or rest[0].script("!")):
            outside = (
                not rest[0].posts or rest[0].value == "| |" or self.usually("log(x)^2 as the square of the logarithm")
            )
            outside &= rest[0].value != "| |"
            after = rest[0].posts if outside else ()
            argument, rest = self.term((replace(rest[0], posts=()) if outside else rest[0],)), rest[1:]
        else:
            argument, rest = self._bare_argument(rest)
        value = nodes.Call(name, argument, *([self.value(base)] if base else []))
        return self.scripted(value if exponent is None else nodes.Power(value, exponent), after), rest

    def _bare_argument(self, term: Term) -> tuple[Formula, Term]:
        self._depth += 1
        if self._depth > 2 * MAX_DEPTH:
            raise BadInput(f"the formula is nested more than {MAX_DEPTH} deep")
        value, term = self.unit(term)
        self._depth -= 1
        factors = [value]
        while (
            term and term[0].value not in _OPERATORS and term[0].kind != "EVAL" and not operators.is_operator(term[0])
        ):
            simple = term[0].kind == "NAME" and _is_letter(term[0].value) and not (term[1:] and term[1].kind == "FENCE")
            if term[0].kind == "OP":
                if term[0].value == "/" and not self.usually("log x/y as (log x)/y"):
                    below, term = self.unit(term[1:])
                    factors = [nodes.Over(_times(factors), below)]
                break
            if simple != self.usually("sin ab as sin(ab)" if simple else "log x (y) as (log x) y"):
                break
            value, term = self.unit(term)
            factors.append(value)
        return _times(factors), term

    def _hyper(self, upper: int, lower: int, items: Items) -> Formula:
        empty = (((),), ((("-", ()),),))
        values = [self.value(each) for each in items.each if each.chains[0].sides not in empty]
        cut = [i for i, separator in enumerate(items.separators, 1) if separator == ";"]
        if (
            len(values) != upper + lower + 1
            or {*items.separators} - {",", ";"}
            or (len(cut) == 2 and cut[0] != max(upper, 1))
        ):
            raise Unreadable(f"{upper}F{lower} needs {upper} upper parameters, {lower} lower ones and an argument")
        return nodes.Call("hyper", values[:upper], values[upper:-1], values[-1])

    def _order(self, first: Factor, bracket: Factor) -> Formula:
        size, script = self.value(bracket.parts[0]), first.script("_")
        if len(first.posts) > bool(script):
            raise Unreadable("the O has a script of no known meaning")
        if script and not script.chains[0].relations:
            raise Unreadable("it has an order in probability")
        limit = operators.approach(script, self)[:2] if script else self.limit or usual_limit(size)
        if not limit:
            raise Unreadable(r"it does not say in which limit the O holds; add, say, \quad x \to 0")
        return nodes.Order(first.value[-1], size, *limit)

    def functions(self, known: Collection[Formula] = ()) -> list[Formula]:
        """The letters that stood only before brackets, and look like functions or are known to be."""
        suspects = (s for s in self.applied if s not in self.alone and s not in self.declared)
        return [
            s for s in suspects if self.applied[s] or s in known or (self.wary and s.name in ("f", "g", "h", "P", "E"))
        ]


def _is_letter(name: str) -> bool:
    if name[0] == "\\":
        return name[1:] in GREEK or name == r"\e"
    return not (name[0].isdigit() or (name[:2] in ("bf", "bb") and name[2:] != "ar"))


def _is_plain_fraction(factor: Factor) -> bool:
    return factor.value == "frac" and all([(f.kind, f.posts) for f in p.term] == [("NUM", ())] for p in factor.parts)


def _times(factors: Sequence[Formula]) -> Formula:
    if not factors:
        raise Unreadable("an operator has nothing to work on")
    return nodes.Times(*factors) if factors[1:] else factors[0]
