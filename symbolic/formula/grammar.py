"""The syntax of the formula language: text to a Lark tree, or a message that names the place."""

from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.pasted import ADVICE, GREEK, retyped

MAX_LENGTH = 100_000
MAX_DEPTH = 64

_GRAMMAR = rf"""
start: either (("," | ";") either)*
?either: both (("|" | "or") both)*
?both: negation (("&" | "and") negation)*
?negation: ("~" | "not") negation -> negated
         | relation
?relation: sum (RELATION sum)*
         | sum "in" NAME -> member
?sum: SIGN? term (SIGN signed)*
?signed: SIGN term -> sum
       | term
?term: power (SCALE factor)*
?factor: SIGN factor -> sum
       | power
?power: atom (_POWER factor)?
      | "√" atom -> root
?atom: NUMBER -> number
     | NAME -> name
     | SIDE -> side
     | NAME "(" _items? ")" -> call
     | NAME "[" either "]" -> entry
     | "(" either ")"
     | "(" (either "," _items?)? ")" -> group
     | "[" _items? "]" -> group
_items: either ("," either)* ","?

RELATION: "<=" | ">=" | "==" | "!=" | "=" | "<" | ">"
SIGN: "+" | "-"
_POWER.2: "**" | "^"
SCALE: "*" | "/"
SIDE: /(dir\s*=\s*)?('(\+-|\+|-)'|"(\+-|\+|-)")/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /(?!dir\s*=\s*['"])[A-Za-z{GREEK}]([A-Za-z0-9_]|(?<=_)[{GREEK}])*/
%ignore /\s+/
"""

_ADVICE = {
    **ADVICE,
    "!": "write factorial(n) for n!",
    "|": "write Abs(x) for an absolute value",
}


def too_deep() -> BadInput:
    return BadInput(f"the formula is nested more than {MAX_DEPTH} deep")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", propagate_positions=True)


class Source:
    """A piece of text with its tree, able to say where something went wrong."""

    def __init__(self, written: str) -> None:
        if len(written) > MAX_LENGTH:
            raise BadInput(f"the formula has {len(written)} characters; the limit is {MAX_LENGTH}")
        self.text = retyped(written)
        if not self.text.strip():
            raise BadInput("the formula is empty; write one, such as gamma(x + 1)")
        try:
            self.tree: Tree[Token] = _parser().parse(self.text)
        except UnexpectedCharacters as error:
            raise self._unexpected(error.char, error.pos_in_stream or 0) from None
        except UnexpectedToken as error:
            raise self._misplaced(error.token) from None
        level = [self.tree]
        for _ in range(MAX_DEPTH + 1):
            level = [child for tree in level for child in tree.children if isinstance(child, Tree)]
        if level:
            raise too_deep()

    def error(self, message: str, position: int) -> BadInput:
        start = max(0, position - 40)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : position + 30])
        return BadInput(f"{message} (column {position + 1})\n  {excerpt}\n  {' ' * (position - start)}^")

    def _unexpected(self, found: str, position: int) -> BadInput:
        advice = f"; {_ADVICE[found]}" if found in _ADVICE else ""
        return self.error(f"unexpected {found!r}{advice}", position)

    def _misplaced(self, token: Token) -> BadInput:
        if token.type == "$END":
            unclosed = self.text.count("(") + self.text.count("[") > self.text.count(")") + self.text.count("]")
            message = "a bracket is not closed" if unclosed else "the formula ends too early"
            return self.error(message, len(self.text))
        position = token.start_pos or 0
        if token.type in ("NAME", "NUMBER", "LPAR") or token == "√":
            return self.error(f"an operator is missing before {str(token)!r}; write * for a product", position)
        return self._unexpected(str(token), position)
