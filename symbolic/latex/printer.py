"""Formulas as runs of LaTeX, in the author's order. A subclass changes one construct by overriding its method."""

import copy
import re
from collections.abc import Sequence
from typing import Self

import sympy
from flint import fmpz

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import usual_limit
from finetti.symbolic.formula.text import chain
from finetti.symbolic.latex import clashes
from finetti.symbolic.latex.layout import (
    FRACTION,
    OPERATOR,
    PLAIN,
    RAISED,
    TALL,
    Piece,
    Run,
    breakable,
    fenced,
    flat,
    height,
    literal,
    measure,
    width,
)
from finetti.symbolic.latex.notation import OPERATORS, Notation

_RELATIONS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "=d": r"\overset{d}{=}"}
_SETS = {"Naturals": r"\mathbb{N}", "Naturals0": r"\mathbb{N}_0", "Integers": r"\mathbb{Z}", "Reals": r"\mathbb{R}"}
_CONSTANTS = {sympy.pi: r"\pi", sympy.oo: r"\infty", sympy.EulerGamma: r"\gamma_{\mathrm{E}}"}
_OPEN = (nodes.Sum, nodes.Product, nodes.Limit)
_BINDING = (*_OPEN, nodes.Integral)
_FENCES = {"Abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceiling": (r"\lceil", r"\rceil")}
_STACKS = {"binomial": r"\binom", "stirling1": r"\genfrac{[}{]}{0pt}{}", "stirling2": r"\genfrac{\{}{\}}{0pt}{}"}


def formula_latex(formula: Formula) -> str:
    """On one line, in the standard notation."""
    formula = as_formula(formula)
    return flat(Printer(Notation(), None, formula).run(formula))


class Printer:
    """`room` is the width that no fraction or root may pass. An `inline` printer writes a/b for a fraction."""

    def __init__(self, notation: Notation, room: int | None, whole: Formula, inline: bool = False) -> None:
        self.notation, self.room, self.inline = notation, room, inline
        self.small = inline  # whether TeX sets this in text style, as it does inside a fraction
        self.dotted = False  # in an index, where ij would be two indices
        self._quoted, self._indexed = clashes.quoted(whole, notation), clashes.indexed(whole)
        self._has_free_i = sympy.Symbol("i") in clashes.shown(whole, _BINDING)
        self._loose = clashes.shown(whole, (nodes.Integral,))

    def _with(self, **settings: bool) -> Self:
        other = copy.copy(self)
        vars(other).update(settings)
        return other

    def _inline(self) -> Self:
        return self._with(inline=True, small=True)

    def _fits(self, size: int) -> bool:
        return self.room is None or size <= self.room

    def run(self, node: Formula, followed: bool = False) -> Run:
        """`followed` says that another factor comes next, so the formula must not be open to the right."""
        if node.is_Symbol:
            letter, subscript = self.notation.symbol(node.name, self._quoted)
            return literal(letter) + (self._script("_", literal(subscript)) if subscript else [])
        if node.is_Integer:
            return _digits(str(fmpz(node.p)))
        if node in _CONSTANTS:
            return literal(self.notation.symbols.get(str(node), _CONSTANTS[node]))
        if isinstance(node, nodes.Call):
            return self.call(node, followed)
        node = _unstacked(node)
        if _is_indicator(node):
            return literal(r"\mathbf{1}") + fenced(self._inline().run(node.args[0][1]), r"\{", r"\}")
        if isinstance(node, nodes.Times | nodes.Power):
            return self.times(node.args, followed) if isinstance(node, nodes.Times) else self.power(node, followed)
        if isinstance(node, nodes.Condition):
            return self.condition(node)
        run: Run = getattr(self, type(node).__name__.lower())(node)
        is_open = isinstance(node, nodes.Binder) and (
            not isinstance(node, nodes.Integral) or node.variable in self._loose
        )
        return fenced(run) if followed and (is_open or isinstance(node, nodes.Cases)) else run

    def _script(self, mark: str, run: Run) -> Run:
        code = re.sub(r"\\[Bb]igg?[lr](?![a-z])", "", flat(run))
        return [Piece(mark + (code if len(code) == 1 else f"{{{code}}}"), width(run) * 3 // 4 + 8)]

    def script(self, mark: str, node: Formula) -> Run:
        return self._script(mark, self._inline().run(node))

    def operand(self, node: Formula, followed: bool = False) -> Run:
        """As a factor, or after a minus sign or a big operator."""
        return fenced(self.run(node)) if isinstance(node, nodes.Plus | nodes.Minus) else self.run(node, followed)

    def base(self, node: Formula) -> Run:
        """As the thing that an exponent or an exclamation mark is attached to."""
        plain = not node.args or isinstance(node, nodes.Entry)
        plain |= isinstance(node, nodes.Decimal) and "e" not in node.spelling.lower()
        run = self.run(node)
        if isinstance(node, nodes.Call) and node.name not in (*OPERATORS, "exp", "sqrt", "loggamma"):
            plain = not re.match(r"[!^]", run[-1].code)
        return run if (plain or flat(run) == "e") and "^" not in run[-1].code else fenced(run)

    def decimal(self, node: Formula) -> Run:
        mantissa, _, exponent = node.spelling.lower().partition("e")
        run = _digits("0" * mantissa.startswith(".") + mantissa.rstrip("."))
        if not exponent:
            return run
        power = literal("10") + self._script("^", literal(re.sub(r"^\+?(-?)0*(?=\d)", r"\1", exponent)))
        return power if mantissa == "1" else run + breakable(literal(r" \times "), 8) + power

    def entry(self, node: Formula) -> Run:
        letter, subscript = self.notation.symbol(node.family.name, self._quoted)
        index = self._inline()._with(dotted=True).run(node.index)
        if node.index.is_Integer and not subscript and node.family not in self._indexed:  # not the symbol n1
            index = [Piece(rf"\mathord{{{flat(index)}}}", width(index))]
        return literal(f"{{{letter}}}" if "_" in letter else letter) + self._script(
            "_", literal(subscript + ",") + index if subscript else index
        )

    def order(self, node: Formula) -> Run:
        run = literal(node.kind)
        if not usual_limit(node.size) == node.args[2:] == (sympy.Symbol("n"), sympy.oo):
            inline = self._inline()
            run += self._script("_", inline.run(node.variable) + literal(r" \to ") + inline.run(node.point))
        return run + fenced(self._within(node.size))

    def plus(self, node: Formula) -> Run:
        run: Run = []
        for i, term in enumerate(node.args):
            sign, size = ("-", term.operand) if isinstance(term, nodes.Minus) else ("+", term)
            # After the sum of n_i, a bare "- 1" or anything in i would seem to belong to the summand.
            last = size.args[-1] if isinstance(size, nodes.Times) else size
            bare = any(not nodes.minus(later).args or not later.args for later in node.args[i + 1 : i + 2])
            drawn_in = bare and isinstance(last, _OPEN)
            if variables := {binder.variable for binder in _trailing(size)}:
                drawn_in |= any(variables & clashes.shown(later, _BINDING) for later in node.args[i + 1 :])
            run += breakable(literal(f" {sign} "), 1, "{}") if i else [Piece("-", 80)] * (sign == "-")
            run += self.operand(size, drawn_in)
        return run

    def minus(self, node: Formula) -> Run:
        return [Piece("-", 80), *self.operand(node.operand)]

    def times(self, factors: Sequence[Formula], followed: bool = False) -> Run:
        factors = [part for factor in factors for part in _factors(factor)]
        run: Run = []
        for i, factor in enumerate(factors):
            more = followed or i + 1 < len(factors)
            part = self.operand(factor, more)
            slashed = isinstance(factor, nodes.Over) and (
                self.inline or all(isinstance(p, nodes.Over) for p in factor.args)
            )
            if slashed and (more or i):
                part = fenced(part)
            if run:
                # Two numbers side by side would read as one, and so would 2 and 1/2.
                before, after = flat(run[-3:]), flat(part[:1])
                dotted = after[:1].isdigit() or (before[-1].isdigit() and re.match(r"\\t?frac\{\d+\}\{\d+\}", after))
                dotted = dotted or self.dotted or self._seems_applied(factors[i - 1], flat(part[:2]))
                tight = not self._spaced(before, after)
                glue = r" \cdot " if dotted else " " * (before[-1].isalpha() and after[0] != "(") if tight else r"\,"
                run += breakable(literal(glue), 3, "{}" if dotted else r"{}\times ")
            run += part
        return run

    def _seems_applied(self, factor: Formula, after: str) -> bool:
        """As the symbol psi would before a bracket."""
        base = factor.base if isinstance(factor, nodes.Power) else factor
        base = base.family if isinstance(base, nodes.Entry) else base
        if not base.is_Symbol or not re.match(r"(\\[Bb]igg?l|\\left)?[(\[]", after):
            return False
        is_inverse = isinstance(factor, nodes.Power) and factor.exponent == nodes.Minus(1)
        is_plain = factor.is_Symbol and factor.name in {*"fEHIJKL"}  # these need a subscript to be functions
        return is_inverse or (clashes.stem(base) in self.notation.heads and not is_plain)

    def _spaced(self, before: str, after: str) -> bool:
        wordy = re.search(r"(!|\\mathit\{\w+\}|\\,d\S+)$", before)
        return (
            not self.inline and bool(wordy or re.match(r"\\(mathit|Gamma|psi|mathcal)|B|\{\}", after))
        ) or "\\mathit" in before + after

    def over(self, node: Formula) -> Run:
        if not self.inline and all(isinstance(part, nodes.Over) for part in node.args):
            top = self.operand(node.numerator, True)
            return top + breakable(literal(r" \bigg/ "), 2) + self._whole(node.denominator)
        if not self.inline:
            top, bottom = (self._with(small=True).run(part) for part in node.args)
            size = max(width(top), width(bottom)) + 30
            if self._fits(size):
                tall = OPERATOR if max(height(top), height(bottom)) >= FRACTION else FRACTION
                tall = TALL if TALL in (height(top), height(bottom)) else tall - self.small
                return [Piece(rf"\frac{{{flat(top)}}}{{{flat(bottom)}}}", size, tall)]
        top = (
            fenced(self.run(node.numerator))
            if isinstance(node.numerator, nodes.Over)
            else self.operand(node.numerator, True)
        )
        bottom = self.run(node.denominator)
        if not self.inline:  # too wide for a bar: a product, in which any factor may start a line
            inverse = fenced(bottom, "[", "]") + self._script("^", literal("-1"))
            return inverse if node.numerator == 1 else top + breakable(literal(r" \cdot "), 2, "{}") + inverse
        is_compound = isinstance(node.denominator, nodes.Plus | nodes.Minus | nodes.Times | nodes.Over | nodes.Binder)
        if is_compound or r"\times" in flat(bottom):
            bottom = fenced(bottom)
        return top + breakable(literal("/"), 6) + bottom

    def _whole(self, node: Formula) -> Run:
        run = self.run(node)
        return run if len(run) == 1 else fenced(run)

    def power(self, node: Formula, followed: bool = False) -> Run:
        base, exponent = node.args
        script = self.script("^", exponent)
        if self._is_operator(base) and exponent.is_Integer:
            return literal(OPERATORS[base.name]) + script + self._argument(base.operands[0], followed)
        return self.base(base) + script

    def _is_operator(self, node: Formula) -> bool:
        known = isinstance(node, nodes.Call) and node.name in OPERATORS and len(node.operands) == 1
        return known and node.name not in self.notation.functions

    def _argument(self, node: Formula, followed: bool) -> Run:
        bare = (node.is_Symbol or node.is_Integer) and not followed
        return literal(" ") + self.run(node) if bare else fenced(self._within(node))

    def _within(self, node: Formula) -> Run:
        """An argument. Its fractions take a slash if they are all short, as in Gamma(theta/alpha + 1)."""
        if isinstance(node, sympy.Tuple):
            return self._listed(node.args) if node else literal("-")
        fractions = [part for part in nodes.walk(node) if isinstance(part, nodes.Over)]
        short = all(not arg.args for part in fractions for arg in part.args)
        flat_enough = not any(isinstance(part, nodes.Binder | nodes.Cases) for part in nodes.walk(node))
        return (self._inline() if fractions and short and flat_enough else self).run(node)

    def _listed(self, items: Sequence[Formula], separator: str = ", ") -> Run:
        run = self._within(items[0])
        for item in items[1:]:
            run += literal(separator) + breakable(self._within(item), 1 + (separator == ", "))
        return run

    def call(self, node: Formula, followed: bool = False) -> Run:
        name, operands = node.name, node.operands
        if template := self.notation.template(name, len(operands)):
            return self._filled(template, operands)
        x = operands[0]
        if name in OPERATORS:
            return literal(OPERATORS[name]) + self._argument(x, followed)
        if name in _FENCES:
            return fenced(self.run(x), *_FENCES[name])
        if name in _STACKS:
            top, bottom = (self._within(operand) for operand in operands)
            code = f"{_STACKS[name]}{{{flat(top)}}}{{{flat(bottom)}}}"
            return [Piece(code, max(width(top), width(bottom)) + 160, RAISED if self.small else FRACTION)]
        if name == "sqrt":
            inner = self.run(x)
            if self._fits(width(inner) + 110):
                return [Piece(rf"\sqrt{{{flat(inner)}}}", width(inner) + 110, height(inner) or RAISED)]
            return literal(r"\surd") + fenced(inner)
        if name == "exp":
            script = self.script("^", x)
            nested = x.has(nodes.Binder, nodes.Cases) or any(call.name != "sqrt" for call in x.atoms(nodes.Call))
            seems_complex = x.has(sympy.Symbol("i")) and self._has_free_i
            if "e" in self._quoted or seems_complex or nested or width(script) > 550:
                return literal(r"\exp") + fenced(self.run(x))
            return literal("e") + (script if x != 1 else [])
        if name == "hyper":
            p, q = (self._script("_", literal(str(len(row)))) for row in operands[:2])
            return literal("{}") + p + literal("F") + q + fenced(self._listed(operands, "; "))
        return literal("\\" + name.lower()) + fenced(self._listed(operands), r"\{", r"\}")  # Min and Max

    def _filled(self, template: str, operands: Sequence[Formula]) -> Run:
        """A template's round and square brackets grow with what they hold. What is in braces cannot break."""
        tokens = re.findall(r"#\d|\\[A-Za-z]+|\\.|.", template)
        stack: list[tuple[str, Run]] = [("", [])]
        sized = not re.search(r"\\(left|[Bb]ig)", template)
        for i, token in enumerate(tokens):
            before, after = "".join(tokens[:i]).rstrip(), "".join(tokens[i + 1 :]).lstrip()
            opener, run = stack[-1]
            if token == "{" or (sized and token in "(["):
                stack.append((before[-1:] + token if token == "{" and before[-1:] in ("_", "^") else token, []))
            elif token == "}" and opener in ("_{", "^{"):
                stack.pop()
                stack[-1][1][-1:] = self._script(opener[0], run)
            elif token == "}" and opener == "{":
                stack.pop()
                stack[-1][1].append(Piece(f"{{{flat(run)}}}", width(run), height(run)))
            elif token in ")]" and opener in ("(", "["):
                stack.pop()
                stack[-1][1].extend(fenced(run, opener, token))
            elif token[0] == "#":
                operand = operands[int(token[1]) - 1]
                printer = self._inline() if any(o[0] in "_^" for o, _ in stack[1:]) else self
                enclosed = before[-1:] in ("(", "[", "{", ",", ";") and after[:1] in (")", "]", "}", ",", ";")
                part = (
                    printer._within(operand) if enclosed or isinstance(operand, sympy.Tuple) else printer.base(operand)
                )
                if before[-1:] in ("_", "^"):
                    run[-1:] = self._script(before[-1], self._inline()._within(operand))
                else:
                    run += breakable(part, 2) if before[-1:] in (",", ";") else part
            else:
                run.append(Piece(token, measure(token)))
        return [piece for opener, run in stack for piece in (*(literal(opener) if opener else ()), *run)]

    def _big(self, symbol: str, below: Run, above: Run, body: Run) -> Run:
        scripts = self._script("_", below) + (self._script("^", above) if above else [])
        widest = max(piece.width for piece in scripts)
        size = 140 + widest if symbol == r"\int" or self.small else max(widest, 150) + 30
        head = Piece(symbol + flat(scripts) + " ", size, RAISED if self.small else OPERATOR if above else FRACTION)
        return [head, *breakable(body, 9)]

    def _over_range(self, symbol: str, node: Formula) -> Run:
        small, body = self._inline(), self.operand(node.body)
        *front, last = _factors(node.body)
        is_split = isinstance(last, nodes.Over) and len(self.run(last)) > 1  # not set with a bar
        ends_free = node.variable not in (last.denominator if is_split else last).free_symbols
        if _rebinds(node) or (isinstance(node, nodes.Product) and (front or is_split) and ends_free):
            body = fenced(body)
        below = small.run(node.variable) + literal("=") + small.run(node.lower)
        return self._big(symbol, below, small.run(node.upper), body)

    def sum(self, node: Formula) -> Run:
        return self._over_range(r"\sum", node)

    def product(self, node: Formula) -> Run:
        return self._over_range(r"\prod", node)

    def integral(self, node: Formula) -> Run:
        small = self._inline()
        run = self._big(r"\int", small.run(node.lower), small.run(node.upper), self.operand(node.body))
        return [*run, Piece(r"\,d" + flat(variable := self.run(node.variable)), 75 + width(variable))]

    def limit(self, node: Formula) -> Run:
        small = self._inline()
        side = "+-" if nodes.is_infinite(node.point) else node.side
        arrow = {"+-": r" \to ", "+": r" \downarrow ", "-": r" \uparrow "}[side]
        body = fenced(self.run(node.body)) if _rebinds(node) else self.operand(node.body)
        return self._big(r"\lim", [*small.run(node.variable), Piece(arrow, 130), *small.run(node.point)], [], body)

    def derivative(self, node: Formula) -> Run:
        d = r"\partial" if node.body.free_symbols - {node.variable} else "d"
        order = [] if node.order == 1 else self.script("^", node.order)
        bottom = literal(d) + self.run(node.variable) + order
        head = Piece(rf"\frac{{{flat(literal(d) + order)}}}{{{flat(bottom)}}}", width(bottom) + 50, FRACTION)
        single = isinstance(node.body, nodes.Call | nodes.Power | nodes.Over | nodes.Binder) or not node.body.args
        single &= node.point == node.variable or not node.body.has(nodes.Binder)  # whose operand would take the bar
        body = self.run(node.body)
        single &= not (isinstance(node.body, nodes.Over) and len(body) > 1)
        run = [head, *literal(r"\,"), *(body if single and not self.inline else fenced(body, "[", "]"))]
        if node.point == node.variable:
            return run
        small = self._inline()
        at = small.run(node.variable) + literal("=") + small.run(node.point)
        return [*run, Piece(r"\,\bigg\rvert", 55, FRACTION), *self._script("_", at)]

    def cases(self, node: Formula) -> Run:
        rows = [
            (
                self.run(value),
                literal(r"\text{otherwise}") if test == nodes.All() else literal(r"\text{if } ") + self.run(test),
            )
            for value, test in node.args
        ]
        body = r" \\ ".join(f"{flat(value)} & {flat(test)}" for value, test in rows)
        size = max(width(value) for value, _ in rows) + max(width(test) for _, test in rows) + 260
        return [Piece(rf"\begin{{cases}} {body} \end{{cases}}", size, TALL)]

    def relation(self, relation: str) -> Run:
        return breakable(literal(f" {_RELATIONS.get(relation, relation)} "), 0)

    def condition(self, node: Formula) -> Run:
        if links := chain(node):
            run = self.run(links[0].left)
            for link in links:
                run += self.relation(link.relation) + self.run(link.right)
            return run
        if isinstance(node, nodes.Member):
            return self.run(node.element) + literal(
                r" \in " + self.notation.symbols.get(node.set_name, _SETS[node.set_name])
            )
        if isinstance(node, nodes.Not):
            return literal(r"\text{not }") + fenced(self.run(node.operand))
        word = "and" if isinstance(node, nodes.All) else "or"
        run = [] if node.args else literal(rf"\text{{{str(word == 'and').lower()}}}")
        for part in node.args:
            inner = self.run(part)
            run += breakable([Piece(rf" \text{{ {word} }} ", 240)], 0) if run else []
            run += fenced(inner) if isinstance(part, nodes.Some | type(node)) and not chain(part) else inner
        return run


def _unstacked(node: Formula) -> Formula:
    """a/b*c/d as two fractions and not one upon another; an integral or a sum beside its divisor, not over it."""
    if not isinstance(node, nodes.Over):
        return node
    top, bottom = node.args
    if isinstance(top, nodes.Over) and not isinstance(bottom, nodes.Over):
        return _unstacked(nodes.Over(top.numerator, nodes.Times(top.denominator, bottom)))
    *front, last = top.args if isinstance(top, nodes.Times) else (top,)
    if front and isinstance(front[0], nodes.Over):
        return nodes.Times(front[0], nodes.Over(nodes.Times(*front[1:], last), bottom))
    if isinstance(last, nodes.Integral | nodes.Sum | nodes.Derivative) and not bottom.has(nodes.Binder):
        return nodes.Times(
            nodes.Over(nodes.Times(*front) if len(front) > 1 else front[0] if front else 1, bottom), last
        )
    return node


def _factors(node: Formula) -> list[Formula]:
    """As they are printed."""
    node = _unstacked(node)
    return [part for factor in node.args for part in _factors(factor)] if isinstance(node, nodes.Times) else [node]


def _trailing(node: Formula) -> list[Formula]:
    """The sums, products and limits that are still open where it ends."""
    last = _factors(node)[-1]
    if not isinstance(last, nodes.Binder) or isinstance(last, nodes.Integral):
        return []
    return [last] * isinstance(last, _OPEN) + _trailing(last.body)


def _rebinds(node: Formula) -> bool:
    """Whether an operator in its body has the same variable, and so would seem to end it."""
    return any(inner.variable == node.variable for inner in _trailing(node.body))


def _is_indicator(node: Formula) -> bool:
    return (
        isinstance(node, nodes.Cases)
        and len(node.args) == 2
        and node.args[0][0] == 1
        and node.args[1] == (0, nodes.All())
    )


def _digits(digits: str) -> Run:
    """A number too long for a line may be broken between groups of digits."""
    groups = [digits[i : i + 10] for i in range(0, len(digits), 10)] if len(digits) > 40 else [digits]
    return [Piece(group, 50 * len(group), PLAIN, 12 if i else None) for i, group in enumerate(groups)]
