"""The structure of a LaTeX formula: its brackets, scripts, terms and relations. It takes all of the tokens or none.

What a row of factors means, such as how far a sum reaches, is left to the reader.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

import lark
from lark.lexer import Lexer

from finetti.symbolic.formula.grammar import MAX_DEPTH, too_deep
from finetti.symbolic.manuscript.tokens import ENDS_OPERAND, STARTS_OPERAND, Token, Unreadable, is_evaluation

MAX_TERMS = 5000  # in one sum or list, and a fifth as many factors in one product
PROBABILITY = "it has probability notation"
RANDOM = {"bbE", "bbP", "bbV", "bfE", "bfP", r"\Pr", r"\E", r"\P", r"\Var", r"\var", r"\Cov", r"\cov", r"\Prob"}
BIG = (r"\sum", r"\prod", r"\int", r"\lim")

_FOLDS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
_GRAMMAR = """
items: chain (SEP chain)*
chain: sum (REL sum)*
sum: (SIGN? term (SIGN term)* | SIGN)?
term: factor ((OP SIGN?)? factor)*
factor: atom post*
post: SCRIPT _group | MARK
atom: NUM | NAME | HOLE | EVAL
    | OPEN items CLOSE
    | STACK _group _group
    | SQRT _group _group
    | WRAP _group
_group: _LB items _RB
%declare SEP REL SIGN OP SCRIPT MARK NUM NAME HOLE EVAL OPEN CLOSE STACK SQRT WRAP _LB _RB
"""


@dataclass(frozen=True)
class Factor:
    """`posts` are its scripts, primes and exclamation marks. An operator such as * or / is a factor of the kind OP."""

    kind: str
    value: str
    parts: tuple["Items", ...] = ()
    posts: tuple[tuple[str, "Items"], ...] = ()

    def script(self, mark: str) -> "Items | None":
        return next((items for found, items in self.posts if found == mark), None)

    def is_name(self, *names: str) -> bool:
        return self.kind == "NAME" and self.value in names

    def is_op(self, *operators: str) -> bool:
        return self.kind == "OP" and self.value in operators

    def without(self, marks: str) -> "Factor":
        return replace(self, posts=tuple(post for post in self.posts if post[0] not in marks))


Term: TypeAlias = tuple[Factor, ...]
Sum: TypeAlias = tuple[tuple[str, Term], ...]


@dataclass(frozen=True)
class Chain:
    sides: tuple[Sum, ...]
    relations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Items:
    chains: tuple[Chain, ...] = (Chain(((),)),)
    separators: tuple[str, ...] = ()

    @staticmethod
    def of(*factors: Factor) -> "Items":
        return Items((Chain(((("+", factors),),)),))

    @property
    def term(self) -> Term:
        """Its factors, if it is one term without a minus sign."""
        return term_of(self.chains[0].sides[0]) if not (self.separators or self.chains[0].relations) else ()

    @property
    def lone(self) -> Factor | None:
        """Its only factor, if that has no script."""
        return self.term[0] if len(self.term) == 1 and not self.term[0].posts else None

    @property
    def factors(self) -> list[Factor]:
        return [factor for chain in self.chains for side in chain.sides for _, term in side for factor in term]

    @property
    def each(self) -> list["Items"]:
        return [Items((chain,)) for chain in self.chains]


def term_of(total: Sum) -> Term:
    return total[0][1] if len(total) == 1 and total[0][0] == "+" else ()


def walk(*factors: Factor) -> Iterator[Factor]:
    for factor in factors:
        yield factor
        for items in (*factor.parts, *(items for _, items in factor.posts)):
            yield from walk(*items.factors)


class _Given(Lexer):
    def __init__(self, *_: Any) -> None:
        pass

    def lex(self, found: Any) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token("_" * (t.kind in ("LB", "RB")) + t.kind, t.value, t.place) for t in found)


class _Builder(lark.Transformer[lark.Token, Any]):
    def items(self, parts: list[Any]) -> Items:
        _limit(len(parts) // 2, MAX_TERMS, "items in one list")
        return Items(tuple(parts[::2]), tuple(map(str, parts[1::2])))

    def chain(self, parts: list[Any]) -> Chain:
        _limit(len(parts) // 2, MAX_TERMS, "relations in one chain")
        return Chain(tuple(parts[::2]), tuple(map(str, parts[1::2])))

    def sum(self, parts: list[Any]) -> Sum:
        if len(parts) == 1 and isinstance(parts[0], str):
            return ((str(parts[0]), ()),)
        _limit(len(parts) // 2, MAX_TERMS, "terms in one sum")
        signed: list[Any] = ["+", *parts] if len(parts) % 2 else parts
        return tuple(zip(map(str, signed[::2]), signed[1::2], strict=True))

    def term(self, parts: list[Any]) -> Term:
        written = (part if isinstance(part, Factor) else Factor("OP", str(part)) for part in parts)
        term = [factor for each in written for factor in _unfolded(each)]
        if sum(factor.is_name(*BIG) or factor.is_op("/") or factor.kind == "EVAL" for factor in term) > MAX_DEPTH:
            raise too_deep()
        _limit(sum(factor.kind != "OP" for factor in term), MAX_TERMS // 5, "factors in one product")
        return tuple(term)

    def factor(self, parts: list[Any]) -> Factor:
        atom, *posts = parts
        if len(posts) > MAX_DEPTH:
            raise too_deep()
        scripts = next((i for i, (mark, _) in enumerate(posts) if mark == "!"), len(posts))
        posts[:scripts] = sorted(posts[:scripts], key=lambda post: "*'_^".index(post[0]))
        if any(a[0] == b[0] and a[0] in "_^!" for a, b in pairwise(posts)):
            raise Unreadable("it has a double factorial, subscript or superscript")
        return Factor(atom.kind, atom.value, atom.parts, tuple(posts))

    def post(self, parts: list[Any]) -> tuple[str, Items]:
        return str(parts[0]), parts[1] if parts[1:] else Items()

    def atom(self, parts: list[Any]) -> Factor:
        first, *others = parts
        if first.type == "OPEN":
            return Factor("FENCE", f"{first} {others[1]}", (others[0],))
        return Factor(first.type, str(first), tuple(others))


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise Unreadable(f"it has more than {most} {what}")


def _unfolded(factor: Factor) -> list[Factor]:
    """An integral over a rectangle as one for each side. The first side goes with the first differential."""
    if not factor.is_name(*_FOLDS):
        return [factor]
    folds, region = _FOLDS[factor.value], (factor.script("_") or Items()).term
    if len(factor.posts) != 1 or not region:
        return [replace(factor, value=r"\int")] * folds
    sides = list(region[::2]) if all(f.is_op("*") for f in region[1::2]) else []
    if len(region) == 1 and (power := (region[0].script("^") or Items()).lone) and power.value in ("2", "3"):
        sides = [region[0].without("^")] * int(power.value)
    if len(sides) < 2 or folds not in (1, len(sides)):
        return [factor]
    return [Factor("NAME", r"\int", posts=(("_", Items.of(side)),)) for side in reversed(sides)]


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer=_Given, start="items", transformer=_Builder())


def parsed(found: list[Token]) -> Items:
    try:
        return _parsed(_stacked(_paired(_spaced(found))))
    except Unreadable:
        if _is_probability([token for token in found if token.kind not in ("THIN", "GAP")]):
            raise Unreadable(PROBABILITY) from None
        raise


def _is_probability(found: list[Token]) -> bool:
    """It has an expectation or a probability, or a dot in place of an argument."""
    dot = any(
        token.value == "*" and before.kind in ("OPEN", "SEP", "BAR") and after.kind in ("CLOSE", "SEP", "BAR")
        for before, token, after in zip(found, found[1:], found[2:], strict=False)
    )
    return dot or any(token.kind == "NAME" and token.value in RANDOM for token in found)


def _parsed(prepared: list[Token]) -> Items:
    for token in prepared:
        if token.kind == "BARE":
            raise Unreadable(f"it has {token.value} without a backslash, which LaTeX sets as a product of letters")
        if token.kind in ("OTHER", "WORDS", "STOP", "INFIX"):
            raise Unreadable(f"it holds {'the words ' * (token.kind == 'WORDS')}{token.value!r}, which is not read")
    try:
        items: Items = _parser().parse(prepared)  # type: ignore[assignment]
    except lark.UnexpectedToken as error:
        ended = error.token.type == "$END"
        raise Unreadable("it ends too early" if ended else f"{str(error.token)!r} is out of place") from None
    return items


def _spaced(found: list[Token]) -> list[Token]:
    """Spaces go. In cases they may part the columns, and between digits they may group them."""
    kept: list[Token] = []
    gap, tables = "", 0
    for i, token in enumerate(found):
        following = found[i + 1].kind if found[i + 1 :][:1] else ""
        tables += (token.value in ("cases", "array", "matrix")) * {"OPEN": 1, "CLOSE": -1}.get(token.kind, 0)
        if tables and token.kind in ("AMP", "ROW"):
            kept.append(Token("SEP", token.value, token.place))
        elif token.kind in ("THIN", "GAP", "AMP", "ROW") or (tables and token.kind == "STOP"):
            gap = max(gap, token.kind, key=("", "AMP", "THIN", "STOP", "GAP", "ROW").index)
            continue
        elif kept and token.kind == kept[-1].kind == "NUM":
            is_broken, is_grouped = gap == "ROW" and len(kept[-1].value) >= 10, gap == "THIN" and len(token.value) == 3
            if not (is_broken or is_grouped):
                raise Unreadable(f"the numbers {kept[-1].value} and {token.value} stand side by side")
            if (following == "SCRIPT" and gap == "THIN") or ("." in token.value and "." in kept[-1].value):
                raise Unreadable(f"{kept[-1].value} {token.value} may be one number or two")
            kept[-1] = kept[-1]._replace(value=kept[-1].value + token.value)
        elif token.value == "-" and not gap and kept and kept[-1][:2] == ("SIGN", "+"):
            kept[-1] = token
        elif token.kind == "SIGN" and following in ("RB", "") and _ends_approach(kept):
            kept += [Token("SCRIPT", "^"), Token("LB", "{"), token, Token("RB", "}")]
        elif gap == "GAP" and kept and kept[-1].kind in ENDS_OPERAND and token.kind in STARTS_OPERAND - {"BAR"}:
            kept += [Token("SEP", ",", token.place), token]
        else:
            kept.append(token)
        gap = ""
    return kept


def _ends_approach(kept: list[Token]) -> bool:
    """As x \\to 0 does, so that a sign after it gives the side."""
    return any(token[:2] == ("REL", "to") for token in kept[-12:]) and kept[-1].kind in ENDS_OPERAND


def _paired(found: list[Token]) -> list[Token]:
    """Each bar opens, closes or evaluates. One that would have to do nothing is the bar of a conditional law."""
    kept: list[Token] = []
    opened: list[int] = []
    has_closed = False
    for i, token in enumerate(found):
        after_operand = bool(kept) and kept[-1].kind in ENDS_OPERAND
        in_bars = bool(opened) and kept[opened[-1]].value == "|"
        if is_evaluation(found, i) and (not in_bars or any(t.value == "=" for t in found[i + 4 : i + 9])):
            token = token._replace(kind="EVAL")
        elif token.kind == "BAR" and after_operand and in_bars:
            token, has_closed = token._replace(kind="CLOSE"), True
        elif token.kind == "BAR":
            if after_operand and has_closed and [t.kind for t in found[i + 1 : i + 2]] == ["SIGN"]:
                raise Unreadable(r"its bars can be paired in two ways; write \lvert and \rvert")
            token = token._replace(kind="OPEN")
        if token.kind in ("OPEN", "LB"):
            opened.append(len(kept))
            if len(opened) > MAX_DEPTH:
                raise too_deep()
        elif token.kind in ("CLOSE", "RB"):
            in_brace = [kept[k][:2] for k in opened[-2:]] == [("OPEN", "{"), ("OPEN", "array")]
            if token.value == "array" and in_brace and [t[:2] for t in found[i + 1 : i + 2]] != [("CLOSE", "}")]:
                kept[opened[-2] : opened[-1] + 1], token = [Token("OPEN", "cases")], Token("CLOSE", "cases")
                if opened.pop() != opened[-1] + 1:
                    raise Unreadable("it has a matrix or a table")
            while opened and kept[opened[-1]].value == "|" != token.value:
                kept[opened.pop()] = Token("SEP", "given")
            if not opened or (kept[opened.pop()].kind == "LB") != (token.kind == "RB"):
                raise Unreadable("a bracket is closed that was not opened")
        kept.append(token)
    if opened:
        raise Unreadable("it has a conditional law" if kept[opened[-1]].value == "|" else "a bracket is not closed")
    return kept


def _stacked(found: list[Token]) -> list[Token]:
    """{a \\over b} as \\frac{a}{b}."""
    kept: list[Token] = []
    opened: list[int] = []
    split: set[int] = set()
    for token in found:
        if token.kind == "INFIX" and opened and opened[-1] not in split and kept[opened[-1]].value in ("stack", "{"):
            if kept[first := opened[-1]].kind == "OPEN" and kept[first].value == "{":
                raise Unreadable(r"\over or \choose needs braces around it")
            head = [kept[first]] * (kept[first].kind == "LB")
            kept[first : first + 1] = [*head, Token("STACK", token.value), Token("LB", "{")]
            kept += [Token("RB", "}"), Token("LB", "{")]
            split.add(first)
            continue
        if token.kind in ("OPEN", "LB"):
            opened.append(len(kept))
        elif token.kind in ("CLOSE", "RB") and (first := opened.pop()) in split:
            split.remove(first)
            kept += [Token("RB", "}")] * (token.kind == "RB")
            token = Token("RB", "}")
        kept.append(token)
    return kept
