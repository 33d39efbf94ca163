"""What a name in a LaTeX formula means: a symbol, an entry of a family, a constant or a function."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.functions import checked_name
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import usual_limit
from finetti.symbolic.manuscript import operators
from finetti.symbolic.manuscript.grammar import PROBABILITY, RANDOM, Chain, Factor, Items, Term
from finetti.symbolic.manuscript.operators import Read
from finetti.symbolic.manuscript.tokens import Unreadable, is_letter

if TYPE_CHECKING:
    from finetti.symbolic.manuscript.reader import Reader

_INVERTIBLE = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
ELEMENTARY = {
    **{"\\" + name: name for name in (*_INVERTIBLE, "cot", "sec", "csc", "coth", "log", "exp", "erf", "erfc")},
    **{f"\\{prefix}{name}": f"a{name}" for name in _INVERTIBLE for prefix in ("arc", "ar", "a")},
    r"\surd": "sqrt",
}
_SPECIAL = (r"\Gamma", r"\psi", r"\zeta", r"\Phi", r"\Psi")  # before a bracket, these are functions
_SPECIAL_WITH_INDEX = (r"\Gamma", r"\psi", *"IJKL")
_UNREAD = {r"\dots": "dots", r"\max": "a maximum over a set", r"\min": "a minimum over a set"}
_UNREAD |= dict.fromkeys((r"\iint", r"\iiint"), "an integral over a set that is no rectangle")
_EMPTY_ROWS = (((),), ((("-", ()),),))


def plain(factor: Factor) -> Formula:
    return sympy.Symbol(factor.value.lstrip("\\'"))


def _label(script: Items) -> str | None:
    """What a subscript adds to a name, if it is a number or a word."""
    if not (lone := script.lone):
        return None
    if lone.kind == "NUM" and lone.value.isdigit():
        return lone.value
    is_word = lone.kind == "NAME" and lone.value[0] in '\\"' and not is_letter(lone.value) and lone.value != r"\infty"
    return "_" + lone.value[1:] if is_word else None


def indexed(factor: Factor) -> Formula | None:
    """With its stars, its primes and a subscript that is a number or a word."""
    name = plain(factor).name + "".join({"*": "star", "'": "prime"}.get(mark, "") for mark, _ in factor.posts)
    label = "" if (script := factor.script("_")) is None else _label(script)
    return None if label is None else sympy.Symbol(name + label)


def read(first: Factor, rest: Term, reader: "Reader") -> Read:
    """The name with its arguments, and the factors after them."""
    name = first.value
    if name in ELEMENTARY:
        return _elementary(first, rest, reader)
    if name == r"\infty":
        return reader.scripted(sympy.oo, first.posts), rest
    bracket = rest[0] if rest and rest[0].kind == "FENCE" else None
    if bracket and (value := _call(first, bracket, reader)) is not None:
        return reader.scripted(value, bracket.posts), rest[1:]
    has_event = bracket and bracket.value != "cases cases" and any(chain.relations for chain in bracket.parts[0].chains)
    if name in RANDOM or (name in ("P", "E") and has_event):
        raise Unreadable(PROBABILITY)
    if not is_letter(name):
        other = "a vector or a set" if name[:2] in ("bf", "bb") else name.lstrip('"') + ", which is not read"
        raise Unreadable(f"it has {_UNREAD.get(name, other)}")
    is_differential = name == "d" and not first.posts and rest and rest[0].is_name(*"stuvxyz")
    if is_differential and reader.wary and not reader.is_variable(first):
        raise Unreadable("it has a differential outside an integral")
    takes = bracket and bracket.value in ("( )", "[ ]") and not (bracket.script("_") or bracket.script("!"))
    return _letter(first, bracket if takes and not first.script("!") else None, reader), rest


def _call(first: Factor, bracket: Factor, reader: "Reader") -> Formula | None:
    name, inside = first.value, bracket.parts[0]
    if bracket.value not in ("( )", "[ ]", "{ }") or first.script("!"):
        return None
    if name in (r"\max", r"\min") and not first.posts and {*inside.separators} <= {","}:
        return nodes.Call(checked_name(name[1:], len(inside.chains)), *map(reader.value, inside.each))
    if re.fullmatch(r"\dF\d", name) and not first.posts:
        return _hyper(int(name[0]), int(name[2]), _in_a_row(inside), reader)
    if name == "F" and not first.posts and (row := _in_a_row(inside)) != inside:
        return _hyper(2, 1, row, reader)
    if name in ("O", "o", "calO") and bracket.value != "{ }" and not reader.is_variable(first):
        return _order(first, bracket, reader)
    return None


def _in_a_row(items: Items) -> Items:
    """The parameters of pFq as a, b; c; x, if they were stacked before the argument."""
    stack = items.each[0].lone
    if not stack or len(items.chains) != 2 or stack.value not in ("atop", "array array"):
        return items
    chains: list[Chain] = []
    separators: list[str] = []
    for row in stack.parts:
        chains += row.chains
        separators += [*({"&": ",", "row": ";"}.get(mark, mark) for mark in row.separators), ";"]
    return Items((*chains, items.chains[1]), tuple(separators))


def _hyper(upper: int, lower: int, items: Items, reader: "Reader") -> Formula:
    groups: list[list[Formula]] = [[]]
    for separator, each in zip(("", *items.separators), items.each, strict=True):
        groups += [[]] * (separator in (";", "given"))
        groups[-1] += [reader.value(each)] if each.chains[0].sides not in _EMPTY_ROWS else []
    shapes = ([upper, lower, 1], [upper, lower + 1], [upper + lower, 1], [upper + lower + 1])
    if [*map(len, groups)] not in shapes or {*items.separators} - {",", ";", "given"}:
        raise Unreadable(f"{upper}F{lower} needs {upper} upper parameters, {lower} lower ones and an argument")
    values = [value for group in groups for value in group]
    return nodes.Call("hyper", values[:upper], values[upper:-1], values[-1])


def _order(first: Factor, bracket: Factor, reader: "Reader") -> Formula:
    size, script = reader.value(bracket.parts[0]), first.script("_")
    if len(first.posts) > bool(script):
        raise Unreadable("the O has a script of no known meaning")
    if script and not script.chains[0].relations:
        raise Unreadable("it has an order in probability")
    limit = operators.approach(script, reader)[:2] if script else reader.limit or usual_limit(size)
    if not limit:
        raise Unreadable(r"it does not say in which limit the O holds; add, say, \quad x \to 0")
    return nodes.Order(first.value[-1], size, *limit)


def _letter(first: Factor, bracket: Factor | None, reader: "Reader") -> Formula:
    """`bracket` is one after it that could hold an argument."""
    symbol, posts = indexed(first), first.without("_'*").posts
    if first.value[0] == "'":
        reader.quoted.add(plain(first))
    is_own = first.value[0] == "'" or (reader.is_variable(first) and first.value != r"\e")
    name = symbol.name if symbol is not None and not is_own else ""
    if name == "e":
        power = first.script("^") if posts and posts[0][0] == "^" else None
        exponent = _real(reader.value(power), reader) if power else 1
        return reader.scripted(nodes.Call("exp", exponent), posts[bool(power) :])
    if bracket:
        _note_bracket(first, bracket, is_own, reader)
    elif symbol is not None:
        reader.alone.add(symbol)
    is_numbered = symbol is not None and symbol.name.removeprefix(plain(first).name).isdigit()
    if symbol is None or (is_numbered and plain(first) in reader.families):
        return reader.scripted(_entry(first, reader), posts)
    if is_numbered and symbol not in reader.values:
        reader.numbered.add(plain(first))
    if name == "gamma" and reader.wary and not reader.usually("gamma as a variable"):
        return reader.scripted(sympy.EulerGamma, posts)
    return reader.scripted(sympy.pi if symbol.name == "pi" and not is_own else symbol, posts)


def _real(exponent: Formula, reader: "Reader") -> Formula:
    i = sympy.Symbol("i")
    if i in exponent.free_symbols and i not in reader.declared and i not in reader.bound:
        raise Unreadable("the i in an exponential may be the imaginary unit, and all values here are real")
    return exponent


def _note_bracket(first: Factor, bracket: Factor, is_own: bool, reader: "Reader") -> None:
    """A letter before a bracket is a factor. This refuses or records the signs that it was meant as a function."""
    symbol, inside = indexed(first), bracket.parts[0]
    if "given" in inside.separators:
        raise Unreadable("it has a conditional law")
    atoms = [
        f.kind == "NUM" or (f.kind == "NAME" and is_letter(f.value)) for f in inside.term if not f.without("_").posts
    ]
    is_monomial = len(atoms) == len(inside.term) > 0 and all(atoms)
    idle = is_monomial and not (atoms[1:] and bracket.posts)  # no product needs these brackets
    is_pi = symbol == sympy.Symbol("pi") and not is_own
    power = first.script("^")
    is_inverse = power is not None and power.chains[0].sides == ((("-", (Factor("NUM", "1"),)),),)
    is_special = not is_own and first.is_name(*(_SPECIAL_WITH_INDEX if first.script("_") else _SPECIAL))
    is_function = is_special or (first.script("'") and not is_own) or (is_inverse and first.is_name(*"fgFG"))
    if inside.separators or is_function or (idle and (is_pi or symbol is None)):
        raise Unreadable(rf"the function {symbol or plain(first)} is not defined")
    if symbol is None or is_pi:
        return
    if first.without("_'*").posts and not idle:
        reader.alone.add(symbol)
    else:
        likely = reader.wary and bool(inside.term) and not bracket.posts
        reader.applied[symbol] = reader.applied.get(symbol, False) or idle or likely


def _entry(first: Factor, reader: "Reader") -> Formula:
    """n_i, or n_{1,i} for the family n1."""
    *labels, index = (first.script("_") or Items()).each
    family = indexed(replace(first, posts=(*first.without("_").posts, *(("_", label) for label in labels))))
    terms = [term for side in index.chains[0].sides for _, term in side if not any(map(operators.is_operator, term))]
    pairs = (pair for term in terms for pair in pairwise(term))
    is_double = any(a.kind == "NAME" and is_letter(a.value) and b.kind in ("NAME", "NUM") for a, b in pairs)
    if family is None or labels[1:] or is_double:
        raise Unreadable(f"the array {plain(first)} is not defined")
    if index.lone and index.lone.value in ("( )", "[ ]"):
        raise Unreadable("a subscript in brackets may be an order statistic or a factorial power")
    if family in reader.numbered and not labels:
        raise Unreadable(f"an earlier {family} with a number below it may be a symbol or an entry of this sequence")
    reader.families.add(family)
    return nodes.Entry(reader.respelled(first.without("_^!")) or family, reader.value(index))


def _elementary(first: Factor, rest: Term, reader: "Reader") -> Read:
    """\\sin x and its like."""
    name, power, base = ELEMENTARY[first.value], first.script("^"), first.script("_")
    is_derivative = power and power.lone and power.lone.value == "( )"
    if first.without("_^").posts or (base and name != "log") or is_derivative:
        raise Unreadable(f"{first.value} has a script of no known meaning")
    exponent = power and reader.value(power)
    if exponent == nodes.Minus(1):
        if name not in _INVERTIBLE:
            raise Unreadable(f"{first.value}^{{-1}} may be an inverse or a reciprocal")
        name, exponent = "a" + name, None
    after: tuple[tuple[str, Items], ...] = ()
    if rest and rest[0].kind == "FENCE" and not (rest[0].script("_") or rest[0].script("!")):
        bracket, rest = rest[0], rest[1:]
        only_groups = bracket.value in ("( )", "[ ]", "{ }")
        if bracket.posts and only_groups and reader.usually("log(x)^2 as the square of the logarithm"):
            bracket, after = replace(bracket, posts=()), bracket.posts
        argument = reader.term((bracket,))
    else:
        with reader.deeper():
            argument, rest = _bare_argument(name, rest, reader)
    argument = _real(argument, reader) if name == "exp" and reader.wary else argument
    value = nodes.Call(name, argument, *([reader.value(base)] if base else []))
    return reader.scripted(value if exponent is None else nodes.Power(value, exponent), after), rest


def _bare_argument(name: str, term: Term, reader: "Reader") -> Read:
    """The 2 pi x of sin 2 pi x. After anything but such coefficients, authors differ on where it ends."""
    value, rest = reader.unit(term)
    factors, last = [value], term[0]
    while rest and rest[0].kind != "EVAL" and not (reader.is_function(rest[0]) or operators.is_operator(rest[0])):
        if rest[0].kind == "OP":
            if rest[0].is_op("/") and not reader.usually("log x/y as (log x)/y"):
                below, rest = reader.unit(rest[1:])
                return nodes.Over(nodes.Times(*factors) if factors[1:] else value, below), rest
            break
        is_simple = rest[0].kind == "NAME" and is_letter(rest[0].value) and not reader.is_applied(rest)
        is_simple &= not rest[0].is_name("e", r"\e")
        is_number = last.kind == "NUM" or last.is_name(r"\pi")
        is_coefficient = is_number or (name != "log" and last.kind == "NAME" and not last.is_name(*"xyz", r"\theta"))
        is_certain = is_simple and is_coefficient and (is_number or not rest[0].script("^"))
        convention = "sin xy as sin(xy)" if is_simple else "log x (y) as (log x) y"
        if not is_certain and is_simple != reader.usually(convention):
            break
        last = rest[0]
        value, rest = reader.unit(rest)
        factors.append(value)
    return nodes.Times(*factors) if factors[1:] else value, rest
