"""The structure of a LaTeX formula: its brackets, scripts, terms and relations. It takes all of the tokens or none.

What a row of factors means, such as how far a sum reaches, is left to the reader.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import lark
from lark.lexer import Lexer

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.grammar import MAX_DEPTH
from finetti.symbolic.manuscript.tokens import ENDS_OPERAND, STARTS_OPERAND, Token, Unreadable, is_evaluation

_GRAMMAR = """
items: chain (SEP chain)*
chain: sum (REL sum)*
sum: (SIGN? term (SIGN term)* | SIGN)?
term: factor (OP? factor)*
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
    """`posts` are its scripts, primes and exclamation marks. An explicit * or / is a factor of the kind OP."""

    kind: str
    value: str
    parts: tuple["Items", ...] = ()
    posts: tuple[tuple[str, "Items"], ...] = ()

    def script(self, mark: str) -> "Items | None":
        return next((items for found, items in self.posts if found == mark), None)

    def is_name(self, *names: str) -> bool:
        return self.kind == "NAME" and self.value in names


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
    def each(self) -> list["Items"]:
        return [Items((chain,)) for chain in self.chains]


def term_of(total: Sum) -> Term:
    return total[0][1] if len(total) == 1 and total[0][0] == "+" else ()


def walk(*factors: Factor) -> Iterator[Factor]:
    for factor in factors:
        yield factor
        for items in (*factor.parts, *(items for _, items in factor.posts)):
            yield from walk(*(f for chain in items.chains for side in chain.sides for _, term in side for f in term))


class _Given(Lexer):
    def __init__(self, *_: Any) -> None:
        pass

    def lex(self, found: Any) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token("_" * (t.kind in ("LB", "RB")) + t.kind, t.value, t.place) for t in found)


class _Builder(lark.Transformer[lark.Token, Any]):
    def items(self, parts: list[Any]) -> Items:
        return Items(tuple(parts[::2]), tuple(map(str, parts[1::2])))

    def chain(self, parts: list[Any]) -> Chain:
        return Chain(tuple(parts[::2]), tuple(map(str, parts[1::2])))

    def sum(self, parts: list[Any]) -> Sum:
        if len(parts) == 1 and isinstance(parts[0], str):
            return ((str(parts[0]), ()),)
        signed = ["+", *parts] if len(parts) % 2 else parts
        return tuple(zip(map(str, signed[::2]), signed[1::2], strict=True))

    def term(self, parts: list[Any]) -> Term:
        return tuple(part if isinstance(part, Factor) else Factor("OP", str(part)) for part in parts)

    def factor(self, parts: list[Any]) -> Factor:
        atom, *posts = parts
        scripts = next((i for i, (mark, _) in enumerate(posts) if mark == "!"), len(posts))
        posts[:scripts] = sorted(posts[:scripts], key=lambda post: "*'_^".index(post[0]))
        if any(a[0] == b[0] and a[0] in "_^!" for a, b in zip(posts, posts[1:], strict=False)):
            raise Unreadable("it has a double factorial, subscript or superscript")
        return Factor(atom.kind, atom.value, atom.parts, tuple(posts))

    def post(self, parts: list[Any]) -> tuple[str, Items]:
        return str(parts[0]), parts[1] if parts[1:] else Items()

    def atom(self, parts: list[Any]) -> Factor:
        first, *others = parts
        if first.type == "OPEN":
            return Factor("FENCE", f"{first} {others[1]}", (others[0],))
        return Factor(first.type, str(first), tuple(others))


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer=_Given, start="items", transformer=_Builder())


def parsed(found: list[Token]) -> Items:
    prepared = _stacked(_paired(_spaced(found)))
    for token in prepared:
        if token.kind in ("OTHER", "WORDS", "STOP", "INFIX"):
            raise Unreadable(f"it holds {'the words ' * (token.kind == 'WORDS')}{token.value!r}, which is not read")
    try:
        items: Items = _parser().parse(prepared)  # type: ignore[arg-type, assignment]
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
        tables += (token.value in ("cases", "array")) * {"OPEN": 1, "CLOSE": -1}.get(token.kind, 0)
        if tables and token.kind in ("AMP", "ROW"):
            kept.append(Token("SEP", token.value, token.place))
        elif token.kind in ("THIN", "GAP", "AMP", "ROW") or (tables and token.kind == "STOP"):
            gap = max(gap, token.kind, key=("", "AMP", "THIN", "STOP", "GAP", "ROW").index)
            continue
        elif kept and token.kind == kept[-1].kind == "NUM":
            if not (gap == "ROW" and len(kept[-1].value) >= 10) and not (gap == "THIN" and len(token.value) == 3):
                raise Unreadable(f"the numbers {kept[-1].value} and {token.value} stand side by side")
            if (following == "SCRIPT" and gap == "THIN") or ("." in token.value and "." in kept[-1].value):
                raise Unreadable(f"{kept[-1].value} {token.value} may be one number or two")
            kept[-1] = kept[-1]._replace(value=kept[-1].value + token.value)
        elif token.kind == "SIGN" and following == "RB" and kept and kept[-1].kind in ENDS_OPERAND:  # x \to 0+
            kept += [Token("SCRIPT", "^"), Token("LB", "{"), token, Token("RB", "}")]
        elif gap == "GAP" and kept and kept[-1].kind in ENDS_OPERAND and token.kind in STARTS_OPERAND - {"BAR"}:
            kept += [Token("SEP", ",", token.place), token]
        else:
            kept.append(token)
        gap = ""
    return kept


def _paired(found: list[Token]) -> list[Token]:
    """Each bar opens, closes or evaluates. One that would have to do nothing is the bar of a conditional law."""
    kept: list[Token] = []
    stack: list[Token] = []
    for i, token in enumerate(found):
        after_operand = bool(kept) and kept[-1].kind in ENDS_OPERAND
        if is_evaluation(found, i) and not (stack and stack[-1].value == "|"):
            token = token._replace(kind="EVAL")
        elif token.kind == "BAR" and after_operand and stack and stack[-1].value == "|":
            token = token._replace(kind="CLOSE")
        elif token.kind == "BAR":
            if (
                after_operand
                and found[i + 1 :][:1]
                and found[i + 1].kind == "SIGN"
                and any(t.value == "|" for t in kept)
            ):
                raise Unreadable(r"its bars can be paired in two ways; write \lvert and \rvert")
            token = token._replace(kind="OPEN")
        if token.kind in ("OPEN", "LB"):
            stack.append(token)
            if len(stack) > MAX_DEPTH:
                raise BadInput(f"the formula is nested more than {MAX_DEPTH} deep")
        elif token.kind in ("CLOSE", "RB"):
            if token.value == "array" and [t.value for t in stack[-2:]] == ["{", "array"] and stack[-2].kind == "OPEN":
                if not found[i + 1 :][:1] or found[i + 1][:2] != ("CLOSE", "}"):  # \left\{ ... \right.
                    first = kept.index(stack[-2])
                    kept[first : first + 2], token = [Token("OPEN", "cases")], Token("CLOSE", "cases")
                    stack.pop()
            while stack and stack[-1].value == "|" != token.value:
                bar = stack.pop()
                kept[next(k for k, t in enumerate(kept) if t is bar)] = Token("SEP", "given", bar.place)
            if not stack:
                raise Unreadable("a bracket is closed that was not opened")
            stack.pop()
        kept.append(token)
    if stack:
        raise Unreadable("it has a conditional law" if stack[-1].value == "|" else "a bracket is not closed")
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
