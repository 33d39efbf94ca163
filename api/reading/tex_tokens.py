"""TeX's tokens, read one at a time from files and from what macros put back."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from finetti.symbolic.errors import BadInput

MAX_NESTING = 200
PARAGRAPH = "\n\n"
DIRECTIVE = re.compile(r"[%\s]*finetti\s*:(.*)", re.IGNORECASE | re.DOTALL)
_WORD = re.compile(r"\\[A-Za-z]+")
_INTERNAL_WORD = re.compile(r"\\[A-Za-z@]+")
_MARKUP = re.compile(r"[\\%${}]|\Z")
_SPACE = re.compile(r"\s+")


class Token(NamedTuple):
    """`depth` counts the macros that it came out of. A `frozen` command has the meaning that LaTeX gave it."""

    text: str
    file: str
    line: int
    depth: int = 0
    frozen: bool = False

    @property
    def blank(self) -> bool:
        return self.text.isspace() or self.text[0] == "%"

    def saying(self, text: str) -> "Token":
        return Token(text, self.file, self.line, self.depth, self.frozen)

    def error(self, message: str) -> BadInput:
        return BadInput(f"{self.file}:{self.line}: {message}")


class Source:
    """Of the comments, only directives are tokens."""

    def __init__(self, text: str, file: str, line: int = 1, *, kind: str = "text") -> None:
        from pylatexenc.latexwalker import LatexWalker
        from pylatexenc.macrospec import LatexContextDb

        self.text, self.file, self.kind = text, file, kind
        self.position = 0
        self.at_is_letter = kind == "package"
        self._first_line = line
        self._starts = [match.end() for match in re.finditer("\n", text)]
        # The walker's tree cannot be used: in \be ... \ee the structure appears only after expansion.
        self._walker = LatexWalker(text, latex_context=LatexContextDb())
        self._state = self._walker.make_parsing_state(in_math_mode=True, math_mode_delimiter="$")

    def take(self) -> Token | None:
        while (start := self.position) < len(self.text):
            if text := self._advance():
                return Token(text, self.file, self._first_line + bisect_right(self._starts, start))
        return None

    def _advance(self) -> str:
        if space := self.skip(_SPACE):
            return PARAGRAPH if space.count("\n") > 1 else " "
        # pylatexenc takes any Unicode letter into a name, and never @.
        if word := self.skip(_INTERNAL_WORD if self.at_is_letter else _WORD):
            return word
        if self.text[self.position] == "\\":
            symbol = self.text[self.position : self.position + 2]
            self.position += 2
            return symbol if symbol[1:].strip() else "\\ "
        token = self._walker.get_token(self.position, environments=False, parsing_state=self._state)
        self.position += token.len
        if token.tok != "comment":
            return str(token.arg)
        directive = DIRECTIVE.match(token.arg)
        return "%" + directive[1] if directive else ""

    def skip(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        if match is None:
            return ""
        self.position = match.end()
        return match[0]

    def skip_words(self) -> None:
        if match := _MARKUP.search(self.text, self.position):
            self.position = match.start()


class Stream:
    """The innermost file, or a token that was put back, is last in `stack`."""

    def __init__(self, *start: Token | Source) -> None:
        self.stack: list[Token | Source] = [*reversed(start)]
        self.sources = [item for item in self.stack if isinstance(item, Source)]
        self.fresh = 0

    def open(self, source: Source) -> None:
        self.stack.append(source)
        self.sources.append(source)

    def take(self) -> Token | None:
        while self.stack:
            top = self.stack[-1]
            if isinstance(top, Token):
                self.stack.pop()
                return top
            if token := top.take():
                self.fresh += 1
                return token
            self.stack.pop()
            self.sources.pop()
        return None

    def put(self, tokens: Sequence[Token]) -> None:
        self.stack.extend(reversed(tokens))

    @property
    def source(self) -> Source | None:
        """The file, if the next token comes straight from it."""
        return self.stack[-1] if self.stack and isinstance(self.stack[-1], Source) else None

    def _next_visible(self) -> list[Token]:
        seen = []
        while token := self.take():
            seen.append(token)
            if not token.blank:
                break
        return seen

    def accept(self, text: str) -> Token | None:
        seen = self._next_visible()
        if seen and seen[-1].text == text:
            return seen[-1]
        self.put(seen)
        return None

    def argument(self) -> list[Token] | None:
        """One token, or a group without its braces. None if the enclosing group or the text ends first."""
        seen = self._next_visible()
        if not seen or seen[-1].blank or seen[-1].text == "}":
            self.put(seen)
            return None
        directives = [token for token in seen if token.text[0] == "%"]
        return directives + (self.until("}", seen[-1]) if seen[-1].text == "{" else seen[-1:])

    def option(self) -> list[Token] | None:
        opening = self.accept("[")
        return self.until("]", opening) if opening else None

    def name(self) -> str:
        return spelled(self.argument() or ())

    def command(self) -> str:
        """The name that a definition gives a meaning, which may be spelled out with \\csname."""
        self.accept("\\expandafter")
        opening = self.accept("\\csname")
        return "\\" + spelled(self.until("\\endcsname", opening)) if opening else self.name()

    def until(self, closing: str, opening: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while depth >= 0 and (token := self.take()):
            if depth == 0 and token.text == closing:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            if depth > MAX_NESTING:
                raise token.error(f"braces are nested over {MAX_NESTING} deep in an argument; close some, or split it")
            tokens.append(token)
        raise opening.error(f"this {opening.text} is never closed; add the missing {closing}")


def spelled(tokens: Iterable[Token]) -> str:
    return written(tokens, line_ends=False).strip()


def written(tokens: Iterable[Token], *, line_ends: bool = True) -> str:
    """Each token stands as many lines below the first as it does in the file."""
    parts: list[str] = []
    reached: Token | None = None
    for token in tokens:
        if token.text[0] == "%":
            continue
        reached = reached or token
        if line_ends and token.file == reached.file and token.line > reached.line:
            if parts[-1] == " ":
                parts.pop()
            parts.append("\n" * (token.line - reached.line))
            reached = token
        if parts and token.text[0].isalpha() and _WORD.fullmatch(parts[-1]):
            parts.append(" ")
        parts.append(" " if token.blank else token.text)
    return "".join(parts)
